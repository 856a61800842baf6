"""MEMORY.md: facts under section headings. Only the named section is ever touched."""

from __future__ import annotations

import re

from .. import clock, markdown
from ..errors import Failure
from ..store import jsonfile
from ..store.editing import Editable
from ..store.layout import CLASSIC_SECTIONS, Store

REPLACED = "replaced.jsonl"
_NEW_FILE = "\n\n## ".join(("# Long-term Memory", *CLASSIC_SECTIONS))
_NEW_GLOBAL_FILE = "# Global Memory"  # Every session pays for it, so it has no empty sections.
_BULLETS = ("- ", "* ")
_SECTION_LEVEL = 2
_MARKER = r"^\s*(?:(?:[-*+•]|\d{1,3}[.)])\s+)?"
_ITEM = re.compile(r"(?:[-*+]|\d{1,3}[.)])[ \t]")


def remember(store: Store, section: str, text: str, replace: bool) -> tuple[int, bool, str]:
    """The fact's line number, whether anything changed, and the text that went."""
    file = Editable(store.path(store.curated_file()))
    start = _find_or_add(file, section, _NEW_GLOBAL_FILE if store.is_users else _NEW_FILE, replace)
    before = file.lines
    line, old = _replace_section(store, file, start, section, text) if replace else (_add_item(file, start, text), "")
    if changed := file.lines != before:
        file.save()
    return line, changed, old


def correct(store: Store, first: int, last: int, old: str, text: str) -> int:
    """Put the text in the place of the fact on those lines. Returns its line number."""
    file = Editable(store.path(store.curated_file()))
    lines, old_lines = file.lines, old.split("\n")
    was = "\n".join(lines[first - 1 : last])
    marker = re.findall(_MARKER, was)[0]
    before, found, _ = lines[first - 1].partition(old_lines[0])
    before = before if found else marker  # It has a secret, which is masked in `old`.
    _, found, after = lines[last - 1].rpartition(old_lines[-1])
    after = after if found else ""
    jsonfile.append_records(store.path(REPLACED), [{"at": clock.stamp(), "section": "", "text": was}])
    # `remember` has added it to this section already, if that is how its writer learnt of the old fact.
    start, _ = markdown.section_around(lines, first - 1)
    size = text.count("\n") + 1
    if twins := [at for at in _places_of(text, lines, start) if at >= last or at + size < first]:
        file.replace(twins[0], twins[0] + size, None)
        first, last = (first - size, last - size) if twins[0] < first else (first, last)
    kept = "" if before == marker and _needs_no_bullet(text) else before
    file.replace(first - 1, last, markdown.inert(kept + text) + after)
    file.save()
    return first


def _find_or_add(file: Editable, section: str, new_file: str, replace: bool) -> int:
    """The index of the section's heading."""
    if not "".join(file.lines).strip():
        file.append(new_file)
    start = _find(file.lines, section, replace)
    if start is not None:
        return start
    lead = "\n" if file.lines[-1].strip() else ""
    file.append(f"{lead}## {section}")
    return len(file.lines) - 1


def _replace_section(store: Store, file: Editable, start: int, section: str, text: str) -> tuple[int, str]:
    lines = file.lines
    _, stop = markdown.section_around(lines, start)
    stop = _before_blank_lines(lines, min([stop, *_underlined_after(lines, start)]))
    following = _headings_after(lines, start)
    holds_every_heading = following and following[0] < stop and following[-1] <= stop
    if lines[start].startswith("# ") and holds_every_heading:
        raise Failure(f"{section} is the title of the whole file; name one of its sections")
    line = start + 3  # Counted from 1, below the heading and a blank line.
    old = "\n".join(lines[start + 1 : stop]).strip()
    new = markdown.inert(text)
    if old == new:
        return line, ""
    if old:
        record = {"at": clock.stamp(), "section": section, "text": old}
        jsonfile.append_records(store.path(REPLACED), [record])
    file.replace(start + 1, stop, "\n" + new + _gap_before(lines, stop))
    return line, old


def _add_item(file: Editable, start: int, text: str) -> int:
    """Above any subsection, unless the section has all of it already."""
    lines = file.lines
    if present := _places_of(text, lines, start):
        return present[0] + 1
    stop = _before_blank_lines(lines, _end_of_own_lines(lines, start))
    last_block = "\n".join(lines[start:stop]).rpartition("\n\n")[2].split("\n")
    item = _as_item(text)
    lead = "" if _ITEM.match(item) and any(map(_ITEM.match, last_block)) else "\n"
    file.replace(stop, stop, lead + item + _gap_before(lines, stop))
    return stop + 1 + len(lead)


def _places_of(text: str, lines: list[str], start: int) -> list[int]:
    """Where a section has the text as a fact by itself, and not as some lines of a longer one."""
    stop, code, size = _end_of_own_lines(lines, start), markdown.fenced(lines), text.count("\n") + 1
    wanted = _plain(_as_item(text).split("\n"))

    def is_between_facts(at: int) -> bool:
        if at in (start + 1, stop):
            return True
        apart = not (lines[at - 1].strip() and lines[at].strip()) or bool(_ITEM.match(lines[at]))
        return apart and not (code[at - 1] and code[at]) and not lines[at].startswith((" ", "\t"))

    whole = (at for at in range(start + 1, stop - size + 1) if is_between_facts(at) and is_between_facts(at + size))
    return [at for at in whole if _plain(lines[at : at + size]) == wanted]


def _end_of_own_lines(lines: list[str], start: int) -> int:
    return min([len(lines), *_headings_after(lines, start), *_underlined_after(lines, start)])


def _underlined_after(lines: list[str], start: int) -> list[int]:
    """Headings in Markdown's other style, which are not named but do end a section."""
    code = markdown.fenced(lines)
    titles = (at for at in range(start + 2, len(lines) - 1) if lines[at][:1].isalnum() and not lines[at - 1].strip())
    return [at for at in titles if re.fullmatch(r"(?:-{2,}|={2,})\s*", lines[at + 1]) and not code[at]]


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


def _find(lines: list[str], section: str, replace: bool) -> int | None:
    """An exact title beats one in another case, and a section beats a subsection or the file's title."""
    wanted = section.casefold()
    named = [
        (title != section, level != _SECTION_LEVEL, number)
        for number, level, title in markdown.headings(lines)
        if title.casefold() == wanted
    ]
    if not named:
        return None
    rank = min(named)[:2]
    best = [number for *ranked, number in named if tuple(ranked) == rank]
    _, is_a_subsection = rank
    if len(best) > 1 and (replace or is_a_subsection):
        places = " and ".join(str(number + 1) for number in best)
        raise Failure(f"MEMORY.md has a heading {section} on lines {places}; rename one, or name the section above it")
    return best[0]


def _plain(lines: list[str]) -> str:
    """Only a sentence's capital and full stop do not count: -v is not -V, and C++ is not C#."""
    text = "\n".join(" ".join(line.split()) for line in lines)
    text = text[len("- ") :] if text.startswith(_BULLETS) else text
    text = text[0].lower() + text[1:] if text[1:2].islower() else text
    return re.sub(r"(?<=\w)[.。]$", "", text)


def _as_item(text: str) -> str:
    return markdown.inert(text if _needs_no_bullet(text) else f"- {text}")


def _needs_no_bullet(text: str) -> bool:
    return bool(_ITEM.match(text) or markdown.fence_opened_by(text.partition("\n")[0]))
