"""The places that only a secret takes: in a URL, a header, a statement or a program's arguments."""

from __future__ import annotations

import re

from ...value import TYPE_CHECKING
from .literals import ODD, OPAQUE, WORD, grade

if TYPE_CHECKING:
    from typing import Iterator

_ARGUMENT = r"""["']?(?P<secret>(?<=')[^'\n]{1,999}(?=')|(?<=")[^"\n]{1,999}(?=")|[^\s'"`<|;&-][^\s'"`|;]{0,999})"""
_WORDS = r"(?P<secret>[a-z]{3,9}(?: (?!the |and |for |not )[a-z]{3,9}){3,23})(?![ ,]?\w)"
_FLAGS = r"(?:[^\n|;&]{0,200}? )??"
_WEBHOOK = r"(?:hooks\.slack\.com/\w+|/api/webhooks|/IncomingWebhook)/(?P<secret>[\w/-]{20,300})"
_PGPASS_LINE = r"(?m)^[\w.*-]{1,99}:(?:[56]432|\*)(?::[\w*-]{1,63}){2}:(?P<secret>\S{1,99})$"
_PHRASE = rf"(?i:(?:pass|seed |recovery )phrase|mnemonic)(?: is|\W?:| ?=) ?\W?{_WORDS}"
_USER_AND_PASSWORD = r"(?i:credentials|creds|login)(?::| is| are| with) [\w.@-]{1,60} ?/ ?" + _ARGUMENT
_NAMED_AFTERWARDS = r"(?<!\S)`?(?P<secret>[^\s`]{6,99})`? [ai]s (?:the|my) (?:\w+ )?password\b(?! ?\w)"
_LOGIN_CALL = (
    r"""(?:[aA]uth|login|Credentials?|[cC]onnect(?:ion)?)[=: ]{0,3}[(\[](?:[^\s,()]{1,200}, ?){1,2}"""
    r"""["'](?P<secret>[^\s"']{6,99})["'][)\]]"""
)
_LOGIN_CUES = ("auth(", "auth=", "auth: [", "login(", "credential(", "credentials(", "connect(", "connection(")
_PLACES = (  # The cues, what else the text must hold, the pattern, and the least grade of its value.
    (("://",), "@", r"""://[^\s:/"']{0,100}:(?![0-9]+[?#,])(?P<secret>[^\s/"']{1,200})@""", WORD),
    (("://",), "@", r"://[\w.-]{0,100}:(?![0-9]+/)(?P<secret>[\w+/=]{12,200})@", OPAQUE),
    (("://",), "@", r"://(?P<secret>[\w-]{20,200})@", OPAQUE),
    (("@tcp(",), "", r"\w:(?P<secret>[^\s:]{1,100})@tcp\(", WORD),
    (("hooks.slack", "/api/webhooks", "incomingwebhook"), "://", _WEBHOOK, OPAQUE),
    ((":5432:", ":6432:", ":*:"), "", _PGPASS_LINE, WORD),
    (("sig=",), "", r"[?&;]sig=(?P<secret>[\w%+/=]{20,300})", OPAQUE),
    (("bearer ",), "", r"(?i)bearer (?P<secret>[\w.~+/=-]{12,})", ODD),
    (("basic ",), "ation", r"(?i)authorization[^\w\n]{1,9}basic (?P<secret>[\w+/=]{8,})", WORD),
    (("identified ",), "", r"(?i)\bidentified (?:with \w{1,40} )?by (?=['\"])" + _ARGUMENT, WORD),
    (("identified by ",), "", r"\bIDENTIFIED BY " + _ARGUMENT, ODD),
    (("cookie:",), "; ", r"(?i); [\w.-]{0,40}(?:sess|sid)[\w.-]{0,40}=" + _ARGUMENT, OPAQUE),
    (("password '",), "", r"(?i)\b(?:user|role) [^\n;]{1,200}? password (?=')" + _ARGUMENT, WORD),
    (("passphrase", " phrase", "mnemonic"), "", _PHRASE, WORD),
    (("cred", "login:", "login is", "login with"), "/", _USER_AND_PASSWORD, ODD),
    (("s the ", "s my "), " password", _NAMED_AFTERWARDS, ODD),
    (("curl ",), "", rf"\bcurl {_FLAGS}(?:-u|--user) ?['\"]?[\w.@-]{{1,99}}:" + _ARGUMENT, WORD),
    (_LOGIN_CUES, ",", _LOGIN_CALL, ODD),
)
_IN_COMMANDS = (  # In a command line any word here is a secret. Elsewhere it needs this grade.
    (("mysql", "mariadb"), rf"\b(?:mysql|mariadb)\w{{0,9}} {_FLAGS}(?-i:-p)", ODD),
    (("sshpass", " login ", "mongo"), rf"\b(?:sshpass|login|mongo\w{{0,9}}) {_FLAGS}(?-i:-p) ?", ODD),
    (("sqlcmd",), rf"\bsqlcmd {_FLAGS}(?-i:-P) ?", ODD),
    (("redis-cli",), rf"\bredis-cli {_FLAGS}-a ", ODD),
    (("ldap",), rf"\bldap\w{{3,6}} {_FLAGS}(?-i:-w) ", ODD),
    (("htpasswd -",), r"\bhtpasswd -\w{0,4}b\w{0,4} \S{1,200} \S{1,99} ", WORD),
    (("chpasswd",), r"\becho [\"']?[\w.-]{1,60}:(?=[^\n|]{1,200}\|[^\n|]{0,20}chpasswd)", WORD),
    (("secret set",), rf"\bsecret set {_FLAGS}(?:--body|-b) ", ODD),
    (("configure set", "config set"), r" set [\w.-]{0,60}(?:password|secret|token|_key)\w{0,20} ", ODD),
    (("--password ",), r"--password ", ODD),
    (("password '",), r"\bpassword (?=')", ODD),
    (("pass:",), r"-pass\w{0,3} pass:", WORD),
    (("cookie:",), r"\bcookie: ?(?:[\w.-]{1,60}=)?", OPAQUE),
    (
        ("-stdin", "--with-token"),
        r"\b(?:echo|printf) (?:-n )?(?=[^\n|]{1,999}\|[^\n|]{0,200}--(?:password-stdin|with-token))",
        WORD,
    ),
)
_CUES = {cue for cues, *_ in (*_PLACES, *_IN_COMMANDS) for cue in cues}


def find(text: str, lower: str, in_command: bool) -> Iterator[tuple[int, int]]:
    present = {cue for cue in _CUES if cue in lower}
    if not present:
        return
    for cues, also, pattern, least in _PLACES:
        if not present.isdisjoint(cues) and also in text:
            yield from _graded(text, pattern, least)
    for programs, before, least in _IN_COMMANDS:
        if not present.isdisjoint(programs):
            yield from _graded(text, f"(?i){before}{_ARGUMENT}", WORD if in_command else least)


def _graded(text: str, pattern: str, least: int) -> Iterator[tuple[int, int]]:
    return (found.span("secret") for found in re.finditer(pattern, text) if grade(found["secret"]) >= least)
