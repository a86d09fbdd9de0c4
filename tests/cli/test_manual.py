"""What the READMEs show is what the commands print, and every link in the manual leads somewhere."""

import re
import shlex

import pytest

from tests.support.cli import run
from tests.support.paths import CHECKOUT, DEMO_HOME

PAGES = sorted([*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md")])
SAMPLES = [
    sample
    for readme in sorted(CHECKOUT.glob("README*.md"))
    for sample in re.findall(r"(?ms)^\$ (.*?)\n(.*?)(?=^\$ |^```)", readme.read_text("utf-8"))
]


@pytest.mark.parametrize(("command", "shown"), SAMPLES, ids=[command for command, _ in SAMPLES])
def test_a_sample_is_real_output(command, shown):
    printed = run(*shlex.split(command), env={"DSH_HOME": DEMO_HOME, "DSH_HEALTH_NOW": "2026-10-14T15:00Z"}).stdout
    assert re.fullmatch(".*".join(map(re.escape, shown.split("...\n"))), printed, re.DOTALL), printed


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for name, anchor in re.findall(r"]\((?!http)([^#)]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
