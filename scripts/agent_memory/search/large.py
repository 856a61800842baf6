"""Turning a large file into chunks a part at a time, so that a later process can go on where one stopped.

There are two passes, because who counts as a speaker, and so where a passage starts, depends on the whole file.
The last part is the tail. It leaves no mark on the progress, so a file that has grown goes on from the last cut.
"""

from __future__ import annotations

import json
from collections import Counter

from ..text import digest
from ..value import TYPE_CHECKING, replace, value
from . import chunks, splitting
from .chunks import Chunk
from .document import HUMAN, MODEL, Passage
from .index import require
from .parts import Parts

if TYPE_CHECKING:
    from typing import Any


_MOST_TAGS = 1000  # They are loaded with every chunk.


@value
class Survey:
    """What the first pass has found."""

    cuts: list[int] = [0]
    fence: str = ""
    labels: dict[str, int] = {}
    tags: list[str] = []
    is_chat: bool = False


@value
class Progress:
    """How far the second pass is."""

    done: int = 0  # Parts.
    fence: str = ""
    line: int = 0
    voices: str = ""  # What it took from the survey, and cannot take back.
    splitter: dict[str, Any] = {}
    waiting: list[dict[str, Any]] = []  # Passages that do not fill a chunk yet.
    packed: bool = False  # Whether any chunk has been made.


class _Splitter(splitting.Splitter):
    """One that can stop and go on anywhere, even inside a line."""

    def extend_line(self, number: int, text: str) -> None:
        text = text if self._in_code else text.rstrip()  # As `take` does. A cut is before a space, so none is lost.
        last_number, last = self._lines[-1] if self._lines else (0, "")
        if last_number == number:
            self._lines[-1] = number, last + text
        else:
            self._lines.append((number, text))

    def pause(self) -> dict[str, Any]:
        """Give out all that no later text can change, and return the state that remains."""
        if self._lines:
            number, _ = self._lines[0]
            *pieces, rest = splitting.pieces("\n".join(line for _, line in self._lines))
            for piece in pieces:
                self.add(number, piece, self._heading())
                number += piece.count("\n")
            self._lines = list(enumerate(rest.split("\n"), number))
        return {name: state for name, state in vars(self).items() if name not in ("passages", "_speakers")}


class LargeFile:
    def __init__(self, parts: Parts, saved: str = "") -> None:
        self._parts = parts
        self._survey, self._progress = Survey(tags=list(parts.document.tags)), Progress()
        self._whole: Survey | None = None  # The survey with the tail, once the first pass is through.
        self.fits = True  # Whether the chunks so far are what the file gives now.
        if saved:
            check, _, text = saved.partition(" ")
            require(check == digest(text))
            signature, survey, progress = json.loads(text)
            self._survey, self._progress = Survey(**survey), Progress(**progress)
            self.fits = signature == self._signature()

    def _signature(self) -> str:
        return self._parts.signature(self._survey.cuts[-1], self._survey.fence)

    def saved(self) -> str:
        text = json.dumps([self._signature(), vars(self._survey), vars(self._progress)])
        return f"{digest(text)} {text}"

    @property
    def tags(self) -> list[str]:
        return (self._whole or self._survey).tags

    @property
    def at_tail(self) -> bool:
        return self._whole is not None and self._progress.done == len(self._survey.cuts) - 1

    def step(self, repeats: Counter[str]) -> list[Chunk]:
        """One more part. `repeats` is as `splitting.identify` takes it."""
        if self._whole:
            return self._split(self._whole, self._progress, repeats)
        end = self._parts.end_of(self._survey.cuts[-1])
        if end < len(self._parts.text):
            self._survey = self._surveyed(end)
        else:
            self._whole = self._surveyed(end)
            voices = digest(str(self._whole.is_chat), *sorted(self._speakers(self._whole)))
            self.fits = not self._progress.done or voices == self._progress.voices
            self._progress.voices = voices
        return []

    def tail(self, repeats: Counter[str]) -> list[Chunk]:
        whole = self._whole or self._surveyed(len(self._parts.text))
        return self._split(whole, Progress(**json.loads(json.dumps(vars(self._progress)))), repeats)

    def _speakers(self, whole: Survey) -> set[str]:
        return splitting.speakers(whole.labels, self._parts.document.role)

    def _surveyed(self, end: int) -> Survey:
        old = self._survey
        part = self._parts.read(old.cuts[-1], end, old.fence)
        labels = splitting.labels(part.lines)
        is_chat = old.is_chat
        if not (is_chat or labels.keys().isdisjoint(HUMAN + MODEL)):
            prose = [line for line, code in zip(part.lines, part.code) if not code]
            is_chat = not splitting.labels(prose).keys().isdisjoint(HUMAN + MODEL)
        counts = {**old.labels, **{label: old.labels.get(label, 0) + count for label, count in labels.items()}}
        tags = list(dict.fromkeys(old.tags + part.tags))[:_MOST_TAGS]
        return Survey([*old.cuts, end], part.fence, counts, tags, is_chat)

    def _split(self, whole: Survey, progress: Progress, repeats: Counter[str]) -> list[Chunk]:
        document = replace(self._parts.document, tags=whole.tags)
        start, end = whole.cuts[progress.done : progress.done + 2]
        is_tail = end == whole.cuts[-1]
        part = self._parts.read(start, end, progress.fence)
        progress.done, progress.fence = progress.done + 1, part.fence
        splitter = _Splitter(self._speakers(whole), document.role)
        vars(splitter).update(progress.splitter)
        if part.rest_of_line:
            splitter.extend_line(progress.line, part.rest_of_line)
        for line, code in zip(part.lines, part.code):
            progress.line += 1
            splitter.take(progress.line, line, code)
        if is_tail:
            splitter.close_section(0)
        progress.splitter = splitter.pause()
        splitting.identify(document, splitter.passages, repeats)
        earlier = [Passage(**fields) for fields in progress.waiting] if start else splitting.of_properties(document)
        runs = chunks.runs_of(earlier + splitter.passages)
        progress.waiting = list(map(vars, runs.pop())) if runs and not is_tail else []
        is_chat = whole.is_chat and not self._speakers(whole).isdisjoint(HUMAN + MODEL)
        packed = chunks.pack_runs(document, runs, is_chat, opens_file=not progress.packed)
        progress.packed = progress.packed or bool(runs)
        return packed
