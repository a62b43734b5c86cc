"""Published estimates, heterogeneity, forest plots, and the pooled evidence about skew."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special, stats

import evlib as ev
from evlib.priors import Normal

from ..contract.case import PRIORS
from ..contract.hard import Noise

seeds = st.integers(0, 2**32).map(np.random.default_rng)
ESTIMATES, ERRORS = np.array([0.3, -0.1, 0.5, 0.19]), np.array([0.2, 0.4, 0.1, 0.15])


def review(estimates=ESTIMATES, errors=ERRORS, **options):
    return ev.from_estimates(estimates, errors, **{"prior": Normal(0.5), **options})


def printed(result):
    return " ".join(str(result).split())


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_estimates_against_a_multivariate_normal(unit):
    null, covariance = np.full(4, 0.1), np.diag(ERRORS**2)
    logs = [stats.multivariate_normal.logpdf(ESTIMATES, null, covariance + v) for v in (0.25, 0)]
    result = review(unit * ESTIMATES, unit * ERRORS, prior=Normal(unit / 2), null=unit / 10)
    assert result.log_evalue == pytest.approx(logs[0] - logs[1])
    assert result.estimate == pytest.approx(unit * np.average(ESTIMATES, weights=ERRORS**-2))
    assert_allclose(result.confidence_interval(), unit * np.array(review().confidence_interval()))
    assert result.heterogeneity == pytest.approx(review(null=0.1).heterogeneity)


@pytest.mark.parametrize(
    "errors, message",
    [([0.1, 0], r"standard_error\[1\].*positive"), ([-1, 1], r"\[0\]"), ([1, 1e-99], "units")],
)
def test_impossible_standard_errors_name_their_row(errors, message):
    with pytest.raises(ValueError, match=message):
        review([0.1, 0.2], errors)


def test_running_estimates_are_refused_until_declared():
    x, n = np.random.default_rng(0).normal(0.2, 1, 140), np.arange(10, 141, 10)
    running = x.cumsum()[n - 1] / n, n**-0.5
    with pytest.raises(ValueError, match="cumulative=True"):
        review(*running)
    with pytest.raises(ValueError, match="sort by time"):
        review(*np.flip(running, axis=1), cumulative=True)
    looks = review(running[0][:5], running[1][:5], cumulative=True).update(
        *np.array(running)[:, 5:]
    )
    assert_allclose(looks.log_path, ev.ztest(x, sigma=1, prior=Normal(0.5)).log_path[n - 1])
    assert looks.log_evalue == pytest.approx(looks.log_path[-1])


def test_one_huge_study_does_not_make_the_others_look_like_running_totals():
    sizes = [76, 270, 400, 94, 298, 115, 48, 43, 151, 54, 169, 56, 252, 2316, 215, 58050]
    assert ev.meta_analysis(ev.ttest_from_stats(np.ones(16), sizes)).n == sum(sizes)


def test_heterogeneity_against_voigt_densities():
    """A normal estimate of an effect with a Cauchy distribution has Voigt's density."""
    weights = ERRORS**-2
    pooled = np.cumsum(weights * ESTIMATES) / np.cumsum(weights)
    surprises = ESTIMATES - np.append(0, pooled[:-1])
    bets = [special.voigt_profile(surprises, ERRORS, 0.5 / k).prod() for k in (16, 4, 1)]
    truth = np.mean(bets) / stats.norm.pdf(ESTIMATES, pooled[-1], ERRORS).prod()
    assert review().heterogeneity == pytest.approx(truth)
    assert review([0.3], [0.2]).update(ESTIMATES[1:], ERRORS[1:]).heterogeneity == pytest.approx(
        truth
    )


def test_heterogeneity_is_rare_under_one_effect_and_usual_without():
    rng, n = np.random.default_rng(1), np.array([8, 200, 15, 40, 1000, 5, 90])[:, None]

    def evalues(effects):
        t = stats.nct.rvs(n - 1, effects * np.sqrt(n), size=(7, 300), random_state=rng)
        return ev.meta_analysis(ev.ttest_from_stats(t, n + 0 * t)).heterogeneity

    assert evalues(0.8).mean() < 1
    assert np.mean(evalues(rng.normal(0.8, 0.6, (7, 300))) >= 20) > 0.6


def test_small_trials_with_a_benefit_and_a_huge_one_without():
    small = [ev.two_proportions(k, 100, 25, 100) for k in (10, 0, 12, 9, 11)]
    early = ev.meta_analysis(small)
    assert early.heterogeneity < 20 and "Heterogeneity" not in str(early)
    late = early.update(ev.two_proportions(2000, 20_000, 2000, 20_000))
    assert late.heterogeneity > 20 and "contradict one shared effect: the e-value" in printed(late)
    marginal = review([0.4] * 5 + [0], [0.2] * 5 + [0.01])
    assert marginal.heterogeneity < 20 and "confidence sequence is empty" in printed(marginal)


def test_only_pooled_results_with_their_studies_have_these():
    for result in (ev.ttest_1samp([1, 2, 4]), ev.from_json(review().to_json())):
        with pytest.raises(ValueError, match="no heterogeneity"):
            _ = result.heterogeneity
        with pytest.raises(ValueError, match="no forest plot"):
            result.plot(forest=True)


def test_a_forest_plot_shows_each_study_and_then_the_pool():
    studies = [
        ev.two_proportions(*t) for t in [(3, 40, 12, 40), (50, 300, 70, 300), (9, 90, 8, 80)]
    ]
    pooled = ev.meta_analysis(studies[:2], labels=pd.Series(["$a_$", 1999])).update(studies[2])
    ax = pooled.plot(forest=True)
    ax.figure.canvas.draw()
    assert [text.get_text() for text in ax.get_yticklabels()] == [
        "$a_$",
        "1999",
        "Study 3",
        "Pooled",
    ]
    assert_allclose(ax.lines[0].get_xdata(), [study.estimate for study in studies], rtol=1e-6)
    ends = np.array(ax.collections[0].get_segments())[..., 0]
    assert_allclose(ends, [r.confidence_interval() for r in [*studies, pooled]], rtol=1e-6)
    plt.close("all")


def test_labels_are_counted_and_taken_once():
    result = ev.from_json(review(labels=list("abcd")).to_json())
    with pytest.raises(ValueError, match="'c'.*count twice"):
        result.update(0.1, 0.3, labels="c")
    with pytest.raises(ValueError, match="2 labels for 4 studies"):
        review(labels=["a", "b"])


def skewed_studies(rng, **options):
    x = rng.choice([-1, 1]) * (rng.lognormal(size=(12, 20)) - rng.uniform(1, 4))
    return x, ev.ttest_1samp(x, axis=1, **options)


@given(rng=seeds, options=st.sampled_from(PRIORS))
def test_the_allowance_for_skew_only_lowers_and_agrees_with_the_interval(rng, options):
    x, studies = skewed_studies(rng, **options)
    pooled, exact = ev.meta_analysis(studies), ev.meta_analysis(studies, assume_normal=True)
    reported = ev.ttest_from_stats(stats.ttest_1samp(x, 0, axis=1).statistic, 20, **options)
    assert_allclose(exact.log_path, ev.meta_analysis(reported).log_path, atol=1e-8)
    assert (pooled.log_path <= exact.log_path + 1e-9).all()
    assert pooled.guarantee == "approximate" and "plainly skewed" in printed(pooled)
    ends = [end for end in pooled.confidence_interval() if np.isfinite(end)]
    assert_allclose([ev.meta_analysis(studies, null=end).evalue for end in ends], 20, rtol=1e-3)
    backwards = ev.meta_analysis([ev.ttest_1samp(row, **options) for row in x[::-1]])
    assert backwards.log_evalue == pytest.approx(pooled.log_evalue, abs=1e-7)


@pytest.mark.parametrize("rows", [5, 10])
def test_studies_with_no_spread_are_not_simply_left_out(rows):
    """Those that are left are the ones that had a success."""
    x = np.random.default_rng(1).random((rows, 150, 20)) < 0.05
    studies = ev.ttest_1samp(x, 0.05)
    default, exact = (ev.meta_analysis(studies, assume_normal=a) for a in (None, True))
    assert default.reject.mean() <= 0.05 and exact.reject.mean() > 0.5


@pytest.mark.parametrize("source", ["RAND medical spending", "IMDb votes for a film"])
@pytest.mark.parametrize("groups", [1, 2])
def test_twenty_long_tailed_studies_keep_their_level(source, groups):
    noise = Noise(source)
    if groups == 1:
        studies = ev.ttest_1samp(noise(16, 20, 200))
    else:
        studies = ev.ttest_ind(noise(50, 20, 200), 0.3 * noise(50, 20, 200))
    default, exact = (ev.meta_analysis(studies, assume_normal=a) for a in (None, True))
    assert np.isfinite(default.first_crossing()).mean() <= 0.05 < exact.reject.mean() / 2


def test_normal_studies_pool_exactly():
    x = np.random.default_rng(2).normal(size=(30, 200, 10))
    assert ev.meta_analysis(ev.ttest_1samp(x, axis=2)).guarantee == "anytime-valid"


def test_pooling_does_not_undo_a_studys_safeguard():
    rare = ev.ttest_ind(np.zeros(100), np.repeat([1, 0], [18, 882]))
    assert ev.meta_analysis([rare]).evalue < 1.5


@given(rng=seeds)
def test_t_curves_of_any_steepness_add_in_any_order(rng):
    """A regression's curve bends wherever its scale puts it."""
    studies = []
    for scale in 10 ** rng.uniform(-3, 3, 4):
        x = rng.normal(size=(rng.integers(5, 60), 1))
        y = rng.normal(rng.normal() * x[:, 0])
        studies.append(ev.linear_regression(x, y, 0, scale=scale, equal_var=True))
    pooled = ev.meta_analysis(studies[:1], cumulative=False)
    for study in studies[1:]:
        pooled = pooled.update(study)
    effects = pooled.estimate * np.array([-3, 0.01, 0.5, 1, 2, 30])[:, None, None]
    truth = sum(study.test.curve(study.state).log_ratio(effects) for study in studies)
    assert_allclose(pooled.test.curve(pooled.state).log_ratio(effects), truth, 1e-7, 1e-7)


def test_an_extreme_estimate_is_named():
    with pytest.raises(ValueError, match=r"^estimate\[1\] is 1e\+60"):
        review([0.1, 1e60], [0.1, 0.1])


@pytest.mark.parametrize(
    ("later", "options", "fault"),
    [
        ({"sigma": 2}, {}, "same options"),
        ({"assume_normal": False}, {}, "same options"),
        ({"null": 1}, {}, "pass the null"),
        ({}, {"assume_normal": False}, "for separate studies"),
        ({}, {"labels": ["May", "June"]}, "for separate studies"),
    ],
)
def test_no_option_of_a_look_is_ignored(later, options, fault):
    looks = [ev.ztest(ESTIMATES[:2], sigma=1), ev.ztest(ESTIMATES, **{"sigma": 1} | later)]
    with pytest.raises(ValueError, match=fault):
        ev.meta_analysis(looks, cumulative=True, **options)


def test_looks_may_differ_in_what_is_settled_for_all():
    looks = [ev.ztest(ESTIMATES[:2], 1, sigma=1), ev.ztest(ESTIMATES, sigma=1, effect_size=2)]
    found = ev.meta_analysis(looks, cumulative=True, null=-1, prior=Normal(1))
    assert_allclose(found.log_path, ev.ztest(ESTIMATES, -1, sigma=1).log_path[[1, 3]])


def test_looks_at_a_regression_are_followed_or_refused_plainly():
    x, y = np.random.default_rng(0).normal(size=(2, 30))

    def looks(**options):
        return [ev.linear_regression(x[:n], y[:n], 0, scale=1, **options) for n in (5, 30)]

    found = ev.meta_analysis(looks(equal_var=True), cumulative=True)
    assert_allclose(found.log_path, looks(equal_var=True)[1].log_path[[4, 29]])
    with pytest.raises(ValueError, match="the regression's own update"):
        ev.meta_analysis(looks(), cumulative=True)


def test_normal_studies_are_not_called_skewed():
    x = np.random.default_rng(0).normal(size=(30, 3))
    pooled = ev.meta_analysis(ev.ttest_1samp(x, assume_normal=False))
    assert "their own safeguard" in printed(pooled) and "skewed" not in printed(pooled)


def test_labels_in_another_order_are_refused():
    studies = pd.DataFrame({"y": ESTIMATES, "se": ERRORS, "name": list("dcba")})
    with pytest.raises(ValueError, match="estimate and labels share index labels"):
        ev.from_estimates(studies.y, studies.se, prior=Normal(1), labels=studies.name.sort_values())


def test_no_prior_is_called_the_default():
    assert "default" not in str(ev.from_estimates(ESTIMATES, ERRORS, prior=Normal(1)))
