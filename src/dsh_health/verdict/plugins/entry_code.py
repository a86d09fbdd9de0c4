"""Checks on a plugin's code: the host half, which runs in DSH, and the client half, which runs in its page."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from dsh_health.base.language import say
from dsh_health.verdict.plugins.host import SERVICES, SLOTS
from dsh_health.verdict.plugins.manifest import Package, is_host_package, package_of
from dsh_health.verdict.plugins.report import Finding, judged
from dsh_health.verdict.plugins.source import Source, module_graph


def check_host(package: Package, entries: Sequence[Path], offered: set[str], *, is_linked: bool) -> Iterator[Finding]:
    """`offered` holds the services of the other plugins."""
    sources = list({source.path: source for entry in entries for source in module_graph(entry)}.values())
    modules = [source for source in sources if source.is_module and source.path.suffix in (".js", ".mjs")]
    yield from _syntax("host-syntax", modules, "module")
    lost = [
        say("{name} imports {other_name}, which is missing", name=source.path.name, other_name=name)
        for source in modules
        for name in source.imports
        if name.startswith(".") and not (source.path.parent / name).is_file()
    ]
    yield judged("host-imports", "; ".join(lost), say("its own modules are all there"))
    imported = {package_of(name) for source in sources for name in source.imports}
    declared = package.table("peerDependencies") | package.table("dependencies")
    unlisted = ", ".join(sorted(name for name in imported if is_host_package(name) and name not in declared))
    fault = say(
        "imports {unlisted} without listing it in peerDependencies, which fails when installed with link:",
        unlisted=unlisted,
    )
    fine = say("every host package that it imports is listed")
    yield judged("peers", unlisted and fault, fine, "fail" if is_linked else "warn")
    provided = {name for source in sources for name in source.provides}
    taken = ", ".join(sorted(provided & offered))
    fault = say("another plugin also provides {taken}; only one activates", taken=taken)
    yield judged("provides", taken and fault, say("no service of it has a rival"))
    mains = [source for source in sources if source.path in {entry.resolve() for entry in entries}]
    yield from _startup("host", package, mains, provided | offered)


def check_client(package: Package) -> Iterator[Finding]:
    if package.field("dsh", "client") is None:
        if package.field("exports", "./client") is not None:
            unused = say("./client is exported, but without dsh.client nothing loads it")
            yield Finding("warn", "client", unused)
        return
    platform = package.text("dsh", "client", "platform")
    fault = say('dsh.client.platform is "{platform}", so nothing is shown', platform=platform)
    yield judged("client-platform", None if platform == "web" else fault, "web")
    path = package.export("./client") if package.field("exports") else None
    if not path or not path.is_file():
        yield Finding("fail", "client", say("./client is missing, so DSH will not start"))
        return
    yield Finding("ok", "client", path.name)
    source = Source(path)
    if source.is_module:
        fault = say("{name} is an ES module (import/export), which takes down the whole web UI", name=path.name)
        yield Finding("fail", "client-syntax", fault)
    else:
        yield from _syntax("client-syntax", [source], "script")
    yield _client_id(package, source)
    yield from _startup("client", package, [source], set(source.provides))
    unknown = ", ".join(name for name in source.slots if name not in SLOTS)
    fault = say("DSH 0.2.1 has no slot {unknown}, so nothing is shown there", unknown=unknown)
    fine = say("every slot that it names exists")
    yield judged("slots", unknown and fault, fine, "warn" if _builds_on_others(package) else "fail")


def _client_id(package: Package, source: Source) -> Finding:
    found = source.loader_id
    if not source.registers:
        return Finding("fail", "client-id", say("it never calls __ModuleLoader__.load"))
    if found is None:
        return Finding("warn", "client-id", say("not checked: the id is computed"))
    fault = say('the id "{found}" is not the package name, which takes down the whole web UI', found=found)
    return judged("client-id", None if found == package.name else fault, found)


def _syntax(name: str, sources: Sequence[Source], kind: str) -> Iterator[Finding]:
    try:
        errors = "; ".join(filter(None, (source.syntax_error(kind) for source in sources)))
    except FileNotFoundError:
        yield Finding("warn", name, say("not checked: no working Node on PATH"))
    else:
        if sources:
            yield judged(name, errors, say("Node compiles it"))


def _builds_on_others(package: Package) -> bool:
    """Then a name that DSH does not have may be another plugin's."""
    others = package.table("peerDependencies") | package.table("dependencies")
    return any("dsh" in name and not is_host_package(name) for name in others)


def _startup(half: str, package: Package, sources: Sequence[Source], provided: set[str]) -> Iterator[Finding]:
    throws = any(source.apply_always_throws for source in sources)
    fault = say("apply always throws")
    yield judged(f"{half}-apply", fault if throws else None, say("no unconditional throw"))
    wanted = {name.partition(".")[0] for source in sources for name in source.injects}
    unknown = ", ".join(sorted(wanted - SERVICES - provided))
    fault = say(
        "injects {unknown}, which DSH 0.2.1 does not provide; it cannot start unless another plugin does",
        unknown=unknown,
    )
    fine = say("every service that it injects is known")
    yield judged(f"{half}-inject", unknown and fault, fine, "warn" if _builds_on_others(package) else "fail")
