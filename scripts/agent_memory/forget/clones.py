"""A purge from a machine with another secret. It says where git has the item, so its hashes can be made again here.

A place alone could be another note's by now. But this clone can only have had the item through git.
"""

from __future__ import annotations

from ..store import git, jsonfile
from ..store.context import Context
from ..store.layout import Store, UserStore
from ..text import decode
from ..value import replace
from . import secret, tombstones
from .phrases import is_distinctive, mark_of
from .tombstones import AN_ENTRY, Tombstone
from .veil import Veil
from .words import Words


def recover(context: Context) -> None:
    """An item that was never committed has reached no other clone."""
    store, ours = context.store, secret.name_of(secret.load())
    for purge in (one for one in tombstones.load(store).purges if one.commit and one.secret != ours):
        key = secret.make()
        made = replace(purge, secret=secret.name_of(key), kept=[])
        if words := _as_committed(store, purge):
            _key_anew(made, words, key, store)
        else:
            context.warn(f"git lacks {purge.commit}, so what another clone purged is known only by its id or turn")
        with store.writing():
            jsonfile.append_records(store.local(tombstones.RECOVERED), [tombstones.as_record(made)])


def _as_committed(store: Store, purge: Tombstone) -> Words | None:
    is_entry = purge.file == AN_ENTRY
    if not purge.commit.isalnum():
        return None
    file = git.file_holding(store.root, purge.commit, f"id: {purge.id}") if is_entry else purge.file
    text = decode(git.file_at(store.path(file), purge.commit)) if file else ""
    veil = Veil(store, file, text)
    passage = next((one for one in veil.as_stored()[1] if one.last_line >= purge.line), None) if text else None
    return Words(veil, None if is_entry else passage, whole=bool(purge.turns)) if passage else None


def _key_anew(made: Tombstone, words: Words, key: str, store: Store) -> None:
    made.marks = {str(number): mark_of(phrase, key) for number, phrase in enumerate(words.phrases)}
    made.hides = [] if made.turns else words.names(key)
    records = (one for each in (store, UserStore()) for one in tombstones.stored(*tombstones.files_in(each.root)))
    theirs = next((one.marks for one in records if one.id == made.id and one.marks), {})
    if any(_shape(mark) != _shape(theirs.get(number, mark)) for number, mark in made.marks.items()):
        # It was edited after that commit, so the sentences have other numbers.
        made.own = " ".join(str(number) for number, phrase in enumerate(words.phrases) if is_distinctive(phrase))
        made.quoted = {}


def _shape(mark: str) -> list[str]:
    """Its length, and the place of its longest word."""
    return mark.split(".")[1::2]
