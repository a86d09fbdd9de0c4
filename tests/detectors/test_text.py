"""Text that repeats without end, and text that only looks regular."""

import json
import random

import pytest

from fixtures.writer import Session, bash, write
from tests.support.analysis import alarms, diagnose

rng = random.Random(7)
ENGLISH = [
    "the",
    "cart",
    "total",
    "must",
    "round",
    "tax",
    "before",
    "discount",
    "so",
    "check",
    "each",
    "line",
    "item",
    "again",
    "maybe",
    "I",
    "should",
    "read",
    "test",
]
CHINESE = "我需要再检查一下这个函数的返回值是否正确然后运行测试看看结果可能配置文件有问题"
SHORT_LINES = [
    "OK.",
    "Let me do it.",
    "Now.",
    "Writing.",
    "Go.",
    "I'll run it.",
    "Wait.",
    "Doing it.",
    "Yes.",
    "Right.",
]
SHORT_LINES += ["Here goes.", "Let me write the call."]


def prose(characters):
    return " ".join(rng.choices(ENGLISH, k=characters))[:characters]


def chinese(characters):
    return "".join(rng.choices(CHINESE, k=characters))


CODE = "\n".join(f"    total_{n} = price(items[{n}], {prose(20)!r})" for n in range(80))
DEGENERATE = {
    "period 89": prose(89) * 60,
    "period 409": prose(409) * 30,
    "330,000 characters": prose(211) * 1564,
    "after a sound start": prose(20_000) + prose(150) * 200,
    "before a sound end": prose(150) * 200 + prose(3000),
    "short lines reshuffled": "\n".join(rng.choices(SHORT_LINES, k=900)),
    "short sentences on one line": " ".join(rng.choices(SHORT_LINES, k=900)),
    "one word": "wait " * 3000,
    "chinese": (chinese(88) + "。") * 60,
    "chinese lines reshuffled": "\n\n".join(rng.choices([chinese(n % 5 + 3) + "。" for n in range(12)], k=900)),
    "one character": "Sure" + "!" * 6000,
    "one digit": "The total is 1" + "0" * 3000,
    "an emoji": "Done " + "🎉" * 900,
    "a few signs": prose(700) + "-> " * 900 + prose(700),
    "blank lines": "Next:" + "\n" * 4000,
    "crlf": (prose(100) + "\r\n") * 80,
}
REGULAR = {
    "long prose": prose(200_000),
    "long chinese": chinese(60_000),
    "code quoted twice": f"Before:\n```\n{CODE}\n```\nAfter:\n```\n{CODE}\n```",
    "table": "| Test | Result | Notes |\n|---|---|---|\n"
    + "".join(f"| test_{n} | passed | none |\n" for n in range(300)),
    "padded table": "".join(f"| {n:<40} | {'yes':<60} |\n+{'-' * 42}+{'-' * 62}+\n" for n in range(80)),
    "chinese table": "".join(f"| 第{n}项 | 已通过 | 无需修改 |\n" for n in range(300)),
    "dividers": "".join(f"{'=' * 100}\n{prose(40)}\n{'─' * 100}\n" for _ in range(40)),
    "json": json.dumps([{"id": n, "active": True, "role": "member", "tags": []} for n in range(150)], indent=2),
    "a grid": "\n".join(" ".join(rng.choices("0001", k=30)) for _ in range(90)),
    "a list of zeros": json.dumps([0] * 900),
    "a refrain": "".join(f"{prose(300)}\nThat needs no change.\n" for _ in range(30)),
    "said three times": "Do not deploy this. " * 3,
}


@pytest.mark.parametrize("block", ["text", "reasoning"])
@pytest.mark.parametrize("name", DEGENERATE)
def test_degenerate_text_is_found(name, block):
    session = Session().step(bash("ls"), **{block: DEGENERATE[name]}).reply()
    summary = diagnose(session)
    assert alarms(summary) == ["degenerate-text"]
    finding = summary["findings"][0]
    assert (finding["evidence"], finding["wasted_tokens"] > 0) == (session.seqs("assistant/message")[:1], True)
    assert len(finding["message"]) < 400


@pytest.mark.parametrize("name", REGULAR)
def test_regular_text_is_not(name):
    assert alarms(diagnose(Session().reply(REGULAR[name], reasoning=REGULAR[name]))) == []


def test_what_tools_are_given_and_print_is_not_the_models_prose():
    text = DEGENERATE["period 89"]
    assert alarms(diagnose(Session().prompt(text).run(write("a.txt", text), bash("cat a.txt", text)).reply())) == []


@pytest.mark.parametrize("lead", range(6))
@pytest.mark.parametrize("unit", ["好的", "我需要再检查一下", "好"])
def test_the_excerpt_of_a_flood_holds_whole_characters(unit, lead):
    (finding,) = diagnose(Session().reply("x" * lead + chinese(lead * 7) + unit * 2000))["findings"]
    assert (unit in finding["message"], "\ufffd" in finding["message"]) == (True, False)


def test_no_set_of_shuffled_phrases_is_missed():
    for number in range(100):
        phrases = [f"Now {word} step {number}." for word in ENGLISH[:12]]
        text = "\n".join(random.Random(number).choices(phrases, k=300))
        assert alarms(diagnose(Session().step(text=text).reply())) == ["degenerate-text"], phrases


def test_a_repeated_sentence_with_a_pipe_is_no_table():
    assert alarms(diagnose(Session().step(text="I will run ls | head now\n" * 200).reply())) == ["degenerate-text"]
