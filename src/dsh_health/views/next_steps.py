"""Commands to copy, which lead from what a view shows to more about it."""

from collections import Counter
from collections.abc import Iterable, Sequence

from dsh_health.formats.document import Span
from dsh_health.queries.conversations import Conversation
from dsh_health.summary import Finding, Summary, is_alarm
from dsh_health.views import phrases

_LONGEST_STRETCH = 60  # seqs: about ten steps


def seqs_to_show(finding: Finding) -> tuple[int, int]:
    """The first and the last. A long episode is shown from its start."""
    first = finding["evidence"][0]
    return first, max(seq for seq in finding["evidence"] if seq - first <= _LONGEST_STRETCH)


class Commands:
    """Names a session by its id where `store_arguments` find no other with that id, and else by its path."""

    def __init__(self, ids_in_stores: Iterable[str] = (), store_arguments: Sequence[str] = ()) -> None:
        self._uses = Counter(ids_in_stores)
        self._store_arguments = store_arguments
        self.short_ids = phrases.short_ids(self._uses)

    def report(self, session: Summary) -> Span:
        return self.on("report", session)

    def show(self, session: Summary, finding: Finding) -> Span:
        first, last = seqs_to_show(finding)
        return self.on("show", session, "--seq", f"{first}..{last}" if last > first else str(first), "--context", "2")

    def show_worst(self, conversation: Conversation) -> list[Span]:
        """The command for the most severe finding that cites an event, if there is one. Its own come first."""
        members = [conversation.session, *sorted(conversation.subagents, key=lambda session: session["score"])]
        cited = [(session, finding) for session in members for finding in session["findings"] if finding["evidence"]]
        worst = sorted(cited, key=lambda pair: (not is_alarm(pair[1]), pair[0] is not conversation.session))[:1]
        return [self.show(*pair) for pair in worst if is_alarm(pair[1]) or pair[0] is conversation.session]

    def compare(self, *files: Summary) -> Span:
        if all(self._is_unique(session["id"]) for session in files):
            words = [*(session["id"] for session in files), *self._store_arguments]
        else:
            words = [session["path"] for session in files]
        return phrases.shell_command("dsh-health", "compare", *words)

    def _is_unique(self, id: str) -> bool:
        return self._uses[id] == 1 and id != "latest" and not id.startswith("-")

    def on(self, name: str, session: Summary, *options: str) -> Span:
        id = session["id"]
        if self._is_unique(id):
            words = [self.short_ids[id], *options, *self._store_arguments]
        elif session["store"] == "file":
            words = [session["path"], *options]
        else:
            words = [*options, "--root", session["path"], "--", id]
        return phrases.shell_command("dsh-health", name, *words)
