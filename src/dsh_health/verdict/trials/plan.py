"""What a run would do and cost. Making a plan spends nothing and stores nothing."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from dsh_health.base.clock import now_ms
from dsh_health.base.settings import Settings
from dsh_health.compare.changes import setup_changes
from dsh_health.compare.result import Change, Fingerprint
from dsh_health.compare.runs import price
from dsh_health.pricing import price_of
from dsh_health.summary import Tokens, total_tokens
from dsh_health.verdict.trials.budget import Spend, total
from dsh_health.verdict.trials.cases import Case
from dsh_health.verdict.trials.fingerprint import combined, digest, project_part
from dsh_health.verdict.trials.harness import Harness
from dsh_health.verdict.trials.store import PER_CASE, Results, Trial, is_judged, labels
from dsh_health.verdict.trials.workspace import Templates

# For a case that has never run: a task of some fifty steps, most of whose prompt is cached.
_TYPICAL = Tokens(input=30_000, cache_read=950_000, cache_write=0, output=20_000)


@dataclass(frozen=True)
class Plan:
    results: Results
    harness: Harness
    templates: dict[str, Path]  # by case
    setup: Fingerprint
    home: Fingerprint  # the part of the setup that is not copied, and so could change during the run
    pending: list[tuple[Case, int]]  # round by round, so that a run that is cut short is still balanced
    kept: list[Trial]  # judged earlier under this label and this setup
    afresh: bool  # earlier results under this label will be set aside
    changes: list[Change]  # since those
    guesses: dict[str, Spend]  # for one trial of each case
    untried: set[str]  # the cases whose guess rests on no earlier trial
    priced: bool

    @property
    def estimate(self) -> Spend:
        return total(self.guesses[case.name] for case, _ in self.pending)

    @property
    def most_tokens(self) -> int:
        return sum(case.token_cap for case, _ in self.pending)


def make_plan(
    results: Results,
    cases: Sequence[Case],
    repeat: int,
    harness: Harness,
    templates: Templates,
    settings: Settings,
    *,
    restart: bool = False,
) -> Plan:
    home = harness.fingerprint()
    per_case = {
        "cases": {case.name: digest(case.definition) for case in cases},
        "workspaces": {case.name: templates.of(case).digest for case in cases},
    }
    setup = combined(home, project_part(templates.guidance), per_case)
    judged = list(filter(is_judged, results.trials()))
    earlier = results.manifest() if judged else None
    # Running more cases, or fewer, changes nothing for those that have run.
    changes = [c for c in setup_changes(earlier["setup"], setup) if _invalidates(c)] if earlier else []
    afresh = bool(earlier and (restart or changes))
    kept = []
    if earlier and not afresh:
        setup, kept = combined(earlier["setup"], setup), judged
    done = {(trial["case"], trial["number"]) for trial in kept}
    everything = (trial for label in labels(results.root) for trial in Results(results.root, label).trials())
    history = _by_case(everything, settings.currency)
    history |= _by_case(kept, settings.currency)  # trials under this very setup are the better guide
    tariff = price_of(harness.provider, harness.model, settings, now_ms())
    cost = price(_TYPICAL, tariff.rates) if tariff else None
    typical = Spend(total_tokens(_TYPICAL), cost, bool(tariff and tariff.is_estimated))
    return Plan(
        results=results,
        harness=harness,
        templates={case.name: templates.of(case).folder for case in cases},
        setup=setup,
        home=home,
        pending=[(case, n) for n in range(1, repeat + 1) for case in cases if (case.name, n) not in done],
        kept=kept,
        afresh=afresh,
        changes=changes,
        guesses={case.name: _guess(case, history[case.name], harness.model, typical) for case in cases},
        untried={case.name for case in cases if not history[case.name]},
        priced=tariff is not None,
    )


def _invalidates(change: Change) -> bool:
    return change["section"] not in PER_CASE or None not in (change["before"], change["after"])


def _by_case(trials: Iterable[Trial], currency: str) -> dict[str, list[Trial]]:
    found = defaultdict(list)
    for trial in filter(is_judged, trials):
        found[trial["case"]].append(trial if trial["currency"] == currency else {**trial, "cost": None})
    return found


def _guess(case: Case, trials: Sequence[Trial], model: str, typical: Spend) -> Spend:
    """Earlier trials give the tokens. They give the cost too, if they ran on this model."""
    tokens = min(case.token_cap, sum(trial["tokens"] for trial in trials) / len(trials) if trials else typical.tokens)
    alike = total(Spend(t["tokens"], t["cost"]) for t in trials if any(model in s["models"] for s in t["diagnosis"]))
    basis = alike if alike.tokens and alike.cost and typical.cost else typical
    return Spend(tokens, None if basis.cost is None else basis.cost * tokens / basis.tokens, typical.is_estimated)
