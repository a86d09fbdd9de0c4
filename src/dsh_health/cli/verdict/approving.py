"""Shell guards arrive with the repository, so a person must agree before one runs."""

import os
import sys
from collections.abc import Sequence

import click

from dsh_health.base.language import say
from dsh_health.cli.plumbing import note
from dsh_health.verdict import Verdict

approve_option = click.option("--approve", is_flag=True, help=say("Approve and run the shell guards that wait."))


def in_ci() -> bool:
    """There every guard runs, since the pipeline comes from the same repository."""
    return os.environ.get("CI", "").lower() not in ("", "0", "false")


def seek_approval(verdict: Verdict, rules: Sequence[str] = (), *, approve: bool) -> bool:
    """Whether every shell guard of these rules may run now. If not, this has said how to go on."""
    if in_ci() or not (waiting := verdict.unapproved(rules)):
        return True
    if not approve:
        note(say("These shell guards came with the project, and you have not approved them:"))
        for key, guard in waiting.items():
            note(f"  {key}  {guard}")
        can_ask = sys.stdin.isatty() and sys.stderr.isatty()
        if not (can_ask and click.confirm(say("Run them, now and from now on?"), err=True)):
            note(say("They were not run. Read them, and then add --approve, or use `verdict approve ID`."))
            return False
    verdict.approve_commands(waiting.values())
    return True
