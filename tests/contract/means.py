"""The z- and t-tests."""

from functools import partial

import numpy as np
from scipy import special, stats

import evlib as ev
from evlib.priors import Normal

from .case import Case, Trial
from .hard import Noise


def standardised(n):
    """n values with mean 0 and sample standard deviation 1."""
    x = np.arange(n, dtype=float)
    return (x - x.mean()) / x.std(ddof=1)


def student_rule(dof):
    """Nodes and weights for Student's t, by Gauss-Legendre in its angle."""
    nodes, weights = special.roots_legendre(80)
    angles = nodes * np.pi / 2
    weights = weights * np.cos(angles) ** (dof - 1)
    return zip(np.sqrt(dof) * np.tan(angles), weights / weights.sum(), strict=True)


def z_outcomes():
    nodes, weights = special.roots_legendre(200)
    for z, weight in zip(20 * nodes, 20 * weights, strict=True):
        yield (np.full(4, 3 + z),), weight * np.exp(-z * z / 2) / np.sqrt(2 * np.pi)


def one_sample_outcomes():
    return [((3 + standardised(5) + t / np.sqrt(5),), w) for t, w in student_rule(4)]


def paired_outcomes():
    return [((x, np.full(5, 3.0)), w) for (x,), w in one_sample_outcomes()]


def pooled_outcomes():
    shift = np.sqrt(2 / 4)
    return [((standardised(4) + t * shift, standardised(4)), w) for t, w in student_rule(6)]


def welch_outcomes():
    """Groups of four with standard deviations 5 and 1, over t and x's share of the chi-squares."""
    for share, weight in zip(*special.roots_sh_jacobi(12, 2, 1.5), strict=True):
        x, y = 5 * np.sqrt(2 * share) * standardised(4), np.sqrt(2 - 2 * share) * standardised(4)
        for t, w in student_rule(6):
            yield (x + t * np.sqrt(26 / 4), y), w * weight / special.beta(1.5, 1.5)


def welch_evalue(x, y):
    """The closed form under Normal(1), on the smaller group's degrees of freedom."""
    square = stats.ttest_ind(x, y, equal_var=False).statistic ** 2
    dof, spread = min(len(x), len(y)) - 1, 1 + 1 / (1 / len(x) + 1 / len(y))
    return ((dof + square) / (dof + square / spread)) ** ((dof + 1) / 2) / np.sqrt(spread)


def one_sample(rng, n, effect):
    return (rng.normal(3 + 2 * effect, 2, n),)


def pairs(rng, n, effect):
    subject = rng.normal(0, 5, n)
    return subject + rng.normal(2 * effect, 2, n), subject


def groups(rng, n, effect, ratio=1):
    return rng.normal(7 + 2 * effect, 2, n), rng.normal(7, 2 / ratio, n)


def allocated(ratio, rows):
    return Trial(f"1:{ratio}", lambda noise, n: (noise(n), noise(ratio * n)), rows=rows)


def beside_normal(noise, n):
    """A narrow normal group, which hides little of the other's skew."""
    return noise(n), noise.rng.normal(0, 0.3, n)


def beside(other, ratio):
    """A narrower group, of another source's shape or of the same."""

    def arrange(noise, n):
        return noise(n), ratio * (Noise(other, noise.rng) if other else noise)(n)

    return Trial(f"beside {ratio} × {other or 'itself'}", arrange, first_look=50)


ONE_SAMPLE = Trial("one sample", lambda noise, n: (3 + 2 * noise(n),), first_look=50)
PAIRS = Trial("pairs", lambda noise, n: (np.arange(n) + noise(n), np.arange(n)), first_look=50)
SHAPES = (
    Trial("beside 0.3 × normal", beside_normal, first_look=50),
    beside("95% zeros, else lognormal", 0.2),
    beside(None, 0.3),
)


def estimates(rng, n, effect):
    errors = rng.uniform(0.5, 2, n)
    return rng.normal(effect, errors), errors


def published(noise, n):
    """Differences of means, with their standard errors, from trials of 30 in each arm."""
    arms = noise(2, n, 30)
    errors = np.sqrt(arms.var(axis=-1, ddof=1).sum(axis=0) / 30)
    return np.subtract(*arms.mean(axis=-1)), np.where(errors > 1e-9, errors, 1e9)


def two_columns(name, test, draw, outcomes, **more):
    return Case(
        name,
        test,
        draw,
        outcomes,
        truth=lambda effect: 2 * effect,
        invariances=(
            lambda x, y: (x + 1e5, y + 1e5),
            lambda x, y: (x * 1e170, y * 1e170),
            lambda x, y: (x * 1e-170, y * 1e-170),
        ),
        mirror=lambda x, y: (y, x),
        **more,
    )


CASES = [
    Case(
        "ztest",
        partial(ev.ztest, popmean=3, sigma=2),
        one_sample,
        z_outcomes,
        # Under Cauchy's prior the null mean converges too slowly for a rule on a finite range.
        options=tuple(Case.options[:-1]),
        truth=lambda effect: 3 + 2 * effect,
        mirror=lambda x: (6 - x,),
        hard=(ONE_SAMPLE,),
    ),
    Case(
        "ttest_1samp",
        partial(ev.ttest_1samp, popmean=3),
        one_sample,
        one_sample_outcomes,
        truth=lambda effect: 3 + 2 * effect,
        invariances=(lambda x: (3 + 1e170 * (x - 3),),),
        mirror=lambda x: (6 - x,),
        hard=(ONE_SAMPLE,),
    ),
    two_columns("ttest_rel", ev.ttest_rel, pairs, paired_outcomes, hard=(PAIRS,)),
    two_columns(
        "pooled",
        partial(ev.ttest_ind, equal_var=True),
        groups,
        pooled_outcomes,
        hard=(allocated(9, 100),),
    ),
    two_columns(
        "welch",
        ev.ttest_ind,
        partial(groups, ratio=5),
        welch_outcomes,
        reference=welch_evalue,
        hard=(allocated(1, 200), allocated(9, 100), allocated(50, 30), *SHAPES),
    ),
    Case(
        "from_estimates",
        partial(ev.from_estimates, prior=Normal(1), cumulative=False),
        estimates,
        lambda: [(([2 * (x[0] - 3)], [2]), weight) for (x,), weight in z_outcomes()],
        options=tuple(Case.options[:-1]),
        truth=lambda effect: effect,
        mirror=lambda estimate, error: (-estimate, error),
        has_axis=False,
        has_nan_policy=False,
        paths=400,
        hard=(Trial("trials of 60", published, rows=12, paths=60),),
    ),
    Case(
        "product",
        partial(ev.combine, method="product"),
        lambda rng, n, effect: (np.exp(0.4 * rng.normal(effect, 1, n) - 0.08),),
        lambda: [(([a, b],), 0.25) for a in (0.5, 1.5) for b in (0, 2)],
        options=({},),
        has_nan_policy=False,
    ),
]
