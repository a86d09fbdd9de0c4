"""What "never use X" compiles to, which depends on whether X is a command, a tool, a library, code or a text."""

import re

from dsh_health.base.language import say
from dsh_health.verdict.guards.source import KEYWORDS, is_in_comments
from dsh_health.verdict.ledger import Check
from dsh_health.verdict.sentences import vocabulary
from dsh_health.verdict.sentences.about_conduct import never_run, with_alternatives
from dsh_health.verdict.sentences.about_files import check_of, not_literal, plain_names
from dsh_health.verdict.sentences.places import scopes
from dsh_health.verdict.sentences.sentence import OPERAND, Declined, Operand, Sentence, nothing_to_check, several_rules

# "Prefer `const` over `let`" allows both, and "never use a singleton" names nothing.
_BANS_A_NAME = rf"(?i)\b(?:never|no|not|don't)\b.*{OPERAND}"


def never_import(sentence: Sentence, name: str, where: str = "") -> Check:
    return check_of("no-import", plain_names(sentence, name), scopes(sentence, where))


def never_use(sentence: Sentence, name: str, where: str = "", advice: str = "", verb: str = "") -> Check:
    if not names_means(sentence, advice):
        raise nothing_to_check()
    operands, within = sentence.operands(name), scopes(sentence, where)
    kinds = {_kind(operand, name) for operand in operands}
    if kinds == {"never-use"}:  # what is to be used instead is of the same sort
        kinds = {_kind(operand, name) for operand in sentence.operands(advice)} - {"no-import", "unused"} or kinds
    if "never-run" in kinds and not where.endswith("code ") and not within:
        if kinds - {"never-run", "never-use"}:
            raise several_rules()
        return with_alternatives(sentence, never_run(sentence, name), advice)
    if re.search(r"(?i)\bprefer\b|\buse an? [a-z]+$", sentence.text) and not re.search(_BANS_A_NAME, sentence.text):
        raise nothing_to_check()
    if "never-run" in kinds and within and not all(map(vocabulary.is_source, within)):
        raise Declined(say("a check cannot tell in which folder a command is forbidden"))
    if "never-call" in kinds:
        if where not in ("", "in project ") or len(kinds) > 1:
            raise several_rules()
        return check_of("never-call", [operand.text for operand in operands])
    if (
        verb == "create "
        and "construct " not in name
        and re.fullmatch(r"[\w.-]+", operands[0].text)
        and not is_in_comments(operands[0].text)
    ):
        raise Declined(say("it may mean a dependency, a file or code"))
    is_named = "construct " not in name and (verb == "use " or advice)
    known = vocabulary.USUALLY_BANNED | vocabulary.LIBRARIES if where or "construct " in name else ()
    for operand in operands:  # "Don't guess" and "no long functions" name nothing
        is_a_word = operand.marking == "bare" and re.fullmatch("[a-z]+", operand.text)
        if is_a_word and not is_named and operand.text not in known:
            raise not_literal(operand)
    texts = [_searchable(operand) for operand in operands]
    if kinds == {"never-use"} and where in ("", "in project "):
        return check_of("never-use", texts)
    return check_of(kinds.pop() if kinds in ({"no-import"}, {"unused"}) else "no-code", texts, within)


def names_means(sentence: Sentence, advice: str) -> bool:
    """Whether each bare word in "use X" is something to use. Any other may be a condition."""
    unclaimed = sentence.operands(
        re.sub((rf"^{OPERAND} (?:{OPERAND} |file )?(?=with )|\b(?:use|with) (?:{OPERAND} or )*{OPERAND} "), "", advice)
    )
    return all(
        operand.marking != "bare"
        or operand.text.lower().split()[0] in {*vocabulary.PROGRAMS, *vocabulary.LANGUAGE_ENDINGS}
        or operand not in unclaimed
        for operand in sentence.operands(advice)
    )


def _kind(operand: Operand, phrase: str) -> str:
    text, first = operand.text, operand.text.split()[0]
    if operand.marking == "literal":
        return "unused"
    if (
        operand.marking == "bare"
        and (text.lower() in vocabulary.GRAMMAR or vocabulary.is_concept(text))
        and first not in vocabulary.PROGRAMS
    ):
        raise not_literal(operand)
    if operand.marking == "bare" and text.isupper() and "construct " not in phrase:
        return "unused"
    if text in vocabulary.TOOLS or (
        "tool " in phrase and re.fullmatch(r"[a-z]+_\w+|bash|edit|glob|pwsh|read|write", text)
    ):
        return "never-call"
    if "construct " in phrase or is_in_comments(text) or KEYWORDS.issuperset(text.split()):
        return "no-code"
    if "library " in phrase or text.lower() in vocabulary.LIBRARIES or re.fullmatch(r"@[\w-]+/[\w.-]+", text):
        return "no-import"
    if text in vocabulary.ALSO_IN_CODE:
        return "never-use"
    if first in vocabulary.PROGRAMS or re.match(
        r"--[a-z]|\.{1,2}[/\\]|[A-Z][a-z]+-[A-Z]|[a-z][\w-]*(?: [a-z-]+)* --?[a-zA-Z]", text
    ):
        return "never-run"
    if re.fullmatch(r"[a-z][a-z\d-]*(?: [a-z][a-z-]*)*", text) and KEYWORDS.isdisjoint(text.split()):
        return "never-use"
    return "no-code" if text.isascii() else "unused"


def _searchable(operand: Operand) -> str:
    text = re.sub(r"(?<=\w\.)\*$|^from (?:[xX]|foo|mod(?:ule)?|package|<\w+>|\.\.\.) (?=import \*)", "", operand.text)
    is_path = vocabulary.is_shaped_like_a_path(text) and not vocabulary.may_be_code(text) and not is_in_comments(text)
    if operand.marking != "literal" and (
        re.match(r"--?[a-z]|\*\.", text) or (is_path and " " not in text and text[0] != "@")
    ):
        raise Declined(say("{found} belongs to a command or names files", found=text))
    if re.search(r"\S <\w+>|(?<!\()(?:\.\.\.|…)", text) or not re.search(r"\w", text):
        raise Declined(say("`{text}` has a placeholder; leave it out", text=text))
    return text
