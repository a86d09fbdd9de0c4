"""The HTML pages, in Chromium."""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from dsh_health.formats.writers import Medium, render
from dsh_health.summary import Scan
from dsh_health.views.listing import Listing
from dsh_health.views.scan_page import scan_page
from fixtures.writer import DAY, HOUR, START, Call, Session, Usage, bash, read, write_log
from tests.render.hostile import MARKUP, spelling
from tests.support.cli import dsh_health, dsh_health_json
from tests.support.paths import DEMO_HOME
from tests.support.samples import explore, healthy, looping

pytestmark = pytest.mark.slow
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
# Whatever scrolls sideways, runs off the screen or is squeezed to a few letters a line.
CRAMPED = """() => [...document.querySelectorAll("section, td, p, pre, .tile")].filter((node) => {
  const box = node.getBoundingClientRect(), isCut = getComputedStyle(node).textOverflow === "ellipsis";
  const isSqueezed = node.matches(".words") && box.width < 70 && box.height > 60;
  const scrolls = !isCut && node.scrollWidth > node.clientWidth + 1;
  return node.checkVisibility() && (box.right > innerWidth || isSqueezed || scrolls);
}).map((node) => node.outerHTML.slice(0, 200))"""


@pytest.fixture(scope="module")
def browser():
    executable = shutil.which("chromium") or pytest.skip("there is no `chromium` on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def visit(browser):
    """Opens a command's page. It must load nothing else and raise no error."""
    pages, troubles = [], []

    def open_page(*arguments, device=None):
        pages.append(page := browser.new_page(**device or {"viewport": {"width": 1280, "height": 900}}))
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("console", lambda message: troubles.append(message.text))
        page.on("request", lambda request: request.is_navigation_request() or troubles.append(request.url))
        dsh_health(*arguments, "--output", "page.html")
        page.goto(Path("page.html").resolve().as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert troubles == []


def column(page, number):
    return page.locator(f"tr.session td:nth-child({number})").all_inner_texts()


def test_the_scan_table_sorts_filters_and_opens(visit):
    sessions = [session for session in dsh_health_json("--root", DEMO_HOME)["sessions"] if not session["subagent"]]
    page = visit("--root", DEMO_HOME)
    page.get_by_role("button", name="Score", exact=True).click()
    assert column(page, 1) == [str(score) for score in sorted(session["score"] for session in sessions)][:20]
    page.get_by_role("button", name="Steps", exact=True).click()
    steps = list(map(int, column(page, 6)))
    assert steps == sorted(steps, reverse=True)
    assert steps[0] >= max(session["steps"] for session in sessions)
    page.fill("#filter", "订单")
    assert column(page, 3) == ["D:\\项目\\商城"]
    page.fill("#filter", "")
    page.select_option("#kind", "drift")
    page.click("tr.session")
    drift = next(session for session in sessions if session["id"] == "demo-drift")
    expect(page.locator("tr.details")).to_contain_text(drift["findings"][0]["advice"].replace("`", ""))
    expect(page.locator("tr.details")).to_contain_text("dsh-health report demo-drift --root")


def test_the_scan_draws_a_page_of_rows_and_charts_all_of_them(visit):
    for n in range(30):
        write_log(healthy(f"run-{n}", steps=0, created_at=START + n % 2 * 3 * DAY), "logs")
    write_log(looping("sick", times=12), "logs")
    page = visit("--root", "logs")
    assert len(column(page, 1)) == 20
    page.click("#next")
    assert len(column(page, 1)) == 11
    assert page.locator("#scores .bar").last.get_attribute("title") == "90-100: 30 conversations"
    assert [page.locator(f"#days {part}").count() for part in (".bar", "i")] == [4, 2]
    expect(page.locator(".spent").last).to_contain_text("repeat")
    assert page.locator("#left-out").count() == 0
    expect(visit("--root", "logs", "--limit", 5).locator("#left-out")).to_contain_text("left out 26 more rows")


def test_the_report_marks_the_loop_and_leads_to_its_evidence(visit):
    session = explore(Session().prompt(), 30).compact().run(*[bash("make deploy", "refused", exit=1)] * 10)
    page = visit("report", write_log(explore(session.compact(error="failed"), 30, 30).reply(), "logs"))
    assert page.locator("#calls .call").count() == 70
    loop, failures = page.locator("#calls .loop").bounding_box(), page.locator("#calls .nonzero").all()
    assert len(failures) == 10
    assert all(loop["x"] <= mark.bounding_box()["x"] < loop["x"] + loop["width"] for mark in failures)
    assert [page.locator(f"#context .compaction.{outcome}").count() for outcome in ("done", "failed")] == [1, 1]
    assert page.locator("#context .cached").count() > 60
    expect(page.locator("#finding-0 .step").nth(1)).to_contain_text("make deploy")
    page.click("#finding-0 a")
    assert page.locator("#calls .call").count() < 25
    assert page.locator("#calls .evidence").count() > 1
    page.click("#reset")
    assert page.locator("#calls .call").count() == 70


def test_the_timeline_has_one_column_a_step_whatever_summaries_and_retries_there_were(visit):
    session = explore(Session().prompt(), 5).compact()
    session.fail()
    page = visit("report", write_log(session.run(*[bash("make deploy", "refused", exit=1)] * 4).reply(), "logs"))
    assert page.locator("#context .fresh").count() == session.steps == 10
    page.locator("#calls .nonzero").first.hover()
    expect(page.locator("#readout")).to_contain_text("turn 1, step 6")
    assert page.locator("#spending .tick").all_text_contents()[-1] == "10"


def test_a_long_timeline_shares_columns_keeps_its_errors_and_zooms(visit):
    session = explore(explore(Session().prompt(), 700).run(read("gone.py", None)), 700, 700).reply()
    page = visit("report", write_log(session, "logs"))
    assert page.locator("#context .fresh").count() < 600
    page.locator("#charts").scroll_into_view_if_needed()
    error = page.locator("#calls .error").bounding_box()
    page.mouse.move(error["x"] - 5, error["y"])
    page.mouse.down()
    page.mouse.move(error["x"] + 8, error["y"])
    page.mouse.up()
    assert page.locator("#calls .call").count() < 30
    page.locator("#calls .error").hover()
    expect(page.locator("#readout")).to_contain_text("turn 1, step 701")


@pytest.mark.parametrize("view", [("scan", "--group-by", "model"), ("report", "latest")])
def test_markup_in_a_log_stays_text(visit, view):
    write_log(spelling(MARKUP), "logs")
    page = visit(*view, "--root", "logs")
    page.locator("tr.session, .step > summary").first.click()
    expect(page.locator("main")).to_contain_text(MARKUP)
    assert (page.locator("img").count(), page.evaluate("window.ran")) == (0, None)


def test_pages_of_next_to_nothing(visit):
    expect(visit("scan").locator("#count")).to_have_text("0")
    expect(visit("report", write_log(Session(), "logs")).locator("#score")).to_have_text("-")
    only_calls = Session("s2").prompt()
    only_calls.event("tool/call", {"turn": 1, "step": 1, "callId": "c", "name": "bash", "arguments": "{}"})
    assert visit("report", write_log(only_calls, "logs")).locator("#calls .pending").count() == 1


@pytest.mark.parametrize("view", [("scan",), ("report", "demo-repeat")])
def test_dark_mode_and_chinese(visit, view):
    page = visit(*view, "--root", DEMO_HOME, "--lang", "zh")
    brightness = "getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] * 1"
    assert page.evaluate(brightness) > 200
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(brightness) < 50
    expect(page.locator("main")).to_contain_text("费用")


def long_story():
    """Three turns with a long pause, a costly step and a loop of a command with backticks, and a child that loops."""
    session = explore(Session("story").prompt("Tidy up").title("A long title " * 6), 5).reply().resume(3 * HOUR)
    session.prompt("Now build it").step(
        bash("cat > big.c <<EOF\nint x;\nEOF", "written"), usage=Usage(9, 9**7, 0, 811_772)
    )
    session.step(read("big.c", "int x;"), usage=Usage(811_772, 9**7, 0, 20))
    for n in range(8):
        session.run(bash("echo `date` && make", "no rule for all", exit=2), *[read("big.c", "int x;")] * (n == 3))
    session.step(Call("a_tool_with_a_very_long_name", {}, "fine")).reply().prompt("Again").reply()
    child = session.spawn("child", "Find the gateway settings").prompt().run(*[read("a.yaml", None)] * 12).reply()
    write_log(child, "logs")
    return write_log(session, "logs")


def centre(locator):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_evidence_opens_to_calls_and_results_and_says_what_it_skips(visit):
    session = explore(Session().prompt(), 3)
    for n in range(60):
        session.run(bash("echo `date` && make", "no rule for all", exit=2), *[read("a.py", "x")] * (n == 3))
    page = visit("report", write_log(session.reply(), "logs"))
    finding = page.locator("#finding-0")
    expect(finding.locator("p").nth(1)).to_contain_text("echo `date` && make")
    expect(finding.locator(".step").first).to_contain_text("step 3 before")
    finding.locator(".step > summary").nth(1).click()
    expect(finding.locator(".passage.call pre")).to_contain_text("echo `date` && make")
    expect(finding.locator(".passage.result pre")).to_contain_text("no rule for all")
    assert finding.locator(".skipped").count() > 0
    while finding.locator(".skipped").count():
        finding.locator(".skipped").first.click()
    numbers = [int(place.split()[1]) for place in finding.locator(".place").all_inner_texts()]
    assert numbers == list(range(3, 65))


def test_a_costly_step_shows_its_command_and_share_and_explains_the_jump_after_it(visit):
    path = long_story()
    page = visit("report", path)
    page.locator("#costliest summary").first.click()
    costliest = page.locator("#costliest .step").first
    expect(costliest).to_contain_text("turn 2, step 1")
    expect(costliest).to_contain_text("811,772 output tokens")
    expect(costliest.locator(".passage.prompt")).to_contain_text("Now build it")
    share, cost = (
        re.search(r"(\d+)% of", facts := costliest.locator(".facts").inner_text()),
        re.search(r"\$(\S+)", facts),
    )
    assert int(share[1]) == pytest.approx(
        100 * float(cost[1]) / dsh_health_json("report", path)["cost"]["amount"], abs=1
    )
    page.mouse.click(*centre(page.locator("#context .fresh").nth(7)))
    expect(page.locator("#chosen")).to_contain_text("grew by 811,763 tokens after turn 2, step 1: bash cat > big.c")


def test_the_axis_has_the_steps_numbers_with_turns_and_gaps(visit):
    page = visit("report", long_story())
    assert page.locator("#spending text.turn").all_text_contents() == ["turn 1", "turn 2", "turn 3"]
    assert page.locator("#context text.gap").all_text_contents() == ["3h 00m"]
    assert page.locator(".tick").all_text_contents() == [str(n) for steps in (6, 13, 1) for n in range(1, steps + 1)]


def test_the_keyboard_reaches_the_timeline_and_the_rows(visit):
    page = visit("report", long_story())
    for _ in range(60):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.id") == "charts":
            break
    for keys, place in [("ArrowRight ArrowRight", "1, step 2"), ("End", "3, step 1"), ("+ Home", "1, step 1")]:
        for key in keys.split():
            page.keyboard.press(key)
        expect(page.locator("#chosen .place")).to_have_text(f"turn {place}")
    assert page.locator("#context .fresh").count() == 10
    expect(page.locator("#charts")).to_have_attribute("aria-valuetext", re.compile("turn 1, step 1 · read"))
    page = visit("--root", "logs")
    page.locator('[data-key="cost"] button').focus()
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("tr.details")).to_contain_text("Find the gateway settings · repeat")


def test_a_phone_opens_steps_and_rows_by_touch_and_nothing_is_cramped(visit):
    page = visit("report", long_story(), device=PHONE)
    page.touchscreen.tap(*centre(page.locator("#calls .nonzero").first))
    expect(page.locator("#chosen .passage.result")).to_contain_text("no rule for all")
    page.tap("#later")
    expect(page.locator("#chosen .place")).to_have_text("turn 2, step 4")
    page.tap("#zoom-in")
    assert page.locator("#context .fresh").count() == 10
    assert page.evaluate(CRAMPED) == []
    page = visit("--root", "logs", device=PHONE)
    page.tap("tr.session")
    expect(page.locator("tr.details")).to_be_visible()
    assert page.evaluate(CRAMPED) == []
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_no_figure_is_cut_at_any_width(visit):
    page = visit("report", long_story())
    for width in (1280, 1100, 900, 760, 620, 480, 340):
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate(CRAMPED) == [], width


def test_the_header_is_not_healthy_over_a_looping_child(visit):
    parent = healthy("parent")
    write_log(parent.spawn("child").prompt().run(*[read("a.yaml", None)] * 12).reply(), "logs")
    header = visit("report", write_log(parent, "logs")).locator("header")
    expect(header).to_contain_text("with an alarm in a subagent")
    expect(header).not_to_contain_text("healthy")


def test_a_page_keeps_to_its_size_limit_and_to_its_evidence_and_says_what_it_left_out(visit):
    session = Session().prompt().run(*[bash("make deploy", "refused", exit=1)] * 10)
    for n in range(2500):
        session.step(bash(f"cat part-{n}", f"第{n}行<" * 300))
    page = visit("report", write_log(session.reply(), "logs"))
    assert 5_000_000 < Path("page.html").stat().st_size <= 10_000_000
    expect(page.locator("#left-out")).to_contain_text("under 10.0 MB")
    expect(page.locator("#finding-0 .step").first).to_contain_text("refused")
    page.locator("#charts").press("Home")
    for _ in range(3):
        page.keyboard.press("PageDown")
    command = page.locator("#chosen p code").inner_text()
    assert "cat part-20" in dsh_health(*shlex.split(command, posix=os.name != "nt")[1:]).stdout


def test_evidence_that_is_a_prompt_stands_in_the_step_that_answers_it(visit):
    session = explore(Session().prompt("Fix the export"), 2).reply()
    for n in range(5):
        explore(session.prompt(f"It still does not work, try {n}"), 2, 2 + 2 * n).reply()
    path = write_log(session, "logs")
    cited = dsh_health_json("report", path)["findings"][0]["evidence"]
    rows = visit("report", path).locator("#finding-0 .step:not(.aside)")
    expect(rows).to_have_count(len(cited))
    assert all(re.search("step 1.*Prompt It still does not", row, re.S) for row in rows.all_inner_texts())


def test_a_scan_too_large_for_a_page_keeps_its_worst_rows_and_says_so(browser):
    sick, well = (dsh_health_json("report", write_log(s, "logs")) for s in (looping("sick"), healthy(steps=0)))
    sessions = [*(well | {"id": f"run-{n}", "title": "长" * 200} for n in range(8000)), sick]
    listing = Listing(Scan(sessions, [], []), None, [], None, None, "USD", [])
    text = render("html", {"page": lambda: scan_page(listing)}, Medium())
    assert 5_000_000 < len(text.encode()) <= 10_000_000
    with browser.new_page() as page:
        page.set_content(text)
        left_out = re.search(r"leaves out ([\d,]+) rows", page.inner_text("#left-out"))[1]
        listed = page.inner_text("#count").split("/")[1]
        assert int(left_out.replace(",", "")) + int(listed.replace(",", "")) == len(sessions)
        page.select_option("#kind", "*")
        assert column(page, 2) == ["sick"]
