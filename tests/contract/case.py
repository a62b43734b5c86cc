"""How a test presents itself to the contract suite."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evlib.priors import Cauchy, Mixture, Moment, Point

SIDES = ({}, {"alternative": "greater"}, {"alternative": "less"})
PRIORS = (
    {},
    {"prior": Point(0.5), "alternative": "greater"},
    {"prior": Mixture([Point(0.8), Moment(0.4)], [1, 2])},
    {"prior": Moment(0.6), "alternative": "less"},
    {"prior": Cauchy(0.7), "alternative": "greater"},
)


@dataclass(frozen=True)
class Trial:
    """A true null on data that break the textbook assumptions."""

    name: str
    # arrange(noise, n) gives the data arguments, with n rows or a multiple of n, where the
    # parameter is truth(0). noise(*shape) draws hard data with mean 0 and standard deviation 1.
    arrange: Callable
    # The error rate must hold when watching live from this many of the n rows on.
    first_look: int = 1
    rows: int = 500
    # In place of the case's own `arguments`.
    arguments: Callable | None = None
    paths: int = 500
    # It must hold along the path of a whole file from this step on.
    first_step: int = 1


@dataclass(frozen=True)
class Case:
    name: str
    # function(*data, **options) gives a Result.
    function: Callable
    # draw(rng, n, effect) gives the data arguments, each with n rows. Effect 0 is the null, and
    # effect 1 is large enough to be found in 200 rows.
    draw: Callable
    # null_outcomes() gives pairs (data, weight) that sum or integrate over a null distribution.
    null_outcomes: Callable
    # Keyword sets to try. The first is the default, and is the one that is simulated.
    options: tuple = PRIORS
    # truth(effect) is the parameter that intervals should cover; None if there are no intervals.
    truth: Callable | None = None
    # Functions of the data arguments that must leave the path as it is.
    invariances: tuple = ()
    # A function of the data arguments that swaps "greater" and "less".
    mirror: Callable | None = None
    # Whether it takes `axis`, and whether it takes `nan_policy`.
    has_axis: bool = True
    has_nan_policy: bool = True
    # The null mean is exactly 1, unless this is given. Then it is at most 1, and must equal that
    # of reference(*data), the e-value under the first options, computed without evlib.
    reference: Callable | None = None
    # For a test whose own rows cannot be split anywhere: arguments(*data) gives its keywords.
    arguments: Callable | None = None
    # Paths to simulate, for the crossing rate and (a quarter of them) for coverage.
    paths: int = 2000
    # Trials for test_hard_data.py. A test that leans on normality or on large samples needs some.
    hard: tuple = ()

    def test(self, *data, **options):
        if self.arguments:
            return self.function(**self.arguments(*data), **options)
        return self.function(*data, **options)

    def update(self, result, *data, **options):
        if self.arguments:
            return result.update(**self.arguments(*data), **options)
        return result.update(*data, **options)

    def results(self, samples, **options):
        """One result for all the samples where the test has `axis`, and otherwise one each."""
        if self.has_axis:
            columns = zip(*samples, strict=True)
            return [self.test(*(np.stack(column, axis=1) for column in columns), **options)]
        return [self.test(*data, **options) for data in samples]
