"""The whole before/after comparison of a project, from what is stored. It runs nothing and writes nothing there."""

from collections import defaultdict
from pathlib import Path

from dsh_health.base.language import current_language, say
from dsh_health.base.settings import Settings, load_settings
from dsh_health.compare.comparison import Sample, compare, some
from dsh_health.compare.result import Comparison, Fingerprint
from dsh_health.compare.runs import Family, Run
from dsh_health.verdict import snapshots
from dsh_health.verdict.files import unix_ms
from dsh_health.verdict.snapshots import GuardDiff, Snapshot
from dsh_health.verdict.trials.store import PER_CASE, Manifest, Results, is_judged


def before_after(
    root: Path, before: str = "before", after: str = "after", settings: Settings | None = None
) -> Comparison:
    """Compare the trials and the guards under two labels. With neither, the verdict is "not-enough-data"."""
    settings = settings or load_settings(language=current_language())
    sides = Results(root, before), Results(root, after)
    manifests = [side.manifest() for side in sides]
    shots = [snapshots.load(root, side.label) for side in sides]
    guards = _guards(shots, manifests)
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
            Sample(side.label, setup=shot.get("setup") if shot else None)
            for side, shot in zip(sides, shots, strict=True)
        )
        return compare(old, new, "guards", settings, guards=guards, notes=notes)
    old_cases, new_cases = (manifest["setup"].get("cases", {}) if manifest else {} for manifest in manifests)
    shared = old_cases.keys() & new_cases.keys()
    edited = sorted(case for case in shared if old_cases[case] != new_cases[case])
    if edited:
        notes.append(
            say("Left out, since their task, commands or limits were edited between the runs: ") + some(edited)
        )
    old, new = (
        _sample(side, _setup_for(manifest, shared) if manifest and manifest["setup"] else None, edited, settings, notes)
        for side, manifest in zip(sides, manifests, strict=True)
    )
    return compare(old, new, "trials", settings, guards=guards, notes=notes)


def _guards(shots: list[Snapshot | None], manifests: list[Manifest | None]) -> GuardDiff | None:
    """From the snapshots of `verdict diff LABEL` or from those that the runs took, whichever pair is the newer."""
    old, new = shots
    old_run, new_run = (manifest["guards"] if manifest else None for manifest in manifests)
    if old_run and new_run and not (old and new and unix_ms(new["at"]) > unix_ms(new_run["at"])):
        return snapshots.compare(old_run, new_run)
    if old and new:
        snapshots.require_order(old, new)
        return snapshots.compare(old, new)
    return None


def _setup_for(manifest: Manifest, cases: set[str]) -> Fingerprint:
    """Without the cases that only one side has, which are no change of setup."""
    return {
        section: {name: value for name, value in entries.items() if section not in PER_CASE or name in cases}
        for section, entries in manifest["setup"].items()
    }


def _sample(
    side: Results, setup: Fingerprint | None, edited: list[str], settings: Settings, notes: list[str]
) -> Sample:
    trials = [trial for trial in side.trials() if trial["case"] not in edited]
    logs = _diagnoses(side, settings) if trials else {}
    runs = [
        Run(
            logs.get(side.trial_folder(t["case"], t["number"]).name, t["diagnosis"]),
            t["case"],
            t["outcome"] == "passed",
        )
        for t in filter(is_judged, trials)
    ]
    broken = [trial for trial in trials if trial["outcome"] == "broken"]
    if broken:
        reasons = some(list(dict.fromkeys(trial["reason"] for trial in broken)))
        notes.append(
            say(
                "{label} has {trials:broken trial(s)}, which `verdict run {label}` runs again: ",
                label=side.label,
                trials=len(broken),
            )
            + reasons
        )
    return Sample(side.label, runs, setup, len(broken))


def _diagnoses(side: Results, settings: Settings) -> dict[str, Family]:
    """Each trial's logs, diagnosed anew, so that an upgrade or new thresholds between the runs is no difference."""
    from dsh_health.verdict.trials.diagnosis import diagnose

    by_trial = defaultdict(list)
    for session in diagnose(side.folder, settings, cache=True):
        by_trial[Path(session["path"]).resolve().relative_to(side.folder.resolve()).parts[0]].append(session)
    return by_trial
