"""Stamps that order the records and prompts of a store, even when the clock jumps back."""

from __future__ import annotations

from datetime import timedelta

from ..text import clock
from . import files
from .memory import Memory

_LAST = "last-update"


def next_stamp(memory: Memory, *known: str) -> str:
    """Now, or else just after the latest stamp that was kept or is `known`."""
    now, latest = clock.stamp(), _latest(memory, known)
    moment = clock.parse_time(latest) if latest >= now else None
    return clock.stamp(moment + timedelta(milliseconds=1)) if moment else now


def keep_stamps(memory: Memory, *stamps: str) -> None:
    files.write(memory.store.local(_LAST), _latest(memory, stamps) + "\n", durable=False)


def _latest(memory: Memory, stamps: tuple[str, ...]) -> str:
    return max([files.read_optional(memory.store.local(_LAST)).strip(), *stamps])
