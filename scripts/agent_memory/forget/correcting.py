"""Marking what logs, records and summaries repeat of a note that is corrected."""

from __future__ import annotations

from ..search.lookup import Item
from ..search.projects import in_each_project
from ..store.build import refresh_derived
from ..store.context import Context
from ..text import sentences
from . import tombstones
from .copies import Copies
from .hiding import ordinals, reach_of
from .phrases import phrase_of
from .tombstones import Correction


def copies_of(project: Context, context: Context, old: Item, new_text: str) -> list[Copies]:
    """In the store of `context`; or if that is the user's own, in every project. What is said again still holds."""
    still_true = {phrase_of(part) for part in [*sentences(new_text), *new_text.split("\n")]}
    found = []

    def look(place: Context) -> None:
        if place.store.exists():
            copies = Copies(place, old, but=still_true)
            copies.look()
            found.append(copies)

    look(context)
    for store, why in in_each_project(project, look) if context.store.is_users else ():
        project.warn(f"its copies in {store.root} are not marked: {why}")
    return found


def mark(found: list[Copies], by: str, shared: bool) -> None:
    """Only a shared correction holds for other agents."""
    for copies in found:
        context, holders = copies.context, copies.survey.holders
        for file in [file for file, holder in holders.items() if not (shared or context.sees(file, holder.owner))]:
            del holders[file]
            copies.reached.pop(file, None)
        if reach := reach_of(copies):
            with context.store.writing():
                tombstones.add_correction(context.store, Correction(copies.item.id, by, reach))
        refresh_derived(context, ordinals(copies.days()))
