"""What a host has written and we could not read. Hosts change their layouts, and nothing may be lost unsaid."""

from __future__ import annotations

import re
from collections import Counter

from ..errors import Failure
from ..hosts.typed import typed_by_user
from ..store.jsonfile import text_at
from ..text import gist, some_of
from ..value import TYPE_CHECKING
from .events import PLACE

if TYPE_CHECKING:
    from typing import Iterable, Iterator

    from ..store.jsonfile import Json
    from .events import Reading, Turn


UNKNOWN = "files in an unknown layout; if they are a host's transcripts, upgrade agent-memory"
EARLIER = "sessions in a layout that their host no longer writes; resume one there if it lets you, then import again"
UNSPOKEN = "sessions that have content, but no request or no reply in a layout that we know; upgrade agent-memory"

# In a key, a flag, or a row's type, role or model: what hosts keep beside a conversation.
_BESIDE = (
    r"(?i)system|developer|meta|context|session|info|warning|attachment|summary|title|snapshot|progress|queue|hook|state"
    r"|setting|instruction|think|thought|reason|transformed|synthetic|sidechain|shell|skill"
    r"|last-prompt|request-|cwd|path|director"
)
_WORDS = r"\w+[,.]? \w+[,.]? \w|[\u3040-\u9fff\uac00-\ud7af]{4}"
_COMPARED = 40  # Letters.


class Unreadable(Failure):
    """A file in a layout that we know of and do not read. The message names such files, and the remedy."""


def check_layout(reading: Reading, rows: list[Json], source: str) -> None:
    """The whole, and its last turn by itself: the host may have been upgraded since the others."""
    last = [turn for turn in reading.turns[-1:] if not turn.aside]
    latest = (row for row in rows if last and row[PLACE] >= last[0].place)
    if was_missed(reading.turns, rows) or was_missed(last, latest):
        cause = f"{source} has words in a layout that we do not know, so only what the hooks were told was captured"
        reading.problem, reading.is_unknown = f"{cause}; upgrade agent-memory, then run `import`", True


def was_missed(turns: list[Turn], rows: Iterable[Json]) -> bool:
    """Whether they lack a request or a reply, while the rows have words that they do not.

    That needs to know no layout, and an empty session raises no alarm.
    """
    asked = any(turn.request or turn.notice or turn.automated for turn in turns)
    if asked and any(turn.replies or turn.calls or turn.error or turn.interrupted for turn in turns):
        return False
    read = gist(" ".join(text for turn in turns for text in (turn.request, turn.notice, turn.plan, *turn.replies)))
    return any(gist(text)[:_COMPARED] not in read for row in rows for text in _words_in(row))


def _words_in(row: Json) -> Iterator[str]:
    waiting: list[object] = [row]
    while waiting:
        node = waiting.pop()
        if isinstance(node, list):
            waiting += node
        elif isinstance(node, dict) and not _is_beside(node):
            waiting += [child for key, child in node.items() if not re.search(_BESIDE, key)]
        elif isinstance(node, str) and re.search(_WORDS, typed := typed_by_user(node)):
            yield typed


def _is_beside(node: Json) -> bool:
    flags = [key for key, child in node.items() if child is True]
    return bool(re.search(_BESIDE, " ".join([*flags, *(text_at(node, key) for key in ("type", "role", "model"))])))


def counted(cases: list[tuple[str, str, int]]) -> list[str]:
    """Given each place, why it was not read, and how much of it: one message for each cause."""
    counts: Counter[str] = Counter()
    first: dict[str, str] = {}
    places: dict[str, dict[str, None]] = {}
    for place, why, count in cases:
        kind = why.partition(", as in: ")[0]
        counts[kind] += count
        first.setdefault(kind, why)
        places.setdefault(kind, {})[place] = None
    return [f"{counts[kind]:,} {why} (in {some_of(list(places[kind]))})" for kind, why in first.items()]
