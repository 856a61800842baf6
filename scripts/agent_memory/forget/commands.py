"""The command that hides, erases and brings back."""

from __future__ import annotations

from .. import clock
from ..cli.commands import Arguments, Reply, UsageError, command
from ..cli.running import meant
from ..recall import block
from ..store.context import Context
from ..store.layout import is_global
from ..text import one_line
from ..value import TYPE_CHECKING

if TYPE_CHECKING:
    from ..search.lookup import Item
    from .hiding import Forgot


_SUMMARY_WIDTH = 80
_WORDS_OF_A_GLIMPSE = 8
_LISTED = 20


@command(
    "forget",
    "[ID] [--purge] [--undo] [--dry-run] [--global]",
    "Hide a note, or erase it for good.\n"
    "With no ID, it lists what is hidden. --undo brings a hidden note back.\n"
    "--purge erases the note and its copies. --dry-run only names the files.\n"
    "--global is for a note of the global store, and holds in every project.",
    "4be81fa0",
)
def forget(context: Context, given: Arguments) -> Reply:
    reference, dry_run = given.word(0), given.has("dry-run")
    if given.has("undo") and (given.has("purge") or dry_run):
        raise UsageError("pass --undo without --purge or --dry-run")
    if not given.words:
        if given.has("purge") or given.has("undo"):
            raise UsageError("ID is missing")
        return _hidden(meant(context, given))
    action = "purged" if given.has("purge") else "restored" if given.has("undo") else "forgotten"
    done = (_forget_everywhere if given.has("global") else _forget_here)(context, reference, action, dry_run)
    places = {"cleaned": done.cleaned, "remains": done.remains, "copies": done.copies}
    return Reply({"id": done.item.id, "action": action, "dry_run": dry_run, **places}, _told(done, action, dry_run))


def _forget_here(context: Context, reference: str, action: str, dry_run: bool) -> Forgot:
    from ..store import build
    from . import hiding, purge

    reference = reference if dry_run else hiding.out_of_the_mirror(context, reference)
    if action == "purged":
        return purge.purge(context, reference, dry_run)
    done = hiding.undo(context, reference) if action == "restored" else hiding.forget(context, reference, dry_run)
    if not dry_run:
        build.refresh_derived(context, done.days)
    return done


def _forget_everywhere(context: Context, reference: str, action: str, dry_run: bool) -> Forgot:
    from . import global_notes

    if action == "restored":
        return global_notes.undo(context, reference)
    remove = global_notes.purge if action == "purged" else global_notes.forget
    return remove(context, reference, dry_run)


def _told(done: Forgot, action: str, dry_run: bool) -> str:
    size = f" ({done.size} lines)" if done.size > 1 and not done.item.document.id else ""
    words = _summary(done.item) if dry_run or action != "purged" else _glimpse(done.item)
    lines = [f"{f'Would be {action}' if dry_run else action.title()} {done.item.id}{size}: {words}"]
    lines += [f"{'Would erase' if dry_run else 'Erased'} from {block.inline(file)}" for file in done.cleaned]
    lines += [f"{'Would hide' if dry_run else 'Hid'} a copy in {block.inline(file)}" for file in done.copies[:_LISTED]]
    lines += [f"It remains in {block.inline(place)}" for place in done.remains[:_LISTED]]
    if unlisted := len(done.copies[_LISTED:] + done.remains[_LISTED:]):
        lines.append(f"And in {unlisted} more place(s), which --json lists.")
    if done.remains:
        lines.append("Your own notes are for you to edit. Equal words in other work stay until `forget FILE:LINE`.")
    if action == "forgotten" and not dry_run:
        flag = " --global" if is_global(done.item.document.file) else ""
        lines.append(f"`forget {done.item.id} --undo{flag}` brings it back.")
    return "\n".join(lines)


def _summary(item: Item) -> str:
    return block.inline(one_line(item.summary, _SUMMARY_WIDTH))


def _glimpse(item: Item) -> str:
    """Enough to recognise what was purged, and too little to put it into the host's transcript again."""
    words = _summary(item).split()[:-1][:_WORDS_OF_A_GLIMPSE]
    return " ".join([*("…" if any(map(str.isdigit, word)) else word for word in words), "…"])


def _hidden(context: Context) -> Reply:
    from . import hiding

    rows, lines = [], []
    for item, tombstone in hiding.hidden(context) if context.store.exists() else ():
        file = item.document.file
        summary = "(purged, but still in your own file)" if tombstone.action == "purge" else _summary(item)
        rows.append({"id": item.id, "file": file, "line": item.line, "summary": summary, "at": tombstone.at})
        lines.append(f"{item.id}  {block.inline(file)}:{item.line}  {summary} ({clock.age(tombstone.at)})")
    hint = f"`forget ID --undo{' --global' if context.store.is_users else ''}` brings one back."
    return Reply(rows, "\n".join([*lines, hint]) if rows else "Nothing is hidden.")
