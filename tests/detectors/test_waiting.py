"""Where waiting and checking end, and a loop begins."""

import pytest

from fixtures.writer import Call, Session, bash, edit, todo
from tests.support.analysis import alarms, diagnose
from tests.support.lookalikes import NO_NEWS, fix
from tests.support.loops import ANY, CYCLE, REPEAT, WORDS, perform, pytest_fails, times

HEALTHY = {
    "several looks after each pause": [bash("sleep 30"), bash("tail log", "Linking"), bash("pgrep cc", "412")] * 8,
    "a pause that prints": [bash("sleep 30; echo awake", "awake", ms=30_000), bash("tail log", "Linking")] * 8,
    "parallel polls": [(bash("sleep 25; tail a", "a", ms=25_000), bash("tail b", "b"), bash("tail c", "c"))] * 7,
    "a job and two looks": [NO_NEWS, bash("tail -1 train.log", "epoch 1"), bash("nvidia-smi", "99%")] * 7,
    "looking after each answer": [Call("ask_user_question", {"questions": ["Now?"]}, "Yes", ms=60_000), bash("adb")]
    * 6,
    "a terminal that is read apart": times(
        10, lambda n: [Call("terminal_send", {"text": "next"}, "sent"), Call("terminal_read", {}, f"line {n}")]
    ),
    "green tests after each scripted edit": times(
        8, lambda n: [bash(f"python patch.py {WORDS[n]}", "patched"), bash("pytest -q", "40 passed")]
    ),
    "nothing left after each edit": times(8, lambda n: [fix(n), bash("grep -rn TODO src", exit=1)]),
    "counts of zero": times(8, lambda n: bash(f"grep -c deprecated src/{WORDS[n]}.py", "0", exit=1)),
}
LOOPS = {
    "only two plans": (CYCLE, [todo("Fix the cart"), todo("Fix the tax")] * 8),
    "polling a job that has ended": (
        REPEAT,
        [Call("job_output", {"job_id": "j1"}, "(no new output)\n[status: completed, exit code: 1]")] * 9,
    ),
    "a restart and the same failure after every edit": (
        ANY,
        times(7, lambda n: [edit("a.py", WORDS[n], "x"), bash("./up; sleep 9", "up"), pytest_fails("test_sum", n)]),
    ),
}


@pytest.mark.parametrize("name", HEALTHY)
def test_it_is_no_loop(name):
    assert alarms(diagnose(perform(Session(), HEALTHY[name]).reply())) == []


@pytest.mark.parametrize("name", LOOPS)
def test_it_is_a_loop(name):
    kinds, calls = LOOPS[name]
    (kind,) = alarms(diagnose(perform(Session(), calls).reply()))
    assert kind in kinds
