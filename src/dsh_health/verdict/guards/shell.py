"""A guard that the user wrote as a shell command: telling "the rule is violated" from "the guard did not work"."""

import os
from pathlib import Path

from dsh_health.base.language import say
from dsh_health.base.masking import mask
from dsh_health.verdict.outcomes import Result
from dsh_health.verdict.processes import KEPT_OUTPUT, missing_programs, run_command

DEFAULT_SECONDS = 60

_RUNNING_IN = "VERDICT_GUARD_ROOT"
_NOT_FOUND = (127, 9009)  # sh, cmd.exe
_COULD_NOT_RUN = (126, 130, 137, 143)  # not executable, and what a shell reports for a child that was killed


def run_guard(command: str, root: Path, timeout: float | None) -> Result:
    if os.environ.get(_RUNNING_IN) == str(root):
        return Result("not-run", say("a guard may not start other shell guards"))
    seconds = timeout or DEFAULT_SECONDS
    # More is kept than shown, so that a credential is masked before it can be cut in two.
    done = run_command(command, root, timeout=seconds, env=os.environ | {_RUNNING_IN: str(root)}, keep=4 * KEPT_OUTPUT)
    output = mask(done.output)[-KEPT_OUTPUT:].strip()
    if done.exit_code in _NOT_FOUND or missing_programs(command, done):
        cause = say("the guard did not run, since a program that it needs is missing")
        return Result("broken", f"{cause}\n{output}".strip(), done.exit_code, lacks_program=True)
    if done.ending == "timeout":
        cause = say("timed out after {seconds:g} s", seconds=seconds)
    elif done.exit_code is None:
        cause = say("the guard could not start")
    elif done.exit_code < 0 or done.exit_code in _COULD_NOT_RUN:
        cause = say("the guard could not run (exit {exit_code})", exit_code=done.exit_code)
    elif done.exit_code and _has_syntax_error(command, root):
        cause = say("the guard is not valid shell")
    else:
        return Result("violated" if done.exit_code else "passed", output, done.exit_code)
    return Result("broken", f"{cause}\n{output}".strip(), done.exit_code)


def _has_syntax_error(command: str, root: Path) -> bool:
    return os.name == "posix" and bool(run_command(["/bin/sh", "-n", "-c", command], root, timeout=10).exit_code)
