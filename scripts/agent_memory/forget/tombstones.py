"""What has been hidden, purged or corrected. One record a line, with no text; an item's latest one decides."""

from __future__ import annotations

import os
from functools import lru_cache

from ..errors import Failure
from ..store import jsonfile
from ..store.layout import Store, UserStore
from ..store.ownership import user_folder
from ..text import digest, gist, sentences
from ..value import TYPE_CHECKING, replace, value
from . import secret
from .places import beside_the_facts, place_of, with_copies

if TYPE_CHECKING:
    from typing import Iterable

    from .phrases import Finder

FILE = "forgotten.jsonl"
RECOVERED = "purges.jsonl"  # In .local/: other machines' purges, with their hashes made again under our secret.
SETTLED = "settled.json"  # In the index's folder.
FORGET, PURGE, CORRECT, UNDO = "forget", "purge", "correct", "undo"
AMEND = "amend"  # Adds to what a purge has `kept`. Two clones may do that at once, so none replaces another.
ERASED = "erased"  # Among those: the item is gone from its file, so equal words there may be new.
REPORTED = "reported"  # Among those too: its command has come to its end.
AN_ENTRY = "(entry)"  # Stands for an entry's file, whose name holds its title.
GONE = "[forgotten]"
SUPERSEDED = "[superseded by "
_ID_LENGTH = 8


@value
class Tombstone:
    """It names the turns that quote its item. Beyond those it takes only its `own` sentences, from what is older than
    itself. So it needs no list of what to spare, and new work is never touched.
    """

    id: str = ""  # The item's. A passage's id is a hash of its words, so its purge has a random one.
    action: str = ""
    at: str = ""
    turn: int = 0  # Orders an item's records, since a merge reorders lines and a clock can jump back.
    by: str = ""  # The id of the correction.
    # The item.
    file: str = ""
    spot: str = ""  # Tells a passage from an equal one in the same file.
    hides: list[str] = []  # The names of its passages.
    turns: list[str] = []  # Those that go whole.
    # Its copies. Sentences are given by their numbers, with spaces between.
    marks: dict[str, str] = {}  # Of each sentence, by its number.
    quoted: dict[str, str] = {}  # The sentences that each turn repeats.
    own: str = ""  # The distinctive ones that no other work had. They go from all that is older, whenever it arrives.
    told: dict[str, str] = {}  # The sealed marks of each turn that lost its own, so that no host tells it again.
    days: list[str] = []  # Of such turns that had no marks.
    summaries: list[str] = []  # The days to summarise again.
    # Of a purge.
    secret: str = ""  # The name of the one that keys its hashes.
    commit: str = ""  # With the line: where git has the item, for a clone with another secret.
    line: int = 0
    again: list[str] = []  # Hashes by which the same command is known.
    ends: list[str] = []  # The stamps of the item's earlier records, whose hashes were not keyed.
    kept: list[str] = []  # From amendments: the units that saved its words again, and how far its command came.

    @property
    def key(self) -> str:
        return (self.spot or self.id) + self.by

    @property
    def stamp(self) -> str:
        return f"{self.at} {self.turn} {self.file}"

    @property
    def version(self) -> str:
        return digest(self.key, self.action, self.stamp, "known" * bool(self.marks))

    @property
    def name(self) -> str:
        """It changes whenever the same file could read otherwise."""
        return digest(self.version, *self.kept)

    @property
    def places(self) -> set[str]:
        """The files that it names, and an entry by its id."""
        named = {turn.rpartition("#")[0] for turn in (*self.turns, *self.quoted)}
        return named | {self.id if self.file == AN_ENTRY else place_of(self.file)}

    @property
    def stand_in(self) -> str:
        return f"{SUPERSEDED}{''.join(filter(str.isalnum, self.by))[:_ID_LENGTH]}]" if self.by else GONE

    def marks_at(self, numbers: str) -> set[str]:
        return {self.marks[number] for number in numbers.split() if number in self.marks}


class Forgotten:
    """The tombstones that stand, given the records of each store that has a say."""

    def __init__(self, *stores: list[Tombstone]) -> None:
        self._ended = {stamp for records in stores for one in records for stamp in one.ends}
        self.latest: list[Tombstone] = []
        for records in stores:
            ordered = sorted((one for one in records if not self.has_ended(one)), key=lambda one: one.turn)
            self.latest += {one.key: one for one in ordered if one.action != AMEND}.values()
        for amendment in (one for records in stores for one in records if one.action == AMEND):
            for one in (one for one in self.latest if one.id == amendment.id and one.action == PURGE):
                one.kept = sorted({*one.kept, *amendment.kept})
        self.ids = {one.id for one in self.latest if one.action in (FORGET, PURGE)}
        # A correction lapses when it is forgotten, or when a later one has put the old fact back.
        restored = {one.by: one.at for one in sorted(self.latest, key=lambda one: one.at) if one.by}
        holding = (
            one for one in self.latest if not one.by or (one.by not in self.ids and restored.get(one.id, "") <= one.at)
        )
        self.standing = [one for one in holding if one.action != UNDO]
        self.secret = secret.load() if any(one.secret for one in self.standing) else ""
        self._named: dict[str, list[Tombstone]] = {}
        self._finders: dict[str, Finder] = {}
        for one in self.standing:
            for place in one.places:
                self._named.setdefault(place, []).append(one)

    def has_ended(self, record: Tombstone) -> bool:
        return record.action != PURGE and record.stamp in self._ended

    @property
    def purges(self) -> list[Tombstone]:
        return [one for one in self.standing if one.action == PURGE]

    def naming(self, file: str, entry: str) -> list[Tombstone]:
        return self._named.get(place_of(file), []) + (self._named.get(entry, []) if entry else [])

    def finder(self, tombstone: Tombstone) -> Finder:
        """One for all tombstones with the same secret, so that a text is searched once."""
        from .phrases import Finder

        if tombstone.secret not in self._finders:
            marks = {mark for one in self.standing if one.secret == tombstone.secret for mark in one.marks.values()}
            self._finders[tombstone.secret] = Finder(marks, tombstone.secret and self.secret)
        return self._finders[tombstone.secret]

    def found_in(self, text: str, among: list[Tombstone]) -> list[tuple[Tombstone, set[str]]]:
        """Those of which the text has a sentence, with the marks of these."""
        present = {finder: finder.marks_in(text) for finder in {self.finder(one) for one in among if one.marks}}
        found = ((one, present.get(self.finder(one))) for one in among if one.marks)
        return [(one, own) for one, marks in found if marks and (own := marks.intersection(one.marks.values()))]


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
    tombstone = jsonfile.filled(Tombstone(), record)
    for texts in (tombstone.marks, tombstone.quoted, tombstone.told):
        texts.update({key: jsonfile.text_at(texts, key) for key in texts})
    return tombstone


def files_in(root: str) -> tuple[str, ...]:
    """When two machines forget at once, a sync client keeps one's records in a copy."""
    return tuple(os.path.join(root, name) for name in with_copies(root, FILE))


def stored(*paths: str) -> list[Tombstone]:
    return [parse(record) for path in paths for record in jsonfile.read_records(path)]


def gather(store: Store) -> None:
    """Take in what only such copies have, since people delete those."""
    own, *copies = files_in(store.root)
    for copy in copies:
        with store.writing():
            present = jsonfile.read_records(own)
            if missing := [one for one in jsonfile.read_records(copy) if one not in present and parse(one).action]:
                jsonfile.append_records(own, missing)


@lru_cache(maxsize=8)
def _places(root: str, _home: str) -> tuple[str, ...]:
    """The file of recovered purges, then the stores that have a say: what is forgotten globally holds everywhere."""
    return (Store(root, root).local(RECOVERED), *dict.fromkeys((root, UserStore().root)))


def signature_of(store: Store) -> str:
    """It changes when `load` would give something else, and is empty while nothing was ever forgotten."""
    recovered, *roots = _places(store.root, user_folder())
    return _stats([recovered, *(path for root in roots for path in files_in(root))])


def _stats(paths: Iterable[str]) -> str:
    present = map(os.stat, filter(os.path.exists, paths))
    return " ".join(f"{info.st_ino}.{info.st_size}.{info.st_mtime_ns}" for info in present)


def load(store: Store) -> Forgotten:
    return _load(_places(store.root, user_folder()), signature_of(store))


@lru_cache(maxsize=8)
def _load(places: tuple[str, ...], _signature: str) -> Forgotten:
    recovered, records = stored(places[0]), [stored(*files_in(root)) for root in places[1:]]
    local = [one for one in recovered if not one.secret]  # An upgrade wrote these.
    return Forgotten(local, *([_readable(one, recovered) for one in some] for some in records))


def _readable(tombstone: Tombstone, recovered: list[Tombstone]) -> Tombstone:
    """Another machine's hashes mean nothing here, but its entry and turns are named by their keys."""
    ours = tombstone.secret and secret.name_of(secret.load())
    if tombstone.secret == ours:
        return tombstone
    again = (one for one in recovered if (one.id, one.secret) == (tombstone.id, ours))
    return next(again, replace(tombstone, hides=[], marks={}, told={}))


def as_record(tombstone: Tombstone) -> jsonfile.Json:
    return {name: field for name, field in vars(tombstone).items() if field}


def add(store: Store, tombstone: Tombstone) -> None:
    """Hold the lock."""
    store.unaltered = set()
    turns = (other.turn for other in stored(*files_in(store.root)) if tombstone.key in (other.key, other.id))
    turn = max(turns, default=0) + 1
    jsonfile.append_records(store.path(FILE), [as_record(replace(tombstone, turn=turn))])


def amend(store: Store, purge: Tombstone, *kept: str) -> None:
    """Hold the lock."""
    jsonfile.append_records(store.path(FILE), [as_record(Tombstone(purge.id, AMEND, kept=list(kept)))])


def settled(store: Store) -> jsonfile.Json:
    """What this clone has acted on. If that is lost with the index, it is only done again."""
    try:
        return jsonfile.read_object(store.cache(SETTLED))
    except (Failure, OSError):
        return {}


def side_files(store: Store) -> list[str]:
    """Those that hold users' words and are not searched."""
    return [
        *with_copies(store.root, "replaced.jsonl"),
        "dag/links.jsonl",
        *([] if store.is_users else beside_the_facts(store)),
    ]


def state_of(store: Store) -> str:
    """Of all that can bring a tombstone, or bring purged words to where no search would come across them."""
    if not (signature := signature_of(store)):
        return ""
    others = map(store.path, side_files(store) if load(store).purges else ())
    return digest(signature, _stats(others))


def is_due(store: Store) -> bool:
    """Whether there is anything to settle."""
    state = state_of(store)
    return bool(state) and settled(store).get("state") != state and store.is_writable()
