"""What the agent is told anyway: the facts, and the instruction files that its host loads."""

from __future__ import annotations

import glob
import os
import re
from contextlib import suppress
from functools import lru_cache

from ..errors import Failure
from ..forget import reader
from ..hosts import MODULES, adapter_for
from ..search import rarity
from ..sessions import prompts
from ..store import files, layout
from ..store.context import Context
from ..store.ownership import home
from ..text import one_line, sentences
from .counting import Habit
from .signs import ERROR, NOT, terms_in

_MOST_OF_IT = 0.6  # Of a habit's words, by their rarity.
_READ = 200_000  # Characters of a file.
_BETWEEN_STATEMENTS = r"\n(?= {0,20}(?:[-*+#|\n]|\d{1,3}[.)]))"  # Other line ends only wrap a sentence.
_INCLUDED = r"(?<!\S)@([\w~./-]{1,200}\.md)\b"
_NEGATION = r"(?i)\b(?:not?|never|avoid|forbidden|without|only)\b|n['’]t\b|[不别禁]"
_SETTINGS_FOLDERS = (".claude", ".github")


class Known:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._statements = lru_cache(maxsize=None)(self._statements_for)

    def says(self, habit: Habit, host: str) -> bool:
        if habit.best.kind == ERROR:
            wanted = habit.best.terms[0].casefold()
            about = set(terms_in(f"{habit.best.failed} {habit.best.text}"))
            return any(wanted in text.casefold() and about & terms for text, terms in self._statements(host))
        core = habit.core - {NOT}
        weights = {term: rarity.in_language(term) + 1 for term in core if not prompts.is_filler(term)}
        least = _MOST_OF_IT * sum(weights.values())

        def agrees(text: str, terms: set[str]) -> bool:
            shared = terms & core
            has_most = len(shared) >= min(2, len(core)) and sum(weights.get(term, 0) for term in shared) >= least
            return has_most and (bool(re.search(_NEGATION, text)) if NOT in habit.core else NOT not in terms)

        return bool(weights) and any(agrees(text, terms) for text, terms in self._statements(host))

    def _statements_for(self, host: str) -> list[tuple[str, set[str]]]:
        store = self._context.store
        facts = [store.curated_file(), *layout.standing_files(), *map(store.relative, store.identity_files())]
        texts = []
        for file in facts:
            with suppress(Failure, OSError):  # At worst, a habit is offered again.
                texts.append(reader.text(store, file))
        for path in {path for each in ([host] if host in MODULES else MODULES) for path in self._instructions(each)}:
            text, folder = _read(path), os.path.dirname(path)
            included = (os.path.join(folder, os.path.expanduser(name)) for name in re.findall(_INCLUDED, text))
            texts += [text, *map(_read, included)]
        parts = (part for text in texts for part in re.split(_BETWEEN_STATEMENTS, text[:_READ]))
        return [(each, set(terms_in(each))) for part in parts for each in sentences(one_line(part))]

    def _instructions(self, host: str) -> list[str]:
        """The project's, and the user's own for that host."""
        context, adapter = self._context, adapter_for(host)
        tops = {context.cwd, context.top(), context.store.folder}
        folders = [*tops, *(os.path.join(top, name) for top in tops for name in _SETTINGS_FOLDERS), home()]
        folders += [adapter.setup().folder] if adapter.setup else []
        loaded = (*adapter.host.loads, *adapter.host.loads_in(context.cwd))
        names = [pattern[len("*/") :] for pattern in loaded if pattern.startswith("*/")]
        names = [name.replace("*", "**/*") for name in names if "*" not in name[:-1]]  # The rest are other projects'.
        patterns = [os.path.join(glob.escape(folder), name) for folder in folders for name in names]
        if adapter.history.notes_of:
            patterns.append(os.path.join(glob.escape(adapter.history.notes_of(context.store.folder)), "*.md"))
        return [path for pattern in patterns for path in glob.glob(pattern, recursive=True)]


def _read(path: str) -> str:
    try:
        return files.read_text(path) if os.path.isfile(path) else ""
    except (Failure, OSError):
        return ""
