"""Cache misses: what counts as one, what it cost, and what came before it."""

import json

import pytest

from fixtures.writer import HOUR, MINUTE, Session, Usage, plain, read
from tests.support.analysis import alarms, diagnose, settings_from

PROMPT = 100_000


def with_misses(before=lambda session, step: None, every=5, steps=20, echo=False, **options):
    """Each prompt is 100 tokens longer than the last."""
    session = Session(**options)
    for step in range(steps):
        misses = step % every == every - 1
        if misses:
            before(session, step)
        cached = 0 if misses or not step else PROMPT + 100 * (step - 1)
        uncached = PROMPT + 100 * step - cached
        session.step(read(f"{step}.py"), usage=Usage(uncached, cached, uncached * echo, 50))
    return session.end()


MISSED = sum(PROMPT + 100 * (step - 1) for step in (4, 9, 14, 19))


def finding(log, **options):
    (found,) = diagnose(log, **options)["findings"]
    return found


def without(session, *, zeros_only):
    def usage(value):
        if "inputTokens" not in value:
            return value
        return {k: v for k, v in value.items() if not k.startswith("cache") or (zeros_only and v)}

    return "".join(
        json.dumps(json.loads(line, object_hook=usage)) + "\n" for line in plain(session).splitlines()
    ).encode()


@pytest.mark.parametrize("version", [0, 4])
def test_one_request_in_five_is_most_of_the_cost(version):
    found = finding(with_misses(version=version))
    assert (found["severity"], found["wasted_tokens"], len(found["evidence"])) == ("warning", MISSED, 4)
    assert found["wasted_cost"] == pytest.approx(MISSED * (0.15 - 0.003) / 1e6)


@pytest.mark.parametrize(
    "log",
    [
        with_misses(provider="relay", model="house-model"),
        with_misses(provider="relay", echo=True),
        without(with_misses(provider="relay"), zeros_only=True),
    ],
    ids=["no price", "input reported twice", "zeros left out"],
)
def test_misses_are_found_however_they_are_reported(log):
    found = finding(log)
    assert (found["severity"], found["wasted_tokens"]) == ("warning", MISSED)


def test_a_provider_that_reports_no_cache_has_not_missed():
    assert diagnose(without(with_misses(every=1, provider="relay"), zeros_only=False))["findings"] == []


def test_misses_that_cost_nothing_raise_nothing():
    assert diagnose(with_misses(provider="ollama"))["findings"] == []
    flat = settings_from('[providers.plan]\nbilling = "flat"')
    assert diagnose(with_misses(provider="plan"), settings=flat)["findings"] == []


def test_misses_that_are_a_small_part_of_the_cost_only_inform():
    settings = settings_from("[prices.deepseek-flash]\ninput = 1\ncache_read = 0.9\noutput = 1")
    assert finding(with_misses(), settings=settings)["severity"] == "info"


def test_one_miss_after_a_night_only_informs():
    assert finding(with_misses(lambda session, _: session.wait(9 * HOUR), steps=6))["severity"] == "info"


def test_a_compaction_empties_the_cache_by_design():
    assert "token-cost" not in alarms(diagnose(with_misses(lambda session, _: session.compact())))


def header(**changes):
    def announce(session, step):
        tools = [{"name": name, "description": "", "parameters": {}} for name in session.tools]
        changed = {key: change(step) for key, change in changes.items()}
        config = {"provider": session.provider, "model": session.model}
        session.event("request/header", {"header": {"config": config, "tools": tools} | changed, "reason": "change"})

    return announce


def switch_model(session, step):
    session.model = ("deepseek-v4-pro", "deepseek-flash")[step % 2]


def system_message(session, step):
    session.event(
        "system/message", {"message": {"content": [{"type": "text", "text": f"v{step}"}]}}, surfaceOp="append"
    )


@pytest.mark.parametrize(
    ("before", "words"),
    [
        (header(tools=lambda step: [{"name": f"mcp__{step:02}"}]), "changed tools (4)"),
        (header(system=lambda step: f"It is {step:02} o'clock."), "a changed system prompt (4)"),
        (system_message, "a changed system prompt (4)"),
        (header(), "The log shows no change"),
        (switch_model, "a change of model or provider (4)"),
        (lambda session, _: session.inject("agent-instructions", "Use tabs."), "changed instructions or skills (4)"),
        (lambda session, _: session.inject("memory", "You like tabs."), "an injection by `memory` (4)"),
        (lambda session, _: session.wait(10 * MINUTE), "a pause of 5 minutes or more (4)"),
        (lambda session, _: session.wait(2 * HOUR), "a pause of an hour or more (4)"),
    ],
)
def test_what_came_before(before, words):
    assert words in finding(with_misses(before))["message"]
