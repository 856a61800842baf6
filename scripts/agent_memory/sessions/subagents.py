"""A subagent gets its parent's objective, and the parent's log gets its result."""

from __future__ import annotations

from .. import clock
from ..briefing import due, mirror, transitions
from ..briefing.record import DONE, Record, about_of
from ..briefing.records import Records
from ..forget import reader
from ..recall import block
from ..store import files, jsonfile
from ..store.context import Context, keep_stamps, next_stamp
from ..store.layout import Store
from ..store.scope import Scope
from ..text import clip, digest, one_line
from ..value import TYPE_CHECKING, replace, value
from . import log, payloads, registry
from .events import PROMPT, SUBAGENT_END, SUBAGENT_START, TURN_END, Event, Host, Turn
from .journal import header_of
from .log import Block, Part
from .registry import Session
from .turns import REPORT_LENGTH, masked_throughout, spoken, without_carried

if TYPE_CHECKING:
    from .events import ReadTranscript

_SEED_BUDGET = 2000
_SEED_LINE_LENGTH = 600
_POSSIBLE_PARENTS = 50
_RECENT_FILES = 3


@value
class Subagent:
    """It is looked up by its name alone."""

    parent: str = ""
    parent_agent: str = ""
    task: str = ""
    seeded: bool = False
    is_left_out: bool = False  # As the turn that started it was. It may end in a later one.


def handle(context: Context, host: Host, event: Event, read_transcript: ReadTranscript) -> str:
    """Returns the text to inject."""
    path = registry.path_of(context.store, "", event.session)
    loaded = jsonfile.filled(Subagent(), registry.saved_at(path))
    parent = _parent(context, event, loaded)
    if parent is None:
        return ""  # It may have come from a group, so it sees nothing and leaves nothing.
    context = replace(context, scope=Scope(parent.agent, parent.chat))
    child = replace(loaded, parent=parent.name, parent_agent=parent.agent)
    may_keep = context.settings.on("autoExtract") and not parent.is_ignoring and parent.paused != registry.PAUSED_NOW
    if event.kind in (SUBAGENT_START, PROMPT):
        child.is_left_out = not may_keep
    may_keep = may_keep and not child.is_left_out
    if event.kind == PROMPT and may_keep:
        task = masked_throughout(without_carried(Turn(event.prompt), parent.carried), parent.masked)
        child.task = clip(spoken(task.request), _SEED_LINE_LENGTH)
    if event.kind in (TURN_END, SUBAGENT_END) and context.settings.on("subagentRecovery") and may_keep:
        turns = event.history or read_transcript(host.name, event.transcript, 0).turns
        turns = payloads.completed(turns, event.ending, [child.task]) if turns or event.ending else []
        _deliver(context, parent, event, _result(context.store, parent, child, event, turns))
    if host.injects_at_start:  # OpenCode tells only of the subagent's prompt.
        seeding = event.kind in (SUBAGENT_START, PROMPT) and not child.seeded
        child.seeded = True
    else:
        seeding = event.kind == PROMPT
    if child != loaded:
        context.store.writing()  # Sets the store up. No lock is taken: only the child's hooks write this file.
        files.write(path, jsonfile.render_line(vars(child)), durable=False)
    return _seed(context, parent) if seeding and context.settings.on("subagentSeed") else ""


def _parent(context: Context, event: Event, child: Subagent) -> Session | None:
    if event.parent:
        return registry.load(context.store, context.scope.agent, event.parent)
    if child.parent:
        return registry.load(context.store, child.parent_agent, child.parent)
    if not event.route:
        return registry.load(context.store, context.scope.agent, event.usual_parent)
    recent = registry.recent(context, _POSSIBLE_PARENTS, any_chat=True)
    return next((session for session in recent if session.route == event.route), None)


def _seed(context: Context, parent: Session) -> str:
    records = Records(context)
    record = records.for_session(parent) or records.latest()
    shown = record if record and record.status != DONE else Record(context.scope)
    request = spoken("".join(parent.prompts[-1:]))
    asks_anew = transitions.names_subject(shown, request) and "objective" not in shown.checkpoint
    objective = request if asks_anew else shown.section("objective") or request
    if not objective:
        return ""
    lines = ["## What your parent agent is working on", f"Objective: {block.quote(clip(objective, _SEED_LINE_LENGTH))}"]
    if request not in ("", objective):
        lines.append(f"Latest request: {block.quote(clip(request, _SEED_LINE_LENGTH))}")
    if shown.section("objective") not in ("", objective):
        lines.append(f"Before that: {block.quote(shown.section('objective'))}")
    lines += [f"- {block.inline(decision)}" for decision in shown.all_decisions[::-1]]
    return block.wrap([block.fit(lines, _SEED_BUDGET, "`state`")])


def _result(store: Store, parent: Session, child: Subagent, event: Event, turns: list[Turn]) -> list[Part]:
    """Its task and its report. Empty if it has none, or has failed."""
    if not turns or turns[-1].error or event.failed:
        return []
    asked = next((turn.request for turn in reversed(turns) if turn.request), "")
    last = masked_throughout(without_carried(replace(turns[-1], request=asked), parent.carried), parent.masked)
    last = last.with_texts(
        lambda text: reader.without_purged(store, text, parent.prompt_at, registry.key_of(store, parent))
    )
    report = clip(spoken(last.conclusion or "\n\n".join(last.replies)), REPORT_LENGTH)
    task = clip(child.task or spoken(last.request), _SEED_LINE_LENGTH)
    return [*[Part(log.TASK, task)] * bool(task), Part(log.REPORT, report)] if report else []


def _deliver(context: Context, parent: Session, event: Event, parts: list[Part]) -> None:
    """In the work state, a later word from the same subagent replaces its earlier one, and a failure withdraws it."""
    if not (parts or event.failed):
        return
    mark = digest(event.session)
    mirror.adopt(context)
    with registry.lock(context.store, parent):
        parent, records = registry.load(context.store, parent.agent, parent.name), Records(context)
        name = registry.log_of(context.store, parent)
        recent = (
            each
            for file in records.shelf.of_session(log.key_of(name))[-_RECENT_FILES:]
            for each in records.shelf.stored(file)
        )
        earlier = ["", *(each.text(log.REPORT) for each in recent if each.about.marks == [mark])]
        if earlier[-1] == (parts[-1].text if parts else ""):
            return
        record = records.get(name) or records.begin_for(parent)
        about = about_of(context, record, next_stamp(context, record.updated, record.began))
        result = Block(replace(about, at=clock.stamp(), marks=[mark]), log.RESULT, parts)
        result.topic = one_line(spoken(event.label))
        records.shelf.append(name, header_of(context, parent.name, parent.host), [result])
        keep_stamps(context, about.updated)
        registry.save(context.store, replace(parent, due=parent.due or due.RESULTS))
    mirror.follow(records, name)
