"""The one test for a new turn, which hooks, crash recovery and `import` share.

A turn is known by hashes of its words, its id and its time: its marks. If a block of its session's log has them, it is
that block, and replaces it if it has grown. If only the ledger has them, it was dealt with, and stays out.
"""

from __future__ import annotations

import os
from datetime import date, timedelta
from itertools import takewhile

from .. import clock
from ..forget import places, secret, tombstones
from ..store.context import Context
from ..text import digest, gist
from ..value import value
from . import ledger, log
from .events import Turn
from .log import Block
from .logs import Logs
from .turns import spoken

# How a turn came to be told.
LIVE = "live"  # A prompt hook has just announced it, so it is no older turn that has the same words.
FRESH = "fresh"  # It was added to a transcript that the hooks follow.
READ = "read"  # An earlier hook has read its start there.
AGAIN = "again"  # A hook is given it with the session's past, as after a fork or a resume.
PAST = "past"  # It is imported.

_RECENT_FILES = 4
_RECENT_TURNS = 10
_OPENING = 40  # Letters by which a prompt is found in the transcript.
_READ_FOR_AN_OPENING = 20_000
_ENDING = 200  # Letters by which a reply is found there.
_READ_FOR_AN_ENDING = 900  # Characters.
_MARK_LENGTH = 10


@value
class Marks:
    words: str
    names: list[str]  # By which it is known even if only its start was read.
    ending: list[str]

    @property
    def all(self) -> list[str]:
        return list(dict.fromkeys([self.words, *self.names, *self.ending]))

    @property
    def telling(self) -> list[str]:
        """Another turn may have the same words, so those count only if there is nothing else."""
        return self.all[1:] or self.all


def marks_of(turn: Turn) -> Marks:
    """Ledgers have these hashes for good, so changing one would bring purged turns back."""
    reply = "\n\n".join(turn.replies).strip()
    words = digest(turn.request.strip(), reply, turn.error and "failed", length=_MARK_LENGTH)
    ending = [digest(turn.until, *turn.replies[-1:])] if turn.until else []
    if opening := opening_of(turn.request):
        return Marks(words, [digest(name, opening) for name in (turn.id, turn.at) if name], ending)
    return Marks(words, ending, [digest(turn.id, turn.at, "no request")] if turn.id or turn.at else [])


def opening_of(request: str) -> str:
    return gist(spoken(request[:_READ_FOR_AN_OPENING]).partition("\n")[0])[:_OPENING]


def ending_of(replies: list[str]) -> str:
    return gist("".join(replies)[-_READ_FOR_AN_ENDING:])[-_ENDING:]


def size_of(turn: Turn) -> int:
    ended = sum(call.succeeded or call.failed for call in turn.calls)
    return len(turn.replies) + len(turn.calls) + ended + len(turn.notice)


def has_replies_of(replies: list[str], block: Block) -> bool:
    return ending_of(block.replies[-1:]) in gist("".join(replies))


class Novelty:
    """Of one session. Give it the turns in their order, since each block stands for one turn only."""

    def __init__(self, context: Context, shelf: Logs, key: str, known: ledger.Known, asked_at: str) -> None:
        self._context, self._shelf, self._known, self._asked_at = context, shelf, known, asked_at
        self._key, self._unread = key, shelf.of_session(key) if key else []
        self._has_logs = bool(self._unread)
        self.blocks: list[Block] = []  # Those that have been read.
        self._free: list[Block] = []  # The turns among them that no turn has been found to be.
        self._explained: set[str] = set()  # The marks of the others. They do not make one more turn an old one.
        self._forgotten = tombstones.load(context.store)
        told = (each for one in self._forgotten.standing for each in one.told.items())
        self._told = {turn: secret.unsealed(marks.split(), turn) for turn, marks in told}
        self._moments: list[str] | None = None
        known.add([mark for marks in self._told.values() for mark in marks])
        self._read(self._unread[-_RECENT_FILES:])

    def _read(self, some: list[str]) -> None:
        self._unread = [file for file in self._unread if file not in some]
        read = [block for file in some for block in self._with_marks(file)]
        self.blocks[:0] = read
        self._free[:0] = [block for block in read if block.kind == log.TURN]

    def _with_marks(self, file: str) -> list[Block]:
        """Those of a block that has lost words to a purge are sealed, in it or in the tombstone."""
        blocks = self._shelf.stored(file)
        for key, block in zip(places.keys_of(file, blocks), blocks) if self._forgotten.standing else ():
            block.about.marks = secret.unsealed(block.about.marks, block.about.at) or self._told.get(key, [])
        return blocks

    def block_of(self, turn: Turn, marks: Marks, how: str) -> Block | None:
        block = self._marked(turn, marks, how)
        if block is None and (turn.undone or how in (READ, AGAIN, PAST)):
            self._read([file for file in self._unread if turn.undone or _is_near(file, turn.at)])
            block = self._marked(turn, marks, how)
        block = block or next((each for each in self._free if self._has_its_words(each, turn, how)), None)
        if block:
            self._free = [each for each in self._free if each is not block]
            self._explained.update(block.about.marks)
        return block

    def _marked(self, turn: Turn, marks: Marks, how: str) -> Block | None:
        """The latest of those that share the most marks with it. Equal words alone do not outweigh an id."""
        own, best, most = set(marks.all), None, 0
        for block in self._free:
            shared = own.intersection(block.about.marks)
            if shared and len(shared) >= most and (shared != {marks.words} or not turn.id):
                if how != LIVE or self._is_recent(block) or (turn.id and not shared.isdisjoint(marks.names[:1])):
                    best, most = block, len(shared)
        return best

    def read_all(self) -> None:
        self._read(self._unread)

    def missing_from(self, turns: list[Turn]) -> list[Block]:
        """The last turns that were read of the log, back to one that is among these."""
        present = {mark for turn in turns for mark in marks_of(turn).telling}
        named = [block for block in self.blocks if block.is_a_turn and block.about.is_named and not block.undone]
        return list(takewhile(lambda block: present.isdisjoint(block.about.marks), reversed(named)))

    def rewound_in(self, context: list[Turn]) -> list[Block]:
        """Those that a model's context has lost though it has an earlier one, as no reset or compaction leaves it."""
        recent = context[-_RECENT_TURNS:]
        present = {mark for turn in recent for mark in marks_of(turn).telling}
        named = (block for block in self.blocks if block.about.is_named and not block.undone)
        if all(present.isdisjoint(block.about.marks) for block in named):
            return []
        # The host may also give a turn another time, or drop one that failed or that nobody asked for.
        asked = {"", *(opening_of(turn.request) for turn in recent)}
        missing = self.missing_from(recent)
        return [block for block in missing if not block.about.status and opening_of(block.text(log.USER)) not in asked]

    def _is_recent(self, block: Block) -> bool:
        return block.about.updated > self._asked_at

    def _has_its_words(self, block: Block, turn: Turn, how: str) -> bool:
        """For a block that no transcript has named, and for the end of a turn that a payload tells again."""
        if turn.from_payload and not turn.request:
            return block is self._free[-1] and ending_of(turn.replies) in gist("".join(block.replies))
        if (block.about.is_named and not turn.from_payload) or (how == LIVE and not self._is_recent(block)):
            return False
        if asked := opening_of(block.text(log.USER)):
            if not (opening_of(turn.request) == asked or asked in gist(turn.notice[:_READ_FOR_AN_OPENING])):
                return False
        elif not block.replies or not turn.replies:
            return False
        may_lack_its_reply = block.about.hash == log.PURGED if how == LIVE else how == PAST and not block.about.at
        return has_replies_of(list(map(spoken, turn.replies)), block) or (bool(asked) and may_lack_its_reply)

    def was_dealt_with(self, turn: Turn, marks: Marks, how: str) -> bool:
        """For one that has no block here."""
        if how == LIVE or (how == READ and turn.request):
            return how == READ
        words, *names = (mark in self._known and mark not in self._explained for mark in (marks.words, *marks.names))
        if words and not (how == FRESH and turn.stopped):
            # Other work may have the same words, so an id that is not known outweighs them.
            known = how in (READ, AGAIN) or not turn.id or any(names)
        else:
            known = any(names) if how == AGAIN else bool(names) and all(names)
        return known or (how in (AGAIN, PAST) and self._may_be_forgotten(turn, how))

    def was_purged(self, turn: Turn, marks: Marks) -> bool:
        """For one that was dealt with."""
        purged = (self._told[key] for one in self._forgotten.purges for key in one.told)
        return any(marks.words in each for each in purged) or self._may_be_forgotten(turn, PAST)

    def _may_be_forgotten(self, turn: Turn, how: str) -> bool:
        """The turn that saved a purged entry has more of it than its sentences. One of format 1 has only its day."""
        day = (clock.parse_time(turn.at) or clock.now()).date()
        for one in self._forgotten.standing if how == AGAIN or self._has_logs else ():
            if turn.at <= one.at and (str(day) in one.days if turn.at else one.days):
                return True
        if self._moments is None:
            purges = self._forgotten.purges
            saved = ledger.when_saved(self._context.store, {one.id for one in purges})
            self._moments = [*saved.values(), *(one.at for one in purges if not one.secret)]
        return any(turn.at <= moment <= turn.until for moment in self._moments)

    def may_replace(self, block: Block, how: str) -> bool:
        """Whether the whole turn can take the block's place. One of format 1 would lose its key and its ids."""
        if how == LIVE or block.about.hash:
            return True
        unknown = (one for one in self._forgotten.purges if not one.secret)  # Their words are not known.
        day = str(clock.find_day(block.file))
        return not (self._forgotten.naming(block.file, "") or any(day <= one.at for one in unknown))


def _is_near(file: str, stamp: str) -> bool:
    """The days before and after count too, which another time zone may have named."""
    day, moment = clock.find_day(os.path.dirname(file)) or date.min, clock.parse_time(stamp)
    return moment is not None and abs(day - moment.date()) <= timedelta(days=1)
