"""A file's lines to passages: paragraphs, list items, fenced code and chat turns, capped in size."""

from __future__ import annotations

import re
from bisect import bisect
from collections import Counter

from .. import markdown
from ..secrets import masking
from ..sessions import log
from ..store import seal
from ..store.layout import CLASSIC_SECTIONS, Store, role_of
from ..text import digest, essence_key, one_line, sentences
from . import document as parts
from . import note_dates, parsing
from .document import (
    FRONT_MATTER,
    HUMAN,
    MODEL,
    OUTCOMES,
    SUBAGENT,
    TOOL,
    TOOL_CALLS,
    Document,
    Passage,
    lasting_name,
    spot_of,
)

MAX_PASSAGE = 700
SEPARATOR = " > "
TIMED = re.compile(r"\d\d?:\d\d — ")  # Starts a note in a daily log.
_MIN_PIECE = MAX_PASSAGE // 3
_CUT_AFTER = (("\n",), (". ", "? ", "! ", "。"), (" ", "，"))  # Best first.
_PASTED_LINES = 3  # People type a paragraph as one line.
_MAX_HEADING = 120
_HEADING_READ_FOR_A_DAY = 200  # Characters.
_ITEM = re.compile(r" ?(?:[-*+•]|\d{1,3}[.)])[ \t]+")
_LABEL = re.compile(r"(?:\[[\d:T -]{4,20}\] )?\**([^\W\d_][\w.'-]{0,24}(?: [\w.'-]{1,24}){0,2})\**(?::\**\s|：)")
_SCAFFOLD = re.compile(
    r"(?:Daily Log|Session Log|Daily Summary|Weekly Summary) — |(?:Current State|Long-term Memory|[\d:]{4,5})$"
)
_FIELD = re.compile(r"(?:Completed|Decisions|Pending|Important|done|to-do [#(][^:]{1,40}): ")  # Before an outcome.
_NOISE = re.compile(r"(?:\w+: )?(?:HEARTBEAT_OK|NO_REPLY|(?:\[forgotten\]\W*)+)$|\[(?:private|redacted)\]$")
_OVER_LISTS = (f"#### {TOOL_CALLS}", f"#### {OUTCOMES}")
_PARTS = {
    log.USER: parts.REQUEST, log.ASSISTANT: parts.ANSWER, log.MID_TURN: parts.MID_TURN, log.PLAN: parts.PLAN,
    log.PROPOSAL: parts.PLAN, log.TASK: parts.REPORT, log.REPORT: parts.REPORT, log.RAN: parts.COMMAND,
    log.TRIED: parts.COMMAND, log.FAILED: parts.FAILED, log.FAILED_TOOL: parts.FAILED, log.OUTPUT: parts.OUTPUT,
    log.ERROR: parts.ERROR,
}  # fmt: skip


def parse(store: Store, file: str, text: str) -> tuple[Document, list[Passage]]:
    document, lines = parsing.parse(store, file, text)
    return document, identified(document, lines)


def identified(document: Document, lines: list[str]) -> list[Passage]:
    passages = split(lines, "session" if role_of(document.file) == "session" else document.role)
    _identify(document, passages)
    starts = sorted(document.turns) if document.role == "session" else []
    for passage in passages:
        passage.turn = starts[above - 1] if (above := bisect(starts, passage.line)) else 0
    return _of_properties(document) + passages


def _of_properties(document: Document) -> list[Passage]:
    """They are named by their spots, so that they take no id from an equal passage of the body."""
    passages = []
    for line, name, text in document.properties:
        splitter = _Splitter(set(), document.role)
        splitter.add(line, text, FRONT_MATTER + name)
        passages += splitter.passages
    repeats: Counter[tuple[str, str]] = Counter()
    for passage in passages:
        if passage.line == passage.last_line and (bare := markdown.unquote(passage.text)) != passage.text:
            passage.text = bare if bare in passage.text else one_line(masking.mask(bare))
        place = passage.heading, passage.text
        repeats[place] += 1
        passage.id = "" if document.id else spot_of(lasting_name(document.file), passage, repeats[place])
        passage.fingerprint = essence_key(passage.text)
    return passages


def _identify(document: Document, passages: list[Passage]) -> None:
    name = lasting_name(document.file)
    repeats: Counter[str] = Counter()  # Of the passages so far: by their text, and by their text under their heading.
    for passage in passages:
        if not document.id:
            of_text = digest(name, passage.text)
            under_heading = digest(of_text, passage.heading)
            repeats[of_text] += 1
            repeats[under_heading] += 1
            passage.id = of_text if repeats[of_text] == 1 else spot_of(name, passage, repeats[under_heading])
        passage.fingerprint = essence_key(without_label(passage))


def without_label(passage: Passage) -> str:
    """The words alone, so that a note and the transcript or summary that repeats it count as copies."""
    text = passage.text
    if passage.speaker not in ("", TOOL, SUBAGENT):
        label = _LABEL.match(text)
    else:
        label = TIMED.match(text) or _FIELD.match(text) or _ITEM.match(text)
    return text[label.end() :] if label else text


def cut(lines: list[str], passage: Passage, replacement: str = "") -> None:
    """Blank a passage. A long line that it shares with others keeps the rest."""
    pieces = zip(passage.text.split("\n"), without_label(passage).split("\n"))
    fences = [
        at for at, piece in enumerate(passage.text.split("\n"), passage.line - 1) if markdown.fence_opened_by(piece)
    ]
    for number, (piece, bare) in enumerate(pieces, passage.line - 1):
        if number < len(lines) and fences != [number]:  # What is left of long code needs its fence.
            present = piece if piece in lines[number] else bare
            # A field's name may hold the same letters as its value.
            split = lines[number].rpartition if passage.is_property else lines[number].partition
            before, found, after = split(present) if present else ("", "", "")
            rest = before + replacement + after if found else ""
            rest = re.sub(seal.CITATION, "", rest)
            lines[number] = rest if any(map(str.isalpha, rest)) else ""


def split(lines: list[str], role: str = "note") -> list[Passage]:
    splitter = (_LogSplitter if role == "session" else _Splitter)(_speakers(lines, role), role)
    for number, (line, code) in enumerate(zip(lines, markdown.fenced(lines)), 1):
        splitter.take(number, line, code)
    splitter.close_section(0)
    return sorted(splitter.passages, key=lambda passage: passage.line)


def _unquoted(line: str) -> str:
    if not line.startswith(">"):
        return line
    return line[2:] if line.startswith("> ") else line[1:]


def _speakers(lines: list[str], role: str) -> set[str]:
    """Labels that recur at the start of lines. In a chat with a model, other labels are the model's prose."""
    matches = (_LABEL.match(_unquoted(line)) for line in lines if ":" in line or "：" in line)
    counts = Counter(match[1].lower() for match in matches if match)
    chat_roles = {*HUMAN, *MODEL} & set(counts)
    if role == "session" or sum(counts[name] for name in chat_roles) > 1:  # One "User: admin" makes no chat.
        return chat_roles
    return {name for name, count in counts.items() if count > 1}


class _Splitter:
    def __init__(self, speakers: set[str], role: str) -> None:
        self.passages: list[Passage] = []
        self._speakers = speakers
        self._role = role
        self._path: list[tuple[int, str, int]] = []  # Level, text and day of each open heading.
        self._bare_heading: tuple[int, str, str] | None = None
        self._speaker = self._part = ""
        self._lines: list[tuple[int, str]] = []
        self._in_code = False

    def take(self, number: int, line: str, code: bool) -> None:
        if code != self._in_code:
            self._flush()
            self._in_code = code
        if code:
            self._lines.append((number, line))
            return
        heading = markdown.heading(line)
        if heading:
            self._open_section(number, *heading)
            return
        line = _unquoted(line)
        label = _LABEL.match(line) if self._speakers else None
        if label and label[1].lower() in self._speakers:
            self._flush()
            self._speaker = label[1].lower()
            line = f"{label[1]}: {line[label.end() :]}"
        elif item := _ITEM.match(line):
            self._flush()
            if not line.lstrip()[0].isdigit():  # A number stays; a bullet goes.
                line = line[item.end() :]
        elif not line.strip():
            self._flush()
            if self._speaker not in HUMAN + MODEL:  # Only a chat with a model has turns of many paragraphs.
                self._speaker = ""
            return
        self._lines.append((number, line.rstrip()))

    def _open_section(self, number: int, level: int, text: str) -> None:
        self.close_section(level)
        while self._path and self._path[-1][0] >= level:
            self._path.pop()
        day = note_dates.find_date(text[:_HEADING_READ_FOR_A_DAY]).sure if self._role in ("note", "curated") else None
        if TIMED.match(text):  # In a daily log, the heading is the note's first line.
            self._lines.append((number, text))
        elif not _SCAFFOLD.match(text):
            if self._role in ("note", "log", "entry") or (self._role == "curated" and text not in CLASSIC_SECTIONS):
                self._bare_heading = (number, text, self._heading())
            self._path.append((level, text[:_MAX_HEADING], day.toordinal() if day else 0))

    def close_section(self, next_level: int) -> None:
        """A heading with nothing under it is itself what was written down."""
        self._flush()
        if self._bare_heading and self._path and next_level <= self._path[-1][0]:
            self.add(*self._bare_heading, parts.BARE_HEADING)
        self._bare_heading = None

    def _flush(self) -> None:
        if self._lines:
            self.add(self._lines[0][0], "\n".join(line for _, line in self._lines), self._heading(), self._part)
            self._lines = []
            self._bare_heading = None

    def add(self, line: int, text: str, heading: str, part: str = "") -> None:
        day = next((day for _, _, day in reversed(self._path) if day), 0)
        for piece in _pieces(text):
            bare = piece.strip()
            if any(map(str.isalnum, bare)) and not _NOISE.match(bare):
                leading_space = len(piece) - len(piece.lstrip())
                first = line + piece.count("\n", 0, leading_space)
                last = first + bare.count("\n")
                self.passages.append(Passage(first, last, heading, self._speaker, bare, part=part, day=day))
            line += piece.count("\n")

    def _heading(self) -> str:
        return SEPARATOR.join(text for _, text, _ in self._path)


class _LogSplitter(_Splitter):
    """Each quotation is its speaker's. One that is neither the person's nor the model's has its label as a heading."""

    _above = _label = ""
    _announced: Passage | None = None  # Until its quotation turns out to go on.

    def take(self, number: int, line: str, code: bool) -> None:
        part, self._above = log.opened_by(line, self._above), line
        if part or line.startswith("#"):
            self._flush()
            self._label, self._announced = "", None
            self._part = _PARTS.get(part.label, "") if part else parts.LISTED * (line in _OVER_LISTS)
        if part and part.label in (log.USER, *log.OF_THE_MODEL):
            name = log.USER if part.label == log.USER else log.ASSISTANT
            self._speaker = name.lower()
            self._lines.append((number, f"{name}: {part.text.rstrip()}"))
        elif part:
            self._label = part.label
            self._speaker = TOOL if part.label in log.OF_TOOLS else SUBAGENT * (part.label in (log.TASK, log.REPORT))
            self._lines.append((number, part.text.rstrip()))
        elif self._speaker == TOOL and line.startswith(">"):  # It is no Markdown.
            self._lines.append((number, _unquoted(line).rstrip()))
        else:
            speaker = TOOL if line in _OVER_LISTS else self._speaker
            super().take(number, line, code)
            self._speaker = "" if line.startswith(log.HEADING) else speaker or self._speaker

    def add(self, line: int, text: str, heading: str, part: str = "") -> None:
        if part == parts.REQUEST and text.count("\n") + 1 >= _PASTED_LINES:
            part = parts.PASTED
        if self._announced:
            self._announced.part, self._announced = part, None
        count = len(self.passages)
        super().add(line, text, heading, part)
        is_lone = part == parts.MID_TURN and text.startswith(f"{log.ASSISTANT}: ") and len(sentences(text)) == 1
        if is_lone and len(self.passages) == count + 1:
            self._announced = self.passages[-1]
            self._announced.part = parts.ANNOUNCEMENT

    def _heading(self) -> str:
        return SEPARATOR.join(filter(None, (super()._heading(), self._label)))


def _pieces(text: str) -> list[str]:
    found = []
    start = 0
    while len(text) - start > MAX_PASSAGE:
        piece = _first_piece(text[start : start + MAX_PASSAGE])
        found.append(piece)
        start += len(piece)
    return [*found, text[start:]]


def _first_piece(window: str) -> str:
    """Cut at a line end, else a sentence end, else a space."""
    for marks in _CUT_AFTER:
        end = max(window.rfind(mark) for mark in marks)
        if end > _MIN_PIECE:
            return window[: end + 1]
    return window
