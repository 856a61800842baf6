"""A large file is indexed in parts, over as many calls as it takes, and ends up as if it had been read whole."""

import tempfile
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_memory.recall.task import before_task
from agent_memory.search import cache, chunks, parts
from agent_memory.search.visibility import Visibility
from agent_memory.store.context import open_context
from conftest import holders, obey_permissions
from replay import ClaudeCode

PIECES = [
    "\n", "\n\n", "\n# Head\n", "\n## 2026-03-02 day\n", "\n## 10:00 — timed ", "\n- item ", "\n1. one ", "\n```\n",
    "\n~~~~\n", "\nUser: ", "\n**Mira:** ", "\n> **Assistant:** ", "\nsame line\n", " #tag ", " <private>hush ",
    "</private> ", " password = hunter2hunter2 ", "缓存很快。" * 90, "The quokka sleeps. " * 50, "word " * 200, "x",
]  # fmt: skip
TURN = "\n### 10:00\n- **Topic:** Turn {0} #t{0}\n- **Messages:** 1 user / 1 assistant\n- **Est. tokens:** ~9\n\n"
SHAPES = {
    "prose.md": "".join(f"Paragraph {n} tells of the ledger at length. " * 6 + "\n\n" for n in range(900)),
    "line.md": "".join(f"Sentence {n} tells of the ledger. " for n in range(7000)),
    "cjk.md": "".join(f"第{n}条记录说明缓存和账本，" for n in range(14000)),
    "tiny.md": "- a\n- ledger\n" * 12000,
    "fence.md": "```\n" + "# ledger comment\nx = 1\n" * 9000 + "```\n",
    "sessions/2026-03-04/old.txt": "---\nagent_id: main\n---\n# Session Log — 2026-03-04\n"
    + "".join(TURN.format(n) + f"> **User:** Turn {n}\n\n> **Assistant:** The ledger {n}.\n" for n in range(900)),
}
ENDING = "\n\nThe zebrafinch sings.\n"


def contents(memory):
    def read(index):
        stored = index.db.execute("SELECT name, b.id, terms, passages FROM blocks b JOIN files ON n = file")
        rows = sorted((name, chunks.day_of(key), chunks.tier_of(key), *rest) for name, key, *rest in stored)
        return index.totals(), list(index.documents()), index.terms_starting("", 10**6), rows

    return cache.with_index(memory, read)


def read_whole(workspace):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cache, "LARGE", 10**9)
        patch.setenv("MEMORY_INDEX", "false")
        return contents(open_context(str(workspace)))


def hurried(workspace, task="quokka rota ledger zebrafinch"):
    """Recall with no time at all, as on the slowest machine: the files that it quotes, and whether it is partial."""
    memory = open_context(str(workspace))
    memory.deadline = time.monotonic()
    found = before_task(memory, task)
    return {hit.document.file for hit in found.hits}, cache.PARTIAL in found.text


def catch_up(user):
    for calls in range(1, 200):
        files, partial = hurried(user.workspace, "quokka rota")
        assert "small.md" in files
        if not partial:
            return calls
    pytest.fail("the index never caught up")


@pytest.fixture
def small(user):
    user.write("small.md", "The quokka rota")
    assert user.found("quokka")


@pytest.mark.parametrize("file", SHAPES)
def test_each_call_answers_from_the_rest_and_gets_further(user, small, file):
    user.write(file, SHAPES[file] + ENDING)
    assert catch_up(user) > 2
    assert hurried(user.workspace, "zebrafinch") == ({file}, False)
    assert contents(open_context(str(user.workspace))) == read_whole(user.workspace)
    assert "zebrafinch" in user("show", user.json("search", "zebrafinch")[0]["id"])


@settings(max_examples=60)
@given(
    st.sampled_from(["a.md", "2026-03-02.md", "MEMORY.md"]),
    st.lists(st.lists(st.sampled_from(PIECES), min_size=5, max_size=40), min_size=1, max_size=3),
)
def test_wherever_the_parts_end_and_however_it_grew_they_give_what_the_whole_does(name, additions):
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        (Path(folder) / "memory").mkdir()
        (Path(folder) / "memory/format.json").write_text("{}")
        patch.setattr(parts, "SIZE", 400)
        patch.setattr(parts, "_REACH", 100)
        patch.setattr(cache, "LARGE", 0)
        patch.setattr(cache, "_LARGEST_BATCH", 1)
        text = "Start #tag\n"  # The title is in the first part, and the first passage keeps the tags that it got.
        for pieces in additions:
            text += "".join(pieces)
            (Path(folder) / "memory" / name).write_text(text, encoding="utf-8")
            assert contents(open_context(folder)) == read_whole(folder)


@pytest.mark.parametrize("file", ["prose.md", "line.md", "sessions/2026-03-04/old.txt"])
def test_one_that_grows_before_every_call_is_caught_up_with_and_stays_so(user, small, file):
    path = user.write(file, SHAPES[file])
    current = []
    for number in range(40):
        with path.open("a") as growing:
            growing.write(f"{'Also the ledger. ' * 40}The walrus{number} came. ")
        current.append(hurried(user.workspace, f"walrus{number}") == ({file}, False))
    assert not current[0] and sum(current[-10:]) >= 8  # A call that makes a new cut has no time left for the tail.
    assert contents(open_context(str(user.workspace))) == read_whole(user.workspace)


def test_forgetting_one_of_many_equal_lines_hides_only_that_one(user):
    filler = "\n\n".join(SHAPES["prose.md"].split("\n\n")[:150])
    user.write("large.md", "".join(f"## Week {week // 2}\n- Fed the walrus\n\n{filler}\n" for week in range(4)))
    user.found("walrus")
    memory = open_context(str(user.workspace))

    def shown(index):
        visible, document = Visibility(memory, index), index.document("large.md")
        equal = [passage for passage in index.passages("large.md") if "walrus" in passage.text]
        return [passage.id for passage in equal if visible.shows_passage(document, passage)]

    ids = cache.with_index(memory, shown)
    assert len(set(ids)) == 4
    user("forget", ids.pop())
    assert cache.with_index(memory, shown) == ids


@pytest.mark.parametrize("calls_before", [3, 12, 200])
@pytest.mark.parametrize("new", [None, "Rewritten.", SHAPES["line.md"]], ids=["removed", "small", "large"])
def test_it_may_change_or_go_at_any_stage(user, small, calls_before, new):
    path = user.write("large.md", "The walrus opens.\n\n" + SHAPES["prose.md"])
    for _ in range(calls_before):
        hurried(user.workspace, "walrus")
    path.write_text(new) if new else path.unlink()
    assert hurried(user.workspace, "walrus")[0] == set()
    catch_up(user)
    assert contents(open_context(str(user.workspace))) == read_whole(user.workspace)


def test_garbage_in_the_saved_progress_heals(user, small):
    user.write("large.md", SHAPES["prose.md"] + ENDING)
    memory = open_context(str(user.workspace))
    memory.deadline = time.monotonic()
    cache.with_index(memory, lambda index: index.db.execute("UPDATE large SET progress = '[]'").rowcount)
    assert user.found("zebrafinch") == ["large.md"]


def test_no_cut_uncovers_a_secret_or_a_private_span(user):
    key = "-----BEGIN PRIVATE KEY-----\n" + ("walrus1Q" * 8 + "\n") * 150 + "-----END PRIVATE KEY-----\n"
    user.write("secrets.md", "a password = walrus2walrus2 " * 500 + ("y" * 15_980 + " password = walrus2walrus2 ") * 9)
    user.write("keys.md", key * 12 + key.replace("walrus1Q" * 8, "walrus1Q" * 8 + ("\n" + "walrus1Q" * 8) * 9))
    user.write("span.md", "<private>\n" + "# walrus\n\nwalrus\n" * 9000 + "</private>" + ENDING)
    assert user.found("zebrafinch") == ["span.md"]
    assert sorted(holders(user.store, "walrus")) == ["keys.md", "secrets.md", "span.md"]


def test_with_no_index_to_keep_the_answer_is_partial_or_whole(user, small, monkeypatch):
    user.write("large.md", SHAPES["prose.md"] + ENDING)
    (user.store / "small.md").touch()
    monkeypatch.setenv("MEMORY_INDEX", "false")
    assert hurried(user.workspace) == ({"small.md"}, True)
    for path in (user.store, *user.store.rglob("*")):
        path.chmod(0o500 if path.is_dir() else 0o400)
    assert user.found("zebrafinch", preexec_fn=obey_permissions) == ["large.md"]


def test_a_very_large_memory_md_opens_a_session_without_what_was_forgotten(user):
    facts = "".join(f"- Fact {number} is about the ledger\n" for number in range(9000))
    (user.workspace / "MEMORY.md").write_text(f"## People\n- Mira keeps a walrus\n- Mira keeps a quokka\n{facts}")
    user.save("Start")
    user("forget", user.json("search", "walrus")[0]["id"])
    opening = ClaudeCode(user).opening
    assert "> ## People\n> Mira keeps a quokka" in opening and "walrus" not in opening and "left out" in opening


def test_the_summaries_of_a_week_with_a_very_large_file_wait_for_build(user):
    user.save("Dump the ledger", SHAPES["prose.md"] * 2, now="2026-03-02T09:00")
    user.save("Count the quokkas", now="2026-03-09T09:00")
    user.found("ledger")
    ClaudeCode(user).say("Repaint the shed", now="2026-03-10T09:00")
    assert [path.stem for path in user.store.glob("summaries/daily/*")] == ["2026-03-09"]
    user("build")
    assert "Dump the ledger" in (user.store / "summaries/daily/2026-03-02.md").read_text()
