"""Summing a table, in the engine that holds it, into a cell for each batch and arm."""

import hashlib
import math
import operator
import re
from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from .._containers import label_text
from .._inputs import is_blank
from .._numerics.arrays import Array
from ..metrics import Metric, Rate

# A metric reads a column y and perhaps a column x. These are the powers of the two that are summed.
POWERS = [(order - j, j) for order in range(4) for j in range(order + 1)]
MOST_CELLS = 100_000
MOST_UNITS = 2 * 10**7  # that the engine is asked to tell apart at once
NUMBER = r"^-?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?$"
OMIT = 'fill them in, or pass nan_policy="omit" to leave those rows out'


class Cells(NamedTuple):
    """`sizes` has shape (arms, batches), and `moments` (metrics, powers, arms, batches).

    The moments are the count, the two means, and then sums of powers of deviations from those.
    """

    arms: list[str]
    batches: list[str]
    sizes: Array
    moments: Array


def as_table(data: Any, columns: Sequence[str | None]) -> Any:
    """A lazy Narwhals frame that has these columns."""
    import narwhals as nw

    frame = nw.from_native(data, pass_through=True)
    if not isinstance(frame, nw.DataFrame | nw.LazyFrame):
        raise TypeError(
            f"data is a {type(data).__name__}; give a table of pandas, Polars, PyArrow, DuckDB or "
            "Dask, such as pd.DataFrame(columns) or duckdb.read_parquet(path)"
        )
    present = frame.collect_schema().names()
    for column in columns:
        if column is not None and column not in present:
            raise ValueError(f"the data have no column {column!r}; they have {present!r:.300}")
    if "*" in columns and frame.implementation.is_duckdb():
        raise ValueError("DuckDB reads the column name '*' as all columns; rename that column")
    return frame.lazy()


def _column(frame: Any, name: str) -> Any:
    """By position, because Polars takes a name such as "*" or "^n$" for a pattern."""
    import narwhals as nw

    return nw.nth(frame.collect_schema().names().index(name))


def arm_text(label: Any) -> str:
    return label.strip() if isinstance(label, str) else label_text(label)


def unit_marks(frame: Any, unit: str) -> tuple[str, ...]:
    """Digests of the lowest and the highest unit, after checking that no unit has two rows."""
    import narwhals as nw

    numeric, ids = frame.collect_schema()[unit].is_numeric(), nw.col("id")
    column = _column(frame, unit)
    frame = frame.select(id=column if numeric else column.cast(nw.String))
    summary = frame.select(rows=nw.len(), known=ids.count(), low=ids.min(), high=ids.max())
    rows, known, *ends = summary.collect().row(0)
    if not rows:
        return ()
    if known < rows:
        missing = int(rows - known)
        raise ValueError(f"{unit!r} is missing in {missing:,} rows; fill it in, or drop them")
    parts = [frame]
    if rows > MOST_UNITS:  # equal units fall in one part, and parts take less memory
        key = ids // 1 % 11 if numeric else ids.str.tail(1)
        keys = frame.select(key).group_by("id").agg(nw.len()).collect()["id"].to_list()
        parts = [frame.filter(key == x) for x in keys]
    distinct = sum(part.select(ids.n_unique()).collect().item() for part in parts)
    if distinct < rows:
        raise ValueError(
            f"{rows:,} rows hold only {distinct:,} values of {unit!r}, so some units would count "
            "twice; sum each unit's rows into one, in the batch in which it was randomised"
        )
    return tuple(hashlib.sha256(arm_text(end).encode()).hexdigest()[:16] for end in ends)


def aggregate(
    frame: Any, arm: str, batch: str | None, metrics: Sequence[Metric], omit: bool
) -> Cells:
    """One pass over the rows, and a second only if a column lies far from zero."""
    keys = [arm] if batch is None else [arm, batch]
    origins = np.zeros((len(metrics), 2, 1, 1))
    cells = _sums(frame, keys, metrics, origins, omit)
    totals = cells.moments.sum(axis=(2, 3), keepdims=True)
    means = totals[:, 1:6] / np.maximum(totals[:, :1], 1)
    # Cubes about zero would lose their digits there.
    far = (means[:, :2] ** 2 > 0.9999 * means[:, 2::2]) & (means[:, 2::2] > 0)
    if far.any():
        origins = far * means[:, :2]
        cells = _sums(frame, keys, metrics, origins, omit)
    return cells._replace(moments=np.array([*map(_centred, cells.moments, origins)]))


def _sums(
    frame: Any, keys: list[str], metrics: Sequence[Metric], origins: Array, omit: bool
) -> Cells:
    """Cells whose moments are plain sums of powers, measured from the origins."""
    import narwhals as nw

    terms = {
        f"{index}_{place}": term
        for index, metric in enumerate(metrics)
        for place, term in _terms(frame, metric, origins[index].ravel(), omit).items()
    }
    labels = {f"key{index}": _column(frame, key) for index, key in enumerate(keys)}
    counts = {f"n{name}": nw.col(name).count() for name in terms if name[-2:] in ("_1", "_2")}
    grouped = frame.select(**labels, **terms).group_by(*labels)
    found = grouped.agg(nw.col(*terms).sum(), rows=nw.len(), **counts)
    found = found.head(MOST_CELLS + 1).collect().to_dict(as_series=False)
    rows = np.array(found["rows"], float)
    lone = len(set(found[[*labels][-1]])) > max(0.75 * rows.sum(), 50)
    if lone or len(rows) > MOST_CELLS:
        raise ValueError(
            f"{' and '.join(map(repr, keys))} cut the rows too finely: batches must hold several "
            f"arms, in up to {MOST_CELLS:,} cells in all. If they are timestamps, round to days"
        )
    arms, arm_places = _places(found["key0"], keys[0], omit, arm_text)
    batches, batch_places = _places(found.get("key1", [0] * len(rows)), keys[-1], omit, label_text)
    sums = np.zeros((len(metrics), len(POWERS), len(rows)))
    for index, metric in enumerate(metrics):
        for place in range(1, len(POWERS)):
            sums[index, place] = [value or 0 for value in found.get(f"{index}_{place}", 0 * rows)]
        for place, column in enumerate(metric.columns, 1):
            sums[index, 0] = found[f"n{index}_{place}"]
            if np.isnan(sums[index, place]).any() or ((sums[index, 0] < rows).any() and not omit):
                raise ValueError(f"{column!r} has missing values; {OMIT}")
        _check_values(metric, sums[index])
    # Places of -1, for missing labels, go to a last row and column that are then dropped.
    table = np.zeros((len(arms) + 1, len(batches) + 1, len(metrics) * len(POWERS) + 1))
    np.add.at(table, (arm_places, batch_places), np.vstack([rows, *sums]).T)
    sizes, *moments = np.moveaxis(table[:-1, :-1], -1, 0)
    return Cells(arms, batches, sizes, np.reshape(moments, (*sums.shape[:2], *sizes.shape)))


def _terms(frame: Any, metric: Metric, origins: Array, omit: bool) -> dict[int, Any]:
    """The expressions to sum for a metric, by their place in `POWERS`."""
    import narwhals as nw

    for column in metric.columns:
        dtype = frame.collect_schema()[column]
        odd = [] if dtype.is_numeric() or dtype in (nw.Boolean, nw.Object) else [dtype]
        if dtype == nw.String:  # one stray word makes a file's whole column text
            text = frame.select(y=_column(frame, column)).drop_nulls()
            odd = text.filter(~nw.col("y").str.contains(NUMBER)).head(1).collect()["y"].to_list()
        if odd:
            raise ValueError(
                f"{column!r} holds {odd[0]!r:.60}, which is not a number; correct it, with a point "
                "for decimals, 0 or 1 for no or yes, and a null for what is missing"
            )
    columns = [_column(frame, column).cast(nw.Float64) for column in metric.columns]
    if omit:
        columns = [nw.when(~reduce(operator.add, columns).is_nan()).then(y) for y in columns]
    if isinstance(metric, Rate):  # only zeros and ones give a second sum of 0
        return {1: columns[0], 3: (columns[0] * columns[0] - columns[0]).abs()}
    y, *x = (z - origin if origin else z for z, origin in zip(columns, origins, strict=False))
    wanted = {place: (i, j) for place, (i, j) in enumerate(POWERS) if place and (x or not j)}
    return {place: reduce(operator.mul, [y] * i + x * j) for place, (i, j) in wanted.items()}


def _check_values(metric: Metric, sums: Array) -> None:
    if isinstance(metric, Rate) and sums[3].any():
        raise ValueError(
            f"{metric.column!r} holds values other than 0 and 1; recode it, or use Mean for counts"
        )
    if not np.isfinite(sums).all() or ((sums[1:3] != 0) & (np.abs(sums[1:3]) < 1e-80)).any():
        raise ValueError(
            f"{' or '.join(map(repr, metric.columns))} holds values that are infinite, or beyond "
            "1e±80 in size; correct them, or change the unit"
        )


def _places(labels: list[Any], column: str, omit: bool, text: Any) -> tuple[list[str], Array]:
    """The distinct labels in order, as text, and the place of each label, or -1 if missing."""
    present = {label for label in labels if not (is_blank(label) or label != label)}
    if not omit and not present.issuperset(labels):
        raise ValueError(f"{column!r} has missing labels; {OMIT}")
    texts = {label: text(label) for label in sorted(present, key=_in_time)}
    places = {name: place for place, name in enumerate(dict.fromkeys(texts.values()))}
    return list(places), np.array([places.get(texts.get(x), -1) for x in labels], np.intp)


def _in_time(label: Any) -> Any:
    """A key that puts "day 2" before "day 10"."""
    if not isinstance(label, str):
        return [label]
    return [int(x) if i % 2 else x for i, x in enumerate(re.split(r"(\d+)", label.strip()))]


def _centred(sums: Array, origins: Array) -> Array:
    y, x = means = sums[1:3] / np.maximum(sums[0], 1)
    about_origin = dict(zip(POWERS, sums, strict=True))
    about_means = [
        sum(
            math.comb(i, a) * math.comb(j, b) * (-y) ** (i - a) * (-x) ** (j - b) * value
            for (a, b), value in about_origin.items()
            if a <= i and b <= j
        )
        for i, j in POWERS[3:]
    ]
    return np.array([sums[0], *(means + origins), *about_means])
