"""Times every command in each of its formats, every function of the API and every health route, small and large."""

import json
import subprocess
import sys
import time
from importlib import import_module

from benches.timing import Command, environment, script, time_once
from dsh_health.bundle.protocol import PROTOCOL
from dsh_health.stores import discover
from dsh_health.stores.decoding import decode

ABOUT_MANY = {
    "scan": [],
    "grep": ["return"],
    "errors": [],
    "cost": [],
    "setups": [],
    "verify": [],
    "export": ["tables"],
}
ABOUT_ONE = {"report": ["--fail-under", "0"], "show": ["--seq", "5..25"], "cost": [], "diag": [], "repair": []}
FUNCTIONS_OF_MANY = ("scan(root)", "load(root)", "errors(root)", "cost(root=root)", "grep('return', root)")
FUNCTIONS_OF_ONE = ("report(log)", "show(log, seq=5)", "cost(log)", "repair(log)")


def _formats(name):
    options = import_module(f"dsh_health.cli.health.{name}").command.params
    return next(option.type.choices for option in options if option.name == "format")


def _commands(many, one):
    log = discover([one]).logs[0].path
    for names, target, functions in (
        (ABOUT_MANY, ["--root", many], FUNCTIONS_OF_MANY),
        (ABOUT_ONE, [log], FUNCTIONS_OF_ONE),
    ):
        for name, options in names.items():
            for format in _formats(name):
                title = f"{name}{' SESSION' * (names is ABOUT_ONE)} --format {format}"
                yield title, Command([script("dsh-health"), name, *options, *target, "--format", format], may_exit=1)
        for call in functions:
            code = f"import sys, dsh_health; root, log = sys.argv[1:]; dsh_health.{call}"
            yield f"dsh_health.{call}", Command([sys.executable, "-c", code, many, log])


def _routes(many, one, scratch):
    """As the bundle's child answers them, one after the other."""
    columns = decode(discover([one]).logs).columns
    session, ends = columns.text(columns.column("sessions", "id")[0]), columns.column("sessions", "last_seq")
    requests = {
        "health.card, the first": ("card", one, {"to": ends[0] - 9}),
        "health.card, another turn": ("card", one, {"to": ends[0] - 4}),
        "health.status": ("status", one, {}),
        "health.report": ("report", one, {}),
        "health.evidence": ("evidence", one, {"seqs": "5,6,7", "from": 5, "to": 25}),
        "health.sessions": ("sessions", many, {}),
    }
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(
        [sys.executable, "-m", "dsh_health.bundle.child"], env=environment(scratch), **pipes
    ) as child:
        for title, (method, root, params) in requests.items():
            message = {"id": 1, "protocol": PROTOCOL, "method": method, "roots": [str(root)], "sqlite": []}
            start = time.perf_counter()
            print(json.dumps(message | {"params": params | {"session": session}}), file=child.stdin)
            reply = json.loads(next(filter(str.strip, child.stdout)))
            if "error" in reply:
                sys.exit(f"{title}: {reply['error']}")
            yield title, time.perf_counter() - start


def print_interfaces(inputs, scratch):
    """`inputs` maps a size to a home with many sessions and a home with one. Nothing is cached."""
    rows = {}
    for size, (many, one) in inputs.items():
        for title, command in _commands(many, one):
            rows.setdefault(title, []).append(time_once(command, scratch / "home").wall)
        for title, seconds in _routes(many, one, scratch / size):
            rows.setdefault(title, []).append(seconds)
    print(f"\n{'interfaces, wall s':44}", *(f"{size:>8}" for size in inputs))
    for title, seconds in rows.items():
        print(f"  {title:42}", *(f"{each:8.2f}" for each in seconds))
