"""Sums of products of four residuals, under a fit that changes with every row.

They follow from the rows, or from the rows' fourth moments. For c columns those are about c⁴/24
numbers, so rows are held as they are until their moments would take less room and time.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from .arrays import BLOCK, Array, blocks

DIRECT = 256  # steps for which it is quickest to go over all the rows held


class Quartics(NamedTuple):
    """Each array ends in axes for the slices and for one step, like any state."""

    x: Array  # the rows of the design that are held
    y: Array
    moments: Array  # of the remainders of earlier rows, which lose less to rounding
    basis: Array  # turns those remainders into rows

    @property
    def cost(self) -> int:
        """The numbers that working with moments takes."""
        columns = self.x.shape[1] + 1
        return self.y.shape[2] * (columns * (columns + 1) // 2) ** 2

    def plus(self, x: Array, y: Array, shrink: Array, y_shrink: Array) -> "Quartics":
        """With rows of shape (columns, slices, steps), whose units `shrink` the earlier ones."""
        x, y = _stacked(self.x * shrink, x), _stacked(self.y * y_shrink, y)
        shrink = np.concatenate([shrink + 0 * y_shrink, y_shrink])
        return Quartics(x, y, self.moments, self.basis * shrink)

    def folded(self, basis: Array) -> "Quartics":
        """With no rows held. `basis` is that of the fit to all of them, for each slice."""
        j, k, places, first = _layout(basis.shape[-1])
        inverse, sums = np.linalg.inv(basis), np.zeros((len(basis), len(j), len(j)))
        if self.moments.size:
            change = _by_slice(self.basis) @ inverse
            pairs = _pair(change[..., j], change[..., k])
            sums += pairs.swapaxes(1, 2) @ self.moments[..., 0].T[:, places] @ pairs
        for part in blocks(len(self.y), max(BLOCK // sums[..., 0].size, len(j))):
            rows = _by_slice(self.x[part]) @ inverse[:, :-1]
            rows += _by_slice(self.y[part]) * inverse[:, -1:]
            pairs = rows[..., j] * rows[..., k]
            sums += pairs.swapaxes(1, 2) @ pairs
        moments = sums.reshape(len(basis), -1)[:, first].T[..., None]
        return Quartics(self.x[:0].copy(), self.y[:0].copy(), moments, _as_state(basis))

    def powers(self, a: Array, e: Array) -> Array:
        """Σa²e², Σa⁴, Σe⁴, Σa³e, Σae³, and if the first column is all ones, Σa³ and Σe³.

        `a` and `e` weight the columns, the response last, after each of the latest steps.
        """
        a, e = a.swapaxes(0, 1), e.swapaxes(0, 1)
        steps, sums = e.shape[-1], np.zeros((7, *e.shape[::2]))
        for part in blocks(len(self.y), max(BLOCK // sums[0].size, 32)):
            x, y = _by_slice(self.x[part]), _by_slice(self.y[part])
            values = [x @ w[:, :-1] + y * w[:, -1:] for w in (a, e)]
            if part.stop > len(self.y) - steps + 1:  # a step does not see the rows after it
                seen = np.tri(y.shape[1], steps, part.start + steps - len(self.y) - 1) == 0
                values = [column * seen for column in values]
            sums += _powers(np.multiply, np.asarray, *values, x[..., :1])
        if self.moments.size:
            basis, places = _by_slice(self.basis), _layout(len(self.basis))[2]
            weigh = partial(np.matmul, self.moments[..., 0].T[:, places])
            sums += _powers(_pair, weigh, basis @ a, basis @ e, basis[..., :1])
        return sums

    def along(self, basis_at: Callable[[int], Array], known: float, a: Array, e: Array) -> Array:
        """The same for many steps, which follow `known` rows and have a basis at each.

        Short runs of steps are treated as slices, each with the moments of all that came before.
        """
        if (steps := e.shape[-1]) <= DIRECT:
            return self.powers(a, e)
        # The basis of a much shorter fit would lose figures.
        start = 0 if steps <= 4 * known else steps // 4
        earlier = self._replace(x=self.x[: start - steps], y=self.y[: start - steps])
        basis, size = basis_at(start), max(len(a) ** 2 // 4, 16)
        slices, count = len(basis), -((start - steps) // size)

        def cut(rows: Array) -> Array:
            runs = np.zeros((slices, count * size, rows.shape[-1]))
            runs[:, : steps - start] = rows[:, start - steps :]
            return runs.reshape(slices * count, size, -1)

        bases, (x, y) = basis.repeat(count, 0), (_as_state(cut(_by_slice(v))) for v in self[:2])
        runs = Quartics(x, y, self.moments[:0], _as_state(bases))
        own = runs.folded(bases).moments.reshape(-1, slices, count)
        before = np.concatenate([earlier.folded(basis).moments, own[..., :-1]], -1).cumsum(-1)
        runs = runs._replace(moments=before.reshape(len(own), -1, 1))
        sums = runs.powers(*(cut(w.transpose(1, 2, 0)).transpose(2, 0, 1) for w in (a, e)))
        sums = sums.reshape(len(sums), slices, -1)[..., : steps - start]
        if not start:
            return sums
        first = earlier.along(basis_at, known, a[..., :start], e[..., :start])
        return np.concatenate([first, sums], axis=-1)


def _powers(times: Callable[..., Array], weigh: Callable[..., Array], *columns: Array) -> Array:
    (a, e, one), dot = columns, partial(np.einsum, "sit,sit->st")
    aa, ae, ee = times(a, a), times(a, e), times(e, e)
    by_aa, by_ee = weigh(aa), weigh(ee)
    fourth = dot(by_aa, ee), dot(by_aa, aa), dot(by_ee, ee), dot(by_aa, ae), dot(by_ee, ae)
    return np.array([*fourth, dot(by_aa, times(a, one)), dot(by_ee, times(e, one))])


def _pair(u: Array, v: Array) -> Array:
    """The product of two weighted sums of the columns, as one of the products of columns."""
    j, k, *_ = _layout(u.shape[1])
    return u[:, j] * v[:, k] + u[:, k] * v[:, j] * (j < k)[:, None]


@lru_cache(maxsize=4)
def _layout(columns: int) -> tuple[Array, ...]:
    """The pairs of columns; which moment two pairs give; and the first two that give each."""
    j, k = np.triu_indices(columns)
    fours = np.sort(np.broadcast_arrays(j[:, None], k[:, None], j, k), axis=0)
    keys = np.ravel_multi_index(tuple(fours), [columns] * 4).ravel()
    _, first, places = np.unique(keys, return_index=True, return_inverse=True)
    return j, k, places.reshape(len(j), -1), first


def _stacked(held: Array, new: Array) -> Array:
    rows = np.empty((max(held.shape[2], new.shape[1]), len(held) + new.shape[-1], len(new)))
    rows[:, : len(held)], rows[:, len(held) :] = _by_slice(held), new.transpose(1, 2, 0)
    return _as_state(rows)


def _by_slice(array: Array) -> Array:
    return array[..., 0].transpose(2, 0, 1)


def _as_state(matrices: Array) -> Array:
    return matrices.transpose(1, 2, 0)[..., None]
