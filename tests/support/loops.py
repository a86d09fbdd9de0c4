"""Repetition without progress, in many guises. Each entry is the kinds that fit, and the calls."""

import random
import uuid

from fixtures.writer import Call, bash, edit, failed, read, run_code, todo, write

REPEAT, CYCLE, DRIFT = {"repeat"}, {"oscillation"}, {"drift"}
ANY = {"repeat", "oscillation", "drift", "stuck"}
WORDS = ["amber", "birch", "cedar", "dune", "ember", "fjord", "grove", "heath", "inlet", "juniper", "knoll", "larch"]
WORDINGS = ["Run it", "Try again", "One more attempt", "再试一次", "Check whether it works now", "Retry", "Last try"]
rng = random.Random(4)


def times(count, make):
    made = [make(n) for n in range(count)]
    return [call for item in made for call in (item if isinstance(item, list) else [item])]


def pwsh(command, output, exit=0):
    return bash(command, output.replace("\n", "\r\n") + "\r\n", exit, tool="pwsh")


def pytest_fails(test, n):
    trace = f"E   AssertionError: <Cart object at 0x7f{rng.getrandbits(40):010x}>\nFAILED tests/test_cart.py::{test}"
    return bash("pytest -x -q", f"{trace}\n1 failed, 17 passed in {0.8 + n * 0.13:.2f}s", exit=1)


# One failure, as tools print it: only what is volatile differs from run to run.
VOLATILE = {
    "seconds": lambda n: f"1 failed, 8 passed in {9.7 + n * 0.11:.2f}s",
    "changing unit": lambda n: f"Build failed after {['980ms', '1.02s', '1s', '997 ms'][n % 4]}",
    "minutes": lambda n: f"BUILD FAILED in {n % 3 + 1}m {rng.randrange(60)}s",
    "time builtin": lambda n: f"Segmentation fault\n\nreal\t0m{n}.{n * 37:03}s\nuser\t0m0.{n * 91:03}s",
    "jest": lambda n: f"  ✕ adds tax ({n * 3 + 2} ms)\nTests: 1 failed, 4 total\nTime:  {1 + n / 7:.3f} s",
    "go test": lambda n: f"--- FAIL: TestCart (0.0{n}s)\nFAIL\tshop/cart\t0.{n * 13 + 100}s",
    "maven": lambda n: f"[INFO] Total time:  {n + 3}.{n}41 s\n[INFO] Finished at: 2026-10-14T20:0{n}:1{n}+08:00",
    "dotnet": lambda n: f"Build FAILED.\n    1 Error(s)\nTime Elapsed 00:00:0{n}.{n * 7 + 11}",
    "iso time": lambda n: f"2026-10-14T12:{n * 7:02}:{n * 5:02}.{n * 111:03}Z ERROR connection refused",
    "python log": lambda n: f"2026-10-14 12:00:{n * 6:02},{n * 101:03} CRITICAL no such table: orders",
    "syslog": lambda n: f"Oct 14 12:0{n}:3{n} web nginx[{4100 + n * 17}]: bind() failed: Address already in use",
    "http date": lambda n: f"HTTP/1.1 403 Forbidden\nDate: Wed, 14 Oct 2026 12:0{n}:0{n} GMT",
    "epoch": lambda n: f'{{"level":50,"time":{1791979200000 + n * 4321},"msg":"missing key"}}',
    "uuid": lambda n: f"AccessDenied (request id {uuid.UUID(int=rng.getrandbits(128))})",
    "hex id": lambda n: f"container {rng.getrandbits(256):064x} exited: exec format error",
    "address": lambda n: f"panic: nil pointer dereference [addr=0x0 pc=0x{rng.getrandbits(24):x}]",
    "pid": lambda n: f"Worker (pid:{2200 + n * 13}) failed to boot",
    "node pid": lambda n: f"(node:{31000 + n * 29}) UnhandledPromiseRejection: db is undefined",
    "rust thread": lambda n: f"thread 'cart::total' ({1037 + n * 9}) panicked at src/cart.rs:12:5:\nno price",
    "seed": lambda n: f"Randomized with seed {471 + n * 613}\n3 examples, 1 failure\nSeed: {n}, --seed={n * 7}.",
    "sanitizer pid": lambda n: f"=={8800 + n * 7}==ERROR: AddressSanitizer: heap-use-after-free",
    "shell pid": lambda n: f"bash: line 1: {1200 + n * 11} Segmentation fault (core dumped) ./a.out",
    "temp name": lambda n: f"cannot compile /tmp/tmp{''.join(rng.choices('abcxyz_0189', k=8))}/probe.c",
    "pytest temp": lambda n: f"FileNotFoundError: /tmp/pytest-of-dev/pytest-{n + 8}/test_export0/out.csv",
    "npm log": lambda n: (
        f"npm error Missing script\nnpm error /home/u/.npm/_logs/2026-10-14T12_0{n}_1{n}_{n}07Z-debug-0.log"
    ),
    "chinese": lambda n: f"构建失败：找不到模块“订单”，耗时 {n + 1}.{n}3 秒",
    "chinese date": lambda n: f"2026年10月14日 20:1{n}:0{n} 错误：拒绝访问，用时{120 + n * 9}毫秒",
    "colours": lambda n: f"\x1b[31m1 failed\x1b[0m in \x1b[1m{n}.{n}1s\x1b[0m",
}
FLAGS = ["--force", "--legacy-peer-deps", "--no-audit", "--verbose", "--prefer-online", "--no-cache", "--omit=dev"]
LOOKS = [
    read("app.py", "import db"),
    read("db.py", "URL = None"),
    bash("ls", "app.py\ndb.py"),
    bash("git status", "clean"),
]
LOOKS += [Call("grep", {"pattern": "URL"}, "db.py:1")]

LOOPS = {
    "same read": (REPEAT, [read("README.md", "# Shop")] * 7),
    "same empty search": (REPEAT, [Call("grep", {"pattern": "TODO"}, "No matches found")] * 7),
    "same write": (REPEAT, [write("a.py", "x = 1")] * 7),
    "same silent command": (REPEAT, [bash("true")] * 9),
    "same mcp call": (REPEAT, [Call("mcp__jira__search", {"jql": "key = A-1"}, '{"issues": []}')] * 7),
    "same web search": (REPEAT, [Call("web_search", {"queries": ["报错 E1102 解决"]}, "没有找到结果")] * 7),
    "unknown tool": (REPEAT, [failed("apply_patch", {"patch": "x"}, "no such tool", "UNKNOWN_TOOL")] * 6),
    "broken arguments": (REPEAT, [failed("edit", '{"file_path": "a', "invalid JSON", "INVALID_ARGS")] * 6),
    "same timeout": (REPEAT, [bash("npm test", "starting", timeout_ms=120_000)] * 6),
    "polling a job that is gone": (REPEAT, [failed("job_output", {"job_id": "j9"}, "unknown job j9")] * 9),
    "sleep in a name": (REPEAT, [bash("python sleep_study.py", "KeyError: 'age'", exit=1)] * 7),
    "only the plan": (REPEAT, [todo("Fix the cart")] * 12),
    "reworded description": (REPEAT, times(7, lambda n: bash("make", "No rule", exit=2, description=WORDINGS[n]))),
    "reworded justification": (
        REPEAT,
        times(7, lambda n: failed("write", {"file_path": "/etc/hosts", "justification": WORDINGS[n]}, "denied")),
    ),
    "pwsh": (
        REPEAT,
        [pwsh("Get-Item D:\\项目\\配置.json", "Get-Item : 找不到路径，因为该路径不存在。\n所在位置 行:1", 1)] * 6,
    ),
    "with a changing plan between": (ANY, times(7, lambda n: [pytest_fails("test_sum", n), todo(f"Try {WORDS[n]}")])),
    "twice in each step": (ANY, [(read("a.py"), read("b.py"))] * 6),
    "same program": (ANY, [run_code("await tools.read({file_path: 'a'})", read("a", None), output="failed")] * 6),
    "failing inside a program": (REPEAT, [run_code("retry(9)", *[read("a", None)] * 9)]),
    **{
        f"volatile: {name}": (REPEAT, times(7, lambda n, output=output: bash("./check", output(n), exit=1)))
        for name, output in VOLATILE.items()
    },
    "a-b": (CYCLE, [bash("git pull", "error: unstaged changes", exit=1), bash("git status", "modified: a.py")] * 5),
    "edit and revert": (CYCLE, [edit("a.py", "<", "<="), edit("a.py", "<=", "<")] * 4),
    "install and uninstall": (
        CYCLE,
        [bash("pip install a==1", "Installed a-1"), bash("pip install a==2", "Installed a-2")] * 5,
    ),
    "two versions of a file": (
        CYCLE,
        times(8, lambda n: [write("tax.py", f"ROUND = {n % 2}"), pytest_fails(f"test_{WORDS[n % 2]}", n)]),
    ),
    "read, edit, test": (
        CYCLE,
        times(4, lambda n: [read("a.py"), edit("a.py", "x", "y", found=False), pytest_fails("test_sum", n)]),
    ),
    "period five": (CYCLE | {"stuck"}, LOOKS * 4),
    "period eight": (CYCLE | {"stuck"}, [read(f"{word}.py", word) for word in WORDS[:8]] * 4),
    "cycle with bookkeeping": (
        CYCLE,
        times(5, lambda n: [edit("a.py", "1", "2"), *[todo(WORDS[n])] * (n % 2), edit("a.py", "2", "1"), todo(str(n))]),
    ),
    "cycle in chinese": (CYCLE, [edit("配置.ini", "端口=80", "端口=81"), edit("配置.ini", "端口=81", "端口=80")] * 5),
    "no fixed period": ({"stuck"}, [LOOKS[int(n)] for n in "0123420314130241032403"]),
    "a rare new call among old ones": (
        ANY,
        times(4, lambda n: [*rng.sample(LOOKS, 5), bash(f"echo {WORDS[n]}", WORDS[n])]),
    ),
    "growing flags": (DRIFT, times(8, lambda n: bash(" ".join(["npm install", *FLAGS[:n]]), "ERESOLVE", exit=1))),
    "changing flags": (DRIFT, times(7, lambda n: bash(f"npm install sharp {FLAGS[n]}", "gyp ERR! no python", exit=1))),
    "growing pipeline": (
        DRIFT,
        times(7, lambda n: bash("cat data.bin" + " | tr -d x" * n, "Permission denied", exit=1)),
    ),
    "deeper escapes": (DRIFT, times(7, lambda n: bash("sed 's/" + "\\" * n + "(/x/' f", "unterminated `s'", exit=1))),
    "longer timeouts": (ANY, times(6, lambda n: bash("npm test", "starting", timeout_ms=30_000 * 2**n))),
    "guessing old_string": (DRIFT, times(7, lambda n: edit("a.py", " " * n + "return total", "return 0", found=False))),
    "guessing in chinese": (
        DRIFT,
        times(7, lambda n: edit("说明.md", "安装步骤如下" + "：。，！ 、；"[n], "安装", found=False)),
    ),
    "drift in pwsh": (DRIFT, times(7, lambda n: pwsh(f"Remove-Item build -Force -Retry {n}", "访问被拒绝。", 1))),
    "drift with volatile output": (
        DRIFT,
        times(7, lambda n: bash(f"./deploy.sh staging {FLAGS[n]}", VOLATILE["iso time"](n), exit=1)),
    ),
    "drift with a plan between": (
        DRIFT,
        times(7, lambda n: [bash(f"npm install sharp {FLAGS[n]}", "gyp ERR! no python", exit=1), todo(WORDS[n])]),
    ),
    "a numbered comment": (ANY, times(7, lambda n: bash(f"# attempt {n}\nmake release", "No rule", exit=2))),
    "a growing script with one exception": (
        DRIFT,
        times(
            6,
            lambda n: bash(
                "python - <<EOF\n" + "import os, sys\n" * n + "import shop.cart\nEOF",
                f'Traceback:\n  File "<stdin>", line {n + 1}\nModuleNotFoundError: No module named shop',
                exit=1,
            ),
        ),
    ),
    "the same failure after every edit": (
        ANY,
        times(7, lambda n: [read(f"{n}.py", WORDS[n]), edit(f"{n}.py", "a", "b"), pytest_fails("test_sum", n)]),
    ),
    "one write while the file grows": (
        REPEAT,
        times(4, lambda n: Call("edit", {"path": "A.java", "old_str": "}", "new_str": "}}"}, f"Now {90 + n} lines.")),
    ),
    "one write and a test, while the file grows": (
        REPEAT,
        times(
            5,
            lambda n: [
                Call("edit", {"path": "A.py", "old_str": "a", "new_str": "aa"}, f"{n} lines"),
                bash("./A", str(n)),
            ],
        ),
    ),
    "a short answer again and again, then other work": (
        REPEAT,
        [
            bash("./repro", "1"),
            edit("a.py", "1", "2"),
            *[bash("search_dir tax", "No matches")] * 6,
            bash("./repro", "2"),
        ],
    ),
    "one append in the shell": (REPEAT, times(5, lambda n: bash("echo 'x=1' >> .env && wc -l .env", f"{n + 3} .env"))),
    "a failure with a counter": (REPEAT, times(8, lambda n: bash("./ship", f"refused (ticket {n + 4})", exit=1))),
    "a failure with a counter above its last line": (
        REPEAT,
        times(8, lambda n: bash("./ship", f"ticket {n + 4}\nrefused", exit=1)),
    ),
    "a short sleep before a test": (REPEAT, [bash("sleep 2 && npm test | tail -3", "Tests: 1 failed, 4 total")] * 6),
    "a short sleep before a script": (REPEAT, [bash("sleep 1; ./deploy", "no such host", exit=1)] * 12),
    "only the timeout grows": (
        REPEAT,
        times(6, lambda n: Call("bash", {"command": "pytest", "timeoutMs": n + 900}, "ok")),
    ),
    "only the spacing changes": (REPEAT, times(6, lambda n: bash(f"ls {' ' * n}-l src", "a.py"))),
    "many quick looks, and at last a change": (
        REPEAT,
        [*[bash("docker ps", "starting")] * 20, bash("docker ps", "up")],
    ),
    "clicks that change nothing": (
        REPEAT,
        [Call("snapshot", {}, "May"), *[Call("click", {"on": "Next"}, "clicked")] * 6, Call("snapshot", {}, "May")],
    ),
    "echoes in place of a call": ({"stuck"}, times(8, lambda n: bash(f"echo 'calling {WORDS[n]}'", WORDS[n]))),
    "known lines in other ranges": (
        {"stuck"},
        [read("a.py", "all"), *times(9, lambda n: read("a.py", "some", offset=n + 3, limit=20 - n))],
    ),
    "one search reordered": (
        DRIFT,
        times(
            9, lambda n: bash(f"grep -rE '{'|'.join(WORDS[n:] + WORDS[:n])}' src", "src/net.py: amber = 0  # unused")
        ),
    ),
    "guessing a path": (
        DRIFT,
        [
            read(path, None)
            for path in (
                *("config.ts", "src/config.ts", "src/Config.ts", "src/config.js", "src/config/index.ts"),
                *("lib/config.ts", "src\\config.tsx", "src/app.config.ts", "src/configs.ts"),
            )
        ],
    ),
    "variants whose failure a pipe hides": (
        DRIFT,
        times(12, lambda n: bash(f"make install -j{n + 1} 2>&1 | tail -3", "make: *** [Makefile:9: install] Error 1")),
    ),
    "edits of one file that never satisfy the linter": (
        ANY,
        times(
            9, lambda n: [edit("a.py", WORDS[n], "x"), bash("pytest", "9 passed"), bash("ruff .", "Found 1 error.", 1)]
        ),
    ),
    "edits of many files that build, and never pass the test": (
        ANY,
        times(
            9,
            lambda n: [edit(f"{WORDS[n]}.c", "a", "b"), bash("make", "Build successful"), pytest_fails("test_sum", n)],
        ),
    ),
    "a script that exits 0 and keeps falling back": (
        ANY,
        times(9, lambda n: [edit("a.py", WORDS[n], "x"), bash("python repro.py", f"got {n * (n % 3 == 1)}, want 99")]),
    ),
}


def perform(session, calls):
    """One step for each call, or for each tuple of parallel calls."""
    for item in calls:
        session.step(*(item if isinstance(item, tuple) else [item]))
    return session
