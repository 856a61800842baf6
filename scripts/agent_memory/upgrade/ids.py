"""An id is made from a file's name and a text, so each id that an upgrade ends is led to where its words are now."""

from __future__ import annotations

from contextlib import contextmanager

from ..links.aliases import MOVED
from ..search import parsing, splitting, workflows
from ..search.document import Document, Passage
from ..secrets import masking
from ..sessions import log, workflow
from ..store import files, jsonfile
from ..store.layout import MIRROR, Store
from ..store.scope import Owner
from ..text import essence
from ..value import TYPE_CHECKING
from .old import Old, find
from .records import EXCHANGES, read
from .tombstones import origin_of

if TYPE_CHECKING:
    from typing import Iterator

_OUTCOME_STARTS = (workflow.EDIT, workflow.FINISHED)


def _passages_of(old: Old, file: str, name: str) -> list[Passage]:
    """As format 1 searched them, if the file had that name."""
    document = Document(name, "workflow" if file in old.workflows else "state", Owner(), day=1)
    if document.role == "workflow":
        _, lines = workflows.lines_of(document, old.text(file))
    else:
        _, lines = parsing.read_markdown(document, masking.mask(old.text(file).partition(EXCHANGES)[0]).split("\n"))
    return splitting.identified(document, lines)


def moves_of(old: Old, file: str, names: list[str]) -> Iterator[tuple[str, Passage, str, Passage | None]]:
    """Under each of the names: the name and a passage, then the file and passage that have its words now."""
    new = old.moved[file]
    candidates = old.passages(new) + old.said_in(log.key_of(new))
    candidates.sort(key=lambda each: each[1] != new and origin_of(each[1]) != origin_of(new))
    if file in old.records and (holder := old.moved.get(read(old, file).checkpoint_from)):
        candidates += old.passages(holder)
    for name in names:
        for passage in _passages_of(old, file, name):
            words = splitting.without_label(passage).partition(workflow.FOR_REQUEST)[0]
            words = words.partition(": ")[2] if words.startswith(_OUTCOME_STARTS) else words
            place, target = find(candidates, words) or (new, None)
            yield name, passage, place, target


def keep(old: Old) -> Iterator[None]:
    path = old.store.path(MOVED)
    present = {jsonfile.text_at(move, "id") for move in jsonfile.read_records(path)}
    moves = {}
    for file in sorted(old.moved, key=lambda file: (log.key_of(old.moved[file]), file)):
        names = [file, MIRROR] if file in old.records else [file]  # The mirror may have shown any record.
        for _, passage, new, target in moves_of(old, file, names):
            moves[passage.id] = {"id": passage.id, "to": f"{new}#{target.id if target else ''}"}
        yield
    if missing := [move for name, move in moves.items() if name not in present]:
        jsonfile.append_records(path, missing)


@contextmanager
def kept_in(store: Store, logged: set[str]) -> Iterator[None]:
    """While turns of those files are completed, which divides their words anew."""
    before = {file: _by_turn(store, file) for file in sorted(logged)}
    yield
    moves = []
    for file, turns in before.items():
        completed = _by_turn(store, file)
        present = {passage.id for turn in completed for passage in turn}
        for was, now in zip(turns, completed):
            candidates = [(essence(passage.text), file, passage) for passage in now]
            for passage in (passage for passage in was if now and passage.id not in present):
                _, target = find(candidates, splitting.without_label(passage)) or (file, now[0])
                moves.append({"id": passage.id, "to": f"{file}#{target.id}"})
    if moves:
        jsonfile.append_records(store.path(MOVED), moves)


def _by_turn(store: Store, file: str) -> list[list[Passage]]:
    text = files.read_text(store.path(file))
    passages, turns = splitting.parse(store, file, text)[1], log.blocks(text.split("\n"))
    return [[passage for passage in passages if turn.first <= passage.line <= turn.last] for turn in turns]
