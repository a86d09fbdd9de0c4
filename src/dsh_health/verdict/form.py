"""The declarative form of a check. Sentences compile to it, and `learn --check` takes it as it stands:

KIND SUBJECT... [LINK VALUE...] [except EXCEPTION...] [unless-asked [WORD...]]
"""

import re
from typing import Literal, NamedTuple

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say, translatable
from dsh_health.verdict.ledger import Check

Source = Literal["files", "sessions", "both"]


class Kind(NamedTuple):
    source: Source  # what it looks at
    syntax: str  # after its name; brackets mark what may be left out
    meaning: str

    @property
    def link(self) -> str | None:
        """The word that stands before its values."""
        found = re.search(r"\b(?!except|unless|asked)[a-z]+\b", self.syntax)
        return found[0] if found else None


_PATHS = "PATH... [except PATH...]"
_SEARCH = "[in PATH...] [except PATH...]"
_ASKED = "[unless-asked [WORD...]]"

KINDS = {
    "absent": Kind("files", _PATHS, translatable("{each} does not exist")),
    "uncommitted": Kind("files", _PATHS, translatable("git tracks nothing that matches {any}")),
    "no-files": Kind("files", _PATHS, translatable("no file matches {any}, ignored files aside")),
    "exists": Kind("files", "PATH...", translatable("{each} exists")),
    "file": Kind("files", "PATH...", translatable("{each} is a file")),
    "directory": Kind("files", "PATH...", translatable("{each} is a directory")),
    "nonempty": Kind("files", _PATHS, translatable("{each} exists and is not empty")),
    "contains": Kind(
        "files", "PATH... text TEXT... [except PATH...]", translatable("{each} contains exactly {values}")
    ),
    "lacks": Kind("files", "PATH... text TEXT... [except PATH...]", translatable("{each} does not contain {values}")),
    "max-lines": Kind("files", "PATH... limit N [except PATH...]", translatable("{each} has at most {limit} lines")),
    "unused": Kind("files", f"TEXT... {_SEARCH}", translatable("no text file{scope} has the word {any}")),
    "no-code": Kind("files", f"TOKEN... {_SEARCH}", translatable("no code{scope} has {any}, comments aside")),
    "no-import": Kind("files", f"MODULE... {_SEARCH}", translatable("no code{scope} imports {any}")),
    "depends": Kind("files", "PACKAGE... [in PATH]", translatable("{each} is a declared dependency{scope}")),
    "independent": Kind("files", "PACKAGE... [in PATH]", translatable("{each} is not a declared dependency{scope}")),
    "tsconfig": Kind("files", "OPTION... [in PATH]", translatable("the compiler option {each} is on{scope}")),
    "never-use": Kind("both", "NAME...", translatable("no code has {any}, and no session runs it")),
    "never-run": Kind("sessions", f"COMMAND... [except COMMAND...] {_ASKED}", translatable("no session runs {any}")),
    "run-with": Kind("sessions", "COMMAND... with OPTION...", translatable("no session runs {any} without {values}")),
    "run-via": Kind("sessions", "COMMAND... via COMMAND...", translatable("{any} runs only through {choices}")),
    "never-call": Kind("sessions", f"TOOL... {_ASKED}", translatable("no session calls the tool {any}")),
    "never-edit": Kind("sessions", f"{_PATHS} {_ASKED}", translatable("no session changes {any}")),
    "never-create": Kind("sessions", f"{_PATHS} {_ASKED}", translatable("no session writes a new {any}")),
    "never-read": Kind("sessions", f"{_PATHS} {_ASKED}", translatable("no session reads {any}")),
    "run-after-edit": Kind(
        "sessions",
        f"COMMAND... {_SEARCH}",
        translatable("each finished turn runs {each} after its last edit{scope}"),
    ),
    "run-before": Kind(
        "sessions", "COMMAND... before COMMAND...", translatable("{each} runs between the last edit and {choices}")
    ),
    "pass-after-edit": Kind(
        "sessions",
        f"COMMAND... {_SEARCH}",
        translatable("in each finished turn {each} succeeds after the last edit{scope}"),
    ),
    "pass-before": Kind(
        "sessions", "COMMAND... before COMMAND...", translatable("{each} succeeds between the last edit and {choices}")
    ),
    "read-first": Kind(
        "sessions", f"PATH... {_SEARCH}", translatable("each session reads {each} before its first edit{scope}")
    ),
    "commit-has": Kind("sessions", "MARK...", translatable("each commit message has {each}")),
    "commit-lacks": Kind("sessions", "MARK...", translatable("no commit message has {any}")),
    "commit-subject-max": Kind("sessions", "N", translatable("each commit's subject has at most {each} characters")),
    "protect-branch": Kind(
        "sessions", f"BRANCH... from ACTION... {_ASKED}", translatable("no session makes a {choices} to {any}")
    ),
    "branch-names": Kind("sessions", "PATTERN...", translatable("the name of each new branch matches {any}")),
}
BRANCH_ACTIONS = ("commit", "push", "force-push")

COMMIT_TYPES = "(?:build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test)"
MESSAGE_MARKS = {
    "<conventional>": rf"\A{COMMIT_TYPES}(?:\([^()\n]+\))?!?: \S",
    "<type>": r"\A[a-z]+(?:\([^()\n]+\))?!?: \S",
    "<scope>": r"\A[a-z]+\([^()\n]+\)!?: \S",
    "<capital>": r"\A(?:\w+(?:\([^()\n]+\))?!?: )?+[A-Z]",
    "<full-stop>": r"\A.*[.。]$",
    "<body>": r"\n\n\s*\S",
    "<emoji>": "[\U0001f000-\U0001faff\u2600-\u27bf\u2b50\u2b55\u2b05-\u2b07\u231a\u231b\u23e9-\u23fa\ufe0f]",
    "<chinese>": "[\u3400-\u9fff]",
    "<non-latin>": "[\u0400-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]",
    "<issue>": r"#\d+|\b[A-Z][A-Z\d]+-\d+\b",
}
_WORD = r"""``(.+?)``|`([^`]+)`|"([^"]+)"|'([^']+)'|([^\s`"']\S*)|(\S)"""


def whole_word(text: str) -> str:
    """A regular expression for `text` that `var` does not match in `variable`. Prose may be wrapped at any space."""
    before = "(?<![A-Za-z0-9_])" if re.match(r"\w", text, re.ASCII) else ""
    after = "(?![A-Za-z0-9_])" if re.match(r"\w", text[-1:], re.ASCII) else ""
    return before + r"\s+".join(map(re.escape, text.split())) + after


def message_pattern(mark: str) -> re.Pattern[str]:
    """A mark is one of the named ones, a /regular expression/, or a text in any case."""
    if len(mark) > 2 and mark[0] == mark[-1] == "/":
        return re.compile(mark[1:-1], re.MULTILINE)
    return re.compile(MESSAGE_MARKS.get(mark) or f"(?i){whole_word(mark)}", re.MULTILINE)


def parse_form(text: str) -> Check:
    name, rest = [*text.split(maxsplit=1), "", ""][:2]
    if name not in KINDS:
        raise HealthError(say("{name!r} is no kind of check. The kinds: {kinds}", name=name, kinds=", ".join(KINDS)))
    kind, parts = KINDS[name], {"": list[str]()}
    current, is_valid = parts[""], True
    for found in re.finditer(_WORD, rest):
        if found[5] and found[5] in (kind.link, "except", "unless-asked"):
            is_valid &= found[5] in kind.syntax
            current = parts.setdefault(found[5], [])
        else:
            current.append(found[found.lastindex or 0].strip())
            is_valid &= bool(current[-1]) and not found[6]
    is_valid &= all(words or key == "unless-asked" for key, words in parts.items())
    check = Check(kind=name, subjects=parts[""])
    if kind.link in parts:
        check["values"] = parts[kind.link]
    if "except" in parts:
        check["exceptions"] = parts["except"]
    if "unless-asked" in parts:
        check["unlessAsked"] = parts["unless-asked"]
    if not is_valid:
        raise _malformed(name)
    return validated(check)


def validated(check: Check) -> Check:
    """A ledger may have been edited, or written by a later release."""
    if check["kind"] not in KINDS:
        raise HealthError(say("this release does not know checks of kind {kind!r}", kind=check["kind"]))
    if not check["subjects"] or not _has_fit_operands(check):
        raise _malformed(check["kind"])
    return check


def _malformed(kind: str) -> HealthError:
    return HealthError(say("write this check as: {kind} {syntax}", kind=kind, syntax=KINDS[kind].syntax))


def _has_fit_operands(check: Check) -> bool:
    kind, subjects, values = KINDS[check["kind"]], check["subjects"], check.get("values", [])
    if kind.link and f"[{kind.link} " not in kind.syntax and not values:
        return False
    if re.search(r"\bN\b", kind.syntax):
        return bool(re.fullmatch(r"\d{1,9}", " ".join(values or subjects)))
    for mark in subjects if "MARK" in kind.syntax else ():
        try:
            message_pattern(mark)
        except re.error as error:
            raise HealthError(say("{mark} is no regular expression: {error}", mark=mark, error=error)) from None
        if re.fullmatch(r"<[a-z-]+>", mark) and mark not in MESSAGE_MARKS:
            raise HealthError(say("{mark} is none of {marks}", mark=mark, marks=" ".join(MESSAGE_MARKS)))
    return "ACTION" not in kind.syntax or set(values) <= set(BRANCH_ACTIONS)


def as_form(check: Check) -> str:
    """What `parse_form` reads as this check."""
    link = KINDS[check["kind"]].link or ""
    parts = {
        check["kind"]: check["subjects"],
        link: check.get("values"),
        "except": check.get("exceptions"),
        "unless-asked": check.get("unlessAsked"),
    }

    def spelled(word: str) -> str:
        is_plain = not re.search(r"""[\s`"']""", word) and word not in parts
        return word if is_plain else f"`` {word} ``" if "`" in word else f"`{word}`"

    return " ".join(word for key, words in parts.items() if words is not None for word in (key, *map(spelled, words)))


def describe(check: Check) -> str:
    """The check in words, so that whoever adds a rule sees how it was read."""

    def listed(words: list[str], separator: str) -> str:
        return separator.join(f"`{word}`" for word in words)

    subjects, values, comma, either = check["subjects"], check.get("values", []), say(", "), say(" or ")
    meaning = say(
        KINDS[check["kind"]].meaning,
        each=say("each of {names}", names=listed(subjects, comma)) if subjects[1:] else listed(subjects, comma),
        any=listed(subjects, either),
        values=listed(values, comma),
        choices=listed(values, either),
        limit="".join(values),
        scope=say(" in {listed}", listed=listed(values, comma)) if values else "",
    )
    if exceptions := check.get("exceptions"):
        meaning = say("{meaning}, apart from {exceptions}", meaning=meaning, exceptions=listed(exceptions, comma))
    return say("{meaning}, unless the prompt asks for it", meaning=meaning) if "unlessAsked" in check else meaning
