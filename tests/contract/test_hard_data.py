"""Under default settings, false alarms stay under 5% on data that are far from normal."""

import numpy as np
import pytest

from evlib._core.effect import LocationTest
from evlib._core.words import Caveat

from .cases import CASES
from .hard import SOURCES, live_errors, on_trial, path_errors, rate, simulated

TRIALS = [
    pytest.param(on_trial(case, trial), trial, source, id=f"{case.name}, {trial.name}, {source}")
    for case in CASES
    for trial in case.hard
    for source in SOURCES
    if source != "normal"
]


def bound(trial):
    """5%, and two standard errors of the simulation."""
    return 0.05 + 2 * np.sqrt(0.05 * 0.95 / trial.paths)


def looks(trial):
    """After every row at first, where the danger is, and then ever less often."""
    count = min(30, trial.rows // 3)
    return np.unique(np.geomspace(trial.first_look, trial.rows, count).round().astype(int))


def misses(case, data, first_step):
    """Whether the confidence sequence misses the truth, which is where the path crosses."""
    result = case.test(*data)
    if first_step > 1 or not isinstance(result.test, LocationTest):
        return path_errors(case, data, first_step)
    low, high = result.confidence_sequence()
    return ~((low[-1] <= case.truth(0)) & (case.truth(0) <= high[-1]))


@pytest.mark.parametrize("case, trial, source", TRIALS)
def test_false_alarms_and_coverage(case, trial, source):
    sets = simulated(case, trial, source, trial.paths)
    sides = {options.get("alternative") for options in case.options} - {None}
    for options in [{}, *[{"alternative": side} for side in sorted(sides)]]:
        assert rate(live_errors, case, sets, looks(trial), **options) <= bound(trial), options
    assert rate(misses, case, sets, trial.first_step) <= bound(trial)


@pytest.mark.parametrize("case", [c for c in CASES if not c.hard], ids=lambda case: case.name)
def test_every_test_that_leans_on_normality_has_trials(case):
    result = case.test(*case.draw(np.random.default_rng(0), 20, 0))
    assert not isinstance(result.test, LocationTest)
    assert not result.description.caveats & (Caveat.SCALE_FREE | Caveat.ASYMPTOTIC)


@pytest.mark.parametrize("name", ["ttest_1samp", "ttest_rel", "pooled", "welch"])
def test_the_exact_tests_fail_these_trials(name):
    (case,) = [case for case in CASES if case.name == name]
    (trial,) = [trial for trial in case.hard if trial.name in ("one sample", "pairs", "1:9")]
    sets = simulated(case, trial, "95% zeros, else lognormal", trial.paths)
    assert rate(live_errors, case, sets, looks(trial), assume_normal=True) > bound(trial)
