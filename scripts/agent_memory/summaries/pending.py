"""What is still open: in the sessions' records and logs, and as unticked boxes or to-dos in notes."""

from __future__ import annotations

import re
import time
from collections import Counter
from datetime import date
from functools import partial
from itertools import groupby

from .. import clock, markdown
from ..briefing.facts import stated_by_person
from ..briefing.record import DONE, FADES_AFTER, Record, items_in
from ..briefing.records import Records
from ..briefing.statements import CUES_OF_OPEN_ITEMS, NAMES_THE_ITEM, is_reported_done, statements, subject
from ..errors import Failure, explain
from ..forget import tombstones
from ..recall import block
from ..search.cache import with_index
from ..search.chunks import POSITION_BITS, key_range
from ..search.document import WRITTEN_ROLES, Document
from ..search.find import Filters, shown_chunks
from ..search.index import LAST_DAY, Index
from ..search.lookup import visible_lines
from ..search.splitting import without_label
from ..search.visibility import Visibility
from ..sessions import log, workflow
from ..sessions.logs import Logs
from ..store import sources
from ..store.context import Context
from ..store.layout import SESSIONS, UNLISTED, is_global
from ..text import essence, one_line, sentences
from ..value import TYPE_CHECKING, value

if TYPE_CHECKING:
    from typing import Iterator


BOX = r"[\s>]*(?:[-*+]|\d{1,3}[.)])\s+\[([ xX])\]\s+(\S.*)"
_TIMED = r"^#+ \d\d?:\d\d — "  # A note's first line in a daily log.
_LABEL = r"(?i)(?:todo|to-do|to do|next|next steps?|pending)\s*:\s*"
ITEM_WIDTH = 300
CLOSED = "Done: "  # Starts a line of a daily log that closes an item.
_FOUND_BY = 40  # Characters at the start of an item.
_LATEST_ENTRIES = 200  # Read for a report that an item is done.


@value
class Open:
    text: str
    file: str
    line: int
    day: int
    kind: str
    is_prose: bool = False  # Nobody will tick it off, so a later report may close it.
    is_captured: bool = False  # From an agent's words or to-do list. Neither a person nor a checkpoint has set it.
    is_own_box: bool = False  # In a note of the caller's, where it can be ticked.


def key_of(text: str) -> str:
    """Equal for an item that was carried over."""
    return essence(re.sub(_LABEL, "", one_line(text, ITEM_WIDTH)))


def line_of(item: Open) -> str:
    age = clock.today().toordinal() - item.day
    when = {0: "today", 1: "yesterday"}.get(age, f"{age} days ago" if age > 0 else str(date.fromordinal(item.day)))
    return "- " + block.inline(f"{item.text} ({when}, {item.file}:{item.line})")


def notice_of(faded: list[Open]) -> str:
    if not faded:
        return ""
    since = date.fromordinal(min(item.day for item in faded))
    what = f"{len(faded)} captured to-do(s) that nothing has touched for {FADES_AFTER} days"
    return f"(Left out: {what}. To see them: `pending --since {since}`)"


def open_items(context: Context, most: int, since: int = 0) -> tuple[list[Open], list[Open]]:
    """The live sessions' items, then the others, newest first. An item that was carried over is listed once.

    Apart from them, those that have faded, unless `since` names a day.
    """
    faded_until = 0 if since else clock.today().toordinal() - FADES_AFTER

    def read(index: Index) -> tuple[list[Open], list[Open]]:
        visible = Visibility(context, index)
        reports = _reports(index, visible)
        is_spoken_of = partial(_is_spoken_of, context, index, visible, faded_until + 1)
        closed = _closed(index, visible)
        seen: set[str] = set()
        found: list[Open] = []
        faded: dict[str, Open] = {}
        for item, is_open in _mentions(context, index, visible):
            key = key_of(item.text)
            # A record loses an item as it is closed, and may be given it again on the same day.
            is_open = is_open and (item.kind == "state" or closed.get(key, 0) < item.day)
            if is_open and key not in seen and item.day >= since:
                later = [text for day, file, text in reports if day >= item.day and file != item.file]
                is_open = not (item.is_prose and is_reported_done(item.text, later))
                if is_open and item.is_captured and item.day <= faded_until and not is_spoken_of(item):
                    faded.setdefault(key, item)
                    continue  # A person may have set it earlier.
                if is_open:
                    found.append(item)
                    faded.pop(key, None)
            seen.add(key)
            if (len(found) >= most and since) or time.monotonic() > context.deadline:
                break
        return found[:most], list(faded.values())

    return with_index(context, read)


def _closed(index: Index, visible: Visibility) -> dict[str, int]:
    """The last day on which each item was closed."""
    found = {}
    for document in sorted(index.mentioning_any((CLOSED.lower(),)), key=lambda each: each.day):
        for passage in index.passages(document.file) if document.role == "log" and visible.shows(document) else ():
            if (text := without_label(passage)).startswith(CLOSED) and visible.shows_passage(document, passage):
                found[key_of(re.sub(r'^"(.*)"$', r"\1", text[len(CLOSED) :]))] = document.day
    return found


def _is_spoken_of(context: Context, index: Index, visible: Visibility, since: int, item: Open) -> bool:
    """Whether a passage since that day has nearly all of its words."""
    about = subject(item.text)
    holding = Counter(key for term in about for key in index.postings(term, key_range(since, LAST_DAY)))
    naming = {key >> POSITION_BITS for key, count in holding.items() if count >= max(2, NAMES_THE_ITEM * len(about))}
    return any(shown_chunks(index, sorted(naming), Filters(), visible, context.deadline))


def _mentions(context: Context, index: Index, visible: Visibility) -> Iterator[tuple[Open, bool]]:
    """Each with whether it is open there."""
    records = Records(context)
    for record in records.standing(records.ours()):
        updated = clock.parse_time(record.updated) or clock.now()
        set_by_hand = [*items_in(record.checkpoint.get("next", "")), *items_in(record.section("blockers"))]
        # In a session that has lasted so long, only the log says when its to-do list was last touched.
        is_behind = record.todos_left_behind and clock.hours_since(record.began) > 24 * FADES_AFTER
        captured = [item.text for item in record.items] if is_behind else record.open_items
        for text, place in _said_at(records.shelf, record, set_by_hand + captured).items():
            item = Open(one_line(text, ITEM_WIDTH), *place, updated.toordinal(), "state")
            item.is_captured = text not in set_by_hand
            yield item, record.status != DONE
    logs = [each for each in index.documents() if _is_a_log(each)]
    others = index.mentioning_any(("[ ]", "[x]", "finished: ", *CUES_OF_OPEN_ITEMS))
    newest_first = sorted(
        [*(each for each in others if not _is_a_log(each)), *reversed(logs)], key=lambda each: -each.day
    )
    closed: dict[str, str] = {}  # When, by the item.
    for _, of_a_day in groupby(filter(visible.shows, newest_first), lambda each: each.day):
        turns = []
        for document in of_a_day:
            if document.role == "workflow":
                yield from _of_workflow(index, visible, document)
            elif document.role in WRITTEN_ROLES and not is_global(document.file):
                yield from _of_note(context, visible, document)
            elif _is_a_log(document) and _may_have_items(records.shelf.text(document.file).lower()):
                blocks = log.blocks(visible_lines(context, visible, document.file, comments=True))
                turns += [(document, turn) for turn in reversed(blocks) if not turn.undone]
        yield from _of_turns(turns, closed)


def _said_at(shelf: Logs, record: Record, texts: list[str]) -> dict[str, tuple[str, int]]:
    """The latest line that has each, in the record's log or in one that it took them from."""
    found: dict[str, tuple[str, int]] = {}
    for name in (record.name, record.checkpoint_from, record.after):
        for file in reversed(shelf.of_log(name)):
            missing = [text for text in texts if text not in found]
            logged = shelf.text(file).replace("**", "") if missing else ""
            for text in missing:
                if (at := logged.rfind(one_line(text)[:_FOUND_BY])) >= 0:
                    found[text] = file, logged.count("\n", 0, at) + 1
    return {text: found.get(text, (record.file, 1)) for text in texts}


def _may_have_items(lower: str) -> bool:
    return any(cue in lower for cue in ("[ ]", log.OPENED, log.FINISHED, log.DROPPED, *CUES_OF_OPEN_ITEMS))


def _is_a_log(document: Document) -> bool:
    return document.file.startswith(SESSIONS) and document.file.endswith(UNLISTED)


def _of_turns(turns: list[tuple[Document, log.Block]], closed: dict[str, str]) -> Iterator[tuple[Open, bool]]:
    for _, turn in turns:
        for text in turn.texts(log.FINISHED, log.DROPPED):
            closed[text] = max(closed.get(text, ""), turn.about.updated or turn.about.at)
    for document, turn in turns:
        for title, text, line in reversed(workflow.items_of(turn)):
            is_open = title == "Pending" and closed.get(text, "") < (turn.about.at or "0")
            if (is_open or text.startswith(workflow.FINISHED)) and tombstones.GONE not in text:
                text = text if is_open else text[len(workflow.FINISHED) :]
                is_captured = text not in stated_by_person(turn.text(log.USER)).pending
                yield Open(text, document.file, line, document.day, "session", True, is_captured), is_open


def _of_workflow(index: Index, visible: Visibility, document: Document) -> Iterator[tuple[Open, bool]]:
    for passage in reversed(index.passages(document.file)):
        is_open = passage.text.startswith("Pending: ")
        if (is_open or passage.text.startswith("Completed: finished: ")) and visible.shows_passage(document, passage):
            text = without_label(passage) if is_open else passage.text.split(": ", 2)[2]
            yield Open(text, document.file, passage.line, document.day, document.kind, True, is_captured=True), is_open


def _of_note(context: Context, visible: Visibility, document: Document) -> Iterator[tuple[Open, bool]]:
    try:
        lines = visible_lines(context, visible, document.file)
    except (Failure, OSError) as error:
        context.warn(f"skipped a file: {explain(error)}")
        return
    _, start = markdown.front_matter(lines)
    prose = ["" if code or at < start else line for at, (line, code) in enumerate(zip(lines, markdown.fenced(lines)))]
    prose = [re.sub(_TIMED, "", line) for line in prose]
    for number, line in enumerate(prose, 1):
        if box := re.match(BOX, line):
            item = Open(one_line(box[2], ITEM_WIDTH), document.file, number, document.day, document.kind)
            is_ours = context.scope.owns(document.owner) or not document.owner.agent
            item.is_own_box = is_ours and not sources.is_borrowed(context.store, item.file)
            yield item, box[1] == " "
            prose[number - 1] = ""
    if document.role != "note":  # A page that was copied in may have next steps of its own.
        for text in statements("\n".join(prose)).pending:
            number = next((at for at, line in enumerate(prose, 1) if text[:20] in line.replace("**", "")), 1)
            yield Open(text, document.file, number, document.day, document.kind, is_prose=True), True


def _reports(index: Index, visible: Visibility) -> list[tuple[int, str, str]]:
    """The day, file and opening sentences of the latest entries."""
    found = []
    for entry in filter(visible.shows, index.latest_entries(_LATEST_ENTRIES)):
        opening = [entry.title, *(passage.text for passage in index.opening(entry.file, 1)[:1])]
        found += [(entry.day, entry.file, sentence) for text in opening for sentence in sentences(text)]
    return found
