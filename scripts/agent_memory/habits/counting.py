"""Which signs are of one habit, by their words and how rare those are. Pure."""

from __future__ import annotations

import heapq
import re
from collections import Counter
from functools import lru_cache
from itertools import islice
from math import log

from ..search import rarity
from ..sessions import prompts
from ..value import replace, value
from .signs import ERROR, NOT, RULE, Sign, as_it_recurs

_SESSIONS_OF_A_REQUEST, _SESSIONS_OF_AN_ERROR = 3, 2
_ALIKE, _PER_E_FOLD = 0.4, 0.03  # Of two sentences' words. The more there are, the better their best accident.
_NEARLY_THE_SAME = 0.8  # For a session's task, and for a rule, which must not be lost among others like it.
_TRIED = 10  # Wordings of one request. Prompts from a template would otherwise all be compared with each other.
_UNSEEN = 30  # Sentences that are imagined beside the real ones, so that a few do not make every word common.
_OF_A_FILLER = 0.3
_SAYS_SOMETHING = 7  # A rarity, of one word by itself.
_NAMES_THE_ERROR = r"(?i)error|fatal|exception|not found|no such|cannot|denied"  # Of lines that recur together.


@value
class Habit:
    """It is known only by its signs' keys, so a dismissal holds when its wording shifts, and merges between clones."""

    best: Sign  # Its wording.
    signs: list[Sign]

    @property
    def sessions(self) -> int:
        return len({sign.session for sign in self.signs})

    @property
    def core(self) -> set[str]:
        """The terms that at least half of its wordings have."""
        uses = Counter(term for sign in self.signs for term in sign.terms)
        return {term for term in self.best.terms if 2 * uses[term] >= len(self.signs)}

    def is_due(self, dismissed: set[str]) -> bool:
        """Unless it was dismissed, and has neither recurred as often again nor become a rule."""
        before = [sign for sign in self.signs if sign.key in dismissed]
        is_a_new_rule = self.best.kind == RULE and all(sign.kind != RULE for sign in before)
        return is_a_new_rule or self.sessions >= 2 * len({sign.session for sign in before})


class Likeness:
    """A word counts for as little as the language or the person's own requests make it."""

    def __init__(self, uses: dict[str, int], sentences: int) -> None:
        self.uses, self.sentences = uses, sentences
        self.least = _ALIKE + _PER_E_FOLD * log(sentences + 1)
        self.weight = lru_cache(maxsize=None)(self._weight)

    @staticmethod
    def among(requests: list[Sign]) -> Likeness:
        return Likeness(Counter(term for sign in requests for term in sign.terms), len(requests))

    def _weight(self, term: str) -> float:
        if prompts.is_filler(term):
            return _OF_A_FILLER
        return min(rarity.in_language(term) + 1, log((self.sentences + _UNSEEN) / self.uses.get(term, 1)))

    def total(self, terms: list[str]) -> float:
        return sum(map(self.weight, terms))

    def repeats(self, sign: Sign, terms: list[str]) -> bool:
        shared = [term for term in sign.terms if term in terms]
        if len(shared) < 2 or (NOT in terms) != (NOT in sign.terms):
            return sign.terms == terms
        least = _NEARLY_THE_SAME if sign.opens or sign.kind == RULE else self.least
        is_alike = 2 * self.total(shared) >= least * (self.total(sign.terms) + self.total(terms))
        return is_alike and (says_something(shared) or sign.terms == terms)

    def needed(self, terms: list[str]) -> list[str]:
        """The rarest of them, as many as it takes for every sentence that repeats them to have one."""
        spare = self.total(terms) * self.least / (2 - self.least)
        found = sorted(terms, key=self.weight)
        while len(found) > 1 and (spare := spare - self.weight(found[0])) > 0:
            del found[0]
        return found


def says_something(terms: list[str]) -> bool:
    """As "add tests" and "use pnpm" do, and "let's commit" does not."""
    telling = [term for term in terms if not prompts.is_filler(term) and term != NOT]
    return len(telling) > 1 or any(rarity.in_language(term) >= _SAYS_SOMETHING for term in telling)


def habits_among(signs: list[Sign]) -> list[Habit]:
    """Most frequent first, and then the latest."""
    asked = [sign for sign in signs if sign.kind != ERROR]
    found = requests_among(asked, Likeness.among(asked))
    found += _errors_among([sign for sign in signs if sign.kind == ERROR])
    return sorted(found, key=lambda habit: (-habit.sessions, -max(sign.day for sign in habit.signs)))


def requests_among(signs: list[Sign], likeness: Likeness, new: list[Sign] | None = None) -> list[Habit]:
    """Each wording gathers those that repeat it. A rule has the first pick, and then the shortest.

    With `new`, only the wordings that one of those repeats are tried.
    """
    holding: dict[str, list[int]] = {}
    for at, sign in enumerate(signs):
        for term in sign.terms:
            holding.setdefault(term, []).append(at)
    wordings = list({(sign.kind, *sign.terms): at for at, sign in enumerate(signs)}.values())
    wordings.sort(key=lambda at: (signs[at].kind != RULE, len(signs[at].terms)))
    if new is not None:
        repeated = (at for at in wordings if any(likeness.repeats(sign, signs[at].terms) for sign in new))
        wordings = list(islice(repeated, _TRIED * len(new)))
    groups = []
    gathered: Counter[int] = Counter()
    for own in wordings:
        best = signs[own]
        if best.kind == RULE or (gathered[own] < _TRIED and says_something(best.terms)):
            near = {at for term in likeness.needed(best.terms) for at in holding[term]}
            near = {at for at in near if signs[at].kind != RULE or best.kind == RULE}  # A rule keeps its wording.
            alike = {at for at in near if likeness.repeats(signs[at], best.terms)}
            gathered.update(alike)
            groups.append((best, alike, 1 if best.kind == RULE else _SESSIONS_OF_A_REQUEST))
    return _largest_first(signs, groups)


def _errors_among(signs: list[Sign]) -> list[Habit]:
    """A line and a change go together if that change was made most times that the line was followed by a pass."""
    with_line: dict[str, list[int]] = {}
    cured_by: dict[tuple[str, str], dict[int, str]] = {}
    for at, sign in enumerate(signs):
        for recurring, line in {as_it_recurs(line): line for line in sign.text.split("\n") if line}.items():
            with_line.setdefault(recurring, []).append(at)
            for change in sign.terms:
                cured_by.setdefault((recurring, change), {})[at] = line
    groups = []
    for (recurring, change), lines in cured_by.items():
        if 2 * len(lines) > len(with_line[recurring]):
            best = replace(signs[max(lines)], text=lines[max(lines)], terms=[change])
            groups.append((best, set(lines), _SESSIONS_OF_AN_ERROR))
    return _largest_first(signs, sorted(groups, key=lambda group: not re.search(_NAMES_THE_ERROR, group[0].text)))


def _largest_first(signs: list[Sign], groups: list[tuple[Sign, set[int], int]]) -> list[Habit]:
    """Each sign goes to one habit. A group is its wording, its signs' places and the sessions that it needs."""
    taken: set[int] = set()
    found = []
    waiting = [(-len(places), number) for number, (_, places, least) in enumerate(groups) if len(places) >= least]
    heapq.heapify(waiting)
    while waiting:
        size, number = heapq.heappop(waiting)
        best, places, least = groups[number]
        habit = Habit(best, [signs[at] for at in sorted(places - taken)])
        if habit.sessions < least or best.key not in (sign.key for sign in habit.signs):
            continue
        if habit.sessions < -size:  # Others may be larger now.
            heapq.heappush(waiting, (-habit.sessions, number))
        else:
            taken |= places
            found.append(habit)
    return found
