"""The Verdict page, in Chromium, on real DSH."""

import re

import pytest
from playwright.sync_api import expect

from tests.bundle.web import fit_on_phone
from tests.support.cli import verdict

pytestmark = pytest.mark.e2e

README = "the file README.md must exist"


def add_rule(person, page, text, guard=""):
    page.get_by_label("Rule", exact=True).fill(text)
    page.get_by_label("Guard", exact=True).fill(guard)
    person.press("Add rule")
    return page.locator("[data-rule]", has_text=text)


def test_rules_snapshots_and_skills(dsh, visit):
    namesake = dsh.user / "other" / "project"
    namesake.mkdir(parents=True)
    verdict("learn", "it builds", "--guard", "touch ran", cwd=namesake)  # as another user
    verdict("learn", "it is tidy", "--guard", "echo > ran", cwd=namesake, env=dsh.env)
    for _ in range(3):
        verdict("session", "--intent", "release", "--step", "run the tests", "--step", "tag it", cwd=dsh.workspace)
    person, _ = visit(namesake)
    page = person.open_verdict()
    page.get_by_label("Workspace").select_option(label="user/project")

    add_rule(person, page, "be kind")
    expect(page).to_contain_text("Kept as a candidate")
    rule = add_rule(person, page, README)
    expect(rule).to_contain_text("violated")
    assert f"- {README}" in (dsh.workspace / "AGENTS.md").read_text()

    person.press("Snapshot before")
    comparison = page.locator("[data-health=comparison]")
    expect(comparison).to_contain_text(re.compile(r"taken \d{4}-"))
    baseline = dsh.workspace / ".verdict/snapshots/before.json"
    first = baseline.read_text()
    person.press("Snapshot before")
    expect(page).to_contain_text("There is a baseline already")
    person.press("Keep")
    assert baseline.read_text() == first
    person.press("Snapshot before")
    person.press("Yes, replace it")
    expect(page).to_contain_text("Snapshot saved")
    assert baseline.read_text() != first

    (dsh.workspace / "README.md").touch()
    person.press("Snapshot after")
    for text in ("Verdict: improved", README, "The snapshots were taken at"):
        expect(comparison).to_contain_text(text)
    expect(rule).to_contain_text("passed")

    (dsh.workspace / "AGENTS.md").write_text("")
    person.press("Refresh")
    expect(page.get_by_role("status").filter(has_text="missing or altered")).to_contain_text(README)
    rule.get_by_role("button", name="Forget").click()
    person.press("Yes, forget it")
    expect(rule).to_have_count(0)

    person.press("Write skill")
    expect(page).to_contain_text("SKILL.md")
    assert "tag it" in (dsh.workspace / ".dsh/skills/release/SKILL.md").read_text()

    page.get_by_label("Workspace").select_option(label="other/project")
    expect(page).to_contain_text("You have not approved this command")
    assert not (namesake / "ran").exists()
    person.press("Run check")
    expect(page.get_by_role("status").filter(has_text="came with the project")).to_contain_text("$ touch ran")
    assert not (namesake / "ran").exists()
    person.press("Yes, approve and run")
    expect(page).to_contain_text("2 passed, 0 violated, 0 broken.")
    assert (namesake / "ran").exists()


def test_a_shell_guard_shows_its_progress_and_its_last_result(dsh, visit):
    person, _ = visit()
    page = person.open_verdict()
    noisy = add_rule(person, page, "it is quiet", "seq 5000; false")
    expect(noisy).to_be_visible()
    missing = add_rule(person, page, "it is linted", "no-such-linter")
    expect(missing).to_be_visible()
    slow = add_rule(person, page, "it builds", "until test -e go; do sleep 0.1; done")
    expect(slow).to_be_visible()
    person.press("Run check")
    expect(page).to_contain_text(re.compile(r"Running guard \d of 3, for \S+: it builds"))
    (dsh.workspace / "go").touch()
    expect(page).to_contain_text("1 passed, 1 violated, 1 broken.")

    person.page.reload()
    page = person.open_verdict()
    outcomes = page.locator("[data-health=outcome]")
    expect(outcomes).to_have_text(["passed", "broken", "violated"])
    expect(noisy).to_contain_text("5000")
    assert noisy.bounding_box()["height"] < 400
    expect(page.get_by_role("status").filter(has_text="cannot be checked")).to_contain_text("it is linted")

    add_rule(person, page, "it is quiet", "true")
    expect(outcomes).to_have_text(["passed", "broken", "not run"])
    expect(noisy).not_to_contain_text("violated")


def test_the_chinese_page_has_no_english_and_fits_a_phone(dsh, visit):
    for text, guard in (("提交之前，全部测试都必须通过", "test -e 好"), ("构建必须成功", "test ! -e 好 || 没有")):
        verdict("learn", text, "--guard", guard, cwd=dsh.workspace, env=dsh.env)
    person, _ = visit(locale="zh-CN")
    page = person.open_verdict()
    person.press("保存“之前”快照")
    expect(page).to_contain_text("快照已保存")
    (dsh.workspace / "好").touch()
    person.press("保存“之后”快照")
    expect(page.locator("[data-health=comparison]")).to_contain_text("全部测试都必须通过")
    prose = "\n".join(page.locator("h2, h3, button, p:not(.dshh-verbatim p):not(:has(.dshh-code))").all_inner_texts())
    assert set(re.findall("[A-Za-z]{3,}", re.sub(r"`.*?`|\S*\d\S*", "", prose))) <= {"UTC", "shell"}

    fit_on_phone(page)
    page.locator("[data-rule]").first.scroll_into_view_if_needed()
    assert page.locator("[data-rule] b").last.bounding_box()["height"] < 30
