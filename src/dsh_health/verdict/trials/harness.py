"""How to start the user's DSH so that a trial leaves nothing in their session list."""

import json
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from dsh_health.base.errors import HealthError
from dsh_health.base.home import dsh_home
from dsh_health.base.language import say
from dsh_health.base.masking import excerpt
from dsh_health.compare.result import Fingerprint
from dsh_health.verdict.processes import run_command
from dsh_health.verdict.trials.fingerprint import PatchRow, home_part, parse_rows, patch_of, patched_ids
from dsh_health.verdict.trials.trees import detached_environment

_RUNNER = "headless-runner"
_ACCOUNT = "deepseek-account"
_STORE = "session-persistence-jsonl"
# One writes a file for each session into DSH's home; the other pays for a title and logs no usage.
_UNWANTED = ("session-projection-cache", "session-title-llm")
_INTERACTIVE_PROFILES = ("web", "desktop")


class NoDshError(HealthError):
    """DSH is missing or does not start, so no trial can run."""


class Harness:
    """Asks DSH for its version and its merged configuration, neither of which calls a model.

    With no `profile`, it is the headless one, under the settings that the user chose in DSH's web UI or desktop app.
    """

    def __init__(self, executable: str, profile: str | None, patches: Sequence[Path], scratch: Path) -> None:
        found = shutil.which(os.path.expanduser(executable))
        if not found:
            raise NoDshError(
                say("cannot find {executable}. Put DSH on PATH, or name it with --dsh", executable=executable)
            )
        self._executable, self._profile, self.scratch = os.path.abspath(found), profile or "headless", scratch
        self.settings_from = None if profile else _interactive_profile()
        self._patches = [*self._settings_patches(), *(patch.absolute() for patch in patches)]
        self._rows = self._configuration()
        config = self._rows.get("agent-default-model", {}).get("config")
        route = config if isinstance(config, dict) else {}
        self.model, self.provider = str(route.get("model", "")), str(route.get("provider", ""))
        values = {
            "model": self.model,
            "provider": self.provider,
            "effort": route.get("reasoningEffort"),
            "profile": self._profile,
            "dsh": self._ask("--version").strip().rpartition("\n")[2],
        }
        self._agent = {name: excerpt(str(value)) for name, value in values.items() if value}

    def _settings_patches(self) -> list[Path]:
        """The files themselves, since a copy could hold a key. Any --patch beats DSH's layers, so those come again."""
        if not self.settings_from:
            return []
        chosen = patch_of(self.settings_from)
        layers = (patch_of(self._profile), patch_of(None))
        overlaps = any(patched_ids(layer) & patched_ids(chosen) for layer in layers)
        return [chosen, *(layer for layer in layers if overlaps and patched_ids(layer))]

    def fingerprint(self) -> Fingerprint:
        """Without the rows that only the web UI has, such as its language."""
        return {"agent": self._agent, **home_part([self._profile], self._patches, self._rows)}

    def command(self, sessions: Path, folder: Path) -> list[str]:
        """Runs the task on standard input and logs it under `sessions`. Its patch is written to `folder`."""
        # The headless profile turns off the rows that read the user's saved keys and their sign-in.
        wanted = ["credentials", *("authorization", _ACCOUNT) * (self.provider == _ACCOUNT)]
        rows = [
            {"id": _STORE, "config": {"root": str(sessions)}},
            *({"id": row, "disabled": True} for row in _UNWANTED if row in self._rows),
            *({"id": row, "disabled": False} for row in wanted if row in self._rows),
        ]
        patch = folder / "trial.yml"
        patch.write_text(json.dumps(rows), encoding="utf-8")  # JSON is YAML
        return [self._executable, *self._options(), "--patch", str(patch), "-"]

    def _options(self) -> list[str]:
        return ["--profile", self._profile, *(word for patch in self._patches for word in ("--patch", str(patch)))]

    def _configuration(self) -> dict[str, PatchRow]:
        dump = self._ask(*self._options(), "--dump-config")
        # Warnings share the pipe. They are neither rows, nor the indented rest of one.
        text = "\n".join(line for line in dump.splitlines() if line.startswith(("- ", "  ")))
        rows = {str(row.get("id")): row for row in parse_rows(text, Path(self._executable))}
        if _RUNNER not in rows:
            raise HealthError(
                say(
                    "profile {profile} of {executable} is not a headless one: it lacks {runner}",
                    profile=self._profile,
                    executable=self._executable,
                    runner=_RUNNER,
                )
            )
        if _STORE not in rows or rows[_STORE].get("disabled") == "true":
            raise HealthError(
                say(
                    "profile {profile} does not use {store}, so trials would land in your own session list",
                    profile=self._profile,
                    store=_STORE,
                )
            )
        return rows

    def _ask(self, *arguments: str) -> str:
        command = [self._executable, *arguments]
        done = run_command(command, self.scratch, timeout=120, env=environment(self.scratch), keep=1 << 22)
        if done.exit_code != 0:
            # The indented lines are Node's stack trace, and quotations from a patch, which may hold a key.
            said = " ".join(line for line in done.output.splitlines() if not line.startswith(" "))
            cause = excerpt(said, 400) or done.ending
            raise NoDshError(say("DSH did not start: {cause}", cause=cause))
        return done.output


def _interactive_profile() -> str | None:
    """The one whose settings were changed last, if any were."""
    changed = [name for name in _INTERACTIVE_PROFILES if patched_ids(patch_of(name))]
    return max(changed, key=lambda name: patch_of(name).stat().st_mtime, default=None)


def environment(cwd: Path) -> dict[str, str]:
    """The user's own, with their DSH home spelt out: DSH's Python wheel has no default for it."""
    return detached_environment() | {"DSH_HOME": str(dsh_home()), "PWD": str(cwd), "OLDPWD": str(cwd)}
