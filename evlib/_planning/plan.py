"""The result of planning."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .._core.result import Result
from .._inputs import as_number
from .._numerics.arrays import Array
from .._plots.design import plot_stopping
from .._printing import Printed, Rows
from ..priors import Prior
from .deadline import DeadlineTest, standing
from .family import Crossings, Family
from .outlook import follow
from .study import Study

MOST_SIZES = 4000
# Each sentence is made of a plan's printed rows, and is left out if the plan lacks the one named.
PROTOCOL = (
    ("Null", "We will test the null hypothesis, {Null}, against {Alternative}."),
    ("Look", "We will monitor evlib's {title} {Look}, and reject {Reject}."),
    ("Prior", "Its prior is {Prior}."),
    ("Deadline", "The e-value {Deadline}."),
    ("At most", "We plan for at most {At most}. With {Truth}, the power is {power:.0%},"),
    ("On average", "and the average study takes {On average}. This assumes {Assumes}."),
)


class Futility(NamedTuple):
    """What comes of giving up as soon as the e-value falls to `evalue`.

    Attributes
    ----------
    evalue : float
        The e-value at which the study gives up.
    power_lost : float
        What that takes from the plan's power.
    n_mean, n_mean_null : float
        The mean size at which the study ends, at the planned effect and at none.
    """

    evalue: float
    power_lost: float
    n_mean: float
    n_mean_null: float


@dataclass(frozen=True, eq=False, repr=False)
class Design(Printed):
    """A plan for a study that stops when the e-value reaches 1/alpha, or at `n_max`.

    Sizes count observations, pairs or events. With two groups they are per group, and under
    unequal allocation they count the second group.

    Attributes
    ----------
    n_max : int
        The size at which the study ends if it has not stopped before.
    n_mean : float
        The mean size at which it ends.
    n_fixed, n_classical : int or None
        The sizes at which one look at the same e-value, and the usual test with the same
        alternative, have the power that was planned for. `None` if there is no such size, or if
        this is the plan under another truth.
    power : float
        The chance of reaching 1/alpha by `n_max`.
    error : float
        A bound on the error of `power`. For a recursion on a continuous statistic it comes from a
        second, coarser run, and for a simulation it is three standard errors. For an approximate
        recursion it is an allowance, checked against simulations of the real test.
    method : str
        ``"recursion"``, ``"simulation"`` or ``"approximate recursion"``.
    sizes, power_curve : ndarray
        The size at each look, and the chance of having reached 1/alpha by then. Of more than
        4,000 looks, 4,000 evenly spread ones are kept.
    patients, months, months_mean : int and float, or None
        For a survival plan with a `control_median`: how many to enrol in all, and the months in
        which `n_max` and `n_mean` events are expected.
    """

    n_max: int
    n_mean: float
    n_fixed: int | None
    n_classical: int | None
    power: float
    error: float
    method: str
    sizes: Array
    power_curve: Array
    study: Study
    patients: int | None = None
    months: float | None = None
    months_mean: float | None = None

    @property
    def alpha(self) -> float:
        """The level."""
        return self.study.alpha

    @property
    def effect(self) -> Any:
        """The truth: a signed effect size, a rate, a pair of rates, or a ratio."""
        return self.study.truth

    @property
    def prior(self) -> Prior | None:
        """The prior to give the test when the study is run."""
        return self.study.prior

    @property
    def group_sizes(self) -> tuple[int, ...]:
        """The size of each group at `n_max`."""
        return tuple(self.study.looks * count for count in self.study.batch)

    @cached_property
    def stopping_distribution(self) -> Array:
        """The chance that the study ends at each of `sizes`, or since the one before."""
        return np.diff(self.power_curve[:-1], prepend=0, append=1)

    def at(self, **truth: Any) -> Design:
        """The same test with the same `n_max`, when the truth is another.

        State it as in `design`, but with its sign: ``effect_size=0``, ``hazard_ratio=1`` or
        ``rates=(0.1, 0.1)`` make `power` the Type I error.
        """
        study = self._given(truth)
        return summarise(study, study.family().crossing(study.looks))

    def test(self, *data: Any, **options: Any) -> Result:
        """Run the planned test, with the plan's prior, side, null and deadline.

        Pass the data as you would to the test, with anything else that it needs, such as `sigma`.
        Under a deadline, the result's interval and `equivalence` are the open-ended test's.
        """
        return self.study.run(*data, **options)

    def futility(self, evalue: float = 0.2) -> Futility:
        """The cost of giving up as soon as the e-value falls to `evalue`, which is under 1.

        The rule does not bind: the Type I guarantee holds whether you follow it or not. Its
        figures come from a normal approximation, which in studies of a few dozen observations can
        be off by 0.02 in power.
        """
        floor, looks, batch = as_number(evalue, "evalue", 0, 1), self.study.looks, self.study.batch
        power, mean = follow(model := _model(self.study), looks, floor)
        null_mean = follow(replace(self.study, effect=0).model(), looks, floor)[1]
        return Futility(
            floor, follow(model, looks)[0] - power, mean * batch[-1], null_mean * batch[-1]
        )

    def chance(self, result: Result, **truth: Any) -> float:
        """The chance of reaching 1/alpha by `n_max`, from a result of `test` as it stands now.

        This is the conditional power, for the planned effect unless you state another truth as in
        `at`. It is a normal approximation: in studies of a few dozen it can be off by 0.06.
        """
        study = self._given(truth) if truth else self.study
        if not isinstance(result, Result):
            raise TypeError(f"result is {result!r:.60}; give what this plan's test() returned")
        model, test, state = _model(study), result.test, result.state
        if isinstance(test, DeadlineTest):
            test, state = test.inner, state.inner
        if result.shape or not _same_bet(test, study.unstarted().test):
            raise ValueError("result must be a single test's, made by this plan's test()")
        size, score = (value.item() for value in standing(test, state))
        if result.reject or (done := size / sum(study.batch)) >= study.looks:
            return float(result.reject)
        return follow(model, study.looks, 0, done, score)[0]

    def protocol(self, futility: float | None = None) -> str:
        """A paragraph for a preregistration, with a rule to give up at the e-value `futility`."""
        title, rows = self._table()
        words = dict(rows, title=title.removeprefix("Plan for a "), power=self.power)
        sentences = [template.format_map(words) for key, template in PROTOCOL if key in words]
        if futility is not None:
            lost = 100 * self.futility(futility).power_lost
            rule = f"We may give up if the e-value falls to {futility:g}"
            sentences.append(f"{rule}, which costs about {lost:.1f} points of power.")
        return " ".join(sentences)

    def plot(self, ax: Any = None) -> Any:
        """Draw the distribution of the size at which the study ends; return the Matplotlib axes."""
        marks = self.n_mean, self.n_classical
        return plot_stopping(self.sizes, self.power_curve, *marks, self.study.unit, ax)

    def _given(self, truth: dict[str, Any]) -> Study:
        if not truth or set(truth) - set(self.study.truths):
            raise TypeError(f"state the truth as {' or '.join(self.study.truths)}")
        return self.study.stating(**truth)

    def _table(self) -> tuple[str, Rows]:
        study, amount, words = self.study, self.study.amount, self.study.describe()
        digits = min(max(1 - math.floor(math.log10(self.error)), 2), 4)
        bound = _round_up(max(self.error, 1e-6))
        batch = study.planner.unit if max(study.batch) == 1 else amount(study.batch[-1])
        patients = self.patients and f", from {self.patients:,} patients by month {self.months:.1f}"
        sooner = self.patients and f", by month {self.months_mean:.1f}"
        proof = "proved" if study.exact_score else "simulated, not proved"
        stake = f"{study.spent / self.alpha:.0%} on rejecting by the maximum size"
        rows = [
            ("Null", words.null),
            ("Alternative", words.alternative),
            ("Truth", study.wording.format(*np.ravel(self.effect))),
            ("Prior", words.prior),
            ("Deadline", study.spent and f"stakes {stake}; its guarantee is {proof}"),
            ("Run", "plan.test(data), which makes the bet that these figures are for"),
            ("Look", f"after every {batch}"),
            ("Reject", f"once the e-value reaches {1 / self.alpha:.4g} (alpha = {self.alpha:g})"),
            ("Power", f"{self.power:.{digits}f} (by {self.method}, to within {bound})"),
            ("At most", f"{amount(self.n_max)}{patients or ''}"),
            ("On average", f"{amount(self.n_mean, ',.1f')}{sooner or ''}"),
            ("Classical test", self.n_classical and amount(self.n_classical)),
            ("One look only", self.n_fixed and amount(self.n_fixed)),
            ("Assumes", words.assumptions),
        ]
        title = words.title.replace("Safe", "Plan for a safe")
        return title, [(label, str(text)) for label, text in rows if text]


def _model(study: Study) -> Family:
    if study.prior is None or study.effect is None:
        raise ValueError("this needs a plan from an effect, for a test that takes a prior")
    if study.looks * study.batch[-1] < 10 and not study.exact_score:
        raise ValueError("this is a normal approximation, which needs an n_max of at least 10")
    return study.model()


def _same_bet(test: Any, planned: Any) -> bool:
    alike = isinstance(test, type(planned))
    return alike and (test.prior, test.alternative) == (planned.prior, planned.alternative)


def _round_up(bound: float) -> str:
    """One significant figure, and still a bound."""
    unit = 10.0 ** math.floor(math.log10(bound))
    return np.format_float_positional(math.ceil(bound / unit - 1e-9) * unit, 1, fractional=False)


def summarise(
    study: Study, curve: Crossings, fixed: int | None = None, classical: float = math.nan
) -> Design:
    """The plan that ends after the study's looks."""
    looks, batch = study.looks, study.batch[-1]
    kept = np.linspace(0, looks, min(looks, MOST_SIZES) + 1).round().astype(np.int64)
    # The mean also needs close early looks, in case the study nearly always ends long before.
    early = np.geomspace(1, looks, MOST_SIZES).round().astype(np.int64)
    summed = np.union1d(kept, early)
    crossed = np.maximum.accumulate(curve.crossed(summed))
    # The trapezoid rule with this correction is the exact sum when it has every look.
    mean = np.diff(summed) @ (1 - (crossed[:-1] + crossed[1:]) / 2) + crossed[-1] / 2
    family = study.family()
    return Design(
        n_max=looks * batch,
        n_mean=float(mean * batch),
        n_fixed=fixed and fixed * batch,
        n_classical=None if math.isnan(classical) else max(math.ceil(classical * batch - 1e-6), 1),
        power=float(crossed[-1]),
        # A deadline can put a corner in the boundary, which its spline rounds off.
        error=curve.error(looks) + family.allowance + 2e-5 * bool(study.spent),
        method=family.method,
        sizes=kept[1:] * batch,
        power_curve=crossed[np.searchsorted(summed, kept[1:])],
        study=study,
    )
