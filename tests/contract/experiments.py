"""The sample-ratio check, and the comparisons of an experiment."""

from functools import partial

import numpy as np
from scipy import stats

import evlib as ev
from tests.experiments.trials import cell, compare

from .case import Case, Trial
from .hard import Noise

SHARES = np.array([0.5, 0.3, 0.2])


def categories(rng, n, effect):
    return (rng.multinomial(rng.integers(1, 5, n), SHARES + effect * np.array([-0.2, 0, 0.2])),)


def category_outcomes():
    for a, b in np.ndindex(8, 8):
        if a + b <= 7:
            row = [a, b, 7 - a - b]
            yield ([row],), stats.multinomial.pmf(row, 7, SHARES)


def cells(treated, control):
    """The argument of a comparison, for rows that are batches with their units on the last axis."""
    sums = [cell(np.atleast_2d(arm)) for arm in (treated, control)]
    return {"cells": np.moveaxis(np.stack(sums, axis=1), 2, -1)}


def drifting(rng, n, effect):
    drift = rng.normal(0, 3, (n, 1))
    return drift + rng.normal(effect, 1, (n, 3)), drift + rng.normal(0, 0.7, (n, 5))


def signed_pairs():
    for signs in np.ndindex(2, 2, 2):
        gaps = (2 * np.array(signs) - 1) * [1.0, 2.0, 2.5]
        yield (gaps[:, None], np.zeros((3, 1))), 1 / 8


def pairs_evalue(treated, control):
    """The Bayes factor of t = sum(d) / sqrt(sum(d²)), from the density of a scaled t."""
    d = np.ravel(treated - control)
    t, scales = d.sum() / np.sqrt(d @ d), np.sqrt(1 + len(d) / 2 * np.array([0.03, 0.2]) ** 2)
    return stats.t.pdf(t, len(d), scale=scales).mean() / stats.t.pdf(t, len(d))


def batches_of(treated, control, rows):
    def arrange(noise, n):
        return noise(n, treated), noise(n, control)

    return Trial(f"batches of {treated} and {control}", arrange, rows=rows)


def narrow_control(noise, n):
    """The arms have one mean, and differ in shape and in spread."""
    return noise(n, 50), 0.2 * Noise("exponential", noise.rng)(n, 50)


CASES = [
    Case(
        "experiment",
        compare,
        drifting,
        signed_pairs,
        truth=lambda effect: effect,
        invariances=(lambda a, b: (1e6 + 7 * a, 1e6 + 7 * b),),
        has_nan_policy=False,
        reference=pairs_evalue,
        arguments=cells,
        hard=(batches_of(5, 45, 30), Trial("two shapes", narrow_control, rows=12)),
        paths=400,
    ),
    Case(
        "multinomial_test",
        partial(ev.multinomial_test, p=SHARES, cumulative=False),
        categories,
        category_outcomes,
        options=({},),
    ),
]
