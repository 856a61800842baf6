"""Installing into hosts and out of them, the cron line, and a store inside the project."""

from __future__ import annotations

import os
import shlex

from .. import clock
from ..cli.commands import Arguments, Reply, UsageError, command
from ..errors import Failure, explain
from ..hosts import MODULES, adapter_for, openclaw_files
from ..hosts.adapter import plain_server
from ..search.cache import with_index
from ..search.index import Index
from ..store import folders, jsonfile, projects, settings, strays, workspace
from ..store.context import Context, open_context
from ..store.layout import Store
from ..store.ownership import user_folder
from . import changes, launching, missed
from .changes import NAME, Change, Target
from .targets import HOSTS, target_for


@command(
    "install",
    "[HOST...] [--here] [--dry-run]",
    "Set up the hooks, tools and skill in each HOST, or all it finds.\n"
    f"HOST: {', '.join(MODULES)}.\n"
    "For any other it prints the MCP settings to paste. `install cron` prints a crontab line for `build`.\n"
    "--here keeps this project's store in its own folder instead of under ~/.agent-memory.\n"
    "If a store came with the repository, --here adopts that one.",
    "claude-code --dry-run",
)
def install(context: Context, given: Arguments) -> Reply:
    if given.has("here"):
        if given.words:
            raise UsageError("--here takes no HOST")
        return _keep_here(context, given)
    if given.words == ["cron"]:
        return _cron(context)
    if len(given.words) == 1 and given.word(0) not in HOSTS:
        return _to_paste(given.word(0))
    outcome = _Outcome(given.has("dry-run"))
    hosts = []
    for name in _named(given) or HOSTS:
        try:
            target = target_for(name)
            if given.words or target.is_present():
                outcome.carry_out(target, changes.to_install(target), installing=True)
                hosts.append(name)
                _warn_of_obstacles(context, target)
        except (Failure, OSError) as error:
            if len(given.words) == 1:
                raise
            outcome.problems.append(f"{name} was left out: {explain(error)}")
    if not (hosts or outcome.problems):
        raise Failure(f"no host was found; name one of {', '.join(HOSTS)}")
    past_sessions, inviting = missed.invitation(context, hosts)
    outcome.lines += [] if outcome.dry_run else _index_stores(context, hosts)
    if outcome.changes and not inviting:
        outcome.lines.append("Found no past sessions to import.")
    outcome.lines += inviting
    return outcome.reply(context, past_sessions=past_sessions)


def _named(given: Arguments) -> list[str]:
    """A slip in one name changes no host."""
    return [adapter_for(name).host.name for name in dict.fromkeys(given.words)]


def _warn_of_obstacles(context: Context, target: Target) -> None:
    for obstacle in target.obstacles():
        context.warn(obstacle)
    for folder in changes.foreign_folders(target):
        if not os.path.realpath(launching.MAIN).startswith(os.path.realpath(folder) + os.sep):
            context.warn(f"{folder} holds another skill, which was kept; move it away and run `install` again")


def _to_paste(name: str) -> Reply:
    """The name may be a slip, so the advice says that nothing was installed."""
    settings = {"mcpServers": {NAME: plain_server([*launching.PYTHON, launching.MAIN, "mcp"])}}
    advice = (
        f"Nothing was installed: {name[:60]!r} is none of {', '.join(HOSTS)}.\n"
        "For the memory tools, paste the settings above into its MCP configuration. "
        'Unless it starts servers in the project, add "env": {"MEMORY_PROJECT": "PATH"}.'
    )
    return Reply(settings, jsonfile.render(settings).rstrip(), advice)


def _index_stores(context: Context, hosts: list[str]) -> list[str]:
    """Now, so that the first prompts are neither slow nor partial."""
    lines = []
    for store in _stores(context, hosts):
        try:
            theirs = context if store is context.store else context.in_store(store)
            if theirs.settings.on("index") and (count := with_index(theirs, Index.file_count, thorough=True)):
                lines.append(f"Indexed {count:,} file(s) in {store.root}")
        except (Failure, OSError) as error:
            context.warn(f"did not index {store.root}: {explain(error)}")
    return lines


def _stores(context: Context, hosts: list[str]) -> list[Store]:
    """Those that exist. OpenClaw's workspaces often hold notes before we have written anything."""
    named = filter(os.path.isdir, openclaw_files.workspaces() if "openclaw" in hosts else [])
    stores = [*filter(None, map(workspace.open_workspace, named)), *projects.all_stores(), context.store]
    return list({store.root: store for store in stores if store.exists()}.values())


@command("uninstall", "HOST... [--dry-run]", "Undo `install HOST`, keeping every note.", "claude-code codex")
def uninstall(context: Context, given: Arguments) -> Reply:
    outcome = _Outcome(given.has("dry-run"))
    for target in map(target_for, _named(given)):
        try:
            planned, problems = changes.to_uninstall(target)
            if planned or not problems:
                outcome.carry_out(target, planned, installing=False, partly=bool(problems))
        except (Failure, OSError) as error:
            problems = [f"{target.name} was left out: {explain(error)}"]
        outcome.problems += problems
    return outcome.reply(context)


class _Outcome:
    def __init__(self, dry_run: bool) -> None:
        self.dry_run = dry_run
        self.changes: list[dict[str, str]] = []
        self.lines: list[str] = []
        self.problems: list[str] = []

    def carry_out(self, target: Target, planned: list[Change], installing: bool, partly: bool = False) -> None:
        if not self.dry_run:
            changes.apply(target, planned)
        if planned and installing and not self.dry_run:
            os.utime(target.launcher, (clock.now().timestamp(),) * 2)
        rows = [f"  {action:<8}{path}" for action, path in _grouped(planned)]
        if not planned:
            self.lines.append(f"{target.name}: {'already installed' if installing else 'not installed'}")
        elif self.dry_run:
            self.lines += [f"{target.name}: would make these changes", *rows]
        elif installing:
            self.lines += [f"{target.name}: installed", *rows, f"  {target.next_step}"]
        else:
            extent = "partly uninstalled" if partly else "uninstalled"
            self.lines += [f"{target.name}: {extent}; your notes are untouched", *rows]
        self.changes += [{"host": target.name, "action": change.action, "path": change.path} for change in planned]

    def reply(self, context: Context, **more: object) -> Reply:
        for problem in self.problems:
            context.warn(problem)
        data = {"dry_run": self.dry_run, "changes": self.changes, "problems": self.problems, **more}
        return Reply(data, "\n".join(self.lines), code=1 if self.problems else 0)


def _grouped(planned: list[Change]) -> list[tuple[str, str]]:
    """A folder of ours is one row."""
    actions: dict[str, str] = {}
    for change in planned:
        path = change.folder + os.sep if change.folder else change.path
        mixed = path in actions and actions[path] != change.action
        actions[path] = "update" if mixed else change.action
    return [(action, path) for path, action in actions.items()]


def _cron(context: Context) -> Reply:
    words = [*launching.PYTHON, launching.MAIN, "build", "--workspace", context.store.workspace]
    if not context.scope.is_default:
        words += ["--agent-id", context.scope.agent]
    line = "17 3 * * * " + shlex.join(words).replace("%", r"\%") + " >/dev/null"  # To cron, % ends the command.
    return Reply({"crontab": line}, line, "Add this line with `crontab -e`. It builds at 03:17 each night.")


def _keep_here(context: Context, given: Arguments) -> Reply:
    chosen = given.text("workspace")
    start = os.path.realpath(os.path.expanduser(chosen)) if chosen else context.cwd
    store = workspace.make_here(start, is_named=bool(chosen))
    store.reached_from = start
    folders.check_reachable(store.root)
    store.check_format()
    if store.is_own and folders.kind_of(store.root) == folders.OURS:
        lines = [f"The store is already {store.root}."]
    else:
        verbs = ("Created", "Would create") if store.is_own else ("Adopted", "Would adopt")
        lines = [f"{verbs[given.has('dry-run')]} {store.root}. A push will publish what you commit of it."]
    if not given.has("dry-run"):
        with store.writing():
            store.set_up()
            settings.carry(context.store, store, settings.WHAT_IS_KEPT)
        if not projects.is_own(store.root):
            raise Failure(f"the adoption could not be recorded in {user_folder()}; make that writable")
    earlier = {stray.root: stray.command for stray in strays.find(store) if stray.command}
    for root, merging in earlier.items():
        lines += [f"This project already has notes in {root}. Bring them here with:", f"  {merging}"]
    if os.environ.get("WORKSPACE_ROOT") and (selected := open_context().store.root) not in (store.root, *earlier):
        context.warn(f"WORKSPACE_ROOT still selects {selected}; unset it")
    data = {"dry_run": given.has("dry-run"), "store": store.root, "earlier_store": next(iter(earlier), None)}
    return Reply(data, "\n".join(lines))
