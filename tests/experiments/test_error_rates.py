"""Error rates, coverage and the data needed, by simulation and on A/A splits of real data."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import evlib as ev
from evlib.metrics import Rate
from tests.contract.test_contract import at_most

from .trials import UNITS, cell, compare, misses, real_splits


@pytest.mark.parametrize("lift", [0, 1])
@pytest.mark.parametrize("source", UNITS, ids=lambda source: source.__name__)
def test_intervals_cover_under_drift_and_a_ramp(source, lift):
    """With no lift, a miss is a false alarm."""
    assert max(misses(source, lift, paths=300, daily=200, days=10).values()) <= 0.05


def test_false_verdicts_are_rare_on_real_data():
    reports = real_splits(np.random.default_rng(0))
    wrong = [any(next(reports).table()["reject"]) for _ in range(20)]
    assert at_most(np.mean(wrong), 0.05, 20)


def test_verdicts_follow_holm_on_the_highest_evalue_so_far():
    successes = {
        "old": [100, 100],
        "a": [160, 100],
        "b": [148, 60],
        "c": [142, 100],
        "d": [100] * 2,
    }
    rows = [
        (day, arm, i < k)
        for arm, counts in successes.items()
        for day, k in enumerate(counts)
        for i in range(1000)
    ]
    data = pd.DataFrame(rows, columns=["day", "arm", "y"])
    report = ev.experiment(data, arm="arm", control="old", batch="day", metrics={"y": Rate("y")})
    a, b, c, _ = peaks = [np.exp(max(0, *report["y", arm].log_path)) for arm in "abcd"]
    assert np.exp(report.table()["highest_log_evalue"]) == pytest.approx(peaks)
    for alpha, found in [(3.99 / a, 0), (4.01 / a, 1), (2.99 / b, 1), (3.01 / b, 2), (2.01 / c, 3)]:
        options = {"arm": "arm", "control": "old", "batch": "day", "alpha": alpha}
        table = ev.experiment(data, metrics={"y": Rate("y")}, **options).table()
        assert table["verdict"] == ["higher"] * found + ["not yet"] * (4 - found)


def rows_needed(rng, effect, correlation=0.0, paths=400, looks=60):
    """The mean size of an arm at the first crossing, with and without the covariate."""
    daily = round(1.5 / effect**2)
    x = rng.normal(size=(2, paths, looks, daily))
    y = correlation * x + np.sqrt(1 - correlation**2) * rng.normal(size=x.shape)
    y[0] += effect
    crossings = [compare(cell(y, z)).first_crossing() for z in (x, 0)]
    return [daily * np.minimum(crossing, looks).mean() for crossing in crossings]


def test_a_covariate_with_correlation_seven_tenths_saves_about_half():
    adjusted, plain = rows_needed(np.random.default_rng(1), 0.2, 0.7)
    assert 0.45 < adjusted / plain < 0.6


@pytest.mark.parametrize("rates", [(0.02, 0.02), (0.3, 0.01), (0.01, 0.1), (0.98, 0.5), (0.5, 0.4)])
@pytest.mark.parametrize("sizes", [(10, 90), (60, 60)])
def test_the_intervals_for_rates_cover_by_enumeration(rates, sizes):
    k_a, k_b = np.indices(np.add(sizes, 1)).reshape(2, 1, -1)
    chances = (stats.binom.pmf(k_a, sizes[0], rates[0]) * stats.binom.pmf(k_b, sizes[1], rates[1]))[
        0
    ]
    likely = chances > 1e-9
    result = ev.two_proportions(k_a[:, likely], sizes[0], k_b[:, likely], sizes[1])
    for found, truth, null in [
        (result.difference, rates[0] - rates[1], 0),
        (result.ratio, rates[0] / rates[1], 1),
    ]:
        low, high = found.confidence_interval()
        assert chances[likely] @ ((low <= truth) & (truth <= high)) >= 0.95
        assert (((low > null) | (high < null)) == result.reject).all()
        assert not ((found.estimate < low) | (found.estimate > high)).any()


@pytest.mark.parametrize("rates", [(0.016, 0.02), (0.025, 0.02), (0.45, 0.5), (0.99, 0.95)])
@pytest.mark.parametrize("scale", ["difference", "ratio"])
def test_equivalence_of_rates_keeps_its_level_at_a_margin(rates, scale):
    """Under a ramp from 5% to 50%, and with the other margin too far away to help."""
    rng, paths, (a, b) = np.random.default_rng(2), 400, rates
    n_a = np.linspace(50, 500, 20).round().astype(int)[:, None]
    k_a, k_b = rng.binomial(n_a, a, (20, paths)), rng.binomial(1000 - n_a, b, (20, paths))
    result = ev.two_proportions(k_a, n_a, k_b, 1000 - n_a, prior=Rate("").prior, cumulative=False)
    truth, least, most = (a - b, -0.99, 0.99) if scale == "difference" else (a / b, 0.01, 100)
    margins = (truth, most) if a < b else (least, truth)
    assert np.isfinite(getattr(result, scale).equivalence(*margins).first_crossing()).mean() <= 0.05
