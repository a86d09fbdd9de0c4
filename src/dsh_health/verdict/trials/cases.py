"""Cases: small TOML files in .verdict/cases/, written by `verdict case add` or by hand."""

import tomllib
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

import tomli_w

from dsh_health.base.errors import HealthError
from dsh_health.base.files import write_atomic
from dsh_health.base.language import say
from dsh_health.verdict.files import locked
from dsh_health.verdict.project import DATA_FOLDER
from dsh_health.verdict.snapshots import check_label
from dsh_health.verdict.trials.amounts import parse_count, parse_seconds

VERSION = 1
DEFAULT_SECONDS = 15 * 60
DEFAULT_TOKENS = 10_000_000
_FOLDER = f"{DATA_FOLDER}/cases"


@dataclass(frozen=True)
class Case:
    name: str
    task: str
    check: str
    workspace: str = "."  # a folder of the project
    ref: str | None = None  # the commit that the workspace comes from; None is the working tree
    setup: str | None = None
    max_time: float | None = None  # seconds
    max_tokens: int | None = None
    min_score: int | None = None
    session: str | None = None  # the one that the case was made from

    @property
    def commands(self) -> list[str]:
        return [self.setup, self.check] if self.setup else [self.check]

    @property
    def time_cap(self) -> float:
        return self.max_time or DEFAULT_SECONDS

    @property
    def token_cap(self) -> int:
        return self.max_tokens or DEFAULT_TOKENS

    @property
    def definition(self) -> list[object]:
        """What must be the same for two trials to be trials of one case."""
        return [self.task, self.check, self.setup, float(self.time_cap), self.token_cap, self.min_score]


def case_names(root: Path) -> list[str]:
    return sorted(path.stem for path in (root / _FOLDER).glob("[!.]*.toml"))


def _paths(root: Path, names: Sequence[str]) -> list[Path]:
    """Of the named cases, or of all."""
    known = dict.fromkeys(case_names(root))
    if unknown := [name for name in names if name not in known]:
        listed = ", ".join(known) or say("none")
        raise HealthError(say("there is no case {name!r}; the cases are: {known}", name=unknown[0], known=listed))
    return [root / _FOLDER / f"{name}.toml" for name in dict.fromkeys(names or known)]


def load_cases(root: Path, names: Sequence[str] = ()) -> list[Case]:
    """The named cases, or all of them."""
    return [_load(path) for path in _paths(root, names)]


def _load(path: Path) -> Case:
    try:
        name = check_label(path.stem)
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        if (version := values.pop("version", VERSION)) != VERSION:
            raise ValueError(say("version {version!r} is not one that this release reads", version=version))
        return new_case(name, values)
    except UnicodeDecodeError:
        raise HealthError(say("{path} is not UTF-8", path=path)) from None
    except (ValueError, HealthError, RecursionError) as error:
        raise HealthError(f"{path}: {error}") from None


def new_case(name: str, values: dict[str, Any]) -> Case:
    """A case from values as people write them. An unknown key is refused, since it may be a misspelt limit."""
    keys = [field.name for field in fields(Case)][1:]
    given = {key: value for key, value in values.items() if value not in (None, "")}
    for key, value in given.items():
        if key not in keys:
            known = ", ".join(keys)
            raise HealthError(say("unknown key {key!r}; the keys are {known}", key=key, known=known))
        try:
            given[key] = _READERS.get(key, _text)(value)
        except ValueError as error:
            raise HealthError(f"{key}: {error}") from None
    for key in ("task", "check"):
        if not given.get(key):
            raise HealthError(say("a case needs a {key}", key=key))
    return Case(name, **given)


def _text(value: object) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise ValueError(say("expected text in quotes"))
    return value.strip()


def _score(value: object) -> int:
    if not str(value).isdecimal() or int(str(value)) > 100:
        raise ValueError(say("expected a whole number from 0 to 100"))
    return int(str(value))


_READERS: dict[str, Callable[[object], object]] = {
    "max_time": parse_seconds,
    "max_tokens": parse_count,
    "min_score": _score,
    "workspace": lambda value: _text(value).replace("\\", "/"),
}


def save_case(root: Path, case: Case, *, replace: bool = False) -> Path:
    path = root / _FOLDER / f"{check_label(case.name)}.toml"
    values = {"version": VERSION} | {k: v for k, v in asdict(case).items() if k != "name" and v is not None}
    # In a string of several lines, TOML would drop the carriage returns.
    text = tomli_w.dumps(values, multiline_strings=not any("\r" in str(value) for value in values.values()))
    with locked(root):
        # Names that differ only in capitals are one file on Windows and macOS.
        twin = next((name for name in case_names(root) if name.casefold() == case.name.casefold()), None)
        if twin and not (replace and twin == case.name):
            raise HealthError(
                say("case {twin} exists already; choose another name, or replace it with --force", twin=twin)
            )
        write_atomic(path, text.encode(errors="replace"))
    return path


def remove_cases(root: Path, names: Sequence[str]) -> None:
    for path in _paths(root, names) if names else ():
        path.unlink()


def no_cases() -> str:
    example = 'verdict case add NAME --task "..." --check "..."'
    return say("There are no cases yet. Add one: {example}", example=example)
