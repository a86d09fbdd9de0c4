"""Tables in, faults out. A detector is one file with a `detect` function, and one line in this list."""

from collections.abc import Callable, Iterable

from dsh_health.detectors import compaction, degenerate_text, drift, oscillation, retries, stuck, tokens, tools, turns
from dsh_health.detectors.context import Context
from dsh_health.score import Fault

# The order matters once: calls that an earlier detector explains are not reported again by a later one.
DETECTORS: tuple[Callable[[Context], Iterable[Fault]], ...] = (
    oscillation.detect,
    drift.detect,
    stuck.detect,
    degenerate_text.detect,
    turns.detect,
    retries.detect,
    tools.detect,
    tokens.detect,
    compaction.detect,
)


def find_faults(context: Context) -> dict[int, list[Fault]]:
    """By row of the sessions table."""
    faults: dict[int, list[Fault]] = {}
    for detect in DETECTORS:
        for fault in detect(context):
            faults.setdefault(fault.session, []).append(fault)
    return faults
