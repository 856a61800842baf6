"""Turns each host's transcript rows into steps. Nothing here uses the product's own readers."""

import re
from datetime import datetime

from .steps import Step, json_object, strings_in

LONGEST_SESSION = 45  # Prompts. The rest of a longer session is left out.

CLAUDE_COMMAND = re.compile(r"<command-name>(.*?)</command-name>(?:.*<command-args>(.*)</command-args>)?", re.S)
CLAUDE_WRAPPER = re.compile(r"<(ide_\w+|system[-_]\w+|task-notification|teammate-message)\b.*?</\1>", re.S)
CODEX_FAILURE = re.compile(r"exit(?:ed with)? code:? [1-9]", re.I)
CODEX_STATUS_CHARS = 200  # A tool's output gives its exit code within this many.
OPENCLAW_METADATA = re.compile(r"^.*\(untrusted[^\n]*\n```json.*?```", re.S)
OPENCLAW_OWN_PROMPT = re.compile(
    r"(\[\w{3} \d[^]]*\] )?(System:|\[cron|\[System|\[Queued|A new session|Read HEART|Pre-comp)"
)


def time_of(row):
    return datetime.fromisoformat(row["timestamp"].replace("Z", "+00:00")).timestamp()


def text_of(content):
    if isinstance(content, list):
        return "\n".join(block.get("text") or "" for block in content if isinstance(block, dict)).strip()
    return content if isinstance(content, str) else ""


def blocks_of(content, kind):
    if not isinstance(content, list):
        return []
    return [block for block in content if block.get("type") == kind]


def call(at, name, arguments):
    arguments = arguments if isinstance(arguments, dict) else {}
    return Step("call", at, strings_in(arguments), tool=name.lower(), args=arguments)


def claude_prompt(at, content):
    """One step, or none for the host's own commands, which run no hook."""
    text = text_of(content)
    command = CLAUDE_COMMAND.search(text)
    if command and isinstance(content, str) and content.startswith("<command-name>"):
        return
    if command and text.startswith("<command-"):
        name, arguments = command.groups("")
        text = f"{name} {arguments}".strip()
    typed = "" if text.startswith("<task-notification") else CLAUDE_WRAPPER.sub("", text).strip()
    yield Step("prompt", at, text, typed=typed)


def claude_message(row):
    at, content = time_of(row), row["message"].get("content")
    text, results = text_of(content), blocks_of(content, "tool_result")
    if row.get("isCompactSummary"):
        yield Step("compact", at, text)
    elif row["type"] == "assistant":
        if text and row["message"].get("model") != "<synthetic>":
            yield Step("say", at, text)
        for block in blocks_of(content, "tool_use"):
            yield call(at, block["name"], block.get("input"))
    elif results:
        for block in results:
            yield Step("result", at, text_of(block.get("content")), failed=bool(block.get("is_error")))
    elif text.startswith("[Request interrupted"):
        yield Step("interrupt", at)
    elif not row.get("isMeta") and not text.startswith(("<local-command", "<bash-")):
        yield from claude_prompt(at, content)


def claude_steps(rows):
    for row in rows:
        is_message = row.get("type") in ("user", "assistant") and not row.get("isSidechain")
        if is_message:
            yield from claude_message(row)
        if is_message or row.get("type") == "attachment":
            yield Step("line", time_of(row), raw=row)


def codex_steps(rows):
    for row in rows:
        at, item = time_of(row), row.get("payload", {})
        kind = item.get("type") or row["type"]
        if kind == "user_message":
            text = item["message"]
            typed = "" if text.startswith("<") else text.split("My request for Codex:")[-1]
            yield Step("prompt", at, text, typed=typed)
        elif kind == "agent_message":
            yield Step("say", at, item.get("message", ""))
        elif kind in ("function_call", "custom_tool_call"):
            yield call(at, item["name"], json_object(item.get("arguments", "")) or {"input": item.get("input")})
        elif kind.endswith("call_output"):
            text = text_of(item.get("output"))
            yield Step("result", at, text, failed=bool(CODEX_FAILURE.search(text[:CODEX_STATUS_CHARS])))
        elif kind == "compacted":
            yield Step("compact", at)  # Its summary is encrypted.
        elif kind == "turn_aborted":
            yield Step("interrupt", at)
        yield Step("line", at, raw=row)


def openclaw_steps(rows):
    for row in rows:
        at, message = time_of(row), row.get("message", {})
        text, role = text_of(message.get("content")), message.get("role")
        if row["type"] == "compaction":
            yield Step("compact", at, row["summary"])
        elif role == "user":
            typed = OPENCLAW_METADATA.sub("", text).strip()
            yield Step("prompt", at, text, typed="" if OPENCLAW_OWN_PROMPT.match(typed) else typed)
        elif role == "assistant":
            if text:
                yield Step("say", at, text)
            for block in blocks_of(message["content"], "toolCall"):
                yield call(at, block["name"], block.get("arguments"))
        elif role == "toolResult":
            yield Step("result", at, text, failed=bool(message.get("isError")))
        if role:
            yield Step("line", at, raw=message)


def with_stops(steps):
    """A turn stops when its last act is a reply. One that was interrupted, or is cut off in the record, does not."""
    result, last_act, prompts = [], "", 0
    reply_end = 0  # The place of the latest reply, or of its transcript line.
    end_of_record = Step("prompt", at=0)
    for step in [*steps, end_of_record]:
        if step.kind in ("prompt", "compact") and last_act == "say":
            result.insert(reply_end + 1, Step("stop", result[reply_end].at))
        if step.kind == "prompt":
            prompts += 1
        if not step.at or prompts > LONGEST_SESSION:
            break
        follows_reply = False
        if result:
            step.at = max(step.at, result[-1].at)  # Steps are played by the clock, so it must not run backwards.
            follows_reply = result[-1].kind == "say"
        if step.kind == "say" or (step.kind == "line" and follows_reply):
            reply_end = len(result)
        if step.kind != "line":
            last_act = step.kind
        result.append(step)
    return result


READERS = {"claude-code": claude_steps, "codex": codex_steps, "openclaw": openclaw_steps}


def read_steps(host, rows):
    return with_stops(READERS[host](rows))
