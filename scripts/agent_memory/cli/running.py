"""Running one command: its output, its exit code, and the one error boundary."""

from __future__ import annotations

import errno
import json
import os
import sys

from ..errors import explain
from ..forget import tombstones
from ..recall.block import printable
from ..store import files, pins
from ..store.context import Context, open_context
from ..store.ownership import user_folder
from ..text import is_unicode
from ..value import TYPE_CHECKING
from .commands import Arguments, Command, Reply, UsageError, parse

if TYPE_CHECKING:
    from typing import BinaryIO

    from .commands import Handler

_UNTOLD = "dropped"  # In the index's folder.
_INTERRUPTED = 130  # The exit code that a shell gives to Ctrl-C.
_QUIET_UP_TO = 1000  # Files. So few are indexed too soon to need a progress line.
_DOCTORS = ("doctor", "continuity_doctor.py")
# These mean the project's present store, even in a session that began in another.
_OF_THE_PROJECT = (*_DOCTORS, "install", "merge")
_NEED_NO_STORE = ("mcp", "uninstall")
_READERS = (
    *_DOCTORS, "search", "recall", "show", "before-task", "context", "state", "history", "subagents", "sessions",
    "summary", "pending", "tags", "stats", "projects", "export", "view",
)  # fmt: skip
_TEXT_STARTS = {"note": 0, "remember": 1}  # Read here and not by them, since a tool's stdin is its host's.


def upgraded(
    context: Context, deadline: float = float("inf"), only_reads: bool = False, settles: bool = True
) -> Context:
    """With its store in today's format, and its tombstones acted on. What a deadline leaves goes to a `build`."""
    context.upgraded = upgraded
    if context.store.needs_upgrading():
        from ..upgrade import steps

        if only_reads and not context.store.is_own:  # Writing would adopt it.
            steps.stand_in(context)
        else:
            steps.run(context, deadline)
    if settles and not context.asked_from and tombstones.is_due(context.store):
        from ..forget import settling

        settling.catch_up(context, is_hurried=deadline < float("inf"))
    return context


def finish(context: Context, is_heard: bool = True) -> None:
    """Erase the purged words that readers have met, and say so. A hook leaves that for the next command to say."""
    if context.store.purged_in:
        from ..forget import settling

        settling.drop_arrivals(context)
    path = context.store.cache(_UNTOLD)
    if not is_heard and context.dropped:
        files.append(path, "".join(f"{line}\n" for line in context.dropped).encode("utf-8", "replace"))
    elif is_heard:
        untold = files.read_optional(path).splitlines() if context.store.is_own else []
        context.warnings += untold + context.dropped
        if untold and context.store.is_writable():
            files.remove(path)


def meant(context: Context, given: Arguments) -> Context:
    """The store that a command with --global acts on."""
    return context.in_users_store() if given.has("global") else context


def text_to_save(context: Context, stream: BinaryIO, source: str) -> str:
    """One stray byte must not cost a save, so what can be read is kept."""
    data = stream.read(files.MAX_BYTES + 1)
    text = files.to_text(data, source)
    if not is_unicode(data):
        remedy = "to save them, pipe it through `iconv -f CODEPAGE -t UTF-8` with its code page, such as CP1252 or GBK"
        context.warn(f"{source} is not UTF-8, so some of its letters were lost; {remedy}")
    return text


def piped_text(context: Context) -> str:
    return text_to_save(context, sys.stdin.buffer, "the text on stdin")


def emit(text: str, error: bool = False) -> None:
    """UTF-8, whatever the locale says."""
    stream = sys.stderr if error else sys.stdout
    if text and stream:
        try:
            stream.buffer.write(text.encode("utf-8", "replace") + b"\n")
            stream.buffer.flush()
        except OSError as problem:
            if sys.platform == "win32" and problem.errno == errno.EINVAL:  # Its word for a pipe that nobody reads.
                raise BrokenPipeError from problem
            raise


def typed_arguments() -> list[str]:
    """A C locale hands UTF-8 over as escapes, which this undoes."""
    return [word.encode("utf-8", "surrogateescape").decode("utf-8", "replace") for word in sys.argv[1:]]


def run(command: Command, handler: Handler, argv: list[str], program: str = "") -> int:
    name = program or command.name
    try:
        given = parse(command, argv)
        if given.has("help"):
            emit(command.help(program))
            return 0
        context = _open(command, given)
        if given.words[_TEXT_STARTS.get(command.name, len(given.words)) :] == ["-"]:
            given.words[-1] = piped_text(context)
        was_empty, was_own = context.store.is_empty(), context.store.is_own
        reply = handler(context, given)
        finish(context, is_heard=not given.has("due"))
        if (was_empty or not reply.data) and command.name not in (*_OF_THE_PROJECT, *_NEED_NO_STORE):
            point_elsewhere(context)
        if context.store.is_own and not was_own:
            context.warn(f"naming {context.store.root} adopted it, so this project's sessions are now saved there")
        for warning in context.warnings + context.withheld:
            emit(f"{name}: warning: {printable(warning)}", error=True)
        if context.withheld and isinstance(reply.data, dict):
            reply.data["withheld"] = context.withheld
        _emit_reply(reply, as_json=given.has("json"))
        return reply.code
    except UsageError as error:
        typed = f"{program} {command.name}".strip()
        emit(f"{name}: {error}; see `{typed} --help`", error=True)
        return 2
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # The reader has had enough, as with `| head`.
        return 0
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception as error:
        if os.environ.get("MEMORY_DEBUG"):
            raise
        emit(f"{name}: {printable(explain(error))}", error=True)
        return 2 if command.name in _DOCTORS else 1  # From the doctor, 1 would mean a mere warning.


def point_elsewhere(context: Context) -> None:
    """Where little or nothing is found, say so if the notes may be in another store."""
    from ..store import strays

    for stray in strays.worth_telling(context.store):
        context.warn(str(stray))


def _open(command: Command, given: Arguments) -> Context:
    if given.has("agent-id") and not given.text("agent-id"):
        raise UsageError("--agent-id needs a name")
    pin = pins.of_this_shell()
    if pin and command.name in _OF_THE_PROJECT:
        pin = pin.renewed()
    chosen = user_folder() if command.name in _NEED_NO_STORE else given.text("workspace")
    context = open_context(chosen, given.text("agent-id"), pin=pin)
    if command.name != "migrate":  # It copies any format, and promises to leave its source as it is.
        # `forget` acts on all tombstones itself, and reports it.
        context = upgraded(
            context, only_reads=_only_reads(command, given), settles=command.name != "forget" or not given.words
        )
    context = context.in_named_project()
    if sys.stderr and sys.stderr.isatty():
        context.progress = _show_progress
    return context


def _only_reads(command: Command, given: Arguments) -> bool:
    lists = len(given.words) <= {"settings": 1, "forget": 0}.get(command.name, -1)
    return lists or given.has("dry-run") or (command.name in _READERS and not given.has("fix"))


def _emit_reply(reply: Reply, as_json: bool) -> None:
    if as_json:
        emit(json.dumps(reply.data, ensure_ascii=False, indent=2))
    else:
        emit(printable(reply.text))
        emit(reply.aside, error=True)


def run_script(command: Command, handler: Handler) -> None:
    sys.exit(run(command, handler, typed_arguments()))


def _show_progress(done: int, total: int) -> None:
    if total > _QUIET_UP_TO:
        sys.stderr.write(f"\rIndexing: {done:,} of {total:,} files" + ("\n" if done == total else ""))
        sys.stderr.flush()
