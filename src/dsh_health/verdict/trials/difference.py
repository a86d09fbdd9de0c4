"""The whole before/after comparison of a project, from what is stored. It runs nothing and writes nothing there."""

from collections import defaultdict
from pathlib import Path

from dsh_health.base.configuration import load_settings
from dsh_health.base.language import current_language, say
from dsh_health.base.settings import Settings
from dsh_health.compare.comparison import Sample, compare, some
from dsh_health.compare.result import Comparison, Fingerprint
from dsh_health.compare.runs import Family, Run
from dsh_health.verdict import ledger, snapshots
from dsh_health.verdict.files import unix_ms
from dsh_health.verdict.snapshots import GuardDiff, Snapshot
from dsh_health.verdict.trials.store import PER_CASE, Manifest, Results, Trial, is_judged
from dsh_health.verdict.trials.workspace import project_of


def before_after(
    root: Path, before: str = "before", after: str = "after", settings: Settings | None = None
) -> Comparison:
    """Compare the trials and the guards under two labels. With neither, the verdict is "not-enough-data"."""
    settings = settings or load_settings(language=current_language())
    sides = Results(root, before), Results(root, after)
    manifests = [side.manifest() for side in sides]
    shots = [snapshots.load(root, side.label) for side in sides]
    pair = _snapshot_pair(shots, manifests)
    guards = _guards(root, *pair) if pair else None
    taken = [shot["at"] for shot in pair] if pair else [None, None]
    notes = []
    for side, manifest in zip(sides, manifests, strict=True):
        if not manifest and any(manifests):
            notes.append(say("There are no trials under {label}: run `verdict run {label}`.", label=side.label))
    if not any(manifests) and not guards:
        label = after if shots[0] else before
        notes.append(
            say(
                'Nothing is stored under "{label}": run `verdict run {label}`, or `verdict diff {label}` for guards.',
                label=label,
            )
        )
    if not any(manifests) or (guards and not all(manifests)):
        old, new = (
            Sample(side.label, setup=shot.get("setup") if shot else None, snapshot_at=at)
            for side, shot, at in zip(sides, shots, taken, strict=True)
        )
        return compare(old, new, "guards", settings, guards=guards, notes=notes)
    old_cases, new_cases = (manifest["setup"].get("cases", {}) if manifest else {} for manifest in manifests)
    shared = old_cases.keys() & new_cases.keys()
    edited = sorted(case for case in shared if old_cases[case] != new_cases[case])
    if edited:
        notes.append(
            say("Left out, since their task, commands or limits were edited between the runs: ") + some(edited)
        )
    texts: dict[str, str] = {}
    samples = []
    for side, manifest, at in zip(sides, manifests, taken, strict=True):
        trials = [trial for trial in side.trials() if trial["case"] not in edited]
        setup = _setup_for(manifest, shared) if manifest and manifest["setup"] else None
        runs = _runs(side, list(filter(is_judged, trials)), settings, texts)
        samples.append(Sample(side.label, runs, setup, _broken(side.label, trials, notes), at))
    if unchecked := sum(not run.violated for sample in samples for run in sample.runs) * bool(texts):
        notes.append(say("The rules were not checked on {trials:trial(s)} whose logs are gone.", trials=unchecked))
    if guards:  # the snapshots judged these rules on the user's other sessions
        guards["improved"] = [rule for rule in guards["improved"] if rule not in texts]
    return compare(samples[0], samples[1], "trials", settings, guards=guards, rule_texts=texts, notes=notes)


def _snapshot_pair(shots: list[Snapshot | None], manifests: list[Manifest | None]) -> tuple[Snapshot, Snapshot] | None:
    """Those of `verdict diff LABEL` or those that the runs took, whichever pair is the newer."""
    old, new = shots
    old_run, new_run = (manifest["guards"] if manifest else None for manifest in manifests)
    if old_run and new_run and not (old and new and unix_ms(new["at"]) > unix_ms(new_run["at"])):
        return old_run, new_run
    if old and new:
        snapshots.require_order(old, new)
        return old, new
    return None


def _guards(root: Path, before: Snapshot, after: Snapshot) -> GuardDiff:
    """The npm tool's snapshots hold ids alone, so the ledger gives the texts that they lack."""
    guards = snapshots.compare(before, after)
    guards["texts"] = {key: rule["text"] for key, rule in ledger.load(root)["rules"].items()} | guards["texts"]
    return guards


def _setup_for(manifest: Manifest, cases: set[str]) -> Fingerprint:
    """Without the cases that only one side has, which are no change of setup."""
    return {
        section: {name: value for name, value in entries.items() if section not in PER_CASE or name in cases}
        for section, entries in manifest["setup"].items()
    }


def _runs(side: Results, trials: list[Trial], settings: Settings, texts: dict[str, str]) -> list[Run]:
    """Both sides are held to today's rules about behaviour, whose texts are added to `texts`."""
    if not trials:
        return []
    from dsh_health.stores import discover
    from dsh_health.verdict.behaviour.judge import judge_sessions

    diagnoses, runs = _diagnoses(side, settings), []
    for trial in trials:
        folder = side.trial_folder(trial["case"], trial["number"])
        sessions = diagnoses.get(folder.name, trial["diagnosis"])
        logs = discover([folder]).logs if folder.name in diagnoses else []
        workspace = next((session["cwd"] for session in sessions if not session["subagent"]), None)
        rules = judge_sessions(side.root, logs, project_of(Path(workspace or folder)))
        texts |= {rule["id"]: rule["text"] for rule in rules}
        violated = {rule["id"]: rule["outcome"] == "violated" for rule in rules if logs}
        runs.append(Run(sessions, trial["case"], trial["outcome"] == "passed", violated))
    return runs


def _broken(label: str, trials: list[Trial], notes: list[str]) -> int:
    broken = [trial for trial in trials if trial["outcome"] == "broken"]
    if broken:
        reasons = some(list(dict.fromkeys(trial["reason"] for trial in broken)))
        notes.append(
            say(
                "{label} has {trials:broken trial(s)}, which `verdict run {label}` runs again: ",
                label=label,
                trials=len(broken),
            )
            + reasons
        )
    return len(broken)


def _diagnoses(side: Results, settings: Settings) -> dict[str, Family]:
    """Each trial's logs, diagnosed anew, so that an upgrade or new thresholds between the runs is no difference."""
    from dsh_health.verdict.trials.diagnosis import diagnose

    by_trial = defaultdict(list)
    for session in diagnose(side.folder, settings, cache=True):
        by_trial[Path(session["path"]).resolve().relative_to(side.folder.resolve()).parts[0]].append(session)
    return by_trial
