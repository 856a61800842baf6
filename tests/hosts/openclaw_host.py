"""Driving an OpenClaw gateway through Telegram chats."""

import json
import subprocess
import time
import uuid

from coding_hosts import Host
from sandbox import wait_for
from wire_formats import Call

OWNER, GUEST, GROUP = 11, 22, -100500
WINDOW = 200_000


class OpenClaw(Host):
    name = program = "openclaw"
    env = {"OPENCLAW_NO_AUTO_UPDATE": "1", "DO_NOT_TRACK": "1"}
    gateway = None

    def set_up(self):
        box = self.box
        box.enter("workspace")
        box.memory("install", "--here")
        box.write_commented(".openclaw/openclaw.json", self._config(box.model.url))
        self._start()

    def install(self):
        self.stop()
        super().install()
        self._start()

    def _start(self):
        box = self.box
        box.model.telegram.polled = False
        with open(box.scratch / "gateway.log", "a") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.gateway = box.start(box.scratch / "bin/openclaw", "gateway", "run", env=self.env, **streams)
        wait_for(lambda: box.model.telegram.polled or self.gateway.poll() is not None, "the gateway", 300)
        assert self.gateway.poll() is None, (box.scratch / "gateway.log").read_text()[-600:]

    def _config(self, url):
        model = {"id": "mock", "name": "mock", "contextWindow": WINDOW}
        provider = {"baseUrl": f"{url}/v1", "apiKey": "dummy", "api": "openai-completions", "models": [model]}
        people = [str(OWNER), str(GUEST)]
        return {
            "update": {"checkOnStart": False},
            "discovery": {"mdns": {"mode": "off"}},
            "gateway": {"mode": "local", "bind": "loopback", "auth": {"mode": "token", "token": "dummy"}},
            "models": {"mode": "replace", "catalogRefresh": {"enabled": False}, "providers": {"mock": provider}},
            "memory": {"search": {"provider": "none"}},
            "commands": {"ownerAllowFrom": [f"telegram:{OWNER}"], "allowFrom": {"telegram": people}},
            "agents": {
                "defaults": {
                    "workspace": str(self.box.project),
                    "skipBootstrap": True,
                    "model": {"primary": "mock/mock"},
                    "heartbeat": {"every": "0m"},
                    "compaction": {"keepRecentTokens": 50, "qualityGuard": {"enabled": False}},
                }
            },
            "channels": {
                "telegram": {
                    "botToken": "7000:dummy",
                    "apiRoot": url,
                    "dmPolicy": "allowlist",
                    "allowFrom": people,
                    "groupPolicy": "open",
                    "groups": {"*": {"requireMention": False}},
                    "streaming": {"mode": "off"},
                }
            },
        }

    def enter(self, project):
        """The gateway has one workspace, so a clean start is a reset."""
        self.box.enter("workspace")
        self.reset()
        self.box.memory("clear")

    def send(self, text, sender=OWNER, chat=None):
        """Returns the bot's answer."""
        self.begin_turn(text, sender, chat)
        return self.finish_turn()

    def begin_turn(self, text, sender=OWNER, chat=None):
        telegram = self.box.model.telegram
        self.asked, self.sent_before = text, len(telegram.sent)
        telegram.deliver(sender, chat or sender, text)

    def finish_turn(self, answers=1):
        sent = self.box.model.telegram.sent
        wait_for(lambda: len(sent) >= self.sent_before + answers, f"an answer to {self.asked!r}", 60)
        time.sleep(1.5)  # The host ends the run after it has answered, and would merge a quicker message into it.
        return "\n".join(sent[self.sent_before :])

    def finish_delegating(self):
        """A subagent's end brings an answer of its own, which must not be taken for that of the next message."""
        self.finish_turn(answers=2)

    def say(self, text, **who):
        return self.box.received(lambda: self.send(text, **who))

    def send_unsaved(self, text):
        """An incognito thread. Only the Control UI offers one, and it asks the gateway as we do here."""
        key, run = self._ask_gateway("sessions.create", agentId="main", incognito=True)["key"], str(uuid.uuid4())
        self._ask_gateway("chat.send", sessionKey=key, message=text, idempotencyKey=run)
        assert self._ask_gateway("agent.wait", runId=run)["status"] == "ok"
        time.sleep(1.5)  # The hook at the end of a run may come after that answer.

    def undo(self, text):
        """As "Rewind to here" does in the Control UI."""
        messages = self._ask_gateway("chat.history", sessionKey="agent:main:main")["messages"]
        last = [message for message in messages if message["role"] == "user"][-1]
        self._ask_gateway("sessions.rewind", sessionKey="agent:main:main", entryId=last["__openclaw"]["id"])
        return self.say(text)

    def _ask_gateway(self, method, **params):
        words = ("gateway", "call", method, "--json", "--timeout", "60000", "--params", json.dumps(params))
        return json.loads(self.run(*words))

    def reset(self):
        self.send("/new")

    begin_session = reset

    def compact(self):
        self.send("/compact")

    def tool(self, name, arguments):
        return Call("tool_call", {"id": name, "args": arguments})

    def subagent(self, task):
        return self.tool("sessions_spawn", {"task": task})

    def stop(self):
        if self.gateway:
            self.gateway.terminate()
            self.gateway.wait(120)
