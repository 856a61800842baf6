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
_LATEST_HOLDERS = 8  # Only these are compared, which keeps the work linear.


def automatic_links(index: Index, oldest_first: list[Document]) -> Iterator[tuple[str, str, str]]:
    """Source, target and reason. Terms are read twice, since holding them all would take ten times the text."""
    spread = Counter(term for each in oldest_first for term in set(index.terms(each.file)))
    rare_up_to = min(_RARE, max(2, len(oldest_first) // 5))
    holders: dict[tuple[str, str], list[int]] = {}
    for number, document in enumerate(oldest_first):
        terms = set(index.terms(document.file))
        shared = sorted(term for term in terms if spread[term] > 1)
        features = [("tags", tag) for tag in document.tags]
        features += [("files", term) for term in shared if _is_file_name(term)]
        features += [("terms", term) for term in shared if spread[term] <= rare_up_to and len(term) > 1]
        scores: dict[int, int] = {}
        for feature in features:
            for older in holders.setdefault(feature, [])[-_LATEST_HOLDERS:]:
                scores[older] = scores.get(older, 0) + _WORTH[feature[0]]
        for _, older in sorted(((s, older) for older, s in scores.items() if s >= _ENOUGH), reverse=True)[:MOST]:
            common = [feature for feature in features if older in holders[feature][-_LATEST_HOLDERS:]]
            kind = common[0][0]
            names = ", ".join([name for its_kind, name in common if its_kind == kind][:4])
            yield document.id, oldest_first[older].id, f"shared {kind}: {names}"
        for feature in features:
            holders[feature].append(number)


def _is_file_name(term: str) -> bool:
    name, _, extension = term.rpartition(".")
    return len(name) > 1 and extension.isalpha() and len(extension) <= 4
