"""Reading the records, each at most once and without what was forgotten, and choosing the one that is meant.

The mirror, CURRENT_STATE.md, has the six sections of the latest, for people and older tools to read, edit and copy.
"""

from __future__ import annotations

import os
from datetime import datetime

from .. import clock
from ..errors import Failure, explain
from ..forget import origins, tombstones
from ..secrets import masking
from ..sessions.log import Message
from ..sessions.registry import Session, key_for
from ..store import files, jsonfile, seal
from ..store.context import Context
from ..store.layout import MIRROR, STATES, UNLISTED
from ..store.scope import Scope
from ..text import is_unicode, sentences
from ..value import TYPE_CHECKING, replace, value
from .record import (
    CONTINUED,
    DONE,
    EXCHANGES,
    OPEN,
    SECTIONS,
    Record,
    from_markdown,
    parse_head,
    settled,
    six_sections,
    with_section,
)

if TYPE_CHECKING:
    from typing import Callable, Iterator


_SEAL_LINE = 2

CONTINUED_FILE = f"{STATES}/continued.jsonl"  # Other clones' records that were closed or carried on here.
_HEAD_BYTES = 2048


@value
class Mirror:
    text: str = ""
    source: str = ""  # The file of the record that it shows.
    edited: Record | None = None  # What it says, if that is news: a person edited it or copied it in.


def resident(context: Context) -> Scope:
    """Whose the mirror and old archives are: the default agent's, unless this is the asker's own workspace."""
    parent, name = os.path.split(context.store.named or context.store.workspace)
    agent = context.scope.agent
    own = name == f"workspace-{agent}" or (name == agent and os.path.basename(parent) == "workspaces")
    return Scope(agent) if own else Scope()


def _look_at_mirror(context: Context, get: Callable[[str], Record | None]) -> Mirror:
    path = context.store.path(MIRROR)
    try:
        text = files.read_optional(path)
    except (Failure, OSError) as error:
        context.warn(f"skipped a file: {explain(error)}")
        return Mirror()
    if not text:
        return Mirror()
    facts, intact = seal.opened(text)
    mirror = Mirror(text, facts.get("source", ""))
    source = get(mirror.source)
    shown = from_markdown(masking.mask(text), MIRROR, resident(context))
    if intact and (not shown.has_work or (source and source.updated >= shown.updated)):
        return mirror
    if (facts and not intact) or not clock.parse_time(shown.updated):
        shown.updated = min(clock.stamp(), clock.stamp(datetime.fromtimestamp(os.path.getmtime(path))))
    if source:
        mirror.edited = _with_edits(source, shown)
    else:
        mirror.edited = replace(shown, status=facts.get("status", OPEN) if intact else OPEN)
    return mirror


def _with_edits(source: Record, shown: Record) -> Record:
    """A section that a person changed becomes a checkpoint."""
    as_written = from_markdown(f"{seal.MARKER}\n{six_sections(source)}", MIRROR, source.scope)
    edited = replace(source, updated=shown.updated, status=OPEN)
    for name in SECTIONS:
        if shown.section(name) != as_written.section(name):
            text = "\n".join(shown.all_decisions) if name == "decisions" else shown.section(name)
            edited = with_section(with_section(edited, name, ""), name, text)
    return edited


def write_mirror(context: Context, record: Record | None) -> None:
    shown = record or Record(resident(context), updated=clock.stamp())
    facts = {"source": shown.file, "status": "" if shown.unfinished else shown.status}
    path = context.store.path(MIRROR)
    if files.is_file_named(path) and not is_unicode(data := files.read_bytes(path)):  # Only a part of it was adopted.
        files.write(files.free_name(path + ".bak"), data)
    files.write_if_changed(path, seal.sealed(six_sections(shown), facts, _SEAL_LINE))


def file_for(context: Context, name: str) -> str:
    """A clone writes only files named for itself, so that two clones merge cleanly."""
    return f"{STATES}/{key_for(context, name)}{UNLISTED}"


def own_file(context: Context, session: Session) -> str:
    if session.record and context.store.older_branch() and not os.path.exists(context.store.path(session.record)):
        return file_for(context, session.record)  # Git has taken it away, and would not switch back over a new one.
    return session.record or file_for(context, session.name)


def read(context: Context, file: str, mask_facts: bool = True) -> Record | None:
    """The sections invite a person's edit, so they are always masked. The facts below them were masked when written."""
    try:
        text = files.read_optional(context.store.path(file))
    except (Failure, OSError) as error:
        context.warn(f"skipped a file: {explain(error)}")
        return None
    sections, heading, facts = (text, "", "") if mask_facts else text.partition(f"\n## {EXCHANGES}\n")
    return from_markdown(masking.mask(sections) + heading + facts, file, resident(context)) if text else None


class Records:
    """A reader's view, which takes no lock. A mirror that a person edited or copied in counts as the newest."""

    _MASKS_FACTS = True

    def __init__(self, context: Context) -> None:
        self.context = context
        checkout = context.checkout()
        self.worktree = checkout.worktree if checkout else ""
        self._whole: dict[str, Record | None] = {}
        self._heads: dict[str, Record] | None = None
        self._mirror = _look_at_mirror(context, self.get)
        if self._mirror.edited:
            self._whole[self._mirror.edited.file] = self._mirror.edited

    def get(self, file: str) -> Record | None:
        """A record, with its checkpoint as the record that set it has it now."""
        record = self._stored(file)
        holder = self._stored(record.checkpoint_from) if record else None
        if not (record and holder and holder.scope == record.scope):
            return record
        if holder.status == DONE and record.borrowed:
            return replace(record, status=DONE, checkpoint={}, checkpoint_from="")
        checkpoint = {} if holder.status == DONE else holder.checkpoint
        followed = replace(record, checkpoint=checkpoint, checkpoint_from=holder.file if checkpoint else "")
        return settled(followed) if record.status == OPEN and not checkpoint else followed

    def _stored(self, file: str) -> Record | None:
        if file not in self._whole:
            folder, _, name = file.partition("/")  # The name may come from a synced file, so it stays in the folder.
            is_a_record = folder == STATES and "/" not in name
            self._whole[file] = read(self.context, file, self._MASKS_FACTS) if is_a_record else None
        return self._whole[file]

    def in_scope(self, file: str) -> Record | None:
        record = self.get(file)
        return record if record and record.scope == self.context.scope else None

    def heads(self) -> list[Record]:
        """Whose and from when every record is, newest first. This is the one step that grows with their number."""
        if self._heads is None:
            self._heads = self._read_heads()
        known = {**self._heads, **{file: record for file, record in self._whole.items() if record}}
        edited = self._mirror.edited
        return sorted(known.values(), key=lambda head: (head is edited, head.updated), reverse=True)

    def _read_heads(self) -> dict[str, Record]:
        folder, whose = self.context.store.path(STATES), resident(self.context)
        heads = {}
        for name in files.names_in(folder):
            file = f"{STATES}/{name}"
            if name.endswith(UNLISTED):
                head = parse_head(_first_lines(f"{folder}/{name}"), file, whose)
                if head.updated:
                    heads[file] = head
                else:
                    self._stored(file)
        return heads

    def standing(self, heads: list[Record]) -> Iterator[Record]:
        """Those of the heads that no later session has followed, read whole."""
        followed = self._followed()
        for head in heads:
            record = self.get(head.file) if head.file not in followed else None
            if record and (record.has_work or record.status == DONE):
                yield record

    def _followed(self) -> set[str]:
        """A record that changed after its successor began belongs to a parallel session, and still stands."""
        heads = {head.file: head for head in self.heads()}
        marked = jsonfile.read_records(self.context.store.path(CONTINUED_FILE))
        continued = {(jsonfile.text_at(line, "file"), jsonfile.text_at(line, "updated")) for line in marked}
        followed = set()
        for head in heads.values():
            previous = heads.get(head.after)
            if previous and previous.updated <= head.began and (previous.scripted or not head.scripted):
                followed.add(previous.file)
            if head.status == CONTINUED or (head.file, head.updated) in continued:
                followed.add(head.file)
        return followed

    def here(self) -> list[Record]:
        """The heads of this agent, chat and worktree."""
        ours = (head for head in self.heads() if head.scope == self.context.scope)
        return [head for head in ours if head.worktree == self.worktree or head.file == MIRROR]

    def latest(self, heads: list[Record] | None = None) -> Record | None:
        """The work that a new session is told of. A scripted run counts only where no person's session is."""
        heads = self.here() if heads is None else heads
        closed_since = False
        for record in self.standing([head for head in heads if not head.scripted] or heads):
            if record.status == DONE:
                closed_since = True
            elif record.unfinished or not closed_since:
                return record
        return None

    def for_session(self, session: Session) -> Record | None:
        """Its own record, or else the one that it was briefed from."""
        return self.get(own_file(self.context, session)) or self.in_scope(session.offered)

    def of_every_agent(self) -> list[Record]:
        """Each agent's latest. A group sees only its own."""
        scope = self.context.scope
        by_agent: dict[str, list[Record]] = {}
        for head in self.heads():
            if head.scope == scope if scope.chat else not head.scope.chat:
                by_agent.setdefault(head.scope.agent, []).append(head)
        return list(filter(None, map(self.latest, by_agent.values())))


def _first_lines(path: str) -> list[str]:
    try:
        with files.reading(path) as file:
            return file.read(_HEAD_BYTES).decode("utf-8-sig", "replace").splitlines()[:-1]
    except OSError:
        return []  # Reading it whole will say why.


def without_forgotten(context: Context, record: Record) -> Record:
    forgotten = tombstones.load(context.store)
    if not forgotten.has_copies:
        return record
    origin = origins.of_record(record)
    holder = origins.of_file(context.store, record.checkpoint_from) if record.checkpoint_from else origin

    def kept(text: str, of: str = origin, traced_only: bool = False) -> str:
        shown = forgotten.without(of, text, traced_only)
        return text if shown == text else tombstones.tidied(shown)

    def kept_all(texts: list[str]) -> list[str]:
        return list(filter(None, map(kept, texts)))

    # An objective that was set on purpose often has the title of an entry, and outlasts it.
    checkpoint = {name: kept(text, holder, name == "objective") for name, text in record.checkpoint.items()}
    shown = replace(
        record,
        checkpoint={name: text for name, text in checkpoint.items() if text},
        messages=[Message(message.speaker, text) for message in record.messages if (text := kept(message.text))],
        todos={key: text for key, todo in record.todos.items() if (text := kept(todo))},
        items=[replace(item, text=text) for item in record.items if (text := kept(item.text))],
        earlier_items=[replace(item, text=text) for item in record.earlier_items if (text := kept(item.text))],
    )
    for name in ("objective", "step", "blockers", "plan", "failure", "summary"):
        setattr(shown, name, kept(getattr(record, name)))
    for name in ("decisions", "wishes", "outcomes", "results", "edited", "read"):
        setattr(shown, name, kept_all(getattr(record, name)))
    return shown


def say_again(context: Context, record: Record, text: str, at: str) -> None:
    """Words that the person gives a session after they were forgotten are that session's own. Hold the lock."""
    places = [origins.of_record(record), origins.of_log(origins.session_of(record), str(clock.today()))]
    places += [origins.of_file(context.store, record.checkpoint_from)] if record.checkpoint_from else []
    for tombstone in tombstones.load(context.store).standing:
        if tombstone.at >= at:
            continue
        reach = dict(tombstone.reach)
        for origin in places:
            if origin in reach:
                from ..forget.phrases import Finder

                reach[origin] = sorted(set(reach[origin]) - Finder(set(reach[origin])).marks_in(text))
            elif any(tombstone.covers(origin, part) for part in (text, *sentences(text))):
                reach[origin] = []
        if reach != tombstone.reach:
            tombstones.add(context.store, replace(tombstone, reach=reach))
