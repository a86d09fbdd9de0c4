from enum import IntEnum
from typing import Any, final

from numpy.typing import NDArray

from dsh_health.pricing.causes import Tariff
from dsh_health.pricing.prompts import Prompts
from dsh_health.tables import Floats, Ints, Mask, Parts

class Share(IntEnum):
    OUTPUT = 0
    MISSED = 1
    RESENT = 2
    LOOPING = 3
    BOOKKEEPING = 4
    UNEXPLAINED = 5

@final
class CarriedParts:
    def __init__(
        self, parts: Parts, is_reply: Mask, prompts: Prompts, prompt_of_request: Ints, session_ends: Ints
    ) -> None: ...
    @property
    def pieces(self) -> NDArray[Any]: ...
    def split(
        self, tariff: Tariff, looping: Floats, bookkeeping: Floats, kinds: Ints, chosen: int
    ) -> tuple[Floats, Floats, Floats, Floats]: ...
