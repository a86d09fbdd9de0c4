import csv
import io
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from fixtures.writer import DAY, START, Session, Usage, frames, write_log, write_sqlite
from tests.cli.terminal import cells
from tests.support.cli import dsh_health, dsh_health_json
from tests.support.paths import DEMO_HOME
from tests.support.samples import explore, healthy, looping

PRICES = '[prices."house-model"]\ninput = 1\ncache_read = 1\noutput = 1\n'


@pytest.fixture(autouse=True)
def _home_is_here(monkeypatch):
    monkeypatch.setenv("DSH_HOME", str(Path.cwd()))
    monkeypatch.setenv("TZ", "UTC")


def store(*sessions):
    return [write_log(session, "sessions") for session in sessions]


def ids(*arguments, **options):
    return [session["id"] for session in dsh_health_json("scan", *arguments, **options)["sessions"]]


def spending(id, tokens, **options):
    return Session(id, **options).prompt().reply(usage=Usage(input=tokens))


def spoil_a_log():
    path = Path("sessions/--x--/bad/session.v4.jsonl.zstd")
    path.parent.mkdir(parents=True)
    path.write_bytes(b"not a log")
    return path


def test_json_has_the_fields_of_the_contract():
    store(looping())
    document = dsh_health_json("scan")
    assert (document["schema"], document["unreadable"]) == (1, [])
    (session,) = document["sessions"]
    fields = "id path models title cwd parent format created_at updated_at score turns steps tool_calls tool_errors"
    assert {*fields.split(), "nonzero_exits", "tokens", "cost", "findings", "damage"} <= session.keys()
    assert {"kind", "severity", "message", "advice", "evidence", "wasted_tokens", "wasted_cost"} <= session["findings"][
        0
    ].keys()


def test_each_order():
    store(
        looping("sick", created_at=START),
        spending("large", 9_000_000, created_at=START + DAY, model="no-such-model"),
        spending("dear", 5_000_000, created_at=START - DAY),
        spending("new", 10, created_at=START + 2 * DAY),
    )
    assert ids() == ids("--sort", "time") == ["new", "large", "sick", "dear"]
    assert ids("--sort", "score")[0] == "sick"
    assert ids("--sort", "tokens") == ["large", "dear", "sick", "new"]
    assert ids("--sort", "cost") == ["dear", "sick", "new", "large"]


def test_text_shows_20_rows_and_other_formats_hold_all():
    store(*(healthy(f"run-{n:02}", steps=1) for n in range(23)))
    for format in ("text", "md"):
        text = dsh_health("--format", format).stdout
        assert text.count("run-") == 20
        assert "3 more" in text
    assert dsh_health("--limit", 0).stdout.count("run-") == 23
    assert len(ids()) == len(list(csv.DictReader(io.StringIO(dsh_health("--format", "csv").stdout)))) == 23


def test_a_limit_hides_nothing_from_the_totals_or_the_gate():
    store(looping("old", times=12), healthy("new", created_at=START + DAY))
    document = dsh_health_json("scan", "--limit", 1)
    assert (len(document["sessions"]), document["totals"]["sessions"]) == (1, 2)
    assert dsh_health("scan", "--limit", 1, "--fail-under", 60).returncode == 2


def test_max_scan_says_what_it_left_out():
    store(healthy("a"), healthy("b"), healthy("c"))
    assert len(ids("--max-scan", 1)) == 1
    assert "2" in dsh_health("--max-scan", 1).stderr


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("--since 2026-10-15", "late long"),
        ("--until 2026-10-14", "long noon"),
        ("--since 2026-10-14 --until 2026-10-14", "long noon"),
        ("--until 2026-10-14T19:00+08:00", "long"),
        ("--since 30h", "late"),
        ("--since yesterday", "late"),
        ("--since today", ""),
        ("--since 1970-01-01", "late long noon"),
        ("--since 0001-01-01 --until 9999-12-31", "late long noon"),
        ("--project /work/shop", "late noon"),
        ("--project shop", "late noon"),
        ("--project shop/api/", "late"),
        ("--project d:/work/shop-two", "long"),
        ("--project /shop", ""),
    ],
)
def test_filters(arguments, expected):
    long = healthy("long", created_at=START - DAY, cwd="D:\\Work\\shop-two").resume(2 * DAY).prompt().reply()
    store(healthy("noon"), long, healthy("late", created_at=START + 2 * DAY, cwd="/work/shop/api"))
    assert ids(*arguments.split(), env={"DSH_HEALTH_NOW": "2026-10-17T12:00:00Z"}) == expected.split()


def test_the_project_may_be_the_working_directory():
    store(healthy("mine", cwd=str(Path.cwd())), healthy("other"))
    assert ids("--project", ".") == ["mine"]


def test_the_gate():
    assert dsh_health("--fail-under", 60).returncode == 1, "no sessions"
    store(looping(times=12), healthy("well"))
    score = dsh_health_json("report", "s1")["score"]
    assert [dsh_health(*gate).returncode for gate in ((), ("--fail-under", score), ("--fail-under", score + 1))] == [
        0,
        0,
        2,
    ]
    bad = spoil_a_log()
    done = dsh_health()
    assert done.returncode == 0
    assert str(bad) in done.stdout
    assert str(bad) in dsh_health("--format", "csv").stderr
    assert dsh_health("--fail-under", 0).returncode == 1


def test_junit_has_a_case_for_each_session_and_each_unreadable_log():
    store(looping("sick", times=12), healthy("well"))
    spoil_a_log()
    suite = ElementTree.fromstring(dsh_health("--format", "junit", "--limit", 1).stdout).find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert "repeat" in suite.find("testcase[@name='sick']/failure").get("message")


def test_totals_add_up_and_name_what_has_no_price():
    priced, unpriced = looping("priced", times=12), spending("unpriced", 500, model="house-model")
    store(priced, unpriced)
    document = dsh_health_json("scan", "--sort", "cost")
    totals, session = document["totals"], document["sessions"][0]
    assert totals["tokens"] == {field: priced.tokens[field] + unpriced.tokens[field] for field in priced.tokens}
    assert (totals["cost"], totals["unpriced_sessions"], totals["unpriced_models"]) == (
        session["cost"],
        1,
        ["house-model"],
    )
    assert totals["faults"][0]["wasted_tokens"] == session["findings"][0]["wasted_tokens"] > 0
    assert [(tool["name"], tool["calls"], tool["errors"]) for tool in totals["tools"]] == [("read", 12, 12)]
    text = dsh_health().stdout
    assert "No price is known for house-model" in text
    assert next(line for line in text.splitlines() if " unpriced " in line).endswith("unknown")


def test_config_and_currency_reach_the_totals():
    store(spending("a", 2_000_000, model="house-model"))
    Path("prices.toml").write_text(PRICES, "utf-8")
    assert dsh_health_json("scan", "--config", "prices.toml")["totals"]["cost"]["amount"] == 2
    assert "¥" in dsh_health("--currency", "cny", "--root", DEMO_HOME).stdout


def test_totals_of_a_damaged_log_are_marked():
    session = explore(Session().prompt(), 9).reply()
    (path,) = store(session)
    parts = frames(session)
    path.write_bytes(b"".join([*parts[:8], bytes(len(parts[8])), *parts[9:]]))
    text = dsh_health().stdout
    assert next(line for line in text.splitlines() if " s1 " in line).endswith("+")
    assert "Partial totals (+) for 1 session" in text


def grouped(by):
    return {g["key"]: (g["sessions"], g["tokens"]["input"]) for g in dsh_health_json("--group-by", by)["groups"]}


def test_groups_split_a_session_by_model_and_day_and_gather_a_tree():
    parent = spending("parent", 1)
    child = parent.spawn("child").prompt().reply(usage=Usage(10))
    grandchild = child.spawn("grandchild").prompt().reply(usage=Usage(100))
    parent.model = "deepseek-v4-pro"
    parent.resume(DAY).prompt().reply(usage=Usage(1000))
    store(parent, child, grandchild, spending("alone", 10_000, cwd=None))
    assert grouped("tree") == {"parent": (3, 1111), "alone": (1, 10_000)}
    assert grouped("model") == {"deepseek-flash": (4, 10_111), "deepseek-v4-pro": (1, 1000)}
    assert grouped("day") == {"2026-10-14": (4, 10_111), "2026-10-15": (1, 1000)}
    assert grouped("project") == {"/work/shop": (3, 1111), None: (1, 10_000)}
    rows = csv.DictReader(io.StringIO(dsh_health("--group-by", "day", "--format", "csv").stdout))
    assert [(row["day"], row["input_tokens"]) for row in rows] == [("2026-10-15", "1000"), ("2026-10-14", "10111")]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_columns_line_up_with_chinese_titles(language):
    rows = dsh_health("--root", DEMO_HOME, "--lang", language).stdout.split("\n\n")[1].splitlines()
    assert any("修复" in row for row in rows)
    assert len(set(map(cells, rows))) == 1


def test_the_suggested_command_works_and_a_short_id_is_a_unique_prefix():
    uuid = "session-0a1b2c3d-1111-4222-8333-44445555666"
    write_log(looping("session-99999999-1111-4222-8333-444455556666"), "logs")
    for last in "67":
        write_log(healthy(uuid + last), "logs")
    text = dsh_health("--root", "logs", env={"COLUMNS": 120}).stdout
    assert uuid + "6" in text
    assert text.splitlines()[-1] == "dsh-health report session-99999999 --root logs"
    assert "repeat" in dsh_health(*text.splitlines()[-1].split()[1:]).stdout


def test_the_suggested_command_finds_a_session_in_a_database_whose_id_is_taken():
    write_log(healthy("task", created_at=START - DAY), "logs")
    write_sqlite([looping("task", 0), healthy("other", 0)], "logs/store.db")
    suggested = dsh_health("--root", "logs").stdout.splitlines()[-1]
    assert "repeat" in dsh_health(*suggested.split()[1:]).stdout


def test_sessions_that_share_an_id_show_the_folders_that_tell_them_apart():
    folders = [str(Path(folder)) for folder in ("old/try-1", "old/try-2", "new/try-1")]
    for n, folder in enumerate(folders):
        write_log(healthy("task", created_at=START - n * DAY), f"runs/{folder}/sessions")
    header, *rows = dsh_health("--root", "runs").stdout.split("\n\n")[1].splitlines()
    assert [row.split()[2] for row in (header, *rows)] == ["In", *folders]
    assert folders[1] in dsh_health("--root", "runs", "--group-by", "tree").stdout
    assert len({group["path"] for group in dsh_health_json("--root", "runs", "--group-by", "tree")["groups"]}) == 3
    cases = ElementTree.fromstring(dsh_health("--root", "runs", "--format", "junit").stdout).iter("testcase")
    assert len({case.get("name") for case in cases}) == 3
    assert " In " not in dsh_health("--root", "runs/new").stdout


@pytest.mark.parametrize(("sort", "title"), [("time", "Age"), ("tokens", "Tokens")])
def test_a_narrow_terminal_keeps_the_sorted_column_and_whole_alarm_names(sort, title):
    table = dsh_health("--root", DEMO_HOME, "--sort", sort, env={"COLUMNS": 62}).stdout.split("\n\n")[1]
    assert title in table.splitlines()[0]
    assert "compaction-failure" in table
    assert max(map(cells, table.splitlines())) <= 62


def test_an_estimate_is_marked_wherever_it_shows_and_groups_by_provider():
    store(looping("resold", provider="some-relay"), healthy("direct"))
    assert set(grouped("provider")) == {"some-relay", "deepseek-official"}
    assert re.findall(r"(?m)^(\S+) .* ~\$\S+$", dsh_health("--group-by", "provider").stdout)[0] == "some-relay"
    report = dsh_health("report", "resold").stdout
    assert "via some-relay" in report
    assert report.count("$") == len(re.findall(r"~<?\$", report)) > 3


def test_an_options_value_that_is_also_a_command_stays_a_value():
    store(healthy("mine", cwd="/work/show"), healthy("other"))
    assert [session["id"] for session in dsh_health_json("--sort", "cost", "--project", "show")["sessions"]] == ["mine"]
    assert "causes" in dsh_health_json("--project", "show", "cost")
