"""From the line that says what failed to its cause, and to what a person can do about it."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from dsh_health.base.language import say, translatable
from dsh_health.calls.advice import ADVICE_BY_CODE, DESCRIBE_LAYOUT
from dsh_health.summary import TIMED_OUT, Failure


class Cause(NamedTuple):
    kind: Literal["command", "python-module", "node-module", "other"]
    subject: str  # what is missing, or the line without what varies
    code: str | None = None  # DSH's, for a tool's error


_NAME = r"[^\s:：'\"‘’“”`]{1,100}"
_MISSING = rf"""(?x)
    No\ module\ named\ (?:\\?['"]|\\u0027)?(?P<python>\w[\w.-]*\w|\w)
  | Cannot\ find\ (?:module|package)\ \\?['"](?P<node>[^'"\\]+)
  | command\ not\ found:\ ({_NAME})
  | (?:(?:sh|\d|exec|eval):\ ({_NAME}):\ not\ found)
  | (?<![^\s:："'])({_NAME})[:：]\ ?(?:command\ not\ found(?!:)|未找到命令)
  | ['"]({_NAME})['"]\ (?:is\ not\ recognized\ as|不是内部或外部命令)
  | 无法将“({_NAME})”项识别为
  | (?:\benv:|failed\ to\ run\ command)\ ['‘]?({_NAME})['’]?:\ No\ such\ file
"""
_SHELL_PREFIX = r"^(?:\S*/)?-?(?:ba|da|z|a)?sh: (?:(?:-c|eval|line \d+|\d+): )*"
_PATH = r"(?<![\w.~/\\@+-])(?:[A-Za-z]:)?[\w.~@+-]*+[/\\][\w.~/\\@+-]+"
_NUMBER = r"(?<![\w.])(?:0x[0-9a-fA-F]+|(?=[a-f]*\d)[0-9a-f]{7,}\b|\d+(?:\.\d+)*)"

_MISSING_FILE = r"'[^']*'(?=: No such file)|(?<=No such file or directory: )'[^']*'"
# When no line reads like an error, a failure has only the last line of its output, which may be any of these.
_MERE_OUTPUT = r"""(?x)
    (?i:usage\b|try\ .*--help|用法) | --?\w[\w-]*(?:,\ --|\ \ ) | [A-Z][a-z]+[^s]s\ [a-z].*\.$  # help
  | [-dl](?:[-r][-w][-xsStT]){3} | [<>]\  | Only\ in\  | \d+:\                               # ls, diff, grep -n
  | \w+:\ (?:[\[{]|\w+\(\)$) | \w+=\ ?\w+\ \w+=                                            # a program's values
  | .*:$ | [a-z]\w*[-_][!-~]*$                                                             # a heading, a name
"""
_COMPLAINT = r"(?i)err|exception|fail|fatal|invalid|denied|missing|expected|time[d\ ]*out|\b(?:no|not|cannot|bad)\b|n't"
_POINTER = r"(?:error here)?[\s~^-]*\^[\s~^-]*(?:error here)?"
_BASH_WORDS = {"[[", "source", "declare", "function", "let", "mapfile", "popd", "pushd", "readarray", "shopt"}
_PACKAGE_OF = {
    "command": {
        **dict.fromkeys(["free", "pgrep", "pkill", "ps", "top", "watch"], "procps"),
        **dict.fromkeys(["ip", "ss"], "iproute2"),
        **dict.fromkeys(["ifconfig", "netstat"], "net-tools"),
        **dict.fromkeys(["nm", "objdump", "readelf", "strings"], "binutils"),
        **dict.fromkeys(["node", "npm", "npx"], "Node.js"),
        "rg": "ripgrep",
    },
    "python-module": {
        "Bio": "biopython",
        "Crypto": "pycryptodome",
        "PIL": "Pillow",
        "bs4": "beautifulsoup4",
        "cv2": "opencv-python",
        "dateutil": "python-dateutil",
        "docx": "python-docx",
        "dotenv": "python-dotenv",
        "fitz": "PyMuPDF",
        "grpc": "grpcio",
        "pkg_resources": "setuptools",
        "skimage": "scikit-image",
        "sklearn": "scikit-learn",
        "yaml": "PyYAML",
    },
}

_SANDBOX = translatable("Allow this in the sandbox, or say in AGENTS.md that it is off limits.")
_USE_BASH = translatable("Commands run in sh, not in bash. Give the agent bash, or say so in AGENTS.md.")
_ADVICE_BY_CODE = {
    **ADVICE_BY_CODE,
    "FS_SANDBOX_DENIED": _SANDBOX,
    TIMED_OUT: translatable("Say in AGENTS.md which commands are slow, so that they run in the background."),
}
_ADVICE_BY_WORDS = {
    ("sandbox",): _SANDBOX,
    ("user rejected", "blocked by", "denied by"): translatable(
        "Say in AGENTS.md what you do not allow, so that the agent stops asking."
    ),
    ('error: "(" unexpected', "word unexpected", "redirection unexpected", "bad for loop variable"): _USE_BASH,
    ("bad substitution", "illegal option -o pipefail"): _USE_BASH,
    ("permission denied", "eacces", "operation not permitted", "access is denied"): translatable(
        "Give the agent's user this permission, or say in AGENTS.md what to do instead."
    ),
    ("no space left", "enospc"): translatable("Free some disk space where the agent runs."),
    ("could not resolve", "name resolution", "getaddrinfo", "network is unreachable"): translatable(
        "Give the agent the network or a mirror, or say in AGENTS.md that it has neither."
    ),
    ("connection refused", "econnrefused", "cannot connect"): translatable(
        "Start that service first, or say in AGENTS.md how to."
    ),
    ("already in use", "eaddrinuse"): translatable("Stop servers left from earlier runs, or name a free port."),
    ("externally-managed",): translatable("Create a virtual environment, and name it in AGENTS.md."),
    ("auto-detect email", "tell me who you are"): translatable("Set git's user.name and user.email for the agent."),
    ("api key", "api_key", "invalid key", "key was not", "unauthorized"): translatable(
        "Set a valid key for this service, or disable the tool."
    ),
    (".h: no such file", ".h' file not found"): translatable("Install the development package that has this header."),
    ("no such file", "enoent", "cannot find path"): DESCRIBE_LAYOUT,
}
NO_KNOWN_FIX = translatable("Read the example. If the mistake is avoidable, say how in AGENTS.md.")


def causes_of(failure: Failure) -> list[Cause]:
    """Everything that is reported missing, or else what the failure says. Mere output names no cause."""
    said = failure["said"]
    missing = list(dict.fromkeys(cause for line in (said or "", *failure["missing"]) for cause in _missing_in(line)))
    if failure["code"] == TIMED_OUT:
        return [*missing, Cause("other", "", TIMED_OUT)]
    return missing if missing or said is None else _stated_in(said, failure["code"])


@lru_cache(maxsize=1 << 14)
def _missing_in(line: str) -> list[Cause]:
    return [
        Cause("python-module" if found["python"] else "node-module" if found["node"] else "command", name)
        for found in re.finditer(_MISSING, line)
        if (name := found[found.lastindex or 0])
    ]


@lru_cache(maxsize=1 << 14)
def _stated_in(line: str, code: str | None) -> list[Cause]:
    line = re.sub(_SHELL_PREFIX, "", line)
    if code:  # DSH's tools quote the file or text that they were given
        line = re.sub(r'"[^"]*"?', '"…"', line)
    elif not _may_tell_a_cause(line):
        return []
    line = re.sub(r"(?<=old_str )`.*", "`…`", re.sub(_MISSING_FILE, "'…'", line))
    return [Cause("other", re.sub(_NUMBER, "N", re.sub(_PATH, "…", line)), code)]


def _may_tell_a_cause(line: str) -> bool:
    if not any(map(str.isalpha, re.sub(_PATH, "", line))) or re.fullmatch(_POINTER, line):
        return False
    is_quoted = line.startswith(("> ", "< "))
    return not re.match(_MERE_OUTPUT, line) or (not is_quoted and bool(re.search(_COMPLAINT, line)))


def name_of(cause: Cause, lines: set[str | None]) -> str:
    """In the words of the logs, so that `grep` finds it. Where all its `lines` are one, nothing is blanked out."""
    match cause:
        case Cause("command", name):
            return f"{name}: not found"
        case Cause("python-module", name):
            return f"No module named '{name}'"
        case Cause("node-module", name):
            return f"Cannot find module '{name}'"
    if cause.code == TIMED_OUT:
        return say("The call timed out")
    line = re.sub(_SHELL_PREFIX, "", next(iter(lines)) or "") if len(lines) == 1 else cause.subject
    return f"{cause.code}: {line.removeprefix('Error: ')}".removesuffix(": ") if cause.code else line


def advice_for(cause: Cause) -> str:
    name = cause.subject
    if cause.kind == "other":
        line = name.lower()
        by_words = (advice for words, advice in _ADVICE_BY_WORDS.items() for word in words if word in line)
        return say(_ADVICE_BY_CODE.get(cause.code or "") or next(by_words, NO_KNOWN_FIX))
    if name.startswith((".", "/", "~")) or "\\" in name or (cause.kind == "command" and "/" in name):
        return say(DESCRIBE_LAYOUT)
    if cause.kind == "command" and re.fullmatch("[A-Z]*EO[A-Z]", name):
        return say("A here-document ended early. Say in AGENTS.md to write scripts with the file tools.")
    if cause.kind == "command" and name in _BASH_WORDS:
        return say(_USE_BASH)
    if cause.kind == "command" and name in ("python", "pip"):
        return say("Install {name}, or say in AGENTS.md to use {name}3.", name=name)
    if package := _PACKAGE_OF.get(cause.kind, {}).get(name):
        return say("Install {package}, which has {name}.", package=package, name=name)
    if cause.kind == "command":
        return say("Install {name}.", name=name)
    if cause.kind == "python-module" and "." in name:
        return say("Install a version of {package} that has {name}.", package=name.partition(".")[0], name=name)
    return say("Install {name}; if it is the project's own, put it on the import path.", name=name)
