"""The decoder agrees with the reference, and with itself, however a valid log is spelled and cut into frames."""

import itertools
import json
import random

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from fixtures.writer import Call, Session, Usage, bash, compress, plain, read, run_code
from tests.support import reference
from tests.support.analysis import alarms, assert_matches_ledger, content, diagnose
from tests.support.samples import VERSIONS, eventful

AWKWARD = ['"', "\\", '\\"', "\\\\", "/", "\n", "\r\n", "\t", "\0", "\u2028", "é", "中", "😀", "\ud800x", "}", "]", ","]
texts = st.lists(st.sampled_from([*AWKWARD, "word ", "a" * 15, "12.5s ", '"usage":{', "0x7f3a9c "]), max_size=12).map(
    "".join
)
values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**53), 2**53) | st.floats(-1e30, 1e30) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts | st.just("type"), inner, max_size=3),
    max_leaves=6,
)
objects = st.dictionaries(texts, values, max_size=3)
usages = st.none() | st.builds(Usage, *[st.integers(0, 10**7)] * 4)
simple_calls = st.one_of(
    st.builds(Call, st.sampled_from(["grep", "mcp__a__b"]), objects, texts, st.booleans(), meta=objects),
    st.builds(bash, texts, texts, st.integers(0, 2)),
    st.builds(read, texts, st.none() | texts),
)
calls = simple_calls | st.lists(simple_calls, max_size=3).map(lambda nested: run_code("go()", *nested))


@st.composite
def sessions(draw):
    session = Session(version=draw(st.sampled_from(VERSIONS)), ranges=draw(st.booleans()), batch=7).run(read("a"))
    place = st.sampled_from(["both", "message", "stream"])
    moves = {
        "step": lambda: session.step(
            *draw(st.lists(calls, max_size=3)), reasoning=draw(texts), usage=draw(usages), usage_in=draw(place)
        ),
        "loop": lambda: session.run(*draw(st.lists(calls, min_size=1, max_size=2)) * 6),
        "fail": lambda: session.fail(usage=draw(usages), retry=draw(st.booleans())),
        "reply": lambda: session.reply(draw(texts)),
        "title": lambda: session.title(draw(texts)),
        "inject": lambda: session.inject("tool-jobs", draw(texts)),
        "compact": lambda: session.compact(error=draw(st.none() | st.just("no")), usage=draw(usages)),
        "prune": lambda: session.prune(0),
        "resume": lambda: session.resume(),
        "fork": lambda: session.reply().fork(session.id + "f"),
    }
    for move in draw(st.lists(st.sampled_from(["step", "step", *moves]), max_size=12)):
        session = moves[move]()
    return session.reply()


def spell(value, rng):
    """`value` as JSON, with keys shuffled, spaces added and characters escaped at random."""
    if isinstance(value, dict):
        members = [f"{spell(key, rng)}:{spell(item, rng)}" for key, item in rng.sample([*value.items()], len(value))]
        text = "{" + (",".join(members) or " ") + "}"
    elif isinstance(value, list):
        text = "[" + (",".join(spell(item, rng) for item in value) or " ") + "]"
    elif isinstance(value, str):
        text = '"' + "".join(escape(character, rng) for character in value) + '"'
    else:
        text = json.dumps(value)
    return rng.choice(["", "", "", " ", "\t \r"]) + text + rng.choice(["", "", "", " "])


def escape(character, rng):
    if rng.random() > 0.04:
        return json.dumps(character, ensure_ascii=False)[1:-1]
    if character == "/":
        return "\\/"
    digits = character.encode("utf-16-be", "surrogatepass").hex()
    digits = rng.choice([digits, digits.upper()])
    return "".join(f"\\u{digits[start : start + 4]}" for start in range(0, len(digits), 4))


def respelled(session, seed):
    rng = random.Random(seed)
    return "".join(spell(row, rng) + "\n" for row in (session.header, *session.rows)).encode(errors="backslashreplace")


def exact(summary):
    """Without what is estimated from the bytes of texts, which depend on their spelling."""
    estimates = ("cause_tokens", "cause_costs", "dearest", "setup_digest", "long_result_surcharge")
    plugins = [(plugin["name"], plugin["events"]) for plugin in summary["plugins"]]
    return {field: value for field, value in content(summary).items() if field not in estimates} | {"plugins": plugins}


@given(sessions())
def test_decoder_reference_and_ledger_agree(session):
    summary, expected = diagnose(session), reference.read(plain(session))
    assert {field: summary[field] for field in expected} == expected
    assert_matches_ledger(summary, session)
    assert summary["damage"] == []


@given(sessions(), st.integers())
def test_key_order_spacing_and_escapes_change_nothing(session, seed):
    log = respelled(session, seed)
    assert reference.read(log) == reference.read(plain(session))
    assert exact(diagnose(log)) == exact(diagnose(session))


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("seed", range(3))
def test_findings_survive_any_spelling(version, seed):
    session = eventful(version=version)
    expected = diagnose(session)
    assert "repeat" in alarms(expected)
    assert exact(diagnose(respelled(session, seed))) == exact(expected)


@given(st.sampled_from([0, 4]), st.lists(st.floats(0, 1), max_size=30), st.booleans(), st.booleans())
def test_frame_boundaries_change_nothing(version, shares, checksum, sized):
    log = plain(eventful(version=version))
    cuts = [0, *sorted(int(share * len(log)) for share in shares), len(log)]
    compressor = zstandard.ZstdCompressor(write_checksum=checksum, write_content_size=sized)
    framed = b"".join(compressor.compress(log[start:end]) for start, end in itertools.pairwise(cuts))
    assert content(diagnose(framed)) == content(diagnose(log))


@pytest.mark.parametrize("encode", [bytes, compress], ids=["plain", "one-frame"])
@pytest.mark.parametrize("power", range(12, 24))
def test_buffer_boundaries_change_nothing(power, encode):
    header, rest = plain(eventful()).split(b"\n", 1)
    expected = content(diagnose(header + b"\n" + rest))
    for shift in (0, 1, 2, 777, 4001):
        padding = b" " * max(0, 2**power - len(header) - shift)
        assert content(diagnose(encode(header + padding + b"\n" + rest))) == expected


@pytest.mark.parametrize("awkward", ["\\", '"', '\\\\"', "😀"])
def test_an_escape_is_read_at_every_place_in_a_vector(awkward):
    session = Session()
    for width in range(70):
        text = "a" * width + awkward
        session.step(bash(text, text, exit=1, meta={text: [text]}), text=text)
    summary = diagnose(session.reply())
    assert_matches_ledger(summary, session)
    assert (summary["nonzero_exits"], summary["damage"]) == (70, [])
