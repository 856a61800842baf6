"""The commands that search, and show what was found."""

from __future__ import annotations

import re
from datetime import date

from .. import clock
from ..cli.commands import Arguments, Reply, UsageError, command
from ..errors import Failure
from ..recall import block
from ..recall.ground import stale_mark
from ..store.context import Context
from ..store.layout import is_global
from ..text import one_line
from ..value import TYPE_CHECKING, replace
from . import printing
from .document import PARTIES, RECORD_ROLES
from .printing import as_json, summary_of

if TYPE_CHECKING:
    from ..briefing.searching import Kinds
    from .find import Filters
    from .results import Results


_KINDS = "state|archive|session|daily|weekly|entry|note"
_LITERAL_TOP = 50
_RECALL_TOP = 10
_FILTERS = ("since", "until", "file", "tag", "kind", "by", "in")
_MOST_UNMATCHED, _WORD_WIDTH = 10, 40
_MOST_SHOWN = 20
_TEXT_WIDTH = 200  # Of a passage, on its line in `recall`.


def _hits(context: Context, given: Arguments, top: int) -> Results:
    from .dates import typed_days
    from .find import Filters

    filters = Filters(tags=given.all("tag"), kinds=given.all("kind"), shared=not given.has("no-shared"))
    for end, bound in enumerate(("since", "until")):
        if given.has(bound):
            setattr(filters, bound, typed_days(given.text(bound), clock.today())[end])
    filters.speakers = tuple(speaker for party in given.all("by") for speaker in PARTIES[party])
    filters.newest = given.text("sort") == "new"
    if given.has("in"):
        from .outline import keys_for

        filters.sessions = [key for name in given.all("in") for key in keys_for(context, name)]
    text = " ".join(given.words)
    if given.has("file"):
        from .results import about_file

        filters = about_file(context, filters, given.text("file"), whole_turns=bool(text.strip() or filters.speakers))
    if given.has("since") or given.has("until"):
        from . import precedence

        filters = precedence.within_days(context, filters)
    if set(filters.kinds).isdisjoint(RECORD_ROLES):
        found = _found(context, given, text, filters, top)
        kinds = _kinds(context, []) if any(hit.document.role == "archive" for hit in found.hits) else None
    else:
        kinds = _kinds(context, filters.kinds)
        found = _found(context, given, text, kinds.filtered(filters), top)
    return replace(found, hits=list(map(kinds.named, found.hits))) if kinds else found


def _kinds(context: Context, wanted: list[str]) -> Kinds:
    from ..briefing.searching import Kinds  # Most searches never read the work state.

    return Kinds(context, wanted)


def _found(context: Context, given: Arguments, text: str, filters: Filters, top: int) -> Results:
    from . import results

    most = _most(given, top)
    if _is_exact(given):
        from .literal import search_literal

        return results.Results(search_literal(context, text, filters, most, given.has("regex")))
    return (
        results.newest(context, filters, most) if _is_a_listing(given) else results.search(context, text, filters, most)
    )


def _most(given: Arguments, top: int) -> int:
    return given.number("top", _LITERAL_TOP if _is_exact(given) else max(top, _RECALL_TOP * _is_a_listing(given)))


def _is_a_listing(given: Arguments) -> bool:
    return not "".join(given.words).strip() and any(map(given.has, _FILTERS))


def _is_exact(given: Arguments) -> bool:
    return given.has("literal") or given.has("regex")


@command(
    "search",
    f"[QUERY...] [--top N] [--since DATE] [--until DATE] [--file PATH] [--tag TAG] [--kind {_KINDS}] "
    f"[--by {'|'.join(PARTIES)}] [--in SESSION] [--sort best|new] "
    "[--shared] [--no-shared] [--literal] [--regex] [--explain] [--all-projects]",
    "Search notes and past sessions for the passages that answer.\n"
    "With no QUERY, it lists the latest that pass the filters. --file keeps what is about that file.\n"
    "--by keeps what that party wrote; commands, output and errors are the tool's.\n"
    "--in keeps one session, named by its id or by that of any of its turns.\n"
    "--sort new lists the good matches newest first. --explain shows how each hit was scored.\n"
    "--literal finds exact text and --regex a Python pattern, both ignoring case.\n"
    "--no-shared leaves out what other agents shared. --all-projects searches every project's store.",
    '"staging port" --since 2026-03-01 --by user',
)
def search(context: Context, given: Arguments, default_top: int = 0) -> Reply:
    if not given.words and (_is_exact(given) or not any(map(given.has, _FILTERS))):
        raise UsageError("QUERY is missing; give a query, or a filter such as --since or --file")
    top = context.settings.chosen("topN") or default_top or context.settings.number("topN")
    everywhere, explain = given.has("all-projects"), given.has("explain")
    most = _most(given, top)
    folders: dict[str, str] = {}
    if everywhere:
        from . import projects

        found, folders = projects.search(context, lambda project: _hits(project, given, top))
        if given.text("sort") == "new" or _is_a_listing(given):
            found.hits.sort(key=lambda hit: hit.when, reverse=True)
        del found.hits[most:]
    else:
        found = _hits(context, given, top)
    missing = _no_match_for(found.unmatched)
    room = printing.room_for(given.number("top", top)) - len(missing) - 1
    text, quotes = printing.as_list(found.hits, room, explain, folders)
    data = [{**as_json(hit, explain), **printing.turn_as_json(hit, quotes)} for hit in found.hits]
    for hit, fields in zip(found.hits, data):
        fields.update({"unmatched": found.unmatched} if missing else {})
        fields.update({"project": folders[hit.document.file] or None} if everywhere else {})
    if found.hits:
        cut = [f"These are the first {most:,} places; --top gives more."] * (_is_exact(given) and len(data) == most)
        return Reply(data, text, "\n".join(filter(None, [missing, *cut])))
    return Reply(data, "", "No match in any project." if everywhere else _no_match(context))


def _no_match_for(words: list[str]) -> str:
    named = ", ".join(one_line(word, _WORD_WIDTH) for word in words[:_MOST_UNMATCHED])
    more = f", and {len(words) - _MOST_UNMATCHED:,} more" if words[_MOST_UNMATCHED:] else ""
    return f"No match for: {named}{more}." if words else ""


def _no_match(context: Context) -> str:
    if context.store.exists():
        return "No match."
    return f"No match: there is no store yet at {context.store.root}. `search --all-projects` looks in the others."


@command("recall", "TOPIC... [--top N]", "List the ten best notes on a topic, a line each.", "ledger backfill")
def recall(context: Context, given: Arguments) -> Reply:
    hits = _hits(context, given, _RECALL_TOP).hits
    lines = []
    for hit in hits:
        title = f"{summary_of(hit)}: " if hit.document.id and hit.passage.heading else ""
        source = f"{hit.document.file}:{hit.passage.line}, id {hit.id}" + ", global" * is_global(hit.document.file)
        source += f", {stale_mark(hit.stale)}" if hit.stale else ""
        text = one_line(hit.passage.text, _TEXT_WIDTH)
        lines.append(block.inline(f"[{date.fromordinal(hit.day)}] {title}{text} ({source})"))
    return Reply([as_json(hit) for hit in hits], "\n".join(lines), "" if hits else _no_match(context))


@command(
    "show",
    "ID|FILE:LINE|SESSION...",
    "Print whole entries, sections or turns, or a session's outline.\n"
    "A long turn is printed around the hit, and FILE:FIRST-LAST prints the lines that were left out.\n"
    "SESSION is the host's id for it, or the name of its log.",
    "3a6fd4b3 2026-03-02.md:12",
)
def show(context: Context, given: Arguments) -> Reply:
    references = list(dict.fromkeys(each for word in given.words for each in _references_in(word)))
    if len(references) > _MOST_SHOWN:
        raise Failure(f"that is {len(references):,} ids; show at most {_MOST_SHOWN} at once")
    if len(references) == 1:
        return _shown(context, references[0], is_one_of_several=False)
    replies, problems = [], []
    for reference in references:
        try:
            replies.append(_shown(context, reference, is_one_of_several=True))
        except Failure as error:
            problems.append(str(error))
    if not replies:
        raise Failure(problems[0])
    aside = "\n".join(f"Not shown: {block.inline(why)}" for why in problems)
    text = "\n\n".join(reply.text for reply in replies)
    return Reply([reply.data for reply in replies], text, aside, code=int(bool(problems)))


def _references_in(word: str) -> list[str]:
    """A tool gives several as one text. A file's name may have spaces too, so each must look like a reference."""
    several = word.replace(",", " ").split()
    are_ids = all(re.fullmatch(r"[\w\[\]-]+", each) for each in several)
    are_places = all(re.fullmatch(r"\[?[0-9a-fA-F]{6,}\]?|.+:[\d-]+", each) for each in several)
    return several if several and (are_ids or are_places) else [word]


def _shown(context: Context, reference: str, is_one_of_several: bool) -> Reply:
    from .lookup import Unknown, bare

    try:
        return _shown_in(context, reference, is_one_of_several)
    except Unknown:
        from . import projects

        names_place = is_one_of_several or bare(reference).isalnum()  # An id does not tell that it is from elsewhere.
        if reply := projects.elsewhere(
            context, bare(reference), lambda other: _shown_in(other, reference, names_place)
        ):
            return reply
        raise


def _shown_in(context: Context, reference: str, names_place: bool) -> Reply:
    from . import outline, showing

    try:
        shown = showing.show(context, reference)
    except Failure:
        if not (session := outline.of(context, reference)):
            raise
        return Reply(outline.as_json(session), outline.render(session))
    document = shown.item.document
    data: dict[str, object] = {"id": shown.item.id, "file": shown.file, "line": shown.line, "text": shown.text}
    data.update({"global": is_global(document.file), "date": str(document.date), "kind": document.kind})
    data.update(supersedes=document.supersedes, superseded_by=shown.superseded_by or None)
    place = block.inline(f"{shown.file}:{shown.line}  {document.date}")
    head, foot = [place] * names_place, [f"(Superseded by {shown.superseded_by}.)"] * bool(shown.superseded_by)
    if shown.neighbours:
        head = [f"{place}  session {block.inline(document.session)}"]
        data.update({side: turn and turn.id for side, turn in shown.neighbours.items()}, session=document.session)
        foot += [f"{side.title()}: {turn.line}" for side, turn in shown.neighbours.items() if turn]
    return Reply(data, "\n".join([*head, shown.excerpt or shown.text, *[""] * bool(foot), *foot]))
