"""What a plugin's JavaScript declares, read without running it."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from dsh_health.base.masking import excerpt

_STRING = r"""'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|`(?:\\.|[^`\\])*`"""
_REGEX = r"(?<=[(,=:!&|?])[ ]*/(?![/*])(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n\[])+/"
_LEXEME = re.compile(rf"{_STRING}|(?P<comment>//[^\n]*|/\*.*?\*/)|{_REGEX}", re.DOTALL)
_NAME = r"""["'`]([^"'`$\n]+)["'`]"""
_APPLY = r"\bapply\s*(?:[:=]\s*(?:async\s*)?(?:function\s*\w*\s*)?)?(?:\([^()]*\)|\w+)\s*(?:=>\s*)?\{"
# Both compile their input and run none of it.
_COMPILERS = {
    "script": ["-e", "new (require('vm').Script)(require('fs').readFileSync(0, 'utf8'), { filename: '[stdin]' })"],
    "module": ["--input-type=module", "--check"],
}


class Source:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._text = path.read_text(encoding="utf-8-sig", errors="replace")
        # Of the same length as the text, with comments and the insides of literals blanked.
        self._code = _LEXEME.sub(_blanked, self._text)

    def _after(self, code: str, then: str) -> Iterator[str]:
        """The group of `then` wherever it follows `code` outside comments and strings."""
        following = re.compile(then)
        for found in re.finditer(code, self._code):
            if rest := following.match(self._text, found.end()):
                yield rest[1]

    @property
    def is_module(self) -> bool:
        return bool(re.search(r"(?m)(?:^|;)[ \t]*(?:import|export)\b\s*[^\s(.:=]", self._code))

    @property
    def imports(self) -> list[str]:
        """What must resolve before the module can load."""
        return list(self._after(r"(?:\bfrom|(?<![.\w])import)\s*(?=['\"])", _NAME))

    @property
    def registers(self) -> bool:
        return "__ModuleLoader__" in self._code

    @property
    def loader_id(self) -> str | None:
        start = re.search(r"__ModuleLoader__\s*\??\.\s*load\s*\(\s*(?=\{)", self._code)
        if not start or not (key := re.search(r"\bid\s*:\s*", self._top_level(start.end()))):
            return None
        value = re.compile(rf"{_NAME}|(\w+)").match(self._text, start.end() + key.end())
        if value and value[2]:
            return next(self._after(rf"\b(?:const|let|var)\s+{value[2]}\s*=\s*", _NAME), None)
        return value[1] if value else None

    @property
    def injects(self) -> list[str]:
        lists = self._after(r"\binject\s*[:=]\s*(?=\[)", r"(\[[^\]]*\])")
        return [name for names in lists for name in re.findall(_NAME, re.sub(r"//.*|/\*.*?\*/", "", names))]

    @property
    def provides(self) -> list[str]:
        return list(self._after(r"(?:\.provide\s*\(|\bsuper\s*\(\s*\w*(?:ctx|context)\s*,)\s*(?=['\"`])", _NAME))

    @property
    def slots(self) -> list[str]:
        """The slots that it fills, but for those that it declares itself."""
        named = [
            *self._after(r"\bslots\s*\.\s*inject\s*\(\s*(?=['\"`])", _NAME),
            *self._after(r"\bslots\s*\.\s*register\s*\(\s*\{[^{}]*?\bname\s*:\s*(?=['\"`])", _NAME),
        ]
        # A helper such as `put(name, ...)` that hands its first argument on.
        helper = r"\b(?:(\w+)\s*=\s*|function\s+(\w+)\s*)\(\s*(\w+)[^()]*\)[^;()]{0,80}?slots\.inject\(\s*\3\b"
        for arrow, function, _ in re.findall(helper, self._code):
            named += self._after(rf"(?<![.\w]){arrow or function}\s*\(\s*(?=['\"`])", _NAME)
        own = set(self._after(r"\brenderSlot\w*\s*\(\s*(?=['\"`])", _NAME))
        return [name for name in dict.fromkeys(named) if name not in own]

    @property
    def apply_always_throws(self) -> bool:
        """Whether `apply` reaches a `throw` with no branch before it."""
        bodies = (self._top_level(found.end() - 1) for found in re.finditer(_APPLY, self._code))
        firsts = (re.search(r"\b(?:throw|if|return|for|while|switch)\b", body) for body in bodies)
        return any(first and first[0] == "throw" for first in firsts)

    def _top_level(self, opening: int) -> str:
        """The block that opens here, with the blocks inside it blanked."""
        depth, kept = 0, []
        for character in self._code[opening:]:
            depth += (character == "{") - (character == "}")
            if not depth:
                break
            kept.append(character if depth == 1 else " ")
        return "".join(kept)

    def syntax_error(self, kind: str) -> str | None:
        """What Node says against this text as a `script` or a `module`. FileNotFoundError without Node."""
        if not (node := shutil.which("node")):
            raise FileNotFoundError("node")
        environment = {name: value for name, value in os.environ.items() if name != "NODE_OPTIONS"}
        done = subprocess.run(
            [node, *_COMPILERS[kind]], input=self._text.encode(), capture_output=True, env=environment
        )
        output = done.stderr.decode(errors="replace")
        if not done.returncode:
            return None
        line, error = re.search(r"\[stdin\](:\d+)", output), re.search(r"(?m)^SyntaxError: .*", output)
        if not error:
            raise FileNotFoundError("node")
        return f"{self.path.name}{line[1] if line else ''}: {excerpt(error[0], 160)}"


def _blanked(found: re.Match[str]) -> str:
    text = found[0]
    return " " * len(text) if found["comment"] else text[0] + " " * (len(text) - 2) + text[-1]


def module_graph(entry: Path) -> list[Source]:
    """The entry, and the package's own modules that it imports."""
    sources: dict[Path, Source] = {}
    waiting = [entry.resolve()]
    while waiting:
        if (path := waiting.pop()) not in sources and path.is_file():
            sources[path] = Source(path)
            waiting += [(path.parent / name).resolve() for name in sources[path].imports if name.startswith(".")]
    return list(sources.values())
