"""`linear_regression` against exact rational least squares, and against the t-tests."""

import math
import tracemalloc
from fractions import Fraction

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import evlib as ev
from tests.contract.case import PRIORS
from tests.contract.reference_fits import guarded_evalue
from tests.tables import accurate

seeds = st.integers(0, 2**32).map(np.random.default_rng)


def exact(X, y, scale=1):
    """The log e-value of the last column under Normal(1), by Gram-Schmidt in fractions."""
    basis = []

    def remainder(column):
        column = np.array([Fraction(float(value)) for value in column])
        for other in basis:
            column = column - other * (column @ other) / (other @ other)
        return column

    for column in [np.ones(len(y)), *X.T[:-1]]:
        if (rest := remainder(column)).any():
            basis.append(rest)
    x, y = remainder(X[:, -1]) / Fraction(scale), remainder(y)
    free, size = len(y) - len(basis), x @ x
    if not size or (free > 1 and (x @ y) ** 2 == size * (y @ y)):
        return 0.0
    share = (x @ y) ** 2 / (1 + size) / (y @ y or 1)
    return -0.5 * math.log(1 + size) - free / 2 * math.log(1 - share)


def fit(X, y, **options):
    return ev.linear_regression(X, y, -1, **{"scale": 1, "equal_var": True, **options})


@given(rng=seeds)
def test_every_step_is_exact_with_ties_and_redundant_columns(rng):
    levels = np.eye(3)[rng.choice(3, 16, p=[0.6, 0.3, 0.1])]  # these sum to the intercept
    X, y = np.column_stack([levels, rng.integers(0, 3, (16, 2))]), rng.integers(0, 3, 16)
    expected = [exact(X[:n], y[:n], 0.5) for n in range(1, 17)]
    assert_allclose(fit(X, y, scale=0.5).log_path, expected, atol=1e-9)
    ends = [fit(X[:n], y[:n], scale=0.5).log_evalue for n in range(1, 17)]
    assert_allclose(ends, expected, atol=1e-9)


@pytest.mark.parametrize("kind", ["nuisance", "tested", "offset", "powers of the year"])
def test_ill_conditioned_designs(kind):
    a, b, c, noise = np.random.default_rng(0).normal(size=(4, 40))
    year = 2000 + np.round(10 * a)
    X, y, scale = {
        "nuisance": ([a, a + 1e-8 * b, c], b + c + noise, 1),
        "tested": ([a, a + 1e-8 * b], a + b + noise, 1e-8),
        "offset": ([a + 1e9, b - 1e12], 1e12 + b + noise, 1),
        "powers of the year": ([year, year**2, year**3, c], a**3 + c + noise, 1),
    }[kind]
    X = np.transpose(X)
    result = fit(X, y, scale=scale)
    assert result.log_evalue == accurate(exact(X, y, scale), 1e-6)
    for n in (10, 25, 40):
        assert result.log_path[n - 1] == accurate(exact(X[:n], y[:n], scale), 1e-6)


@pytest.mark.parametrize("options", PRIORS)
def test_the_t_tests_are_special_cases(options):
    x, y = np.random.default_rng(1).normal([[0.6], [0]], 1, (2, 20))
    one = (
        fit(np.ones(20), x, intercept=False, **options),
        ev.ttest_1samp(x, assume_normal=True, **options),
    )
    two = (
        fit(np.tile([1, 0], 20), np.column_stack([x, y]).ravel(), **options),
        ev.ttest_ind(x, y, equal_var=True, assume_normal=True, **options),
    )
    for (ours, theirs), stride in ((one, 1), (two, 2)):
        assert_allclose(ours.log_path[stride - 1 :: stride], theirs.log_path, atol=1e-9)
        assert_allclose(ours.confidence_interval(), theirs.confidence_interval(), rtol=1e-8)
        assert ours.estimate == pytest.approx(theirs.estimate)


@pytest.mark.parametrize("n, width", [(10, 2), (200, 30), (10_000, 3)])
@pytest.mark.parametrize("offset", [0, 1e8])
def test_rounding_error_is_never_evidence(n, width, offset):
    rng = np.random.default_rng(2)
    X = offset + rng.normal(size=(n, width)).round(1)
    line = 0.3 + X @ rng.normal(size=width)
    perfect, redundant = fit(X, line), fit(np.column_stack([X, line]), rng.normal(size=n))
    assert (perfect.evalue, redundant.evalue) == (1, 1)
    assert not perfect.log_path[width + 1 :].any() and not redundant.log_path.any()
    assert perfect.confidence_interval() == redundant.confidence_interval() == (-np.inf, np.inf)
    assert "fit is perfect" in str(perfect) and "combination" in str(redundant)


def test_long_data_in_any_units_agree_with_least_squares():
    rng = np.random.default_rng(3)
    X = rng.normal(size=(9000, 3))
    X[:5000, 0] = 0
    y = X @ [1, 2, 0.05] + rng.normal(size=9000)
    design = np.column_stack([np.ones(9000), X])
    slopes, (residual,), *_ = np.linalg.lstsq(design, y, rcond=None)
    size = 1 / np.linalg.inv(design.T @ design)[-1, -1]
    explained = size * slopes[-1] ** 2
    share = explained / (explained + residual) * size / (1 + size)
    result = fit(X * [1e170, 1e-170, 1e-170], y * 1e-20, scale=1e-170)
    expected = accurate(-0.5 * np.log1p(size) - 8997 / 2 * np.log1p(-share))
    assert result.log_evalue == expected and result.log_path[-1] == expected
    assert result.estimate == pytest.approx(slopes[-1] * 1e150)


def test_columns_are_found_by_name():
    values = np.random.default_rng(4).normal(size=(12, 3))
    frame, y = pd.DataFrame(values[:, :2], columns=["<dose>", "age"]), values[:, 2]
    expected = accurate(exact(values[:, [1, 0]], y))
    result = ev.linear_regression(frame[:8], y[:8], "<dose>", scale=1, equal_var=True)
    result = result.update(frame[["age", "<dose>"]][8:11], y[8:11]).update([], [])
    assert result.update(frame.iloc[11][::-1], y[11]).log_evalue == expected
    polars = pl.from_numpy(values[:, :2], ["dose", "age"])
    assert ev.linear_regression(polars, y, "dose", scale=1, equal_var=True).log_evalue == expected
    assert "&lt;dose&gt;" in result._repr_html_()
    with pytest.raises(ValueError, match="X has columns"):
        result.update(frame.rename(columns={"age": "weight"}), y)


@pytest.mark.parametrize("axis", [0, -1])
def test_many_responses_share_a_design_and_lose_their_own_rows(axis):
    rng = np.random.default_rng(5)
    X, y = rng.normal(size=(12, 2)), rng.normal(size=(12, 3))
    y[:4, 1] = y[:, 2] = np.nan
    result = fit(X, np.moveaxis(y, 0, axis), axis=axis, nan_policy="omit")
    assert result.n.tolist() == [12, 8, 0]
    assert_allclose(result.log_evalue, [exact(X, y[:, 0]), exact(X[4:], y[4:, 1]), 0])


@pytest.mark.parametrize(
    "X, coefficient, message",
    [
        (np.ones((4, 2)), 2, "from 0 to 1"),
        (np.ones((4, 2)), "dose", "'dose'"),
        (np.ones((4, 2)), True, "True"),
        (pd.DataFrame(np.ones((4, 2)), columns=[1, 0]), 0, "several columns"),
        (np.ones((2, 4)), 0, "one row for each observation"),
        (np.ones((4, 1001)), 0, "1,000"),
        (np.full(4, 1e170), 0, "scale"),
        (pd.DataFrame({"arm": list("abab")}), "arm", "'a'"),
    ],
)
def test_bad_designs_are_explained(X, coefficient, message):
    with pytest.raises(ValueError, match=message):
        ev.linear_regression(X, [1, 2, 4, 3], coefficient, scale=1)


def test_seasonal_columns_that_start_nearly_collinear_do_not_spoil_the_path():
    rng = np.random.default_rng(0)
    angles = 2 * math.pi * np.outer(np.arange(1000) / 1000, np.arange(1, 9))
    X = np.column_stack([rng.integers(0, 2, 1000), np.sin(angles), np.cos(angles)])
    y = 0.3 * X[:, 0] + rng.normal(size=1000)
    whole = ev.linear_regression(X, y, 0, scale=1)
    parts = ev.linear_regression(X[:15], y[:15], 0, scale=1).update(X[15:], y[15:])
    fitted = np.linalg.lstsq(np.column_stack([X, np.ones(1000)]), y, rcond=None)[0]
    assert_allclose([whole.estimate, parts.estimate], fitted[0], rtol=1e-6)
    assert_allclose([whole.log_path[-1], parts.log_evalue], whole.log_evalue, atol=1e-6)


def test_a_single_named_row_is_matched_by_name():
    frame = pd.DataFrame({"a": [0, 1, 0, 1, 1], "b": [3, 1, 4, 1, 5]})
    y = [2.0, 7, 1, 8, 2]
    result = ev.linear_regression(frame[:4], y[:4], "a", scale=1)
    expected = ev.linear_regression(frame, y, "a", scale=1).evalue
    assert result.update(frame[["b", "a"]].iloc[4], y[4:]).evalue == pytest.approx(expected)


def uneven(rng, n, width):
    """Correlated, skewed columns, and skewed errors whose spread follows the first of them."""
    X = rng.exponential(size=(n, width)).cumsum(axis=1)
    return X, X @ rng.normal(0, 0.5, width) + X[:, 0] * rng.exponential(size=n)


@pytest.mark.parametrize("width, n", [(1, 700), (3, 700), (12, 1300), (70, 300)])
@pytest.mark.parametrize("count", [1, 3])
def test_the_safeguard_follows_its_definition_from_rows_and_from_moments(width, n, count):
    X, y = uneven(np.random.default_rng(6), n, width)
    count = min(count, width)

    def test(X, y):
        return ev.linear_regression(X, y, list(range(count)), scale=1)

    def expected(n):
        return accurate(np.log(guarded_evalue(X[:n, count:], X[:n, :count], y[:n])), 1e-6)

    result = test(X[:2], y[:2])
    for rows in np.array_split(np.arange(2, n), 9):
        result = result.update(X[rows], y[rows])
    assert result.log_evalue == expected(n)
    path = test(X, y).log_path
    assert path[width + 9] == expected(width + 10) and path[n - 20] == expected(n - 19)
    order = X[:, 0].argsort()
    backwards = test(X[order[:200]], y[order[:200]]).update(X[order[200:]], y[order[200:]])
    assert backwards.log_evalue == accurate(result.log_evalue, 1e-7)


@pytest.mark.parametrize("kind", ["trend", "outlier", "late level", "gaps"])
def test_a_long_path_is_what_each_look_saw(kind):
    rng, n = np.random.default_rng(13), 5000
    time = np.arange(n) / n
    X = np.column_stack([time, time**2, rng.exponential(size=n)])
    y = X @ [[900, 0], [0, 5], [0.1, 0]] + rng.lognormal(size=(n, 2)) * (1 + X[:, 2:])
    if kind == "outlier":
        y[[1500, 4500], [0, 1]] = 1e7
    elif kind == "late level":
        X[:, 1] = 1e9 * (time > 0.6)
    elif kind == "gaps":
        y[3000:, 1] = np.nan
    options = {"equal_var": False, "nan_policy": "omit"}
    path = fit(X, y, **options).log_path
    for look in (30, 255, 257, 1024, 1025, 1500, 1501, 3002, 4096, 4097, 4500, n):
        assert_allclose(path[look - 1], fit(X[:look], y[:look], **options).log_evalue, atol=1e-6)


@pytest.mark.parametrize("options", PRIORS)
@given(rng=seeds, intercept=st.booleans())
def test_the_safeguard_only_lowers_the_exact_test_and_mirrors(options, rng, intercept):
    X, y = uneven(rng, 25, 2)
    options = {**options, "intercept": intercept}
    guarded, plain = fit(X, y, equal_var=False, **options), fit(X, y, **options)
    assert (guarded.log_path <= plain.log_path + 1e-9).all()
    (low, high), (plain_low, plain_high) = (
        guarded.confidence_interval(),
        plain.confidence_interval(),
    )
    assert low <= plain_low + 1e-9 and high >= plain_high - 1e-9
    assert (guarded.estimate, guarded.statistic) == (plain.estimate, plain.statistic)
    assert (guarded.guarantee, plain.guarantee) == ("approximate", "anytime-valid")
    side = {"greater": "less", "less": "greater"}.get(options.get("alternative"), "two-sided")
    mirrored = fit(X, -y, equal_var=False, **{**options, "alternative": side})
    assert_allclose(mirrored.log_path, guarded.log_path, atol=1e-9)


@pytest.mark.parametrize("kind", ["1:9", "abs", "lognormal", "baseline", "rare"])
def test_unequal_variances_fool_the_exact_test_and_not_the_default(kind):
    rng = np.random.default_rng(7)
    x, level = rng.normal(size=(120, 500)), rng.choice(3, (120, 500), p=[0.05, 0.45, 0.5])
    columns, sd = {
        "1:9": ([x > 1.28], 1 + (x > 1.28)),
        "rare": ([rng.normal(size=x.shape), level == 1, 5 * (x > 1.64)], 1 + 3.4 * (x > 1.64)),
        "abs": ([x], np.abs(x)),
        "lognormal": ([np.exp(x)], np.exp(x)),
        "baseline": ([level == 1, level == 2], 1 + 2 * (level == 0)),
    }[kind]
    X, y = np.stack(columns, axis=-1), rng.normal(0, sd)
    errors = [np.isfinite(fit(X, y, equal_var=v).first_crossing()).mean() for v in (False, True)]
    assert errors[0] <= 0.05 and errors[1] > 0.2


@pytest.mark.parametrize("intercept", [True, False])
def test_saving_after_every_row_changes_nothing(intercept):
    rng = np.random.default_rng(8)
    X, y = uneven(rng, 60, 2)
    X, y = np.column_stack([np.arange(60) > 20, X + 100]), np.column_stack([y, y[::-1]])
    y[:5, 1] = np.nan
    options = {"equal_var": False, "intercept": intercept, "nan_policy": "omit"}
    result, whole = fit(X[:1], y[:1], **options), fit(X, y, **options)
    for row in range(1, 60):
        result = ev.from_json(result.to_json()).update(X[row : row + 1], y[row : row + 1])
    assert_allclose(result.log_evalue, whole.log_evalue, atol=1e-7)
    assert_allclose(result.confidence_interval(), whole.confidence_interval(), rtol=1e-7)


def test_a_wide_design_is_saved_only_by_the_exact_test():
    X, y = uneven(np.random.default_rng(9), 80, 65)
    assert ev.from_json(fit(X, y).to_json()).evalue == fit(X, y).evalue
    with pytest.raises(ValueError, match="cannot be saved.*equal_var=True"):
        fit(X, y, equal_var=False).to_json()


def test_many_responses_take_a_few_times_their_own_memory():
    rng = np.random.default_rng(10)
    X, y = rng.normal(size=(500, 50)), rng.normal(size=(500, 2000))
    tracemalloc.start()
    result = fit(X, y, equal_var=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6 * y.nbytes
    assert result.evalue[-1] == pytest.approx(guarded_evalue(X[:, :-1], X[:, -1:], y[:, -1]))


@pytest.mark.parametrize("hold", [lambda frame: frame, pl.from_pandas, pa.table])
def test_durations_may_be_nuisance_columns_only(hold):
    X, y = uneven(np.random.default_rng(11), 20, 2)
    X[:, 0] = np.round(60 * X[:, 0])
    frame = pd.DataFrame({"wait": pd.to_timedelta(X[:, 0], "min"), "spend_$_per_$": X[:, 1]})
    result = fit(hold(frame[:9]), y[:9]).update(hold(frame.iloc[9:, ::-1]), y[9:])
    assert result.log_evalue == accurate(exact(X, y))
    result.plot(interval=True).figure.canvas.draw()
    plt.close("all")
    with pytest.raises(TypeError, match="durations as numbers"):
        ev.linear_regression(hold(frame), y, "wait", scale=1)
    with pytest.raises(TypeError, match="durations as numbers"):
        fit(X, frame.wait)


def test_many_small_skewed_studies_are_pooled_without_their_bias():
    arm = 1.0 * (np.arange(100) % 10 == 0)
    y = (np.random.default_rng(12).exponential(size=(100, 100, 60)) - 1) * (1 + arm[:, None, None])
    pooled = [
        ev.meta_analysis(fit(arm, y, equal_var=False), assume_normal=assumed)
        for assumed in (None, True)
    ]
    assert pooled[0].reject.mean() <= 0.05 < pooled[1].reject.mean()


@pytest.mark.parametrize("names", [[0.5, 1.5], pd.date_range("2027-03-01", periods=2)])
def test_columns_named_by_fractions_or_dates(names):
    *columns, y = np.random.default_rng(0).normal(size=(3, 20))
    X = pd.DataFrame(np.transpose(columns), columns=names)
    result = ev.linear_regression(X[:-1], y[:-1], names[1], scale=1)
    result = ev.from_json(result.to_json()).update(X.iloc[-1, ::-1], y[-1])
    assert result.evalue == pytest.approx(ev.linear_regression(X.to_numpy(), y, 1, scale=1).evalue)
