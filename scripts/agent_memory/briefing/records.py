"""Reading the records, and choosing the one that is meant. Readers take no lock."""

from __future__ import annotations

import os

from ..sessions import registry
from ..sessions.logs import Logs
from ..sessions.registry import Session
from ..store.context import Context, next_stamp
from ..store.layout import MIRROR
from ..store.scope import Scope
from ..value import TYPE_CHECKING, replace
from . import edits, transitions
from . import heads as reading
from .fold import Folds
from .heads import Head
from .record import ANSWERED, DONE, OPEN, Record, settled

if TYPE_CHECKING:
    from typing import Iterator


def resident(context: Context) -> Scope:
    """Whose the mirror and old archives are: the default agent's, unless this is the asker's own workspace."""
    parent, name = os.path.split(context.store.named or context.store.workspace)
    agent = context.scope.agent
    own = name == f"workspace-{agent}" or (name == agent and os.path.basename(parent) == "workspaces")
    return Scope(agent) if own else Scope()


class Records:
    """A mirror that a person edited or copied in counts as the newest, until a writer has made it a block."""

    def __init__(self, context: Context) -> None:
        self.context, self.shelf = context, Logs(context)
        checkout = context.checkout()
        self.worktree = checkout.worktree if checkout else ""
        self._folds = Folds(context, self.shelf)
        self.look_at_mirror()

    def look_at_mirror(self) -> None:
        self._heads: list[Head] | None = None
        self.mirror = edits.Mirror()  # For `get`, meanwhile.
        self.mirror = edits.read_mirror(self.context, self.shelf, resident(self.context), self.get)

    def get(self, name: str, before: str = "") -> Record | None:
        """A record, with its checkpoint as the log that set it has it. With `before`, as it stood until that stamp."""
        if self.mirror.edited and self.mirror.edited.name == name and not before:
            return self.mirror.edited
        record = self._folds.record(name, before)
        holder = self._folds.record(record.checkpoint_from, before) if record else None
        if not (record and holder and holder.scope == record.scope):
            return record
        if holder.status == DONE and record.borrowed:
            return replace(record, status=DONE, checkpoint={}, checkpoint_from="")
        checkpoint = {} if holder.status == DONE else holder.checkpoint
        followed = replace(record, checkpoint=checkpoint, checkpoint_from=holder.name if checkpoint else "")
        return settled(followed) if record.status in (OPEN, ANSWERED) else followed

    def in_scope(self, name: str) -> Record | None:
        record = self.get(name)
        return record if record and record.scope == self.context.scope else None

    def heads(self) -> list[Head]:
        """Of the live records, newest first."""
        heads = [head for head in self._live() if not head.is_imported]
        if not (edited := self.mirror.edited):
            return heads
        first = Head(edited.name, edited.file, edited.scope.agent, edited.scope.chat, edited.worktree)
        first.after, first.began, first.updated = edited.after, edited.began, edited.updated
        return [first, *(head for head in heads if head.name != edited.name)]

    def _live(self) -> list[Head]:
        if self._heads is None:
            self._heads = reading.live(self.context.store, self.shelf)
        return self._heads

    def standing(self, heads: list[Head]) -> Iterator[Record]:
        """Those of the heads that no later session has followed, read whole."""
        followed = self._followed()
        for head in heads:
            record = self.get(head.name) if head.name not in followed else None
            if record and (record.has_work or record.status == DONE):
                yield record

    def _followed(self) -> set[str]:
        """A record that changed after its successor began belongs to a parallel session, and still stands."""
        heads = {head.name: head for head in self.heads()}
        followed = {head.name for head in heads.values() if "followed" in head.flags}
        for head in heads.values():
            previous = heads.get(head.after)
            if previous and previous.updated <= head.began and (previous.scripted or not head.scripted):
                followed.add(previous.name)
        return followed

    def ours(self) -> list[Head]:
        """The heads of this agent and chat."""
        return [head for head in self.heads() if head.scope == self.context.scope]

    def here(self) -> list[Head]:
        """Those of this worktree."""
        return [head for head in self.ours() if head.worktree == self.worktree or head.name == MIRROR]

    def latest(self, heads: list[Head] | None = None) -> Record | None:
        """The work that a new session is told of. A scripted run counts only where no person's session is."""
        heads = self.here() if heads is None else heads
        closed_since = False
        for record in self.standing([head for head in heads if not head.scripted] or heads):
            if record.status == DONE:
                closed_since = True
            elif record.unfinished or not closed_since:
                return record
        return None

    def or_imported(self, lead: Record | None) -> Record | None:
        """A person's imported session takes the place of finished work, if it is later than all that the hooks saw."""
        if lead and lead.unfinished and not lead.scripted:
            return lead
        seen = (self.get(head.name) for head in self.here() if not head.scripted)
        since = next(
            (each.updated for each in seen if each and (each.has_work or each.edited or each.status == DONE)), ""
        )
        imported = (head for head in self._live() if head.is_imported and head.scope == self.context.scope)
        later = (head for head in imported if head.updated > since and not head.scripted)
        return next(filter(None, map(self._folds.of_imported, later)), lead)

    def own(self, session: Session) -> Record | None:
        return self.get(registry.log_of(self.context.store, session))

    def for_session(self, session: Session) -> Record | None:
        """Its own record, or else the one that it was briefed from."""
        return self.own(session) or self.in_scope(session.offered)

    def begin_for(self, session: Session) -> Record:
        """The record that its log starts from."""
        previous = self.in_scope(session.offered)
        if session.status and not previous and (latest := self.latest()) and latest.checkpoint:
            previous = latest  # It was set since the session began.
        return self.begin(session.name, registry.log_of(self.context.store, session), previous)

    def begin(self, session: str, name: str, previous: Record | None) -> Record:
        began = next_stamp(self.context, previous.updated if previous else "")
        blank = Record(self.context.scope, session, name, began=began, machine=self.context.store.machine())
        record = transitions.begin(blank, previous)
        if previous and previous.checkpoint and record.borrowed:
            record.checkpoint, record.checkpoint_from = previous.checkpoint, previous.checkpoint_from or previous.name
        return record

    def is_foreign(self, record: Record) -> bool:
        """A clone writes only its own logs."""
        return record.machine != self.context.store.machine()

    def of_every_agent(self) -> list[Record]:
        """Each agent's latest. A group sees only its own."""
        scope = self.context.scope
        by_agent: dict[str, list[Head]] = {}
        for head in self.heads():
            if head.scope == scope if scope.chat else not head.chat:
                by_agent.setdefault(head.agent, []).append(head)
        return list(filter(None, map(self.latest, by_agent.values())))
