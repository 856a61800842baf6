"""How much a value looks like a secret, whatever it is given to."""

from __future__ import annotations

import re

MASK = "[redacted]"

NOTHING = 0  # A placeholder, reference, path, message or small number.
WORD = 1  # swordfish
ODD = 2  # hunter2
OPAQUE = 3  # Random, but ids and digests look the same.
RANDOM = 4  # Random, long and in both cases.

_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+"
_REFERENCE = (
    r"\$[{(]|\{\{|[#%]\{|<[%?]|\{[\w.\[\]]*\}|%\(|^%[\w.]+%?$|%(?:[0-9]\$)?[sqv]\b|^[<\[(].*[>\])]$|^(?:__|@).*(?:__|@)$"
    r"|^\$(?:[A-Z0-9_]+|[A-Za-z_:]+[0-9]?)(?:$|[-.:/\[$ ])"
)
_BLANKED = (
    r"(?i)x{4}|\bxxx\b|\*\*\*|••|^.{0,16}(?:\.\.\.|…)"
    r"|(?:\b|_)(?:your(?![0-9])|redacted|placeholder)|(?:\b|_)here$"
)
_PLACE = (  # A URL, path, file, mailbox or port.
    r"^(?:[a-z][a-z0-9+]*://|arn:|[~.]{1,2}[/\\]|[A-Z]:[/\\]|/[A-Za-z][a-z]{2,}/)"
    r"|^[\w.+-]*[/\\@][\w./\\-]*[a-z0-9]\.[a-z]{2,4}$|^[\w.-]+\.[a-z]+:[0-9]+$"
    r"|^[\w./\\-]+\.(?:pem|key|crt|der|p8|p12|pfx|jks|gpg|asc|txt|json|ya?ml|toml|ini|conf|env|md|py|[jt]s|sh)$"
)
_TERM = (  # Their digits are no sign of a password.
    r"(?i)(?<![a-z0-9])(?:sha|md|aes|rsa|[hre]s|ed|argon|pbkdf|pkcs|oauth|utf|base|u?int|float|ipv|tlsv?|[uifvxp])"
    r"[-_]?(?:[1-5]|8|1[26]|32|64|128|256|384|512|509|2048|4096|25519)(?:id)?(?![0-9]|(?-i:[a-z]))"
    r"|^(?-i:[A-Z]+)-[0-9]+$"  # A ticket.
)
_QUANTITY = (
    r"(?i)[-+~#v]?(?:0x[0-9a-f_]{1,8}|[0-9][0-9_.,:/T-]*)"
    r"(?:[-+][a-z]{1,9}|[a-z]{1,2}|[kmg]ib|%|(?:bit|byte|char|digit|sec|min|hour|day|token)s?)?"
)
_ESCAPE = r"\\(?:x[0-9A-Fa-f]{2}|[uU][0-9A-Fa-f]{4,8})"
_NO_VALUE = frozenset(
    """true false none null nil nullptr undefined yes no on off empty unset set missing required optional default
    str string text bytes int bool boolean any object char varchar value data input arg args self this
    hidden masked config settings password passwd pass pwd token key dir foo bar baz changeme todo tbd n/a example dummy
    unknown same unchanged ok valid invalid expired correct incorrect wrong enabled disabled
    rotated reset changed updated include omit inherit auto env prompt await new not""".split()
)
_SHORTEST_WORD, _SHORTEST_NUMBER, _SHORTEST_ODD, _SHORTEST_OPAQUE, _SHORTEST_RANDOM = 3, 4, 6, 12, 20
_FEWEST_SWITCHES = 3
_MOST_PARTS = 4
_MOST_ESCAPES = 7  # With more, it is the bytes of a key.
_LETTERS_PER_VOWEL = 5
_JUDGED = 200  # Characters.


def words_of(name: str) -> list[str]:
    """`APIKey_2` has api, key and 2."""
    return [piece.lower() for piece in re.findall(_PIECE, name)]


def grade(value: str) -> int:
    value = value[:_JUDGED]
    if 0 < value.count("\\") <= _MOST_ESCAPES:
        value = re.sub(_ESCAPE, "", value)
    if len(value) < _SHORTEST_WORD or value.lower().rstrip("!?") in _NO_VALUE or MASK in value:
        return NOTHING
    if value.isdecimal():
        return ODD if len(value) >= _SHORTEST_ODD else WORD if len(value) >= _SHORTEST_NUMBER else NOTHING
    if re.search(_PLACE, value):
        return NOTHING
    if " " not in value and is_opaque(value) and not value.startswith(("${", "$(", "{{", "<")):
        both_cases = re.search("[a-z][A-Z0-9]*[A-Z].*[a-z][A-Z0-9]*[A-Z]", value)
        return RANDOM if both_cases and len(value) >= _SHORTEST_RANDOM else OPAQUE
    if re.search(_REFERENCE, value) or re.search(_BLANKED, value) or re.fullmatch(_QUANTITY, value):
        return NOTHING
    if " " in value:
        return WORD if _is_phrase(value) else NOTHING
    if re.fullmatch(r"(?:[\w.-]*/[\w.-]+){2,}/?|/[\w.-]+|[\W_]+|--?[a-z-]+", value):  # A path, signs or a flag.
        return NOTHING
    return ODD if _is_odd(value) else WORD if value.isascii() else NOTHING


def has_a_word_of_code(identifier: str) -> bool:
    """As SecretStr, user_input and env.DB do."""
    return not _NO_VALUE.isdisjoint(words_of(identifier))


def is_opaque(value: str) -> bool:
    """Random as a whole, or after a readable prefix."""
    runs = re.findall(r"[A-Za-z0-9!@#$%^&*]+", value[:_JUDGED])
    if not value.isascii():
        return False
    return _is_random(runs) or (1 < len(runs) <= _MOST_PARTS and _is_random([max(runs, key=len)]))


def _is_random(runs: list[str]) -> bool:
    """It keeps switching between cases, digits and symbols, and little of it can be pronounced."""
    length = sum(map(len, runs))
    if length < _SHORTEST_OPAQUE:
        return False
    pieces = words_of(" ".join(runs))
    if len(pieces) - len(runs) < max(_FEWEST_SWITCHES, len(runs)):
        return False
    return sum(map(len, filter(_is_pronounceable, pieces))) * 2 <= length


def _is_pronounceable(piece: str) -> bool:
    vowels = sum(map(piece.count, "aeiou")) + piece.endswith("y")
    return _SHORTEST_WORD <= len(piece) <= vowels * _LETTERS_PER_VOWEL and not re.search("[jqxz].*[jqxz]|q[^u]", piece)


def _is_odd(value: str) -> bool:
    """Letters with digits, with the symbols that password rules ask for, or too many for a word."""
    if re.fullmatch("[a-z]{16,}", value) and re.search("[^aeiouy]{5}", value):
        return True
    if len(value) < _SHORTEST_ODD or not re.search("[A-Za-zА-я]", value):
        return False
    return bool(re.search(r"[0-9]|[A-Za-z][!@#$%^&*]+[A-Za-z]|^[A-Z].*[!#$*]$", re.sub(_TERM, "", value)))


def _is_phrase(value: str) -> bool:
    """A passphrase, as against a message, a label or the code between two strings."""
    if not re.fullmatch(r"[A-Za-z0-9][\w !@#$%&*'-]*[\w!#$*]", value, re.ASCII):
        return False
    return value.islower() or value.istitle() or any(map(_is_odd, value.split()))
