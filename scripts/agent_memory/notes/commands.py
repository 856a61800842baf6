"""The commands that save entries, notes and facts, and distil habits and old logs."""

from __future__ import annotations

import os
import stat
import sys
from datetime import date

from ..cli.commands import Arguments, Reply, UsageError, command
from ..cli.running import meant, piped_text, text_to_save
from ..errors import Failure
from ..recall import block
from ..store.context import Context
from ..text import one_line
from ..value import TYPE_CHECKING

if TYPE_CHECKING:
    from ..search.ranking import Hit
    from .curation import Written


_ECHO_WIDTH = 200  # Of a bad file name, in its error.
_SUMMARY_WIDTH = 120
_C_INT_BYTES = 4


@command(
    "after-task",
    "TASK [FILE] [--tag TAG] [--shared] [--priority P0|P1|P2] [--supersedes ID] [--global]",
    "Save a finished task as an entry.\n"
    "TASK is its title. Its text comes from FILE, or from stdin if FILE is -.\n"
    "--shared shows it to other agents.\n"
    "With age, --priority P1 (the default) ranks lower after 90 days, P2 after 30, and P0 never.\n"
    "--supersedes hides an older entry or passage that this one corrects, and takes over its tags and links.\n"
    "--global saves it in the global store, for every project.",
    '"Fix invoice rounding" result.md --tag billing',
)
def after_task(context: Context, given: Arguments) -> Reply:
    if not given.word(1) and _input_waits():
        context.warn("the text on stdin was not saved; pass - after the task to save it as the result")
    return save_result(context, given, _read_result(context, given.word(1)))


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


def save_result(context: Context, given: Arguments, result: str) -> Reply:
    from . import similar
    from .save import save

    context = meant(context, given)
    saved = save(
        context,
        task=given.word(0),
        result=result,
        tags=given.all("tag"),
        shared=given.has("shared"),
        priority=given.text("priority"),
        supersedes=given.all("supersedes"),
    )
    data: dict[str, object] = {"id": saved.id, "file": saved.file, "tags": saved.tags}
    if saved.replaced:
        from ..forget import forgetting

        shared = given.has("shared") and not context.scope.chat
        marks = [
            forgetting.prepare_correction(context, old, name, saved.text, shared)
            for name, old in saved.replaced.items()
        ]
        forgetting.correct(context, marks, saved.id)
    rivals = [] if saved.replaced else similar.of(context, saved.text, [saved.id])
    told = f"Saved → {context.store.path(saved.file)} (id {saved.id})"
    told += "".join(_went(old.summary) for old in saved.replaced.values())
    return _with_rivals(told, data, given, [(hit, ["after-task", saved.title]) for hit in rivals])


def _read_result(context: Context, source: str) -> str:
    if not source:
        return ""
    if source == "-":
        return piped_text(context)
    try:
        with open(source, "rb") as file:  # It may be a pipe.
            return text_to_save(context, file, source)
    except OSError as error:
        cause = f"cannot read the result file {source[:_ECHO_WIDTH]!r}: {error.strerror}"
        raise Failure(f"{cause}; name a text file, or pass - and pipe the text in") from None


@command(
    "note",
    "TEXT...",
    "Add a passing remark to today's daily log.\nIf TEXT is -, it comes from stdin.",
    '"Staging moved to port 8443"',
)
def note(context: Context, given: Arguments) -> Reply:
    from . import curation

    return _written(context, curation.note(context, " ".join(given.words)))


@command(
    "remember",
    "SECTION TEXT... [--replace] [--supersedes ID] [--global]",
    "Add a lasting fact to a section of MEMORY.md.\n"
    "If TEXT is -, it comes from stdin.\n"
    "--supersedes corrects that fact in place, and --replace replaces the whole section.\n"
    "--global keeps it for every project.",
    'People "Mira prefers short answers"',
)
def remember(context: Context, given: Arguments) -> Reply:
    from ..secrets.masking import storable
    from . import curation, similar

    context = meant(context, given)
    section, text = given.word(0), " ".join(given.words[1:])
    if given.has("supersedes"):
        from ..forget import forgetting

        if given.has("replace") or len(given.all("supersedes")) > 1:
            raise UsageError("pass one --supersedes, and no --replace with it")
        old = curation.fact_to_correct(context, given.text("supersedes"))
        copies = forgetting.prepare_correction(context, old, old.id, text, shared=True)
        written = curation.correct(context, old, text)
        forgetting.correct(context, [copies], written.id)
    else:
        written = curation.remember(context, section, text, given.has("replace"))
    section, text = storable(section), storable(text)
    rivals = [] if given.has("supersedes") or given.has("replace") else similar.of(context, text, written.ids)
    commands = [
        ["remember", section, text] if hit.document.role == "curated" else ["after-task", text] for hit in rivals
    ]
    return _with_rivals(_written(context, written).text, vars(written), given, list(zip(rivals, commands)))


def _written(context: Context, written: Written) -> Reply:
    verb = "Saved →" if written.changed else "Already in"
    place = f"{context.store.path(written.file)}:{written.line}"
    return Reply(vars(written), f"{verb} {place} (id {', '.join(written.ids)})" + _went(written.replaced))


def _went(text: str) -> str:
    size = f" {text.count(chr(10)) + 1} lines" if "\n" in text else ""
    return f"\nIt replaces{size}: {block.inline(one_line(text, _SUMMARY_WIDTH))}" if text else ""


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
    import shlex  # Most saves have no rival.

    options = ["--supersedes", old, *given.store_and_agent()]
    options += [f"--{flag}" for flag in ("global", "shared") if given.has(flag)]
    rest = [*options, "--", *words] if any(word.startswith("-") for word in words) else words + options
    return shlex.join(["memory-hook", name, *rest])


@command(
    "distill",
    "[--days N] [--budget CHARS] [--done]",
    "Print habits and old daily logs, to pick lasting facts from.\n"
    "Habits are repeated requests, rules and recurring errors, of any age. Logs over --days (30) old qualify.\n"
    "--done marks the printed logs as distilled, and dismisses the printed habits.",
    "--days 60",
)
def distill(context: Context, given: Arguments) -> Reply:
    import shlex

    from ..habits import offers
    from . import distill as distilling

    if given.has("done"):
        marked, habits = distilling.finish(context)
        lines = [f"Marked as distilled: {', '.join(marked)}"] * bool(marked)
        lines += [f"Dismissed {habits} habit(s), until they have recurred as often again."] * bool(habits)
        return Reply({"files": marked, "habits": habits}, "\n".join(lines))
    days = given.number("days", distilling.DAYS)
    batch = distilling.next_batch(context, days, given.number("budget", distilling.BUDGET))
    data = {**vars(batch), "habits": list(map(offers.as_json, batch.habits))}
    # A program may hand an agent just these two before `--done`.
    data["content"] = "\n".join([*batch.habit_lines(), batch.content]).strip()
    place = shlex.join(given.store_and_agent())
    same_place = f" Pass `{place}` to each of those commands." if place and not batch.is_empty else ""
    data["instruction"] = batch.instruction(bool(batch.files)) + same_place
    nothing = f"No daily log over {days} days old is waiting. There is no habit to offer either."
    return Reply(data, nothing if batch.is_empty else batch.render() + same_place)
