from dsh_health.base.language import say
from dsh_health.compare.result import Change, Fingerprint


def setup_changes(before: Fingerprint, after: Fingerprint) -> list[Change]:
    """What was added, removed or changed, section by section."""
    changes = []
    for section in before | after:
        old, new = before.get(section, {}), after.get(section, {})
        changes += [
            Change(section=section, name=name, before=old.get(name), after=new.get(name))
            for name in sorted(old | new)
            if old.get(name) != new.get(name)
        ]
    return changes


def describe(change: Change) -> str:
    name, before, after = change["name"], change["before"], change["after"]
    if change["section"] == "agent":  # the one section that holds values, not digests
        return f"{name}: {before or '-'} → {after or '-'}"
    kind = {
        "instructions": say("instructions"),
        "skills": say("skill"),
        "plugins": say("plugin"),
        "tools": say("tool"),
        "config": say("configuration"),
        "cases": say("case"),
        "workspaces": say("workspace of case"),
    }.get(change["section"], change["section"])
    if before is None:
        return say("{kind} {name} added", kind=kind, name=name)
    if after is None:
        return say("{kind} {name} removed", kind=kind, name=name)
    return say("{kind} {name} changed", kind=kind, name=name)
