"""Does this installation work, and can it read this user's sessions?"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextvars import copy_context
from functools import partial
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from time import monotonic
from typing import NamedTuple, TypeVar

from dsh_health.base.errors import HealthError
from dsh_health.base.language import current_language, say
from dsh_health.base.settings import Settings
from dsh_health.detectors.rule import Rule
from dsh_health.detectors.rules import RULES
from dsh_health.detectors.sample import NAMES, TOKENS_A_STEP, Sample
from dsh_health.scanning.scan import scan
from dsh_health.stores import Discovery, Log, discover
from dsh_health.summary import GREEN_FROM, YELLOW_FROM, Finding, Summary, Unreadable, is_alarm, total_tokens
from dsh_health.verify import stores

# Together with the samples, these keep a run within 30 seconds whatever the size of the store.
_DISCOVERY_S = 12
_READING_S = 3  # no further batch begins after this
_BATCH_S = 10
_BATCH_LOGS = 64
_BATCH_BYTES = 200_000_000
_WEEK_MS = 7 * 86_400_000  # samples are judged this long after they end

_Result = TypeVar("_Result")


class Check(NamedTuple):
    name: str
    passed: bool
    detail: str


def run_checks(roots: Sequence[Path], sqlite: Sequence[Path], load_settings: Callable[[], Settings]) -> Iterator[Check]:
    defaults = Settings(language=current_language())
    found = Discovery([], [], [])

    def discovery() -> str:
        nonlocal found
        found = _within(_DISCOVERY_S, lambda: discover(roots, sqlite))
        return _describe(found, named=bool(roots or sqlite))

    checks: dict[str, Callable[[], str]] = {
        "settings": lambda: say("valid; costs in ") + load_settings().currency,
        "store: zstd": partial(_store, stores.write_zstd, 4, defaults),
        "store: plain": partial(_store, stores.write_plain, 0, defaults),
        "store: zip": partial(_store, stores.write_zip, 4, defaults),
        "store: sqlite": partial(_store, stores.write_sqlite, 0, defaults),
        **{f"detector: {name}": partial(_rule, rule, defaults) for name, rule in RULES.items()},
        "detector: score": partial(_score, defaults),
        "discovery": discovery,
        "full read": lambda: _read(found.logs, defaults),
    }
    for name, check in checks.items():
        try:
            yield Check(name, True, check())
        except Exception as error:  # a broken installation can raise anything, and this is where to say so
            yield Check(name, False, str(error) if isinstance(error, HealthError) else repr(error))


def _diagnose(sample: Sample, settings: Settings, write: Callable[[Sample, Path], None] = stores.write_zstd) -> Summary:
    with TemporaryDirectory(prefix="dsh-health-") as folder:
        write(sample, Path(folder))
        result = scan(discover([Path(folder)]), settings, cache=False, now_ms=sample.now + _WEEK_MS)
    _require_readable(result.unreadable)
    if len(result.sessions) != 1:
        raise HealthError(say("a sample session was not found"))
    return result.sessions[0]


def _store(write: Callable[[Sample, Path], None], version: int, settings: Settings) -> str:
    sample = Sample("sample", version).work().reply()
    session = _diagnose(sample, settings, write)
    read = session["events"], session["tool_calls"], total_tokens(session["tokens"]), len(session["damage"])
    written = len(sample.events), len(NAMES), sample.place["step"] * TOKENS_A_STEP, 0
    if read != written:
        raise HealthError(
            say("read {read} events, calls, tokens and losses, not {written}", read=read, written=written)
        )
    return say("found a v{version} sample and counted it exactly", version=version)


def _rule(rule: Rule, settings: Settings) -> str:
    def findings(build: Callable[[Sample], Sample]) -> list[Finding]:
        return _diagnose(build(Sample(rule.kind)), settings)["findings"]

    def is_raised(finding: Finding) -> bool:
        return finding["kind"] == rule.kind and is_alarm(finding) == bool(rule.points)

    if not any(map(is_raised, findings(rule.example))):
        raise HealthError(say("missed {kind} in its sample", kind=rule.kind))
    for finding in findings(rule.lookalike):
        if is_raised(finding) or is_alarm(finding):
            raise HealthError(say("found {kind} in a healthy sample", kind=finding["kind"]))
    return say("found the planted {kind}, and passed its lookalike", kind=rule.kind)


def _score(settings: Settings) -> str:
    well = _diagnose(Sample("healthy").work().reply(), settings)
    sick = _diagnose(RULES["repeat"].example(Sample("loop")), settings)
    scores = say("healthy work scores {score}, a loop {sick_score}", score=well["score"], sick_score=sick["score"])
    if well["score"] < GREEN_FROM or any(map(is_alarm, well["findings"])) or sick["score"] >= YELLOW_FROM:
        raise HealthError(scores)
    return scores


def _describe(found: Discovery, *, named: bool) -> str:
    _require_readable(found.unreadable)
    places, count = ", ".join(found.searched), len(found.logs)
    if count:
        return say("{count:log(s)} in {places}", count=count, places=places)
    if named:
        raise HealthError(say("no sessions in {places}", places=places))
    return say("no sessions yet in {places}", places=places)


def _read(logs: list[Log], settings: Settings) -> str:
    """Reads the user's logs in full, for as long as there is time."""
    if not logs:
        return say("there is no log of yours to read")
    deadline = monotonic() + _READING_S
    done = events = damaged = 0
    for batch in _batches(logs):
        result = _within(_BATCH_S, partial(scan, Discovery(batch, [], []), settings, cache=False))
        _require_readable(result.unreadable)
        done += len(batch)
        events += sum(session["events"] for session in result.sessions)
        damaged += sum(session["partial"] for session in result.sessions)
        if monotonic() > deadline:
            break
    return say(
        "{done:,} of {logs:log(s)}, {events:event(s)}; {damaged:,} damaged",
        done=done,
        logs=len(logs),
        events=events,
        damaged=damaged,
    )


def _batches(logs: list[Log]) -> Iterator[list[Log]]:
    """The newest of each kind of store first. A huge log is read only if there is no other."""
    modest = [log for log in logs if log.size <= _BATCH_BYTES] or [min(logs, key=lambda log: log.size)]
    by_kind = [[log for log in modest if log.kind == kind] for kind in ("file", "sqlite", "zip")]
    batch: list[Log] = []
    for log in (log for row in zip_longest(*by_kind) for log in row if log):
        if batch and (len(batch) == _BATCH_LOGS or sum(other.size for other in batch) + log.size > _BATCH_BYTES):
            yield batch
            batch = []
        batch.append(log)
    yield batch


def _require_readable(unreadable: Sequence[Unreadable]) -> None:
    if unreadable:
        more = len(unreadable) - 1
        others = say(" (and {more:,} more, which `scan` names)", more=more) if more else ""
        raise HealthError(f"{unreadable[0]['path']}: {unreadable[0]['error']}{others}")


def _within(seconds: float, work: Callable[[], _Result]) -> _Result:
    """`work`'s result. A hung disk cannot be interrupted, so it runs in a thread that can be left behind."""
    outcome: Future[_Result] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=copy_context().run, args=(attempt,), daemon=True).start()
    try:
        return outcome.result(seconds)
    except TimeoutError:
        raise HealthError(
            say("not finished after {seconds} s; try a smaller folder with --root", seconds=seconds)
        ) from None
