"""`hook HOST`: one event in, one reply out. Whatever happens, it exits 0 in time and logs the fault."""

from __future__ import annotations

import json
import os
import sys
import time
from contextlib import suppress

from ..errors import Failure, explain
from ..hosts import MODULES, adapter_for, read_transcript
from ..sessions import events
from ..store import jsonfile, pins
from ..store.alarm import Overdue, set_alarm
from ..store.context import Context, open_context
from ..value import TYPE_CHECKING
from .commands import Arguments, UsageError, command, find, parse
from .running import emit, finish, upgraded

if TYPE_CHECKING:
    from ..sessions.events import Event
    from ..store.layout import Store


MAX_INPUT = 64 * 1024 * 1024
_HOOK_SECONDS, _INDEXING_SECONDS, _LOCK_SECONDS = 4.2, 2.5, 2.0
_UPGRADE_SECONDS = 1.5
_OF_A_PLUGIN = "--unless-installed"  # Read here, so that the plugin's hooks do not load argparse.
_REQUEST_SECONDS = 600  # A tool call or command is no hook: someone asked for it and is waiting.


class _Call:
    def __init__(self) -> None:
        self.started = time.monotonic()
        self.name = "hook"
        self.store: Store | None = None
        self.given = Arguments()
        self.problems: list[str] = []

    def answer(self, argv: list[str]) -> object:
        self.given = parse(find("hook")[0], [word for word in argv if word != _OF_A_PLUGIN])
        self.name = self.given.word(0)
        adapter = adapter_for(self.name)
        if adapter.is_borrowed():
            return {}
        data = sys.stdin.buffer.read(MAX_INPUT + 1)
        if len(data) > MAX_INPUT:
            raise Failure("the hook's input is over 64 MB; compact or reset the session")
        if not data.strip():
            raise Failure("the hook got no input; the host must send one JSON event on stdin")
        payload = jsonfile.parse_object(data.decode(json.detect_encoding(data), "replace"), "the hook's input")
        event = adapter.read(payload)
        if event is None or (_OF_A_PLUGIN in argv and adapter.is_installed()):
            return {}
        self.name += f" {event.kind}"
        if event.kind in (events.TOOL, events.COMMAND):
            from . import chats

            set_alarm(_REQUEST_SECONDS)
            return chats.answer(payload, event, lambda: self._open(event))
        from ..sessions.lifecycle import Lifecycle, stand_aside

        context = self._open_pinned(adapter.host.name, event) if event.cwd else self._open(event)
        if not context.settings.on("active"):
            stand_aside(context, adapter.host, event, read_transcript)
            return {}
        if not (event.incognito or event.subagent):
            pins.note_heard(adapter.host.name, event.session)
        context.deadline, context.store.lock.patience = self.started + _INDEXING_SECONDS, _LOCK_SECONDS
        lifecycle = Lifecycle(read_transcript, self.problems)
        text = lifecycle.handle(context, adapter.host, event)
        if event.kind == events.TURN_END and not (
            event.automated or event.incognito or event.subagent or context.store.is_upgrading
        ):
            from ..summaries.due import after_turn

            after_turn(context, lifecycle.written, lifecycle.topics)
        finish(context, is_heard=False)
        if event.kind == events.START or event.empty_context:
            self.problems += context.settings.problems
        return adapter.reply(payload, text) if text else {}

    def _open_pinned(self, host: str, event: Event) -> Context:
        """In the store of the session's first event. A subagent belongs where its parent does."""
        session = event.parent or event.session
        known = pin = None
        if event.source != "startup":
            known = pins.load(host, session)
            cleared = pins.take_over(host, event.cwd) if event.source == "clear" and not known else None
            pin = known or cleared or pins.from_host(host)
        if pin and event.source == "resume":
            pin = pin.renewed()
        context = self._open(event, pin, is_known=bool(known))
        if not context.settings.on("active"):
            return context
        if not known or known.root != context.store.root or event.kind == events.START:
            known = pins.pin_to(context.store, pin.cwd if pin else context.cwd)
            pins.save(host, session, known)
        if event.kind == events.RESET:
            pins.hand_over(host, event.cwd, known)
        if context.cwd != os.path.realpath(event.cwd):
            event.cwd = context.cwd
        return context

    def _open(self, event: Event, pin: pins.Pin | None = None, is_known: bool = False) -> Context:
        context = open_context(
            self.given.text("workspace"),
            self.given.text("agent-id") or os.environ.get("AGENT_ID") or event.agent,
            cwd=event.cwd or event.workspace,
            host_workspace=event.workspace,
            host_settings=event.settings,
            chat=event.chat,
            of_session=not is_known,
            pin=pin,
        )
        self.store, context.guest = context.store, event.guest
        if event.unsaved:
            context.settings.values["autoExtract"] = False
        is_request = event.kind in (events.TOOL, events.COMMAND)
        return upgraded(context, float("inf") if is_request else self.started + _UPGRADE_SECONDS)


@command(
    "hook",
    "HOST [--unless-installed]",
    "Answer one host event, given as JSON on stdin.\n"
    f"HOST: {', '.join(MODULES)}.\n"
    "--unless-installed is for a plugin: it does nothing where `install HOST` has set up hooks too.",
    "claude-code < event.json",
)
def answer_hook(argv: list[str]) -> int:
    call, reply = _Call(), None
    overdue = "ran out of time; check the disk and ignorePatterns, and run `build`"

    def give_up() -> None:
        try:
            call.problems.append(overdue)
            _report(call, None)
        finally:
            os._exit(0)

    try:
        try:
            set_alarm(_HOOK_SECONDS, when_stuck=give_up)
            reply = call.answer(argv)
        finally:
            set_alarm(0)
    except Overdue:
        call.problems.append(overdue)
    except UsageError as error:
        call.problems.append(f"{error}; run `install` again")
    except (Exception, KeyboardInterrupt) as error:
        call.problems.append(explain(error))
    _report(call, reply)
    return 0


def _report(call: _Call, reply: object) -> None:
    if call.problems:
        from ..store import faults

        for problem in call.problems:
            faults.record(call.store, call.name, problem)
    with suppress(OSError):  # The host has stopped listening.
        emit(json.dumps(reply or {}, ensure_ascii=sys.platform == "win32"))  # PowerShell may recode anything else.
        emit("\n".join(f"memory-hook: {problem}" for problem in call.problems), error=True)
