"""Erasing a text and its copies from the files that we wrote. A user's own notes are only listed."""

from __future__ import annotations

import os
import re
from copy import copy

from ..errors import Failure, explain
from ..formats import curated, links, reader, seal, tombstones
from ..formats.document import Document
from ..notes.forgetting import Forgot, is_telling, target, texts_of
from ..notes.lookup import Item, cut
from ..reports.export import without_file
from ..search import cache, splitting
from ..search.index import Index
from ..search.passage import Passage
from ..store import aliases, files, jsonfile, layout
from ..store.editing import Editable
from ..store.memory import Memory
from ..store.scope import Owner
from ..text import clock
from ..text.strings import gist, sentences
from ..work.board import Board
from .build import refresh_derived

_GONE = "[forgotten]"
_STRUCTURE = ("id", "from", "to", "agent", "agentId", "agent_id", "chat", "sessionKey", "name", "action")
_HEAD = 60  # A clipped copy still has this much of a sentence's start.
_CLIPPED_REST = 3000  # Characters between that start and the "…" that ends the copy.
_SHORTEST_ID = 8
_SHORTEST_COPY = 8  # Characters. A passage that equals a shorter text may do so by chance.
_DISTINCTIVE_BYTES = 30
_MIRROR_SEAL_LINE = 2  # Every other file has its seal at the end.
_BACKUP = ".bak"


def purge(memory: Memory, reference: str) -> Forgot:
    store = memory.store
    item = _replaced_fact(memory, reference) or target(memory, reference)
    twins = cache.with_index(memory, lambda index: [entry.file for entry in index.entries_with_id(item.id)])
    if len(twins) > 1:
        raise Failure(f"{' and '.join(twins)} have the same id; remove the id line from the one to keep")
    texts = texts_of(memory, item)
    result = Forgot(item)
    with store.writing():
        aliases.keep(store.root)
        with Board(memory):
            pass  # It adopts an edited mirror, whose words must be erased from the record too.
        tombstones.add(store, item.id, "purge", [])
        tombstones.drop_fingerprints(store, item.id)
        links.drop(store, item.id)
        eraser = _Eraser(texts, item)
        for path in _our_files(memory):
            if store.relative(path) != item.document.file or item.passage:
                try:
                    _erase_in_file(memory, path, eraser, result)
                except FileNotFoundError:
                    continue  # Another process's draft, finished meanwhile.
                except (Failure, OSError) as error:
                    result.remains.append(f"{store.relative(path)} (not checked: {explain(error)})")
        if item.document.id:  # Last, so that an interrupted purge can be run again.
            files.remove(store.path(item.document.file))
            aliases.drop(store.root, item.document.file)
            result.cleaned.append(item.document.file)
        cache.discard(store)  # FTS5 keeps deleted terms, so only a new index is free of them.
    refresh_derived(memory, {item.document.day})
    cache.with_index(memory, Index.totals)
    if any(os.path.exists(os.path.join(folder, ".git")) for folder in (store.root, store.workspace)):
        result.remains.append("git history and other clones, if it was ever committed")
    return result


def _replaced_fact(memory: Memory, reference: str) -> Item | None:
    """What `remember --replace` took out of MEMORY.md is no longer searched, but is still on disk."""
    if len(reference) < _SHORTEST_ID or memory.scope.chat:
        return None
    document = Document(memory.store.curated_file(), "curated", Owner(), clock.today().toordinal())
    for text in curated.replaced_texts(memory.store):
        for passage in splitting.identified(document, text.split("\n")):
            if passage.id.startswith(reference):
                return Item(document, passage)
    return None


def _is_distinctive(text: str) -> bool:
    """Whether nobody would write it again by chance, as they would "All tests pass"."""
    return len(gist(text).encode()) >= _DISTINCTIVE_BYTES


def _pattern_for(piece: str) -> str:
    """The piece as whole words, or its start clipped with "…"."""
    whole, head = (r"\s+".join(map(re.escape, part.split())) for part in (piece, piece[:_HEAD]))
    word_start, word_end = r"(?<![A-Za-z0-9])", r"(?![A-Za-z0-9])"
    return f"(?i){word_start}(?:{whole}{word_end}|{head}[^\n…]{{0,{_CLIPPED_REST}}}…)"


class _Eraser:
    """Finds the text, each of its sentences, and their clipped copies, whatever the case and spacing."""

    def __init__(self, texts: list[str], item: Item) -> None:
        pieces = {" ".join(piece.split()) for text in texts for piece in sentences(text)}
        pieces = set(filter(is_telling, pieces)) or pieces
        self.pieces = sorted((piece.rstrip(".。") for piece in pieces), key=len, reverse=True)
        if item.document.id:
            self.pieces.append(item.document.file)
        titled = item.document.id and len(texts) > 1
        self.body = gist(" ".join(texts[1:] if titled else texts))

    def for_others(self) -> _Eraser:
        """In another agent's or chat's files, a common phrase is their own."""
        narrowed = copy(self)
        narrowed.pieces = list(filter(_is_distinctive, self.pieces))
        return narrowed

    def erase(self, text: str) -> str:
        flat = " ".join(text.lower().split())
        for piece in self.pieces:
            if piece[:_HEAD].lower() in flat:
                text = re.sub(_pattern_for(piece), _GONE, text)
        return text

    def erase_json(self, node: object) -> object:
        if isinstance(node, dict):
            return {
                self.erase(key): child if key in _STRUCTURE else self.erase_json(child) for key, child in node.items()
            }
        if isinstance(node, list):
            return [self.erase_json(child) for child in node]
        return self.erase(node) if isinstance(node, str) else node


def _our_files(memory: Memory) -> list[str]:
    store = memory.store
    found = [store.path(store.outside_file())]
    for top in (store.root, store.exports()):
        for folder, subfolders, names in os.walk(top):
            subfolders[:] = [name for name in subfolders if name not in (".git", ".index")]
            found += [os.path.join(folder, name) for name in sorted(names)]
    return [path for path in found if os.path.isfile(path)]


def _erase_in_file(memory: Memory, path: str, eraser: _Eraser, result: Forgot) -> None:
    store = memory.store
    file = store.relative(path)
    exported = path.startswith(store.exports())
    if file == layout.CATALOG:
        return  # Written afresh afterwards.
    if file == "bm25_index.json" or path.endswith(files.TEMPORARY) or (exported and path.endswith(".html")):
        files.remove(path)  # Caches and leftovers, which hold the words in forms that cannot be edited.
        result.cleaned.append(file)
        return
    backup = file.endswith(_BACKUP)
    role = layout.role_of(file[: -len(_BACKUP)] if backup else file)
    if role in ("state", "archive", "session", "workflow") and not backup:
        eraser = _eraser_for_owner(memory, path, eraser, result)
    if role == "workflow" or _holds_records(file):
        changed = _erase_in_json(path, eraser)
    elif exported or file.startswith(layout.TAGS) or role not in ("", "note", "log", "curated"):
        changed = _erase_in_captured(path, file, eraser, result.item)
    elif role:
        changed = _erase_in_written(memory, file, role, eraser, result)
    else:
        return
    if changed:
        result.cleaned.append(file)


def _eraser_for_owner(memory: Memory, path: str, eraser: _Eraser, result: Forgot) -> _Eraser:
    """Someone else's capture keeps its common phrases, and is listed if it does. A chat is told no file names."""
    file = memory.store.relative(path)
    document, _ = reader.read(memory.store, file)
    if memory.scope.sees(document.owner):
        return eraser
    narrowed = eraser.for_others()
    text = files.read_text(path)
    if eraser.erase(text) != narrowed.erase(text) and not memory.scope.chat:
        result.remains.append(file)
    return narrowed


def _holds_records(file: str) -> bool:
    """Whether it is JSON that we wrote."""
    if file.endswith(".jsonl"):
        return file.startswith((".local/", "dag/", "state/")) or "/" not in file
    return file.startswith(".local/") and file.endswith(".json")


def _erase_in_json(path: str, eraser: _Eraser) -> bool:
    lines = path.endswith(".jsonl")
    before = jsonfile.read_records(path) if lines else [jsonfile.read_object(path)]
    after = [eraser.erase_json(record) for record in before]
    if after != before:
        files.write(path, "".join(map(jsonfile.render_record, after)) if lines else jsonfile.render(after[0]))
    return after != before


def _erase_in_captured(path: str, file: str, eraser: _Eraser, item: Item) -> bool:
    before = files.read_text(path)
    lines = (without_file(before, item.document.file) if item.document.id else before).split("\n")
    if item.passage and file == item.document.file:
        cut(lines, item.passage)
    facts, intact = seal.opened(before)
    after = eraser.erase("\n".join(lines))
    if after == before:
        return False
    if intact:
        rest = [line for line in after.split("\n") if not line.startswith(seal.MARKER)]
        after = seal.sealed("\n".join(rest), facts, _MIRROR_SEAL_LINE if file == layout.MIRROR else -1)
    if after != before:  # Sealing it again can undo a change to the seal alone.
        files.write(path, after)
    return after != before


def _erase_in_written(memory: Memory, file: str, role: str, eraser: _Eraser, result: Forgot) -> bool:
    """In a log, MEMORY.md or another entry, only the passage itself or a whole copy goes."""
    path = memory.store.path(file)
    text = files.read_text(path)
    if eraser.erase(text) == text and file != result.item.document.file:
        return False
    document, passages = splitting.read(memory.store, file)
    ours = role != "note" or (document.id and not document.owner.old_format)
    doomed = _passage_and_copies(passages, result.item, eraser) if ours and memory.scope.sees(document.owner) else []
    if doomed:
        _cut_from_file(path, doomed)
    lines = files.read_text(path).split("\n")
    result.remains += [f"{file}:{number}" for number, line in enumerate(lines, 1) if eraser.erase(line) != line]
    return bool(doomed)


def _passage_and_copies(passages: list[Passage], item: Item, eraser: _Eraser) -> list[Passage]:
    named = [passage for passage in passages if passage.id == item.id]
    if len(eraser.body) < _SHORTEST_COPY:
        return named
    others = (passage for passage in passages if passage.id != item.id)
    return named + [passage for passage in others if gist(splitting.without_label(passage)) == eraser.body]


def _cut_from_file(path: str, passages: list[Passage]) -> None:
    editable = Editable(path)
    before = editable.lines
    after = list(before)
    for passage in passages:
        cut(after, passage)
    for number in reversed(range(len(before))):  # From the end, since a removal moves the later lines.
        if after[number] != before[number]:
            editable.replace(number, number + 1, after[number] or None)
    editable.save()
