"""Real DSH in a scratch home, with everything that would leave this machine turned off."""

import atexit
import contextlib
import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from tests.support.dsh.model import MockModel, call, in_order

OFFLINE_ROWS = (
    "session-telemetry-otel",
    "session-log-deepseek",
    "plugin-package-inventory-deepseek",
    "web-search-deepseek",
    "web-deepseek-api",
    "web-fetch-http",
    "tool-web",
)
# The rest of the user's environment may hold keys, proxies and DSH settings.
INHERITED = ("LANG", "LC_ALL", "TZ", "SYSTEMROOT", "COMSPEC", "PATHEXT", "WINDIR")
BIN = Path(sys.executable).parent


@functools.cache
def _unpacked():
    """DSH unpacks 80 MB of native modules at its first start. The homes of one test run share them."""
    folder = tempfile.TemporaryDirectory(prefix="dsh-native-", ignore_cleanup_errors=True)
    atexit.register(folder.cleanup)
    return folder


class Dsh:
    """One user's DSH under `folder`: `home` ($DSH_HOME), `sessions`, an empty `workspace` and `env` for any child.

    The offline rows are in the home's own patch file, so they also hold when the product starts DSH with `env`.
    """

    def __init__(self, folder, model):
        self.executable = shutil.which("dsh", path=BIN) or pytest.skip("DSH is not installed: see the `test` extra")
        self.model = model
        self.user = Path(folder).resolve() / "user"
        self.home = self.user / ".dsh"
        self.sessions = self.home / "sessions"
        self.workspace = self.user / "project"
        scratch = self.user / "tmp"
        for path in (self.home, self.workspace, scratch):
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.env = {
            **{name: os.environ[name] for name in INHERITED if name in os.environ},
            **dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(self.user)),
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch)),
            "PATH": os.pathsep.join((str(BIN), os.environ["PATH"])),
            "PKG_NATIVE_CACHE_PATH": _unpacked().name,
            "DSH_HOME": str(self.home),
            "DSH_TELEMETRY_DISABLED": "1",
            "DEEPSEEK_BASE_URL": model.url,
            "DEEPSEEK_API_KEY": "dummy",
        }
        self._rows = []
        self.configure(*({"id": row, "disabled": True} for row in OFFLINE_ROWS))

    def configure(self, *rows):
        """Add patch rows for every profile: {id, config}, {id, disabled} or {insert}."""
        self._rows += rows
        (self.home / "cordis.patch.yml").write_text(json.dumps(self._rows), encoding="utf-8")

    @contextlib.contextmanager
    def start(self, *arguments, cwd=None):
        """A running `dsh ARGUMENTS` with its output piped. It and its children are killed when the block ends."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [self.executable, *map(str, arguments)]
        with subprocess.Popen(command, cwd=cwd or self.workspace, env=self.env, encoding="utf-8", **pipes) as process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    _kill_tree(process.pid)

    def run(self, *arguments, cwd=None, timeout=180):
        with self.start(*arguments, cwd=cwd) as process:
            stdout, stderr = process.communicate(timeout=timeout)
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def headless(self, task, cwd=None):
        """Run one task to its end."""
        return self.run("--profile", "headless", task, cwd=cwd)

    def logs(self):
        """The session logs written so far, oldest first."""
        return sorted(self.sessions.glob("*/*/session*.jsonl*"), key=lambda path: path.stat().st_mtime_ns)


def _kill_tree(pid):
    root = psutil.Process(pid)
    for process in [root, *root.children(recursive=True)]:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


@contextlib.contextmanager
def offline_dsh(folder, script=None):
    """A Dsh whose `model` follows `script`."""
    with MockModel(script) as model:
        yield Dsh(folder, model)


def bash(command, **arguments):
    """A reply that runs one shell command. Call `require_shell` first."""
    return call("bash", command=command, description="Run a command", **arguments)


@functools.cache
def _shell_works():
    with tempfile.TemporaryDirectory() as folder, offline_dsh(folder, in_order(bash("echo > ran"))) as dsh:
        done = dsh.headless("Run it")
        assert done.returncode == 0, done.stderr
        return (dsh.workspace / "ran").exists()


def require_shell():
    """Skip the test where DSH's shell tool refuses every command. File tools need no sandbox."""
    if not _shell_works():
        pytest.skip("DSH's bash tool has no sandbox here: it needs bubblewrap, Landlock or macOS")
