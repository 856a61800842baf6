"""How a hit's turn ended, and which later turns came back to the same thing."""

from __future__ import annotations

from ..store.context import Context
from ..value import value
from .chunks import POSITION_BITS, key_range
from .document import ANSWER, MODEL, Passage
from .find import Filters, hit_on, shown_chunks
from .index import LAST_DAY, Index
from .quoting import stands_alone
from .ranking import Hit, Loaded
from .visibility import Visibility

_HALF = 0.5  # Of the files, or of the words, that a later turn must come back to.
_MOST = 2 / 3  # Of the words, if it has nothing else in common and is not the very next turn.
_MOST_READ = 4  # Later turns, for one choice.
_MOST_UNDOING = 200  # Turns of other sessions.
_UNDOING = frozenset("revert undo undid undon rollback 撤销 回滚 还原".split())  # Terms.


@value
class Later:
    """A later turn, and what it shares with the hit."""

    chunk: int
    is_next: bool
    same_files: bool
    words: float  # The share of the hit's that its request, final reply and commits have.
    undoes: bool


class Endings:
    def __init__(
        self, context: Context, index: Index, filters: Filters, weights: dict[str, float], any_session: bool = False
    ) -> None:
        """`filters` say what may be printed, and `weights` are those of the question's terms.

        A search lists another session's revert as a hit of its own. A block has too few notes to count on that.
        """
        self._any_session = any_session
        self._context, self._index, self._filters, self._weights = context, index, filters, weights
        self._visible = Visibility(context, index, filters.shared)
        self._turns: dict[str, list[tuple[int, str, str]]] = {}
        self._known: dict[int, tuple[Passage | None, list[Hit]]] = {}
        self._with_undoing: set[int] | None = None

    def mark(self, hit: Hit) -> Hit:
        chunk = hit.chunk
        if chunk and hit.passage.turn:
            if chunk.id not in self._known:
                outcome = self._outcome(chunk) or self._outcome(self._read(chunk.id))  # A filter may have taken it.
                self._known[chunk.id] = outcome, self._sequels(hit, chunk)
            hit.outcome, hit.later = self._known[chunk.id]
        return hit

    def _read(self, chunk: int) -> Loaded | None:
        return next(shown_chunks(self._index, [chunk], self._filters, self._visible, self._context.deadline), None)

    def _outcome(self, chunk: Loaded | None) -> Passage | None:
        """The part of the final reply that bears most on the question, or else the first."""

        def worth(pair: tuple[list[str], Passage]) -> tuple[bool, float]:
            line, passage = pair
            return stands_alone(passage), sum([weight for term, weight in self._weights.items() if term in line])

        reply = [pair for pair in zip(chunk.lines, chunk.passages) if pair[1].part == ANSWER] if chunk else []
        return max(reply, key=worth)[1] if reply else None

    def _sequels(self, hit: Hit, chunk: Loaded) -> list[Hit]:
        """Of another session, only a turn that undid it counts."""
        session = hit.document.session
        if session not in self._turns:
            self._turns[session] = self._index.turns_of(session)
        turns = self._turns[session]
        own = next((at for at, (each, _, _) in enumerate(turns) if each == chunk.id), len(turns))
        files = set(turns[own][1].splitlines() if own < len(turns) else ())
        returns = self._returns(hit, _compared(hit, files, turns[own + 1 :]))
        if not (self._any_session and chunk.document.created):
            return returns
        undoing = sorted(self._undoing() - {each for each, _, _ in turns})[-_MOST_UNDOING:]
        elsewhere = _compared(hit, files, self._index.turns_after(chunk.document.created, undoing))
        related = [each for each in elsewhere if each.undoes and (each.words >= _MOST or each.same_files)]
        undone = list(filter(_tells_of_undoing, self._first(hit, sorted(related, key=lambda each: -each.words))))
        return returns[-1:] + undone if undone else returns

    def _undoing(self) -> set[int]:
        """The latest chunks with a word for it."""
        if self._with_undoing is None:
            keys = (
                key for term in _UNDOING for key in self._index.postings(term, key_range(1, LAST_DAY), _MOST_UNDOING)
            )
            self._with_undoing = {key >> POSITION_BITS for key in keys}
        return self._with_undoing

    def _returns(self, hit: Hit, later: list[Later]) -> list[Hit]:
        """The last turn that undid it, and the last on its subject if that came after.

        With neither, nothing tells a follow-up from a change of mind. Then it is the first and last on its files.
        """
        undoing = [each for each in later if each.undoes and _is_related(each)]
        undone = self._first(hit, undoing[::-1])
        since = later[later.index(undoing[-1]) + 1 :] if undone else later
        on_subject = sorted((each for each in since[::-1] if each.words >= _HALF), key=lambda each: not each.same_files)
        if found := undone + self._first(hit, on_subject, must_say_so=True):
            return found
        on_files = [each for each in later if each.same_files]
        if found := self._first(hit, on_files[:1]) + self._first(hit, on_files[:0:-1]):
            return found
        return list(filter(_goes_on, self._first(hit, later[:1])))

    def _first(self, hit: Hit, candidates: list[Later], must_say_so: bool = False) -> list[Hit]:
        """A hit on the outcome of the first one that may be shown, if any may."""
        for later in candidates[:_MOST_READ]:
            chunk = self._read(later.chunk)
            said = [each for each in chunk.passages if each.speaker in MODEL] if chunk else []
            if chunk and said and not said[0].is_undone:
                ending = hit_on(chunk, self._outcome(chunk) or said[-1])
                shared = _share(hit, _printed_terms(chunk, ending.passage))
                is_told = not must_say_so or later.same_files or shared >= (_HALF if later.is_next else _MOST)
                if is_told and ending.source != hit.source:  # A very long turn has several chunks.
                    return [ending]
        return []


def _compared(hit: Hit, files: set[str], turns: list[tuple[int, str, str]]) -> list[Later]:
    """`files` are those that the hit's turn touched."""
    found: list[Later] = []
    for later, touched, subject in turns:
        said = set(subject.split())
        same_files = bool(files) and len(files.intersection(touched.splitlines())) >= _HALF * len(files)
        found.append(Later(later, not found, same_files, _share(hit, said), not _UNDOING.isdisjoint(said)))
    return found


def _tells_of_undoing(ending: Hit) -> bool:
    return bool(ending.chunk and not _UNDOING.isdisjoint(_printed_terms(ending.chunk, ending.passage)))


def _share(hit: Hit, said: set[str]) -> float:
    """Of what the hit holds of the question. Not by weight, since a word is less rare for being said again."""
    return len(hit.nearby & said) / len(hit.nearby) if hit.nearby else 0.0


def _is_related(later: Later) -> bool:
    return later.is_next or later.same_files or later.words >= _HALF


def _printed_terms(chunk: Loaded, outcome: Passage) -> set[str]:
    """A long reply has most words somewhere, so only those count that a reader would see."""
    pairs = zip(chunk.lines, chunk.passages)
    return {term for line, passage in pairs if passage is outcome or passage is chunk.request for term in line}


def _goes_on(ending: Hit) -> bool:
    """As after "yes" or "take that out", which name no subject and may touch no file by name."""
    from ..sessions import prompts

    asked = ending.request.text.partition(": ")[2] if ending.request else ""
    return bool(asked) and (prompts.points_back(asked) or prompts.names_no_topic(asked))
