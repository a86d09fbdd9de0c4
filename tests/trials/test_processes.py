"""A command's output, and a shell's complaint about a missing program, in any language."""

import locale
import sys

import pytest

from dsh_health.verdict import processes
from dsh_health.verdict.processes import Finished, missing_programs, run_command

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs sh, or a code page that a test can choose")


def printed(data, folder, **options):
    code = f"import sys; sys.stdout.buffer.write({data!r})"
    return run_command([sys.executable, "-c", code], folder, timeout=60, **options).output


@posix_only
def test_each_line_is_read_in_its_own_encoding(tmp_path, monkeypatch):
    monkeypatch.setattr(locale, "getencoding", lambda: "cp936")
    line = "不是内部或外部命令\r\n"
    assert printed(line.encode("cp936") + line.encode(), tmp_path) == line * 2
    for encoding in ("cp936", "utf-8"):
        assert printed((line * 50 + "x").encode(encoding), tmp_path, keep=30) == (line * 50 + "x")[-30:]


@pytest.mark.parametrize(
    ("command", "output", "missing"),
    [
        ("no-such -q", "'no-such' is not recognized as an internal or external command,", ["no-such"]),
        ("cd app && no-such", "'no-such' 不是内部或外部命令，也不是可运行的程序", ["no-such"]),
        ("no-such", 'Der Befehl "no-such" ist entweder falsch geschrieben', ["no-such"]),
        ("find no-such", "'no-such' was found, and 'find' said so", []),
        ("find x", "'find' failed", []),
        ("type a.txt", "'type' is in the file", []),
    ],
)
def test_cmd_is_understood_in_any_language(monkeypatch, command, output, missing):
    monkeypatch.setattr(processes, "_SHELL_IS_CMD", True)
    assert missing_programs(command, Finished("exited", 1, output)) == missing


@posix_only
@pytest.mark.parametrize(
    ("command", "missing"),
    [
        ("no-such -q", ["no-such"]),
        ("! no-such", ["no-such"]),
        ("no-such | cat", ["no-such"]),
        ("sh -c 'no-such'", ["no-such"]),
        ("no-such || true", []),
        ("echo no-such: not found; false", []),
    ],
)
def test_sh_is_understood(tmp_path, command, missing):
    assert missing_programs(command, run_command(command, tmp_path, timeout=60)) == missing
