"""Making one store of two. Everything is carried before anything is removed, and each step can be run again."""

from __future__ import annotations

import os
import shutil
import sys

from .. import markdown
from ..briefing import changes, mirror
from ..briefing.record import as_parts
from ..briefing.records import Records
from ..briefing.transitions import WHOLE
from ..errors import Failure
from ..forget import settling, tombstones
from ..forget.tombstones import Forgotten
from ..links import manual
from ..search import splitting
from ..secrets import masking
from ..sessions import registry
from ..upgrade import steps as upgrade
from ..value import replace, value
from . import background, copying, editing, files, folders, git, jsonfile, named_sources, projects, seal, settings
from .context import Context
from .copying import Step
from .editing import Editable
from .layout import CATALOG, CONFIG, CURATED, FORMAT_FILE, IDENTITY, MERGED, MIRROR, TAGS, UNSEARCHED, Store, role_of
from .scope import Scope
from .settings import Settings

_LABEL = "merge"
_MADE_AGAIN = (FORMAT_FILE, CATALOG, "bm25_index.json")
_DISCARDED = ".merged"

_BULLETS = ("- ", "* ")


@value
class Merged:
    store: str
    steps: list[Step] = []
    left: bool = False  # Whether its files are still there.


def store_at(place: str) -> Store:
    """By the store's folder or its workspace. One under ~/.agent-memory may be gone after an earlier merge."""
    path = os.path.abspath(os.path.expanduser(place))
    folders.check_reachable(path)
    for workspace in (path, *git.upward(path)[1:3][::-1]):
        for root in folders.candidates(workspace):
            merged = folders.merged_into(root) or (projects.at_home(workspace) and root.endswith(os.sep + "memory"))
            if path in (root, workspace) and (folders.kind_of(root) or merged):
                real = os.path.realpath(workspace)
                return Store(real, os.path.normpath(os.path.join(real, os.path.relpath(root, workspace))))
    raise Failure(f"{path} is not a store; name one that `doctor` lists")


def merge(context: Context, source: Store, dry_run: bool) -> Merged:
    target = context.store
    one, other = (os.path.realpath(store.root) for store in (source, target))
    if one == other:
        raise Failure(f"{source.root} is the store in use; name the other one, or the one to keep with --workspace")
    if files.is_below(one, other) or files.is_below(other, one):
        raise Failure(f"one of {source.root} and {target.root} lies inside the other; move it out first")
    source.check_format()
    old = replace(context, store=source, scope=Scope(), settings=Settings(source, inherit=False))
    for store in (source, target):
        if Settings(store, inherit=False).problems:
            raise Failure(f"{store.path(CONFIG)} is faulty, and may protect privacy; correct it first")
    named_sources.find(source, old.settings)
    for problem in source.source_problems:  # In the kept store it would pass for the user's own choice.
        if isinstance(problem, named_sources.NotAgreed):
            raise Failure(f"{source.path(CONFIG)} has a source that you have not agreed to; take it out first")
    if dry_run:
        return Merged(source.root, [_plan(path, file, target) for path, file in _carried(source, target)], left=True)
    steps = []
    if source.exists():
        if source.needs_upgrading():
            upgrade.run(old, is_kept=False)
        # In one order, so that two merges cannot wait on each other.
        first, second = sorted((source, target), key=lambda store: store.root)
        with background.lock(source), first.writing(), second.writing():
            steps = _carry(old, context)
            _retire(source, target)
        settling.after_merge(context)
        if sys.platform == "win32" and source.exists() and _is_ours_alone(source) and not _carried(source, target):
            _discard(source)  # It cannot be renamed there while the lock in it is open.
    if projects.at_home(source.workspace):
        shutil.rmtree(os.path.join(source.workspace, _DISCARDED), ignore_errors=True)
    return Merged(source.root, steps, left=source.exists())


def _carried(source: Store, target: Store) -> list[tuple[str, str]]:
    """Each file's path, and its name in the target. After an earlier merge, only what has changed since."""
    pairs = [(source.path(source.outside_file()), CURATED)]
    pairs += [(path, source.relative(path)) for path in copying.files_under(source.root)]
    if source.workspace not in (target.workspace, target.folder):
        identity = ((os.path.join(source.workspace, name), name) for name in IDENTITY)
        pairs += [(path, name) for path, name in identity if files.is_file_named(path)]
    merged_at = os.path.getmtime(source.local(MERGED)) if folders.merged_into(source.root) else float("-inf")
    carried = []
    for path, file in pairs:
        if os.path.isfile(path) and os.path.getmtime(path) > merged_at and not _is_derived(path, file):
            outside = not files.is_below(path, source.root)
            beside_root = target.relative(os.path.join(target.workspace, file))
            carried.append((path, target.curated_file() if file == CURATED else beside_root if outside else file))
    return carried


def _is_derived(path: str, file: str) -> bool:
    if file in (MIRROR, TAGS) or role_of(file).endswith("summary"):
        _, untouched = seal.opened(files.read_text(path))
        return untouched
    return file in _MADE_AGAIN or file.endswith(files.TEMPORARY)


def _plan(path: str, file: str, target: Store) -> Step:
    step = copying.plan(path, target.path(file), target.root, _LABEL)
    if step.action == "beside" and file == target.curated_file():
        facts = _merged_facts(path, target.path(file))
        if facts:
            return Step("same" if facts.lines == Editable(facts.path).lines else "merge", path, facts.path)
    return step


def _carry(old: Context, context: Context) -> list[Step]:
    """What protects and hides goes first, so that nothing shows in between."""
    source, target = old.store, context.store
    if not folders.merged_into(source.root):
        mirror.adopt(old)
        _carry_settings(old, context)
        target.copy_settings()
    carried = _carried(source, target)
    names = {source.relative(path): target.relative(_plan(path, file, target).target) for path, file in carried}
    steps = []
    for path, file in sorted(carried, key=lambda pair: pair[1] != tombstones.FILE):
        steps.append(step := _plan(path, file, target))
        if file.endswith(".jsonl") and step.action != "beside":
            _carry_records(step, names)
        elif step.action == "merge" and file == target.curated_file():
            if facts := _merged_facts(path, step.target):
                facts.save()
        else:
            if step.action == "beside" and file == manual.OLD_FILE:
                _carry_old_links(source, target)
            copying.carry_out(step)
    _carry_sessions(old, context)
    mirror.adopt(context)
    mirror.write(Records(context))
    return steps


def _carry_settings(old: Context, context: Context) -> None:
    named_sources.agree(context.store, old.settings.values["sources"])
    ours, theirs, target = Settings(context.store, inherit=False), old.settings, context.store
    if theirs.values["agentId"] != ours.values["agentId"] and not target.is_empty():
        agent = theirs.values["agentId"]
        context.warn(f"{old.store.root} was the agent {agent}'s by default; read its entries with --agent-id {agent}")
        settings.save(target, "agentId", ours.values["agentId"])
    if not os.path.exists(target.path(CONFIG)) and os.path.exists(old.store.path(CONFIG)):
        copying.carry_out(Step("copy", old.store.path(CONFIG), target.path(CONFIG)))
    else:
        settings.carry(old.store, target)


def _carry_records(step: Step, names: dict[str, str]) -> None:
    """A record that names a file follows it to its new name."""
    lines = [_renamed(line, names) for line in files.read_exact(step.source).split("\n")]
    missing = copying.missing_lines("\n".join(lines), step.target)
    if missing and os.path.basename(step.target) == tombstones.FILE:
        theirs = list(filter(None, map(jsonfile.record_in, lines)))
        missing += map(jsonfile.render_line, _overruled(jsonfile.read_records(step.target), theirs))
    if missing:
        editing.append(step.target, "\n".join(missing))


def _renamed(line: str, names: dict[str, str]) -> str:
    record = jsonfile.record_in(line) or {}
    file = jsonfile.text_at(record, "file")
    return line if names.get(file, file) == file else jsonfile.render_line({**record, "file": names[file]})


def _overruled(ours: list[jsonfile.Json], theirs: list[jsonfile.Json]) -> list[jsonfile.Json]:
    """What stands forgotten in one store, said once more where the other store's undo would have the last word."""
    stores = [list(map(tombstones.parse, records)) for records in (ours, theirs)]
    undone = {one.key: one.turn for one in Forgotten(stores[0] + stores[1]).latest if one.action == tombstones.UNDO}
    standing = (one for one in Forgotten(*stores).standing if one.key in undone)
    return [tombstones.as_record(replace(one, turn=undone[one.key] + 1)) for one in standing]


def _carry_old_links(source: Store, target: Store) -> None:
    """Only one links.json is read, so the other's links become records."""
    present = [link for link, _ in manual.load(target)]
    for link, owner in manual.load(source):
        if owner.old_format and link not in present:
            manual.append(target, Scope() if Scope().owns(owner) or not owner.agent else Scope(owner.agent), [link])


def _carry_sessions(old: Context, context: Context) -> None:
    """A session that is under way goes on where it was read to, in a new log that starts with its record."""
    source, target = old.store, context.store
    if folders.merged_into(source.root):
        return
    for path in copying.files_under(source.local("sessions")) + copying.files_under(source.path(UNSEARCHED)):
        if not os.path.exists(copy := target.path(source.relative(path))):
            copying.carry_out(Step("copy", path, copy))
    for session in registry.every(source):
        records = Records(replace(context, scope=Scope(session.agent, session.chat)))
        had = records.get(registry.log_of(source, session))
        if had and not (session.has_ended or records.own(session)):
            record = replace(had, name=registry.key_of(target, session), after=had.name, began="", checkpoint_from="")
            changes.put(
                records, record, [replace(part, again=True) for part in as_parts(record)], WHOLE, at=had.updated
            )


def _retire(source: Store, target: Store) -> None:
    """Every way to the source now leads to the target."""
    if project := projects.at_home(source.workspace):
        project.kept_in(target.workspace).save()
    files.write(source.local(MERGED), target.workspace + "\n")
    if _is_ours_alone(source):  # Removed, or a later purge would miss its copies.
        _discard(source)


def _discard(source: Store) -> None:
    discarded = os.path.join(source.workspace, _DISCARDED)
    shutil.rmtree(discarded, ignore_errors=True)
    files.remove(source.path(source.outside_file()))
    try:
        os.rename(source.root, discarded)
    except PermissionError:
        return  # Windows, while a file in it is open. Waiting could discard what another writer is saving.


def _is_ours_alone(source: Store) -> bool:
    """In a repository or behind a link, its files are the user's to remove."""
    if not projects.at_home(source.workspace) or os.path.islink(source.root):
        return False
    return not any(".git" in names + subfolders for _, subfolders, names in os.walk(source.workspace))


def _merged_facts(source: str, target: str) -> Editable | None:
    """The target with the facts that it lacks, unsaved. None if some fact would not read as it did in the source."""
    try:
        theirs, file = files.read_exact(source).split("\n"), Editable(target)
    except Failure:
        return None
    before = file.lines
    fields, size = markdown.front_matter(theirs)
    if fields != markdown.front_matter(before)[0]:  # It may say whose the facts are.
        return None
    theirs = theirs[size:]
    for path, (start, stop) in _sections(theirs).items():
        _add_section(file, path, theirs[start:stop])
    kept = _passages(before) | _passages(theirs) <= _passages(file.lines)
    headings = {f"{'#' * level} {title}" for _, level, title in markdown.headings(theirs)}
    whole = {line.strip() for line in theirs} - headings <= {"", *(line.strip() for line in file.lines)}
    return file if kept and whole else None


def _sections(lines: list[str]) -> dict[tuple[str, ...], tuple[int, int]]:
    """Each heading's own lines, by the titles that lead to it. The file's title is no section."""
    headings = markdown.headings(lines)
    if headings and headings[0][1] == 1 and all(level > 1 for _, level, _ in headings[1:]):
        headings = headings[1:]
    starts = [number for number, _, _ in headings] + [len(lines)]
    found: dict[tuple[str, ...], tuple[int, int]] = {(): (0, starts[0])}
    above: list[tuple[int, str]] = []
    for (start, level, title), stop in zip(headings, starts[1:]):
        above = [*(each for each in above if each[0] < level), (level, title.casefold())]
        found.setdefault(tuple(title for _, title in above), (start, stop))
    return found


def _add_section(file: Editable, path: tuple[str, ...], lines: list[str]) -> None:
    sections = _sections(file.lines)
    if path in sections:
        start, stop = sections[path]
        present = _items(file.lines[start:stop])
        new = [item for item in _items(lines) if item not in present and not markdown.heading(item)]
    else:
        stop = max(end for other, (_, end) in sections.items() if other[: len(path) - 1] == path[:-1])
        new = _items(lines)
    for item in new:
        ours = file.lines
        while stop and not ours[stop - 1].strip():
            stop -= 1
        tight = not stop or (item.startswith(_BULLETS) and ours[stop - 1].startswith(_BULLETS))
        text = ("" if tight else "\n") + item + ("\n" if "".join(ours[stop : stop + 1]).strip() else "")
        file.replace(stop, stop, text)
        stop += text.count("\n") + 1


def _items(lines: list[str]) -> list[str]:
    """Headings, paragraphs and list items, each with its own lines."""
    items: list[list[str]] = [[]]
    for line, code in zip(lines, markdown.fenced(lines)):
        alone = not code and (not line.strip() or markdown.heading(line))
        if alone or (not code and line.startswith(_BULLETS)):
            items.append([])
        items[-1].append(line)
        if alone:
            items.append([])
    return [text for text in map("\n".join, items) if text.strip()]


def _passages(lines: list[str]) -> set[str]:
    """What is under some heading. A heading with nothing under it is a passage only until a fact is added."""
    shown = masking.mask("\n".join(lines)).split("\n")
    titles = {title for _, _, title in markdown.headings(shown)}
    return {passage.text for passage in splitting.split(shown, "curated")} - titles
