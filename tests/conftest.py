"""Keeps every test away from the real home, DSH home, locale, settings and cache."""

import os
import signal

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A shell starts its background jobs with Ctrl-C ignored, which the commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

_INHERITED = ("DSH_", "DEEPSEEK_", "VERDICT_", "XDG_", "LC_", "LANG", "GIT_", "NO_COLOR", "FORCE_COLOR", "COLUMNS")


def _isolate(patch, folder):
    home, work = folder / "home", folder / "work"
    home.mkdir()
    work.mkdir()
    for name in [name for name in os.environ if name.startswith(_INHERITED)]:
        patch.delenv(name)
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
        patch.setenv(name, str(home))
    patch.setenv("DSH_HOME", str(home / ".dsh"))
    patch.setenv("DSH_HEALTH_CACHE_DIR", str(folder / "cache"))
    patch.setenv("LANG", "C.UTF-8")
    patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    patch.chdir(work)


@pytest.fixture(scope="session", autouse=True)
def _isolated_run(tmp_path_factory):
    """Covers the fixtures that outlive one test."""
    with pytest.MonkeyPatch.context() as patch:
        _isolate(patch, tmp_path_factory.mktemp("run"))
        yield


@pytest.fixture(autouse=True)
def _isolated_test(tmp_path_factory, monkeypatch):
    _isolate(monkeypatch, tmp_path_factory.mktemp("user"))
