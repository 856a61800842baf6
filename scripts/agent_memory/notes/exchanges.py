"""What is quoted for a hit: an answer with its question, a lead-in with what follows, and no narration."""

from __future__ import annotations

from ..formats.document import TOOL_CALLS, WRITTEN_ROLES
from ..language import quoting
from ..search.chunks import WRITTEN
from ..search.index import Index
from ..search.passage import HUMAN, MODEL, Passage
from ..search.ranking import Hit
from ..search.visibility import Visibility
from ..value import replace
from .surroundings import Surroundings

_FOLLOWERS = 4  # Passages that a lead-in may bring.
_ENOUGH = 450  # Characters.


class Exchanges:
    def __init__(self, around: Surroundings, index: Index, visible: Visibility, hits: list[Hit]) -> None:
        """`hits` are all that the search found, best first."""
        self._around, self._index, self._visible, self._hits = around, index, visible, hits
        self._passages: dict[str, list[Passage]] = {}

    def of(self, hit: Hit) -> list[Hit]:
        """The passages to quote for it, in their order. None, if they would say nothing."""
        turn = self._around.turn(hit.document.file, hit.passage.line) if hit.passage.speaker else None
        if turn is None:
            quoted = [self._completed(hit, hit.passage, bool(hit.matched))]
        else:
            quoted = self._of_turn(hit, [each for each in self._shown(hit) if turn.first <= each.line <= turn.last])
        return [replace(hit, passage=passage) for passage in quoted if passage]

    def _of_turn(self, hit: Hit, said: list[Passage]) -> list[Passage | None]:
        passage = hit.passage
        question = self._question(hit, said)
        if passage.heading == TOOL_CALLS:
            return [question, self._answer(hit, said), passage]
        own = self._completed(hit, passage, bool(hit.matched))
        if passage.speaker in MODEL:
            return [question, own] if own else []
        answer = self._answer(hit, said)
        if not answer and ("?" in passage.text or "？" in passage.text):
            return []
        return [own or question, answer] if question and question.line == passage.line else [question, own, answer]

    def _question(self, hit: Hit, said: list[Passage]) -> Passage | None:
        """A mere go-ahead is not logged, and then it is that of a turn before."""
        until = said[-1].line if said else 0
        asked = [each for each in self._shown(hit) if each.speaker in HUMAN and _words(each) != each.text]
        return next((each for each in reversed(asked) if each.line <= until), None)

    def _answer(self, hit: Hit, said: list[Passage]) -> Passage | None:
        """The part of the reply that bears most on the question, or else the start of its conclusion."""
        reply = [each for each in said if each.speaker in MODEL and each.heading != TOOL_CALLS]
        lines = {each.line for each in reply}
        found = (other for other in self._hits if other.document.file == hit.document.file and other.matched)
        narrated = [at for at, each in enumerate(reply) if _worth_saying(each) != _words(each)]
        start = narrated[-1] if narrated else 0
        best = [other.passage for other in found if other.passage.line in lines]
        answers = (self._completed(hit, each, False) for each in (*best, *reply[start:], *reply[:start]))
        return next(filter(None, answers), None)

    def _completed(self, hit: Hit, passage: Passage, is_asked_for: bool) -> Passage | None:
        """Without narration, and with what it leads in to. None if nothing is left that stands alone."""
        words, role = _worth_saying(passage), hit.document.role
        if not words or self._is_empty_heading(hit, passage):
            return None
        own = replace(passage, text=passage.text[: -len(_words(passage))] + words)
        if role == "session" and passage.speaker in MODEL and quoting.only_asks(words):
            return None
        asks = role not in ("session", "curated", "log") and quoting.only_asks(words)
        if not (asks or quoting.leads_in(words)) or passage.is_property:
            return own
        following = self._following(hit, passage, 1 if asks else _FOLLOWERS)
        if following and (is_asked_for or not quoting.is_label(words)):
            text = "\n".join([own.text, *filter(None, map(_worth_saying, following))])
            return replace(own, text=text, last_line=following[-1].last_line)
        if role in ("entry", "curated", "log") and not (passage.heading and words.endswith(":")):
            return own  # Someone saved just this.
        return None if quoting.is_label(words) or (asks and hit.tier < WRITTEN) else own

    def _following(self, hit: Hit, passage: Passage, most: int) -> list[Passage]:
        """The next passage under the same heading, and the rest of its list."""
        kept: list[Passage] = []
        for each in (each for each in self._shown(hit) if each.line > passage.last_line):
            if each.heading != passage.heading or (hit.document.role == "session" and each.speaker != passage.speaker):
                break
            if kept and (each.line > kept[-1].last_line + 1 and not quoting.leads_in(kept[-1].text)):
                break
            if len(kept) == most or sum(len(one.text) for one in kept) > _ENOUGH:
                break
            kept.append(each)
        while kept and quoting.leads_in(kept[-1].text):
            kept.pop()
        return kept

    def _is_empty_heading(self, hit: Hit, passage: Passage) -> bool:
        """The index keeps a heading with nothing under it. An entry's title, or a whole sentence, is a note."""
        document = hit.document
        if document.role not in WRITTEN_ROLES or (document.id and passage.text == document.title):
            return False
        line = self._around.line(replace(hit, passage=passage)) if quoting.is_label(passage.text) else ""
        return line.startswith("#") and line.lstrip("#").strip() == passage.text and not passage.text[0].isdigit()

    def _shown(self, hit: Hit) -> list[Passage]:
        document = hit.document
        if document.file not in self._passages:
            shown = (self._visible.as_shown(document, each) for each in self._index.passages(document.file))
            self._passages[document.file] = list(filter(None, shown))
        return self._passages[document.file]


def _worth_saying(passage: Passage) -> str:
    by_the_model = passage.speaker in MODEL and passage.heading != TOOL_CALLS
    return quoting.without_narration(_words(passage)) if by_the_model else _words(passage)


def _words(passage: Passage) -> str:
    """Without the speaker's label."""
    label, _, rest = passage.text.partition(": ")
    return rest if rest and label.lower() == passage.speaker else passage.text
