"""Sessions as a person knows them: a conversation, with the subagents that it started."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from dsh_health.scanning.family import trees
from dsh_health.summary import Finding, Report, Summary, band, is_alarm

Standing = Literal["red", "yellow", "subagent-alarm", "green", "empty"]


class Conversation(NamedTuple):
    """A fork is a conversation of its own. Subagents whose parent is missing stand behind the worst of them."""

    session: Summary
    subagents: Sequence[Summary] = ()

    @property
    def members(self) -> list[Summary]:
        return [self.session, *self.subagents]

    @property
    def has_alarm(self) -> bool:
        return bool(alarms(self.session)) or any(map(alarms, self.subagents))

    @property
    def is_empty(self) -> bool:
        """Opening DSH's web UI leaves blank sessions, which would pass for flawless ones."""
        return not (self.session["steps"] or self.has_alarm or any(session["steps"] for session in self.subagents))

    @property
    def standing(self) -> Standing:
        """The band of the session's own score, except that a green one must have earned it."""
        if (colour := band(self.session["score"])) != "green":
            return colour
        return "empty" if self.is_empty else "subagent-alarm" if any(map(alarms, self.subagents)) else "green"

    @property
    def scores(self) -> tuple[int, int]:
        """For ranking: its own, then its worst subagent's. A parent can often do without a helper that failed."""
        return self.session["score"], min((session["score"] for session in self.subagents), default=100)

    @property
    def updated_ms(self) -> int | None:
        return max((last for session in self.members if (last := session["updated_ms"]) is not None), default=None)

    @property
    def cost(self) -> float:
        """For ranking: an unknown cost comes below every known one."""
        known = [session["cost"]["amount"] for session in self.members if session["cost"]]
        return sum(known) if known else -1

    @property
    def written_tokens(self) -> int:
        return sum(session["tokens"]["output"] for session in self.members)


class AlikeSubagents(NamedTuple):
    """Subagents with one label whose worst alarms are of one kind."""

    label: str | None
    sessions: list[Summary]  # the worst first
    started: int  # all with that label, whether they failed or not

    @property
    def example(self) -> Finding:
        return alarms(self.sessions[0])[0]


def alarms(session: Summary) -> list[Finding]:
    return list(filter(is_alarm, session["findings"]))


def conversations(sessions: Sequence[Summary]) -> list[Conversation]:
    """Each session is in exactly one. They keep the order of their first members."""
    parents = {session["parent"] for session in sessions if session["subagent"]}
    related = [session for session in sessions if session["subagent"] or session["id"] in parents]
    found: list[Conversation] = []
    orphans: defaultdict[str, list[list[Summary]]] = defaultdict(list)
    for tree in trees(related, forks=False):
        if tree[0]["subagent"] and (missing := tree[0]["parent"]):
            orphans[missing].append(tree)
        else:
            found.append(Conversation(tree[0], tree[1:]))
    for siblings in orphans.values():
        worst, *others = (member for tree in sorted(siblings, key=lambda tree: tree[0]["score"]) for member in tree)
        found.append(Conversation(worst, others))
    of_member = {id(member): conversation for conversation in found for member in conversation.members}
    each = (of_member.get(id(session)) or Conversation(session) for session in sessions)
    return list({id(conversation): conversation for conversation in each}.values())


def conversation_of(report: Report) -> Conversation:
    """The reported session with its subagents, but without its forks and theirs."""
    family = trees([report, *report["subagents"]], forks=False)
    subagents = next((tree[1:] for tree in family if tree[0] is report), report["subagents"])
    return Conversation(report, subagents)


def alike_subagents(subagents: Iterable[Summary]) -> list[AlikeSubagents]:
    """Those with alarms: first the ones that wasted the most, then the most numerous."""
    started: Counter[str | None] = Counter()
    failed: defaultdict[tuple[str | None, str], list[Summary]] = defaultdict(list)
    for session in subagents:
        started[session["label"]] += 1
        if found := alarms(session):
            failed[session["label"], found[0]["kind"]].append(session)
    groups = [
        AlikeSubagents(label, sorted(sessions, key=lambda session: session["score"]), started[label])
        for (label, _), sessions in failed.items()
    ]
    return sorted(groups, key=lambda group: (-_wasted_tokens(group.sessions), -len(group.sessions)))


def _wasted_tokens(sessions: Iterable[Summary]) -> int:
    return sum(alarm["wasted_tokens"] for session in sessions for alarm in alarms(session))
