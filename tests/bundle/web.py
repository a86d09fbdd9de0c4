"""DSH's web server in a scratch home, with the bundle in it, and a person at its page."""

import contextlib
import json
import re
import sys
import time
import urllib.error
import urllib.parse
import urllib.request

import psutil
from playwright.sync_api import expect

from dsh_health.bundle import NAME
from dsh_health.bundle.install import write_plugin
from tests.support.cli import dsh_health

PATIENCE_S = 60
PHONE = {"width": 420, "height": 900}
# The 0.2.1rc2 wheel keeps one package where its workspace controller cannot import it, and then shows no page.
_PICKER = "@deepseek-ai/dsh-host-directory-picker"
_PICKER_FIX = f"""
- id: workspace-controller
  disabled: !!js >-
    (globalThis.pickerFix ??= process.getBuiltinModule('node:module').registerHooks({{ resolve: (name, from, next) =>
    next(name, name === '{_PICKER}' && from.parentURL?.includes('workspace-controller') ? {{ ...from, parentURL:
    'file:///snapshot/node/node_modules/@deepseek-ai/dsh/node_modules/{_PICKER}-browse/lib/index.js' }}
    : from) }}), false)
"""
_ADD_WORKSPACES = """
export const inject = ['workspaceRegistry']
export async function apply(ctx, { folders }) {
  for (const folder of folders) await ctx.workspaceRegistry.create(folder)
  console.log('workspaces are ready')
}
"""


def bundle(dsh, *arguments, **variables):
    """`dsh-health bundle ARGUMENTS`, as the user of `dsh`."""
    return dsh_health("bundle", *arguments, env=dsh.env | variables)


def install(dsh, profile="web", **config):
    done = bundle(dsh, "install", "--profile", profile)
    assert done.returncode == 0, done.stderr
    if config:
        dsh.configure({"id": NAME, "config": config})


def plugin_copy(dsh):
    folder = dsh.user / "plugin"
    folder.mkdir(exist_ok=True)
    write_plugin(folder)
    return folder


def load(dsh, package=None, **config):
    """Only the host half, straight from a folder. That needs no pnpm."""
    package = package or plugin_copy(dsh)
    row = {"id": NAME, "name": str(package / "index.js"), "config": {"python": sys.executable, **config}}
    dsh.configure({"insert": [row]})


def wrapped_python(dsh, first):
    """An interpreter that runs some shell text before the real one."""
    draft = dsh.user / "python.new"  # DSH may start the interpreter at any moment
    draft.write_text(f'#!/bin/sh\n{first}\nexec "{sys.executable}" "$@"\n', encoding="utf-8")
    draft.chmod(0o700)
    return str(draft.replace(dsh.user / "python"))


def dsh_requests(dsh):
    """All that the model was sent, without the ids that the mock draws at random."""
    return re.sub(r"call_\w{24}", "call", json.dumps([request.body for request in dsh.model.requests], indent=1))


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def add_plugin(dsh, name, source, **config):
    path = dsh.user / f"{name}.mjs"
    path.write_text(source, encoding="utf-8")
    dsh.configure({"insert": [{"id": name, "name": str(path), "config": config}]})


class Web:
    def __init__(self, process, login_url, is_first_run=False):
        self.process, self.login_url, self.is_first_run = process, login_url, is_first_run
        self.url = login_url.partition("?")[0]
        self._opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
        )

    def log_in(self):
        self._opener.open(self.login_url).close()
        return self

    def call(self, route, body=None, **query):
        """The status and the JSON reply. With a `body`, which may be raw bytes, it is a POST."""
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        try:
            response = self._opener.open(f"{self.url}api/{route}?{urllib.parse.urlencode(query)}", data, timeout=120)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            is_json = response.headers.get_content_type() == "application/json"
            return response.status, json.load(response) if is_json else None

    def get(self, route, body=None, **query):
        status, answer = self.call(route, body, **query)
        assert status == 200, answer
        return answer

    def pythons(self):
        """The plugin's children, as DSH's own descendants."""
        found = []
        for child in psutil.Process(self.process.pid).children():
            with contextlib.suppress(psutil.Error):
                found += [child] * ("dsh_health.bundle.child" in child.cmdline())
        return found


@contextlib.contextmanager
def serving(dsh, *more_workspaces):
    """`dsh web` on a free loopback port, logged in."""
    fix = dsh.user / "picker.yml"
    if is_first_run := not fix.exists():
        fix.write_text(_PICKER_FIX, encoding="utf-8")
        add_plugin(dsh, "workspaces", _ADD_WORKSPACES, folders=[*map(str, more_workspaces), str(dsh.workspace)])
    # Started elsewhere, since DSH's working directory is not the workspace.
    with dsh.start("web", "--patch", fix, "--no-open", "--port", 0, cwd=dsh.user / "tmp") as process:
        output = ""
        while not ("workspaces are ready" in output and (url := re.search(r"http://127\S+token=\S+", output))):
            line = process.stdout.readline()
            assert line, process.stderr.read()
            output += line
        yield Web(process, url[0], is_first_run).log_in()


def fit_on_phone(locator):
    """Narrows the window, and fails unless the element comes to fit it. DSH's layout follows some frames later."""
    locator.page.set_viewport_size(PHONE)
    fits = "it => it.getBoundingClientRect().right <= innerWidth && it.scrollWidth <= it.clientWidth"
    wait_for(lambda: locator.evaluate(fits))


class Person:
    """Uses DSH's page, in English or in Chinese."""

    def __init__(self, page, web, chinese=False):
        self.page, self._chinese = page, chinese
        self.cards = page.locator("[data-health=card]")
        self.badge = page.locator("[data-health=badge]")
        page.set_default_timeout(PATIENCE_S * 1000)
        # On a machine with only loopback the page would stay "Disconnected".
        page.add_init_script("Object.defineProperty(Navigator.prototype, 'onLine', { get: () => true })")
        page.goto(web.login_url)
        if web.is_first_run:
            self.press("Continue", "继续")

    def press(self, english, chinese=None):
        self.page.get_by_role("button", name=chinese if self._chinese and chinese else english, exact=True).click()

    def send(self, prompt):
        composer = self.page.locator("[role=textbox][contenteditable=true]").last
        composer.fill(prompt)
        composer.press("Enter")

    def ask(self, prompt):
        """Send a prompt, and return the card that follows its turn."""
        count = self.cards.count()
        self.send(prompt)
        expect(self.cards).to_have_count(count + 1)
        return self.cards.nth(count)

    def open_session(self):
        """The only one that has a title."""
        self.page.get_by_role("treeitem", name="A scripted title").last.click()

    def open_panel(self):
        self.press("Health", "健康")
        return self.page.locator("[data-health=panel]")

    def open_verdict(self):
        self.press("Account menu", "账号菜单")
        self.page.get_by_role("menuitem", name="设置" if self._chinese else "Settings").click()
        self.press("Verdict")
        return self.page.locator("[data-health=verdict]")
