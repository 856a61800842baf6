"""Driving Claude Code, Codex and Gemini CLI. `say` returns what the model received."""

import json
import subprocess
import uuid

from sandbox import wait_for
from terminal import Terminal
from wire_formats import Call


class Host:
    name = program = ""
    env = {}

    def __init__(self, box):
        self.box, self.started = box, False

    def run(self, *words):
        return self.box.run(str(self.box.scratch / "bin" / self.program), *words, env=self.env)

    def enter(self, project):
        self.box.enter(project)
        self.begin_session()

    def begin_session(self):
        self.started = False

    def say(self, text):
        request = self.box.received(lambda: self.send(text))
        self.started = True
        return request

    def reset(self):
        self.begin_session()

    def stop(self):
        """Each turn is a process that has already ended."""


class ClaudeCode(Host):
    name, program = "claude-code", "claude"

    def set_up(self):
        self.env = {
            "ANTHROPIC_BASE_URL": self.box.model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        self.box.write(".claude/settings.json", {"permissions": {"allow": ["mcp__agent-memory"]}})
        self.box.memory("install", self.name)

    def send(self, text):
        session = ["--resume", self.session] if self.started else ["--session-id", str(uuid.uuid4())]
        self.session = json.loads(self.run("-p", "--output-format", "json", *session, text))["session_id"]

    def reset(self):
        self.send("/clear")

    def compact(self):
        self.send("/compact")

    def tool(self, name, arguments):
        return Call(f"mcp__agent-memory__{name}", arguments)


class Codex(Host):
    name = program = "codex"
    env = {"MOCK_KEY": "dummy"}

    def set_up(self):
        self.box.write(
            ".codex/config.toml",
            'model = "mock"\nmodel_provider = "mock"\ncheck_for_update_on_startup = false\n'
            "model_auto_compact_token_limit = 50000\n[analytics]\nenabled = false\n"
            f'[model_providers.mock]\nname = "mock"\nbase_url = "{self.box.model.url}/v1"\n'
            'env_key = "MOCK_KEY"\nwire_api = "responses"\n',
        )
        self.box.memory("install", self.name)
        with open(self.box.home / ".codex/config.toml", "a", encoding="utf-8") as config:
            for hook in self._hooks():  # What /hooks records when the user trusts them.
                print(f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"', file=config)

    def _hooks(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with self.box.start(self.box.scratch / "bin/codex", "app-server", env=self.env, text=True, **pipes) as server:
            calls = [("initialize", {"clientInfo": {"name": "test", "version": "1"}}), ("hooks/list", {})]
            for number, (method, params) in enumerate(calls):
                print(json.dumps({"id": number, "method": method, "params": params}), file=server.stdin, flush=True)
                reply = next(message for message in map(json.loads, server.stdout) if message.get("id") == number)
        listed = reply["result"]["data"][0]
        assert not listed["warnings"] and not listed["errors"], listed
        return listed["hooks"]

    def send(self, text):
        self.run("exec", *(["resume", "--last"] if self.started else []), text)

    def compact(self):
        """Over its limit, Codex compacts before the next turn."""
        self.box.model.tokens = 60_000
        self.send("ok")
        self.box.model.tokens = 1000

    def tool(self, name, arguments):
        return Call(name, arguments, "mcp__agent_memory")


class Gemini(Host):
    """In a terminal, because `gemini -p` knows neither /clear nor /compress."""

    name = program = "gemini"
    terminal = None

    def set_up(self):
        self.env = {
            "GOOGLE_GEMINI_BASE_URL": self.box.model.url,
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        }
        self.box.write(".gemini/settings.json", settings)
        self.box.memory("install", self.name)

    def begin_session(self):
        self.stop()

    def send(self, text):
        if not self.terminal:
            argv = [self.box.scratch / "bin/gemini", "-m", "gemini-2.5-flash", "--approval-mode", "yolo"]
            self.terminal = Terminal(self.box, argv, self.env, ready="Type your message")
        before = len(self.box.model.requests)
        self.terminal.type(text)
        if text != "/clear":
            wait_for(lambda: len(self.box.model.requests) > before, f"the model to be asked {text!r}", 60)
        self.terminal.wait_until_quiet()

    def reset(self):
        self.send("/clear")

    def compact(self):
        self.send("/compress")

    def stop(self):
        if self.terminal:
            self.terminal.close()
        self.terminal = None

    def tool(self, name, arguments):
        return Call(f"mcp_agent-memory_{name}", arguments)
