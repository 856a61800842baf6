from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_memory.search import splitting
from agent_memory.search.dates import named_days
from agent_memory.search.terms import terms

MARKDOWN = st.lists(
    st.sampled_from(
        ["---", "```", "# h", "## 09:15 — n", "- ", "> ", "User: ", "1. ", "\n", "\n\n", "word ", "x" * 800]
    )
).map("".join)


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        ("deployed the migrations", "deploying migration"),
        ("Café Zoë", "cafe zoe"),
        ("Cafe\u0301", "café"),
        ("Откатили базу данных", "база"),
        ("parseUserId", "user id"),
        ("bought", "buy"),
        ("ＡＰＩ", "api"),
        ("v3.2.1", "3.2"),
    ],
)
def test_forms_of_a_word_meet(written, asked):
    assert terms(asked) and set(terms(asked)) <= set(terms(written))


@pytest.mark.parametrize(("one", "other"), [("C++", "C#"), ("3.2.1", "3"), ("s3", "s4"), ("502", "503")])
def test_different_identifiers_stay_apart(one, other):
    assert terms(one) and not set(terms(one)) & set(terms(other))


@given(st.text())
def test_a_term_is_one_token_that_cannot_close_a_quote(text):
    assert all(term.split() == [term] and '"' not in term for term in terms(text))


@given(MARKDOWN | st.text())
def test_passages_are_capped_and_cite_the_lines_that_hold_them(text):
    lines = text.split("\n")
    for passage in splitting.split(lines):
        assert len(passage.text) <= splitting.MAX_PASSAGE or passage.line == passage.last_line
        assert passage.text.split()[-1].rstrip(":") in "\n".join(lines[passage.line - 1 : passage.last_line])


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("last Tuesday", "2026-03-03", "2026-03-03"),
        ("yesterday", "2026-03-09", "2026-03-09"),
        ("上周", "2026-03-02", "2026-03-08"),
        ("in November", "2025-11-01", "2025-11-30"),
        ("on 7 May 2023", "2023-05-07", "2023-05-07"),
        ("the 3rd of November", "2025-11-03", "2025-11-03"),
        ("in November, on the 3rd", "2025-11-03", "2025-11-03"),
        ("11月3日", "2025-11-03", "2025-11-03"),
        ("the 3 bugs in November", "2025-11-01", "2025-11-30"),
        ("in November on PR 12", "2025-11-01", "2025-11-30"),
        ("2 weeks ago", "2026-02-21", "2026-02-27"),
    ],
)
def test_a_question_names_its_days(text, first, last):
    assert [str(date.fromordinal(day)) for day in named_days(text, date(2026, 3, 10))] == [first, last]


def test_a_verb_is_no_month():
    assert named_days("may we march on", date(2026, 3, 10)) is None
