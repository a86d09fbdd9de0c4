"""Running a watch until a signal, and telling its events to a program, a pipe or a terminal."""

import signal
import sys
from collections.abc import Iterator
from time import monotonic, sleep

from dsh_health.base.clock import now_ms
from dsh_health.base.language import say
from dsh_health.cli.health.options import Shared
from dsh_health.cli.output import terminal_width, wants_colour
from dsh_health.cli.plumbing import emit, note
from dsh_health.formats import json
from dsh_health.live.alarm_command import AlarmCommand
from dsh_health.live.announcements import Alarm
from dsh_health.live.watch import Event, Update, Watch
from dsh_health.views import watch_view

_NAP_S = 0.25
_ECHO_S = 1  # `timeout` and other launchers pass one signal on twice
_GRACE_S = 5  # for the user's command, after a signal
_LIVE_MARGIN = 6


def watch_until_stopped(
    shared: Shared, session: str | None, interval: float, on_alarm: str | None, *, new_only: bool, exit_on_alarm: bool
) -> int:
    """With no `session`, every one is watched. Returns the exit code."""
    settings = shared.settings()
    if session is None:
        watch = Watch.of_all(shared.roots, shared.sqlite, settings)
    else:
        watch = Watch.of_one(shared.locate(session).log, settings)
    if new_only:
        watch.pass_over_history(cache=not shared.no_cache)
    loop = _Loop(watch, AlarmCommand(on_alarm, note) if on_alarm else None, exit_on_alarm)
    if session is None:
        count, places = len(watch.poller.logs), ", ".join(watch.poller.searched)
        note(say("Watching {places}: {count:session(s)} so far.", places=places, count=count))
    polls = loop.polls(interval)
    if shared.output.format == "json":
        _as_json(watch, polls)
    elif sys.stdout.isatty():
        _as_live_view(watch, polls, settings.currency)
    else:
        _as_lines(watch, polls, settings.currency)
    loop.finish()
    return 2 if loop.is_ended_by_alarm else 0


class _Loop:
    """Polls until Ctrl-C or SIGTERM and once after it, so that the last state is whole. A second signal ends us."""

    def __init__(self, watch: Watch, command: AlarmCommand | None, exit_on_alarm: bool) -> None:
        self._watch, self._command, self._exit_on_alarm = watch, command, exit_on_alarm
        self._signalled_at: float | None = None
        self.is_ended_by_alarm = False
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._on_signal)

    def polls(self, interval: float) -> Iterator[Iterator[Event]]:
        while self._signalled_at is None:
            yield self._poll()
            if self.is_ended_by_alarm:
                return
            wake_at = monotonic() + interval
            while (left := wake_at - monotonic()) > 0 and self._signalled_at is None:
                sleep(min(left, _NAP_S))
                if self._command:
                    self._command.tend()
        self._watch.poller.list_again()
        yield self._poll()

    def finish(self) -> None:
        if self._command:
            self._command.finish(lambda: self._since_signal() > _GRACE_S)

    def _poll(self) -> Iterator[Event]:
        for event in self._watch.poll():
            yield event
            if isinstance(event, Alarm):
                self.is_ended_by_alarm = self._exit_on_alarm
                if self._command:
                    self._command.run(json.compact(watch_view.event_object(event, now_ms())))

    def _since_signal(self) -> float:
        return 0 if self._signalled_at is None else monotonic() - self._signalled_at

    def _on_signal(self, _number: int, _frame: object) -> None:
        if self._since_signal() > _ECHO_S:
            raise KeyboardInterrupt
        self._signalled_at = self._signalled_at or monotonic()


def _as_json(watch: Watch, polls: Iterator[Iterator[Event]]) -> None:
    for events in polls:
        for event in events:
            emit(json.compact(watch_view.event_object(event, now_ms())))
    for status in watch.statuses:
        emit(json.compact(watch_view.final_object(status, now_ms())))


def _as_lines(watch: Watch, polls: Iterator[Iterator[Event]], currency: str) -> None:
    for events in polls:
        for event in events:
            if not isinstance(event, Update) or event.notable:
                emit(watch_view.event_line(event, now_ms(), currency))
    for status in watch.statuses:
        emit(watch_view.event_line(Update(status, notable=True), now_ms(), currency))


def _as_live_view(watch: Watch, polls: Iterator[Iterator[Event]], currency: str) -> None:
    """Alarms scroll by and stay; the table beneath them is redrawn."""
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    from dsh_health.formats.document import Block
    from dsh_health.formats.terminal import to_terminal

    def drawn(blocks: list[Block]) -> Text:
        return Text.from_ansi(to_terminal(blocks, terminal_width(), wants_colour()))

    console = Console()
    with Live(console=console, auto_refresh=False, redirect_stdout=False, redirect_stderr=sys.stderr.isatty()) as live:
        for events in polls:
            for event in events:
                if isinstance(event, Alarm):
                    console.print(drawn(watch_view.alarm_blocks(event, now_ms(), currency)), "", sep="\n")
                elif not isinstance(event, Update):
                    console.print(Text(watch_view.event_line(event, now_ms(), currency)))
            rows = max(1, console.height - _LIVE_MARGIN)
            view = watch_view.live_view(watch.statuses, len(watch.poller.logs), now_ms(), rows)
            live.update(drawn(view), refresh=True)
