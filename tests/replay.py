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


class CommandHooks(Host):
    """A call is (name, arguments, output, *narration). An output that starts with "Error" is a failure."""

    name, prompt_event = "", "UserPromptSubmit"

    def __init__(self, user, cwd=None):
        self.user, self.cwd = user, cwd or user.workspace
        self.opening = self.start("startup")

    def start(self, source, **options):
        if source not in ("compact", "resume"):
            self.id = uuid.uuid4().hex
            self.transcript = self.user.home / f"{self.id}.jsonl"
            self.transcript.touch()
        return self.send("SessionStart", source=source, **options)

    def payload(self, name, **fields):
        place = {"session_id": self.id, "transcript_path": str(self.transcript), "cwd": str(self.cwd)}
        return {"hook_event_name": name, **place, **fields}

    def send(self, name, now=None, **fields):
        reply = self.user.hook(self.name, self.payload(name, **fields), now=now)
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    def ask(self, prompt, **options):
        return self.send(self.prompt_event, prompt=prompt, **options)

    def answer(self, prompt, reply, calls=(), **options):
        self.stop(reply, self.write(prompt, reply, calls), **options)

    def stop(self, reply, turn="", **options):
        self.send("Stop", turn_id=turn, last_assistant_message=reply, **options)

    def write(self, prompt, reply, calls=()):
        """Adds a turn to the transcript, with no hook. Returns its id."""
        turn = uuid.uuid4().hex
        rows = self.prompt_rows(prompt, turn) if prompt else []
        for name, arguments, output, *narration in calls:
            rows += [row for text in narration for row in self.reply_rows(text)]
            rows += self.call_rows(uuid.uuid4().hex, name, arguments, output)
        self.append(*rows, *(self.reply_rows(reply) if reply else []))
        return turn

    def append(self, *rows):
        with self.transcript.open("a") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)

    def reset(self):
        self.send("SessionEnd", reason="clear")
        return self.start("clear")

    def compact(self):
        self.send("PreCompact", trigger="auto")
        return self.start("compact")


class ClaudeCode(CommandHooks):
    name, entrypoint = "claude-code", "cli"

    def row(self, role, content, **fields):
        return {"type": role, "uuid": uuid.uuid4().hex, "message": {"content": content}, **fields}

    def prompt_rows(self, prompt, turn):
        return [self.row("user", prompt, promptId=turn, entrypoint=self.entrypoint)]

    def reply_rows(self, text):
        return [self.row("assistant", text)]

    def call_rows(self, key, name, arguments, output):
        failed = output.startswith(("Error", "The user doesn't want"))
        return [
            self.row("assistant", [{"type": "tool_use", "id": key, "name": name, "input": arguments}]),
            self.row("user", [{"type": "tool_result", "tool_use_id": key, "content": output, "is_error": failed}]),
        ]

    def stop(self, reply, turn="", **options):
        self.send("Stop", prompt_id=turn, last_assistant_message=reply, **options)


class Codex(CommandHooks):
    name = "codex"

    def event(self, kind, **fields):
        return {"type": "event_msg", "payload": {"type": kind, **fields}}

    def item(self, kind, **fields):
        return {"type": "response_item", "payload": {"type": kind, **fields}}

    def prompt_rows(self, prompt, turn):
        as_the_model_sees_it = self.item("message", role="user", content=[{"type": "input_text", "text": prompt}])
        return [
            self.event("task_started", turn_id=turn),
            as_the_model_sees_it,
            self.event("user_message", message=prompt),
        ]

    def reply_rows(self, text):
        return [
            self.event("agent_message", message=text),
            self.item("message", role="assistant", content=[{"text": text}]),
        ]

    def call_rows(self, key, name, arguments, output):
        if name == "Edit":
            patch = f"*** Begin Patch\n*** Update File: {arguments['file_path']}\n@@\n-a\n+b\n*** End Patch"
            call = self.item("custom_tool_call", call_id=key, name="apply_patch", input=patch)
        elif name == "Bash":
            call = self.item(
                "function_call", call_id=key, name="exec_command", arguments=json.dumps({"cmd": arguments["command"]})
            )
        elif name == "TodoWrite":
            plan = [{"step": todo["content"], "status": todo["status"]} for todo in arguments["todos"]]
            call = self.item("function_call", call_id=key, name="update_plan", arguments=json.dumps({"plan": plan}))
        else:
            return [
                self.item("function_call", call_id=key, name=name, arguments=json.dumps(arguments)),
                self.item("function_call_output", call_id=key, output=output),
            ]
        printed = f"Process exited with code {int(output.startswith('Error'))}\nOutput:\n{output}"
        return [call, self.item("function_call_output", call_id=key, output=printed)]


class Gemini(CommandHooks):
    name, prompt_event = "gemini", "BeforeAgent"
    tools = {"Edit": "replace", "Bash": "run_shell_command", "TodoWrite": "write_todos"}

    def prompt_rows(self, prompt, turn):
        return [{"id": turn, "type": "user", "content": [{"text": prompt}]}, {"$set": {"lastUpdated": "now"}}]

    def reply_rows(self, text):
        return [{"id": uuid.uuid4().hex, "type": "gemini", "content": text}] * 2

    def call_rows(self, key, name, arguments, output):
        call = {"id": key, "name": self.tools.get(name, name), "args": arguments}
        printed = f"Output: {output}" + ("\nExit Code: 1" if output.startswith("Error") else "")
        result = [{"functionResponse": {"id": key, "response": {"output": printed}}}]
        return [
            {"id": key, "type": "gemini", "content": "", "toolCalls": [{**call, "status": "scheduled"}]},
            {
                "id": key,
                "type": "gemini",
                "content": "",
                "toolCalls": [{**call, "status": "success", "result": result}],
            },
            {"id": uuid.uuid4().hex, "type": "user", "content": result},
        ]

    def stop(self, reply, turn="", **options):
        self.send("AfterAgent", prompt_response=reply, **options)

    def compact(self):
        self.send("PreCompress", trigger="manual")
        return ""


def todos(**statuses):
    """A call of the to-do tool. Underscores in a name are spaces."""
    items = [{"content": name.replace("_", " "), "status": status} for name, status in statuses.items()]
    return ("TodoWrite", {"todos": items}, "ok")


def open_items(user):
    return sorted(item["text"] for item in user.json("pending"))


def workflow_items(user, part):
    """From the JSON that is written for other programs to read."""
    files = sorted(user.store.glob("workflow-summaries/*.json"))
    return [item for path in files for entry in json.loads(path.read_text())["entries"] for item in entry[part]]


def session_logs(user):
    return "".join(path.read_text() for path in sorted(user.store.glob("sessions/*/*")))
