"""The files of format 1 that become blocks, and where each has gone.

Its session logs stay as they are: their turns are blocks already, without a closing comment. So their ids and
tombstones hold, and a clone that has not upgraded yet cannot conflict with one that has.
"""

from __future__ import annotations

import os
import re
from functools import lru_cache

from .. import markdown
from ..briefing import history
from ..errors import Failure
from ..search import splitting
from ..search.document import Passage
from ..sessions import log
from ..sessions.log import Block
from ..sessions.logs import Logs, name_of
from ..store import files
from ..store.context import Context
from ..store.layout import SESSIONS, UNLISTED, WORKFLOWS, role_of
from ..text import digest, essence

_OUR_ARCHIVE = r"/\d{4}-\d\d-\d\d_\d\d-\d\d-\d{3,9}-[0-9a-f]{8}[^/]*$|/\d{4}-\d\d-\d\d_[^/]*\.txt$"
_RECOGNISED_BY = 150  # Letters at the start of a text, whose middle may have been cut out.
_SESSIONS_HELD = 4
_CONVERTED = "_0000"  # As the number of a log's part, so that it comes first.


class Old:
    def __init__(self, context: Context) -> None:
        self.context, self.store = context, context.store
        self.records = self.store.records_of_format_1()
        archives = history.archive_files(self.store, (".md", UNLISTED))
        self.archives = [file for file in archives if re.search(_OUR_ARCHIVE, file)]
        named_for_a_log = (file for file in self._in(WORKFLOWS) if file.endswith(".json") and not role_of(file))
        self.workflows = [file for file in named_for_a_log if '\n  "source": "' not in self.text(file)]
        self.moved: dict[str, str] = {}  # The file of blocks that each has become.
        self.names: dict[str, str] = {}  # The log that each record has become.
        self._shelf = Logs(context)
        self._pulled = list(map(name_of, self.converted()))
        self.said_in = lru_cache(maxsize=_SESSIONS_HELD)(self._said_in)

    def _in(self, folder: str) -> list[str]:
        return [f"{folder}/{name}" for name in files.names_in(self.store.path(folder))]

    def text(self, file: str) -> str:
        """Empty if it is no text. One that is only out of reach for now stops the upgrade."""
        try:
            return files.read_optional(self.store.path(file))
        except (Failure, IsADirectoryError):
            return ""

    def _said_in(self, key: str) -> list[tuple[str, str, Passage]]:
        """Each passage of a session's logs of format 1, after its bare words and its file."""
        own = (file for file in self._shelf.of_session(key) if file.startswith(SESSIONS))
        plain = [file for file in own if (text := self.text(file)) and "machine" not in fields_of(text)]
        return [each for file in plain for each in self.passages(file)]

    def passages(self, file: str) -> list[tuple[str, str, Passage]]:
        return [
            (essence(passage.text), file, passage) for passage in splitting.parse(self.store, file, self.text(file))[1]
        ]

    def converted(self) -> list[str]:
        """The files of blocks that any clone's upgrade has written."""
        return [file for file in Logs(self.context).of_session("") if _CONVERTED in file]

    def log_of(self, record: str) -> str:
        """The name of the log that it has become, if any. A pull may have brought that, and taken the record."""
        if record in self.names or not record:
            return self.names.get(record, "")
        own = os.path.basename(record).partition(".")[0]
        return next((name for name in self._pulled if name == own or name.endswith(after_a_reset(record))), "")

    def is_logged(self, key: str, text: str) -> bool:
        return find(self.said_in(key), text) is not None

    def write(
        self, old: str, name: str, day: str, header: dict[str, str], blocks: list[Block], top: str = SESSIONS
    ) -> None:
        """Into a file of their own, which is named for the old one's content and never added to."""
        file = self.moved[old] = (
            f"{top}/{day}/{name}{_CONVERTED}{digest(os.path.basename(old), self.text(old))}{UNLISTED}"
        )
        if not os.path.exists(self.store.path(file)):
            body = "".join(f"\n{log.render(block)}\n" for block in blocks)
            files.write(
                self.store.path(file),
                f"{markdown.render_front_matter(header)}# Session Log — {day}\n{body}",
                alone=True,
            )


def after_a_reset(record: str) -> str:
    """Such a record had a random name. This follows the session's key in the name of its log."""
    return f"_r0{digest(record)}"


def fields_of(text: str) -> dict[str, str]:
    return markdown.front_matter(text.split("\n"))[0]


def find(passages: list[tuple[str, str, Passage]], text: str) -> tuple[str, Passage] | None:
    """The first that has its opening words."""
    words = essence(text.strip().partition("\n")[0].partition("…")[0])[:_RECOGNISED_BY]
    return next(((file, passage) for bare, file, passage in passages if words and words in bare), None)
