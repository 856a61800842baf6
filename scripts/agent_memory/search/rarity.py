"""How much a term says, from 0 for the commonest words of English to 10 for one that the table lacks.

The table has a line for each first byte of a stem. `tests/make_rarity_table.py` makes it, and credits the sources.
"""

from __future__ import annotations

import os
from functools import lru_cache
from math import exp, log

from .terms import is_unspaced

TABLE = os.path.join(os.path.dirname(__file__), "rarity.txt")
UNKNOWN = 10.0
_COMMONEST = 4  # A term that is one in e to this power says nothing.
_NUMBER = 4.0
_CHARACTER, _PAIR = 0.5, 3.0  # Without spaces, a word of two characters gives two terms of one, and about two pairs.
_LONGEST_PLAIN_NUMBER = 2  # Digits. A longer one is a port, a code or an id.
_TRUST = 20_000  # Terms. In a store of this size, its own usage counts as much as the language's.
_CACHED_TERMS = 10_000


def of_share(share: float) -> float:
    """Given the share of all terms that are this one."""
    return min(UNKNOWN, max(0.0, -log(share) - _COMMONEST))


@lru_cache(maxsize=None)
def _table() -> dict[bytes, bytes]:
    with open(TABLE, "rb") as file:
        return {line[1:2]: line for line in file}


@lru_cache(maxsize=_CACHED_TERMS)
def in_language(term: str) -> float:
    if term.isdigit() and len(term) <= _LONGEST_PLAIN_NUMBER:
        return _NUMBER
    if is_unspaced(term[0]):
        return _CHARACTER if len(term) == 1 else _PAIR
    key = f" {term}:".encode("utf-8", "replace")
    line = _table().get(key[1:2], b"")
    at = line.find(key)  # A prompt has few terms, so this beats making a dict of them all.
    return UNKNOWN if at < 0 else float(line[at + len(key) : line.find(b" ", at + 1)])


def in_store(term: str, uses: int, all_terms: int) -> float:
    """A project's everyday words say little in it, and so do those of a language that the table does not know."""
    usual = in_language(term)
    return min(usual, of_share((uses + _TRUST * exp(-usual - _COMMONEST)) / (all_terms + _TRUST)))


def likeness(one: set[str], other: set[str]) -> float:
    """The share of the shorter text's terms, by their rarity, that the other has. Numbers are what changes."""
    shorter = min(one, other, key=len)
    words = sorted(term for term in shorter if not term[0].isdigit())
    shared = [term for term in words if term in one and term in other]
    if not shared or len(shared) < min(2, len(words)):
        return 0.0
    return sum(map(in_language, shared)) / (sum(map(in_language, words)) or 1.0)
