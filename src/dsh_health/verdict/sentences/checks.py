"""What each form of sentence compiles to. The arguments are the named groups of the form's pattern."""

import re
from collections.abc import Callable

from dsh_health.base.language import say
from dsh_health.verdict.guards.tree import is_glob
from dsh_health.verdict.ledger import Check
from dsh_health.verdict.sentences import literals
from dsh_health.verdict.sentences.places import Place, is_folder, is_project, listed, places
from dsh_health.verdict.sentences.sentence import Sentence, Unfit

Form = tuple[str, Callable[..., Check]]

MANIFEST = r"(?:[\w.-]+/)*(?:package\.json|pyproject\.toml|requirements\.txt|Cargo\.toml)"
TSCONFIG = r"(?:[\w.-]+/)*tsconfig(?:[\w.-]*\.json)?"
_PACKAGE = r"(?:@[\w.-]+/)?[A-Za-z0-9][\w.-]*"
_EVENT = "(?:(?:you|we|each|every|any|a) )?{}(?: code| changes| anything)?|(?:每次)?{}(?:代码)?"
_EVENTS = {
    _EVENT.format("commit(?:s|ting)?", "提交"): "git commit",
    _EVENT.format("push(?:es|ing)?", "推送"): "git push",
}
_ANY_EDIT = (
    r"(?:(?:any|a|the|your) )?(?:files?|code|source code|anything|something|changes?|edits?)"
    r"|(?:任何)?(?:文件|代码|源码)|"
)


def _check(kind: str, subjects: list[str], values: list[str] | None = None) -> Check:
    check = Check(kind=kind, subjects=list(dict.fromkeys(subjects)))
    return {**check, "values": values} if values else check


def _patterns(found: list[Place]) -> list[str]:
    return [f"./{place.path}" if place.at_root and "/" not in place.path else place.path for place in found]


def _single(found: list[Place]) -> list[str]:
    for place in found:
        if is_glob(place.path):
            raise Unfit(say("{path} is a pattern; name one path", path=place.path))
    return [place.path for place in found]


def _files(sentence: Sentence, phrase: str, *, forbidden: bool = False) -> list[str]:
    found = places(sentence, phrase, forbidden=forbidden)
    for place in found:
        if is_folder(sentence, place):
            raise Unfit(say("{path} is a folder; name a file", path=place.path))
    return _patterns(found)


def absent(sentence: Sentence, what: str, where: str = "") -> Check:
    return _check("absent", _patterns(places(sentence, what, where, forbidden=True)))


def no_files(sentence: Sentence, what: str, where: str = "") -> Check:
    return _check("no-files", _patterns(places(sentence, what, where, forbidden=True)))


def uncommitted(sentence: Sentence, what: str) -> Check:
    return _check("uncommitted", _patterns(places(sentence, what, forbidden=True)))


def untouched(sentence: Sentence, what: str) -> Check:
    """Of what is there, "never touch" forbids changing it; of what is not, making it."""
    paths = _patterns(places(sentence, what, forbidden=True, outside=True))
    is_new = all(not re.search(r"[*?]|/$|^[/~]|^[A-Za-z]:", path) and not sentence.tree.locate(path) for path in paths)
    return _check("absent" if is_new else "never-edit", paths)


def exists(sentence: Sentence, what: str, where: str = "") -> Check:
    found = places(sentence, what, where)
    kinds = {"directory" if place.is_folder else "file" if place.is_file else "exists" for place in found}
    return _check(kinds.pop() if len(kinds) == 1 else "exists", _single(found))


def undeleted(sentence: Sentence, what: str) -> Check:
    found = places(sentence, what, forbidden=True)
    for path, place in zip(_single(found), found, strict=True):
        if not sentence.tree.locate(path):
            raise Unfit(say("{path} is not there now", path=path))
        # "Never delete tests" is about each test, and the folder would outlive them.
        if is_folder(sentence, place) and not place.is_folder:
            raise Unfit(say('"{path}" may mean the folder or each file in it', path=path))
    return _check("exists", [place.path for place in found])


def nonempty(sentence: Sentence, what: str) -> Check:
    return _check("nonempty", _files(sentence, what))


def max_lines(sentence: Sentence, what: str, count: str, below: str = "") -> Check:
    limit = literals.number(count) - bool(below)
    if limit < 0:
        raise Unfit(say("no file has fewer than 0 lines"))
    return _check("max-lines", _files(sentence, what), [str(limit)])


def contains(sentence: Sentence, what: str, text: str, mention: str = "") -> Check:
    paths = _files(sentence, what)
    files = filter(None, map(sentence.tree.file, paths))
    content = "".join(file.read_text(encoding="utf-8", errors="replace") for file in files)
    return _check("contains", paths, literals.required_texts(sentence, text, mention=bool(mention), content=content))


def lacks(sentence: Sentence, what: str, text: str) -> Check:
    """A file must not hold some text; a folder must not hold some files, or some text."""
    found = [] if is_project(what) else places(sentence, what, forbidden=True)
    if found and not any(is_folder(sentence, place) for place in found):
        return _check("lacks", _patterns(found), literals.forbidden_texts(sentence, text))
    try:
        return no_files(sentence, text, what)
    except Unfit:
        return _check("unused", literals.forbidden_texts(sentence, text), _patterns(found))


def unused(sentence: Sentence, text: str, where: str = "") -> Check:
    items = [text, *listed(sentence, text, forbidden=True)]
    if not where and any(literals.looks_like_a_command(sentence.spelled(item)) for item in items):
        return never_run(sentence, text)
    texts = literals.forbidden_texts(sentence, text)
    for found in texts:
        if re.match(r"--?[a-z]|\*\.", found) and not where:
            raise Unfit(say("{found} belongs to a command or names files", found=found))
    scopes = [] if not where or is_project(where) else _patterns(places(sentence, where, forbidden=True))
    return _check("unused", texts, scopes)


def _manifest(sentence: Sentence, phrase: str, shape: str) -> list[str]:
    name = re.sub(r"(?i)^the (?:file )?|(?: file| ?文件)$", "", sentence.spelled(phrase))
    if not name or is_project(name) or name.lower() in ("we", "我们"):
        return []
    if not re.fullmatch(shape, name):
        raise Unfit(say('"{name}" is not a manifest that can be read', name=name))
    return [f"{name}.json" if name.endswith("tsconfig") else name]


def depends(sentence: Sentence, name: str, where: str = "") -> Check:
    manifest = _manifest(sentence, where, MANIFEST)
    return _check("depends", literals.names(sentence, name, _PACKAGE, forbidden=False), manifest)


def independent(sentence: Sentence, name: str, where: str = "") -> Check:
    manifest = _manifest(sentence, where, MANIFEST)
    return _check("independent", literals.names(sentence, name, _PACKAGE, forbidden=True), manifest)


def tsconfig(sentence: Sentence, name: str, where: str) -> Check:
    name = re.sub(r"(?i)^(?:strict(?: mode| ?模式)|严格模式)$", "strict", name)
    options = literals.names(sentence, name, r"(?:compilerOptions\.)?[a-z][A-Za-z]*", forbidden=False)
    return _check("tsconfig", [option.rpartition(".")[2] for option in options], _manifest(sentence, where, TSCONFIG))


def never_run(sentence: Sentence, command: str) -> Check:
    return _check("never-run", _commands(sentence, command, forbidden=True))


def never_force_push(_: Sentence) -> Check:
    return _check("never-run", ["git push --force"])


def never_edit(sentence: Sentence, what: str) -> Check:
    return _check("never-edit", _patterns(places(sentence, what, forbidden=True, outside=True)))


def never_read(sentence: Sentence, what: str) -> Check:
    return _check("never-read", _patterns(places(sentence, what, forbidden=True, outside=True)))


def run_after_edit(sentence: Sentence, command: str, what: str = "") -> Check:
    is_any = re.fullmatch(_ANY_EDIT, what, re.IGNORECASE)
    scopes = [] if is_any else _patterns(places(sentence, what, forbidden=True))
    return _check("run-after-edit", _commands(sentence, command, forbidden=False), scopes)


def run_before(sentence: Sentence, command: str, event: str) -> Check:
    known = [meant for pattern, meant in _EVENTS.items() if re.fullmatch(pattern, event, re.IGNORECASE)]
    event = re.sub(r"(?i)^(?:running |(?:you )?run |(?:运行|执行) ?)", "", event)
    triggers = known or _commands(sentence, event, forbidden=True)
    return _check("run-before", _commands(sentence, command, forbidden=False), triggers)


def _commands(sentence: Sentence, phrase: str, *, forbidden: bool) -> list[str]:
    from dsh_health.verdict.behaviour.shell import simple_commands

    found = literals.commands(sentence, phrase, forbidden=forbidden)
    for text in found:
        parts = simple_commands(text)
        # An option is no program, and neither is the first word of `DROP TABLE`.
        if not parts or any(p.writes or not p.words or re.match(r"-|[A-Z]{3,}$", p.words[0]) for p in parts):
            raise Unfit(say("`{text}` is not a program with its arguments", text=text))
        if re.search(r"<\w[\w -]*>|(?<!/)\.\.\.|…", text):
            raise Unfit(say("`{text}` has a placeholder; leave it out", text=text))
    return found
