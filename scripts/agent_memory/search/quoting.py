"""What is quoted for hits: whole passages, best first and grouped by note or turn, until the room is full.

A passage comes with those that it cannot be understood without, and nothing is said twice.
"""

from __future__ import annotations

from ..text import essence, one_line, sentences
from ..value import TYPE_CHECKING, replace, value
from .chunks import WRITTEN
from .document import (
    ANNOUNCEMENT,
    ANSWER,
    BARE_HEADING,
    COMMAND,
    ERROR,
    FAILED,
    HUMAN,
    MODEL,
    OUTPUT,
    PASTED,
    TOOL,
    WRITTEN_ROLES,
    Passage,
)
from .ranking import Hit
from .terms import terms

if TYPE_CHECKING:
    from typing import Callable

_ENOUGH = 450  # Characters of the list that a lead-in brings.
_OF_OUTPUT = 300  # Characters.
_OF_A_REQUEST, _OF_AN_OPENING, _OF_THE_HIT = 110, 130, 240  # Characters, for a turn that nobody asked for.
_SMALLEST = 80  # Characters. A passage that would be cut shorter says nothing.
_MOST_MISSES = 8  # Hits that did not fit. After that, the room counts as full.
_SENTENCE_LENGTH = 40  # A shorter one may well be said twice of different things.
_LABEL_WORDS = 4
_GAP = "…"
_NO_ENDING = "(no final reply)"
_LOGS = (OUTPUT, ERROR, PASTED)  # One passage of each is enough for a turn.


@value
class Quote:
    hit: Hit  # The best one of its note or turn.
    passages: dict[int, Passage] = {}  # Best first, by the id() of the whole passage.

    def in_order(self) -> list[Passage]:
        """That of the file, but facts are best first."""
        if self.hit.document.role in ("curated", "log"):
            return list(self.passages.values())
        keys = list(self.passages)
        share_a_line = len({each.line for each in self.passages.values()}) < len(keys)  # A long one has several.
        if self.hit.chunk and share_a_line:
            keys = list(dict.fromkeys([key for key in map(id, self.hit.chunk.passages) if key in self.passages] + keys))
        return sorted((self.passages[key] for key in keys), key=lambda each: each.line)


class Quotes:
    def __init__(self, room: int, size_of: Callable[[Quote], int], known: str = "") -> None:
        """`known` is text that the reader has already."""
        self.by_source: dict[object, Quote] = {}
        self._left, self._size_of = room, size_of
        self._sizes: dict[object, int] = {}
        self._said = essence(known)
        self._misses = 0

    @property
    def is_full(self) -> bool:
        return self._left < _SMALLEST or self._misses > _MOST_MISSES

    def open(self, hit: Hit, to_spare: int = 0) -> bool:
        """With its own passage alone, which is cut if it must be. False if even that does not fit."""
        old, passage = self.by_source.get(source_of(hit), Quote(hit)), _telling(hit, hit.passage)
        quote = Quote(old.hit, {**old.passages, id(hit.passage): passage})
        excess = self._size_of(quote) - self._sizes.get(source_of(hit), 0) + to_spare - self._left
        if excess > 0:
            text = one_line(passage.text, max(len(passage.text) - excess, _SMALLEST))
            quote.passages[id(hit.passage)] = replace(passage, text=text)
        return self._keep(quote, [hit.passage])

    def add(self, hit: Hit) -> bool:
        """With what belongs to it. False if that does not fit."""
        old = self.by_source.get(source_of(hit), Quote(hit))
        quoted_logs = [each.part for each in old.passages.values() if each.part in _LOGS]
        wanted = [] if hit.passage.part in quoted_logs and not _has(old, hit.passage) else _coherent(hit)
        has_outcome = any(each.part == ANSWER for each in (*old.passages.values(), *wanted))
        wanted += [hit.outcome] if wanted and hit.outcome and not has_outcome else []
        said = ((each, self._unsaid(hit, _telling(hit, each))) for each in wanted if not _has(old, each))
        new = {id(each): shown for each, shown in said if shown.text}
        if not new or not (id(hit.passage) in new or _has(old, hit.passage)):
            return True
        return self._keep(Quote(old.hit, {**old.passages, **new}), wanted) or (not self.by_source and self.open(hit))

    def point_to(self, hit: Hit, room: int) -> bool:
        """Only its turn's request, and so many characters of the ending that the hit is in."""
        later = [replace(each, passage=_as_an_ending(each.passage)) for each in hit.later]
        old = self.by_source.get(source_of(hit), Quote(replace(hit, later=later, stale=hit.stale[:1])))
        reply = [each for each in hit.chunk.passages if each.part == hit.passage.part] if hit.chunk else []
        before = reply[: reply.index(hit.passage)][::-1] if hit.passage in reply else []
        verdict = [each for each in reply[:1] if each.part == ANSWER and stands_alone(each)]
        shown = {key: each for key, each in old.passages.items() if key != id(hit.request)}
        for each in (hit.passage, *_lead_in(hit.passage, before), *verdict):
            most = _OF_THE_HIT if each is hit.passage else _OF_AN_OPENING
            left = min(most, room - sum(len(one.text) for one in shown.values()))
            if id(each) not in shown and left >= min(_SMALLEST, len(each.text)):
                shown[id(each)] = _shortened(each, hit.matched if each is hit.passage else set(), left)
        if hit.request:
            shown[id(hit.request)] = replace(hit.request, text=one_line(hit.request.text, _OF_A_REQUEST))
        return self._keep(Quote(old.hit, shown), list(shown.values()))

    def _keep(self, quote: Quote, said: list[Passage]) -> bool:
        key, size = source_of(quote.hit), self._size_of(quote)
        growth = size - self._sizes.get(key, 0)
        if growth > self._left:
            self._misses += 1
            return False
        self.by_source[key], self._sizes[key] = quote, size
        self._left -= growth
        self._said += "".join(essence(each.text) for each in said)
        return True

    def _unsaid(self, hit: Hit, passage: Passage) -> Passage:
        """Captured text, less the sentences that are quoted already. A command or code stays whole, or goes."""
        if hit.document.role in WRITTEN_ROLES:
            return passage
        text = words_of(passage)
        is_prose = passage.speaker != TOOL and "```" not in text
        for sentence in sentences(text) if is_prose else [text]:
            is_telling = len(sentence) >= _SENTENCE_LENGTH or (sentence == text and not passage.turn)
            if is_telling and essence(sentence) in self._said:
                text = text.replace(sentence, _GAP)
        if text == words_of(passage):
            return passage
        return replace(passage, text=text if any(map(str.isalpha, text)) else "")


def _telling(hit: Hit, passage: Passage) -> Passage:
    """Of what was printed or pasted, the lines that bear most on the question, or else the last."""
    if passage.part not in _LOGS or len(passage.text) <= _OF_OUTPUT:
        return passage
    lines = passage.text.split("\n")
    worth = [len(hit.matched.intersection(terms(line))) for line in lines]
    kept = {0: lines[0]} if words_of(passage) != passage.text else {}  # It begins the request.
    left = _OF_OUTPUT
    for at in sorted(range(len(lines)), key=lambda at: (worth[at], at), reverse=True):
        if left < _OF_OUTPUT and (len(lines[at]) > left or worth[at] < bool(max(worth))):
            break
        kept[at], left = lines[at], left - len(lines[at])
    gaps = (kept.get(at, _GAP) for at in range(len(lines)) if at in kept or at - 1 in kept or not at)
    return replace(passage, text="\n".join(gaps))


def _as_an_ending(passage: Passage) -> Passage:
    return replace(passage, text=one_line(passage.text, _OF_AN_OPENING) if passage.part == ANSWER else _NO_ENDING)


def _shortened(passage: Passage, wanted: set[str], room: int) -> Passage:
    """From the sentence that has most of the wanted terms, if it must be cut."""
    parts = sentences(words_of(passage))
    if len(passage.text) <= room or not parts:
        return passage
    best = max(range(len(parts)), key=lambda at: len(wanted.intersection(terms(parts[at]))))
    start = 0 if len(" ".join(parts[: best + 1])) < room else best
    return replace(passage, text=one_line(f"{_GAP} " * bool(start) + " ".join(parts[start:]), room))


def source_of(hit: Hit) -> object:
    """What one heading stands for. A file's sections and facts can have days and stale marks of their own."""
    return hit.source, hit.day, () if hit.passage.turn else tuple(sorted(hit.stale))


def _has(quote: Quote, passage: Passage) -> bool:
    """A hit that came by a link has its own copy of the passage."""
    return id(passage) in quote.passages or any(
        (each.line, each.fingerprint) == (passage.line, passage.fingerprint) for each in quote.passages.values()
    )


def _coherent(hit: Hit) -> list[Passage]:
    """Its passage first. Empty if that says nothing."""
    passage, around = hit.passage, hit.chunk.passages if hit.chunk else []
    at = next((at for at, each in enumerate(around) if each is passage), None)
    if at is None or passage.is_property:
        return [passage]
    before, after = around[:at][::-1], around[at + 1 :]
    if passage.speaker == TOOL:
        return [passage, *_of_the_call(passage, before, after)]
    if passage.part == BARE_HEADING:  # An entry's title, or a whole sentence, is a note.
        is_a_title = hit.document.id and passage.text == hit.document.title
        return [passage] if is_a_title or not _is_label(passage.text) or passage.text[0].isdigit() else []
    if passage.turn and _asks(passage.text):  # The person's question needs its answer, and the agent's is seldom one.
        is_answered = any(each.speaker in MODEL for each in after)
        if not (is_answered if passage.speaker in HUMAN else hit.matched):
            return []
    if hit.document.role in ("note", "entry") and all(map(_asks, sentences(passage.text))):
        return [passage, *(each for each in after[:1] if _is_beside(passage, each))]
    if _leads_in(passage.text):
        if hit.matched and (following := _list_after(passage, after)):
            return [passage, *following]
        if hit.tier < WRITTEN and passage.speaker not in HUMAN:
            return []
    return [passage, *_lead_in(passage, before)]


def _asks(text: str) -> bool:
    return text.rstrip("*").endswith(("?", "？"))


def _of_the_call(passage: Passage, before: list[Passage], after: list[Passage]) -> list[Passage]:
    """Output comes with its command, and a failure with its error and what the agent ran and said next."""
    wanted = []
    if passage.part in (OUTPUT, ERROR):
        wanted += [each for each in before if each.part != passage.part][:1]
    if passage.part == FAILED:
        wanted += [each for each in after[:1] if each.part == ERROR]
    if passage.part in (FAILED, ERROR):
        wanted += [each for each in after if each.part == COMMAND][:1]
        wanted += [each for each in after if each.speaker in MODEL and each.part != ANNOUNCEMENT][:1]
    return [each for each in wanted if each.speaker in (TOOL, *MODEL)]


def _is_beside(first: Passage, second: Passage) -> bool:
    """Under one heading, and in a turn within one quotation."""
    of_one_part = first.part == second.part and not (second.turn and words_of(second) != second.text)
    return first.heading == second.heading and of_one_part


def _list_after(lead: Passage, after: list[Passage]) -> list[Passage]:
    kept = [lead]
    for each in after:
        goes_on = each.line <= kept[-1].last_line + 1 or _leads_in(kept[-1].text) or len(kept) == 1
        if not (goes_on and _is_beside(lead, each)) or sum(len(one.text) for one in kept[1:]) > _ENOUGH:
            break
        kept.append(each)
    while kept[1:] and _leads_in(kept[-1].text):
        kept.pop()
    return kept[1:]


def _lead_in(item: Passage, before: list[Passage]) -> list[Passage]:
    """The line that opens its list, or that ends in a colon just above it."""
    below = item
    for each in before:
        if not _is_beside(each, below):
            break
        if _leads_in(each.text):
            return [each] if each.text.rstrip("*").endswith((":", "：")) else []
        if each.last_line + 1 < below.line:
            break
        below = each
    return []


def words_of(passage: Passage) -> str:
    """Without the speaker's label."""
    label, _, rest = passage.text.partition(": ")
    return rest if rest and label.lower() == passage.speaker else passage.text


def stands_alone(passage: Passage) -> bool:
    """As against a lead-in, code or a table."""
    return not (_leads_in(passage.text) or words_of(passage).startswith(("```", "|")) or passage.text.endswith("```"))


def _leads_in(text: str) -> bool:
    """Whether it only makes sense with what follows: "Two options:", a heading, or a label in bold."""
    last = text.rpartition("\n")[2].strip()
    last = last[len("Assistant: ") :] if last.startswith("Assistant: ") else last
    in_bold = last.startswith("**") and last.endswith("**") and last.count("**") == 2 and _is_label(last)
    return last.rstrip("*").endswith((":", "：")) or (last.startswith("#") and "# " in last[:7]) or in_bold


def _is_label(text: str) -> bool:
    return len(text.split()) <= _LABEL_WORDS and len(text.encode()) <= 10 * _LABEL_WORDS
