"""How a summary reads, and which of its lines are chosen when there are too many."""

from __future__ import annotations

import re
from datetime import date, timedelta

from .. import clock
from ..briefing import statements
from ..recall import block
from ..store.layout import is_absolute
from ..text import essence, one_line
from ..value import TYPE_CHECKING
from . import wording
from .days import Cited, DayReport, Work, topic_key

if TYPE_CHECKING:
    from typing import Callable, TypeVar

    T = TypeVar("T")

_COMMIT_WEIGHT = 3

_LINE_WIDTH = 300
_TOPIC_WIDTH = 160  # Where it explains another line.
_MOST_ITEMS = 200  # Of a day.
_MOST_TOPICS = 20  # Of a week.
_MOST_LINES = 60  # In any other section.
_MOST_DETAILS = 10  # Of one kind, in an item.
_MOST_ASIDES = 4  # Further requests and remarks, in an item.
_NAMED_FILES = 3
_NOTHING = "\n> Its files hold nothing to report: only small talk, routine checks, tables or code.\n"


def _evenly(items: list[T], most: int) -> list[T]:
    """From the first to the last, so that the evening is not lost to the morning."""
    if len(items) <= most:
        return items
    return [items[step * (len(items) - 1) // (most - 1)] for step in range(most)]


def _unique(items: list[Cited], key: Callable[[str], str] = essence) -> list[Cited]:
    firsts: dict[str, Cited] = {}
    for item in items:
        firsts.setdefault(key(item.text), item)
    return list(firsts.values())


def _in_turns(groups: list[list[Cited]], most: int) -> set[str]:
    """The texts that are chosen if each group has its first before any has its second."""
    turns = [(turn, item.text) for group in groups for turn, item in enumerate(group)]
    return set(list(dict.fromkeys(text for _, text in sorted(turns, key=lambda pair: pair[0])))[:most])


def _key_topics(reports: list[DayReport], most: int) -> tuple[list[Cited], int]:
    """Each day's largest pieces of work, in their order; and how many there are. Further requests fill what is left."""
    every = [work for report in reports for work in report.work]
    topics = _unique([item for work in every for item in (work.gist, *_other_matters(work)) if item], topic_key)
    texts = {topic.text for topic in topics}
    by_size = (sorted(report.work, key=_size, reverse=True) for report in reports)
    chosen = _in_turns([[work.gist for work in day if work.gist and work.gist.text in texts] for day in by_size], most)
    others = [[item for item in _other_matters(work) if item.text in texts] for work in every]
    chosen |= _in_turns(others, most - len(chosen))
    return [topic for topic in topics if topic.text in chosen], len(topics)


def _other_matters(work: Work) -> list[Cited]:
    """In a session that changed something, the further requests are mostly steps towards that."""
    return [] if work.commits or work.files or work.done else work.asked


def _size(work: Work) -> int:
    others = (work.asked, work.told, work.done, work.decided, work.open, _unique(work.files))
    return _COMMIT_WEIGHT * len(work.commits) + sum(map(len, others))


def _still_open(reports: list[DayReport]) -> set[str]:
    """The texts of the open items that nothing on the same or a later day reports as done."""
    kept: dict[str, set[str]] = {}
    for report in reports:
        kept.update({item.text: statements.subject(item.text) for work in report.work for item in work.open})
        for work in report.work if kept else ():
            said = work.told if work.is_request or not work.topic else [work.topic, *work.told]
            for lines, closes in ((work.commits + work.done, statements.is_named), (said, statements.is_reported_done)):
                for line in lines:
                    about = statements.subject(line.text)
                    near = [item for item, subject in kept.items() if 2 * len(subject & about) > len(subject)]
                    for item in near:
                        if closes(item, [line.text]):
                            del kept[item]
    return set(kept)


def day_text(report: DayReport) -> str:
    text = f"# Daily Summary — {report.day}\n"
    if report.runs:
        sessions, messages, tokens = _counts([report])
        text += f"\n**Sessions:** {sessions}\n**Messages:** {messages}\n**Est. tokens:** ~{tokens}\n"
    left = _still_open([report])
    named = [(work.topic, work) for work in report.work if work.topic]
    loose = [work for work in report.work if not work.topic]
    items = [
        "\n".join([f"{number}. {_line(topic)}", *(f"   - {_line(item)}" for item in _details(work, left))])
        for number, (topic, work) in enumerate(_evenly(named, _MOST_ITEMS), 1)
    ]
    sections = _section("Topics", items, len(named)) + _outcomes(loose, left)
    return block.printable(text + (sections or _NOTHING))


def week_text(monday: date, reports: list[DayReport]) -> str:
    return span_text(f"Weekly Summary — {clock.week_of(monday)}", monday, monday + timedelta(days=6), reports)


def span_text(title: str, start: date, end: date, reports: list[DayReport]) -> str:
    active = sum(bool(report.runs or report.work) for report in reports)
    text = f"# {title}\n> {start} to {end}\n\n**Active days:** {active}/{(end - start).days + 1}\n"
    if any(report.runs for report in reports):
        sessions, messages, tokens = _counts(reports)
        text += f"**Total sessions:** {sessions}\n**Total messages:** {messages}\n**Est. total tokens:** ~{tokens}\n"
    chosen, total = _key_topics(reports, _MOST_TOPICS)
    sections = _section("Key Topics", [f"{number}. {_line(topic)}" for number, topic in enumerate(chosen, 1)], total)
    left = _still_open(reports)
    sections += _outcomes([work for report in reports for work in report.work], left)
    return block.printable(text + sections + ("" if left else "\n> Nothing is recorded as left open.\n"))


def _counts(reports: list[DayReport]) -> tuple[int, str, int]:
    runs = [run for report in reports for run in report.runs]
    messages = f"{sum(run.users for run in runs)} user / {sum(run.assistants for run in runs)} assistant"
    return len({key for report in reports for key in report.sessions}), messages, sum(run.tokens for run in runs)


def _details(work: Work, left: set[str]) -> list[Cited]:
    kinds = (
        ("Also asked: ", work.asked, _MOST_ASIDES),
        ("", work.told, _MOST_ASIDES),
        ("", work.commits, _MOST_DETAILS),
        ("Done: ", work.done, _MOST_DETAILS),
        ("Edited ", _in_one_line(work.files), 1),
        ("Decided: ", work.decided, _MOST_DETAILS),
        ("Open: ", [item for item in work.open if item.text in left], _MOST_DETAILS),
    )
    return [Cited(label + one.text, one.source) for label, some, most in kinds for one in _evenly(_unique(some), most)]


def _in_one_line(files: list[Cited]) -> list[Cited]:
    paths = _unique(files, str)
    more = f" and {len(paths) - _NAMED_FILES} more" if len(paths) > _NAMED_FILES else ""
    return [Cited(", ".join(path.text for path in paths[:_NAMED_FILES]) + more, paths[0].source)] if paths else []


def _outcomes(works: list[Work], left: set[str]) -> str:
    committed_first = sorted(works, key=lambda work: not work.commits)
    return (
        _list("Done", list(map(_results, committed_first)))
        + _list("Decided", [_explained(work, work.decided) for work in works])
        + _list("Left open", [_explained(work, [item for item in work.open if item.text in left]) for work in works])
    )


def _results(work: Work) -> list[Cited]:
    """Its commits; failing that, one line for a session and what a note calls done."""
    if work.commits:
        amended = {commit.text.partition(": ")[2]: commit for commit in work.commits}
        return [commit for subject, commit in amended.items() if wording.names_a_change(subject)]
    if work.is_request:
        names = [Cited(path.text.rpartition("/")[2], path.source) for path in work.files if not is_absolute(path.text)]
        edits = [Cited(f"edited {files.text}", files.source) for files in _in_one_line(names)]
        explains = work.gist and not wording.wants_to_know(work.gist.text)
        return _explained(work, edits or work.done[:1]) if explains else []
    shipped = [item for item in work.told if wording.tells_of_shipping(item.text)]
    by_itself = [work.topic] if work.topic and wording.tells_of_shipping(work.topic.text) and not work.done else []
    return by_itself + _explained(work, work.done + shipped)


def _explained(work: Work, items: list[Cited]) -> list[Cited]:
    """Away from its item, "Update the help text" does not say whose."""
    if not work.gist:
        return items
    topic = one_line(work.title or work.gist.text, _TOPIC_WIDTH)
    return [item if item.text in topic else Cited(f"{topic} → {item.text}", item.source) for item in items]


def _list(title: str, groups: list[list[Cited]]) -> str:
    items = _unique([item for group in groups for item in group])
    chosen = _in_turns(groups, _MOST_LINES)
    return _section(title, [f"- {_line(item)}" for item in items if item.text in chosen], len(items))


def _section(title: str, lines: list[str], total: int) -> str:
    more = f"\n> {total - len(lines)} more are left out.\n" if total > len(lines) else ""
    return f"\n## {title}\n" + "".join(line + "\n" for line in lines) + more if lines else ""


def _line(item: Cited) -> str:
    """A long one ends with a whole sentence where it can."""
    text = one_line(item.text, _LINE_WIDTH)
    ends = [found.end() for found in re.finditer(r"[.!?](?= [A-ZА-Я])|[。！？]", text)]
    whole = ends and text.endswith("…") and ends[-1] > _LINE_WIDTH // 2
    return f"{text[: ends[-1]] if whole else text} ({item.source})"
