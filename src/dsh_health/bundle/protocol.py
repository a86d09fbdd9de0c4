"""A request from the host half, and the failures that it can be answered with."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.bundle import PACKAGE

# An installed copy outlives upgrades of this package. Raise the number when the two halves no longer fit.
PROTOCOL: int = json.loads((PACKAGE / "package.json").read_bytes())["dshHealth"]["protocol"]


class NotFoundError(HealthError):
    """What a request names does not exist."""


class Request(NamedTuple):
    """The stores come from DSH. The values of `params` may come from a browser, so each is checked when it is read."""

    params: dict[str, Any]
    roots: list[Path]
    sqlite: list[Path]

    def text(self, name: str, default: str | None = None) -> str:
        value = self.params.get(name)
        value = default if value is None else value
        if not isinstance(value, str):
            raise HealthError(say("{name} must be a string.", name=name))
        return value

    def texts(self, name: str) -> list[str]:
        values = self.params.get(name) or []
        if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
            raise HealthError(say("{name} must be a list of strings.", name=name))
        return values

    def count(self, name: str, default: int | None = None) -> int:
        value = self.params.get(name, default)
        if not isinstance(value, int) or not 0 <= value < 1 << 53:
            raise HealthError(say("{name} must be a whole number from 0.", name=name))
        return value
