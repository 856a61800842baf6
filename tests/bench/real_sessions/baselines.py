"""What the product's block is measured against. Each gets the steps before a cut, and a budget in characters."""

from .content import FILE, SCANNED_CHARS, files_edited, files_used, open_todos, prose, terms
from .steps import CWD

BULLET = "\n- "

# The plain design. A SHARE multiplies the budget and a PART divides it.
REQUESTS_SHARE = 0.4
TODOS_SHARE = 0.15
FAILURE_SHARE = 0.15
NEWEST_REQUEST_PART, OLDER_REQUEST_PART = 5, 9
NEWEST_REPLY_PART, OLDER_REPLY_PART = 3, 6
MOST_REPLIES = 25
TODO_CHARS = 120
FAILED_CALL_CHARS = 80
FAILED_OUTPUT_CHARS = 180
RECENT_ACTS = 6  # Calls and results. An older failure is left out.
BUDGET_PER_FILE = 300
PATH_CHARS = 36  # A real design would give folders too, so each name is charged this many.


def newest(items):
    """Newest first, without repeats."""
    return list(dict.fromkeys(reversed(list(items))))


def clip(text, most):
    """Keeps two thirds from the start and one from the end."""
    text = " ".join(text.replace(f"{CWD}/", "").split())
    if len(text) <= most:
        return text
    return f"{text[: most * 2 // 3]} … {text[-(most // 3) :]}"


def requests(past):
    return newest(step.typed for step in past if step.typed)


def tail(past, budget):
    """The end of the conversation."""
    return "\n".join(prose(step) for step in past if step.kind in ("prompt", "say"))[-budget:]


def prompts_only(past, budget):
    """The newest prompts, none taking more than a third."""
    return "\n".join(clip(text, budget // 3) for text in requests(past))[:budget]


def path_dump(past, budget):
    """Every file name seen."""
    return " ".join(newest(name for step in past for name in FILE.findall(step.text[:SCANNED_CHARS])))[:budget]


def term_dump(past, budget):
    """A quarter for the files used, and the rest for every term said."""
    names = " ".join(newest(files_used(past)))[: budget // 4]
    said = " ".join(newest(term for step in past for term in sorted(terms(prose(step)))))
    return f"{names} {said}"[:budget]


def prompts_and_paths(past, budget):
    """Up to half for file names, and the rest for prompts."""
    paths = path_dump(past, budget // 2)
    return f"{prompts_only(past, budget - len(paths) - 1)}\n{paths}"


def section(title, items, room):
    """A list of the items that fit, or nothing."""
    text = title
    for item in items:
        if len(text) + len(BULLET) + len(item) <= room:
            text += BULLET + item
    return "" if text == title else f"{text}\n"


def clip_all(texts, first_most, later_most):
    return [clip(text, later_most if place else first_most) for place, text in enumerate(texts)]


def last_failure(past):
    """A list of at most one."""
    acts = [step for step in past if step.kind in ("call", "result")][-RECENT_ACTS:]
    failures = [
        f"{clip(call.text, FAILED_CALL_CHARS)} -> {clip(result.text, FAILED_OUTPUT_CHARS)}"
        for call, result in zip(acts, acts[1:])
        if call.kind == "call" and result.failed
    ]
    return failures[-1:]


def file_line(title, names, budget):
    if not names:
        return ""
    shown = names[: budget // BUDGET_PER_FILE]
    return f"{title}: {', '.join(shown).ljust(len(shown) * PATH_CHARS)}\n"


def plain(past, budget):
    """A design with no wording cues: only who said what, and what the tools did."""
    asked = clip_all(requests(past), budget // NEWEST_REQUEST_PART, budget // OLDER_REQUEST_PART)
    todos = [clip(todo, TODO_CHARS) for todo in open_todos(past)]
    edited = newest(files_edited(past))
    read = [name for name in newest(files_used(past)) if name not in edited]
    replies = newest(step.text for step in past if step.kind == "say")[:MOST_REPLIES]
    said = clip_all(replies, budget // NEWEST_REPLY_PART, budget // OLDER_REPLY_PART)

    text = section("The user asked, newest first:", asked, budget * REQUESTS_SHARE)
    text += section("Open to-dos:", todos, budget * TODOS_SHARE)
    text += section("Last failure:", last_failure(past), budget * FAILURE_SHARE)
    text += file_line("Edited", edited, budget)
    text += file_line("Read", read, budget)
    return text + section("You said, newest first:", said, budget - len(text))


BASELINES = {
    "tail": tail,
    "prompts": prompts_only,
    "path dump": path_dump,
    "term dump": term_dump,
    "prompts + paths": prompts_and_paths,
    "plain": plain,
}
