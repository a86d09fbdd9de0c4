"""Runs a command on a pseudo-terminal."""

import contextlib
import os
import struct
import subprocess
import unicodedata

import pytest

from tests.support.cli import command


@contextlib.contextmanager
def on_terminal(*arguments, columns=80, env=None):
    """Yields the process and `read(until=None)`, which returns all that it has shown so far."""
    pty, fcntl, termios, select = map(pytest.importorskip, ("pty", "fcntl", "termios", "select"))
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 24, columns, 0, 0))
    environment = os.environ | {"TERM": "xterm-256color"} | (env or {})
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    shown = bytearray()

    def read(until=None):
        with contextlib.suppress(OSError):  # Linux's way to say that the other end has closed
            while until is None or until.encode() not in shown:
                assert select.select([ours], [], [], 60)[0], shown
                if not (chunk := os.read(ours, 65536)):
                    break
                shown.extend(chunk)
        return shown.decode(errors="replace").replace("\r\n", "\n")

    with subprocess.Popen(command("dsh-health", *arguments), env=environment, **streams) as process:
        os.close(theirs)
        try:
            yield process, read
        finally:
            process.kill()
            os.close(ours)


def shown(*arguments, **options):
    with on_terminal(*arguments, **options) as (_, read):
        return read().rpartition("\r\x1b[K")[2]  # a busy machine shows progress first, and erases it


def cells(line):
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in line)
