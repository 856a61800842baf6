"""Changing the work state on purpose: checkpoint, clear, compact and restore."""

from __future__ import annotations

from .. import clock
from ..errors import Failure
from ..secrets.withholding import as_saved
from ..sessions import registry, workflow
from ..sessions.registry import Session
from ..store import files
from ..store.context import Context
from ..store.layout import MIRROR
from ..text import one_line
from ..value import replace
from . import records, state
from .record import DONE, OPEN, Record, bullets, emptied, six_sections, with_section
from .records import Records, say_again
from .state import Board

_MOST_CHARACTERS = 100_000
_COMPACT_LINES = 3
_LIVE_HOURS = 1
_RECENT_SESSIONS = 12


def checkpoint(context: Context, session: str, parts: dict[str, list[str]], done: bool = False) -> Record:
    """Set the named sections. Decisions add up; an empty text clears a section."""
    saved = iter(as_saved(context, *(text for texts in parts.values() for text in texts)))
    given = {name: _section_text(name, [next(saved) for _ in texts]) for name, texts in parts.items() if texts}
    if not given and not done:
        raise Failure('nothing to set; pass for example --objective "Move the ledger" or --done')
    if sum(map(len, given.values())) > _MOST_CHARACTERS:
        raise Failure("the checkpoint is over 100,000 characters; save long text with `after-task`")
    with Board(context) as board:
        record = before = _to_change(board, session)
        new_work = record.borrowed and "objective" in given  # What it was told of stays as it is.
        if not new_work and any(_overwrites(record, name, text) for name, text in given.items()):
            board.archive(record)
        if given.get("objective") and record.section("objective") not in ("", given["objective"]):
            record = _for_another_objective(record)
        for name, text in given.items():
            record = with_section(record, name, text)
        record = board.put(
            board.share_checkpoint(before, replace(record, status=DONE if done else OPEN, borrowed=False))
        )
        say_again(context, record, "\n".join(given.values()), record.updated)
        if done:
            board.archive(record)
            board.release(record.after)
            close_items(context, record.open_items + bullets(record.section("next")))
    return record


def _section_text(name: str, texts: list[str]) -> str:
    stored = [text.strip() for text in texts]
    return "\n".join(filter(None, map(one_line, stored) if name == "decisions" else stored))


def _overwrites(record: Record, name: str, text: str) -> bool:
    return not text if name == "decisions" else record.section(name) not in ("", text)


def _for_another_objective(record: Record) -> Record:
    """Naming the objective of live work is that work in better words. Otherwise it is new work."""
    if record.borrowed:  # The work that it was told of stays on offer.
        return replace(emptied(record), after="", messages=record.messages, results=record.results)
    if clock.hours_since(record.updated) >= _LIVE_HOURS:
        return replace(emptied(record), results=record.results)
    if "objective" in record.checkpoint:
        return replace(record, checkpoint={}, decisions=[], items=[], stands_alone=True)
    return record


def _to_change(board: Board, name: str) -> Record:
    """The record that a command means: the named or asking session's, else the one that `state` shows."""
    context = board.context
    name = name or registry.asking(context)
    if name:
        record = board.record_of(registry.load(context.store, context.scope.agent, name))
    elif (latest := board.latest()) and not board.is_foreign(latest):
        record = latest
    else:
        name = f"command line {board.worktree}".strip()
        record = board.begin(name, records.file_for(context, name), latest)
        if earlier := board.get(record.file):
            record.after = record.after or earlier.after
            record.stands_alone = latest is None
            if earlier.status != DONE:
                board.archive(earlier)
    return emptied(record) if record.status == DONE else record


def close_items(context: Context, items: list[str], *unsaved: Session) -> None:
    """Take them out of this machine's recent workflow summaries, whichever session opened them."""
    if items:
        recent = (*unsaved, *registry.recent(context, _RECENT_SESSIONS))
        for file in sorted({file for session in recent for file in session.with_pending}):
            workflow.close_pending(context.store, file, items)


def history(context: Context) -> list[Record]:
    found: list[Record] = []
    for file in state.archive_files(context):
        old = records.read(context, file)
        if old and old.scope == context.scope and old.has_work:
            found.append(old)
        if len(found) >= context.settings.number("maxArchiveCount"):
            break
    return state.archives_in_order(found)


def restore(context: Context, number: int, session: str = "") -> Record:
    archives = history(context)
    if not 1 <= number <= len(archives):
        raise Failure(f"there is no archive {number}; `history` lists {len(archives)}")
    with Board(context) as board:
        replaced = _to_change(board, session)
        if context.scope == records.resident(context):
            files.write(context.store.path(MIRROR + ".bak"), six_sections(replaced))
        board.archive(replaced)
        old = archives[number - 1]
        fields = ("checkpoint", "objective", "step", "blockers", "decisions", "items", "results", "edited")
        return board.put(replace(emptied(replaced), **{name: getattr(old, name) for name in fields}))


def clear(context: Context, session: str = "") -> bool:
    """Says whether there was anything to clear."""
    if Records(context).latest() is None:
        return False
    with Board(context) as board:
        record = _to_change(board, session)
        board.archive(record)
        board.put(board.share_checkpoint(record, replace(emptied(record), status=DONE)))
        board.release(record.after)
    return True


def compact(context: Context, session: str = "") -> Record | None:
    """Keep each section's first lines and its bullets. The full text is archived."""
    if Records(context).latest() is None:
        return None
    with Board(context) as board:
        record = _to_change(board, session)
        board.archive(record)
        shortened = replace(
            record,
            checkpoint={name: _shortened(name, text) for name, text in record.checkpoint.items()},
            checkpoint_from="",
            objective=_shortened("objective", record.objective),
            step=_shortened("step", record.step),
            blockers=_shortened("blockers", record.blockers),
            results=[_shortened("results", result) for result in record.results],
        )
        return board.put(board.share_checkpoint(record, shortened))


def _shortened(name: str, text: str) -> str:
    if name == "decisions":
        return text
    lines = [line for line in text.split("\n") if line.strip()]
    return "\n".join(line for at, line in enumerate(lines) if at < _COMPACT_LINES or line.startswith(("- ", "* ")))
