"""How often memory spoke, what that cost, and which notes it recalled most."""

from __future__ import annotations

from collections import Counter

from ..search.cache import with_index
from ..search.index import Index
from ..search.visibility import Visibility
from ..store.context import Context
from ..text import one_line
from ..value import value
from .injection import Injection

_MOST_NOTES = 10
_SUMMARY_WIDTH = 80


@value
class Tally:
    events: int = 0
    spoke: int = 0
    characters: int = 0


@value
class Recalled:
    id: str
    file: str
    summary: str
    times: int


def tallies(injections: list[Injection]) -> dict[str, Tally]:
    """For each kind of event."""
    found: dict[str, Tally] = {}
    for injection in injections:
        tally = found.setdefault(injection.event, Tally())
        tally.events += 1
        tally.spoke += bool(injection.characters)
        tally.characters += injection.characters
    return found


def most_recalled(context: Context, injections: list[Injection]) -> list[Recalled]:
    """Of those that are still there to be seen."""
    counts = Counter(note for injection in injections for note in injection.notes.items())

    def read(index: Index) -> list[Recalled]:
        visible = Visibility(context, index, history=True)
        found = []
        for (note, file), times in counts.most_common():
            document = index.document(file) if file else next(index.entries_with_id(note), None)
            if document and visible.shows(document):
                own = (each for each in index.passages(document.file) if each.id == note)
                shown = (each.text for each in own if visible.shows_passage(document, each))
                if text := next(shown, "") if file else document.title:
                    found.append(Recalled(note, document.file, one_line(text, _SUMMARY_WIDTH), times))
            if len(found) == _MOST_NOTES:
                break
        return found

    return with_index(context, read) if counts else []
