"""What the shapes about files compile to. The arguments are the named parts of the shape."""

import re
from itertools import chain

from dsh_health.base.language import say
from dsh_health.verdict.ledger import Check
from dsh_health.verdict.patterns import is_glob, matches_any
from dsh_health.verdict.sentences import vocabulary
from dsh_health.verdict.sentences.places import Place, is_folder, patterns, places, require_no_choice
from dsh_health.verdict.sentences.sentence import Declined, Operand, Sentence, nothing_to_check

_MANIFEST = (
    r"(?:[\w.-]+/)*(?:package\.json|composer\.json|pyproject\.toml|requirements\.txt|Cargo\.toml|go\.mod|Gemfile)"
)
_TSCONFIG = r"(?:[\w.-]+/)*tsconfig(?:[\w.-]*\.json)?"
_PACKAGE = r"@?[A-Za-z0-9][\w.-]*(?:/[\w.-]+)*"
_ENV_TEMPLATES = [f".env.{ending}" for ending in ("example", "sample", "template", "dist")]
_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_DIGITS = dict(zip("零一二三四五六七八九两", [*range(10), 2], strict=True))
_UNITS = {"十": 10, "百": 100, "千": 1000}


def check_of(
    kind: str, subjects: list[str], values: list[str] | None = None, exceptions: list[str] | None = None
) -> Check:
    check = Check(kind=kind, subjects=list(dict.fromkeys(subjects)))
    if values:
        check["values"] = values
    if exceptions:
        check["exceptions"] = exceptions
    return check


def banned_paths(kind: str, sentence: Sentence, what: str, *, outside: bool = False) -> Check:
    found = patterns(sentence, what, forbidden=True, outside=outside)
    if ".env" in found and re.search(r"(?i)\bfiles\b|所有|任何", sentence.text):
        return check_of(kind, [*found, ".env.*"], exceptions=_ENV_TEMPLATES)
    return check_of(kind, found, exceptions=_ENV_TEMPLATES if {".env*", ".env.*"} & set(found) else None)


def _single(found: list[Place]) -> list[str]:
    for place in found:
        if is_glob(place.path):
            raise Declined(say("{path} is a pattern; name one path", path=place.path))
    return [place.path.removeprefix("./") for place in found]


def _files(sentence: Sentence, phrase: str, *, forbidden: bool = False) -> list[str]:
    found = places(sentence, phrase, forbidden=forbidden)
    for place in found:
        if is_folder(sentence, place) and not is_glob(place.path):
            raise Declined(say("{path} is a folder; name a file", path=place.path))
    return [place.path for place in found]


def absent(sentence: Sentence, what: str, where: str = "") -> Check:
    """ "Never create `*.py` files" does not ask to delete the code or the documents that the project has."""
    check = banned_paths("absent", sentence, what + where)
    written = [each for each in check["subjects"] if is_glob(each) and _is_handwritten(each)]
    if written and sentence.project.in_git:
        kept = chain(sentence.project.committed.names, filter(sentence.project.file, ["README.md"]))
        if any(matches_any(written, name) for name in kept):
            return {**check, "kind": "never-create"}
    return check


def _is_handwritten(pattern: str) -> bool:
    return vocabulary.is_source(pattern) or pattern.endswith(".md")


def no_files(sentence: Sentence, what: str, where: str = "") -> Check:
    return banned_paths("no-files", sentence, what + (where and f"in {where.removeprefix('in ')}"))


def uncommitted(sentence: Sentence, what: str) -> Check:
    return banned_paths("uncommitted", sentence, what)


def untouched(sentence: Sentence, what: str) -> Check:
    """As in the npm tool, "never touch the file X" forbids making one that is not there."""
    paths = patterns(sentence, what, forbidden=True, outside=True)
    is_new = all(
        not re.search(r"[*?]|/$|^[/~]|^[A-Za-z]:", path) and not sentence.project.locate(path) for path in paths
    )
    return check_of("absent" if is_new and what.startswith("file ") else "never-edit", paths)


def exists(sentence: Sentence, what: str, where: str = "") -> Check:
    found = places(sentence, what + where)
    if not all(place.is_file or place.is_folder or vocabulary.is_shaped_like_a_path(place.path) for place in found):
        raise Declined(say("it names no file"))
    if re.search(r"(?i)\bkeep (?:\w+ )?(?:files|scripts|paths|folders|directories) [a-z-]+$", sentence.text):
        raise Declined(say("it names no file"))  # "keep files small"
    kinds = {"directory" if place.is_folder else "file" if place.is_file else "exists" for place in found}
    return check_of(kinds.pop() if len(kinds) == 1 else "exists", _single(found))


def undeleted(sentence: Sentence, what: str) -> Check:
    found = places(sentence, what, forbidden=True)
    for path, place in zip(_single(found), found, strict=True):
        if not sentence.project.locate(path):
            raise Declined(say("{path} is not there now", path=path))
        # "Never delete tests" is about each test, and the folder would outlive them.
        if is_folder(sentence, place) and "folder " not in what:
            raise Declined(say('"{path}" may mean the folder or each file in it', path=path))
    return check_of("exists", [place.path for place in found])


def nonempty(sentence: Sentence, what: str) -> Check:
    return check_of("nonempty", _files(sentence, what))


def limit(sentence: Sentence, count: str, below: str) -> list[str]:
    word = sentence.spelled(count).strip()
    if re.fullmatch(r"\d{1,9}|\d{1,3}(?:,\d{3}){1,2}", word):
        number = int(word.replace(",", ""))
    elif word.lower() in _NUMBERS:
        number = _NUMBERS.index(word.lower())
    # 一百五 is 150 in speech, so a digit may end a number only after 十 or 零.
    elif re.fullmatch("(?:[一二三四五六七八九两]?[十百千]零?)*(?:(?<![百千])[一二三四五六七八九两])?", word):
        parts = re.findall("([^十百千零]?)([十百千]?)", word)
        number = sum(_DIGITS.get(digit, 1) * _UNITS.get(unit, 1) for digit, unit in parts if digit or unit)
    else:
        raise Declined(say('"{word}" is not a whole number in digits', word=word))
    return [str(max(0, number - bool(below)))]


def require_unit(unit: str, wanted: str) -> None:
    if unit != wanted:
        raise nothing_to_check()


def max_lines(
    sentence: Sentence, what: str, count: str, below: str = "", where: str = "", unit: str = "lines "
) -> Check:
    require_unit(unit, "lines ")
    if what + where in ("code ", "file "):
        paths = [f"*.{ending}" for endings in vocabulary.LANGUAGE_ENDINGS.values() for ending in endings.split()]
        return check_of("max-lines", [path for path in paths if path != "*.md"], limit(sentence, count, below))
    return check_of("max-lines", _files(sentence, what + where, forbidden=True), limit(sentence, count, below))


def not_literal(operand: Operand) -> Declined:
    return Declined(
        say(
            '"{text}" reads as a description, and only exact text can be searched for; quote it if it is exact',
            text=operand.text,
        )
    )


def contains(sentence: Sentence, what: str, text: str) -> Check:
    require_no_choice(sentence, text)
    for operand in sentence.operands(text):
        is_vague = re.search(f"[{vocabulary.HAN}]", operand.text) or operand.text in vocabulary.PARTS_OF_A_TEXT
        if operand.marking == "bare" and (is_vague or operand.text.lower() in vocabulary.GRAMMAR):
            raise not_literal(operand)
    return check_of("contains", _files(sentence, what), [operand.text for operand in sentence.operands(text)])


def lacks(sentence: Sentence, what: str, text: str) -> Check:
    """Of named files. What a folder or a pattern must not hold is a search."""
    for operand in sentence.operands(text):
        if operand.marking == "bare" and vocabulary.is_concept(operand.text):
            raise not_literal(operand)
    paths = _files(sentence, what, forbidden=True)
    if any(vocabulary.is_source(path) or path.endswith("*") for path in paths):
        raise Declined(say("it names no file"))
    return check_of("lacks", paths, [operand.text for operand in sentence.operands(text)])


def plain_names(sentence: Sentence, phrase: str, shape: str = _PACKAGE) -> list[str]:
    """Packages or options."""
    for operand in sentence.operands(phrase):
        is_vague = (
            operand.marking == "bare"
            and vocabulary.is_concept(operand.text)
            and not re.search("[A-Z]", operand.text[1:])
        )
        if is_vague or not re.fullmatch(shape, operand.text, re.ASCII):
            raise Declined(say('"{name}" is not one plain name', name=operand.text))
    return [operand.text for operand in sentence.operands(phrase)]


def _manifest(sentence: Sentence, phrase: str, shape: str) -> list[str]:
    names = [operand.text for operand in sentence.operands(phrase)]
    if names and not re.fullmatch(shape, names[0]):
        raise Declined(say('"{name}" is not a manifest that can be read', name=names[0]))
    return [f"{name}.json" if name.endswith("tsconfig") else name for name in names]


def depends(sentence: Sentence, name: str, where: str = "") -> Check:
    require_no_choice(sentence, name)
    return check_of("depends", plain_names(sentence, name), _manifest(sentence, where, _MANIFEST))


def independent(sentence: Sentence, name: str, where: str = "") -> Check:
    return check_of("independent", plain_names(sentence, name), _manifest(sentence, where, _MANIFEST))


def tsconfig(sentence: Sentence, name: str, where: str) -> Check:
    manifest = _manifest(sentence, where, _TSCONFIG)
    options = [
        re.sub(r'^compilerOptions\.|"|:\s*true$', "", operand.text.replace("严格", "strict"))
        for operand in sentence.operands(name)
    ]
    for option in options:
        if not re.fullmatch("[a-z][A-Za-z]*", option):
            raise Declined(say('"{name}" is not one plain name', name=option))
    return check_of("tsconfig", options, manifest)
