"""Text to search terms. Notes and queries go through the same function, so they always agree."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from itertools import chain

from . import scripts
from .stem import stem

STOP_WORDS = frozenset(
    """a about above after again against all also am an and any are aren as at be because been before being
    below between both but by can cannot could couldn d did didn do does doesn doing don down during each either
    else ever few for from further had hadn has hasn have haven having he her here hers herself him himself his
    how i if in into is isn it its itself just ll m many may me might more most much must my myself no nor not
    now of off on once only or other our ours ourselves out over own please re s same shall she should shouldn so
    some such t than that the their theirs them themselves then there these they this those through to too under
    until up us ve very was wasn we were weren what when where whether which while who whom whose why will with
    would wouldn yet you your yours yourself
    а без бы был была были было в во вот вы да для до его ее если же за и из или их к как когда ли мы на не нет
    но о об он она они от по почему при с со так то ты у уже что это я
    的 了 是 在 和 与 吗 呢 吧 啊 我 你 他 她 它 们 这 那 么 什 哪 怎
    什么 怎么 我们 你们 哪些 哪个 一下 如何 为什 是什""".split()
)
# Stems of words that frame a question and say little about its subject.
FRAMING = frozenset(
    """mention say tell talk discuss rememb remind recal think wonder know want like need tri get go make use
    give take let help suggest recommend advic tip idea someth anyth thing one kind type sort total number
    differ sure realli actual current recent usual previous earlier convers chat happen ago""".split()
)
EXTRA_TOKEN_CHARACTERS = "._+#"  # These can be part of a term.
_NAMES = ("Will", "May", "Don", "IT", "US", "WHO")  # No stop words when written so.
_MAX_TERM = 64
_CACHED_WORDS = 100_000
_INVISIBLE = "[\xad\u200d\u0640]"  # A soft hyphen, a joiner, and the stroke that stretches an Arabic word.
_PLAIN_LETTERS = {0xF8: "o", 0x111: "d", 0x142: "l", 0xE6: "ae", 0x153: "oe", 0x131: "i", 0xF0: "d"}
_PLAIN_LETTERS.update(zip(map(ord, "ٱةىیک"), "اهييك"))
# Scripts written without spaces, or with endings attached: the clustered ones, kana, Han and Hangul.
_UNSPACED = (
    (0xE00, 0xEFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0x30FF), (0x3400, 0x9FFF), (0xAC00, 0xD7A3),
    (0x20000, 0x323AF),
)  # fmt: skip
_AMOUNT = r"(\d+(?:\.\d+)?)(?:[mnu]?s|min|[hdkmx]|[kmgt]i?b|px|st|nd|rd|th)"


def words(text: str) -> list[str]:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("\u2019", "'")
        text = re.sub(_INVISIBLE, "", text)
    return _word_pattern(scripts.marks_for(text)).findall(text)


@lru_cache(maxsize=None)
def _word_pattern(marks: str) -> re.Pattern[str]:
    run = rf"\w[\w{marks}]*" if marks else r"\w+"
    return re.compile(rf"{run}(?:[.']{run})*(?:\+\+|#(?!\w))?")


def terms(text: str) -> list[str]:
    """In the order of the text, repeats included."""
    return list(chain.from_iterable(map(terms_of_word, words(text))))


def is_unspaced(char: str) -> bool:
    return char >= "\u0e00" and any(low <= ord(char) <= high for low, high in _UNSPACED)


@lru_cache(maxsize=_CACHED_WORDS)
def terms_of_word(word: str) -> tuple[str, ...]:
    if word.isascii() or not any(map(is_unspaced, word)):
        return _spaced_terms(word)
    found: list[str] = []
    for at, run in enumerate(re.split(f"([{scripts.CLUSTERED}]+)", word)):
        found += scripts.cluster_terms(run) if at % 2 else _character_terms(run)
    return tuple(found)


def _character_terms(word: str) -> tuple[str, ...]:
    found: list[str] = []
    start = 0
    for at, char in enumerate(word):
        if is_unspaced(char):
            if start < at:
                found += _spaced_terms(word[start:at])
            elif at:  # The character before is unspaced too, and the pair may be a word.
                found.append(word[at - 1 : at + 1])
            found.append(char)
            start = at + 1
    return (*(term for term in found if term not in STOP_WORDS), *_spaced_terms(word[start:]))


def _spaced_terms(word: str) -> tuple[str, ...]:
    whole = _fold(word)
    if whole.isalpha() and (word[1:].islower() or word.isupper() or len(word) == 1):
        if (whole in STOP_WORDS and word not in _NAMES) or len(whole) > _MAX_TERM:
            return ()
        return (stem(whole),)
    if "'" in whole:
        parts = [] if whole.endswith("n't") else word.split("'")
        return tuple(term for part in parts for term in _spaced_terms(part))
    whole = whole.strip("._")
    if re.fullmatch(r"v?\d+(?:\.\d+)+", whole[:_MAX_TERM]):  # 3.2.1 is found by 3.2, but not by 3.
        version = whole[:_MAX_TERM].lstrip("v")
        major_minor = ".".join(version.split(".")[:2])
        return (version,) if version == major_minor else (version, major_minor)
    if whole[:1].isdigit() and (amount := re.fullmatch(_AMOUNT, whole[:_MAX_TERM])):
        return (amount[1],) if amount[0] == amount[1] + "s" else (amount[0], amount[1])  # 504s is only a plural.
    if whole[-2:-1].isdigit() and word.endswith("s") and word[:-1].isupper():  # EC2s, but not k8s.
        return _spaced_terms(word[:-1])
    humps = re.split(r"[._]+|(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", word)
    pieces = [stem(part) for part in map(_fold, humps) if part and part not in STOP_WORDS]
    found = [stem(whole), *pieces] if len(humps) > 1 else pieces
    return tuple(dict.fromkeys(term for term in found if 0 < len(term) <= _MAX_TERM))


def _fold(word: str) -> str:
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFD", word.casefold().translate(_PLAIN_LETTERS))
    return "".join(char for char in letters if not scripts.is_optional(char))
