"""What a run may spend, and what it has spent, counting the trials in flight."""

import threading
from collections.abc import Hashable, Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.base.numbers import compact, money
from dsh_health.summary import Summary, total_tokens
from dsh_health.verdict.trials.amounts import parse_count, scaled

_SIGNS = {"USD": ("$", "usd"), "CNY": ("¥", "￥", "cny", "rmb", "元")}
_SURELY_MONEY_BELOW = 1000


class Spend(NamedTuple):
    tokens: float = 0
    cost: float | None = 0  # None when a model has no price
    is_estimated: bool = False  # at a list price that the provider may not charge

    @classmethod
    def of(cls, sessions: Iterable[Summary]) -> "Spend":
        spends = []
        for session in sessions:
            amount, is_estimated = (cost["amount"], cost["estimated"]) if (cost := session["cost"]) else (0, False)
            spends.append(
                cls(total_tokens(session["tokens"]), None if session["unpriced_models"] else amount, is_estimated)
            )
        return total(spends)

    def describe(self, currency: str) -> str:
        tokens = say("{tokens} tokens", tokens=compact(self.tokens))
        return tokens if self.cost is None else "~" * self.is_estimated + f"{money(self.cost, currency)} ({tokens})"


def total(spends: Iterable[Spend]) -> Spend:
    listed = list(spends)
    costs = [spend.cost for spend in listed if spend.cost is not None]
    cost = sum(costs) if len(costs) == len(listed) else None
    return Spend(sum(spend.tokens for spend in listed), cost, any(spend.is_estimated for spend in listed))


class Budget(NamedTuple):
    amount: float
    currency: str | None  # None for tokens

    def share(self, spend: Spend) -> float:
        """How much of the budget this takes. Money that cannot be counted takes all of it."""
        if self.currency is None:
            return spend.tokens / self.amount
        return 1 if spend.cost is None else spend.cost / self.amount

    def describe(self) -> str:
        return money(self.amount, self.currency) if self.currency else Spend(self.amount, None).describe("")


def parse_budget(text: str, currency: str) -> Budget:
    """`2.50` is money in `currency`, `$2` and `15CNY` name their own, and `5M` and `800000 tokens` are tokens."""
    word = text.strip().lower()
    for named, signs in _SIGNS.items():
        for sign in signs:
            if sign in word and (amount := scaled(word.removeprefix(sign).removesuffix(sign), {"": 1})):
                return Budget(amount, named)
    if amount := scaled(word, {"": 1}):
        if amount < _SURELY_MONEY_BELOW:
            return Budget(amount, currency)
        raise HealthError(
            say(
                "is --budget {text} money or tokens? Write {word}{currency} or {word}tokens",
                text=text,
                word=word,
                currency=currency,
            )
        )
    try:
        return Budget(parse_count(word.removesuffix("s").removesuffix("token")), None)
    except ValueError:
        raise HealthError(
            say("--budget takes money such as 2.50 or tokens such as 5M, above zero, not {text!r}", text=text)
        ) from None


class Purse:
    """Shared by the trials of one run, each under a key of its own."""

    def __init__(self, budget: Budget | None) -> None:
        self.exhausted = False
        self._budget = budget
        self._spent: dict[Hashable, Spend] = {}
        self._expected: dict[Hashable, float] = {}  # of the trials in flight, as shares of the budget
        self._unlogged: dict[Hashable, float] = {}
        self._lock = threading.Lock()

    @property
    def spent(self) -> Spend:
        with self._lock:
            return total(self._spent.values())

    def _share(self, spend: Spend) -> float:
        return self._budget.share(spend) if self._budget else 0

    def admit(self, key: Hashable, likely: Sequence[Spend], is_measured: bool) -> bool:
        """Start a trial only if it, and all those in flight, can be expected to finish within the budget.

        A figure that is a mere guess holds back a second trial, but never the only one.
        """
        expected = fmean(map(self._share, likely))
        with self._lock:
            promised = sum(max(self._share(spend), self._expected.get(k, 0)) for k, spend in self._spent.items())
            if self.exhausted or promised + (expected if is_measured or self._expected else 0) > 1:
                return False
            self._spent[key], self._expected[key] = Spend(), expected
            return True

    def update(self, key: Hashable, spend: Spend, unlogged: Spend) -> None:
        """`unlogged` is what the trial's requests under way are likely to add."""
        with self._lock:
            self._spent[key], self._unlogged[key] = spend, self._share(unlogged)
            self.exhausted |= sum(map(self._share, self._spent.values())) + sum(self._unlogged.values()) >= 1

    def settle(self, key: Hashable, spend: Spend) -> None:
        """The trial will spend no more."""
        with self._lock:
            self._spent[key] = spend
            self._expected.pop(key, None)
            self._unlogged.pop(key, None)
            self.exhausted |= sum(map(self._share, self._spent.values())) >= 1
