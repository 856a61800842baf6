"""Secrets that need no name: providers' tokens, private keys, and the places that only a secret takes."""

from __future__ import annotations

import re

from ..value import TYPE_CHECKING
from .names import ODD, OPAQUE, WORD, grade, is_opaque

if TYPE_CHECKING:
    from typing import Iterator


_PREFIXES = """
    sk- sk_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghs_ ghu_ ghr_ github_pat_ glpat- glrt- gldt- glptt- glsa_ glc_
    xoxa- xoxb- xoxc- xoxd- xoxe- xoxp- xoxr- xoxs- xapp- AKIA ASIA AIza GOCSPX- ya29. npm_ pypi- hf_ rubygems_
    dckr_pat_ dop_v1_ doo_v1_ dor_v1_ shpat_ shpss_ shpca_ shppa_ sq0atp- sq0csp- SG. xkeysib- hvs. hvb. dp.st. dp.pt.
    lin_api_ ntn_ secret_ figd_ PMAK- ATATT ATBB NRAK- sntrys_ sntryu_ syt_ sbp_ sb_secret_ pscale_pw_ pscale_tkn_
    nfp_ gsk_ xai- pplx- r8_ nvapi- tvly- lsv2_ pcsk_ tskey- pul- fo1_ fm2_ sqp_ squ_ pat-na1- pat-eu1-
    AGE-SECRET-KEY-
""".split()
_SHAPES = (  # Each after its cue.
    ("eyJ", r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}"),  # JWT
    (":", r"(?:bot)?[0-9]{6,12}:(?:AA[\w-]{28,}|[\w-]{35}(?![\w-]))"),  # Telegram
    (".", r"[MNO][\w-]{22,27}\.[\w-]{6}\.[\w-]{25,}"),  # Discord
    ("key-", r"key-[0-9a-f]{32}\b"),  # Mailgun
    ("-us", r"[0-9a-f]{32}-us[0-9]{1,2}\b"),  # Mailchimp
    ("dapi", r"dapi[0-9a-f]{32}\b"),  # Databricks
    ("SK", r"SK[0-9a-f]{32}\b"),  # Twilio
    ("EAA", r"(?<!/)EAA[A-Z][A-Za-z0-9]{50,}(?![\w+/=])"),  # Meta and Square
    ("Q~", r"[\w.~-]{3}[78]Q~[\w.~-]{30,34}"),  # Microsoft Entra
)
_START = r"(?a)(?:(?<![\w+-])|(?<=\\n))"
_TAIL = r"[\w-]{10,}(?:\.[\w-]{10,})*(?:=[0-9A-F]{8}\b|=*)"  # Atlassian's end in a checksum.
_IN_A_RUN = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.:~"
_AS_RUNS = bytes(ord("x" if byte in _IN_A_RUN else " ") for byte in range(256))
_SHORTEST_RUN = b"x" * 18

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

_ARMOUR = r"-----%s [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
_LINE_OF_ITS_OWN = (
    r"""(?:[ \t]*(?:\r?\n|\\+n)[ \t>]*(?![xX]+\b)[A-Za-z0-9+/=]+"""
    r"""(?=[ \t]*(?:\r?\n|\\|$)|\.\.\.|["'])| \S+ (?=-----END))"""
)
_BASE64 = r"[A-Za-z0-9+/=]{20,}"
_REACH = 200  # Between two lines of a key there may be headers, quotes, line numbers or a log's prefix.


def tokens(text: str) -> Iterator[tuple[int, int]]:
    runs = " ".join(_long_runs(text))
    if not runs:
        return
    patterns = [re.escape(prefix) + _TAIL for prefix in _PREFIXES if prefix in runs]
    if any(map(runs.__contains__, "0123456789")) or "eyJ" in runs:
        patterns += [pattern for cue, pattern in _SHAPES if cue in runs]
    for pattern in patterns:
        if re.search(_START + pattern, runs):
            yield from (found.span() for found in re.finditer(_START + pattern, text) if _is_token(found[0]))


def _is_token(found: str) -> bool:
    """As against sk-your-key-here and npm_config_registry."""
    if is_opaque(found):
        return True
    return "xxxx" not in found.lower() and bool(
        re.search(r"[0-9]{6}|(?<![A-Za-z0-9])(?:[a-z0-9]{16}|[A-Z0-9]{16})", found)
    )


def _long_runs(text: str) -> Iterator[str]:
    """They are found without a pattern, and most texts have few."""
    runs = text.encode("ascii", "replace").translate(_AS_RUNS) + b" "
    end = 0
    while (start := runs.find(_SHORTEST_RUN, end)) >= 0:
        end = runs.find(b" ", start)
        yield text[start - text.startswith("\\", start - 1) : end]


def places(text: str, lower: str, in_command: bool) -> Iterator[tuple[int, int]]:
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


def key_blocks(text: str) -> Iterator[tuple[int, int]]:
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
