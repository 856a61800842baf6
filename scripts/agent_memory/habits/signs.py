"""What one turn shows of a habit: a request, a rule, or an error and what made it pass. Pure.

The index keeps these, so that counting them reads no log.
"""

from __future__ import annotations

import re
from collections import Counter

from ..search.document import Document
from ..search.terms import is_unspaced, terms_of_word, words
from ..sessions import log, prompts, retries
from ..sessions.log import Block, Part
from ..text import digest, one_line, sentences
from ..value import value

REQUEST, RULE, ERROR = "request", "rule", "error"
NOT = "never"  # The term of a sentence that forbids, however it does.

_LOG_NAME = r"^([^_.]*(?:_r\d+)?)(_\d+)?"
_TYPED_LENGTH, _TYPED_LINES = 600, 2  # More than that describes a task, or has something pasted in.
_SENTENCE_LENGTH = 200
_PICKED = " → "  # Between the agent's question and the answer that the person picked.
_PATH = r"(?<!\S)\S*/"  # All of it but the file's name.
_GO_AHEAD_WORDS, _ANSWER_WORDS = 3, 6
_WORDS_PER_CHARACTER = 0.75  # In scripts that are written without spaces.

_TRIES = 3  # Commands after a failure, among which its cure must be.
_LINES_AT_EACH_END = 3
_LINE_LENGTH = 200
_SAYS_NOTHING = r"(?i)\bexit(?:ed)?\b.{0,12}\b(?:code|status)\b|tool_use_error|^traceback \(|^wall time"
_ONLY_LOOKS = r"(?:ls|cat|head|tail|sed|nl|rg|grep|find|pwd|which|echo|sleep|git (?:status|diff|log|show))(?: |$)"
# Nobody should be taught the way round a guard, nor to throw work away.
_GUARD = r"(?i)\b(?:hooks?|blocked|not allowed|forbidden|banned|protected|certificate)\b"
_FORCE = (
    r"(?<!\S)(?:sudo|true|git clean|777|-r?f\w?|--(?:force\S*|hard|no-verify|insecure|admin|break-\S+)"
    r"|(?:HUSKY|\w*(?:SKIP|NO_VERIFY|UNAUTHORIZED)\w*)=\S+)(?!\S)"
)


@value
class Sign:
    kind: str
    text: str  # A sentence, or the lines of an error.
    terms: list[str]  # Of an error, the steps and words that were different when it passed.
    opens: bool = False  # A session began with it, so it is likely to be that session's task.
    failed: str = ""  # Commands.
    passed: str = ""
    # Where it was found.
    key: str = ""  # Names it without its words.
    session: str = ""
    host: str = ""
    # Added by whoever reads it from the index.
    file: str = ""
    id: str = ""  # Of its turn.
    day: int = 0


def in_log(document: Document, header: dict[str, str], blocks: list[Block]) -> dict[int, list[list[object]]]:
    """By each turn's first line, its signs as the index keeps them. Only the owner's own turns have any."""
    name, (day, part) = header.get("session", ""), document.file.split("/")[-2:]
    if document.owner.chat or document.scripted:
        return {}
    is_lasting = name.startswith("agent:")  # OpenClaw's name for a conversation lasts through its resets.
    of_log, part_number = re.findall(_LOG_NAME, part)[0]
    session = of_log + day * is_lasting
    may_be_a_guest = is_lasting and (":direct:" in name or ":dm:" in name)  # Only a hook is told who wrote.
    found: dict[int, list[list[object]]] = {}
    count: Counter[str] = Counter()
    opens, said_before = not part_number, ""
    for turn in (block for block in blocks if block.is_a_turn and not block.undone):
        if not (turn.about.guest or (may_be_a_guest and not turn.about.updated)):
            for sign in _in_turn(turn, opens, said_before):
                moment = turn.about.at or turn.time
                count[moment] += 1  # A host may give many turns one time.
                key = digest(of_log, day, part_number, moment, str(count[moment]))
                fields = [sign.kind, sign.text, sign.terms, sign.opens, sign.failed, sign.passed]
                found.setdefault(turn.first, []).append([*fields, key, session, header.get("host", "")])
        opens, said_before = opens and not turn.users, turn.text(log.ASSISTANT)
    return found


def _in_turn(turn: Block, opens: bool, said_before: str) -> list[Sign]:
    """`said_before` is the reply that its request follows."""
    from ..briefing.facts import stated_by_person  # A prompt does without it.

    request = turn.text(log.USER)
    if turn.texts(log.PLAN) or (turn.about.aside and _PICKED in request):  # The host or the agent worded it.
        request = ""
    rules = [Sign(RULE, wish, terms_in(wish)) for wish in stated_by_person(request).wishes]
    asked = requests_in(request, opens, prompts.ends_in_a_question(said_before))
    is_a_rule = {rule.text for rule in rules}.__contains__
    return [
        *(rule for rule in rules if rule.terms),
        *(sign for sign in asked if not is_a_rule(sign.text)),
        *_cures(turn),
    ]


def requests_in(prompt: str, opens: bool, is_an_answer: bool = False) -> list[Sign]:
    """Its sentences. A slash command is a habit that is kept already.

    They need not lead to a tool call, since "answer in Dutch" leads to none.
    """
    lines = [line for line in prompt.split("\n") if line.strip()]
    if len(prompt) > _TYPED_LENGTH or len(lines) > _TYPED_LINES or prompt.startswith("/") or _PICKED in prompt:
        return []
    parts = enumerate(sentences(prompt))
    found = [Sign(REQUEST, one_line(part), terms_in(part), opens and not at) for at, part in parts]
    return [sign for sign in found if len(sign.text) <= _SENTENCE_LENGTH and not _is_a_go_ahead(sign, is_an_answer)]


def terms_in(text: str) -> list[str]:
    """One for each word, so that two mentions of `metadata.json` are not three words in common."""
    found: set[str] = set()
    for word in words(re.sub(_PATH, "", text) if "/" in text else text):
        found.update(terms_of_word(word)[: None if any(map(is_unspaced, word)) else 1])
    return sorted(term for term in found if not term[0].isdigit() and term != NOT) + [NOT] * prompts.forbids(text)


def _is_a_go_ahead(sign: Sign, is_an_answer: bool) -> bool:
    """Where we know the language, its words tell. In any it is short, and most often answers a question."""
    telling = [term for term in sign.terms if not prompts.is_filler(term)]
    is_one_word = len(sign.terms) < 2 and len(words(sign.text)) < _GO_AHEAD_WORDS  # Unlike "be more concise".
    if is_one_word or not telling or prompts.names_no_topic(sign.text):
        return True
    if prompts.has_known_words(sign.text):
        return False
    characters = [char for char in sign.text if is_unspaced(char) and not prompts.is_grammar(char)]
    spaced = [word for word in words(sign.text) if not any(map(is_unspaced, word))]
    return len(spaced) + _WORDS_PER_CHARACTER * len(characters) <= (_ANSWER_WORDS if is_an_answer else _GO_AHEAD_WORDS)


def _cures(turn: Block) -> list[Sign]:
    """One that passed unchanged has no terms. It shows that the error is of the kind that an edit mends."""
    parts = [part for part in turn.parts if part.label in (log.RAN, log.FAILED, log.TRIED, log.FAILED_TOOL, log.ERROR)]
    found = []
    for at, (command, error) in enumerate(zip(parts, parts[1:])):
        if (command.label, error.label) == (log.FAILED, log.ERROR) and not re.search(_GUARD, error.text):
            later = [part for part in parts[at + 1 : at + 1 + 4 * _TRIES] if part.label in (log.RAN, log.FAILED)]
            found += _cure(command.text, error.text, later[:_TRIES])
    return found


def _cure(command: str, error: str, later: list[Part]) -> list[Sign]:
    failed, since = retries.steps_of(command), []
    for part in (part for part in later if part.label == log.RAN):
        steps = retries.steps_of(part.text)
        since += steps
        if not retries.tries_again(failed, steps):
            continue
        new_steps, new_words = retries.changes(failed, since)
        new_steps = [step for step in new_steps if not re.match(_ONLY_LOOKS, step)]
        may_have_failed = "|" in part.text and "|" not in command  # A pipe hides how a command ended.
        if may_have_failed or set(re.findall(_FORCE, " ".join(since))) - set(re.findall(_FORCE, command)):
            return []
        passed = " && ".join(
            dict.fromkeys([*new_steps, *(step for step in steps if retries.tries_again(failed, [step]))])
        )
        changed = [change[:_LINE_LENGTH] for change in new_steps + new_words]
        failed_as, passed_as = one_line(command, _LINE_LENGTH), one_line(passed, _LINE_LENGTH)
        return [Sign(ERROR, "\n".join(_lines_of(error)), changed, failed=failed_as, passed=passed_as)]
    return []


def _lines_of(error: str) -> list[str]:
    lines = [one_line(line, _LINE_LENGTH) for line in error.split("\n") if not re.search(_SAYS_NOTHING, line)]
    telling = [line for line in lines if len(words(as_it_recurs(line))) >= 2]
    return list(dict.fromkeys(telling[:_LINES_AT_EACH_END] + telling[-_LINES_AT_EACH_END:]))


def as_it_recurs(line: str) -> str:
    """An error's line, less its paths and numbers."""
    return " ".join(word for word in re.sub(r"\d+", "", line).split() if "/" not in word and "\\" not in word)
