"""Curating: notes, facts, distilling, forgetting and linking."""

from __future__ import annotations

from ...formats import block
from ...notes import curation
from ...store.memory import Memory
from ...text.strings import one_line
from ..arguments import Arguments, UsageError
from ..running import Reply

_SUMMARY_WIDTH = 80


def context(memory: Memory, given: Arguments) -> Reply:
    from ...session import context as standing

    text = standing.context(memory, given.number("budget", standing.BUDGET))
    return Reply({"text": text}, text, "" if text else "Nothing is saved yet, or none of it fits the budget.")


def _written(memory: Memory, written: curation.Written) -> Reply:
    verb = "Saved →" if written.changed else "Already in"
    place = f"{memory.store.path(written.file)}:{written.line}"
    return Reply(vars(written), f"{verb} {place} (id {', '.join(written.ids)})")


def note(memory: Memory, given: Arguments) -> Reply:
    return _written(memory, curation.note(memory, " ".join(given.words)))


def remember(memory: Memory, given: Arguments) -> Reply:
    return _written(memory, curation.remember(memory, given.word(0), " ".join(given.words[1:]), given.has("replace")))


def distill(memory: Memory, given: Arguments) -> Reply:
    from ...notes import distill as distilling

    if given.has("done"):
        marked = distilling.finish(memory)
        return Reply({"files": marked}, f"Marked as distilled: {', '.join(marked)}")
    days = given.number("days", distilling.DAYS)
    batch = distilling.next_batch(memory, days, given.number("budget", distilling.BUDGET))
    data = {**vars(batch), "instruction": distilling.INSTRUCTION if batch.files else ""}
    return Reply(data, batch.render() if batch.files else f"No daily log over {days} days old is waiting.")


def forget(memory: Memory, given: Arguments) -> Reply:
    from ...notes import forgetting
    from ...upkeep import build, purge

    if given.has("purge") and given.has("undo"):
        raise UsageError("pass --purge or --undo, not both")
    if given.has("purge"):
        action = "purged"
        done = purge.purge(memory, given.word(0))
        lines = [f"Purged {done.item.id}"]
    else:
        undoing = given.has("undo")
        action = "restored" if undoing else "forgotten"
        done = forgetting.undo(memory, given.word(0)) if undoing else forgetting.forget(memory, given.word(0))
        build.refresh_derived(memory, {done.item.document.day})
        lines = [f"{action.title()} {done.item.id}: {block.inline(one_line(done.item.summary, _SUMMARY_WIDTH))}"]
        if not undoing:
            lines.append(f"`forget {done.item.id} --undo` brings it back.")
    lines += [f"Erased from {block.inline(file)}" for file in done.cleaned]
    lines += [f"It remains in {place}" for place in done.remains]
    data = {"id": done.item.id, "action": action, "cleaned": done.cleaned, "remains": done.remains}
    return Reply(data, "\n".join(lines))


def dag_link(memory: Memory, given: Arguments) -> Reply:
    from ...notes.linking import link

    made, new = link(memory, given.word(0), given.word(1), " ".join(given.words[2:]))
    data = {"from": made.source, "to": made.target, "reason": made.reason, "new": new}
    return Reply(data, f"{'Linked' if new else 'Already linked:'} {made.source} -> {made.target}")
