"""The memory as a page for a person."""

from __future__ import annotations

from pathlib import Path

from ...reports import export, viewer
from ...reports.view import gather
from ...store.memory import Memory
from ..arguments import Arguments
from ..running import Reply


def view(memory: Memory, given: Arguments) -> Reply:
    seen = gather(memory)
    text = viewer.page(seen, _program(), memory.store.workspace)
    if given.text("out") == "-":
        return Reply({"text": text}, text.rstrip())
    # One name for each agent, so that no older page lingers with what has since been forgotten.
    path = export.write(memory, text, given.text("out"), f"view-{memory.scope.agent}.html")
    address = Path(path).as_uri()
    return Reply({"file": path, "url": address, "items": len(seen.cards)}, f"Wrote {path}\nOpen it: {address}")


def _program() -> str:
    """A checkout is not on PATH, so its entry point is named in full."""
    package = Path(__file__).resolve().parents[2]
    script = package.parent.parent / "memory_hook.sh"
    return str(script) if script.is_file() else "memory-hook"
