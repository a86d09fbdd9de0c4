"""Why DSH will not open a log, in the words that the quick check of a scan and the full one of `repair` share."""

from mmap import mmap

from dsh_health._decoder import Objection
from dsh_health.base.language import Message, defer
from dsh_health.stores.log import ZSTD_MAGIC

TORN = -1
MALFORMED = -2


def explain(objection: Objection, place: int | None = None, name: str = "") -> Message:
    """`place` is a seq, or a frame's offset. `name` is masked."""
    match objection:
        case Objection.HEADER_LOST:
            return defer("The log does not begin with its header.")
        case Objection.HEADER_NOT_ALONE:
            return defer("The header is not alone in the first zstd frame, as happens when a log is compressed again.")
        case Objection.NEWER_FORMAT:
            return defer("Its format is newer than v4, the latest that DSH 0.2.1 reads.")
        case Objection.BROKEN_FRAME:
            return defer("The bytes at offset {offset:,} are no valid zstd frame.", offset=place)
        case Objection.BROKEN_LINE:
            return defer("The text where seq {seq} should be is not an event.", seq=place)
        case Objection.BROKEN_SEQUENCE:
            return defer("The seqs jump or step back where seq {seq} should be.", seq=place)
        case Objection.FOREIGN_EVENT:
            return defer(
                "A plugin wrote the event `{type}` (seq {seq}), which DSH does not know.", type=name, seq=place
            )
        case Objection.FOREIGN_SOURCE:
            return defer(
                "The plugin `{plugin}` wrote a message (seq {seq}) with a kind of source that this format forbids.",
                plugin=name,
                seq=place,
            )
        case Objection.OLD_DESCRIPTOR:
            return defer("DSH cannot convert the old subagent descriptor at seq {seq}.", seq=place)
        case Objection.REPEATED_CALL_ID:
            return defer("The provider gave two tool calls one id (seq {seq}).", seq=place)
        case Objection.EMPTY_CALL_ID:
            return defer("A tool call has no id (seq {seq}).", seq=place)
        case Objection.UNANSWERED_CALL:
            return defer("A step ends before its tool call has a result (seq {seq}).", seq=place)
        case Objection.BROKEN_NESTING:
            return defer("Turns and steps do not open and close in order (seq {seq}).", seq=place)


def misnamed() -> Message:
    return defer("Its name and its content disagree on whether it is compressed.")


def frame_end(data: bytes | mmap, start: int) -> int:
    """By the block headers alone (RFC 8878), as DSH tells a torn frame from a corrupt one. Else TORN or MALFORMED."""
    if len(data) - start < len(ZSTD_MAGIC):
        return TORN
    descriptor = int.from_bytes(data[start + 4 : start + 5])
    if data[start : start + 4] != ZSTD_MAGIC or descriptor & 0x18:
        return MALFORMED
    is_single_segment = descriptor >> 5 & 1
    at = start + 6 - is_single_segment + (0, 1, 2, 4)[descriptor & 3] + (is_single_segment, 2, 4, 8)[descriptor >> 6]
    while at + 3 <= len(data):
        block = int.from_bytes(data[at : at + 3], "little")
        if (block_type := block >> 1 & 3) == 3:
            return MALFORMED
        at += 3 + (1 if block_type == 1 else block >> 3)
        if block & 1:
            at += descriptor & 4
            return at if at <= len(data) else TORN
    return TORN
