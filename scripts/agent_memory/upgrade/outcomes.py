"""Format 1 kept what each turn achieved in a workflow summary, and nowhere else. Each entry becomes a block."""

from __future__ import annotations

from .. import clock
from ..errors import Failure
from ..search import workflows
from ..search.document import OUTCOMES
from ..secrets import masking
from ..sessions import log, logs, workflow
from ..sessions.log import About, Block, Part
from ..store import jsonfile
from ..value import TYPE_CHECKING
from .old import Old

if TYPE_CHECKING:
    from typing import Iterator

_STATED = {"decisions": log.DECIDED, "importantContext": log.WISHED, "pending": log.OPENED}
_COMPLETED = {
    "commit": log.COMMIT,
    workflow.TESTS: log.TESTS,
    workflow.FINISHED: log.FINISHED,
    workflow.EDIT: log.CHANGED,
}


def move(old: Old) -> Iterator[None]:
    for file in sorted(old.workflows, key=logs.session_in):
        try:
            document, (scope, _) = jsonfile.parse_object(old.text(file), file), workflows.read(old.text(file), file)
        except Failure:
            continue
        key = logs.session_in(file)[: len("0123456789ab")]
        blocks = [_block(old, key, entry) for entry in jsonfile.list_at(document, "entries")]
        header = {**scope.fields(), "session": jsonfile.text_at(document, "sessionKey"), "machine": "unknown"}
        old.write(file, f"{key}_o", str(clock.find_day(file.partition("-summary-")[0])), header, blocks)
        yield


def _block(old: Old, key: str, entry: object) -> Block:
    """What the session's log does not say is written so that search finds it."""
    at, label = jsonfile.text_at(entry, "timestamp"), masking.mask(jsonfile.text_at(entry, "taskLabel"))
    block = Block(About(at), OUTCOMES, time=at[11:16] or "00:00", topic=label)
    for outcome in map(masking.mask, jsonfile.strings_at(entry, "outcomes")):
        text, _, purpose = outcome.partition(workflow.FOR_REQUEST)
        start = next(filter(text.startswith, _COMPLETED), "")
        kind, text = _COMPLETED.get(start, log.ACHIEVED), text[len(start) :]
        block.parts.append(Part(log.EDITED if kind == log.CHANGED and not old.is_logged(key, text) else kind, text))
        block.parts += [Part(log.PURPOSE, purpose)] if purpose and not block.texts(log.PURPOSE) else []
    for field, kind in _STATED.items():
        block.parts += [Part(kind, masking.mask(text)) for text in jsonfile.strings_at(entry, field)]
    said = [*block.texts(*_STATED.values(), log.FINISHED), *[label] * ("(failed" in label)]
    block.parts += [Part(log.REMARK, text) for text in said if not old.is_logged(key, text)]
    return block
