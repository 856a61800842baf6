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
_FLAG_CUES = ("curl ", "--password ", "--token ", "--api-key ", "--secret ")
_NAME_CUES = ("passw", "passp", "_pass", "_pwd", "secret", "token", "密码", "密钥", "口令", "пароль")
_KEY_CUES = ("api", "access", "private", "signing", "encryption")
_ASSIGNMENT = (
    r"(?i)(pass(?:word|wd|phrase)|_pass|_pwd|secret|token|(?:api|access|private|secret|signing|encryption)"
    r"[ _-]?key|密码|密钥|口令|пароль)([_-][\w-]{1,30})?[\"'*`]{0,3}[ \t]{0,8}(=>|:=|[:=：是]|(?<= )is )[ \t*]{0,8}"
    r"(\"[^\"\n]{1,200}\"|'[^'\n]{1,200}'|`[^`\n]{1,200}`|[^\s，。；]{1,1000})"
)
_ARGUMENT = r"""'[^'$\n][^'\n]{0,999}'|"[^"$\n][^"\n]{0,999}"|[^\s'"$<|;&-][^\s'"|;&]{0,999}"""
_IN_COMMANDS = (
    (("mysql", "mariadb"), r"\b(?:mysql|mariadb)\w{0,9} (?:[^\n|;&]{0,200}? )?(?-i:-p)"),
    (("sshpass", " login "), r"\b(?:sshpass|login) (?:[^\n|;&]{0,200}? )??(?-i:-p) ?"),
    (("redis-cli",), r"\bredis-cli (?:[^\n|;&]{0,200}? )?-a "),
    (("secret set",), r"\bsecret set [^\n|;&]{0,200}? (?:--body|-b) "),
    (("configure set", "config set"), r" set [\w.-]{0,60}(?:password|secret|token|_key)\w{0,20} "),
    (("password '", "identified by"), r"\b(?:password|identified by) (?=')"),
    (("pass:",), r"-pass\w{0,3} pass:"),
    (("cookie:",), r"\bcookie: ?(?:[\w-]{1,60}=)?"),
    (
        ("-stdin", "--with-token"),
        r"\b(?:echo|printf) (?:-n )?(?=[^\n|]{1,999}\|[^\n|]{0,200}--(?:password-stdin|with-token))",
    ),
)
_ABOUT_A_SECRET = (  # token_count and PASSWORD_FILE describe a secret and hold none.
    "count", "len", "file", "path", "url", "ttl", "expir", "name", "type", "limit", "id",
    "budget", "reset", "polic", "age", "time", "size", "usage", "endpoint", "header", "hasher", "algo",
)  # fmt: skip
_PLACEHOLDERS = ("", "true", "false", "none", "null", "str", "string", "required")
_CODE = r"[<{\[=]|\$[{(A-Z_]|[A-Za-z_.]{3,60}[(\[]|(?:os|process|self)\."
_EVERYDAY_NAMES = ("secret", "token")  # Prose uses these too.
_LOOK_BEHIND = 12  # Characters before a name that show what it stands in.
_SHORTEST_INNER_ASSIGNMENT = 9
_SHORTEST_ODD_SECRET = 6
_TOO_LONG_FOR_A_WORD = 12
_TOO_LONG_FOR_CONVERSATION = 20
_TOKEN_COUNT_DIGITS = 6  # MAX_TOKEN=4096
_OTHER_COUNT_DIGITS = 2  # first_pass=3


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
    if any(cue in text for cue in _FLAG_CUES):
        text = re.sub(_FLAG, rf"\1{MASK}", text)
    if _names_a_secret(lower):  # The pattern is slow, so it is tried only on the lines that need it.
        text = "\n".join(map(_mask_assignments, text.split("\n")))
    return text


def _names_a_secret(lower: str) -> bool:
    return any(map(lower.__contains__, _NAME_CUES)) or ("key" in lower and any(map(lower.__contains__, _KEY_CUES)))


def _mask_assignments(line: str) -> str:
    return re.sub(_ASSIGNMENT, _mask_assignment, line) if line and _names_a_secret(line.lower()) else line


def mask_command(command: str) -> str:
    """Also the ways of passing a secret that mean something else outside a command line."""
    lower = command.lower()
    for cues, before_the_secret in _IN_COMMANDS:
        if any(cue in lower for cue in cues):
            command = re.sub(rf"(?i)({before_the_secret})(?:{_ARGUMENT})", rf"\1{MASK}", command)
    return mask(command)


def storable(text: str) -> str:
    """What a user typed, as it is stored: masked, with plain line ends."""
    return mask(whole(encoding.plain(text))).strip("\n").rstrip()


def _mask_spans(text: str, markers: str, label: str) -> str:
    """Spans nest, and one left open runs to the end: showing too little is the safer mistake."""
    kept = []
    depth = position = 0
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
    if depth:
        kept.append(label + "\n" * text.count("\n", position))
    else:
        kept.append(text[position:])
    return "".join(kept)


def _mask_assignment(match: re.Match[str]) -> str:
    given = match[4]
    lead = match[0][: -len(given)]
    quoted = given[0] in "\"'`" and given[-1] == given[0]
    secret = given[1:-1] if quoted else given.rstrip(".,;")
    if _is_secret(match, secret, quoted):
        return lead + given.replace(secret, MASK, 1)
    return lead + _mask_inner(given)


def _mask_inner(given: str) -> str:
    """What was taken for a value may hold an assignment of its own, as in token:x,password=y."""
    if len(given) < _SHORTEST_INNER_ASSIGNMENT:
        return given
    return re.sub(r"(?i)(password|secret|token|api_?key)=[^\s&,;$<{\[]+", rf"\1={MASK}", given)


def _is_secret(match: re.Match[str], secret: str, quoted: bool) -> bool:
    name = match[1]
    suffix = (match[2] or "").lower()
    sign = match[3].strip()
    if _stands_for_a_secret(secret, suffix) or _is_count(name, secret):
        return False
    plain_word = secret.isalpha() and len(secret) < _TOO_LONG_FOR_A_WORD and not quoted
    if name.lower() == "token" and sign == ":" and plain_word:
        return False
    everyday_name = name.lower() in _EVERYDAY_NAMES
    odd = secret.isascii() and len(secret) >= _SHORTEST_ODD_SECRET and not secret.replace("-", "").isalpha()
    if sign in ("is", "是"):
        return odd and not everyday_name
    before = match.string[max(0, match.start() - _LOOK_BEHIND) : match.start()].rpartition("\n")[2]
    identifier = name.isupper() or suffix or "_" in name or before.endswith(("_", "-", '"'))
    if "=" in sign or identifier:
        return True
    if everyday_name:
        # "Remember this secret: ..." is conversation; at the start of a line it is configuration.
        configuration = not before.strip(" \t-*") or before[-1].isalpha()
        return (odd or quoted) and (configuration or len(secret) >= _TOO_LONG_FOR_CONVERSATION)
    ends_line = match.string[match.end() : match.end() + 1] in ("", "\n")
    return odd or quoted or (secret.isascii() and ends_line)


def _stands_for_a_secret(secret: str, suffix: str) -> bool:
    """A placeholder, the code that fetches one, or a fact about one."""
    if secret.lower() in _PLACEHOLDERS or re.match(_CODE, secret):
        return True
    return any(word in suffix for word in _ABOUT_A_SECRET)


def _is_count(name: str, secret: str) -> bool:
    most_digits = _TOKEN_COUNT_DIGITS if name.lower() == "token" else _OTHER_COUNT_DIGITS
    return secret.isdecimal() and len(secret) <= most_digits
