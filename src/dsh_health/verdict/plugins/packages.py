"""Every check on one plugin package."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import nodesemver

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.verdict.plugins.entry_code import check_client, check_host
from dsh_health.verdict.plugins.host import installed_version
from dsh_health.verdict.plugins.manifest import Package, PatchEntry, is_dsh_package, is_host_package, package_of
from dsh_health.verdict.plugins.report import Finding, judged
from dsh_health.verdict.plugins.source import module_graph

Version = Callable[[], str | None]  # asking DSH takes a while, and few packages need the answer

_LIFECYCLE = ("preinstall", "install", "postinstall", "prepare", "prepublish", "prepack")


def version_source(given: str | None) -> Version:
    if given is not None and not nodesemver.valid(given, False):
        raise HealthError(say("{given!r} is not a version such as 0.2.1-rc.2", given=given))
    return cache(lambda: given or installed_version())


def lifecycle_scripts(package: Package) -> list[str]:
    return [name for name in _LIFECYCLE if name in package.table("scripts")]


def misplaced_peers(package: Package) -> list[str]:
    return list(filter(is_host_package, package.table("dependencies")))


def check_package(
    folder: Path, version: Version, neighbours: Sequence[Package] = (), *, is_linked: bool = True
) -> Iterator[Finding]:
    """`neighbours` are the other plugins that DSH loads beside it."""
    try:
        package = Package(folder)
    except HealthError as error:
        yield Finding("fail", "manifest", str(error))
        return
    nameless = None if package.name else say("package.json has no name")
    yield judged("manifest", nameless, f"{package.name}@{package.text('version')}".removesuffix("@"))
    rows: list[PatchEntry] = []
    if package.field("dsh", "bundle") is None:
        yield Finding("fail", "bundle", say("no dsh.bundle, so DSH never loads it"))
    else:
        try:
            rows = package.inserted_rows()
        except HealthError as error:
            yield Finding("fail", "patch", str(error))
        else:
            yield Finding("ok", "patch", ", ".join(package.texts("dsh", "bundle", "patch")))
            yield from _rows(package, rows, neighbours)
    entries = _entries(package, rows)
    lost = ", ".join(name for name, path in entries.items() if not path or not path.is_file())
    found = [path for path in entries.values() if path and path.is_file()]
    if entries:
        fault = say("the entry file of {lost} is missing", lost=lost)
        yield judged("entry", lost and fault, ", ".join(path.name for path in found))
    if found:
        offered = {name for neighbour in neighbours for name in _services(neighbour)}
        yield from check_host(package, found, offered, is_linked=is_linked)
    yield from check_client(package)
    yield _compatibility(package, version)
    yield from _hygiene(package)


def _entries(package: Package, rows: Sequence[PatchEntry]) -> dict[str, Path | None]:
    """The package's own modules that its rows load."""
    names = [str(row.get("name")) for row in rows] if package.field("dsh", "bundle") else [package.name]
    return {
        name: package.folder / name if name.startswith(".") else package.export(f".{name.removeprefix(package.name)}")
        for name in names
        if name.startswith(".") or package_of(name) == package.name
    }


def _rows_or_none(package: Package) -> list[PatchEntry]:
    with suppress(HealthError):
        return package.inserted_rows()
    return []


def _services(package: Package) -> list[str]:
    entries = filter(None, _entries(package, _rows_or_none(package)).values())
    return [name for entry in entries for source in module_graph(entry) for name in source.provides]


def _rows(package: Package, rows: Sequence[PatchEntry], neighbours: Sequence[Package]) -> Iterator[Finding]:
    def resolves(name: str) -> bool:
        owner = package_of(name)
        is_known = owner == package.name or owner in package.table("dependencies") or package.dependency(owner)
        return bool(
            name and (is_known or name.startswith((".", "cordis:", "@deepseek-ai/dsh-", "@deepseek-ai/cordis")))
        )

    lost = ", ".join(repr(name) for row in rows if not resolves(name := str(row.get("name", ""))))
    fault = say("the row name {lost} is neither this package nor a dependency", lost=lost)
    yield judged("row-names", lost and fault, say("every row name resolves"))
    own = Counter(str(row["id"]) for row in rows if "id" in row)
    clashes = [(key, package.name) for key, count in own.items() if count > 1]
    clashes += [
        (str(row["id"]), other.name)
        for other in neighbours
        for row in _rows_or_none(other)
        if str(row.get("id")) in own
    ]
    faults = (
        say('{other} also inserts the row id "{key}"; only the later loads', other=other, key=key)
        for key, other in clashes
    )
    yield judged("row-ids", "; ".join(faults), say("no row id is used twice"))


def _compatibility(package: Package, version: Version) -> Finding:
    peers = {name: str(wanted) for name, wanted in package.table("peerDependencies").items() if is_dsh_package(name)}
    ranges = {name: wanted for name, wanted in peers.items() if not wanted.startswith("workspace:")}
    if "dsh" in package.table("engines"):
        ranges = {"engines.dsh": package.text("engines", "dsh")}
    if not ranges:
        return Finding("ok", "dsh-version", say("it asks for no particular DSH"))
    if not (running := version()):
        return Finding("warn", "dsh-version", say("not checked: pass --dsh-version"))
    unmet = ", ".join(f"{name} {wanted}" for name, wanted in ranges.items() if not _satisfies(running, wanted))
    fault = say("{unmet} excludes DSH {running}, which refuses to install it", unmet=unmet, running=running)
    return judged("dsh-version", unmet and fault, say("it accepts DSH {running}", running=running))


def _satisfies(version: str, wanted: str) -> bool:
    """As in DSH, where 0.2.1-rc.2 is below 0.2.1. The library's `include_prerelease` makes the two equal."""
    if not wanted.strip() or not nodesemver.valid_range(wanted, False):
        return False
    # A bound that the range only implies, such as the 0.3.0 of ^0.2.1, takes its pre-releases with it.
    return any(
        all(
            bound.test(version if bound.value.lstrip("<>=") in wanted else version.partition("-")[0])
            for bound in bounds
        )
        for bounds in nodesemver.make_range(wanted, False).set
    )


def _hygiene(package: Package) -> Iterator[Finding]:
    scripts = ", ".join(lifecycle_scripts(package))
    fault = say("has {scripts}; pnpm skips such scripts, and others run them", scripts=scripts)
    yield judged("scripts", scripts and fault, say("no lifecycle script"), "warn")
    hosts = ", ".join(misplaced_peers(package))
    fault = say("{hosts} in dependencies brings a second copy of the host; move it to peerDependencies", hosts=hosts)
    yield judged("dependencies", hosts and fault, say("no host package among them"))
