"""Groups past sessions by the setup that their logs record."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from operator import itemgetter
from pathlib import Path
from statistics import fmean, median
from typing import TYPE_CHECKING, NamedTuple, TypedDict

from dsh_health import __version__
from dsh_health.base.errors import HealthError
from dsh_health.base.files import write_atomic
from dsh_health.base.masking import mask
from dsh_health.base.settings import Settings
from dsh_health.compare.changes import setup_changes
from dsh_health.compare.result import Change, Fingerprint
from dsh_health.compare.runs import Family, Tariff, began, family_looped, family_score, family_tokens
from dsh_health.scanning.cache import cache_folder
from dsh_health.stores.log import log_of
from dsh_health.summary import Summary, Unreadable

if TYPE_CHECKING:  # it loads numpy
    from dsh_health.queries.activity import Setup


class Group(NamedTuple):
    id: str
    setup: Fingerprint
    runs: list[Family]  # oldest first


class SetupProfile(TypedDict):
    id: str
    setup: Fingerprint
    sessions: list[str]  # ids, oldest first, without subagents
    projects: list[str]
    first_at: str | None
    last_at: str | None
    mean_score: float
    looped: int
    median_tokens: float
    median_cost: float | None  # at today's off-peak prices
    cost_estimated: bool
    previous: str | None  # the setup that was in use before it in the same project
    changes: list[Change]  # since `previous`


def group_by_setup(runs: Sequence[Family], settings: Settings, *, cache: bool) -> tuple[list[Group], list[Unreadable]]:
    """Groups in order of first use. A subagent belongs to the setup of the session that started it."""
    setups, unreadable = _setups_by_digest([run[0] for run in runs], settings, cache)
    names = {d: hashlib.sha256(json.dumps(s, sort_keys=True).encode()).hexdigest()[:8] for d, s in setups.items()}
    groups = {name: Group(name, setups[digest], []) for digest, name in names.items()}
    for run in sorted(runs, key=lambda run: began(run[0])):
        if name := names.get(run[0]["setup_digest"]):
            groups[name].runs.append(run)
    return sorted((g for g in groups.values() if g.runs), key=lambda group: began(group.runs[0][0])), unreadable


def _setups_by_digest(
    sessions: Sequence[Summary], settings: Settings, cache: bool
) -> tuple[dict[int, Fingerprint], list[Unreadable]]:
    """Only the shortest log with each digest is read, and only if the cache does not know it."""
    waiting: defaultdict[int, list[Summary]] = defaultdict(list)
    for session in sorted(sessions, key=itemgetter("events"), reverse=True):
        waiting[session["setup_digest"]].append(session)
    setups = {digest: setup for digest in waiting if cache and (setup := _remembered(digest))}
    unreadable: list[Unreadable] = []
    while logs := [log_of(alike.pop()) for digest, alike in waiting.items() if alike and digest not in setups]:
        from dsh_health.queries.activity import read_activity

        activities, failures = read_activity(logs, settings, calls=False)
        unreadable += failures
        for activity in activities:
            digest = activity.summary["setup_digest"]
            setups[digest] = _fingerprint(activity.setup)
            if cache:
                with suppress(OSError, HealthError):
                    write_atomic(_cache_file(digest), json.dumps(setups[digest]).encode())
    return setups, unreadable


def _cache_file(digest: int) -> Path:
    """Its suffix has the cache clear it away with its own files."""
    return Path(cache_folder(), f"setup-{__version__}-{digest:x}.summaries")


def _remembered(digest: int) -> Fingerprint | None:
    with suppress(OSError, ValueError):
        setup: Fingerprint = json.loads(_cache_file(digest).read_bytes())
        return setup
    return None


def _fingerprint(setup: "Setup") -> Fingerprint:
    agent = {"model": ", ".join(sorted(setup.models)), "effort": setup.effort, "preset": setup.preset}
    return {
        "agent": {name: value for name, value in agent.items() if value},
        "instructions": {mask(path): digest for path, digest in setup.instructions.items()},
        "skills": setup.skills,
        "tools": dict.fromkeys(sorted(setup.tools), ""),
    }


def profiles(groups: Sequence[Group], settings: Settings) -> list[SetupProfile]:
    """What each setup was and how it went, the most recently used first."""
    previous: dict[str, Group | None] = {}
    last_in: dict[str | None, Group] = {}
    history = [(run, group) for group in groups for run in group.runs]
    for run, group in sorted(history, key=lambda pair: began(pair[0][0])):
        previous.setdefault(group.id, last_in.get(run[0]["cwd"]))
        last_in[run[0]["cwd"]] = group
    found = [_profile(group, previous[group.id], Tariff(settings)) for group in groups]
    return sorted(found, key=lambda profile: profile["last_at"] or "", reverse=True)


def _profile(group: Group, previous: Group | None, tariff: Tariff) -> SetupProfile:
    costs = [cost for run in group.runs if (cost := tariff.cost(run)) is not None]
    return SetupProfile(
        id=group.id,
        setup=group.setup,
        sessions=[run[0]["id"] for run in group.runs],
        projects=sorted({cwd for run in group.runs if (cwd := run[0]["cwd"])}),
        first_at=group.runs[0][0]["created_at"],
        last_at=group.runs[-1][0]["created_at"],
        mean_score=fmean(map(family_score, group.runs)),
        looped=sum(map(family_looped, group.runs)),
        median_tokens=median(map(family_tokens, group.runs)),
        median_cost=median(costs) if costs else None,
        cost_estimated=tariff.is_estimated,
        previous=previous.id if previous else None,
        changes=setup_changes(previous.setup, group.setup) if previous else [],
    )
