"""What the shapes about commands, edits and reads compile to. The arguments are the named parts of the shape."""

import re

from dsh_health.base.language import say
from dsh_health.calls.commands import simple_commands
from dsh_health.verdict.agents_md import INSTRUCTION_NAMES
from dsh_health.verdict.behaviour.matching import CommandPattern
from dsh_health.verdict.ledger import Check
from dsh_health.verdict.patterns import is_glob
from dsh_health.verdict.sentences import vocabulary
from dsh_health.verdict.sentences.about_files import banned_paths, check_of
from dsh_health.verdict.sentences.places import is_folder, places, require_no_choice, scopes
from dsh_health.verdict.sentences.sentence import Declined, Operand, Sentence, nothing_to_check

_ACTIONS = {
    "commit": ["git commit"],
    "push": ["git push"],
    "forcepush": ["git push --force"],
    "amend": ["git commit --amend"],
    "rebase": ["git rebase"],
    "stash": ["git stash"],
    "skiphooks": ["git --no-verify"],
    "pr": ["gh pr create"],
    "branch": ["git checkout -b", "git switch -c"],
}
_PROSE = ["*.md", "*.rst", "*.txt"]


def _command(operand: Operand, *, may_be_an_option: bool = False) -> str:
    text = operand.text.removeprefix("$ ")
    if operand.marking == "bare":
        text = text.lower() if text.lower() in vocabulary.PROGRAMS else text
        if not (
            text.split()[0] in vocabulary.PROGRAMS
            or re.match(r"--\w|\.?[\w./-]*/[\w.-]+|[\w-]+\.(?:sh|py|ps1|bat)$", text)
        ):
            raise Declined(
                say(
                    '"{text}" is not clearly one command; put the exact command in backticks, with nothing after it',
                    text=text,
                )
            )
    text = re.sub(r"(?: <\w[\w -]*>| \.\.\.| …)+$", "", text)
    if re.search(r"<\w[\w -]*>|(?<!/)\.\.\.|…", text):
        raise Declined(say("`{text}` has a placeholder; leave it out", text=text))
    parts = simple_commands(text)
    # An option is no program, and neither is the first word of `DROP TABLE`, a call in code, or a folder.
    odd = r"[A-Z]{3,}$|[@#*.]\w*$|.*/$|\w+\.\w+(?<!\.sh|\.py|\.js)(?<!\.ps1|\.bat|\.cmd|\.exe)$|" + (
        "-[^-]" if may_be_an_option else "-"
    )
    if (
        not parts
        or re.search(r"\w!?\(| >", text)
        or any(not part.words or re.match(odd, part.words[0]) for part in parts)
    ):
        raise Declined(say("`{text}` is not a program with its arguments", text=text))
    return text


def _commands(sentence: Sentence, phrase: str, *, forbidden: bool) -> list[str]:
    """In "open a pull request (`gh pr create`)" the operand says exactly what the words mean."""
    if not forbidden:
        require_no_choice(sentence, phrase)
    found: list[str] = []
    for item in re.split(r"\b(?:and|or|comma) ", phrase):
        named = [_command(operand, may_be_an_option=forbidden) for operand in sentence.operands(item)]
        meant = next((_ACTIONS[word] for word in item.split() if word in _ACTIONS), [])
        if meant and any(command.split()[0] not in ("git", "gh", "glab", "--no-verify") for command in named):
            raise nothing_to_check()
        found += named or meant
    return found


def never_run(sentence: Sentence, command: str) -> Check:
    return check_of("never-run", _commands(sentence, command, forbidden=True))


def never_pipe(sentence: Sentence, source: str, command: str) -> Check:
    return check_of("never-run", [" | ".join(_commands(sentence, f"{source}and {command}", forbidden=True))])


def with_alternatives(sentence: Sentence, check: Check, advice: str) -> Check:
    """`uv run pytest` also runs `pytest`, so what is to be used instead is an exception if it may do that."""
    if check["kind"] not in ("never-run", "never-use"):
        return check
    exceptions = check.get("exceptions", [])
    for operand in sentence.operands(advice):
        wanted = operand.text
        if wanted.startswith("-") and len(shared := {ban.split(" -")[0] for ban in check["subjects"]}) == 1:
            wanted = f"{shared.pop()} {wanted}"
        elif all(ban.startswith("--") for ban in check["subjects"]) and " -" in wanted:
            check = {**check, "subjects": [f"{wanted.split(' -')[0]} {ban}" for ban in check["subjects"]]}
        for ban in check["subjects"]:
            lines = (wanted, f"{wanted} {ban}", f"{wanted} run {ban}")
            excuses_all = any(map(CommandPattern(wanted).excuses, simple_commands(ban)))
            # One package manager could start another, but that is not what "pnpm, not npm" allows.
            is_rival = {wanted, ban.split()[0]} <= {"npm", "pnpm", "yarn"}
            if not (excuses_all or is_rival) and any(
                CommandPattern(ban).positions(simple_commands(line)) for line in lines
            ):
                exceptions = [*exceptions, wanted]
    return {**check, "kind": "never-run", "exceptions": list(dict.fromkeys(exceptions))} if exceptions else check


def _options(sentence: Sentence, phrase: str) -> list[str] | None:
    texts = [re.sub(r"[ =]<[^>]*>$", "", operand.text) for operand in sentence.operands(phrase)]
    return texts if all(re.match(r"--?\w|[A-Z_]+=", text) for text in texts) else None


def never_with(sentence: Sentence, command: str, option: str) -> Check:
    commands, extras = _commands(sentence, command, forbidden=True), [each.text for each in sentence.operands(option)]
    if extras == ["sudo"]:
        return check_of("never-run", [f"sudo {each}" for each in commands])
    if not all(extra.startswith("-") for extra in extras):
        raise Declined(say("`{text}` is neither an option nor a program that runs another", text=extras[0]))
    return check_of("never-run", [f"{each} {extra}" for each in commands for extra in extras])


def accompanied(sentence: Sentence, command: str, extra: str) -> Check:
    commands = _commands(sentence, command, forbidden=True)
    if options := _options(sentence, extra):
        require_no_choice(sentence, extra)
        return check_of("run-with", commands, options)
    wrappers = _commands(sentence, extra, forbidden=True)
    for wrapper in wrappers:
        inner = [
            each for line in (wrapper, f"{wrapper} {commands[0]}") for each in simple_commands(line) if each.wrappers
        ]
        if not CommandPattern(commands[0]).positions(inner):
            raise Declined(say("`{text}` is neither an option nor a program that runs another", text=wrapper))
    return check_of("run-via", commands, wrappers)


def run_after_edit(sentence: Sentence, command: str, what: str = "", passing: str = "") -> Check:
    within = scopes(sentence, what)
    is_code_only = not within and re.search(r"(?i)\b(?:code|source)\b|代码|源码", sentence.text)
    kind = "pass-after-edit" if passing else "run-after-edit"
    return check_of(kind, _commands(sentence, command, forbidden=False), within, _PROSE if is_code_only else None)


def run_before(sentence: Sentence, command: str, event: str, passing: str = "") -> Check:
    commands, triggers = _commands(sentence, command, forbidden=False), _commands(sentence, event, forbidden=True)
    return check_of("pass-before" if passing else "run-before", commands, triggers)


def read_first(sentence: Sentence, document: str, what: str = "") -> Check:
    found = places(sentence, document)
    for place in found:
        if is_glob(place.path) or is_folder(sentence, place) or not vocabulary.is_shaped_like_a_path(place.path):
            raise Declined(say("{path} is a pattern; name one path", path=place.path))
        if place.path in INSTRUCTION_NAMES:
            raise Declined(say("DSH shows the model {path} without a call", path=place.path))
    # `README.md` is the root's, unless only a deeper one is there.
    paths = [
        f"./{each.path}" if "/" not in each.path and sentence.project.file(each.path) else each.path for each in found
    ]
    return check_of("read-first", paths, scopes(sentence, what))


def never_edit(sentence: Sentence, what: str) -> Check:
    return banned_paths("never-edit", sentence, what, outside=True)


def never_create(sentence: Sentence, what: str, where: str = "") -> Check:
    return banned_paths("never-create", sentence, what + (f"in {where}" if where else ""))


def never_read(sentence: Sentence, what: str) -> Check:
    return banned_paths("never-read", sentence, what, outside=True)
