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


def share_different(experiment, times):
    shares = verdicts(experiment, times)
    return sum(shares[verdict] for verdict in DIFFERENT)


def identical_cases(cases, before, after):
    def experiment(random):
        rates, sizes = random.beta(0.7, 0.7, cases), case_sizes(random, cases)
        return runs(random, rates, sizes, before), runs(random, rates, sizes, after)

    return experiment


def identical_unpaired(before, after):
    return lambda random: [runs(random, [1] * n, case_sizes(random, n), 1, paired=False) for n in (before, after)]


def every_case_gains(random):
    sizes = case_sizes(random, 20)
    return runs(random, [0.5] * 20, sizes, 5), runs(random, [0.8] * 20, sizes, 5)


def six_cases_are_fixed(random):
    """The other fourteen are coin tosses, which hides the six as well as anything can."""
    sizes = case_sizes(random, 20)
    return runs(random, [0] * 6 + [0.5] * 14, sizes, 5), runs(random, [1] * 6 + [0.5] * 14, sizes, 5)


IDENTICAL = {
    "20 cases, 5 repeats": identical_cases(20, 5, 5),
    "2 cases, 5 repeats": identical_cases(2, 5, 5),
    "10 cases, 2 repeats against 8": identical_cases(10, 2, 8),
    "unpaired, 60 against 60": identical_unpaired(60, 60),
    "unpaired, 12 against 150": identical_unpaired(12, 150),
}
GAINS = {"every case from 50% to 80%": every_case_gains, "six cases from failing to passing": six_cases_are_fixed}

if __name__ == "__main__":  # the figures in docs/before-after.md
    for name, identical in IDENTICAL.items():
        print(f"identical, {name}: called different {share_different(identical, 2000):.1%}")
    for name, gain in GAINS.items():
        print(f"{name}: called improved {verdicts(gain, 2000)['improved']:.1%}")
