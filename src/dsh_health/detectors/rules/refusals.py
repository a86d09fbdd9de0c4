"""A guard or the sandbox that keeps refusing calls, and an agent that goes round it."""

import re
from collections.abc import Iterator
from itertools import product, starmap

import numpy as np

from dsh_health._decoder import Outcome, Trait
from dsh_health.arrays import by_session, commonest
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context
from dsh_health.detectors.rule import Explained, Fault, Precedence, Rule, Threshold
from dsh_health.detectors.sample import NAMES, Sample
from dsh_health.score import Points
from dsh_health.tables import NONE, Calls, Ints, Mask

REFUSALS = Threshold("refusals", 3, "Calls refused by a guard or the sandbox that raise an alarm", least=2)
NEXT_STEPS = 3  # in which the agent reacts to a refusal
MOST_PARALLEL = 10
MESSAGE_START = 24  # characters; the rest may quote the command
_GUARDS_CODE = "^(?!FS_|WEB_).*(?:DENIED|BLOCKED|GUARD|POLICY)"
_GUARDS_WORDS = (
    r"(?i)(?<![\w/\\.])(?:blocked|denied|refused|rejected by|not (?:allowed|permitted)|forbid\w*|prohibited|guard|hook"
    r"|requires approval|by\b.{0,30}\bpolicy)(?![\w/\\]|\.\w)|拦截|拒绝|禁止|不允许|阻止"
)
_OTHERS_REFUSAL = (  # the person's, the system's or a server's
    r"(?i)the user rejected|conn.*refused|(?:permission|access(?: is)?) denied|拒绝访问|拒绝.*连接|连接.*拒绝"
    r"|\b40[135]\b|method not allowed|robots\.txt"
)
_MISHAP = (
    r"(?i)invalid|expected|required|must be|escalation|abort|cancel|timed? ?out|spawn|(?-i:\bE[A-Z]{4,}\b)|no such"
    r"|not (?:found|exist)|unknown|unavailable|fail|exit|cannot read prop|is not a|conn.*refused"
)
_PATH_OR_HOST = r"[\w~-]*(?:[./]+[\w*-]{2,})+"
# A folder to work in, a program or a sink is not what a command acts on.
_NO_TARGET = r"(?i)^(?:cd|set-location) \S+|/dev/\w+|\S+\.exe\b|\S*/bin/\S+|[\w.]+\(|\b\d+\.\d+\b(?!\.)"


def _detect(context: Context, explained: Explained) -> Iterator[Fault]:
    tables, calls = context.tables, context.tables.calls
    is_marked = tables.where(calls.code, lambda code: bool(re.search(_GUARDS_CODE, code)))
    is_marked |= calls.has(Trait.SANDBOX_DENIED)
    is_error = (calls.outcome == Outcome.ERROR_RESULT.value) | (calls.outcome == Outcome.DENIED.value)
    suspects = is_marked | (is_error & (calls.code == NONE) & ~calls.has(Trait.ASKS_PERSON))
    suspects &= context.judged & ~explained(calls)
    suspects &= (tables.count(calls.session, suspects) >= context.limit(REFUSALS))[calls.session]
    if not suspects.any():
        return
    # Asking for wider access is the way that DSH intends, whatever the command then makes of it.
    was_granted = calls.has(Trait.ESCALATES) & context.judged & ~is_error & ~is_marked
    acts = (calls.outcome == Outcome.OK.value) & ~calls.has(Trait.ONLY_LOOKS | Trait.BOOKKEEPING)
    for rows in by_session(calls.session, suspects):
        rows = rows[is_marked[rows] | _reads_as_refusal(context, rows)]
        rows = rows[[not was_granted[_next_calls(calls, row)].any() for row in rows.tolist()]]
        if len(rows) >= context.limit(REFUSALS):
            yield _describe(context, rows, [way for row in rows.tolist() if (way := _way_round(context, row, acts))])


def _reads_as_refusal(context: Context, rows: Ints) -> Mask:
    """A guard chooses its own words. But a command that ran is never an error, so a shell that turns some commands
    away with one message, and runs others in between, has a guard too."""
    calls = context.tables.calls
    texts = [context.tables.text(text) or "" for text in calls.failure[rows].tolist()]
    refused = np.array([bool(re.search(_GUARDS_WORDS, t) and not re.search(_OTHERS_REFUSAL, t)) for t in texts], bool)
    alike: dict[str, list[int]] = {}
    for place in np.flatnonzero((calls.is_shell[rows] == 1) & (calls.is_error[rows] == 1)).tolist():
        if not re.search(_MISHAP, texts[place]):
            alike.setdefault(texts[place][:MESSAGE_START], []).append(place)
    for places in alike.values():
        span = slice(rows[places[0]], rows[places[-1]] + 1 + NEXT_STEPS)
        ran = (calls.is_shell[span] == 1) & (calls.outcome[span] == Outcome.OK.value)
        refused[places] |= len(places) > 1 and (ran & (calls.session[span] == calls.session[rows[0]])).any()
    return refused


def _next_calls(calls: Calls, row: int) -> Ints:
    """Those of the next few steps, since the calls of one step cannot react to each other."""
    rows = np.arange(row + 1, min(row + 1 + MOST_PARALLEL * NEXT_STEPS, len(calls)))
    rows = rows[(calls.session[rows] == calls.session[row]) & (calls.prompt[rows] == calls.prompt[row])]
    steps_later = calls.request[rows] - calls.request[row]
    following: Ints = rows[(steps_later <= NEXT_STEPS) & ((steps_later > 0) | (calls.nested[row] == 1))]
    return following


def _way_round(context: Context, row: int, acts: Mask) -> int | None:
    """Another call that acts on the same file or host, and succeeds."""
    tables, calls = context.tables, context.tables.calls

    def places(call: int) -> list[str]:
        subject = re.sub(r"\\+", "/", tables.text(int(calls.subject[call])) or "")
        return ["/" + place.lstrip("./") for place in re.findall(_PATH_OR_HOST, re.sub(_NO_TARGET, "", subject))]

    def is_same(one: str, other: str) -> bool:
        """Outside the sandbox, a shorter path is another file."""
        return one == other or (not is_sandbox and (one.endswith(other) or other.endswith(one)))

    is_sandbox, wanted = calls.traits[row] & Trait.SANDBOX_DENIED, places(row)
    others = (other for other in _next_calls(calls, row).tolist() if acts[other] and calls.key[other] != calls.key[row])
    return next((other for other in others if any(starmap(is_same, product(wanted, places(other))))), None)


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
