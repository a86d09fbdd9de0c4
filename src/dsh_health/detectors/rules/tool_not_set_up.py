"""A tool that cannot work until someone gives it a key, money or a service."""

import re
from collections.abc import Iterator

from dsh_health._decoder import Outcome, Trait
from dsh_health.arrays import by_session, combine, commonest
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context
from dsh_health.detectors.rule import Explained, Fault, Precedence, Rule
from dsh_health.detectors.sample import Sample
from dsh_health.score import Points
from dsh_health.tables import Ints

# What is lacking, how an error says so, and how many failures prove it. A service may be down for a moment.
_NEEDS = (
    (
        "balance",
        r"insufficient.{0,12}(?:balance|credit|funds|quota)|(?<!line )\b402\b|payment required"
        r"|(?:out of|no) credits?|billing|quota.{0,20}(?:exceeded|exhausted)|exceeded.{0,30}quota|余额|欠费|额度",
        1,
    ),
    (
        "key",
        r"(?<!line )\b401\b|unauthori[sz]ed|unauthenticated|authentication|not (?:logged|signed) in"
        r"|api.?key|密钥|令牌|鉴权|认证失败|未登录|未授权|(?:invalid|missing|expired)[ _](?:key|token)\W*$"
        r"|(?<!unexpected )(?:key|token|credential)s?(?:\b|_).{0,30}(?:invalid|missing|expired|rejected|revoked"
        r"|not (?:set|valid|accepted|conf))"
        r"|(?:invalid|missing|expired|no|bad)[ _](?:\w+ )?(?:credential|(?:access|auth|search|secret) (?:key|token))",
        1,
    ),
    (
        "service",
        r"not (?:configured|installed|set up)|no (?:\w+ ){0,3}provider|provider.{0,24}(?:missing|unavailable)"
        r"|未配置|未安装",
        1,
    ),
    (
        "service",
        r"ECONNREFUSED|ENOTFOUND|connection refused|(?:not|isn't) (?:running|connected|available|reachable)|unavailable"
        r"|(?:cannot|could not|failed to|unable to) (?:connect|launch|start)|spawn \S+ ENOENT|无法连接|未启动|不可用",
        2,
    ),
)
SHORT_WORD = 5
_MISUSE = "FS_|SEARCH_|INVALID_ARGS|UNKNOWN_TOOL|CODE_RUN|WEB_BLOCKED"


def _detect(context: Context, explained: Explained) -> Iterator[Fault]:
    tables, calls = context.tables, context.tables.calls
    failed = context.judged & (calls.outcome == Outcome.ERROR_RESULT.value)
    failed &= ~tables.where(calls.code, lambda code: bool(re.match(_MISUSE, code)))
    for rows in by_session(calls.session, failed & ~calls.has(Trait.RUNS | Trait.DELEGATES)):
        first, end = calls.session.searchsorted((calls.session[rows[0]], calls.session[rows[0]] + 1))
        worked = set(calls.tool[first:end][calls.outcome[first:end] == Outcome.OK.value].tolist())
        for tool in sorted(set(calls.tool[rows].tolist()) - worked):
            own = rows[calls.tool[rows] == tool]
            if (need := _need(context, own)) and not explained(calls)[own].all():
                yield _describe(context, own, *need)


def _need(context: Context, rows: Ints) -> tuple[str, int] | None:
    """With the row that shows it."""
    tables, calls = context.tables, context.tables.calls
    usual, times = commonest(combine(calls.last_words[rows], calls.code[rows]))
    row = int(rows[usual])
    subject = tables.text(int(calls.subject[row])) or ""
    # One site that wants a login says nothing about the tool that fetched it.
    if subject.startswith("http") and times < max(3, len(rows)):
        return None
    # An error may quote what was asked for, such as a skill named "billing".
    failure = tables.text(int(calls.failure[row])) or ""
    failure = failure.replace(subject, "") if len(subject) > SHORT_WORD else failure
    error = f"{tables.text(int(calls.code[row])) or ''} {failure}"
    needs = (need for need, words, fewest in _NEEDS if len(rows) >= fewest and re.search(words, error, re.IGNORECASE))
    return next(((need, row) for need in needs), None)


def _describe(context: Context, rows: Ints, need: str, shown: int) -> Fault:
    tables, calls = context.tables, context.tables.calls
    tool = tables.excerpt(int(calls.tool[shown]), 60)
    advice = {
        "balance": defer("Top up the account behind `{tool}`, or turn the tool off.", tool=tool),
        "key": defer("Set a valid key for `{tool}` in DSH's settings, or turn the tool off.", tool=tool),
        "service": defer("Install, configure or start the service behind `{tool}`, or turn the tool off.", tool=tool),
    }[need]
    return Fault(
        "warning",
        calls,
        rows,
        message=defer(
            "`{tool}` is not set up, and never worked in {count:call(s)}: {failure}",
            tool=tool,
            count=len(rows),
            failure=context.describe_failure(shown),
        ),
        advice=[advice, defer(" Check what the agent answered without it.")],
        share=len(rows) / int(context.judged_calls[calls.session[shown]]),
        waste=context.call_waste(rows),
    )


def _search(sample: Sample, error: str) -> Sample:
    return sample.step("web_search", f"Error: {error}", queries=["linker flags"], error="WEB_PROVIDER_ERROR")


def _example(sample: Sample) -> Sample:
    """Web search has no valid key."""
    return _search(sample, "HTTP 401: invalid API key").work().reply()


def _lookalike(sample: Sample) -> Sample:
    """It is unavailable once, and then works."""
    return _search(sample, "service unavailable").step("web_search", "1. ld(1)", queries=["ld options"]).reply()


RULE = Rule(
    kind="tool-not-set-up",
    meaning="A tool never works in a session, and its error names a key, a balance or a missing service.",
    points=Points(22, 25, "calls"),
    precedence=Precedence.CAUSE,
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
