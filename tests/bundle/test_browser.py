"""The installed bundle, in Chromium, on real DSH with a scripted model."""

import contextlib
import re
import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright

from fixtures.writer import write_log
from tests.bundle.web import Person, dsh_requests, install, serving, wait_for, wrapped_python
from tests.support.cli import dsh_health_json, verdict
from tests.support.dsh import Reply, bash, call, in_order
from tests.support.samples import looping

pytestmark = pytest.mark.e2e

MISSING = call("read", file_path="missing.yaml")
PATIENCE_MS = 60_000


@pytest.fixture(scope="module")
def browser():
    executable = shutil.which("chromium") or pytest.fail("these tests need `chromium` on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def visit(browser, dsh):
    """Installs the bundle, starts DSH and opens its page, which must raise no error."""
    errors = []
    with contextlib.ExitStack() as stack:

        def open_page(*workspaces, locale="en-US", scheme="light", **config):
            install(dsh, **config)
            web = stack.enter_context(serving(dsh, *workspaces))
            page = browser.new_page(viewport={"width": 1200, "height": 900}, locale=locale, color_scheme=scheme)
            stack.callback(page.close)
            page.set_default_timeout(PATIENCE_MS)
            page.on("pageerror", lambda error: errors.append(error))
            # On a machine with only loopback the page would stay "Disconnected".
            page.add_init_script("Object.defineProperty(Navigator.prototype, 'onLine', { get: () => true })")
            return Person(page, web, chinese=locale == "zh-CN"), web

        yield open_page
    assert errors == []


def colour(locator, property="color"):
    return locator.evaluate(f"element => getComputedStyle(element)['{property}']")


def is_red(css):
    red, green, blue = map(int, re.findall(r"\d+", css)[:3])
    return red > 2 * max(green, blue)


def test_a_looping_turn_shows_a_red_card_with_the_score_of_report(dsh, visit):
    go_on = threading.Event()
    replies = in_order(Reply("Hello."), *[bash("./deploy.sh")] * 9, Reply("I give up."))
    dsh.model.script = lambda request: (request.step != 10 or go_on.wait(120)) and replies(request)
    person, _ = visit()
    healthy = person.ask("Hello")
    expect(healthy).to_have_text(re.compile(r"^Health 100 · no alarms"))
    assert healthy.bounding_box()["height"] < 25
    expect(person.badge).to_have_text("Health 100")

    person.send("Deploy it")
    expect(person.badge).to_have_attribute("data-looping", "true")
    assert is_red(colour(person.badge, "backgroundColor"))
    assert person.cards.count() == 1
    go_on.set()
    red = person.cards.nth(1)
    expect(red).to_have_attribute("data-tone", "red")
    expect(person.badge).to_have_attribute("data-looping", "false")
    report = dsh_health_json("report", dsh.model.requests[0].session, env=dsh.env)
    loop = next(finding for finding in report["findings"] if finding["kind"] == "repeat")
    for text in (f"Health {report['score']} ", loop["advice"], f"seq {loop['evidence'][0]} ", "repeat-tool-reminder"):
        expect(red).to_contain_text(text)
    assert is_red(colour(red.get_by_text("unhealthy")))

    expect(person.ask("Never mind")).to_contain_text("no new alarms")
    shown = person.cards.all_inner_texts()
    person.page.reload()
    expect(person.cards).to_have_count(3)
    assert person.cards.all_inner_texts() == shown


def test_the_panel_is_live_and_lists_sessions_that_were_never_opened(dsh, visit):
    title = '<img src=x onerror="throw 1">'
    write_log(looping("never-opened").title(title), dsh.sessions)
    go_on = threading.Event()
    dsh.model.script = lambda request: go_on.wait(120) and in_order(*[MISSING] * 9)(request)
    person, _ = visit()
    person.send("Fix the settings")
    expect(person.badge).to_have_text("Health 100")
    panel = person.open_panel()
    heading = panel.get_by_role("heading", level=1)
    expect(heading).to_contain_text("100/100")
    go_on.set()
    expect(panel).to_contain_text("1 turn, 10 steps and 9 tool calls")
    scores = {session["id"]: session["score"] for session in dsh_health_json("scan", env=dsh.env)["sessions"]}
    for id, score in scores.items():
        expect(panel.locator(f"[data-session='{id}'] td").first).to_have_text(str(score))
    for name in ("What went wrong", "Score", "Tools", "Tokens", "Compaction", "Plugins"):
        expect(panel.get_by_role("heading", name=name, exact=True)).to_be_visible()

    panel.get_by_role("button", name=title).click()
    expect(heading).to_contain_text(title)
    assert panel.locator("img").count() == 0
    panel.locator(f"[data-session='{dsh.model.requests[0].session}'] button").click()
    expect(panel).to_contain_text("1 turn, 10 steps and 9 tool calls")

    # A click fails on what is covered.
    person.open_verdict().get_by_role("button", name="Refresh").click()
    person.page.keyboard.press("Escape")
    person.press("Collapse sidebar")
    entry = person.page.get_by_role("button", name="Health", exact=True)
    expect(entry).to_have_text("")
    expect(entry.locator("svg")).to_be_visible()


def test_the_verdict_page(dsh, visit):
    other = dsh.user / "other"
    other.mkdir()
    verdict("learn", "it builds", "--guard", "touch ran", cwd=other)  # as another user
    verdict("learn", "it is tidy", "--guard", "echo > ran", cwd=other, env=dsh.env)
    for _ in range(3):
        verdict("session", "--intent", "release", "--step", "run the tests", "--step", "tag it", cwd=dsh.workspace)
    person, _ = visit(other)
    page = person.open_verdict()
    page.get_by_label("Workspace").select_option(label="project")

    page.get_by_label("Rule", exact=True).fill("be kind")
    person.press("Add rule")
    expect(page).to_contain_text("Kept as a candidate")
    page.get_by_label("Rule", exact=True).fill("the file README.md must exist")
    person.press("Add rule")
    rule = page.locator("[data-rule]", has_text="README.md must exist")
    expect(rule).to_contain_text("violated")
    assert "- the file README.md must exist" in (dsh.workspace / "AGENTS.md").read_text()

    person.press("Snapshot before")
    expect(page).to_contain_text('Saved "before"')
    (dsh.workspace / "README.md").touch()
    person.press("Snapshot after")
    expect(page).to_contain_text("Verdict: improved")
    expect(rule).to_contain_text("passed")
    rule.get_by_role("button", name="Forget").click()
    person.press("Yes, forget it")
    expect(rule).to_have_count(0)
    assert "README.md" not in (dsh.workspace / "AGENTS.md").read_text()

    person.press("Write skill")
    expect(page).to_contain_text("SKILL.md")
    assert "tag it" in (dsh.workspace / ".dsh/skills/release/SKILL.md").read_text()

    page.get_by_label("Workspace").select_option(label="other")
    expect(page).to_contain_text("You have not approved this command")
    expect(page).to_contain_text("not enough data")
    assert not (other / "ran").exists()
    person.press("Run check")
    expect(page).to_contain_text("2 passed, 0 violated, 0 broken.")
    assert (other / "ran").exists()


def test_chinese_and_dark(dsh, visit):
    dsh.model.script = in_order(*[MISSING] * 9)
    person, _ = visit(locale="zh-CN", scheme="dark")
    card = person.ask("修复设置")
    report = dsh_health_json("report", dsh.model.requests[0].session, "--lang", "zh", env=dsh.env)
    expect(card).to_contain_text(f"健康度 {report['score']}")
    expect(card).to_contain_text(report["findings"][0]["advice"])
    assert min(map(int, re.findall(r"\d+", colour(card)))) > 200
    expect(person.open_panel()).to_contain_text("出了什么问题")
    expect(person.open_verdict()).to_contain_text("运行检查")


def test_the_card_says_what_is_wrong_with_python_and_dsh_goes_on(dsh, visit):
    python = dsh.user / "python"
    person, web = visit(python=str(python), timeoutSeconds=8)
    missing = person.ask("One")
    expect(missing).to_contain_text(f"Cannot start Python at {python}")
    expect(person.badge).to_have_text("Health ?")

    wrapped_python(dsh, "read request; kill -9 $$")
    expect(person.ask("Two")).to_contain_text("Python was killed (SIGKILL)")

    wrapped_python(dsh, "")
    expect(person.cards).to_have_text([re.compile("^Health 100")] * 2)
    wait_for(web.pythons)[0].suspend()
    expect(person.ask("Three")).to_contain_text("Python did not answer within 8 s")
    expect(person.cards).to_have_text([re.compile("^Health 100")] * 3)
    assert len(dsh.model.requests) == 3


def test_an_open_page_changes_no_request_and_appends_no_event(dsh, visit, browser):
    def observed(web):
        requests = dsh_requests(dsh).replace(web.url.rstrip("/"), "the page's address")
        requests = re.sub(r"\d{4}-\d\d-\d\dT[\d:]{8}", "the time", requests)
        types = dsh_health_json("diag", dsh.model.requests[0].session, env=dsh.env)["event_types"]
        dsh.model.requests.clear()
        return requests, types

    dsh.model.script = in_order(*[MISSING] * 9)
    with serving(dsh) as web, browser.new_page() as page:
        Person(page, web).send("Fix the settings")
        expect(page.get_by_text("Done.")).to_be_visible()
        without = observed(web)
    person, web = visit(mirror=True)
    person.ask("Fix the settings")
    assert observed(web) == without
