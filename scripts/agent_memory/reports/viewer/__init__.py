"""The viewer: page.html, style.css, script.js and one view's data, assembled into a single file."""

from __future__ import annotations

import base64
import hashlib
import json
import re
from pathlib import Path

from ..view import View


def page(view: View, program: str, workspace: str) -> str:
    """`program` and `workspace` go into the commands that the page offers."""
    template, style, script = (
        Path(__file__).with_name(name).read_text(encoding="utf-8") for name in ("page.html", "style.css", "script.js")
    )
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; base-uri 'none'; "
        "form-action 'none'; require-trusted-types-for 'script'"
    )
    links = [(link.source, link.target, link.reason, int(link.manual)) for link in view.links]  # They are many.
    data = {**vars(view), "links": links, "program": program, "workspace": workspace}
    # With no "<" left, stored text can neither end its script element nor open a comment in it.
    text = json.dumps(data, default=vars, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    pieces = {"policy": policy, "style": style, "script": script, "data": text}
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: pieces[slot[1]], template)  # One pass: stored text fills no slot.


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
