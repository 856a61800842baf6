"""MEMORY.md: facts under section headings. Only the named section is ever touched."""

from __future__ import annotations

from ..errors import Failure
from ..store import jsonfile
from ..store.editing import Editable
from ..store.layout import CLASSIC_SECTIONS, Store
from ..text import clock, markdown

REPLACED = "replaced.jsonl"
_NEW_FILE = "\n\n## ".join(("# Long-term Memory", *CLASSIC_SECTIONS))


def remember(store: Store, section: str, text: str, replace: bool) -> tuple[int, bool]:
    """The fact's line number, and whether anything changed."""
    file = Editable(store.path(store.curated_file()))
    if not "".join(file.lines).strip():
        file.append(_NEW_FILE)
    start = _find(file.lines, section)
    if start is None:
        file.append(("\n" if file.lines[-1].strip() else "") + f"## {section}")
        start = len(file.lines) - 1
    lines = file.lines
    following = [number for number, _, _ in markdown.headings(lines) if number > start]
    stop = markdown.section_around(lines, start)[1] if replace else next(iter(following), len(lines))
    while not lines[stop - 1].strip():
        stop -= 1
    old = "\n".join(lines[start + 1 : stop]).strip()
    gap = "\n" if stop < len(lines) and lines[stop].strip() else ""
    if replace:
        if following and following[0] < stop and lines[start].startswith("# ") and stop >= following[-1]:
            raise Failure(f"{section} is the title of the whole file; name one of its sections")
        if old == markdown.escape(text):
            return start + 3, False
        if old:
            record = {"at": clock.stamp(), "section": section, "text": old}
            jsonfile.append_records(store.path(REPLACED), [record])
        file.replace(start + 1, stop, "\n" + markdown.escape(text) + gap)
        line = start + 3
    else:
        known = {_plain(lines[number]): number + 1 for number in range(start + 1, stop)}
        new = [each for each in text.split("\n") if _plain(each) not in known or not each.strip()]
        if not "".join(new).strip():
            return known.get(_plain(text.split("\n")[0]), start + 1), False
        lead = "" if lines[stop - 1].startswith(("- ", "* ", "  ")) else "\n"
        file.replace(stop, stop, lead + _as_item("\n".join(new).strip()) + gap)
        line = stop + 1 + len(lead)
    file.save()
    return line, True


def replaced_texts(store: Store) -> list[str]:
    return [jsonfile.text_at(record, "text") for record in jsonfile.read_records(store.path(REPLACED))]


def _find(lines: list[str], section: str) -> int | None:
    """An exact title beats one in another case, and a section beats a subsection or the file's title."""
    wanted = section.casefold()
    named = [
        (title != section, level != 2, n) for n, level, title in markdown.headings(lines) if title.casefold() == wanted
    ]
    return min(named)[2] if named else None


def _plain(line: str) -> str:
    """Symbols count: C++ is not C#."""
    bare = line.strip()
    return " ".join((bare[2:] if bare.startswith(("- ", "* ")) else bare).casefold().split()).rstrip(".。")


def _as_item(text: str) -> str:
    first, *rest = markdown.escape(text).split("\n")
    later = [line if line.startswith(("- ", "* ")) or not line else f"  {line}" for line in rest]
    return "\n".join([first if first.startswith(("- ", "* ")) else f"- {first}", *later])
