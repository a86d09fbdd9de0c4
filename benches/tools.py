"""The commands that are timed: ours, the floors and the peers."""

import importlib.util
import json
import subprocess
import sys
from pathlib import Path

from benches.timing import Command, can_go_offline, environment, script
from dsh_health.stores import discover
from dsh_health.stores.decoding import decode

QUERIES = ("errors", "cost", "setups")
PROJECT_QUERIES = ("compare", "verdict-check")
TOOLS = ("ours", "ours-cached", "floor", "duckdb", "tokscale", "tokscale-cached", "agentsview", "grep", "show")
TOOLS += tuple(query + cache for query in (*QUERIES, *PROJECT_QUERIES) for cache in ("", "-cached"))
BUCKETS = ("input", "cache_read", "output")
BASELINES = Path(__file__).with_name("baselines.py")


def _our_tokens(output):
    printed = json.loads(output)
    return tuple(sum(session["tokens"][key] for session in printed.get("sessions", [printed])) for key in BUCKETS)


def _tokscale_tokens(output):
    entries = json.loads(output)["entries"]
    fields = (["input"], ["cacheRead"], ["output", "reasoning"])
    return tuple(sum(entry[key] for entry in entries for key in keys) for keys in fields)


def _agentsview_tokens(output):
    return tuple(json.loads(output)["totals"][key] for key in ("inputTokens", "cacheReadTokens", "outputTokens"))


def _ours(home, logs):
    ours, options = script("dsh-health"), ["--root", home, "--format", "json"]
    if len(logs) == 1:
        report = [ours, "report", logs[0].path, "--fail-under", "0", "--no-cache", *options]
        deep = decode(logs).columns.column("sessions", "last_seq")[0] * 9 // 10
        show = [ours, "show", logs[0].path, "--seq", f"{deep}..{deep + 20}", "--no-cache", *options]
        return {"ours": Command(report, tokens=_our_tokens), "show": Command(show)}
    return {
        "ours": Command([ours, "scan", "--no-cache", *options], tokens=_our_tokens),
        "ours-cached": Command([ours, "scan", *options], tokens=_our_tokens, keeps_home=True),
        "grep": Command([ours, "grep", "Segmentation", *options], may_exit=1),
        **{query: Command([ours, query, "--no-cache", *options]) for query in QUERIES},
        **{f"{query}-cached": Command([ours, query, *options], keeps_home=True) for query in QUERIES},
    }


def _in_project(home, scratch):
    verdict, shop = script("verdict"), home / "shop"
    subprocess.run(
        [verdict, "learn", "never run `git push`"], cwd=shop, env=environment(scratch), capture_output=True, check=True
    )
    uncached = {
        "compare": Command(
            [script("dsh-health"), "compare", home / "before", home / "after", "--format", "json"], may_exit=2
        ),
        "verdict-check": Command(
            [verdict, "check", "--since", "2020-01-01", "--root", home, "--format", "json"], cwd=shop
        ),
    }
    return uncached | {f"{name}-cached": command._replace(keeps_home=True) for name, command in uncached.items()}


def _peers(home):
    """Those on PATH. They fetch prices and send telemetry by default, so they run only where they can be cut off."""
    peers, env = {}, {"DSH_HOME": str(home)}
    if tokscale := script("tokscale"):
        argv = [tokscale, "--json", "-c", "dsh", "--no-spinner", "--group-by", "session,model"]
        peers["tokscale"] = Command(argv, env | {"TOKSCALE_PRICING_CACHE_ONLY": "1"}, _tokscale_tokens, offline=True)
        peers["tokscale-cached"] = peers["tokscale"]._replace(keeps_home=True)
    if agentsview := script("agentsview"):
        env |= {
            "AGENTSVIEW_TELEMETRY_ENABLED": "0",
            "AGENTSVIEW_DISABLE_UPDATE_CHECK": "1",
            "AGENTSVIEW_NO_DAEMON": "1",
        }
        usage = [agentsview, "usage", "daily", "--json", "--all", "--offline", "--no-sync"]
        peers["agentsview"] = Command([agentsview, "sync"], env, _agentsview_tokens, offline=True, then=usage)
    return peers if can_go_offline() else {}


def commands_for(home, scratch):
    """Every tool that can read all that is below `home`, and the logs."""
    logs, listing = discover([home]).logs, scratch / "files.txt"
    listing.write_text("\n".join(sorted({log.path for log in logs})), "utf-8")
    commands = _ours(home, logs)
    if (home / "shop").is_dir():
        commands |= _in_project(home, scratch)
    elif all(log.kind == "sqlite" for log in logs):
        commands["floor"] = Command([sys.executable, "-I", BASELINES, "fetch", listing])
    elif all(log.path.endswith(".zstd") for log in logs):
        commands["floor"] = Command([sys.executable, "-I", BASELINES, "decompress", listing])
        if importlib.util.find_spec("duckdb"):
            argv = [sys.executable, "-I", BASELINES, "duckdb", listing]
            commands["duckdb"] = Command(
                argv, tokens=lambda output: tuple(json.loads(output)), offline=can_go_offline()
            )
        if len(logs) > 1 and (home / "sessions").is_dir():
            commands |= _peers(home)
    return commands, logs


def start_up_commands(small_home, scratch):
    project, verdict = scratch / "project", script("verdict")
    (project / "docs").mkdir(parents=True)
    for number in range(50):
        (project / "docs" / f"page{number}.md").write_text(f"# Page {number}\n")
        rule = f"always keep docs/page{number}.md" if number % 2 else f"never create the file scratch{number}.txt"
        learned = subprocess.check_output([verdict, "learn", rule], cwd=project, env=environment(scratch))
        if b"promoted" not in learned:
            sys.exit(f"verdict found no check for the rule {rule!r}")
    return {
        "python": Command([sys.executable, "-c", "pass"]),
        "help": Command([script("dsh-health"), "--help"]),
        "verdict-check": Command([verdict, "check"], cwd=project),
        "imports": Command([sys.executable, "-c", "import numpy, pyarrow"]),
        "small-report": _ours(small_home, discover([small_home]).logs)["ours"],
    }
