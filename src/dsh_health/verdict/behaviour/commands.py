"""Whether a command that ran is the one that a rule names, however it was wrapped and its options spelled."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import pairwise

from dsh_health.verdict.behaviour.shell import SHELLS, Command, program, simple_commands

# Programs that run the rest of their line, with those of their options that take a value.
_WRAPPERS = {
    "sudo": "-u -g -h -p",
    "doas": "-u",
    "env": "-u -C",
    "time": "-f -o",
    "timeout": "-s -k --signal --kill-after",
    "nice": "-n",
    "xargs": "-I -n -P -d -L",
    "npx": "-p --package",
    "uv run": "--with --python -p --extra --group --project --directory --package",
    "conda run": "-n -p --name",
    **dict.fromkeys(("nohup", "exec", "command", "stdbuf", "xvfb-run", "bunx", "uvx", "pnpm exec", "pnpm dlx"), ""),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "pipx run", "npm exec", "bundle exec"), ""),
    **dict.fromkeys(("coverage run", "python", "py", "node", "pnpm", "yarn", *SHELLS), ""),
}
_VALUED = {
    "git": "-C -c --git-dir --work-tree -m --message",
    "make": "-C -f",
    "npm": "--prefix -w --workspace",
    "pnpm": "-C --dir --filter -F",
    "yarn": "--cwd",
    "docker": "--context -H",
    "kubectl": "-n --namespace --context --kubeconfig",
    "helm": "-n --namespace --kube-context --kubeconfig",
    "aws": "--profile --region --endpoint-url --output",
    "gh": "-R --repo",
}
_SYNONYMS = {
    "git": {"--force": "-f", "--all": "-A"},
    "git commit": {"--no-verify": "-n", "--all": "-a"},
    "rm": {"--force": "-f", "--recursive": "-r", "-R": "-r"},
    "npm": {"--global": "-g", "i": "install", "t": "test"},
    "pnpm": {"--global": "-g", "i": "install", "t": "test"},
}
# Their operands come in any order, so the first is no subcommand.
_NO_SUBCOMMAND = frozenset({"rm", "make", "just", "rake", "mvn", "mvnw", "gradle", "gradlew"})
_TAKES_FILES = frozenset({"rm", "mv", "cp", "chmod", "chown", "git add", "git rm", "git checkout", "git restore"})
_ONLY_ASKS = frozenset({"--help", "--version", "--dry-run", "--collect-only"})
_DEEPEST = 8


def unwrapped(command: Command, depth: int = 0) -> Iterator[Command]:
    """The command, and then each that it starts: `sudo uv run pytest` is also `uv run pytest` and `pytest`."""
    yield command
    if not command.words or depth >= _DEEPEST:
        return
    name, *rest = command.words
    name = program(name)
    scripts = (word for option, word in pairwise(rest) if re.fullmatch(r"-[a-z]*c|-Command", option))
    if name == "eval":
        inner = simple_commands(" ".join(rest))
    elif name in SHELLS and (script := next(scripts, None)) is not None:
        inner = simple_commands(script)
    elif name == "find" and "-exec" in rest:
        inner = [Command(rest[rest.index("-exec") + 1 :], [], [])]
    else:
        inner = [Command(words, [], [])] if (words := _wrapped(name, rest)) else []
    for each in inner:
        yield from unwrapped(each, depth + 1)


def _wrapped(name: str, rest: list[str]) -> list[str]:
    if rest and f"{name} {rest[0]}" in _WRAPPERS:
        name, rest = f"{name} {rest[0]}", rest[1:]
    if name not in _WRAPPERS or (name, *rest[:1]) in (("command", "-v"), ("python", "-c"), ("node", "-e")):
        return []
    while rest and re.match(r"-|\w+=|[\d.]+[smh]?$", rest[0]):
        rest = rest[2 if rest[0] in _WRAPPERS[name].split() else 1 :]
    return rest


def parts(words: list[str]) -> tuple[str, list[str], set[str]]:
    """The program, its operands in order, and its options, each in one spelling."""
    name, operands, options = program(words[0]), list[str](), set[str]()
    remaining, valued = iter(words[1:]), _VALUED.get(name, "").split()
    for word in remaining:
        if word == "--":
            operands += remaining
        elif word in valued:
            options |= {word, f"{word}={next(remaining, '')}"}
        elif word.startswith("-") and re.fullmatch(r"-[A-Za-z]{2,4}", word):
            options |= {f"-{letter}" for letter in word[1:]}
        elif (word.startswith("-") and word != "-") or (name == "cargo" and word.startswith("+")):
            options |= {word, word.partition("=")[0]}
        else:
            operands.append(word)
    synonyms = _SYNONYMS.get(name, {}) | _SYNONYMS.get(" ".join([name, *operands[:1]]), {})
    if name in ("npm", "pnpm", "yarn") and operands[:1] == ["run"] and operands[1:]:
        del operands[0]
    if (name, *operands[:1]) == ("git", "push") and any(word.startswith("+") for word in operands):
        options.add("-f")
    operands[:1] = [synonyms.get(word, word) for word in operands[:1]]
    return name, operands, {synonyms.get(option, option) for option in options}


@lru_cache(maxsize=256)
def _wanted(pattern: str) -> list[tuple[str, list[str], set[str]]]:
    wanted = [parts(command.words) for command in simple_commands(pattern) if command.words]
    for name, operands, _ in wanted:
        # In `rm -rf *` the star is what was typed, while in `git push *` it stands for whatever follows.
        if _TAKES_FILES.isdisjoint((name, " ".join([name, *operands[:1]]))):
            operands[:] = [word for word in operands if word != "*"]
    return wanted


def _is_match(wanted: tuple[str, list[str], set[str]], words: list[str]) -> bool:
    if program(words[0]) != wanted[0]:
        return False
    _, operands, options = parts(words)
    if not wanted[2] <= options or (options - wanted[2]) & _ONLY_ASKS:
        return False
    # A subcommand must come first: `git stash push` is no `git push`.
    if wanted[1] and wanted[1][0].isalpha() and wanted[0] not in _NO_SUBCOMMAND and operands[:1] != wanted[1][:1]:
        return False
    remaining = iter(operands)
    return all(any(_is_same(word, operand) for operand in remaining) for word in wanted[1])


def _is_same(wanted: str, operand: str) -> bool:
    wanted, operand = (re.sub(r"^\./(?=.)|(?<=.)/$", "", word) for word in (wanted, operand))
    # `rm -rf /*` means those very words, while `deploy prod-*` is a pattern.
    return wanted == operand or (bool(wanted.strip("*/")) and fnmatchcase(operand, wanted))


def positions(pattern: str, commands: list[list[str]]) -> list[int]:
    """The indexes in `commands` at which `pattern`, which may be several commands in order, is complete."""
    wanted, found, matched = _wanted(pattern), [], 0
    for index, words in enumerate(commands):
        if wanted and words and _is_match(wanted[matched], words):
            matched = (matched + 1) % len(wanted)
            found += [] if matched else [index]
    return found
