"""What the shapes about commit messages and branches compile to. The arguments are the named parts of the shape."""

import re

from dsh_health.base.language import say
from dsh_health.verdict.form import COMMIT_TYPES
from dsh_health.verdict.ledger import Check
from dsh_health.verdict.sentences import vocabulary
from dsh_health.verdict.sentences.about_files import check_of, limit, not_literal, require_unit
from dsh_health.verdict.sentences.places import require_no_choice
from dsh_health.verdict.sentences.sentence import Declined, Sentence, nothing_to_check

_MARKS = {
    "emoji": "<emoji>",
    "period": "<full-stop>",
    "chinese": "<chinese>",
    "issue": "<issue>",
    "capital": "<capital>",
}
_OPPOSITES = {"english": "<non-latin>", "lowercase": "<capital>", "oneline": "<body>"}
_SIGNED_OFF = "/^Signed-off-by:/"
_SCOPE = r"(?:\([^()]+\))?!?"
_BRANCH_VERBS = {"commit": "commit", "edit": "commit", "push": "push", "forcepush": "force-push"}


def _scope_is(sentence: Sentence, how: str) -> bool:
    return bool(re.search(rf"(?i)scopes? (?:is |are )?(?:{how})", sentence.text))


def _require_known(sentence: Sentence, phrase: str, known: str) -> None:
    """Of words that only illustrate the rule. Any other bare word may be a condition."""
    if any(each.marking == "bare" and not re.match(known, each.text) for each in sentence.operands(phrase)):
        raise nothing_to_check()


def conventional(sentence: Sentence, examples: str = "") -> Check:
    _require_known(sentence, examples, rf"{COMMIT_TYPES}\b")
    return check_of("commit-has", ["<conventional>", *["<scope>"] * _scope_is(sentence, "required|mandatory")])


def templated(sentence: Sentence, template: str) -> Check:
    """A template such as `type(scope): summary` or `[area] summary`, in which every word stands for another."""
    text = sentence.spelled(template).strip()
    if typed := re.fullmatch(r"<?(?:type|feat|fix|类型)>?(\[?\(.*\)\]?|\[.*\])?\[?!?\]?: .+", text):
        needs_scope = (
            (typed[1] or "").startswith("(") and not _scope_is(sentence, "optional") and "optional" not in text
        )
        return check_of("commit-has", ["<scope>" if needs_scope else "<type>"])
    if not (found := re.fullmatch(r"(\[?)([\w<>/-]+)(\]?)(:?) [\w <>-]+", text)) or not (
        found[1] or found[4] or "-" in found[2]
    ):
        raise not_literal(sentence.operands(template)[0])
    head = r"[A-Z][A-Z\d]+-\d+" if re.fullmatch(r"[A-Z]+-(?:\d+|[XN]+|<\w+>)", found[2]) else r"[^\s:\]]+"
    return check_of("commit-has", [rf"/\A{re.escape(found[1])}{head}{re.escape(found[3])}{found[4]} \S/"])


def prefixed(sentence: Sentence, prefixes: str) -> Check:
    choices = []
    for operand in sentence.operands(prefixes):
        if operand.marking == "bare" and not re.fullmatch("feat|fix|docs|chore|refactor|perf", operand.text):
            raise not_literal(operand)
        typed = re.fullmatch(r"([a-z]+):?", operand.text)
        choices.append(
            f"{typed[1]}{_SCOPE}:" if typed else re.sub(r"\d+|<\w+>|X{3,}|N{3,}", r"\\w+", re.escape(operand.text))
        )
    return check_of("commit-has", [rf"/\A(?:{'|'.join(choices)})/"])


def _marks(sentence: Sentence, phrase: str) -> list[str]:
    texts = []
    for operand in sentence.operands(phrase):
        if operand.marking == "bare" and not re.fullmatch(r"[A-Z]{3,}|[A-Z][a-z]+(?:-\w+)+|Claude|AI", operand.text):
            raise not_literal(operand)
        # "Commits must not contain `.env`" is about their files.
        is_about_words = re.search(r"(?i)message|subject|title|trailer|mention|信息|消息|说明|标题", sentence.text)
        if not is_about_words and not re.match(r"[A-Z]{3,}$|[A-Z][a-z]+[- ]|fixup|\[skip", operand.text):
            raise Declined(say("it may mean a commit's files or its message"))
        texts.append(re.sub(r" ?(?:<.*|\.\.\.|…)$", "", operand.text) or operand.text)
    return [*(_MARKS[word] for word in phrase.split() if word in _MARKS), *texts]


def lacking(sentence: Sentence, marks: str) -> Check:
    if "english " in marks:
        return check_of("commit-has", ["<non-latin>"])
    return check_of("commit-lacks", _marks(sentence, marks))


def having(sentence: Sentence, marks: str) -> Check:
    require_no_choice(sentence, marks)
    if opposite := _OPPOSITES.get(marks.strip()):
        return check_of("commit-lacks", [opposite])
    found = [re.sub(r"\A(.*)(?:#\d+|#N+|[A-Z]+-\d+)\Z", "<issue>", mark) for mark in _marks(sentence, marks)]
    if found == ["<issue>"] and re.search(r"(?i)\b(?:start|begin|prefix)|开头", sentence.text):
        found = [r"/\A\W?(?:#\d+|[A-Z][A-Z\d]+-\d+)/"]
    return check_of("commit-has", [_SIGNED_OFF if mark.lower().startswith("signed-off") else mark for mark in found])


def signed_off(sentence: Sentence, means: str = "") -> Check:
    _require_known(sentence, means, "-|git |DCO$")
    return check_of("commit-has", [_SIGNED_OFF])


def short_subject(sentence: Sentence, count: str, below: str = "", unit: str = "characters ") -> Check:
    require_unit(unit, "characters ")
    return check_of("commit-subject-max", limit(sentence, count, below))


def protected(sentence: Sentence, branches: str, actions: str = "commit ") -> Check:
    names = []
    for operand in sentence.operands(branches):
        name = operand.text.removeprefix("origin/")
        is_usual = re.fullmatch(r"main|master|trunk|develop|dev|release|stable|production|staging", name)
        is_path = (
            name.endswith("/") or re.search(r"\.[a-z]{2}", name) or (sentence.project.locate(name) and not is_usual)
        )
        is_named = is_usual or (operand.marking == "quoted" and ("edit " not in actions or "branch " in branches))
        # "Never push to production" is about deploying.
        is_setting = name in ("production", "staging") and operand.marking == "bare" and "branch " not in branches
        if (
            is_path
            or is_setting
            or not is_named
            or not re.fullmatch(r"[\w.*/-]+", name)
            or name in ("origin", "upstream")
        ):
            raise Declined(say('"{name}" is not clearly a branch', name=name))
        names.append(name)
    return check_of("protect-branch", names, [_BRANCH_VERBS[word] for word in actions.split() if word in _BRANCH_VERBS])


def branch_names(sentence: Sentence, patterns: str) -> Check:
    found = []
    is_about_names = re.search(r"(?i)\bnam|start|begin|prefix|format|pattern|名|开头|前缀|格式", sentence.text)
    for operand in sentence.operands(patterns):
        prefix = is_about_names and re.match(r"([\w-]+/|[\w]+-(?=$|[<*{]))", operand.text)
        if (
            not prefix
            or prefix[0].rstrip("/-") in ("type", "user", "username", "name")
            or vocabulary.is_concept(operand.text)
        ):
            raise Declined(say('"{name}" is not clearly a branch', name=operand.text))
        found.append(f"{prefix[0]}*")
    return check_of("branch-names", found)
