"""The safeguard for skewed data. Its error rates are in tests/contract/test_hard_data.py."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize, stats

import evlib as ev

from ..contract.case import PRIORS

seeds = st.integers(0, 2**32).map(np.random.default_rng)
priors = st.sampled_from(PRIORS)
choices = st.sampled_from([None, False])

# Each takes two arrays of one length.
TESTS = {
    "z": lambda x, y, **options: ev.ztest(x, sigma=2, **options),
    "one": lambda x, y, **options: ev.ttest_1samp(x, **options),
    "paired": lambda x, y, **options: ev.ttest_rel(x + y, y, **options),
    "welch": lambda x, y, **options: ev.ttest_ind(x, y[: len(y) // 3], **options),
    "pooled": lambda x, y, **options: ev.ttest_ind(x, y[: len(y) // 3], equal_var=True, **options),
}
each_test = pytest.mark.parametrize("test", TESTS.values(), ids=TESTS)


def skewed(rng, n=None):
    n = n or rng.choice([3, 20, 200])
    x, y = rng.choice([-1, 1]) * rng.lognormal(0, 1.3, (2, n))
    return x + rng.normal(0, 3), y


@each_test
@given(rng=seeds, options=priors, choice=choices)
def test_it_only_lowers_the_path(test, rng, options, choice):
    data = skewed(rng)
    guarded, exact = (test(*data, assume_normal=a, **options) for a in (choice, True))
    assert (guarded.log_path <= exact.log_path + 1e-9).all()
    assert guarded.log_path[-1] == pytest.approx(guarded.log_evalue, abs=1e-8)
    assert_allclose([guarded.statistic, guarded.estimate], [exact.statistic, exact.estimate])


@each_test
@given(rng=seeds, options=priors, choice=choices)
def test_the_ends_of_the_interval_are_the_nulls_that_are_just_rejected(test, rng, options, choice):
    run = partial(test, *skewed(rng, rng.choice([40, 200])), assume_normal=choice, **options)
    ends = [end for end in run().confidence_interval(0.9) if np.isfinite(end)]
    assert_allclose([run(null=end).evalue for end in ends], 10, rtol=1e-6)


@pytest.mark.parametrize("test", [partial(ev.ztest, sigma=2), ev.ttest_1samp, ev.ttest_ind])
@given(rng=seeds, cut=st.integers(0, 300))
def test_order_and_chunking_change_nothing(test, rng, cut):
    data = skewed(rng, 300)[: 1 + (test is ev.ttest_ind)]
    whole, head = test(*data), test(*[x[:cut] for x in data])
    tail = [x[cut:] for x in data]
    assert_allclose(head.update(*tail).log_path, whole.log_path, atol=1e-8)
    assert "Safeguard" in str(whole)
    for other in (test(*map(rng.permutation, data)), ev.from_json(head.to_json()).update(*tail)):
        assert other.log_evalue == pytest.approx(whole.log_evalue, abs=1e-8)
        assert_allclose(other.confidence_interval(), whole.confidence_interval())


@pytest.mark.parametrize("test", [partial(ev.ztest, sigma=2), ev.ttest_1samp, ev.ttest_ind])
def test_when_always_on_the_path_is_what_each_look_saw(test):
    data = skewed(np.random.default_rng(0), 70)[: 1 + (test is ev.ttest_ind)]
    looks = [test(*[x[:n] for x in data], assume_normal=False).log_evalue for n in range(1, 71)]
    assert_allclose(test(*data, assume_normal=False).log_path, looks, atol=1e-8)


@pytest.mark.parametrize("test", [ev.ttest_1samp, ev.ttest_ind])
@pytest.mark.parametrize("unit, offset", [(1e170, 0), (1e-170, 0), (1, 1e6)])
def test_units_and_offsets_change_nothing(test, unit, offset):
    def path(x, y):
        return (test(x, y) if test is ev.ttest_ind else test(x, y.mean())).log_path

    x, y = np.random.default_rng(1).lognormal(size=(2, 200))
    assert_allclose(path(offset + unit * x, offset + unit * (y + 1)), path(x, y + 1), atol=1e-6)


@pytest.mark.parametrize("n", [30, 400])
def test_the_one_sample_recipe_by_hand(n):
    x = np.random.default_rng(2).lognormal(size=n)
    t, danger = stats.ttest_1samp(x, 4).statistic, stats.skew(x) / np.sqrt(n) + max(50 / n - 1, 0)
    u = optimize.brentq(lambda u: u * (1 + (danger / 2 + 10 * danger**2) * abs(u)) - t, t, 0)
    result = ev.ttest_1samp(x, 4, assume_normal=False)
    assert result.log_evalue == pytest.approx(ev.ttest_from_stats(u, n).log_evalue)
    assert result.test.score(result.state).item() == pytest.approx(
        stats.norm.ppf(stats.t.cdf(u, n - 1))
    )


def test_the_side_of_the_tail_costs_nothing():
    x = np.random.default_rng(3).lognormal(size=400)
    guarded, exact = ev.ttest_1samp(x, 1), ev.ttest_1samp(x, 1, assume_normal=True)
    assert (guarded.guarantee, exact.guarantee) == ("approximate", "anytime-valid")
    assert guarded.log_evalue == pytest.approx(exact.log_evalue)
    assert guarded.confidence_interval().high > exact.confidence_interval().high


def test_normal_data_get_the_exact_test_at_every_look():
    result, ever = ev.ttest_1samp([]), False
    for rows in np.random.default_rng(4).normal(size=(150, 1, 20_000)):
        result = result.update(rows)
        ever = ever | (result.state.guarded > 0)
    assert ever.mean() < 1e-3


@each_test
def test_each_slice_is_judged_alone(test):
    rng = np.random.default_rng(5)
    x, y = np.stack([rng.normal(size=(2, 300)), skewed(rng, 300)], axis=-1)
    together = test(x, y)
    assert "In 1 of 2 tests" in str(together)
    assert_allclose(together.log_path[:, 0], test(x[:, 0], y[:, 0], assume_normal=True).log_path)
    assert_allclose(together.log_path[:, 1], test(x[:, 1], y[:, 1]).log_path)
    assert_allclose(
        np.array(together.confidence_interval()).T,
        [test(x[:, k], y[:, k]).confidence_interval() for k in (0, 1)],
    )


def test_the_printout_says_why_and_warns_of_few_rows():
    def printed(*data, **options):
        return " ".join(str(ev.ttest_1samp(*data, **options)).split())

    x = np.random.default_rng(6).lognormal(size=200)
    assert f"not normal (skewness {stats.skew(x):.2g})" in printed(x)
    assert "You did not assume normality" in printed(x, assume_normal=False)
    assert "no test" in printed(x[:49]) and "no test" not in printed(x[:50])
    assert "Safeguard" not in printed(x, assume_normal=True)
    with pytest.raises(ValueError, match="assume_normal is 'no'"):
        printed(x, assume_normal="no")


def test_rare_outcomes_in_rows_and_in_summaries():
    x, y = np.zeros(100), np.repeat([1.0, 0.0], [18, 882])
    summaries = partial(ev.ttest_ind_from_stats, 0, 0, 100, y.mean(), y.std(ddof=1), 900)
    for test in (partial(ev.ttest_ind, x, y), summaries):
        assert round(test(assume_normal=True).evalue) == 466
        assert test().evalue < 1.5


@pytest.mark.parametrize("sigma", [1, 2])
def test_summaries_of_skewed_amounts_watched_daily(sigma):
    rng = np.random.default_rng(7)
    x, y = rng.lognormal(0, sigma, (200, 500)), rng.lognormal(0, sigma, (1800, 500))
    days = [
        [(g.mean(0), g.std(0, ddof=1), np.full(500, len(g))) for g in (x[:n], y[: 9 * n])]
        for n in range(10, 201, 10)
    ]
    summaries = np.moveaxis(np.reshape(days, (20, 6, 500)), 1, 0)
    default, exact = (ev.ttest_ind_from_stats(*summaries, assume_normal=a) for a in (None, True))
    assert default.reject.any(axis=0).mean() < 0.05 < exact.reject.any(axis=0).mean()


@pytest.mark.parametrize("options", PRIORS)
def test_a_tiny_sigma(options):
    x, _ = skewed(np.random.default_rng(8), 100)
    tiny = ev.ztest(x * 1e-200, sigma=1e-200, **options)
    assert_allclose(tiny.log_path, ev.ztest(x, sigma=1, **options).log_path)
    absurd = ev.ztest([1, 2, 3], sigma=1e-200, **{**options, "alternative": "greater"})
    assert absurd.evalue == np.inf and absurd.estimate == 2


def test_a_constant_group_may_hide_a_rare_value_unless_both_are_yes_or_no():
    narrow = np.random.default_rng(0).normal(0.05, 0.05, 60)
    assert ev.ttest_ind(np.zeros(60), narrow, assume_normal=True).evalue > 1000
    assert ev.ttest_ind(np.zeros(60), narrow).evalue < 1
    assert ev.ttest_ind(np.zeros(60), narrow / 1e6 + 0.05).evalue < 1
    assert ev.ttest_ind(np.zeros(60), [0, 1] * 30).evalue > 1000


@pytest.mark.parametrize("sigma", [0.5, 1.2, 2])
def test_the_two_sample_recipe_by_hand(sigma):
    rng = np.random.default_rng(9)
    x, y = rng.lognormal(0, sigma, 300), rng.lognormal(0, sigma, 200) + 3
    skews = np.array([stats.skew(g) / np.sqrt(len(g)) for g in (x, y)])
    parts = np.array([g.var() / len(g) for g in (x, y)])
    t = max(stats.ttest_ind(x, y, equal_var=pooled).statistic for pooled in (False, True))
    of_the_difference = skews * [1, -1] @ (parts * (t / (x.mean() - y.mean())) ** 2) ** 1.5
    alone = min(skews[0], (skews[0] - 0.18) * (4 * parts[0] / parts.sum() + 1 / 3))
    danger = max(of_the_difference, alone, 0)
    u = optimize.brentq(lambda u: u * (1 + (danger / 2 + 10 * danger**2) * abs(u)) - t, t, 0)
    result = ev.ttest_ind(x, y)
    assert result.test.score(result.state).item() == pytest.approx(
        stats.norm.ppf(stats.t.cdf(u, 199))
    )
