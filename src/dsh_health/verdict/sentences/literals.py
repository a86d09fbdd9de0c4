"""Reading operands that are meant to the letter: text, commands, names and numbers."""

import re
from itertools import pairwise

from dsh_health.base.language import say
from dsh_health.verdict.sentences.places import listed
from dsh_health.verdict.sentences.sentence import QUOTE, Sentence, Unfit, is_quoted
from dsh_health.verdict.sentences.vocabulary import (
    GRAMMAR,
    HAN,
    ONLY_RUN,
    PARTS_OF_A_TEXT,
    PROGRAMS,
    SUBCOMMANDS,
    is_concept,
)

_LITERALLY = (
    r"(?:the )?(?:exact |literal )?(?:words?|text|strings?|phrase|line|keyword|term) (?P<english>.+)"
    r"|(?:字符串|文本|文字|单词|关键字|关键词|短语) ?(?P<chinese>.+)"
    r"|(?:the )?(?P<trailing>.+?) ?(?:字样|这个词|一词|这个字符串|关键字| keyword)"
)
_CODE_NOUNS = r"^the (?=\S+ \S+$)|(?: (?:function|statements?|calls?|library|package|module)| ?(?:函数|语句|库|模块))$"
_TAKES_A_NAME = ("run", "make", "just", "install", "add", "uninstall", "origin", "-m")
_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_DIGITS = dict(zip("零一二三四五六七八九两", [*range(10), 2], strict=True))
_UNITS = {"十": 10, "百": 100, "千": 1000}


def marked_text(sentence: Sentence, phrase: str) -> str | None:
    """The text that quotes or "the word ..." mark as literal."""
    if found := re.fullmatch(_LITERALLY, phrase, re.IGNORECASE):
        phrase = found[found.lastindex or 0]
        has_clause = " " in phrase and not GRAMMAR.isdisjoint(phrase.split()[1:])
        is_mixed = re.search(f"[{HAN}]", phrase) and not re.fullmatch(f"[{HAN}]{{1,6}}", phrase)
        if not (has_clause or is_mixed or re.search(f"{QUOTE}|[,;]", phrase)):
            return phrase
    return sentence.spelled(phrase) if is_quoted(phrase) and sentence.spelled(phrase).strip() else None


def bare_word(phrase: str) -> str | None:
    """One unquoted word that spells a thing rather than describes it."""
    word = re.sub(_CODE_NOUNS, "", phrase, flags=re.IGNORECASE)
    if re.search(rf"\s|{QUOTE}|[,;:]$", word) or word.lower() in GRAMMAR or is_concept(word) or not word:
        return None
    return word


def not_literal(sentence: Sentence, phrase: str) -> Unfit:
    text = sentence.spelled(phrase)
    return Unfit(
        say(
            '"{text}" reads as a description, and only exact text can be searched for; quote it if it is exact',
            text=text,
        )
    )


def forbidden_texts(sentence: Sentence, phrase: str) -> list[str]:
    texts = []
    for item in listed(sentence, phrase, forbidden=True):
        item = re.sub(r"(?i)^(?:any |任何 ?)", "", item)
        text = marked_text(sentence, item) or marked_text(sentence, re.sub(_CODE_NOUNS, "", item)) or bare_word(item)
        if not text:
            raise not_literal(sentence, item)
        # "Never use eval()" means every call, whatever its arguments.
        texts.append(re.sub(r"(?<=\w\()\)$", "", text))
    return texts


def required_texts(sentence: Sentence, phrase: str, *, mention: bool, content: str) -> list[str]:
    """`content` is what the file says now: a phrase that stands there word for word is a quotation."""
    texts = []
    for item in listed(sentence, phrase, forbidden=False):
        if not (text := marked_text(sentence, item) or (item if _is_verbatim(item, mention, content) else None)):
            raise not_literal(sentence, item)
        texts.append(text)
    return texts


def _is_verbatim(phrase: str, mention: bool, content: str) -> bool:
    words = phrase.split()
    if not words or not GRAMMAR.isdisjoint(phrase.lower().split()) or re.search(f"{QUOTE}|[,;]| [(]", phrase):
        return False
    if re.search(f"[{HAN}]", phrase):
        return mention and len(phrase) <= 4 and not re.search("如何|怎|所有|每|的", phrase)
    if len(words) == 1:
        return mention or phrase not in PARTS_OF_A_TEXT
    is_title = all(re.match(r"[A-Z0-9#]", word) for word in words)
    is_topic = mention and len(words) == 2 and words[1] not in PARTS_OF_A_TEXT and not words[1].endswith("s")
    return is_title or is_topic or phrase in content or _is_bare_command(words)


def _is_bare_command(words: list[str]) -> bool:
    if not words or re.search(f"[{HAN},;]", "".join(words)):
        return False
    if words[0] not in PROGRAMS and not re.fullmatch(r"\.?[\w./-]*/[\w.-]+|[\w-]+\.(?:sh|py|ps1|bat)", words[0]):
        return False
    return all(
        word in SUBCOMMANDS
        or word in PROGRAMS
        or re.search(rf"^-|[/.=*~|:\d]|{QUOTE}", word)
        or (previous in _TAKES_A_NAME and word.lower() not in GRAMMAR and not is_concept(word))
        for previous, word in pairwise(words)
    )


def commands(sentence: Sentence, phrase: str, *, forbidden: bool) -> list[str]:
    found = []
    for item in listed(sentence, phrase, forbidden=forbidden):
        item = re.sub(r"(?i)^(?:the command |命令 ?|the (?=.* command$))|(?: command| ?命令)$", "", item)
        if not (is_quoted(item) and sentence.spelled(item).strip()) and not _is_bare_command(item.split()):
            text = sentence.spelled(item)
            raise Unfit(
                say(
                    '"{text}" is not clearly one command; put the exact command in backticks, with nothing after it',
                    text=text,
                )
            )
        found.append(sentence.spelled(item, "" if is_quoted(item) else '"').strip().removeprefix("$ "))
    return found


def looks_like_a_command(text: str) -> bool:
    return text in ONLY_RUN or (" " in text.strip() and text.split()[0] in PROGRAMS)


def names(sentence: Sentence, phrase: str, shape: str, *, forbidden: bool) -> list[str]:
    """Packages or options."""
    found = []
    for item in listed(sentence, phrase, forbidden=forbidden):
        noun = r"(?i)^(?:the )?(?:package |library |option )?|(?: (?:package|library|option|flag)| ?(?:包|库|选项))$"
        word = re.sub(noun, "", item)
        name = sentence.spelled(word)
        is_vague = word.lower() in GRAMMAR or word.lower() in ("network", "internet", "globals", "production")
        if is_vague or not re.fullmatch(shape, name, re.ASCII):
            raise Unfit(say('"{name}" is not one plain name', name=name))
        found.append(name)
    return found


def number(word: str) -> int:
    if re.fullmatch(r"\d{1,9}|\d{1,3}(?:,\d{3}){1,2}", word):
        return int(word.replace(",", ""))
    if word.lower() in _NUMBERS:
        return _NUMBERS.index(word.lower())
    # 一百五 is 150 in speech, so a digit may end a number only after 十 or 零.
    if not re.fullmatch("(?:[一二三四五六七八九两]?[十百千]零?)*(?:(?<![百千])[一二三四五六七八九两])?", word):
        raise Unfit(say('"{word}" is not a whole number in digits', word=word))
    parts = re.findall("([^十百千零]?)([十百千]?)", word)
    return sum(_DIGITS.get(digit, 1) * _UNITS.get(unit, 1) for digit, unit in parts if digit or unit)
