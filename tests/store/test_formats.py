"""The parsers: examples, and properties over any text."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_memory import clock, markdown, text
from agent_memory.briefing.record import Item, Message, Record, as_parts, from_parts
from agent_memory.sessions import log
from agent_memory.sessions.log import ASSISTANT, USER, About, Block, Part
from agent_memory.store.scope import Scope
from agent_memory.text import estimate_tokens, one_line

PIECES = [
    "---",
    "```",
    "~~~",
    "# ",
    "## Objective",
    "## Blockers",
    "## Plan",
    "> **User:** ",
    "Assistant: ",
    "- ",
    "\\",
    "\n",
    "a: b",
    "**Output:** ",
    "### 09:15",
]
AWKWARD = st.lists(st.sampled_from([*PIECES, "x", " ", "#tag", "<!-- agent-memory", "中文", '"', "'"])).map("".join)


@given(st.text(min_size=1) | AWKWARD.filter(bool))
def test_a_front_matter_value_cannot_forge_a_field(text):
    lines = (markdown.render_front_matter({"chat": text, "p": "P1"}) + "body").split("\n")
    assert markdown.front_matter(lines) == ({"chat": text, "p": "P1"}, 4)


@given(AWKWARD)
def test_escaped_text_has_no_heading_and_comes_back(text):
    escaped = markdown.escape(text)
    assert markdown.headings(escaped.split("\n")) == [] and markdown.unescape(escaped) == text


TEXT = AWKWARD.map(lambda text: f"a{text}z")
LINE = TEXT.map(one_line)


@given(TEXT, TEXT, LINE, st.booleans())
def test_a_record_survives_any_text(first, second, line, checkpointed):
    written = Record(
        Scope(),
        checkpoint=dict.fromkeys(("objective", "next", "results"), second) if checkpointed else {},
        objective=first,
        messages=[Message(USER, first), Message(ASSISTANT, second), Message(ASSISTANT, first)],
        plan=first,
        failure=second,
        todos={"1": line},
        items=[Item(f"{line}!", 1)],
        decisions=[line],
        edited=[line],
    )
    (block,) = log.blocks(log.render(Block(About(), log.CHECKPOINT, as_parts(written), "09:15")).split("\n"))
    assert from_parts(Record(Scope()), block) == written


@given(st.lists(st.tuples(st.sampled_from([USER, *log.OF_THE_MODEL, log.REPORT, *log.OF_TOOLS]), TEXT)), LINE)
def test_no_text_can_forge_a_part_of_a_block(said, line):
    parts = [*(Part(*each) for each in said), Part(log.EDITED, line)]
    lines = log.render(Block(About(worktree=line), parts=parts, time="09:15", topic=line)).split("\n")
    (block,) = log.blocks(lines)
    assert [(part.label, part.text) for part in block.parts] == [(part.label, part.text) for part in parts]
    assert block.about.worktree == line and log.is_as_written(block, lines)


@given(st.binary())
def test_any_bytes_decode_to_plain_lines(data):
    assert not {"\r", "\0"} & set(text.decode(data))


def test_an_unclosed_front_matter_keeps_its_scope_and_its_body():
    assert markdown.front_matter(["---", "agent_id: clinic", "", "Body text"]) == ({"agent_id": "clinic"}, 0)


def test_hashtags_leave_out_numbers_colours_anchors_and_code():
    text = "#api #API-v2 #数据库 #123 #fff #1a2b3c page#top [x](#part) `#code` #facade\n```\n#inside\n```"
    assert markdown.hashtags(text) == ["api", "api-v2", "数据库", "facade"]


@pytest.mark.parametrize(
    "name",
    ["2026-03-02.md", "x-2026-03-02.md", "2026-03-02-1430.md", "a20260302b.md", "2026/03/02.md", "2026年3月2日.md"],
)
def test_a_date_is_found_anywhere_in_a_name(name):
    assert clock.find_day(name) == date(2026, 3, 2)


def test_an_impossible_date_is_no_date():
    assert clock.find_day("order-20261345.md") is None


def test_tokens_are_estimated_the_classic_way():
    assert estimate_tokens("数据库 index") == 5 + 2
