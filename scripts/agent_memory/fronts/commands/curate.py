"""Curating: notes, facts, distilling, forgetting and linking."""

from __future__ import annotations

from ...formats import block
from ...notes import curation
from ...store.memory import Memory
from ...text.strings import one_line
from ..arguments import Arguments, UsageError
from ..running import Reply


def context(memory: Memory, given: Arguments) -> Reply:
    from ...session import context as standing

    text = standing.context(memory, given.number("budget", standing.BUDGET))
    return Reply({"text": text}, text, "" if text else "Nothing is saved yet, or none of it fits the budget.")


def _written(memory: Memory, written: curation.Written) -> Reply:
    verb = "Saved →" if written.changed else "Already in"
    return Reply(
        vars(written), f"{verb} {memory.store.path(written.file)}:{written.line} (id {', '.join(written.ids)})"
    )


def note(memory: Memory, given: Arguments) -> Reply:
    return _written(memory, curation.note(memory, " ".join(given.words)))


def remember(memory: Memory, given: Arguments) -> Reply:
    return _written(memory, curation.remember(memory, given.word(0), " ".join(given.words[1:]), given.has("replace")))


def distill(memory: Memory, given: Arguments) -> Reply:
    from ...notes import distill as distilling

    if given.has("done"):
        marked = distilling.finish(memory)
        return Reply({"files": marked}, f"Marked as distilled: {', '.join(marked)}")
    days = given.number("days", 30)
    batch = distilling.next_batch(memory, days, given.number("budget", distilling.BUDGET))
    data = {**vars(batch), "instruction": distilling.INSTRUCTION if batch.files else ""}
    return Reply(data, batch.render() if batch.files else f"No daily log over {days} days old is waiting.")


def forget(memory: Memory, given: Arguments) -> Reply:
    from ...notes import forgetting
    from ...upkeep import build, purge

    if given.has("purge") and given.has("undo"):
        raise UsageError("pass --purge or --undo, not both")
    action = "purged" if given.has("purge") else "restored" if given.has("undo") else "forgotten"
    done = {"purged": purge.purge, "restored": forgetting.undo, "forgotten": forgetting.forget}[action](
        memory, given.word(0)
    )
    if action != "purged":
        build.refresh_derived(memory, {done.item.document.day})
    what = "" if action == "purged" else f": {block.inline(one_line(done.item.summary, 80))}"
    lines = [f"{action.title()} {done.item.id}{what}"]
    lines += [f"`forget {done.item.id} --undo` brings it back."] if action == "forgotten" else []
    lines += [f"Erased from {block.inline(file)}" for file in done.cleaned]
    lines += [f"It remains in {place}" for place in done.remains]
    return Reply(
        {"id": done.item.id, "action": action, "cleaned": done.cleaned, "remains": done.remains}, "\n".join(lines)
    )


def dag_link(memory: Memory, given: Arguments) -> Reply:
    from ...notes.linking import link

    made, new = link(memory, given.word(0), given.word(1), " ".join(given.words[2:]))
    data = {"from": made.source, "to": made.target, "reason": made.reason, "new": new}
    return Reply(data, f"{'Linked' if new else 'Already linked:'} {made.source} -> {made.target}")
