"""Other makers' prices in dollars, from the data that comes with genai-prices. Importing this takes 0.2 s.

The library's own search takes any id that begins like a known one, which gives a new model an old one's price. So its
data is indexed by whole names here.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from functools import cache
from statistics import median_low
from typing import NamedTuple

from genai_prices.data import providers
from genai_prices.types import ClauseEquals, ClauseOr, ClauseStartsWith, MatchLogic, ModelInfo, ModelPrice, TieredPrices

from dsh_health.base.settings import Rates
from dsh_health.pricing.names import SNAPSHOT, bare, spellings

# Each maker's price list, and what DSH's adapters call its service. Other lists are those of hosts.
_MAKERS = {
    "anthropic": ("anthropic",),
    "openai": ("openai",),
    "google": ("google", "google-vertex"),
    "x-ai": ("xai",),
    "moonshotai": ("moonshotai",),
    "zai": ("zai",),
    "zhipuai": ("zhipuai",),
    "minimax": ("minimax",),
    "mistral": ("mistral",),
    "cohere": ("cohere",),
    "meta": ("meta",),
    "deepseek": ("deepseek", "deepseek-official", "deepseek-account"),
}


class Listing(NamedTuple):
    model: ModelInfo
    is_own: bool  # the list is that of the provider that served the request


def _aliases(match: MatchLogic) -> Iterator[str]:
    if isinstance(match, ClauseOr):
        for clause in match.or_:
            yield from _aliases(clause)
    elif isinstance(match, ClauseEquals | ClauseStartsWith):
        yield match.equals if isinstance(match, ClauseEquals) else match.starts_with


def _by_name(models: list[ModelInfo]) -> dict[str, ModelInfo]:
    """An id comes before an alias, and that before an id less its snapshot. A name that fits two prices is left out."""
    ranks: defaultdict[str, defaultdict[int, list[ModelInfo]]] = defaultdict(lambda: defaultdict(list))
    for model in models:
        name = bare(model.id)
        for rank, each in (
            (0, name),
            *((1, bare(alias)) for alias in _aliases(model.match)),
            (2, SNAPSHOT.sub("", name)),
        ):
            ranks[each][rank].append(model)
    best = {name: found[min(found)] for name, found in ranks.items()}
    return {name: first for name, (first, *rest) in best.items() if all(m.prices == first.prices for m in rest)}


@cache
def _lists() -> dict[str, dict[str, ModelInfo]]:
    return {provider.id: _by_name([m for m in provider.models if m.prices != ModelPrice()]) for provider in providers}


@cache
def find(provider: str, model: str) -> list[Listing]:
    """The maker's listing. For open weights that no maker sells: the provider's own, or else those of all hosts."""
    lists = _lists()
    for name in spellings(model):
        if makers := [maker for maker in _MAKERS if name in lists[maker]]:
            maker = next((maker for maker in makers if provider in _MAKERS[maker]), makers[0])
            return [Listing(lists[maker][name], provider in _MAKERS[maker])]
    for name in spellings(model):
        if name in lists.get(provider, ()):
            return [Listing(lists[provider][name], True)]
        if hosts := [Listing(models[name], False) for models in lists.values() if name in models]:
            return hosts
    return []


def _at_size(price: Decimal | TieredPrices, prompt_tokens: int) -> float:
    if not isinstance(price, TieredPrices):
        return float(price)
    return float(next((tier.price for tier in reversed(price.tiers) if prompt_tokens > tier.start), price.base))


def _tiers(model: ModelInfo, moment: datetime) -> list[tuple[int, Rates]]:
    listed = model.get_prices(moment)
    if listed.input_mtok is None or listed.output_mtok is None:
        return []
    read, write = (listed.input_mtok if p is None else p for p in (listed.cache_read_mtok, listed.cache_write_mtok))
    prices = (listed.input_mtok, read, write, listed.output_mtok)
    starts = {tier.start + 1 for price in prices if isinstance(price, TieredPrices) for tier in price.tiers}
    return [(start, Rates(*(_at_size(price, start) for price in prices))) for start in sorted({0, *starts})]


def tiers(listings: list[Listing], moment: datetime) -> list[tuple[int, Rates]]:
    """Rates by the prompt size from which they hold. Of several hosts the middle one, by those with a cache if any."""
    found = [each for listing in listings if (each := _tiers(listing.model, moment))]
    caching = [each for each in found if each[0][1].cache_read < each[0][1].input]
    return median_low(caching or found or [[]])
