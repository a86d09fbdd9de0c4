"""The start, counts and order in each finding agree with a plain reading of the log."""

import json
import random
import re
from collections import Counter
from pathlib import Path

import pytest

from dsh_health.summary import LOOP_KINDS
from fixtures.writer import Session, bash, edit, read
from tests.support import reference
from tests.support.analysis import by_id, diagnose, scan_of, stored
from tests.support.corpora import real_runs, scripted
from tests.support.lookalikes import LOOKALIKES
from tests.support.loops import LOOPS, perform
from tests.support.paths import needs_corpus
from tests.support.samples import explore

CALLS = ("tool/call", "tool/code-dispatch-start", "tool/ptc-dispatch-start")
UNTELLING = ("description", "justification", "timeoutMs")


class Log:
    def __init__(self, path):
        header, *rows = map(json.loads, reference.text_of(Path(path).read_bytes()).splitlines())
        self.rows = [row for row in reference.own_rows(header, rows) if "seq" in row]
        self.by_seq = {row["seq"]: row for row in self.rows}
        self.calls = self.of(*CALLS)
        self.places, place = {}, {}
        for row in self.rows:
            place = place | {name: row["data"][name] for name in ("turn", "step") if row["data"].get(name)}
            self.places[row["seq"]] = place.get("turn"), place.get("step")

    def of(self, *types):
        return [row for row in self.rows if row["type"] in types]

    def calls_within(self, evidence):
        return [call for call in self.calls if evidence[0]["seq"] <= call["seq"] <= evidence[-1]["seq"]]

    def result(self, call):
        later = (row["data"] for row in self.rows if row["seq"] > call["seq"])
        if call["type"] != "tool/call":
            result = next(data for data in later if data.get("subCallId") == call["data"]["subCallId"])
        else:
            messages = (data["message"] for data in later if "message" in data)
            result = next(each for each in messages if each["source"].get("callId") == call["data"]["callId"])
        return {field: result.get(field) for field in ("content", "isError")}

    def failed(self, call):
        signs = r'"isError": true|\[exit code: [1-9]|\[timed out|background job|\] Error [1-9]'
        return bool(re.search(signs, json.dumps(self.result(call))))


def parsed(call):
    arguments = call["data"]["arguments"]
    try:
        return json.loads(arguments) if isinstance(arguments, str) else arguments
    except ValueError:
        return {"text": arguments}


def identity(call):
    telling = {name: value for name, value in parsed(call).items() if name not in UNTELLING}
    return call["data"]["name"], " ".join(re.sub(r"# attempt \d", "", json.dumps(telling, sort_keys=True)).split())


def assert_describes(shown, call):
    tool, _, subject = shown.partition(" ")
    assert tool == call["data"]["name"]
    spellings = str(call["data"]["arguments"]) + json.dumps(parsed(call), ensure_ascii=False)
    assert all(word in spellings for word in re.findall(r"\w+", subject)), (shown, call)


def one_call(log, evidence, call, times):
    assert_describes(call, evidence[0])
    same = [each for each in log.calls_within(evidence) if identity(each) == identity(evidence[0])]
    assert len({identity(each) for each in evidence}) == 1
    assert min(times, 50) == len(evidence)
    assert times <= len(same)  # the others got another result
    if len({re.sub(r'"toolCallId": "[^"]*"', "", json.dumps(log.result(each))) for each in same}) == 1:
        assert times == len(same)


def cycle(log, evidence, period, rounds, shown):
    assert (len(evidence), rounds > 1) == (min(period * rounds, 50), True)
    calls = [identity(call) for call in evidence[:49]]
    assert calls[period:] == calls[:-period]
    for each, call in zip(re.findall(r"`(.*?)`(?: →|$)", shown), evidence[: min(period, 5)], strict=True):
        assert_describes(each, call)


def old_answers(log, evidence, count, span, call, times):
    assert (min(count, 50), span) == (len(evidence), len(log.calls_within(evidence)))
    for each in evidence:
        assert identity(each) in {identity(earlier) for earlier in log.calls if earlier["seq"] < each["seq"]}
    ((usual, most),) = Counter(map(identity, evidence)).most_common(1)
    if count == len(evidence):  # a long episode keeps only a part
        assert most == times
        assert_describes(call, next(each for each in evidence if identity(each) == usual))


def variants(log, evidence, count, call):
    assert (count, len({each["data"]["name"] for each in evidence})) == (len(evidence), 1)
    assert_describes(call, evidence[0])


def failed_variants(log, evidence, count, call):
    variants(log, evidence, count, call)
    assert all(map(log.failed, evidence))


def failed_calls(log, evidence, count, total):
    assert (count, total) == (len(evidence), len(log.calls))
    assert all(map(log.failed, evidence))


def retries(log, evidence, count, total):
    assert count == len(evidence) == len(log.of("llm/retry"))
    assert total == len(log.of("step/start")) + count


def compactions(log, evidence, count, total):
    ends = log.of("compaction/end")
    assert (count, total) == (sum("error" in end["data"] for end in ends), len(ends))


def turn_end(log, evidence, turn, step):
    assert (evidence[-1]["type"], log.places[evidence[-1]["seq"]]) == ("turn/end", (turn, step))


def last_event(log, evidence, turn, step):
    assert (evidence, log.places[log.rows[-1]["seq"]]) == (log.rows[-1:], (turn, step))


def flood(log, evidence, turn, step, times, sample):
    (reply,) = (row for row in evidence if log.places[row["seq"]] == (turn, step))
    text = " ".join(" ".join(block.get("text", "") for block in reply["data"]["message"]["content"]).split())
    assert times == pytest.approx(text.count(sample.rstrip("…")[:30]), rel=0.2)


def replies(log, evidence, count):
    assert min(count, 50) == len(evidence)


WHERE = r"turn (\d+), step (\d+)"
# The wording of each claim, and its check. A finding whose wording is not here is only checked for its place.
CLAIMS = {
    r"^`(.*)` (?:ran|failed the same way|tried the same change|failed) (\d+) times(?! for)": one_call,
    r"^A cycle of (\d+) calls ran (\d+) times.*?: (.*)": cycle,
    r"^(\d+) of (\d+) calls from .*; `(.*)` makes (\d+) of": old_answers,
    r"^(\d+) variants of `(.*)` failed": failed_variants,
    r"^(\d+) (?:variants of|guesses at .*|commands in a row .*) `(.*)`(?: got|\.$)": variants,
    r"^(\d+) of (\d+) calls? (?:failed|timed out)": failed_calls,
    r"^(\d+) of (\d+) model requests? failed": retries,
    r"^(\d+) of (\d+) compactions? failed": compactions,
    rf"^(?:The turn failed|A reply was cut short|The output limit|DSH stopped).*? at {WHERE}": turn_end,
    rf"^The last turn never ended.*? at {WHERE}": last_event,
    rf"at {WHERE} repeats itself about (\d+) times.*?“(.*)”": flood,
    r"cache missed in (\d+) requests": replies,
    r"^(\d+) reads such as": replies,
}


def check(summary):
    """Returns the kinds of the findings whose claims were checked."""
    log, checked = summary["findings"] and Log(summary["path"]), []
    for finding in summary["findings"]:
        seqs, message = finding["evidence"], re.sub(r"(?<=\d),(?=\d{3}\b)", "", finding["message"])
        assert seqs == sorted(set(seqs)), message
        evidence = [log.by_seq[seq] for seq in seqs]
        if evidence[0]["type"] in CALLS:
            assert (finding["turn"], finding["step"]) == log.places[seqs[0]], message
        if start := re.search(f"from {WHERE}", message):
            assert tuple(map(int, start.groups())) == log.places[seqs[0]], message
        for wording, verify in CLAIMS.items():
            if claim := re.search(wording, message):
                verify(log, evidence, *(int(part) if part.isdigit() else part for part in claim.groups()))
                checked.append(finding["kind"])
                break
        else:
            assert finding["kind"] not in LOOP_KINDS, f"no check for: {message}"
    return checked


@needs_corpus
@pytest.mark.parametrize("home", ["v0", "v0-ranges", "v3", "v4"])
def test_findings_in_scripted_sessions(home):
    checked = {kind for _, summary in scripted(home) for kind in check(summary)}
    assert checked >= {label for record, _ in scripted(home) for label in record["labels"]}


@needs_corpus
@pytest.mark.slow
def test_findings_in_real_runs():
    checked = {kind for _, summary in real_runs() for kind in check(summary)}
    assert checked >= {"repeat", "stuck", "interrupted"}


@pytest.mark.parametrize("name", LOOPS)
def test_findings_in_made_up_loops(name):
    assert check(diagnose(explore(perform(explore(Session(), 12), LOOPS[name][1]), 3, first=12).reply()))


def jumble(seed):
    """Pieces of loops and of healthy work, in turns that begin and end in every way."""
    rng, session = random.Random(seed), Session(f"s{seed}")
    pieces = [*(calls for _, calls in LOOPS.values()), *LOOKALIKES.values()]
    pieces = [calls for calls in pieces if not any(getattr(call, "nested", ()) for call in calls)]
    for _ in range(rng.randrange(5)):
        session.wait(rng.choice([0, 2000, 600_000])).prompt("Go on.", rng.choice(["user", "user", "agent-message"]))
        calls = [call for piece in rng.sample(pieces, 3) for call in piece[: rng.randrange(12)]] * rng.randint(1, 2)
        perform(session, [call for call in calls if rng.random() < 0.9]).reply()
    return session


@pytest.mark.slow
def test_findings_in_jumbled_sessions_owe_nothing_to_their_neighbours():
    paths = [stored(jumble(seed)) for seed in range(90, 260)]
    together = by_id(scan_of(*paths))
    checked = set()
    for alone in map(diagnose, paths):
        assert together[alone["id"]]["findings"] == alone["findings"]
        checked.update(check(alone))
    assert checked >= LOOP_KINDS


def test_a_repeat_starts_at_its_own_first_run_whatever_came_before():
    looks = [read(f"{name}.py", name) for name in "abc"]
    session = Session().run(*looks, *looks, *[read("d.py", "d")] * 20).reply()
    (finding,) = diagnose(session)["findings"]
    assert finding["message"] == "`read d.py` ran 20 times with the same result, from turn 1, step 7."
    assert finding["evidence"] == session.seqs("tool/call")[6:]


@pytest.mark.parametrize("second_failure", ["1 failed", "2 failed"])
def test_a_cycle_is_shown_whole_and_in_order(second_failure):
    there = [edit("a.py", "1", "2"), bash("pytest", "1 failed", exit=1)]
    back = [edit("a.py", "2", "1"), bash("pytest", second_failure, exit=1)]
    (finding,) = diagnose(Session().run(*(there + back) * 4, *there).reply())["findings"]
    assert finding["message"] == (
        "A cycle of 4 calls ran 4 times with the same results, from turn 1, step 1: "
        "`edit a.py` → `bash pytest` → `edit a.py` → `bash pytest`"
    )


def test_one_odd_answer_does_not_end_a_cycle_or_pass_for_recovery():
    looks = [bash(f"grep -l {word} *.py", f"{word}.py") for word in ("tax", "cart", "total", "price", "order")]
    odd = bash("grep -l price *.py", "interrupted")
    session = Session().run(*looks * 3, *looks[:4], odd, looks[4], *looks).reply()
    summary = diagnose(session)
    assert "ran 5 times" in summary["findings"][0]["message"]
    assert [adjustment["points"] < 0 for adjustment in summary["adjustments"]] == [True]


def test_a_session_that_loops_to_its_end_has_not_recovered():
    session = explore(Session().run(*[bash("make", "no", exit=2)] * 7), 30).run(*[read("a.py")] * 7).reply()
    assert [adjustment["points"] < 0 for adjustment in diagnose(session)["adjustments"]] == [True, True]
