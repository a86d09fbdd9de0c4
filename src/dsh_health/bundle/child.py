"""The plugin's long-lived child: one JSON request a line in, one reply a line out, in any order."""

import json
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say, speaking
from dsh_health.base.masking import mask
from dsh_health.bundle import chat, findings, panel, rules, rules_page
from dsh_health.bundle.protocol import PROTOCOL, NotFoundError, Request
from dsh_health.live.process_tree import descendants, kill_all

_METHODS: dict[str, Callable[[Request], object]] = {
    "ping": lambda _: None,
    "card": chat.card,
    "status": chat.status,
    "evidence": findings.evidence,
    "report": panel.report,
    "sessions": panel.sessions,
    "workspaceNames": rules_page.workspace_names,
    "page": rules_page.page,
    "comparison": rules_page.comparison,
    "act": rules_page.act,
    "progress": rules_page.progress,
    **rules.METHODS,
}


def _result(message: dict[str, Any]) -> object:
    if message["protocol"] != PROTOCOL:
        raise HealthError(
            say("This plugin was installed by another release. Run `dsh-health bundle install` and restart DSH.")
        )
    # DSH makes its sessions folder with the first session.
    own, *more = (Path(root).expanduser() for root in message["roots"])
    roots = [own, *more] if own.exists() else more
    return _METHODS[message["method"]](Request(message["params"], roots, [Path(path) for path in message["sqlite"]]))


def _reply(message: dict[str, Any]) -> str:
    with speaking(message.get("language") or "en"):
        try:
            return json.dumps({"id": message["id"], "result": _result(message)}, allow_nan=False)
        except NotFoundError as error:
            status, text = 404, str(error)
        except HealthError as error:
            status, text = 400, str(error)
        except Exception as error:  # a request that got no reply would have the child killed as hung
            status, text = 500, mask(f"{type(error).__name__}: {error}")
    return json.dumps({"id": message["id"], "status": status, "error": text})


def main() -> None:
    """Each request has a thread, so that a slow guard holds up no card. The end of input is the signal to leave."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Ctrl-C reaches us with DSH, which then closes our input. Guards would inherit SIG_IGN.
    signal.signal(signal.SIGINT, lambda *_: None)
    writing = threading.Lock()

    def answer(message: dict[str, Any]) -> None:
        line = _reply(message)
        with writing, suppress(OSError):
            print(f"\n{line}", flush=True)  # on a line of its own, whatever a wrapper script has printed

    for line in sys.stdin.buffer:
        threading.Thread(target=answer, args=(json.loads(line),), daemon=True).start()
    kill_all(descendants(os.getpid()))  # the guards that still run
    os._exit(0)


if __name__ == "__main__":
    main()
