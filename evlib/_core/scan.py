"""Taking a state along its steps, in blocks of slices and steps that fit the cache."""

from collections.abc import Callable, Iterator, Sequence
from itertools import repeat
from typing import Any, Protocol

import numpy as np

from .._numerics.arrays import Accumulate, Array, blocks, running, total
from .._progress import progress_bar
from .piles import Chunk, Steps

# A named tuple of arrays, or of such tuples. Their last two axes are (slices, steps), and either
# may have length 1 where nothing varies along it. Any other axes come first.
State = Any
Statistic = Callable[[State], Any]


class Advancing(Protocol):
    @property
    def block(self) -> int: ...

    @property
    def at_once(self) -> bool: ...

    def advance(self, state: State, add: Accumulate, /, *chunk: Any, **unused: Any) -> State: ...


def map_state(f: Callable[..., Array], *states: State) -> State:
    """Apply `f` to the corresponding arrays of some states."""
    if not isinstance(states[0], tuple):
        return f(*states)
    return type(states[0])(*map(map_state, repeat(f), *states))


def filled(like: State, saved: Any) -> State:
    """The state of the same types as `like`, from nested dictionaries, which may lack fields."""
    if not isinstance(saved, dict):
        return saved
    return like._replace(**{name: filled(getattr(like, name), saved[name]) for name in saved})


def last_step(state: State) -> State:
    return map_state(lambda a: a if a.shape[-1] == 1 else a[..., -1:].copy(), state)


def some_slices(state: State, rows: slice) -> State:
    return map_state(lambda a: a[..., rows, :] if a.shape[-2] > 1 else a, state)


def scan(
    test: Advancing, state: State, chunks: Sequence[Chunk], add: Accumulate
) -> Iterator[tuple[slice, slice, State]]:
    longest = max((chunk[0].shape[-1] for chunk in chunks), default=1)
    slices, length = len(chunks[0][0]) if chunks else 0, sum(c[0].shape[-1] for c in chunks)
    with progress_bar("Testing", "steps", slices * length) as advance:
        for rows in blocks(slices, test.block // longest):
            states, done = some_slices(state, rows), 0
            for chunk in chunks:
                own = [some_slices(column, rows) for column in chunk]
                for part in blocks(own[0].shape[-1], test.block):
                    states = test.advance(last_step(states), add, *[a[..., part] for a in own])
                    yield rows, slice(done, done := done + part.stop - part.start), states
                    advance(own[0][:, part].size)


def final_state(test: Advancing, state: State, chunk: Chunk) -> State:
    if chunk[0].size <= test.block or test.at_once:
        return test.advance(state, total, *chunk) if chunk[0].size else state
    ends = {(rows.start, rows.stop): end for rows, _, end in scan(test, state, [chunk], total)}

    def stack(*arrays: Array) -> Array:
        shapes = [(*arrays[0].shape[:-2], stop - start, 1) for start, stop in ends]
        return np.concatenate(list(map(np.broadcast_to, arrays, shapes)), axis=-2)

    return map_state(stack, *ends.values())


def replay(
    test: Advancing, start: State, steps: Steps, statistic: Statistic, shape: tuple[int, ...]
) -> Array:
    """`statistic` at each step, with shape (*shape, steps), where `shape` ends with the slices."""
    values = np.empty((*shape, steps.length))
    if values.size:
        for rows, columns, states in scan(test, start, steps.chunks, running):
            values[..., rows, columns] = statistic(states)
    return values


def at_present(
    test: Advancing, state: State, statistic: Statistic, shape: tuple[int, ...]
) -> Array:
    """`statistic` of one state, with shape (*shape, 1)."""
    values = np.empty((*shape, 1))
    with progress_bar("Testing", "slices", shape[-1]) as advance:
        for rows in blocks(shape[-1], test.block):
            some = some_slices(state, rows) if shape[-1] > test.block else state
            values[..., rows, :] = statistic(some)
            advance(rows.stop - rows.start)
    return values
