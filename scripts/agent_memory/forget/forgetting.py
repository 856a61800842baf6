"""Hiding, purging, correcting and bringing back. Each only writes a tombstone; settling does the rest."""

from __future__ import annotations

import os
from contextlib import suppress

from ..briefing import mirror
from ..briefing.records import Records
from ..errors import Failure
from ..links import aliases, manual
from ..notes import facts
from ..search import splitting
from ..search.cache import with_index
from ..search.document import WRITTEN_ROLES, Passage
from ..search.index import Index
from ..search.lookup import Item, bare, names_a_file, refuse_global, resolve, resolve_meant
from ..store import background, files, jsonfile, seal
from ..store.context import Context, keep_stamps, next_stamp
from ..store.layout import MIRROR, SESSIONS, Store, UserStore, is_global, role_of
from ..store.scope import DEFAULT_AGENT, Scope
from ..text import essence
from ..value import replace, value
from . import places, reader, secret, settling, tombstones
from .burial import Burial
from .erasing import Erased
from .phrases import mark_of
from .tombstones import AN_ENTRY, CORRECT, FORGET, PURGE, REPORTED, UNDO, Forgotten, Tombstone
from .veil import Veil, names_of

IN_GIT = "git history, if it was ever committed"
_SHORTEST_OLD_ID = 8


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


def _out_of_the_mirror(context: Context, item: Item) -> Item:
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


def _report(burial: Burial) -> Forgot:
    size = sum(passage.last_line - passage.line + 1 for passage in burial.words.passages)
    what = "the whole turn" if burial.words.turns else f"{size} lines" * (size > 1 and not burial.item.document.id)
    return Forgot(burial.item, what)


def _record(context: Context, tombstone: Tombstone) -> None:
    with context.store.writing():
        tombstones.add(context.store, tombstone)
        keep_stamps(context, tombstone.at)


def _secret(dry_run: bool = False) -> str:
    """Hiding can do without one."""
    with suppress(OSError):
        return secret.load() if dry_run else secret.make()
    return ""


def forget(context: Context, reference: str, dry_run: bool) -> Forgot:
    item = target(context, reference)
    burial = Burial(context, item if dry_run else _out_of_the_mirror(context, item), reference)
    done = replace(_report(burial), copies=burial.holding(), revived=_revived(context, item))
    if not dry_run:
        _record(context, burial.tombstone(FORGET, _secret() if burial.words.turns else ""))
        done.remains = settling.settle_everywhere(context).failed
    return done


def _revived(context: Context, item: Item) -> list[str]:
    """What is recalled again without this correction."""

    def find(index: Index) -> list[str]:
        others = {old for one in index.corrections() if one.id != item.id for old in one.supersedes}
        return [old for old in item.document.supersedes if old not in others | tombstones.load(context.store).ids]

    return with_index(context, find) if item.document.supersedes else []


def purge(context: Context, reference: str, dry_run: bool) -> Forgot:
    with background.lock(context.store):  # Or a `build` could write what it had read before.
        done = _purge(context, reference, dry_run)
    if context.scope.chat:  # It is told only of its own files.
        done.remains = [place for place in done.remains if "(not " not in place]
    return done


def _purge(context: Context, reference: str, dry_run: bool) -> Forgot:
    if earlier := _run_before(context, reference):
        erased = Erased() if dry_run else _finish(context, earlier, reference)
        return Forgot(None, cleaned=erased.cleaned, remains=erased.failed)
    burial, store = _burial_to_purge(context, reference, dry_run), context.store
    key = secret.load() if dry_run else secret.make()
    tombstone = burial.as_purge(key)
    done = replace(_report(burial), remains=burial.remains(tombstone), revived=_revived(context, burial.item))
    if not dry_run:
        with store.writing():
            aliases.keep(store.root)
            _replace_records(burial, tombstone)
            keep_stamps(context, tombstone.at)
            manual.drop(store, {burial.item.id, *(passage.id for passage in burial.words.passages)} - {""})
            if burial.item.document.id:
                aliases.drop(store.root, burial.item.document.file)
    erased = settling.settle_everywhere(context, tombstone) if dry_run else _finish(context, tombstone, reference)
    done.cleaned, done.remains = erased.cleaned, done.remains + erased.failed
    if any(os.path.exists(os.path.join(folder, ".git")) for folder in (store.root, store.workspace)):
        done.remains.append(IN_GIT)
    return done


def _finish(context: Context, purge: Tombstone, reference: str) -> Erased:
    erased = settling.settle_everywhere(context)
    if purge.file != AN_ENTRY and REPORTED not in purge.kept and (heir := _heir(context, reference)):
        with context.store.writing():
            tombstones.amend(context.store, purge, REPORTED, _mark_of(context, reference, heir[1]))
    return erased


def _run_before(context: Context, reference: str) -> Tombstone | None:
    """The purge that this command made already. Its line or id may since have passed to another passage.

    That one is spared until the command has come to its end, and after that for as long as its file stays the same.
    """
    passage, file = _heir(context, reference) or ("", "")
    of_passage, of_file = (_mark_of(context, reference, text) for text in (passage, file))
    for one in tombstones.load(context.store).purges:
        if of_file in one.kept or (of_passage in one.again and not (passage and REPORTED in one.kept)):
            if passage:
                other = "its id" if ":" in reference else "FILE:LINE"
                context.warn(f"{reference} now names another passage, which stays; to purge that too, give {other}")
            return one
    return None


def _heir(context: Context, reference: str) -> tuple[str, str] | None:
    """The text that the reference names now, and that of its file."""
    try:
        item = target(context, reference, for_good=True)
    except Failure:
        return None
    return item.passage.text if item.passage else item.id, reader.text(context.store, item.document.file, hidden=True)


def _mark_of(context: Context, reference: str, text: str) -> str:
    return secret.mark_of_command(secret.load(), bare(reference).lower(), text)


def _burial_to_purge(context: Context, reference: str, dry_run: bool) -> Burial:
    store, file = context.store, context.store.curated_file()
    # What `remember` replaced is no longer searched, but is still on disk.
    may_be_replaced = reference.isalnum() and len(reference) >= _SHORTEST_OLD_ID and not context.scope.chat
    for text in [reader.text(store, file, hidden=True), *facts.replaced_texts(store)] if may_be_replaced else ():
        document, passages = splitting.parse(store, file, text) if os.path.exists(store.path(file)) else (None, [])
        if passage := next((one for one in passages if one.id.startswith(reference)), None):
            if text not in facts.replaced_texts(store) or not document:
                break
            return Burial(context, Item(document, passage), reference, text=text)
    item = target(context, reference, for_good=True)
    twins = with_index(context, lambda index: [entry.file for entry in index.entries_with_id(item.id)])
    if len(twins := [one for one in twins if store.as_kept(one)[0] is store and places.original_of(one) == one]) > 1:
        raise Failure(f"{' and '.join(twins)} have the same id; remove the id line from the one to keep")
    burial = Burial(context, item if dry_run else _out_of_the_mirror(context, item), reference)
    if burial.words.veil.is_erasable and item.passage:
        files.read_unicode(store.path(burial.item.document.file))  # Or it could not be written back.
    return burial


def _replace_records(burial: Burial, purge: Tombstone) -> None:
    """Add the purge, and take out the hashes that earlier records have of its words. Hold the lock."""
    path, words, item = burial.context.store.path(tombstones.FILE), burial.words, burial.item
    guessable, spots = set(map(mark_of, words.phrases)), _spots_after(burial)
    ids = {item.id, *(passage.id for passage in words.passages)} - {""}
    names = {*purge.turns, *words.names("")}
    kept = []
    for record in jsonfile.read_records(path):
        one = tombstones.parse(record)
        is_of_more = bool(one.turns) and not words.turns
        is_ours = one.spot in names if one.spot and not words.turns else one.id in ids or one.spot in names
        if one.action != PURGE and (is_ours or one.by in ids) and not is_of_more:
            purge.ends.append(one.stamp)
            continue
        marks = {number: mark for number, mark in one.marks.items() if mark not in guessable}
        now = replace(one, marks=marks, hides=[spots.get(name, name) for name in one.hides])
        now.spot, now.id = spots.get(one.spot, one.spot), purge.id if is_of_more and one.id in ids else one.id
        kept.append(record if now == one else tombstones.as_record(now))
    jsonfile.write_records(path, [*kept, tombstones.as_record(purge)])


def _spots_after(burial: Burial) -> dict[str, str]:
    """Under one heading, equal passages are told apart by their order, so each one below it moves up."""
    passage, veil = burial.words.passage, burial.words.veil
    passages = veil.as_stored()[1] if passage and veil.is_erasable else []
    named = zip(passages, names_of(veil.file, passages, veil.stored, ""))
    equals = [
        names[0]
        for one, names in named
        if passage and (one.text, one.heading) == (passage.text, passage.heading) and one.line >= passage.line
    ]
    return dict(zip(equals[1:], equals))


def prepare_correction(context: Context, old: Item, reference: str, text: str, shared: bool) -> Tombstone:
    """While the old text is still there. Only a shared correction holds for other agents."""
    burial = Burial(context, old, reference, still_true=text)
    holders = burial.copies.holders
    holders[:] = [
        one for one in holders if shared or Scope(one.owner.agent or DEFAULT_AGENT, one.owner.chat) == context.scope
    ]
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
        for one in (one for one in forgotten.naming(document.file, document.id) if one.action != CORRECT):
            if one.file == AN_ENTRY or places.place_of(one.file) == places.place_of(document.file):
                veil = _alone(context.store, document.file, forgotten, one)
                passages = [] if veil.is_gone else veil.named
                first = next((each for each in passages if each.id == one.id), next(iter(passages), None))
                item = Item(veil.as_stored()[0], first)
                if (first or (veil.is_gone and one.id == item.id)) and _may_forget(context, item):
                    found.setdefault(one.key, Hidden(item, one, passages))
    return sorted(found.values(), key=lambda each: each.tombstone.at, reverse=True)


def _alone(store: Store, file: str, forgotten: Forgotten, tombstone: Tombstone) -> Veil:
    veil = Veil(store, file, files.read_optional(store.path(file)))
    veil.apply(forgotten, [tombstone])
    return veil


def undo(context: Context, reference: str) -> Forgot:
    listed = hidden(context)
    ids = [(each, {each.item.id, *(passage.id for passage in each.passages)}) for each in listed]
    item = next((each.item for each, own in ids if reference in own), None) or target(context, reference)
    standing = [each.tombstone for each, own in ids if item.id in own]
    # An upgrade may have led the id to another passage with its words, or left a project a tombstone for its copies.
    wanted, lifted = {reference, *(one.id for one in standing)}, []

    def lift(place: Context) -> None:
        for one in Forgotten(tombstones.stored(place.store.path(tombstones.FILE))).standing:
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
    store = UserStore() if is_global(file) else context.store
    veil = Veil(context.store, file, files.read_optional(context.store.path(file)))
    forgotten = tombstones.load(context.store)
    veil.apply(forgotten, forgotten.standing)
    hiding = {(one.key, unit.key): one for one, unit, at in veil.changes if at in lines}
    for (_, place), one in hiding.items():
        passages = veil.as_stored()[1]
        ours = [
            names for each, names in zip(passages, names_of(file, passages, veil.stored, "")) if each.line - 1 in lines
        ]
        if one.action == PURGE and one.secret:
            tombstones.amend(store, one, place)
        elif any(names[0] in one.hides for names in ours):
            _lift(context, one)
        else:  # A new passage has taken the id of its equal.
            tombstones.add(
                store, replace(one, hides=[name for name in one.hides if all(name not in each for each in ours)])
            )
    return bool(hiding)
