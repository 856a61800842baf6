"""`search --literal` reads bytes first and asks the index afterwards, and must lose nothing by that."""

import os

import pytest

from agent_memory.search import cache
from agent_memory.search.find import Filters
from agent_memory.search.literal import search_literal
from agent_memory.store.context import open_context


@pytest.mark.parametrize(
    ("content", "needle"),
    [
        *[("Le Café de Zoë".encode(name), "CAFÉ DE") for name in ("utf-8", "utf-16", "utf-16-be", "utf-32")],
        ("Le Café de Zoë".encode("cp1252"), "LE CAF"),
        ("The quokka rota".encode("utf-16-le"), "Quokka r"),
        ("Откатили базу данных вчера".encode(), "БАЗУ"),
        ("周五回滚了缓存配置".encode(), "缓存"),
        ("Le cafe\u0301".encode(), "café"),
        (b"\x1b[31mTimeout\x1b[0m in checkout", "timeout in"),
        (b"Filler.\r\n" * 30_000 + b"The quokka", "the quokka"),
        (b"password = hunter2hunter2", "password = [red"),
        (b"password = hunter2hunter2", "redacted"),
        (b"Ask <private>Mira</private> first", "[private] first"),
    ],
    ids=lambda given: given if isinstance(given, str) else "",
)
def test_text_matches_as_it_is_shown(user, content, needle):
    user.write("note.md", content)
    user.write("other.md", "Nothing here")
    assert user.found(needle, "--literal") == ["note.md"]


def test_an_old_note_edited_in_place_has_its_new_words_day_and_scope(user, monkeypatch):
    monkeypatch.setattr(cache, "CHECK_ALL_UP_TO", 0)
    monkeypatch.setattr(cache, "_RECENT", 0)
    paths = [user.write(f"old/{name}.md", f"The rota of {name}") for name in "abc"]
    for number, path in enumerate([*paths, paths[0].parent]):
        os.utime(path, (1e9 + number * 1e6,) * 2)

    def found(needle, top=5):
        hits = search_literal(open_context(str(user.workspace)), needle, Filters(), top)
        return [hit.document.file for hit in hits]

    assert found("rota") == ["old/c.md", "old/b.md", "old/a.md"]
    paths[0].write_text("The rota of the quokka")
    paths[2].write_text("---\nagent_id: clinic\n---\nThe rota of the quokka")
    assert found("rota", top=1) == found("quokka") == ["old/a.md"]


def test_matches_that_a_filter_drops_leave_room_for_later_ones(user):
    user("remember", "Environment", "Staging runs on port 8443", now="2026-03-02")
    user("remember", "Environment", "The proxy runs on port 9443", now="2026-03-09")
    (hit,) = user.json("search", "runs on", "--literal", "--since", "2026-03-05", "--top", 1)
    assert hit["date"] == "2026-03-09"


@pytest.mark.parametrize("how", ["--literal", "--regex"])
def test_a_line_has_the_day_of_its_heading(user, how):
    def days(*flags):
        return [hit["date"] for hit in user.json("search", "quokka", how, *flags)]

    user.write("diary.md", "## 2024-03-02\n\nThe quokka ate figs.\n\n## 2024-11-20\n\nThe quokka ate plums.\n")
    assert days() == ["2024-03-02", "2024-11-20"]
    assert days("--until", "2024-04-01") == ["2024-03-02"] and days("--since", "2024-04-01") == ["2024-11-20"]
    assert days("--since", "2024-12-01") == []
