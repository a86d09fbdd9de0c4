"""The transcript as a page, in Chromium."""

import pytest
from playwright.sync_api import expect

from fixtures.writer import Session, bash, write_log
from tests.render.hostile import MARKUP, spelling
from tests.render.test_pages import CRAMPED, PHONE, browser, visit  # noqa: F401

pytestmark = pytest.mark.slow
OUTPUT = "\n" + "\n".join(f"  line {number}" for number in range(100))


@pytest.fixture
def log():
    session = Session().prompt("x" * 300).run(bash("seq", OUTPUT), *[bash("make", "no rule", exit=2)] * 8)
    return write_log(session.reply(), "logs")


def test_a_phone_reaches_the_finding_and_the_folded_text_by_touch(visit, log):  # noqa: F811
    page = visit("show", log, "--full", device=PHONE)
    assert page.evaluate(CRAMPED) == []
    middle = page.get_by_text("line 50")
    expect(middle).to_be_hidden()
    page.get_by_text("more lines").tap()
    expect(middle).to_be_visible()
    assert "\n".join(page.locator(".result").first.locator("pre").all_text_contents()) == OUTPUT
    page.locator("nav a").first.tap()
    expect(page.locator("aside").first).to_be_in_viewport()


def test_the_keyboard_follows_a_finding_and_closes_an_event(visit, log):  # noqa: F811
    page = visit("show", log)
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    expect(page.locator("summary:focus mark")).to_have_text("repeat")
    page.keyboard.press("Enter")
    expect(page.locator("details:not([open])")).to_have_count(1)


def test_hostile_text_stays_text(visit):  # noqa: F811
    page = visit("show", write_log(spelling(MARKUP), "logs"))
    expect(page.locator(".prompt pre")).to_have_text(MARKUP)
    assert page.evaluate("[window.ran, document.images.length]") == [None, 0]
