"""Adding a timed note to the daily log, which is append only, or a fact to MEMORY.md."""

from __future__ import annotations

import re

from .. import clock, markdown
from ..errors import Failure
from ..forget import reader, tombstones
from ..search import splitting
from ..search.cache import with_index
from ..secrets.masking import mask, storable, unclosed_lines
from ..secrets.withholding import as_saved, tell_of_masking
from ..store import editing, files, git, seal
from ..store.context import Context
from ..store.layout import Store
from ..store.scope import DEFAULT_AGENT, Scope
from ..text import gist, one_line
from ..value import TYPE_CHECKING, value
from . import facts
from .save import note_origin

if TYPE_CHECKING:
    from ..search.lookup import Item


_TITLE_LENGTH = 200
_UNDER_A_MARKER = "it is saved, but an unclosed <private> above it hides it; `doctor` names the line to mend"


@value
class Written:
    id: str
    file: str
    line: int
    changed: bool
    ids: list[str]  # Each paragraph or list item has its own.
    replaced: str = ""  # The text that went.


def note(context: Context, text: str) -> Written:
    text = _checked(context, text, "note")
    with context.store.writing():
        line, changed = _append_to_log(context.store, context.scope, text)
        return _written(context, _todays_log(context.store, context.scope), line, changed, text)


def remember(context: Context, section: str, text: str, replace: bool = False) -> Written:
    title = one_line(storable(section)).lstrip("# ")
    if not 0 < len(title) <= _TITLE_LENGTH:
        example = 'remember People "Mira prefers email"'
        raise Failure(f"the section needs a name of up to {_TITLE_LENGTH} characters, as in: {example}")
    tell_of_masking(context, section)
    text = _checked(context, text, "fact")
    with context.store.writing():
        shown = reader.text(context.store, context.store.curated_file()) if replace else ""
        line, changed, old = facts.remember(context.store, title, text, replace)
        old = "\n".join(each for each in old.split("\n") if each in shown)  # Not what was hidden.
        return _written(context, context.store.curated_file(), line, changed, text, mask(old))


def fact_to_correct(context: Context, reference: str) -> Item:
    from ..search.lookup import names_a_file, refuse_global, resolve_meant

    item = with_index(context, lambda index: resolve_meant(context, index, reference))
    refuse_global(context, item)
    file, store = item.document.file, context.store
    is_fact = item.passage and not item.passage.is_property and not names_a_file(reference)
    if not is_fact or store.path(file) != store.path(store.curated_file()):
        raise Failure(f"{reference} is no fact of MEMORY.md; correct it with `after-task --supersedes`")
    return item


def correct(context: Context, old: Item, text: str) -> Written:
    text = _checked(context, text, "fact")
    with context.store.writing():
        _, present = reader.read(context.store, old.document.file)
        fact = next((passage for passage in present if passage.id == old.id), None)
        if fact is None:
            raise Failure(f"{old.id} has just been changed; find it again with `search`")
        line = facts.correct(context.store, fact.line, fact.last_line, splitting.without_label(fact), text)
        return _written(context, context.store.curated_file(), line, True, text, fact.text)


def _checked(context: Context, text: str, what: str) -> str:
    if context.scope.chat:
        raise Failure(f"a {what} is read in every chat, so a group cannot write one; use `after-task` or memory_save")
    [text] = as_saved(context, text)
    if not text.strip():
        raise Failure(f"the {what} is empty; give its text in quotes")
    return text.strip()


def _written(context: Context, file: str, line: int, changed: bool, text: str, replaced: str = "") -> Written:
    """Saying a forgotten thing again brings it back: its id is the same, and would stay hidden."""
    last, was_new = line + text.count("\n"), changed
    if tombstones.load(context.store).standing:
        from ..forget.forgetting import say_again

        changed = say_again(context, file, range(line - 1, last)) or changed
    document, passages = reader.read(context.store, file)
    there = (passage for passage in passages if passage.last_line >= line and (passage.line <= last or not was_new))
    ours = [passage for passage in there if gist(splitting.without_label(passage)) in gist(text)]
    ours = [passage for passage in ours if passage.heading == ours[0].heading or document.role == "log"]
    ids = [passage.id for passage in ours]
    if not ids and unclosed_lines(files.read_text(context.store.path(file))):
        context.withheld.append(_UNDER_A_MARKER)
    if changed:
        note_origin(context, ids)
    return Written(ids[0] if ids else "", file, line, changed, ids, replaced)


def _todays_log(store: Store, scope: Scope) -> str:
    """One file has one scope, so another agent keeps a log of its own."""
    return store.apart(f"{clock.today()}.md" if scope.agent == DEFAULT_AGENT else f"{clock.today()}.{scope.agent}.md")


def _append_to_log(store: Store, scope: Scope, text: str) -> tuple[int, bool]:
    """The note's line number, and whether anything was new.

    A caller that sends the whole day again, with more at its end, adds only that end.
    """
    path = store.path(_todays_log(store, scope))
    present, text = files.read_optional(path), _as_written(text)
    for earlier in re.split(r"(?m)^## \d\d:\d\d — ", present)[1:]:
        said = earlier.partition(f"\n{seal.MARKER}")[0].strip()
        if _opens_with(text, said):
            text = _as_written(text[len(said) :].strip())
            if not text:
                return present.count("\n", 0, present.rfind(earlier)) + 1, False
    owner = "" if scope.agent == DEFAULT_AGENT else markdown.render_front_matter(scope.fields())
    header = f"{owner}# Daily Log — {clock.today()}\n"
    # Git would fold the equal last lines of two clones' notes into one, unless a line after them differs.
    end = ""
    if "\n" in text and git.find_checkout(store.root):
        end = f"\n{seal.MARKER} clone={store.machine()} -->"
    editing.append(path, f"\n## {clock.now():%H:%M} — {text}{end}", header)
    return files.read_text(path).count("\n") - (text + end).count("\n"), True


def _as_written(text: str) -> str:
    first, newline, more = text.partition("\n")
    if markdown.fence_opened_by(first):  # It must have a line of its own, and the first goes into the heading.
        return "Code:\n" + markdown.inert(text)
    return first + newline + markdown.inert(more)


def _opens_with(text: str, said: str) -> bool:
    """Only whole lines or sentences count: "Fixed it" does not open "Fixed items"."""
    if not said or not text.startswith(said):
        return False
    following = text[len(said) : len(said) + 1]
    return following in ("", "\n") or (following == " " and said[-1] in ".!?。")
