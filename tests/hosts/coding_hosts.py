"""Driving Claude Code, Codex and Gemini CLI. `say` returns what the model received.

So does `undo`, which takes the last turn back and says something in its place.
"""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import uuid

from sandbox import ENTRY, wait_for
from terminal import ENTER, ERASE_LINE, UP, Terminal
from wire_formats import Call


class Host:
    name = program = ""
    env = {}

    def __init__(self, box):
        self.box, self.started = box, False

    def run(self, *words):
        return self.box.run(str(self.box.scratch / "bin" / self.program), *words, env=self.env)

    def install(self):
        self.box.memory("install", self.name)

    def enter(self, project):
        self.box.enter(project)
        self.begin_session()

    def begin_session(self):
        self.started = False

    def say(self, text):
        request = self.box.received(lambda: self.send(text))
        self.started = True
        return request

    def send(self, text):
        self.run(*self.words_for(text))

    def begin_turn(self, text):
        """Does not wait for the turn's end."""
        argv = [self.box.scratch / "bin" / self.program, *self.words_for(text)]
        with open(self.box.scratch / "commands.log", "a", encoding="utf-8") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.turn = self.box.start(*argv, env=self.env, start_new_session=True, **streams)

    def finish_turn(self):
        assert self.turn.wait(240) == 0, f"{self.program} exited {self.turn.returncode}"

    def finish_delegating(self):
        self.finish_turn()

    def crash(self):
        """The whole group, because the program that we started may be only the host's launcher."""
        os.killpg(self.turn.pid, signal.SIGKILL)
        self.turn.wait(60)

    def open_terminal(self, *words, ready):
        return Terminal(self.box, [self.box.scratch / "bin" / self.program, *words], self.env, ready)

    def retype(self, terminal, text):
        """An undo leaves the old request at the prompt."""
        model, before = self.box.model, len(self.box.model.requests)
        terminal.press(ERASE_LINE)
        terminal.type(text)
        wait_for(lambda: len(model.requests) > before, f"the model to be asked {text!r}", 60)
        terminal.wait_until_quiet()

    def reset(self):
        self.begin_session()

    def stop(self):
        """Each turn is a process that has already ended."""


class ClaudeCode(Host):
    name, program, server = "claude-code", "claude", "agent-memory"

    def set_up(self):
        self.env = {
            "ANTHROPIC_BASE_URL": self.box.model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        allowed = [f"mcp__{self.server}", "Write", "Bash(ls:*)"]
        self.box.write(".claude/settings.json", {"permissions": {"allow": allowed}})

    def words_for(self, text):
        session = ["--resume", self.session] if self.started else ["--session-id", str(uuid.uuid4())]
        return ["-p", "--output-format", "json", *session, text]

    def send(self, text, *flags):
        self.session = json.loads(self.run(*flags, *self.words_for(text)))["session_id"]

    def send_unsaved(self, text):
        self.send(text, "--no-session-persistence")

    def fork(self, text):
        return self.box.received(lambda: self.send(text, "--fork-session"))

    def undo(self, text):
        """Only a terminal has /rewind. Unless these are answered, it first asks about them and for a login."""
        answers = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [self.env["ANTHROPIC_API_KEY"]]},
            "projects": {str(self.box.project): {"hasTrustDialogAccepted": True}},
        }
        with self.box.changing(".claude.json", lambda old: json.dumps({**json.loads(old), **answers})):
            with contextlib.closing(self.open_terminal("--resume", self.session, ready="❯")) as terminal:
                terminal.type("/rewind")
                terminal.choose(UP, ENTER, ENTER)
                return self.box.received(lambda: self.retype(terminal, text))

    def hooks_off(self):
        """It ignores the whole file for one comment, and a scripted run does not say so."""
        return self.box.changing(".claude/settings.json", lambda old: f"// Kept by hand.\n{old}")

    def reset(self):
        self.send("/clear")

    def compact(self):
        self.send("/compact")

    def tool(self, name, arguments):
        return Call(f"mcp__{self.server}__{name}", arguments)

    def write_file(self, name):
        return Call("Write", {"file_path": str(self.box.project / name), "content": "draft\n"})

    def shell(self, command):
        return Call("Bash", {"command": command})

    def subagent(self, task):
        return Call("Agent", {"description": "Count", "prompt": task, "subagent_type": "general-purpose"})


class Plugin(ClaudeCode):
    """Claude Code with the repository as its plugin, and no `install`."""

    server = "plugin_agent-memory_agent-memory"

    def install(self):
        """From a copy, since the host would take the tests' virtual environments along."""
        clone = self.box.scratch / "clone"
        shutil.copytree(ENTRY.parent, clone, ignore=shutil.ignore_patterns(".git", "tests", "__pycache__", ".*_cache"))
        self.env["MEMORY_PYTHON"] = sys.executable
        self.run("plugin", "validate", str(clone))
        self.run("plugin", "marketplace", "add", str(clone))
        self.run("plugin", "install", "agent-memory@agent-memory")


class Codex(Host):
    name = program = "codex"
    env = {"MOCK_KEY": "dummy"}

    def set_up(self):
        self.box.write(
            ".codex/config.toml",
            'model = "mock"\nmodel_provider = "mock"\ncheck_for_update_on_startup = false\n'
            'sandbox_mode = "workspace-write"\n'
            "model_auto_compact_token_limit = 50000\n[analytics]\nenabled = false\n"
            "[sandbox_workspace_write]\nexclude_slash_tmp = true\n"  # The scratch HOME is there.
            f'[model_providers.mock]\nname = "mock"\nbase_url = "{self.box.model.url}/v1"\n'
            'env_key = "MOCK_KEY"\nwire_api = "responses"\n',
        )

    def install(self):
        super().install()
        with open(self.box.home / ".codex/config.toml", "a", encoding="utf-8") as config:
            for hook in self._hooks():  # What /hooks records when the user trusts them.
                print(f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"', file=config)

    @contextlib.contextmanager
    def _app_server(self):
        """Gives a function that calls a method of it."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with self.box.start(self.box.scratch / "bin/codex", "app-server", env=self.env, text=True, **pipes) as server:

            def ask(method, **params):
                print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
                reply = next(message for message in map(json.loads, server.stdout) if message.get("id") == method)
                assert "result" in reply, reply
                return reply["result"]

            ask("initialize", clientInfo={"name": "test", "version": "1"})
            yield ask

    def _hooks(self):
        with self._app_server() as ask:
            listed = ask("hooks/list")["data"][0]
        assert not listed["warnings"] and not listed["errors"], listed
        return listed["hooks"]

    def words_for(self, text):
        return ["exec", *(["resume", "--last"] if self.started else []), text]

    def send_unsaved(self, text):
        self.run("exec", "--ephemeral", text)

    def undo(self, text):
        """As Esc Esc does in its terminal, which would leave a daemon running for the checks that follow."""
        with self._app_server() as ask:
            thread = ask("thread/list", cwd=str(self.box.project), sourceKinds=["exec"])["data"][0]["id"]
            turns = ask("thread/resume", threadId=thread)["thread"]["turns"]
            ask("thread/revert", threadId=thread, beforeTurnId=turns[-1]["id"])
        return self.say(text)

    def hooks_off(self):
        return self.box.changing(".codex/config.toml", lambda old: f"{old}\n[features]\nhooks = false\n")

    def compact(self):
        """Over its limit, Codex compacts before the next turn."""
        self.box.model.tokens = 60_000
        self.send("ok")
        self.box.model.tokens = 1000

    def tool(self, name, arguments):
        return Call(name, arguments, "mcp__agent_memory")

    def write_file(self, name):
        """A model that Codex does not know is offered no tool for patches, and applies them through the shell."""
        return self.shell(f"apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: {name}\n+draft\n*** End Patch\nEOF")

    def shell(self, command):
        return Call("exec_command", {"cmd": command})

    def subagent(self, task):
        return Call("spawn_agent", {"message": task}, "multi_agent_v1")


class InTerminal(Host):
    """For Gemini CLI and its fork, whose one-shot runs do not last through /clear and /compress."""

    flags = ("--approval-mode", "yolo")
    terminal = None

    def begin_session(self):
        self.stop()

    def begin_turn(self, text):
        if not self.terminal:
            self.terminal = self.open_terminal(*self.flags, ready="Type your message")
        self.terminal.type(text)

    def send(self, text):
        before = len(self.box.model.requests)
        self.begin_turn(text)
        if text != "/clear":
            wait_for(lambda: len(self.box.model.requests) > before, f"the model to be asked {text!r}", 60)
        self.finish_turn()

    def finish_turn(self):
        self.terminal.wait_until_quiet()

    def crash(self):
        self.terminal.close(signal.SIGKILL)
        self.terminal = None

    def reset(self):
        self.send("/clear")

    def compact(self):
        self.send("/compress")

    def stop(self):
        if self.terminal:
            self.terminal.close()
        self.terminal = None


class Gemini(InTerminal):
    name = program = "gemini"
    flags = ("-m", "gemini-2.5-flash", *InTerminal.flags)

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
        self.box.write_commented(".gemini/settings.json", settings)

    def undo(self, text):
        self.terminal.type("/rewind")
        self.terminal.choose(UP, ENTER, ENTER)
        return self.box.received(lambda: self.retype(self.terminal, text))

    @contextlib.contextmanager
    def hooks_off(self):
        """It runs none in a folder that the user has said not to trust."""
        self.box.write(".gemini/trustedFolders.json", {str(self.box.project): "DO_NOT_TRUST"})
        trusted = self.env.pop("GEMINI_CLI_TRUST_WORKSPACE")
        try:
            yield
        finally:
            self.env["GEMINI_CLI_TRUST_WORKSPACE"] = trusted
            (self.box.home / ".gemini/trustedFolders.json").unlink()

    def tool(self, name, arguments):
        return Call(f"mcp_agent-memory_{name}", arguments)

    def write_file(self, name):
        return Call("write_file", {"file_path": str(self.box.project / name), "content": "draft\n"})

    def shell(self, command):
        return Call("run_shell_command", {"command": command})
