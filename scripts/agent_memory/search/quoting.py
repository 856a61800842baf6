"""What is quoted for a hit, and how quotes fill a budget.

An answer comes with its question, a lead-in with what follows, and nothing with its narration.
"""

from __future__ import annotations

from datetime import date

from ..recall import block
from ..recall.ground import stale_mark
from ..recall.staleness import Surroundings
from ..sessions.prompts import names_no_topic
from ..store.layout import is_global
from ..text import one_line, sentences
from ..value import TYPE_CHECKING, replace
from .chunks import WRITTEN
from .document import HUMAN, MODEL, SUBAGENT, TOOL, TOOL_CALLS, WRITTEN_ROLES, Passage
from .index import Index
from .ranking import Hit, Query
from .terms import terms
from .visibility import Visibility

if TYPE_CHECKING:
    from typing import Iterable


_FOLLOWERS = 4  # Passages that a lead-in may bring.
_ENOUGH = 450  # Characters.

# How a model announces its next tool call.
_NARRATION = (
    "let me ", "let's ", "lets ", "i'll ", "i will now ", "i'm going to ", "i am going to ", "i need to ", "i'm now ",
    "i have enough ", "i have a clear ", "i have a good ", "i have all ", "i have the full ", "i have everything",
    "i understand the ", "让我", "我来", "我先", "现在我",
)  # fmt: skip
_RUN_UPS = (
    "good, ", "great, ", "perfect, ", "ok, ", "okay, ", "alright, ", "first, ", "first ", "next, ", "next ",
    "finally, ", "now, ", "now ", "then ",
)  # fmt: skip
_EXCLAMATIONS = frozenset(
    ("good", "great", "perfect", "excellent", "alright", "you're right", "you're absolutely right")
)
_LABEL_WORDS = 4

ID_LENGTH = 8
_QUESTION = 200  # Characters, where its answer follows.
_WHOLE_UP_TO = 450  # Characters. A longer passage gives only its relevant sentences.
_STRONG = 0.8  # Of the best passage's score. Such a passage stays whole if it fits.
_SMALLEST = 60  # Characters. A shorter excerpt says nothing.
_MOST_MISSES = 8  # Passages that did not fit. After that, the budget counts as full.
_HEADING_WIDTH = 160
_GAP = "…"

_SUMMARY_WIDTH = 120
_DECIMALS = 4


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
        if passage.speaker in (TOOL, SUBAGENT):
            return [question, self._answer(hit, said), passage]
        own = self._completed(hit, passage, bool(hit.matched))
        if passage.speaker in MODEL:
            return [question, own] if own else []
        answer = self._answer(hit, said)
        if not answer and ("?" in passage.text or "？" in passage.text):
            return []
        return [own or question, answer] if question and question.line == passage.line else [question, own, answer]

    def _question(self, hit: Hit, said: list[Passage]) -> Passage | None:
        """Of a mere go-ahead, it is that of a turn before."""
        until = said[-1].line if said else 0
        asked = [each for each in self._shown(hit) if each.speaker in HUMAN and _words(each) != each.text]
        return next((each for each in reversed(asked) if each.line <= until and not names_no_topic(_words(each))), None)

    def _answer(self, hit: Hit, said: list[Passage]) -> Passage | None:
        """The part of the reply that bears most on the question, or else the start of its conclusion."""
        reply = [each for each in said if each.speaker in MODEL]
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
        if role == "session" and passage.speaker in MODEL and _only_asks(words):
            return None
        asks = role not in ("session", "curated", "log") and _only_asks(words)
        if not (asks or _leads_in(words)) or passage.is_property:
            return own
        following = self._following(hit, passage, 1 if asks else _FOLLOWERS)
        if following and (is_asked_for or not _is_label(words)):
            text = "\n".join([own.text, *filter(None, map(_worth_saying, following))])
            return replace(own, text=text, last_line=following[-1].last_line)
        if role in ("entry", "curated", "log") and not (passage.heading and words.endswith(":")):
            return own  # Someone saved just this.
        return None if _is_label(words) or (asks and hit.tier < WRITTEN) else own

    def _following(self, hit: Hit, passage: Passage, most: int) -> list[Passage]:
        """The next passage under the same heading, and the rest of its list."""
        kept: list[Passage] = []
        for each in (each for each in self._shown(hit) if each.line > passage.last_line):
            if each.heading != passage.heading or (hit.document.role == "session" and each.speaker != passage.speaker):
                break
            if kept and (each.line > kept[-1].last_line + 1 and not _leads_in(kept[-1].text)):
                break
            if len(kept) == most or sum(len(one.text) for one in kept) > _ENOUGH:
                break
            kept.append(each)
        while kept and _leads_in(kept[-1].text):
            kept.pop()
        return kept

    def _is_empty_heading(self, hit: Hit, passage: Passage) -> bool:
        """The index keeps a heading with nothing under it. An entry's title, or a whole sentence, is a note."""
        document = hit.document
        if document.role not in WRITTEN_ROLES or (document.id and passage.text == document.title):
            return False
        line = self._around.line(replace(hit, passage=passage)) if _is_label(passage.text) else ""
        return line.startswith("#") and line.lstrip("#").strip() == passage.text and not passage.text[0].isdigit()

    def _shown(self, hit: Hit) -> list[Passage]:
        document = hit.document
        if document.file not in self._passages:
            passages = self._index.passages(document.file)
            self._passages[document.file] = [each for each in passages if self._visible.shows_passage(document, each)]
        return self._passages[document.file]


def _worth_saying(passage: Passage) -> str:
    return _without_narration(_words(passage)) if passage.speaker in MODEL else _words(passage)


def _words(passage: Passage) -> str:
    """Without the speaker's label."""
    label, _, rest = passage.text.partition(": ")
    return rest if rest and label.lower() == passage.speaker else passage.text


def _without_narration(text: str) -> str:
    """For a model's words. Code is left as it is."""
    if "```" in text:
        return text
    lines = []
    for line in text.split("\n"):
        parts = sentences(line)
        kept = [part for part in parts if not _narrates(part)]
        lines += [line] if kept == parts else [" ".join(kept)] * bool(kept)
    return "\n".join(lines).strip()


def _narrates(sentence: str) -> bool:
    lower = rest = sentence.lower().replace("\u2019", "'")
    for run_up in _RUN_UPS:
        rest = rest[len(run_up) :] if rest.startswith(run_up) else rest
    announces = rest != lower and lower.endswith(":")  # "Now update the tests:"
    progress = rest.startswith("i'm ") and "".join(rest.split()[1:2]).endswith("ing")
    return announces or progress or rest.startswith(_NARRATION) or rest.rstrip(".!") in _EXCLAMATIONS


def _leads_in(text: str) -> bool:
    """Whether it only makes sense with what follows: "Two options:", a heading, or a label in bold."""
    last = text.rpartition("\n")[2].strip()
    in_bold = last.startswith("**") and last.endswith("**") and last.count("**") == 2 and _is_label(last)
    return last.rstrip("*").endswith((":", "：")) or (last.startswith("#") and "# " in last[:7]) or in_bold


def _is_label(text: str) -> bool:
    return len(text.split()) <= _LABEL_WORDS and len(text.encode()) <= 10 * _LABEL_WORDS


def _only_asks(text: str) -> bool:
    return text.rstrip("*").endswith(("?", "？")) and all(
        sentence.rstrip("*").endswith(("?", "？")) for sentence in sentences(text)
    )


def pack(query: Query, quotes: Iterable[list[Hit]], count: int, budget: int, most_files: int) -> tuple[str, list[Hit]]:
    """The text, and the hits in it. A quote's passages go in together or not at all. There are `count` quotes."""
    left = budget - len(_left_out(count))
    groups: dict[tuple[str, int, tuple[str, ...]], list[tuple[Hit, str]]] = {}
    misses = 0
    for quote in quotes:
        count -= 1
        if not quote:
            continue
        file = quote[0].document.file
        key = file, quote[0].day, tuple(quote[0].stale)
        group = groups.get(key, [])
        new = [hit for hit in quote if not any(_covers(other.passage, hit.passage) for other, _ in group)]
        if new and most_files and len({file, *(name for name, _, _ in groups)}) > most_files:
            count += 1
        elif grown := _grown(query, group, new, left + (size := _size(group)), is_exchange=len(quote) > 1):
            left -= _size(grown) - size
            groups[key] = grown
        else:
            count, misses = count + 1, misses + 1
            if misses > _MOST_MISSES or left < _SMALLEST:
                break
    parts = [_render(group) for group in groups.values()]
    if count and len(_left_out(count)) <= budget:
        parts.append(_left_out(count))
    return "\n".join(parts), [hit for group in groups.values() for hit, _ in group]


def _covers(quoted: Passage, other: Passage) -> bool:
    """A lead-in is quoted with the passages that follow it. A long line holds several passages."""
    return quoted.line <= other.line <= quoted.last_line and other.text in quoted.text


def _grown(
    query: Query, group: list[tuple[Hit, str]], new: list[Hit], room: int, is_exchange: bool
) -> list[tuple[Hit, str]]:
    """Empty if they do not fit."""
    grown = list(group)
    for hit in new:
        left = room - _size([*grown, (hit, "")])
        asks = is_exchange and hit.passage.speaker in HUMAN
        text = _excerpt(query, hit, min(left // 2, _QUESTION) if asks else left)
        if not text or len(text) > left:
            return []
        grown.append((hit, text))
    return grown


def _size(group: list[tuple[Hit, str]]) -> int:
    """With its line end."""
    return len(_render(group)) + 1 if group else 0


def _left_out(count: int) -> str:
    return f"({count} more left out: `search`, `show ID`)"


def _render(group: list[tuple[Hit, str]]) -> str:
    """A heading that cites the first passage, then the passages: facts best first, and others in the file's order."""
    document = group[0][0].document
    are_facts = document.role in ("curated", "log")
    ordered = group if are_facts else sorted(group, key=lambda item: item[0].passage.line)
    first, _ = ordered[0]
    day = str(date.fromordinal(first.day))
    about = [
        f"## {document.file}:{first.passage.line}",
        "" if day in document.file else day,
        f"[{document.id[:ID_LENGTH]}]" if document.id else "",
        f"(corrected {document.corrected})" if document.corrected else "",
        "(global)" if is_global(document.file) else "",
        "(shared)" if document.owner.shared else "",
        f"({first.relation})" if first.relation else "",
        f"({stale_mark(first.stale)})" if first.stale else "",
    ]
    lines = [block.inline(" ".join(filter(None, about)))]
    section = ""
    for hit, text in ordered:
        passage = hit.passage
        if passage.heading not in ("", section, TOOL_CALLS):
            lines.append(f"In: {block.inline(one_line(passage.heading, _HEADING_WIDTH))}")
        section = passage.heading
        place = "" if hit is first else f":{passage.line} "
        label = "" if document.id else f"[{passage.id[:ID_LENGTH]}] "
        lines.append(f"- {place}{label}{f'{TOOL_CALLS}: ' * (passage.heading == TOOL_CALLS)}{text}")
    return "\n".join(lines)


def _excerpt(query: Query, hit: Hit, room: int) -> str:
    whole = block.quote(hit.passage.text)
    limit = room if hit.bm25 >= _STRONG else min(room, _WHOLE_UP_TO)
    if len(whole) <= limit:
        return whole
    if limit < _SMALLEST:
        return ""
    return block.inline(_best_sentences(query, hit.passage.text, limit))


def _best_sentences(query: Query, text: str, limit: int) -> str:
    """In their own order, with one mark for each run that is left out. The best is kept even if it must be cut."""
    parts = sentences(text)
    worth = [sum(query.weights.get(term, 0.0) for term in sorted(set(terms(part)))) for part in parts]
    room = limit - len(f"{_GAP}  {_GAP}")  # Either end may get a mark.
    left = room
    kept: dict[int, str] = {}
    for at in sorted(range(len(parts)), key=lambda at: -worth[at]):
        if len(parts[at]) <= left or not kept:
            kept[at] = one_line(parts[at], room)
            left -= len(f"{kept[at]} {_GAP} ")
    pieces = []
    for at in range(len(parts)):
        if at in kept:
            pieces.append(kept[at])
        elif at == 0 or at - 1 in kept:
            pieces.append(_GAP)
    return " ".join(pieces)


def signals_of(hit: Hit) -> dict[str, float]:
    signals = {**hit.signals, "bm25": hit.bm25, "weight": hit.weight, "overlap": hit.overlap}
    return {name: round(size, _DECIMALS) for name, size in signals.items()}


def summary_of(hit: Hit) -> str:
    return one_line(hit.document.title if hit.document.id else hit.passage.text, _SUMMARY_WIDTH)


def as_json(hit: Hit, explain: bool = False) -> dict[str, object]:
    document = hit.document
    return {
        "id": hit.id,
        "file": document.file,
        "line": hit.passage.line,
        "text": hit.passage.text,
        "date": str(date.fromordinal(hit.day)),
        "kind": document.kind,
        "summary": summary_of(hit),
        "bm25": round(hit.bm25, _DECIMALS),
        "combined": round(hit.combined, _DECIMALS),
        "weight": round(hit.weight, _DECIMALS),
        "shared": document.owner.shared,
        "tags": document.tags,
        "global": is_global(document.file),
        "stale": hit.stale,
        **({"corrected": document.corrected} if document.corrected else {}),
        **({"signals": signals_of(hit)} if explain else {}),
    }
