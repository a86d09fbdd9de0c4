"""What `doctor` reports."""

from typing import Literal, NamedTuple, TypedDict

Status = Literal["ok", "warn", "fail"]


class Finding(NamedTuple):
    status: Status
    name: str
    detail: str


class Item(TypedDict):
    subject: str
    name: str
    status: Status
    detail: str


class Diagnosis(TypedDict):
    ok: bool  # nothing failed
    checks: list[Item]


def judged(name: str, fault: str | None, fine: str, severity: Status = "fail") -> Finding:
    return Finding(severity, name, fault) if fault else Finding("ok", name, fine)
