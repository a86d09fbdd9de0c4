"""Made-up runs with the awkward shape of real ones: cases differ, measures move together, tokens have heavy tails."""

from collections import Counter

import numpy as np

from dsh_health.compare.judge import Observation, judge

DIFFERENT = ("improved", "regressed", "mixed")


def runs(random, pass_rates, sizes, repeats, *, paired=True, loop_rate=0.1, token_factor=1.0):
    """`repeats` runs of each case. `sizes` is each case's typical number of tokens."""
    case = np.repeat(np.arange(len(sizes)), repeats)
    passed = random.random(len(case)) < np.asarray(pass_rates)[case]
    looped = random.random(len(case)) < loop_rate
    score = np.where(looped, random.integers(20, 70, len(case)), 100 - 10 * (random.random(len(case)) < 0.2))
    tokens = np.asarray(sizes)[case] * (1 + random.pareto(1.1, len(case))) * np.where(looped, 4, 1) * token_factor
    cost = tokens * 2e-8 * random.lognormal(0, 0.4, len(case))
    time = tokens**0.5 * random.lognormal(0, 0.5, len(case))
    columns = {"score": score, "loops": looped, "tokens": tokens, "cost": cost, "time": time}
    columns |= {"pass_rate": passed} if paired else {}
    rows = np.column_stack(list(columns.values())).tolist()
    return [
        Observation(f"case-{number}" if paired else None, dict(zip(columns, row, strict=True)))
        for number, row in zip(case, rows, strict=True)
    ]


def case_sizes(random, cases):
    return random.lognormal(12, 1.3, cases)


def verdicts(experiment, times, seed=0):
    """How often each verdict comes out of `experiment(random) -> (before, after)`, as shares."""
    random = np.random.default_rng(seed)
    counts = Counter(judge(*experiment(random)).verdict for _ in range(times))
    return Counter({verdict: count / times for verdict, count in counts.items()})


def identical_cases(cases, before, after):
    def experiment(random):
        rates, sizes = random.beta(0.7, 0.7, cases), case_sizes(random, cases)
        return runs(random, rates, sizes, before), runs(random, rates, sizes, after)

    return experiment


def identical_unpaired(before, after):
    return lambda random: [runs(random, [1] * n, case_sizes(random, n), 1, paired=False) for n in (before, after)]


def change(before, after, token_factor, repeats=5):
    """Each case's pass rate before and after, while the tokens change too."""

    def experiment(random):
        sizes = case_sizes(random, len(before))
        return runs(random, before, sizes, repeats), runs(random, after, sizes, repeats, token_factor=token_factor)

    return experiment


IDENTICAL = {
    "20 cases, 5 repeats": identical_cases(20, 5, 5),
    "2 cases, 5 repeats": identical_cases(2, 5, 5),
    "10 cases, 2 repeats against 8": identical_cases(10, 2, 8),
    "unpaired, 60 against 60": identical_unpaired(60, 60),
    "unpaired, 12 against 150": identical_unpaired(12, 150),
}
GAINS = {
    "20 cases from 50% to 80%": change([0.5] * 20, [0.8] * 20, 1),
    "6 of 20 cases from failing to passing": change([0] * 6 + [0.5] * 14, [1] * 6 + [0.5] * 14, 1),
    "1 case from failing to passing, ten times the tokens": change([0], [1], 10),
    "20 cases from 50% to 80%, twice the tokens": change([0.5] * 20, [0.8] * 20, 2),
    "20 cases that pass, half the tokens": change([1] * 20, [1] * 20, 0.5),
}
GIVING_UP = {
    "1 case from passing to failing, a tenth of the tokens": change([1], [0], 0.1),
    "37 cases from 81% to 72%, a quarter fewer tokens": change([0.81] * 37, [0.72] * 37, 0.75),
    "4 cases from 80% to 60%, a quarter of the tokens": change([0.8] * 4, [0.6] * 4, 0.25),
}
SOLVING = {"20 cases from 50% to 65%, twice the tokens": change([0.5] * 20, [0.65] * 20, 2)}
WASTE = {
    "20 cases that pass, twice the tokens": change([1] * 20, [1] * 20, 2),
    "20 cases at 50%, twice the tokens": change([0.5] * 20, [0.5] * 20, 2),
}

if __name__ == "__main__":  # the figures in docs/before-after.md
    for name, experiment in (IDENTICAL | GAINS | GIVING_UP | SOLVING | WASTE).items():
        shares = verdicts(experiment, 2000)
        print(name, *(f"{verdict} {shares[verdict]:.1%}" for verdict in DIFFERENT), sep=" | ", flush=True)
