"""MEMORY.md: facts under section headings. Only the named section is ever touched."""

from __future__ import annotations

import re

from ..errors import Failure
from ..store import jsonfile
from ..store.editing import Editable
from ..store.layout import CLASSIC_SECTIONS, Store
from ..text import clock, markdown

REPLACED = "replaced.jsonl"
_NEW_FILE = "\n\n## ".join(("# Long-term Memory", *CLASSIC_SECTIONS))
_NEW_GLOBAL_FILE = "# Global Memory"  # Every session pays for it, so it has no empty sections.
_BULLETS = ("- ", "* ")
_SECTION_LEVEL = 2
_MARKER = r"^\s*(?:(?:[-*+•]|\d{1,3}[.)])\s+)?"


def remember(store: Store, section: str, text: str, replace: bool) -> tuple[int, bool]:
    """The fact's line number, and whether anything changed."""
    file = Editable(store.path(store.curated_file()))
    start = _find_or_add(file, section, _NEW_GLOBAL_FILE if store.is_users else _NEW_FILE)
    if replace:
        line, changed = _replace_section(store, file, start, section, text)
    else:
        line, changed = _add_item(file, start, text)
    if changed:
        file.save()
    return line, changed


def correct(store: Store, first: int, last: int, old: str, text: str) -> int:
    """Put the text in the place of the fact on those lines. Returns its line number."""
    file = Editable(store.path(store.curated_file()))
    lines, old_lines = file.lines, old.split("\n")
    was = "\n".join(lines[first - 1 : last])
    before, found, _ = lines[first - 1].partition(old_lines[0])
    if not found:  # It has a secret, which is masked in `old`.
        before = re.findall(_MARKER, lines[first - 1])[0]
    _, found, after = lines[last - 1].rpartition(old_lines[-1])
    item = _as_item(text).split("\n")
    bare = "\n".join(item)[len("- ") :] if before else markdown.escape(text)
    jsonfile.append_records(store.path(REPLACED), [{"at": clock.stamp(), "section": "", "text": was}])
    # `remember` has added it already, if that is how its writer learnt of the old fact.
    twins = (at for at in range(len(lines)) if lines[at : at + len(item)] == item and not first <= at + 1 <= last)
    twin = next((at for at in twins if not "".join(lines[at + len(item) :][:1]).startswith("  ")), None)
    if twin is not None:
        file.replace(twin, twin + len(item), None)
        first, last = (first - len(item), last - len(item)) if twin < first else (first, last)
    file.replace(first - 1, last, before + bare + (after if found else ""))
    file.save()
    return first


def _find_or_add(file: Editable, section: str, new_file: str) -> int:
    """The index of the section's heading."""
    if not "".join(file.lines).strip():
        file.append(new_file)
    start = _find(file.lines, section)
    if start is not None:
        return start
    lead = "\n" if file.lines[-1].strip() else ""
    file.append(f"{lead}## {section}")
    return len(file.lines) - 1


def _replace_section(store: Store, file: Editable, start: int, section: str, text: str) -> tuple[int, bool]:
    lines = file.lines
    _, stop = markdown.section_around(lines, start)
    stop = _before_blank_lines(lines, stop)
    following = _headings_after(lines, start)
    holds_every_heading = following and following[0] < stop and following[-1] <= stop
    if lines[start].startswith("# ") and holds_every_heading:
        raise Failure(f"{section} is the title of the whole file; name one of its sections")
    line = start + 3  # Counted from 1, below the heading and a blank line.
    old = "\n".join(lines[start + 1 : stop]).strip()
    new = markdown.escape(text)
    if old == new:
        return line, False
    if old:
        record = {"at": clock.stamp(), "section": section, "text": old}
        jsonfile.append_records(store.path(REPLACED), [record])
    file.replace(start + 1, stop, "\n" + new + _gap_before(lines, stop))
    return line, True


def _add_item(file: Editable, start: int, text: str) -> tuple[int, bool]:
    """Add the lines that the section lacks, above any subsection."""
    lines = file.lines
    following = _headings_after(lines, start)
    stop = _before_blank_lines(lines, following[0] if following else len(lines))
    known = {_plain(lines[number]): number + 1 for number in range(start + 1, stop)}
    given = text.split("\n")
    new = "\n".join(line for line in given if _plain(line) not in known or not line.strip()).strip()
    if not new:
        return known.get(_plain(given[0]), start + 1), False
    continues_list = lines[stop - 1].startswith((*_BULLETS, "  "))
    lead = "" if continues_list else "\n"
    file.replace(stop, stop, lead + _as_item(new) + _gap_before(lines, stop))
    return stop + 1 + len(lead), True


def _headings_after(lines: list[str], start: int) -> list[int]:
    return [number for number, _, _ in markdown.headings(lines) if number > start]


def _before_blank_lines(lines: list[str], stop: int) -> int:
    while not lines[stop - 1].strip():
        stop -= 1
    return stop


def _gap_before(lines: list[str], stop: int) -> str:
    """A blank line, where the next heading would otherwise touch the new text."""
    return "\n" if stop < len(lines) and lines[stop].strip() else ""


def replaced_texts(store: Store) -> list[str]:
    return [jsonfile.text_at(record, "text") for record in jsonfile.read_records(store.path(REPLACED))]


def _find(lines: list[str], section: str) -> int | None:
    """An exact title beats one in another case, and a section beats a subsection or the file's title."""
    wanted = section.casefold()
    named = [
        (title != section, level != _SECTION_LEVEL, number)
        for number, level, title in markdown.headings(lines)
        if title.casefold() == wanted
    ]
    if not named:
        return None
    _, _, number = min(named)
    return number


def _plain(line: str) -> str:
    """Symbols count: C++ is not C#."""
    bare = line.strip()
    if bare.startswith(_BULLETS):
        bare = bare[2:]
    return " ".join(bare.casefold().split()).rstrip(".。")


def _as_item(text: str) -> str:
    first, *rest = markdown.escape(text).split("\n")
    if not first.startswith(_BULLETS):
        first = f"- {first}"
    later = [line if line.startswith(_BULLETS) or not line else f"  {line}" for line in rest]
    return "\n".join([first, *later])
