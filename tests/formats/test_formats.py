"""The parsers: examples, and properties over any text."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_memory.formats import session_log, state
from agent_memory.store.scope import Scope
from agent_memory.text import clock, encoding, markdown
from agent_memory.text.strings import estimate_tokens

PIECES = [
    "---",
    "```",
    "~~~",
    "# ",
    "## Objective",
    "## Blockers",
    "> **User:** ",
    "Assistant: ",
    "- ",
    "\\",
    "\n",
    "a: b",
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


@given(AWKWARD.map(lambda text: f"a{text}z"), AWKWARD.map(lambda text: f"b\n{text}z"))
def test_a_work_state_survives_any_text(objective, results):
    written = state.State(Scope(), objective=objective, results=results, next="go")
    read = state.parse(state.render(written), "", Scope("other"))
    assert (read.scope, read.objective, read.results, read.next, read.blockers) == (
        Scope(),
        objective,
        results,
        "go",
        "",
    )


@given(AWKWARD.map(lambda text: f"a{text}"))
def test_a_quoted_prompt_cannot_pass_for_the_assistant(text):
    exchanges = session_log.unquote(session_log.quote(session_log.Exchange(text, "reply")).split("\n"))
    assert [each.assistant for each in exchanges] == ["reply"]


@given(st.binary())
def test_any_bytes_decode_to_plain_lines(data):
    assert not {"\r", "\0"} & set(encoding.decode(data))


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
