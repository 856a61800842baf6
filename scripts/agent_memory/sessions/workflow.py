"""Workflow summaries: what each turn achieved, as JSON. Ours are written from the logs, for other programs to read.

Only a replaced system's are read, by `search/workflows.py`.
"""

from __future__ import annotations

from ..search.workflows import PARTS
from ..store import files, jsonfile
from ..store.context import Context
from ..store.layout import UNLISTED, WORKFLOWS
from ..text import one_line
from . import log
from .log import Block, Part
from .logs import Logs

EDIT, TESTS, FINISHED, FOR_REQUEST = "edit: ", "tests: ", "finished: ", " — for: "  # The fixed parts of outcomes.
_FOUND_BY = 40  # Characters at the start of a sentence.
_MOST_PATHS = 40
_LABEL_LENGTH = 100


def items_of(block: Block) -> list[tuple[str, str, int]]:
    """The heading, text and line of each thing that a turn achieved, decided or left open."""
    purpose = block.text(log.PURPOSE) or block.topic * (block.kind == log.TURN)
    purpose = FOR_REQUEST + purpose if purpose not in ("", log.NO_TOPIC) else ""
    forms = {
        log.COMMIT: ("Completed", "commit", purpose),
        log.EDITED: ("Completed", EDIT, purpose),
        log.CHANGED: ("Completed", EDIT, purpose),
        log.TESTS: ("Completed", TESTS, ""),
        log.FINISHED: ("Completed", FINISHED, ""),
        log.ACHIEVED: ("Completed", "", ""),
        log.DECIDED: ("Decisions", "", ""),
        log.OPENED: ("Pending", "", ""),
        log.WISHED: ("Important", "", ""),
    }
    found, parts = [], block.parts + _stated(block)
    has_outcomes = block.kind != log.CHECKPOINT and not block.undone
    for label, (title, before, after) in forms.items() if has_outcomes else ():
        for part in (part for part in parts if part.label == label):
            text = ", ".join(part.text.split(", ")[-_MOST_PATHS:]) if before == EDIT else part.text
            found.append((title, before + text + after, part.line))
    return found


def _stated(block: Block) -> list[Part]:
    """What a turn's own words and to-dos decide, wish and leave open, each on the line that has it."""
    if block.kind != log.TURN or not block.about.hash or block.about.action:
        return []
    from ..briefing.facts import said_in
    from ..briefing.statements import is_named

    said = said_in(block)
    listed = [todo.text for todo in block.todos if todo.text and todo.status in (log.TODO_OPEN, log.TODO_ACTIVE)]
    opened = listed + [item for item in said.pending if not is_named(item, listed)]
    kinds = {log.DECIDED: said.decisions, log.WISHED: said.wishes, log.OPENED: opened}
    return [Part(label, text, _line_of(block, text)) for label, texts in kinds.items() for text in dict.fromkeys(texts)]


def _line_of(block: Block, text: str) -> int:
    for part in (part for part in block.parts if part.label not in log.OF_TOOLS):
        for number, line in enumerate(part.text.split("\n"), part.line):
            if text[:_FOUND_BY] in one_line(line.replace("**", "")):
                return number
    return block.topic_line


def file_for(part: str) -> str:
    *_, day, name = part.split("/")
    return f"{WORKFLOWS}/{day}-summary-{name[: -len(UNLISTED)]}.json"


def write(context: Context, shelf: Logs, parts: list[str]) -> None:
    """One for each of these files of the logs. An item that a later block of any of them closes is not pending."""
    read = []
    closed: dict[tuple[str, str, str], str] = {}  # When, by the agent, the chat and the item.
    for part in parts if context.settings.on("enabled") and not context.store.is_upgrading else ():
        lines = shelf.text(part).split("\n")
        fields, blocks = log.header_in(lines), log.blocks(lines)
        whose = fields.get("agent_id", ""), fields.get("chat", "")
        read.append((part, fields, whose, blocks))
        for block in (block for block in blocks if not block.undone):
            for item in block.texts(log.FINISHED, log.DROPPED):
                closed[(*whose, item)] = max(closed.get((*whose, item), ""), block.about.updated or block.about.at)
    for part, fields, whose, blocks in read:
        entries = []
        seen: set[str] = set()
        for block in (block for block in blocks if block.about.at):
            told = [item for item in items_of(block) if item[0] == "Completed" or item[1] not in seen]
            seen.update(text for _, text, _ in told)
            items = [
                item for item in told if closed.get((*whose, item[1]), "") < block.about.at or item[0] != "Pending"
            ]
            entries += [_entry(block, items)] if told else []
        path = context.store.path(file_for(part))
        # One that is left with no entry stays, or git could not merge it with another clone's.
        if entries or f'"source": "{part}"' in files.read_optional(path):
            about = {"createdAt": entries[0]["timestamp"] if entries else "", "sessionKey": fields.get("session", "")}
            about.update(sessionId=log.key_of(part), agentId=whose[0], chat=whose[1], source=part)
            files.write_if_changed(path, jsonfile.render({**about, "entries": entries}))


def _entry(block: Block, items: list[tuple[str, str, int]]) -> dict[str, object]:
    failed = " (failed)" * (block.about.status == log.FAILED_RUN)
    label = one_line(block.topic, _LABEL_LENGTH - len(failed)) + failed
    parts = {field: [text for kind, text, _ in items if kind == title][:most] for field, title, most in PARTS}
    return {"timestamp": block.about.at, "taskLabel": label, **parts}
