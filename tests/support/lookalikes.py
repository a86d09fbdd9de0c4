"""Healthy work that repeats itself: each entry is a list of calls."""

from fixtures.writer import Call, bash, edit, failed, read, run_code, todo, write
from tests.support.loops import WORDS, pwsh, pytest_fails, rng, times


def poll(command, waiting, done, count=9, ms=25_000, exit=0, tool="bash"):
    return [*[bash(command, waiting, exit, ms=ms, tool=tool)] * count, bash(command, done, ms=ms, tool=tool)]


def fix(n):
    return edit(f"src/{WORDS[n % 3]}.py", f"old_{WORDS[n]}()", f"new_{WORDS[n]}()")


# Output that differs only in a number, and the number is progress.
PROGRESS = {
    "failures": lambda n: f"{12 - n} failed, {30 + n} passed in 1.{n}2s",
    "percent": lambda n: f"Downloading model.bin {n * 11}%",
    "fraction": lambda n: f"[{n * 40 + 1}/412] Building CXX object",
    "rows": lambda n: f" count\n-------\n {1_200_000 + n * 35_117}",
    "bytes": lambda n: f"-rw-r--r-- 1 dev dev {1_073_741_824 + n * 52_428_800} Oct 14 12:00 dump.sql",
    "size": lambda n: f"{120 + n * 35}M\tbuild",
    "loss": lambda n: f"loss: 0.{9000 - n * 731}",
    "a bare number": lambda n: str(100 + n * 17),
    "chinese": lambda n: f"已处理 {n * 500} 条，剩余 {5000 - n * 500} 条",
    "the middle of long output": lambda n: "setting up\n" * 900 + f"migrated {n} tables\n" + "tearing down\n" * 900,
}
NO_NEWS = Call("job_output", {"job_id": "bash-1", "wait": True}, "(no new output)\n[status: running]", ms=30_000)

LOOKALIKES = {
    **{
        f"progress: {name}": times(9, lambda n, output=output: bash("./status", output(n)))
        for name, output in PROGRESS.items()
    },
    "sleep and tail": poll("sleep 25; tail -n 3 build.log", "Linking...", "Done"),
    "tail and sleep": poll("cd /app && tail -n 3 build.log && sleep 30", "Linking...", "Done"),
    "sleep on its own line": poll("sleep 2m\ncat status", "pending", "ready"),
    "sleep as its own call": [bash("sleep 20", ms=20_000), bash("kubectl get pod web", "web 0/1 Pending")] * 7,
    "start-sleep": poll(
        "Start-Sleep -Seconds 20; Get-Content 日志.txt -Tail 2", "正在编译\r\n", "完成\r\n", tool="pwsh"
    ),
    "windows timeout": poll("timeout /t 20 /nobreak; type log.txt", "working\r\n", "done\r\n", tool="pwsh"),
    "python sleep": poll("python -c \"import time; time.sleep(25); print(open('s').read())\"", "busy", "done"),
    "a server that starts": poll("sleep 5; curl -sf localhost:8080/health", "", "ok", count=5, ms=5000, exit=7),
    "a blocking wait": poll("timeout 60 tail --pid=4242 -f /dev/null; cat state", "running", "finished", ms=60_000),
    "a job": [NO_NEWS] * 15,
    "two jobs": [NO_NEWS, Call("job_output", {"job_id": "bash-2"}, "(no new output)\n[status: running]")] * 8,
    "a job and its list": [NO_NEWS, Call("job_list", {}, "bash-1 running")] * 8,
    "a job and its log": [NO_NEWS, bash("tail -1 train.log", "epoch 1")] * 6,
    "a team": [Call("wait_agent", {}, "timed out", ms=60_000), Call("team_task_list", {}, "1 in progress")] * 7,
    "a very long wait": [NO_NEWS] * 200,
    "asking a person": [Call("ask_user_question", {"questions": ["Next?"]}, "Go on", ms=90_000)] * 6,
    "a debugger": times(12, lambda n: Call("terminal_send", {"sessionId": "t", "text": "next"}, f"{40 + n}\tstep();")),
    "tests after each edit": times(9, lambda n: [fix(n), bash("pytest -q", PROGRESS["failures"](n), exit=1)]),
    "another failure after each edit": times(8, lambda n: [fix(n), pytest_fails(f"test_{WORDS[n]}", n)]),
    "green tests after each edit": times(10, lambda n: [fix(n), bash("pytest -q", f"40 passed in 1.{n}s")]),
    "three checks after each edit": times(
        8,
        lambda n: [fix(n), bash("ruff check", "All checks passed!"), bash("mypy", "Success"), bash("make test", "OK")],
    ),
    "red and green behind a pipe": times(
        12, lambda n: [fix(n), bash("pytest | tail -1", f"{n} failed, 30 passed" if n % 2 else "40 passed")]
    ),
    "output that a refactoring must keep": times(10, lambda n: [fix(n), bash("python demo.py", "total: 42")]),
    "installs that end alike": times(
        9, lambda n: bash(f"pip install {WORDS[n]} 2>&1 | tail -1", "[notice] Update pip")
    ),
    "a build after each shell edit": times(9, lambda n: [bash(f"sed -i s/{WORDS[n]}/x/ a.c"), bash("make -s")]),
    "a commit after each edit": times(
        8, lambda n: [fix(n), bash("git add -A"), bash(f"git commit -qm {WORDS[n]}"), bash("git status -s")]
    ),
    "a script rewritten and run": times(9, lambda n: [write("probe.py", WORDS[n]), bash("python probe.py", WORDS[n])]),
    "tuning for speed": times(8, lambda n: [fix(n), bash("./bench", f"mean {90 - n * 9}.5 ms")]),
    "three tries at one bug": [
        *times(3, lambda n: [fix(n), pytest_fails("test_sum", n)]),
        fix(4),
        bash("pytest", "ok"),
    ],
    "a compiler's next error": times(8, lambda n: [fix(n), bash("cc a.c", f"a.c:{n * 9 + 4}: expected ';'", exit=1)]),
    "one missing module after another": times(
        6,
        lambda n: [
            bash("python app.py", f"No module named '{WORDS[n]}'", exit=1),
            bash(f"pip install {WORDS[n]}", "ok"),
        ],
    ),
    "the same edit in many files": times(12, lambda n: edit(f"src/{WORDS[n]}.py", "import imp", "import importlib")),
    "many edits of one file": times(12, lambda n: edit("a.py", f"def {WORDS[n]}(", f"async def {WORDS[n]}(")),
    "identical files": times(12, lambda n: bash(f"cat packages/{WORDS[n]}/.nvmrc", "20")),
    "silent commands": times(12, lambda n: bash(f"mkdir -p out/{WORDS[n]}")),
    "numbered targets": times(12, lambda n: bash(f"convert page{n}.png page{n}.jpg")),
    "targets named by time": times(9, lambda n: bash(f"gzip logs/2026-10-0{n + 1}T00:00:00.log")),
    "targets named by hash": times(9, lambda n: bash(f"docker rm {rng.getrandbits(48):012x}", "removed")),
    "a sweep": times(10, lambda n: bash(f"python train.py --lr 0.00{n + 1}", f"accuracy 0.{810 + n * 7}")),
    "a sweep of timings": times(8, lambda n: bash(f"./bench --threads {n + 1}", f"{8.4 / (n + 1):.2f}s")),
    "paging": times(12, lambda n: read("big.log", f"entry {n}", offset=n * 200 + 1, limit=200)),
    "searches that find nothing": times(9, lambda n: Call("grep", {"pattern": WORDS[n]}, "No matches found")),
    "grep exits 1": times(9, lambda n: bash(f"grep -rn {WORDS[n]}_v1 src", exit=1)),
    "diff exits 1": times(9, lambda n: bash(f"diff old/{WORDS[n]} new/{WORDS[n]}", f"< {n}\n> {n + 1}", exit=1)),
    "the word error": times(9, lambda n: bash(f"grep -i error {WORDS[n]}.log", f"Error: failed {WORDS[n]}\nTraceback")),
    "bisecting": times(
        8,
        lambda n: [
            bash("./test.sh", "FAIL" * (n % 2), n % 2),
            bash(f"git bisect {('good', 'bad')[n % 2]}", f"{2 ** (8 - n)} left"),
        ],
    ),
    "rebasing": times(
        7, lambda n: [fix(n), bash("git add -u"), bash("git rebase --continue", f"Rebasing ({n + 1}/7)")]
    ),
    "paging a browser": times(
        9, lambda n: [Call("mcp__web__click", {"text": "Next"}, "Clicked"), Call("mcp__web__text", {}, WORDS[n])]
    ),
    "one flaky retry": [*[bash("git fetch", "Connection reset", exit=128)] * 2, bash("git fetch", "Fetched")],
    "quick looks until it is up": poll("docker compose ps", "db starting", "db healthy", count=5, ms=300),
    "quick tries until it is up": poll("curl -f localhost", "Connection refused", "ok", count=4, ms=300, exit=7),
    "two quick looks until it is up": [*[bash("ps", "init"), bash("tail log", "boot")] * 3, bash("ps", "up")],
    "presses, then a look": [
        *[Call("mcp__web__click", {"text": "Next"}, "Clicked")] * 9,
        Call("mcp__web__text", {}, "9"),
    ],
    "keys that move something": [bash("cat pos", "0"), *[bash("xdotool key Right")] * 6, bash("cat pos", "6")],
    "a sweep of addresses": times(9, lambda n: bash(f"curl -f http://shop.test/{WORDS[n]}", "error: 404", exit=22)),
    "a sweep of folders": times(9, lambda n: bash(f"ls /opt/{WORDS[n]}", "ls: No such file or directory", exit=2)),
    "guesses made together": [tuple(read(f"{word}/setup.py", None) for word in WORDS[:5]), *times(9, fix)],
    "probing a linter": [
        *times(6, lambda n: bash(f"pylint --notes={WORDS[n]} t.py", f"{'W0511' * n}\nrated at 0.00/10", exit=4)),
        *times(10, fix),
    ],
    "results read once more": [
        *(results := times(5, lambda n: read(f"out/{WORDS[n]}.csv", WORDS[n]))),
        bash("du -s out", "8"),
        *results,
    ],
    "a fix taken out and put back": [
        *(with_fix := [edit("a.py", "<", "<="), bash("./demo", "right")]),
        *(without := [edit("a.py", "<=", "<"), bash("./demo", "wrong", exit=1)]),
        *with_fix,
        *without,
    ],
    "a stash around each test": times(
        5,
        lambda n: [
            bash("git stash", "Saved"),
            bash(f"pytest {WORDS[n]}", WORDS[n]),
            bash("git stash pop", "Dropped"),
            bash(f"cat {n}.py", str(n)),
        ],
    ),
    "a summary in a few echoes": times(4, lambda n: bash(f"echo '{WORDS[n]} is done'", f"{WORDS[n]} is done")),
    "a few looks back into a file": [
        read("a.py", "all"),
        *times(4, lambda n: read("a.py", "x", offset=n * 9 + 1, limit=5)),
    ],
    "one inline script after each edit": times(
        6, lambda n: [fix(n), bash("cat > t.py <<'EOF'\nimport shop\nEOF\npython t.py", WORDS[n])]
    ),
    "checking twice": [bash("pytest -q", "40 passed")] * 2,
    "asking for access": [
        Call("bash", {"command": "npm i"}, "[sandbox: file access denied under read-only mode]\n[exit code: 1]"),
        Call("bash", {"command": "npm i", "sandbox_permissions": "full"}, "added 9", approval="allowed-once"),
    ],
    "isolated mishaps": [
        failed("edit", {"file_path": "a.py"}, "read it first", "FS_NOT_OBSERVED"),
        *times(10, lambda n: read(f"{WORDS[n]}.py", WORDS[n])),
        bash("npm test", timeout_ms=60_000),
        *times(10, lambda n: bash(f"./check {WORDS[n]}", WORDS[n], exit=int(n == 4))),
    ],
    "a file consulted now and then": times(
        8, lambda n: [read("SPEC.md", "Rules"), fix(n), write(WORDS[n], "x"), todo("Work")]
    ),
    "an old lint error beside good work": times(
        10,
        lambda n: [edit(f"{WORDS[n]}.py", "a", "b"), bash("pytest", "9 passed"), bash("ruff .", "Found 1 error.", 1)],
    ),
    "reading the same error in many logs": times(9, lambda n: bash(f"tail -1 worker{n}.log", "error: disk is full")),
    **{
        f"successes that end in {line}{pipe}": times(
            8, lambda n, line=line, pipe=pipe: bash(f"./load {WORDS[n]}{pipe}", line)
        )
        for line in (
            "converted: 1, failed: 0",
            "ok=3 failed=0",
            "{ error: null }",
            "Error: 0.01",
            "warning: failed to ping",
        )
        for pipe in ("", " | tail -1")
    },
    "a program that reports an error and succeeds": times(
        8, lambda n: bash(f"./try {WORDS[n]}", "ValueError: too long")
    ),
    "a loop in a program": [run_code("for (;;)", *[bash("cat state", "busy")] * 15, bash("cat state", "done"))],
    "pwsh on many targets": times(9, lambda n: pwsh(f"Test-Path D:\\数据\\{'甲乙丙丁戊己庚辛壬'[n]}.csv", "True")),
    "chinese results": times(9, lambda n: bash("python 下一条.py", f"客户：{'赵钱孙李周吴郑王冯'[n]}先生")),
}
