"""Hiding secrets and `<private>` spans. Line numbers survive, so citations still hold.

Each pattern is compiled only when a cheap cue is present, and its repeats are bounded or
consume what they match, so a megabyte line takes linear time.
"""

from __future__ import annotations

import re

from . import encoding
from .strings import whole

MASK = "[redacted]"

_TOKEN_CUES = (
    "sk-", "k_live_", "k_test_", "ghp_", "gho_", "ghs_", "ghu_", "ghr_", "github_pat_", "glpat-",
    "xox", "AKIA", "ASIA", "AIza", "npm_", "hf_", "eyJ", "pypi-",
)  # fmt: skip
_TOKEN = (
    r"(?<![A-Za-z0-9_-])(?:sk-(?=[\w-]{0,60}\d)[\w-]{16,}|[sr]k_(?:live|test)_\w{12,}|gh[posur]_\w{20,}"
    r"|github_pat_\w{20,}|glpat-[\w-]{16,}|xox[a-z]-[\w-]{10,}|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{30,}"
    r"|(?:npm|hf)_[A-Za-z0-9]{30,}|pypi-[\w-]{50,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})"
)
_FLAG = (
    r"(--(?:password|token|api-key|secret) (?=\S{0,40}\d)|\bcurl [^\n]{0,200}?(?<= )(?:-u|--user) [\w.@-]{1,99}:)"
    r"[^\s$<\[]\S*"
)
_NAME_CUES = ("pass", "pwd", "secret", "token", "key", "密码", "密钥", "口令", "пароль")
_ASSIGNMENT = (
    r"(?i)(pass(?:word|wd|phrase)|_pass|_pwd|secret|token|(?:api|access|private|secret|signing|encryption)"
    r"[ _-]?key|密码|密钥|口令|пароль)([_-][\w-]{1,30})?[\"'*`]{0,3}[ \t]{0,8}(=>|:=|[:=：是]|(?<= )is )[ \t*]{0,8}"
    r"(\"[^\"\n]{1,200}\"|'[^'\n]{1,200}'|`[^`\n]{1,200}`|[^\s，。；]{1,1000})"
)
_ABOUT_A_SECRET = (  # token_count and PASSWORD_FILE describe a secret and hold none.
    "count", "len", "file", "path", "url", "ttl", "expir", "name", "type", "limit", "id",
    "budget", "reset", "polic", "age", "time", "size", "usage", "endpoint", "header", "hasher", "algo",
)  # fmt: skip


def mask(text: str) -> str:
    lower = text.lower()
    if "<private" in lower:
        text = _mask_spans(text, r"(?i)(?<!`)<private>|</private>", "[private]")
    if "PRIVATE KEY" in text:
        text = _mask_spans(text, r"-----(?:BEGIN|END) [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----", MASK)
    if any(cue in text for cue in _TOKEN_CUES):
        text = re.sub(_TOKEN, MASK, text, flags=re.ASCII)
    if "://" in text and "@" in text:
        text = re.sub(r"(://[^\s:/@]{0,100}:)[^\s/]{1,200}@", rf"\1{MASK}@", text)
    if "bearer " in lower or "authorization: " in lower:
        header = r"(?i)(bearer (?=[\w.~+/-]{0,40}\d)|authorization: (?:basic|bearer|token) )[\w.~+/=-]{12,}"
        text = re.sub(header, rf"\1{MASK}", text)
    if "curl " in text or "--" in text:
        text = re.sub(_FLAG, rf"\1{MASK}", text)
    if any(cue in lower for cue in _NAME_CUES):
        text = re.sub(_ASSIGNMENT, _mask_assignment, text)
    return text


def storable(text: str) -> str:
    """What a user typed, as it is stored: masked, with plain line ends."""
    return mask(whole(encoding.plain(text))).strip("\n").rstrip()


def _mask_spans(text: str, markers: str, label: str) -> str:
    """Spans nest, and one left open runs to the end: showing too little is the safer mistake."""
    kept, depth, position = [], 0, 0
    for marker in re.finditer(markers, text):
        if not marker[0].startswith(("</", "-----END")):
            if not depth:
                kept.append(text[position : marker.start()])
                position = marker.start()
            depth += 1
        elif depth:
            depth -= 1
            if not depth:
                kept.append(label + "\n" * text.count("\n", position, marker.end()))
                position = marker.end()
    kept.append(label + "\n" * text.count("\n", position) if depth else text[position:])
    return "".join(kept)


def _mask_assignment(match: re.Match[str]) -> str:
    given = match[4]
    quoted = given[0] in "\"'`" and given[-1] == given[0]
    secret = given[1:-1] if quoted else given.rstrip(".,;")
    if not _is_secret(match, secret, quoted):
        # What was taken for a value may hold an assignment of its own, as in token:x,password=y.
        return match[0][: -len(given)] + (given if len(given) < 9 else _mask_inner(given))
    return match[0][: -len(given)] + given.replace(secret, MASK, 1)


def _mask_inner(given: str) -> str:
    return re.sub(r"(?i)(password|secret|token|api_?key)=[^\s&,;$<{\[]+", rf"\1={MASK}", given)


def _is_secret(match: re.Match[str], secret: str, quoted: bool) -> bool:
    name, suffix, sign = match[1], (match[2] or "").lower(), match[3].strip()
    placeholder = secret.lower() in ("", "true", "false", "none", "null", "str", "string", "required")
    code = re.match(r"[<{\[=]|\$[{(A-Z_]|[A-Za-z_.]{3,60}[(\[]|(?:os|process|self)\.", secret)
    if placeholder or code or any(word in suffix for word in _ABOUT_A_SECRET):
        return False
    before = match.string[max(0, match.start() - 12) : match.start()].rpartition("\n")[2]
    odd = secret.isascii() and len(secret) >= 6 and not secret.replace("-", "").isalpha()
    count = secret.isdecimal() and len(secret) <= (6 if name.lower() == "token" else 2)  # MAX_TOKEN=4096, first_pass=3
    prose = sign == ":" and secret.isalpha() and len(secret) < 12 and name.lower() == "token" and not quoted
    if count or prose:
        return False
    if sign in ("is", "是"):
        return odd and name.lower() not in ("secret", "token")
    if "=" in sign or name.isupper() or suffix or "_" in name or before[-1:] in ("_", "-", '"'):
        return True
    if name.lower() in ("secret", "token"):
        # "Remember this secret: ..." is conversation; at the start of a line it is configuration.
        return (odd or quoted) and (len(secret) >= 20 or not before.strip(" \t-*") or before[-1].isalpha())
    return odd or quoted or (secret.isascii() and match.string[match.end() : match.end() + 1] in ("", "\n"))
