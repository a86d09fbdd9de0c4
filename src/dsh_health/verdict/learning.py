"""Adding rules to the ledger and to AGENTS.md, and taking them out of both."""

import re
from pathlib import Path
from typing import NotRequired, TypedDict

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.verdict import approval, ledger
from dsh_health.verdict.agents_md import FILE_NAME, INSTRUCTION_NAMES, AgentsFile, guard_command, without_blocks
from dsh_health.verdict.files import as_utf8, locked, now, read_bytes
from dsh_health.verdict.form import as_form, describe, parse_form
from dsh_health.verdict.guards.project_files import ProjectFiles
from dsh_health.verdict.instructions import Instructions
from dsh_health.verdict.ledger import Check, Guard, Rule
from dsh_health.verdict.sentences import Declined, read_sentence
from dsh_health.verdict.statements import gist, statements

LONGEST_RULE = 1000


class Learned(TypedDict):
    rule: Rule
    promoted: bool
    check: NotRequired[str]  # in the declarative form
    meaning: NotRequired[str]  # the same in words
    reason: NotRequired[str]  # why it stays a candidate
    notes: list[str]


class Unchecked(TypedDict):
    line: int
    text: str
    reason: str


class Adopted(TypedDict):
    file: str
    adopted: list[Learned]
    unchecked: list[Unchecked]
    unreached: list[Unchecked]  # rules with a check, which DSH would not show the model


class Forgotten(TypedDict):
    id: str
    rule: Rule | None  # None when only its block in AGENTS.md was left


class UnreachedError(HealthError):
    """The model would never be told the rule."""


class _Lesson:
    """Changes to the ledger and to AGENTS.md, which are saved together. Hold the project's lock meanwhile."""

    def __init__(self, root: Path) -> None:
        self._root, self._stored = root, ledger.load(root)
        self._by_gist = {gist(rule["text"]): rule for rule in self._stored["rules"].values() if rule.get("adopted")}
        self.instructions = Instructions(root)

    def rule(self, text: str) -> Rule:
        """The one that is known by these words, or else a new one."""
        key = ledger.rule_id(text)
        fresh = Rule(id=key, text=text, state="candidate", createdAt=now(), recurrences=0)
        return self._stored["rules"].get(key) or self._by_gist.get(gist(text)) or fresh

    def own_guard(self, rule: Rule) -> Guard:
        """The guard that the user gave the rule, or else what its sentence says. Declined if that is nothing."""
        known = rule.get("guard")
        if known and (known["source"] == "explicit" or known.get("declared")):
            return known
        check = read_sentence(rule["text"], self._root)
        # "Never touch X" was read by whether X existed then.
        if known and {check["kind"], known.get("check", check)["kind"]} == {"absent", "never-edit"}:
            return known
        return _guard_for(rule, check)

    def promote(self, rule: Rule, guard: Guard) -> Learned:
        """A sentence that the instructions already hold is adopted where it stands. Any other gets a block."""
        agents = self.instructions.agents
        place = None if rule["id"] in agents.ids else self.instructions.place_of(rule["text"])
        if not place:
            agents.put(rule)
        if fault := self.instructions.unreached(*place or (FILE_NAME, agents.last_line(rule["id"]))):
            agents.remove(rule["id"], rule["text"])
            raise UnreachedError(say("the model would not be told this rule: {fault}", fault=fault))
        learned = Learned(rule=rule, promoted=True, notes=[])
        if episode := rule.get("openViolation"):
            old = rule.get("guard")
            if old and old["source"] == guard["source"] and ledger.shell_command(rule) in (None, guard["command"]):
                learned["notes"].append(say("its violation of {since} is still open", since=episode["since"]))
            else:
                del rule["openViolation"]
                learned["notes"].append(say("the violation that its old guard found is closed; run `verdict check`"))
        rule.update({"state": "promoted", "guard": guard, "home": place[0] if place else FILE_NAME})
        rule.setdefault("promotedAt", now())
        rule.pop("adopted", None)
        if place:
            rule["adopted"], self._by_gist[gist(rule["text"])] = True, rule
        self._stored["rules"][rule["id"]] = rule
        if check := guard.get("check"):
            learned.update({"check": as_form(check), "meaning": describe(check)})
            slips = map(ProjectFiles(self._root).misspelling, [*check["subjects"], *check.get("values", [])])
            learned["notes"] += filter(None, slips)
        return learned

    def capture(self, rule: Rule, reason: str) -> Learned:
        # The npm tool promoted some sentences that it misread.
        rule["state"] = "candidate"
        rule.pop("guard", None)
        rule.pop("home", None)
        self.instructions.agents.remove(rule["id"], rule["text"])
        self._stored["rules"][rule["id"]] = rule
        return Learned(rule=rule, promoted=False, reason=reason, notes=[])

    def save(self) -> None:
        # The ledger first: a kill between the two leaves a rule that is still checked.
        ledger.save(self._root, self._stored)
        self.instructions.agents.save()


def _guard_for(rule: Rule, check: Check) -> Guard:
    # The npm tool would run `command`; were it a bare `verdict`, that tool would start itself without end.
    return Guard(command=f"python -m dsh_health.{guard_command(rule['id'])}", source="template", check=check)


def learn(root: Path, text: str, command: str | None, timeout: float | None, form: str | None) -> Learned:
    text = " ".join(text.splitlines()).strip()
    _require_usable(text, command, timeout)
    if command and form is not None:
        raise HealthError(say("a rule takes a check or a guard command, not both"))
    check = None if form is None else parse_form(form)
    with locked(root):
        lesson = _Lesson(root)
        rule = lesson.rule(text)
        try:
            if command:
                guard = Guard(command=command, source="explicit")
                guard = {**guard, "timeout": timeout} if timeout else guard
            else:
                guard = {**_guard_for(rule, check), "declared": True} if check else lesson.own_guard(rule)
        except Declined as declined:
            learned = lesson.capture(rule, str(declined))
        else:
            learned = lesson.promote(rule, guard)
        if command:
            approval.approve(root, command)
        lesson.save()
    return learned


def _require_usable(text: str, command: str | None, timeout: float | None) -> None:
    if not text.strip(" \t.!?。！？"):
        raise HealthError(say("the rule is empty"))
    if len(text) > LONGEST_RULE:
        raise HealthError(say("a rule may have at most {longest_rule} characters", longest_rule=LONGEST_RULE))
    if command is not None and not command.strip():
        raise HealthError(say("the guard command is empty"))
    if timeout is not None and (command is None or not 0 < timeout < float("inf")):
        raise HealthError(say("a timeout needs a guard command and a positive number of seconds"))


def adopt(root: Path, path: Path) -> Adopted:
    """Learn each statement of a Markdown file that has a check."""
    markdown = _markdown(root, path)
    adopted = Adopted(file=str(path), adopted=[], unchecked=[], unreached=[])
    with locked(root):
        lesson, seen = _Lesson(root), set[str]()
        for text, first_line, _ in statements(markdown):
            if gist(text) in seen or not re.search(r"\w", text):
                continue
            seen.add(gist(text))
            rule = lesson.rule(text)
            try:
                learned = lesson.promote(rule, lesson.own_guard(rule))
            except Declined as declined:
                adopted["unchecked"].append(Unchecked(line=first_line + 1, text=text, reason=str(declined)))
            except UnreachedError as error:
                adopted["unreached"].append(Unchecked(line=first_line + 1, text=text, reason=str(error)))
            else:
                adopted["adopted"].append(learned)
        if adopted["adopted"]:
            lesson.save()
    return adopted


def _markdown(root: Path, path: Path) -> str:
    if (content := read_bytes(path)) is None:
        raise HealthError(say("{name} is missing", name=path))
    if path.name in INSTRUCTION_NAMES and root in path.parent.resolve().parents:
        raise HealthError(
            say("the rules of {path} hold only in its folder, and a check is about the project", path=path)
        )
    try:
        return without_blocks(as_utf8(content)).decode()
    except UnicodeDecodeError:
        raise HealthError(say("{path} is not UTF-8 text, so DSH cannot read it. Save it as UTF-8", path=path)) from None


def forget(root: Path, wanted: str) -> Forgotten:
    """The sentence of an adopted rule is the user's own, and stays."""
    key = ledger.resolve([*ledger.load(root)["rules"], *AgentsFile(root).ids], wanted)
    with locked(root):
        stored, agents = ledger.load(root), AgentsFile(root)
        rule = stored["rules"].pop(key, None)
        agents.remove(key, rule["text"] if rule else "")
        agents.save()
        if rule:
            ledger.save(root, stored)
    return {"id": key, "rule": rule}
