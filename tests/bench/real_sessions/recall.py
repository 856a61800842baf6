"""Scores the notes injected with a prompt: do they come from earlier turns that used the files this one edits?"""

import math
import random
import re
from collections import Counter
from dataclasses import dataclass, field

from .content import EDITORS, files_edited, files_used, prose, terms, triples, words

PICKS = 2  # The turns that a baseline recalls.
FEWEST_HUB_SESSIONS = 3  # A hub is a file that most sessions touch, and at least this many.
LENGTH_DAMPING = 50  # Terms added to a turn's length, so that word overlap does not favour the shortest.


@dataclass(eq=False)
class Turn:
    session: int
    place: int
    at: float
    prompt: str
    text: str = ""
    edited: set = field(default_factory=set)
    touched: set = field(default_factory=set)  # Edited or read.


def turns_of(sessions):
    turns = []
    for session in sessions:
        for place, step in enumerate(session.steps):
            if step.kind == "prompt" or place == 0:
                turns.append(Turn(session.number, place, step.at, step.typed))
            turn = turns[-1]
            if prose(step):
                turn.text += f"{prose(step)}\n"
            turn.edited.update(files_edited([step]))
            if step.tool in EDITORS or step.tool == "read":
                turn.touched.update(files_used([step]))
    return [turn for turn in turns if turn.text or turn.prompt]


def notes_in(block):
    """The quoted notes of a prompt's injection, without the work state that may come before them."""
    parts = re.split(r"(?m)^(?=## )", block)
    return [part.split("</agent-memory>")[0].strip() for part in parts if re.match(r"## \S+:\d+", part)]


class History:
    """All the turns of a source."""

    def __init__(self, sessions):
        self.turns = turns_of(sessions)
        self.triples = {turn: triples(words(turn.text)) for turn in self.turns}
        self.terms = {turn: terms(turn.text) for turn in self.turns}
        self.turns_with = Counter(term for found in self.terms.values() for term in found)
        touches = {(name, turn.session) for turn in self.turns for name in turn.touched}
        spread = Counter(name for name, _ in touches)
        self.hubs = {
            name for name, count in spread.items() if count >= FEWEST_HUB_SESSIONS and count > len(sessions) / 2
        }

    def before(self, turn):
        return [other for other in self.turns if other.at < turn.at]

    def opens_session(self, turn):
        return not any(
            other.session == turn.session and other.place < turn.place and other.prompt for other in self.turns
        )

    def origin(self, note, turn):
        """The turn that a note given to `turn` quotes."""
        quoted = triples(words(note))
        return max(self.before(turn), key=lambda other: len(quoted & self.triples[other]))

    def by_word_overlap(self, prompt, candidates):
        """The candidates that share a telling term with the prompt, best first."""
        asked, overlap = terms(prompt), {}
        for turn in candidates:
            weight = sum(math.log(len(self.turns) / self.turns_with[term]) for term in asked & self.terms[turn])
            if weight:
                overlap[turn] = weight / (len(self.terms[turn]) + LENGTH_DAMPING) ** 0.5
        return sorted(overlap, key=overlap.get, reverse=True)


def score_recall(sessions, prompts):
    """Adds to each prompt its "notes", and if it led to edits, whether each system's "picks" were related."""
    history, dice = History(sessions), random.Random(0)
    by_place = {(turn.session, turn.place): turn for turn in history.turns}
    for prompt in prompts:
        prompt.update(notes=notes_in(prompt["block"]), prompt="", reply="")
        turn = by_place.get((prompt["session"], prompt["place"]))
        if turn is None:
            continue
        prompt.update(prompt=turn.prompt, reply=turn.text)
        earlier = [other for other in history.before(turn) if other.session != turn.session]
        edited = turn.edited - history.hubs
        if not (earlier and turn.prompt and edited):
            continue
        related = {other for other in earlier if other.touched & edited}
        origins = [history.origin(note, turn) for note in prompt["notes"]]
        picks = {
            # The session's own turns come back after a compaction, and are not counted.
            "product": [origin for origin in origins if origin in earlier],
            "word overlap": history.by_word_overlap(turn.prompt, earlier)[:PICKS],
            "latest turns": sorted(earlier, key=lambda other: other.at)[-PICKS:],
            "random turns": dice.sample(earlier, min(PICKS, len(earlier))),
        }
        prompt["related"] = bool(related)
        prompt["picks"] = {name: [pick in related for pick in picked] for name, picked in picks.items()}
        prompt["first"] = history.opens_session(turn)
