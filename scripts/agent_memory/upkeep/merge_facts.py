"""Adding one MEMORY.md to another, section by section."""

from __future__ import annotations

from ..errors import Failure
from ..search import splitting
from ..store import files
from ..store.editing import Editable
from ..text import markdown, masking

_BULLETS = ("- ", "* ")


def merged(source: str, target: str) -> Editable | None:
    """The target with the facts that it lacks, unsaved. None if some fact would not read as it did in the source."""
    theirs = files.read_text(source).split("\n")
    try:
        file = Editable(target)
    except Failure:
        return None
    before = file.lines
    fields, size = markdown.front_matter(theirs)
    if fields != markdown.front_matter(before)[0]:  # It may say whose the facts are.
        return None
    theirs = theirs[size:]
    for path, (start, stop) in _sections(theirs).items():
        _add_section(file, path, theirs[start:stop])
    kept = _passages(before) | _passages(theirs) <= _passages(file.lines)
    headings = {f"{'#' * level} {title}" for _, level, title in markdown.headings(theirs)}
    whole = {line.strip() for line in theirs} - headings <= {"", *(line.strip() for line in file.lines)}
    return file if kept and whole else None


def _sections(lines: list[str]) -> dict[tuple[str, ...], tuple[int, int]]:
    """Each heading's own lines, by the titles that lead to it. The file's title is no section."""
    headings = markdown.headings(lines)
    if headings and headings[0][1] == 1 and all(level > 1 for _, level, _ in headings[1:]):
        headings = headings[1:]
    starts = [number for number, _, _ in headings] + [len(lines)]
    found: dict[tuple[str, ...], tuple[int, int]] = {(): (0, starts[0])}
    above: list[tuple[int, str]] = []
    for (start, level, title), stop in zip(headings, starts[1:]):
        above = [*(each for each in above if each[0] < level), (level, title.casefold())]
        found.setdefault(tuple(title for _, title in above), (start, stop))
    return found


def _add_section(file: Editable, path: tuple[str, ...], lines: list[str]) -> None:
    sections = _sections(file.lines)
    if path in sections:
        start, stop = sections[path]
        present = _items(file.lines[start:stop])
        new = [item for item in _items(lines) if item not in present and not markdown.heading(item)]
    else:
        stop = max(end for other, (_, end) in sections.items() if other[: len(path) - 1] == path[:-1])
        new = _items(lines)
    for item in new:
        ours = file.lines
        while stop and not ours[stop - 1].strip():
            stop -= 1
        tight = not stop or (item.startswith(_BULLETS) and ours[stop - 1].startswith(_BULLETS))
        text = ("" if tight else "\n") + item + ("\n" if "".join(ours[stop : stop + 1]).strip() else "")
        file.replace(stop, stop, text)
        stop += text.count("\n") + 1


def _items(lines: list[str]) -> list[str]:
    """Headings, paragraphs and list items, each with its own lines."""
    items: list[list[str]] = [[]]
    for line, code in zip(lines, markdown.fenced(lines)):
        alone = not code and (not line.strip() or markdown.heading(line))
        if alone or (not code and line.startswith(_BULLETS)):
            items.append([])
        items[-1].append(line)
        if alone:
            items.append([])
    return [text for text in map("\n".join, items) if text.strip()]


def _passages(lines: list[str]) -> set[str]:
    """What is under some heading. A heading with nothing under it is a passage only until a fact is added."""
    shown = masking.mask("\n".join(lines)).split("\n")
    titles = {title for _, _, title in markdown.headings(shown)}
    return {passage.text for passage in splitting.split(shown, "curated")} - titles
