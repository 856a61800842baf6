"""The work that an entry or a note tells of. A heading that names a subject makes one piece of its section."""

from __future__ import annotations

import re

from ...formats.document import Document
from ...language import prompts, reporting
from ...language.reporting import DONE, OPEN
from ...language.statements import statements
from ...notes.prose import Statement, statements_in
from ...search.passage import HUMAN, MODEL, Passage
from ...search.splitting import TIMED
from ...text import markdown, spelled_dates
from ...text.strings import sentences
from .work import Cited, Work, name_after

_ENVELOPE = r"^\[[^]]{1,200}] *| *\[message_id: [^]]{1,99}]$"  # Of a chat message.
_WORDS_OF_A_TITLE = 5  # A shorter heading is a label, and is given the first thing that its section says.


def of_entry(document: Document, passages: list[Passage]) -> list[Work]:
    work = _work_of([each for each in statements_in(passages) if each.text != document.title], document.file)
    if document.title:
        line = next((passage.line for passage in passages if not passage.is_property), 1)
        work.topic = Cited(document.title, f"{document.file}:{line}")
        work.done, work.told = work.told[:1] + work.done, work.told[1:]  # It was saved as a finished task.
    elif work.told:
        work.topic = work.told.pop(0)
    work.gist = work.topic
    return [work]


def of_note(document: Document, passages: list[Passage], whole: bool) -> list[Work]:
    """`whole` is false for the dated sections of a file that covers several days."""
    said = statements_in(passages)
    speakers = {statement.passage.speaker for statement in said}
    if speakers.intersection(HUMAN) and speakers.intersection(MODEL):
        return [_of_a_chat(document.file, [each for each in said if each.passage.speaker in HUMAN])]
    found = []
    for key, section in _sections(document, said, whole).items():
        work = _work_of(section, document.file)
        if work.has_details:
            timed = TIMED.match(section[0].text)
            found.append(_with_topic(work, key if isinstance(key, str) else "", bool(timed)))
    return found


def _sections(document: Document, said: list[Statement], whole: bool) -> dict[str | int, list[Statement]]:
    """By the heading that names their work. Under none, a paragraph or list stands alone, by its line."""
    subject = _subject_of(document, said) if whole else ""
    has_title = whole and _has_title(document, said)
    sections: dict[str | int, list[Statement]] = {}
    key: str | int = 0
    timed: Statement | None = None
    for above, statement in zip([None, *said], said):
        headings = statement.headings[has_title:] if whole else _from_the_date(statement.headings)
        if TIMED.match(statement.text):  # A heading, which the index keeps as a line.
            timed = statement
        elif timed and timed.headings != statement.headings:
            timed = None
        if _kind_of(statement) or not any(map(reporting.is_routine_heading, [*headings, timed.text if timed else ""])):
            title = subject or next(filter(reporting.names_work, headings), "")
            key = title or (timed.line if timed else key if _goes_on(above, statement) else statement.line)
            sections.setdefault(key, []).append(statement)
    return sections


def _goes_on(above: Statement | None, statement: Statement) -> bool:
    """Whether it is a detail of the line above, or the next item after the same lead-in."""
    if above and statement.label:
        return statement.label == above.label
    return above is not None and statement.nested and statement.passage is above.passage


def _of_a_chat(file: str, said: list[Statement]) -> Work:
    typed = (each for each in said if "HEARTBEAT" not in each.text)
    requests = [Cited(re.sub(_ENVELOPE, "", each.text), f"{file}:{each.line}") for each in typed]
    return name_after(Work(is_request=True), requests)


def _subject_of(document: Document, said: list[Statement]) -> str:
    """A file that is named for a subject is one piece of work. A diary is named for its day alone."""
    slug = re.sub(r"[\d\W_]+", " ", document.file.rpartition("/")[2].rpartition(".")[0]).strip()
    if document.role == "log" or not reporting.names_work(slug):
        return ""
    titles = [heading for statement in said[:1] for heading in statement.headings[:1]]
    return next(filter(reporting.names_work, titles if titles == [document.title] else []), slug)


def _has_title(document: Document, said: list[Statement]) -> bool:
    """Whether its first heading is the whole day's, and not that of the first piece of work."""
    over_all = all(statement.headings[:1] == [document.title] for statement in said)
    return over_all and (any(each.headings[1:] for each in said) or bool(spelled_dates.find(document.title).days))


def _from_the_date(headings: list[str]) -> list[str]:
    """The dated heading itself counts only if none is below it."""
    at = max(at for at, heading in enumerate(headings) if spelled_dates.find(heading).sure)
    return headings[at + 1 :] or headings[at:]


def _kind_of(statement: Statement) -> str:
    if statement.box:
        return OPEN if statement.box == " " else DONE
    if statement.text.startswith(("✅", "~~")):
        return DONE
    kinds = map(reporting.kind_of, [statement.label, *statement.headings[-1:]])
    return "" if statement.nested and not statement.label else next(filter(None, kinds), "")


def _work_of(section: list[Statement], file: str) -> Work:
    work = Work()
    last_told = None
    for statement in section:
        source, text = f"{file}:{statement.line}", reporting.without_time(statement.text)
        if reporting.is_routine(text) or reporting.says_nothing(text):
            continue
        if kind := _kind_of(statement):
            getattr(work, kind).append(Cited(text.strip("✅~ "), source))
            continue
        found = statements(text)
        work.decided += [Cited(decision, source) for decision in found.decisions]
        work.open += [Cited(item, source) for item in found.pending]
        marked = found.decisions + found.pending
        others = [part for part in sentences(text) if not any(part in one or one in part for one in marked)]
        if told := " ".join(others) if marked else text:
            if _goes_on(last_told, statement):
                work.told[-1].text += f"; {told}"
            else:
                work.told.append(Cited(f"{statement.label} {told}".strip(), source))
            last_told = statement
    return work


def _with_topic(work: Work, heading: str, is_timed: bool) -> Work:
    work.title = reporting.without_decoration(markdown.plain(heading))
    source = [*work.told, *work.done, *work.decided, *work.open][0].source
    if is_timed and work.told and not heading:
        first = reporting.without_decoration(work.told.pop(0).text)
        work.title = first if reporting.names_work(first) else ""
    telling = [item for item in work.told if reporting.says_something(item.text)]
    if work.title:
        lead = (telling or work.told)[:1] if reporting.size(work.title) < _WORDS_OF_A_TITLE else []
        text = ": ".join([work.title, *(item.text for item in lead)])
        work.topic = Cited(text, lead[0].source if lead and not is_timed else source)
    else:
        lead = (telling or [item for item in work.told if prompts.has_subject(item.text, first=True)])[:1]
        work.topic = next(iter(lead), None)
    work.gist, work.told = work.topic, [item for item in telling if item not in lead]
    return work
