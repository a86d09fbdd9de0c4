import os
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future

_Result = TypeVar("_Result")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def results_in_order(submitting: "Iterator[Future[_Result]]", ahead: int) -> Iterator[_Result]:
    """Only `ahead` jobs are submitted beyond the one in hand, so that results do not pile up in memory."""
    waiting = deque(islice(submitting, ahead))
    while waiting:
        result = waiting.popleft().result()
        waiting.extend(islice(submitting, 1))
        yield result
