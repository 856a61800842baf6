"""OpenCode, Copilot CLI, Qwen Code and Cursor, played as in `replay`, with their sessions where they keep them."""

import json
import re
import sqlite3
import time
import uuid
from contextlib import closing

import replay
from past import OnDisk


class Played(OnDisk, replay.CommandHooks):
    tools = {}

    def renamed(self, name, arguments):
        """A call of Claude Code's, as this host has it."""
        name, path_key = self.tools.get(name, (name, ""))
        return name, {path_key if key == "file_path" else key: each for key, each in arguments.items()}

    def send(self, name, now=None, **fields):
        self.heard = self.text_in(self.user.hook(self.name, self.payload(name, **fields), now=now))
        return self.heard

    def text_in(self, reply):
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


class Qwen(Played):
    name = "qwen"
    tools = {"Edit": ("edit", "file_path"), "Bash": ("run_shell_command", "")}

    def path(self):
        return self.user.home / ".qwen/projects" / re.sub(r"\W", "-", str(self.cwd)) / f"chats/{self.id}.jsonl"

    def row(self, kind, *parts, **fields):
        place = {"uuid": uuid.uuid4().hex, "sessionId": self.id, "cwd": str(self.cwd)}
        return {**place, "type": kind, "message": {"parts": list(parts)}, **fields}

    def prompt_rows(self, prompt, turn):
        return [self.row("user", {"text": prompt}, provenance="real_user")]

    def reply_rows(self, text):
        return [self.row("assistant", {"text": "Let me think.", "thought": True}, {"text": text})]

    def call_rows(self, key, name, arguments, output):
        name, arguments = self.renamed(name, arguments)
        response = {"error" if output.startswith("Error") else "output": output}
        return [
            self.row("assistant", {"functionCall": {"id": key, "name": name, "args": arguments}}),
            self.row("tool_result", {"functionResponse": {"id": key, "response": response}}),
        ]


class Copilot(Played):
    name = "copilot"
    tools = {"Edit": ("create", "path"), "Bash": ("bash", "")}

    def path(self):
        return self.user.home / f".copilot/session-state/{self.id}/events.jsonl"

    def row(self, kind, **data):
        return {"type": kind, "data": data, "id": uuid.uuid4().hex}

    def head(self):
        return [self.row("session.start", sessionId=self.id, context={"cwd": str(self.cwd)})]

    def prompt_rows(self, prompt, turn):
        return [self.row("user.message", content=prompt, transformedContent=f"<current_datetime/>{prompt}")]

    def reply_rows(self, text):
        return [self.row("assistant.message", content=text)]

    def call_rows(self, key, name, arguments, output):
        name, arguments = self.renamed(name, arguments)
        if name == "bash":
            output += f"\n<shellId: 0 completed with exit code {int(output.startswith('Error'))}>"
        return [
            self.row("tool.execution_start", toolCallId=key, toolName=name, arguments=arguments),
            self.row("tool.execution_complete", toolCallId=key, success=True, result={"content": output}),
        ]

    def payload(self, name, **fields):
        source = {"source": "new"} if fields.get("source") == "startup" else {}
        return {"hook_event_name": name, "session_id": self.id, "cwd": str(self.cwd), **fields, **source}

    def text_in(self, reply):
        return reply.get("additionalContext", "")

    def stop(self, reply, turn="", **options):
        self.send("Stop", **options)

    def compact(self):
        return self.send("PreCompact", trigger="auto")


class Cursor(Played):
    name, prompt_event = "cursor", "beforeSubmitPrompt"
    tools = {"Edit": ("StrReplace", "path"), "Bash": ("Shell", "")}
    has_transcripts = True

    def path(self):
        slug = re.sub(r"[^A-Za-z0-9]+", "-", str(self.cwd)).strip("-")
        return self.user.home / f".cursor/projects/{slug}/agent-transcripts/{self.id}/{self.id}.jsonl"

    def row(self, role, part):
        return {"role": role, "message": {"content": [part]}}

    def prompt_rows(self, prompt, turn):
        stamp = f"<timestamp>{self.clock:%A, %b %d, %Y, %I:%M %p} (UTC)</timestamp>"
        return [self.row("user", {"type": "text", "text": f"{stamp}\n<user_query>\n{prompt}\n</user_query>"})]

    def reply_rows(self, text):
        return [self.row("assistant", {"type": "text", "text": f"{text}\n\n[REDACTED]"}), {"type": "turn_ended"}]

    def call_rows(self, key, name, arguments, output):
        name, arguments = self.renamed(name, arguments)
        return [self.row("assistant", {"type": "tool_use", "name": name, "input": arguments})]

    def payload(self, name, source="", **fields):
        return {
            "hook_event_name": name[0].lower() + name[1:],
            "conversation_id": self.id,
            "cursor_version": "3.0.0",
            "workspace_roots": [str(self.cwd)],
            "transcript_path": str(self.transcript) if self.has_transcripts else None,
            **fields,
        }

    def text_in(self, reply):
        return reply.get("additional_context", "")

    def stop(self, reply, turn="", **options):
        self.send("afterAgentResponse", text=reply, **options)
        self.send("stop", status="completed", **options)

    def compact(self):
        return self.send("preCompact", trigger="auto")


class OpenCode(Played):
    name = "opencode"
    tools = {"Edit": ("edit", "filePath"), "Bash": ("bash", "")}

    def path(self):
        return self.user.home / ".local/share/opencode/opencode.db"

    def head(self):
        about = {"id": self.id, "directory": str(self.cwd), "time_created": self.milliseconds(), **self.about}
        store_in_opencode(self.transcript, [{"table": "session", **about}])
        return []

    def milliseconds(self):
        return int((self.clock - self.clock.min.replace(year=1970)).total_seconds() * 1000)

    def append(self, *messages):
        for role, parts in messages:
            self.clock += self.clock.resolution * 1_000_000
            now, key = self.milliseconds(), uuid.uuid4().hex
            data = {"role": role, "time": {"created": now, "completed": now}}
            rows = [{"table": "part", "id": f"{time.time_ns()}", "message_id": key, "data": part} for part in parts]
            place = {"id": key, "session_id": self.id, "time_created": now, "time_updated": now}
            store_in_opencode(self.transcript, [{"table": "message", **place, "data": data}, *rows])

    def prompt_rows(self, prompt, turn):
        return [("user", [{"type": "text", "text": prompt}, {"type": "text", "text": "Injected.", "synthetic": True}])]

    def reply_rows(self, text):
        return [("assistant", [{"type": "reasoning", "text": "Let me think."}, {"type": "text", "text": text}])]

    def call_rows(self, key, name, arguments, output):
        name, arguments = self.renamed(name, arguments)
        outcome = {"output": output, "metadata": {"exit": int(output.startswith("Error"))}}
        state = {"status": "completed", "input": arguments, **outcome}
        return [("assistant", [{"type": "tool", "tool": name, "callID": key, "state": state}])]

    def compact(self):
        return self.send("PostCompact")


class OpenCode2(OpenCode):
    tools = {"Edit": ("edit", "path"), "Bash": ("shell", "")}

    def head(self):
        about = {"id": self.id, "directory": str(self.cwd), "time_created": self.milliseconds(), **self.about}
        store_in_opencode(self.transcript, [{"table": "session_v2", **about}])
        return []

    def append(self, *messages):
        for kind, data in messages:
            self.clock += self.clock.resolution * 1_000_000
            now = self.milliseconds()
            place = {"id": uuid.uuid4().hex, "session_id": self.id, "time_created": now, "time_updated": now}
            row = {**place, "type": kind, "seq": now, "data": {"time": {"created": now}, **data}}
            store_in_opencode(self.transcript, [{"table": "session_message", **row}])

    def prompt_rows(self, prompt, turn):
        return [("user", {"text": prompt, "metadata": {"agent-memory": "Injected."}})]

    def reply_rows(self, text):
        content = [{"type": "reasoning", "text": "Let me think."}, {"type": "text", "text": text}]
        return [("assistant", {"content": content}), ("idle", {"outcome": "succeeded"})]

    def call_rows(self, key, name, arguments, output):
        name, arguments = self.renamed(name, arguments)
        outcome = {"content": [{"type": "text", "text": output}], "metadata": {"exit": int(output.startswith("Error"))}}
        state = {"status": "completed", "input": arguments, **outcome}
        return [("assistant", {"content": [{"type": "tool", "name": name, "id": key, "state": state}]})]


def store_in_opencode(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    columns = {
        "session": ("id", "parent_id", "directory", "permission", "time_created"),
        "message": ("id", "session_id", "time_created", "time_updated", "data"),
        "part": ("id", "message_id", "data"),
        "session_v2": ("id", "parent_id", "directory", "revert", "time_created"),
        "session_message": ("id", "session_id", "type", "seq", "time_created", "time_updated", "data"),
        "session_part": ("message_id", "ordinal", "data"),
    }
    with closing(sqlite3.connect(path)) as database, database:
        for table, names in columns.items():
            if table.startswith("session_") == rows[0]["table"].startswith("session_"):  # Of the same version.
                database.execute(f"CREATE TABLE IF NOT EXISTS {table}({', '.join(names)})")
        for row in rows:
            cells = [json.dumps(row[name]) if name == "data" else row.get(name) for name in columns[row["table"]]]
            database.execute(f"INSERT INTO {row['table']} VALUES({', '.join('?' * len(cells))})", cells)


ALL = (OpenCode, OpenCode2, Copilot, Qwen, Cursor)
