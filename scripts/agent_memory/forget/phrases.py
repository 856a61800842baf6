"""Finding given phrases in a text, whatever their case, spacing and markup.

A phrase can be given by its mark alone, so that a tombstone holds no text.
"""

from __future__ import annotations

import re
from functools import lru_cache

from ..search.terms import STOP_WORDS, stem
from ..text import digest

_UNSPACED = "\u0e00-\u0e7f\u2e80-\u9fff\uf900-\ufaff"  # Each character of these scripts counts as a word.
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+|[^\W_]|[<>=+#%$]")
_CLIPPED_START, _CLIPPED_END = "…", "[…] "
_TELLING_BYTES, _TELLING_BYTES_WITH_DIGIT = 8, 6
_DISTINCTIVE_BYTES = 30
_SHORTEST_CODE = 4  # Characters of a word with a digit, such as a PIN or a host's name.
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
    return {word for word in phrase.split() if len(word) >= _SHORTEST_CODE and any(map(str.isdigit, word))}


def _own_words(phrase: str) -> set[str]:
    return {stem(word) for word in phrase.split() if word not in STOP_WORDS} - _routine_stems()


@lru_cache(maxsize=None)
def _routine_stems() -> set[str]:
    return set(map(stem, _ROUTINE.split()))


def mark_of(phrase: str) -> str:
    words = phrase.split()
    return f"{digest(words[0], length=_ANCHOR_LENGTH)}.{len(words)}.{digest(phrase)}"


class Finder:
    def __init__(self, marks: set[str]) -> None:
        self._marks = marks
        self._lengths: dict[str, set[int]] = {}  # Of the phrases that start with a word.
        for mark in marks:
            anchor, _, rest = mark.partition(".")
            length = rest.partition(".")[0]
            if length.isdecimal():
                self._lengths.setdefault(anchor, set()).add(int(length))

    def find(self, line: str) -> list[tuple[int, int, str]]:
        """Start, end and phrase of each find. An everyday phrase counts only where its sentence ends with it."""
        matches = list(_WORD.finditer(line)) if self._marks else []
        words = [match[0].casefold() for match in matches]
        found = []
        for first, word in enumerate(words):
            for length in self._lengths.get(digest(word, length=_ANCHOR_LENGTH), ()):
                phrase = " ".join(words[first : first + length])
                if first + length <= len(words) and mark_of(phrase) in self._marks:
                    start, end = matches[first].start(), matches[first + length - 1].end()
                    if is_distinctive(phrase) or not line[end:].lstrip(" *`_")[:1].isalnum():
                        found.append((start, end, phrase))
        return found

    def marks_in(self, text: str) -> set[str]:
        return {mark_of(phrase) for line in text.split("\n") for _, _, phrase in self.find(line)}

    def without(self, text: str, replacement: str) -> str:
        return "\n".join(self._line_without(line, replacement) for line in text.split("\n"))

    def marked(self, text: str, mark: str) -> str:
        """With the mark before each find."""
        lines = text.split("\n")
        for number, line in enumerate(lines):
            for start in sorted({start for start, _, _ in self.find(line)}, reverse=True):
                if not line.endswith(mark, 0, start):
                    lines[number] = lines[number][:start] + mark + lines[number][start:]
        return "\n".join(lines)

    def _line_without(self, line: str, replacement: str) -> str:
        kept, position = "", 0
        for start, end, _ in sorted(self.find(line)):
            if start >= position:
                kept += line[position:start] + replacement
            position = max(position, end)
        return kept + line[position:]


def finder_for(phrases: set[str]) -> Finder:
    return Finder(set(map(mark_of, phrases)))


def clipped_copies(line: str, phrases: set[str]) -> dict[str, str]:
    """What is left of each phrase that the line cuts short with "…", and the phrase."""
    found = {}
    for before in line.split(_CLIPPED_START)[:-1]:
        words = phrase_of(before).split()
        for phrase in phrases:
            first = phrase.partition(" ")[0]
            starts = (" ".join(words[at:]) for at, word in enumerate(words) if word == first)
            found[next(filter(phrase.startswith, starts), "")] = phrase
    for after in line.split(_CLIPPED_END)[1:]:
        words = phrase_of(after).split()
        for phrase in phrases:
            last = phrase.rpartition(" ")[2]
            ends = (" ".join(words[: at + 1]) for at, word in reversed(list(enumerate(words))) if word == last)
            found[next(filter(phrase.endswith, ends), "")] = phrase
    return {part: phrase for part, phrase in found.items() if is_telling(part)}
