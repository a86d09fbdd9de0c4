"""The plugins that are installed in DSH's profiles."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.verdict.plugins.manifest import Package, is_dsh_package
from dsh_health.verdict.plugins.packages import check_package, lifecycle_scripts, misplaced_peers, version_source
from dsh_health.verdict.plugins.report import Finding, Status


class Plugin(TypedDict):
    name: str
    version: str | None
    profile: str
    path: str | None  # None when it is not on disk
    builtin: bool  # it comes with DSH
    linked: bool
    registered: bool  # the profile loads it
    built: bool  # its entry file exists
    misplacedPeers: list[str]
    lifecycleScripts: list[str]


class Issue(TypedDict):
    plugin: str
    profile: str
    status: Status
    check: str
    problem: str


def installed(home: Path) -> list[Plugin]:
    """By profile, in load order."""
    plugins = []
    for manifest in sorted((home / "profiles").glob("*/package.json")):
        profile = Package(manifest.parent)
        names = [*profile.texts("dsh", "profile", "bundles"), *profile.table("dependencies")]
        plugins += [_plugin(profile, name) for name in dict.fromkeys(names)]
    return plugins


def _package(folder: str | Path | None) -> Package | None:
    with suppress(HealthError):
        return Package(Path(folder)) if folder else None
    return None


def _plugin(profile: Package, name: str) -> Plugin:
    folder = profile.folder / "node_modules" / name
    package = _package(folder)
    entry = package.export(".") if package else None
    is_builtin = is_dsh_package(name) and name not in profile.table("dependencies")
    return Plugin(
        name=name,
        version=(package and package.text("version")) or None,
        profile=profile.folder.name,
        path=str(folder) if folder.is_dir() else None,
        builtin=is_builtin,
        linked=profile.text("dependencies", name).startswith("link:"),
        registered=name in profile.texts("dsh", "profile", "bundles"),
        built=is_builtin or bool(entry and entry.is_file()),
        misplacedPeers=misplaced_peers(package) if package else [],
        lifecycleScripts=lifecycle_scripts(package) if package else [],
    )


def loaded_packages(plugins: Sequence[Plugin]) -> list[Package]:
    return [package for plugin in plugins if plugin["registered"] and (package := _package(plugin["path"]))]


def audit(plugins: Sequence[Plugin], dsh_version: str | None) -> list[Issue]:
    version = version_source(dsh_version)

    def findings(plugin: Plugin) -> Iterator[Finding]:
        if not plugin["path"]:
            yield Finding("fail", "installed", say("listed, but not on disk"))
            return
        if not plugin["registered"]:
            yield Finding("warn", "registered", say("installed, but the profile does not load it"))
        others = [other for other in plugins if other["profile"] == plugin["profile"] and other is not plugin]
        neighbours = loaded_packages(others) if plugin["registered"] else []
        yield from check_package(Path(plugin["path"]), version, neighbours, is_linked=plugin["linked"])

    return [
        Issue(plugin=plugin["name"], profile=plugin["profile"], status=status, check=check, problem=problem)
        for plugin in plugins
        if not plugin["builtin"]
        for status, check, problem in findings(plugin)
        if status != "ok"
    ]
