"""The Verdict page, worded: what it shows, what its buttons do, and how far a check has come."""

import os
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.base.numbers import duration
from dsh_health.bundle import rules
from dsh_health.bundle.blocks import Json, PageBlock, as_json, text_json
from dsh_health.bundle.panel import folder_names
from dsh_health.bundle.protocol import Request
from dsh_health.bundle.sessions import settings_in
from dsh_health.formats.document import Block, Paragraph, Span, Style, Text, Verbatim
from dsh_health.queries.transcript import fold
from dsh_health.verdict import Verdict, ledger, snapshots
from dsh_health.verdict.ledger import Rule
from dsh_health.verdict.outcomes import Checked
from dsh_health.verdict.overview import Panel, RuleRow
from dsh_health.verdict.skills.distil import Skill
from dsh_health.views import phrases

_SLOTS = ("before", "after")
_OUTPUT_CHARS, _OUTPUT_LINES = 800, 12
_guards_begun: dict[Path, list[tuple[str, float]]] = {}
"""By project, the text of each rule whose guard the running action has begun, and when."""

_guards_shown: dict[Path, dict[str, str]] = {}
"""By project, the unapproved guards that the last question listed. A yes is a yes to these alone."""


def _outcome_label(outcome: str | None) -> Span:
    labels = {
        "passed": Span(say("passed"), "green"),
        "violated": Span(say("violated"), "red"),
        "broken": Span(say("broken"), "yellow"),
        "no-data": Span(say("no data"), "dim"),
        "not-run": Span(say("not run"), "dim"),
    }
    return labels.get(outcome or "", Span(say("not checked"), "dim"))


def workspace_names(request: Request) -> dict[str, str]:
    """By path: DSH's title, and where that could be another's, the folder."""
    titles = {workspace["path"]: workspace.get("title") for workspace in request.params["workspaces"]}
    uses, folders = Counter(titles.values()), folder_names(titles)

    def name(path: str, title: str | None) -> str:
        if not title or title == os.path.basename(path):
            return folders[path]
        return title if uses[title] == 1 else f"{title} ({folders[path]})"

    return {path: name(path, title) for path, title in titles.items()}


def page(request: Request) -> Json:
    verdict = rules.verdict_for(request)
    panel = verdict.panel()
    return {
        "root": panel["root"],
        "banners": _banners(panel),
        "notes": as_json(Paragraph([Span(note, "dim")]) for note in panel["notes"]),
        "tally": phrases.dotted(*(f"{count:,} {say(state)}" for state, count in panel["counts"].items() if count))
        or say("No rules yet."),
        "rules": list(map(_rule, panel["rows"])),
        "skills": list(map(_skill, panel["skills"])),
        "snapshots": {slot: _taken(verdict.root, slot) or say("not taken") for slot in _SLOTS},
    }


def _banners(panel: Panel) -> list[list[Json]]:
    texts = {row["id"]: row["text"] for row in panel["rows"]}
    unhomed = panel["unhomed"]
    groups = {
        say("These rules cannot be checked:"): [id for id in panel["broken"] if id not in unhomed],
        say("These rules are missing or altered in AGENTS.md:"): unhomed,
    }
    return [
        as_json([Paragraph([Span(title, "bold"), *([f"{texts.get(id, '')} ", Span(id, "dim")] for id in ids)])])
        for title, ids in groups.items()
        if ids
    ]


def _rule(row: RuleRow) -> Json:
    obedience, since, ran = row.get("obedience"), row.get("openSince"), row.get("ranAt")
    facts = phrases.dotted(
        say(row["state"]),
        row["id"],
        ran and say("last run {time}", time=phrases.local_time(ran)),
        say("{count:violation episode(s)}", count=row["recurrences"]) if row["recurrences"] else None,
        since and say("violated since {time}", time=phrases.local_time(since)),
        say("obeyed in {obeyed:,} of {sessions:session(s)}", obeyed=obedience["obeyed"], sessions=obedience["sessions"])
        if obedience and obedience["sessions"]
        else None,
    )
    lines: list[Text] = [Span(facts, "dim")]
    if "approved" in row:
        lines.append(Span(f"$ {row['guard']}", "code"))
    if row.get("approved") is False:
        warning = say("You have not approved this command. Run check and the snapshots ask before they run it.")
        lines.append(Span(warning, "yellow"))
    blocks: list[Block] = [Paragraph(lines)]
    if row["output"] and row["outcome"] not in ("not-run", "passed"):
        blocks.append(Verbatim(fold(row["output"], _OUTPUT_CHARS, _OUTPUT_LINES).splitlines()))
    label = _outcome_label(row["outcome"])
    tone: Style = "dim" if label.style == "green" else label.style
    return {"id": row["id"], "text": row["text"], "outcome": text_json(label), "tone": tone, "blocks": as_json(blocks)}


def _skill(skill: Skill) -> Json:
    return {
        "key": skill["key"],
        "name": skill["name"],
        "title": skill.get("intent", skill["name"]),
        "tally": say("succeeded {count:time(s)}", count=skill["occurrences"]),
        "blocks": as_json([Verbatim([f"{at}. {step}" for at, step in enumerate(skill["steps"], 1)])]),
    }


def _taken(root: Path, slot: str) -> str | None:
    """When, or what is wrong with the snapshot. None if there is none."""
    try:
        shot = snapshots.load(root, slot)
    except HealthError as error:
        return str(error)
    return say("taken {time}", time=phrases.local_time(shot["at"])) if shot else None


def comparison(request: Request) -> Json:
    from dsh_health.verdict.trials.difference import before_after
    from dsh_health.views.comparison_view import comparison_view

    result = before_after(rules.verdict_for(request).root, settings=settings_in(request.text("folder")))
    blocks: Sequence[PageBlock] = comparison_view(result, with_tally=False)[1:]
    if result["design"] == "guards" and not result["guards"]:
        hint = say("Take one snapshot before you change the setup and one after, or run trials with `verdict run`.")
        blocks = [Paragraph([Span(hint, "dim")])]
    return {"comparison": result, "blocks": as_json(blocks)}


def _said(*lines: Text, done: bool = True) -> Json:
    return {"done": done, "blocks": as_json([Paragraph(lines)])}


def _asking(*lines: Text, yes: str) -> Json:
    """The page repeats the action with `confirmed` if the answer is yes."""
    return _said(*lines, done=False) | {"yes": yes}


def _seek_approval(verdict: Verdict, request: Request, *also_asked: str) -> Json | None:
    """The question, while a shell guard waits for approval."""
    waiting, shown = verdict.unapproved(), _guards_shown.pop(verdict.root, None)
    if not waiting or (request.params.get("confirmed") and waiting == shown):
        verdict.approve_commands(waiting.values())
        return None
    _guards_shown[verdict.root] = waiting
    return _asking(
        *also_asked,
        say("These shell guards came with the project, and you have not approved them:"),
        *(Span(f"$ {command}", "code") for command in waiting.values()),
        say("Run them, now and from now on?"),
        yes=say("Yes, approve and run"),
    )


def _tally(checked: Checked | snapshots.Snapshot) -> str:
    passed, violated, broken = len(checked["passed"]), len(checked["violated"]), len(checked["broken"])
    return say(
        "{passed:,} passed, {violated:,} violated, {broken:,} broken.", passed=passed, violated=violated, broken=broken
    )


def _learn(verdict: Verdict, request: Request) -> Json:
    learned = verdict.learn(request.text("text"), request.text("guard", "").strip() or None)
    if not learned["promoted"]:
        advice = say("Word it another way, or give it a shell command.")
        return _said(say("Kept as a candidate: {reason}", reason=learned["reason"]), advice, done=False)
    meaning = [say("It holds when: {meaning}", meaning=learned["meaning"])] if "meaning" in learned else []
    return _said(say("It is a rule in {file}.", file=learned["rule"].get("home")), *meaning, *learned["notes"])


def _forget(verdict: Verdict, request: Request) -> Json:
    if not request.params.get("confirmed"):
        return _asking(say("Forget this rule?"), yes=say("Yes, forget it"))
    forgotten = verdict.forget(request.text("id"))
    text = forgotten["rule"]["text"] if forgotten["rule"] else forgotten["id"]
    return _said(say("Forgot: {rule}", rule=text)) | {"place": "rules"}  # its own box is gone


def _check(verdict: Verdict, request: Request) -> Json:
    if question := _seek_approval(verdict, request):
        return question
    checked = verdict.check(shown=True)
    return _said(_tally(checked), *checked["notes"])


def _snap(verdict: Verdict, request: Request) -> Json:
    slot = request.text("slot")
    if slot == "before" and not request.params.get("confirmed") and (taken := _taken(verdict.root, slot)):
        question = say(
            "There is a baseline already ({taken}). Replace it? The old one moves to .verdict/snapshots/replaced.",
            taken=taken,
        )
        return _seek_approval(verdict, request, question) or _asking(question, yes=say("Yes, replace it"))
    return _seek_approval(verdict, request) or _said(
        say("Snapshot saved: {tally}", tally=_tally(verdict.snap(slot, shown=True)))
    )


def _write_skill(_: Verdict, request: Request) -> Json:
    written = rules.write_skill(request)
    words = {"written": say("Written:"), "unchanged": say("Up to date:"), "kept": written.get("reason", "")}
    return _said([words[written["status"]], " ", Span(written["path"], "code")])


_ACTIONS: dict[str, Callable[[Verdict, Request], Json]] = {
    "learn": _learn,
    "forget": _forget,
    "check": _check,
    "snap": _snap,
    "writeSkill": _write_skill,
}


def act(request: Request) -> Json:
    if not (action := _ACTIONS.get(request.text("action"))):
        raise HealthError(say("action must be one of {names}.", names=", ".join(_ACTIONS)))

    def notice(rule: Rule) -> None:
        _guards_begun.setdefault(verdict.root, []).append((rule["text"], time.monotonic()))

    verdict = rules.verdict_for(request, notice)
    try:
        return action(verdict, request)
    finally:
        _guards_begun.pop(verdict.root, None)


def progress(request: Request) -> Json:
    root = rules.verdict_for(request).root
    if not (begun := _guards_begun.get(root)):
        return {"line": say("Working…")}
    text, since = begun[-1]
    total = sum(bool(ledger.shell_command(rule)) for rule in ledger.load(root)["rules"].values())
    line = say(
        "Running guard {number:,} of {total:,}, for {time}: {rule}",
        number=len(begun),
        total=total,
        time=duration(1000 * (time.monotonic() - since)),
        rule=text,
    )
    return {"line": line}
