from collections.abc import Iterable
from enum import IntEnum
from typing import IO, final

MAX_LINE_BYTES: int
MAX_NESTING: int
MAX_WINDOW_BYTES: int
FREE_LINES: int
EXCERPT_BYTES: int
KEEP_ARGUMENTS: int
KEEP_RECORDS: int
KEEP_STRUCTURE: int
KEEP_DETAILS: int
KEEP_TEXT: int
KEPT_BYTES_PER_LINE: int
KNOWN_TYPES: dict[str, int]

class Refusal(IntEnum):
    LONG_LINE = 0
    DEEP_NESTING = 1
    LARGE_WINDOW = 2
    EXPANSION = 3
    SECOND_SESSION = 4
    UTF16 = 5
    JSON_ARRAY = 6

class Encoding(IntEnum):
    UNSEEN = 0
    PLAIN = 1
    ZSTD = 2
    SQLITE = 3

OLD_SOURCE_KINDS: frozenset[str]

class Objection(IntEnum):
    HEADER_LOST = 0
    HEADER_NOT_ALONE = 1
    NEWER_FORMAT = 2
    BROKEN_FRAME = 3
    BROKEN_LINE = 4
    BROKEN_SEQUENCE = 5
    FOREIGN_EVENT = 6
    FOREIGN_SOURCE = 7
    OLD_DESCRIPTOR = 8
    REPEATED_CALL_ID = 9
    EMPTY_CALL_ID = 10
    UNANSWERED_CALL = 11
    BROKEN_NESTING = 12

class DamageKind(IntEnum):
    TORN_TAIL = 0
    CORRUPT_FRAME = 1
    UNVERIFIED_FRAME = 2
    BAD_LINE = 3
    BAD_ROW = 4
    BAD_FIELD = 5
    NO_HEADER = 6
    SEQ_GAP = 7
    SEQ_REWIND = 8

class Outcome(IntEnum):
    PENDING = 0
    OK = 1
    NONZERO = 2
    TIMEOUT = 3
    ERROR_RESULT = 4
    DENIED = 5
    CANCELLED = 6

class Trait(IntEnum):
    RUNS = 1
    IS_SHELL = 2
    READS = 4
    EDITS = 8
    CHANGES = 16
    ONLY_LOOKS = 32
    DOES_NOTHING = 64
    ONLY_ASKS = 128
    CHECKS = 256
    COMPARES = 512
    KILLS = 1024
    WAITS = 2048
    MAY_BLOCK = 4096
    MOVES = 8192
    BOOKKEEPING = 16384
    POLLS = 32768
    ASKS_PERSON = 65536
    DELEGATES = 131072
    MESSAGES_AGENT = 262144
    WRITES_CODE = 524288
    CREATES_TEST = 1048576
    CHANGES_TEST = 2097152
    ESCALATES = 4194304
    SANDBOX_DENIED = 8388608
    IN_BACKGROUND = 16777216
    ANSWERS_NO = 33554432
    SAYS_FAILED = 67108864
    KEEPS_SHELL = 134217728
    RESETS_SHELL = 268435456
    HIDES_STATUS = 536870912

class Purpose(IntEnum):
    ANSWERED = 0
    FAILED_ATTEMPT = 1
    SUMMARISED = 2
    DEAD_BRANCH = 3

class PartKind(IntEnum):
    REPLY_PART = 0
    RESULT_PART = 1
    MESSAGE_PART = 2
    SYSTEM_PART = 3
    TOOLS_PART = 4

class CompactionStatus(IntEnum):
    RUNNING = 0
    ABANDONED = 1
    COMPACTED = 2
    COMPACTION_FAILED = 3
    PRUNED = 4

class Refused(Exception):
    args: tuple[int, int]

class Stopped(Exception): ...

@final
class StopFlag:
    def set(self) -> None: ...

@final
class Sieve:
    def __new__(cls, needles: Iterable[bytes] = (), seqs: Iterable[int] | None = None) -> Sieve: ...

@final
class LogReader:
    def __new__(cls, keep: int | Sieve = 0, stop: StopFlag | None = None) -> LogReader: ...
    def read_file(self, path: str, limit: int = ...) -> None: ...
    def read_stream(self, stream: IO[bytes], size: int) -> None: ...
    def read_rows(self, header: bytes, rows: Iterable[tuple[object, ...]]) -> None: ...
    def skip_to(self, offset: int) -> None: ...
    def join(self, part: LogReader) -> None: ...
    @property
    def settled_offset(self) -> int: ...
    @property
    def is_line_based(self) -> bool: ...
    @property
    def keeps_structure(self) -> bool: ...
    @property
    def decoded_bytes(self) -> int: ...

def positions(log: LogReader) -> tuple[tuple[int, int], tuple[int, int]] | None: ...

@final
class Dictionary:
    @property
    def offsets(self) -> object: ...
    @property
    def data(self) -> object: ...
    def encoded(self, number: int) -> bytes: ...
    def text(self, number: int) -> str | None: ...

@final
class Batch:
    def __new__(cls, keep: int | Sieve = 0, stop: StopFlag | None = None) -> Batch: ...
    def add(self, log: LogReader, last_seq: int = ...) -> None: ...
    def add_parts(self, parts: Iterable[tuple[LogReader, bool]]) -> bool: ...
    def add_files(self, paths: list[str], most_bytes: int = ...) -> dict[int, Exception]: ...
    def finish(self) -> tuple[dict[str, dict[str, memoryview]], Dictionary]: ...

def call_parts(tool: bytes, arguments: bytes) -> list[tuple[str, str]]: ...
def call_outline(tool: bytes, arguments: bytes) -> set[str]: ...
