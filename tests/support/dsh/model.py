"""A scripted model on loopback that speaks the Messages event stream of DSH 0.2.1."""

import contextlib
import json
import threading
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

BYTES_PER_TOKEN = 4


@dataclass
class Reply:
    """One completion. It ends the turn unless it has `calls`, which are (tool, arguments) pairs."""

    text: str = ""
    calls: list = field(default_factory=list)
    think: str = ""
    delay: float = 0  # seconds before the first byte
    output_tokens: int | None = None  # billed instead of the reply's real size
    truncated: bool = False  # ends with the max-tokens reason


@dataclass
class Fail:
    """An HTTP error. DSH retries 429 and 5xx five times, which takes 15 s, and gives up on the others at once."""

    status: int
    message: str = "scripted failure"
    kind: str = "api_error"  # DSH takes this one for a fault of the server, whatever the status


@dataclass
class Request:
    session: str
    purpose: str  # agent, title or compaction
    step: int  # how many requests with this purpose the session made before
    body: dict

    @property
    def text(self):
        """Every string that the model is shown, but for the tool schemas: prompts, instructions, skills, results."""
        return "\n".join(_strings([self.body.get("system"), self.body["messages"]]))

    @property
    def tools(self):
        return [tool["name"] for tool in self.body.get("tools", [])]


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def call(tool, **arguments):
    """A reply that makes one tool call."""
    return Reply(calls=[(tool, arguments)])


def in_order(*replies):
    """A script that gives each session these replies, and then ends every further turn."""
    return lambda request: replies[request.step] if request.step < len(replies) else Reply("Done.")


class MockModel(ThreadingHTTPServer):
    """Answers each agent request with `script(request)`, a Reply or a Fail. `script` may be replaced at any time."""

    daemon_threads = True

    def __init__(self, script=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script or in_order()
        self.requests = []  # agent requests, in order of arrival
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.closing = threading.Event()
        self._last = {}  # (session, purpose) -> (step, prompt)
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def answer(self, session, purpose, body):
        """The reply, and the prompt's usage under a prefix cache of the session's previous request."""
        prompt = json.dumps([body.get("system"), body.get("tools"), body["messages"]]).removesuffix("]]")
        with self._lock:
            step, previous = self._last.get((session, purpose), (-1, ""))
            self._last[session, purpose] = step + 1, prompt
        cached = len(previous) // BYTES_PER_TOKEN if prompt.startswith(previous) else 0
        usage = {"input_tokens": len(prompt) // BYTES_PER_TOKEN - cached, "cache_read_input_tokens": cached}
        if purpose != "agent":
            return Reply(f"A scripted {purpose}"), usage
        request = Request(session, purpose, step + 1, body)
        self.requests.append(request)
        return self.script(request), usage


def _blocks(reply):
    """Each content block as (opening, deltas)."""
    if reply.think:
        deltas = [{"type": "thinking_delta", "thinking": reply.think}, {"type": "signature_delta", "signature": "s"}]
        yield {"type": "thinking", "thinking": ""}, deltas
    if reply.text:
        yield {"type": "text", "text": ""}, [{"type": "text_delta", "text": reply.text}]
    for tool, arguments in reply.calls:
        opening = {"type": "tool_use", "id": f"call_{uuid.uuid4().hex[:24]}", "name": tool, "input": {}}
        yield opening, [{"type": "input_json_delta", "partial_json": json.dumps(arguments)}]


def _events(model, reply, usage):
    message = {"id": str(uuid.uuid4()), "type": "message", "role": "assistant", "model": model, "content": []}
    yield {"type": "message_start", "message": {**message, "usage": {**usage, "output_tokens": 0}}}
    for index, (opening, deltas) in enumerate(_blocks(reply)):
        yield {"type": "content_block_start", "index": index, "content_block": opening}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    output = reply.output_tokens or len(json.dumps([reply.think, reply.text, reply.calls])) // BYTES_PER_TOKEN
    stop = "max_tokens" if reply.truncated else "tool_use" if reply.calls else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {**usage, "output_tokens": output}}
    yield {"type": "message_stop"}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        compacting = "x-deepseek-harness-compact" in self.headers
        purpose = "compaction" if compacting else "agent" if body.get("tools") else "title"
        reply, usage = self.server.answer(self.headers.get("x-deepseek-harness-session-id", ""), purpose, body)
        if isinstance(reply, Fail):
            error = {"type": "error", "error": {"type": reply.kind, "message": reply.message}}
            self._send(reply.status, "application/json", json.dumps(error))
        elif not self.server.closing.wait(reply.delay):
            events = _events(body["model"], reply, usage)
            self._send(
                200, "text/event-stream", "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
            )

    def _send(self, status, content_type, text):
        with contextlib.suppress(ConnectionError):  # DSH may have been killed meanwhile
            self.send_response(status)
            self.send_header("content-type", content_type)
            self.send_header("content-length", str(len(text)))
            self.end_headers()
            self.wfile.write(text.encode())
