"""`dsh-health setups` and `compare`, on logs that already exist."""

import csv
import hashlib
import json
import random
import shutil
from xml.etree import ElementTree

import pytest
import zstandard

from dsh_health.base.errors import HealthError
from dsh_health.base.settings import Settings
from dsh_health.compare.comparison import Sample, compare
from dsh_health.compare.outcomes import read_outcomes
from dsh_health.compare.runs import Run, families
from dsh_health.compare.setups import group_by_setup
from dsh_health.queries import activity
from dsh_health.scanning.family import Kin, children_of
from dsh_health.scanning.scan import scan
from dsh_health.stores import discover
from dsh_health.views.comparison_view import measure_row
from fixtures.writer import DAY, HOUR, MINUTE, START, Session, bash, read, write_log
from tests.support.cli import dsh_health, dsh_health_json
from tests.support.paths import CORPUS, needs_corpus

LOOP = [bash("pytest", "1 failed", exit=1)] * 8
UTC = {"TZ": "UTC"}


def work(session, number=0, *, loops=False):
    files = [read(f"{name}.py", f"text of {name}") for name in range(2 + number % 5)]
    return session.prompt().run(*files, *LOOP * loops).reply()


def write_side(root, count=30, *, loops=False, at=START, rules=None, prefix=None, **options):
    for number in range(count):
        session = Session(f"{prefix or root.name}-{number}", created_at=at + number * MINUTE, **options)
        if rules:
            change = {"action": "set", "path": "AGENTS.md", "digest": hashlib.sha1(rules.encode()).hexdigest()}
            session.inject("agent-instructions", rules, form="instructions", baseline=True, changes=[change])
        write_log(work(session, number, loops=loops), root)
    return root


def measure(result, name):
    return next(measure for measure in result["measures"] if measure["name"] == name)


def test_two_roots(tmp_path):
    good, same, bad = (write_side(tmp_path / name, loops=name == "bad") for name in ("good", "same", "bad"))
    done = dsh_health("compare", good, bad)
    assert done.returncode == 2
    assert "observational" in done.stdout
    assert done.stdout.endswith("Verdict: regressed\n")
    assert dsh_health("compare", bad, good).returncode == 0
    assert dsh_health_json("compare", bad, good)["verdict"] == "improved"
    result = dsh_health_json("compare", good, same)
    assert (result["verdict"], result["design"], result["setup_changes"]) == (
        "no-clear-difference",
        "observational",
        [],
    )


def test_a_few_sessions_are_not_enough(tmp_path):
    done = dsh_health("compare", write_side(tmp_path / "a", 2), write_side(tmp_path / "b", 2, loops=True))
    assert done.returncode == 0
    assert "A verdict needs about" in done.stdout
    assert done.stdout.endswith("Verdict: not enough data\n")


def test_peak_hours_and_a_new_tariff_are_no_regression(tmp_path):
    cheap, peak = write_side(tmp_path / "july", at=START - 90 * DAY), write_side(tmp_path / "peak", at=START - 5 * HOUR)
    billed = [dsh_health_json("scan", "--root", root)["totals"]["cost"]["amount"] for root in (cheap, peak)]
    assert billed[1] > 2 * billed[0]
    result = dsh_health_json("compare", cheap, peak)
    assert result["verdict"] == "no-clear-difference"
    assert [result[side]["cost"] for side in ("before", "after")] == pytest.approx([billed[1] / 2] * 2)


def test_a_model_with_no_price_is_not_a_saving(tmp_path):
    result = dsh_health_json("compare", write_side(tmp_path / "a"), write_side(tmp_path / "b", model="mystery"))
    assert result["verdict"] == "no-clear-difference"
    assert result["after"]["cost"] is None
    assert "mystery" in result["notes"][0]
    assert result["setup_changes"] == [
        {"section": "agent", "name": "model", "before": "deepseek-flash", "after": "mystery"}
    ]


def test_a_cost_through_a_reseller_is_marked_as_an_estimate(tmp_path):
    own, resold = write_side(tmp_path / "a", 2), write_side(tmp_path / "b", 2, provider="some-reseller")
    assert "~$" not in dsh_health("compare", own, own).stdout + dsh_health("setups", "--root", own).stdout
    assert "~$" in dsh_health("compare", own, resold).stdout
    assert "~$" in dsh_health("setups", "--root", resold).stdout


def test_subagents_are_part_of_their_session_and_no_samples(tmp_path):
    """Counted one by one, forty looping helpers of a single session would be a clear regression."""
    before, after = write_side(tmp_path / "a"), write_side(tmp_path / "b", 29)
    parent = Session("parent").prompt()
    helpers = [parent.spawn(f"helper-{number}") for number in range(39)]
    helpers.append(helpers[0].spawn("helpers-helper"))
    for session in (parent.reply(), *(work(helper, loops=True) for helper in helpers)):
        write_log(session, after)
    write_log(Session("blank"), after)
    result = dsh_health_json("compare", before, after)
    assert (result["verdict"], result["after"]["runs"]) == ("no-clear-difference", 30)
    assert measure(result, "loops")["after"] == pytest.approx(1 / 30)
    assert result["after"]["tokens"] == sum(dsh_health_json("scan", "--root", after)["totals"]["tokens"].values())
    assert "1 blank session" in result["notes"][0]


def test_setups_and_periods(tmp_path):
    root = tmp_path / "sessions"
    write_side(root, rules="Old", prefix="old", loops=True)
    write_side(root, rules="New", prefix="new", at=START + 2 * DAY)
    write_side(root, 3, rules="New", prefix="pro", at=START + 5 * DAY, model="deepseek-v4-pro")
    pro, new, old = dsh_health_json("setups", "--root", root)["setups"]
    assert [(len(s["sessions"]), s["looped"]) for s in (old, new, pro)] == [(30, 30), (30, 0), (3, 0)]
    assert (old["previous"], new["previous"], pro["previous"]) == (None, old["id"], new["id"])
    listing = dsh_health("setups", "--root", root).stdout
    assert f"since {old['id']}: instructions AGENTS.md changed" in listing
    assert f"dsh-health compare {new['id']} {pro['id']}" in listing
    for sides in ((old["id"], new["id"][:5]), ("..2026-10-15", "2026-10-16..2026-10-17"), ("2026-10-14", "2026-10-16")):
        result = dsh_health_json("compare", *sides, "--root", root, env=UTC)
        assert (result["verdict"], result["before"]["runs"], result["after"]["runs"]) == ("improved", 30, 30)
        assert [change["name"] for change in result["setup_changes"]] == ["AGENTS.md"]


@pytest.mark.parametrize(
    ("sides", "cause"),
    [
        (("..2026-10-14", "2026-10-14.."), "overlap"),
        (("2020-01-01", "2026-10-14"), "no sessions"),
        (("2026-13-01..", "2026-10-14"), "not a time"),
        (("abc123", "2026-10-14"), "dsh-health setups"),
        (("no/such/folder", "2026-10-14"), "folder"),
    ],
)
def test_sides_that_cannot_be_compared(tmp_path, sides, cause):
    done = dsh_health("compare", *sides, "--root", write_side(tmp_path / "a", 2), env=UTC)
    assert done.returncode == 1
    assert cause in done.stderr


def test_an_unreadable_log_is_named(tmp_path):
    before, after = write_side(tmp_path / "a", 3), write_side(tmp_path / "b", 3)
    next(after.rglob("*.zstd")).write_bytes(b"not a log")
    result = dsh_health_json("compare", before, after)
    assert result["after"]["runs"] == 2
    assert "1 unreadable log" in result["notes"][0]


def test_an_outcome_may_name_any_folder_that_holds_only_its_run(tmp_path):
    rows = [(f"{side}/cart-{number}", "cart", int(side == "new")) for side in ("old", "new") for number in range(2)]
    for folder, _, _ in rows:
        write_side(tmp_path / folder / "sessions", 1, prefix=folder.replace("/", "-"))
    table = outcomes_file(tmp_path / "results.csv", [*rows, ("third", "cart", 1)])
    write_side(tmp_path / "third", 1)
    result = dsh_health_json("compare", tmp_path / "old", tmp_path / "new", "--outcomes", table)
    assert [(result[side]["runs"], result["measures"][0][side]) for side in ("before", "after")] == [(2, 0), (2, 1)]
    assert "1 outcome of other sessions" in result["notes"][0]


def outcomes_file(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("session", "case", "passed"), *rows])
    return path


def test_outcomes_pair_the_runs_by_case(tmp_path):
    before, after = write_side(tmp_path / "a", 42), write_side(tmp_path / "b", 40)
    names = ["<img src=x onerror=alert(1)>|\x1b[2J", *(f"case-{number}" for number in range(1, 9))]
    rows = [(f"a-{n}", names[n // 5], 1) for n in range(41)] + [(f"b-{n}", names[n // 5], n >= 15) for n in range(40)]
    arguments = ("compare", before, after, "--outcomes", outcomes_file(tmp_path / "o.csv", rows))
    result = dsh_health_json(*arguments)
    assert (result["verdict"], result["design"], result["before"]["runs"]) == ("regressed", "paired", 40)
    assert [case["case"] for case in result["cases"] if case["flipped"] == "regressed"] == names[:3]
    assert [note.rpartition(": ")[2] for note in result["notes"]] == ["a-41", "case-8"]
    text, markdown, page, junit = (
        dsh_health(*arguments, "--format", f).stdout for f in ("text", "md", "html", "junit")
    )
    assert "observational" not in text
    assert "\x1b" not in text
    assert "<img" not in markdown + page
    assert len(ElementTree.fromstring(junit).findall(".//failure")) == 5


def test_a_row_with_no_log_is_a_failed_run_of_the_side_that_holds_its_path(tmp_path):
    rows = [(f"{side}/task-{number}", f"task-{number}", 1) for side in ("old", "new") for number in range(12)]
    for folder, _, _ in rows[:16]:
        write_side(tmp_path / folder, 1, prefix=folder.replace("/", "-"))
    (tmp_path / "new/task-4").mkdir()
    next((tmp_path / "new/task-3").rglob("*.zstd")).write_bytes(b"not a log")
    arguments = ("compare", tmp_path / "old", tmp_path / "new", "--outcomes")
    table = outcomes_file(tmp_path / "o.csv", [*rows, rows[-1]])
    result = dsh_health_json(*arguments, table)
    assert (result["verdict"], result["after"]["runs"], result["measures"][0]["after"]) == ("regressed", 12, 0.25)
    assert result["notes"][0].startswith(f"Counted as failed for {tmp_path / 'new'}, 9 runs with no log: new/task-3")


def test_a_row_whose_side_cannot_be_told_is_an_error_unless_a_filter_left_it_out(tmp_path):
    sides = write_side(tmp_path / "a", 2), write_side(tmp_path / "b", 2)
    write_side(sides[1], 1, prefix="early", at=START - 9 * DAY)
    rows = [(name, "cart", 1) for name in ("a-0", "b-0", "early-0")]
    table = outcomes_file(tmp_path / "o.csv", rows)
    result = dsh_health_json("compare", *sides, "--outcomes", table, "--since", "2026-10-10")
    assert (result["after"]["runs"], result["measures"][0]["after"]) == (1, 1)
    for name in ("b-crashed", "../elsewhere/run", "no\0path"):
        done = dsh_health("compare", *sides, "--outcomes", outcomes_file(sides[1] / "o.csv", [*rows, (name, "a", 0)]))
        assert (done.returncode, "row 5" in done.stderr, "which side" in done.stderr) == (1, True, True)


def tallied(*tallies):
    return [Run([], f"case-{at}", n < passed) for at, (passed, runs) in enumerate(tallies) for n in range(runs)]


def test_only_a_flip_beyond_chance_is_listed():
    before, after = tallied((3, 5), (5, 5), (1, 1), (0, 3)), tallied((2, 5), (1, 5), (0, 1), (3, 3))
    cases = compare(Sample("a", before), Sample("b", after), "paired", Settings())["cases"]
    assert [case["flipped"] for case in cases] == [None, "regressed", None, "fixed"]


def test_all_runs_passing_is_100_percent_however_they_are_weighted():
    for seed in range(20):
        sides = [tallied(*[(n, n) for n in random.Random(seed + at).choices(range(1, 8), k=11)]) for at in (0, 99)]
        result = compare(Sample("a", sides[0]), Sample("b", sides[1]), "paired", Settings())
        assert measure_row(result["measures"][0], result)[1:3] == ["100%", "100%"]


@pytest.mark.parametrize(
    ("before", "after", "verdict"), [(0, 1, "regressed"), (9, 10, None), (1, 0, None), (20, 0, "improved")]
)
def test_a_rule_that_is_newly_broken_is_worse_and_other_changes_must_be_clear(before, after, verdict):
    sides = [Sample("a", [Run([], "a", True, {"r": n < broke}) for n in range(20)]) for broke in (before, after)]
    result = compare(*sides, "trials", Settings(), rule_texts={"r": "never push"})
    assert result["verdict"] == (verdict or "no-clear-difference")


def test_one_outcome_serves_both_copies_of_a_session(tmp_path):
    before = write_side(tmp_path / "a", 1)
    outcomes = outcomes_file(tmp_path / "o.csv", [("a-0", "cart", 1)])
    result = dsh_health_json("compare", before, shutil.copytree(before, tmp_path / "b"), "--outcomes", outcomes)
    assert (result["before"]["runs"], result["after"]["runs"]) == (1, 1)
    assert "On both sides" in result["notes"][0]


def test_ids_that_both_sides_use_need_paths(tmp_path):
    sides = write_side(tmp_path / "a", 1, prefix="run"), write_side(tmp_path / "b", 1, prefix="run", at=START + DAY)
    done = dsh_health("compare", *sides, "--outcomes", outcomes_file(tmp_path / "o.csv", [("run-0", "cart", 1)]))
    assert done.returncode == 1
    assert "row 2: run-0 names 2 different sessions" in done.stderr
    folders = [next(side.glob("*/run-0")).relative_to(tmp_path) for side in sides]
    rows = [(folders[0], "cart", 0), (folders[1], "cart", 1)]
    result = dsh_health_json("compare", *sides, "--outcomes", outcomes_file(tmp_path / "o.csv", rows))
    assert [result["cases"][0][side]["passed"] for side in ("before", "after")] == [0, 1]
    done = dsh_health(
        "compare", *sides, "--outcomes", outcomes_file(tmp_path / "o.csv", [*rows, (folders[1], "cart", 0)])
    )
    assert "row 4: it contradicts row 3" in done.stderr


@pytest.mark.parametrize(
    "content",
    [
        "session,case,passed\ns1,购物车,1\ns2,b c,0\n",
        "\ufeffResults;;\r\n\r\nPassed;Session ID;Case\r\nTRUE;s1;购物车\r\n;;\r\n0,0;s2;b c\r\n",
        'id\tnote\ttask\tpassed\ns1\t"two\nlines"\t购物车\tyes\nid\tnote\ttask\tpassed\ns2\t\tb c\tfail',
        'session, case, passed\n s1 , "购物车", 1.0\ns2, b c, No,\n',
        '{"session": "s1", "case": "购物车", "passed": true}\r\n\n{"passed": 0, "session": "s2", "case": "b c"}',
        '[{"session": "s1", "case": "购物车", "passed": true},\n{"session": "s2", "case": "b c", "passed": false}]',
    ],
)
def test_outcomes_as_people_save_them(tmp_path, content):
    (tmp_path / "o").write_bytes(content.encode())
    assert [outcome[1:4] for outcome in read_outcomes(tmp_path / "o")] == [("s1", "购物车", True), ("s2", "b c", False)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"session,case\ns1,a\n", "columns named session, case and passed"),
        (b"session,case,passed\n", "no outcomes"),
        (b"session,case,passed\ns1,a,0.5\n", "row 2: passed is '0.5'"),
        (b"session,case,passed\ns1,,1\n", "row 2: the session or the case is missing"),
        (b"session,case,passed\ns1,a,1,0\n", "row 2: more cells"),
        (b'{"session": "s1", "case": "a", "passed": 1}\n{"sess', "row 2: not a whole JSON object"),
        ("session,case,passed\ns1,车,1".encode("gbk"), "not UTF-8"),
    ],
)
def test_bad_outcomes_are_named_with_their_cause(tmp_path, content, cause):
    (tmp_path / "o.csv").write_bytes(content)
    with pytest.raises(HealthError, match=rf"o\.csv.*{cause}"):
        read_outcomes(tmp_path / "o.csv")


@needs_corpus
@pytest.mark.slow
def test_random_halves_of_real_runs_show_no_clear_difference():
    sessions = sorted(scan(discover([CORPUS / "real-runs"]), Settings()).sessions, key=lambda session: session["id"])
    runs, verdicts = [Run(family) for family in families(sessions)], []
    for seed in range(100):
        shuffled = random.Random(seed).sample(runs, len(runs))
        halves = Sample("a", shuffled[::2]), Sample("b", shuffled[1::2])
        verdicts.append(compare(*halves, "observational", Settings())["verdict"])
    assert verdicts.count("no-clear-difference") >= 95


def with_a_loop(log):
    """The log's text with one more turn, which runs a failing command eight times."""
    with zstandard.ZstdDecompressor().stream_reader(log.open("rb"), read_across_frames=True) as stream:
        lines = stream.read().splitlines()
    last = json.loads(lines[-1])
    more = Session(created_at=last["time"])
    more.seq, more.turn = last["seq"] + 1, sum(line.startswith(b'{"type":"turn/start"') for line in lines)
    return b"\n".join([*lines, *(json.dumps(row).encode() for row in more.prompt().run(*LOOP).reply().rows), b""])


@needs_corpus
@pytest.mark.slow
def test_a_half_of_real_runs_with_loops_added_is_a_regression(tmp_path):
    logs = sorted((CORPUS / "real-runs").rglob("session*.zstd"))
    random.Random(0).shuffle(logs)
    for number, log in enumerate(logs):
        folder = tmp_path / "ab"[number % 2] / log.parent.name
        folder.mkdir(parents=True)
        shutil.copyfile(log, folder / log.name)
    # The loops go to the half that has fewer, so that no luck in the split can pass for the regression.
    loops = measure(dsh_health_json("compare", tmp_path / "a", tmp_path / "b"), "loops")
    kept, spoilt = (tmp_path / side for side in ("ab" if loops["after"] < loops["before"] else "ba"))
    for log in sorted(spoilt.glob("*/*.zstd"))[::3]:
        log.write_bytes(zstandard.compress(with_a_loop(log)))
    result = dsh_health_json("compare", kept, spoilt)
    assert (result["verdict"], measure(result, "loops")["direction"]) == ("regressed", "worse")


def test_setups_read_one_log_each_and_then_none(tmp_path, monkeypatch):
    for rules in ("old", "new"):
        write_side(tmp_path / "logs", 5, rules=rules, prefix=rules)
    runs, counts = families(scan(discover([tmp_path / "logs"]), Settings()).sessions), []
    real = activity.read_activity
    monkeypatch.setattr(
        activity, "read_activity", lambda logs, *a, **k: counts.append(len(logs)) or real(logs, *a, **k)
    )
    first, _ = group_by_setup(runs, Settings(), cache=True)
    assert [len(group.runs) for group in first] == [5, 5]
    assert group_by_setup(runs, Settings(), cache=True) == (first, [])
    assert counts == [2]


def test_a_subagent_joins_the_latest_earlier_namesake_of_its_parent():
    count = 20_000  # comparing each with all would take minutes
    parents = [Kin("main", None, f"/runs/{n}.jsonl", 10 * n) for n in range(count)]
    children = [Kin("helper", "main", f"/runs/{n}-helper.jsonl", 10 * n + 5) for n in range(count)]
    assert children_of(parents + children) == {n: [count + n] for n in range(count)}
