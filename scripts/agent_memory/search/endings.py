"""How a hit's turn ended, and whether a later turn of its session came back to the same thing."""

from __future__ import annotations

from ..store.context import Context
from ..value import replace
from .document import ANSWER, MODEL, Passage
from .find import Filters, hit_on, shown_chunks
from .index import Index
from .quoting import stands_alone
from .ranking import Hit, Loaded
from .terms import terms
from .visibility import Visibility

_HALF = 0.5  # Of the files, or of the words, that a later turn must come back to.
_MOST = 2 / 3  # Of the words, if it has nothing else in common and is not the very next turn.
_MOST_READ = 4  # Later turns, for one hit.


class Endings:
    def __init__(self, context: Context, index: Index, filters: Filters, weights: dict[str, float]) -> None:
        """`weights` are those of the question's terms."""
        self._context, self._index, self._weights = context, index, weights
        self._filters = replace(filters, tags=[])
        self._visible = Visibility(context, index, filters.shared)
        self._turns: dict[str, list[tuple[int, str, str]]] = {}
        self._known: dict[int, tuple[Passage | None, Hit | None]] = {}

    def mark(self, hit: Hit) -> Hit:
        chunk = hit.chunk
        if chunk and hit.passage.turn:
            if chunk.id not in self._known:
                self._known[chunk.id] = self._outcome(chunk), self._later(hit, chunk)
            hit.outcome, hit.later = self._known[chunk.id]
        return hit

    def _held(self, among: list[str] | set[str]) -> float:
        return sum([weight for term, weight in self._weights.items() if term in among])

    def _outcome(self, chunk: Loaded) -> Passage | None:
        """The part of the final reply that bears most on the question, or else the first."""
        reply = [(line, each) for line, each in zip(chunk.lines, chunk.passages) if each.part == ANSWER]
        best = max(reply, key=lambda pair: (stands_alone(pair[1]), self._held(pair[0])), default=None)
        return best[1] if best else None

    def _later(self, hit: Hit, chunk: Loaded) -> Hit | None:
        """The last one that comes back to both its subject and its files, or else to one of them."""
        session = hit.document.session
        if session not in self._turns:
            self._turns[session] = self._index.turns_of(session)
        turns = self._turns[session]
        own = next((at for at, (each, _, _) in enumerate(turns) if each == chunk.id), len(turns))
        if not turns[own + 1 :]:
            return None
        files = set(turns[own][1].splitlines())
        returns = {}
        for at, (later, touched, said) in enumerate(turns[own + 1 :]):
            same_files = bool(files) and len(files.intersection(touched.splitlines())) >= _HALF * len(files)
            same_subject = _share(hit, set(said.split())) >= _HALF
            if same_subject or same_files:
                returns[later] = same_subject, same_files, at
        for later in sorted(returns, key=returns.__getitem__, reverse=True)[:_MOST_READ]:
            ending, (_, same_files, at) = self._ending(later, hit), returns[later]
            if ending and (same_files or _share(hit, _said_in(ending)) >= (_MOST if at else _HALF)):
                return ending
        following = self._ending(turns[own + 1][0], hit) if files else None
        return following if following and _points_back(following) else None

    def _ending(self, chunk_id: int, of: Hit) -> Hit | None:
        for chunk in shown_chunks(self._index, [chunk_id], self._filters, self._visible, self._context.deadline):
            said = [each for each in chunk.passages if each.speaker in MODEL]
            if (outcome := self._outcome(chunk) or (said[-1] if said else None)) and not outcome.is_undone:
                ending = hit_on(chunk, outcome)
                return ending if ending.source != of.source else None  # A very long turn has several chunks.
        return None


def _share(hit: Hit, said: set[str]) -> float:
    """Of what the hit holds of the question. Not by weight, since a word is less rare for being said again."""
    return len(hit.nearby & said) / len(hit.nearby) if hit.nearby else 0.0


def _said_in(ending: Hit) -> set[str]:
    """A long reply has most words somewhere, so only those count that would be printed."""
    request = ending.chunk.request if ending.chunk else None
    return set(terms(f"{request.text if request else ''}\n{ending.passage.text}"))


def _points_back(hit: Hit) -> bool:
    """As "undo that" does, which names no subject and may touch no file by name."""
    from ..sessions.prompts import points_back

    return bool(hit.chunk and hit.chunk.request and points_back(hit.chunk.request.text))
