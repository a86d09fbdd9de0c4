"""The tables: the contract between decoding and detecting.

Each class is a schema. numpy views its columns without importing pyarrow, and pyarrow, DuckDB and Polars take the same
buffers through Arrow's C interface. A text column is dictionary-encoded over the batch's strings. -1 marks what is
absent, and a column is only as wide as it needs to be: see ext/tables.pxd. Rows are in the order of the log,
one session after the other, and hold a session's own events only.
"""

from collections.abc import Callable, Container
from typing import TYPE_CHECKING, Annotated, get_args, get_type_hints

import numpy as np
from numpy.typing import NDArray

from dsh_health._decoder import EXCERPT_BYTES
from dsh_health.base.masking import mask_name
from dsh_health.base.masking.many import excerpts
from dsh_health.stores.decoding import Columns

if TYPE_CHECKING:
    import pyarrow as pa

NONE = -1

# The words for the decoder's Outcome, Purpose and CompactionStatus.
OUTCOME_NAMES = ("pending", "ok", "nonzero", "timeout", "error", "denied", "cancelled")
PURPOSE_NAMES = ("message", "attempt", "compaction", "dead-branch")
COMPACTION_NAMES = ("running", "failed", "done", "failed", "prune")

# What producers were called before v4.
_RENAMED_PLUGINS = {
    "@deepseek-ai/dsh-system-prompt": "runtime-context",
    "tools-code-mode": "ptc-mode",
    "tools-ptc": "ptc-mode",
    "hook/invoked": "hooks",
}

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Flags = Annotated[Ints, "flag"]  # 0 or 1
Times = Annotated[Ints, "time"]  # Unix milliseconds
Digests = Annotated[Ints, "digest"]  # equal for equal content
Names = Annotated[Ints, "text"]  # equal text has equal numbers
Texts = Annotated[Ints, "text"]


def plugin_name(producer: str) -> str:
    return _RENAMED_PLUGINS.get(producer) or producer.removeprefix("plugin:")


class Table:
    def __init__(self, columns: Columns, name: str) -> None:
        self.__dict__.update({field: np.asarray(column) for field, column in columns.tables[name].items()})
        self._rows, self._strings = len(next(iter(columns.tables[name].values()))), columns.strings

    def __len__(self) -> int:
        return int(self._rows)

    def as_arrow(self, *names: str) -> "pa.RecordBatch":
        """These columns or all, in the same memory. Texts are bytes as the decoder cut them, and are not masked."""
        import pyarrow as pa

        schema = get_type_hints(type(self), include_extras=True)
        names = names or tuple(schema)
        return pa.record_batch([self._arrow_column(name, get_args(schema[name])[-1]) for name in names], names)

    def _arrow_column(self, name: str, kind: object) -> "pa.Array":
        import pyarrow as pa

        column = getattr(self, name)
        is_valid = None if kind == "digest" else pa.py_buffer(np.packbits(column != NONE, bitorder="little"))
        stored = pa.timestamp("ms", "UTC") if kind == "time" else pa.from_numpy_dtype(column.dtype)
        array = pa.Array.from_buffers(stored, len(column), [is_valid, pa.py_buffer(column)])
        if kind != "text":
            return array
        offsets, data = pa.py_buffer(self._strings.offsets), pa.py_buffer(self._strings.data)
        strings = pa.Array.from_buffers(pa.large_binary(), offsets.size // 8 - 1, [None, offsets, data])
        return pa.DictionaryArray.from_arrays(array, strings, safe=False)

    def __arrow_c_array__(self, requested_schema: object = None) -> object:
        return self.as_arrow().__arrow_c_array__(requested_schema)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.as_arrow().__arrow_c_stream__(requested_schema)


class Sessions(Table):
    id: Texts
    cwd: Names
    parent: Texts
    preset: Names
    title: Texts
    label: Texts  # what its parent calls a subagent
    version: Ints
    has_header: Flags
    subagent: Flags
    seeded: Flags
    seed_length: Ints
    depth: Ints
    created: Times
    updated: Times
    last_seq: Ints
    own_from: Ints  # the first seq that is not inherited
    events: Ints
    inherited_events: Ints
    steps: Ints
    encoding: Ints
    stored_bytes: Ints
    decoded_bytes: Ints
    frames: Ints
    lines: Ints
    objection: Ints  # the first reason that was seen for DSH to refuse the log
    objection_place: Ints
    objection_name: Names  # of the event type or the plugin
    open_approvals: Ints
    back_off: Ints  # milliseconds, when the log ends in the wait before a retry
    searches: Ints  # these two are billed requests that log no usage
    title_requests: Ints
    setup: Ints  # sessions with one digest have one setup; the reverse need not hold


class EventTable(Table):
    session: Ints  # a row of Sessions
    seq: Ints


class StepTable(EventTable):
    turn: Ints
    step: Ints


class Turns(StepTable):
    """`step` is a turn's last."""

    time: Times
    end_seq: Ints
    end_time: Times
    reason: Names
    code: Names  # of the failure, or who cancelled
    message: Texts


class Requests(StepTable):
    time: Times
    purpose: Ints
    model: Names
    has_usage: Flags
    input: Ints
    cache_read: Ints
    cache_write: Ints
    output: Ints
    window: Ints
    context: Ints  # rises with each summary or prune
    repeated_bytes: Ints
    repeated_times: Ints
    in_reasoning: Flags
    is_empty: Flags  # of a reply: it has no text and no call
    markup: Texts  # the end of a reply with no call, still escaped, if it closes a bracket
    code: Names  # of the failure
    text: Texts  # the failure's message, or a sample of what a reply repeats
    back_off: Ints  # milliseconds, when a retry followed
    provider: Names
    has_cache_fields: Flags  # some adapters leave out a zero, so 0 does not mean that the provider has no cache
    streamed: Flags  # of a failed attempt: the model had begun to answer


class Parts(EventTable):
    """What the prompts are made of; inherited events too."""

    kind: Ints
    producer: Names  # of a message
    source: Ints  # a result's row of Calls, a reply's row of Requests; NONE if it is inherited or a replacement
    size: Ints  # a reply's tokens, or any other part's bytes
    place: Ints  # its order in the prompt: its seq, or that of the last part that it replaced; NONE in a header
    first_request: Ints  # the rows of Requests that carry it; NONE as the end when it stays
    end_request: Ints


class Calls(StepTable):
    time: Times
    prompt: Ints  # how many prompts a person has given so far
    request: Ints  # the row of Requests that asked for it
    nested: Flags
    tool: Names
    key: Digests  # of the tool and its arguments, less their free prose, time limits, spacing and comments
    target: Digests  # of the path, URL or job; 0 without one
    sketch_low: Ints  # 16 one-byte MinHash buckets over the subject of a call that failed
    sketch_high: Ints
    is_shell: Flags
    writes: Flags  # a command or a file tool that edits or changes
    pause: Ints  # milliseconds of sleep in the command
    timeout: Ints
    subject: Texts  # the start of its main argument
    arguments: Texts  # only with KEEP_ARGUMENTS
    result_seq: Ints
    result_time: Times
    outcome: Ints
    is_error: Flags  # `isError`, unless it was cancelled or denied
    exit_code: Ints
    code: Names
    result: Digests  # of the output, less its volatile parts, where `key` recurs or a near call has its size
    last_words: Digests  # equal for calls that failed the same way, if only in words; 0 when it said nothing
    failure: Names  # the line that says what failed, also behind exit 0
    missing: Names  # each line that reports a missing command or module, one below the other
    is_silent: Flags
    says_passed: Flags  # its last line reads like that of a check that passed
    argument_bytes: Ints  # of the JSON that the model wrote
    result_bytes: Ints  # of its texts as the log spells them, escapes included; 0 without a result
    traits: Ints  # the bits of the decoder's Trait
    first_line: Ints  # of the file that it reads
    last_line: Ints

    def has(self, traits: int) -> Mask:
        """Any of these."""
        found: Mask = self.traits & int(traits) != 0  # an enum would make numpy widen the column
        return found


class Compactions(StepTable):
    time: Times
    status: Ints
    end_seq: Ints
    end_time: Times
    shadowed_tokens: Ints
    error: Texts


class Messages(StepTable):
    """Prompts, injected messages, hook runs and events of unknown types."""

    prompt: Ints
    producer: Names
    next_call: Ints  # the rows of Calls and Requests that follow
    next_request: Ints
    start: Texts  # of a prompt
    end: Texts  # of a prompt that is longer than its `start`


class Damages(Table):
    session: Ints
    kind: Ints
    offset: Ints
    size: Ints
    first_seq: Ints
    last_seq: Ints
    count: Ints


class Records(EventTable):
    """Only with KEEP_RECORDS; inherited events too."""

    type: Names
    data: Texts


class Events(Table):
    """Only with KEEP_STRUCTURE; inherited events too."""

    session: Ints
    type: Names
    span: Ints
    is_unknown: Flags


class Sources(EventTable):
    """Only with KEEP_STRUCTURE: one row for each range in an event's `sourceEventSeqs`."""

    type: Names
    first: Ints
    last: Ints


class Tables:
    def __init__(self, columns: Columns) -> None:
        self.sessions = Sessions(columns, "sessions")
        self.turns = Turns(columns, "turns")
        self.requests = Requests(columns, "requests")
        self.parts = Parts(columns, "parts")
        self.calls = Calls(columns, "calls")
        self.compactions = Compactions(columns, "compactions")
        self.messages = Messages(columns, "messages")
        self.damage = Damages(columns, "damage")
        self.records = Records(columns, "records")
        self.events = Events(columns, "events")
        self.sources = Sources(columns, "sources")
        self.encoded = columns.encoded
        self._bounds: dict[int, tuple[Ints, Ints]] = {}
        self._names: dict[int, tuple[Names, dict[int, str]]] = {}
        self.text = columns.text
        self.excerpt = columns.excerpt

    def names(self, column: Names) -> dict[int, str]:
        """The distinct values of a column; what is absent reads as ""."""
        if id(column) not in self._names:  # which holds the column, so that no other can take its id
            numbers = np.bincount(column + 1).nonzero()[0] - 1
            self._names[id(column)] = column, {number: self.text(number) or "" for number in numbers.tolist()}
        return self._names[id(column)][1]

    def labels(self, column: Names, absent: str) -> list[str]:
        """A column as masked text."""
        labels = {number: mask_name(name) or absent for number, name in self.names(column).items()}
        return [labels[number] for number in column.tolist()]

    def excerpts(self, column: Texts, width: int, *, whole: bool = False) -> list[str]:
        """What `excerpt` gives for each row."""
        numbers = list(set(listed := column.tolist()) - {NONE})
        found = excerpts(list(map(self.encoded, numbers)), width, None if whole else EXCERPT_BYTES)
        return list(map((dict(zip(numbers, found, strict=True)) | {NONE: ""}).__getitem__, listed))

    def where(self, column: Names, test: Callable[[str], bool]) -> Mask:
        names = self.names(column)
        numbers = [number for number, name in names.items() if test(name)]
        if len(numbers) <= 1:
            return column == numbers[0] if numbers else np.zeros(len(column), np.bool_)
        chosen = np.zeros(max(names) + 2, np.bool_)
        chosen[numbers] = True
        return chosen[column]

    def among(self, column: Names, names: Container[str]) -> Mask:
        return self.where(column, names.__contains__)

    def count(self, session: Ints, weights: Ints | Mask | None = None) -> Ints:
        """The number of rows, or the sum of `weights`, in each session. `session` ascends."""
        bounds = self.bounds(session)
        counts = bounds[1:] - bounds[:-1]
        if weights is not None:
            has_rows = counts > 0
            counts[has_rows] = np.add.reduceat(weights, bounds[:-1][has_rows], dtype=np.int64)
        return counts

    def last(self, session: Ints, values: Ints, chosen: Mask | None = None) -> Ints:
        """Of values that rise within a session, the last chosen one of each; NONE without any."""
        rows = np.arange(len(session)) if chosen is None else chosen.nonzero()[0]
        ends = rows.searchsorted(self.bounds(session))
        has_any = ends[1:] > ends[:-1]
        last = np.full(len(self.sessions), NONE)
        last[has_any] = values[rows[ends[1:][has_any] - 1]]
        return last

    def bounds(self, session: Ints) -> Ints:
        """Session i has the rows from bounds[i] up to bounds[i + 1]."""
        if id(session) not in self._bounds:
            self._bounds[id(session)] = session, session.searchsorted(np.arange(len(self.sessions) + 1))
        return self._bounds[id(session)][1]
