"""The names of secrets and how firmly each says that its value is one, and how much a value looks like a secret."""

from __future__ import annotations

import re
from functools import lru_cache

from ..value import value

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

PASSWORD = 0  # A person may have chosen it, so any word will do.
TOKEN = 1  # A secret, or at least often one.
KEY = 2  # More often something else.

_KINDS = {
    **dict.fromkeys("password passwd passphrase passcode pwd pw passwort kennwort senha secret".split(), PASSWORD),
    **dict.fromkeys("pass psk token credential credentials creds".split(), TOKEN),
    **dict.fromkeys("key keys tokens secrets auth authorization oauth bearer jwt hmac pat salt pepper".split(), KEY),
}
_CUES = "pass pw psk secret token key cred auth bearer jwt hmac _pat salt pepper kennwort senha".split()
_FOREIGN = {
    **dict.fromkeys("密码 密碼 密钥 秘钥 口令 пароль パスワード 비밀번호 contraseña şifre hasło".split(), PASSWORD),
    **dict.fromkeys("令牌 токен トークン".split(), TOKEN),
    "ключ": KEY,
}
_OF_A_KEY = "api access secret private priv signing encryption master license account shared subscription auth app"
_OF_A_TOKEN = "api access auth refresh bearer bot secret private github gitlab slack"
_OF_A_PASSWORD = "db admin root user smtp mail ssh ftp mysql pg redis store key require default bind wifi auth master"
_FIRMER = {  # The words before that leave less doubt: api_key, db_pass.
    **dict.fromkeys(("key", "keys"), frozenset(_OF_A_KEY.split())),
    "token": frozenset(_OF_A_TOKEN.split()),
    **dict.fromkeys(("pass", "pwd", "pw", "auth"), frozenset(_OF_A_PASSWORD.split())),
}
_NOT_SECRET = frozenset(  # The word before: public_key, next_page_token, and our logs' Est. tokens.
    """public pub publishable site host cache primary foreign sort partition row object s idempotency dedup
    routing project issue page next continuation cancel sync max min num est.""".split()
)
_SAME_SECRET = frozenset(  # The words after: API_KEY_STAGE.
    """prod production stage staging dev test qa live local old new admin root
    value string str data hex b base plain raw v""".split()
)
_ABOUT_A_SECRET = (  # How a word after starts: token_count and PASSWORD_FILE describe a secret and hold none.
    "count", "len", "file", "path", "dir", "url", "uri", "ttl", "expir", "name", "type", "limit", "id", "ref", "arn",
    "budget", "reset", "polic", "age", "time", "size", "usage", "endpoint", "header", "hash", "algo", "hint", "field",
    "label", "prefix", "pattern", "regex", "version", "fingerprint", "digest", "sha", "address", "method", "user",
)  # fmt: skip
_IN_A_NAME = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
_LONGEST = 60  # Characters on each side of the cue.
_REACH = 160  # Characters after a name in which its value may start.
_PUNCTUATION = str.maketrans(dict.fromkeys(".,?-", " "))
_SYNTAX = str.maketrans(dict.fromkeys(".,?-:;=_/'\"`()[]{}<>|", " "))
_TOO_LONG_FOR_MIXED_CASE, _TOO_LONG_FOR_A_WORD = 8, 16
_SHORTEST_SUFFIX = 5  # PGPASSWORD is a password, but a monkey is no key.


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


@value
class Name:
    start: int
    end: int
    spelling: str
    kind: int
    word: str  # The one that makes it a secret's name.
    qualified: bool = False  # As access_token is, which no parser calls its token.


def find(text: str, lower: str) -> list[Name]:
    found = {}
    for cue in _CUES:
        end = 0
        while (at := lower.find(cue, end)) >= 0:
            before, after = text[max(0, at - _LONGEST) : at], text[at : at + _LONGEST]
            lead = before.rstrip(_IN_A_NAME)
            start = at - len(before) + len(lead)
            end = at + len(after) - len(after.lstrip(_IN_A_NAME))
            name = text[start:end].rstrip(".-")
            if _only_words_follow(text, start + len(name)):
                continue
            qualifier = lead[len(lead[:-1].rstrip(_IN_A_NAME)) : -1].lower() if lead.endswith(" ") else ""
            if judged := _judge(name, qualifier):
                found[start] = Name(start, start + len(name), name, *judged)
    for word, kind in () if text.isascii() else _FOREIGN.items():
        end = 0
        while (start := lower.find(word, end)) >= 0:
            end = start + len(word)
            found[start] = Name(start, end, text[start:end], kind, word)
    return [name for _, name in sorted(found.items()) if _may_have_a_value(text, name)]


def _may_have_a_value(text: str, name: Name) -> bool:
    """A doubtful name needs more than plain words after it, whatever the syntax."""
    firm = name.kind == PASSWORD or name.qualified or name.spelling.isupper()
    return firm or not _are_words(text[name.end : name.end + _REACH].translate(_SYNTAX))


def _only_words_follow(text: str, position: int) -> bool:
    """Then nothing is given to the name. Most mentions in prose end here, before any pattern is compiled."""
    line, _, following = text[position : position + _REACH].partition("\n")
    return "alue" not in following and _are_words(line.translate(_PUNCTUATION))


def _are_words(text: str) -> bool:
    return text.isascii() and all(
        word.isalpha() and len(word) < (_TOO_LONG_FOR_A_WORD if word[1:].islower() else _TOO_LONG_FOR_MIXED_CASE)
        for word in text.split()
    )


@lru_cache(maxsize=4096)
def _judge(name: str, qualifier: str) -> tuple[int, str, bool] | None:
    """The last secret word decides, with the word before it and those after."""
    words = [qualifier, *(part for word in words_of(name) if not word.isdigit() for part in _unglued(word))]
    at = max((at for at, word in enumerate(words) if at and word in _KINDS), default=0)
    if not at:
        return None
    before, word, after = words[at - 1], words[at], words[at + 1 :]
    kind = _KINDS[word]
    if kind != PASSWORD and before in _NOT_SECRET:
        return None
    if any(later.startswith(_ABOUT_A_SECRET) for later in after):
        return None
    qualified = before in _FIRMER.get(word, ())
    if before + word in ("apikey", "secretkey"):
        kind = PASSWORD
    elif qualified and word != "token":
        kind = max(PASSWORD, kind - 1)
    if not _SAME_SECRET.issuperset(after):
        kind, qualified = kind + 1, False
    return (kind, word, qualified) if kind <= KEY else None


def _unglued(word: str) -> tuple[str, ...]:
    if word not in _KINDS:
        for last in _KINDS:
            first = word[: -len(last)]
            if word.endswith(last) and (len(last) >= _SHORTEST_SUFFIX or first in _FIRMER.get(last, ())):
                return first, last
    return (word,)
