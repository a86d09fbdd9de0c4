"""Reading a noun phrase, in either language, as paths and patterns."""

import re
from pathlib import Path
from typing import NamedTuple

from dsh_health.base.language import say
from dsh_health.verdict.guards.tree import is_glob
from dsh_health.verdict.sentences import vocabulary
from dsh_health.verdict.sentences.sentence import Sentence, Unfit, is_quoted
from dsh_health.verdict.sentences.vocabulary import HAN

PROJECT = r"(?:(?:the|this|our|my) )?(?:git )?(?:repo|repository|project|codebase|code base|source tree|workspace)"
PROJECT_ZH = r"(?:本|该|此|这个|整个|当前)?(?:git ?)?(?:代码仓库|代码库|仓库|项目|工程)"
_ROOT = (
    rf"(?:(?:{PROJECT}(?:'s)? |the )?(?:root|top[- ]level)(?: directory| folder| dir)?(?: of {PROJECT})?"
    rf"|(?:{PROJECT_ZH}的?)?根目录)"
)
_WITHIN = (
    r"(?P<what>.+?) (?:anywhere )?(?:in|inside|under|within|at|below) (?P<where>.+)",
    r"在? ?(?P<where>.+?) ?(?:里面|下面|[下中里内])的? ?(?P<what>.+)",
)
_FILE, _FOLDER = "files?|文件", "directory|directories|folders?|dirs?|目录|文件夹"
_NOUN = (
    r"(?:(?:an?|the|any|all(?: the)?|every|each|our|my|your) |(?:任何|任意|所有|全部|每个|一个)的? ?)?"
    rf"(?:(?P<before>{_FOLDER}|{_FILE}|path)(?: named| called| matching)?(?: |(?<=[{HAN}])))?"
    rf"(?P<name>\S+?)(?:(?: |(?=[{HAN}]))(?:这个|这些)?(?P<after>{_FOLDER}|{_FILE}))?"
)
_ANYTHING = r"(?:(?:the|any|all(?: the)?|every|each|a) )?files?|anything|everything|(?:任何|所有|每个)?的?(?:文件|内容)"
_EACH = r" ?, (?:and |or |nor )?| (?:and|or|nor) | ?(?:[,、]|以及|或者|[和与及或]) ?"


class Place(NamedTuple):
    path: str
    is_file: bool = False  # the sentence says so
    is_folder: bool = False
    at_root: bool = False


def listed(sentence: Sentence, phrase: str, *, forbidden: bool) -> list[str]:
    """The items of a list. "Never A or B" forbids each, while "A or B must" leaves a choice that no check has."""
    if not forbidden and re.search(r"(?i) or |或", phrase):
        choice = sentence.spelled(phrase)
        raise Unfit(say('"{choice}" leaves a choice; name one', choice=choice))
    return re.split(_EACH, phrase, flags=re.IGNORECASE)


def is_project(phrase: str) -> bool:
    return bool(re.fullmatch(f"{PROJECT}|{PROJECT_ZH}|(?:the |our )?(?:source )?code|代码|源码", phrase, re.IGNORECASE))


def places(
    sentence: Sentence, phrase: str, where: str = "", *, forbidden: bool = False, outside: bool = False
) -> list[Place]:
    """What `phrase` names, within `where`. `outside` allows paths beyond the project."""
    for pattern in () if where else _WITHIN:
        # "The file .env 中" is no folder, and a Chinese name may hold one of these characters.
        if (found := re.fullmatch(pattern, phrase, re.IGNORECASE)) and not _exists(sentence, phrase):
            phrase, where = found["what"], found["where"]
            break
    at_root = bool(re.fullmatch(_ROOT, where, re.IGNORECASE))
    folder = "" if not where or at_root or is_project(where) else _folder(sentence, where, outside)
    if folder and re.fullmatch(_ANYTHING, phrase, re.IGNORECASE):
        return [Place(f"{folder}/**")]
    items = listed(sentence, phrase, forbidden=forbidden)
    # In "the files a and b", one noun serves all.
    shared = re.match(r"(?i)(?:the )?(files|directories|folders) ", phrase) if len(items) > 1 else None
    named = [_place(sentence, item, forbidden, outside, shared[1] if shared else "") for item in items]
    if not folder:
        return [place._replace(at_root=at_root) for place in named]
    if len(named) > 1 and not all(is_glob(place.path) for place in named):
        raise Unfit(say("it is unclear which of these are in {folder}", folder=folder))
    return [
        place._replace(path=f"{folder}/{'**/' if forbidden or is_glob(place.path) else ''}{place.path}")
        for place in named
    ]


def _folder(sentence: Sentence, phrase: str, outside: bool) -> str:
    place = _place(sentence, phrase, False, outside, "folder" if phrase.lower() in ("src", "lib", "docs") else "")
    if not is_folder(sentence, place) and ("." in place.path.rpartition("/")[2][1:] or sentence.tree.file(place.path)):
        raise Unfit(say("{path} is not a folder", path=place.path))
    return re.sub(r"/\**$", "", place.path)


def is_folder(sentence: Sentence, place: Place) -> bool:
    return place.is_folder or bool(sentence.tree.locate(place.path) and not sentence.tree.file(place.path))


def _exists(sentence: Sentence, path: str) -> bool:
    return sentence.tree.locate(path) is not None


def _place(sentence: Sentence, phrase: str, forbidden: bool, outside: bool, noun: str) -> Place:
    if not (found := re.fullmatch(_NOUN, phrase, re.IGNORECASE)):
        raise _no_path(sentence.spelled(phrase))
    word, noun = found["name"], (found["before"] or found["after"] or noun).lower()
    path = sentence.spelled(word).strip().replace("\\", "/")
    says_folder = bool(re.fullmatch(_FOLDER, noun)) or path.endswith("/")
    says_file = bool(re.fullmatch(_FILE, noun)) and not says_folder
    if not is_quoted(word) and (word.lower() in vocabulary.GRAMMAR or _runs_into_chinese(sentence, word)):
        raise _no_path(path)
    # A ban on a file called `time.sleep` would hold for ever.
    if not vocabulary.is_shaped_like_a_path(path) or (forbidden and not noun and vocabulary.may_be_code(path)):
        # "The log file" and "temp folders" describe; "the file log" and "the docs folder" name.
        names_folder = says_folder and not noun.endswith("s") and not re.match("(?i)an? |any |every |each ", phrase)
        is_named = found["before"] or names_folder or (is_quoted(word) and (noun or not forbidden))
        is_there = _exists(sentence, path) and not noun.endswith("s")
        if not (is_named or _document(sentence, path) or (is_there and path not in vocabulary.BROADER_THAN_A_PATH)):
            raise _no_path(path)
    if not found["before"] and not is_quoted(word) and not _exists(sentence, path):
        path = _document(sentence, path) or path
    is_any = forbidden or noun == "files" or re.match("(?i)all |every |each |所有|每个", phrase)
    if is_any and not found["before"] and not says_folder and vocabulary.is_extension(path):
        path = f"*{path}"
    _require_matchable(path, outside)
    return Place(path, says_file, says_folder)


def _runs_into_chinese(sentence: Sentence, word: str) -> bool:
    """Chinese has no spaces, so only spaces around it or a file of that name show where a Chinese name begins."""
    if not re.search(f"[{HAN}]", word) or _exists(sentence, word):
        return False
    stands_alone = f" {word} " in f" {sentence.text} " and not re.search(f"[的除时前后在则]|[{HAN}][^{HAN}./]", word)
    return not (stands_alone and (word.rstrip("*").endswith("/") or vocabulary.is_extension(Path(word).suffix)))


def _document(sentence: Sentence, word: str) -> str | None:
    """The file that "the readme" means in this project."""
    if word.upper() not in vocabulary.PATH_NAMES:
        return None
    names = (word.upper() + ending for ending in ("", ".md", ".rst", ".txt"))
    return next(filter(sentence.tree.file, names), None)


def _no_path(phrase: str) -> Unfit:
    return Unfit(
        say('"{phrase}" is not clearly a path or a pattern such as *.pem, and no word may be ignored', phrase=phrase)
    )


def _require_matchable(path: str, outside: bool) -> None:
    if "://" in path or ".." in path.split("/") or (not outside and re.match(r"[/~$%]|[A-Za-z]:", path)):
        raise Unfit(say("{path} is not a path inside the project", path=path))
    if not path.strip("./") or re.search(r"[{}]|^!|[,;:]$", path) or (is_glob(path) and "[" in path):
        raise Unfit(say("cannot match {path}: patterns have only *, ** and ?", path=path))
