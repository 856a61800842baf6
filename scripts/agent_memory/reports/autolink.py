"""Automatic links: each entry points to the few older ones that share most with it."""

from __future__ import annotations

from collections import Counter

from ..formats.document import Document
from ..search.index import Index
from ..value import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Iterator

MOST = 5
_WORTH = {"tags": 3, "files": 4, "terms": 1}
_ENOUGH = 3
_RARE = 20  # Entries. A term in more says nothing about any two of them.
_RARE_ONE_IN = 5  # In a small store, nor does a term in more than one entry of this many.
_LATEST_HOLDERS = 8  # Only these are compared, which keeps the work linear.
_NAMES_IN_REASON = 4
_LONGEST_EXTENSION = 4


def automatic_links(index: Index, oldest_first: list[Document]) -> Iterator[tuple[str, str, str]]:
    """Source, target and reason. Terms are read twice, since holding them all would take ten times the text."""
    spread = Counter(term for document in oldest_first for term in set(index.terms(document.file)))
    rare_up_to = min(_RARE, max(2, len(oldest_first) // _RARE_ONE_IN))
    holders: dict[tuple[str, str], list[int]] = {}
    for number, document in enumerate(oldest_first):
        terms = set(index.terms(document.file))
        shared = sorted(term for term in terms if spread[term] > 1)
        features = [("tags", tag) for tag in document.tags]
        features += [("files", term) for term in shared if _is_file_name(term)]
        features += [("terms", term) for term in shared if spread[term] <= rare_up_to and len(term) > 1]
        scores: dict[int, int] = {}
        for feature in features:
            kind, _ = feature
            for older in holders.setdefault(feature, [])[-_LATEST_HOLDERS:]:
                scores[older] = scores.get(older, 0) + _WORTH[kind]
        close_enough = [(score, older) for older, score in scores.items() if score >= _ENOUGH]
        for _, older in sorted(close_enough, reverse=True)[:MOST]:
            common = [feature for feature in features if older in holders[feature][-_LATEST_HOLDERS:]]
            yield document.id, oldest_first[older].id, _reason(common)
        for feature in features:
            holders[feature].append(number)


def _reason(common: list[tuple[str, str]]) -> str:
    """Names only the first kind of feature that two entries share."""
    first_kind, _ = common[0]
    names = [name for kind, name in common if kind == first_kind]
    return f"shared {first_kind}: {', '.join(names[:_NAMES_IN_REASON])}"


def _is_file_name(term: str) -> bool:
    name, _, extension = term.rpartition(".")
    return len(name) > 1 and extension.isalpha() and len(extension) <= _LONGEST_EXTENSION
