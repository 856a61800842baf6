"""Links that people wrote into notes and entries: wikilinks, Markdown links and the paths of other notes."""

from __future__ import annotations

import os
import re
import unicodedata
from itertools import groupby

from ..notes import prose
from ..notes.prose import own_lines
from ..search.document import WRITTEN_ROLES, Document, Passage, body_first
from ..search.index import Index
from ..search.lookup import Item
from ..search.visibility import Visibility
from ..store.layout import Store
from ..value import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Iterable, Iterator


WIKILINK, MARKDOWN_LINK, PATH = "wikilink", "Markdown link", "names its path"
_CUES = ("]]_", "](", ".md", ".markdown")  # Packed passages end in "]]" themselves.
_EXTENSION = r"\.(?i:md|markdown)"
_LINK = (
    r"\[\[(?P<wiki>[^][|#^\n]{1,200})[^][\n]{0,300}]]"
    r"|]\((?:<(?P<enclosed>[^<>\n]{1,300})>|(?P<address>[^()\s]{1,300}))[^()\n]{0,200}\)"
    rf"|`(?P<code>[^`\n]{{1,300}}{_EXTENSION})[:#]?[\w-]{{0,99}}`"
    r"|\w{2,10}://\S{1,2000}"
    rf"|(?<![\w./~-])(?P<path>[\w./~-]{{1,300}}{_EXTENSION})(?![A-Za-z0-9])"
)


def written_links(
    store: Store, index: Index, visible: Visibility, by_passage: bool
) -> Iterator[tuple[Item, Item, str]]:
    """Source, target and how it was written. A note's first passage stands for its file.

    With `by_passage`, the source is each passage that has the link.
    """
    citing = [each for each in index.mentioning_any(_CUES) if _may_cite(visible, each)]
    notes = (each for each in index.documents() if each.role in WRITTEN_ROLES and visible.shows(each))
    targets = _Targets(store, notes if citing else ())
    items: dict[str, Item | None] = {}

    def shown(document: Document) -> list[Passage]:
        return [passage for passage in index.passages(document.file) if visible.shows_passage(document, passage)]

    def item_of(file: str) -> Item | None:
        if file not in items and (document := index.document(file)):
            first = next((Item(document, passage) for passage in body_first(shown(document))), None)
            items[file] = Item(document) if document.id else first
        return items.get(file)

    for document in citing:
        for target, (how, places) in targets.cited_in(document, shown(document)).items():
            sources = [Item(document, passage) for passage in places] if by_passage else [item_of(document.file)]
            if target_item := item_of(target):
                yield from ((source, target_item, how) for source in sources if source)


def _may_cite(visible: Visibility, document: Document) -> bool:
    return document.role in WRITTEN_ROLES and visible.shows(document) and not prose.is_dream_report(document.file)


def _links_in(passages: list[Passage]) -> Iterator[tuple[Passage, re.Match[str]]]:
    """A link in a heading is that of the first passage under it."""
    headings: set[str] = set()
    for _, rows in groupby(own_lines(passages), lambda row: id(row[0])):
        (passage, *_), _, lines = zip(*rows)
        text = "\n".join([passage.heading * (passage.heading not in headings), *lines])
        headings.add(passage.heading)
        yield from ((passage, link) for link in re.finditer(_LINK, text))


def _unescaped(address: str) -> str:
    def decoded(escapes: re.Match[str]) -> str:
        return bytes.fromhex(escapes[0].replace("%", "")).decode("utf-8", "replace")

    return re.sub(r"(?:%[0-9A-Fa-f]{2})+", decoded, address)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


class _Targets:
    """Finds the file that a link means."""

    def __init__(self, store: Store, notes: Iterable[Document]) -> None:
        self._store = store
        self._by_path: dict[str, str] = {}
        self._by_name: dict[str, list[str]] = {}
        for note in notes:
            self._by_path[_folded(store.path(note.file))] = note.file
            for name in {note.file.rpartition("/")[2].rpartition(".")[0], note.id} - {""}:
                self._by_name.setdefault(_folded(name), []).append(note.file)

    def cited_in(self, source: Document, passages: list[Passage]) -> dict[str, tuple[str, list[Passage]]]:
        """By each file, how it is first cited, and the passages that cite it."""
        found: dict[str, tuple[str, list[Passage]]] = {}
        for passage, link in _links_in(passages):
            if link["wiki"]:
                target, how = self._named(source, link["wiki"].strip(" \\")), WIKILINK
            elif address := link["enclosed"] or link["address"]:
                target, how = self._at(source, _unescaped(address.partition("#")[0])), MARKDOWN_LINK
            elif path := link["code"] or link["path"]:
                target, how = self._mentioned(source, path), PATH
            else:
                continue  # An address on the web.
            if target and target != source.file:
                found.setdefault(target, (how, []))[1].append(passage)
        return found

    def _at(self, source: Document, path: str) -> str | None:
        """From the note's own folder, the store or the workspace. The workspace may have had another path."""
        if "://" in path:
            return None
        store = self._store
        folders = (os.path.dirname(store.path(source.file)), store.root, store.folder)
        paths = [os.path.join(folder, os.path.expanduser(path) if path[:2] == "~/" else path) for folder in folders]
        if "memory/" in path:
            paths.append(os.path.join(store.root, path.rpartition("memory/")[2]))
        keys = (_folded(os.path.normpath(each)) + extension for each in paths for extension in ("", ".md"))
        return next(filter(None, map(self._by_path.get, keys)), None)

    def _mentioned(self, source: Document, path: str) -> str | None:
        """Where words are not spaced, those before a path run into it."""
        return self._at(source, path) or self._at(source, re.sub(r"^[^\0-\x7f]+(?=\w)", "", path))

    def _named(self, source: Document, name: str) -> str | None:
        """Of several notes with that name, the nearest to the top."""
        bare = _folded(re.sub(_EXTENSION + "$", "", name))
        same = self._by_name.get(bare.rpartition("/")[2], [])
        fitting = [file for file in same if "/" not in bare or f"/{bare}." in f"/{_folded(file)}"]
        return self._at(source, name) or min(fitting, key=lambda file: file.count("/"), default=None)
