import contextlib
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from dsh_health.bundle import NAME
from tests.bundle.web import PATIENCE_S, Person, install, serving
from tests.support.dsh import offline_dsh


@pytest.fixture
def dsh(tmp_path):
    with offline_dsh(tmp_path) as made:
        yield made


@pytest.fixture(scope="module")
def browser():
    executable = shutil.which("chromium") or pytest.fail("these tests need `chromium` on PATH")
    expect.set_options(timeout=PATIENCE_S * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def visit(browser, dsh):
    """Installs the bundle, starts DSH and opens its page, which must raise no error."""
    errors = []
    with contextlib.ExitStack() as stack:

        def open_page(*workspaces, locale="en-US", scheme="light", **config):
            stack.close()  # a second visit is a restart
            if not (dsh.home / NAME).exists():
                install(dsh, **config)
            web = stack.enter_context(serving(dsh, *workspaces))
            page = browser.new_page(viewport={"width": 1200, "height": 900}, locale=locale, color_scheme=scheme)
            stack.callback(page.close)
            page.on("pageerror", lambda error: errors.append(error))
            return Person(page, web, chinese=locale == "zh-CN"), web

        yield open_page
    assert errors == []
