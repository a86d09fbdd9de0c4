"""The `verdict` command: one thin module a command, each imported only when it runs."""

from dsh_health.cli import launch


def main() -> None:
    launch("dsh_health.cli.verdict.root", "verdict", failure_code=2)
