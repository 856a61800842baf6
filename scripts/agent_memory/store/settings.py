"""Every setting, in one table. Flag beats environment beats host beats config.json beats the global config.json."""

from __future__ import annotations

import os
import re
from math import prod

from ..errors import Failure, explain
from ..value import TYPE_CHECKING
from . import files, git, jsonfile
from .layout import CONFIG, Store, UserStore
from .scope import DEFAULT_AGENT, check_agent

if TYPE_CHECKING:
    from typing import Any


TABLE: dict[str, tuple[Any, str]] = {
    "agentId": (DEFAULT_AGENT, "the agent, where the host names none"),
    "active": (True, "false makes the hooks do nothing, and `import` pass the project over"),
    "topN": (5, "results of a search"),
    "index": (True, "keep the SQLite cache; false scans the files on every search"),
    "autoExtract": (True, "capture at the end of each turn; false stops all capture"),
    "sessionLogging": (True, "quote each exchange in the session log"),
    "toolOutput": (True, "keep the start and end of commands' output in the log; off for a store in a repository"),
    "enabled": (True, "keep and inject workflow summaries"),
    "recentMessages": (15, "messages injected after a compaction, at most 50"),
    "tailProtectCount": (3, "exchanges kept word for word in the work state"),
    "relevanceInjection": (True, "recall on each prompt"),
    "maxRelevanceItems": (3, "notes quoted by recall on a prompt"),
    "recallBudget": (1500, "characters injected by recall on a prompt"),
    "subagentSeed": (True, "give a subagent its parent's objective"),
    "subagentRecovery": (True, "hand a subagent's result to its parent"),
    "archiveOnNew": (True, "archive the work state on a reset"),
    "maxArchiveCount": (20, "earlier work states listed by history"),
    "archiveDecayDays": (30, "days until `build` removes the unsearched logs of old sessions; 0 for never"),
    "maxStateLines": (50, "lines of work state beyond which doctor suggests compact"),
    "summaryEnabled": (True, "write daily and weekly summaries"),
    "ignorePatterns": ([], "case-blind regexes; a turn whose prompt matches one is not captured"),
    "sources": ([], "more files and folders of notes, searched in place"),
    "exclude": ([], "globs for the files and folders that search leaves out"),
}
GLOBAL_CONFIG = f"the global {CONFIG}"
PAUSED = "Memory capture is paused, because a setting is faulty. `doctor` says which; tell the user."
# These follow a change of store.
WHAT_IS_KEPT = ("active", "autoExtract", "sessionLogging", "toolOutput", "ignorePatterns")
_CAPTURE = ("autoExtract", "subagentRecovery")
_KEEP_PRIVATE = (
    "sessionLogging", "toolOutput", "enabled", "relevanceInjection", "subagentSeed", "subagentRecovery",
    "summaryEnabled",
)  # fmt: skip
# What an unusable value switches off.
_CLOSES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("active", "autoExtract", "ignorePatterns"), _CAPTURE),
    **{name: (name,) for name in _KEEP_PRIVATE},
    "exclude": ("sources",),
}
_MAX_NUMBER = 1_000_000
_MAX_DIGITS = 8  # Checked first, since int() is slow on a huge number or refuses it.
_RANGES = {"recentMessages": (0, 50), "topN": (1, _MAX_NUMBER)}
# These two bound the time that an ignore pattern can take.
_MAX_PATTERN = 100
_MATCHED_CHARACTERS = 2000
_LONG_RUN, _MOST_WAYS = 100, 100_000  # So two long repeats may overlap, and three may not.
_PIECE = r"(\\.|\[\^?.(?:\\.|[^]])*\]|.)(?:([*+?])|\{(\d*)(,?)(\d*)\})?\??"  # An atom, and how it repeats.
_QUOTED_IN_ERROR = 30  # Characters.
_TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def variable(name: str) -> str:
    if name == "agentId":
        return "AGENT_ID"
    return "MEMORY_" + "".join("_" + char if char.isupper() else char.upper() for char in name)


class Settings:
    """A bad value costs one entry in `problems`, so it never stops a save or a hook.

    It falls back, unless it may have been meant to keep something private. Then that is switched off.
    """

    def __init__(self, store: Store, from_host: dict[str, Any] | None = None, inherit: bool = True) -> None:
        self.values = {name: default for name, (default, _) in TABLE.items()}
        self.sources = dict.fromkeys(TABLE, "default")
        self.problems: list[str] = []
        self._closed: list[str] = []
        if inherit:
            self.values["toolOutput"] = store.is_users or not _is_in_a_repository(store)  # Others may read that.
            self._read(UserStore(), GLOBAL_CONFIG)
        self.inherited = dict(self.values)
        if not store.is_users:
            self._read(store, CONFIG)
        self._add_inherited("sources", "exclude")
        self._apply(from_host or {}, "host")
        self._apply({name: os.environ.get(variable(name)) or None for name in TABLE}, "environment")
        self._add_inherited("ignorePatterns")  # A promise for every project, which nothing takes back.
        for name in self._closed:  # Last, so that nothing switches it on again.
            self.values[name], self.sources[name] = [] if name == "sources" else False, "a faulty setting"

    def _read(self, store: Store, source: str) -> None:
        try:
            self._apply(_members(_config_text(store), store.path(CONFIG)), source)
        except (Failure, OSError) as problem:
            self._note(explain(problem), (*_CAPTURE, "summaryEnabled", "sources"))

    def _add_inherited(self, *lists: str) -> None:
        for name in lists:
            if self.inherited[name] and self.sources[name] != GLOBAL_CONFIG:
                self.values[name] = list(dict.fromkeys(self.inherited[name] + self.values[name]))
                self.sources[name] += f" and {GLOBAL_CONFIG}"

    def _apply(self, given: dict[str, Any], source: str) -> None:
        for name, raw in given.items():
            if name in TABLE and raw is not None:
                try:
                    # An unusable agent id must stop the caller: falling back would change whose memory it is.
                    self.values[name] = str(raw).strip() if name == "agentId" else convert(name, raw)
                    self.sources[name] = source
                except Failure as problem:
                    self._note(f"{source}: {problem}", _CLOSES.get(name, ()))

    def _note(self, problem: str, closed: tuple[str, ...]) -> None:
        self._closed += closed
        if closed:
            effect = "capture is paused" if "autoExtract" in closed else f"{closed[0]} is off"
            problem = f"{effect}, because {problem}"
        self.problems.append(problem)

    @property
    def paused(self) -> bool:
        """Whether a fault, and no choice, has stopped capture."""
        return "autoExtract" in self._closed

    def on(self, name: str) -> bool:
        return bool(self.values[name])

    def number(self, name: str) -> int:
        return int(self.values[name])

    def ignores(self, prompt: str) -> bool:
        opening = prompt[:_MATCHED_CHARACTERS]
        return any(re.search(pattern, opening, re.IGNORECASE) for pattern in self.values["ignorePatterns"])

    def chosen(self, name: str) -> int:
        """The number if someone set it, else 0."""
        return 0 if self.sources[name] == "default" else self.number(name)


def _is_in_a_repository(store: Store) -> bool:
    return any(map(git.is_top, git.upward(os.path.realpath(store.root))))


def _config_text(store: Store) -> str:
    """A link that leads nowhere is a configuration out of reach, not the lack of one."""
    path = store.path(CONFIG)
    return files.read_exact(path) if os.path.islink(path) or files.read_optional(path) else ""


def _members(text: str, source: str) -> dict[str, Any]:
    return {_spelling(name): raw for name, raw in jsonfile.parse_commented(text, source).items()}


def sources_in(config: str) -> list[str]:
    """Those that the text of a config.json names."""
    return _to_paths("sources", _members(config, CONFIG).get("sources") or [])


def _spelling(typed: str) -> str:
    plain = typed.strip().lower().replace("_", "").replace("-", "")
    return next((name for name in TABLE if name.lower() == plain), typed)


def known_name(typed: str) -> str:
    name = _spelling(typed)
    if name not in TABLE:
        raise Failure(f"there is no setting {typed!r}; use one of {', '.join(TABLE)}")
    return name


def convert(name: str, raw: object) -> Any:
    default, _ = TABLE[name]
    if isinstance(default, bool):
        return _to_truth(name, raw)
    if isinstance(default, int):
        return _to_number(name, raw)
    if isinstance(default, str):
        return check_agent(str(raw).strip())
    return _to_patterns(name, raw) if name == "ignorePatterns" else _to_paths(name, raw)


def _to_truth(name: str, raw: object) -> bool:
    word = str(raw).strip().lower()
    if word not in _TRUTH:
        raise Failure(f"{name} is {raw!r}; set it to true or false")
    return _TRUTH[word]


def _to_number(name: str, raw: object) -> int:
    least, limit = _RANGES.get(name, (0, _MAX_NUMBER))
    text = str(raw).strip()
    digits = text[:-2] if text.endswith(".0") else text
    if not (digits.isdecimal() and len(digits) <= _MAX_DIGITS and least <= int(digits) <= limit):
        raise Failure(f"{name} is {raw!r}; set it to a whole number from {least} to {limit}")
    return int(digits)


def _to_paths(name: str, raw: object) -> list[str]:
    if isinstance(raw, str):
        text = raw.strip()
        raw = jsonfile.parse(text, name) if text.startswith("[") else [text]
    if not isinstance(raw, list) or not all(isinstance(path, str) and _is_path(path) for path in raw):
        raise Failure(f'{name} is {raw!r}; set it to a list such as ["docs/adr"]')
    paths = [path.strip() for path in raw if path.strip()]
    if name == "exclude" and any(path.startswith("!") for path in paths):
        raise Failure("exclude has a glob that starts with !, which it does not know; name only what to leave out")
    return paths


def _is_path(text: str) -> bool:
    return not any(char < " " or "\ud800" <= char <= "\udfff" for char in text)


def _to_patterns(name: str, raw: object) -> list[str]:
    if isinstance(raw, str):
        text = raw.strip()
        is_json = text.replace(" ", "").startswith(('["', "[]"))  # A lone pattern may start with [ too.
        raw = jsonfile.parse(text, name) if is_json else [text]
    if not isinstance(raw, list) or not all(isinstance(pattern, str) for pattern in raw):
        raise Failure(f'{name} is {raw!r}; set it to a list such as ["^ping$"]')
    return [_check_pattern(pattern) for pattern in raw if pattern]


def _check_pattern(pattern: str) -> str:
    if len(pattern) > _MAX_PATTERN:
        opening = pattern[:_QUOTED_IN_ERROR]
        raise Failure(f"the ignore pattern {opening!r}... is over {_MAX_PATTERN} characters; shorten it")
    try:
        re.compile(pattern)
    except (re.error, OverflowError) as error:
        raise Failure(f"the ignore pattern {pattern!r} is no regex ({error}); correct it") from None
    shape = re.sub(r"\\.|\[[^]]*\]", "x", pattern)
    if re.search(r"[*+?}|].*\)[*+{]", shape.replace("(?", "(")):
        raise Failure(f"the ignore pattern {pattern!r} repeats a repeat or a choice, which can hang; simplify it")
    if re.search(r"(\\?.)[*+]\1[*+]", pattern) or _overlaps(pattern):
        raise Failure(f"the ignore pattern {pattern!r} has repeats that overlap, which can hang; use fewer of them")
    return pattern


def _overlaps(pattern: str) -> bool:
    """Whether there are too many ways to share a run of one character among the repeats that can take it."""
    pieces = []
    for atom, sign, least, comma, limit in re.findall(_PIECE, pattern.replace("(?:", "(")):
        span = 2 if sign == "?" else _LONG_RUN if sign or (comma and not limit) else 1
        span = min(_LONG_RUN, max(1, int(limit) - int(least or 0) + 1)) if limit else span
        pieces.append((atom, span, sign == "+" or not (sign or comma)))
    if prod(span for _, span, _ in pieces) <= _MOST_WAYS:  # Every hook checks its patterns, and most end here.
        return False
    for char in {*pattern, *"a0 "}:
        ways = anywhere = 1
        for atom, span, is_required in pieces:
            if atom == "|":
                ways = anywhere = 1
            elif atom in "()" or _takes(atom, char):
                ways, anywhere = ways * span, anywhere * (span if atom == "." else 1)
            elif is_required:  # It ends the run, except for what takes any text.
                ways = anywhere
            if ways > _MOST_WAYS:
                return True
    return False


def _takes(atom: str, char: str) -> bool:
    try:
        return bool(re.fullmatch(atom, char, re.IGNORECASE))
    except re.error:  # It is a part of some longer syntax.
        return False


def carry(source: Store, target: Store, names: tuple[str, ...] = tuple(TABLE)) -> None:
    """The target's stay, except that what either store switched off is off, and lists are joined."""
    theirs, ours = Settings(source, inherit=False), Settings(target, inherit=False)
    for name in names:
        chosen = theirs.values[name]
        if isinstance(chosen, list):
            chosen = list(dict.fromkeys(ours.values[name] + chosen))
        wins = isinstance(chosen, list) or chosen is False or ours.sources[name] == "default"
        if wins and theirs.sources[name] == CONFIG and chosen != ours.values[name]:
            save(target, name, chosen if isinstance(chosen, str) else jsonfile.render_line(chosen))


def save(store: Store, name: str, raw: str) -> None:
    """The rest of the file stays as it was written. One that does not parse is left alone."""
    from ..install.json5 import rewritten
    from . import editing

    converted = convert(name, raw)
    with store.writing():
        path, present = store.path(CONFIG), _config_text(store)
        members = jsonfile.parse_commented(present, path)
        spellings = [key for key in members if _spelling(key) == name] or [name]
        text, encoding = editing.read(path) if present else ("", "utf-8")
        files.write(path, rewritten(text, {**members, **dict.fromkeys(spellings, converted)}).encode(encoding))
