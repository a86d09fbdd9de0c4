"""The HTML pages, in Chromium."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from fixtures.writer import DAY, START, Session, bash, read, write_log
from tests.render.hostile import MARKUP, spelling
from tests.support.cli import dsh_health, dsh_health_json
from tests.support.paths import DEMO_HOME
from tests.support.samples import explore, healthy, looping


@pytest.fixture(scope="module")
def browser():
    executable = shutil.which("chromium") or pytest.skip("there is no `chromium` on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def visit(browser):
    """Opens a command's page. It must load nothing else and raise no error."""
    page = browser.new_page(viewport={"width": 1200, "height": 900})
    troubles = []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("console", lambda message: troubles.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or troubles.append(request.url))

    def open_page(*arguments):
        path = Path("page.html").resolve()
        path.write_text(dsh_health(*arguments, "--format", "html").stdout, encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert troubles == []


def column(page, number):
    return page.locator(f"tr.session td:nth-child({number})").all_inner_texts()


def test_the_scan_table_sorts_filters_and_opens(visit):
    sessions = dsh_health_json("--root", DEMO_HOME)["sessions"]
    page = visit("--root", DEMO_HOME)
    page.get_by_role("button", name="Score").click()
    assert column(page, 1) == [str(score) for score in sorted(session["score"] for session in sessions)]
    page.get_by_role("button", name="Steps").click()
    assert column(page, 6) == [str(steps) for steps in sorted((session["steps"] for session in sessions), reverse=True)]
    page.fill("#filter", "订单")
    assert column(page, 3) == ["D:\\项目\\商城"]
    page.fill("#filter", "")
    page.select_option("#kind", "drift")
    page.click("tr.session")
    drift = next(session for session in sessions if session["id"] == "demo-drift")
    expect(page.locator("tr.details")).to_contain_text(drift["findings"][0]["advice"])


def test_the_scan_draws_a_page_of_rows_and_charts_all_of_them(visit):
    for n in range(130):
        write_log(healthy(f"run-{n}", steps=0, created_at=START + n % 2 * 3 * DAY), "logs")
    write_log(looping("sick", times=12), "logs")
    page = visit("--root", "logs")
    assert len(column(page, 1)) == 100
    page.click("#next")
    assert len(column(page, 1)) == 31
    assert page.locator("#scores .bar").last.get_attribute("title") == "90-100: 130 sessions"
    assert [page.locator(f"#days {part}").count() for part in (".bar", "i")] == [4, 2]
    expect(page.locator("#faults")).to_contain_text("repeat")


def test_the_report_marks_the_loop_and_leads_to_its_evidence(visit):
    session = explore(Session().prompt(), 30).compact().run(*[bash("make deploy", "refused", exit=1)] * 10)
    page = visit("report", write_log(explore(session.compact(error="failed"), 30, 30).reply(), "logs"))
    assert page.locator("#calls .call").count() == 70
    loop, failures = page.locator("#calls .loop").bounding_box(), page.locator("#calls .nonzero").all()
    assert len(failures) == 10
    assert all(loop["x"] <= mark.bounding_box()["x"] < loop["x"] + loop["width"] for mark in failures)
    assert [page.locator(f"#context .compaction.{outcome}").count() for outcome in ("done", "failed")] == [1, 1]
    assert page.locator("#context .cached").count() > 60
    page.click("#finding-0 summary")
    expect(page.locator("#finding-0 tbody tr").first).to_contain_text("make deploy")
    page.click("#finding-0 a")
    assert page.locator("#calls .call").count() < 20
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
    assert page.locator("#context text").all_text_contents()[-1] == "10"
    page.click("#finding-0 summary")
    expect(page.locator("#finding-0 tbody tr").first).to_contain_text("make deploy → refused")


def test_a_long_timeline_shares_columns_keeps_its_errors_and_zooms(visit):
    session = explore(explore(Session().prompt(), 700).run(read("gone.py", None)), 700, 700).reply()
    page = visit("report", write_log(session, "logs"))
    assert page.locator("#context .fresh").count() < 600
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
    page.locator("tr.session, summary").first.click()
    expect(page.locator("main")).to_contain_text(MARKUP)
    assert (page.locator("img").count(), page.evaluate("window.ran")) == (0, None)


def test_pages_of_next_to_nothing(visit):
    expect(visit("scan").locator("#count")).to_have_text("0")
    expect(visit("report", write_log(Session(), "logs")).locator("#score")).to_have_text("100")
    only_calls = Session("s2").prompt()
    only_calls.event("tool/call", {"turn": 1, "step": 1, "callId": "c", "name": "bash", "arguments": "{}"})
    assert visit("report", write_log(only_calls, "logs")).locator("#calls .pending").count() == 1


@pytest.mark.parametrize("view", [("scan",), ("report", "demo-repeat")])
def test_dark_mode_chinese_and_a_phone(visit, view):
    page = visit(*view, "--root", DEMO_HOME, "--lang", "zh")
    brightness = "getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] * 1"
    assert page.evaluate(brightness) > 200
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(brightness) < 50
    expect(page.locator("main")).to_contain_text("费用")
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
