from __future__ import annotations

from typing import TYPE_CHECKING

import click

from dsh_health.base.language import say
from dsh_health.cli.health.options import Shared, shared_options
from dsh_health.cli.plumbing import examples
from dsh_health.formats.document import Block, Item, Paragraph, Span
from dsh_health.formats.junit import Case, Suite

if TYPE_CHECKING:
    from dsh_health.verify.selfcheck import Check


@shared_options("text", "json", "md", "junit")
@click.command(
    help=say(
        "Check each kind of store and each detector on made-up logs, then find and read your own. It "
        "takes at most 30 seconds, and exits 1 if a check fails."
    ),
    epilog=examples("dsh-health verify", "dsh-health verify --sqlite sessions.db"),
)
def command(shared: Shared) -> int:
    from dsh_health.verify.selfcheck import run_checks

    checks = list(run_checks(shared.roots, shared.sqlite, shared.settings))
    passed = all(check.passed for check in checks)
    rows = [{"name": check.name, "status": _status(check).text, "detail": check.detail} for check in checks]
    cases = [Case(c.name, "verify", "passed" if c.passed else "failure", c.detail, c.detail) for c in checks]
    shared.output.write(
        document=lambda: _view(checks),
        data=lambda: {"passed": passed, "checks": rows},
        suite=lambda: Suite("dsh-health verify", cases),
    )
    return 0 if passed else 1


def _status(check: Check) -> Span:
    return Span("PASS", "green") if check.passed else Span("FAIL", "red")


def _view(checks: list[Check]) -> list[Block]:
    width = max(len(check.name) for check in checks) + 2
    # The detail does not wrap, so that each check stays one line for `grep`.
    lines = [Item(_status(check), [Span(check.name.ljust(width) + check.detail, "line")]) for check in checks]
    passed, total = sum(check.passed for check in checks), len(checks)
    return [*lines, Paragraph([say("{passed} of {total} checks passed.", passed=passed, total=total)])]
