"""What is wrong with a log, what a repair does about it, and what that loses."""

from typing import TypedDict

from dsh_health.base.language import Message, word


class Problem(TypedDict):
    cause: str  # of the first case
    change: str
    count: int


class Problems:
    """Cases of one kind are counted together."""

    def __init__(self) -> None:
        self._problems: dict[tuple[str, str], Problem] = {}
        self._losses: dict[str, None] = {}

    def __bool__(self) -> bool:
        return bool(self._problems)

    def add(self, cause: Message, change: Message) -> None:
        kind = _kind_of(cause), _kind_of(change)
        if kind not in self._problems:
            self._problems[kind] = {"cause": word(cause), "change": word(change), "count": 0}
        self._problems[kind]["count"] += 1

    def add_unless_explained(self, cause: Message, change: Message) -> None:
        """For what any earlier repair may bring about."""
        if not self:
            self.add(cause, change)

    def lose(self, loss: Message) -> None:
        self._losses[word(loss)] = None

    @property
    def found(self) -> list[Problem]:
        return list(self._problems.values())

    @property
    def losses(self) -> list[str]:
        return list(self._losses)


def _kind_of(message: Message) -> str:
    """The template and the names in it, without the numbers."""
    if not isinstance(message, tuple):
        return str(message)
    return " ".join([message[0], *(value for value in message[1].values() if isinstance(value, str))])
