"""The command that erases: it writes a purge's tombstone, and knows itself when it is run again."""

from __future__ import annotations

import os

from ..errors import Failure
from ..links import aliases, manual
from ..notes import facts
from ..search import splitting
from ..search.cache import with_index
from ..search.lookup import Item, bare
from ..sessions import ledger
from ..store import background, files, jsonfile
from ..store.context import Context, keep_stamps
from ..value import replace
from . import places, reader, secret, settling, tombstones
from .burial import Burial
from .erasing import Erased
from .forgetting import Forgot, out_of_the_mirror, revived_without, target
from .phrases import mark_of
from .tombstones import AN_ENTRY, PURGE, REPORTED, Tombstone
from .veil import names_of

IN_GIT = "git history, if it was ever committed"
_SHORTEST_OLD_ID = 8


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
    burial, store = _replaced_fact(context, reference) or _burial(context, reference, dry_run), context.store
    key = secret.load() if dry_run else secret.make()
    tombstone = burial.as_purge(key)
    done = Forgot(
        burial.item, burial.extent, remains=burial.remains(tombstone), revived=revived_without(context, burial.item)
    )
    if not dry_run:
        with store.writing():
            aliases.keep(store.root)
            _replace_records(burial, tombstone)
            keep_stamps(context, tombstone.at)
            manual.drop(store, {burial.item.id, *(passage.id for passage in burial.words.passages)} - {""})
            if burial.item.document.id:
                aliases.drop(store.root, burial.item.document.file)
            else:  # A fact that was replaced is no passage of any file.
                ledger.drop_saved(store, {burial.item.id})
    erased = settling.settle_everywhere(context, tombstone) if dry_run else _finish(context, tombstone, reference)
    done.cleaned, done.remains = erased.cleaned, done.remains + erased.failed
    if any(os.path.exists(os.path.join(folder, ".git")) for folder in (store.root, store.workspace)):
        done.remains.append(IN_GIT)
    return done


def _finish(context: Context, purge: Tombstone, reference: str) -> Erased:
    erased = settling.settle_everywhere(context)
    if purge.file != AN_ENTRY and REPORTED not in purge.kept and (heir := _named_now(context, reference)):
        with context.store.writing():
            tombstones.amend(context.store, purge, REPORTED, _mark_of(reference, heir[1]))
    return erased


def _run_before(context: Context, reference: str) -> Tombstone | None:
    """The purge that this command made already. Its line or id may since have passed to another passage.

    That one is spared until the command has come to its end, and after that for as long as its file stays the same.
    """
    passage, file = _named_now(context, reference) or ("", "")
    of_passage, of_file = (_mark_of(reference, text) for text in (passage, file))
    for one in tombstones.load(context.store).purges:
        if of_file in one.kept or (of_passage in one.again and not (passage and REPORTED in one.kept)):
            if passage:
                other = "its id" if ":" in reference else "FILE:LINE"
                context.warn(f"{reference} now names another passage, which stays; to purge that too, give {other}")
            return one
    return None


def _named_now(context: Context, reference: str) -> tuple[str, str] | None:
    """The text that the reference names now, and that of its file."""
    try:
        item = target(context, reference, for_good=True)
    except Failure:
        return None
    return item.passage.text if item.passage else item.id, reader.text(context.store, item.document.file, hidden=True)


def _mark_of(reference: str, text: str) -> str:
    return secret.mark_of_command(secret.load(), bare(reference).lower(), text)


def _replaced_fact(context: Context, reference: str) -> Burial | None:
    """What `remember` replaced is no longer searched, but is still on disk."""
    store, file = context.store, context.store.curated_file()
    if len(reference) < _SHORTEST_OLD_ID or context.scope.chat or _named_now(context, reference):
        return None
    for text in facts.replaced_texts(store) if os.path.exists(store.path(file)) else ():
        document, passages = splitting.parse(store, file, text)
        for passage in (one for one in passages if one.id.startswith(reference)):
            return Burial(context, Item(document, passage), reference, text=text)
    return None


def _burial(context: Context, reference: str, dry_run: bool) -> Burial:
    store = context.store
    item = target(context, reference, for_good=True)
    twins = with_index(context, lambda index: [entry.file for entry in index.entries_with_id(item.id)])
    if len(twins := [one for one in twins if store.as_kept(one)[0] is store and places.original_of(one) == one]) > 1:
        raise Failure(f"{' and '.join(twins)} have the same id; remove the id line from the one to keep")
    burial = Burial(context, item if dry_run else out_of_the_mirror(context, item), reference)
    if burial.words.veil.is_erasable and item.passage:
        files.read_unicode(store.path(burial.item.document.file))  # Or it could not be written back.
    return burial


def _replace_records(burial: Burial, purge: Tombstone) -> None:
    """Add the purge, and take out the hashes that earlier records have of its words. Hold the lock."""
    tombstones.gather(burial.context.store)
    words, item = burial.words, burial.item
    guessable, spots = set(map(mark_of, words.phrases)), _spots_after(burial)
    ids = {item.id, *(passage.id for passage in words.passages)} - {""}
    names = {*purge.turns, *words.names("")}
    for path in tombstones.files_in(burial.context.store.root):
        records, kept = jsonfile.read_records(path), []
        for record in records:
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
        if os.path.basename(path) == tombstones.FILE:
            kept.append(tombstones.as_record(purge))
        if kept != records:
            jsonfile.write_records(path, kept)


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
