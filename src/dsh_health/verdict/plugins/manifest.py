"""A plugin package as its package.json and its patch files describe it."""

import json
from pathlib import Path
from typing import Any

import yaml

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.verdict.files import read_bytes

PatchEntry = dict[str, Any]
_CONDITIONS = ("browser", "node", "import", "default")


class Package:
    def __init__(self, folder: Path) -> None:
        """HealthError if there is no package.json that can be read."""
        self.folder = folder
        path = folder / "package.json"
        if (content := read_bytes(path)) is None:
            raise HealthError(say("{path} is missing", path=path))
        try:
            self._manifest = json.loads(content)
        except (ValueError, RecursionError) as error:
            raise HealthError(say("{path} is not JSON: {error}", path=path, error=error)) from None
        if not isinstance(self._manifest, dict):
            raise HealthError(say("{path} does not hold a JSON object", path=path))
        self.name = self.text("name")

    def field(self, *keys: str) -> object:
        value = self._manifest
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def text(self, *keys: str) -> str:
        return value if isinstance(value := self.field(*keys), str) else ""

    def texts(self, *keys: str) -> list[str]:
        """A field that is one string or a list of them."""
        value = self.field(*keys)
        return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]

    def table(self, *keys: str) -> dict[str, Any]:
        return value if isinstance(value := self.field(*keys), dict) else {}

    def export(self, subpath: str) -> Path | None:
        """The file that `.` or `./name` stands for, by Node's rules. It may not exist."""
        exports = self.field("exports")
        if exports is None:
            main = self.folder / ((self.text("main") or "index.js") if subpath == "." else subpath)
            endings = ("", ".js", "/index.js") if subpath == "." else ("",)
            return next((path for ending in endings if (path := Path(f"{main}{ending}")).is_file()), main)
        if not (isinstance(exports, dict) and any(key.startswith(".") for key in exports)):
            exports = {".": exports}
        if subpath in exports:
            return self.folder / target if (target := _target(exports[subpath], subpath == "./client")) else None
        for key, value in exports.items():
            start, star, end = key.partition("*")
            if star and subpath.startswith(start) and subpath.endswith(end) and (target := _target(value, False)):
                return self.folder / target.replace("*", subpath.removeprefix(start).removesuffix(end))
        return None

    def inserted_rows(self) -> list[PatchEntry]:
        """HealthError if a patch file is not what DSH accepts."""
        patches = self.texts("dsh", "bundle", "patch")
        if not patches:
            raise HealthError(say("dsh.bundle.patch names no file"))
        rows = [row for name in patches for row in _patch(self.folder / name) if isinstance(row, dict)]
        lists = [row["insert"] for row in rows if isinstance(row.get("insert"), list)]
        return [entry for entries in lists for entry in entries if isinstance(entry, dict)]

    def dependency(self, name: str) -> Path | None:
        """Where Node would find another package from this one."""
        here = self.folder.resolve()
        folders = (folder / "node_modules" / name for folder in (here, *here.parents))
        return next((folder for folder in folders if (folder / "package.json").is_file()), None)


def _target(value: object, for_browser: bool) -> str | None:
    if isinstance(value, dict):
        value = [inner for condition, inner in value.items() if condition in _CONDITIONS[not for_browser :]]
    if isinstance(value, list):
        return next(filter(None, (_target(inner, for_browser) for inner in value)), None)
    return value if isinstance(value, str) else None


def _patch(path: Path) -> list[object]:
    if (content := read_bytes(path)) is None:
        raise HealthError(say("{name} is missing", name=path.name))
    try:
        # BaseLoader leaves every scalar as text, `!!js` code too.
        rows = yaml.load(content, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        # The error's own text quotes the line, which may hold a key.
        place = f"{path.name}:{mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else path.name
        raise HealthError(say("{place} is not valid YAML", place=place)) from None
    if not isinstance(rows, list):
        raise HealthError(say("{name} is not a YAML list", name=path.name))
    return rows


def is_host_package(name: str) -> bool:
    return name in ("cordis", "@deepseek-ai/cordis") or is_dsh_package(name)


def is_dsh_package(name: str) -> bool:
    return name == "@deepseek-ai/dsh" or name.startswith("@deepseek-ai/dsh-")


def package_of(specifier: str) -> str:
    """`@scope/name` of `@scope/name/sub`."""
    return "/".join(specifier.split("/")[: 2 if specifier.startswith("@") else 1])
