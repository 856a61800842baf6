"""Saving: entries, notes and facts."""

from __future__ import annotations

import os
import stat
import sys
from datetime import date

from ...errors import Failure
from ...formats import block
from ...store import files
from ...store.memory import Memory
from ...text.strings import one_line
from ...value import TYPE_CHECKING
from ..arguments import Arguments, UsageError
from ..running import Reply, meant, piped_text

if TYPE_CHECKING:
    from ...notes.curation import Written
    from ...search.ranking import Hit

_ECHO_WIDTH = 200  # Of a bad file name, in its error.
_SUMMARY_WIDTH = 120
_C_INT_BYTES = 4


def after_task(memory: Memory, given: Arguments) -> Reply:
    if not given.word(1) and _input_waits():
        memory.warn("the text on stdin was not saved; pass - after the task to save it as the result")
    return save_result(memory, given, _read_result(given.word(1)))


def _input_waits() -> bool:
    """Without reading it, which could hang or take it from a calling loop."""
    if not sys.stdin or sys.stdin.isatty():
        return False
    try:
        if sys.platform == "win32":
            import _winapi
            import msvcrt

            if stat.S_ISREG((info := os.fstat(0)).st_mode):
                return os.lseek(0, 0, os.SEEK_CUR) < info.st_size
            return bool(_winapi.PeekNamedPipe(msvcrt.get_osfhandle(0))[0])
        import fcntl
        import termios

        return any(fcntl.ioctl(0, termios.FIONREAD, bytes(_C_INT_BYTES)))
    except OSError:
        return False


def save_result(memory: Memory, given: Arguments, result: str) -> Reply:
    from ...notes.save import save

    project, memory = memory, meant(memory, given)
    saved = save(
        memory,
        task=given.word(0),
        result=result,
        tags=given.all("tag"),
        shared=given.has("shared"),
        priority=given.text("priority"),
        supersedes=given.all("supersedes"),
    )
    data: dict[str, object] = {"id": saved.id, "file": saved.file, "tags": saved.tags}
    if saved.replaced:
        from ...upkeep import correcting

        shared = given.has("shared") and not memory.scope.chat
        for old in saved.replaced:
            correcting.mark(correcting.copies_of(project, memory, old, saved.text), saved.id, shared)
    rivals = [] if saved.replaced else _rivals(memory, saved.text, [saved.id])
    told = f"Saved → {memory.store.path(saved.file)} (id {saved.id})"
    told += "".join(_went(old.summary) for old in saved.replaced)
    return _with_rivals(told, data, given, [(hit, ["after-task", saved.title]) for hit in rivals])


def _read_result(source: str) -> str:
    if not source:
        return ""
    if source == "-":
        return piped_text()
    try:
        with open(source, "rb") as file:  # It may be a pipe.
            return files.to_text(file.read(files.MAX_BYTES + 1), source)
    except OSError as error:
        cause = f"cannot read the result file {source[:_ECHO_WIDTH]!r}: {error.strerror}"
        raise Failure(f"{cause}; name a text file, or pass - and pipe the text in") from None


def note(memory: Memory, given: Arguments) -> Reply:
    from ...notes import curation

    return _written(memory, curation.note(memory, " ".join(given.words)))


def remember(memory: Memory, given: Arguments) -> Reply:
    from ...notes import curation
    from ...text.masking import storable

    project, memory = memory, meant(memory, given)
    section, text = given.word(0), " ".join(given.words[1:])
    if given.has("supersedes"):
        from ...upkeep import correcting

        if given.has("replace") or len(given.all("supersedes")) > 1:
            raise UsageError("pass one --supersedes, and no --replace with it")
        old = curation.fact_to_correct(memory, given.text("supersedes"))
        copies = correcting.copies_of(project, memory, old, text)
        written = curation.correct(memory, old, text)
        correcting.mark(copies, written.id, shared=True)
    else:
        written = curation.remember(memory, section, text, given.has("replace"))
    section, text = storable(section), storable(text)
    rivals = [] if given.has("supersedes") or given.has("replace") else _rivals(memory, text, written.ids)
    commands = [
        ["remember", section, text] if hit.document.role == "curated" else ["after-task", text] for hit in rivals
    ]
    return _with_rivals(_written(memory, written).text, vars(written), given, list(zip(rivals, commands)))


def _written(memory: Memory, written: Written) -> Reply:
    verb = "Saved →" if written.changed else "Already in"
    place = f"{memory.store.path(written.file)}:{written.line}"
    return Reply(vars(written), f"{verb} {place} (id {', '.join(written.ids)})" + _went(written.replaced))


def _went(text: str) -> str:
    size = f" {text.count(chr(10)) + 1} lines" if "\n" in text else ""
    return f"\nIt replaces{size}: {block.inline(one_line(text, _SUMMARY_WIDTH))}" if text else ""


def _rivals(memory: Memory, text: str, own_ids: list[str]) -> list[Hit]:
    from ...notes import rivals

    return rivals.of(memory, text, own_ids)


def _with_rivals(told: str, data: dict[str, object], given: Arguments, rivals: list[tuple[Hit, list[str]]]) -> Reply:
    """The reply to a save. Each rival is a note that it may replace, with the start of the command that would."""
    listed, lines = [], [told]
    for hit, (name, *words) in rivals:
        command = _superseding(hit.id, name, words, given)
        title = f"{hit.document.title}: " if hit.document.id and hit.passage.heading else ""
        day, summary = str(date.fromordinal(hit.day)), one_line(title + hit.passage.text, _SUMMARY_WIDTH)
        listed.append({"id": hit.id, "file": hit.document.file, "date": day, "summary": summary, "command": command})
        lines += [
            f"It may replace {hit.id} ({day}): {block.inline(summary)}",
            f"  If none of it still holds: {command}",
        ]
    return Reply({**data, "may_replace": listed}, "\n".join(lines))


def _superseding(old: str, name: str, words: list[str], given: Arguments) -> str:
    """The command, for the same store and readers as the one that was given."""
    options = ["--supersedes", old, *given.store_and_agent()]
    options += [f"--{flag}" for flag in ("global", "shared") if given.has(flag)]
    rest = [*options, "--", *words] if any(word.startswith("-") for word in words) else words + options
    return " ".join(map(_quoted, ["memory-hook", name, *rest]))


def _quoted(word: str) -> str:
    """For a POSIX shell. Importing `shlex` would compile a pattern on every save."""
    return word if word.replace("-", "").isalnum() else "'" + word.replace("'", "'\\''") + "'"
