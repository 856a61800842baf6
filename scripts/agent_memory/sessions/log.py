"""The format of a session log. A block is a heading, labelled quotations, a few plain lines, and a closing comment.

All that anyone said or printed is quoted or on one line, so none of it can pass for a part of the format.
"""

from __future__ import annotations

import json
import re
from itertools import takewhile

from .. import markdown
from ..search.document import OUTCOMES, TOOL_CALLS, UNDONE
from ..store import jsonfile
from ..text import digest, one_line
from ..value import replace, value

HEADING = "### "
GROUND_LINE, ABOUT_LINE = "<!-- agent-memory ground ", "<!-- agent-memory block "  # Readers skip these, like a seal.
TOPIC, MESSAGES, TOKENS = "- **Topic:** ", "- **Messages:** ", "- **Est. tokens:** "  # The classic lines of a turn.
PURGED = "changed"  # In place of the hash of a block that has lost something.
NO_TOPIC = "(no topic)"

# The kinds of block, as a heading names them after its time. OUTCOMES is one too: those of a turn, without the turn.
TURN, CHECKPOINT, RESULT, COMPACTION, RESET = "", "Checkpoint", "Result", "Compaction", "Reset"
CUT_OFF, FAILED_RUN = "cut off", "failed"  # A turn's status, unless it was answered.

# The labels of quotations.
USER, ASSISTANT, MID_TURN, PLAN, PROPOSAL = "User", "Assistant", "Mid-turn", "Approved plan", "Proposed plan"
TASK, REPORT = "Task", "Subagent"
RAN, FAILED, TRIED, FAILED_TOOL, OUTPUT, ERROR = "Ran", "Failed", "Tried", "Failed tool", "Output", "Error"
SUMMARY, REMARK = "Summary", "Remark"
SECTIONS = {
    "objective": "Objective",
    "step": "Current Step",
    "decisions": "Key Decisions",
    "next": "Next Action",
    "blockers": "Blockers",
    "results": "Unsurfaced Results",
}
# What a checkpoint holds besides, when it stands for a whole record. By the record's field.
CAPTURED = {
    "objective": "Asked for", "step": "Step", "blockers": "Blocked by", "plan": PLAN, "failure": "Last failure",
    "summary": SUMMARY, "decisions": "Decision", "wishes": "Wish", "edited": "File edited", "read": "File read",
    "outcomes": "Outcome", "todos": "To-do", "results": "Result", "items": "Open item", "earlier_items": "Earlier item",
}  # fmt: skip
AGAIN = ", again"  # Ends the label of what only repeats other blocks. It is not searched.
OF_THE_MODEL, OF_TOOLS = (ASSISTANT, MID_TURN, PLAN, PROPOSAL), (RAN, FAILED, TRIED, FAILED_TOOL, OUTPUT, ERROR)
QUOTED = {USER, TASK, REPORT, REMARK, *OF_THE_MODEL, *OF_TOOLS, *SECTIONS.values(), *CAPTURED.values()}

# What starts each plain line.
EDITED, READ, LEFT_OUT = "edited ", "read ", "left out: "
COMMIT, TESTS, TODO, ACHIEVED = "- commit", "- tests: ", "- to-do ", "- done: "
DECIDED, WISHED, OPENED, FINISHED, DROPPED = "- decided: ", "- wish: ", "- open: ", "- finished: ", "- dropped: "
PURPOSE, CHANGED = "- for: ", "- edit: "
REPEATS = (DECIDED, WISHED, OPENED, FINISHED, DROPPED, PURPOSE, CHANGED)  # Of what was said, so not searched.
_LINES = {TOOL_CALLS: (EDITED, READ, LEFT_OUT), OUTCOMES: (COMMIT, TESTS, TODO, ACHIEVED, *REPEATS)}
_LINE_STARTS = (*_LINES[TOOL_CALLS], *_LINES[OUTCOMES])

TODO_OPEN, TODO_ACTIVE, TODO_DONE, TODO_DROPPED = "open", "active", "done", "dropped"
TODO_FINISHED = "finished"  # Done, and seen open earlier in the same turn.
NEW_LIST = "new list"  # It drops every item that the lines after it do not name again.

_HEADER_FIELDS = ("agent_id:", "chat:", "session:", "host:", "machine:")
_LIKE_A_SPEAKER = r"(?=[\\*> \t]{0,9}(?:user|assistant|human|ai)\**[:：])"
_LONGEST_LABEL = 40
_TOPIC_LENGTH = 120
_HASH_LENGTH = 8


@value
class Part:
    label: str
    text: str
    line: int = 0
    again: bool = False


@value
class Todo:
    """A change to the host's to-do list, as in `#3 (done): Wire refunds`."""

    status: str
    number: str = ""  # Empty where the tool knows its items by their words.
    text: str = ""  # Empty where it names one by its number alone.

    @property
    def line(self) -> str:
        return f"#{self.number} " * bool(self.number) + f"({self.status})" + f": {self.text}" * bool(self.text)


@value
class About:
    """The closing comment: what only the hook could know. It holds no words of anyone's."""

    at: str = ""  # When it began.
    hash: str = ""  # Of the block as it was written.
    # Of a turn.
    marks: list[str] = []  # By which it is known when it is told again. A result's names its subagent.
    from_payload: bool = False  # Then a transcript may give it other marks.
    size: int = 0  # Rises as the turn grows.
    status: str = ""
    aside: bool = False
    guest: bool = False  # Its request was not the owner's.
    used_tools: bool = False
    continues: bool = False  # It is the rest of a turn that began earlier.
    surfaced: list[str] = []  # The subagents whose results it had in view.
    # Of a block that counts for the work state.
    began: str = ""  # When its record did.
    updated: str = ""  # Orders the blocks of a log, wherever the clock has put them.
    after: str = ""  # The log that its session was briefed from.
    holder: str = ""  # The log that set its checkpoint, if another did.
    project: str = ""
    worktree: str = ""
    flags: list[str] = []  # The record's that are true.
    # Of a checkpoint or a reset.
    action: str = ""  # A turn has one only if its outcomes are in a block of their own.
    for_another: bool = False  # Another session made it, to change the checkpoint that it took from this one.
    archives: str = ""  # The log whose record, as it stood before, `history` lists.

    @property
    def is_named(self) -> bool:
        """Whether a transcript's id or time is among its marks."""
        return len(self.marks) > 1 and not self.from_payload


@value
class Block:
    about: About
    kind: str = TURN
    parts: list[Part] = []
    time: str = ""
    undone: bool = False
    topic: str = ""
    users: int = 0
    assistants: int = 0
    tokens: int = 0
    ground: str = ""
    file: str = ""
    first: int = 0  # Line numbers.
    last: int = 0
    topic_line: int = 0
    edited: bool = False  # Set by a reader who has checked its hash.

    def texts(self, *labels: str) -> list[str]:
        return [part.text for part in self.parts if part.label in labels]

    def text(self, *labels: str) -> str:
        return "\n\n".join(self.texts(*labels))

    def paths(self, *labels: str) -> list[str]:
        return [path for line in self.texts(*labels) for path in line.split(", ")]

    @property
    def replies(self) -> list[str]:
        return self.texts(MID_TURN, ASSISTANT)

    @property
    def todos(self) -> list[Todo]:
        found = (re.fullmatch(r"(?:#(\w+) )?\(([a-z ]+)\)(?:: (.*))?", line) for line in self.texts(TODO))
        return [Todo(each[2], each[1] or "", each[3] or "") for each in found if each]

    @property
    def is_a_turn(self) -> bool:
        return self.kind == TURN and bool(self.users or self.assistants or self.topic)


def key_of(file: str) -> str:
    """Of the session whose log it is."""
    return file.rpartition("/")[2].partition(".")[0].partition("_")[0]


def heading_of(block: Block) -> str:
    return " ".join(filter(None, (HEADING + block.time, block.kind, UNDONE * block.undone)))


def render(block: Block) -> str:
    head = heading_of(block)
    if block.kind == TURN or block.topic:
        head += f"\n{TOPIC}{one_line(block.topic, _TOPIC_LENGTH) or NO_TOPIC}"
    if block.kind == TURN:
        head += f"\n{MESSAGES}{block.users} user / {block.assistants} assistant\n{TOKENS}~{block.tokens}"
    pieces = [head, *(quoted(part) for part in block.parts if part.label in QUOTED)]
    for title, starts in _LINES.items():
        if lines := [one_line(part.label + part.text) for part in block.parts if part.label in starts]:
            pieces.append("\n".join([f"#### {title}", *lines]))
    if block.ground:
        pieces.append(f"{GROUND_LINE}{block.ground} -->")
    body = "\n\n".join(pieces)
    about = replace(block.about, hash=_hash(body.split("\n")))
    return f"{body}\n\n{_comment(about)}"


def _comment(about: About) -> str:
    known = json.dumps({name: fact for name, fact in vars(about).items() if fact}, separators=(",", ":"))
    return ABOUT_LINE + known.replace(">", "\\u003e").replace("<", "\\u003c") + " -->"


def _hash(lines: list[str]) -> str:
    """Without the heading, which an undo changes, and the spaces that an editor may take."""
    kept = (line.rstrip() for line in lines[1:] if line.strip() and not line.startswith(ABOUT_LINE))
    return digest(*kept, length=_HASH_LENGTH)


def is_as_written(block: Block, lines: list[str]) -> bool:
    """Whether neither a person nor a purge has changed it. `lines` are those of its file."""
    return block.about.hash == _hash(lines[block.first - 1 : block.last])


def comment_without_marks(block: Block) -> str:
    """For a purge: a short text could be guessed from the hashes of a block that has lost it."""
    return _comment(replace(block.about, hash=PURGED, marks=block.about.marks * (block.kind == RESULT)))


def quoted(part: Part) -> str:
    safe = re.sub(rf"(?im)^{_LIKE_A_SPEAKER}", r"\\", part.text.replace("\r\n", "\n").replace("\r", "\n"))
    return f"> **{part.label}{AGAIN * part.again}:** " + safe.replace("\n", "\n> ")


def unescaped(text: str) -> str:
    return re.sub(rf"(?im)^\\{_LIKE_A_SPEAKER}", "", text) if "\\" in text else text


def opened_by(line: str, above: str) -> Part | None:
    """The quotation that begins on this line, with that line's text."""
    if not line.startswith("> **"):
        return None
    label = line[4:_LONGEST_LABEL].partition(":**")[0]
    again = label.endswith(AGAIN)
    name = label[: -len(AGAIN)] if again else label
    if name not in QUOTED or (above.startswith(">") and name not in (USER, ASSISTANT)):  # Those two are escaped.
        return None
    return Part(name, line[len(f"> **{label}:** ") :], 0, again)


def header_in(lines: list[str]) -> dict[str, str]:
    """A log's front matter, also where a slip in an editor has moved or opened it."""
    above = takewhile(lambda line: not line.startswith("#"), lines)
    return markdown.front_matter(["---", *(line for line in above if line.startswith(_HEADER_FIELDS))])[0]


def blocks(lines: list[str], file: str = "") -> list[Block]:
    """Never fails: a line that is not understood is passed over."""
    found: list[Block] = []
    quotations: list[tuple[Part, list[str]]] = []
    body: list[str] = []
    above = ""
    for number, line in enumerate(lines, 1):
        if line.startswith(HEADING):
            found.append(_opened(line, file, number))
            body = []
        elif found and line.startswith(">"):
            if part := opened_by(line, above):
                part.line, body = number, [part.text]
                found[-1].parts.append(part)
                quotations.append((part, body))
            else:
                body.append(line[2:])
        elif found and line:
            _read_line(found[-1], line, number)
        if found and line:
            found[-1].last = number
        above = line
    for part, body in quotations:
        part.text = unescaped("\n".join(body))
    return found


def _opened(heading: str, file: str, number: int) -> Block:
    time, _, rest = heading[len(HEADING) :].strip().partition(" ")
    kind = rest if rest in (CHECKPOINT, RESULT, COMPACTION, RESET, OUTCOMES) else TURN
    return Block(About(), kind, time=time, undone=UNDONE in rest, file=file, first=number, topic_line=number)


def _read_line(block: Block, line: str, number: int) -> None:
    if line.startswith(TOPIC):
        block.topic, block.topic_line = line[len(TOPIC) :].strip(), number
    elif line.startswith(MESSAGES):
        block.users, block.assistants = _two_numbers(line)
    elif line.startswith(TOKENS):
        block.tokens, _ = _two_numbers(line)
    elif line.startswith(GROUND_LINE):
        block.ground = line[len(GROUND_LINE) :].rpartition(" -->")[0]
    elif line.startswith(ABOUT_LINE):
        block.about = about_in(line)
    elif line.startswith(_LINE_STARTS):
        start = next(filter(line.startswith, _LINE_STARTS))
        block.parts.append(Part(start, line[len(start) :], number))


def _two_numbers(line: str) -> tuple[int, int]:
    numbers = [*map(int, re.findall(r"[0-9]{1,12}", line.replace(",", ""))), 0, 0]
    return numbers[0], numbers[1]


def about_in(line: str) -> About:
    try:
        saved = json.loads(line[len(ABOUT_LINE) :].rpartition(" -->")[0])
    except (ValueError, RecursionError):
        saved = {}
    return jsonfile.filled(About(), saved)
