"""The tokens of well-known providers and chat bots, which need no name."""

from __future__ import annotations

import re

from ...value import TYPE_CHECKING
from .literals import is_opaque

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


def find(text: str) -> Iterator[tuple[int, int]]:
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
