"""Plays the host: sends the product the events that Claude Code, Codex or OpenClaw would, in a scratch HOME.

The methods take `home`, which is the scratch HOME or, for a probe, a copy of it. Those that can bring an injection
return its text.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from typing import NamedTuple

from .steps import CWD, json_object

TRIES = 3  # For a hook that ran out of time on a busy machine, which is not the product's fault.
STARVED_SHARE = 0.25  # The machine was busy if the hook had a CPU for less of its time than this.
RECENT_TURNS = 3  # Sent with an OpenClaw event.


class HookCall(NamedTuple):
    event: str
    cpu: float
    wall: float
    fault: str


def children_cpu(times):
    return times.children_user + times.children_system


class World:
    """One source's scratch folder: the HOME, the checkouts and the transcripts."""

    def __init__(self, root, product, host):
        self.root, self.product, self.host = root, product, host
        self.home, self.checkouts, self.calls = root / "home", {}, []
        (self.home / "workspace").mkdir(parents=True)

    def player(self, session):
        return OpenClawPlayer(self, session) if self.host == "openclaw" else CodingAgentPlayer(self, session)

    def checkout(self, cwd):
        """Each folder that the person worked in becomes a worktree of one project."""
        if cwd in self.checkouts:
            return self.checkouts[cwd]
        folder = self.root / f"tree{len(self.checkouts)}"
        git = self.root / "tree0/.git"
        if self.checkouts:
            git = git / "worktrees" / folder.name
            git.mkdir(parents=True)
            (git / "commondir").write_text("../..\n")
            folder.mkdir()
            (folder / ".git").write_text(f"gitdir: {git}\n")
        else:
            git.mkdir(parents=True)
            (git / "description").touch()
        (git / "HEAD").write_text("ref: refs/heads/main\n")
        self.checkouts[cwd] = folder
        return folder

    def hook(self, home, at, event, payload, tries=TRIES):
        env = {
            "HOME": str(home),
            "PATH": os.defpath,
            "TZ": "UTC",
            "MEMORY_NOW": time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(at)),
            "MEMORY_PYTHON": sys.executable,
        }
        command = [str(self.product / "memory_hook.sh"), "hook", self.host]
        before = os.times()
        done = subprocess.run(command, input=json.dumps(payload).encode(), capture_output=True, env=env, cwd=home)
        after = os.times()
        cpu, wall = children_cpu(after) - children_cpu(before), after.elapsed - before.elapsed
        fault = done.stderr.decode("utf-8", "replace").strip()
        if done.returncode and not fault:
            fault = f"exit {done.returncode}"
        if "ran out of time" in fault and cpu < wall * STARVED_SHARE and tries > 1:
            self.calls.append(HookCall(event, cpu, wall, "starved of CPU, and sent again"))
            return self.hook(home, at, event, payload, tries - 1)
        self.calls.append(HookCall(event, cpu, wall, fault))
        return json_object(done.stdout)

    def fork(self):
        """A copy of the HOME, which lasts until the next is made."""
        copy = self.root / "fork"
        shutil.rmtree(copy, ignore_errors=True)
        return shutil.copytree(self.home, copy)


class Player:
    """One session's side of the hooks."""

    def __init__(self, world, session):
        self.world, self.name, self.cwd = world, f"session-{session.number}", world.checkout(session.cwd)
        self.turn, self.reply = 0, ""

    @property
    def turn_id(self):
        return f"{self.name}-{self.turn}"

    def in_checkout(self, text):
        return text.replace(CWD, str(self.cwd))

    def line_of(self, step):
        return self.in_checkout(json.dumps(step.raw, ensure_ascii=False))


class CodingAgentPlayer(Player):
    """Claude Code and Codex, which share their events and keep a transcript file."""

    def transcript(self, name):
        return self.world.root / f"{name}.jsonl"

    def send(self, home, at, event, name="", **fields):
        name = name or self.name
        self.transcript(name).touch()
        place = {"session_id": name, "transcript_path": str(self.transcript(name)), "cwd": str(self.cwd)}
        answer = self.world.hook(home, at, event, {"hook_event_name": event, **place, **fields})
        return answer.get("hookSpecificOutput", {}).get("additionalContext", "")

    def record(self, step):
        with self.transcript(self.name).open("a", encoding="utf-8", errors="replace") as file:
            print(self.line_of(step), file=file)

    def start(self, home, at, source="startup", name=""):
        return self.send(home, at, "SessionStart", name, source=source)

    def ask(self, home, step):
        self.turn += 1
        return self.send(home, step.at, "UserPromptSubmit", prompt=self.in_checkout(step.text))

    def stop(self, home, at):
        fields = {"turn_id": self.turn_id} if self.world.host == "codex" else {}
        self.send(home, at, "Stop", last_assistant_message=self.in_checkout(self.reply), **fields)

    def end(self, home, at, reason):
        self.send(home, at, "SessionEnd", reason=reason)

    def clear(self, home, at):
        self.end(home, at, "clear")
        return self.start(home, at, "clear", name="cleared")

    def compact(self, home, at):
        self.send(home, at, "PreCompact", trigger="auto")
        return self.start(home, at, "compact")

    def real_compaction(self, step):
        block = self.compact(self.world.home, step.at)
        if self.world.host == "claude-code":
            self.send(self.world.home, step.at, "PostCompact", trigger="auto", compact_summary=step.text)
        return block


class OpenClawPlayer(Player):
    """OpenClaw sends messages with its events. It injects only with a prompt, so a probe sends the emptiest one."""

    def __init__(self, world, session):
        super().__init__(world, session)
        self.messages = []

    def send(self, home, at, event, name="", **fields):
        context = {"sessionKey": f"agent:main:{name or self.name}", "workspaceDir": str(home / "workspace")}
        answer = self.world.hook(home, at, event, {"hook": event, "event": fields, "ctx": context})
        return answer.get("prependContext", "")

    def recent(self):
        starts = [place for place, message in enumerate(self.messages) if message["role"] == "user"]
        return self.messages[min(starts[-RECENT_TURNS:], default=0) :]

    def record(self, step):
        self.messages.append(json.loads(self.line_of(step)))

    def start(self, home, at, source="startup", name=""):
        """Only a probe gives a name. A real session's start sends nothing."""
        if not name:
            return ""
        return self.send(home, at, "before_prompt_build", name, prompt="continue", messages=[])

    def ask(self, home, step):
        self.turn += 1
        prompt = self.in_checkout(step.text)
        return self.send(home, step.at, "before_prompt_build", prompt=prompt, messages=self.recent())

    def stop(self, home, at):
        self.send(home, at, "agent_end", messages=self.recent(), success=True, runId=self.turn_id)

    def end(self, home, at, reason):
        """Sends nothing."""

    def clear(self, home, at):
        self.send(home, at, "before_reset", messages=self.recent(), reason="new")
        return self.start(home, at, name=self.name)

    def compact(self, home, at):
        self.send(home, at, "before_compaction", messages=self.recent())
        self.send(home, at, "after_compaction")
        summary = [{"role": "compactionSummary", "summary": "Some work happened."}]
        return self.send(home, at, "before_prompt_build", prompt="continue", messages=summary)

    def real_compaction(self, step):
        block = self.compact(self.world.fork(), step.at)  # The probe's prompt must stay out of the real store.
        self.send(self.world.home, step.at, "after_compaction")
        return block
