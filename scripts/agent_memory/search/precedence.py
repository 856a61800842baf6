"""The order of the best hits: stale ones sink, and of two on the same thing the later or the saved one leads."""

from __future__ import annotations

from .. import clock
from ..recall import staleness
from ..recall.staleness import Surroundings
from ..store.context import Context
from ..store.layout import Store, UserStore, is_global
from ..text import sentences
from ..value import replace
from . import chunks
from .document import MODEL, RECORD_ROLES, WRITTEN_ROLES, Document, Passage
from .find import GOOD, Filters
from .index import LAST_DAY, Index
from .ranking import MIX, Hit, Query, combined
from .rarity import UNKNOWN, in_language, likeness
from .terms import terms
from .visibility import Visibility

PRECEDENCE = {
    "changed": 0.2,  # Taken off a hit whose files have changed.
    "gone": 0.45,  # Taken off one whose file or branch is gone.
    "as much": 0.85,  # To pass another hit, one must hold this share of what that one holds of the question,
    "with a change": 0.45,  # or this share, if it tells of a change.
    "as good": 0.9,  # To pass an earlier turn, a turn needs this share of its score too,
    "changing": 0.7,  # or this share, if it tells of a change.
    "if asked": 0.5,  # Any newer hit needs only this share where the question is about the latest state.
    "alike": 0.3,  # Two texts speak of one thing if they share this much of the shorter.
}

_COMPARED, _SAVED_COMPARED = 12, 4  # The best hits, and saved ones from further down.
_LEADING_FILES = 5
_STEP = 1e-4  # Scores are printed with four decimals.

_GIVING_UP = (
    "no longer", "instead of", "anymore", "any more", "switched", "migrated", "replaced", "reverted", "reversed",
    "dropped", "gave up", "abandoned", "stopped using", "moved off", "moved away", "moved from",
    "改为", "改成", "改用", "不再", "换成", "迁移到",
)  # fmt: skip
_CHANGES = (*_GIVING_UP, "instead", "moved", "renamed", "removed", "changed", "from now on", " now ")

_MOST_USES = 30  # Passages. A name that more have is the project's own.
_MOST_NAMES, _MOST_CHUNKS = 4, 6


def in_order(around: Surroundings, query: Query, hits: list[Hit], floor: float = 0.0) -> list[Hit]:
    """Best first, with scores to match. A hit below the floor is left out, unless it passes another."""
    weak = {id(hit) for hit in hits if hit.bm25 < floor}
    hits = [hit for at, hit in enumerate(hits) if id(hit) not in weak or at < _COMPARED or _is_saved(hit)]
    date_facts(around.context, hits)
    staleness.mark(around, hits)
    for hit in hits:
        if hit.stale:
            _adjust(hit, "stale", -hit.bm25 * PRECEDENCE["changed" if _only_changed(hit) else "gone"])
    if any(hit.stale for hit in hits):
        hits.sort(key=lambda hit: -hit.combined)
    leading = list(dict.fromkeys(hit.document.file for hit in hits))[:_LEADING_FILES]
    for hit in contenders(hits, _COMPARED):
        at = place = list(map(id, hits)).index(id(hit))
        for above in reversed(range(min(at, _COMPARED))):
            if _leads(query, hit, hits[above], leading):
                if any(_leads(query, between, hit, leading) for between in hits[above + 1 : min(place, _COMPARED)]):
                    break
                place = above
        if place < at:
            hits.insert(place, hits.pop(at))
            _score_as_first(hits[place : at + 1])
            weak.discard(id(hit))
    return [hit for hit in hits if id(hit) not in weak]


def contenders(hits: list[Hit], most: int) -> list[Hit]:
    """The best, and the best saved ones however far down: a short fact seldom outscores the pages that repeat it."""
    saved = sorted((hit for hit in hits[most:] if _is_saved(hit) and hit.matched), key=lambda hit: -hit.overlap)
    return hits[:most] + saved[:_SAVED_COMPARED]


def _leads(query: Query, hit: Hit, other: Hit, leading: list[str]) -> bool:
    """Whether `hit` belongs above `other`, whatever their scores. `leading` are the files that scored best."""
    may_lead = _last_said(hit) >= _last_said(other) or other.stale or (_is_saved(hit) and not _is_saved(other))
    are_turns = hit.passage.turn and other.passage.turn
    ours, theirs = (hit.nearby, other.nearby) if are_turns else (hit.matched, other.matched)
    if not may_lead or ours.isdisjoint(theirs) or hit.signals["date"] < other.signals["date"]:
        return False
    share = query.held(ours) / query.held(theirs)
    if share < PRECEDENCE["with a change"]:
        return False
    as_much = share >= PRECEDENCE["as much"]
    if hit.stale and not other.stale and not (_only_changed(hit) and _tells_of_change(hit.passage.text)):
        return False
    if _is_saved(hit) and not _is_saved(other) and as_much:
        return not (_is_later_word(other, hit) and _on_one_thing(hit, other))
    if other.stale and not hit.stale and not _only_changed(other):
        return _on_one_thing(hit, other)
    if not (_is_later if are_turns else _is_later_word)(hit, other):
        return False
    if query.wants_latest and share >= GOOD and hit.score >= PRECEDENCE["if asked"] * other.score:
        return True
    changes, is_leading = _tells_of_change(hit.passage.text), hit.document.file in leading
    if are_turns:  # Work comes back to a subject all the time, and seldom overturns it.
        is_as_good = hit.score >= PRECEDENCE["changing" if changes else "as good"] * other.score
        return as_much and is_as_good and _on_one_thing(hit, other)
    # Similar events recur, so being newer counts only near the top. A change counts anywhere, but talk is full of them.
    overrules_a_note = changes and not other.passage.speaker
    return (overrules_a_note or (is_leading and (as_much or changes))) and _on_one_thing(hit, other)


def _is_later_word(hit: Hit, other: Hit) -> bool:
    """A lesser voice must say that something changed: it may only be repeating the other."""
    if not _is_later(hit, other):
        return False
    speaker, others = hit.passage.speaker, other.passage.speaker
    below_saved = _is_saved(other) and not (_is_saved(hit) or hit.document.role == "log")
    another_voice = speaker and speaker != others and others not in MODEL
    undated = other.document.dated and not hit.document.dated
    return not (below_saved or another_voice or undated) or _tells_of_change(hit.passage.text)


def _is_later(hit: Hit, other: Hit) -> bool:
    """The time of a file tells nothing, but for MEMORY.md. Records and summaries only repeat."""
    document = hit.document
    if not (document.dated or _is_saved(hit)) or document.role.endswith("summary") or document.role in RECORD_ROLES:
        return False
    if _last_said(hit) != _last_said(other):
        return _last_said(hit) > _last_said(other)
    if document.file == other.document.file and document.role == "log":
        return hit.passage.line > other.passage.line
    return document.created > other.document.created > ""


def _last_said(hit: Hit) -> int:
    """A correction has the day of the work, and is the word of a later one."""
    corrected = clock.find_day(hit.document.corrected) if hit.document.corrected else None
    return corrected.toordinal() if corrected else hit.day


def _on_one_thing(hit: Hit, other: Hit) -> bool:
    ours, theirs = (set(each.terms) - {each.passage.speaker} for each in (hit, other))
    return likeness(ours, theirs) >= PRECEDENCE["alike"]


def _is_saved(hit: Hit) -> bool:
    return hit.document.role in ("entry", "curated")


def _only_changed(hit: Hit) -> bool:
    return all(reason.endswith(staleness.CHANGED) for reason in hit.stale)


def _score_as_first(hits: list[Hit]) -> None:
    """The first takes the score of the second, as far as it can, and those that it passed stay below it."""
    first, second = hits[:2]
    _adjust(first, "precedence", min(1 - first.bm25, (second.combined - first.combined) / MIX["bm25"]))
    for above, hit in zip(hits, hits[1:]):
        if hit.combined > above.combined - _STEP:
            _adjust(hit, "precedence", (above.combined - _STEP - hit.combined) / MIX["bm25"])


def _adjust(hit: Hit, signal: str, by: float) -> None:
    hit.signals = {**hit.signals, signal: hit.signals.get(signal, 0.0) + by}
    hit.bm25 += by
    hit.combined = combined(hit)


def _tells_of_change(text: str) -> bool:
    lower = f" {text.lower()} "
    return any(cue in lower for cue in _CHANGES)


def _gives_up(sentence: str) -> bool:
    lower = sentence.lower()
    return any(cue in lower for cue in _GIVING_UP)


def reversal_of(index: Index, visible: Visibility, hit: Hit) -> list[Hit]:
    """The latest one, if any. It stands in for the hit, with the same words and scores."""
    if hit.document.role not in WRITTEN_ROLES or hit.passage.speaker:
        return []
    rare = (term for term in set(hit.terms) if term.isalpha() and in_language(term) == UNKNOWN)
    uses = {term: count for term, (count, _) in index.frequencies(rare).items() if 1 < count <= _MOST_USES}
    names = sorted(uses, key=lambda term: (uses[term], term))[:_MOST_NAMES]
    keys = (key for name in names for key in index.postings(name, chunks.key_range(hit.day + 1, LAST_DAY)))
    later = sorted({key >> chunks.POSITION_BITS for key in keys}, reverse=True)
    written = [chunk for chunk in later if chunks.tier_of(chunk) >= chunks.WRITTEN][:_MOST_CHUNKS]
    for chunk, (document, _, packed) in sorted(index.load(written).items(), reverse=True) if written else ():
        if not (_gives_up(packed) and document.dated and visible.shows(document)):
            continue
        for passage in chunks.unpack(packed):
            says_so = any(_gives_up(part) and set(names).intersection(terms(part)) for part in sentences(passage.text))
            if says_so and visible.shows_passage(document, passage):
                day, tier = chunks.day_of(chunk), chunks.tier_of(chunk)
                return [replace(hit, document=document, passage=passage, day=day, tier=tier)]
    return []


def date_facts(context: Context, hits: list[Hit]) -> None:
    facts = [hit for hit in hits if _has_its_files_date(hit.document, hit.passage)]
    for file in {hit.document.file for hit in facts}:
        from ..sessions import ledger

        own = [hit for hit in facts if hit.document.file == file]
        stamps = ledger.when_saved(_saved_in(context, file), {hit.id for hit in own})
        for hit in own:
            if moment := clock.parse_time(stamps.get(hit.id, "")):
                hit.day, hit.document = moment.toordinal(), replace(hit.document, dated=True, created=stamps[hit.id])


def within_days(context: Context, filters: Filters) -> Filters:
    """To the passages that may be of those days: a fact by when it was saved, and a section by its heading."""
    from ..sessions import ledger

    saved: dict[str, dict[str, tuple[str, str]]] = {}  # By file.

    def skip(document: Document, passage: Passage) -> bool:
        day = passage.day
        if _has_its_files_date(document, passage):
            if document.file not in saved:
                saved[document.file] = ledger.saved(_saved_in(context, document.file))
            stamp, _ = saved[document.file].get(passage.id, ("", ""))
            moment = clock.parse_time(stamp)
            day = moment.toordinal() if moment else 0
        is_outside = max(day, filters.since) > min(day or document.day, filters.until)
        return is_outside or bool(filters.skip and filters.skip(document, passage))

    return replace(filters, skip=skip)


def _saved_in(context: Context, file: str) -> Store:
    return UserStore() if is_global(file) else context.store


def _has_its_files_date(document: Document, passage: Passage) -> bool:
    return document.role == "curated" and not passage.day
