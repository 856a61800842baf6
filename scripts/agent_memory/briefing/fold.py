"""A record is a fold over its log's blocks. Where it last stood is cached, so every turn costs the same."""

from __future__ import annotations

import os

from ..forget import tombstones
from ..secrets import masking
from ..sessions import log, logs
from ..sessions.log import Block, Part
from ..sessions.logs import Logs
from ..store import files, jsonfile
from ..store.context import Context
from ..store.scope import Scope
from ..text import digest
from ..value import TYPE_CHECKING, replace, value
from . import transitions
from .heads import Head
from .record import Item, Message, Record

if TYPE_CHECKING:
    from ..store.jsonfile import Json

VERSION = "3"  # Raise it whenever the same blocks would give another record.
_MOST_EARLIER = 20  # Logs that are followed back, for what each took over from the one before.
_MOST_TURNS = 300  # That are folded at once. Nothing that a turn sets is likely to outlast so many.
_COUNTS = '"began":'  # Only in a file with a block that counts.
_IMPORTED_FILES = 5
_STOPS = 2  # The last turn may be replaced, so the record before it is kept too.


@value
class Stop:
    """Where a fold stood: after the first characters of one file, and all of the files before it."""

    record: Record
    stamp: str  # Of the last block.
    file: str
    length: int
    proof: str  # A hash of all that, so that any edit of the log starts the fold again.


class Folds:
    def __init__(self, context: Context, shelf: Logs) -> None:
        self._context, self._store, self._shelf = context, context.store, shelf
        self._stops: dict[str, list[Stop]] = {}
        self._rules = self._rules_now()

    def _rules_now(self) -> str:
        changed = tombstones.signature_of(self._store)
        return digest(VERSION, str(self._context.settings.number("tailProtectCount")), changed)

    def _signature(self, file: str) -> str:
        try:
            info = os.stat(f"{self._store.root}/{file}")
        except OSError:
            return ""
        return f"{file} {info.st_size} {info.st_mtime_ns}"

    def record(self, name: str, before: str = "", depth: int = 0) -> Record | None:
        """As its own blocks make it, or those of them that are older than `before`."""
        parts = self._shelf.of_log(name)
        for stop in reversed(self._stops_of(name) if parts else []):
            if stop.file in parts and not (before and before <= stop.stamp):
                texts = {file: self._shelf.text(file) for file in parts[parts.index(stop.file) :]}
                if stop.proof == self._proof(parts, stop.file, texts[stop.file][: stop.length]):
                    rest = _counting({**texts, stop.file: texts[stop.file][stop.length :]})
                    if not rest or rest[0].about.updated >= stop.stamp:
                        return self._fold(stop.record, rest, before, texts, parts, [stop])
        texts = {file: self._shelf.text(file) for file in parts}
        blocks = _counting(texts)
        if not blocks or (before and before <= blocks[0].about.updated):
            return None
        return self._fold(self._beginning(name, blocks[0], texts, depth), blocks, before, texts, parts, [])

    def of_imported(self, head: Head) -> Record | None:
        """What its last turns would have made of a record. It is only ever told of, and never taken up."""
        record = Record(head.scope, name=head.name)
        for file in self._shelf.of_log(head.name)[-_IMPORTED_FILES:]:
            for block in _blocks_in(file, self._shelf.text(file)):
                record = transitions.after_block(record, self._as_shown(block)) if block.is_a_turn else record
        return replace(record, updated=head.updated) if record.requests else None

    def _beginning(self, name: str, first: Block, texts: dict[str, str], depth: int) -> Record:
        fields = log.header_in(texts[first.file].split("\n"))
        about, scope = first.about, Scope(fields.get("agent_id", ""), fields.get("chat", ""))
        blank = Record(scope, fields.get("session", ""), name, began=about.began, machine=fields.get("machine", ""))
        blank.after, blank.stands_alone = about.after, "stands_alone" in about.flags
        follows = "borrowed" in about.flags and depth < _MOST_EARLIER
        previous = self.record(about.after, about.began, depth + 1) if follows else None
        return transitions.begin(blank, previous if previous and previous.scope == scope else None)

    def _fold(
        self,
        record: Record,
        blocks: list[Block],
        before: str,
        texts: dict[str, str],
        parts: list[str],
        stops: list[Stop],
    ) -> Record:
        taken = [block for block in blocks if not before or block.about.updated < before]
        passed_over = {id(block) for block in [each for each in taken if each.kind == log.TURN][:-_MOST_TURNS]}
        protected = self._context.settings.number("tailProtectCount")
        last, text = parts[-1], texts[parts[-1]]
        for position, block in enumerate(taken, 1):
            if id(block) not in passed_over:
                record = transitions.after_block(record, self._as_shown(block), protected)
            if position == len(blocks):
                stops.append(Stop(record, block.about.updated, last, len(text), self._proof(parts, last, text)))
            elif position == len(blocks) - 1 and (ending := blocks[-1]).file == last:
                start = text.rfind(f"\n{log.HEADING}")
                if f'"updated":"{ending.about.updated}"' in text[start:]:  # It is the last in its file too.
                    stops.append(Stop(record, block.about.updated, last, start, self._proof(parts, last, text[:start])))
        if blocks and len(taken) == len(blocks):
            self._keep(record.name, stops[-_STOPS:])
        return record

    def _proof(self, parts: list[str], file: str, text: str) -> str:
        return digest(self._rules, *map(self._signature, parts[: parts.index(file)]), text.rstrip())

    def _as_shown(self, block: Block) -> Block:
        """Masked, since a person may have edited it, and without the gaps that forgetting has left."""
        parts = []
        closes = block.about.action == transitions.FINISH
        for part in (part for part in block.parts if closes or part.label not in log.REPEATS):
            text = masking.mask(part.text) if block.edited else part.text
            text = tombstones.tidied(text) if tombstones.GONE in text else text
            if text or not part.text:  # An empty one clears its section.
                parts.append(Part(part.label, text))
        return replace(block, parts=parts)

    def _stops_of(self, name: str) -> list[Stop]:
        if name not in self._stops:
            try:
                self._stops[name] = list(map(_stop, jsonfile.list_at(logs.cached(self._store, name), "stops")))
            except (TypeError, LookupError, AttributeError):
                self._stops[name] = []  # It is only a cache.
        return self._stops[name]

    def _keep(self, name: str, stops: list[Stop]) -> None:
        self._stops[name] = stops
        logs.cache(self._store, name, {"stops": stops})
        if self._rules_now() != self._rules:  # A purge has ended meanwhile, and this may hold what it erased.
            files.remove(self._store.cache(f"{logs.FOLDED}/{name}.json"))


def _counting(texts: dict[str, str]) -> list[Block]:
    """The blocks that count for the work state, in order."""
    found = (block for file, text in texts.items() if _COUNTS in text for block in _blocks_in(file, text))
    return sorted((block for block in found if block.about.began), key=lambda block: block.about.updated)


def _blocks_in(file: str, text: str) -> list[Block]:
    lines = text.split("\n")
    return [replace(block, edited=not log.is_as_written(block, lines)) for block in log.blocks(lines, file)]


def _stop(saved: Json) -> Stop:
    record = Record(**saved["record"])
    record.scope = Scope(**saved["record"]["scope"])
    record.messages = [Message(**message) for message in saved["record"]["messages"]]
    for name in ("items", "earlier_items"):
        setattr(record, name, [Item(**item) for item in saved["record"][name]])
    return Stop(**{**saved, "record": record})
