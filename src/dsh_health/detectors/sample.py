"""Small made-up sessions, for the examples of the rules and for `verify`."""

import json
from typing import Any, Self

TOKENS_A_STEP = 1110
START_MS = 1_791_979_200_000
NAMES = (
    "lexer",
    "parser",
    "linker",
    "cache",
    "router",
    "mailer",
    "search",
    "ledger",
    "upload",
    "theme",
    "queue",
    "audit",
)
_MODEL = {"kind": "model", "provider": "deepseek-official", "model": "deepseek-flash"}


class Sample:
    """A session in format v4 or v0, whose first turn has begun. Each event takes a second."""

    def __init__(self, id: str, version: int = 4) -> None:
        self.id, self.version, self.now = id, version, START_MS
        self.place = {"turn": 0, "step": 0}
        self.events: list[dict[str, Any]] = []
        self.prompt("Fix the build.")

    def event(self, type: str, **data: object) -> Self:
        self.events.append({"type": type, "seq": len(self.events), "time": self.now, "data": data})
        return self.wait(1)

    def wait(self, seconds: int) -> Self:
        self.now += 1000 * seconds
        return self

    def prompt(self, text: str, source: str = "user") -> Self:
        """Begins a turn."""
        self.place = {"turn": self.place["turn"] + 1, "step": 0}
        self.event("turn/start", turn=self.place["turn"])
        return self.event("user/message", content=_text(text), source={"kind": source}, role="user")

    def request(self, text: str = "", *, reasoning: str = "", uncached: int = 100, cached: int = 1000) -> Self:
        """Begins a step, with the model's answer."""
        self.place["step"] += 1
        usage = {"inputTokens": uncached, "cacheReadTokens": cached, "outputTokens": 10}
        content = [{"type": kind, "text": said} for kind, said in (("reasoning", reasoning), ("text", text)) if said]
        message = {"role": "assistant", "content": content, "source": _MODEL}
        return self.event("step/start", **self.place).event(
            "assistant/message", **self.place, message=message, usage=usage
        )

    def call(self, tool: str, output: str | None, /, *, error: str = "", seconds: int = 0, **arguments: object) -> Self:
        """Within a step. `error` is DSH's code for a failure. With no `output`, the result never comes."""
        call_id = f"call-{len(self.events)}"
        self.event("tool/call", **self.place, callId=call_id, name=tool, arguments=json.dumps(arguments))
        if output is None:
            return self
        result = {"toolCallId": call_id, "content": _text(output), "isError": bool(error)}
        body = result if self.version else {"content": [{"type": "tool-result", **result}]}
        failure = {"error": {"name": "ToolError", "code": error}} if error else {}
        message = {"source": {"kind": "tool", "callId": call_id}, **body}
        return self.wait(seconds).event("tool/result", **self.place, message=message, **failure)

    def step(self, tool: str, output: str, /, **arguments: Any) -> Self:
        """A whole step with one `call`."""
        return self.request().call(tool, output, **arguments).event("step/end", **self.place)

    def shell(self, command: str, output: str = "", exit_code: int = 0, *, seconds: int = 0) -> Self:
        marker = f"\n[exit code: {exit_code}]" if exit_code else ""
        return self.step("bash", (output or "(no output)") + marker, command=command, seconds=seconds)

    def edit(self, path: str, old: str, new: str) -> Self:
        return self.step("edit", f"The file {path} has been updated.", file_path=path, old_string=old, new_string=new)

    def work(self) -> Self:
        """Steps that each learn something new."""
        for name in NAMES:
            self.shell(f"cat {name}.c", f"int {name}(void);")
        return self

    def reply(self, text: str = "Done.", **options: Any) -> Self:
        """A last `request`, which completes the turn."""
        return self.request(text, **options).event("step/end", **self.place).end("completed")

    def end(self, kind: str, **details: object) -> Self:
        return self.event("turn/end", turn=self.place["turn"], reason={"kind": kind, **details})

    def lines(self) -> list[bytes]:
        header = {"type": "session", "version": self.version, "id": self.id, "createdAt": START_MS, "cwd": "/sample"}
        return [json.dumps(row).encode() + b"\n" for row in (header, *self.events)]


def _text(text: str) -> list[dict[str, str]]:
    return [{"type": "text", "text": text}]
