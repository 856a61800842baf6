"""What `search` finds, and in what order."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_memory.search.find import Filters
from agent_memory.search.results import search
from agent_memory.store.context import open_context
from conftest import posix_only

NOTES = {
    "cjk.md": "周五回滚redis缓存配置",
    "path.md": "Rounding lives in src/pay.py",
    "package.md": "Buttons come from @acme/ui",
    "version.md": "We dropped 3.2.1 over a leak",
    "column.md": "Join on user_id",
    "bucket.md": "Logs go to s3, and the proxy gave 502",
    "language.md": "The engine is in C++",
    "russian.md": "Откатили базу данных",
}


@pytest.mark.parametrize("index", ["true", "false"])
def test_scripts_paths_versions_and_identifiers_are_found(user, index):
    for file, text in NOTES.items():
        user.write(file, text)
    queries = {"缓存": "cjk", "redis": "cjk", "回滚配置": "cjk", "src/pay.py": "path", "@acme/ui": "package"}
    queries.update({"3.2.1": "version", "why did we drop 3.2.1 again": "version", "user_id": "column"})
    queries.update({"s3": "bucket", "502": "bucket", "C++": "language", "база": "russian"})
    for query, name in queries.items():
        assert user.found(query, env={"MEMORY_INDEX": index})[:1] == [f"{name}.md"], query


def test_query_syntax_is_only_text(user):
    user.write("note.md", "The door is open")
    for query in ("can't", "a-b", "NOT", "*", "", "x AND (", "col:x", "'; DROP TABLE files; --", "NEAR(a b)"):
        assert user.found(query) == []
    assert user.found('"open') == ["note.md"]


def test_any_text_around_a_word_still_finds_it(user):
    user.write("note.md", "The quokka sleeps")

    @given(st.text(max_size=30))
    def finds(noise):
        hits = search(open_context(str(user.workspace)), f"{noise} quokka {noise}", Filters(), 5).hits
        assert [hit.document.file for hit in hits] == ["note.md"]

    finds()


@posix_only("a command line of over 32,767 characters")
def test_an_overlong_query_is_refused(user):
    assert "shorten" in user.fails("search", "word " * 20_001)


def test_a_hit_has_the_documented_fields_and_score(user):
    saved = user.save("Fix invoice rounding", "Amounts are integer cents.", "--tag", "billing", now="2026-03-02")
    (hit,) = user.json("search", "integer cents", "--explain")
    signals = hit.pop("signals")
    assert list(hit) == "id file line text date kind summary bm25 combined weight shared tags global stale".split()
    assert (hit["id"], hit["date"], hit["kind"], hit["summary"]) == (
        saved["id"],
        "2026-03-02",
        "entry",
        "Fix invoice rounding",
    )
    assert (user.store / hit["file"]).read_text().split("\n")[hit["line"] - 1] == hit["text"]
    assert hit["combined"] == pytest.approx(
        0.6 * hit["bm25"] + 0.2 * hit["weight"] + 0.2 * signals["overlap"], abs=1e-3
    )


def test_filters(user):
    old = user.save("Quokka census", "", "--tag", "api", now="2020-01-05")["file"]
    new = user.save("Quokka feeding", "", "--tag", "api-v2", now="2026-03-02")["file"]
    shared = user.save("Quokka export", "", "--shared", "--agent-id", "ops", now="2023-01-01")["file"]
    user.write("2024-01-01.md", "A quokka sighting")
    assert user.found("quokka", "--until", "2020-01-05") == user.found("quokka", "--tag", "#api") == [old]
    assert user.found("quokka", "--since", "2026-03-02") == [new]
    assert user.found("quokka", "--kind", "daily") == ["2024-01-01.md"]
    assert set(user.found("quokka")) - set(user.found("quokka", "--no-shared")) == {shared}
    assert "[Daily]\n" in user("search", "quokka") and "[Entry]\n" in user("search", "quokka")
    assert "not a date" in user.fails("search", "quokka", "--since", "03/02/2026")


def test_literal_search_is_exact_and_shows_the_lines_around(user):
    user.write("a.md", "before\nset X-Rate: (a|b)*\nafter\nfar")
    user.write("b.md", "rate x")
    (hit,) = user.json("search", "--literal", "x-rate: (A|B)*")
    assert (hit["file"], hit["line"], hit["text"]) == ("a.md", 2, "before\nset X-Rate: (a|b)*\nafter")


def test_scope_applies_before_the_top_is_taken(user):
    for number in range(100):
        user.write(f"a{number}.md", f"---\nagent_id: a\n---\ndeploy freeze, deploy freeze {number}")
    user.write("b.md", "---\nagent_id: b\n---\nA long ramble on lunch, weather, parking and one deploy")
    assert user.found("deploy freeze", "--agent-id", "b") == ["b.md"]


def test_transcripts_do_not_bury_a_note(user):
    for number in range(500):
        user.write(f"sessions/2026-03-02/{number}.txt", f"> **User:** deploy freeze? deploy freeze {number}")
    user.write("policy.md", "There is a deploy freeze from 20 December until the second working day of January.")
    assert "policy.md" in user.found("deploy freeze")[:3]


def test_p1_and_p2_fade_and_p0_never_does(user):
    for priority in ("P0", "P1", "P2"):
        user.save(f"Quokka rule {priority}x", "", "--priority", priority, now="2026-01-01")

    def weights(now):
        hits = sorted(user.json("search", "quokka", now=now), key=lambda hit: hit["summary"])
        return [hit["weight"] for hit in hits]

    fresh = weights("2026-01-30")
    assert [new < old for old, new in zip(fresh, weights("2026-03-01"))] == [False, False, True]
    assert [new < old for old, new in zip(fresh, weights("2031-01-01"))] == [False, True, True]


def test_a_date_in_the_question_picks_its_day(user):
    for day in range(2, 9):
        user.write(f"2026-03-0{day}.md", f"Deployed build {day}00")
    assert user.found("what did we deploy last Tuesday", now="2026-03-09")[0] == "2026-03-03.md"


def test_the_named_speaker_and_the_users_own_words_come_first(user):
    user.write("a.md", "Ana: I adopted a parrot\n\nBo: nice\n\nAna: yes\n\nBo: good")
    user.write("b.md", "Bo: I adopted a terrier\n\nAna: nice\n\nBo: yes\n\nAna: good")
    user.write("c.md", "User: hello there\n\nAssistant: A good camera is the Lumix")
    user.write("d.md", "User: My camera is the Nikon one\n\nAssistant: hello there")
    assert user.found("What did Bo adopt?")[0] == "b.md"
    assert user.found("camera")[0] == "d.md"


def test_copies_collapse(user):
    for name in ("a.md", "b.md"):
        user.write(name, "The staging proxy listens on port 8443 behind the balancer.")
    assert len(user.found("staging proxy")) == 1


def test_a_name_that_is_also_a_stop_word_is_found(user):
    user.write("a.md", "Will owns billing")
    user.write("b.md", "Tom will own search")
    assert user.found("Will") == ["a.md"]


def test_where_only_the_title_matches_the_opening_is_quoted(user):
    user.save("Fix webhook 502", "## Cause\nThe upstream closed idle connections early.\n\n## Fix\nAdded retry")
    assert user.json("search", "webhook")[0]["text"] == "The upstream closed idle connections early."


def test_literal_search_puts_a_note_before_its_summaries(user):
    user("note", "port 8443", now="2026-03-02")
    user("build")
    assert user.found("8443", "--literal", "--top", 1) == ["2026-03-02.md"]
