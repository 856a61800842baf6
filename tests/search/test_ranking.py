"""Each signal decides one question on a small fixture, and a store too large to read whole still answers."""

import shutil

import pytest

from agent_memory.search import find
from agent_memory.search.find import Filters
from agent_memory.search.ranking import SIGNALS
from agent_memory.search.results import search
from agent_memory.store.context import open_context
from conftest import FIXTURES

QUESTIONS = [
    ("assistant", "Where is the sourdough starter?", "pantry"),
    ("speaker", "What is the kayak of Ines like?", "green"),
    ("variant", "Who is the photographer?", "photo"),
    ("date", "invoice export in February 2026", "drafted"),
]


def best(user, question, **filters):
    hits = search(open_context(str(user.workspace)), question, Filters(**filters), 5).hits
    return hits[0].passage.text if hits else ""


@pytest.fixture
def ranked(user, monkeypatch):
    monkeypatch.setenv("MEMORY_NOW", "2026-03-10")
    shutil.copytree(FIXTURES / "ranking", user.store)
    return user


@pytest.mark.parametrize(("signal", "question", "answer"), QUESTIONS)
def test_a_signal_puts_the_answer_first(ranked, monkeypatch, signal, question, answer):
    assert answer in best(ranked, question)
    monkeypatch.setitem(SIGNALS, signal, 0)
    assert answer not in best(ranked, question)


def test_a_question_about_what_the_model_said_gets_the_models_words(ranked):
    assert "fridge" in best(ranked, "What did you say about the sourdough starter?")


def test_words_too_common_to_read_whole_still_rank_and_a_filter_loses_no_hit(user):
    lines_each = find.Filters().postings // 20 + 50
    for day in range(2, 22):
        lines = (f"- The deploy of build {day}x{number} passed." for number in range(lines_each))
        user.write(f"2026-03-{day:02d}.md", "\n".join(lines))
    user.write("2026-02-01.md", "The quokka deploy is manual.\n")
    user.write("2026-01-01-runbook.md", "A deploy needs two approvals. #ops\n")
    assert best(user, "quokka deploy") == "The quokka deploy is manual."
    assert "deploy" in best(user, "deploy")
    assert "two approvals" in best(user, "deploy", tags=["ops"])
