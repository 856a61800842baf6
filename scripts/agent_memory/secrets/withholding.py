"""Masking a text that is saved, and telling whoever saves it what was kept out of the store."""

from __future__ import annotations

from ..sessions import registry
from ..store.context import Context
from ..text import normalised
from . import carried, masking, names

_UNCLOSED = (
    "a <private> was never closed, so all the text after it was left out;"
    " close it with </private>, or put it in backticks if it is only mentioned"
)
_PRIVATE = "the text inside <private>…</private> was left out"
_SECRET = f"what looked like a secret was stored as {names.MASK}; reword it if it was none"


def as_saved(context: Context, *texts: str) -> list[str]:
    """Masked, also of what is masked in another of them, or was in the session that saves them."""
    tell_of_masking(context, *texts)
    project = context.asked_from or context
    session = registry.load(project.store, project.scope.agent, registry.asking(project))
    stored = list(map(masking.storable, texts))
    if not (session.masked or session.carried or context.withheld):
        return stored
    values = masking.values_of([found for text in texts for found in masking.masked_in(text)])
    values += masking.recognised("\n".join(stored), set(session.masked))
    saved = [masking.without_values(text, values + carried.found_in(text, session.carried)) for text in stored]
    context.withheld += [_SECRET] if saved != stored and not context.withheld else []
    return saved


def tell_of_masking(context: Context, *texts: str) -> None:
    """Give each text that is stored by itself as an argument of its own."""
    notices = []
    for text in map(normalised, texts):
        public = masking.without_private(text)
        if public != text:
            notices.append(_UNCLOSED if masking.unclosed_lines(text) else _PRIVATE)
        if masking.without_secrets(public) != public:
            notices.append(_SECRET)
    context.withheld[:] = dict.fromkeys(context.withheld + notices)
