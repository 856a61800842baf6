"""Hiding, correcting and bringing back. Each only writes a tombstone; settling does the rest."""

from __future__ import annotations

from contextlib import suppress

from ..briefing import mirror
from ..briefing.records import Records
from ..errors import Failure
from ..search import splitting
from ..search.cache import with_index
from ..search.document import WRITTEN_ROLES, Passage
from ..search.index import Index
from ..search.lookup import Item, names_a_file, refuse_global, resolve, resolve_meant
from ..store import files, seal
from ..store.context import Context, keep_stamps, next_stamp
from ..store.layout import MIRROR, SESSIONS, Store, is_global, role_of
from ..store.scope import DEFAULT_AGENT
from ..text import essence
from ..value import replace, value
from . import places, reader, secret, settling, tombstones
from .burial import Burial
from .tombstones import AN_ENTRY, CORRECT, FORGET, UNDO, Forgotten, Tombstone
from .veil import Veil, names_of


@value
class Forgot:
    item: Item | None  # None for a purge that was run before.
    what: str = ""  # If it is more than one line.
    cleaned: list[str] = []  # Files that a purge changed or removed.
    remains: list[str] = []  # Places where the words still are.
    copies: list[str] = []  # Files in which a tombstone hides a copy.
    revived: list[str] = []  # The ids of what a forgotten correction had replaced.


def target(context: Context, reference: str, for_good: bool = False) -> Item:
    def find(index: Index) -> Item:
        item = resolve_meant(context, index, reference, for_good, hidden=True)
        if item.passage and item.document.role.endswith("summary"):  # It would be written again from its source.
            line = reader.text(context.store, item.document.file).split("\n")[item.passage.last_line - 1]
            if (cited := seal.cited_in(line)) and index.document(source := cited.rpartition(":")[0]):
                return (resolve_meant if role_of(source) in WRITTEN_ROLES else resolve)(context, index, cited)
        return item

    item = with_index(context, find)
    if not item.id or (names_a_file(reference) and not item.document.id):
        raise Failure(f"{reference} is not one passage; give the id that `search` prints, or FILE:LINE")
    refuse_global(context, item)
    if not _may_forget(context, item):
        agent = item.document.owner.agent
        raise Failure(f"{item.id} belongs to the agent {agent}; forget it with --agent-id {agent}")
    return item


def _may_forget(context: Context, item: Item) -> bool:
    owner = item.document.owner
    return context.sees(item.document.file, owner) and (not owner.agent or context.scope.owns(owner))


def out_of_the_mirror(context: Context, item: Item) -> Item:
    """What a person wrote into the mirror becomes a block first, since the mirror is written again and again."""
    mirror.adopt(context)
    if item.document.file == MIRROR and item.passage:
        records, words = Records(context), essence(item.passage.text)
        for file in reversed(records.shelf.of_log(records.mirror.source)):
            document, passages = reader.read(context.store, file)
            for passage in passages if file.startswith(SESSIONS) else ():
                if words in essence(passage.text) or essence(splitting.without_label(passage)) in words:
                    return Item(document, passage)
    return item


def _record(context: Context, tombstone: Tombstone) -> None:
    with context.store.writing():
        tombstones.add(context.store, tombstone)
        keep_stamps(context, tombstone.at)


def forget(context: Context, reference: str, dry_run: bool) -> Forgot:
    item = target(context, reference)
    burial = Burial(context, item if dry_run else out_of_the_mirror(context, item), reference)
    done = Forgot(burial.item, burial.extent, copies=burial.holding(), revived=revived_without(context, item))
    if not dry_run:
        with suppress(OSError):  # Hiding can do without it.
            if burial.words.turns:
                secret.make()
        _record(context, burial.tombstone(FORGET, secret.load()))
        done.remains = settling.settle_everywhere(context).failed
    return done


def revived_without(context: Context, item: Item) -> list[str]:
    """What is recalled again without this correction."""

    def find(index: Index) -> list[str]:
        others = {old for one in index.corrections() if one.id != item.id for old in one.supersedes}
        return [old for old in item.document.supersedes if old not in others | tombstones.load(context.store).ids]

    return with_index(context, find) if item.document.supersedes else []


def prepare_correction(context: Context, old: Item, reference: str, text: str, shared: bool) -> Tombstone:
    """While the old text is still there. Only a shared correction holds for other agents."""
    burial = Burial(context, old, reference, still_true=text)
    own = (context.scope.agent, context.scope.chat)
    holders = burial.copies.holders
    holders[:] = [one for one in holders if shared or (one.owner.agent or DEFAULT_AGENT, one.owner.chat) == own]
    return burial.tombstone(CORRECT, "")


def correct(context: Context, prepared: list[Tombstone], by: str) -> None:
    for tombstone in prepared:
        _record(context, replace(tombstone, by=by))
    for place in settling.settle_everywhere(context).failed:
        context.warn(f"its copies are not marked in {place}")


@value
class Hidden:
    item: Item
    tombstone: Tombstone
    passages: list[Passage]


def hidden(context: Context) -> list[Hidden]:
    """What the caller has forgotten and is still on disk, the latest first."""
    forgotten = tombstones.load(context.store)
    found: dict[str, Hidden] = {}
    named = with_index(context, Index.veiled) if forgotten.standing else []
    for document in (one for one in named if context.store.is_users or not is_global(one.file)):
        naming = forgotten.naming(document.file, document.id)
        moved = [one for one in forgotten.standing if one.hides and one.name in document.veiled and one not in naming]
        for one in (one for one in naming + moved if one.action != CORRECT):
            if one.file == AN_ENTRY or one in moved or places.place_of(one.file) == places.place_of(document.file):
                veil = _veiled(context.store, document.file, [one])
                passages = [] if veil.is_gone else veil.named
                first = next((each for each in passages if each.id == one.id), next(iter(passages), None))
                item = Item(veil.as_stored()[0], first)
                if (first or (veil.is_gone and one.id == item.id)) and _may_forget(context, item):
                    found.setdefault(one.key, Hidden(item, one, passages))
    return sorted(found.values(), key=lambda each: each.tombstone.at, reverse=True)


def _veiled(store: Store, file: str, among: list[Tombstone]) -> Veil:
    veil = Veil(store, file, files.read_optional(store.path(file)))
    veil.apply(tombstones.load(store), among)
    return veil


def undo(context: Context, reference: str) -> Forgot:
    listed = hidden(context)
    ids = [(each, {each.item.id, *(passage.id for passage in each.passages)}) for each in listed]
    item = next((each.item for each, own in ids if reference in own), None) or target(context, reference)
    standing = [each.tombstone for each, own in ids if item.id in own]
    # An upgrade may have led the id to another passage with its words, or left a project a tombstone for its copies.
    wanted, lifted = {reference, *(one.id for one in standing)}, []

    def lift(place: Context) -> None:
        for one in Forgotten(tombstones.stored(*tombstones.files_in(place.store.root))).standing:
            is_a_copy = one.id in wanted and (place is not context or not standing) and one.action == FORGET
            if is_a_copy or (place is context and one.key in {each.key for each in standing}):
                lifted.append(one)
                _lift(place, one, str(item.document.date))

    settling.in_each_store(context, lift)
    if not lifted:
        raise Failure(f"{item.id} is not forgotten; `show {item.id}` prints it")
    return Forgot(item, remains=settling.settle_everywhere(context).failed)


def _lift(context: Context, tombstone: Tombstone, *days: str) -> None:
    lifted = Tombstone(tombstone.id, UNDO, next_stamp(context), file=tombstone.file, spot=tombstone.spot)
    _record(context, replace(lifted, summaries=sorted({*tombstone.summaries, *days})))


def say_again(context: Context, file: str, lines: range) -> bool:
    """What was just saved on those lines is new. Says whether it had been forgotten. Hold the lock."""
    store, forgotten = context.store, tombstones.load(context.store)
    veil = _veiled(store, file, forgotten.standing)
    hiding = {one.key: one for one, _, at in veil.changes if at in lines}
    # Also where its time shows that it is new: a remark's is only a minute, and another clone may read it otherwise.
    found = forgotten.found_in("\n".join(veil.stored[lines.start : lines.stop]), forgotten.purges)
    repeated = {one.key: one for one, marks in found if marks & one.marks_at(one.own)}
    passages = veil.as_stored()[1] if hiding else []
    ours = [names for one, names in zip(passages, names_of(file, passages, veil.stored, "")) if one.line - 1 in lines]
    for one in {**hiding, **repeated}.values():
        if one.secret:
            tombstones.amend(store, one, *(unit.key for unit in veil.units() if lines.start in unit.lines))
        elif any(names[0] in one.hides for names in ours):
            _lift(context, one)
        else:  # A new passage has taken the id of its equal.
            tombstones.add(store, replace(one, hides=sorted(set(one.hides).difference(*ours))))
    return bool(hiding)
