"""Later notes that overturn a hit. They name what they give up, and may share no word with the question."""

from __future__ import annotations

from ..formats.document import WRITTEN_ROLES
from ..language.quoting import gives_up
from ..search import chunks
from ..search.index import LAST_DAY, Index
from ..search.ranking import Hit
from ..search.visibility import Visibility
from ..text.rarity import UNKNOWN, in_language
from ..text.strings import sentences
from ..text.terms import terms
from ..value import replace

_MOST_USES = 30  # Passages. A name that more have is the project's own.
_MOST_NAMES, _MOST_CHUNKS = 4, 6


def of(index: Index, visible: Visibility, hit: Hit) -> list[Hit]:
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
        for passage in chunks.unpack(packed) if document.dated and visible.shows(document) else ():
            says_so = any(gives_up(part) and not set(names).isdisjoint(terms(part)) for part in sentences(passage.text))
            if says_so and visible.shows_passage(document, passage):
                day, tier = chunks.day_of(chunk), chunks.tier_of(chunk)
                return [replace(hit, document=document, passage=passage, day=day, tier=tier)]
    return []
