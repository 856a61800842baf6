"""Writing a session's turns into its log, each once. Hooks, crash recovery and `import` all come through here."""

from __future__ import annotations

from contextlib import ExitStack
from datetime import date

from .. import clock
from ..briefing import transitions
from ..briefing.facts import facts_of
from ..briefing.record import DONE, Record
from ..forget import reader, secret, tombstones
from ..secrets import carried
from ..secrets.masking import has_masks
from ..store.context import Context, next_stamp
from ..store.layout import SESSIONS
from ..text import gist, one_line
from ..value import TYPE_CHECKING, replace, value
from . import ledger, log, novelty, prompts, registry, turns, workflow
from .events import Turn
from .log import About, Block, Part
from .logs import Logs, name_of
from .novelty import FRESH, LIVE, PAST, READ, Marks, Novelty
from .registry import Session

if TYPE_CHECKING:
    from typing import Iterable

_PURPOSE_LENGTH = 80
_REPORT_START = 200  # Letters by which a report is known.
_FILES_WITH_OPEN_ITEMS = 10


@value
class Entry:
    """A turn on its way into the log."""

    turn: Turn
    marks: Marks
    how: str
    old: Block | None = None  # The one that it has already.
    new: Block | None = None


class Journal:
    """Of one session. Hold its lock from before this is made until it has written."""

    def __init__(self, context: Context, shelf: Logs, session: Session, known: ledger.Known, root: str) -> None:
        """`root` is the folder from which the session's files are named."""
        self._context, self._shelf, self._session, self._known, self._root = context, shelf, session, known, root
        self._key = registry.key_of(context.store, session)
        self.novelty = Novelty(context, shelf, self._key, known, session.prompt_at)
        self.entries: list[Entry] = []  # Those with a block, old or new.
        self.retold: list[Entry] = []  # Those that were dealt with elsewhere.
        self.passed: list[Entry] = []  # Those for the ledger alone.
        self.ignored: list[Entry] = []  # Those of them that the user chose not to keep.
        self.erased: list[Block] = []  # Of turns that were undone, and that the host no longer tells.
        self.purged = 0  # Turns that were left out, whole or in part, because of a purge.

    def read(self, told: Iterable[tuple[Turn, str]], since: date = date.min) -> None:
        """Each turn comes with how it was told. Nothing is written yet."""
        is_ignored, session = False, self._session
        for as_told, how in told:
            is_ignored = _is_ignored(self._context, as_told, is_ignored)
            marks, turn = novelty.marks_of(as_told), turns.without_carried(as_told, session.carried)
            entry = Entry(turn, marks, how, self.novelty.block_of(turn, marks, how))
            if not entry.old and turn != as_told:  # Its block may be older than what is carried.
                entry.old = self.novelty.block_of(as_told, marks, how)
            if entry.old:
                self.entries.append(entry)
                entry.new = None if is_ignored else self._grown(entry, entry.old)
                is_noted = entry.new or entry.old.about.is_named or marks.all[-1] in self._known
                self.passed += [] if is_noted else [entry]
            elif self.novelty.was_dealt_with(turn, marks, how):
                self.retold.append(entry)
                self.purged += self.novelty.was_purged(turn, marks)
                self.passed += [entry] if how == PAST and marks.words not in self._known else []
            elif (clock.parse_time(turn.at or turn.heard) or clock.now()).date() >= since:
                entry.new = None if is_ignored or _is_routine(turn) else self._block_of(entry)
                self.entries += [entry] * bool(entry.new)
                self.passed += [entry] * (is_ignored or _is_routine(turn))
                self.ignored += [entry] * is_ignored
            block = entry.new or entry.old
            if (entry.new or how != READ) and (not block or any(has_masks(part.text) for part in block.parts)):
                session.carried = carried.with_values(session.carried, turns.to_carry(as_told), is_kept=how != PAST)

    def _block_of(self, entry: Entry) -> Block | None:
        session, settings, store = self._session, self._context.settings, self._context.store
        turn, began = entry.turn, self._began(entry)
        if tombstones.load(store).purges:
            turn = turn.with_texts(lambda text: reader.without_purged(store, text, began, self._key))
        with_output = settings.on("toolOutput") and settings.on("sessionLogging")
        block = turns.block_of(turn, session.cwd or self._root, self._root, session.masked, with_output)
        block.parts = [part for part in block.parts if not (part.label == log.REPORT and self._is_delivered(part.text))]
        about = block.about
        at = min(turn.at or turn.heard or clock.stamp(), clock.stamp())
        about.at = (entry.old and entry.old.about.at) or reader.dated(store, at, began)  # A tombstone names it by this.
        about.marks, about.from_payload, about.size = entry.marks.all, turn.from_payload, novelty.size_of(turn)
        about.guest = entry.old.about.guest if entry.old else session.guest or self._context.guest
        if turn != entry.turn:
            self.purged += 1
            about.marks = secret.sealed(about.marks, about.at, secret.load())
        return block if block.parts or (about.used_tools and not about.continues) else None

    def _began(self, entry: Entry) -> str:
        """To tell it from a tombstone's time. It is empty for a past turn of which nobody knows."""
        turn, session = entry.turn, self._session
        if entry.old and entry.old.about.at:
            return entry.old.about.at
        if entry.how == LIVE or (entry.how == FRESH and session.prompts and not turn.at):
            return session.prompt_at
        return turn.at or turn.heard or (next_stamp(self._context) if entry.how == FRESH else "")

    def _is_delivered(self, report: str) -> bool:
        """Whether the subagent's own hook has logged it."""
        results = (block.text(log.REPORT) for block in self.novelty.blocks if block.kind == log.RESULT)
        return any(start in gist(report) for result in results if (start := gist(result)[:_REPORT_START]))

    def _grown(self, entry: Entry, old: Block) -> Block | None:
        """The block that takes the old one's place, if any does."""
        turn, was = entry.turn, old.about
        if turn.from_payload and not turn.request:
            return None
        has_ended = turn.stopped and entry.how != PAST and turns.status_of(turn) != was.status
        was_unnamed = not (was.is_named or turn.from_payload)
        was_imported = entry.how in (LIVE, FRESH) and not was.updated
        size = novelty.size_of(turn)
        if size < was.size or not (size > was.size or has_ended or was_unnamed or was_imported):
            return None
        is_in_place = old.file.startswith(SESSIONS) == self._context.settings.on("sessionLogging")
        may_replace, is_followed = self.novelty.may_replace(old, entry.how), entry.how in (LIVE, READ)
        new = self._block_of(entry) if is_in_place and (may_replace or (is_followed and was.hash)) else None
        if new is None:
            return None
        lines = self._shelf.text(old.file, as_stored=True).split("\n")
        if not was.hash:
            from ..upgrade.turns import completed

            return completed(old, lines, new, turn, entry.marks.words in self._known)
        is_a_rest = was.continues and was.is_named and not new.about.continues
        is_intact = log.is_as_written(old, lines) and novelty.has_replies_of(new.replies, old)
        if may_replace and is_intact and not is_a_rest:
            if not (turn.stopped or turn.answered):  # Only a hook is told how a turn ended.
                new.about.status = was.status if size == was.size or was.status else new.about.status
            said, had = ([each.text for each in block.parts if each.label not in log.REPEATS] for block in (new, old))
            return new if has_ended or was_imported or said != had else None
        return self._rest_of(entry, old, new) if is_followed else None

    def _rest_of(self, entry: Entry, kept: Block, whole: Block) -> Block | None:
        """A block that was edited or purged in mid-turn stays, and the later replies get one of their own."""
        replies, last = [part for part in whole.parts if part.label in (log.MID_TURN, log.ASSISTANT)], kept.replies[-1:]
        logged = max((at for at, part in enumerate(replies, 1) if [part.text] == last), default=len(kept.replies))
        if not replies[logged:]:
            return None
        entry.old, whole.about.continues = None, True
        return replace(whole, parts=replies[logged:], users=0)

    def mark_undone(self) -> None:
        for block in (*self.erased, *(entry.old for entry in self.entries if entry.turn.undone)):
            if block and not block.undone:
                block.undone = True
                self._shelf.replace(block, log.heading_of(block), whole=False)

    def describe(self, entry: Entry, block: Block, before: Record) -> Record | None:
        """Add its topic and outcomes. Returns the record after it, or None if it is small talk, which is no work."""
        facts = facts_of(block)
        block.undone = entry.turn.undone or bool(entry.old and entry.old.undone)
        after, progress = transitions.advance(before, facts, self._context.settings.number("tailProtectCount"))
        topic = after.objective if prompts.names_no_topic(facts.request) else facts.request
        block.topic = block.topic or topic.partition("\n")[0]
        if entry.old and not entry.old.about.hash:
            return None  # Its outcomes are in a block of their own.
        purpose = after.objective.partition("\n")[0]
        outcomes = {
            log.PURPOSE: [one_line(purpose, _PURPOSE_LENGTH)] if block.texts(log.EDITED, log.COMMIT) else [],
            log.FINISHED: progress.finished,
            log.DROPPED: progress.dropped,
        }
        block.parts += [
            Part(label, text)
            for label, texts in outcomes.items()
            for text in texts
            if text and (label, text) != (log.PURPOSE, block.topic)
        ]
        is_idle = before.status == DONE or not (before.updated or before.messages)
        if facts.is_small_talk and (is_idle or prompts.is_thanks(facts.request)):
            if facts.answered and not (entry.old or any(map(prompts.has_subject, [facts.request, *facts.replies]))):
                entry.new = None
            return None
        return before if block.undone else after

    def keep_place(self, entry: Entry) -> None:
        """A block that replaces another takes its place in the work state."""
        if entry.old and entry.new:
            entry.new.about, entry.new.ground = placed(entry.new.about, entry.old.about), entry.old.ground

    def write(self, name: str, followed: str = "") -> list[str]:
        """Into the log of that name, which may close items of the log that it `followed`. Returns the files."""
        store, entries = self._context.store, [entry for entry in self.entries if entry.new]
        marks = {id(entry.new): entry.marks.all for entry in entries}

        def note(written: list[Block]) -> None:
            ledger.add_turns(store, [marks[id(block)] for block in written])

        grown = [(entry.old, entry.new) for entry in entries if entry.old and entry.new]
        with ExitStack() as stack:
            if clipped := {old.file for old, _ in grown if not old.about.hash}:
                from ..upgrade import ids

                stack.enter_context(ids.kept_in(store, clipped))
            for old, whole in sorted(grown, key=lambda pair: -pair[0].first):  # Lines below it move.
                whole.time, whole.file = old.time, old.file
                self._shelf.replace(old, log.render(whole))
                note([whole])
        new = [entry.new for entry in entries if entry.new and not entry.old]
        self._shelf.append(name, header_of(self._context, self._session.name, self._session.host), new, note)
        ledger.add_turns(store, [entry.marks.all for entry in self.passed])
        self.remember()
        # An import that was killed may have left a log without its workflow summary.
        changed = (entry for entry in self.entries if entry.new or entry.turn.undone or entry.how == PAST)
        blocks = [*self.erased, *(entry.new or entry.old for entry in changed)]
        written = list(dict.fromkeys(block.file for block in blocks if block))
        closes = any(block and block.texts(log.FINISHED, log.DROPPED) for block in blocks)
        write_workflows(self._context, self._shelf, written, [name, followed] if closes else [])
        return written

    def remember(self) -> None:
        """For the sessions that are read after this one, which may be its forks."""
        for entry in (*self.entries, *self.passed):
            self._known.add(entry.marks.all)


def placed(turn: About, place: About) -> About:
    """What is known of a turn, with that place in the work state."""
    names = ("began", "updated", "after", "holder", "project", "worktree", "flags")
    return replace(turn, **{name: getattr(place, name) for name in names}, surfaced=turn.surfaced or place.surfaced)


def header_of(context: Context, session: str, host: str) -> dict[str, str]:
    """A log's front matter."""
    return {**context.scope.fields(), "session": session, "host": host, "machine": context.store.machine()}


def write_workflows(context: Context, shelf: Logs, written: list[str], closed_in: list[str]) -> None:
    """For those files, and for the latest of the logs whose items may have been closed."""
    latest = [file for name in closed_in for file in shelf.of_log(name_of(name))[-_FILES_WITH_OPEN_ITEMS:]]
    workflow.write(context, shelf, list(dict.fromkeys(written + latest)))


def _is_routine(turn: Turn) -> bool:
    """A heartbeat or one of OpenClaw's scheduled runs."""
    return turn.automated or "".join(turn.replies).lstrip().startswith("HEARTBEAT_OK")


def _is_ignored(context: Context, turn: Turn, after_ignored: bool) -> bool:
    """What belongs to an ignored request is ignored with it."""
    if turn.ignored or not turn.request:
        return turn.ignored or after_ignored
    return context.settings.ignores(turn.request) or (turn.aside and after_ignored)
