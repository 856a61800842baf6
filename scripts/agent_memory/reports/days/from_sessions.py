"""The work of a session on one day: the requests in its logs, and the outcomes in its workflow summaries."""

from __future__ import annotations

import os

from ...formats import session_log, tombstones
from ...formats.session_log import USER, Run
from ...formats.workflow import EDIT, FOR_REQUEST, TESTS
from ...language import reporting, topics
from ...search.passage import Passage
from ...search.splitting import without_label
from ...text import markdown
from ...work.turn import title_of
from .work import Cited, Work, name_after

_FINISHED = "finished: "


def request_of(run: Run, lines: list[str]) -> str:
    """The topic is only its first line, and may be cut short."""
    messages = session_log.unquote(lines)
    if not messages or messages[0].speaker != USER:
        return "" if run.topic == session_log.NO_TOPIC else tombstones.tidied(run.topic)
    typed = tombstones.tidied(messages[0].text)
    plans = [title_of(message.text) for message in messages[1:2] if message.text.startswith("#")]
    if plans and plans[0] and typed.endswith(plans[0]):
        return plans[0]
    return markdown.plain(topics.opening_prose(typed))


def work_of(requests: list[Cited], outcomes: list[tuple[str, Passage]]) -> Work:
    """`outcomes` are the passages of its workflow summaries, each with its file."""
    work = Work(is_request=True)
    for file, passage in outcomes:
        part = passage.text.partition(":")[0]
        text = without_label(passage).partition(FOR_REQUEST)[0]
        item = Cited(text, f"{file}:{passage.line}")
        if part == "Completed":
            _add_outcome(work, item)
        elif part == "Decisions":
            work.decided.append(item)
        elif part == "Pending" and not reporting.is_a_chore(text):
            work.open.append(item)
    work.files = [path for path in work.files if not os.path.isabs(path.text)] or work.files  # Not plans and drafts.
    return name_after(work, requests)


def _add_outcome(work: Work, item: Cited) -> None:
    if item.text.startswith(("commit ", "commit:")):
        work.commits.append(item)
    elif item.text.startswith(EDIT):
        paths = item.text[len(EDIT) :].split(", ")
        work.files += [Cited(path, item.source) for path in paths]
    elif item.text.startswith(_FINISHED):
        if not reporting.is_a_chore(item.text[len(_FINISHED) :]):
            work.done.append(Cited(item.text[len(_FINISHED) :], item.source))
    elif not item.text.startswith((TESTS, "used ")):
        work.done.append(item)
