"""What has been forgotten or corrected. One record a line, with hashes and no text; an item's latest one decides."""

from __future__ import annotations

from .. import clock
from ..store import jsonfile
from ..store.layout import Store
from ..text import gist, sentences
from ..value import replace, value

CORRECTIONS_FILE = "corrected.jsonl"
SUPERSEDED = "[superseded by "
_ID_LENGTH = 8

FILE = "forgotten.jsonl"
FORGET, UNDO, PURGE = "forget", "undo", "purge"
GONE = "[forgotten]"
AN_ENTRY = "(entry)"  # Stands for an entry's file, whose name holds its title.


@value
class Correction:
    id: str  # Of the old note.
    by: str
    reach: dict[str, list[str]]  # As in a tombstone.

    @property
    def mark(self) -> str:
        return f"{SUPERSEDED}{''.join(filter(str.isalnum, self.by))[:_ID_LENGTH]}] "


def load_corrections(store: Store) -> list[Correction]:
    found = []
    for record in jsonfile.read_records(store.path(CORRECTIONS_FILE)):
        stored = jsonfile.object_at(record, "reach")
        reach = {origin: jsonfile.strings_at(stored, origin) for origin in stored}
        found.append(Correction(jsonfile.text_at(record, "id"), jsonfile.text_at(record, "by"), reach))
    return found


def add_correction(store: Store, correction: Correction) -> None:
    """Hold the lock."""
    jsonfile.append_records(store.path(CORRECTIONS_FILE), [vars(correction)])


def drop_corrections(store: Store, old: str) -> None:
    """Hold the lock."""
    stored = load_corrections(store)
    if any(each.id == old for each in stored):
        jsonfile.write_records(store.path(CORRECTIONS_FILE), [vars(each) for each in stored if each.id != old])


@value
class Tombstone:
    id: str
    action: str
    at: str
    file: str = ""
    spot: str = ""  # Tells a passage from an equal one in the same file.
    hides: list[str] = []  # Ids and spots of the item's passages.
    reach: dict[str, list[str]] = {}  # For each origin that holds a copy, the marks of its phrases.
    days: list[str] = []  # Of the session logs that it touched.
    turn: int = 0  # Orders an item's records, since a merge reorders lines and a clock can jump back.

    @property
    def key(self) -> str:
        return self.spot or self.id

    @property
    def day(self) -> str:
        """The later of its local and its universal day, since origins have either."""
        moment = clock.parse_time(self.at)
        return max(str(moment.date()), self.at.partition("T")[0]) if moment else "9999"


class Forgotten:
    """The tombstones that stand, and the corrections that none of them hides."""

    def __init__(self, standing: list[Tombstone], corrected: list[Correction] | None = None) -> None:
        self.standing = standing
        self.ids = {name for tombstone in standing for name in tombstone.hides}
        self.files = {tombstone.file for tombstone in standing if tombstone.hides}
        self.corrected = [correction for correction in corrected or () if correction.by not in self.ids]
        self.has_spots = any(tombstone.spot and tombstone.hides for tombstone in standing)
        self._marks: dict[str, set[str]] = {}
        for tombstone in standing:
            for origin, marks in tombstone.reach.items():
                self._marks.setdefault(origin, set()).update(marks)

    @property
    def has_copies(self) -> bool:
        return bool(self._marks or self.corrected)

    def without(self, origin: str, text: str) -> str:
        """The text with GONE for each copy that the origin holds, and a mark before each that was corrected."""
        corrected = [correction for correction in self.corrected if origin in correction.reach]
        if self._marks.get(origin) or corrected:
            from .phrases import Finder

            text = Finder(self._marks.get(origin, set())).without(text, GONE)
            for correction in corrected:
                text = Finder(set(correction.reach[origin])).marked(text, correction.mark)
        return text

    def may_hold(self, began: str) -> bool:
        """Whether a turn that began then may be what a tombstone is about. For a store whose ledger is missing."""
        moment = clock.parse_time(began)
        for tombstone in self.standing:
            same_day = str(moment.date()) in tombstone.days if moment else bool(tombstone.days)
            if began <= tombstone.at and same_day:
                return True
        return False


def tidied(text: str) -> str:
    """Without the sentences of which nothing is left, and the lines that this empties."""
    kept = []
    for line in text.split("\n"):
        for sentence in sentences(line) if GONE in line else ():
            if GONE in sentence and not gist(sentence.replace(GONE, "")):
                line = line.replace(sentence, "", 1).strip() or GONE
        if line != GONE:
            kept.append(line)
    return "\n".join(kept).strip()


def parse(record: jsonfile.Json) -> Tombstone:
    target, action, at, file, spot = (jsonfile.text_at(record, key) for key in ("id", "action", "at", "file", "spot"))
    reach, turn = jsonfile.object_at(record, "reach"), record.get("turn")
    return Tombstone(
        target,
        action,
        at,
        file,
        spot,
        jsonfile.strings_at(record, "hides"),
        {origin: jsonfile.strings_at(reach, origin) for origin in reach},
        jsonfile.strings_at(record, "days"),
        turn if isinstance(turn, int) else 0,
    )


def _all(store: Store) -> list[Tombstone]:
    return [parse(record) for record in jsonfile.read_records(store.path(FILE))]


def load(store: Store) -> Forgotten:
    return Forgotten(standing_among(_all(store)), load_corrections(store))


def standing_among(every: list[Tombstone]) -> list[Tombstone]:
    latest = {tombstone.key: tombstone for tombstone in sorted(every, key=lambda tombstone: tombstone.turn)}
    return [tombstone for tombstone in latest.values() if tombstone.action != UNDO]


def add(store: Store, tombstone: Tombstone) -> None:
    """Hold the lock."""
    turn = max((other.turn for other in _all(store) if tombstone.key in (other.key, other.id)), default=0) + 1
    jsonfile.append_records(store.path(FILE), [vars(replace(tombstone, turn=turn))])


def undo(store: Store, tombstone: Tombstone) -> None:
    add(store, Tombstone(tombstone.id, UNDO, clock.stamp(), tombstone.file, tombstone.spot))


def drop_marks(store: Store, keys: set[str]) -> None:
    """A short text could be guessed from its hash."""
    stored = _all(store)
    bare = [replace(tombstone, reach={}) if tombstone.key in keys else tombstone for tombstone in stored]
    if bare != stored:
        jsonfile.write_records(store.path(FILE), list(map(vars, bare)))


def say_again(store: Store, origin: str, text: str, at: str) -> None:
    """Words that the person gives a session after they were forgotten are that session's own."""
    for tombstone in load(store).standing:
        if marks := set(tombstone.reach.get(origin, ())) if tombstone.at < at else None:
            from .phrases import Finder

            if again := Finder(marks).marks_in(text):
                with store.writing():
                    add(store, replace(tombstone, reach={**tombstone.reach, origin: sorted(marks - again)}))
