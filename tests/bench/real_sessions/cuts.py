"""Scores the block injected at a cut by what the session really went on to use."""

import math
import re
from collections import Counter, defaultdict
from statistics import mean

from .baselines import BASELINES
from .content import FILE, SCANNED_CHARS, files_used, open_todos, placed_terms, prose, terms, triples, words

HORIZON = 30  # The tool calls and replies after a cut that count as "next".
COMMON_ONE_IN = 10  # A term weighs nothing if one message in this many has it.
NEIGHBOURS = 2  # The words that must come with a fact's term, which makes a triple.
FEWEST_FACTS = 3  # Fewer are not scored.
SMALLEST_BUDGET = 300  # Characters, for a baseline.

CANDIDATE_REQUESTS = 8  # The latest ones.
FEWEST_REQUEST_TERMS = 3  # A prompt with fewer is no request.
OPENING_WORDS = 60  # Only this much of a request or a to-do is looked for.
LIVE_SHARE = 0.5  # A request is live if it explains what came next this well, relative to the best.
QUOTE_WORDS, FEWEST_QUOTE_WORDS = 6, 3  # A block quotes a prompt if it has the prompt's first words.
TODO_HELD = 0.7  # A block holds a to-do if it has more than this share of it.
REQUEST_HELD = 0.5  # The same for a request, beside the host's summary.
FEWEST_SUMMARISED_WORDS = 5  # A shorter prompt is not looked for in the host's summary.

IDENTIFIER = re.compile(r"\b(?:[a-zA-Z]+[a-z][A-Z]\w+|[A-Za-z]\w*_\w+)\b", re.A)


class Block:
    """A text to be scored, in the forms that the scores need."""

    def __init__(self, text):
        tokens = words(text)
        self.text, self.triples, self.joined, self.terms = text, triples(tokens), " ".join(tokens), terms(text)

    def share_of(self, text):
        """How much of the opening of `text` is here."""
        tokens = words(text)[:OPENING_WORDS]
        wanted = triples(tokens)
        if not wanted:
            return float(" ".join(tokens) in self.joined)
        return len(wanted & self.triples) / len(wanted)


class Rarity:
    """A term's weight: nothing when it is common in the source's messages, and more the fewer have it."""

    def __init__(self, sessions):
        texts = [text for session in sessions for text in map(prose, session.steps) if text]
        self.counts = Counter(term for text in texts for term in terms(text))
        self.common = len(texts) / COMMON_ONE_IN

    def __call__(self, term):
        return max(0.0, math.log(self.common / (self.counts[term] + 1)))


def up_to_horizon(steps):
    future, acts = [], 0
    for step in steps:
        if acts == HORIZON:
            break
        if step.kind != "line":
            future.append(step)
        if step.kind in ("call", "say"):
            acts += 1
    return future


def agent_terms(future):
    """All the terms that the agent produced, and those that it produced before a prompt or a tool supplied them."""
    produced, remembered, supplied = set(), set(), set()
    for step in future:
        found = terms(step.text[:SCANNED_CHARS])
        if step.kind in ("call", "say"):
            produced |= found
            remembered |= found - supplied
        else:
            supplied |= found
    return produced, remembered


def facts_in(past, remembered, rarity):
    """Each rare term that the agent remembered, and the triples in which it was said."""
    facts = defaultdict(set)
    for step in past:
        tokens = words(prose(step))
        for term, first, last in placed_terms(tokens):
            if term in remembered and rarity(term):
                facts[term] |= triples(tokens[max(0, last - NEIGHBOURS) : first + NEIGHBOURS + 1])
    return facts


def live_requests(past, produced, rarity):
    """The request that best explains what came next, if any does, and the set of live ones. Ties go to the newest."""
    requests = [step.typed for step in past if len(terms(step.typed)) >= FEWEST_REQUEST_TERMS][-CANDIDATE_REQUESTS:]
    explains = {}
    for text in reversed(requests):
        opening = " ".join(words(text)[:OPENING_WORDS])
        explains[text] = sum(map(rarity, terms(opening) & produced))
    live = set(requests[-1:])
    if not any(explains.values()):
        return "", live
    best = max(explains, key=explains.get)
    return best, live | {text for text in requests if explains[text] >= explains[best] * LIVE_SHARE}


class Need:
    """What the session went on to use after a cut, of what it had before."""

    def __init__(self, steps, place, rarity, asked):
        """`asked` is every earlier prompt, of any session."""
        self.rarity = rarity
        self.past = steps[:place] if steps[place].kind == "compact" else steps[: place + 1]
        self.future = up_to_horizon(steps[place + 1 :])
        self.files = set(files_used(self.past)) & set(files_used(self.future))
        self.todos = open_todos(self.past)
        produced, remembered = agent_terms(self.future)
        self.facts = facts_in(self.past, remembered, rarity)
        self.request, live = live_requests(self.past, produced, rarity)
        self.is_live = {}  # By a prompt's first words. The live come last, so they win where two open alike.
        for text in (*asked, *live):
            tokens = words(text)
            if len(tokens) >= FEWEST_QUOTE_WORDS:
                self.is_live[" ".join(tokens[:QUOTE_WORDS])] = text in live

    def leads_with_live_request(self, block):
        places = {quote: block.joined.find(quote) for quote in self.is_live if quote in block.joined}
        first = min(places.values(), default=None)
        return any(self.is_live[quote] for quote, place in places.items() if place == first)

    def scores(self, block):
        """A score is left out where the cut had no such need."""
        result = {}
        if self.request:
            result["request"] = block.share_of(self.request)
            result["lead"] = self.leads_with_live_request(block)
        if self.files:
            result["files"] = len(self.files & set(FILE.findall(block.text))) / len(self.files)
        if len(self.facts) >= FEWEST_FACTS:
            total = sum(map(self.rarity, self.facts))
            in_context = [term for term, said in self.facts.items() if said & block.triples]
            present = [term for term in self.facts if term in block.terms]
            result["facts"] = sum(map(self.rarity, in_context)) / total
            result["bare"] = sum(map(self.rarity, present)) / total
        if self.todos:
            result["todo"] = mean(block.share_of(todo) > TODO_HELD for todo in self.todos)
        return result

    def against_summary(self, summary, block):
        """The host's summary as a reference; and what the block adds, since the agent is given both."""
        before = "\n".join(step.text for step in self.past if step.kind != "compact")
        names = {name for name in IDENTIFIER.findall(summary.text) + FILE.findall(summary.text) if name in before}
        prompts = [step.typed for step in self.past if len(words(step.typed)) >= FEWEST_SUMMARISED_WORDS]
        quoted = [text for text in prompts if summary.share_of(text) > REQUEST_HELD]
        lacking = set(self.facts) - summary.terms
        result = {}
        if names:
            result["its names"] = mean(name in block.text for name in names)
        if quoted:
            result["its requests"] = mean(block.share_of(text) > REQUEST_HELD for text in quoted)
        if lacking:
            result["adds"] = len(lacking & block.terms) / len(lacking)
        return result


def conversation(steps):
    return [(step.kind, prose(step)) for step in steps if step.kind in ("prompt", "say") and prose(step)]


def score_cuts(sessions, cuts):
    """Adds to each cut its "scores" by system, and for the dump what they rest on.

    Baselines get the mean length of the product's blocks at this source's cuts of the same kind.
    """
    rarity = Rarity(sessions)
    prompts = [step for session in sessions for step in session.steps if step.typed]
    for cut in cuts:
        steps = sessions[cut["session"]].steps
        need = Need(steps, cut["place"], rarity, [step.typed for step in prompts if step.at <= cut["at"]])
        usual_length = int(mean(len(other["block"]) for other in cuts if other["kind"] == cut["kind"]))
        budget = max(SMALLEST_BUDGET, usual_length)
        texts = {"product": cut["block"], **{name: make(need.past, budget) for name, make in BASELINES.items()}}
        summary = Block(steps[cut["place"]].text if cut["kind"] == "compacted" else "")
        if summary.text:
            texts.update({"host summary": summary.text, "host, clipped": summary.text[:budget]})
        cut["scores"] = {}
        for name, text in texts.items():
            block = Block(text)
            beside_summary = need.against_summary(summary, block) if summary.text else {}
            cut["scores"][name] = {**need.scores(block), **beside_summary, "chars": len(text)}
        cut.update(plain=texts["plain"], request=need.request, todos=need.todos, files=sorted(need.files))
        cut.update(before=conversation(need.past), after=conversation(need.future))
