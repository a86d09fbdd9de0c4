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
        "instructions": say("instructions", "指令"),
        "skills": say("skill", "技能"),
        "plugins": say("plugin", "插件"),
        "tools": say("tool", "工具"),
        "config": say("configuration", "配置项"),
        "cases": say("case", "用例"),
        "workspaces": say("workspace of case", "用例工作区"),
    }.get(change["section"], change["section"])
    if before is None:
        return say(f"{kind} {name} added", f"新增{kind} {name}")
    if after is None:
        return say(f"{kind} {name} removed", f"删除{kind} {name}")
    return say(f"{kind} {name} changed", f"修改{kind} {name}")
