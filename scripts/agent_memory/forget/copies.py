"""Which of the turns that have an item's sentences are its copies, as against other work.

In doubt, words are not a copy: what is left can be listed and purged too, and what is erased is gone.
"""

from __future__ import annotations

from datetime import timedelta

from .. import clock, markdown
from ..errors import Failure, explain
from ..search.document import WRITTEN_ROLES
from ..sessions import ledger, log, logs, registry
from ..store import files, scope, seal
from ..store.context import Context
from ..store.layout import MIRROR, Store, UserStore, is_global, role_of
from ..store.scope import DEFAULT_AGENT, Owner, Scope
from ..text import sentences
from ..value import value
from . import places
from .phrases import Finder, cut_short, is_distinctive, mark_of, phrase_of
from .veil import Unit, Veil, prose, unescaped
from .words import Words

_SAME_SITTING = timedelta(hours=6)  # Some hosts keep one session for months.
_BEFORE_A_SAVE = timedelta(hours=1)  # A script saves a task after the session that did it has stopped.
_AT_A_SAVE = timedelta(minutes=5)
_MINUTE = len("YYYY-MM-DDTHH:MM")  # A daily log's times are no finer.


@value
class Holder:
    """A turn, a remark or a file that has some of the sentences."""

    store: Store
    file: str
    role: str
    unit: Unit
    owner: Owner
    session: str
    saved_by: set[str]  # The sessions that saved the other items here.
    lines: dict[str, list[int]] = {}  # Where each stands, whole or cut short.
    clipped: dict[str, str] = {}  # What is left of one that was cut short, and the sentence.
    said: set[str] = set()  # Those that stand whole, and not only where a block repeats others, as in its topic.
    printed: set[str] = set()  # Those that only a command, its output or a list of files has.
    own_words: set[str] = set()  # Those that the person typed here, or that are sentences of their own.
    objectives: set[str] = set()
    copies: set[str] = set()

    @property
    def is_derived(self) -> bool:
        return not self.role or self.role.endswith("summary")


class Copies:
    """It takes no lock."""

    def __init__(self, context: Context, words: Words, item: str, phrases: list[str]) -> None:
        self.words, self.phrases = words, phrases
        self._by_mark = {mark_of(phrase): phrase for phrase in phrases}
        self._finder, self._said = Finder(set(self._by_mark)), sorted(words.said.intersection(phrases))
        self._is_written = words.veil.role in WRITTEN_ROLES
        saved = ledger.saved(UserStore() if is_global(words.document.file) else context.store)
        at, session = words.unit.earliest, logs.session_in(words.document.file) * bool(words.unit.block)
        self._at, self._session = saved.get(item, (at, session)) if self._is_written else (at, session)
        self.holders: list[Holder] = []
        self.running: dict[str, set[str]] = {}  # By session, the sentences that are copies in its turn under way.
        self.unread: list[str] = []

    def look(self, store: Store, among: list[str]) -> None:
        saved = ledger.saved(store)
        for file in among:
            try:
                text = files.read_optional(store.path(file))
                may_be_clipped = ("…\n" if role_of(file) == "session" else "…") in text
                if may_be_clipped or self._finder.marks_in(unescaped(file, text)):
                    self._read(Veil(store, file, text), store, saved)
            except (Failure, OSError) as error:
                self.unread.append(f"{file} (not checked: {explain(error)})")
        quotable = set(filter(is_distinctive, self.words.said - self.words.title)) if self._is_written else set()
        for session in registry.every(store):
            if session.is_busy or any(session.prompts):
                key = registry.key_of(store, session)
                if self._is_own(key, session.prompt_at):
                    self.running[key] = set(self.phrases)
                elif self._is_shown_to(Owner(session.agent, session.chat)):
                    self.running[key] = quotable.intersection(self.phrases)

    def _read(self, veil: Veil, store: Store, saved: dict[str, tuple[str, str]]) -> None:
        lines = [unescaped(veil.file, line) for line in prose(veil.stored, veil.role)]
        if self._is_written and places.place_of(veil.file) == places.place_of(self.words.veil.file):
            lines = self._without_item(veil, lines)
        if is_generated(store, veil.file, "\n".join(veil.stored)):
            return
        owner = scope.owner_from(markdown.front_matter(veil.stored)[0])
        session = logs.session_in(veil.file) if veil.role in ("session", "workflow") else ""
        for unit in veil.units():
            holder = Holder(store, veil.file, veil.role, unit, owner, session, set())
            repeating = _repeating_lines(unit.block) if unit.block and unit.block.parts else set()
            wrapped = self._finder.wrapped([lines[at] for at in unit.lines])
            for at in (at for at in unit.lines if lines[at]):
                finds = self._finder.find(lines[at]) + wrapped.get(at - unit.lines.start, [])
                found = {self._by_mark[mark] for _, _, mark in finds}
                holder.said |= set() if at + 1 in repeating else found
                if "…" in lines[at] and veil.role not in WRITTEN_ROLES and (at + 1 in repeating or not repeating):
                    rest, phrase = cut_short(lines[at], self._said)
                    is_its_own = unit.block and rest in phrase_of(unit.block.text(log.USER))
                    holder.clipped.update({rest: phrase} if rest and not is_its_own else {})
                    found |= {phrase} & set(holder.clipped.values())
                for phrase in found:
                    holder.lines.setdefault(phrase, []).append(at + 1)
            if holder.lines:
                self.holders.append(holder)
                self._describe(holder, veil, saved)

    def _without_item(self, veil: Veil, lines: list[str]) -> list[str]:
        """In a sync client's copy of its file, or a later version, it may stand on other lines."""
        if veil.stored == self.words.veil.stored:
            return ["" if at in self.words.lines else line for at, line in enumerate(lines)]
        own = {self.words.veil.stored[at] for at in self.words.lines}
        return ["" if line in own else line for line in lines]

    def _describe(self, holder: Holder, veil: Veil, saved: dict[str, tuple[str, str]]) -> None:
        if holder.role in WRITTEN_ROLES:
            numbers = {number for some in holder.lines.values() for number in some}
            there = (one for one in veil.as_stored()[1] if not numbers.isdisjoint(range(one.line, one.last_line + 1)))
            holder.saved_by = {saved.get(veil.entry or one.id, ("", ""))[1] for one in there}
        elif block := holder.unit.block:
            spoken = [part for part in block.parts if part.label in log.QUOTED and part.label not in log.OF_TOOLS]
            own = (one for part in spoken if not part.again for one in sentences(part.text))
            holder.own_words = self._among(
                "\n".join([block.text(log.USER), *(one for one in own if phrase_of(one) in holder.said)])
            )
            holder.printed = holder.said - self._among("\n".join(one.text for one in spoken))
            holder.objectives = {phrase_of(block.text(log.SECTIONS["objective"]))}

    def _among(self, text: str) -> set[str]:
        return {self._by_mark[mark] for mark in self._finder.marks_in(text)}

    def decide(self) -> set[str]:
        """Fill in each holder's copies. Returns the sentences that no other work has."""
        captured = [holder for holder in self.holders if not (holder.is_derived or holder.role in WRITTEN_ROLES)]
        rivals = {session for holder in self.holders for session in holder.saved_by} - {""}
        # What other work said before the item existed did not start with the item.
        earlier = (one for one in captured if not (self._is_own(one.session, one.unit.written) or self._is_since(one)))
        stock = {phrase for holder in earlier for phrase in holder.said}
        for holder in captured:
            holder.copies = {phrase for phrase in holder.said if self._came_from(holder, phrase, rivals, stock)}
        sayers: dict[str, list[Holder]] = {}
        for holder in captured:
            for phrase in holder.said:
                sayers.setdefault(phrase, []).append(holder)
        for holder in captured:
            for phrase in holder.lines.keys() - holder.said:  # It goes the way of what it repeats.
                anywhere = sayers.get(phrase, [])
                said = [one for one in anywhere if one.session == holder.session] or anywhere
                is_own = self._is_own(holder.session, holder.unit.written) and not said
                holder.copies |= {phrase} if is_own or any(phrase in one.copies for one in said) else set()
        others = [holder for holder in self.holders if not holder.is_derived]
        own = set(self.phrases).difference(*(self.left_in(holder) for holder in others))
        for holder in (holder for holder in self.holders if holder.is_derived):
            holder.copies = own.intersection(holder.lines)
        return own

    def left_in(self, holder: Holder) -> set[str]:
        return (holder.lines.keys() if holder.role in WRITTEN_ROLES else holder.said) - holder.copies

    def _came_from(self, holder: Holder, phrase: str, rivals: set[str], stock: set[str]) -> bool:
        words = self.words
        if holder.unit.key in {unit.key for unit in (words.unit, *words.turns)}:
            return True
        if phrase in holder.objectives and phrase in words.title:
            return False  # Work is often saved under the title of its objective, which outlasts the entry.
        is_telling_here = is_distinctive(phrase) and phrase not in stock
        if words.unit.block and words.unit.block.kind == log.TURN:  # Sessions say and run much again and again.
            is_telling_here = is_telling_here and phrase in words.said and phrase not in holder.printed
            if holder.unit.block and holder.unit.block.kind in (log.TURN, log.RESULT) and not is_telling_here:
                return False
        if self._is_own(holder.session, holder.unit.written):
            return True
        if holder.session in rivals or not self._is_shown_to(holder.owner):
            return False
        if phrase in holder.own_words and (phrase in words.title or not self._is_written):
            # Other work may well ask the same. But a script saves a task under the words that asked for it.
            return self._is_written and not self._session and _is_near(holder.unit.written, self._at, _AT_A_SAVE)
        return is_telling_here and self._is_since(holder)

    def _is_own(self, session: str, when: str) -> bool:
        return bool(session) and session == self._session and _is_near(when, self._at, _SAME_SITTING)

    def _is_since(self, holder: Holder) -> bool:
        if not self._is_written:
            return holder.unit.written > self.words.unit.written
        moment = clock.parse_time(self._at)
        return not moment or holder.unit.written >= clock.stamp(moment - _BEFORE_A_SAVE * (not self._session))[:_MINUTE]

    def _is_shown_to(self, owner: Owner) -> bool:
        return Scope(owner.agent or DEFAULT_AGENT, owner.chat).sees(self.words.document.owner)

    def remaining(self, holder: Holder) -> set[int]:
        """The lines on which it has the item's words as its own."""
        left = self.left_in(holder) if not holder.is_derived else set()
        if self.words.turns:
            left = set(filter(is_distinctive, left & self.words.said - holder.printed))
        return {number for phrase in left for number in holder.lines[phrase]}


def is_generated(store: Store, file: str, text: str) -> bool:
    """Whether we can write it again: it is as we left it, and its sources are there."""
    is_ours = (file == MIRROR or role_of(file).endswith("summary")) and seal.opened(text)[1]
    return is_ours and (file == MIRROR or not seal.cites_what_is_gone(store, text))


def _is_near(one: str, other: str, margin: timedelta) -> bool:
    moments = clock.parse_time(one), clock.parse_time(other)
    return moments[0] is not None and moments[1] is not None and abs(moments[0] - moments[1]) <= margin


def _repeating_lines(block: log.Block) -> set[int]:
    parts = (part for part in block.parts if part.again or part.label in log.REPEATS)
    return {block.topic_line, *(part.line + at for part in parts for at in range(part.text.count("\n") + 1))}
