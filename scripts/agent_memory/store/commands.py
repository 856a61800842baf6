"""The commands that look after stores."""

from __future__ import annotations

import json
import os

from ..cli.commands import Arguments, Reply, UsageError, command
from ..cli.running import meant
from ..errors import Failure
from ..recall import block
from . import doctor as checks
from . import files, named_sources
from . import settings as table
from .context import Context
from .layout import CONFIG


@command(
    "build",
    "[--index-only] [--due] [--status]",
    "Check the whole index, then write links, summaries and tags.\n"
    "It also writes index.json.\n"
    "--index-only stops at the index and index.json. --status only reports the last build.\n"
    "--due only updates the index, and the summaries and tags that are out of date. Hooks start it by themselves.",
    "--workspace ~/project",
)
def build(context: Context, given: Arguments) -> Reply:
    from . import build as building

    if given.has("status"):
        last, count = building.status(context)
        data = {"store": context.store.root, "last_build": last or None, "files": count}
        return Reply(data, f"store: {context.store.root}\nlast_build: {last or 'never'}\nfiles: {count}")
    built = (building.build_due if given.has("due") else building.build)(context, given.has("index-only"))
    text = f"Built {context.store.root}: {built.files} file(s), {built.passages} passage(s)"
    if not given.has("index-only"):
        noun = "summary" if len(built.summaries) == 1 else "summaries"
        text += f", {built.links} link(s), {len(built.summaries)} new or changed {noun}"
    return Reply(vars(built), text)


def build_index(context: Context) -> Reply:
    return build(context, Arguments([], {"index-only": [""]}))


@command(
    "settings",
    "[NAME] [VALUE] [--global]",
    "List the settings, print one, or set one in config.json.\n--global means the defaults for every project.",
    "recallBudget 2000",
)
def settings(context: Context, given: Arguments) -> Reply:
    names = [table.known_name(given.word(0))] if given.words else list(table.TABLE)
    chosen = meant(context, given)
    if len(given.words) == 2:
        _set(chosen, context, names[0], given.word(1))
    now = chosen.settings
    rows = [_setting_row(now, name) for name in names]
    return Reply({name: now.values[name] for name in names}, "\n".join(rows))


def _set(context: Context, project: Context, name: str, raw: str) -> None:
    store = context.store
    table.save(store, name, raw)
    store.copy_settings()
    if store.older_branch():
        context.warn("this branch is older than the store, so the setting holds only until you switch back")
    if name == "sources" and not store.is_users:
        named_sources.agree(store, table.convert(name, raw))
    stronger = project.settings.sources[name].partition(" and ")[0]
    if stronger in ("host", "environment"):
        context.warn(f"saved, but the {stronger} still overrides {name}")
        return
    if store.is_users and stronger == CONFIG and not isinstance(project.settings.values[name], list):
        context.warn(f"saved, but this project's {CONFIG} still overrides {name} here")
    for each in (context, project):
        each.reload_settings()
    if name == "sources":
        project.store.sources()
        for problem in project.store.source_problems:
            context.warn(str(problem))


def _setting_row(now: table.Settings, name: str) -> str:
    _, about = table.TABLE[name]
    shown = json.dumps(now.values[name], ensure_ascii=False)
    source = "" if now.sources[name] == "default" else f" (from {now.sources[name]})"
    return f"{name:<19}{shown:<8} {about}{source}"


@command(
    "migrate",
    "[--from PLATFORM] [--to PLATFORM] [--src PATH] [--dst PATH] [--dry-run]",
    "Copy a store to another platform, overwriting nothing.\n"
    "PLATFORM: workbuddy, codebuddy, openclaw, qclaw, zeroclaw, copaw, autoclaw or nanoclaw.",
    "--from workbuddy --to openclaw --src ~/project --dst ~/.openclaw/workspace --dry-run",
)
def migrate(context: Context, given: Arguments) -> Reply:
    from . import copying

    flags = ("from", "to", "src", "dst")
    for flag in flags:
        if not given.text(flag):
            raise UsageError(f"--{flag} is missing")
    source_name, target_name, source, target = map(given.text, flags)
    real_target = os.path.realpath(os.path.expanduser(target))
    for kept in context.store.sources():
        around_the_store = files.is_below(os.path.realpath(context.store.root), kept.path)
        if kept.named and not around_the_store and files.is_at_or_below(real_target, kept.path):
            raise Failure(f"{target} is in the source {kept.name}, which is never written to; choose another --dst")
    steps = copying.migrate(source_name, target_name, source, target, given.has("dry-run"))
    lines = [f"{step.action:<7}{step.source} → {step.target}" for step in steps]
    changed = sum(step.action != "same" for step in steps)
    verb = "would be" if given.has("dry-run") else "were"
    lines.append(f"{changed} file(s) {verb} written; the source is unchanged.")
    return Reply([vars(step) for step in steps], "\n".join(lines))


@command(
    "merge",
    "[STORE...] [--dry-run]",
    "Merge other stores into the one in use, losing nothing.\n"
    "With no STORE, it takes each second store that `doctor` warns of. It is safe to run again.",
    "~/.agent-memory/projects/app-4be81fa0/memory --dry-run",
)
def merge(context: Context, given: Arguments) -> Reply:
    from . import build as building
    from . import merge as merging
    from . import strays

    for name in table.TABLE:  # It is the stores' own settings that are merged.
        os.environ.pop(table.variable(name), None)
    dry_run = given.has("dry-run")
    places = given.words or [stray.root for stray in strays.find(context.store) if stray.command]
    results = [merging.merge(context, source, dry_run) for source in list(map(merging.store_at, places))]
    lines = []
    for result in results:
        changed = [step for step in result.steps if step.action != "same"]
        if dry_run:
            lines += [f"{step.action:<7}{step.source} → {step.target}" for step in changed]
        verb = "would be" if dry_run else "were"
        lines.append(f"{len(changed)} file(s) of {result.store} {verb} merged into {context.store.root}.")
        if result.left and not dry_run:
            lines.append(f"{result.store} is no longer read, and a purge does not reach it. Remove your notes there.")
    if results and not dry_run and context.store.exists():
        context.reload_settings()
        building.build(context)
    merged = [{**vars(result), "steps": list(map(vars, result.steps))} for result in results]
    data = {"dry_run": dry_run, "store": context.store.root, "merged": merged}
    return Reply(data, "\n".join(lines) or f"This project has one store, {context.store.root}.")


@command(
    "doctor",
    "[--fix]",
    "Check the store and the installed hooks.\n"
    "It warns if a host has had sessions for which no hook ran.\n"
    "Exits 0, 1 or 2 for healthy, warning or critical. --fix makes the repairs that cannot lose anything.",
    "--fix",
)
def doctor(context: Context, given: Arguments) -> Reply:
    from ..install import canary, missed, targets

    hosts = list(map(targets.target_for, targets.HOSTS))
    fixed = checks.fix(context) + missed.clear(context, hosts) if given.has("fix") else []
    findings, proved, unheard = checks.examine(context), canary.examine(hosts), missed.examine(context, hosts)
    # That a hook works when we run it is no OK for a host that does not run it.
    silent = {finding.check for finding in unheard if finding.level == "WARNING"}
    findings += [finding for finding in proved if not (finding.level == "OK" and finding.check in silent)] + unheard
    code = max(checks.LEVELS[finding.level] for finding in findings)
    status = ("OK", "WARNING", "CRITICAL")[code]
    lines = [f"[FIXED] {repair}" for repair in fixed]
    for finding in findings:
        remedy = f". Remedy: {finding.remedy}" if finding.remedy else ""
        lines.append(f"[{finding.level}] {finding.message}{remedy}")
    data = {"status": status, "store": context.store.root, "findings": list(map(vars, findings)), "fixed": fixed}
    return Reply(data, "\n".join([*lines, f"Overall status: {status}"]), code=code)


@command("projects", "", "List every project's store.", "--json")
def projects(context: Context, given: Arguments) -> Reply:
    from .projects import all_stores

    here = os.path.realpath(context.store.root)
    data, rows = [], []
    for store in all_stores():
        current = os.path.realpath(store.root) == here
        data.append({"project": store.folder, "store": store.root, "current": current})
        rows.append(f"{'*' if current else ' '} {block.inline(store.folder)}  {block.inline(store.root)}")
    return Reply(data, "\n".join(rows) or "No project has a store yet.")
