"""What a word is in scripts that write vowels as marks, join particles to words, or leave out spaces."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

CLUSTERED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese and Khmer.
_MAY_BE_A_MARK = "[\u0300-\u036f\u0483-\u1dff\ua800-\uabff]"
_BLOCKS_WITH_MARKS = (range(0x300, 0x1E00), range(0xA800, 0xAC00))
_SPELLING_MARKS = ("\u0900", "\u1aaf")  # From Devanagari on, a mark is a vowel or tone and makes another word.
_NUKTA = "\u093c"  # Hindi is written with it and without.
# Vowels that stand before their consonant, signs that stack the next one, and vowels that stand after it.
_LEADING, _STACKING, _FOLLOWING = "\u0e40-\u0e44\u0ec0-\u0ec4", "\u1039\u17d2", "\u0e30\u0e32\u0e45\u0eb0\u0eb2"

_ARTICLE = "(?:[وف]?(?:[بك]?ال|لل)(?=...))?(?:ال(?=..))*"
_ARABIC_BEFORE = "و ف ب ل ك وب ول".split()
_ARABIC_AFTER = "ه ها هم نا ي ك كم ات ون ين".split()
_HEBREW_BEFORE = "ה ו ב ל מ ש כ וה וב ול ומ וש מה שה שב של כש".split()
_SHORTEST_BARE = 3  # Letters, as in a root.


def folded(text: str) -> str:
    """In lower case, with each accent joined to its letter. macOS may keep them apart."""
    return unicodedata.normalize("NFC", text).lower()


def marks_for(text: str) -> str:
    """The combining marks, which `\\w` lacks, for a character class. Empty where the text can have none."""
    return _marks() if not text.isascii() and re.search(_MAY_BE_A_MARK, text) else ""


@lru_cache(maxsize=None)
def _marks() -> str:
    characters = (chr(code) for block in _BLOCKS_WITH_MARKS for code in block)
    return "".join(char for char in characters if unicodedata.category(char)[0] == "M")


def is_optional(char: str) -> bool:
    """An accent, or a vowel point of Arabic or Hebrew."""
    first, last = _SPELLING_MARKS
    return bool(unicodedata.combining(char)) and (char == _NUKTA or not first <= char <= last)


def cluster_terms(run: str) -> list[str]:
    """Each pair of clusters, which are consonants with their vowels and tones. One with a vowel may be a word."""
    clusters = re.findall(f"[{_LEADING}]?.(?:[{_STACKING}].|[{_marks()}{_FOLLOWING}])*", run)
    alone = [cluster for cluster in clusters if len(cluster) > 1 or len(clusters) == 1]
    return alone + [first + second for first, second in zip(clusters, clusters[1:])]


def without_article(word: str) -> str:
    """Arabic's, with the particles before it."""
    return re.sub(_ARTICLE, "", word, count=1) if _is_arabic(word) else word


def _is_arabic(word: str) -> bool:
    return "\u0621" <= word[:1] <= "\u06d3"


def joined_forms(term: str, known: bool) -> list[str]:
    """With a particle or pronoun put on or taken off. Those letters also begin and end words, so these are guesses."""
    if _is_arabic(term):
        before, after = _ARABIC_BEFORE, _ARABIC_AFTER
    elif "\u05d0" <= term[0] <= "\u05ea":
        before, after = _HEBREW_BEFORE, []
    else:
        return []
    longer = [start + term for start in before] + [term + end for end in after]
    shorter = [term[len(start) :] for start in before if term.startswith(start)]
    shorter += [term[: -len(end)] for end in after if term.endswith(end)]
    least = _SHORTEST_BARE + 1 if known else _SHORTEST_BARE
    return (longer if len(term) >= _SHORTEST_BARE else []) + [form for form in shorter if len(form) >= least]
