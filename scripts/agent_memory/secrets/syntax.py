"""The ways in which code, configuration and prose give a value to a name, and where that value ends.

The less the name and the syntax say, the more the value must look like a secret: its grade has to reach
the sum of the name's kind and the syntax's doubt.
"""

from __future__ import annotations

import re

from ..value import value
from .names import KEY, ODD, OPAQUE, PASSWORD, RANDOM, TOKEN, WORD, Name, grade, has_a_word_of_code, words_of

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

_VARIABLE = 0  # NAME=value, where nothing is code.
_ASSIGNED = 1
_MENTIONED = 2

_CLOSE = r"""[\\"'`\]*]{0,9}"""  # What is left of the quotes, subscript or emphasis around a name.
_FIELD = (  # <password>, and a name and a value that are two fields of one thing.
    r""""?(?: [\w:]{1,20}="[^"]{0,60}"){0,3}>(?:<!\[CDATA\[)?(?=[^<\n]{1,999}(?:</|\]\]>))"""
    rf"|{_CLOSE}(?:[,;{{\s]|\\n){{1,40}}(?:type {{1,20}}= string\s{{1,40}})?"
    rf"{_CLOSE}(?:\w{{0,9}}[vV]alue|default){_CLOSE} {{0,20}}[:=] ?"
    r"|</\w{1,9}>\s{0,40}<(?:value|string)>"
)
_TYPE = r"(?:\??: ?[&\w][\w&'<>\[\]|?. ]{0,30}?| (?:As )?[sS]tring|\[\w{0,20}\]| \{ get;[ \w;]{0,20}\})(?= {0,40}=)"
_NEXT_LINE = r"[|>(\\]?-?\n[ \t]{1,40}(?![\w-]{1,60}:\s)|\n\n?```\w{0,9}\n(?=\S{1,999}\n```)"
_ASSIGNMENT = (
    rf"{_CLOSE}(?:{_TYPE})?[ \t]{{0,60}}(?P<sign>=>|[:?]?=(?![=~])|<-|:-|:(?!:)|：)"
    rf"(?:\*\*(?= ))?[ \t]{{0,60}}(?P<wrapped>{_NEXT_LINE})?"
)
_CODE_BEFORE_A_LITERAL = (  # Secret("..."), and env.X || "...".
    r"""(?:new )?[\w.:\[\]-]{1,40}(?:\(| (?=["']))|\[|\S{1,80} (?P<fallback>\|\||\?\?|\?:|or) """
)
_MENTION = (  # An argument, a comparison, a table's cell, a sentence, or just the next word.
    rf"{_CLOSE}(?:[(,] ?(?=(?:\w|<<)?\\?[\"'])| ?[!=]==? ?| {{0,40}}\| {{1,40}}| ?(?:是|为|は|는|—|→|->| -)[:：]? ?"
    r"|(?: (?:for|of|on|to|in|from|I|we|you|от|для|für|de)(?: [^\s:=]{1,40}){1,5}?| \([^()\n]{1,40}\))?"
    r"(?:(?: (?:is|are|was|now|to|be|been|has|should|will|still|set|changed|reset|ist|es|est)){1,4}:?|'s|:) "
    r"|[ \t]{1,40}|(?<![ -~]))"
)
_SETTING = (  # Mentions that can only be setting it: setPassword(, define("PASSWORD", ENV PASSWORD and --password.
    r"""(?:\b(?:set|with)\w*\(|(?:[sS]et\w*|put|define|env|environ\.get|ENV\.fetch)\(["'][\w.-]+["'], ?"""
    r"""|\b[A-Z_]+ |--[\w-]+ |password is (?=["“])|key(?: for .*)?(?: is|:) ).$"""
)
_EVERYDAY = ("secret", "token")  # "Remember this secret: ..." is conversation.
_SCHEMES = ("bearer ", "basic ", "token ", "bot ", "apikey ")
_UNBROKEN = r"(?<![\w+/.=-])[A-Za-z0-9][\w+/-]{19,}"
_MOST_WORDS = 4  # Of a secret that is spelt like an identifier.
_NEARBY = 60
_LOOK_BEHIND, _LOOK_AHEAD = 40, 120


@value
class Value:
    start: int
    end: int
    quoted: bool


def _value_at(text: str, position: int) -> Value:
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


def _whole_value(text: str, found: Value) -> tuple[int, int]:
    cut_short = not found.quoted and found.end - found.start == _JUDGED
    return found.start, _bare_end(text, found.end) if cut_short else found.end


def _is_code(bare: str, opaque: bool) -> bool:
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


def values_of(text: str, names: list[Name]) -> list[tuple[int, int]]:
    spans = []
    done = 0
    for name in names:
        if name.start >= done and (span := _value_of(text, name)):
            spans.append(span)
            done = span[1]
    return spans


def _value_of(text: str, name: Name) -> tuple[int, int] | None:
    before = text[max(0, name.start - _LOOK_BEHIND) : name.start].rpartition("\n")[2]
    ahead = text[name.end : name.end + _LOOK_AHEAD]
    if ("alue" in ahead or "default" in ahead or ">" in ahead) and (field := re.compile(_FIELD).match(text, name.end)):
        return _secret_at(text, field.end(), name, _ASSIGNED, bare_word=True)
    found = None
    if given := re.compile(_ASSIGNMENT).match(text, name.end):
        found = _assigned(text, name, before, given)
    elif given := re.compile(_MENTION).match(text, name.end):
        sets = re.search(_SETTING, before + text[name.start : given.end() + 1])
        found = _secret_at(text, given.end(), name, _ASSIGNED if sets else _MENTIONED)
    return found or _nearby(text, name, ahead)


def _assigned(text: str, name: Name, before: str, given: re.Match[str]) -> tuple[int, int] | None:
    value = _value_at(text, given.end())
    end = value.end
    after = text[end : end + _LOOK_BEHIND].partition("\n")[0].strip()
    in_code = bool(re.search(r"\w\(|\{", before))
    if given[0] == "=" and name.spelling.isupper():
        doubt, bare_word = _VARIABLE, True
    elif given[0] == "=":  # A flag, a query or a connection string, unless it is a keyword argument.
        doubt, bare_word = _ASSIGNED, not in_code and after != "," and not after.endswith((")", "),", ");"))
    elif given[0].strip() == ":" and name.spelling in _EVERYDAY and re.search(r"[a-z] $", before):
        doubt, bare_word = _MENTIONED, False
    else:  # Configuration has nothing else on the line.
        member = "." in name.spelling and before.isspace()  # Indented, unlike a line of a properties file.
        alone = not in_code if given["sign"] in (":", "：") else not before.strip(" \t-*>#") and not member
        doubt, bare_word = _ASSIGNED, alone and (after in ("", ".") or after[0] == "#") and not given["wrapped"]
    if doubt != _VARIABLE and _may_be_a_variable(text[value.start : end]):
        spaced = given["sign"] == "=" and given[0] != "="
        bare_word = bare_word and not spaced and not has_a_word_of_code(text[value.start : end])
    if found := _secret_at(text, given.end(), name, doubt, bare_word):
        return found
    code = re.compile(_CODE_BEFORE_A_LITERAL).match(text, given.end())
    if code and _value_at(text, code.end()).quoted:
        return _secret_at(text, code.end(), name, _ASSIGNED, least=WORD if code["fallback"] else ODD)
    return None


def _secret_at(
    text: str, position: int, name: Name, doubt: int, bare_word: bool = False, least: int = WORD
) -> tuple[int, int] | None:
    """`bare_word` says that a word without quotes is no variable, type or start of a sentence here."""
    value = _value_at(text, position)
    if text[value.start : value.start + _LOOK_BEHIND].lower().startswith(_SCHEMES):
        value = _value_at(text, text.index(" ", value.start) + 1)
    written = text[value.start : value.end]
    kind = max(name.kind, TOKEN) if doubt == _MENTIONED and name.spelling.lower() in _EVERYDAY else name.kind
    if value.quoted and name.qualified and doubt == _ASSIGNED:
        kind = PASSWORD
    if not value.quoted and not (bare_word and value.start == position):
        long_identifier = kind != PASSWORD and _may_be_a_variable(written) and len(words_of(written)) > _MOST_WORDS
        least = OPAQUE if long_identifier else ODD
    least = max(least, kind + doubt)
    if kind != PASSWORD and written.isdecimal():
        return None
    strength = grade(written)
    if strength < least or (strength < OPAQUE and _is_label(written, name)):
        return None
    dotted_words = doubt == _VARIABLE and re.fullmatch("[a-z0-9.]+", written) and not has_a_word_of_code(written)
    if value.quoted or dotted_words or not _is_code(written, strength >= OPAQUE):
        return _whole_value(text, value)
    return None


def _may_be_a_variable(written: str) -> bool:
    return written.isidentifier() and bool(re.search(r"_|[a-z][A-Z]", written))


def _is_label(written: str, name: Name) -> bool:
    """It speaks of the secret: "Enter a password", "db.password", DB_PASSWORD, password2."""
    words = words_of(written)
    if len(words) > 2 and words[-1] == name.word and written.isidentifier():
        return True
    if re.fullmatch("[A-Z][A-Z0-9]*(?:_[A-Z]+)+", written):
        return True
    if re.search(r"[0-9]{2}|[0-9][A-Za-z]|[!@#$%^&*]", written):
        return False
    if "-" in written:  # A field or a header, unless it is long enough for a passphrase.
        return words[-1:] == [name.word] and (len(words) == 2 or words[0] == "x")
    return name.word in words


def _nearby(text: str, name: Name, ahead: str) -> tuple[int, int] | None:
    """Whatever the syntax, a long random string in the same clause as a firm name is its value."""
    found = None if name.kind == KEY else re.search(_UNBROKEN, ahead)
    if not found or not 0 < found.start() <= _NEARBY or re.search(r"[\n,;{}\[]|\. ", ahead[: found.start()]):
        return None
    value = _value_at(text, name.end + found.start())
    written = text[value.start : value.end]
    return _whole_value(text, value) if grade(written) == RANDOM and not _is_code(written, True) else None
