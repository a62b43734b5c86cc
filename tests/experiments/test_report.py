"""The report: its numbers, its engines, the daily job, and tables as people hold them."""

import datetime
import json
from pathlib import Path

import dask.dataframe as dd
import duckdb
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from bs4 import BeautifulSoup
from distributed import Client
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import evlib as ev
from evlib._experiments import cells
from evlib.metrics import Mean, Rate, Ratio

from .shop import METRICS, SETUP, SHARES, shop

# Narwhals asks for its Dask plugin, which older versions do not have.
pytestmark = pytest.mark.filterwarnings("ignore:Dask support is moving:FutureWarning")

DATA = shop(np.random.default_rng(0), 3000, 6)
DAYS = [rows for _, rows in DATA.groupby("day")]


def report(data=DATA, **changes):
    return ev.experiment(data, **{**SETUP, "unit": "user", **changes})


def assert_same(first, second, rtol=1e-7):
    tables = (pd.DataFrame(x.table()).sort_values(["metric", "arm"]) for x in (first, second))
    pd.testing.assert_frame_equal(*(x.reset_index(drop=True) for x in tables), rtol=rtol)


WHOLE = report(allocation=SHARES)


def test_a_rate_has_the_exact_conditional_evalue_and_mantel_haenszel_effects():
    two = DATA[DATA.variant != "c"]
    counts = ev.batches(two.variant, two.converted, two.day, treated="b")
    exact = ev.two_proportions(*counts, prior=METRICS["bought"].prior)
    k_a, n_a, k_b, n_b = counts
    a, b, w = (x @ (1 / (n_a + n_b)) for x in (k_a * n_b, k_b * n_a, n_a * n_b))
    assert WHOLE["bought", "b"].log_path == pytest.approx(exact.log_path)
    assert WHOLE["bought", "b"].estimate == pytest.approx(a / b - 1)
    assert (exact.ratio.estimate, exact.difference.estimate) == pytest.approx((a / b, (a - b) / w))
    assert f"{a / b:.4g}" in str(exact).partition("Rate ratio")[2]
    assert str(ev.from_json(exact.to_json()).ratio) == str(exact.ratio)
    with pytest.raises(ValueError, match="two_proportions"):
        _ = ev.binomtest(3, 10).difference


def test_one_batch_gives_welch_the_delta_method_and_the_adjusted_difference():
    metrics = METRICS | {"plain": Mean("revenue")}
    found = report(batch=None, effect="difference", metrics=metrics)
    arms = b, old = [DATA[DATA.variant == arm] for arm in ("b", "old")]
    slope = sum(len(x) * x.revenue.cov(x.revenue_before) for x in arms)
    slope /= sum(len(x) * x.revenue_before.var() for x in arms)
    rates = [x.clicks.sum() / x.visits.sum() for x in arms]
    expected = {
        "plain": (b.revenue, old.revenue),
        "revenue": [x.revenue - slope * x.revenue_before for x in arms],
        "ctr": [
            r + (x.clicks - r * x.visits) / x.visits.mean()
            for x, r in zip(arms, rates, strict=True)
        ],
    }
    for name, (x, y) in expected.items():
        welch = stats.ttest_ind(x, y, equal_var=False).statistic
        assert found[name, "b"].statistic == pytest.approx(welch)
        assert found[name, "b"].estimate == pytest.approx(x.mean() - y.mean())


def test_a_lift_interval_ends_where_the_rescaled_control_is_just_rejected():
    def treated_against(factor):
        data = DATA.assign(revenue=DATA.revenue * np.where(DATA.variant == "old", factor, 1))
        return report(data, metrics={"y": Mean("revenue"), "r": Ratio("revenue", "visits")})

    for name in "yr":
        for end in treated_against(1)[name, "b"].confidence_interval():
            assert treated_against(1 + end)[name, "b"].evalue == pytest.approx(20)


def test_one_side_looks_only_that_way():
    options = {"effect": "difference", "metrics": {"y": Mean("z")}}
    data = DATA.assign(z=DATA.visits + (DATA.variant == "b"))
    greater = report(data, alternative="greater", **options)
    mirrored = report(data.assign(z=-data.z), alternative="less", **options)
    assert greater["y", "b"].log_path == pytest.approx(mirrored["y", "b"].log_path)
    assert (greater.table()["verdict"][0], mirrored.table()["verdict"][0]) == ("higher", "lower")
    assert report(data, alternative="less", **options)["y", "b"].evalue < 1


def test_drift_with_a_ramp_adds_nothing_and_costs_nothing():
    ramped = DATA[(DATA.variant == "old") | (DATA.user % 6 <= DATA.user // 500)]
    options = {"effect": "difference", "metrics": {"y": METRICS["revenue"]}}
    drifted = report(ramped.assign(revenue=ramped.revenue + 50 * (ramped.user // 500)), **options)
    assert drifted["y", "b"].log_path == pytest.approx(report(ramped, **options)["y", "b"].log_path)


@pytest.mark.parametrize("change", [lambda y: y + 1e9, lambda y: y * 1e60, lambda y: y * 1e-60])
def test_offsets_and_units_change_no_evalue(change):
    data = DATA.assign(revenue=change(DATA.revenue), revenue_before=change(DATA.revenue_before))
    found = report(data)["revenue", "b"].log_evalue
    assert found == pytest.approx(WHOLE["revenue", "b"].log_evalue, abs=1e-5)


@pytest.mark.parametrize("constant", [0, 0.1, 1e9 / 7])
def test_constant_columns_say_nothing(constant):
    metrics = {"flat": Mean("c"), "useless": Mean("revenue", "c"), "plain": Mean("revenue")}
    found = report(DATA.assign(c=constant), metrics=metrics)
    assert found["flat", "b"].evalue <= 1
    assert found["useless", "b"].evalue == pytest.approx(found["plain", "b"].evalue)


ENGINES = {
    "pandas": lambda data: data,
    "nullable": lambda data: data.convert_dtypes().astype({"variant": "category"}),
    "polars": pl.from_pandas,
    "lazy polars": lambda data: pl.from_pandas(data).lazy(),
    "pyarrow": pa.Table.from_pandas,
    "duckdb": duckdb.from_df,
    "dask": lambda data: dd.from_pandas(data, npartitions=3),
}


@pytest.mark.parametrize("engine", ENGINES.values(), ids=ENGINES)
def test_every_engine_gives_one_answer_and_sees_what_is_missing(engine):
    assert_same(report(engine(DATA.sample(frac=1, random_state=0))), WHOLE)
    assert report(engine(DATA[:0])).n == 0
    for column in ("revenue_before", "variant", "day"):
        holed = engine(DATA.assign(**{column: DATA[column].where(DATA.user % 7 > 0)}))
        options = {"metrics": {"y": METRICS["revenue"]}, "unit": None}
        with pytest.raises(ValueError, match=f"'{column}' has missing"):
            report(holed, **options)
        clean = report(DATA[DATA.user % 7 > 0], **options)
        assert_same(report(holed, nan_policy="omit", **options), clean)
    with pytest.raises(ValueError, match="'revenue' holds 'n/a'"):
        report(engine(spoiled("revenue", "n/a")))
    with pytest.raises(ValueError, match="count twice"):
        report(engine(DATA.assign(user=[f"u{i % 2999}" for i in DATA.user])))


@pytest.mark.parametrize("engine", ENGINES.values(), ids=ENGINES)
def test_a_column_name_is_never_a_pattern(engine):
    names = {"day": "^d$", "user": "^u$", "revenue": "^n$", "clicks": "*"}
    data = DATA.rename(columns=names).assign(**{"^.*$": DATA.variant})
    options = {"arm": "^.*$", "batch": "^d$", "unit": "^u$"}
    found = report(engine(data), metrics={"y": Mean("^n$")}, **options)
    assert_same(found, report(metrics={"y": Mean("revenue")}))
    with pytest.raises(ValueError, match=r"'\^n\$' holds 'n/a'"):
        report(engine(data.assign(**{"^n$": "n/a"})), metrics={"y": Mean("^n$")}, **options)
    options["metrics"] = {"y": Mean("*")}
    if engine is ENGINES["duckdb"]:
        with pytest.raises(ValueError, match="rename that column"):
            report(engine(data), **options)
    else:
        assert_same(report(engine(data), **options), report(metrics={"y": Mean("clicks")}))


def test_nan_is_missing_in_engines_that_also_have_nulls():
    data = pl.from_pandas(DATA).with_columns(revenue=np.where(DATA.user % 7, DATA.revenue, np.nan))
    with pytest.raises(ValueError, match="'revenue' has missing"):
        report(data)
    omitted, clean = report(data, nan_policy="omit"), report(DATA[DATA.user % 7 > 0])
    assert omitted["revenue", "b"].evalue == pytest.approx(clean["revenue", "b"].evalue)
    assert omitted["bought", "b"].n == WHOLE["bought", "b"].n


def test_dask_on_a_local_cluster():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with Client(host="127.0.0.1", **options):
        assert_same(report(dd.from_pandas(DATA, npartitions=4)), WHOLE)


@settings(max_examples=4)
@given(cuts=st.lists(st.integers(0, 6), max_size=3), shares=st.sampled_from([None, SHARES]))
def test_a_daily_job_matches_one_call(cuts, shares):
    first, *rest = np.split(np.arange(6), sorted(cuts))
    found = report(DATA[(DATA.user // 500).isin(first)], allocation=shares)
    for days in rest:
        found = ev.from_json(found.to_json()).update(DATA[(DATA.user // 500).isin(days)])
    assert_same(found, WHOLE)
    assert not shares or found.allocation.evalue == pytest.approx(WHOLE.allocation.evalue)


def test_what_the_first_format_saved_still_loads():
    """The file is the first five days. Never rewrite it: add another for a new format."""
    text = Path(__file__).with_name("report-1.json").read_text()
    found, whole = (pd.DataFrame(r.table()) for r in (ev.from_json(text).update(DAYS[5]), WHOLE))
    # The highest e-values are a record of the earlier looks, and are not computed afresh.
    findings = json.loads(text)["content"]["fields"]["findings"]
    recorded = [finding["fields"]["highest"] for finding in findings]
    whole["highest_log_evalue"] = np.maximum(recorded, whole.log_evalue)
    pd.testing.assert_frame_equal(found, whole, rtol=1e-7)


def test_the_json_holds_no_rows():
    text = WHOLE.to_json()
    assert not any(repr(value)[:12] in text for value in DATA.revenue_before.tolist())
    assert len(report(shop(np.random.default_rng(1), 60_000, 6)).to_json()) < 2 * len(text)
    assert json.loads(text)["version"] == 1


def test_a_day_or_a_unit_counted_twice_is_refused_and_nothing_is_lost():
    saved = ev.from_json(report(pd.concat(DAYS[:5])).to_json())
    for day in (DAYS[4].day, DAYS[4].day.dt.date, DAYS[4].day.astype(str)):
        with pytest.raises(ValueError, match="seen batch '2027-03-05'"):
            saved.update(pd.concat([DAYS[4].assign(day=day)]))
    with pytest.raises(ValueError, match="seen some of these values of 'user'"):
        saved.update(DATA.assign(day=datetime.date(2027, 3, 6)))
    assert_same(saved.update(DAYS[5]), WHOLE)
    plain = report(DAYS[0], batch=None, unit=None).update(DAYS[1], label="Tue")
    with pytest.raises(ValueError, match="seen batch 'Tue'"):
        plain.update(DAYS[1], label="Tue")


@pytest.mark.parametrize(
    "label", [str, "day {}".format, float, lambda x: datetime.date(2027, 1, x)]
)
def test_batches_are_taken_in_order_of_time(label):
    data = DATA.assign(day=[label(7 + user // 500) for user in DATA.user])[::-1]
    assert report(data)["ctr", "b"].log_path == pytest.approx(WHOLE["ctr", "b"].log_path)


@pytest.mark.parametrize("absent", ["c", "old"])
@pytest.mark.parametrize("day", [0, 3])
def test_a_batch_that_lacks_an_arm_says_nothing_about_it(absent, day):
    data = DATA[(DATA.variant != absent) | (DATA.user // 500 != day)]
    found, without = report(data), report(DATA[DATA.user // 500 != day])
    for metric in METRICS:
        assert found[metric, "c"].to_dict() == pytest.approx(
            without[metric, "c"].to_dict(), nan_ok=True
        )
    if absent == "c":
        late = report(data[data.user < 500]).update(data[data.user >= 500])
        assert late["ctr", "c"].log_path == pytest.approx(found["ctr", "c"].log_path)


def test_what_has_no_estimate_is_explained():
    data = DATA.assign(visits=DATA.visits * (DATA.variant != "c"), revenue=DATA.revenue - 50)
    found = report(data)
    assert found["ctr", "c"].evalue == 1 and np.isnan(found["ctr", "c"].estimate)
    assert np.isnan(found["revenue", "b"].estimate)
    assert found["revenue", "b"].evalue == pytest.approx(WHOLE["revenue", "b"].evalue)
    assert "denominator" in str(found) and "nan" not in str(found) + found._repr_html_()
    assert len(found.plot()) == 3
    plt.close("all")


@pytest.mark.parametrize("empty, verdict", [("old", "higher"), ("b", "lower")])
def test_an_arm_of_zeros_fixes_only_the_sign_of_a_lift(empty, verdict):
    found = report(
        DATA.assign(revenue=DATA.visits * (DATA.variant != empty)), metrics={"y": Mean("revenue")}
    )
    low, high = found["y", "b"].confidence_interval()
    assert found.table()["verdict"][0] == verdict
    assert (0 < low < 0.01 and high == np.inf) or (low == -np.inf and -0.01 < high < 0)


def spoiled(column, value):
    return DATA.assign(**{column: DATA[column].astype(type(value)).mask(DATA.user == 9, value)})


@pytest.mark.parametrize(
    "data, changes, message",
    [
        (DATA, {"arm": "Variant"}, "no column 'Variant'; they have .*'variant'"),
        (DATA, {"control": "Old"}, "control is 'Old', but 'variant' holds only"),
        (DATA, {"control": "a", "allocation": SHARES}, "control is 'a'"),
        (spoiled("variant", "B"), {}, "'B' and 'b'.*only in case, spaces"),
        (spoiled("variant", "o ld"), {}, "only in case, spaces"),
        (spoiled("variant", "ｂ"), {}, "only in case, spaces or encoding"),
        (DATA.assign(revenue=DATA.day), {}, "'revenue' holds Datetime"),
        (spoiled("variant", " "), {}, "'variant' has missing"),
        (spoiled("variant", "d"), {"allocation": SHARES}, "'d', which allocation does not name"),
        (DATA, {"allocation": {"old": 50, "b": 30, "c": 20}}, "sums to 100"),
        (spoiled("converted", 2), {}, "'converted' holds values other than 0 and 1"),
        (spoiled("revenue", np.inf), {}, "infinite"),
        (spoiled("revenue", "3,5"), {}, "'revenue' holds '3,5'"),
        (DATA.assign(revenue=DATA.revenue * 1e170), {}, "change the unit"),
        (DATA.assign(revenue=DATA.revenue * 1e-170), {}, "change the unit"),
        (spoiled("user", np.nan), {}, "'user' is missing in 1 row"),
        (DATA.assign(day=pd.to_datetime(DATA.user, unit="s")), {}, "round to days"),
        (DATA.assign(variant=DATA.user % 101), {"control": 0}, "limit of 100"),
        (DATA.to_dict("list"), {}, "give a table"),
        (DATA, {"metrics": {"y": "revenue"}}, "evlib.metrics"),
        (DATA, {"metrics": {"y": Mean("revenue", prior=0.1)}}, "evlib.priors"),
        (DATA, {"effect": "ratio"}, "choose from"),
    ],
)
def test_bad_input_is_named(data, changes, message):
    with pytest.raises((ValueError, TypeError), match=message):
        report(data, **changes)


def test_spaces_round_a_label_are_ignored():
    assert_same(
        report(DATA.assign(variant=DATA.variant.mask(DATA.user < 99, DATA.variant + " "))), WHOLE
    )


def test_labels_are_compared_in_full():
    found = report(spoiled("variant", "b\0"))
    assert found["bought", "b"].n == report(DATA[DATA.user != 9])["bought", "b"].n


@pytest.mark.parametrize("engine", ENGINES.values(), ids=ENGINES)
@pytest.mark.parametrize("kind", [int, str])
def test_many_units_are_counted_in_parts(engine, kind, monkeypatch):
    monkeypatch.setattr(cells, "MOST_UNITS", 10)
    ids = pd.DataFrame({"user": [*range(-500, 500, 55), -445]}).astype(kind)
    with pytest.raises(ValueError, match="20 rows hold only 19"):
        cells.unit_marks(cells.as_table(engine(ids.assign(variant="b")), []), "user")


def views(found):
    figure = found.plot()[0].figure
    figure.canvas.draw()
    drawn = " ".join(text.get_text() for text in figure.findobj(plt.Text))
    plt.close(figure)
    return str(found), BeautifulSoup(found._repr_html_(), "html.parser").get_text(" "), drawn


def test_each_view_has_the_numbers_and_keeps_labels_as_text():
    arm, name = "<b>$\\x_$</b>", "$a_$ & <i>"
    found = report(DATA.replace({"b": arm}), metrics={name: Rate("converted")})
    row = pl.DataFrame(found.table()).row(0, named=True)
    percents = [f"{row[x]:+.1%}" for x in ("estimate", "low", "high")]
    numbers = [f"{row[x]:.4g}" for x in ("control", "treated", "evalue")]
    for view in views(found):
        assert all(text in view for text in (arm, name, row["verdict"], *percents, *numbers))


def test_a_failed_sample_ratio_check_comes_first_and_withholds_the_verdicts():
    found = report(DATA[(DATA.variant != "b") | DATA.converted], allocation=SHARES)
    assert found.allocation.reject and found["bought", "b"].reject
    assert set(found.table()["verdict"]) == {"withheld"} and not any(found.table()["reject"])
    text, page, drawn = views(found)
    assert all(view.index("FAILED") < view.index("bought") for view in (text, page))
    assert "sample-ratio check failed" in drawn
    counts = pd.crosstab(DATA.day, DATA.variant)
    assert WHOLE.allocation.log_path == pytest.approx(ev.multinomial_test(counts, SHARES).log_path)


@pytest.mark.parametrize("zone", ["UTC", "Asia/Tokyo"])
def test_a_day_is_refused_again_when_it_comes_with_a_time_zone(zone):
    with pytest.raises(ValueError, match="seen batch '2027-03-01'"):
        WHOLE.update(DAYS[0].assign(day=DAYS[0].day.dt.tz_localize(zone)))


def test_misuses_name_what_to_do():
    with pytest.raises(TypeError, match=r"report\.table"):
        ev.table(WHOLE)
    with pytest.raises(TypeError, match="dictionary of arm"):
        report(allocation=[0.5, 0.3, 0.2])
    with pytest.raises(ValueError, match="margin for the lift is -10"):
        WHOLE["bought", "b"].equivalence(-10, 10)


@pytest.mark.parametrize("effect", ["lift", "difference"])
def test_a_rate_is_within_margins_where_its_one_sided_intervals_are(effect):
    both, above, below = (
        report(effect=effect, alternative=side)["bought", "b"]
        for side in ("two-sided", "greater", "less")
    )
    low, high = above.confidence_interval().low, below.confidence_interval().high
    for margins in (low, 0.99), (-0.99, high):
        assert both.equivalence(*margins).evalue == pytest.approx(20)
    assert both.equivalence(0, 0.99).evalue == pytest.approx(above.evalue)
    within = both.equivalence(*both.confidence_interval())
    assert within.reject and within.guarantee == "approximate"
    assert within.confidence_interval() == both.confidence_interval()
    assert within.log_path[-1] == pytest.approx(within.log_evalue)
    assert str(ev.from_json(within.to_json())) == str(within)
    for empty in DATA[DATA.variant != "b"], DATA.assign(converted=0):
        nothing = report(empty, effect=effect, allocation=SHARES)["bought", "b"]
        assert nothing.equivalence(-0.5, 0.5).evalue == pytest.approx(1)
