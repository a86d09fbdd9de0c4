"""A setup as names and digests. It reads files only, and never a credential file."""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from dsh_health.base.home import dsh_home
from dsh_health.compare.result import Fingerprint
from dsh_health.verdict.files import damaged, read_bytes, read_json
from dsh_health.verdict.trials.guidance import SKILL_FOLDERS, Guidance, guidance_in, is_skill, skill_files
from dsh_health.verdict.trials.trees import top_of, whole_tree, working_tree

_PATCH = "cordis.patch.yml"
_VARIABLES = ("DSH_PERMISSION_MODE", "DSH_TOOLS_MODE")

PatchRow = dict[str, Any]


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def files_digest(files: Iterable[tuple[PurePosixPath, Path]]) -> str:
    digests = {}
    for place, source in files:
        with source.open("rb") as file:
            digests[str(place)] = hashlib.file_digest(file, "sha256").hexdigest()
    return digest(digests)


def fingerprint(root: Path) -> Fingerprint:
    """The setup of the project at `root` as it stands, with every profile of DSH."""
    profiles = sorted(path.parent.name for path in (dsh_home() / "profiles").glob("*/package.json"))
    return combined(project_part(guidance_in(working_tree(top_of(root)))), home_part(profiles))


def combined(*parts: Fingerprint) -> Fingerprint:
    whole: Fingerprint = {}
    for part in parts:
        for section, entries in part.items():
            whole[section] = whole.get(section, {}) | entries
    return whole


def project_part(guidance: Guidance) -> Fingerprint:
    instructions = {str(place): _file_digest(source) for place, source in guidance.items() if not is_skill(place)}
    skills: dict[str, str] = {}
    for folder in SKILL_FOLDERS:
        inside = [(place.relative_to(folder), source) for place, source in guidance.items() if folder in place.parents]
        skills |= _skills(str(folder), inside)
    return {"instructions": instructions, "skills": skills}


def home_part(profiles: Sequence[str], patches: Sequence[Path] = (), rows: Container[str] | None = None) -> Fingerprint:
    """What every project shares: the user's own instructions and skills, and the profiles' plugins and settings."""
    home = dsh_home()
    agents = Path(os.environ.get("DSH_AGENTS_HOME") or "~/.agents").expanduser()
    part: Fingerprint = {"instructions": {}, "skills": {}, "plugins": {}}
    for name, folder in (("$DSH_HOME", home), ("~/.agents", agents)):
        if (folder / "AGENTS.md").is_file():
            part["instructions"][f"{name}/AGENTS.md"] = _file_digest(folder / "AGENTS.md")
        part["skills"] |= _skills(f"{name}/skills", skill_files(folder / "skills"))
    for profile in profiles:
        part["plugins"] |= {f"{profile}/{name}": value for name, value in _plugins(home / "profiles" / profile)}
    layers = [*map(patch_of, (*profiles, None)), *patches]
    variables = {name: digest(os.environ[name]) for name in _VARIABLES if os.environ.get(name)}
    config = {name: value for name, value in _settings(layers).items() if rows is None or name in rows}
    return part | {"config": config | variables}


def patch_of(profile: str | None) -> Path:
    """The user's own settings for one profile, or for all."""
    return (dsh_home() / "profiles" / profile if profile else dsh_home()) / _PATCH


def patched_ids(patch: Path) -> set[str]:
    return set(_settings([patch]))


def _file_digest(source: Path) -> str:
    return files_digest([(PurePosixPath(), source)])


def _skills(folder: str, files: Iterable[tuple[PurePosixPath, Path]]) -> dict[str, str]:
    by_skill = defaultdict(list)
    for place, source in files:
        by_skill[f"{folder}/{place.parts[0]}"].append((place, source))
    return {name: files_digest(files) for name, files in by_skill.items()}


def _plugins(profile: Path) -> Iterator[tuple[str, str]]:
    """By content: a linked plugin that is being edited keeps its version number."""
    manifest = read_json(profile / "package.json") or {}
    names = manifest.get("dependencies")
    for name in names if isinstance(names, dict) else ():
        folder = profile / "node_modules" / name
        is_repository = (folder / ".git").exists()
        files = whole_tree(folder, skipping=("node_modules", "__pycache__")).files if folder.is_dir() else []
        if is_repository:
            # Of what git ignores only code counts: a build's output is loaded, and logs and caches are not.
            kept = set(working_tree(folder).files)
            files = [file for file in files if file in kept or file.suffix in (".js", ".mjs", ".cjs")]
        content = files_digest((file, folder / file) for file in files if (folder / file).is_file())
        yield name, digest([content, json.dumps(name) in json.dumps(manifest.get("dsh"))])


def _settings(layers: Iterable[Path]) -> dict[str, str]:
    """One digest a row. The web UI keeps its own preferences in `ui-*` rows, which no agent sees."""
    edits = defaultdict(list)
    for path in layers:
        for row in parse_rows(read_bytes(path) or b"", path):
            for entry in _only_rows(row["insert"]) if "insert" in row else [row]:
                name, plugin = str(entry.get("id") or entry.get("name")), path.parent / str(entry.get("name"))
                edits[name].append([entry, _file_digest(plugin) if "insert" in row and plugin.is_file() else None])
    return {name: digest(rows) for name, rows in edits.items() if not name.startswith("ui-")}


def parse_rows(text: bytes | str, source: Path) -> list[PatchRow]:
    """The rows of a DSH patch or configuration. Every scalar stays text, `!!js` code too."""
    try:
        return _only_rows(yaml.load(text, yaml.BaseLoader))
    except yaml.YAMLError as error:
        # The error's own text quotes the line, which may hold a key.
        mark = getattr(error, "problem_mark", None)
        raise damaged(source, f"YAML:{mark.line + 1}" if mark else "YAML") from None


def _only_rows(value: object) -> list[PatchRow]:
    return [row for row in value if isinstance(row, dict)] if isinstance(value, list) else []
