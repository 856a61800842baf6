"""Recall for a task: the work state, then the passages that bear on it, inside a budget."""

from __future__ import annotations

import os
from collections import Counter

from ..search import precedence
from ..search.cache import PARTIAL, with_index
from ..search.document import ANNOUNCEMENT, ERROR, FAILED, RECORD_ROLES, WRITTEN_ROLES, Document, Passage, body_first
from ..search.endings import Endings
from ..search.find import Filters, find
from ..search.index import Index
from ..search.printing import ID_LENGTH, as_notes
from ..search.question import check_length, share_of_request
from ..search.ranking import Hit, Query
from ..search.terms import FRAMING
from ..search.visibility import Visibility
from ..sessions import prompts
from ..store.context import Context
from ..store.layout import MIRROR, SESSIONS
from ..value import TYPE_CHECKING, replace, value
from . import block
from .staleness import Surroundings

if TYPE_CHECKING:
    from typing import Callable


_STRONG = 0.8  # Of the best passage's score.
_FLOOR = 0.3  # Of the same. Weaker ones are not worth their space.
_CLOSE = 0.6  # Of the same.
_MOST_OF_IT, _A_PART_OF_IT = 0.5, 0.2  # Of the task's words, by their weight.
_FEW = 5  # Notes and turns.
_FEW_TURNS, _OF_A_TURN = 3, 2  # Turns, and hits of each. With its request and outcome, a turn is long.
_CHARACTERS_PER_HIT = 80  # No more hits than this allows can be quoted.
_CHARACTERS_PER_NOTE = 160  # With its heading, in the shortest case.
_CHECKED_FOR_REVERSALS = 3  # Hits.
_LATEST_LINKS = 2  # Followed from one hit.
_OPENING_PASSAGES = 2
_OPENING_CHUNKS = 2  # Front matter may have one to itself.
_REASON_WIDTH = 60
_GATED_DEPTH = 16  # A prompt gets only a few notes, and every turn waits for them.
_OF_AN_ENDING = 340  # Characters of a turn's, unasked.
_SAYS_IT_ALL = 2000  # Characters of a prompt, such as a plan. It mostly tells what the past turn did.
_LIST_OF_FILES = "Completed: edit: "  # In a replaced system's workflow summary.
# Of a record. An old "next" is no longer next.
_LASTING_SECTIONS = ("Objective", "Key Decisions", "Unsurfaced Results", "Asked for", "Decision")

BUDGET = 4000
_SHARES_OF_NO_TOPIC = 3  # For a task with no topic, notes get one part in this many, and the briefing the rest.


@value
class Recalled:
    text: str = ""
    hits: list[Hit] = []
    state: str = ""


def passages(
    context: Context,
    task: str,
    budget: int,
    most: int = 0,
    known: str = "",
    skip: Callable[[Document, Passage], bool] | None = None,
    unasked: Callable[[Surroundings, Index, Query, list[Hit]], list[Hit]] | None = None,
    fills: bool = False,
) -> Recalled:
    """`known` is text that the model is getting anyway, and `skip` names passages to leave out.

    For recall that nobody asked for, `unasked` is the gate: it gives the hits that pass. Unless it `fills` the budget,
    it stops where the matches get loose.
    """

    def unwanted(document: Document, passage: Passage) -> bool:
        outdated = document.role in RECORD_ROLES and not passage.heading.startswith(_LASTING_SECTIONS)
        lists_files = document.role == "workflow" and passage.text.startswith(_LIST_OF_FILES)
        is_idle = outdated or lists_files or passage.part == ANNOUNCEMENT
        is_shown = passage.is_shown_unasked or (passage.part == ERROR and not (unasked or passage.is_undone))
        return is_idle or not is_shown or bool(skip and skip(document, passage))

    def gather(index: Index) -> Recalled:
        filters = Filters(
            history=True,
            skip=unwanted,
            depth=_GATED_DEPTH if unasked else max(_GATED_DEPTH, budget // _CHARACTERS_PER_NOTE),
        )
        query, found = find(context, index, task, filters, max(_FEW, most))
        around, visible = Surroundings(context), Visibility(context, index)
        hits = unasked(around, index, query, found) if unasked else _without_errors(found)
        hits = precedence.contenders(_with_sequels(context, index, visible, hits), budget // _CHARACTERS_PER_HIT + 1)
        hits = precedence.in_order(around, query, hits, 0.0 if unasked else _FLOOR)
        hits = hits if unasked or fills else _close(index, query, hits)
        notice = PARTIAL if PARTIAL in context.warnings and budget > len(PARTIAL) else ""
        room = budget - len(notice) - 1 if notice else budget
        endings = Endings(context, index, filters, query.weights, any_session=True)
        ending = _OF_AN_ENDING if len(task) < _SAYS_IT_ALL else _OF_AN_ENDING // 2
        text, quoted = as_notes(hits, room, most or _FEW * (not fills), known, endings.mark, ending * bool(unasked))
        return Recalled("\n".join(filter(None, (text, notice))), quoted)

    return with_index(context, gather)


def _without_errors(hits: list[Hit]) -> list[Hit]:
    """Strangers can write an error, so it is not quoted. The command that failed stands for it, and brings the cure."""
    kept = []
    for hit in hits:
        if hit.passage.part != ERROR:
            kept.append(hit)
        elif hit.matched and hit.chunk:
            failed = [each for each in hit.chunk.passages if each.part == FAILED and each.line < hit.passage.line]
            kept += [replace(hit, passage=each) for each in failed[-1:]]
    for chunk in {hit.chunk.id: hit.chunk for hit in kept if hit.chunk and hit.passage.turn}.values():
        shown = [at for at, each in enumerate(chunk.passages) if each.part != ERROR]
        chunk.lines, chunk.passages = [chunk.lines[at] for at in shown], [chunk.passages[at] for at in shown]
    return kept


def _close(index: Index, query: Query, hits: list[Hit]) -> list[Hit]:
    """Those that hold most of the task, and those near the best that share more than a stray word with it."""
    share = share_of_request(query, index, {term for term in query.uses if term not in query.weights})

    def is_close(hit: Hit) -> bool:
        is_no_accident = len(hit.nearby - FRAMING) > 1 or share(hit) >= _A_PART_OF_IT or hit.signals["date"]
        return share(hit) >= _MOST_OF_IT or (hit.bm25 >= _CLOSE and bool(is_no_accident))

    kept = []
    turns: Counter[tuple[str, int]] = Counter()
    for hit in hits:
        if not hit.passage.turn:
            kept += [hit] if hit is hits[0] or is_close(hit) else []  # A note is short, so the best is worth a look.
        elif is_close(hit) and (hit.matched or hit.signals["date"]) and turns[hit.source] < _OF_A_TURN:
            if hit.source in turns or len(turns) < _FEW_TURNS:
                kept.append(hit)
                turns[hit.source] += 1
    return kept


def _with_sequels(context: Context, index: Index, visible: Visibility, hits: list[Hit]) -> list[Hit]:
    """A superseded hit gives way to its correction, and a strong hit brings what it describes or is linked to."""
    linked = _linked(context, index) if hits and os.path.isdir(context.store.path("dag")) else {}
    result: list[Hit] = []
    handled: set[str] = set()
    for hit in hits:
        if hit.id not in visible.superseded:
            result.append(hit)
            result += precedence.reversal_of(index, visible, hit) if len(result) <= _CHECKED_FOR_REVERSALS else []
        if hit.bm25 >= _STRONG and hit.id not in handled:
            handled.add(hit.id)
            if hit.passage.is_property:
                result += _described(index, visible, hit)
            sequels = [(hit.id, "corrects an older note")] if hit.id in visible.superseded else linked.get(hit.id, [])
            for other, relation in sequels[-_LATEST_LINKS:]:
                result += _opening(index, visible, visible.superseded.get(other, other), hit, relation)
    return _first_at_each_place(result)


def _described(index: Index, visible: Visibility, hit: Hit) -> list[Hit]:
    """An alias says little without the opening of its note."""
    body = [passage for passage in index.opening(hit.document.file, _OPENING_CHUNKS) if not passage.is_property]
    shown = [passage for passage in body[:_OPENING_PASSAGES] if visible.shows_passage(hit.document, passage)]
    return [replace(hit, passage=passage) for passage in shown if passage.id not in visible.superseded]


def _first_at_each_place(hits: list[Hit]) -> list[Hit]:
    firsts: dict[tuple[str, int, str], Hit] = {}
    for hit in hits:
        firsts.setdefault((hit.document.file, hit.passage.line, hit.passage.fingerprint), hit)
    return list(firsts.values())


def _linked(context: Context, index: Index) -> dict[str, list[tuple[str, str]]]:
    from ..links.manual import manual_links

    linked: dict[str, list[tuple[str, str]]] = {}
    for link in manual_links(context, index):
        reason = link.reason[:_REASON_WIDTH] or "related"
        for one, other in ((link.source, link.target), (link.target, link.source)):
            linked.setdefault(one, []).append((other, f"linked to {one[:ID_LENGTH]}: {reason}"))
    return linked


def _opening(index: Index, visible: Visibility, target: str, cause: Hit, relation: str) -> list[Hit]:
    document = next(index.entries_with_id(target), None) or next(index.mentioning(f'"{target}"'), None)
    if document is None or not visible.shows(document):
        return []
    own = [passage for passage in body_first(index.passages(document.file)) if passage.id in ("", target)]
    sequel = replace(cause, document=document, day=document.day, relation=relation, terms=[])
    shown = [passage for passage in own[:_OPENING_PASSAGES] if visible.shows_passage(document, passage)]
    return [replace(sequel, passage=passage) for passage in shown]


def before_task(context: Context, task: str, budget: int = 0, most: int = 0) -> Recalled:
    """Empty when there is nothing to say. Only a budget that is given is filled."""
    check_length(task)
    fills, budget = bool(budget), budget or BUDGET
    if prompts.is_bare_acknowledgement(task):
        return Recalled()
    if prompts.asks_for_review(task):
        from ..summaries import review

        if answer := review.answer(context, task, block.room(budget, [])):
            state = _work_state(context, task, block.room(budget, [answer]))
            return Recalled(block.wrap([state, answer]), [], state)
    if prompts.names_no_topic(task):  # "Retry" asks for the briefing, and may be what a note is about, too.
        room = block.room(budget, []) // _SHARES_OF_NO_TOPIC
        found = passages(context, task, room, most, skip=lambda document, _: document.role not in WRITTEN_ROLES)
        state = _work_state(context, task, block.room(budget, [found.text]))
    else:
        state = _work_state(context, task, block.room(budget, []))
        found = passages(context, task, block.room(budget, [state]), most, known=state, fills=fills)
    return Recalled(block.wrap([state, found.text]), found.hits, state)


def _work_state(context: Context, task: str, room: int) -> str:
    """A task with a subject of its own hears only of work that is still open, and leaves room for notes."""
    if not any(os.path.exists(context.store.path(name)) for name in (SESSIONS, MIRROR)):
        return ""  # A store without work spares the imports.
    from ..briefing.records import Records
    from ..briefing.render import Occasion, briefing

    records = Records(context)
    lead = records.latest()
    if prompts.names_no_topic(task):
        return briefing(records, records.or_imported(lead), room, Occasion())
    if prompts.has_subject(task):
        return briefing(records, lead if lead and lead.unfinished else None, room // 2, Occasion(conversation=False))
    return briefing(records, lead, room // (2 if lead and lead.unfinished else 4), Occasion())
