"""A notation for what JSON must look like, and making a value conform to it.

A shape is a test, a tuple of the allowed values, a list of one shape, a `Choice`, a `Default`, or a dict from fields to
shapes. There, "a b" stands for two fields, "a?" is optional, and "*" admits all fields that are not named.
"""

from collections.abc import Callable
from copy import deepcopy
from typing import Any, NamedTuple

from dsh_health.repairing.rows import SAFE_INTEGER

Shape = Any
OPEN: dict[str, Shape] = {"*": None}

_Test = Callable[[Any], object]
_Plan = tuple[Shape, list[tuple[str, bool, Shape, _Test | None]], frozenset[str]]
_plans: dict[int, _Plan] = {}  # by the id of a shape, which its plan keeps alive
_MOST_PLANS = 1000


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
    return type(value) is int and 0 <= value < SAFE_INTEGER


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
    if (test := _plain_test(shape)) and test(value):
        return value
    raise MisfitError(path)


def _conformed_object(
    value: Any, shape: dict[str, Shape], path: str, changes: list[Change], tag: str | None = None
) -> Any:
    _, fields, named = _plans.get(id(shape)) or _plan(shape)
    for name, is_optional, member, test in fields:
        is_present = name in value
        if (test and test(value[name])) if is_present else is_optional:
            continue
        try:
            if not is_present and not isinstance(member, Default):
                raise MisfitError(f"{path}.{name}")
            value[name] = conformed(value.get(name), member, f"{path}.{name}", changes)
        except MisfitError:
            if not is_optional:
                raise
            changes.append(Change(f"{path}.{name}", value.pop(name)))
    if "*" not in shape and not named.issuperset(value):
        unknown = [name for name in value if name not in named and name != tag]
        changes += [Change(f"{path}.{name}", value.pop(name)) for name in unknown]
    return value


def _plan(shape: dict[str, Shape]) -> _Plan:
    """Every event meets the same few shapes, and most of its fields pass a plain test."""
    fields = [
        (name.removesuffix("?"), name.endswith("?"), member, _plain_test(member))
        for names, member in shape.items()
        for name in names.split()
        if name != "*"
    ]
    if len(_plans) >= _MOST_PLANS:
        _plans.clear()
    plan = _plans[id(shape)] = shape, fields, frozenset(field[0] for field in fields)
    return plan


def _plain_test(shape: Shape) -> _Test | None:
    if isinstance(shape, Default):
        return _plain_test(shape.shape)
    if type(shape) is tuple:
        return lambda value: value in shape and type(value) is type(shape[shape.index(value)])
    return shape if callable(shape) else None
