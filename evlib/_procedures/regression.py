"""Tests of one or several coefficients in a linear regression."""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._containers import (
    Names,
    as_array,
    column_names,
    is_pandas,
    match_slices,
    name_of,
    rereadable,
    same_rows,
)
from .._core.effect import ForPooling
from .._core.guard import Guard
from .._core.joint import Joint, JointTest
from .._core.result import Result, run
from .._core.sandwich import Sandwich, with_sandwich
from .._core.sequential import Data
from .._core.ttype import Contrast, TTypeTest
from .._core.words import Caveat, Description
from .._curves.likelihood import choose_prior
from .._inputs import as_data, as_flag, as_number, as_steps, in_days, refuse
from .._numerics.arrays import Array
from .._numerics.givens import TINY
from .._storage import stored
from ..priors import Prior
from .linear_model import Fit, LinearModel

MOST_COLUMNS = 1000
ASSUMPTIONS = (
    "a linear mean, independent normal errors with one variance, and rows of X that do not depend "
    "on earlier responses"
)


@dataclass(frozen=True, kw_only=True)
class Regression(LinearModel):
    names: Names  # of the columns, if they have any
    chosen: tuple[int, ...]  # the places of the tested ones

    def align(self, known: tuple[Names, ...], data: Data) -> tuple[Names, ...]:
        same_rows(data)
        responses = {"y": data["y"]} if "y" in data else {}
        known = match_slices(responses, known, self.axis)
        data.update(responses)
        return known

    def read(self, X: Any, y: Any) -> tuple[Array, ...]:
        response = as_data(y, "y", self.nan_policy)
        design = self._read_design(X, response)
        remedy = "that is over 1e100 times scale, which must be in this column's units"
        for j, scale, label in zip(self.chosen, self.scales, self.labels, strict=True):
            refuse(np.abs(design[j]) * 1e-100 > scale, design[j], label, remedy)
        design = design[[*sorted({*range(self.width)} - {*self.chosen}), *self.chosen]]
        (steps,) = as_steps(response, axis=self.axis)
        if design.shape[1:] == response.shape and response.ndim:
            design = np.moveaxis(design, 1 + self.axis % response.ndim, -1)
        else:
            design = design.reshape(self.width, *[1] * (steps.ndim - 1), steps.shape[-1])
        missing = np.isnan(steps) | np.isnan(design).any(axis=0)
        if (missing != missing.all(axis=tuple(range(steps.ndim - 1)))).any():
            apart = np.broadcast_arrays(steps, *design)  # each slice has its own rows
            steps, *columns = as_steps(*apart, axis=-1, nan_policy="omit")
            return steps, np.array(columns)
        complete = np.flatnonzero(~missing.all(axis=tuple(range(steps.ndim - 1))))
        return steps.take(complete, axis=-1), design.take(complete, axis=-1)

    def _read_design(self, X: Any, y: Array) -> Array:
        """The columns in their first order, each of y's shape or with one entry for each row."""
        one_row = not y.ndim or y.size == 1 < self.width
        design, names, order = as_array(X, "X"), _names(X, one_row), list(range(self.width))
        if self.names and names and names != self.names:
            if len(names) != self.width or set(names) != set(self.names):
                raise ValueError(f"X has columns {names!r:.200}; give {self.names!r:.200}")
            order = [names.index(name) for name in self.names]
        if design.dtype == object and design.shape[-1:] == (self.width,):
            design = design.copy()  # only a tested column's unit matters
            for j in {*order} - {order[j] for j in self.chosen}:
                design[..., j] = in_days(design[..., j], "X")
        design, shape = as_data(design, "X", self.nan_policy), design.shape
        rows = as_steps(y, axis=self.axis)[0].shape[-1]
        if shape == (*y.shape, self.width) or design.size == y.size == 0:
            return np.moveaxis(design.reshape(*y.shape, self.width), -1, 0)[order]
        if design.ndim < 2:
            design = design.reshape((-1, 1) if self.width == 1 else (1, -1))
        if design.shape != (rows, self.width):
            raise ValueError(
                f"X has shape {shape} and y has shape {y.shape}; "
                f"X needs one row for each observation, so shape {(rows, self.width)}"
            )
        return design.T[order]

    @property
    def labels(self) -> list[str]:
        return [str(self.names[j]) if self.names else f"column {j}" for j in self.chosen]

    def explained(self, state: Fit, words: Description) -> Description:
        if not state.tested.factor.any():
            words = words._replace(
                sample="(no evidence while what is tested is a combination of the others)"
            )
        elif state.tested.dof.all() and not state.tested.spread.any():
            words = words._replace(sample="(no evidence while the fit is perfect)")
        return words if self.equal_var else with_sandwich(words)


@stored("linear_regression")
@dataclass(frozen=True, kw_only=True)
class OneCoefficient(Regression, TTypeTest):
    def contrast(self, state: Fit) -> Contrast:
        """For the coefficient times its scale."""
        ((root,),), (part,), spread, dof, _ = state.tested
        difference = part / np.maximum(root, TINY) - self.null * self.scales[0]
        return Contrast(difference, spread, root**2, dof)

    def guard(self, state: Fit, contrast: Contrast) -> Sandwich | None:  # type: ignore[override]
        return None if self.equal_var else state.tested.guard

    def for_pooling(self, state: Fit) -> ForPooling:
        """Of the safeguard it keeps the wider error."""
        guard = state.tested.guard
        curve = self.contrast(state).curve(Guard(widen=guard.widen))
        return ForPooling(curve, guard.skew, (), not self.equal_var, (guard.below, guard.above))

    def estimate(self, state: Fit) -> Array:
        with np.errstate(over="ignore"):
            return TTypeTest.estimate(replace(self, null=0), state) / self.scales[0]

    def interval(self, state: Fit, threshold: float) -> tuple[Array, Array]:
        low, high = TTypeTest.interval(replace(self, null=0), state, threshold)
        with np.errstate(over="ignore"):
            return low / self.scales[0], high / self.scales[0]

    def describe(self, state: Fit) -> Description:
        words = self.described(
            "Safe test of a regression coefficient",
            f"coefficient of {self.labels[0]}",
            f"the effect of a change of {self.scales[0]:g}, in residual standard deviations",
            assumptions=ASSUMPTIONS,
            caveats=Caveat.SCALE_FREE,
        )
        return self.explained(state, words)


@stored("linear_regression_joint")
@dataclass(frozen=True, kw_only=True)
class SeveralCoefficients(Regression, JointTest):
    def joint(self, state: Fit) -> Joint:
        factor, parts, spread, dof, guard = state.tested
        rank, explained = (factor.diagonal() > 0).sum(axis=-1), np.hypot.reduce(parts)
        axes, roots, _ = np.linalg.svd(np.moveaxis(factor, (0, 1), (2, 3)))
        direction = np.moveaxis(parts / np.maximum(explained, 5e-324), 0, -1)[..., None, :]
        weights = (self.prior.scale * roots) ** 2
        share = ((direction @ axes)[..., 0, :] ** 2 / (1 + weights)).sum(axis=-1)
        log_det = np.log1p(weights).sum(axis=-1)
        return Joint(
            explained, spread, rank, dof, log_det, share, None if self.equal_var else guard
        )

    def describe(self, state: Fit) -> Description:
        words = self.described(
            "Safe test of several regression coefficients",
            f"the coefficients of {', '.join(self.labels)} are all 0",
            "the effect of a change of scale in each, in residual standard deviations",
            assumptions=ASSUMPTIONS,
        )
        return self.explained(state, words)


def _names(X: Any, one_row: bool) -> Names:
    """The column names of a data frame, or of a single row taken from one."""
    if one_row and is_pandas(X) and X.ndim == 1:
        return tuple(map(name_of, X.index.tolist()))
    return column_names(X)


def _find_column(coefficient: Any, names: Names, width: int) -> int:
    whole = isinstance(coefficient, numbers.Integral) and not isinstance(coefficient, bool)
    wanted = coefficient, coefficient if whole else name_of(coefficient)
    named = [j for j, name in enumerate(names) if name in wanted]
    placed = [int(coefficient) % width] if whole and -width <= coefficient < width else []
    found = {*named, *placed}
    if len(found) > 1:
        raise ValueError(f"coefficient is {coefficient!r}, which fits several columns; rename them")
    if not found:
        choices = f" or one of {names!r:.200}" if names else ""
        raise ValueError(
            f"coefficient is {coefficient!r:.60}; give a column from 0 to {width - 1}{choices}"
        )
    return found.pop()


def _listed(values: Any) -> list[Any]:
    return list(values) if np.ndim(values) else [values]


def linear_regression(
    X: ArrayLike,
    y: ArrayLike,
    coefficient: int | str | Sequence[int | str],
    *,
    scale: ArrayLike,
    equal_var: bool = False,
    null: float = 0,
    intercept: bool = True,
    alternative: str = "two-sided",
    prior: Prior | None = None,
    effect_size: float | None = None,
    axis: int = 0,
    nan_policy: str = "raise",
) -> Result:
    """Test whether some coefficients of a linear model are zero, whatever the others are.

    The exact test is the right-Haar Bayes factor of Section 4.3 in the paper (Chapter 7). It has
    the guarantee of `ttest_1samp` if the errors are independent and normal with one variance, and
    the rows of `X` do not depend on earlier responses. It can be badly wrong if the variances
    differ, so by default its statistic is shrunk: for the larger of the classical and a sandwich
    standard error, for the few rows that may carry the estimate, and for skew. That only lowers
    the e-value, so the proof stands. For other errors the guarantee is simulated. If they are
    both skewed and unequal in spread, decide nothing before 50 rows on each side of the contrast.

    The e-value is 1 while the tested column is a combination of the others, and while the fit is
    perfect with rows to spare. Other columns that are redundant, such as the indicator of a level
    not seen yet, do no harm.

    Parameters
    ----------
    X : array_like or DataFrame
        The regressors, with shape (n, columns) and at most 1,000 columns; (n,) for one column.
        Rows are matched with `y` by position. In `update`, named columns are matched by name.
        Columns that are not tested may hold durations.
    y : array_like
        The responses, in order of arrival. With more dimensions there is one test for each slice;
        they share `X`, unless it has shape ``(*y.shape, columns)``.
    coefficient : int or str, or a list of them
        The position or name of the column to test. The intercept is not counted. Several are
        tested together, as by an F-test, with an independent `Normal` prior on each.
    scale : float or list of float
        A typical change in each tested column, fixed in advance: 1 for an indicator. Without it
        the e-value would depend on the column's units.
    equal_var : bool
        Use the exact test. It needs less data, has a quicker path, and can be saved with any
        number of columns; the default can be saved with up to 64.
    null : float
        A single coefficient's value under the null hypothesis.
    intercept : bool
        Whether to add a constant column.
    alternative, prior, effect_size, axis, nan_policy
        As in `ztest`. The effect is coefficient · scale / sigma, where sigma is the standard
        deviation of the errors, and ``"omit"`` leaves out incomplete rows.

    Returns
    -------
    Result
        Its estimate and interval are for the coefficient. For several there are none, and
        `statistic` is F.

    Examples
    --------
    >>> import evlib as ev
    >>> treated_and_age = [[0, 31], [1, 45], [0, 52], [1, 28], [0, 40], [1, 60], [0, 66], [1, 37]]
    >>> score = [3.0, 6.4, 5.3, 4.9, 4.1, 8.2, 6.4, 5.5]
    >>> result = ev.linear_regression(treated_and_age, score, 0, scale=1, equal_var=True)
    >>> round(result.estimate, 2), round(result.evalue, 1)
    (2.03, 13.1)
    """
    X = rereadable(X)
    shape, one_row = as_array(X, "X").shape, np.isscalar(y)
    width = shape[-1] if len(shape) > 1 or (shape and one_row) else 1
    if not 1 <= width <= MOST_COLUMNS:
        raise ValueError(f"X has {width:,} columns; it must have from 1 to {MOST_COLUMNS:,}")
    names = _names(X, one_row)
    chosen = tuple(_find_column(each, names, width) for each in _listed(coefficient))
    scales = _listed(scale) * (1 if np.ndim(scale) else len(chosen))
    if not len(scales) == len(chosen) == len({*chosen}) > 0:
        raise ValueError(
            f"coefficient is {coefficient!r:.60} and scale is {scale!r:.60}; name each column "
            "once, and give one scale for all or one for each"
        )
    options: dict[str, Any] = {"null": null, "alternative": alternative}
    if len(chosen) > 1:
        if effect_size is not None or options != {"null": 0, "alternative": "two-sided"}:
            raise ValueError(
                "null, alternative and effect_size are for one coefficient; several are tested "
                "against 0 in every direction, and you can set their size with prior=Normal(size)"
            )
        options = {}
    test = (SeveralCoefficients if len(chosen) > 1 else OneCoefficient)(
        width=width,
        names=names,
        chosen=chosen,
        scales=tuple(as_number(each, "scale", 1e-290) for each in scales),
        intercept=as_flag(intercept, "intercept"),
        equal_var=as_flag(equal_var, "equal_var"),
        prior=choose_prior(prior, effect_size),
        axis=axis,
        nan_policy=nan_policy,
        **options,
    )
    return run(test, X, y)
