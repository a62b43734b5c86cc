"""Quantiles, against sorting and against the test itself at every candidate."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import evlib as ev
from evlib._numerics.ranks import smallest_so_far
from evlib.priors import Mixture, Point

seeds = st.integers(0, 2**32).map(np.random.default_rng)
orders = st.sampled_from([0.02, 0.3, 0.5, 0.9, 0.995])
HALVINGS = np.arange(-10, 3)
PRIOR = Mixture([Point(2.0**j) for j in HALVINGS], 1 / (4 + (HALVINGS + 1) ** 2))
sides = st.sampled_from(["two-sided", "greater", "less"])


@given(rng=seeds, n=st.integers(1, 70))
def test_order_statistics_of_prefixes(rng, n):
    values = rng.integers(0, 9, n).astype(float)
    lengths, places = np.array([(m, k) for m in range(n + 1) for k in range(-1, m + 1)]).T
    expected = np.hstack([[-np.inf, *np.sort(values[:m]), np.inf] for m in range(n + 1)])
    assert_array_equal(smallest_so_far(values, lengths, places), expected)


@given(rng=seeds, p=orders, side=sides)
def test_the_sequence_is_what_the_test_never_rejected(rng, p, side):
    x = rng.poisson(3, 1500)  # all ties
    options = {"p": p, "alternative": side}
    result = ev.quantile_test(x, **options)
    (low, high), now = result.confidence_sequence(), result.confidence_interval()
    for q in np.quantile(x, p, method="lower") + np.array([-1, -0.5, 0, 0.5, 1]):
        path = ev.quantile_test(x, q, **options).log_path
        assert_array_equal((low <= q) & (q <= high), np.maximum.accumulate(path) < np.log(20))
        assert (now.low <= q <= now.high) == (path[-1] < np.log(20))
    assert result.estimate == pytest.approx(np.quantile(x, p))


@given(p=orders)
def test_every_step_of_a_long_sequence_sits_on_the_boundary(p):
    # Rising data set a record at every step, and each value says how many lie above it.
    n = np.arange(1, 3001)
    low = ev.quantile_test(n, p=p, alternative="greater").confidence_sequence().low
    above = np.where(np.isfinite(low), n - low, n)
    for extra, rejects in ((0, False), (1, True)):
        counts = np.minimum(above + extra, n)[None], n[None]
        found = ev.binomtest(*counts, 1 - p, prior=PRIOR, alternative="greater").reject
        assert_array_equal(found, rejects & np.isfinite(low))


def test_one_side_is_the_binomial_test_of_the_values_beyond():
    x = np.random.default_rng(0).integers(0, 10, 200)
    ours = ev.quantile_test(x, 3, 0.25, alternative="greater")
    beyond = ev.binomtest(x > 3, 1, 0.75, prior=PRIOR, alternative="greater")
    assert_allclose(ours.log_path, beyond.log_path, atol=1e-10)


def test_data_that_all_equal_the_null_are_no_evidence():
    result = ev.quantile_test([5] * 300, 5)
    assert result.log_path.max() < 0 and result.confidence_interval() == (5, 5)
    assert ev.quantile_test([]).confidence_interval() == (-np.inf, np.inf)
    with pytest.raises(ValueError, match="p is 95"):
        ev.quantile_test([1, 2], 1, 95)


@pytest.mark.parametrize("rounded", [lambda k: k * 0.1, lambda k: np.float32(k / 10)])
def test_ties_with_the_null_are_not_split_by_rounding(rounded):
    tenths = np.tile([2, 3, 3, 3, 3, 4], 20)
    result = ev.quantile_test(rounded(tenths), 0.3)
    assert_allclose(result.evalue, ev.quantile_test(tenths, 3).evalue)
    assert tuple(result.confidence_interval()) == (0.3, 0.3)


@pytest.mark.parametrize("tie", [0.1 + 0.2, np.float32(0.3)])
def test_rounding_parts_no_value_from_a_margin(tie):
    def within(value):
        x = np.repeat([value, 0.2], [40, 25])
        return ev.quantile_test(x[:30]).equivalence(0.3, 9).update(x[30:])

    assert_allclose(within(tie).log_path, within(0.3).log_path)
    assert within(tie).evalue < 1 and within(tie).confidence_interval().high == 0.3


def test_zero_is_no_tie_with_a_null_too_small_for_float32():
    assert ev.quantile_test(np.zeros(30), 1e-60).evalue == ev.quantile_test(np.zeros(30), 1).evalue
