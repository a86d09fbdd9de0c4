from pathlib import Path

import click

from dsh_health.base.language import say
from dsh_health.cli.plumbing import examples
from dsh_health.cli.verdict.options import format_option, respond, stores_option
from dsh_health.verdict.facade import DEFAULT_THRESHOLD, Verdict
from dsh_health.verdict.skills.distil import Skill
from dsh_health.verdict.skills.writing import Written


@click.command(
    "skills",
    help=say("List the procedures that keep succeeding, in `verdict session` records and in healthy DSH sessions."),
    epilog=examples("verdict skills", "verdict skills --threshold 5 --write"),
)
@click.option(
    "--threshold",
    type=click.IntRange(1),
    metavar="N",
    default=DEFAULT_THRESHOLD,
    help=say("How many successes make a candidate.  [default: 3]"),
)
@click.option("--write", is_flag=True, help=say("Write them to .dsh/skills."))
@stores_option
@format_option
def command(threshold: int, write: bool, stores: tuple[Path, ...], format: str) -> None:
    verdict = Verdict(stores=stores)
    notes: list[str] = []
    found: list[Written] | list[Skill]
    if write:
        found = written = verdict.write_skills(threshold, notes=notes)
        lines = [f"{say(item['status'])} {item['path']}  {item.get('reason', '')}".rstrip() for item in written]
    else:
        found = skills = verdict.skills(threshold, notes=notes)
        lines = [line for skill in skills for line in _lines(skill)]
    if not found:
        notes.append(say("No procedure has succeeded {threshold:time(s)}.", threshold=threshold))
    respond(format, found, lines, notes)


def _lines(skill: Skill) -> list[str]:
    size = say("{steps:step(s)}", steps=len(skill["steps"]))
    steps = [f"    {number}. {step}" for number, step in enumerate(skill["steps"], 1)]
    return [f"{skill['occurrences']}x {skill.get('intent', skill['name'])} ({size})", *steps]
