"""Finding the names of secrets, and how firmly each says that its value is one."""

from __future__ import annotations

from functools import lru_cache

from ...value import value
from .literals import words_of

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
