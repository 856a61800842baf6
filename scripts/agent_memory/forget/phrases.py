"""Finding given phrases in a text, whatever their case, spacing and markup.

A phrase can be given by its mark alone, so that a tombstone holds no text.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import lru_cache

from ..search.terms import STOP_WORDS, stem
from ..value import TYPE_CHECKING
from .secret import keyed

if TYPE_CHECKING:
    from typing import Iterator

_UNSPACED = "\u0e00-\u0e7f\u2e80-\u9fff\uf900-\ufaff"  # Each character of these scripts counts as a word.
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+|[^\W_]|[<>=+#%$]")
_QUOTE = ">"  # It stands between the lines of a sentence that a log has wrapped.
_MOST_CLIPPED_WORDS = 120
_TELLING_BYTES, _TELLING_BYTES_WITH_DIGIT = 8, 6
_DISTINCTIVE_BYTES = 30
_SHORTEST_CODE = 4  # Characters of a word with a digit, such as a PIN or a host's name.
_COUNT = r"\b\d+ (?=(?:tests|passed|failed|files|lines)\b)"  # Such a number is no code.
_ANCHOR_LENGTH = 4
_FEWEST_OWN_WORDS = 2
# Any task may end in these words.
_ROUTINE = """add anything apply branch build change check ci clean code commit compile complete create dependency
    deploy documentation done error everything expect fail failure file find finish fix go good green help implement
    install integration issue know let lint local look main make master merge need new open origin pass pr problem
    production pull push ready regression release remote remove repository request review run ran staging still
    succeed successful successfully suite test tree type unit update verify want warning without work"""


def phrase_of(text: str) -> str:
    """The words alone, with a space between each two."""
    return " ".join(_WORD.findall(text)).casefold()


def _bytes(phrase: str) -> int:
    return len(phrase.replace(" ", "").encode())


def is_telling(phrase: str) -> bool:
    """A scrap such as "Done." is no copy of anything."""
    return _bytes(phrase) >= (_TELLING_BYTES_WITH_DIGIT if any(map(str.isdigit, phrase)) else _TELLING_BYTES)


def is_distinctive(phrase: str) -> bool:
    """Whether it would hardly be written again by chance, as "All unit and integration tests pass" would."""
    if codes_in(phrase):
        return is_telling(phrase)
    return _bytes(phrase) >= _DISTINCTIVE_BYTES and len(_own_words(phrase)) >= _FEWEST_OWN_WORDS


def codes_in(phrase: str) -> set[str]:
    words = re.sub(_COUNT, "", phrase).split()
    return {word for word in words if len(word) >= _SHORTEST_CODE and any(map(str.isdigit, word))}


def _own_words(phrase: str) -> set[str]:
    return {stem(word) for word in phrase.split() if word not in STOP_WORDS} - _routine_stems()


@lru_cache(maxsize=None)
def _routine_stems() -> set[str]:
    return set(map(stem, _ROUTINE.split()))


def mark_of(phrase: str, secret: str = "") -> str:
    """It is looked for by its longest word, which few texts have."""
    words = phrase.split()
    anchor = max(words, key=len)
    return f"{keyed(secret, anchor, _ANCHOR_LENGTH)}.{len(words)}.{keyed(secret, phrase)}.{words.index(anchor)}"


class Finder:
    def __init__(self, marks: set[str], secret: str = "") -> None:
        self._secret = secret
        self._marks: dict[str, list[str]] = {}  # By their anchors.
        self._anchored: dict[str, list[tuple[int, int, str, str]]] = {}  # By each word that has been met.
        for mark in marks:
            self._marks.setdefault(mark[:_ANCHOR_LENGTH], []).append(mark)

    def _anchors_among(self, words: list[str]) -> set[str]:
        present = set(words)
        for word in present.difference(self._anchored):
            marks = self._marks.get(keyed(self._secret, word, _ANCHOR_LENGTH), ())
            parsed = filter(None, (re.fullmatch(r"\w+\.(\d{1,9})\.(\w+)\.(\d{1,9})", mark) for mark in marks))
            self._anchored[word] = [(int(mark[3]), int(mark[1]), mark[2], mark[0]) for mark in parsed]
        return set(filter(self._anchored.get, present))

    def _among(self, words: list[str]) -> Iterator[tuple[int, int, str]]:
        """The first word, the length and the mark of each find."""
        anchors = self._anchors_among(words)
        for position, word in enumerate(words) if anchors else ():
            for offset, length, hashed, mark in self._anchored[word] if word in anchors else ():
                first = position - offset
                if first >= 0 and keyed(self._secret, " ".join(words[first : first + length])) == hashed:
                    yield first, length, mark

    def marks_in(self, text: str) -> set[str]:
        words = _WORD.findall(text.casefold())
        readings = (words, [word for word in words if word != _QUOTE]) if self._anchors_among(words) else ()
        return {mark for reading in readings for _, _, mark in self._among(reading)}

    def spans(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Start, end and mark of each find."""
        matches = list(_WORD.finditer(text))
        for first, length, mark in self._among([match[0].casefold() for match in matches]):
            yield matches[first].start(), matches[first : first + length][-1].end(), mark

    def find(self, line: str) -> list[tuple[int, int, str]]:
        """An everyday phrase counts only where its sentence ends with it."""
        return sorted(
            (start, end, mark)
            for start, end, mark in self.spans(line)
            if not line[end:].lstrip(" *`_")[:1].isalnum() or is_distinctive(phrase_of(line[start:end]))
        )

    def wrapped(self, lines: list[str]) -> dict[int, list[tuple[int, int, str]]]:
        """By line, the pieces of the distinctive phrases that run over several lines of a paragraph."""
        text = "\n".join(re.sub(f"^[ {_QUOTE}]+", lambda margin: " " * len(margin[0]), line) for line in lines)
        pieces: dict[int, list[tuple[int, int, str]]] = {}
        for start, end, mark in self.spans(text):
            parts = text[start:end].split("\n")
            if parts[1:] and all(map(str.strip, parts)) and is_distinctive(phrase_of(text[start:end])):
                column = start - text.rfind("\n", 0, start) - 1
                for at, part in enumerate(parts, text.count("\n", 0, start)):
                    pieces.setdefault(at, []).append(
                        (column + len(part) - len(part.lstrip()), column + len(part), mark)
                    )
                    column = 0
        return pieces

    def without(self, text: str, marks: set[str], stand_in: str, keep_words: bool = False) -> str:
        lines = text.split("\n")
        pieces = self.wrapped(lines) if lines[1:] else {}
        finds = (self.find(line) + pieces.get(at, []) for at, line in enumerate(lines))
        return "\n".join(cut(line, found, marks, stand_in, keep_words) for line, found in zip(lines, finds))


def cut(line: str, finds: list[tuple[int, int, str]], marks: set[str], stand_in: str, keep_words: bool) -> str:
    """With `keep_words`, the stand-in only goes before them."""
    kept, position = "", 0
    for start, end, mark in sorted(finds):
        if mark in marks:
            kept += line[position:start] + stand_in + " " * keep_words if start >= position else ""
            kept += line[max(start, position) : end] * keep_words
            position = max(position, end)
    return kept + line[position:]


def cut_short(line: str, phrases: list[str]) -> tuple[str, str]:
    """What is left of one of the sorted phrases before the line's last "…", and that phrase; or nothing."""
    words = phrase_of(line.rpartition("…")[0]).split()[-_MOST_CLIPPED_WORDS:]
    for rest in (" ".join(words[at:]) for at in range(len(words))):
        for phrase in phrases[(at := bisect_left(phrases, rest)) : at + 1]:
            if phrase.startswith(rest) and is_distinctive(rest):
                return rest, phrase
    return "", ""
