"""The index is a cache: whatever happens to it or to the files, answers follow the files."""

import os
import shutil
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from agent_memory.forget import forgetting
from agent_memory.notes import save
from agent_memory.recall.task import before_task
from agent_memory.search import cache, index
from agent_memory.search.find import Filters
from agent_memory.search.results import search
from agent_memory.store import files
from agent_memory.store.context import open_context
from conftest import WINDOWS, obey_permissions

WORDS = ["quokka", "ledger", "缓存", "3.2.1", "deploy", "user_id"]
TEXTS = st.lists(st.sampled_from([*WORDS, "\n\n", "\n# "]), min_size=1, max_size=8).map(" ".join)
NAMES = st.sampled_from(["a.md", "2026-03-02.md", "x/b.md", "x/y/c.md", "MEMORY.md"])


def index_file(user):
    return user.store / ".index/index.sqlite"


def test_hand_edits_show_without_a_build(user):
    path = user.write("note.md", "port 5432")
    assert user.found("5432")
    times = path.stat()
    path.write_text("port 6432")
    if not WINDOWS:  # There `stat` has no time of change, so such an edit leaves no trace.
        os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert user.found("6432") and not user.found("5432")


def test_in_a_large_store_new_files_show_and_every_hit_is_checked(user):
    for number in range(2100):
        os.utime(user.write(f"{number % 20}/{number}.md", f"item{number} port"), (number, 1e9 + number))
    assert user.found("item7") == ["7/7.md"]
    user.write("7/7.md", "rewritten")
    user.write("3/new.md", "quokka")
    assert user.found("item7") == [] and user.found("quokka") == ["3/new.md"]


@pytest.mark.parametrize("damage", ["junk", "truncated", "middle", "deleted", "newer", "table"])
def test_a_ruined_index_heals(user, damage):
    user.save("The quokka rota")
    user("build")
    path = index_file(user)
    data = path.read_bytes()
    if damage in ("newer", "table"):
        with closing(sqlite3.connect(path)) as db:
            db.execute("PRAGMA user_version=999" if damage == "newer" else "DROP TABLE chunks")
    elif damage == "deleted":
        shutil.rmtree(path.parent)
    else:
        ruined = {"junk": b"junk" * 999, "truncated": data[:5000], "middle": data[:4096] + b"\xff" * (len(data) - 4096)}
        path.write_bytes(ruined[damage])
    assert ("index is damaged" in user.run("doctor").stdout) == (damage not in ("newer", "deleted"))
    assert "quokka" in user("before-task", "quokka rota")
    assert "the index is sound" in user("doctor")


@pytest.mark.parametrize(
    "garbage",
    [
        *(f"chunks SET passages = '{text}'" for text in ("junk", "7", "[7]", "[[]]", "[[1, 1, null, 0, 0, 0, 0]]")),
        "chunks SET passages = CAST(x'ff' AS TEXT)",
        "chunks SET terms = NULL",
        "chunks SET file = 99",
        "files SET role = 'junk'",
        "files SET day = -1",
        "files SET tags = x'00'",
        "files SET name = 7 || char(0)",
        "folders SET path = x'ff' || path",
        "vocabulary SET passages = 'junk'",
        "vocabulary SET chunks = -5",
        "totals SET terms = NULL",
        "postings_data SET block = x'ffffffffffffffff'",
        "postings_config SET v = 99",
    ],
)
def test_garbage_inside_rows_heals(user, garbage):
    # A file written a moment ago would be read again, and its rows replaced before anything met the garbage.
    os.utime(user.write("note.md", "The quokka rota"), (1e9, 1e9))
    user("search", "quokka")
    with closing(sqlite3.connect(index_file(user), isolation_level=None)) as db:
        db.execute(f"UPDATE {garbage}")
        db.execute("CREATE TABLE witness(of_this_file)")
    assert user.found("quokka rota") == ["note.md"]
    assert b"witness" not in index_file(user).read_bytes()


@pytest.mark.parametrize(
    ("job", "error"),
    [
        (lambda index: int("3]"), ValueError),
        (lambda index: index.nothing, AttributeError),
        (lambda index: index.totals()[9], IndexError),
        (lambda index: index.document(), TypeError),
        (lambda index: index.db.execute("SELEKT"), sqlite3.OperationalError),
        (lambda index: index.db.execute("SELECT * FROM nowhere"), sqlite3.OperationalError),
        (lambda index: index.db.execute("SELECT ?"), sqlite3.ProgrammingError),
        (lambda index: index.db.execute("INSERT INTO files SELECT * FROM files"), sqlite3.IntegrityError),
        (lambda index: index.postings('"', (0, 9)), sqlite3.OperationalError),
    ],
)
def test_a_callers_bug_leaves_the_index_alone(user, job, error):
    user.write("note.md", "The quokka rota")
    user("search", "quokka")
    with closing(sqlite3.connect(index_file(user))) as db:
        db.execute("CREATE TABLE witness(of_this_file)")
    with pytest.raises(error):
        cache.with_index(open_context(str(user.workspace)), job)
    assert b"witness" in index_file(user).read_bytes()


def test_a_reader_does_not_wait_for_a_writer(user):
    user.write("old.md", "The quokka rota")
    user("build")
    user.write("new.md", "The quokka budget")
    with closing(sqlite3.connect(index_file(user), isolation_level=None)) as builder:
        builder.execute("BEGIN IMMEDIATE")
        builder.execute("DELETE FROM chunks")
        reply = user.hook(
            "codex", {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "quokka budget"}
        )
    assert "new.md" in reply["hookSpecificOutput"]["additionalContext"]


def test_without_fts5_recall_is_still_ranked(user, monkeypatch):
    monkeypatch.setattr(index, "_POSTINGS", index._POSTINGS.replace("fts5", "fts_missing"))
    user.write("weak.md", "A quokka")
    user.write("strong.md", "The quokka rota")
    hits = search(open_context(str(user.workspace)), "quokka rota", Filters(), 5).hits
    assert [hit.document.file for hit in hits] == ["strong.md", "weak.md"]


@pytest.mark.parametrize("indexed", [True, False])
def test_a_read_only_store_is_searched(user, indexed):
    user.write("old.md", "The quokka rota")
    if indexed:
        user("build")
    user.write("new.md", "The quokka budget")
    for path in (user.store, *user.store.rglob("*")):
        path.chmod(0o500 if path.is_dir() else 0o400)
    assert sorted(user.found("quokka", preexec_fn=obey_permissions)) == ["new.md", "old.md"]


def test_the_index_can_live_elsewhere(user, tmp_path):
    user.write("note.md", "The quokka rota")
    assert user.found("quokka", env={"MEMORY_INDEX_DIR": tmp_path / "cache"})
    assert list(tmp_path.glob("cache/*/index.sqlite")) and not index_file(user).exists()


def test_past_its_deadline_recall_indexes_the_newest_and_says_that_it_is_partial(user):
    for number in range(3):
        os.utime(user.write(f"{number}.md", f"The quokka rota {number}"), (1e9, 1e9 + number))
    memory = open_context(str(user.workspace))
    memory.deadline = time.monotonic()
    found = before_task(memory, "quokka rota")
    assert [hit.document.file for hit in found.hits] == ["2.md"] and cache.PARTIAL in found.text
    assert len(user.found("quokka")) == 3


class IncrementalEqualsFresh(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.store = self.folder / "memory"
        self.store.mkdir()
        save.save(self.memory(), "Start", "", [], False, "", [])

    def teardown(self):
        shutil.rmtree(self.folder)

    def memory(self):
        return open_context(str(self.folder))

    def notes(self):
        return sorted(self.store.rglob("*.md"), key=lambda path: (path.stat().st_size, path.name))

    @rule(text=TEXTS)
    def save_entry(self, text):
        save.save(self.memory(), "Task", text, [], False, "", [])

    @rule(name=NAMES, text=TEXTS)
    def edit(self, name, text):
        (self.store / name).parent.mkdir(parents=True, exist_ok=True)
        (self.store / name).write_text(text, encoding="utf-8")

    @precondition(lambda self: self.notes())
    @rule(at=st.integers(0, 9), name=st.none() | NAMES)
    def move_or_delete(self, at, name):
        path = self.notes()[at % len(self.notes())]
        if name:
            (self.store / name).parent.mkdir(parents=True, exist_ok=True)
            path.replace(self.store / name)
        else:
            path.unlink()

    @rule()
    def delete_folder(self):
        shutil.rmtree(self.store / "x", ignore_errors=True)

    @rule(word=st.sampled_from(WORDS))
    def forget(self, word):
        for hit in search(self.memory(), word, Filters(), 1).hits:
            forgetting.forget(self.memory(), hit.id, dry_run=False)
            assert hit.id not in [each.id for each in search(self.memory(), word, Filters(), 50).hits]

    @invariant()
    def agrees(self):
        def contents(memory):
            tables = cache.with_index(
                memory, lambda db: (db.totals(), list(db.documents()), db.terms_starting("", 999))
            )
            hits = [hit for word in WORDS for hit in search(memory, word, Filters(), 50).hits]
            return tables, [(hit.document.file, hit.passage.line, round(hit.combined, 6)) for hit in hits]

        fresh = self.memory()
        fresh.settings.values["index"] = False
        assert contents(self.memory()) == contents(fresh)


TestIncrementalEqualsFresh = IncrementalEqualsFresh.TestCase
TestIncrementalEqualsFresh.settings = settings(max_examples=10, stateful_step_count=15)


def test_an_edit_right_after_we_wrote_and_indexed_a_file_shows(user):
    memory, path = open_context(str(user.workspace)), user.store / "note.md"
    for port in range(5000, 5020):
        files.write(str(path), "port 4999")
        assert search(memory, "4999", Filters(), 5).hits
        path.write_text(f"port {port}")
        assert search(memory, str(port), Filters(), 5).hits
