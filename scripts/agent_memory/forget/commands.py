"""The command that hides, erases and brings back."""

from __future__ import annotations

from .. import clock
from ..cli.commands import Arguments, Reply, UsageError, command
from ..cli.running import meant
from ..errors import Failure
from ..recall import block
from ..search.lookup import Item, bare
from ..store.context import Context
from ..store.layout import is_global
from ..text import one_line
from . import forgetting, purging
from .forgetting import Forgot

_SUMMARY_WIDTH = 80
_WORDS_OF_A_GLIMPSE = 8
_LISTED = 20


@command(
    "forget",
    "[ID] [--purge] [--undo] [--dry-run] [--global]",
    "Hide a note or a turn, or erase it for good.\n"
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
    if given.has("global"):
        _check_is_global(context, reference)
    if given.has("undo"):
        action, done = "restored", forgetting.undo(meant(context, given), reference)
    else:
        action, remove = ("purged", purging.purge) if given.has("purge") else ("forgotten", forgetting.forget)
        done = remove(meant(context, given), reference, dry_run)
    places = {"cleaned": done.cleaned, "remains": done.remains, "copies": done.copies, "revived": done.revived}
    data = {"id": done.item.id if done.item else bare(reference), "action": action, "dry_run": dry_run, **places}
    return Reply(data, _told(done, action, dry_run))


def _check_is_global(context: Context, reference: str) -> None:
    try:
        item = forgetting.target(context, reference)
    except Failure:
        return
    raise Failure(f"{item.id} is this project's, and not global; run the same command without --global")


def _told(done: Forgot, action: str, dry_run: bool) -> str:
    lines = ["That was purged before, and the purge is complete."]
    if item := done.item:
        words = _summary(item) if dry_run or action != "purged" else _glimpse(item)
        what = f" ({done.what})" * bool(done.what)
        lines = [f"{f'Would be {action}' if dry_run else action.title()} {item.id}{what}: {words}"]
    # An entry's file is named after its title.
    cleaned = ["the entry's file" if item and item.document.id and item.id in file else file for file in done.cleaned]
    lines += [f"{'Would erase' if dry_run else 'Erased'} from {block.inline(file)}" for file in cleaned[:_LISTED]]
    lines += [f"{'Would hide' if dry_run else 'Hid'} a copy in {block.inline(file)}" for file in done.copies[:_LISTED]]
    lines += [f"It remains in {block.inline(place)}" for place in done.remains[:_LISTED]]
    if unlisted := sum(len(places[_LISTED:]) for places in (cleaned, done.copies, done.remains)):
        lines.append(f"And in {unlisted} more place(s), which --json lists.")
    if set(done.remains) - {purging.IN_GIT}:
        lines.append("Your own notes are for you to edit. Equal words in other work stay until `forget FILE:LINE`.")
    lines += [f"It corrected {old}, which {'would be' if dry_run else 'is'} back." for old in done.revived]
    if item and action == "forgotten" and not dry_run:
        lines.append(f"`forget {item.id} --undo{' --global' * is_global(item.document.file)}` brings it back.")
    return "\n".join(lines)


def _summary(item: Item) -> str:
    return block.inline(one_line(item.summary, _SUMMARY_WIDTH))


def _glimpse(item: Item) -> str:
    """Enough to recognise what was purged, and too little to put it into the host's transcript again."""
    words = _summary(item).split()[:-1][:_WORDS_OF_A_GLIMPSE]
    return " ".join([*("…" if any(map(str.isdigit, word)) else word for word in words), "…"])


def _hidden(context: Context) -> Reply:
    rows, lines = [], []
    for each in forgetting.hidden(context) if context.store.exists() else ():
        item, at, file = each.item, each.tombstone.at, each.item.document.file
        summary = "(purged, but still in your own file)" if each.tombstone.action == "purge" else _summary(item)
        rows.append({"id": item.id, "file": file, "line": item.line, "summary": summary, "at": at})
        whole = " (the whole turn)" * bool(each.tombstone.turns)
        lines.append(f"{item.id}  {block.inline(file)}:{item.line}{whole}  {summary} ({clock.age(at)})")
    hint = f"`forget ID --undo{' --global' if context.store.is_users else ''}` brings one back."
    return Reply(rows, "\n".join([*lines, hint]) if rows else "Nothing is hidden.")
