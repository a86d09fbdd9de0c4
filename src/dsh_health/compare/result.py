"""What a comparison yields: plain, JSON-ready data."""

from typing import Literal, TypedDict

SCHEMA = 1
SIDES: tuple[Literal["before"], Literal["after"]] = ("before", "after")

Verdict = Literal["improved", "regressed", "mixed", "no-clear-difference", "not-enough-data"]
Design = Literal["trials", "paired", "observational", "guards"]
MeasureName = Literal["pass_rate", "score", "loops", "tokens", "cost", "time"]
# "minor" is a change that is clear but too small to decide the verdict.
Direction = Literal["better", "worse", "minor", "unclear"]

# A setup as section -> name -> digest, or a short public value such as a model's name.
Fingerprint = dict[str, dict[str, str]]


class Change(TypedDict):
    section: str
    name: str
    before: str | None  # None: it was added
    after: str | None  # None: it was removed


class Measure(TypedDict):
    """Rates are shares of 1, time is in seconds, and a measure on the ratio scale shows geometric means."""

    name: MeasureName
    scale: Literal["difference", "ratio"]
    before: float
    after: float
    change: float
    low: float | None  # None: the data set no bound
    high: float | None
    p_value: float  # two-sided; but for the pass rate, corrected for the number of measures
    direction: Direction


class Side(TypedDict):
    label: str
    runs: int  # those compared; a run is a session with its subagents
    broken: int  # trials that could not run
    snapshot_at: str | None  # when its guards were checked
    tokens: int  # in all
    cost: float | None  # in all, at the comparison's tariff; None if a price is missing


class Tally(TypedDict):
    passed: int
    runs: int


class CaseResult(TypedDict):
    case: str
    before: Tally
    after: Tally
    flipped: Literal["fixed", "regressed"] | None  # from mostly failing to mostly passing or back, beyond chance


class Guards(TypedDict):
    improved: list[str]  # rule ids
    regressed: list[str]
    guardChanges: list[str]  # a sentence for each rule that counts neither way, such as one whose guard broke
    texts: dict[str, str]  # by rule id


class Violations(TypedDict):
    violated: int
    runs: int


class RuleResult(TypedDict):
    """A rule about behaviour, checked on the trials' own sessions."""

    id: str
    text: str
    before: Violations
    after: Violations
    direction: Direction


class Needed(TypedDict):
    """About how many more runs each side needs for a verdict."""

    before: int
    after: int


class Comparison(TypedDict):
    schema: int
    verdict: Verdict
    design: Design
    before: Side
    after: Side
    setup_changes: list[Change] | None  # None: a side's setup is not known
    guards: Guards | None
    rules: list[RuleResult]
    measures: list[Measure]
    withheld: list[MeasureName]  # clear changes that wait for more certainty about the pass rate
    cases: list[CaseResult]
    needed: Needed | None
    confidence: float  # of the pass rate's interval, and that all the others hold at once
    currency: str
    cost_estimated: bool  # some of it is at list prices that the provider may not charge
    tariff_at: str | None
    notes: list[str]


def is_regression(comparison: Comparison) -> bool:
    return comparison["verdict"] in ("regressed", "mixed")


def has_empty_side(comparison: Comparison) -> bool:
    """Whether there was nothing to compare, which no gate may take for a pass."""
    return comparison["design"] != "guards" and not all(comparison[side]["runs"] for side in SIDES)
