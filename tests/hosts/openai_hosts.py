"""Driving OpenCode, Copilot CLI and Qwen Code, which all call the mock as they would OpenAI's chat API."""

import contextlib
import json
import os
import signal
import subprocess
import urllib.request
import uuid
from pathlib import Path

from coding_hosts import Host, InTerminal
from sandbox import wait_for
from terminal import ENTER, ESCAPE
from wire_formats import Call

_IN_MEMORY = {"OPENCODE_DB": ":memory:"}
_OPENCODE_DOWNLOADS = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")


def _with_hooks_disabled(settings):
    return json.dumps({**json.loads(settings[settings.index("{") :]), "disableAllHooks": True})  # After any comment.


class OpenCode(Host):
    name = program = "opencode"

    def set_up(self):
        self.env = {f"OPENCODE_DISABLE_{name}": "true" for name in _OPENCODE_DOWNLOADS}
        self.env.update(npm_config_offline="true", OPENCODE_DISABLE_EXTERNAL_SKILLS="true")
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.box.model.url}/v1", "apiKey": "dummy"},
            "models": {"m": {"limit": {"context": 60_000, "output": 4000}}},
        }
        self.box.write_commented(".config/opencode/opencode.jsonc", {"model": "mock/m", "provider": {"mock": provider}})

    def words_for(self, text):
        return ["run", *(["--continue"] if self.started else []), text]

    def complaints(self):
        return "".join(log.read_text(encoding="utf-8") for log in self.box.home.glob(".local/share/opencode/log/*"))

    def send_unsaved(self, text):
        self.box.run(self.box.scratch / "bin" / self.program, *self.words_for(text), env={**self.env, **_IN_MEMORY})

    def compact(self):
        """Near its limit, OpenCode compacts after the reply, and then has the model go on."""
        self.box.model.next_tokens = [59_000]
        return self.box.received(lambda: self.send("ok"))

    def undo(self, text):
        """/undo asks its server for this. The messages stay in its database until the next prompt."""
        with self._server() as ask:
            session = json.loads(self.run("session", "list", "--format", "json"))[0]["id"]
            asked = [each["info"] for each in ask(f"/session/{session}/message") if each["info"]["role"] == "user"]
            ask(f"/session/{session}/revert", messageID=asked[-1]["id"])
        return self.say(text)

    @contextlib.contextmanager
    def _server(self):
        """Gives a function that gets a path from it, or posts to one."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with self.box.start(self.box.scratch / "bin/opencode", "serve", env=self.env, text=True, **pipes) as server:

            def ask(path, **body):
                sent = json.dumps(body).encode() if body else None
                request = urllib.request.Request(url + path, sent, {"Content-Type": "application/json"})
                with urllib.request.urlopen(request, timeout=120) as reply:
                    return json.load(reply)

            try:
                url = next(line for line in server.stdout if "listening on" in line).split()[-1]
                yield ask
            finally:
                server.terminate()

    def tool(self, name, arguments):
        return Call(f"agent-memory_{name}", arguments)

    def write_file(self, name):
        return Call("write", {"filePath": str(self.box.project / name), "content": "draft\n"})

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run it"})

    def todo(self, text):
        return Call("todowrite", {"todos": [{"content": text, "status": "pending", "priority": "high"}]})

    def subagent(self, task):
        return Call("task", {"description": "Count", "prompt": task, "subagent_type": "general"})


class OpenCode2(OpenCode):
    """Its runs share a service in the background, and version 1's settings and database."""

    program, flags = "opencode2", ()

    def words_for(self, text):
        return [*super().words_for(text), *self.flags]

    def send(self, text):
        super().send(text)
        self.session = json.loads(self.run("session", "list", "--format", "json"))[0]["id"]

    def complaints(self):
        return self.run("session", "export", self.session)

    def _with(self, flag, action, text):
        self.flags = (flag,)
        try:
            return action(text)
        finally:
            self.flags = ()

    def send_unsaved(self, text):
        self._with("--standalone", super().send_unsaved, text)

    def begin_turn(self, text):
        """With a server of its own, since the service would outlive a crash."""
        self._with("--standalone", super().begin_turn, text)

    def crash(self):
        """Its server is in a group of its own, and would end the turn in good order."""
        for status in Path("/proc").glob("[0-9]*/status"):
            with contextlib.suppress(OSError):
                if f"\nPPid:\t{self.turn.pid}\n" in status.read_text():
                    os.kill(int(status.parent.name), signal.SIGKILL)
        super().crash()

    def compact_on_request(self):
        self.run("api", "post", f"/api/session/{self.session}/compact", "--data", "{}")
        wait_for(lambda: "Carry on." in self.run("session", "export", self.session), "the summary", 60)

    def fork(self, text):
        return self._with("--fork", self.say, text)

    def compact(self):
        """Near its limit, it compacts before it next asks the model."""
        self.box.model.next_tokens = [59_000]
        self.send("ok")

    def undo(self, text):
        path = f"/api/session/{self.session}"
        asked = [
            each for each in json.loads(self.run("api", "get", f"{path}/context"))["data"] if each["type"] == "user"
        ]
        self.run("api", "post", f"{path}/revert/stage", "--data", json.dumps({"messageID": asked[-1]["id"]}))
        return self.say(text)

    def tool(self, name, arguments):
        """A server's tools are called from code. It connects to the server only during a folder's first turn."""
        self.say("hello")
        return Call("execute", {"code": f'return await tools["agent-memory"].{name}({json.dumps(arguments)})'})

    def write_file(self, name):
        return Call("write", {"path": str(self.box.project / name), "content": "draft\n"})

    def shell(self, command):
        return Call("shell", {"command": command})

    def subagent(self, task):
        return Call("subagent", {"description": "Count", "prompt": task, "agent": "general"})


class Copilot(Host):
    name = program = "copilot"

    def set_up(self):
        self.env = {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{self.box.model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "mock",
            "COPILOT_ALLOW_ALL": "true",  # Unlike the flag, it also trusts the folder, which a terminal asks about.
        }

    def words_for(self, text):
        if not self.started:
            self.session = str(uuid.uuid4())
        return ["--allow-all", f"--{'resume' if self.started else 'session-id'}={self.session}", "-p", text]

    def compact(self):
        self.send("/compact")

    def undo(self, text):
        with contextlib.closing(self.open_terminal(f"--resume={self.session}", ready="commands")) as terminal:
            terminal.type("/rewind")
            terminal.choose(ENTER, ENTER)
            return self.box.received(lambda: self.retype(terminal, text))

    def hooks_off(self):
        """In the repository's settings. In the user's it stops none of ours, whatever `help config` says."""
        settings = self.box.project / ".github/copilot/settings.json"
        self.box.write(settings, {})
        return self.box.changing(settings, _with_hooks_disabled)

    def tool(self, name, arguments):
        return Call(f"agent-memory-{name}", arguments)

    def write_file(self, name):
        return Call("create", {"path": str(self.box.project / name), "file_text": "draft\n"})

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run it"})

    def subagent(self, task):
        return Call("task", {"name": "count", "description": "Count", "prompt": task, "agent_type": "explore"})


class Qwen(InTerminal):
    name = program = "qwen"

    def set_up(self):
        self.env = {"OPENAI_BASE_URL": f"{self.box.model.url}/v1", "OPENAI_API_KEY": "dummy", "OPENAI_MODEL": "mock"}
        settings = {
            "security": {"auth": {"selectedType": "openai"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
            "memory": {"enableManagedAutoMemory": False},
            "ui": {"enableFollowupSuggestions": False},
        }
        self.box.write_commented(".qwen/settings.json", settings)

    def send_unsaved(self, text):
        self.run("--chat-recording=false", "-p", text)

    def undo(self, text):
        """Esc Esc opens the menu of /rewind, which in this version opens nothing when it is typed."""
        self.terminal.press(ESCAPE, ESCAPE, pause=0.3)
        self.terminal.choose(ENTER, ENTER)
        return self.box.received(lambda: self.retype(self.terminal, text))

    def hooks_off(self):
        return self.box.changing(".qwen/settings.json", _with_hooks_disabled)

    def compact(self):
        """It keeps a history that the summary would not make smaller."""
        self.box.model.tokens = 20_000
        self.send("ok")
        self.send("/compress")
        self.box.model.tokens = 1000

    def tool(self, name, arguments):
        """It offers a server's tools through one of its own."""
        return Call("tool_call", {"name": f"mcp__agent-memory__{name}", "arguments": arguments})

    def write_file(self, name):
        return Call("write_file", {"file_path": str(self.box.project / name), "content": "draft\n"})

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def subagent(self, task):
        return Call("agent", {"description": "Count", "prompt": task, "subagent_type": "general-purpose"})
