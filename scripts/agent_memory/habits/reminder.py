"""Telling the agent, once, that a prompt repeats a habit. The counting is done beforehand, and cached."""

from __future__ import annotations

from ..errors import Failure
from ..forget import reader, tombstones
from ..recall import block
from ..search.terms import terms
from ..sessions import logs
from ..store import files, jsonfile
from ..store.context import Context
from ..text import essence
from ..value import TYPE_CHECKING

if TYPE_CHECKING:
    from ..search.index import Index
    from ..store.jsonfile import Json
    from .counting import Habit

_TURNS = 500  # The latest that have any sign, so that a turn's end costs the same after years.
_NEW = 4  # Sentences of the log that a turn ends in. A hook may capture more than one turn.
_READ = 1000  # Characters of a prompt.
_TOLD = "reminded"  # In .local/: the keys of the signs that the agent was told of.


def _cache_name(context: Context) -> str:
    return f"habits-{context.scope.agent}"


def count(context: Context, index: Index, written: set[str] | None = None) -> None:
    """After a turn that was written to those files, only the habits that it adds to are counted again."""
    from . import offers
    from .counting import Likeness, requests_among
    from .signs import ERROR

    if not context.leaves_project:
        return
    name, forgotten = _cache_name(context), tombstones.signature_of(context.store)
    asked = [sign for sign in offers.signs(context, index, _TURNS) if sign.kind != ERROR]
    likeness, earlier = Likeness.among(asked), logs.cached(context.store, name) if written else {}
    new = [sign for sign in asked if sign.file in (written or ())]
    places = jsonfile.object_at(earlier, "places")  # The file of each sign that is in the cache.
    is_any_undone = {key for key, file in places.items() if str(file) in (written or ())} - {sign.key for sign in new}
    if is_any_undone or earlier.get("forgotten") != forgotten:
        earlier, places = {}, {}
    found = requests_among(asked, likeness, new[-_NEW:] if earlier else None)
    if earlier and not found:
        return
    recounted = {sign.key: sign.file for habit in found for sign in habit.signs}
    habits = {key: each for key, each in jsonfile.object_at(earlier, "habits").items() if key not in recounted}
    habits.update({habit.best.key: {"terms": habit.best.terms, "signs": [habit.best, *habit.signs]} for habit in found})
    uses = {term: count for term, count in likeness.uses.items() if count > 1}
    counted = {"habits": habits, "places": {**places, **recounted}, "uses": uses, "sentences": len(asked)}
    logs.cache(context.store, name, {**counted, "forgotten": forgotten})
    if tombstones.signature_of(context.store) != forgotten:  # This may hold what a purge has just erased.
        logs.cache(context.store, name, {})


def line_for(context: Context, host: str, prompt: str, opens: bool) -> str:
    """Nearly always empty."""
    counted = logs.cached(context.store, _cache_name(context)) if context.leaves_project else {}
    if not counted.get("habits") or counted.get("forgotten") != tombstones.signature_of(context.store):
        return ""
    try:
        habit = next((each for each in _repeated(counted, prompt, opens) if _is_news(context, each, host)), None)
    except (TypeError, LookupError, AttributeError, ValueError, ArithmeticError):
        return ""  # It is only a cache, which `build` replaces.
    if habit is None:
        return ""
    try:
        files.append(context.store.local(_TOLD), "".join(f"{sign.key}\n" for sign in habit.signs).encode())
    except (Failure, OSError):
        return ""  # It would be told on every prompt.
    said = f"in {habit.sessions} session(s): “{block.inline(habit.best.text)}”"
    return f"The user has said the like {said}. If it is a standing wish, you may offer to `remember` it."


def _repeated(counted: Json, prompt: str, opens: bool) -> list[Habit]:
    said, habits = set(terms(prompt[:_READ])), counted["habits"].values()
    near = [each for each in habits if len(said.intersection(each["terms"])) >= min(2, len(each["terms"]))]
    if not near:  # So that most prompts are spared these imports.
        return []
    from .counting import Habit, Likeness
    from .signs import Sign, requests_in

    likeness, asked = Likeness(counted["uses"], counted["sentences"]), requests_in(prompt, opens)
    matching = (each for each in near if any(likeness.repeats(sign, each["terms"]) for sign in asked))
    all_signs = ([jsonfile.filled(Sign("", "", []), saved) for saved in each["signs"]] for each in matching)
    return [Habit(best, signs) for best, *signs in all_signs]


def _is_news(context: Context, habit: Habit, host: str) -> bool:
    """A fact, a dismissal or an edit of the log may have come since the count."""
    from . import offers

    dismissed = offers.dismissed(context)
    told = set(files.read_optional(context.store.local(_TOLD)).split()) - dismissed
    if not habit.is_due(dismissed) or any(sign.key in told for sign in habit.signs):
        return False
    from .known import Known

    is_logged = essence(habit.best.text) in essence(reader.text(context.store, habit.best.file))
    return is_logged and not Known(context).says(habit, host)
