"""The doctor's checks of what the notes hold."""

from __future__ import annotations

import re

from ..errors import Failure, explain
from ..store import files, walk
from ..store.layout import role_of
from ..store.memory import Memory
from ..text import masking
from ..value import TYPE_CHECKING
from .findings import Finding, some_of

if TYPE_CHECKING:
    from typing import Iterator

_CURATED_LINES = 200  # Hosts cut a longer MEMORY.md.
_CURATED_BYTES = 15_000
_SYNC_COPY = r"MEMORY(?:.*(?i:conflict|copy).*|[ _]\d+| ?\(.*\)|-[A-Z][\w-]*)\.md"  # OneDrive adds a computer's name.
_SESSION_KEY = r'"sessionKey": "[^"\n]*"'  # A session's name, which only looks like a secret.


def check_notes(memory: Memory) -> Iterator[Finding]:
    store = memory.store
    found = []
    conflicts = []
    secrets = []
    unclosed = []
    for file in [*walk.all_files(store), *map(store.relative, store.identity_files())]:
        try:
            text = files.read_text(store.path(file))
        except (Failure, OSError) as error:
            found.append(Finding("WARNING", "notes", f"not searched: {explain(error)}", "mend or move the file"))
            continue
        if conflict := _first_conflict(text):
            conflicts.append(f"{file}:{conflict}")
        checked = re.sub(_SESSION_KEY, "", text) if role_of(file) == "workflow" else text
        secrets += [f"{file}:{number}" for number in _lines_with_secrets(checked)]
        unclosed += [f"{file}:{number}" for number in masking.unclosed_lines(text)]
        if file == store.curated_file():
            found += _check_curated_size(text)
    if conflicts:
        remedy = "edit the file and keep the right lines"
        found.append(Finding("WARNING", "conflicts", f"git conflict markers in {some_of(conflicts)}", remedy))
    if copies := [name for name in files.names_in(store.workspace) if re.fullmatch(_SYNC_COPY, name)]:
        message = f"{some_of(copies)} in {store.workspace} may be a sync client's copy, and is not searched"
        found.append(Finding("WARNING", "conflicts", message, "move its facts into MEMORY.md, then delete it"))
    if secrets:
        remedy = "remove and rotate it; our output masks it"
        found.append(Finding("WARNING", "secrets", f"a secret is written in {some_of(secrets)}", remedy))
    if unclosed:
        message = f"a <private> is never closed in {some_of(unclosed)}, and hides the rest of its section"
        found.append(Finding("WARNING", "private", message, "close it with </private>, or put it in backticks"))
    yield from found or [Finding("OK", "notes", "no conflict markers, secrets or unreadable files")]


def _first_conflict(text: str) -> int | None:
    """The number of the line that opens it."""
    if "\n>>>>>>> " in text:
        for number, line in enumerate(text.split("\n"), 1):
            if line.startswith("<<<<<<< "):
                return number
    return None


def _lines_with_secrets(text: str) -> Iterator[int]:
    for number, (plain, masked) in enumerate(zip(text.split("\n"), masking.mask(text).split("\n")), 1):
        if masked.count(masking.MASK) > plain.count(masking.MASK):
            yield number


def _check_curated_size(text: str) -> Iterator[Finding]:
    lines = text.count("\n") + 1
    size = len(text.encode())
    if lines > _CURATED_LINES or size > _CURATED_BYTES:
        message = f"MEMORY.md is oversized ({lines} lines, {size} bytes), and hosts cut it"
        yield Finding("WARNING", "curated", message, "move detail to other notes, which recall still finds")
