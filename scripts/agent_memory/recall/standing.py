"""The standing context: identity, curated facts, the work state and the latest daily logs."""

from __future__ import annotations

import os
import sys
from itertools import groupby

from .. import markdown
from ..briefing.records import Records
from ..briefing.render import Occasion, briefing
from ..errors import Failure, explain
from ..forget import reader
from ..search import parsing
from ..search.cache import with_index
from ..search.document import Passage
from ..search.index import Index
from ..search.lookup import visible_lines
from ..search.visibility import Visibility
from ..secrets import masking
from ..store import files, layout
from ..store.context import Context
from ..store.layout import CLASSIC_SECTIONS, IDENTITY, is_global, role_of
from . import block

BUDGET = 15_000
_LOG_DAYS = 2
_LISTED_NOTES = 5
_READ_WHOLE = 200_000  # Bytes.
_OPENING_CHUNKS = 20
_DATE_LENGTH = len("YYYY-MM-DD")  # A log's name starts with its day.
_MOST_FOR_STATE = 4000  # Characters.
_STATE_SHARE = 3  # The state gets at most one part in this many.
_ENDING = 60  # Characters. A passage counts as shown whole if this much of its end is.
_LINE_NUMBER_ROOM = 10  # After a heading, with its colon and line end.


def standing_context(context: Context, budget: int) -> str:
    """The state is sure of its place. Logs get only what is left once the identity files and MEMORY.md are whole."""
    state_budget = min(_MOST_FOR_STATE, block.room(budget, []) // _STATE_SHARE)
    records = Records(context)
    state = briefing(records, records.or_imported(records.latest()), state_budget, Occasion(brief=True))
    if context.scope.chat:
        return block.wrap([state])
    logs = _latest_logs(context)
    longest_notice = _left_out(logs) if logs else ""
    texts, _ = _standing_texts(context, only_global=False)
    parts = [*_within_shares(texts, block.room(budget, [state])).values(), state]
    is_whole = all(_quoted(name, lines, sys.maxsize) in parts for name, lines in texts.items())
    for number, (file, lines) in enumerate(logs):
        reserved = longest_notice if number + 1 < len(logs) else ""
        text = _quoted(file, lines, block.room(budget, [*parts, reserved]), from_end=True) if is_whole else ""
        if not text:
            notice = _left_out(logs[number:])
            if len(notice) <= block.room(budget, parts):
                parts.append(notice)
            break
        parts.append(text)
    if not logs and len(notes := _other_notes(context)) <= block.room(budget, parts):
        parts.append(notes)
    return block.wrap(parts)


def _left_out(logs: list[tuple[str, list[str]]]) -> str:
    return f"(daily logs left out: {', '.join(file for file, _ in logs)})"


def _other_notes(context: Context) -> str:
    """Where there is no log to quote, this says that there is something to search."""

    def newest_first(index: Index) -> list[str]:
        visible = Visibility(context, index)
        notes = (each for each in index.documents() if each.role in ("note", "entry") and visible.shows(each))
        return [note.file for note in notes if note.file not in quoted][::-1]

    quoted = layout.standing_files()
    names = with_index(context, newest_first)
    latest = ", ".join(name + _mark(name) for name in names[:_LISTED_NOTES])
    return f"## Notes\n{len(names)} to find with `search`. The latest: {block.inline(latest)}" if names else ""


def _mark(file: str) -> str:
    return " (global)" if is_global(file) else ""


def standing(context: Context, budget: int, only_global: bool = False) -> tuple[list[str], list[str]]:
    """Identity files and each MEMORY.md, and the fingerprints of the passages that are shown whole."""
    texts, passages = _standing_texts(context, only_global)
    parts = _within_shares(texts, budget)
    whole = [
        passage.fingerprint
        for file in passages.keys() & parts.keys()
        for passage in passages[file]
        if passage.text[-_ENDING:].split("\n")[-1] in parts[file]
    ]
    return list(parts.values()), sorted(whole)


def _standing_texts(context: Context, only_global: bool) -> tuple[dict[str, list[str]], dict[str, list[Passage]]]:
    store = context.store
    identity, curated = ([], []) if only_global else (store.identity_files(), [store.curated_file()])
    texts = {os.path.basename(path): _lines(context, store.relative(path)) for path in identity}
    passages = {}
    for file in (*(layout.standing_files() if context.leaves_project else ()), *curated):
        lines, passages[file] = _curated(context, file)
        texts[file] = _without_empty_sections(lines)
    return {name: lines for name, lines in texts.items() if lines}, passages


def _within_shares(texts: dict[str, list[str]], budget: int) -> dict[str, str]:
    """Each file quoted within its share. A short one leaves more for the rest."""
    parts = {name: _quoted(name, lines, sys.maxsize) for name, lines in texts.items()}
    for number, name in enumerate(sorted(parts, key=lambda name: len(parts[name]))):
        share = budget // (len(texts) - number)
        if len(parts[name]) >= share:
            parts[name] = _quoted(name, texts[name], share - 1)
        budget -= len(parts[name]) + 1
    return parts


def _without_empty_sections(lines: list[str]) -> list[str]:
    """A new MEMORY.md starts with empty sections. Their headings are blanked, so that line numbers hold."""
    kept = list(lines)
    headings = markdown.headings(lines)
    for (at, level, title), (stop, next_level, _) in zip(headings, [*headings[1:], (len(lines), 0, "")]):
        if title in CLASSIC_SECTIONS and next_level <= level and not "".join(lines[at + 1 : stop]).strip():
            kept[at] = ""
    return kept


def _curated(context: Context, file: str) -> tuple[list[str], list[Passage]]:
    """A hook has no time to read a very large one, so its opening comes from the index."""
    path = context.store.path(file)
    if not os.path.isfile(path) or os.path.getsize(path) <= _READ_WHOLE:
        lines = _lines(context, file)
        return lines, reader.read(context.store, file)[1] if lines else []

    def opening(index: Index) -> tuple[list[str], list[Passage]]:
        document, visible = index.document(file), Visibility(context, index)
        if not (document and visible.shows(document)):
            return [], []
        shown = [each for each in index.opening(file, _OPENING_CHUNKS) if visible.shows_passage(document, each)]
        lines = []
        for heading, passages in groupby(shown, lambda passage: passage.heading):
            lines += [heading and f"## {heading}", *(line for each in passages for line in each.text.split("\n"))]
        return [*lines, f"(The rest is left out: `show {file}`)"], shown

    return with_index(context, opening)


def _latest_logs(context: Context) -> list[tuple[str, list[str]]]:
    """Newest first, however long ago that was."""
    logs: list[tuple[str, list[str]]] = []
    for file in reversed([name for name in files.names_in(context.store.root) if role_of(name) == "log"]):
        days = {name[:_DATE_LENGTH] for name, _ in logs} | {file[:_DATE_LENGTH]}
        if len(days) > _LOG_DAYS:
            break
        if lines := _lines(context, file):
            logs.append((file, lines))
    return logs


def _lines(context: Context, file: str) -> list[str]:
    """What the caller may see of a file; nothing if it is missing, empty or out of scope."""
    try:
        text = reader.text(context.store, file)
        if (os.path.basename(file) in IDENTITY and not is_global(file)) or not text:
            lines = masking.mask(text).split("\n")
        else:
            visible = with_index(context, lambda index: Visibility(context, index))
            document, _ = parsing.parse(context.store, file, text)
            lines = visible_lines(context, visible, file) if visible.shows(document) else []
    except (Failure, OSError) as error:
        context.warn(f"skipped a file: {explain(error)}")
        return []
    return lines if any(lines) else []


def _quoted(file: str, lines: list[str], budget: int, from_end: bool = False) -> str:
    numbers = [number for number, line in enumerate(lines, 1) if line.strip()]
    quoted = ["> " + block.quote(line).replace("\n  |", "") for line in lines if line.strip()]
    heading = f"## {block.inline(file)}"
    room = budget - len(heading + _mark(file)) - _LINE_NUMBER_ROOM
    if from_end and sum(len(line) + 1 for line in quoted) > room:
        notice = f"(earlier lines left out: `show {file}`)"
        kept = block.fitting(quoted[::-1], room - len(notice) - 1)
        return "\n".join([f"{heading}:{numbers[-kept]}", notice, *quoted[-kept:]]) if kept else ""
    text = block.fit(quoted, room, f"`show {file}`")
    return f"{heading}:1{_mark(file)}\n{text}" if text else ""
