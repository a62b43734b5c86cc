"""python -m tests.benchmark.error_rates [paths] [cases] prints error rates on hard data.

It runs the contract suite's trials for longer, and then finds what the safeguard costs in data.
"""

import inspect
import sys
from functools import partial
from itertools import product

import numpy as np

import evlib as ev
from evlib.priors import Point

from ..contract.cases import CASES
from ..contract.hard import SOURCES, Noise, live_errors, on_trial, path_errors, rate, simulated
from .__main__ import print_table

LONGER = 2  # than the suite's trials
LOOKS = 100
SIDES = "two-sided", "less", "greater"


def errors(case, trial, source, paths):
    """Percentages of true nulls that are ever rejected at 5%."""
    rows = LONGER * trial.rows
    sets = simulated(case, trial, source, paths * trial.paths // 500, rows)
    looks = np.unique(np.geomspace(trial.first_look, rows, LOOKS).round().astype(int))
    live = partial(rate, live_errors, case, sets, looks)
    path = partial(rate, path_errors, case, sets, trial.first_step)
    keywords = inspect.signature(case.function).parameters
    exact = [{name: True} for name in ("assume_normal", "equal_var") if name in keywords]
    sides = [{"alternative": side} for side in ("less", "greater") if "alternative" in keywords]
    found = [
        live(**exact[0]) if exact else None,
        live(),
        path(),
        path(assume_normal=False) if "assume_normal" in keywords else None,
        max((live(**side) for side in sides), default=None),
        max((live(**side, prior=Point(0.2)) for side in sides), default=None),
    ]
    return [source, *["" if value is None else f"{100 * value:.1f}" for value in found]]


def two_shapes(ratio, allocation, paths, rows=500):
    """The highest error over all pairs of sources, with the second's sd at `ratio`."""
    (case,) = [case for case in CASES if case.name == "welch"]
    looks = np.unique(np.geomspace(50, rows, 30).round().astype(int))
    found = []
    for first, second in product(SOURCES, repeat=2):
        data = Noise(first, 1)(rows, paths), ratio * Noise(second, 2)(allocation * rows, paths)
        live = [live_errors(case, data, looks, alternative=side).mean() for side in SIDES]
        found.append([live[0], max(live[1:]), path_errors(case, data, 1).mean()])
    return [f"{ratio:g}", f"1:{allocation}", *[f"{100 * x:.1f}" for x in np.max(found, axis=0)]]


def costs(source, paths, rows=8000):
    """Median rows to reject an effect of 0.2 standard deviations, exact and then guarded."""
    noise = Noise(source)
    x, y = noise(rows, paths), noise(rows, paths)

    def needed(test, *data):
        def median(choice):
            crossed = test(*data, assume_normal=choice).log_path[49:] >= np.log(20)
            first = np.median(np.where(crossed.any(axis=0), crossed.argmax(axis=0) + 50, np.inf))
            return f"{first:,.0f}" if first <= rows else f"over {rows:,}"

        return f"{median(True)} → {median(None if source != 'normal' else False)}"

    tail = 0.2 * np.sign(np.mean(x**3))
    return [
        source,
        needed(partial(ev.ztest, sigma=1), x + tail),
        needed(ev.ttest_1samp, x + tail),
        needed(ev.ttest_1samp, x - tail),
        needed(ev.ttest_ind, x + tail, y),
        needed(ev.ttest_ind, x + 0.2 * (1 + x * noise.sd / (noise.mean or np.inf)), y),
    ]


def main(paths="4000", *names):
    header = ["Data", "Exact, live", "Live", "Whole file", "Always guarded, from row 1"]
    header += ["Live, worse side", "That, with Point(0.2)"]
    for case in CASES:
        for trial in case.hard if not names or case.name in names else ():
            title = f"{case.name}, {trial.name}: rows {trial.first_look} to {LONGER * trial.rows}"
            rows = (errors(on_trial(case, trial), trial, name, int(paths)) for name in SOURCES)
            print_table(title, header, rows)
    if not names or "shapes" in names:
        header = ["Ratio of sds", "Allocation", "Live", "Live, worse side", "Whole file"]
        settings = [*product((1, 0.5, 0.3, 0.1, 0.03), [1]), *product((3, 1, 0.3, 0.1), [5])]
        rows = (two_shapes(*setting, int(paths) // 2) for setting in settings)
        print_table("ttest_ind, the worst pair of sources: rows 50 to 500", header, rows)
    if not names or "costs" in names:
        header = ["Data", "z", "t, towards the tail", "t, away from it", "Two groups, shifted"]
        header += ["Two groups, scaled"]
        title = "Median rows to reject, from 50 on (on normal data, with assume_normal=False)"
        print_table(title, header, (costs(name, int(paths) // 10) for name in SOURCES))


if __name__ == "__main__":
    main(*sys.argv[1:])
