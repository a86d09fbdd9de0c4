"""What checking a rule yields. The keys are spelled as the npm tool's `ctx.verdict` spelled them."""

from typing import Literal, NamedTuple, NotRequired, TypedDict

Outcome = Literal["passed", "violated", "broken", "no-data", "not-run"]


class Evidence(TypedDict):
    """A tool call that went against a rule."""

    session: str
    path: str
    seq: int
    time_ms: int
    what: str


class Obedience(TypedDict):
    """The sessions in which a rule about behaviour applied, since it was learned."""

    sessions: int
    obeyed: int
    violations: list[Evidence]  # oldest first


class Result(NamedTuple):
    outcome: Outcome
    output: str = ""
    exit_code: int | None = None  # of a shell guard
    obedience: Obedience | None = None


class Run(TypedDict):
    ruleId: str
    text: str
    outcome: Outcome
    exitCode: int | None
    output: str
    at: str
    homed: bool
    obedience: NotRequired[Obedience]


class Checked(TypedDict):
    runs: list[Run]
    passed: list[str]
    violated: list[str]
    broken: list[str]
    noData: list[str]
    notRun: list[str]
    demoted: list[str]
    notes: list[str]
    exitCode: int
