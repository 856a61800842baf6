from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from agent_memory.reports import graph
from agent_memory.store.memory import open_memory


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
    links = graph.with_nodes(open_memory(str(user.workspace)), [])[0].links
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
