"""Taking a purged item's words out of each kind of file."""

from __future__ import annotations

import os
import re
import time

from ..errors import Failure, explain
from ..links import export
from ..notes import facts
from ..search.lookup import cut
from ..sessions import ledger, log, logs, workflow
from ..store import files, jsonfile, layout, seal
from ..store.editing import Editable
from ..store.files import Busy
from ..value import TYPE_CHECKING
from .copies import Copies
from .hiding import covers_its_days
from .holders import prose
from .phrases import clipped_copies, finder_for, is_distinctive
from .tombstones import GONE

if TYPE_CHECKING:
    from typing import Callable


_STRUCTURE = ("id", "from", "to", "agent", "agentId", "agent_id", "chat", "sessionKey", "name", "action", "source")
_OLD_INDEX = "bm25_index.json"  # A replaced system's.
_MIRROR_SEAL_LINE = 2  # Every other file has its seal at the end.
_LIVE_DRAFT_SECONDS = 60


class Eraser:
    def __init__(self, copies: Copies, dry_run: bool) -> None:
        self._copies, self._store, self._dry_run = copies, copies.context.store, dry_run
        self._file = copies.source.file
        self.cleaned: list[str] = []
        self.failed: dict[str, str] = {}  # With the reason.

    def erase_other_copies(self) -> None:
        """Logs last: they show a purge that is run again which other files are copies."""
        only_its_own = self._copies.only_its_own()
        for file, holder in self._copies.survey.holders.items():
            if holder.role.endswith("summary") and covers_its_days(self._copies, file):
                self._change(file, lambda text: self._without_derived(text, only_its_own))
        for path in self._side_files():
            self._erase_side_file(path, only_its_own)
        for file in reversed(list(self._copies.reached)):
            if file != self._file:
                self._erase_captured(file)

    def erase_item(self) -> None:
        """Hold the lock."""
        item = self._copies.item
        if item.document.id:
            self._remove(self._file)
        elif not self._copies.source.written:
            self._erase_captured(self._file)
        else:
            self.cleaned.append(self._file)
            if not self._dry_run:
                self._cut_from_written()

    def _erase_captured(self, file: str) -> None:
        phrases, role = self._copies.to_remove(file), layout.role_of(file)
        if role == "workflow":
            self._change(file, lambda text: _json_without(text, phrases, one_a_line=False))
        elif phrases or file == self._file:
            self._change(file, lambda text: _unmarked(_without(self._with_item_cut(file, text), phrases, role), text))

    def _with_item_cut(self, file: str, text: str) -> str:
        lines = text.split("\n")
        for passage in self._copies.passages if file == self._file else ():
            cut(lines, passage, GONE)
        return "\n".join(lines)

    def _cut_from_written(self) -> None:
        editable = Editable(self._store.path(self._file))
        before = editable.lines
        after = list(before)
        for passage in self._copies.passages:
            cut(after, passage)
        note = self._copies.note_lines
        for number in reversed(range(len(before))):  # From the end, since a removal moves the later lines.
            if number + 1 in note:
                editable.replace(number, number + 1, None)
            elif after[number] != before[number]:
                editable.replace(number, number + 1, after[number] or None)
        editable.save()

    def _without_derived(self, text: str, uncited: set[str], section: str = "") -> str:
        """A line that names its source loses what that source loses."""
        kept = []
        for line in text.split("\n"):
            cited = re.search(seal.CITATION, line)
            source = cited[1] if cited else section
            if source == self._file and self._copies.item.document.id:
                continue
            phrases = self._copies.source.phrases if source == self._file else self._copies.reached.get(source)
            phrases = (set() if source in self._copies.survey.holders else uncited) if phrases is None else phrases
            kept.append(_without(line, phrases | set(clipped_copies(line, phrases)), "summary"))
        return "\n".join(kept)

    def _side_files(self) -> list[str]:
        """What we wrote beside the memory itself: bookkeeping, backups, drafts and exports."""
        found = []
        for top in (self._store.root, self._store.exports()):
            for folder, subfolders, names in os.walk(top):
                subfolders[:] = [name for name in subfolders if name not in (".git", ".index")]
                paths = (os.path.join(folder, name) for name in sorted(names))
                found += [path for path in paths if top != self._store.root or _is_side_file(path[len(top) + 1 :])]
        return found

    def _erase_side_file(self, path: str, only_its_own: set[str]) -> None:
        store, source = self._store, self._copies.source
        file, exported = store.relative(path), path.startswith(store.exports())
        if file == _OLD_INDEX or (exported and path.endswith(".html")):
            self._remove(file)  # They hold the words in forms that cannot be edited.
        elif path.endswith(files.TEMPORARY):
            if not _may_be_live(path, file) or self._holds_words(path):
                self._remove(file)
        elif exported:
            self._change(file, lambda text: self._export_without(text, only_its_own))
        elif file == facts.REPLACED:  # Its facts are items of their own, unless they are this fact.
            phrases = source.phrases if source.file == store.curated_file() else set()
            self._change(file, lambda text: _json_without(text, phrases, one_a_line=True))
        elif source_log := self._log_behind(file):
            self._change(file, lambda text: _json_without(text, self._copies.to_remove(source_log), one_a_line=False))
        elif file.endswith((".json", ".jsonl")):
            phrases = set(filter(is_distinctive, only_its_own)) if file.startswith(".local/") else only_its_own
            self._change(file, lambda text: _json_without(text, phrases, one_a_line=file.endswith(".jsonl")))
        else:
            self._change(file, lambda text: self._without_derived(text, only_its_own))

    def _holds_words(self, draft: str) -> bool:
        try:
            return bool(finder_for(self._copies.source.phrases).marks_in(files.read_text(draft)))
        except (Failure, OSError):
            return False

    def _log_behind(self, file: str) -> str:
        """Of a workflow summary."""
        return next((each for each in self._copies.reached if _is_a_log(each) and workflow.file_for(each) == file), "")

    def _export_without(self, text: str, only_its_own: set[str]) -> str:
        holders = {export.title_of(file): file for file in [*self._copies.survey.holders, self._file]}
        kept = []
        for title, part in export.parts_of(text):
            if holders.get(title) != self._file or not self._copies.item.document.id:
                derived = holders.get(title, layout.SUMMARIES).startswith((layout.SUMMARIES, layout.MIRROR))
                kept.append(self._without_derived(part, only_its_own, "" if derived else holders[title]))
        return "".join(kept)

    def _change(self, file: str, edit: Callable[[str], str]) -> None:
        """The lock is taken only for a file that has something to erase."""
        path = self._store.path(file)
        try:
            before = files.read_optional(path)
            if edit(before) == before:
                return
            if not self._dry_run:
                with self._store.lock_of(logs.key_of(file)) if _is_a_log(file) else self._store.writing():
                    before = files.read_exact(path)
                    files.write(path, _sealed_as(before, edit(before), file))
        except FileNotFoundError:
            return  # Another process has moved it on.
        except Busy:
            raise  # The item must stay until its copies are gone, so that the purge can be run again.
        except (Failure, OSError) as error:
            self.failed[file] = explain(error)
            return
        if file not in self.cleaned:
            self.cleaned.append(file)

    def _remove(self, file: str) -> None:
        self.cleaned.append(file)
        if not self._dry_run:
            with self._store.writing(), self._store.lock_of("mirror"):  # It may be the draft of that.
                files.remove(self._store.path(file))


def _unmarked(after: str, before: str) -> str:
    return "\n".join(log.without_marks(after.split("\n"), before.split("\n")))


def _is_a_log(file: str) -> bool:
    return layout.role_of(file) == "session" and file.endswith(layout.UNLISTED)


def _is_side_file(relative: str) -> bool:
    file = relative.replace(os.sep, "/")
    if file.endswith(files.TEMPORARY) or file == _OLD_INDEX or file.startswith(layout.TAGS):
        return True
    if file.endswith(".jsonl"):
        return file.startswith((".local/", "dag/")) or "/" not in file
    backup = file.endswith(".bak") and file.startswith((layout.MIRROR, layout.SUMMARIES))
    return backup or (
        file.startswith((".local/", layout.WORKFLOWS)) and file.endswith(".json") and not layout.role_of(file)
    )


def _may_be_live(path: str, file: str) -> bool:
    """Hooks write in these folders without the store's lock."""
    try:
        young = time.time() - os.path.getmtime(path) < _LIVE_DRAFT_SECONDS
    except FileNotFoundError:
        return True
    return young and file.startswith((".local/", ledger.FOLDER, layout.SESSIONS, layout.WORKFLOWS))


def _without(text: str, phrases: set[str], role: str) -> str:
    finder = finder_for(phrases)
    lines = zip(text.split("\n"), prose(text, role))
    return "\n".join(finder.without(line, GONE) if is_prose else line for line, is_prose in lines)


def _json_without(text: str, phrases: set[str], one_a_line: bool) -> str:
    finder = finder_for(phrases)

    def erased(node: object) -> object:
        if isinstance(node, dict):
            return {key: child if key in _STRUCTURE else erased(child) for key, child in node.items()}
        if isinstance(node, list):
            return [erased(child) for child in node]
        return finder.without(node, GONE) if isinstance(node, str) else node

    def of_document(source: str, render: Callable[[object], str]) -> str:
        before = jsonfile.parse(source, "it") if source.lstrip().startswith("{") else None
        after = erased(before)
        return source if after == before else render(after)

    if one_a_line:
        return "\n".join(of_document(line, jsonfile.render_line) for line in text.split("\n"))
    return of_document(text, jsonfile.render)


def _sealed_as(before: str, after: str, file: str) -> str:
    """Or the change would be taken for a person's edit."""
    facts, intact = seal.opened(before)
    if not intact:
        return after
    rest = "\n".join(line for line in after.split("\n") if not line.startswith(seal.MARKER))
    return seal.sealed(rest, facts, _MIRROR_SEAL_LINE if file == layout.MIRROR else -1)
