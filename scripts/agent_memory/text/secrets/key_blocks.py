"""Private keys in PEM or PGP armour. A header with no key after it is only being talked about."""

from __future__ import annotations

import re

from ...value import TYPE_CHECKING
from .literals import is_opaque

if TYPE_CHECKING:
    from typing import Iterator

_ARMOUR = r"-----%s [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
_LINE_OF_ITS_OWN = (
    r"""(?:[ \t]*(?:\r?\n|\\+n)[ \t>]*(?![xX]+\b)[A-Za-z0-9+/=]+"""
    r"""(?=[ \t]*(?:\r?\n|\\|$)|\.\.\.|["'])| \S+ (?=-----END))"""
)
_BASE64 = r"[A-Za-z0-9+/=]{20,}"
_REACH = 200  # Between two lines of a key there may be headers, quotes, line numbers or a log's prefix.


def find(text: str) -> Iterator[tuple[int, int]]:
    end = 0
    while header := re.compile(_ARMOUR % "BEGIN").search(text, end):
        end = header.end()
        while further := _more_key(text, end):
            end = further
        if end > header.end():
            footer = re.compile(_ARMOUR % "END").search(text, end, end + _REACH)
            end = footer.end() if footer else end
            yield header.start(), end


def _more_key(text: str, position: int) -> int | None:
    """Where the key's next line ends."""
    if line := re.compile(_LINE_OF_ITS_OWN).match(text, position):
        return line.end()
    ahead = text[position : position + _REACH].partition("-----")[0]
    for run in re.finditer(_BASE64, ahead):
        if not run[0].islower() and is_opaque(run[0]):  # A commit's hash is in lower case.
            return position + run.end()
    return None
