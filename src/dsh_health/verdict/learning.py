"""Adding a rule to the ledger and to AGENTS.md, and taking it out of both."""

from pathlib import Path
from typing import NotRequired, TypedDict

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.verdict import approval, ledger
from dsh_health.verdict.agents_md import FILE_NAME, AgentsFile, guard_command
from dsh_health.verdict.files import locked, now
from dsh_health.verdict.ledger import Guard, Rule
from dsh_health.verdict.sentences import Declined, read_sentence
from dsh_health.verdict.sentences.meaning import describe

LONGEST_RULE = 1000


class Learned(TypedDict):
    rule: Rule
    promoted: bool
    meaning: NotRequired[str]  # what will be checked, in words
    reason: NotRequired[str]  # why it stays a candidate
    suggestion: NotRequired[str]  # the nearest sentence that works


class Forgotten(TypedDict):
    id: str
    rule: Rule | None  # None when only its block in AGENTS.md was left


def learn(root: Path, text: str, command: str | None, timeout: float | None) -> Learned:
    text = " ".join(text.splitlines()).strip()
    _require_usable(text, command, timeout)
    key = ledger.rule_id(text)
    with locked(root):
        stored = ledger.load(root)
        rule = stored["rules"].setdefault(
            key, {"id": key, "text": text, "state": "candidate", "createdAt": now(), "recurrences": 0}
        )
        agents = AgentsFile(root)
        try:
            guard = _guard(root, rule, command, timeout)
        except Declined as declined:
            # The npm tool promoted some sentences that it misread.
            rule["state"] = "candidate"
            rule.pop("guard", None)
            rule.pop("home", None)
            agents.remove(key, rule["text"])
            result = Learned(rule=rule, promoted=False, reason=declined.reason, suggestion=declined.suggestion)
        else:
            rule.update({"state": "promoted", "guard": guard, "home": FILE_NAME, "promotedAt": now()})
            agents.put(rule)
            result = Learned(rule=rule, promoted=True)
            if "check" in guard:
                result["meaning"] = describe(guard["check"])
        if command:
            approval.approve(root, command)
        # The ledger first: a kill between the two leaves a rule that is still checked.
        ledger.save(root, stored)
        agents.save()
    return result


def _require_usable(text: str, command: str | None, timeout: float | None) -> None:
    if not text.strip(" \t.!?。！？"):
        raise HealthError(say("the rule is empty"))
    if len(text) > LONGEST_RULE:
        raise HealthError(say("a rule may have at most {longest_rule} characters", longest_rule=LONGEST_RULE))
    if command is not None and not command.strip():
        raise HealthError(say("the guard command is empty"))
    if timeout is not None and (command is None or not 0 < timeout < float("inf")):
        raise HealthError(say("a timeout needs a guard command and a positive number of seconds"))


def _guard(root: Path, rule: Rule, command: str | None, timeout: float | None) -> Guard:
    if command:
        guard = Guard(command=command, source="explicit")
        return {**guard, "timeout": timeout} if timeout else guard
    if ledger.shell_command(rule) or "check" in (rule.get("guard") or {}):
        return rule["guard"]
    # The npm tool would run `command`; were it a bare `verdict`, that tool would start itself without end.
    command = f"python -m dsh_health.{guard_command(rule['id'])}"
    return Guard(command=command, source="template", check=read_sentence(rule["text"], root))


def forget(root: Path, wanted: str) -> Forgotten:
    key = ledger.resolve([*ledger.load(root)["rules"], *AgentsFile(root).ids], wanted)
    with locked(root):
        stored, agents = ledger.load(root), AgentsFile(root)
        rule = stored["rules"].pop(key, None)
        agents.remove(key, rule["text"] if rule else "")
        agents.save()
        if rule:
            ledger.save(root, stored)
    return {"id": key, "rule": rule}
