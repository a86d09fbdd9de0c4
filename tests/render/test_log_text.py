"""Text from a log stays text."""

import csv
import io
import json
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from dsh_health.formats.document import Column, Heading, Item, Paragraph, Span, Table
from dsh_health.formats.terminal import text_width, to_terminal
from dsh_health.formats.writers import Medium, render
from fixtures.writer import bash, write_log
from tests.cli.terminal import shown
from tests.render.hostile import ESCAPES, FORMULA, MARKUP, spelling
from tests.support.cli import dsh_health
from tests.support.samples import looping

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
VIEWS = [("scan",), ("scan", "--group-by", "project"), ("report", "latest"), ("diag", "latest")]
CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")


@pytest.mark.parametrize("view", VIEWS)
def test_no_escape_sequence_reaches_a_terminal(view):
    write_log(spelling(ESCAPES), "logs")
    text = shown(*view, "--root", "logs", env={"NO_COLOR": "1"})
    assert "\\x1b" in text
    assert not CONTROLS.search(text)


def test_json_on_a_terminal_and_error_messages_hold_no_controls_either():
    write_log(spelling(ESCAPES), "logs")
    text = shown("report", "latest", "--root", "logs", "--format", "json")
    assert not CONTROLS.search(text)
    assert json.loads(text)["cwd"] == ESCAPES
    assert not CONTROLS.search(dsh_health("report", "x" + ESCAPES, "--root", "logs").stderr)


@pytest.mark.parametrize("view", [("scan", "--group-by", "project"), ("report", "latest")])
def test_a_page_that_is_printed_holds_no_escape_sequence(view):
    write_log(spelling(ESCAPES), "logs")
    page = dsh_health(*view, "--root", "logs", "--format", "html").stdout
    assert "\\x1b]0;owned" in page
    assert not CONTROLS.search(page)


@pytest.mark.parametrize("view", VIEWS)
def test_markdown_makes_no_markup_of_it(view):
    write_log(spelling(MARKUP), "logs")
    page = MARKDOWN.render(dsh_health(*view, "--root", "logs", "--format", "md").stdout)
    assert "&lt;img src=x" in page
    assert not re.search("<(img|a|em|/script)", page)


@given(st.text("ab1 .)\\`*_[]()<>&#;|~!-+=:/$中", min_size=1).map(str.strip).filter(bool))
def test_markdown_shows_any_text_as_it_is(text):
    blocks = [Heading(text), Paragraph([text]), Item("x", [text]), Table([Column("t")], [[text]])]
    inlines = [
        token.children
        for token in MARKDOWN.parse(render("md", {"document": lambda: blocks}, Medium()))
        if token.type == "inline"
    ]
    assert [[(part.type, part.content) for part in parts] for parts in inlines] == [
        [("text", expected)] for expected in (text, text, f"x {text}", "t", text)
    ]


@pytest.mark.parametrize("arguments", [(), ("--group-by", "project")])
def test_csv_holds_no_formula(arguments):
    write_log(spelling(FORMULA), "logs")
    _, row = csv.reader(io.StringIO(dsh_health("--root", "logs", "--format", "csv", *arguments).stdout))
    assert f"'{FORMULA}" in row
    assert not [cell for cell in row if cell.startswith(("=", "+", "-", "@"))]


def test_junit_stays_well_formed():
    write_log(spelling(ESCAPES + MARKUP + "\uffff"), "logs")
    root = ElementTree.fromstring(dsh_health("--root", "logs", "--format", "junit").stdout)
    assert MARKUP in root.find("testsuite/testcase").get("classname")


@pytest.mark.parametrize("format", ["text", "json", "md", "csv", "html", "junit"])
def test_no_format_shows_a_credential_or_trips_on_a_lone_surrogate(format):
    key = "sk-" + "a1b2c3d4" * 4
    session = looping().title(f"\ud83d use {key}").prompt()
    write_log(session.run(*[bash(f"deploy {key}", f"refused {key}", exit=1)] * 8).reply(), "logs")
    for view in (("scan",), ("report", "latest")):
        done = dsh_health(*view, "--root", "logs", "--format", format)
        assert "s1" in done.stdout
        assert "a1b2c3d4" not in done.stdout


@given(st.lists(st.text("ab 中文，é😀", max_size=90), min_size=1, max_size=5), st.integers(30, 100))
def test_a_table_fits_its_width_and_its_rows_end_together(titles, width):
    table = Table([Column("t", shrink_to=8), Column("n", right=True)], [[title, Span("12", "red")] for title in titles])
    (length,) = {text_width(line) for line in to_terminal([table], width).splitlines()}
    assert length <= width


@given(st.lists(st.sampled_from(["word ", "longer-word ", "中", "文，", "（注）"]), max_size=80), st.integers(30, 100))
def test_wrapping_loses_nothing(words, width):
    wrapped = to_terminal([Paragraph(["".join(words)])], width)
    assert "".join(wrapped.split()) == "".join(words).replace(" ", "")
    assert all(text_width(line) <= width and not line.startswith("，") for line in wrapped.splitlines())
