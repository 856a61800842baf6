"""Installing into hosts and out of them, the cron line, and a store inside the project."""

from __future__ import annotations

import os
import shlex
import sys

from ...errors import Failure, explain
from ...hosts import openclaw_config
from ...search.cache import with_index
from ...search.index import Index
from ...store import folders, registry, strays, workspace
from ...store.layout import Store
from ...store.memory import Memory, open_memory
from ..arguments import Arguments, UsageError
from ..install import HOSTS, bundle, changes, target_for
from ..install.changes import Change
from ..install.target import Target
from ..running import Reply
from .importing import invitation


def install(memory: Memory, given: Arguments) -> Reply:
    if given.has("here"):
        if given.words:
            raise UsageError("--here takes no HOST")
        return _keep_here(memory, given)
    if given.word(0) == "cron":
        return _cron(memory)
    targets = [target_for(name) for name in given.words] or list(filter(Target.is_present, map(target_for, HOSTS)))
    if not targets:
        raise Failure(f"no host was found; name one of {', '.join(HOSTS)}")
    plans = [(target, changes.to_install(target)) for target in targets]
    data, lines = _carry_out(plans, given.has("dry-run"), installing=True)
    for target in targets:
        for obstacle in target.obstacles():
            memory.warn(obstacle)
        for folder in changes.foreign_folders(target):
            if not os.path.realpath(bundle.MAIN).startswith(os.path.realpath(folder) + os.sep):
                memory.warn(f"{folder} holds another skill, which was kept; move it away and run `install` again")
    hosts = [target.name for target in targets]
    data["past_sessions"], inviting = invitation(memory, hosts)
    lines += [] if given.has("dry-run") else _index_stores(memory, hosts)
    if data["changes"] and not inviting:
        lines.append("Found no past sessions to import.")
    return Reply(data, "\n".join(lines + inviting))


def _index_stores(memory: Memory, hosts: list[str]) -> list[str]:
    """Now, so that the first prompts are neither slow nor partial."""
    lines = []
    for store in _stores(memory, hosts):
        try:
            theirs = memory if store is memory.store else memory.in_store(store)
            if theirs.settings.on("index") and (count := with_index(theirs, Index.file_count, thorough=True)):
                lines.append(f"Indexed {count:,} file(s) in {store.root}")
        except (Failure, OSError) as error:
            memory.warn(f"did not index {store.root}: {explain(error)}")
    return lines


def _stores(memory: Memory, hosts: list[str]) -> list[Store]:
    """Those that exist. OpenClaw's workspaces often hold notes before we have written anything."""
    named = filter(os.path.isdir, openclaw_config.workspaces() if "openclaw" in hosts else [])
    stores = [*filter(None, map(workspace.open_workspace, named)), *registry.every(), memory.store]
    return list({store.root: store for store in stores if store.exists()}.values())


def uninstall(memory: Memory, given: Arguments) -> Reply:
    target = target_for(given.word(0))
    data, lines = _carry_out([(target, changes.to_uninstall(target))], given.has("dry-run"), installing=False)
    return Reply(data, "\n".join(lines))


def _carry_out(
    plans: list[tuple[Target, list[Change]]], dry_run: bool, installing: bool
) -> tuple[dict[str, object], list[str]]:
    lines = []
    data = []
    for target, planned in plans:
        if not dry_run:
            changes.apply(target, planned)
        rows = [f"  {action:<8}{path}" for action, path in _grouped(planned)]
        if not planned:
            lines.append(f"{target.name}: {'already installed' if installing else 'not installed'}")
        elif dry_run:
            lines += [f"{target.name}: would make these changes", *rows]
        elif installing:
            lines += [f"{target.name}: installed", *rows, f"  {target.next_step}"]
        else:
            lines += [f"{target.name}: uninstalled; your notes are untouched", *rows]
        data += [{"host": target.name, "action": change.action, "path": change.path} for change in planned]
    return {"dry_run": dry_run, "changes": data}, lines


def _grouped(planned: list[Change]) -> list[tuple[str, str]]:
    """A folder of ours is one row."""
    actions: dict[str, str] = {}
    for change in planned:
        path = change.folder + os.sep if change.folder else change.path
        mixed = path in actions and actions[path] != change.action
        actions[path] = "update" if mixed else change.action
    return [(action, path) for path, action in actions.items()]


def _cron(memory: Memory) -> Reply:
    words = [sys.executable, "-I", "-S", "-X", "utf8", bundle.MAIN, "build", "--workspace", memory.store.workspace]
    if not memory.scope.is_default:
        words += ["--agent-id", memory.scope.agent]
    line = "17 3 * * * " + shlex.join(words).replace("%", r"\%") + " >/dev/null"  # To cron, % ends the command.
    return Reply({"crontab": line}, line, "Add this line with `crontab -e`. It builds at 03:17 each night.")


def _keep_here(memory: Memory, given: Arguments) -> Reply:
    chosen = given.text("workspace")
    start = os.path.realpath(os.path.expanduser(chosen)) if chosen else memory.cwd
    store = workspace.make_here(start, is_named=bool(chosen))
    store.reached_from = start
    folders.check_reachable(store.root)
    store.check_format()
    if folders.kind_of(store.root) == folders.OURS:
        lines = [f"The store is already {store.root}."]
    else:
        verb = "Would create" if given.has("dry-run") else "Created"
        lines = [f"{verb} {store.root}. A push will publish what you commit of it."]
    if not given.has("dry-run"):
        with store.writing():
            store.set_up()
    earlier = [stray.root for stray in strays.find(store) if not stray.why]
    for root in earlier:
        lines.append(f"This project already has notes in {root}. Bring them here with:")
        lines.append(f"  {strays.merge_command(store, root)}")
    if os.environ.get("WORKSPACE_ROOT") and (selected := open_memory().store.root) not in (store.root, *earlier):
        memory.warn(f"WORKSPACE_ROOT still selects {selected}; unset it")
    data = {"dry_run": given.has("dry-run"), "store": store.root, "earlier_store": next(iter(earlier), None)}
    return Reply(data, "\n".join(lines))
