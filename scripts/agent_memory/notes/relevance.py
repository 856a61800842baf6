"""Which hits are worth an interruption, by their words and by the files that the work is on."""

from __future__ import annotations

from ..formats.document import TOOL_CALLS
from ..formats.logged_turns import LoggedTurn
from ..language import prompts
from ..search.chunks import WRITTEN
from ..search.gate import Gate
from ..search.index import Index
from ..search.passage import MODEL
from ..search.query import Query
from ..search.ranking import Hit
from ..search.weights import GATE
from ..text import rarity
from ..text.terms import terms
from ..value import value
from .surroundings import Surroundings

_CONSIDERED = 400  # Hits.
_TURNS_JUDGED = 12
_PASSAGES_OF_A_TURN = 8
_WORTH_QUOTING = 0.2  # Of the bearing of a turn's best passage.
_OF_A_TABLE = 0.4
_A_SENTENCE = 100  # Characters.
_MOST_FILES = 3  # That count for one note.


@value
class Situation:
    """Of the session that a prompt comes from."""

    opening: bool = True  # No earlier prompt has said what the work is about.
    files: set[str] = set()  # That its latest turns edited or read.


def relevant(around: Surroundings, index: Index, query: Query, hits: list[Hit], situation: Situation) -> list[Hit]:
    """The passages of notes that pass, then those of the surest turn."""
    judge = _Judge(around, index, query, situation)
    notes = []
    turns: dict[tuple[str, int], tuple[LoggedTurn, list[Hit]]] = {}
    for hit in hits[:_CONSIDERED]:
        if turn := around.turn(hit.document.file, hit.passage.line):
            turns.setdefault((hit.document.file, turn.first), (turn, []))[1].append(hit)
        elif judge.passes(hit):
            notes.append(hit)
    judged = [judge.of_turn(turn, own) for turn, own in list(turns.values())[:_TURNS_JUDGED]]
    margin, quoted = max(judged, key=lambda pair: pair[0], default=(0.0, []))
    if margin <= 0:
        return notes
    # One turn at length helps more than two in brief. A workflow summary only repeats a turn.
    return [hit for hit in notes if hit.document.role != "workflow"] + quoted[:_PASSAGES_OF_A_TURN]


class _Judge:
    def __init__(self, around: Surroundings, index: Index, query: Query, situation: Situation) -> None:
        self._around, self._index, self._query, self._situation = around, index, query, situation
        self._totals = index.totals()
        self._gate = Gate(query, self._totals)
        self._least = GATE["least"] + GATE["points back"] * (prompts.points_back(query.text) and not situation.opening)
        self._subject = set(query.uses) - prompts.filler_terms(query.text)

    def passes(self, hit: Hit) -> bool:
        found = self._gate.found(hit, self._subject)
        if found < self._least:
            return False
        if hit.tier >= WRITTEN and found >= GATE["whole"] and self._subject <= hit.nearby:
            return True
        margin = self._gate.evidence(hit) - self._bar("note" if hit.tier >= WRITTEN else "talk")
        if margin < 0 and hit.document.id and self._situation.files:
            named = self._around.ground(hit).files
            margin += GATE["in hand"] * self._worth(dict.fromkeys(self._situation.files.intersection(named), 1.0))
        return margin >= 0

    def of_turn(self, turn: LoggedTurn, hits: list[Hit]) -> tuple[float, list[Hit]]:
        """By how much it passes, and what to quote of it: the parts of its reply that bear most on the prompt."""
        gate = self._gate
        said = [hit for hit in hits if hit.passage.heading != TOOL_CALLS]
        used = {**dict.fromkeys(turn.read, GATE["read"]), **dict.fromkeys(turn.edited, 1.0)}
        named = {path: share for path, share in used.items() if "." in _name(path) and _name(path) in self._query.text}
        in_hand = {path: share for path, share in used.items() if path in self._situation.files and path not in named}
        if not said or (not named and max(gate.found(hit, self._subject) for hit in said) < self._least):
            return 0.0, []
        reply = sorted((hit for hit in said if hit.passage.speaker in MODEL), key=self._bearing, reverse=True)
        most = self._bearing(reply[0]) if reply else 0.0
        margin = max(map(gate.evidence, said)) - self._bar("turn")
        margin += GATE["named"] * self._worth(named) + GATE["in hand"] * self._worth(in_hand)
        margin += GATE["passage"] * most + GATE["reply"] * gate.telling({term for hit in reply for term in hit.terms})
        margin += GATE["recent"] / (1 + max(0, self._query.today - said[0].day))
        return margin, [hit for hit in reply if most and self._bearing(hit) >= _WORTH_QUOTING * most] or said[:1]

    def _bar(self, kind: str) -> float:
        later = 0 if self._situation.opening else GATE["later note" if kind == "note" else "later"]
        return self._gate.chance + GATE[kind] + later

    def _bearing(self, hit: Hit) -> float:
        """A table, a piece of code or a few words say less by themselves."""
        text = hit.passage.text
        standing = _OF_A_TABLE if text.startswith("|") or "```" in text else 1.0
        return self._gate.telling(set(hit.terms)) * standing * min(1.0, len(text) / _A_SENTENCE)

    def _worth(self, files: dict[str, float]) -> float:
        """A file that most work touches says little."""
        names = {path: "".join(terms(_name(path))[:1]) or path for path in files}
        uses = self._index.frequencies(names.values())
        sizes = (
            files[path] * rarity.in_store(term, uses.get(term, (0, 0))[0], self._totals[-1])
            for path, term in names.items()
        )
        return sum(sorted(sizes, reverse=True)[:_MOST_FILES])


def _name(path: str) -> str:
    return path.rpartition("/")[2]
