"""Making the tombstone of an item, and saying what it reaches and what it leaves."""

from __future__ import annotations

import os
from datetime import date

from .. import clock
from ..errors import Failure
from ..notes import facts
from ..search.lookup import Item, bare
from ..sessions import log, logs
from ..store import files, git
from ..store.context import Context, next_stamp
from ..store.layout import Store
from ..value import replace
from . import places, secret, settling
from .copies import Copies, Holder
from .phrases import is_distinctive, mark_of, phrase_of
from .tombstones import AN_ENTRY, CORRECT, PURGE, Forgotten, Tombstone
from .veil import Veil
from .words import Words

_ID_BYTES = 6
_MOST_SENTENCES = 2000  # That a tombstone looks for in what arrives later. It bounds its size.


class Burial:
    """An item, and its copies in each store that can see it."""

    def __init__(self, context: Context, item: Item, reference: str, still_true: str = "", text: str = "") -> None:
        """`still_true` is what a correction says again. `text` stands for the item's file."""
        self.context, self.item, self._reference = context, item, bare(reference).lower()
        file = item.document.file
        veil = Veil(context.store, file, text or files.read_text(context.store.path(file)))
        passage = next((one for one in veil.as_stored()[1] if item.passage and one.id == item.id), None)
        if item.passage and not passage:
            raise Failure(f"{item.id} has just been changed; find it again with `search`")
        self.words = Words(veil, passage, whole=self._reference.isalnum())
        again = f" {phrase_of(still_true)} "
        self.copies = Copies(
            context, self.words, item.id, [one for one in self.words.phrases if f" {one} " not in again]
        )
        self._contexts: list[Context] = []
        self._unchecked = settling.in_each_store(context, self._look)
        self._own = self.copies.decide()

    def _look(self, context: Context) -> None:
        self._contexts.append(context)
        self.copies.look(context.store, settling.files_of(context, with_global=context is self.context))

    def tombstone(self, action: str, key: str) -> Tombstone:
        """`key` is the secret."""
        item, words = self.item, self.words
        made = Tombstone(item.id, action, max(map(next_stamp, self._contexts)))
        made.file = AN_ENTRY if item.document.id else item.document.file
        made.turns = [unit.key for unit in words.turns]
        keyed = key if action == PURGE else ""
        if words.turns:
            made.spot = words.turns[0].key
            made.turns += self._compactions()
        elif action != CORRECT:
            made.hides = words.names(keyed)
            made.spot = made.hides[0] * bool(words.passage and not keyed)
        self._add_copies(made, keyed)
        units = [*words.turns, *(holder.unit for holder in self.copies.holders if holder.copies and keyed)]
        blocks = {unit.key: unit.block for unit in units if unit.block and unit.block.kind == log.TURN}
        told = {turn: block.about.marks for turn, block in blocks.items() if block.about.marks and key}
        made.told = {turn: " ".join(secret.sealed(marks, turn, key)) for turn, marks in told.items()}
        made.days = _days([turn for turn in made.turns if turn in blocks and not blocks[turn].about.hash])
        days = [item.document.day, *(passage.day for passage in words.passages)]
        made.summaries = sorted({*_days(list(made.quoted)), *(str(date.fromordinal(day)) for day in days if day)})
        return replace(made, own="", told={}, days=[]) if action == CORRECT else made

    def _compactions(self) -> list[str]:
        """The host's later summaries of the session retell the turn in other words."""
        shelf, found = logs.Logs(self.context), []
        for file in shelf.of_log(logs.name_of(self.item.document.file)):
            blocks = shelf.stored(file)
            later = zip(places.keys_of(file, blocks), blocks)
            found += [
                key for key, one in later if one.kind == log.COMPACTION and one.about.at >= self.words.unit.latest
            ]
        return found

    def _add_copies(self, made: Tombstone, key: str) -> None:
        """The item's own sentences have the same numbers in every clone. What was cut short follows them."""
        numbers = {phrase: str(number) for number, phrase in enumerate(self.words.phrases)}
        quoted = {session + places.RUNNING: phrases for session, phrases in self.copies.running.items()}
        for holder in self.copies.holders:
            rests = {rest for rest, phrase in holder.clipped.items() if phrase in holder.copies}
            quoted.setdefault(holder.unit.key, set()).update(holder.copies, rests)
        quoted = {turn: phrases for turn, phrases in quoted.items() if phrases and turn not in made.turns}
        if self.item.document.role == "curated" and key:  # Its earlier versions are the same fact.
            quoted[f"{facts.REPLACED}#"] = set(self.copies.phrases)
        said, own = self.words.said, set(filter(is_distinctive, self._own))
        guarded = sorted(own | said.intersection(self.copies.phrases), key=lambda one: (one not in said, one))[
            :_MOST_SENTENCES
        ]
        for phrase in sorted(set(guarded).union(*quoted.values())):
            made.marks[numbers.setdefault(phrase, str(len(numbers)))] = mark_of(phrase, key)
        made.quoted = {turn: " ".join(sorted(numbers[one] for one in phrases)) for turn, phrases in quoted.items()}
        made.own = " ".join(numbers[phrase] for phrase in guarded if phrase in own)

    def as_purge(self, key: str) -> Tombstone:
        made, item, words = self.tombstone(PURGE, key), self.item, self.words
        made.secret = secret.name_of(key)
        made.id = item.document.id or os.urandom(_ID_BYTES).hex()
        lines = range(min(words.lines), max(words.lines) + 1)
        origin = git.origin_of(self.context.store.path(item.document.file), lines)
        made.commit, made.line = origin.commit, origin.line
        # Once it is erased, the next passage may take its line, and an equal one its id.
        later = [one for one in words.veil.as_stored()[1] if one.line - 1 >= lines.stop and not item.document.id]
        equal = [one for one in later if item.passage and one.text == item.passage.text]
        heirs = {self._reference: later if ":" in self._reference else equal, item.id: equal}
        runs = ((name, heir) for name, after in heirs.items() for heir in ("", *(one.text for one in after[:1])))
        made.again = sorted({secret.mark_of_command(key, name, heir) for name, heir in runs})
        return made

    @property
    def extent(self) -> str:
        """If it is more than one line of a file."""
        size = sum(passage.last_line - passage.line + 1 for passage in self.words.passages)
        return "the whole turn" if self.words.turns else f"{size} lines" * (size > 1 and not self.item.document.id)

    def holding(self) -> list[str]:
        """The other files that have a copy."""
        holders = (one for one in self.copies.holders if one.copies and not one.is_derived)
        return sorted({self.named(one.store, one.file) for one in holders if one.file != self.item.document.file})

    def remains(self, purge: Tombstone) -> list[str]:
        """Ask before anything is erased. The lines are numbered as afterwards. A chat is told only of its own."""
        context, forgotten = self.context, Forgotten([purge])
        by_file: dict[tuple[Store, str], list[Holder]] = {}
        for holder in self.copies.holders:
            if not context.scope.chat or context.sees(holder.file, holder.owner):
                by_file.setdefault((holder.store, holder.file), []).append(holder)
        found = [] if self.words.veil.is_erasable else [f"{self.item.document.file}:{self.item.line}"]
        for (store, file), holders in by_file.items():
            lines = {line for holder in holders for line in self.copies.remaining(holder)}
            if lines or (self.words.codes and any(holder.copies for holder in holders)):
                veil = Veil(store, file, files.read_optional(store.path(file)))
                veil.apply(forgotten, [purge])
                after = [
                    (at, line) for at, line in enumerate(veil.lines, 1) if line is not None or not veil.is_erasable
                ]
                loose = self.words.codes_in([line or "" for _, line in after])
                left = (now for now, (was, _) in enumerate(after, 1) if was in lines or now in loose)
                found += [f"{self.named(store, file)}:{line}" for line in left]
        return found + self.copies.unread + self._unchecked

    def named(self, store: Store, file: str) -> str:
        """What is global has copies in many stores."""
        return store.path(file) if self.context.store.is_users else file


def _days(turns: list[str]) -> list[str]:
    return sorted({str(day) for turn in turns if (day := clock.find_day(turn.partition("#")[0]))})
