"""The installed bundle, in Chromium, on real DSH with a scripted model."""

import re
import threading

import pytest
from playwright.sync_api import expect

from dsh_health.bundle import NAME
from fixtures.writer import HOUR, START, Session, read, write_log
from tests.bundle.web import Person, bundle, dsh_requests, fit_on_phone, serving, wait_for, wrapped_python
from tests.support.cli import dsh_health_json
from tests.support.dsh import Reply, bash, call, in_order
from tests.support.samples import explore, healthy, looping

pytestmark = pytest.mark.e2e

MISSING = call("read", file_path="missing.yaml")


def colour(locator, property="color"):
    return locator.evaluate(f"element => getComputedStyle(element)['{property}']")


def is_red(css):
    red, green, blue = map(int, re.findall(r"\d+", css)[:3])
    return red > 2 * max(green, blue)


def logged_turn(dsh):
    """The first session's event types, once its turn has ended in the log, which lags behind the page."""

    def ended():
        types = dsh_health_json("diag", dsh.model.requests[0].session, env=dsh.env)["event_types"]
        return "turn/end" in types and types

    return wait_for(ended)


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

    person, _ = visit()
    person.open_session()
    expect(person.cards).to_have_text(shown, use_inner_text=True)
    expect(person.ask("After the restart")).to_contain_text("no new alarms")
    expect(person.badge).to_have_text(f"Health {dsh_health_json('report', report['id'], env=dsh.env)['score']}")


def test_a_subagent_s_loop_shows_in_the_badge_the_card_and_the_report(dsh, visit):
    go_on = threading.Event()
    parent = in_order(call("subagent", description="Deploy the shop", prompt="Run the deploy script."))
    helper = in_order(*[bash("./deploy.sh")] * 9)

    def script(request):
        if request.session == dsh.model.requests[0].session:
            return parent(request)
        return (request.step != 9 or go_on.wait(120)) and helper(request)

    dsh.model.script = script
    person, _ = visit()
    person.send("Have it deployed")
    expect(person.badge).to_have_text("A subagent is looping")
    assert is_red(colour(person.badge, "backgroundColor"))
    go_on.set()
    card = person.cards.first
    for text in ("1 alarm in subagents", "Deploy the shop", "repeat"):
        expect(card).to_contain_text(text)
    expect(card).to_have_attribute("data-tone", "yellow")
    expect(person.badge).to_have_text("Health 100 · 1 subagent alarm")
    card.get_by_text("Evidence").click()
    expect(card.locator("[data-health=evidence]")).to_contain_text("No such file or directory")
    report = person.open_panel().locator("[data-health=report]")
    for name in ("Alarms in subagents", "Subagents and forks"):
        expect(report.get_by_role("heading", name=name)).to_be_visible()


def test_a_fork_of_a_fork_keeps_the_card_of_the_turn_that_it_inherits(dsh, visit):
    dsh.model.script = lambda request: Reply("Fine.") if "Go on" in request.text else in_order(*[MISSING] * 9)(request)
    person, _ = visit()
    expect(person.ask("Fix the settings")).to_have_attribute("data-tone", "red")
    red = person.cards.first.inner_text()
    for inherited in (1, 2):
        person.page.get_by_role("button", name="Branch into a new conversation").last.click()
        expect(person.badge).to_have_text("Health –")
        expect(person.cards).to_have_count(inherited)
        expect(person.cards.first).to_have_text(red, use_inner_text=True)
        expect(person.ask("Go on")).to_have_text(re.compile("^Health 100 · no alarms"))
        expect(person.badge).to_have_text("Health 100")
    expect(person.cards).to_have_count(3)
    panel = person.open_panel()
    expect(panel).to_contain_text("3 conversations, 1 with an alarm")
    expect(panel.locator("[data-session]", has_text="fork")).to_have_count(2)
    expect(panel.locator(".dshh-under")).to_have_count(0)


def test_the_list_leads_to_what_went_wrong_among_many_sessions(dsh, visit):
    store = dsh.user / "store"
    for number in range(4):
        write_log(looping(f"bad-{number}", cwd="/old/shop", created_at=START - HOUR * number).title("Port it"), store)
    for number in range(55):
        write_log(healthy(f"good-{number}", cwd="/new/shop", created_at=START + HOUR * (number + 1)), store)
    parent = Session("parent", cwd="/new/blog").title("Write the docs").prompt()
    write_log(parent.spawn("stuck", "Find the port").prompt().run(*[read("port.txt", None)] * 8).reply(), store)
    write_log(explore(parent.spawn("fine", "Read the code").prompt(), 2).reply(), store)
    write_log(parent.reply(), store)
    person, _ = visit(roots=[str(store)])
    panel = person.open_panel()
    rows = panel.locator("[data-session]")

    def expect_first(*ids):
        for at, id in enumerate(ids):
            expect(rows.nth(at)).to_have_attribute("data-session", id)

    expect_first("bad-0", "bad-1", "bad-2", "bad-3", "parent", "stuck")
    expect(rows.first).to_contain_text("old/shop")
    expect(panel.locator("[data-session=fine]")).to_have_count(0)
    person.press("1 more subagent")
    expect(panel.locator(".dshh-under [data-session]")).to_have_count(2)
    panel.get_by_text("Evidence").first.click()
    expect(panel.locator("[data-health=evidence]")).to_contain_text("Result of read: failed")
    person.press("Show more")
    expect(panel.locator("[data-session^=good]")).to_have_count(55)

    panel.get_by_label("Only with alarms").check()
    expect(panel).to_contain_text("5 conversations, 5 with an alarm")
    panel.get_by_label("Filter", exact=True).fill("FIND port")
    expect(rows).to_have_count(3)
    panel.get_by_label("Filter", exact=True).fill("")
    panel.get_by_label("Only with alarms").uncheck()
    panel.get_by_label("Workspace").select_option(label="new/shop")
    panel.get_by_label("Order").select_option(label="Newest first")
    expect(panel).to_contain_text("55 conversations, 0 with an alarm")
    expect_first("good-54", "good-53")


def test_an_open_page_says_that_the_bundle_was_removed(dsh, visit):
    # After a removal, this row of DSH unloads our half of the page only now and then. The next test covers that case.
    dsh.configure({"id": "client-hmr", "disabled": True})
    person, _ = visit()
    person.ask("Hello")
    panel = person.open_panel()
    expect(panel).to_contain_text("100/100")
    expect(panel.locator("[data-session]")).to_have_count(1)
    assert bundle(dsh, "remove").returncode == 0
    expect(panel.get_by_role("status")).to_contain_text(["has been removed from DSH"] * 2)
    expect(panel).not_to_contain_text("100/100")
    expect(panel.locator("[data-session]")).to_have_count(0)
    person.open_session()
    expect(person.cards).to_contain_text(["has been removed from DSH"])
    expect(person.badge).to_have_text("Health ?")


def test_nothing_is_left_on_a_page_from_which_dsh_unloads_the_bundle(dsh, visit):
    person, _ = visit()
    person.ask("Hello")
    expect(person.open_panel()).to_contain_text("100/100")
    dsh.configure({"id": NAME, "disabled": True})
    expect(person.page.get_by_text("Done.")).to_be_visible()
    expect(person.page.locator("[data-health]")).to_have_count(0)
    expect(person.page.get_by_role("button", name="Health", exact=True)).to_have_count(0)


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
    logged_turn(dsh)
    scores = {session["id"]: session["score"] for session in dsh_health_json("scan", env=dsh.env)["sessions"]}
    for id, score in scores.items():
        expect(panel.locator(f"[data-session='{id}'] b")).to_have_text(str(score))
    for name in ("What went wrong", "Score", "Tools", "Tokens", "Plugins"):
        expect(panel.get_by_role("heading", name=name, exact=True)).to_be_visible()

    panel.get_by_role("button", name=title).click()
    expect(heading).to_contain_text(title)
    assert panel.locator("img").count() == 0
    panel.locator(f"[data-session='{dsh.model.requests[0].session}']").click()
    expect(panel).to_contain_text("1 turn, 10 steps and 9 tool calls")

    # A click fails on what is covered.
    person.open_verdict().get_by_role("button", name="Refresh").click()
    person.page.keyboard.press("Escape")
    person.press("Collapse sidebar")
    entry = person.page.get_by_role("button", name="Health", exact=True)
    expect(entry).to_have_text("")
    expect(entry.locator("svg")).to_be_visible()


def test_chinese_and_dark(dsh, visit):
    dsh.model.script = in_order(*[MISSING] * 9)
    person, _ = visit(locale="zh-CN", scheme="dark")
    card = person.ask("修复设置")
    report = dsh_health_json("report", dsh.model.requests[0].session, "--lang", "zh", env=dsh.env)
    expect(card).to_contain_text(f"健康度 {report['score']}")
    expect(card).to_contain_text(report["findings"][0]["advice"])
    assert min(map(int, re.findall(r"\d+", colour(card)))) > 200
    panel = person.open_panel()
    expect(panel).to_contain_text("出了什么问题")
    expect(panel.locator("[data-health=sessions]")).to_contain_text("1 个对话")
    panel.get_by_text("证据").first.click()
    expect(panel.locator("[data-health=evidence]")).to_contain_text("missing.yaml")
    fit_on_phone(panel.locator(".dshh-panes"))


def test_the_card_says_what_is_wrong_with_python_and_dsh_goes_on(dsh, visit):
    python = dsh.user / "python"
    person, web = visit(python=str(python), timeoutSeconds=15)
    missing = person.ask("One")
    expect(missing).to_contain_text(f"Cannot start Python at {python}")
    expect(person.badge).to_have_text("Health ?")

    wrapped_python(dsh, "read request; kill -9 $$")
    expect(person.ask("Two")).to_contain_text("Python was killed (SIGKILL)")

    wrapped_python(dsh, "")
    expect(person.cards).to_have_text([re.compile("^Health 100")] * 2)
    wrapped_python(dsh, "exec sleep 1000")  # the badge may have the hung Python replaced before the card asks
    for running in wait_for(web.pythons):
        running.suspend()
    expect(person.ask("Three")).to_contain_text("Python did not answer within 15 s")
    wrapped_python(dsh, "")
    expect(person.cards).to_have_text([re.compile("^Health 100")] * 3)
    assert len(dsh.model.requests) == 3


def test_an_open_page_changes_no_request_and_appends_no_event(dsh, visit, browser):
    def observed(web):
        requests = dsh_requests(dsh).replace(web.url.rstrip("/"), "the page's address")
        requests = re.sub(r"\d{4}-\d\d-\d\dT[\d:]{8}", "the time", requests)
        types = logged_turn(dsh)
        dsh.model.requests.clear()
        return requests, types

    dsh.model.script = in_order(*[MISSING] * 9)
    dsh.configure({"id": "session-title-llm", "disabled": True})  # its events may come after the turn's end
    with serving(dsh) as web, browser.new_page() as page:
        Person(page, web).send("Fix the settings")
        expect(page.get_by_text("Done.")).to_be_visible()
        without = observed(web)
    person, web = visit(mirror=True)
    person.ask("Fix the settings")
    assert observed(web) == without
