"""Sessions that many tests start from."""

from fixtures.writer import Call, Session, Usage, bash, edit, read, run_code

VERSIONS = range(5)


def explore(session, count, first=0):
    """Healthy work: `count` steps, each of which learns something new."""
    for n in range(first, first + count):
        module = f"src/module_{n}.py"
        work = (
            read(module, f"def handle_{n}(order):\n    return order.lines[{n}]"),
            edit(module, f"lines[{n}]", f"lines.get({n})"),
            bash(f"pytest tests/test_module_{n}.py", f"{n + 3} passed in 0.{n % 90 + 10}s"),
        )
        session.step(work[n % 3])
    return session


def healthy(id="s1", version=4, steps=4, **options):
    return explore(Session(id, version, **options).prompt().title("Tidy the modules"), steps).reply()


def looping(id="s1", version=4, times=8, **options):
    return Session(id, version, **options).prompt().run(*[read("settings.yaml", None)] * times).reply()


def eventful(id="s1", version=4, **options):
    """Two turns with most kinds of event in them, and one loop."""
    session = Session(id, version, **options).prompt("修复购物车 🛒").title("修复购物车 🛒")
    session.fail(usage=Usage(11, 0, 0, 3))
    session.step(
        read("cart.py", 'say("a\\b")\u2028'), bash("make", "错误 é\t😀" * 500, exit=2), reasoning="Look first."
    )
    session.run(run_code("go()", read("a.py"), read("b.py", None)), bash("sleep 99", timeout_ms=1000))
    session.step(Call("bash", "{not json", "Error: bad arguments", error=True), usage=Usage(5, 900, 70, 8))
    session.prune(1).compact().reply("完成了。").resume().prompt("Now the settings.")
    session.run(*[read("设置/é😀.yaml", None)] * 3).inject("repeat-tool-reminder", "You are repeating yourself.")
    return session.run(*[read("设置/é😀.yaml", None)] * 4).reply()
