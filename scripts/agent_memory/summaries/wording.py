"""What is worth a line in a summary, what a heading says of its lines, and which request can name some work."""

from __future__ import annotations

import re

from ..briefing import statements
from ..search.terms import is_unspaced, terms, words
from ..sessions import prompts
from ..text import sentences

DONE, DECIDED, OPEN = "done", "decided", "open"
_KINDS = {
    DONE: "done completed finished shipped accomplished accomplishments wins 完成 已完成 今日完成 сделано",
    DECIDED: "decision decisions decided agreed 决定 决策 结论 решения",
    OPEN: "todo todos do next tomorrow remaining pending open loops outstanding follow followups blockers action "
    "待办 待办事项 下一步 明天 明日计划 未完成 завтра",
}
# A heading of these words alone sorts lines, and names no piece of work.
_SORTING = frozenset(
    """a actions activities activity afternoon am and at context daily day details end evening events for highlights
    items journal key late later log made memory midday misc morning night note notes of other overview pm questions
    session sessions standup standups status steps still summary tasks the things to today up updates update ups utc
    what happened work working monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun
    january february march april may june july august september october november december jan feb mar apr jun jul aug
    sep oct nov dec st nd rd th 年 月 日 今天 今日 日志 笔记 记录 总结 其他 上午 下午 晚上 заметки итоги""".split()
)
_ROUTINE = r"heartbeat|cron\b|health.?check|routine|autosave|心跳|巡检|例行"
_ROUTINE_HEADING = r"(?i)\W*(?:\w+ )?(?:heartbeats?|cron|health.?checks?|routine checks?|心跳|巡检|例行)(?:\W|检查|$)"
_ALL_IS_WELL = (
    r"(?i)\bnothing\b|\bno (?:new|changes?|issues?|action|alerts?|unread|urgent|errors?)\b|\ball (?:clear|good|quiet)\b"
    r"|\b(?:ok|none|normal|healthy|green|quiet)\b|\b0 \w|正常|无|没有新|\bнет\b|без изменений"
)
_NOTHING_HAPPENED = (
    r"(?i)HEARTBEAT_OK|NO_REPLY|nothing (?:new|urgent|to report|needs attention)|\bno new (?:e?mails?|messages)"
    r"|no action needed|\ball (?:clear|quiet)\b|一切正常|无异常"
)
_CHECKS = frozenset("all build check ci fmt format full lint linter linting pass passes suite typecheck unit".split())
_SHIPPED = (
    r"(?i)\b(?:shipped|deployed|merged|released|published|submitted|fixed|finished|completed)\b"
    r"|✅|已完成|已上线|已修复|已提交"
)
_SHORT = 80  # Characters.
_WORDS_OF_A_STATEMENT = 3
_SUBJECT_WORDS = 2

# Stems of how software is worked on. "Respond to the PR feedback" could be said of any work.
_PROCESS = frozenset(
    terms(
        """address agent batch branch change changelog checkout ci code comment commit conflict context detailed draft
        fail failure feedback finding functionality git implementation latest lint local look main master merge new
        origin parent plan pr pull push rebase request respond review stash subagent switch task test work"""
    )
)
_PASTED = r"^(?:```|[^\w`\"'“(@]|\w+: .*: )|[{};]$|:=|=>| = |:\d+:|^[A-Z]{4,}\b|\w\(\)"
_GOING_ON = frozenset(
    """yes yeah yep no nope ok okay and also but so or then now great nice good cool thanks hmmm hmm hm wait sorry right
    sure actually again still instead while before""".split()
)
_POINTERS = frozenset("it this that these those them they there here also both again above option same one".split())
_OPENING = 80  # Characters.
_READ = 2000
_TERMS_OF_AN_ORDER, _TERMS_OF_A_QUESTION = 2, 4
_SHOWN = 160  # Characters of a topic that a reader is sure to see.
_SHARED = 0.25
_WORDS_OF_A_TITLE = 12
_WORDS_IN_PROSE = 0.6  # Of all that stands between spaces.


def size(text: str) -> float:
    """In words. Two characters count as one where words are not spaced."""
    unspaced = 0 if text.isascii() else sum(map(is_unspaced, text))
    return sum(any(char.isalnum() and not is_unspaced(char) for char in word) for word in text.split()) + unspaced / 2


def is_a_lead_in(text: str) -> bool:
    in_bold = text.startswith("**") and text.endswith("**") and text.count("**") == 2
    return (in_bold and size(text) <= _WORDS_OF_A_STATEMENT) or text.rstrip("* ").endswith((":", "："))


def says_something(text: str) -> bool:
    """Unlike a label, or a field such as "Status: fine"."""
    label, colon, rest = text.replace("：", ": ").partition(": ")
    said = rest if colon and size(label) <= _WORDS_OF_A_STATEMENT else text
    return size(said) >= _WORDS_OF_A_STATEMENT or (said is rest and tells_of_shipping(said))


def says_nothing(text: str) -> bool:
    return _letters(text) in ([], ["none"], ["nothing"], ["n", "a"], ["无"]) or prompts.is_bare_acknowledgement(text)


def _letters(heading: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", heading.lower())


def kind_of(heading: str) -> str:
    """Whether a heading or label calls its lines done, decided or open; empty if not."""
    said = set(_letters(heading)) - _SORTING
    return next((kind for kind, labels in _KINDS.items() if said and said <= set(labels.split())), "")


def names_work(heading: str) -> bool:
    return not (_SORTING.issuperset(_letters(heading)) or kind_of(heading))


def without_time(line: str) -> str:
    return re.sub(r"^\[?\d\d?:\d\d]?(?: [—–-]|:)? +", "", line)


def without_decoration(heading: str) -> str:
    """Without emoji, and the date or time at either end."""
    moment = r"(?:\d{4}-\d\d-\d\d|~?\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm]| [A-Z]{2,3}[TC]\b)?)"
    bare = re.sub(rf"^(?:[^\w`\"“#@/.]|\ufe0f|{moment})+", "", heading)
    return re.sub(rf"(?:[ (（—–-]+{moment}[)）]?){{1,3}}$", "", bare).strip(" :：")


def is_routine_heading(heading: str) -> bool:
    """Such as "Heartbeat 07:05", and unlike "Heartbeat timeout bug"."""
    bare = without_decoration(heading)
    found = re.match(_ROUTINE_HEADING, bare)
    return bool(found) and (
        "cron:" in bare.lower() or not names_work(re.sub(_ROUTINE + "|checks?|检查|run", " ", bare.lower()))
    )


def is_routine(text: str) -> bool:
    """A check that found nothing."""
    if re.search(_ROUTINE, text.lower()):
        found_nothing = re.search(f"{_ALL_IS_WELL}|_OK|autosave", text)
    else:
        found_nothing = re.search(_NOTHING_HAPPENED, text) if len(text) <= _SHORT else None
    return bool(found_nothing) and not re.search(_SHIPPED, text.replace("✅", ""))


def is_a_chore(todo: str) -> bool:
    """Such as "Run lint and tests", which ends any piece of work."""
    own = [word for word in prompts.telling_words(todo) if word.lower() not in _CHECKS | {"verify", "final"}]
    return len(own) < (_SUBJECT_WORDS if _CHECKS.intersection(words(todo.lower())) else 1)


def tells_of_shipping(text: str) -> bool:
    return bool(re.search(_SHIPPED, text)) and not statements.has_doubt(text)


def subject_terms(text: str) -> set[str]:
    return set(terms(" ".join(prompts.telling_words(text)))) - _PROCESS


def opening_prose(request: str) -> str:
    """As one line, up to the code or log that was pasted in, or to the end of a paragraph that has a subject."""
    first, *others = (line.strip("#>*- \t") for line in request.strip()[:_READ].split("\n"))
    if re.search(_PASTED, first) and not (first.startswith("/") or (first[0].isalpha() and _is_prose(first))):
        return ""
    for line in others:
        if re.search(_PASTED, line) or not _is_prose(line):
            break
        if not line and len(subject_terms(first)) >= _TERMS_OF_AN_ORDER and not first.endswith((":", "：")):
            break
        first = f"{first} {line}".strip()
    return first


def _is_prose(line: str) -> bool:
    parts = [part.strip(",.:;?!()\"'") for part in line.split()]
    return sum(part.isalpha() or any(map(is_unspaced, part)) for part in parts) >= _WORDS_IN_PROSE * len(parts)


def without_run_up(request: str) -> str:
    """From its first sentence that has a subject: not "Can you look at this?"."""
    first = next((part for part in sentences(request[:_READ]) if subject_terms(part)), "")
    return request[request.index(first) :]


def stands_alone(request: str, opens_session: bool) -> bool:
    said = re.findall(r"[^\W\d_]+", request[:_OPENING].lower())
    if not said or said[0] in _GOING_ON or request[0].isdigit() or " → " in request:  # It answers something.
        return False
    subject, points_back = subject_terms(request), not _POINTERS.isdisjoint(said)
    if points_back or request.endswith("?") or request.startswith("/"):
        return len(subject) >= _TERMS_OF_A_QUESTION and (opens_session or not points_back)
    short_order = opens_session and prompts.has_subject(request, first=True) and not prompts.has_subject(request)
    return len(subject) >= (1 if short_order else _TERMS_OF_AN_ORDER) and (opens_session or request[0].isalpha())


def bears_on(request: str, outcome: set[str]) -> bool:
    """Whether a fair part of its subject comes back in what the session left: commits, to-dos and file names."""
    subject = subject_terms(request[:_SHOWN])
    return len(subject & outcome) >= max(_TERMS_OF_AN_ORDER, len(subject) * _SHARED)


def is_a_title(request: str) -> bool:
    return len(request.split()) <= _WORDS_OF_A_TITLE and not request.endswith("?")


def names_a_change(commit_subject: str) -> bool:
    """Unlike "init", a merge, or "fix: address review feedback"."""
    own = re.sub(r"^\w+(?:\([^()]*\))?!?: ", "", commit_subject)
    return not own.startswith("Merge ") and len(own.split()) + (not own.isascii()) > 1 and bool(subject_terms(own))


def wants_to_know(request: str) -> bool:
    """Unlike "can you…?", which asks for a change."""
    return request.endswith("?") and not re.search(r"(?i)\b(?:can|could|please|should|let's)\b", request)
