"""What a scan knows of each call."""

import pytest

from dsh_health._decoder import Outcome, Trait
from dsh_health.stores import discover
from dsh_health.stores.decoding import decode
from dsh_health.tables import Tables
from fixtures.writer import Call, Session, bash, edit, failed, read, write
from tests.support.analysis import stored


class Facts:
    def __init__(self, *calls):
        self.tables = Tables(decode(discover([stored(Session().run(*calls).reply())]).logs).columns)
        self.calls = self.tables.calls

    def have(self, trait):
        return self.calls.has(trait).tolist()

    def texts(self, column):
        return [self.tables.text(number) for number in getattr(self.calls, column).tolist()]


def pwsh(command):
    return Call("pwsh", {"command": command}, "done")


def shell_output(text):
    return Call("bash", {"command": "./go"}, text)


# The calls that have a trait, and their lookalikes
TRAITS = {
    "EDITS": (
        ["sed -i s/a/b/ a && echo ok", "cat > a <<E\nx\nE", pwsh("Set-Content a 1"), Call("write_fix", {"x": 1}, "")],
        ["sed s/a/b/ a", "make > log", "echo 'a > b'", Call("post", {"channel": "c", "content": "hi"}, "sent")],
    ),
    "CHANGES": (["rm a", "git checkout main", "python -m pip install x", "find . -delete"], ["rm --help", "ls > log"]),
    "ONLY_LOOKS": (["cd a && git diff | head", "curl -s x", read("a")], ["ls; ./go", "ls > a", "curl -d a x", ""]),
    "DOES_NOTHING": (["echo probe 1", ":", pwsh("Write-Output 'x'")], ["echo $A", "echo a > b", "echo `ls`", ""]),
    "CHECKS": (
        ["uv run pytest -q | tail", "npm run test:unit", "cargo test", "./run_tests.sh", "make ci"],
        ["make -n ci", "pip install pytest", "npm install build-x", "echo pytest", "cat test_a.py", "npm start"],
    ),
    "KILLS": (
        ["lsof -t -i:80 | xargs kill -9", pwsh("taskkill /F /IM node.exe"), pwsh("ps node | Stop-Process"), "reboot"],
        ["kill -0 12", "grep kill a", "git commit -m 'kill it'"],
    ),
    "WAITS": (["sleep 5; ls", "./up; sleep 5", pwsh("Start-Sleep 5")], ["echo sleep 5", "while a; do sleep 1; done"]),
    "MAY_BLOCK": (["tail -f a", "kubectl wait x", "./wait-for-db.sh", "tsc --watch"], ["grep wait a", "tail a"]),
    "WRITES_CODE": (
        [write("a.py", ""), edit("src\\A.TS", "a", "b"), "echo x >> a.rs"],
        [write("a.md", ""), write("/tmp/a.py", ""), "cd /tmp && echo x > a.py", "cat a.py"],
    ),
    "ESCALATES": ([Call("bash", {"command": "ls", "sandbox_permissions": "danger-full-access"}, "")], ["ls"]),
    "IN_BACKGROUND": ([shell_output("[still running after 9ms; moved to background job b]\nIt goes on.")], ["a"]),
    "SAYS_FAILED": ([bash("t | tail", "1 failed, 8 passed")], [bash("t", "8 passed; 0 failed"), bash("t", "9 passed")]),
    "ANSWERS_NO": (
        [bash("grep a b", exit=1), bash("./go >a && diff a b", "< 1", exit=1), bash("grep -c a b", "0", exit=1)],
        [
            bash("grep a b", exit=2),
            bash("./go && grep a b", "KeyError: 1", exit=1),
            bash("go 'a | grep b'", "x", exit=1),
        ],
    ),
    "SANDBOX_DENIED": (
        [
            shell_output("no\n[sandbox: file access denied under read-only mode]\n[sandbox: hint]\n[exit code: 1]"),
            Call("job_output", {}, "[status: completed, exit code: 1; [sandbox: file access denied under a mode]]"),
            failed("write", {"file_path": "/a", "content": ""}, "denied", "FS_SANDBOX_DENIED"),
        ],
        [Call("grep", {"pattern": "a"}, "[sandbox: file access denied under read-only mode]")],
    ),
}


@pytest.mark.parametrize("name", TRAITS)
def test_a_trait_is_told_from_its_lookalikes(name):
    having, lacking = TRAITS[name]
    facts = Facts(*(bash(call, "done") if isinstance(call, str) else call for call in having + lacking))
    assert facts.have(Trait[name]) == [True] * len(having) + [False] * len(lacking)


def test_only_a_test_that_was_there_before_counts_as_changed():
    overwritten = "<path>a</path>\n<type>file</type>\n<content>\nUpdated file\n</content>"
    facts = Facts(
        bash("cat > tests/test_new.py <<E\nE"),
        edit("/p/tests/test_new.py", "a", "b"),
        edit("src/a.py", "a", "b"),
        bash("rm test_*.py"),
        bash("sed -i s/a/b/ tests/test_old.py"),
        bash("rm src/cart.spec.ts"),
        Call("write", {"file_path": "a_test.go", "content": ""}, overwritten),
    )
    assert facts.have(Trait.CHANGES_TEST) == [False] * 4 + [True] * 3


def test_a_pause_is_what_really_sleeps():
    facts = Facts(
        *map(bash, ["sleep 2m; sleep 0.5", "git commit -m 'sleep 30'", "python -c 'time.sleep(7)'"]),
        bash("cat > a.py <<E\ntime.sleep(7)\nE"),
        pwsh("Start-Sleep -Milliseconds 250"),
    )
    assert facts.calls.pause.tolist() == [120_500, 0, 7000, 0, 250]


def test_the_key_holds_only_what_changes_the_effect():
    same = [
        bash("ls -l a|wc"),
        bash(" ls   -l a | wc # again\n"),
        Call("bash", {"command": "ls -l a|wc", "timeoutMs": 9}),
    ]
    others = [
        "ls -l a;wc",
        "ls '-l a'|wc",
        "ls -l  'a '|wc",
        "cat <<E\na\nE",
        "cat <<E\n a\nE",
        "a >b",
        "a >>b",
        "a 2>b",
    ]
    others += ["a b", "a\nb"]
    keys = Facts(*same, *map(bash, others)).calls.key.tolist()
    assert (len(set(keys[:3])), len(set(keys))) == (1, 1 + len(others))


def test_a_result_is_the_same_without_counters_and_spill_files():
    def spilled(n, verdict):
        lines = "line\n" * (9000 - n)
        return shell_output(
            f"{lines}{verdict}\n\n[output truncated; full output: /t/{'x' * n}.log]\n[exit code: 2]"
            f"\n\n(Omitted {n} bytes. Full formatted result stored at: /t/{'y' * n}.txt. Use read.)"
        )

    tries = [bash("./go", f"refused (attempt {n})", exit=1) for n in (9, 10)]
    facts = Facts(*tries, spilled(1, "FAILED a"), spilled(2, "FAILED a"), spilled(3, "FAILED b"))
    first, second, third, fourth, fifth = facts.calls.result.tolist()
    assert (first == second, third == fourth, fourth == fifth, facts.texts("failure")[2]) == (
        True,
        True,
        False,
        "FAILED a",
    )


def test_results_of_different_calls_can_be_compared():
    results = Facts(bash("grep a", "x"), bash("grep b", "x"), bash("grep c", "y"), bash("ls", "long")).calls.result
    assert (results[0] == results[1], len(set(results.tolist()))) == (True, 3)


@pytest.mark.parametrize(
    ("text", "failure"),
    [
        ("cat: a: No such file or directory\n---\n[exit code: 1]", "cat: a: No such file or directory"),
        ("a.txt\n--- next ---\n[exit code: 1]", None),
        ("a.c:3: error: no type\n  3 | x\nmake: *** [all] Error 1\n[exit code: 2]", "a.c:3: error: no type"),
        ("FAILED t.py::a\n=== 1 failed ===\n[exit code: 1]", "FAILED t.py::a"),
        ("KeyError: 1\n" + "  at a long frame of a trace, far below\n" * 12 + "}\n[exit code: 1]", "KeyError: 1"),
        ("ALL TESTS PASSED\n[exit code: 1]", None),
        ("wrong password\n[exit code: 1]", "wrong password"),
        ("/bin/sh: 1: xxd: not found\n" + "more\n" * 900, "/bin/sh: 1: xxd: not found"),
        ("zsh: command not found: rg\nok", "zsh: command not found: rg"),
        ("/bin/python3: No module named pip\nok", "/bin/python3: No module named pip"),
        ("'ls' is not recognized as an internal\r\nok", "'ls' is not recognized as an internal"),
        ("rg : 无法将“rg”项识别为 cmdlet\r\nok", "rg : 无法将“rg”项识别为 cmdlet"),
        ('Error: page not found\nprint("command not found")\nKeyError: 1', None),
    ],
)
def test_the_failure_is_the_line_that_says_what_failed(text, failure):
    assert Facts(shell_output(text)).texts("failure") == [failure]


def test_everything_missing_is_listed_once_and_only_for_a_shell():
    lines = ["sh: 1: file: not found", "sh: 2: xxd: not found", "ModuleNotFoundError: No module named 'a'"]
    text = "\n".join(lines * 3)
    assert Facts(shell_output(text), Call("grep", {"pattern": "a"}, text)).texts("missing") == ["\n".join(lines), None]


def test_a_call_is_named_by_its_most_telling_argument():
    facts = Facts(
        Call("fix", '{"project": "Closure", "changes": [{"line": 4}], "api_key": "%s"}' % ("k" * 40), ""),
        Call("grep", {"path": "some/long/path", "pattern": "a"}, ""),
    )
    assert facts.texts("subject") == ['[{"line": 4}]', "a"]


def test_a_read_has_its_range():
    arguments = [{}, {"offset": 11, "limit": 5}, {"command": "view", "view_range": [3, 9]}]
    calls = Facts(*(Call("read", {"path": "a"} | each, "") for each in arguments), bash("ls")).calls
    assert (calls.first_line.tolist(), calls.last_line.tolist()) == ([1, 11, 3, -1], [2000, 15, 9, -1])


def test_a_refused_plan_is_no_error():
    calls = Facts(failed("exit_plan_mode", {"plan": "a"}, "The user chose to keep planning")).calls
    assert (calls.outcome.tolist(), calls.is_error.tolist()) == ([Outcome.DENIED], [0])


def test_a_command_that_goes_on_as_a_job_times_out_only_if_the_job_is_never_read():
    slow = [shell_output(f"[still running after 9ms; moved to background job {job}]\nIt goes on.") for job in "ab"]
    calls = Facts(*slow, Call("job_output", {"job_id": "a"}, "[status: running]")).calls
    assert calls.outcome.tolist() == [Outcome.OK, Outcome.TIMEOUT, Outcome.OK]
