"""The stored format: JSON that holds settings and sums, and from which nothing is executed.

    {"format": "evlib", "version": 1, "content": ..., "sha256": ...}

In `content`, an object of a class marked `stored` is {"type": its tag, "fields": {...}}, a named
tuple or dictionary is {"fields": {...}}, and an array is {"shape": [...], "values": [...]} in row
order. A number that JSON lacks is {"number": "inf"}. Tags and field names are part of the format:
changing one takes a new version, and a step in `load` that brings older content up to it.
A state may gain a field without one: in older texts that field takes its starting value.
"""

import dataclasses
import hashlib
import json
import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

VERSION = 1
_CLASSES: dict[str, type] = {}
_TAGS: dict[type, str] = {}

Class = TypeVar("Class", bound=type)


def stored(tag: str) -> Callable[[Class], Class]:
    """Let a dataclass be saved, by its fields, under a tag that never changes.

    An object whose fields will not do has a method `saved`, which returns a stand-in of such a
    class. The stand-in's method `restored` turns it back.
    """

    def register(cls: Class) -> Class:
        _CLASSES[tag], _TAGS[cls] = cls, tag
        return cls

    return register


def dump(value: Any) -> str:
    content = _encode(value)
    document = {"format": "evlib", "version": VERSION, "content": content}
    return json.dumps(document | {"sha256": _digest(content)}, allow_nan=False)


def load(text: str | bytes) -> Any:
    if not isinstance(text, str | bytes):
        raise TypeError(f"text is {text!r:.60}; pass what to_json returned, or path.read_text()")
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the text is not JSON, or is damaged or cut short: {error}") from None
    if not isinstance(document, dict) or document.get("format") != "evlib":
        raise ValueError("the text is JSON, but not what evlib's to_json writes")
    version = document.get("version")
    if isinstance(version, int) and version > VERSION:
        raise ValueError(
            f"the text has format version {version}, and this evlib reads up to version "
            f"{VERSION}; upgrade evlib"
        )
    if version != VERSION or document.get("sha256") != _digest(document.get("content")):
        raise ValueError("the text is damaged: it does not match its checksum; load another copy")
    try:
        return _decode(document["content"])
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"the text holds something that this evlib lacks: {error}") from None


def _digest(content: Any) -> str:
    """Of the values and not their spelling, which a database or a formatter may change."""

    def number(text: str) -> float:
        return float(text) + 0.0

    values = json.loads(json.dumps(content), parse_int=number, parse_float=number)
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def _encode(value: Any) -> Any:
    value = value.saved() if hasattr(value, "saved") else value
    value = value.item() if isinstance(value, np.generic) else value
    if type(value) in _TAGS:
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return {"type": _TAGS[type(value)], **_encode(fields)}
    value = value._asdict() if hasattr(value, "_asdict") else value
    if isinstance(value, dict):
        return {"fields": {name: _encode(item) for name, item in value.items()}}
    if isinstance(value, np.ndarray):
        return {"shape": value.shape, "values": _encode(value.ravel().tolist())}
    if isinstance(value, list | tuple):
        return [_encode(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return {"number": str(value)}
    if value is None or isinstance(value, str | int | float):
        return value
    raise ValueError(f"{value!r:.60} cannot be saved as JSON")


def _decode(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_decode, value))
    if not isinstance(value, dict):
        return value
    if "number" in value:
        return float(value["number"])
    if "shape" in value:
        return np.array(_decode(value["values"]), dtype=float).reshape(value["shape"])
    fields = {name: _decode(item) for name, item in value["fields"].items()}
    if "type" not in value:
        return fields
    made = _CLASSES[value["type"]](**fields)
    return made.restored() if hasattr(made, "restored") else made
