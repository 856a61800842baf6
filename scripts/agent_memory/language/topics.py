"""Whether a request can name a piece of work for someone who did not see the conversation."""

from __future__ import annotations

import re

from ..text.strings import sentences
from ..text.terms import is_unspaced, terms
from . import prompts

# Stems of how software is worked on. "Respond to the PR feedback" could be said of any work.
_PROCESS = frozenset(
    terms(
        """address agent batch branch change changelog checkout ci code comment commit conflict context detailed draft
        fail failure feedback finding functionality git implementation latest lint local look main master merge new
        origin parent plan pr pull push rebase request respond review stash subagent switch task test work"""
    )
)
_PASTED = r"^(?:```|[^\w`\"'“(@]|\w+: .*: )|[{};]$|:=|=>| = |:\d+:|^[A-Z]{4,}\b|\w\(\)"
_GOING_ON = frozenset(
    """yes yeah yep no nope ok okay and also but so or then now great nice good cool thanks hmmm hmm hm wait sorry right
    sure actually again still instead while before""".split()
)
_POINTERS = frozenset("it this that these those them they there here also both again above option same one".split())
_OPENING = 80  # Characters.
_READ = 2000
_TERMS_OF_AN_ORDER, _TERMS_OF_A_QUESTION = 2, 4
_SHOWN = 160  # Characters of a topic that a reader is sure to see.
_SHARED = 0.25
_WORDS_OF_A_TITLE = 12
_WORDS_IN_PROSE = 0.6  # Of all that stands between spaces.


def subject_terms(text: str) -> set[str]:
    return set(terms(" ".join(prompts.telling_words(text)))) - _PROCESS


def opening_prose(request: str) -> str:
    """As one line, up to the code or log that was pasted in, or to the end of a paragraph that has a subject."""
    first, *others = (line.strip("#>*- \t") for line in request.strip()[:_READ].split("\n"))
    if re.search(_PASTED, first) and not (first.startswith("/") or (first[0].isalpha() and _is_prose(first))):
        return ""
    for line in others:
        if re.search(_PASTED, line) or not _is_prose(line):
            break
        if not line and len(subject_terms(first)) >= _TERMS_OF_AN_ORDER and not first.endswith((":", "：")):
            break
        first = f"{first} {line}".strip()
    return first


def _is_prose(line: str) -> bool:
    parts = [part.strip(",.:;?!()\"'") for part in line.split()]
    return sum(part.isalpha() or any(map(is_unspaced, part)) for part in parts) >= _WORDS_IN_PROSE * len(parts)


def without_run_up(request: str) -> str:
    """From its first sentence that has a subject: not "Can you look at this?"."""
    first = next((part for part in sentences(request[:_READ]) if subject_terms(part)), "")
    return request[request.index(first) :]


def stands_alone(request: str, opens_session: bool) -> bool:
    said = re.findall(r"[^\W\d_]+", request[:_OPENING].lower())
    if not said or said[0] in _GOING_ON or request[0].isdigit() or " → " in request:  # It answers something.
        return False
    subject, points_back = subject_terms(request), not _POINTERS.isdisjoint(said)
    if points_back or request.endswith("?") or request.startswith("/"):
        return len(subject) >= _TERMS_OF_A_QUESTION and (opens_session or not points_back)
    short_order = opens_session and prompts.has_subject(request, first=True) and not prompts.has_subject(request)
    return len(subject) >= (1 if short_order else _TERMS_OF_AN_ORDER) and (opens_session or request[0].isalpha())


def bears_on(request: str, outcome: set[str]) -> bool:
    """Whether a fair part of its subject comes back in what the session left: commits, to-dos and file names."""
    subject = subject_terms(request[:_SHOWN])
    return len(subject & outcome) >= max(_TERMS_OF_AN_ORDER, len(subject) * _SHARED)


def is_a_title(request: str) -> bool:
    return len(request.split()) <= _WORDS_OF_A_TITLE and not request.endswith("?")


def names_a_change(commit_subject: str) -> bool:
    """Unlike "init", a merge, or "fix: address review feedback"."""
    own = re.sub(r"^\w+(?:\([^()]*\))?!?: ", "", commit_subject)
    return not own.startswith("Merge ") and len(own.split()) + (not own.isascii()) > 1 and bool(subject_terms(own))


def wants_to_know(request: str) -> bool:
    """Unlike "can you…?", which asks for a change."""
    return request.endswith("?") and not re.search(r"(?i)\b(?:can|could|please|should|let's)\b", request)
