"""Front matter that a person wrote describes the note. What we keep there is bookkeeping."""

import pytest

from conftest import holders
from replay import ClaudeCode

BODY = "# Runbook\n\nDrain the node first.\n\n# Later\n\nUncordon it.\n"
NOTE = f"""---
name: quokka-rollout
description: >-
  How the walrus cluster
  is upgraded
aliases:
  - Kestrel plan
  - "Caf\\xE9: heron"
summary: 'Mira''s ferret'
keywords: [otter, badger]
abstract: "A long
  marmot story"
metadata:
  client: Lemur Ltd
  draft: true
id: zq4711
created: 2026-03-02
tags: [puffin]
---
{BODY}"""


@pytest.mark.parametrize(
    ("word", "line", "text"),
    [
        ("quokka", 2, "quokka-rollout"),
        ("walrus", 4, "How the walrus cluster\nis upgraded"),
        ("kestrel", 7, "Kestrel plan"),
        ("heron", 8, "Café: heron"),
        ("ferret", 9, "Mira's ferret"),
        ("badger", 10, "[otter, badger]"),
        ("lemur", 14, "Lemur Ltd"),
    ],
)
@pytest.mark.parametrize("filler", ["", "More of the same.\n\n" * 5000], ids=["small", "large"])
def test_a_value_is_found_at_its_line(user, word, line, text, filler):
    user.write("note.md", NOTE + filler)
    (hit,) = user.json("search", word)
    (exact,) = user.json("search", "--literal", word)
    assert (hit["line"], hit["text"]) == (line, text) and (exact["line"], exact["id"]) == (line, hit["id"])


def test_bookkeeping_is_not_searched(user):
    user.write("note.md", NOTE)
    saved = user.save("Fix login", "Done", "--tag", "puffin")
    for word in ("zq4711", "created", "agent_id", "shared", "P1", saved["id"]):
        assert user.found(word) == user.found(word, "--literal") == []
    assert user.found("true") == user.found("description") == []
    assert user.found("puffin", "--literal") == ["note.md"]
    assert {hit["text"] for hit in user.json("search", "puffin")} == {"Done", "Drain the node first."}


def test_the_bodys_ids_do_not_depend_on_the_front_matter(user):
    def id_at(line):
        return user.json("show", f"note.md:{line}")["id"]

    user.write("note.md", "\n\n\n\nname: x\n\nDrain it\n")
    before = id_at(5), id_at(7)
    user.write("note.md", "---\nname: x\nsummary: Drain it\n---\nname: x\n\nDrain it\n")
    assert (id_at(5), id_at(7)) == before and id_at(3) not in before


def test_notes_that_share_a_value_are_all_found(user):
    for name in "abc":
        user.write(f"{name}.md", f"---\nauthor: Mira\n---\nNote {name}{name}")
    assert len(user.found("Mira")) == 3


def test_recall_and_show_give_the_note_that_a_value_describes(user):
    user.write("note.md", NOTE)
    assert "Drain the node" in user("before-task", "kestrel")
    assert "Drain the node" in ClaudeCode(user).ask("upgrade the walrus cluster")
    assert user("show", user.json("search", "kestrel")[0]["id"]) == NOTE


@pytest.mark.parametrize(
    ("word", "gone", "left"),
    [
        ("walrus", "  How the walrus cluster\n  is upgraded\n", ""),
        ("heron", '  - "Caf\\xE9: heron"\n', ""),
        ("quokka", "quokka-rollout", ""),
        ("marmot", '"A long\n  marmot story"', ""),
    ],
)
def test_a_value_is_forgotten_and_purged_alone(user, word, gone, left):
    path = user.write("2026-03-02.md", NOTE)
    key = user.json("search", word)[0]["id"]
    user("forget", key)
    assert user.found(word) == user.found(word, "--literal") == [] and path.read_text() == NOTE
    assert word not in (user("show", path.name) + user("export", "--out", "-")).lower()
    user("forget", key, "--undo")
    assert user.found(word) == [path.name]
    user("forget", key, "--purge")
    assert path.read_text() == NOTE.replace(gone, left) and holders(user.store, word) == []


def test_a_purge_hides_a_value_of_a_persons_own_note_and_leaves_the_file(user):
    path = user.write("note.md", NOTE)
    assert "note.md:7" in user("forget", "note.md:7", "--purge")
    assert path.read_text() == NOTE and user.found("kestrel") == []


def test_a_forgotten_title_is_shown_nowhere(user, tmp_path):
    user.write("note.md", "---\ntitle: Walrus audit\nname: name\n---\nCount the herring.\n")
    user("forget", "note.md:2")
    user("forget", "note.md:3")
    user("build")
    user("view", "--out", tmp_path / "view.html")
    shown = [user("search", "--json", "herring"), user("show", "--json", "note.md"), user("export", "--out", "-")]
    shown += [(tmp_path / "view.html").read_text(), (user.store / "index.json").read_text()]
    assert all("herring" in text.lower() and "walrus" not in text.lower() for text in shown)
    assert "\nname: \n" in user("show", "note.md")


def test_a_purge_tells_of_words_that_remain_in_front_matter(user):
    sentence = "The walrus locker code is 7431."
    user.write("note.md", f"---\ndescription: {sentence}\n---\nNothing else.\n")
    done = user.run("forget", user.save("Locker", sentence)["id"], "--purge")
    assert "note.md:2" in done.stdout + done.stderr


def test_values_are_masked(user):
    user.write("note.md", "---\npassword: hunter2hunter2\nsummary: Ask <private>the walrus</private> first\n---\nx")
    for word in ("hunter2hunter2", "walrus"):
        assert user.found(word) == user.found(word, "--literal") == []
    assert user.json("search", "ask first")[0]["text"] == "Ask [private] first"


def test_a_daily_notes_properties_are_not_its_work(user):
    user.write("2026-03-02.md", "---\nmood: sleepy\ncreated: 2026-02-20\n---\nFixed the boiler.\n")
    summary = user("summary", "2026-03-02")
    assert "boiler" in summary and "sleepy" not in summary and user.found("sleepy") == ["2026-03-02.md"]


@pytest.mark.parametrize(
    "fields",
    [
        "chat: with Anna",
        "chat: Anna",
        "chat: https://example.invalid/c/Anna",
        "chat:\n  - Anna",
        "agent_id: main\nchat: with Anna",
        "agent_id: Anna Berg Estates\nid: 7",
        "shared: yes\nwith: Anna",
        "supersedes: abc, by Anna",
        "p: Anna",
        "session: Anna\nstatus: done",
    ],
)
def test_a_persons_use_of_our_field_names_leaves_a_note_a_note(user, fields):
    user.write("note.md", f"---\n{fields}\n---\nThe quokka rota\n")
    user.write("entry.md", "---\nid: abc\nagent_id: main\n---\nThe walrus rota\n")
    (hit,) = user.json("search", "quokka")
    assert (hit["kind"], hit["shared"]) == ("note", False)
    assert user.found("Anna") == ["note.md"] and user.found("walrus") == ["entry.md"]


@pytest.mark.parametrize(
    "fields",
    [
        "agent_id: main\nchat: agent:main:telegram:group:7",
        "agent_id: main\nchat: agent:main:slack:channel:the back room",
        "chat: agent:main:telegram:group:7",
        "chat: agent:main:tele",
        "agent_id: main\nchat: -1007",
        "id: 4be81fa04be8\nagent_id: main\nshared: false\np: P1\nchat: the family",
        "id: 4be81fa04be8\nagent_id: the clinic\nshared: false\np: P1",
        "agent_id: clinic # not for main",
    ],
)
def test_a_scope_holds_even_when_it_is_damaged(user, fields):
    user.write("note.md", f"---\n{fields}\nsummary: quokka\n---\nThe quokka rota\n")
    assert user.found("quokka") == user.found("quokka", "--literal") == []
