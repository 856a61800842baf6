"""The memory as a page for a person."""

from __future__ import annotations

import os
from pathlib import Path

from ..cli.commands import Arguments, Reply, command
from ..links import export
from ..store.context import Context
from ..store.layout import Store
from .page import Place, gather, page


@command(
    "view",
    "[--out FILE] [--global]",
    "Write the memory as one HTML page, to browse offline.\n"
    "A page written with --out has no global notes, unless you add --global.",
    "--out memory.html",
)
def view(context: Context, given: Arguments) -> Reply:
    store, out = context.store, given.text("out")
    if warning := _doubt_about(store):
        context.warn(warning)
    # Naming a store that is not made yet would make another.
    workspace = store.workspace if store.exists() else store.named
    with_global = not out or given.has("global")  # A page that is written elsewhere may be committed.
    seen = gather(context, with_global)
    again = _again(out) + ["--global"] * given.has("global")
    text = page(seen, Place(_program(), context.cwd, context.top(), workspace, again, warning))
    if out == "-":
        return Reply({"text": text}, text.rstrip())
    # One name for each agent, so that no older page lingers with what has since been forgotten.
    path = export.write(context, text, out, f"view-{context.scope.agent}.html")
    left_out = "" if with_global else "Global notes are left out. Add --global to include them."
    address = Path(path).as_uri()
    return Reply(
        {"file": path, "url": address, "items": len(seen.cards)}, f"Wrote {path}\nOpen it: {address}", left_out
    )


def _doubt_about(store: Store) -> str:
    """A mistyped workspace would pass for an empty memory."""
    if not store.named or store.exists() or not store.is_empty():
        return ""
    fault = "has no memory" if os.path.isdir(store.named) else "does not exist"
    return f"the workspace {store.named} {fault}; check its spelling, or see `projects`"


def _again(out: str) -> list[str]:
    """The --out that names the same file from any folder."""
    return [] if out in ("", "-") else ["--out", os.path.abspath(os.path.expanduser(out))]


def _program() -> str:
    """A checkout is not on PATH, so its entry point is named in full."""
    package = Path(__file__).resolve().parents[1]
    script = package.parent.parent / "memory_hook.sh"
    return str(script) if script.is_file() else "memory-hook"
