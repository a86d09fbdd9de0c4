"""Results, in a private folder that git ignores.

.verdict/local/trials/LABEL/run.json         the setup, the cases and the guards
.verdict/local/trials/LABEL/CASE-N/          trial.json, and DSH's logs under sessions/
"""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count, product
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypedDict, cast

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.base.masking import mask
from dsh_health.compare.result import Fingerprint
from dsh_health.summary import Summary
from dsh_health.verdict.files import damaged, now, read_json, write_json
from dsh_health.verdict.project import PRIVATE_FOLDER, private_folder
from dsh_health.verdict.snapshots import Snapshot, check_label
from dsh_health.verdict.trials.budget import Spend

VERSION = 1
KEPT_OUTPUT = 4000
_OLDER_USAGE = {"provider": "", "echoed": 0}  # what an earlier release did not store
PER_CASE = ("cases", "workspaces")  # the sections of a run's fingerprint that have an entry for each case

# "stopped" is a trial cut short, or overtaken by a change of setup. Like a broken one, it is run again.
TrialStatus = Literal["passed", "failed", "broken", "stopped"]


class Manifest(TypedDict):
    version: int
    started_at: str
    setup: Fingerprint  # empty when DSH could not start
    guards: Snapshot | None


class Trial(TypedDict):
    version: int
    case: str
    number: int
    outcome: TrialStatus
    reason: str  # empty when it passed
    output: str  # the end of what the deciding command printed, masked
    finished_at: str
    tokens: int
    cost: float | None  # as billed
    currency: str
    diagnosis: list[Summary]


class Ending(NamedTuple):
    outcome: TrialStatus
    reason: str = ""
    output: str = ""


def is_judged(trial: Trial) -> bool:
    return trial["outcome"] in ("passed", "failed")


def _all_labels(root: Path) -> Path:
    return root / PRIVATE_FOLDER / "trials"


def labels(root: Path) -> list[str]:
    return sorted(path.parent.name for path in _all_labels(root).glob("*/run.json"))


class Results:
    """The trials under one label. Reading creates nothing."""

    def __init__(self, root: Path, label: str) -> None:
        check_label(label)
        self.root, self.label, self.folder = root, label, _all_labels(root) / label

    def manifest(self) -> Manifest | None:
        return cast("Manifest | None", _read(self.folder / "run.json", Manifest.__required_keys__))

    def trials(self) -> list[Trial]:
        found = (_read(path, Trial.__required_keys__) for path in self.folder.glob("*/trial.json"))
        trials = [trial for trial in found if trial]
        for session in (session for trial in trials for session in trial["diagnosis"]):
            session["usage"] = [_OLDER_USAGE | usage for usage in session["usage"]]
        return sorted(cast("list[Trial]", trials), key=lambda trial: (trial["case"], trial["number"]))

    def trial_folder(self, case: str, number: int) -> Path:
        return self.folder / f"{case}-{number}"

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Be the only process that runs trials under this label."""
        from filelock import FileLock, Timeout

        private_folder(self.root)
        try:
            held = FileLock(self.folder.with_name(f".{self.label}.lock")).acquire(blocking=False)
        except Timeout:
            raise HealthError(
                say("another `verdict run {label}` is under way in this project", label=self.label)
            ) from None
        with held:
            yield

    def spare_label(self) -> str:
        """Where these results go when the label is used afresh. They were paid for, so they are never deleted."""
        names = (f"{self.label[:58]}-{number}" for number in count(1))
        return next(name for name in names if not self.folder.with_name(name).exists())

    def begin(self, setup: Fingerprint, guards: Snapshot | None, *, afresh: bool) -> None:
        if not any(map(is_judged, self.trials())):
            shutil.rmtree(self.folder, ignore_errors=True)  # broken trials of another setup must not linger
        elif afresh:
            self.folder.rename(self.folder.with_name(self.spare_label()))
        write_json(self.folder / "run.json", Manifest(version=VERSION, started_at=now(), setup=setup, guards=guards))

    def prepare(self, case: str, number: int) -> Path:
        """An empty folder for a trial's logs, in place of whatever an unfinished attempt left."""
        folder = self.trial_folder(case, number)
        if folder.exists():
            shutil.rmtree(folder)
        (folder / "sessions").mkdir(parents=True)
        return folder / "sessions"

    def save(self, case: str, number: int, ending: Ending, diagnosis: list[Summary], currency: str) -> Trial:
        spend = Spend.of(diagnosis)
        trial = Trial(
            version=VERSION,
            case=case,
            number=number,
            outcome=ending.outcome,
            reason=ending.reason,
            output=mask(ending.output)[-KEPT_OUTPUT:],
            finished_at=now(),
            tokens=round(spend.tokens),
            cost=spend.cost,
            currency=currency,
            diagnosis=diagnosis,
        )
        write_json(self.trial_folder(case, number) / "trial.json", trial)
        return trial

    def save_unstarted(self, cases: Iterable[str], repeat: int, reason: str, currency: str) -> None:
        """Record that DSH could not start, so that a later `verdict diff` fails. Judged trials are left alone."""
        if not any(map(is_judged, self.trials())):
            self.begin({}, None, afresh=False)
            for case, number in product(cases, range(1, repeat + 1)):
                self.save(case, number, Ending("broken", reason), [], currency)


def _read(path: Path, keys: frozenset[str]) -> dict[str, Any] | None:
    document: dict[str, Any] | None = read_json(path)
    if document is not None and (version := document.get("version")) != VERSION:
        raise HealthError(
            say("{path} has version {version!r}, which this release cannot read", path=path, version=version)
        )
    if document is not None and (missing := ", ".join(sorted(keys - document.keys()))):
        raise damaged(path, say("it lacks {missing}", missing=missing))
    return document
