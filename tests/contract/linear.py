"""Regression, several groups and correlation."""

from functools import partial

import numpy as np
from scipy import special

import evlib as ev
from evlib.priors import Normal

from .case import Case, Trial
from .means import student_rule
from .reference_fits import correlation_evalue, groups_evalue, guarded_evalue

NORMAL_PRIORS = ({}, {"prior": Normal(0.3)})


def regression_rows(rng, n, effect):
    X = rng.normal(size=(n, 3)) @ [[1, 0.5, 0], [0, 1, 0.5], [0, 0, 1]]
    X[:, 2] = X[:, 2] > 1  # often constant at first
    return X, 4 + X @ [3, 2 * effect, -5] + rng.normal(0, 2, n)


def regression_outcomes():
    X, _ = regression_rows(np.random.default_rng(0), 9, 0)
    X[0, 2], X[1, 2] = 0, 1
    basis = np.linalg.qr(np.column_stack([np.ones(9), X[:, [0, 2, 1]]]), mode="complete")[0]
    for t, weight in student_rule(5):
        yield (X, 4 + X @ [3, 0, -5] + t * basis[:, 3] + np.sqrt(5) * basis[:, 4]), weight


def arm(noise, n, ratio):
    return 1.0 * (noise.rng.random(n) < 1 / (1 + ratio))


def uneven_arms(noise, n):
    """The tested column marks one row in ten, beside a skewed and a normal column."""
    X = np.column_stack([noise(n), arm(noise, n, 9), noise.rng.normal(size=n)])
    return X, 3 * X[:, 0] + noise(n)


def uneven_spreads(noise, n):
    """Two arms in turn, one of them five times as wide."""
    X = np.column_stack([noise.rng.normal(size=n), np.arange(n) % 2, noise.rng.normal(size=n)])
    return X, noise(n) * (1 + 4 * X[:, 1])


def one_wide_group(noise, n):
    return 3 * noise(n), noise(n), noise(n)


def spheres(columns, others):
    """Normal responses for a design with two tested columns, over all that an F-test can see."""
    n = len(columns)
    basis = np.linalg.qr(np.column_stack([np.ones(n), others, columns]), mode="complete")[0]
    first = 1 + others.shape[1]
    dof, turns = n - first - 2, np.arange(0.5, 24) * np.pi / 12
    for share, weight in zip(*special.roots_sh_jacobi(24, dof / 2, 1), strict=True):
        for turn in turns:
            parts = [*np.sqrt(share) * np.array([np.cos(turn), np.sin(turn)]), np.sqrt(1 - share)]
            yield basis[:, first : first + 3] @ parts, weight * dof / 2 / len(turns)


def joint_outcomes():
    X, _ = regression_rows(np.random.default_rng(0), 9, 0)
    X[0, 2], X[1, 2] = 0, 1
    return [((X, y), weight) for y, weight in spheres(X[:, 1:], X[:, :1])]


def joint_rows(rng, n, effect):
    X, y = regression_rows(rng, n, effect)
    return X, y + 5 * X[:, 2]


def group_outcomes():
    levels = np.eye(3).repeat(3, axis=0)
    return [(y.reshape(3, 3), weight) for y, weight in spheres(levels[:, 1:], levels[:, :0])]


def correlated(rng, n, effect):
    x, noise = rng.normal(size=(2, n))
    return 5 + 2 * x, effect * x + noise


def correlation_outcomes():
    x, other = np.linalg.qr(np.vander([0, 1, 2, 4, 5, 9], 3, increasing=True))[0].T[1:]
    return [((x, t * x + 2 * other), weight) for t, weight in student_rule(4)]


CASES = [
    Case(
        "linear_regression",
        partial(ev.linear_regression, coefficient=1, scale=1),
        regression_rows,
        regression_outcomes,
        truth=lambda effect: 2 * effect,
        invariances=(
            lambda X, y: (X + 1e4, y + 1e5),
            lambda X, y: (X, y + X @ [40, 0, -7]),
            lambda X, y: (X * [1e170, 1, 1e-170], y * 1e170),
            lambda X, y: (X, y * 1e-170),
        ),
        reference=lambda X, y: guarded_evalue(X[:, [0, 2]], X[:, [1]], y),
        paths=400,
        hard=(
            Trial("1:9", uneven_arms, rows=100),
            Trial("spreads of 5:1", uneven_spreads, 100, rows=200, paths=200, first_step=100),
        ),
    ),
    Case(
        "linear_regression, two coefficients",
        partial(ev.linear_regression, coefficient=[1, 2], scale=1),
        joint_rows,
        joint_outcomes,
        options=NORMAL_PRIORS,
        invariances=(
            lambda X, y: (X + 1e4, y + 1e5 + 40 * X[:, 0]),
            lambda X, y: (X[:, [0, 2, 1]] * [1e170, 1, -1], y * -1e-170),
        ),
        reference=lambda X, y: guarded_evalue(X[:, :1], X[:, 1:], y),
        paths=200,
        hard=(Trial("1:9", uneven_arms, rows=100, paths=200),),
    ),
    Case(
        "f_oneway",
        ev.f_oneway,
        lambda rng, n, effect: tuple(rng.normal([[7], [7 + 2 * effect], [7]], 2, (3, n))),
        group_outcomes,
        options=NORMAL_PRIORS,
        invariances=(
            lambda *groups: [1e5 - group for group in groups[::-1]],
            lambda *groups: [1e170 * group for group in groups],
            lambda *groups: [1e-170 * group for group in groups],
        ),
        reference=groups_evalue,
        hard=(
            Trial("1:1:9", lambda noise, n: (noise(n), noise(n), noise(9 * n)), rows=60),
            Trial("spreads of 3:1:1", one_wide_group, first_look=50, first_step=50),
        ),
    ),
    Case(
        "pearsonr",
        ev.pearsonr,
        correlated,
        correlation_outcomes,
        truth=lambda effect: effect / np.hypot(1, effect),
        invariances=(lambda x, y: (y + 1e5, x), lambda x, y: (1e170 * x, 1e-170 * y)),
        mirror=lambda x, y: (x, -y),
        reference=correlation_evalue,
        paths=100,
        hard=(Trial("independent", lambda noise, n: (noise(n), noise(n)), rows=25, paths=60),),
    ),
]
