"""The deadline bet: its e-value, and its plans against the real test."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

import evlib as ev
from tests.planning.test_against_simulation import normal, replenished, tables

ONE_SIDED = {"effect_size": 0.5, "sigma": 1, "alternative": "greater", "deadline": True}


def test_sizes_beat_obrien_fleming_on_average_and_stay_near_the_classical_one():
    plan = ev.design(ev.ztest, effect_size=0.2, alternative="greater", deadline=True)
    assert plan.n_max <= 1.13 * ((stats.norm.isf(0.05) + stats.norm.isf(0.2)) / 0.2) ** 2
    assert plan.n_mean <= 124  # O'Brien and Fleming's with five looks; Chapter 10 computes it
    shorter = ev.design(
        ev.ztest, effect_size=0.2, alternative="greater", deadline=True, n_max=plan.n_max - 1
    )
    assert shorter.power < 0.8 <= plan.power


def test_a_long_study_reaches_the_brownian_limit():
    # A bet on a huge effect leaves nothing of the reserve, so only the barrier rejects.
    options = {"alternative": "greater", "deadline": True, "prior": ev.priors.Point(10)}
    plan = ev.design(ev.ztest, effect_size=2.5e-4, n_max=10**8, **options)
    barrier = stats.norm.isf(0.95 * 0.05 / 2)
    hitting = stats.invgauss(1 / (2.5 * barrier), scale=barrier**2)
    assert plan.power == pytest.approx(hitting.cdf(1), abs=max(plan.error, 1e-4))
    assert plan.at(effect_size=0).power == pytest.approx(0.0475, abs=2e-4)


@pytest.mark.parametrize("side", ["two-sided", "greater", "less"])
@pytest.mark.parametrize(("n", "total"), [(0, 0), (3, 2.5), (8, -5), (9, 5.5), (10, 7), (10, 1)])
def test_the_next_row_cannot_raise_the_expected_evalue(side, n, total):
    plan = ev.design(ev.ztest, n_max=10, **ONE_SIDED | {"alternative": side})
    rows = np.full(n, total / max(n, 1))
    new = np.linspace(-9, 9, 36_001)
    after = plan.test(np.vstack([np.repeat(rows[:, None], len(new), axis=1), new])).evalue
    before = plan.test(rows).evalue
    assert integrate.trapezoid(after * stats.norm.pdf(new), new) <= before * (1 + 2e-3)
    assert n or before == pytest.approx(1)


def test_the_bet_is_settled_at_the_deadline_and_the_reserve_goes_on():
    plan = ev.design(ev.ztest, n_max=10, **ONE_SIDED)
    for rows, won in (([0.7, 0.6] * 5 + [-0.5] * 3, 20), ([0.1, -0.1] * 5 + [1.2] * 30, 0)):
        options = {"sigma": 1, "effect_size": 0.5, "alternative": "greater"}
        reserve = 0.05 * ev.ztest(rows, **options).evalue
        assert plan.test(rows).evalue == pytest.approx(won + reserve)
        assert plan.test(rows).reject


def test_a_last_batch_that_runs_past_the_deadline_counts():
    plan = ev.design(ev.binomtest, rate=0.6, n_max=200, alternative="greater", deadline=True)
    assert plan.test([55, 69], [100, 120]).evalue < 1
    assert plan.test([55, 70], [100, 120]).evalue > 20  # (5 + 10 √(5/6)) / √50 > 1.982
    k = np.arange(301)
    null = (
        stats.binom.pmf(k, 300, 0.5) @ plan.test(np.array([0 * k + 55, k]), [[100], [300]]).evalue
    )
    assert null <= plan.test(55, 100).evalue


@pytest.fixture(scope="module")
def t_plan():
    return ev.design(ev.ttest_1samp, effect_size=0.6, deadline=True, alpha=0.1)


@given(cuts=st.lists(st.integers(0, 40), max_size=4), seed=st.integers(0, 99))
def test_updates_and_saving_change_nothing(t_plan, cuts, seed):
    x = np.random.default_rng(seed).normal(0.4, 1, 40)
    result = t_plan.test([])
    for part in np.split(x, sorted(cuts)):
        result = ev.from_json(result.to_json()).update(part)
    whole = t_plan.test(x)
    assert result.log_evalue == pytest.approx(whole.log_evalue, abs=1e-8)
    assert whole.log_path[-1] == pytest.approx(whole.log_evalue, abs=1e-8)
    assert (result.alpha, result.guarantee) == (0.1, "approximate")


def test_margins_are_those_of_the_open_ended_test(t_plan):
    x = np.random.default_rng(0).normal(0, 1, 60)
    plain = ev.ttest_1samp(x, prior=t_plan.prior).equivalence(-0.5, 0.5)
    found = t_plan.test(x[:10]).equivalence(-0.5, 0.5).update(x[10:])
    assert found.log_path == pytest.approx(plain.log_path)
    assert (found.alpha, found.guarantee) == (0.1, "anytime-valid")
    loaded = ev.from_json(t_plan.test(x).to_json()).equivalence(-0.5, 0.5)
    assert ev.from_json(loaded.to_json()).evalue == pytest.approx(plain.evalue)

    plan = ev.design(ev.logrank, hazard_ratio=0.3, deadline=True)
    data = np.exp(x), np.ones(60), np.arange(60) % 2
    plain = ev.logrank(*data, prior=plan.prior).equivalence(0.4, 2.5)
    assert plan.test(*data).equivalence(0.4, 2.5).log_path == pytest.approx(plain.log_path)


CASES = {
    "z": (ev.ztest, ONE_SIDED, normal(0.5), normal(0)),
    "t": (ev.ttest_1samp, {"effect_size": 0.5, "alternative": "less"}, normal(-0.5), normal(0)),
    "Welch": (ev.ttest_ind, {"effect_size": 0.7}, normal(0.7, 0), normal(0, 0)),
    "binomial": (
        ev.binomtest,
        {"rate": 0.3, "p": 0.05, "alternative": "greater"},
        lambda rng, size: (rng.binomial(1, 0.3, size), 1),
        lambda rng, size: (rng.binomial(1, 0.05, size), 1),
    ),
    "pairs": (ev.two_proportions, {"rates": (0.6, 0.3)}, tables((0.6, 0.3)), tables((0.3, 0.3))),
    "logrank": (ev.logrank, {"hazard_ratio": 0.3}, replenished(0.3, 1, 1), replenished(1, 1, 1)),
}


@pytest.mark.parametrize("name", CASES)
def test_power_and_error_of_the_real_test(name):
    test, options, truth, null = CASES[name]
    plan = ev.design(test, **options | {"deadline": True})

    def planned(*data, axis, **named):
        return plan.test(*data, axis=axis, **named)

    run, error = (ev.simulate(planned, s, plan.n_max, paths=1500, rng=0) for s in (truth, null))
    assert run.rate == pytest.approx(plan.power, abs=np.hypot(3 * run.standard_error, plan.error))
    assert error.rate <= 0.05 + 2 * error.standard_error
    assert ("is proved" in plan.protocol()) == (name == "z")


@pytest.mark.parametrize("p", [0.002, 0.02, 0.1])
def test_rare_outcomes_keep_the_level(p):
    plan = ev.design(ev.binomtest, odds_ratio=5, p=p, alternative="greater", deadline=True)
    assert plan.at(rate=p).power <= 0.05
    assert plan.power >= 0.8


def test_a_result_saved_in_the_first_format_still_settles_its_bet():
    saved = ev.from_json(Path(__file__).with_name("deadline-1.json").read_text())
    # Ten rows with a sum of 6.5 pass the barrier, whatever follows.
    reserve = ev.ztest([0.7, 0.6] * 5 + [-3], sigma=1, effect_size=0.5, alternative="greater")
    assert saved.update([0.7, 0.6] * 2 + [-3]).evalue == pytest.approx(20 + 0.05 * reserve.evalue)
