"""Checks on what a project declares: its dependencies and its TypeScript options."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.verdict.files import as_utf8
from dsh_health.verdict.guards.findings import Findings
from dsh_health.verdict.guards.paths import FindFaults, missing
from dsh_health.verdict.guards.project_files import ProjectFiles

_UNREAD_MANIFESTS = ("pom.xml", "build.gradle", "build.gradle.kts", "setup.py")
_STRICT_FAMILY = (
    "alwaysStrict",
    "noImplicitAny",
    "noImplicitThis",
    "strictBindCallApply",
    "strictBuiltinIteratorReturn",
    "strictFunctionTypes",
    "strictNullChecks",
    "strictPropertyInitialization",
    "useUnknownInCatchVariables",
)
_STRING = r'("(?:[^"\\]|\\.)*")'


def _document(path: Path) -> dict[str, Any]:
    """A TOML file, or JSON with comments and trailing commas."""
    try:
        text = as_utf8(path.read_bytes()).decode()
        if path.suffix == ".toml":
            import tomllib

            return tomllib.loads(text)
        for noise in (r"//[^\n]*|/\*(?s:.*?)\*/", r",(?=\s*[}\]])"):
            text = re.sub(f"{_STRING}|{noise}", lambda found: found[1] or " ", text)
        return _table(json.loads(text.strip() or "{}"))
    except (ValueError, RecursionError) as error:
        raise HealthError(say("cannot read {path}: {error}", path=path, error=error)) from None


def _table(value: object, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _python_name(requirement: object) -> str:
    found = re.match(r"\s*([A-Za-z0-9][\w.-]*)", requirement) if isinstance(requirement, str) else None
    return re.sub(r"[-_.]+", "-", found[1]).lower() if found else ""


def _in_package_json(path: Path, name: str) -> bool:
    document = _document(path)
    tables = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies", "require", "require-dev")
    return any(name in _table(document, table) for table in tables)


def _in_cargo(path: Path, name: str) -> bool:
    document = _document(path)
    scopes = [document, _table(document, "workspace"), *_table(document, "target").values()]
    tables = (_table(scope, f"{use}dependencies") for scope in scopes for use in ("", "dev-", "build-"))
    return any(name in (key, _table(entry).get("package")) for table in tables for key, entry in table.items())


def _in_pyproject(path: Path, name: str) -> bool:
    document = _document(path)
    poetry = _table(document, "tool", "poetry")
    groups = [
        _table(document, "project").get("dependencies"),
        *_table(document, "project", "optional-dependencies").values(),
        *_table(document, "dependency-groups").values(),
        _table(document, "tool", "uv").get("dev-dependencies"),
        poetry.get("dev-dependencies"),
        *(_table(group, "dependencies") for group in (poetry, *_table(poetry, "group").values())),
    ]
    names = {_python_name(entry) for group in groups if isinstance(group, list | dict) for entry in group}
    return _python_name(name) in names - {""}


def _in_requirements(path: Path, name: str) -> bool:
    lines = as_utf8(path.read_bytes()).decode(errors="replace").splitlines()
    return _python_name(name) in set(map(_python_name, lines)) - {""}


def _having_line(pattern: str) -> Callable[[Path, str], bool]:
    return lambda path, name: bool(re.search(pattern.format(re.escape(name)).encode(), as_utf8(path.read_bytes())))


_READERS: dict[str, Callable[[Path, str], bool]] = {
    "package.json": _in_package_json,
    "composer.json": _in_package_json,
    "go.mod": _having_line(r"(?m)^\s*(?:require\s+)?(?:\S+/)?{}(?:/v\d+)? v(?!.*// indirect)"),
    "Gemfile": _having_line(r"""(?m)^\s*gem\s+['"]{}['"]"""),
    "pyproject.toml": _in_pyproject,
    "requirements.txt": _in_requirements,
    "Cargo.toml": _in_cargo,
}


def _manifest(project: ProjectFiles, name: str) -> Path | None:
    if project.is_left_out(name):
        raise HealthError(
            say("{name} was not looked at: {why}", name=name, why=say("it is outside the sparse checkout"))
        )
    return project.file(name)


def _named_manifest(findings: Findings) -> str:
    return next(iter(findings.check.get("values", [])), "")


def _declaring(project: ProjectFiles, package: str, manifest: str, usual: Iterable[str]) -> dict[str, bool]:
    """Whether each manifest that exists declares the package. With none named, the `usual` ones are read."""
    declared = {
        name: _READERS.get(path.name, _in_requirements)(path, package)
        for name in ([manifest] if manifest else usual)
        if (path := _manifest(project, name))
    }
    if not manifest and not declared and (unread := next(filter(project.file, _UNREAD_MANIFESTS), None)):
        raise HealthError(
            say(
                'cannot read dependencies from {unread}; try: {unread} must mention "{package}"',
                unread=unread,
                package=package,
            )
        )
    return declared


def _depends(findings: Findings, package: str) -> Iterator[str]:
    manifest = _named_manifest(findings)
    declared = _declaring(findings.project, package, manifest, _READERS)
    if not declared:
        yield missing(manifest or " / ".join(_READERS))
    elif not any(declared.values()):
        names = ", ".join(declared)
        yield say("{package} is not a dependency in {names}", package=package, names=names)


def _independent(findings: Findings, package: str) -> Iterator[str]:
    manifest, patterns = _named_manifest(findings), [*_READERS, "*requirements*.txt", "**/requirements/*.txt"]
    everywhere = [] if manifest else findings.among(findings.project.own, patterns)
    for name, declares in _declaring(findings.project, package, manifest, everywhere).items():
        if declares:
            yield say("{name} depends on {package}", name=name, package=package)


def _compiler_option(path: Path, option: str, chain: tuple[Path, ...] = ()) -> object:
    """The option's value in a tsconfig or in those that it extends, or None if none sets it."""
    if path.resolve() in chain:
        raise HealthError(say("{path} extends itself", path=path))
    document = _document(path)
    for name, value in _table(document, "compilerOptions").items():
        if name.lower() == option.lower():
            return False if value is None else value
    bases = document.get("extends") or []
    for base in reversed(bases if isinstance(bases, list) else [bases]):
        if (value := _compiler_option(_base_config(path, str(base)), option, (*chain, path.resolve()))) is not None:
            return value
    return None


def _base_config(path: Path, base: str) -> Path:
    is_package = not base.startswith((".", "/"))
    for folder in [parent / "node_modules" for parent in path.parents] if is_package else [path.parent]:
        for name in (base, f"{base}.json", f"{base}/tsconfig.json"):
            if (folder / name).is_file():
                return folder / name
    raise HealthError(say("{path} extends {base}, which is not there", path=path, base=base))


def _tsconfig(findings: Findings, option: str) -> Iterator[str]:
    name = _named_manifest(findings) or "tsconfig.json"
    if not (path := _manifest(findings.project, name)):
        yield missing(name)
        return
    value = _compiler_option(path, option)
    if value is None and option.lower() in map(str.lower, _STRICT_FAMILY):
        value = _compiler_option(path, "strict")
    if not value:
        yield say("{name} does not enable {option}", name=path.name, option=option)


MANIFEST_CHECKS: dict[str, FindFaults] = {"depends": _depends, "independent": _independent, "tsconfig": _tsconfig}
