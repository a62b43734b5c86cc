"""The one result type."""

from __future__ import annotations

import inspect
import math
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from .._containers import Names
from .._curves.intervals import Interval
from .._inputs import as_number
from .._numerics.arrays import Array
from .._plots.result import plot_confidence_sequence, plot_forest, plot_path
from .._printing import SHOWN, Printed, Rows, format_evalue
from .._storage import dump, load, stored
from ..priors import Prior
from .arguments import by_name, flatten, read, with_label
from .piles import Seen, Steps
from .pooled import PooledTest
from .printing import result_rows
from .scan import State, Statistic, at_present, filled, final_state, some_slices
from .sequential import NotAvailable, SequentialTest, new_study
from .words import Caveat, Description, Guarantee
from .wrapper import Equivalence, Wrapped, Wrapper

LOG_LARGEST_FLOAT = math.log(np.finfo(float).max)


@dataclass(frozen=True, eq=False, repr=False)
class Result(Printed):
    """The evidence against a null hypothesis. Every test returns one; you never make it yourself.

    `evalue`, `pvalue` and `confidence_interval` describe the data as they stand now. `log_path`,
    `first_crossing`, `confidence_sequence` and `plot` read the rows as the order of arrival, so
    they mean nothing for a sorted file. Levels default to `alpha`, which is 5% unless the result
    comes from a plan.

    With data of more than one dimension there is one test per slice: numbers become arrays, and
    paths run along the test's `axis`. Asking a result for something that its test cannot give
    raises a `ValueError` that says why. ``float(result)`` is the e-value.

    Examples
    --------
    >>> import evlib as ev
    >>> result = ev.ttest_1samp([1.2, 2.4, 1.3, 1.3, 0.0])
    >>> result = result.update([1.0, 1.8, 0.8, 4.6, 1.4])
    >>> round(result.evalue, 1), result.n, result.first_crossing(0.05)
    (25.5, 10, 8)
    """

    test: SequentialTest
    state: State
    steps: Steps | None = Steps()
    shape: tuple[int, ...] = ()  # of the slices, as the user sees them
    columns: tuple[Names, ...] = ()  # their names in each argument that has its own
    studies: Seen = Seen()
    labels: Seen = Seen()
    closed: bool = False  # whether it takes no more data
    alpha: float = 0.05

    __signature__ = inspect.Signature()  # for help(): the fields are the business of the core

    @cached_property
    def log_evalue(self) -> Any:
        """The natural logarithm of the e-value. It stays right where `evalue` overflows."""
        return self._now(self.test.log_evalue, self.state)

    @property
    def evalue(self) -> Any:
        """The e-value. At level alpha, reject when it is at least 1/alpha."""
        return self._exp(self.log_evalue)

    @property
    def pvalue(self) -> Any:
        """The conservative p-value min(1, 1/e)."""
        return self._exp(np.minimum(-self.log_evalue, 0))

    @property
    def reject(self) -> Any:
        """Whether the e-value is now at least 1/`alpha`."""
        return self.log_evalue >= -math.log(self.alpha)

    @property
    def n(self) -> Any:
        """The number of observations: pairs if paired, and otherwise all groups together."""
        sizes = self._now(self.test.size, self.state)
        return sizes.astype(np.int64) if self.shape else int(sizes)

    @cached_property
    def estimate(self) -> Any:
        """The usual point estimate, or NaN. Stopping on the evidence tends to exaggerate it."""
        return self._now(self.test.estimate, self._whole_state)

    @property
    def statistic(self) -> Any:
        """The classical statistic, such as t or z, or NaN. Its p-value needs a fixed size."""
        return self._now(lambda state: self.test.statistic(state)[0], self.state)

    @property
    def df(self) -> Any:
        """The degrees of freedom of `statistic`, or NaN if it has none."""
        return self._now(lambda state: self.test.statistic(state)[1], self.state)

    @property
    def prior(self) -> Prior | None:
        """The prior on the effect, or `None` for a test that takes none."""
        return getattr(self.test, "prior", None)

    @property
    def names(self) -> Names | None:
        """The names of the slices, if the data were the columns of a table."""
        return self.columns[0] if self.columns and len(self.shape) == 1 else None

    @property
    def description(self) -> Description:
        """The parts of the printout, such as `title`, `null` and `assumptions`."""
        return self.test.describe(self.state)

    @property
    def guarantee(self) -> Guarantee:
        """``"anytime-valid"``, ``"fixed-n"``, or ``"approximate"`` (only simulated)."""
        return self.description.guarantee

    @property
    def log_path(self) -> Array:
        """The log e-value after each step."""
        return self._per_step(self._log_paths)

    @property
    def heterogeneity(self) -> Any:
        """For a pooled result, the e-value against the studies' sharing one effect.

        It may be checked after every study. If it is large, the test of no effect stands, but
        the estimate and the interval describe none of the studies. It depends on their order,
        and a loaded result does not have it.
        """
        return self._exp(self._log_heterogeneity)

    def first_crossing(self, alpha: float | None = None) -> Any:
        """The first step, counted from 1, at which the e-value reached 1/alpha, or `None`.

        For many slices it is an array of floats, with ``inf`` where the e-value never did.
        """
        crossed = self._log_paths >= -math.log(self._level(alpha))
        first = crossed.argmax(axis=-1) + 1 if crossed.size else 0
        steps = np.where(crossed.any(axis=-1), first, np.inf).reshape(self.shape)
        return steps if self.shape else None if np.isinf(steps) else int(steps)

    def confidence_interval(self, confidence_level: float | None = None) -> Interval:
        """The values that the same test, with its prior centred on each, does not reject now.

        It excludes the null value exactly when `evalue` is at least 1 / (1 - confidence_level),
        and it is infinite where the data say nothing.
        """
        ends = partial(self.test.both_ends, self._threshold(confidence_level))
        low, high = at_present(self.test, self._whole_state, ends, (2, math.prod(self.shape)))
        return Interval(*map(self._per_slice, _mark_empty(low, high)))

    def confidence_sequence(self, confidence_level: float | None = None) -> Interval:
        """The running intersection of the intervals, as arrays with one entry per step.

        For an anytime-valid result, all of them cover the truth at once with at least the given
        probability. They can become empty, which is a sign that an assumption has failed.
        """
        steps, threshold = self._kept("confidence sequence"), self._threshold(confidence_level)
        low, high = self.test.sequence(self.state, steps, math.prod(self.shape), threshold)
        np.maximum.accumulate(low, axis=-1, out=low)
        np.minimum.accumulate(high, axis=-1, out=high)
        return Interval(*map(self._per_step, _mark_empty(low, high)))

    def equivalence(self, low: float, high: float) -> Result:
        """The evidence that the parameter lies between two margins, fixed in advance.

        The margins are in the units of `estimate`. The e-value is the smaller of two: that for
        being above `low`, and that for being below `high`, each under this result's prior. The
        new result has the same estimate and interval, and is updated and saved in the same way.
        """
        low, high = as_number(low, "low"), as_number(high, "high")
        test, state = self.test.with_rows(self.state, self.steps or Steps(), (low, high))
        return through(replace(self, state=state), Equivalence(inner=test, low=low, high=high))

    @property
    def difference(self) -> Result:
        """For `two_proportions`: the result whose estimate and interval are for rate_a - rate_b.

        Rates are averaged over the batches with the weights n_a n_b / (n_a + n_b). The e-value is
        the exact one against equal rates. The interval's coverage is simulated, not proved.
        """
        return self._rescaled("difference")

    @property
    def ratio(self) -> Result:
        """The same for rate_a / rate_b, the relative risk."""
        return self._rescaled("ratio")

    def _rescaled(self, scale: str) -> Result:
        scales = self.test.rescaled()
        if scale not in scales:
            raise NotAvailable(f"only two_proportions' default method has a {scale}; see estimate")
        return through(self, scales[scale])

    def update(self, *data: Any, label: Any = None, **named: Any) -> Result:
        """A new result with more data, which are passed as they were to the test.

        Give only the new rows; single values and empty lists will do. The cost does not grow with
        the history, and this result stays as it is. Named columns are matched by name.

        A `label`, such as the date, is remembered, and refused if it comes again. To label the
        first day too, start the test on empty lists. `nan_policy` and `cumulative` may be given
        as well, and then hold for later updates.
        """
        if self.closed:
            self._kept("update")
        labels = self.labels if label is None else with_label(self.labels, label)
        given = by_name(self.test, data, named)
        test = self.test.restated(self.state, given)
        columns = test.align(self.columns, given)
        arrays = read(test, given)
        shape, length = arrays[0].shape[:-1], arrays[0].shape[-1]
        if shape != self.shape and (self.studies.parts or self.shape):
            if not length:
                return replace(self, labels=labels)
            raise ValueError(
                f"the new data have slices of shape {shape}, the earlier data {self.shape}; "
                f"give the same layout as before, with new steps along axis {test.axis}"
            )
        studies = test.studies(self.studies, given) if length else self.studies
        state, chunk = test.prepare(self.state, *[flatten(a, len(shape)) for a in arrays])
        state = final_state(test, state, chunk)
        state, steps = test.judged(state, state), self.steps and self.steps.plus(chunk)
        return Result(test, state, steps, shape, columns, studies, labels, alpha=self.alpha)

    def plot(
        self,
        alpha: float | None = None,
        *,
        interval: bool = False,
        forest: bool = False,
        ax: Any = None,
    ) -> Any:
        """Draw the e-value's path with the line 1/alpha, and return the Matplotlib axes.

        With ``interval=True``, draw the confidence sequence at level 1 - alpha instead. For a
        pooled result, ``forest=True`` draws each study's own interval, and then the pooled one.
        """
        alpha = self._level(alpha)
        if forest:
            test, steps = self._pooled("forest plot")
            if self.shape or interval:
                raise ValueError("a forest plot shows one analysis, and takes no interval=True")
            pooled = [self.estimate, *self.confidence_interval(1 - alpha)]
            studies = test.forest(steps, -math.log(alpha))
            return plot_forest(*studies, pooled, alpha, self.description, ax)
        if not interval:
            return plot_path(self._log_paths.T, alpha, self.names, self.description, ax)
        low, high = (
            np.moveaxis(end, self.test.axis, 0).reshape(-1, math.prod(self.shape))
            for end in self.confidence_sequence(1 - alpha)
        )
        return plot_confidence_sequence(low, high, self.estimate, self.names, self.description, ax)

    def to_dict(self) -> dict[str, Any]:
        """The result as plain Python values: numbers and text, or lists of them for many slices.

        What the test cannot give is `None` or NaN. See also `table`.
        """
        words, ends = self.description, self._interval or Interval(*[self.estimate * np.nan] * 2)
        numbers = ("n", "evalue", "log_evalue", "pvalue", "reject", "statistic", "df", "estimate")
        values = {name: getattr(self, name) for name in numbers} | ends._asdict()
        return {
            "test": words.title,
            "null": words.null,
            "alternative": words.alternative,
            "column": self.names and list(self.names),
            **{name: np.asarray(value).tolist() for name, value in values.items()},
            "alpha": self.alpha,
            "prior": self.prior and repr(self.prior),
            "guarantee": words.guarantee,
        }

    def to_json(self) -> str:
        """Text from which `from_json` restores this result, in this or any later version.

        It holds the settings, the labels seen and sums of the data. It holds no rows, so it does
        not grow with them, and the restored result has no path.
        """
        return dump(saved_form(self))

    def __float__(self) -> float:
        return float(self.evalue)

    def _table(self) -> tuple[str, Rows]:
        shown = self
        if math.prod(self.shape) > SHOWN:
            head = some_slices(self._whole_state, slice(SHOWN))
            shown = Result(self.test, head, None, (SHOWN,), alpha=self.alpha)
        others = {scale: shown._rescaled(scale) for scale in self.test.rescaled()}
        rows = result_rows(self, shown.estimate, shown._interval, self._disagreement(), others)
        return self.description.title, rows

    def _disagreement(self) -> str:
        """What shows that pooled studies do not share one effect, if anything does."""
        if not isinstance(self.test, PooledTest) or self.steps is None or self.shape:
            return ""
        if self._log_heterogeneity >= -math.log(self.alpha):
            return f"the e-value against it is {format_evalue(self._log_heterogeneity)}"
        # A second check, which catches some narrow cases, but is slow for a great many studies.
        empty = self.steps.length <= 200 and self.confidence_sequence().empty.any()
        return "their confidence sequence is empty" if empty else ""

    @property
    def _interval(self) -> Interval | None:
        try:
            return self.confidence_interval()
        except NotAvailable:
            return None

    @cached_property
    def _whole_state(self) -> State:
        return self.test.with_rows(self.state, self.steps or Steps())[1]

    @cached_property
    def _log_paths(self) -> Array:
        steps, slices = self._kept("path"), math.prod(self.shape)
        paths = self.test.along(self.test.log_evalue, self.state, steps, (slices,))
        paths.flags.writeable = False
        return paths

    def _kept(self, wanted: str) -> Steps:
        if self.steps is not None:
            return self.steps
        reason = "it was loaded from JSON, which holds no rows; record the e-value at each look"
        if Caveat.FIXED_SIZE in self.description.caveats:
            reason = "it is valid only for a size or a list that was fixed in advance"
        elif self.closed:
            reason = (
                "it comes from a reported summary; pass the observations, or use meta_analysis "
                "(with cumulative=True for running summaries of one study)"
            )
        raise NotAvailable(f"this result has no {wanted}: {reason}")

    @cached_property
    def _log_heterogeneity(self) -> Any:
        test, steps = self._pooled("heterogeneity")
        return self._per_slice(test.log_heterogeneity(self.state, steps, math.prod(self.shape)))

    def _pooled(self, wanted: str) -> tuple[PooledTest, Steps]:
        if not isinstance(self.test, PooledTest):
            raise NotAvailable(f"this result has no {wanted}; pool studies with meta_analysis")
        return self.test, self._kept(wanted)

    def _level(self, alpha: float | None) -> float:
        return self.alpha if alpha is None else as_number(alpha, "alpha", 0, 1)

    def _threshold(self, confidence_level: float | None) -> float:
        if confidence_level is None:
            return -math.log(self.alpha)
        return -math.log1p(-as_number(confidence_level, "confidence_level", 0, 1))

    def _now(self, statistic: Statistic, state: State) -> Any:
        if not self.shape:
            return float(statistic(state).item())
        return self._per_slice(at_present(self.test, state, statistic, (math.prod(self.shape),)))

    def _per_slice(self, values: Array) -> Any:
        return values.reshape(self.shape) if self.shape else values.item()

    def _per_step(self, values: Array) -> Array:
        values = values.reshape(*self.shape, values.shape[-1])
        return np.moveaxis(values, -1, self.test.axis) if self.shape else values

    def _exp(self, logs: Any) -> Any:
        if not self.shape:
            return math.inf if logs > LOG_LARGEST_FLOAT else math.exp(logs)
        with np.errstate(over="ignore"):
            return np.exp(logs)


def run(test: SequentialTest, *data: Any, **named: Any) -> Result:
    """The result of a test on its first data."""
    return Result(test, test.start()).update(*data, **named)


def summary(
    test: SequentialTest, state: State, shape: tuple[int, ...] = (), names: Names = ()
) -> Result:
    """The result for a state that did not come from rows, and takes none."""
    return Result(test, state, None, shape, (names,) if names else (), new_study(), closed=True)


def through(result: Result, wrapper: Wrapper) -> Result:
    """The same data under a wrapper of their test that has no state of its own."""
    return replace(result, test=wrapper, state=Wrapped(result.state))


def from_json(text: str | bytes) -> Any:
    """Restore what `to_json` saved, to read it or to go on updating it.

    It gives the same e-value, estimate and interval, and still refuses a label or a study that it
    has seen. Nothing in the text is executed. Text that is damaged, or that comes from a newer
    format, raises a `ValueError`. Unlike a pickle, it opens in every later version of evlib.

    Parameters
    ----------
    text : str or bytes
        The JSON.

    Returns
    -------
    Result
        Or the report, if an experiment's was saved.

    Examples
    --------
    >>> import evlib as ev
    >>> text = ev.ttest_1samp([]).update([1.2, 2.4, 1.3, 1.3, 0.0], label="2027-03-01").to_json()
    >>> round(ev.from_json(text).update([1.0, 1.8, 0.8, 4.6, 1.4], label="2027-03-02").evalue, 1)
    25.5
    """
    return load(text)


@stored("result")
@dataclass(frozen=True)
class _Saved:
    test: SequentialTest
    state: Any
    shape: tuple[int, ...]
    columns: tuple[Names, ...]
    studies: tuple[str, ...]
    labels: tuple[str, ...]
    closed: bool
    alpha: float

    def restored(self) -> Result:
        state = filled(self.test.start(), self.state)
        seen = Seen().plus(self.studies), Seen().plus(self.labels)
        return Result(
            self.test, state, None, self.shape, self.columns, *seen, self.closed, self.alpha
        )


def saved_form(result: Result) -> _Saved:
    """What stands for a result in the stored format."""
    if result.test.needs_rows:
        raise NotAvailable(
            "this result cannot be saved: its estimate and interval need all the rows, which "
            "saved results do not hold; keep the data, and run the test on them again"
        )
    seen = tuple(result.studies.listed()), tuple(result.labels.listed())
    return _Saved(
        result.test, result.state, result.shape, result.columns, *seen, result.closed, result.alpha
    )


def _mark_empty(low: Array, high: Array) -> tuple[Array, Array]:
    proper = low <= high
    if proper.all():
        return low, high
    return np.where(proper, low, np.nan), np.where(proper, high, np.nan)
