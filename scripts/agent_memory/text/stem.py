"""Word forms to one stem: Porter's second algorithm for English, and common affixes for Russian, Hindi and Arabic."""

from __future__ import annotations

from .scripts import without_article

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
    return without_article(word)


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
