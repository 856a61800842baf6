"""Assembling page.html, style.css, the scripts and one view's data into a single file."""

from __future__ import annotations

import base64
import hashlib
import json
import re
from pathlib import Path

from ...text.terms import STOP_WORDS
from ...value import value
from ..view import View

# They share one scope, and each may use those before it while it loads.
_SCRIPTS = "dom dates data query marking markdown commands links card lists reader timeline calendar filters start"


@value
class Place:
    """Where the page was written, for the commands that it offers."""

    program: str
    folder: str  # The one that `view` ran in.
    workspace: str  # Empty if only the folder leads to the store.
    again: list[str]  # The options with which `view` writes it again.
    warning: str


def page(view: View, place: Place) -> str:
    style = _source("style.css")
    script = "\n".join(['"use strict";', *(_source(f"script/{name}.js") for name in _SCRIPTS.split())])
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; base-uri 'none'; "
        "form-action 'none'; require-trusted-types-for 'script'"
    )
    links = [(link.source, link.target, link.reason, int(link.manual)) for link in view.links]  # They are many.
    data = {**vars(view), "links": links, "place": place, "stopWords": sorted(STOP_WORDS)}
    # With no "<" left, stored text can neither end its script element nor open a comment in it.
    text = json.dumps(data, default=vars, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    pieces = {"policy": policy, "style": style, "script": script, "data": text}
    # One pass: stored text fills no slot.
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: pieces[slot[1]], _source("page.html"))


def _source(name: str) -> str:
    return (Path(__file__).parent / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
