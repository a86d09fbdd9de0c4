"""Seeded sessions with the proportions of real ones: their tool mix, failure rates, byte shares and compressibility."""

import random
from functools import cache
from itertools import accumulate

from fixtures.writer import Call, Session, bash, edit, failed, read

SYLLABLES = [consonant + vowel for consonant in "bcdfghlmnprstvw" for vowel in ("a", "e", "i", "o", "u", "er", "on")]
LINE_SHAPES = (
    "    {0} = self.{1}({2}, {3}={n})",
    "def {0}_{1}(self, {2}):",
    '        raise ValueError("{0} {1} {2}")',
    "\tif ({0}->{1} != NULL) {{ return {2}[{n}]; }}",
    "src/{0}/{1}.py:{n}: {2} {3}",
    "-rw-r--r-- 1 dev dev {n} Oct 14 12:{m:02} {0}_{1}.txt",
    "2026-10-14T12:{m:02}:07Z INFO {0} {1} took 0.{n}s",
    "tests/test_{0}.py::test_{1}_{2} PASSED [{m}%]",
    "    # {0} {1} {2} {3}",
    "",
)


@cache
def _vocabulary(is_chinese):
    rng = random.Random(1)
    letters = [chr(0x4E00 + 23 * n) for n in range(600)] if is_chinese else SYLLABLES
    return ["".join(rng.choices(letters, k=rng.randint(1, 3 - is_chinese))) for _ in range(3000)]


_ZIPF = list(accumulate(1 / rank**1.25 for rank in range(1, 3001)))


class Workload:
    """Adds steps to a session. `thought` is the mean number of words that the model reasons with in a step."""

    def __init__(self, id, version=4, *, thought=35, **options):
        self.rng, self.thought = random.Random(id), thought
        self.is_chinese = self.rng.random() < 0.2
        tools = [{"name": f"tool_{n}", "description": self.prose(270), "parameters": {}} for n in range(28)]
        self.session = Session(id, version, tools=tools, batch=80, **options)

    def words(self, count, is_chinese=False):
        return self.rng.choices(_vocabulary(is_chinese), cum_weights=_ZIPF, k=count)

    def prose(self, words):
        return ("" if self.is_chinese else " ").join(self.words(words, self.is_chinese)) + "."

    def about(self, mean):
        return round(self.rng.expovariate(1 / mean)) + 1

    def output(self, lines):
        rng, count = self.rng, self.about(lines)
        shapes, words = rng.sample(LINE_SHAPES, 3), self.words(count + 3)
        return "\n".join(
            rng.choice(shapes).format(*words[at : at + 4], n=rng.randrange(999), m=at % 60) for at in range(count)
        )

    def call(self):
        path = "src/{}/{}_{}.py".format(*self.words(3))
        command = f"cd /app && python {path} --{' '.join(self.words(self.about(4)))}"
        kind, luck = self.rng.random(), self.rng.random()
        if kind < 0.70:
            timeout_ms = 60_000 if luck > 0.98 else None
            return bash(command, self.output(8), int(luck < 0.06), timeout_ms=timeout_ms, description=self.prose(4))
        if kind < 0.79:
            return read(path, self.output(30))
        if kind < 0.85:
            return edit(path, self.output(2), self.output(3))
        if kind < 0.87:
            return failed("write", {"file_path": path, "content": self.output(5)}, "read it first", "FS_NOT_OBSERVED")
        return Call("grep", {"pattern": "_".join(self.words(3)), "path": path}, self.output(5))

    def step(self):
        if self.session.steps % 30 == 29:
            self.session.reply(self.prose(80)).prompt(self.prose(30))
        calls = [self.call() for _ in range(self.rng.choice((1, 1, 1, 2, 3)))]
        self.session.step(*calls, reasoning=self.prose(self.about(self.thought)), text=self.prose(6))


def ordinary(id, version=4, *, steps=66, **options):
    """One session in ten ends in a loop, so that findings are worded and priced too."""
    work = Workload(id, version, **options)
    work.session.prompt(work.prose(40)).title(work.prose(5))
    for _ in range(work.rng.randint(steps // 3, steps * 5 // 3)):
        work.step()
    return work.session.run(*[work.call()] * (8 if work.rng.random() < 0.1 else 0)).reply(work.prose(60))


def tiny(id):
    return Session(id).prompt(f"What is in {id}?").run(bash(f"ls {id}", "a.py\nb.py")).reply("Two files.")
