"""Reading a large file a part at a time. Together the parts give the lines that reading it whole does."""

from __future__ import annotations

import re

from .. import markdown
from ..secrets import masking
from ..store import files, seal
from ..store.layout import Store, role_of
from ..text import digest
from ..value import value
from . import reader

SIZE = 32_000  # Characters.
_CUT_BEFORE = (r"(?<=\n)#", r"(?<=\n)", r"(?<=\S)\s")  # Best first.
_REACH = 2000  # Characters after a cut in which a secret that began before it shows itself.
_PROSE_ROLES = ("note", "log", "curated", "session")


@value
class Part:
    lines: list[str]  # Masked, with the scaffolding blanked.
    code: list[bool]  # Which of them are in a fence.
    tags: list[str]
    fence: str  # The marker of a fence that is open at its end.
    rest_of_line: str  # What comes before the lines, if the last part ended inside one.


class Parts:
    def __init__(self, store: Store, file: str) -> None:
        text = files.read_text(store.path(file))
        self._last_closers: dict[str, int] = {}
        # A private span can be of any length, so these are hidden before the text is cut.
        self.text = masking.mask(text) if "<private" in text.lower() else text
        if role_of(file) in _PROSE_ROLES and (role_of(file) == "log" or f"\n{seal.MARKER}" not in text):
            self.document, self._first = reader.parse(store, file, self.text[: self.end_of(0)])
            if not self.document.owner.old_format:
                return
        # The other formats need their whole text, and are never very large.
        self.document, lines = reader.read(store, file)
        self.text = "\n".join(lines)
        self._first = self.text[: self.end_of(0)].split("\n")

    def end_of(self, start: int) -> int:
        """Where the part that begins there ends. It grows for as long as a cut would go through a secret."""
        length = SIZE // 2
        while start + length + SIZE // 2 + _REACH < len(self.text):
            first = start + length
            cuts = (re.compile(pattern).search(self.text, first, first + SIZE // 2) for pattern in _CUT_BEFORE)
            end = next((cut.start() for cut in cuts if cut), first)
            if not self._cuts_a_secret(start, end):
                return end
            length = (end - start) * 5 // 4
        return len(self.text)

    def _cuts_a_secret(self, start: int, end: int) -> bool:
        before, after = self.text[start:end], self.text[end : end + _REACH]
        masked = masking.mask(before + after)
        return masked != before + after and masked != masking.mask(before) + masking.mask(after)

    def signature(self, end: int, fence: str) -> str:
        """It changes with whatever decides how the text up to that cut is read. Adding to the file's end need not."""
        return digest(repr(self.document), self.text[: end + _REACH], str(self._closes(fence, end)))

    def read(self, start: int, end: int, fence: str) -> Part:
        """`fence` is the one that the last part left open."""
        lines, topics = reader.parse_more(self.document, self.text[start:end]) if start else (list(self._first), "")
        if end < len(self.text) and self.text[end - 1] == "\n":
            lines.pop()
        rest_of_line = lines.pop(0) if start and not self.text.startswith("\n", start - 1) else ""
        code, still_open = self._fenced(lines, fence, end)
        prose = "\n".join([rest_of_line, *(line for line, fenced in zip(lines, code) if not fenced)])
        return Part(lines, code, reader.hashtags(self.document, prose, topics), still_open, rest_of_line)

    def _fenced(self, lines: list[str], fence: str, end: int) -> tuple[list[bool], str]:
        """As `markdown.fenced` has it for the whole file, where a fence counts only if something closes it."""
        lines = [fence, *lines]
        code = markdown.fenced(lines)
        openers = (markdown.fence_opened_by(line) for line, fenced in zip(lines, code) if not fenced)
        marker = next(filter(None, openers), "")
        if self._closes(marker, end):
            code = markdown.fenced([*lines, marker])[:-1]
        return code[1:], marker

    def _closes(self, fence: str, after: int) -> bool:
        if fence and fence not in self._last_closers:
            closers = re.finditer(rf"(?m)^[^\S\n]*{fence}+[^\S\n]*$", self.text)
            self._last_closers[fence] = max((closer.start() for closer in closers), default=-1)
        return self._last_closers.get(fence, -1) >= after
