"""A model on loopback that keeps what it receives."""

import contextlib
import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import wire_formats
from mock_telegram import Telegram

REPLY = "I changed the first part. Next: check the remaining parts."
SUBAGENT_REPLY = "There are 7315 files in all."
SNAPSHOT = "<state_snapshot><overall_goal>Carry on.</overall_goal></state_snapshot>"  # Gemini CLI's summary.
_SIGNS_OF_A_SUBAGENT = ("[Subagent Task]", "cc_is_subagent=true")


def _is_task(body):
    """Where a host gives no sign: every task that the checks hand to a subagent is to count something."""
    asked = [message.get("content") for message in body.get("messages", []) if message.get("role") == "user"]
    return bool(re.search(r"(?m)^Count the \w+ files\.$", "\n".join(strings_in(asked))))


def strings_in(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for part in value for text in strings_in(part)]
    return [value] if isinstance(value, str) else []


class Request:
    def __init__(self, body):
        self.body = body
        self.text = "\n".join(strings_in(body))
        # Gemini CLI escapes the angle brackets of what a hook adds.
        plain = self.text.replace("&lt;", "<").replace("&gt;", ">")
        block = r"(?s)<agent-memory>\nSaved notes.*?</agent-memory>"
        self.injected = "\n".join(re.findall(block, plain))
        self.rest = re.sub(block, "", plain)
        self.has_tool_result = any(message.get("role") == "tool" for message in body.get("messages", []))
        in_codex = "x-openai-subagent" in body.get("client_metadata", {})
        self.from_subagent = in_codex or any(sign in self.text for sign in _SIGNS_OF_A_SUBAGENT) or _is_task(body)


class Model:
    def __init__(self, log):
        self.requests, self.log, self.telegram = [], log, Telegram()
        self.next_calls = []  # Tool calls to make, one for each request that offers tools.
        self.subagent_calls = []
        self.tokens = 1000  # The context size to report.
        self.next_tokens = []  # Sizes to report first, one for each request that offers tools.
        self.is_holding = False
        self._may_reply = threading.Event()
        self._may_reply.set()
        server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        server.model = self
        self.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()

    @contextlib.contextmanager
    def holding_its_reply(self):
        """Tool calls are still made and subagents still answered, but the turn cannot end."""
        self._may_reply.clear()
        try:
            yield
        finally:
            self.is_holding = False
            self._may_reply.set()

    def answer(self, path, body):
        """A JSON document, or a list of server-sent events."""
        if path.startswith("/bot"):
            return self.telegram.answer(path.rpartition("/")[2], body)
        speak = next((speak for ending, speak in wire_formats.BY_PATH.items() if path.endswith(ending)), None)
        if speak is None:
            return {"input_tokens": self.tokens, "totalTokens": self.tokens, "data": [], "models": []}
        with open(self.log, "a", encoding="utf-8") as log:
            print(json.dumps(body), file=log)
        request = Request(body)
        calls = self.subagent_calls if request.from_subagent else self.next_calls
        call = calls.pop(0) if calls and body.get("tools") else None
        self.requests.append(request)
        if body.get("tools") and not (call or request.from_subagent or self._may_reply.is_set()):
            self.is_holding = True
            self._may_reply.wait()
        tokens = self.next_tokens.pop(0) if self.next_tokens and body.get("tools") else self.tokens
        return speak(body, wire_formats.Answer(f"n{time.time_ns()}", _reply_to(request), call, tokens))


def _reply_to(request):
    if request.from_subagent:
        return SUBAGENT_REPLY
    if "You MUST summarize the conversation above" in request.text:
        return "## Objective\n- Carry on."  # OpenCode 2 takes only a summary that has its headings.
    return SNAPSHOT if "<state_snapshot>" in request.text and not request.body.get("tools") else REPLY


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = self.server.model.answer(self.path.partition("?")[0], json.loads(sent) if sent[:1] == b"{" else {})
        streamed = isinstance(answer, list)
        content = ("".join(map(_event, answer)) if streamed else json.dumps(answer)).encode()
        try:
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)
        except ConnectionError:
            return  # The host was stopped while it waited.

    do_GET = do_HEAD = do_POST

    def log_message(self, *_):
        return


def _event(data):
    if isinstance(data, str):
        return f"data: {data}\n\n"
    return (f"event: {data['type']}\n" if "type" in data else "") + f"data: {json.dumps(data)}\n\n"
