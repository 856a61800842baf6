"""Proving an installation: its own commands must recall a note and carry work into a new session."""

from __future__ import annotations

import os
import subprocess
import tempfile

from ..errors import Failure, explain
from ..hosts import adapter_for
from ..recall import block
from ..sessions.events import PROMPT, START, TURN_END
from ..store import files, jsonfile
from ..store.doctor import Finding
from ..value import TYPE_CHECKING
from . import changes
from .changes import Target

if TYPE_CHECKING:
    from ..store.jsonfile import Json


_NOTE, _NOTED = "The canary aviary feeder opens with the code {}.", "plume7319"
_QUESTION = "Which code opens the canary aviary feeder?"
_TASK, _WORKED = "Migrate the finch4402 ledger to the new schema", "finch4402"
_REPLY = "I changed the first table. Next: migrate the second table."
_SECONDS = 20
_PASSED_ON = ("PATH", "MEMORY_PYTHON", "LD_LIBRARY_PATH", "SYSTEMROOT", "COMSPEC")


def examine(targets: list[Target]) -> list[Finding]:
    found = [finding for target in targets for finding in _examine(target)]
    if all(finding.level == "INFO" for finding in found):  # No warning: the command line is enough for some.
        message = "no hook is installed in any host, so nothing is captured or recalled by itself"
        found.append(Finding("INFO", "hooks", message, "run `install`"))
    return found


def _examine(target: Target) -> list[Finding]:
    name, again = target.name, f"run `install {target.name}`"
    installed = os.path.exists(target.launcher)
    try:
        commands = target.commands()
        if not commands and target.has_plugin():
            return [Finding("OK", name, f"{name}: the plugin is turned on; its hooks were not run")]
        if not (commands or installed):
            return [Finding("INFO", name, f"{name} has no memory hooks", again)] if target.is_present() else []
        installed = True
        size = _prove(name, commands)
        found = [Finding("OK", name, f"{name}: the hook recalled a test note ({size} characters) and resumed")]
        # The launcher may name another copy, and has just been seen to work. The skill's pages stop no hook.
        outdated = (change for change in changes.to_install(target) if change.action != "back up")
        stale = [change.path for change in outdated if not change.folder or change.path.endswith((".js", ".json"))]
        if stale:
            found.append(Finding("WARNING", name, f"{name}: {stale[-1]} is not as `install` would leave it", again))
        for cause, _, remedy in (obstacle.partition("; ") for obstacle in target.obstacles()):
            found.append(Finding("WARNING", name, f"{name}: {cause}", remedy))
        return found
    except (Failure, OSError) as error:
        cause, _, remedy = explain(error).partition("; ")
        return [Finding("CRITICAL" if installed else "INFO", name, f"{name}: {cause}", remedy or again)]


def _prove(host: str, commands: dict[str, str]) -> int:
    """Returns the size of what was injected."""
    with tempfile.TemporaryDirectory(prefix="agent-memory-canary-") as scratch:
        files.write(os.path.join(scratch, "memory", "canary.md"), _NOTE.format(_NOTED), durable=False)
        files.write(os.path.join(scratch, "transcript"), "", durable=False)

        def send(kind: str, session: str, prompt: str = "") -> str:
            return _run(host, commands, *_event(host, kind, session, prompt, scratch), scratch)

        recalled = send(PROMPT, "first", _QUESTION)
        if _NOTED not in recalled:
            raise Failure("the installed hook did not recall a test note")
        send(PROMPT, "second", _TASK)
        send(TURN_END, "second", _TASK)
        if _WORKED not in send(START, "third") + send(PROMPT, "third", "continue"):
            raise Failure("the installed hook did not carry work into a new session")
        return len(recalled)


def _event(host: str, kind: str, session: str, prompt: str, scratch: str) -> tuple[str, Json]:
    adapter = adapter_for(host)
    name = next(name for name in adapter.events if adapter.events[name] == kind)
    told = {
        "hook_event_name": name,
        "session_id": session,
        "cwd": scratch,
        "transcript_path": os.path.join(scratch, "transcript"),
        "prompt": prompt,
        "last_assistant_message": _REPLY,
    }
    return name, adapter.rehearse(told)


def _run(host: str, commands: dict[str, str], name: str, payload: Json, scratch: str) -> str:
    if name not in commands:
        raise Failure(f"the {name} hook is not registered")
    # With this HOME and none of the user's settings, neither the real store nor the real fault log is in reach.
    env = {key: text for key, text in os.environ.items() if key in _PASSED_ON}
    try:
        done = subprocess.run(
            commands[name],
            shell=True,
            input=jsonfile.render_line(payload).encode("utf-8", "replace"),
            env={**env, "HOME": scratch, "USERPROFILE": scratch, "WORKSPACE_ROOT": scratch},
            cwd=scratch,
            capture_output=True,
            timeout=_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise Failure(f"the {name} hook did not answer in {_SECONDS} s") from None
    if done.returncode or done.stderr:
        said = done.stderr.decode("utf-8", "replace").strip().rpartition("\n")[2].partition("; ")[0]
        raise Failure(f"the {name} hook failed ({said[:200] or f'exit {done.returncode}'})")
    adapter = adapter_for(host)
    reply = jsonfile.parse_object(done.stdout.decode("utf-8", "replace"), f"the {name} hook's reply")
    text = _block_in(reply)
    if reply != (adapter.reply(payload, text) if text else {}) or len(text) > adapter.host.cap:
        raise Failure(f"the {name} hook's reply has a shape or size that the host would not pass on")
    return text


def _block_in(reply: Json) -> str:
    """Wherever the host's layout has it."""
    texts = (_block_in(each) if isinstance(each, dict) else str(each) for each in reply.values())
    return next((text for text in texts if text.startswith(block.OPEN)), "")
