"""A day's report: the pieces of work that its sessions and notes tell of."""

from __future__ import annotations

import os
import re
from datetime import date

from .. import markdown
from ..briefing.statements import statements
from ..forget import tombstones
from ..notes import prose
from ..notes.prose import Statement, statements_in
from ..search import note_dates
from ..search.document import HUMAN, MODEL, Document, Passage
from ..search.index import ALL_DAYS, Index
from ..search.lookup import visible_lines
from ..search.splitting import SEPARATOR, TIMED, without_label
from ..search.visibility import Visibility
from ..sessions import log, logs, prompts, workflow
from ..sessions.events import title_of
from ..sessions.log import Block
from ..sessions.workflow import EDIT, FINISHED, FOR_REQUEST, TESTS
from ..store.context import Context
from ..store.sources import is_borrowed
from ..text import essence, sentences
from ..value import value
from . import wording
from .wording import DONE, OPEN

_TOPIC_START = 50  # Characters. Topics that start alike are one, however they were cut.
_ENVELOPE = r"^\[[^]]{1,200}] *| *\[message_id: [^]]{1,99}]$"  # Of a chat message.
_WORDS_OF_A_TITLE = 5  # A shorter heading is a label, and is given the first thing that its section says.
_MOST_CHUNKS = 30  # Read of one file for one day: up to some 2,000 paragraphs.


@value
class Cited:
    text: str
    source: str


@value
class Work:
    topic: Cited | None = None  # None for the lines of a list such as "TODO", which belong to no one topic.
    gist: Cited | None = None  # What stands for it in a week, where its details are not shown. None if nothing can.
    title: str = ""  # The heading that the topic starts with.
    asked: list[Cited] = []  # A session's further requests.
    told: list[Cited] = []  # What a note says besides.
    commits: list[Cited] = []
    done: list[Cited] = []
    files: list[Cited] = []
    decided: list[Cited] = []
    open: list[Cited] = []
    is_request: bool = False  # Then its topic says what was wanted, and not what came of it.

    @property
    def has_details(self) -> bool:
        return any((self.told, self.commits, self.done, self.files, self.decided, self.open))


def topic_key(topic: str) -> str:
    return essence(topic[:_TOPIC_START])


def _name_after(work: Work, requests: list[Cited]) -> Work:
    """People often open with how to work, and not what on. Then what the agent reported says more."""
    telling: dict[str, Cited] = {}
    for at, request in enumerate(requests):
        text = wording.without_run_up(request.text)
        if wording.stands_alone(text, opens_session=at == 0):
            telling.setdefault(topic_key(text), Cited(text, request.source))
    asked = list(telling.values())
    results = [*work.commits, *work.done, *work.open, *work.files]
    outcome = set().union(*(wording.subject_terms(item.text) for item in results))
    bearing = [request for request in asked if wording.bears_on(request.text, outcome)]
    opener = [request for request in asked[:1] if request.source == requests[0].source]
    sure = [request for request in opener if wording.is_a_title(request.text)] + bearing
    subjects = [Cited(commit.text.partition(": ")[2], commit.source) for commit in work.commits]
    reported = [item for item in subjects + work.done if wording.stands_alone(item.text, opens_session=True)]
    weak = [request for request in requests if prompts.names_anything(request.text)] + subjects + work.done
    fullest = sorted(weak, key=lambda item: -len(wording.subject_terms(item.text)))
    work.topic = next(iter(sure + asked + reported + fullest), None)
    work.gist = next(iter(sure + reported + (opener if results else asked)), None)
    work.asked = [request for request in (opener + bearing if bearing else asked) if request is not work.topic]
    return work


def _request_of(turn: Block) -> str:
    """The topic is only its first line, and may be cut short."""
    if prompts.names_no_topic(turn.text(log.USER)):
        return "" if turn.topic == log.NO_TOPIC else tombstones.tidied(turn.topic)
    typed = tombstones.tidied(turn.text(log.USER))
    plans = [title_of(text) for text in turn.texts(log.PLAN, log.ASSISTANT)[:1] if text.startswith("#")]
    if plans and plans[0] and typed.endswith(plans[0]):
        return plans[0]
    return markdown.plain(wording.opening_prose(typed))


def work_of(requests: list[Cited], outcomes: list[tuple[str, Cited]]) -> Work:
    """Each of the `outcomes` comes with its heading in a workflow summary."""
    work = Work(is_request=True)
    for part, told in outcomes:
        text = told.text.partition(FOR_REQUEST)[0]
        item = Cited(text, told.source)
        if part == "Completed":
            _add_outcome(work, item)
        elif part == "Decisions":
            work.decided.append(item)
        elif part == "Pending" and not wording.is_a_chore(text):
            work.open.append(item)
    work.files = [path for path in work.files if not os.path.isabs(path.text)] or work.files  # Not plans and drafts.
    return _name_after(work, requests)


def _add_outcome(work: Work, item: Cited) -> None:
    if item.text.startswith(("commit ", "commit:")):
        work.commits.append(item)
    elif item.text.startswith(EDIT):
        paths = item.text[len(EDIT) :].split(", ")
        work.files += [Cited(path, item.source) for path in paths]
    elif item.text.startswith(FINISHED):
        if not wording.is_a_chore(item.text[len(FINISHED) :]):
            work.done.append(Cited(item.text[len(FINISHED) :], item.source))
    elif not item.text.startswith((TESTS, "used ")):
        work.done.append(item)


def _of_entry(document: Document, passages: list[Passage]) -> list[Work]:
    work = _work_of([each for each in statements_in(passages) if each.text != document.title], document.file)
    if document.title:
        line = next((passage.line for passage in passages if not passage.is_property), 1)
        work.topic = Cited(document.title, f"{document.file}:{line}")
        work.done, work.told = work.told[:1] + work.done, work.told[1:]  # It was saved as a finished task.
    elif work.told:
        work.topic = work.told.pop(0)
    work.gist = work.topic
    return [work]


def _of_note(document: Document, passages: list[Passage], whole: bool) -> list[Work]:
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
        if _kind_of(statement) or not any(map(wording.is_routine_heading, [*headings, timed.text if timed else ""])):
            title = subject or next(filter(wording.names_work, headings), "")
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
    return _name_after(Work(is_request=True), requests)


def _subject_of(document: Document, said: list[Statement]) -> str:
    """A file that is named for a subject is one piece of work. A diary is named for its day alone."""
    slug = re.sub(r"[\d\W_]+", " ", document.file.rpartition("/")[2].rpartition(".")[0]).strip()
    if document.role == "log" or not wording.names_work(slug):
        return ""
    titles = [heading for statement in said[:1] for heading in statement.headings[:1]]
    return next(filter(wording.names_work, titles if titles == [document.title] else []), slug)


def _has_title(document: Document, said: list[Statement]) -> bool:
    """Whether its first heading is the whole day's, and not that of the first piece of work."""
    over_all = all(statement.headings[:1] == [document.title] for statement in said)
    return over_all and (any(each.headings[1:] for each in said) or bool(note_dates.find_date(document.title).days))


def _from_the_date(headings: list[str]) -> list[str]:
    """The dated heading itself counts only if none is below it."""
    at = max(at for at, heading in enumerate(headings) if note_dates.find_date(heading).sure)
    return headings[at + 1 :] or headings[at:]


def _kind_of(statement: Statement) -> str:
    if statement.box:
        return OPEN if statement.box == " " else DONE
    if statement.text.startswith(("✅", "~~")):
        return DONE
    kinds = map(wording.kind_of, [statement.label, *statement.headings[-1:]])
    return "" if statement.nested and not statement.label else next(filter(None, kinds), "")


def _work_of(section: list[Statement], file: str) -> Work:
    work = Work()
    last_told = None
    for statement in section:
        source, text = f"{file}:{statement.line}", wording.without_time(statement.text)
        if wording.is_routine(text) or wording.says_nothing(text):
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
    work.title = wording.without_decoration(markdown.plain(heading))
    source = [*work.told, *work.done, *work.decided, *work.open][0].source
    if is_timed and work.told and not heading:
        first = wording.without_decoration(work.told.pop(0).text)
        work.title = first if wording.names_work(first) else ""
    telling = [item for item in work.told if wording.says_something(item.text)]
    if work.title:
        lead = (telling or work.told)[:1] if wording.size(work.title) < _WORDS_OF_A_TITLE else []
        text = ": ".join([work.title, *(item.text for item in lead)])
        work.topic = Cited(text, lead[0].source if lead and not is_timed else source)
    else:
        lead = (telling or [item for item in work.told if prompts.has_subject(item.text, first=True)])[:1]
        work.topic = next(iter(lead), None)
    work.gist, work.told = work.topic, [item for item in telling if item not in lead]
    return work


@value
class DayReport:
    day: date
    files: list[str] = []
    sessions: set[str] = set()
    runs: list[Block] = []
    work: list[Work] = []


@value
class _Session:
    time: str = ""
    requests: list[Cited] = []
    outcomes: list[tuple[str, Cited]] = []


def sources(context: Context, index: Index, days: tuple[int, int] = ALL_DAYS) -> dict[int, list[Document]]:
    """For each day, the caller's files that are of that day or have a section of it."""
    whole = [(document.day, document) for document in index.documents(days) if _is_of_its_day(document)]
    found: dict[int, dict[str, Document]] = {}
    for day, document in whole + index.dated_sections(days):
        borrowed = is_borrowed(context.store, document.file)
        if context.sees(document.file, document.owner) and not (borrowed or prose.is_dream_report(document.file)):
            found.setdefault(day, {})[document.file] = document
    return {day: list(found[day].values()) for day in sorted(found)}


def _is_of_its_day(document: Document) -> bool:
    is_of_a_month = document.role == "note" and note_dates.names_a_period(document.file, document.date)
    return document.is_of_a_day and not is_of_a_month


def reports(context: Context, index: Index, visible: Visibility, days: tuple[int, int]) -> list[DayReport]:
    """One for each of these days that has a source."""
    return [_report(context, index, visible, day, files) for day, files in sources(context, index, days).items()]


def _report(context: Context, index: Index, visible: Visibility, day: int, documents: list[Document]) -> DayReport:
    report = DayReport(date.fromordinal(day), [document.file for document in documents])
    sessions: dict[str, _Session] = {}
    for document in sorted(filter(visible.shows, documents), key=lambda document: document.created):
        if document.role == "session":
            _add_log(report, sessions, document.file, visible_lines(context, visible, document.file, comments=True))
            continue
        found = index.passages_on(document.file, day, _MOST_CHUNKS)
        passages = [passage for passage in found if visible.shows_passage(document, passage)]
        if document.role == "workflow":
            outcomes = [
                (each.text.partition(":")[0], Cited(without_label(each), f"{document.file}:{each.line}"))
                for each in passages
            ]
            sessions.setdefault(logs.session_in(document.file), _Session()).outcomes += outcomes
        elif document.role == "entry":
            report.work += _of_entry(document, passages)
        elif document.day == day and _is_of_its_day(document):
            report.work += _of_note(document, passages, whole=True)
        else:
            report.work += _of_note(document, list(filter(_is_under_a_date, passages)), whole=False)
    report.work = _without_copies(report.work)
    in_order = sorted(sessions.values(), key=lambda session: session.time or "24:00")
    report.work[:0] = [work_of(session.requests, session.outcomes) for session in in_order]
    return report


def _add_log(report: DayReport, sessions: dict[str, _Session], file: str, lines: list[str]) -> None:
    for block in log.blocks(lines):
        key = logs.session_at(file, block.topic_line)
        session = sessions.setdefault(key, _Session())
        for title, text, line in workflow.items_of(block):
            if tombstones.GONE not in text and tombstones.SUPERSEDED not in text:
                session.outcomes.append((title, Cited(text, f"{file}:{line}")))
        if block.is_a_turn:
            session.time = session.time or block.time
            report.runs.append(block)
            report.sessions.add(key)
            if request := "" if block.undone else _request_of(block):
                session.requests.append(Cited(request, f"{file}:{block.topic_line}"))


def _without_copies(written: list[Work]) -> list[Work]:
    """Folders of notes have many files twice."""
    firsts: dict[tuple[str, ...], Work] = {}
    for work in written:
        lines = (work.topic, *work.told, *work.done, *work.decided, *work.open)
        firsts.setdefault(tuple(line.text for line in lines if line), work)
    return list(firsts.values())


def _is_under_a_date(passage: Passage) -> bool:
    return any(note_dates.find_date(heading).sure for heading in passage.heading.split(SEPARATOR))
