"""Splitting a shell line into the commands that it runs, so that `echo "git push"` is not taken for a push.

shlex cannot do this: it knows neither here-documents nor substitutions, and forgets which words were quoted.
"""

import re
from functools import lru_cache
from typing import NamedTuple

_TOKEN = re.compile(
    r"""(?P<blank>(?:[ \t\r]|\\\r?\n)+|\#[^\n]*)
      | (?P<redirect>\d*(?:<<<|<<-?|&>>?|>&|<&|>>|>\||[<>](?!\()))
      | (?P<end>[<>]\(|[\n;&|()])
      | (?P<word>(?:'[^']*'?|"(?:\\.|\$\((?:[^()]|\([^()]*\))*\)|[^"\\])*"?|\$\((?:[^()]|\([^()]*\))*\)
                  |`[^`]*`|\\.?|[^\s;&|()<>'"\\])+)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED = re.compile(r"""'([^']*)'?|"((?:\\.|[^"\\])*)"?|\\([^\w.])""", re.DOTALL)
_SUBSTITUTION = re.compile(r"\\.|\$\(((?:[^()]|\([^()]*\))*)\)|`([^`]*)`", re.DOTALL)
_KEYWORDS = frozenset({"!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done"})
SHELLS = frozenset({"sh", "bash", "zsh", "dash", "pwsh", "powershell"})
_DEEPEST = 8


class Command(NamedTuple):
    words: list[str]
    writes: list[str]  # the targets of its redirections
    reads: list[str]
    subshells: tuple[int, ...] = ()  # where each open bracket around it stands in the line


@lru_cache(maxsize=1024)
def program(word: str) -> str:
    """A program's name without its folder, its Windows ending, or Python's version."""
    name = re.sub(r"(?i)\.(?:exe|cmd|bat)$", "", re.split(r"[/\\]", word)[-1])
    return re.sub(r"^(python|pip)[\d.]+$", r"\1", name)


def simple_commands(line: str, depth: int = 0) -> list[Command]:
    """In the order in which they run."""
    done: list[Command] = []
    current, redirect, at = Command([], [], []), "", 0
    documents: list[tuple[str, Command]] = []
    line += "\n"
    while token := _TOKEN.search(line, at):
        at, text = token.end(), token[0]
        if token.lastgroup == "redirect":
            redirect = text.lstrip("0123456789")
        elif token.lastgroup == "word":
            if depth < _DEEPEST and ("$(" in text or "`" in text):
                done += _within((*current.subshells, at), _substituted(text, depth))
            word = _QUOTED.sub(_unquoted, text)
            if redirect in ("<<", "<<-"):
                documents.append((word, current))
            else:
                _add(current, word, redirect)
            redirect = ""
        elif token.lastgroup == "end":
            done += [current] if any(current[:3]) else []
            subshells = (*current.subshells, at) if text.endswith("(") else current.subshells
            current, redirect = Command([], [], [], subshells[:-1] if text == ")" else subshells[-_DEEPEST:]), ""
            while text == "\n" and documents:
                delimiter, reader = documents.pop(0)
                close = re.compile(rf"(?m)^\t*{re.escape(delimiter)}\r?$|\Z").search(line, at)
                start, end = close.span() if close else (at, at)
                if len(reader.words) == 1 and program(reader.words[0]) in SHELLS and depth < _DEEPEST:
                    done += _within((*reader.subshells, at), simple_commands(line[at:start], depth + 1))
                at = end
    return [*done, current] if any(current[:3]) else done


def _within(subshells: tuple[int, ...], commands: list[Command]) -> list[Command]:
    return [command._replace(subshells=subshells + command.subshells) for command in commands]


def _add(command: Command, word: str, redirect: str) -> None:
    if redirect == "<":
        command.reads.append(word)
    elif redirect in (">", ">>", ">|", "&>", "&>>"):
        command.writes.append(word)
    elif not redirect and (command.words or not (word in _KEYWORDS or re.match(r"[A-Za-z_]\w*=", word))):
        command.words.append(word)


def _unquoted(found: re.Match[str]) -> str:
    return re.sub(r'\\(["\\$`])', r"\1", found[2]) if found[2] else found[1] or found[3] or ""


def _substituted(word: str, depth: int) -> list[Command]:
    live = _QUOTED.sub(lambda found: "" if found[0].startswith("'") else found[0], word)
    lines = (found[1] or found[2] for found in _SUBSTITUTION.finditer(live))
    return [command for line in lines if line for command in simple_commands(line, depth + 1)]
