"""The standing context: identity, curated facts, the work state and the latest daily logs."""

from __future__ import annotations

import os

from ..errors import Failure, explain
from ..formats import block, daily_log, reader
from ..notes.lookup import visible_lines
from ..search import splitting
from ..search.cache import with_index
from ..search.visibility import Visibility
from ..store import files
from ..store.layout import IDENTITY
from ..store.memory import Memory
from ..text import masking
from ..work import resume

BUDGET = 15_000
_LOGS = 2


def context(memory: Memory, budget: int = BUDGET) -> str:
    """The state is sure of its place, and the logs yield first."""
    state = resume.briefing(memory, None, min(4000, block.room(budget, []) // 3), conversation=True)
    if memory.scope.chat:
        return block.wrap([state])
    logs = _latest_logs(memory)
    notice = f"(daily logs left out: {', '.join(file for file, _ in logs)})" if logs else ""
    parts = [*standing(memory, block.room(budget, [state, notice]))[0], state]
    for number, (file, lines) in enumerate(logs):
        room = block.room(budget, [*parts, notice if number + 1 < len(logs) else ""])
        text = _quoted(file, lines, room, from_end=True)
        if not text:
            rest = f"(daily logs left out: {', '.join(file for file, _ in logs[number:])})"
            parts += [rest] if len(rest) <= block.room(budget, parts) else []
            break
        parts.append(text)
    return block.wrap(parts)


def standing(memory: Memory, budget: int) -> tuple[list[str], list[str]]:
    """Identity files and MEMORY.md, and the fingerprints of the passages that are shown whole."""
    store = memory.store
    named = {os.path.basename(path): store.relative(path) for path in store.identity_files()}
    named[store.curated_file()] = store.curated_file()
    texts = {name: lines for name, file in named.items() if (lines := _lines(memory, file))}
    parts: dict[str, str] = {}
    for number, name in enumerate(sorted(texts, key=lambda name: sum(map(len, texts[name])))):
        parts[name] = _quoted(
            name, texts[name], budget // (len(texts) - number) - 1
        )  # A short file leaves more for the rest.
        budget -= len(parts[name]) + 1
    shown = parts.get(store.curated_file(), "")
    passages = splitting.read(store, store.curated_file())[1] if shown else []
    return [parts[name] for name in texts], [
        each.fingerprint for each in passages if each.text[-60:].split("\n")[-1] in shown
    ]


def _latest_logs(memory: Memory) -> list[tuple[str, list[str]]]:
    """Newest first, however long ago that was."""
    logs: list[tuple[str, list[str]]] = []
    for file in reversed(daily_log.all_files(memory.store)):
        if len({name[:10] for name, _ in logs} | {file[:10]}) > _LOGS:
            break
        if lines := _lines(memory, file):
            logs.append((file, lines))
    return logs


def _lines(memory: Memory, file: str) -> list[str]:
    """What the caller may see of a file; nothing if it is missing, empty or out of scope."""
    try:
        lines = masking.mask(files.read_optional(memory.store.path(file))).split("\n")
        if any(lines) and os.path.basename(file) not in IDENTITY:
            visible = with_index(memory, lambda index: Visibility(memory, index))
            shown = visible.shows(reader.read(memory.store, file)[0])
            lines = visible_lines(memory, visible, file) if shown else []
    except (Failure, OSError) as error:
        memory.warn(f"skipped a file: {explain(error)}")
        return []
    return lines if any(lines) else []


def _quoted(file: str, lines: list[str], budget: int, from_end: bool = False) -> str:
    quoted = [
        (number, "> " + block.quote(line).replace("\n  |", "")) for number, line in enumerate(lines, 1) if line.strip()
    ]
    heading = f"## {block.inline(file)}"
    room = budget - len(heading) - 10
    if from_end and sum(len(line) + 1 for _, line in quoted) > room:
        room -= len(f"(earlier lines left out: `show {file}`)") + 1
        kept = [(number, line) for number, line in reversed(quoted) if (room := room - len(line) - 1) >= 0][::-1]
        body = [f"(earlier lines left out: `show {file}`)", *(line for _, line in kept)]
        return "\n".join([f"{heading}:{kept[0][0]}", *body]) if kept else ""
    text = block.fit([line for _, line in quoted], room, f"`show {file}`")
    return f"{heading}:1\n{text}" if text else ""
