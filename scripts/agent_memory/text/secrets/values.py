"""Where a value starts and ends, and whether a bare one is code."""

from __future__ import annotations

import re

from ...value import value

_OPENING = r"""(?:[bruBRLNE@]|u8|<<)?(\\{0,7}(?:"{3}|'{3}|["'`“‘「«]))|(\*\*)(?=\w)"""
_CLOSING = {"“": "”", "‘": "’", "「": "」", "«": "»"}
_BARE = r"[!#-&(-_a-~¡-ÿА-я…]*"  # Up to a space, a quote or a script without spaces.
_NEXT_FIELD = (  # Of a query, a connection string or a call.
    r"[;&,][A-Za-z_][\w .-]{0,30}[=:]|</|\]\]>|\\[nr]"
)
_BRACKETS = {")": "(", "]": "[", "}": "{"}
_ONLY_CODE = r"(?:%r|qr)[/{]|/[(^\[\\]|!?\d+[)}\]]+[,;]|\d+[<>][a-z]+\."  # A pattern, or a number in minified code.
_START_OF_CODE = rf"\W{{0,2}}\w*[a-z]{{2}}\w*[.(\[]|[a-z]\.[a-z]{{3}}|[(\[{{]|{_ONLY_CODE}"
_CODE = (
    r"[-+!~&*@:$]{0,2}[A-Za-z_]\w{0,30}(?:(?:\??\.|::|->)[$#]?[A-Za-z_]+\d{0,3}[A-Za-z_]*)+(?:$|[-+*/|&?!,;:)}(\[<{])"
    r"|[-+!~&*@:$]{0,2}[A-Za-z_]+(?:\d{1,5}(?:[A-Z_][A-Za-z_]{2,})?)?!?(?:[(\[<{]|\|\||&&)[^@#%^]*$"  # f(x), List<T>
    r"|&?[(\[{<\\+][^@#%^]*$|[&*!@:][A-Za-z_]+\d?$|\d+[*+/-]<?[a-z]+$"
    rf"|{_ONLY_CODE}"
)
_JUDGED = 200  # Characters of a bare value.
_MOST_SIGNS = 8  # With more it is a chain of assignments, each of which is read by itself.
_LONGEST_FIELD = 32
_LONGEST_QUOTED = 8000


@value
class Value:
    start: int
    end: int
    quoted: bool


def at(text: str, position: int) -> Value:
    """A bare value is cut short, so that reading many stays cheap. `whole` gives the rest."""
    if opening := re.compile(_OPENING).match(text, position):
        position = opening.end()
        quote = opening[1] or opening[2]
        closing = re.compile(r"\n|(?<!\\)" + re.escape(_CLOSING.get(quote, quote)))
        end = closing.search(text, position, position + _LONGEST_QUOTED)
        if end and end[0] != "\n":
            return Value(position, end.start(), True)
    ahead = text[position : position + _JUDGED]
    bare = ahead[: _bare_end(ahead, 0)]
    if field := re.search(_NEXT_FIELD, ahead[: len(bare) + _LONGEST_FIELD]):
        bare = bare[: field.start()]
    if bare.count("=") + bare.count(":") > _MOST_SIGNS:
        return Value(position, position, False)
    return Value(position, position + len(bare if len(bare) == _JUDGED else _without_punctuation(bare)), False)


def whole(text: str, found: Value) -> tuple[int, int]:
    cut_short = not found.quoted and found.end - found.start == _JUDGED
    return found.start, _bare_end(text, found.end) if cut_short else found.end


def is_code(bare: str, opaque: bool) -> bool:
    """A member, a call, a subscript, a type or arithmetic. Random text can pass for one, unless it starts as one."""
    return bool(re.match(_CODE, bare)) and (not opaque or bool(re.match(_START_OF_CODE, bare)))


def _bare_end(text: str, position: int) -> int:
    bare = re.compile(_BARE).match(text, position)
    return bare.end() if bare else position


def _without_punctuation(bare: str) -> str:
    """That of the sentence or the brackets around it."""
    if bare.endswith("..."):
        return bare
    bare = bare.rstrip(".,;:\\")
    while (last := bare[-1:]) in _BRACKETS and bare.count(last) > bare.count(_BRACKETS[last]):
        bare = bare[:-1].rstrip(".,;:")
    return bare
