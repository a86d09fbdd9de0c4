"""Reading a phrase as paths and patterns."""

import re
from typing import NamedTuple

from dsh_health.base.language import say
from dsh_health.verdict.patterns import is_glob
from dsh_health.verdict.sentences import vocabulary
from dsh_health.verdict.sentences.sentence import OPERAND, Declined, Operand, Sentence

TEST_FILES = ["tests/", "test/", "__tests__/", "*.test.*", "*.spec.*", "*_test.*", "test_*"]
_NAME = re.compile(rf"(?:(file|folder) )?({OPERAND}) (?:(file|folder|code|library) (?!{OPERAND}))?")


class Place(NamedTuple):
    path: str
    is_file: bool = False  # the sentence says so
    is_folder: bool = False


def require_no_choice(sentence: Sentence, phrase: str) -> None:
    """ "Never A or B" forbids each, while "A or B must" leaves a choice that no check has."""
    if re.search(r"\bor ", phrase):
        choice = say(" or ").join(operand.text for operand in sentence.operands(phrase))
        raise Declined(say('"{choice}" leaves a choice; name one', choice=choice))


def patterns(sentence: Sentence, phrase: str, *, forbidden: bool = False, outside: bool = False) -> list[str]:
    return [place.path for place in places(sentence, phrase, forbidden=forbidden, outside=outside)]


def scopes(sentence: Sentence, where: str) -> list[str]:
    """The files that "in ..." names; none for the whole project."""
    where = re.sub(r"^in ", "", where)
    return [] if re.fullmatch("(?:(?:project|code|file|thing) )*", where) else patterns(sentence, where, forbidden=True)


def places(sentence: Sentence, phrase: str, *, forbidden: bool = False, outside: bool = False) -> list[Place]:
    """What "NAMES in FOLDER" names. `outside` allows paths beyond the project."""
    if not forbidden:
        require_no_choice(sentence, phrase)
    if fronted := re.fullmatch(rf"in ({OPERAND} (?:folder )?|root )((?!and|or|comma|in ).+)", phrase):
        phrase = f"{fronted[2]}in {fronted[1]}"
    what, where = re.fullmatch(r"(.*?)(?:\bin (.*))?", phrase).groups("")  # type: ignore[union-attr]
    where = where.removeprefix("file in ")
    if what == "tests " and not where:
        return list(map(Place, TEST_FILES))
    named = [
        place
        for before, name, after in _NAME.findall(what)
        for place in _named(sentence, before, name, after, forbidden, outside)
    ]
    if where == "root ":
        return [place._replace(path=place.path if "/" in place.path else f"./{place.path}") for place in _some(named)]
    if re.fullmatch("(?:(?:project|code|file) )*", where):
        return _some(named)
    if "in " in where or "tests " in what + where:
        raise _no_path(sentence.spelled(phrase))
    folders = [
        place
        for _, name, noun in _NAME.findall(where)
        for place in _named(sentence, "", name, noun, True, outside, True)
    ]
    if not named:
        return [Place(f"{_folder(place)}/**") if is_folder(sentence, place) else place for place in folders]
    for place in folders:
        if not is_folder(sentence, place):
            raise Declined(say("{path} is not a folder", path=place.path))
    return [
        place._replace(path=f"{_folder(folder)}/{'**/' if forbidden or is_glob(place.path) else ''}{place.path}")
        for folder in folders
        for place in named
    ]


def _some(named: list[Place]) -> list[Place]:
    if not named:
        raise Declined(say("it names no file"))
    return named


def _folder(place: Place) -> str:
    return re.sub(r"/\**$", "", place.path)


def is_folder(sentence: Sentence, place: Place) -> bool:
    return place.is_folder or bool(sentence.project.locate(place.path) and not sentence.project.file(place.path))


def _named(
    sentence: Sentence, before: str, name: str, after: str, forbidden: bool, outside: bool, is_container: bool = False
) -> list[Place]:
    operand, noun = sentence.operands(name)[0], before or after
    path, is_bare = operand.text.replace("\\", "/"), operand.marking == "bare"
    if after in ("file", "code") and (endings := vocabulary.LANGUAGE_ENDINGS.get(path.lower())) and is_bare:
        return [Place(f"*.{ending}") for ending in endings.split()]
    is_there = sentence.project.locate(path) is not None
    if is_bare and not before and not is_there:
        path = _document(sentence, path) or path
    if not _is_a_path(
        operand._replace(text=path), before, after, is_there, may_be_anything=is_container or not forbidden
    ):
        raise _no_path(path)
    _require_matchable(path, outside)
    says_folder = noun == "folder" or path.endswith(("/", "/*", "/**"))
    says_folder |= is_container and not is_there and not re.search(r"[.*][^/]*$", path[1:]) and not is_glob(path)
    is_any = forbidden or "*" in path or (after == "file" and not is_there)
    if is_any and not before and not says_folder and vocabulary.is_extension(path):
        path = f"*{path}"
    head, choices, tail = re.fullmatch(r"([^{]*)(?:\{(.*)\}(.*))?", path).groups("")  # type: ignore[union-attr]
    return [
        Place(head + choice.strip() + tail, noun == "file" and not says_folder, says_folder)
        for choice in choices.split(",")
    ]


def _is_a_path(operand: Operand, before: str, after: str, is_there: bool, *, may_be_anything: bool) -> bool:
    path, noun = operand.text, before or after
    if operand.marking == "literal" or (after == "library" and not is_there and "/" not in path):
        return False
    if operand.marking == "bare" and (path.lower() in vocabulary.GRAMMAR or re.search(f"[{vocabulary.HAN}]", path)):
        return False
    # A ban on a file called `time.sleep` would hold for ever.
    if vocabulary.is_shaped_like_a_path(path) and (
        is_there or noun or may_be_anything or not vocabulary.may_be_code(path)
    ):
        return " " not in path or not (is_glob(path) or path.split()[0] in vocabulary.PROGRAMS)
    if operand.marking == "quoted":
        return bool(noun or is_there or (may_be_anything and re.fullmatch(r"[\w.-]+", path)))
    # "The log file" describes; "the file log" and "the docs folder" name.
    is_named = before or (after == "folder" and (is_there or path in vocabulary.USUAL_FOLDERS))
    return bool(is_named or (not after and path not in vocabulary.BROADER_THAN_A_PATH and (is_there or path == "src")))


def _document(sentence: Sentence, word: str) -> str | None:
    """The file that "the readme" means in this project."""
    if word.upper() not in vocabulary.PATH_NAMES:
        return None
    names = (word.upper() + ending for ending in ("", ".md", ".rst", ".txt"))
    return next(filter(sentence.project.file, names), None)


def _no_path(phrase: str) -> Declined:
    return Declined(
        say('"{phrase}" is not clearly a path or a pattern such as *.pem, and no word may be ignored', phrase=phrase)
    )


def _require_matchable(path: str, outside: bool) -> None:
    if "://" in path or ".." in path.split("/") or (not outside and re.match(r"[/~$%]|[A-Za-z]:", path)):
        raise Declined(say("{path} is not a path inside the project", path=path))
    rest = re.sub(r"\{[^{}]*,[^{}]*\}", "", path, count=1)
    if not path.strip("./") or re.search(r"[{}<>]|^!|[,;:]$", rest) or (is_glob(path) and "[" in path):
        raise Declined(say("cannot match {path}: patterns have only *, ** and ?", path=path))
