"""Taking in what is passed to `update`."""

import inspect
import math
from typing import Any

from .._containers import label_text, rereadable
from .._numerics.arrays import Array
from .piles import Seen
from .sequential import SequentialTest


def with_label(labels: Seen, label: Any) -> Seen:
    text = label_text(label)
    if labels.has(text):
        raise ValueError(
            f"label is {text!r:.60}, which this result has seen, so those rows would count twice; "
            "to correct them, go back to the result from before that update"
        )
    return labels.plus([text])


def by_name(test: SequentialTest, data: tuple[Any, ...], named: dict[str, Any]) -> dict[str, Any]:
    given = dict(zip(test.arguments, data, strict=False)) | named
    if len(given) < len(data) + len(named):
        raise _misuse(test, "too many arguments")
    return {name: rereadable(values) for name, values in given.items()}


def read(test: SequentialTest, given: dict[str, Any]) -> tuple[Array, ...]:
    try:
        return test.read(**given)
    except TypeError:
        try:
            inspect.signature(test.read).bind(**given)
        except TypeError as error:
            raise _misuse(test, str(error)) from None
        raise


def _misuse(test: SequentialTest, fault: str) -> TypeError:
    return TypeError(
        f"{fault}; update takes only new data ({', '.join(test.arguments)}), and keeps the "
        "options, such as the prior, that the test was first given"
    )


def flatten(array: Array, dimensions: int) -> Array:
    """The array with its `dimensions` axes of slices as one."""
    front = array.shape[: -1 - dimensions]
    return array.reshape(*front, math.prod(array.shape[len(front) : -1]), array.shape[-1])
