"""What a diagnosis yields: plain, JSON-ready data that is cheap to cache and to send between processes.

Text from a log is already masked here. Escaping it for a terminal, a page or a spreadsheet is the renderer's job.
Times ending in `_at` are ISO 8601 in UTC, to the second; those ending in `_ms` are milliseconds.
"""

from typing import Literal, NamedTuple, NotRequired, TypedDict

Severity = Literal["info", "warning", "critical"]

LOOP_KINDS = frozenset({"repeat", "oscillation", "drift", "stuck"})
TIMED_OUT = "TIMEOUT"  # the code of a Failure that is a timeout of any kind
GREEN_FROM = 80
YELLOW_FROM = 60
LONG_RESULT_TOKENS = 2000
MOST_THINGS = 10
CAUSES = (
    *("replies", "tool-results", "prompts"),
    *("system-text", "tool-schemas", "instructions", "skills", "injections"),
    *("cache-misses", "compactions", "retries", "bookkeeping", "echo", "other"),
)


class Tokens(TypedDict):
    input: int
    cache_read: int
    cache_write: int
    output: int


class Cost(TypedDict):
    amount: float
    currency: str
    estimated: bool  # some of it is a list price that the provider may not have charged


class Finding(TypedDict):
    kind: str
    severity: Severity
    message: str
    advice: str
    evidence: list[int]  # event seqs, ascending; a long episode keeps its first ones and its last
    turn: int | None  # where the episode begins
    step: int | None
    wasted_tokens: int
    wasted_cost: float | None  # None when no price is known


class Adjustment(TypedDict):
    points: int
    reason: str


class Damage(TypedDict):
    kind: str  # torn-tail, corrupt-frame, unverified, bad-line, bad-row, bad-field, no-header, seq-gap, seq-rewind
    offset: int | None  # bytes into the file; None in a SQLite store
    lost_seqs: list[int] | None  # first and last, when known
    message: str


class Usage(TypedDict):
    """The requests of one model through one provider on one UTC day."""

    provider: str
    model: str
    day: str
    requests: int
    tokens: Tokens
    cost: float | None
    estimated: bool
    unmetered: int  # of its requests, those that are billed but log no usage
    echoed: int  # of its cache writes, those that only repeat the input and are not billed


class Thing(TypedDict):
    """One message or tool result, over all the prompts that held it. A reply also counts for being written."""

    seq: int
    cause: str
    name: str  # the call of a result, the producer of a message
    size: int  # tokens
    requests: int
    tokens: int
    cost: float | None


class ToolProfile(TypedDict):
    """One tool, nested calls included. A call's tokens and cost are its share of the request that made it."""

    name: str
    calls: int
    errors: int
    nonzero_exits: int
    timeouts: int
    tokens: int
    cost: float | None


class Failure(TypedDict):
    """The calls of a session that failed in the same words, also behind exit code 0."""

    said: str | None  # the line that says what failed; None behind exit code 0
    missing: list[str]  # the lines that report a missing command or module
    code: str | None  # DSH's error code, or TIMED_OUT
    calls: int
    seq: int  # of the first result
    tokens: int
    cost: float | None


class CompactionProfile(TypedDict):
    done: int
    failed: int
    prunes: int
    shadowed_tokens: int  # DSH's estimate of what summaries and prunes removed


class PluginProfile(TypedDict):
    name: str
    events: int  # injected messages, hook runs and the plugin's own events
    tokens: int  # its messages' part in the causes
    cost: float | None


class OpenTurn(TypedDict):
    """A last turn with no end. Whether it is running or dead depends on the present time."""

    turn: int | None
    step: int | None
    seq: int
    waiting_for: Literal["model", "tool", "person", "agent", "retry", "compaction"]
    tool: str | None
    silent_since_ms: int  # Unix time of the last event
    patience_ms: int  # the longest silence that is normal here


class Summary(TypedDict):
    """One session's own events, without those that a fork inherits."""

    id: str
    path: str
    member: str | None  # the entry, when `path` is a ZIP archive
    models: list[str]
    providers: list[str]
    title: str | None
    cwd: str | None
    parent: str | None
    subagent: bool
    label: str | None  # what its parent calls a subagent
    store: Literal["file", "zip", "sqlite"]
    format: str
    created_at: str | None
    updated_at: str | None
    created_ms: int | None  # the same two as Unix time; with `id`, the first identifies a session
    updated_ms: int | None
    active_ms: int  # time inside turns
    score: int
    events: int
    turns: int
    steps: int
    tool_calls: int
    nested_calls: int
    tool_errors: int
    nonzero_exits: int
    timeouts: int
    tokens: Tokens
    cost: Cost | None  # None when no request has a known price
    unpriced_models: list[str]  # their tokens are missing from `cost`
    unmetered_requests: int  # billed, with no usage in the log, and so missing from `tokens` and `cost`
    unmetered_searches: int  # two kinds of those
    unmetered_titles: int
    cause_tokens: list[int]  # for each of CAUSES; they add up to `tokens`
    cause_costs: list[float] | None
    dearest: list[Thing]
    peak_surcharge: float  # what these three added to `cost`
    miss_surcharge: float
    long_result_surcharge: float
    partial: bool  # damage may have cost events, so the totals may be too low
    unjudged_share: float  # of its work: what damage took, or a seq rewind left on a dead branch
    findings: list[Finding]  # the most severe first
    damage: list[Damage]
    notes: list[str]
    dsh_refuses: str | None  # why DSH will not open it, as far as a scan sees; the score ignores it
    adjustments: list[Adjustment]
    usage: list[Usage]
    tools: list[ToolProfile]
    failures: list[Failure]
    compaction: CompactionProfile
    plugins: list[PluginProfile]
    open_turn: OpenTurn | None
    last_turn_end: str | None  # DSH's reason, such as completed or error; None if it is open or there is none
    setup_digest: int  # sessions that share it have one setup; the reverse need not hold


class Unreadable(TypedDict):
    path: str
    error: str


Diagnosed = Summary | Unreadable  # of reading one log


class Scan(NamedTuple):
    sessions: list[Summary]  # the most recently updated first
    unreadable: list[Unreadable]
    notes: list[str]  # for stderr: copies counted once, logs left out by a limit


class Tree(TypedDict):
    """A session and all of its descendants."""

    sessions: int
    tokens: Tokens
    cost: Cost | None
    unpriced_sessions: int
    unmetered_requests: int


class ReportedTree(Tree):
    unreadable: list[Unreadable]  # descendants that the totals lack


class Report(Summary):
    subagents: list[Summary]  # every descendant, forks too, parents before their children
    tree: ReportedTree


class Provenance(TypedDict):
    """An event and the earlier events that it derives from, as inclusive ranges."""

    seq: int
    type: str
    sources: list[list[int]]


class Diagnostics(TypedDict):
    """How a log is stored, inherited events included."""

    id: str
    path: str
    member: str | None
    encoding: Literal["zstd", "plain", "sqlite"]
    header: dict[str, str | int | bool | None]
    stored_bytes: int
    decoded_bytes: int
    frames: int
    lines: int
    events: int
    inherited_events: int
    event_types: dict[str, int]
    unknown_types: dict[str, int]  # not marked `ignorable`
    provenance: list[Provenance]
    damage: list[Damage]
    notes: list[str]
    dsh_refuses: str | None  # by all of DSH's rules
    schema: NotRequired[int]  # of a SQLite store


def is_alarm(finding: Finding) -> bool:
    return finding["severity"] != "info"


def band(score: int) -> Literal["green", "yellow", "red"]:
    return "green" if score >= GREEN_FROM else "yellow" if score >= YELLOW_FROM else "red"


def total_tokens(tokens: Tokens) -> int:
    return tokens["input"] + tokens["cache_read"] + tokens["cache_write"] + tokens["output"]


def place_of(result: Diagnosed) -> tuple[object, ...]:
    """Where a session is stored, which tells it from its copies."""
    return tuple(map(result.get, ("path", "member", "id")))
