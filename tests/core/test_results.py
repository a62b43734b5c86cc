"""Saving, labels, memory and the classical statistic."""

import datetime
import gc
import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import evlib as ev
from evlib.priors import Normal, Point

X, Y = np.random.default_rng(0).normal([[0.5], [0]], [[1], [3]], (2, 40))
TEXT = ev.ttest_1samp(X).to_json()


def edited(**changes):
    return json.dumps(json.loads(TEXT) | changes)


@pytest.mark.parametrize(
    "text, message",
    [
        (TEXT[:-30], "cut short"),
        ("", "not JSON"),
        ("[1, 2]", "not what evlib's to_json writes"),
        (TEXT.replace("[40.0]", "[41.0]"), "damaged"),
        (TEXT.replace("ttest_1samp", "os.system"), "damaged"),
        (edited(version=2), "version 2.*upgrade"),
        (edited(version=None), "damaged"),
        (edited(content=None), "damaged"),
    ],
    ids=range(8),
)
def test_damaged_or_newer_text_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        ev.from_json(text)


def test_the_text_is_strict_json_and_survives_reformatting():
    result = ev.combine([2, np.inf], "product")
    document = json.loads(result.to_json(), parse_constant=pytest.fail)
    reformatted = json.dumps(document, indent=2, sort_keys=True).replace("2.0", "2")
    assert ev.from_json(reformatted.encode()).evalue == np.inf


def test_a_loaded_study_is_still_not_counted_twice():
    study = ev.ttest_1samp(X)
    review = ev.from_json(ev.meta_analysis([study]).to_json())
    with pytest.raises(ValueError, match="count twice"):
        review.update(ev.from_json(study.to_json()).update(1))


def test_a_distribution_of_ones_own_cannot_be_saved():
    own = stats.rv_discrete(name="poisson", values=([0, 1], [0.5, 0.5]))
    with pytest.raises(ValueError, match="cannot be saved"):
        ev.likelihood_ratio([0, 1], own(), stats.bernoulli(0.7)).to_json()


DAYS = [
    "2027-03-01",
    " 2027-03-01 ",
    datetime.date(2027, 3, 1),
    datetime.datetime(2027, 3, 1),
    pd.Timestamp("2027-03-01"),
    np.datetime64("2027-03-01"),
    np.datetime64("2027-03-01", "ns"),
]


@pytest.mark.parametrize("first, again", [*zip(DAYS, DAYS[::-1], strict=True), (3, 3.0), (3, "3")])
def test_a_day_is_known_however_it_is_written(first, again):
    result = ev.from_json(ev.ttest_1samp([]).update(X, label=first).to_json())
    with pytest.raises(ValueError, match="count twice"):
        result.update(Y, label=again)
    assert result.update(Y, label=datetime.datetime(2027, 3, 1, 12)).n == 80


def held_per_update(result, rows):
    result = result.update(*rows[0])
    tracemalloc.start()
    for row in rows[1:]:
        result = result.update(*row)
    gc.collect()  # which empties the interpreter's lists of spare objects
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return held / len(rows)


def test_an_update_holds_little_more_than_its_row():
    assert held_per_update(ev.ttest_1samp([]), [(float(i % 7),) for i in range(1000)]) < 100
    assert held_per_update(ev.two_proportions([], [], [], []), [(1, 9, 2, 9)] * 600) < 200


def test_pooling_holds_a_fixed_amount_for_each_study():
    studies = [(ev.ztest([0.1], sigma=1),) for _ in range(601)]
    ev.e_to_p([study for (study,) in studies])  # what a study caches is not the pool's memory
    for start in (ev.combine([], "product"), ev.meta_analysis(studies.pop()[0])):
        assert held_per_update(start, studies) < 500


def test_the_classical_statistic():
    welch = ev.ttest_ind(X, Y[:25], null=0.2), stats.ttest_ind(X - 0.2, Y[:25], equal_var=False)
    for ours, theirs in [
        welch,
        (ev.ttest_ind(X, Y[:25], equal_var=True), stats.ttest_ind(X, Y[:25])),
        (ev.ttest_rel(X, Y, null=-1), stats.ttest_rel(X + 1, Y)),
    ]:
        assert_allclose([ours.statistic, ours.df], [theirs.statistic, theirs.df])
    z = ev.ztest(X, 0.1, sigma=2)
    assert z.statistic == pytest.approx((X.mean() - 0.1) * 40**0.5 / 2) and np.isnan(z.df)
    assert ev.binomtest(65, 100, 0.4).statistic == pytest.approx(25 / 24**0.5)
    pearson = stats.chi2_contingency([[27, 268], [52, 255]], correction=False).statistic
    table = ev.two_proportions(27, 295, 52, 307)
    assert table.statistic == pytest.approx(-np.sqrt(pearson * 601 / 602), rel=1e-6)
    times = np.abs(X), np.abs(Y)
    survival = ev.logrank(np.hstack(times), np.ones(80), np.repeat([1, 0], 40))
    assert survival.statistic == pytest.approx(stats.logrank(*times).statistic, rel=1e-6)


def test_the_prior_is_exposed():
    assert ev.ttest_1samp(X).prior == Normal(1)
    assert ev.binomtest(3, 9, prior=Point(2)).equivalence(0.1, 0.9).prior == Point(2)
    assert ev.combine([2], "product").prior is None


def test_a_margin_on_the_odds_ratio_against_the_noncentral_hypergeometric():
    result = ev.two_proportions(40, 100, 42, 110, null=0.6, alternative="greater", prior=Point(0.5))
    chances = stats.nchypergeom_fisher.pmf(40, 210, 100, 82, [0.6 * np.exp(0.5), 0.6])
    assert result.evalue == pytest.approx(chances[0] / chances[1])
    planned = ev.two_proportions(40, 100, 42, 110, null=0.6, alternative="greater", odds_ratio=1)
    assert planned.prior.priors[0].size == pytest.approx(-np.log(0.6))
    assert ev.meta_analysis([result]).evalue == pytest.approx(result.evalue)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: ev.ttest_1samp(X).equivalence(1, -1), "low must be below high"),
        (lambda: ev.two_proportions(1, 5, 2, 5).equivalence(-0.2, 0.2), "between 0 and"),
        (lambda: ev.symmetry_test(X, scale=1).equivalence(-1, 1), "no margins"),
        (lambda: ev.ttest_1samp(X, 1, null=2), "only one"),
        (lambda: ev.two_proportions(1, 5, 2, 5, null=0), "null is 0"),
        (lambda: ev.table({"a": 3.0}), r"results\['a'\] is 3.0"),
    ],
)
def test_refusals_name_their_cause(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_printing_many_slices_shows_the_first_few():
    x = np.random.default_rng(1).normal(0.5, 1, (40, 50))
    result, alone = ev.ttest_1samp(x), ev.ttest_1samp(x[:, 3])
    text = " ".join(str(result).split())
    assert f"Reject {np.sum(result.evalue >= 20)} of 50 nulls" in text
    assert "({:.4g}, {:.4g}); ...]".format(*alone.confidence_interval()) in text
