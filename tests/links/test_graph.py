from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from agent_memory.links import graph
from agent_memory.store.context import open_context


def entries(user, count, tags=""):
    ids = [f"e{number:03d}" for number in range(count)]
    for number, key in enumerate(ids):
        fields = f"id: {key}\nagent_id: main\ntags: [{tags}]\ncreated: 2026-03-02T09:{number:02d}"
        user.write(f"2026-03-02/{key}.md", f"---\n{fields}\n---\n# {key}\n")
    return ids


def test_a_cycle_and_an_unknown_id_are_refused_with_the_reason(user):
    a, b, c = entries(user, 3)
    user("dag-link", a, b, "follow-up")
    user("dag-builder.py", "link", b, c)
    assert f"cycle {a} -> {b} -> {c} -> {a}" in user.fails("dag-link", c, a)
    assert "cycle" in user.fails("dag-link", a, a) and "unknown id" in user.fails("dag-link", a, "ffff")
    assert user.json("dag-builder.py", "paths", a, c) == {"from": a, "to": c, "path": [a, b, c]}
    assert user.json("dag-builder.py", "paths", c, a)["path"] is None
    assert [each["from"] for each in user.json("dag-builder.py", "query", b, "-d", "in")] == [a]
    assert {each["id"]: each["depth"] for each in user.json("dag-builder.py", "neighbors", c, "-n", 2)} == {b: 1, a: 2}


def test_automatic_links_are_few_point_back_in_time_and_never_block_a_manual_one(user):
    ids = entries(user, 20, "billing")
    links = graph.with_nodes(open_context(str(user.workspace)), [])[0].links
    assert all(each.source > each.target for each in links)
    assert max(Counter(each.source for each in links).values()) == 5
    user("dag-link", ids[0], ids[-1])
    assert user.json("dag-builder.py", "paths", ids[-1], ids[0])["path"] is None


def test_thirty_parallel_links_leave_thirty(user):
    first, *rest = entries(user, 31)
    with ThreadPoolExecutor(30) as pool:
        list(pool.map(lambda other: user("dag-link", first, other), rest))
    assert user.json("dag-builder.py", "stats")["manual"] == 30


def test_recall_shows_a_strong_hits_follow_up(user):
    cause, sequel = user.save("Quokka outage", "The disk filled."), user.save("Rotate logs", "Kept for a week.")
    user("dag-link", sequel["id"], cause["id"], "follow-up")
    assert "Kept for a week." in user("before-task", "quokka outage")


def test_a_title_stays_text_in_a_drawing(user):
    a, b = user.save('Say "hi"] --> x; \\')["id"], user.save("Other")["id"]
    user("dag-link", a, b, 'why"|')
    mermaid, dot = user("dag-builder.py", "mermaid"), user("dag-builder.py", "dot")
    assert '"hi"' not in mermaid and mermaid.count("-->") == 1
    assert r"Say \"hi\"] --> x; \\" in dot and dot.startswith("digraph")


def cited_by(user, place):
    """The files that it links to, each with how the link was written."""
    links = [each for each in user.json("dag-builder.py", "query", place) if each["manual"]]
    return {user.json("show", each["to"])["file"]: each["reason"] for each in links}


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        ("See [[Ledger Plan]].", "wikilink"),
        ("See [[ledger plan#Risks|the plan]].", "wikilink"),
        ("See ![[projects/Ledger Plan.md]].", "wikilink"),
        ("## From [[Ledger Plan]]\n\nText below.", "wikilink"),
        ("| a | [[Ledger Plan\\|plan]] |", "wikilink"),
        ("See [the plan](../projects/Ledger%20Plan.md#risks).", "Markdown link"),
        ('See [the plan](<../projects/Ledger Plan.md> "Plan").', "Markdown link"),
        ("See `memory/projects/Ledger Plan.md`.", "names its path"),
        ("See `/home/old/workspace/memory/projects/Ledger Plan.md:3`.", "names its path"),
    ],
)
def test_a_link_that_someone_wrote_is_in_the_graph(user, written, reason):
    user.write("projects/Ledger Plan.md", "# Plan\n\nMove it in May.\n")
    user.write("people/mira.md", f"Mira owns billing.\n\n{written}\n")
    assert cited_by(user, "people/mira.md") == {"projects/Ledger Plan.md": reason}


def test_notes_and_entries_cite_each_other_by_path_even_in_a_circle(user):
    entry = user.save("Audit the warehouse", "Counted as in memory/shelves.md.")
    user.write("shelves.md", f"Shelves are counted twice.\n\nLast done in {entry['file']}, 详见stock.md。\n")
    user.write("stock.md", "Stock is low.\n")
    assert list(cited_by(user, entry["id"])) == ["shelves.md"]
    assert set(cited_by(user, "shelves.md:3")) == {entry["file"], "stock.md"}
    assert len(user.json("dag-builder.py", "paths", entry["id"], "stock.md")["path"]) == 3
    assert "stock.md: Stock is low." in user("dag-builder.py", "neighbors", "shelves.md")


def test_what_only_looks_like_a_link_is_none(user):
    user.write("stock.md", "Stock is low.\n")
    user.write("docs/README.md", "About the docs.\n")
    dreamed = "<!-- openclaw:dreaming:rem:start -->\n- From memory/stock.md\n<!-- openclaw:dreaming:rem:end -->"
    others = "[[reply_to_current]] README.md https://a.test/memory/stock.md [x](https://a.test/memory/stock.md)"
    user.write("2026-03-02.md", f"{others}\n\n```\n[[stock]]\n```\n\n{dreamed}\n")
    assert user.json("dag-builder.py", "stats")["edges"] == 0


def test_a_written_link_reveals_nothing_forgotten_or_private(user):
    private = user.save("Clinic visit", "Private.", "--agent-id", "clinic")
    user.write("stock.md", "Stock is low.\n")
    user.write("shelves.md", f"Shelves, see {private['file']}.\n\nAnd [[stock]].\n")
    user("forget", "shelves.md:3")
    assert user.json("dag-builder.py", "stats")["edges"] == 0
