"""The sessions that a host has had and that no hook of ours heard of, before `install` and since.

A host can stop running hooks for more causes than could be checked, but its own history shows each of them.
"""

from __future__ import annotations

import os
import time

from .. import clock
from ..errors import Failure, explain
from ..hosts import adapter_for, history
from ..sessions import ledger
from ..sessions.events import Past
from ..sessions.importing import count_unread, readable_turns, switched_off
from ..sessions.novelty import marks_of
from ..sessions.placing import Placer, Project
from ..sessions.unread import UNKNOWN, UNSPOKEN, counted
from ..store import pins
from ..store.context import Context
from ..store.doctor import Finding
from ..store.settings import Settings
from ..value import value
from .changes import Target
from .launching import command_line

_CHANGED = (UNKNOWN, UNSPOKEN)  # These show that the host has changed.
_LATE_SECONDS = 60  # A host may write a request down some time after its hook has run.
_WINDOW_SECONDS = pins.KEPT_SECONDS - 86_400  # Of older sessions, what was heard may have been pruned.


@value
class Missed:
    past: Past
    asked: str  # The time of its last request.
    project: Project
    is_mended: bool  # The hooks ran for a session that began later in its folder.


def invitation(context: Context, hosts: list[str]) -> tuple[dict[str, int], list[str]]:
    """How many past sessions there are to import, and the commands that would do it."""
    found = history.find(hosts)
    unheard = [past for past in found.sessions if not _was_followed(past)]
    placer = Placer(context.store, context.cwd)
    unplaced = placer.place(unheard)
    here, *others = (count_unread(project.store, project.sessions) for project in placer.projects)
    total, named = here + sum(others), hosts if len(hosts) == 1 else []
    lines = [f"Found {total:,} past session(s) to import, {here:,} of them in this project."]
    if here:
        lines.append(f"  This project's: {command_line('import', *named)}")
    if total > here:
        lines.append(f"  Each into its own project: {command_line('import', *named, '--all-projects')}")
    unreadable = counted(found.unread + [case for past in unplaced for case in past.unread])
    return {"found": total, "here": here}, lines * bool(total) + [f"Cannot import {each}" for each in unreadable]


def _was_followed(past: Past) -> bool:
    """To its end. In OpenClaw one name lasts through many sessions, so the earlier ones may be unheard."""
    until = pins.followed_until(past.host, past.name)
    return bool(until) and not past.is_workspace and past.changed <= until + _LATE_SECONDS


def examine(context: Context, targets: list[Target]) -> list[Finding]:
    findings = []
    for target in targets:
        name = target.name
        try:
            missed, unread = _compare(context, target)
        except (Failure, OSError) as error:
            findings.append(Finding("WARNING", name, f"{name}: its history was not checked: {explain(error)}"))
            continue
        findings += _of_missed(name, missed)
        for message in counted(unread):
            level = "WARNING" if any(why in message for why in _CHANGED) else "INFO"
            findings.append(Finding(level, name, f"{name}: `import` skips {message}"))
    return findings


def clear(context: Context, targets: list[Target]) -> list[str]:
    """For `doctor --fix`. The next session that is missed brings the warning back."""
    done = []
    for target in targets:
        try:
            missed, unread = _compare(context, target)
        except (Failure, OSError):
            continue  # The examination reports it.
        names = [each.past.name for each in missed if not each.is_mended]
        names += [place for place, why, _ in unread if why in _CHANGED]
        for name in names:
            pins.note_heard(target.name, name)
        if names:
            adding = command_line("import", target.name, "--all-projects")
            done.append(f"cleared the warning of {len(names):,} missed session(s); `{adding}` adds those that it can")
    return done


def _of_missed(host: str, missed: list[Missed]) -> list[Finding]:
    adding = f"`{command_line('import', host, '--all-projects')}` adds what was missed"
    if still := [each for each in missed if not each.is_mended]:
        latest = max(still, key=lambda each: each.asked)
        place = f"the latest {clock.age(latest.asked)} in {latest.past.folder or latest.past.path} ({latest.past.name})"
        message = f"{host}: no hook ran for {len(still):,} session(s) since `install`, {place}"
        remedy = (
            f"look for {adapter_for(host).usual_causes}; if it is none of those, upgrade agent-memory. "
            f"Then {adding}, and a new session there or `doctor --fix` clears this"
        )
        return [Finding("WARNING", host, message, remedy)]
    if count := sum(count_unread(each.project.store, [each.past]) for each in missed):
        return [Finding("INFO", host, f"{host}: the hooks run again, but missed {count:,} session(s)", adding)]
    return []


def _compare(context: Context, target: Target) -> tuple[list[Missed], list[tuple[str, str, int]]]:
    """Also what the host has written since then that cannot be read."""
    if not (since := _installed(target)):
        return [], []
    found = history.find([target.name], since=since)
    heard = {past.name: pins.last_heard(past.host, past.name) for past in found.sessions}
    behind = [past for past in found.sessions if _may_be_missed(past, heard[past.name], since)]
    placer = Placer(context.store, context.cwd)
    unplaced = Project(context.store, placer.place(behind))
    missed, unread = [], found.unread
    for project in (*placer.projects, unplaced):
        for past in project.sessions:
            settings = Settings(project.store, past.settings)
            if switched_off(settings):
                continue
            asked = _last_request(past, settings)
            unread += past.unread if past.failed else []
            when = _seconds(asked)
            is_new = when >= max(since, _seconds(past.began))  # A fork begins with copies of older requests.
            if is_new and min(when, time.time()) > heard[past.name] + _LATE_SECONDS:
                later = (other for other in found.sessions if _seconds(other.began) > when)
                is_mended = any(heard[other.name] and other.folder == past.folder for other in later)
                missed.append(Missed(past, asked, project, is_mended))
    return missed, [case for case in unread if not pins.last_heard(target.name, case[0])]


def _installed(target: Target) -> float:
    """When, in whole seconds, as some hosts' times are. 0 if it is not."""
    try:
        paths = [target.launcher] if target.commands() else [target.configs[0].path] * target.has_plugin()
        times = [int(os.path.getmtime(path)) for path in paths]
    except (Failure, OSError):
        return 0  # The canary reports it.
    return max(*times, clock.now().timestamp() - _WINDOW_SECONDS) if times else 0


def _may_be_missed(past: Past, heard: float, since: float) -> bool:
    """One that was open during `install` need not get hooks. In OpenClaw, one name lasts through every restart."""
    if past.changed <= heard + _LATE_SECONDS:
        return False
    began_earlier = not heard and 0 < _seconds(past.began) < since
    return past.is_workspace or not (began_earlier or ledger.is_left_out(ledger.mark_of_session(past.host, past.name)))


def _last_request(past: Past, settings: Settings) -> str:
    """Its time. Empty if none would have been kept."""
    typed = (turn for turn in readable_turns(past, history.turns_of) if not (turn.aside or turn.automated))
    kept = [turn for turn in typed if turn.request and not settings.ignores(turn.request)]
    return kept[-1].heard if kept and not any(map(ledger.is_left_out, marks_of(kept[-1]).telling)) else ""


def _seconds(moment: str) -> float:
    parsed = clock.parse_time(moment)
    return parsed.timestamp() if parsed else 0
