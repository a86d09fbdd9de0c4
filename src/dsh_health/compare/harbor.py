"""The results of a job of Harbor, the harness of Terminal-Bench: a folder for each trial, with its `result.json`."""

import json
from pathlib import Path, PurePosixPath
from typing import Any

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.compare.outcomes import ReportedRun

_Object = dict[str, Any]


def read_job(folder: Path) -> list[ReportedRun]:
    """Of a job, or of all the jobs in a folder. A trial that ended without a reward has failed."""
    trials = _trials_in(folder) or {path: files for job in _folders(folder) for path, files in _trials_in(job).items()}
    if not trials:
        raise HealthError(say("{path} is no Harbor job: no folder in it has a trial's result.json", path=folder))
    # A task may name itself otherwise than its folder, and only a result records that.
    names = {_task(config): result["task_name"] for config, result in trials.values() if result}
    runs = []
    for path, (config, result) in trials.items():
        case = result["task_name"] if result else names.get(_task(config)) or _task(config)
        mishap = _member(result, "exception_info").get("exception_type") if result else say("no result.json")
        passed = _passed(path, result)
        if passed is None and (mishap or not _member(config, "verifier").get("disable")):
            passed = False
        runs.append(ReportedRun(0, str(path.resolve()), str(case), passed, mishap and str(mishap), is_trial=True))
    return runs


def _folders(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_dir())


def _trials_in(job: Path) -> dict[Path, tuple[_Object, _Object]]:
    """Each one's configuration and result. A job's own files have the same names, but name no single task."""
    trials = {}
    for path in _folders(job):
        result = _read(path / "result.json")
        config = _member(result, "config") or _read(path / "config.json")
        if isinstance(result.get("task_name"), str):
            trials[path] = config, result
        elif _task(config):
            trials[path] = config, {}
    return trials


def _read(path: Path) -> _Object:
    """Harbor, when killed, leaves a file missing or empty."""
    try:
        value = json.loads(path.read_bytes().strip() or b"{}")
    except FileNotFoundError:
        return {}
    except (ValueError, RecursionError) as error:
        raise HealthError(f"{path}: {error}") from None
    return value if isinstance(value, dict) else {}


def _member(value: _Object, name: str) -> _Object:
    return member if isinstance(member := value.get(name), dict) else {}


def _task(config: _Object) -> str:
    task = _member(config, "task")
    return str(task.get("name") or PurePosixPath(str(task.get("path") or "").replace("\\", "/")).name)


def _passed(trial: Path, result: _Object) -> bool | None:
    """It takes the full reward, which is the one called `reward`, or else all of them."""
    rewards = _member(_member(result, "verifier_result"), "rewards")
    values = [rewards["reward"]] if "reward" in rewards else list(rewards.values())
    if not all(isinstance(value, int | float) and value <= 1 for value in values):
        raise HealthError(
            say(
                "{path}: its rewards are not on a scale up to 1. Give a table with session, case and passed",
                path=trial / "result.json",
            )
        )
    return min(values) == 1 if values else None
