"""Writes the tables in the docs that follow from the code. Run `make docs` after a change to a rule or an option.

Such a table stands under `<!-- generated: NAME -->`. NAME is a table of `rule_tables`, or one of these:

    options PROGRAM             the options that its commands share
    options PROGRAM COMMAND     the command's other options
"""

import re
from importlib import import_module
from pathlib import Path

import click

from tools import rule_tables

ROOT = Path(__file__).resolve().parents[1]
PROGRAMS = {"dsh-health": "dsh_health.cli.health.root", "verdict": "dsh_health.cli.verdict.root"}
MARKED = re.compile(r"(<!-- generated: ([\w -]+) -->\n)(?:\n?\|.*\n)*")


def _options(program, *names):
    command = root = import_module(PROGRAMS[program]).command
    for name in names:
        command = command.resolve_command(click.Context(command), [name])[1]
    shared = {"version", *(option.name for option in root.params if names)}
    options = [option for option in command.params if isinstance(option, click.Option) and option.name not in shared]
    records = [option.get_help_record(click.Context(command)) for option in options]
    rows = [
        (f"`{usage}`", re.sub(r"  \[default: (.*)]", r" Default: \1", re.sub(r"  \[\S*[<>]\S*]", "", meaning)))
        for usage, meaning in filter(None, records)
    ]
    return ("Option", "Meaning"), rows


def _table(name, *arguments):
    header, rows = {"options": _options, **rule_tables.TABLES}[name](*arguments)
    lines = ([str(cell).replace("|", "\\|") for cell in row] for row in (header, ["---"] * len(header), *rows))
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def current_texts():
    """What each file should hold."""
    pages = {
        path: MARKED.sub(lambda found: f"{found[1]}\n{_table(*found[2].split())}", path.read_text("utf-8"))
        for path in (ROOT / "docs").glob("*.md")
    }
    return pages | {ROOT / "src" / "dsh_health" / "base" / "thresholds.py": rule_tables.ranges()}


if __name__ == "__main__":
    for path, text in current_texts().items():
        if path.read_text("utf-8") != text:
            path.write_text(text, "utf-8", newline="\n")
