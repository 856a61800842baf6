"""Plays a host's side of a session through the real hook entry point."""

import json
import uuid

EDIT = ("Edit", {"file_path": "src/pay.py"}, "ok")
COMMIT = ("Bash", {"command": "git commit -m 'Round half up'"}, "[main 4be81fa] Round half up")


class Host:
    def say(self, prompt, reply="Understood.", calls=(), **options):
        """A whole turn. Returns what was injected before it."""
        injected = self.ask(prompt, **options)
        self.answer(prompt, reply, calls, **options)
        return injected


class OpenClaw(Host):
    def __init__(self, user, key="agent:main:main", **ctx):
        self.user, self.messages = user, []
        self.ctx = {"sessionKey": key, "workspaceDir": str(user.workspace), **ctx}

    def send(self, hook, event, **options):
        return self.user.hook("openclaw", {"hook": hook, "event": event, "ctx": self.ctx}, **options)

    def ask(self, prompt, **options):
        event = {"prompt": prompt, "messages": self.messages}
        return self.send("before_prompt_build", event, **options).get("prependContext", "")

    def answer(self, prompt, reply, calls=(), tokens=0, **options):
        self.messages.append({"role": "user", "content": prompt})
        for name, arguments, output in calls:
            key = uuid.uuid4().hex
            call = {"type": "toolCall", "id": key, "name": name, "arguments": arguments}
            self.messages.append({"role": "assistant", "content": [call]})
            self.messages.append({"role": "toolResult", "toolCallId": key, "content": output})
        self.messages.append({"role": "assistant", "content": reply, "usage": {"totalTokens": tokens}})
        self.send("agent_end", {"messages": self.messages, "success": True, "runId": uuid.uuid4().hex}, **options)

    def reset(self):
        self.send("before_reset", {"messages": self.messages, "reason": "new"})
        self.messages = []
        return ""

    def compact(self):
        self.send("before_compaction", {})
        self.send("after_compaction", {})
        self.messages = [{"role": "compactionSummary", "summary": "Some work happened."}]
        return ""


class ClaudeCode(Host):
    def __init__(self, user, cwd=None):
        self.user, self.cwd = user, cwd or user.workspace
        self.opening = self.start("startup")

    def start(self, source, **options):
        if source != "compact":
            self.id = uuid.uuid4().hex
            self.transcript = self.user.home / f"{self.id}.jsonl"
            self.transcript.touch()
        return self.send("SessionStart", source=source, **options)

    def payload(self, name, **fields):
        place = {"session_id": self.id, "transcript_path": str(self.transcript), "cwd": str(self.cwd)}
        return {"hook_event_name": name, **place, **fields}

    def send(self, name, now=None, **fields):
        reply = self.user.hook("claude-code", self.payload(name, **fields), now=now)
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    def ask(self, prompt, **options):
        return self.send("UserPromptSubmit", prompt=prompt, **options)

    def answer(self, prompt, reply, calls=(), **options):
        turn = self.write(prompt, reply, calls)
        self.send("Stop", prompt_id=turn, last_assistant_message=reply, **options)

    def write(self, prompt, reply, calls=()):
        """Adds a turn to the transcript, with no hook. Returns its id."""
        turn = uuid.uuid4().hex
        lines = [("user", prompt)]
        for number, (name, arguments, output, *narration) in enumerate(calls):
            lines += [("assistant", text) for text in narration]
            failed = output.startswith("Error")
            lines.append(
                ("assistant", [{"type": "tool_use", "id": f"{turn}{number}", "name": name, "input": arguments}])
            )
            result = {"type": "tool_result", "tool_use_id": f"{turn}{number}", "content": output, "is_error": failed}
            lines.append(("user", [result]))
        with self.transcript.open("a") as file:
            for role, content in [*lines, ("assistant", reply)]:
                print(json.dumps({"type": role, "promptId": turn, "message": {"content": content}}), file=file)
        return turn

    def reset(self):
        self.send("SessionEnd", reason="clear")
        return self.start("clear")

    def compact(self):
        self.send("PreCompact", trigger="auto")
        return self.start("compact")


def workflow_items(user, part):
    files = sorted(user.store.glob("workflow-summaries/*.json"))
    return [item for path in files for entry in json.loads(path.read_text())["entries"] for item in entry[part]]


def session_logs(user):
    return "".join(path.read_text() for path in sorted(user.store.glob("sessions/*/*")))
