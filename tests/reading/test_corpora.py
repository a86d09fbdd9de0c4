"""The three commands against a plain reading of logs that DSH and real models wrote."""

import re
from collections import Counter, defaultdict

import pytest

import dsh_health
from dsh_health.base.masking import mask
from dsh_health.stores import discover
from dsh_health.stores.passages import read_passages
from tests.reading import plain
from tests.support.paths import CORPUS, needs_corpus

pytestmark = [needs_corpus, pytest.mark.slow]
FOLDERS = ["real-runs", "exports", *(f"scripted/{home}" for home in ("v0", "v0-ranges", "v3", "v4", "plain"))]


def logs_in(folder):
    logs = discover([CORPUS / folder]).logs
    assert logs
    return [(log, plain.rows_of(log.path, log.member)) for log in logs]


def spaceless_numbers(text):
    """Arguments without a string keep the spacing that the model gave them."""
    return re.sub(r"(?<=[\d\[,])\s+(?=[-\d\]])", "", text)


@pytest.mark.parametrize("folder", FOLDERS)
def test_every_text_is_what_json_loads_finds(folder):
    for log, rows in logs_in(folder)[:: 3 if folder == "real-runs" else 1]:
        found = [(p["seq"], p["kind"], p["text"]) for p in read_passages(log) if p["kind"] not in ("failure", "end")]
        expected = [(seq, kind, mask(text)) for seq, kind, text in plain.said(rows)]
        assert [passage[:2] for passage in found] == [passage[:2] for passage in expected], log.label
        for (seq, kind, text), (*_, wanted) in zip(found, expected, strict=True):
            assert text == wanted or (kind, spaceless_numbers(text)) == ("call", spaceless_numbers(wanted)), (log, seq)


@pytest.mark.parametrize("folder", FOLDERS)
def test_grep_finds_the_lines_that_re_finds(folder):
    lines = [
        (log.path, log.member, seq, kind, line)
        for log, rows in logs_in(folder)
        for start in [plain.own_from(rows)]
        for seq, kind, text in plain.said(rows)
        if seq >= start and kind not in ("notice", "summary")
        for line in text.split("\n")
    ]
    total = 0
    for pattern in ["not found", r'print\("|\\n"', "[一-鿿]{2}", r"(?i)^(error|FAILED)\b", r"\d{4}-\d\d$", "orders"]:
        matches = dsh_health.grep(pattern, CORPUS / folder, within="prompts,replies,calls,results")["matches"]
        search = re.compile(pattern, re.ASCII).search
        expected = Counter(line[:4] for line in lines if search(line[4]))
        assert Counter((m["path"], m["member"], m["seq"], m["kind"]) for m in matches) == expected, pattern
        total += len(matches)
    assert total


def test_errors_counts_the_sessions_that_miss_a_command_or_module():
    sessions = defaultdict(set)
    for log, rows in logs_in("real-runs"):
        output = "\n".join(text for _, kind, text in plain.said(rows) if kind == "result")
        for name in re.findall(r"(?:sh|\d): (\S+): (?:command )?not found", output):
            sessions[f"{name}: not found"].add(log.path)
        for name in re.findall(r"(?:env:|run command) ['‘]?(\w+)['’]?: No such file", output):
            sessions[f"{name}: not found"].add(log.path)
        for name in re.findall(r"No module named (?:'|\\u0027)?(\w+(?:\.\w+)*)", output):
            sessions[f"No module named '{name}'"].add(log.path)
    common = {cause: len(paths) for cause, paths in sessions.items() if len(paths) >= 5}
    found = {error["cause"]: error["sessions"] for error in dsh_health.errors(CORPUS / "real-runs")["errors"]}
    assert len(common) > 10
    assert {cause: found.get(cause) for cause in common} == common
