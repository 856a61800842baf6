"""What an id or a line names in a file, and the sentences of that."""

from __future__ import annotations

import re

from .. import markdown
from ..search import splitting
from ..search.document import WRITTEN_ROLES, Passage
from ..secrets.names import MASK
from ..sessions import log
from ..text import sentences
from .phrases import codes_in, is_distinctive, is_telling, phrase_of
from .veil import Unit, Veil, names_of

SPOKEN = (log.USER, *log.OF_THE_MODEL, *log.SECTIONS.values())
_FULL_STOPS = (".", "!", "?", "。", "！", "？")
_MOST_CODES = 5  # More are versions, dates and hashes.


class Words:
    """An entry, a passage, or with `whole` the turn around the passage."""

    def __init__(self, veil: Veil, passage: Passage | None, whole: bool) -> None:
        self.veil, self.passage = veil, passage
        self.document, passages = veil.as_stored()
        units = veil.units()
        self.unit = next((unit for unit in units if not passage or passage.line - 1 in unit.lines), units[0])
        self.turns = [unit for unit in units if whole and _is_part_of(unit, self.unit)]
        extents = [unit.lines for unit in self.turns] or [veil.extent(passage) if passage else self.unit.lines]
        self.lines = {at for extent in extents for at in extent}
        is_alone = passage and not self.turns and len(self.lines) <= passage.last_line - passage.line + 1
        self.passages = [passage] if passage and is_alone else [one for one in passages if one.line - 1 in self.lines]
        parts = [part for unit in self.turns if unit.block for part in unit.block.parts if part.label in log.QUOTED]
        self.title = self._phrases([self.document.title, self.document.file] * bool(self.document.id))
        # Other turns may quote these. What is code or a tool's, they can as well have come by themselves.
        self.said = self.title | self._phrases(
            _prose_of(parts) if parts else list(map(splitting.without_label, self.passages))
        )
        self.phrases = sorted(self.said | self._phrases([part.text for part in parts]))
        codes = {code for phrase in self.said - self.title for code in codes_in(phrase)}  # Such as a PIN.
        self.codes = codes if len(codes) <= _MOST_CODES else set()

    def _phrases(self, texts: list[str]) -> set[str]:
        """Each sentence and what it says after a colon, also with a secret that an earlier release did not mask."""
        lines = [line for text in texts for line in text.split("\n")]
        for line in [line for line in lines if MASK in line and not self.turns]:
            pattern = r"\S+".join(map(re.escape, line.split(MASK)))
            lines += re.findall(pattern, "\n".join(self.veil.stored[at] for at in sorted(self.lines)))[:1]
        unwrapped = [text.replace("\n", " ") for text in texts if self.veil.role in WRITTEN_ROLES]
        found = [sentence for text in lines + unwrapped for sentence in sentences(text)]
        introduced = filter(is_distinctive, (phrase_of(sentence.partition(": ")[2]) for sentence in found))
        return set(filter(is_telling, {*map(phrase_of, found), *introduced} - {"forgotten"}))

    def names(self, secret: str) -> list[str]:
        """Of the passage. One that has no equal in its file stays hidden under any heading."""
        passages = self.veil.as_stored()[1]
        named = zip(passages, names_of(self.veil.file, passages, self.veil.stored, secret))
        equals = [(one, names) for one, names in named if self.passage and one.text == self.passage.text]
        own = next((names for one, names in equals if one == self.passage), [self.document.id])
        return own[:1] + (own[2:] if len(equals) == 1 else [])

    def codes_in(self, lines: list[str]) -> set[int]:
        """The lines of a log on which someone says one of its codes."""
        said = (part for block in log.blocks(lines) for part in block.parts if part.label in SPOKEN)
        numbered = (each for part in said for each in enumerate(part.text.split("\n"), part.line))
        return {number for number, line in numbered if not self.codes.isdisjoint(phrase_of(line).split())}


def _is_part_of(unit: Unit, named: Unit) -> bool:
    """A turn that went on after its block was edited has a second one."""
    if not (unit.block and named.block and named.block.kind in (log.TURN, log.RESULT)):
        return False
    ours, theirs = unit.block.about, named.block.about
    return unit is named or ((ours.continues or theirs.continues) and ours.at == theirs.at != "")


def _prose_of(parts: list[log.Part]) -> list[str]:
    """A request's first line, which names the turn, and each whole sentence that is said outside code."""
    found = [part.text.partition("\n")[0] for part in parts if part.label == log.USER]
    for lines in (part.text.split("\n") for part in parts if part.label in SPOKEN):
        said = (line for line, is_code in zip(lines, markdown.fenced(lines)) if not is_code)
        found += [one for line in said for one in sentences(line) if len(lines) == 1 or one.endswith(_FULL_STOPS)]
    return found
