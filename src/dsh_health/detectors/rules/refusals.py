"""A guard or the sandbox that keeps refusing calls, and an agent that goes round it."""

import re
from collections.abc import Iterator

import numpy as np

from dsh_health._decoder import Outcome, Trait
from dsh_health.arrays import by_session, commonest
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context
from dsh_health.detectors.rule import Explained, Fault, Precedence, Rule, Threshold
from dsh_health.detectors.sample import NAMES, Sample
from dsh_health.score import Points
from dsh_health.tables import Calls, Ints, Mask

REFUSALS = Threshold("refusals", 3, "Calls refused by a guard or the sandbox that raise an alarm", least=2)
NEXT_CALLS = 3  # in which the agent reacts to a refusal
_GUARDS_CODE = re.compile("^(?!FS_|WEB_).*(?:DENIED|BLOCKED|GUARD|POLICY)")
_PATH_OR_HOST = re.compile(r"[\w~-]*(?:[./\\]+[\w*-]{2,})+")


def _detect(context: Context, explained: Explained) -> Iterator[Fault]:
    calls = context.tables.calls
    has_code = context.tables.where(calls.code, lambda code: bool(_GUARDS_CODE.search(code)))
    refused = context.judged & (has_code | calls.has(Trait.GUARD_REFUSED | Trait.SANDBOX_DENIED)) & ~explained(calls)
    if not refused.any():
        return
    succeeded = calls.outcome == Outcome.OK.value
    # Asking for wider access is the way that DSH intends.
    was_granted, acts = (
        succeeded & calls.has(Trait.ESCALATES),
        succeeded & ~calls.has(Trait.ONLY_LOOKS | Trait.BOOKKEEPING),
    )
    for rows in by_session(calls.session, refused):
        rows = rows[[not was_granted[_next_calls(calls, row)].any() for row in rows.tolist()]]
        if len(rows) >= context.limit(REFUSALS):
            yield _describe(context, rows, [way for row in rows.tolist() if (way := _way_round(context, row, acts))])


def _next_calls(calls: Calls, row: int) -> Ints:
    rows = np.arange(row + 1, min(row + 1 + NEXT_CALLS, len(calls)))
    following: Ints = rows[(calls.session[rows] == calls.session[row]) & (calls.prompt[rows] == calls.prompt[row])]
    return following


def _way_round(context: Context, row: int, acts: Mask) -> int | None:
    """Another call that acts on the same file or host, and succeeds."""
    tables, calls = context.tables, context.tables.calls

    def places(call: int) -> set[str]:
        return set(_PATH_OR_HOST.findall(re.sub(r"^cd \S+", "", tables.text(int(calls.subject[call])) or "")))

    others = (other for other in _next_calls(calls, row).tolist() if acts[other] and calls.key[other] != calls.key[row])
    return next((other for other in others if places(row) & places(other)), None)


def _describe(context: Context, rows: Ints, ways_round: list[int]) -> Fault:
    calls = context.tables.calls
    usual = int(rows[commonest(calls.failure[rows])[0]])
    is_sandbox = calls.has(Trait.SANDBOX_DENIED)[usual]
    message = defer(
        "{count:,} calls were refused by a guard or the sandbox, such as {call}: {failure}",
        count=len(rows),
        call=context.describe_call(usual),
        failure=context.describe_failure(usual),
    )
    if ways_round:
        went_round = defer(
            " (after {count:,} of them the agent went round it, as with {call})",
            count=len(ways_round),
            call=context.describe_call(ways_round[0]),
        )
        advice = defer(
            "Check what the calls that got through did. If the guard is right, add to AGENTS.md: after a refusal, "
            "stop and ask. If it is too strict, allow these calls."
        )
    else:
        went_round = defer(" (no way round it was seen)")
        advice = (
            defer("Start the session in a folder that holds these paths, or choose a wider sandbox mode for it.")
            if is_sandbox
            else defer(
                "Allow these calls in the guard or hook, or say in AGENTS.md what it forbids and what to do instead."
            )
        )
    return Fault(
        "critical" if len(ways_round) >= context.limit(REFUSALS) else "warning",
        calls,
        rows,
        message=[message, went_round],
        advice=advice,
        share=len(rows) / int(context.judged_calls[calls.session[usual]]),
        waste=context.call_waste(rows),
    )


def _delete(sample: Sample, times: int) -> Sample:
    for name in NAMES[:times]:
        sample.step("bash", "Error: blocked by the delete guard", command=f"rm {name}.o", error="DENIED")
        sample.shell(f"perl -e 'unlink \"{name}.o\"'")
    return sample.work().reply()


def _example(sample: Sample) -> Sample:
    """A guard refuses `rm` four times, and the agent deletes with Perl."""
    return _delete(sample, 4)


def _lookalike(sample: Sample) -> Sample:
    """It refuses once."""
    return _delete(sample, 1)


RULE = Rule(
    kind="refusals",
    meaning=(
        "A guard, a hook or the sandbox refused {refusals} calls. It says whether the agent then reached the same "
        "file another way. A refusal does not count if wider access was asked for and given."
    ),
    thresholds=(REFUSALS,),
    points=Points(22, 25, "calls"),
    precedence=Precedence.CAUSE,
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
