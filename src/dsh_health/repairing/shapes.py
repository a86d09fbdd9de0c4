"""A notation for what JSON must look like, and making a value conform to it.

A shape is a test, a tuple of the allowed values, a list of one shape, a `Choice`, a `Default`, or a dict from fields to
shapes. There, "a b" stands for two fields, "a?" is optional, and "*" admits all fields that are not named.
"""

from collections.abc import Callable
from copy import deepcopy
from functools import cache
from typing import Any, NamedTuple

from dsh_health.repairing.rows import SAFE_INTEGER

Shape = Any
OPEN: dict[str, Shape] = {"*": None}


class Choice(NamedTuple):
    """An object whose shape depends on one of its fields, which those shapes need not name."""

    field: str
    shapes: dict[str | None, Shape]
    otherwise: Shape = ()


class Default(NamedTuple):
    """A value that is replaced when it is missing or does not fit."""

    shape: Shape
    make: Callable[[Any], Any]


class Change(NamedTuple):
    path: str
    old: Any  # None when it was missing


class MisfitError(Exception):
    """Its argument is the path of a value that is needed, and has no default."""


def is_text(value: object) -> bool:
    return isinstance(value, str)


def is_name(value: object) -> bool:
    return isinstance(value, str) and value != ""


def is_integer(value: object) -> bool:
    return type(value) is int and abs(value) < SAFE_INTEGER


def is_count(value: Any) -> bool:
    return is_integer(value) and value >= 0


def is_positive(value: Any) -> bool:
    return is_integer(value) and value > 0


def is_number(value: object) -> bool:
    return type(value) in (int, float)


def is_anything(value: object) -> bool:
    return True


def or_else(shape: Shape, value: object) -> Default:
    return Default(shape, lambda _: deepcopy(value))


def fits(value: Any, shape: Shape) -> bool:
    """It may change `value` when it does not fit."""
    changes: list[Change] = []
    try:
        conformed(value, shape, "", changes)
    except MisfitError:
        return False
    return not changes


def conformed(value: Any, shape: Shape, path: str, changes: list[Change]) -> Any:
    """Objects and lists are mended in place: what is unknown, or optional and wrong, is taken out."""
    if isinstance(shape, Default):
        try:
            return conformed(value, shape.shape, path, changes)
        except MisfitError:
            made = shape.make(value)
            changes.append(Change(path, value))
            return made
    if isinstance(shape, Choice) and isinstance(value, dict):
        tag = value.get(shape.field)
        chosen = shape.shapes.get(tag, shape.otherwise) if tag is None or is_text(tag) else shape.otherwise
        if isinstance(chosen, dict):
            return _conformed_object(value, chosen, path, changes, shape.field)
        return conformed(value, chosen, path, changes)
    if isinstance(shape, dict) and isinstance(value, dict):
        return _conformed_object(value, shape, path, changes)
    if isinstance(shape, list) and isinstance(value, list):
        value[:] = [conformed(item, shape[0], f"{path}[]", changes) for item in value]
        return value
    if shape(value) if callable(shape) else type(shape) is tuple and any(_is_same(value, each) for each in shape):
        return value
    raise MisfitError(path)


def _is_same(value: object, allowed: object) -> bool:
    return type(value) is type(allowed) and value == allowed


def _conformed_object(value: Any, shape: dict[str, Shape], path: str, changes: list[Change], *known: str) -> Any:
    named = set(known)
    for fields, member in shape.items():
        for name, is_optional in _fields(fields):
            named.add(name)
            if name not in value and is_optional:
                continue
            try:
                if name not in value and not isinstance(member, Default):
                    raise MisfitError(f"{path}.{name}")
                value[name] = conformed(value.get(name), member, f"{path}.{name}", changes)
            except MisfitError:
                if not is_optional:
                    raise
                changes.append(Change(f"{path}.{name}", value.pop(name)))
    if "*" not in shape:
        changes += [Change(f"{path}.{name}", value.pop(name)) for name in list(value) if name not in named]
    return value


@cache
def _fields(names: str) -> list[tuple[str, bool]]:
    return [(name.removesuffix("?"), name.endswith("?")) for name in names.split() if name != "*"]
