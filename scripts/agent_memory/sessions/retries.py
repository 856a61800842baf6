"""Whether a command tries a failed one again, and what was done differently. Pure."""

from __future__ import annotations

import re

from .acts import runs_tests

_PIECE = r"""(?s)"(?:[^"\\]|\\.)*"|'[^']*'|\\.|&&|\|\||."""
_WORD = r"""[^\s"'(),\\]+"""
_REDIRECTION = r"\d?>>?(?:&\d| ?/dev/null)"
_ONLY_ASKS = r"(?<!\S)--(?:help|version|dry-run|collect-only)\b"
_PICKS_TESTS = r"(?<!\S)(?:-k|-t|-run|--grep|--filter|--tests|[^\s=-][^\s=]*(?:/|\.\w)[^\s=]*)(?![^\s=])"
_READ = 2000  # Characters: all that a log keeps of a command, unless it was edited.
_MOST_OF_IT = 0.7  # Of the shorter step's words. `npm run lint` and `npm run build` share less.


def steps_of(command: str) -> list[str]:
    """The commands of a list such as `cd app && make | tail`, each without what it is piped into."""
    steps, is_piped = [""], False
    for piece in re.findall(_PIECE, re.sub(_REDIRECTION, "", command[:_READ])):
        if piece in ("&&", "||", ";", "\n"):
            steps.append("")
            is_piped = False
        elif piece == "|":
            is_piped = True
        elif not is_piped:
            steps[-1] += piece
    return [" ".join(step.split()) for step in steps if _words(step)]


def _words(step: str) -> list[str]:
    return re.findall(_WORD, step)


def _is_like(one: str, other: str) -> bool:
    """With other options, or as `python3` is for `python`."""
    first, second = _words(one), _words(other)
    shared = set(first) & set(second)
    has_most = len(shared) >= _MOST_OF_IT * min(len(set(first)), len(set(second)))
    return (has_most and first[0] in shared) or (len(first) > 1 and first[1:] == second[1:])


def _does_less(goal: str, step: str) -> bool:
    old, new = _words(goal), _words(step)
    added = " ".join(word for word in new[new.index(old[0]) if old[0] in new else 1 :] if word not in old)
    return bool(re.search(_ONLY_ASKS, added) or (runs_tests(goal) and re.search(_PICKS_TESTS, added)))


def tries_again(failed: list[str], later: list[str]) -> bool:
    """Given the steps of each. Whichever step failed, the last one is what the command was for."""
    return any(_is_like(goal, step) and not _does_less(goal, step) for goal in failed[-1:] for step in later)


def changes(failed: list[str], since: list[str]) -> tuple[list[str], list[str]]:
    """The new steps that came before the last was tried again, and the words that went into it or out of it."""
    end = max(at for at, step in enumerate(since) if _is_like(failed[-1], step))
    old = {word for step in failed for word in _words(step)}
    new = set(_words(since[end]))
    dropped = set(_words(failed[-1])) - new
    return [step for step in since[:end] if step not in failed], sorted(new - old | dropped)
