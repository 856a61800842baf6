"""The commands that import past sessions, and list captured ones day by day."""

from __future__ import annotations

import os
import sys
from datetime import date
from functools import partial

from .. import clock, markdown
from ..cli.commands import Arguments, Reply, command
from ..errors import Failure, explain
from ..habits import offers, reminder
from ..hosts import MODULES, adapter_for, history
from ..install.launching import command_line
from ..recall import block
from ..search.cache import with_index
from ..search.index import ALL_DAYS, Index
from ..search.lookup import visible_lines
from ..search.visibility import Visibility
from ..store import files, jsonfile
from ..store.context import Context
from ..store.layout import Store
from ..store.ownership import home
from ..text import one_line
from ..value import TYPE_CHECKING, value
from . import log, logs, prompts, unread
from .events import Past
from .importing import Imported, import_sessions, one_at_a_time
from .placing import Placer, Project, is_one_lost_project

if TYPE_CHECKING:
    from typing import Iterator

    from .events import Turn


_WORDS_TO_TRY = 3

_LOG_LINES = 50  # Printed from the end of a day's log.
_TOPICS_WIDTH = 100

_MOST_DAYS = 14


@command(
    "import",
    "[HOST] [--all-projects] [--from PATH] [--since DATE] [--dry-run]",
    "Add this project's past sessions from the hosts' own history.\n"
    f"HOST: {', '.join(MODULES)}; by default all. It is safe to run again.\n"
    "--all-projects puts every session into its own project's store. --from reads a copy of a history.",
    "claude-code --since 2026-03-01",
)
def import_(context: Context, given: Arguments) -> Reply:
    since = clock.parse_day(given.text("since")) if given.has("since") else date.min
    everywhere, dry_run = given.has("all-projects"), given.has("dry-run")
    found = history.find([adapter_for(name).host.name for name in given.words] or list(MODULES), _source(given))
    projects, unplaced = _chosen(context, found.sessions, given)
    progress = _Progress(sum(len(project.sessions) for project in projects))
    context.progress = progress.indexed
    results: list[tuple[Context, Imported]] = []
    for project in filter(lambda project: project.sessions, projects):
        try:
            theirs = context if project.store is context.store else context.in_store(project.store)
            theirs = theirs.as_agent(given.text("agent-id") or theirs.settings.values["agentId"])
            with one_at_a_time(dry_run):
                results.append((theirs, import_sessions(theirs, project.sessions, progress.read, since, dry_run)))
        except (Failure, OSError) as error:
            if not everywhere:
                raise
            context.warn(f"left out the sessions of {project.store.folder}: {explain(error)}")
        finally:
            progress.clear()
    read = (past for _, done in results for past in done.read)
    skipped = found.unread + [case for past in (*unplaced, *read) for case in past.unread]
    for message in unread.counted(skipped):
        context.warn(f"skipped {message}")
    opened = [theirs for theirs, _ in results] or [context]
    results = [(theirs, done) for theirs, done in results if done.turns]
    data = {
        "sessions": sum(sum(done.sessions.values()) for _, done in results),
        "turns": sum(done.turns for _, done in results),
        "skipped": sum(count for _, _, count in skipped),
    }
    lines = _summary(results, data, dry_run) if results else [_nothing(context, projects, found, given)]
    if results and not dry_run:
        habits, told = _habits([theirs for theirs, _ in results], context)
        data.update({"habits": habits} if habits else {})
        lines += told
    lines += [line for theirs in opened for line in _offers(theirs, is_here=theirs.store is context.store)]
    if results and not dry_run:
        lines += _search_to_try(results, given)
    return Reply(data, "\n".join(lines))


def _source(given: Arguments) -> str:
    path = os.path.abspath(os.path.expanduser(given.text("from"))) if given.has("from") else ""
    if given.has("from") and not (given.text("from") and (os.path.isdir(path) or os.path.isfile(path))):
        raise Failure(f"there is no file or folder {given.text('from')!r}; name a transcript, or a folder of them")
    return path


def _chosen(context: Context, sessions: list[Past], given: Arguments) -> tuple[list[Project], list[Past]]:
    """The projects to fill, and the sessions that were wanted and have none."""
    placer = Placer(context.store, context.cwd)
    unplaced = placer.place(sessions)
    if given.has("all-projects"):
        return placer.projects, unplaced
    own = placer.projects[0]
    if given.has("from") and not own.sessions:
        is_one = len(sessions) == 1 and os.path.isfile(_source(given))
        if is_one or is_one_lost_project(sessions):
            own.sessions = sessions
            for past in unplaced:
                past.skipped = {}
    return [own], [past for past in unplaced if not (past.folder or past.is_of)]  # They could be of any project.


class _Progress:
    def __init__(self, total: int) -> None:
        self._begun, self._total = 0, total

    def read(self, past: Past) -> Iterator[Turn]:
        self._begun += 1
        self._show(f"Importing: {self._begun:,} of {self._total:,} sessions")
        return history.turns_of(past)

    def indexed(self, done: int, total: int) -> None:
        self._show(f"Indexing: {done:,} of {total:,} files")

    def clear(self) -> None:
        self._show("")

    def _show(self, line: str) -> None:
        if sys.stderr and sys.stderr.isatty():
            sys.stderr.write(f"\r\033[K{line}")
            sys.stderr.flush()


def _summary(results: list[tuple[Context, Imported]], totals: dict[str, int], dry_run: bool) -> list[str]:
    days = [day for _, done in results for day in done.days]
    verb = "Would import" if dry_run else "Imported"
    lines = [f"{verb} {totals['turns']:,} turn(s) of {totals['sessions']:,} session(s), {min(days)} to {max(days)}."]
    for theirs, done in results:
        hosts = ", ".join(f"{count:,} from {host}" for host, count in done.sessions.items())
        gone = "" if os.path.isdir(theirs.store.folder) else " (this folder is gone)"
        lines.append(f"  {block.inline(theirs.store.folder)}{gone}: {hosts}")
    return lines


def _nothing(context: Context, projects: list[Project], found: history.Found, given: Arguments) -> str:
    if any(project.sessions for project in projects):
        return "Nothing new was imported."
    if found.sessions and not given.has("all-projects"):
        source = ["--from", given.text("from")] if given.has("from") else []
        others = f"{len(found.sessions):,} ran elsewhere: {command_line('import', '--all-projects', *source)}"
        return f"No past session ran in {context.store.folder}. {others}"
    if found.unread or found.sessions:
        return "Nothing was imported: the past sessions that were found could not be read, or have no project."
    if given.has("from"):
        return "No session of yours was found there. Unpack an archive first; subagents' transcripts are left out."
    whose = f" of {given.word(0)}" if given.words else ""
    return f"No past sessions{whose} were found. If a host keeps them in an unusual place, name it with --from."


def _habits(stores: list[Context], context: Context) -> tuple[int, list[str]]:
    """How many candidates there are now, and the command that offers those of each project."""

    def count(theirs: Context, index: Index) -> int:
        reminder.count(theirs, index)
        return len(offers.candidates(theirs, index))

    counts = [(theirs, with_index(theirs, partial(count, theirs))) for theirs in stores]
    total = sum(found for _, found in counts)
    lines = [f"Found {total:,} candidate habit(s): repeated requests, rules and recurring errors."]
    for theirs, found in counts:
        place = _place(theirs.store, is_here=theirs.store is context.store)
        lines += [f"  To go through {found:,} with your agent: {command_line('distill', *place)}"] * bool(found)
    return total, lines


def _place(store: Store, is_here: bool) -> list[str]:
    return [] if is_here and not store.named else ["--workspace", store.workspace]


def _offers(context: Context, is_here: bool) -> list[str]:
    """A host's own notes on the project are searched in place, once the user says so."""
    store, settings, lines = context.store, context.settings, []
    searched = [source.path for source in store.sources()]
    own = [source for source in settings.values["sources"] if source not in settings.inherited["sources"]]
    place = _place(store, is_here)
    for host in MODULES if settings.on("active") else ():
        notes_of = adapter_for(host).history.notes_of
        folder = os.path.realpath(notes_of(store.folder)) if notes_of else ""
        if folder and files.names_in(folder) and not any(files.is_at_or_below(folder, each) for each in searched):
            own.append("~" + folder[len(home()) :] if files.is_below(folder, home()) else folder)
            lines.append(f"{host} keeps notes of its own on {block.inline(store.folder)}. To search them too:")
            lines.append(f"  {command_line('settings', 'sources', jsonfile.render_line(own), *place)}")
    return lines


def _search_to_try(results: list[tuple[Context, Imported]], given: Arguments) -> list[str]:
    """The longest words of a recent request."""
    _, latest = max(results, key=lambda result: (bool(result[1].topics), max(result[1].days)))
    for topic in reversed(list(filter(prompts.has_subject, latest.topics)) or latest.topics):
        if words := prompts.telling_words(topic):
            best = sorted(words, key=lambda word: (not word.isalpha(), -len(word)))[:_WORDS_TO_TRY]
            flags = ["--all-projects"] if given.has("all-projects") else []
            flags += given.store_and_agent()
            return [f"Try: {command_line('search', ' '.join(word for word in words if word in best), *flags)}"]
    return []


@command("sessions", "[DATE] [AGENT]", "List 14 days of sessions, or print the end of one day's.", "2026-03-02")
def sessions(context: Context, given: Arguments) -> Reply:
    """The words hold a day, an agent, both or neither."""
    days = [word for word in given.words if word[:1].isdigit() or word.lower() in ("today", "yesterday")]
    agents = [word for word in given.words if word not in days]
    context = context.as_agent(agents[0] if agents else "")
    return _log_of_day(context, days[0]) if days else _latest_days(context)


def _log_of_day(context: Context, named: str) -> Reply:
    day = clock.parse_day(named)
    logs = _logs_by_day(context, (day.toordinal(), day.toordinal()))
    text = "\n".join(logs.get(str(day), Logged()).lines).strip()
    lines = text.split("\n")
    if len(lines) > _LOG_LINES:
        lines = [f"({len(lines) - _LOG_LINES} earlier lines left out)", *lines[-_LOG_LINES:]]
    return Reply({"date": str(day), "text": text}, "\n".join(lines) or f"No sessions on {day}.")


def _latest_days(context: Context) -> Reply:
    data = []
    rows = []
    for day, logged in _logs_by_day(context).items():
        topics, count = [turn.topic for turn in log.blocks(logged.lines) if turn.is_a_turn], len(logged.sessions)
        data.append({"date": day, "sessions": count, "topics": topics})
        rows.append(f"{day}  {count} session(s)  {block.inline(one_line('; '.join(topics), _TOPICS_WIDTH))}")
    return Reply(data, "\n".join(rows) or "No sessions.")


@value
class Logged:
    lines: list[str] = []
    sessions: set[str] = set()


def _logs_by_day(context: Context, days: tuple[int, int] = ALL_DAYS) -> dict[str, Logged]:
    """Each day's logs, newest day first."""

    def read(index: Index) -> dict[str, Logged]:
        visible = Visibility(context, index)
        found: dict[str, Logged] = {}
        for document in reversed(list(index.documents(days))):
            if document.role != "session" or not visible.shows(document):
                continue
            day = str(document.date)
            if len(found) < _MOST_DAYS or day in found:
                lines = visible_lines(context, visible, document.file)
                _, body_start = markdown.front_matter(lines)
                logged = found.setdefault(day, Logged())
                logged.lines[:0] = lines[body_start:]
                turns = [turn for turn in log.blocks(lines) if turn.is_a_turn]
                logged.sessions |= {logs.session_at(document.file, turn.topic_line) for turn in turns}
        return found

    return with_index(context, read)
