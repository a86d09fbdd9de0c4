"""A sentence as plain words and operands. Each operand becomes one character, so no shape mistakes it for grammar."""

import re
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from dsh_health.base.language import say
from dsh_health.verdict.guards.project_files import ProjectFiles
from dsh_health.verdict.sentences.lexicon import WORDINGS
from dsh_health.verdict.sentences.vocabulary import GRAMMAR, HAN, PROGRAMS, SUBCOMMANDS, is_concept
from dsh_health.verdict.statements import BULLET

_FIRST_QUOTED, _FIRST_BARE = 0xF0000, 0x100000  # two planes for private use
OPERAND, BARE_OPERAND = "[\U000f0000-\U0010ffff]", "[\U00100000-\U0010ffff]"

_QUOTATION = (
    r"\[[^\]]*\]\((?:\./)?([^):#\s]+)(?:#\S*)?\)|``(.+?)``|`([^`]+)`|\"([^\"]+)\"|“([^”]+)”|「([^」]+)」|『([^』]+)』"
    r"|《([^》]+)》|(?<![A-Za-z0-9])['‘]([^'‘’]+)['’](?![A-Za-z0-9])"
)
_LITERAL = (
    rf"(?:\b(?i:(?:the )?(?:exact |literal )?(?:words?|text|strings?|phrase|term)) (?={OPERAND})"
    r"|\bthe (?:word|text|string|"
    rf"phrase|line|term) |(?:字符串|文本|文字|单词|关键词|短语) ?)({OPERAND}|[A-Z]\w*(?: [A-Z]\w*)+|[!-~]+"
    rf"|[{HAN}]{{1,6}}$)"
    rf"|({OPERAND}|[!-~]+) ?(?:字样|这个词|一词|这个字符串)|(?:(?<=mention )|(?<=contain ))([A-Z]\w*(?: [A-Z]\w*)+)$"
    rf"|(?<=提到)([{HAN}]{{2,4}})$"
)
_BARE = re.compile(r"(?:[A-Za-z0-9_.*/\\@~$%=+#!|-]|[:,'](?=[A-Za-z0-9\\/])|\(\))+")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\ufe0f"))
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {ord("’"): ord("'")}
_TAKES_A_NAME = ("run", "make", "just", "install", "add", "uninstall", "origin", "-m")


class Declined(Exception):
    """The sentence cannot be checked faithfully. Its text says why."""


def nothing_to_check() -> Declined:
    return Declined(say("it does not say what must or must not hold for a file, a text or a command"))


def several_rules() -> Declined:
    return Declined(say("it holds several rules; give each a sentence of its own"))


class Operand(NamedTuple):
    text: str
    marking: Literal["bare", "quoted", "literal"]  # literal: as in "the word X"


@cache
def _lexicon() -> list[tuple[str, re.Pattern[str]]]:
    def pattern(wordings: str) -> re.Pattern[str]:
        wordings = wordings.replace("OPERAND", OPERAND)
        wordings = re.sub(r"(?<=[a-z)])(?<!\\w)\+", "(?:e|e?s|e?d|t?ing)?", wordings)
        # Each choice is tried and captured, since `|` would take the first match and not the longest.
        choices = (f"(?=({choice})(?!(?<=[a-z])[a-z])|)" for choice in re.split(r", |\s*\n\s*", wordings))
        return re.compile("".join(choices), re.IGNORECASE)

    return [(word, pattern(wordings)) for word, wordings in WORDINGS.items()]


class Sentence:
    def __init__(self, text: str, root: Path) -> None:
        self.project = ProjectFiles(root)
        self._operands: list[Operand] = []
        text = re.sub(r"\[([^\]]+)\]\(https?://[^)]*\)", r"\1", re.sub(OPERAND, "\ufffd", text.translate(_INVISIBLE)))
        text = re.sub(_QUOTATION, lambda found: self._set_aside(found[found.lastindex or 0], "quoted"), text)
        text = " ".join(text.translate(_FULL_WIDTH).split())
        text = re.sub(rf"^(?:> |{BULLET}|[⚠❗🚨✅📌👉] ?)*", "", text)
        text = re.sub(r"(?<![/*])(\*\*|__(?![a-z]+__))(?![/.\s])(.+?)(?<![/\s])\1(?!/)", r"\2", text)
        text = re.sub(r"(?<![^\s])([*_])(\w[\w ']*)\1(?![^\s,.:;])", r"\2", text)
        text = re.sub(r"(?i)^((?:touch|chang|edit|modif)[^?.]*)\? ", r"After \1, ", text)
        text = re.sub(rf"(?i)^({OPERAND}) (?:changed|edited|modified)\? ", r"After editing \1, ", text)
        text = re.sub(rf"(?i)(?:set to|to) ({OPERAND})", self._as_switch, text)
        # The dots of `git add .` and `go test ./...` are no full stop.
        if not re.search(r"(?i)(?:run|execute|use|运行|执行|用).*[a-z] (?:\.|\./\.\.\.)$", text):
            text = text.rstrip(" .!?;。")
        text = re.sub(
            _LITERAL, lambda found: self._set_aside(self.spelled(found[found.lastindex or 0]), "literal"), text
        )
        self.text = re.sub(rf"[\w./-]*[{HAN}][\w./-]*\.[a-z]+", self._with_chinese_name, text)

    def _set_aside(self, text: str, marking: Literal["bare", "quoted", "literal"]) -> str:
        self._operands.append(Operand(text.strip() or "\ufffd", marking))
        return chr((_FIRST_BARE if marking == "bare" else _FIRST_QUOTED) + len(self._operands) - 1)

    def _as_switch(self, found: re.Match[str]) -> str:
        return "enabled" if self.spelled(found[1]) == "true" else found[0]

    def _with_chinese_name(self, found: re.Match[str]) -> str:
        """Chinese has no spaces, so only a file of that name shows where a Chinese name begins."""
        start = next((at for at in range(len(found[0])) if self.project.locate(found[0][at:])), None)
        return found[0] if start is None else found[0][:start] + self._set_aside(found[0][start:], "quoted")

    def operands(self, part: str) -> list[Operand]:
        return [self._operands[ord(character) & 0xFFFF] for character in re.findall(OPERAND, part)]

    def spelled(self, part: str) -> str:
        """`part` with its operands back in it."""
        return re.sub(OPERAND, lambda found: self.operands(found[0])[0].text, part)

    def plain(self, clause: str) -> str:
        """The clause in the lexicon's words and in English order, with a space after each."""
        words, at, unknown = list[str](), 0, ""
        while at < len(clause):
            word, end = self._word_at(clause, at)
            if word is not None and unknown:
                words, unknown = [*words, self._set_aside(unknown, "bare")], ""
            if word is None:
                unknown += clause[at]
            elif word:
                words.append(word)
            at = end
        if unknown:
            words.append(self._set_aside(unknown, "bare"))
        return _in_english_order("".join(f"{word} " for word in words))

    def _word_at(self, clause: str, at: int) -> tuple[str | None, int]:
        """None for a character of an unknown word, and nothing for what makes no difference."""
        if re.match(OPERAND, clause[at]):
            return clause[at], at + 1
        if mark := re.compile(r"[ :;()—–→。]|(?<!\S)--?(?!\S)|(?<! )[.!](?= )|,").match(clause, at):
            return "comma" if mark[0] == "," else "", mark.end()
        known = ((max(found.regs)[1], word) for word, pattern in _lexicon() if (found := pattern.match(clause, at)))
        end, word = max(known, key=lambda match: match[0], default=(at, ""))
        if (bare_end := _end_of_bare_operand(clause, at)) > end:
            return self._set_aside(clause[at:bare_end], "bare"), bare_end
        return (word, end) if end > at else (None, at + 1)


def _end_of_bare_operand(clause: str, at: int) -> int:
    """One word or, after a program's name, all that reads as its arguments."""
    end, previous = at, ""
    while found := _BARE.match(clause, end + bool(previous)):
        word = found[0] if found.end() == len(clause) or found[0] == "." else found[0].rstrip(".!") or found[0]
        is_name = previous in _TAKES_A_NAME and word.lower() not in GRAMMAR and not is_concept(word)
        if previous and not (word in SUBCOMMANDS or word in PROGRAMS or is_name or re.search(r"^-.|[/.=*~|:\d]", word)):
            break
        end = found.start() + len(word)
        if clause[end : end + 1] != " " or not (previous or word in PROGRAMS or word.startswith("./")):
            break
        previous = word
    return end


_NAMES = rf"(?:(?:{OPERAND}|file|folder|code|project|root|tests|git|remote|message|subject|branch|and|or|comma) )+"
_REORDERINGS = (
    (rf"(?<!{OPERAND} )comma |comma (?!{OPERAND})", ""),
    (
        rf"(?:in )?((?:project )?(?:(?:file |folder )?{OPERAND} (?:file |folder |branch |code )?(?:(?:and"
        rf"|or) (?={OPERAND}))?)+|code |project |root |tests |git |message |subject )within ",
        r"in \1",
    ),
    (r"^(never )?(?:in |after )?(.+?) afterward ", r"\1after \2 "),
    (r"^(never )?(?:in )?(.+?) beforehand ", r"\1before \2 "),
    (rf"object ({_NAMES})(\w+ )", r"\2\1"),
    (
        rf"^(never )?(in (?:(?:(?:file )?{OPERAND} (?:(?:and|or) {OPERAND} )*(?:file |folder |branch "
        r"|code )?)|(?:code|project|root|tests|git|message|subject) ))(?:comma )?(.+)",
        r"\1\3\2",
    ),
    (r"^never (.*)may ", r"never \1"),
    (r"^root (.+)", r"\1in root "),
    (r"^(?:ask (?:first )?(?:before )?(.+)|before (.+?)ask |(.+?)ask (?:first )?)$", r"never \1\2\3unasked "),
    (r"^(?:only (.+?)whenasked |(.+?)only whenasked |only (?:in )?whenasked (.+))$", r"never \1\2\3unasked "),
)


def _in_english_order(plain: str) -> str:
    """Chinese sets a place or a time before the verb and its marker behind it. "Must" goes to the very front."""
    flags = "".join(word for word in ("must ", "directly ") if word in plain)
    plain = re.sub(r"must |directly ", "", plain)
    for pattern, replacement in _REORDERINGS:
        plain = re.sub(pattern, replacement, plain)
    if "unasked " in plain:
        plain, flags = plain.replace("unasked ", ""), f"{flags}unasked "
    return flags + plain
