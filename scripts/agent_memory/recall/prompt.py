"""Recall on a prompt: in the light of what the session is doing, and without what its model already has.

The gate tells which hits are worth an interruption, by their words and by the files that the work is on. Scores cannot
tell: the best of bad hits scores 1.
"""

from __future__ import annotations

import os
from functools import lru_cache, partial
from math import log, sqrt

from ..search import rarity
from ..search.chunks import WRITTEN
from ..search.document import ANSWER, MODEL, PLAN, RECORD_ROLES, TOOL, Document, Passage
from ..search.index import Index
from ..search.quoting import stands_alone
from ..search.ranking import Hit, Query
from ..search.terms import terms
from ..sessions import log as session_log
from ..sessions import prompts, registry
from ..sessions.events import Host
from ..sessions.log import Block
from ..sessions.registry import Session
from ..store.context import Context
from ..store.layout import is_global, is_in_place
from ..text import essence_key
from ..value import replace, value
from . import task
from .staleness import Surroundings
from .task import Recalled

_LOADED_WHOLE = 16_000  # Bytes. A host cuts a longer MEMORY.md, so recall must cover it.
_REMEMBERED_PASSAGES = 2000
_LATEST_TURNS = 3

# In points of rarity, as `search/rarity.py` counts them.
GATE = {
    "share": 25,  # For holding all of the prompt.
    "size": 2.5,  # Needed for each e-fold growth of the store.
    "long": 4,  # Taken off for each e-fold of a long prompt.
    "date": 6,  # Added on the days that the prompt names.
    "note": 3.5,  # Needed beyond that for a written note,
    "talk": 8,  # for a pasted conversation or a summary,
    "turn": 20,  # and for a turn, which has the five signals below to help it.
    "later": 14,  # Needed on top once a session has its subject,
    "later note": 10,  # or this for a written note.
    "whole": 10,  # A written note that holds all of a subject this rare passes in any store.
    "least": 5,  # What must be found, however short the prompt,
    "points back": 6,  # and on top, if a later one speaks of "it" or "this".
    "named": 5,  # Times the rarity of each file that the prompt names and the turn edited.
    "in hand": 0.4,  # The same, for a file that this session has used.
    "passage": 8,  # Times what the best passage of its reply shares with the prompt.
    "reply": 6,  # The same, for all of the reply.
    "recent": 10,  # For a turn of today; half of it for yesterday's, and so on.
    "read": 0.5,  # What a file counts for that the turn only read.
}

_FEWEST_TO_TELL_A_LANGUAGE = 3  # Terms.
_EVERYDAY = 3  # A rarity.
_USUAL_TOTAL = 80  # Of a sentence's rarities. A longer prompt shares words with anything.

_CONSIDERED = 400  # Hits.
_TURNS_JUDGED = 12
_PASSAGES_OF_AN_ENDING = 2
_OF_A_TABLE = 0.4
_A_SENTENCE = 100  # Characters.
_MOST_FILES = 3  # That count for one note.


def recalled(
    context: Context, host: Host, session: Session, prompt: str, names_anything: bool, given: str, budget: int
) -> Recalled:
    """`given` is the rest of the block."""
    key = registry.key_for(context, session.name)
    loaded = _loaded_by_host(context, host)
    injected = set(session.injected)

    @lru_cache(maxsize=None)
    def patterns() -> tuple[str, ...]:
        return (*host.loads, *host.loads_in(context.cwd))

    @lru_cache(maxsize=None)
    def is_loaded(file: str) -> bool:
        return file == loaded or (is_in_place(file) and not is_global(file) and _matches(context, file, patterns()))

    def unwanted(document: Document, passage: Passage) -> bool:
        if passage.fingerprint in injected or is_loaded(document.file):
            return True
        if document.role.endswith("summary") or _name_of_turn(document, passage) in injected:
            return True
        if passage.text in given and is_global(document.file):
            return True
        if document.role in RECORD_ROLES:  # The record has its own way in, and the logs have its words.
            return document.owner.agent != ""
        if document.role != "session":
            return False
        _, has_more_lines, last_line = passage.text.rpartition("\n")
        if injected and has_more_lines and essence_key(last_line) in injected:
            return True
        return key in document.file and registry.place_in_log(document.file, passage.line) >= session.context_start

    def ask(text: str, situation: Situation) -> Recalled:
        most = context.settings.number("maxRelevanceItems")
        return task.passages(context, text, budget, most, given, unwanted, partial(_relevant, situation))

    turns = Surroundings(context).turns(session.log)[-_LATEST_TURNS:] if session.log else []
    found = Recalled()
    if names_anything:
        files = {path for turn in turns for path in turn.paths(session_log.EDITED, session_log.READ)}
        found = ask(prompt, Situation(prompts.SUBJECT not in injected, files))
        session.injected += [prompts.SUBJECT] * (prompts.SUBJECT not in injected)
    if not found.text and prompts.speaks_of_trouble(prompt) and (error := _last_error(turns)):
        found = ask(error, Situation())
    if host.keeps_injections:
        told = [hit.passage.fingerprint for hit in found.hits]
        told += [_name_of_turn(hit.document, hit.passage) for hit in found.hits if hit.passage.turn]
        session.injected = (session.injected + told)[-_REMEMBERED_PASSAGES:]
    return found


def _name_of_turn(document: Document, passage: Passage) -> str:
    return f"{document.file}:{passage.turn}" if passage.turn else ""


def _last_error(turns: list[Block]) -> str:
    """Of a command that has not succeeded since. Without that command, which finds every earlier run."""
    from ..briefing.facts import failure_in

    return next(
        (failure.partition("\n")[2] for turn in reversed(turns) if (failure := failure_in(turn)) is not None), ""
    )


def _matches(context: Context, file: str, patterns: tuple[str, ...]) -> bool:
    from fnmatch import fnmatchcase

    path = context.store.path(file).replace(os.sep, "/")
    return any(fnmatchcase(path, pattern) for pattern in patterns)


def _loaded_by_host(context: Context, host: Host) -> str:
    curated = context.store.curated_file()
    path = context.store.path(curated)
    return curated if host.loads_curated and os.path.exists(path) and os.path.getsize(path) <= _LOADED_WHOLE else ""


class Gate:
    def __init__(self, query: Query, totals: tuple[int, int, int, int]) -> None:
        _, _, passages, all_terms = totals
        self.chance = GATE["size"] * log(passages + 1)  # The larger the store, the better its best accident.
        self._in_notes = _rarities(query.uses, passages)
        # Conversations repeat the project's everyday words, so there those say little.
        self._in_talk = {
            term: min(size, rarity.in_store(term, query.uses[term], all_terms)) for term, size in self._in_notes.items()
        }
        self._of_notes, self._of_talk = (  # The whole prompt and its request, each with its total rarity.
            [(terms, _total(sizes, terms)) for terms in (set(sizes), query.asked)]
            for sizes in (self._in_notes, self._in_talk)
        )
        self._telling = {term: size - _EVERYDAY for term, size in self._in_talk.items() if size > _EVERYDAY}
        self._scale = sqrt(sum(self._telling.values()) + rarity.UNKNOWN)

    def found(self, hit: Hit, among: set[str]) -> float:
        """The rarity of those of the terms that stand around the hit."""
        return _total(self._in_notes if hit.tier >= WRITTEN else self._in_talk, hit.nearby & among)

    def evidence(self, hit: Hit) -> float:
        """What a long prompt asks at its ends is judged by itself too, so that a pasted log does not drown it."""
        parts = self._of_notes if hit.tier >= WRITTEN else self._of_talk
        dated = GATE["date"] if hit.signals["date"] else 0.0
        return max(_evidence(self.found(hit, terms), total) for terms, total in parts) + dated

    def telling(self, terms: set[str]) -> float:
        """What these terms share with all of the prompt, beyond the words that any conversation has."""
        return sum(self._telling[term] for term in sorted(terms & self._telling.keys())) / self._scale


def _total(sizes: dict[str, float], terms: set[str]) -> float:
    return sum([sizes.get(term, 0.0) for term in sorted(terms)])


def _evidence(found: float, total: float) -> float:
    if not found:
        return 0.0
    return found + GATE["share"] * found / total - GATE["long"] * max(0.0, log(total / _USUAL_TOTAL))


def _rarities(uses: dict[str, int], passages: int) -> dict[str, float]:
    """In a language that the table lacks, a word is rare if it is long and this store seldom has it."""
    sizes = {term: rarity.in_language(term) for term in uses}
    if len(sizes) < _FEWEST_TO_TELL_A_LANGUAGE or 2 * list(sizes.values()).count(rarity.UNKNOWN) <= len(sizes):
        return sizes
    scale = rarity.UNKNOWN / log(2 * passages + 2)
    return {
        term: min(size, len(term) - 1, scale * log((passages + 1) / (min(uses[term], passages) + 0.5)))
        for term, size in sizes.items()
    }


@value
class Situation:
    """Of the session that a prompt comes from."""

    opening: bool = True  # No earlier prompt has said what the work is about.
    files: set[str] = set()  # That its latest turns edited or read.


def _relevant(situation: Situation, around: Surroundings, index: Index, query: Query, hits: list[Hit]) -> list[Hit]:
    """The passages of notes that pass, then the ending of the surest turn."""
    judge = _Judge(around, index, query, situation)
    notes = []
    logs: set[str] = set()
    turns: dict[tuple[str, int], tuple[Block, list[Hit]]] = {}
    for hit in hits[:_CONSIDERED]:
        if hit.document.role == "session" and len(turns) >= _TURNS_JUDGED and hit.document.file not in logs:
            continue  # None of its turns would be judged, so it need not be read.
        if turn := around.turn(hit.document.file, hit.passage.line):
            turns.setdefault((hit.document.file, turn.first), (turn, []))[1].append(hit)
            logs.add(hit.document.file)
        elif judge.passes(hit):
            notes.append(hit)
    judged = [judge.of_turn(turn, own) for turn, own in list(turns.values())[:_TURNS_JUDGED]]
    # If the surest has no ending, none is quoted: the next surest is mostly unrelated.
    margin, quoted = max(judged, key=lambda pair: pair[0], default=(0.0, []))
    if margin <= 0:
        return notes
    return [hit for hit in notes if hit.document.role != "workflow"] + quoted  # A second turn seldom helps.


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

    def of_turn(self, turn: Block, hits: list[Hit]) -> tuple[float, list[Hit]]:
        """By how much it passes, and a hit on how it ended. What it said on the way may have been overturned since."""
        gate = self._gate
        said = [hit for hit in hits if hit.passage.speaker != TOOL]
        used = dict.fromkeys(turn.paths(session_log.READ), GATE["read"])
        used.update(dict.fromkeys(turn.paths(session_log.EDITED), 1.0))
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
        last_word = ANSWER if turn.texts(session_log.ASSISTANT) else PLAN  # Planning may end with no reply.
        ending = [hit for hit in reply if hit.passage.part == last_word and self._bearing(hit)]
        if not ending:  # A replaced system's turn has no parts, only a topic.
            ending = _on_each(said[0], last_word) if turn.parts else said
        return margin, [hit for hit in ending if stands_alone(hit.passage)][:_PASSAGES_OF_AN_ENDING] or ending[:1]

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


def _on_each(hit: Hit, part: str) -> list[Hit]:
    return [replace(hit, passage=each) for each in hit.chunk.passages if each.part == part] if hit.chunk else []


def _name(path: str) -> str:
    return path.rpartition("/")[2]
