"""The one reader of notes and logs. Nothing that is shown, indexed or derived gets a file's text in another way."""

from __future__ import annotations

from .. import clock
from ..errors import Failure
from ..store import files, jsonfile
from ..store.layout import FORMAT, Store, UserStore, is_global, is_in_place
from ..value import TYPE_CHECKING
from . import tombstones
from .places import RUNNING, place_of
from .tombstones import Forgotten

if TYPE_CHECKING:
    from typing import Iterable, Iterator

    from ..search.document import Document, Passage
    from .veil import Veil


def forgotten_of(store: Store) -> Forgotten:
    """Of a store that came with git, which is never upgraded."""
    if store.check_format() < FORMAT and tombstones.load(store).standing:
        from ..upgrade.tombstones import as_upgraded

        return as_upgraded(store)
    return tombstones.load(store)


def rules_for(store: Store, file: str) -> list[tuple[Forgotten, str]]:
    """Ours, and those of the store that git brought it in; each with the file's name there.

    A project has no say over what is global.
    """
    keeper, name = store.as_kept(file)
    rules = [
        (tombstones.load(UserStore() if is_global(file) else store), file),
        *([] if keeper is store else [(forgotten_of(keeper), name)]),
    ]
    return [(forgotten, name) for forgotten, name in rules if forgotten.standing]


def veil_of(store: Store, file: str, text: str, hidden: bool = False) -> Veil:
    """With `hidden`, only what was purged is gone."""
    from .veil import Veil

    veil = Veil(store, file, text)
    for forgotten, name in rules_for(store, file):
        veil.apply(forgotten, forgotten.purges if hidden else forgotten.standing, name)
    if veil.has_purged and (veil.is_erasable or not veil.named):  # The purge itself has told of the one that it named.
        store.purged_in[file] = veil.is_erasable
    return veil


def text(store: Store, file: str, hidden: bool = False) -> str:
    """Line numbers hold. It is not masked yet, and empty if the file is missing."""
    stored = files.read_optional(store.path(file))
    may_hide = stored and file not in store.unaltered and rules_for(store, file)
    return veil_of(store, file, stored, hidden).text() if may_hide else stored


def read(store: Store, file: str, hidden: bool = False) -> tuple[Document, list[Passage]]:
    return veil_of(store, file, files.read_text(store.path(file)), hidden).parsed()


def outdated_among(store: Store, documents: Iterable[Document]) -> Iterator[str]:
    """The files that were read under other tombstones than those that stand now."""
    of_the_store = rules_for(store, "")
    for document in documents:
        file, veiled = document.file, set(document.veiled)
        try:
            rules = rules_for(store, file) if is_in_place(file) else [(each, file) for each, _ in of_the_store]
        except (Failure, OSError):
            yield file  # They may hide anything.
            continue
        naming = {one.name for forgotten, name in rules for one in forgotten.naming(name, document.id)}
        standing = (one.name for forgotten, _ in rules for one in forgotten.standing)
        if naming - veiled or (veiled - naming and not veiled.issubset(standing)):
            yield file


def not_being_erased(store: Store, among: list[str]) -> list[str]:
    """A purge that is under way will index the others, and each hook beside it would do so in vain."""
    if not tombstones.is_due(store):
        return among
    forgotten, seen = tombstones.load(store), jsonfile.strings_at(tombstones.settled(store), "seen")
    named = {place for purge in forgotten.purges if purge.version not in seen for place in purge.places}
    return [file for file in among if place_of(file) not in named]


def signature(store: Store) -> str:
    """Of all the tombstones that a search of the store obeys."""
    stores = (store, *(source.store for source in store.sources() if source.store))
    return "".join(map(tombstones.signature_of, stores))


def without_purged(store: Store, text: str, began: str, session: str) -> str:
    """For a text on its way into the store, of a turn that began then in the session with that key."""
    forgotten = tombstones.load(store)
    later = [one for one in forgotten.purges if began <= one.at]
    for one, found in forgotten.found_in(text, later):
        marks = found & one.marks_at(f"{one.own} {one.quoted.get(session + RUNNING, '')}")
        text = forgotten.finder(one).without(text, marks, one.stand_in) if marks else text
    return text


def dated(store: Store, at: str, began: str) -> str:
    """The time to give a turn: `at`, unless that lies on the other side of a tombstone than when it truly began."""
    is_wrong = any((at <= one.at) != (began <= one.at) for one in tombstones.load(store).standing)
    return began if is_wrong and clock.parse_time(began) else at
