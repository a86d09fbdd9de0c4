"""What a check on files has found so far."""

from collections.abc import Callable, Iterator

from dsh_health.base.language import say
from dsh_health.verdict.agents_md import INSTRUCTION_NAMES
from dsh_health.verdict.guards.listing import Listing
from dsh_health.verdict.guards.project_files import ProjectFiles
from dsh_health.verdict.ledger import Check
from dsh_health.verdict.outcomes import Result
from dsh_health.verdict.patterns import fixed_folder, matches_any

_SHOWN = 10


class Lines:
    """The first few lines, and the number of the rest."""

    def __init__(self) -> None:
        self._first: dict[str, None] = {}
        self._more = 0

    def add(self, line: str) -> None:
        if len(self._first) < _SHOWN:
            self._first[line] = None
        else:
            self._more += 1

    def shown(self) -> list[str]:
        return [*self._first, *([say("and {more} more", more=self._more)] if self._more else [])]


class Findings:
    def __init__(self, check: Check, project: ProjectFiles) -> None:
        self.check, self.project = check, project
        self.faults, self.unseen = Lines(), Lines()
        self.nothing_there = ""  # why there was nothing to look at

    def among(self, listing: Listing, patterns: list[str]) -> Iterator[str]:
        return filter(self.scope(listing, patterns), listing.names)

    def scope(self, listing: Listing, patterns: list[str]) -> Callable[[str], bool]:
        """Tells the names that match and are no exception. What may hide more of them counts as unseen."""
        exceptions = self.check.get("exceptions", [])
        for pattern in patterns:
            if slip := self.project.misspelling(pattern, patterns):
                self.unseen.add(slip)
            within = fixed_folder(pattern)
            for folder, why in listing.closed.items():
                if (folder.startswith(within) or within.startswith(folder)) and not matches_any(exceptions, folder):
                    self.not_looked_at(folder, why)
        is_all = patterns == ["**"]
        return lambda name: (is_all or matches_any(patterns, name)) and not matches_any(exceptions, name)

    def unwanted(self, listing: Listing, pattern: str) -> Iterator[str]:
        """A ban on `*.md` spares the file that states it."""
        return (name for name in self.among(listing, [pattern]) if name not in INSTRUCTION_NAMES or name in pattern)

    def not_looked_at(self, name: str, why: object) -> None:
        self.unseen.add(say("{name} was not looked at: {why}", name=name, why=why))

    def result(self) -> Result:
        """A rule passes only if all that it is about was seen."""
        faults, unseen = self.faults.shown(), self.unseen.shown()
        if faults or unseen:
            return Result("violated" if faults else "broken", "\n".join([*faults, *unseen]))
        return Result("no-data", self.nothing_there) if self.nothing_there else Result("passed")
