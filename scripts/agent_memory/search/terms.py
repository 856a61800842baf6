"""Text to search terms, and how rare each is. Notes and queries go through the same function, so they agree.

Stems come from Porter's second algorithm for English, and from common affixes for Russian, Hindi and Arabic.
The viewer's terms.js takes the same steps, and a test holds the two together.
"""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from itertools import chain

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

_IRREGULAR = {
    form: forms.split("/")[0]
    for forms in (
        "go/went/gone/goes make/made take/took/taken give/gave/given get/got/gotten buy/bought bring/brought "
        "think/thought teach/taught catch/caught find/found run/ran win/won begin/began/begun meet/met "
        "write/wrote/written drive/drove/driven ride/rode/ridden choose/chose/chosen break/broke/broken "
        "speak/spoke/spoken freeze/froze/frozen steal/stole/stolen wake/woke/woken eat/ate/eaten see/saw/seen "
        "fall/fell/fallen grow/grew/grown know/knew/known throw/threw/thrown fly/flew/flown draw/drew/drawn "
        "sing/sang/sung swim/swam drink/drank build/built rebuild/rebuilt send/sent spend/spent lend/lent "
        "keep/kept sleep/slept feel/felt lose/lost pay/paid say/said sell/sold tell/told hold/held lead/led "
        "hear/heard come/came become/became forget/forgot/forgotten hide/hid/hidden wear/wore/worn hang/hung "
        "stand/stood understand/understood fight/fought seek/sought feed/fed shoot/shot stick/stuck "
        "rewrite/rewrote/rewritten learn/learnt die/dying child/children person/people man/men woman/women "
        "foot/feet tooth/teeth mouse/mice wife/wives life/lives knife/knives index/indices analysis/analyses"
    ).split()
    for form in forms.split("/")[1:]
}
_VOWELS = "aeiouy"
_CONSONANTS = "bcdfghjklmnpqrstvwxz"
_SHORTEST_RUSSIAN_STEM = 3
_SHORTEN = {
    "ization": "ize", "isation": "ize", "ational": "ate", "fulness": "ful", "ousness": "ous", "iveness": "ive",
    "tional": "tion", "biliti": "ble", "lessli": "less", "entli": "ent", "ation": "ate", "alism": "al",
    "aliti": "al", "ousli": "ous", "iviti": "ive", "fulli": "ful", "enci": "ence", "anci": "ance",
    "abli": "able", "izer": "ize", "ator": "ate", "alli": "al", "logi": "log", "bli": "ble",
}  # fmt: skip
_SHORTEN_MORE = {"alize": "al", "icate": "ic", "iciti": "ic", "ical": "ic", "ness": "", "ful": ""}
_DROP = (
    "ement", "ance", "ence", "able", "ible", "ment", "ant", "ent", "ism", "ate", "iti", "ous", "ive", "ize",
    "ise", "ion", "al", "er", "ic",
)  # fmt: skip
_SHORTENED, _SHORTENED_MORE = tuple(_SHORTEN), tuple(_SHORTEN_MORE)
_RUSSIAN = tuple(
    "иями ился илась ились ами ями ого его ому ему ыми ими ать ять ить еть ает яет ают яют или али ила ала "
    "ало ило ием иеи иях ия ии ию ие ая яя ое ее ые ыи ои еи ую юю ом ем ам ям ах ях ых их ым им ов ев ал ил "
    "ет ит ут ют а я о е ы и у ю ь".split()
)
_HINDI_PLURALS = ("ों", "ें")
_SHORTEST_HINDI_PLURAL = 4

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


def tables() -> dict[str, object]:
    """For terms.js."""
    return {
        "stopWords": sorted(STOP_WORDS), "names": _NAMES, "irregular": _IRREGULAR, "shorten": _SHORTEN,
        "shortenMore": _SHORTEN_MORE, "drop": _DROP, "russian": _RUSSIAN, "hindi": _HINDI_PLURALS, "article": _ARTICLE,
        "before": _ARABIC_BEFORE + _HEBREW_BEFORE, "after": _ARABIC_AFTER, "amount": _AMOUNT, "unspaced": _UNSPACED,
        "plainLetters": {chr(code): letters for code, letters in _PLAIN_LETTERS.items()}, "longest": _MAX_TERM,
    }  # fmt: skip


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


def _is_optional(char: str) -> bool:
    """An accent, or a vowel point of Arabic or Hebrew."""
    first, last = _SPELLING_MARKS
    return bool(unicodedata.combining(char)) and (char == _NUKTA or not first <= char <= last)


def _cluster_terms(run: str) -> list[str]:
    """Each pair of clusters, which are consonants with their vowels and tones. One with a vowel may be a word."""
    clusters = re.findall(f"[{_LEADING}]?.(?:[{_STACKING}].|[{_marks()}{_FOLLOWING}])*", run)
    alone = [cluster for cluster in clusters if len(cluster) > 1 or len(clusters) == 1]
    return alone + [first + second for first, second in zip(clusters, clusters[1:])]


def _without_article(word: str) -> str:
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


def stem(word: str) -> str:
    """Takes a lower-case word without accents."""
    if word.isascii():
        word = _IRREGULAR.get(word, word)
        return _english(word) if len(word) > 2 and word.isalpha() and word != "news" else word
    for ending in _RUSSIAN:
        if word.endswith(ending) and len(word) - len(ending) >= _SHORTEST_RUSSIAN_STEM:
            return word[: -len(ending)]
    if word.endswith(_HINDI_PLURALS) and len(word) >= _SHORTEST_HINDI_PLURAL:
        return word[:-2]
    return _without_article(word)


def _english(word: str) -> str:
    """`first` and `second` are where Porter's regions R1 and R2 begin."""
    if word.startswith("gener"):
        first = len("gener")
    elif word.startswith("commun"):
        first = len("commun")
    else:
        first = _region(word, 0)
    word = _strip_inflection(word, first)
    if word[-1] == "y" and len(word) > 2 and word[-2] not in _VOWELS:
        word = word[:-1] + "i"
    if len(word) <= first:
        return word
    if word.endswith(_SHORTENED):
        word = _replace(word, _SHORTEN, first)
    elif word.endswith("li") and len(word) - 2 >= first and word[-3] in "cdeghkmnrt":
        word = word[:-2]
    if word.endswith(_SHORTENED_MORE):
        word = _replace(word, _SHORTEN_MORE, first)
    return _drop_ending(word, first)


def _drop_ending(word: str, first: int) -> str:
    second = _region(word, first)
    if word.endswith(_DROP):
        ending = next(end for end in _DROP if word.endswith(end))
        base = word[: -len(ending)]
        if len(base) >= second and (ending != "ion" or base[-1] in "st"):
            word = base
    last = len(word) - 1
    if word[-1] == "e" and (last >= second or (last >= first and not _ends_short(word[:-1]))):
        return word[:-1]
    return word[:-1] if word.endswith("ll") and last >= second else word


def _region(word: str, start: int) -> int:
    """Where the part after the next vowel and consonant begins."""
    for at in range(start + 1, len(word)):
        if word[at - 1] in _VOWELS and word[at] not in "aeiou":
            return at + 1
    return len(word)


def _strip_inflection(word: str, first: int) -> str:
    if word.endswith("sses"):
        word = word[:-2]
    elif word.endswith(("ied", "ies")):
        word = word[:-2] if len(word) > len("ties") else word[:-1]  # Cries to cri, but ties to tie.
    elif word[-1] == "s" and word[-2] not in "su" and word[:-2].strip(_CONSONANTS):
        word = word[:-1]
    if word.endswith("eed"):
        return word[:-1] if len(word) - len("eed") >= first else word
    if word.endswith("ed"):
        base = word[:-2]
    elif word.endswith("ing"):
        base = word[:-3]
    else:
        return word
    if not base.strip(_CONSONANTS):
        return word
    if base.endswith(("at", "bl", "iz")) or (len(base) <= first and _ends_short(base)):
        return base + "e"
    doubled = len(base) > len("add") and base[-1] == base[-2] and base[-1] in "bdfgmnprt"  # Hopp to hop; add stays.
    return base[:-1] if doubled else base


def _ends_short(word: str) -> bool:
    if len(word) < 2 or word[-1] in _VOWELS or word[-2] not in _VOWELS:
        return False
    return len(word) == 2 or (word[-3] not in _VOWELS and word[-1] not in "wx")


def _replace(word: str, table: dict[str, str], region: int) -> str:
    ending = next(end for end in table if word.endswith(end))
    return word[: -len(ending)] + table[ending] if len(word) - len(ending) >= region else word


def words(text: str) -> list[str]:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("\u2019", "'")
        text = re.sub(_INVISIBLE, "", text)
    return _word_pattern(marks_for(text)).findall(text)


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
    for at, run in enumerate(re.split(f"([{CLUSTERED}]+)", word)):
        found += _cluster_terms(run) if at % 2 else _character_terms(run)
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
    return "".join(char for char in letters if not _is_optional(char))
