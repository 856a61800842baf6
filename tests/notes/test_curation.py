"""`note`, `remember`, `context` and `distill`."""

import pytest

from replay import ClaudeCode, OpenClaw

CURATED = "# Memory\n\n## People Ops\n\n- Payroll on the 25th\n\n## People\n\n- Mira likes brevity\n\n## Café\nOpen"


def test_a_note_sent_again_with_more_adds_only_the_more(user):
    for text in ("Fixed the cache", "Fixed the cache\nShipped the fix", "Fixed the cache"):
        user("note", text, now="2026-03-02T09:15")
    log = (user.store / "2026-03-02.md").read_text()
    assert log == "# Daily Log — 2026-03-02\n\n## 09:15 — Fixed the cache\n\n## 09:15 — Shipped the fix\n"


def test_replacing_people_leaves_people_ops_alone(user):
    path = user.workspace / "MEMORY.md"
    path.write_text(CURATED, encoding="utf-8")
    user("remember", "People", r"C:\new\1", "--replace")
    assert path.read_text(encoding="utf-8") == CURATED.replace("- Mira likes brevity", r"C:\new\1")
    assert "Mira likes brevity" in (user.store / "replaced.jsonl").read_text()


@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_a_fact_is_added_once_and_every_other_byte_stays(user, encoding, end):
    path = user.workspace / "MEMORY.md"
    path.write_bytes(CURATED.replace("\n", end).encode(encoding))
    assert user.json("remember", "people", "Zoë runs QA")["changed"]
    assert not user.json("remember", "People", "zoë runs QA.")["changed"]
    assert path.read_bytes() == CURATED.replace("brevity", "brevity\n- Zoë runs QA").replace("\n", end).encode(encoding)


def test_a_new_file_offers_the_classic_sections_and_a_fact_cannot_forge_one(user):
    user("remember", "Environment", "Debian\n## People\nforged")
    titles = [line for line in (user.workspace / "MEMORY.md").read_text().split("\n") if line.startswith("## ")]
    assert len(titles) == 7 and titles[:3] == ["## Core Identity", "## Environment", "## People"]


def test_context_has_everything_in_order_and_the_logs_yield_first(user):
    (user.home / ".workbuddy").mkdir()
    (user.home / ".workbuddy/SOUL.md").write_text("Be kind")
    (user.workspace / "USER.md").write_text("Lives in Porto")
    user("remember", "People", "Mira likes brevity")
    user("checkpoint", "--objective", "Move the ledger")
    user("note", "Ordered shelves", now="2020-01-02")
    parts = ["Be kind", "Lives in Porto", "Mira likes brevity", "Move the ledger", "Ordered shelves"]
    assert sorted(parts, key=user("context").index) == parts
    user.write("2020-01-03.md", "".join(f"Log line {number}\n" for number in range(3000)))
    text = user("context")
    assert len(text) <= 15_000 and all(part in text for part in [*parts[:4], "Log line 2999", "left out"])


def test_hooks_inject_curated_memory_only_where_the_host_does_not(user):
    user("remember", "People", "Mira likes brevity")
    assert "Mira likes brevity" in ClaudeCode(user).opening
    assert OpenClaw(user).ask("Mira likes what, brevity?") == ""


def test_distill_hands_out_batches_and_marks_exactly_the_one_handed_out(user):
    user.env["MEMORY_NOW"] = "2026-06-01"
    for day in range(1, 7):
        user.write(f"2026-03-0{day}.md", f"We decided to use shelf{day}.\n\n" + "Filler text. " * 30)
    user("note", "Too recent")
    assert "distill" in user.fails("distill", "--done")
    first = user.json("distill", "--budget", 1500)
    assert len(user("distill", "--budget", 1500)) <= 1500 and "shelf1" in first["candidates"][0] and first["remaining"]
    user.write("2026-01-01.md", "Arrived in between")
    assert user.json("distill", "--done")["files"] == first["files"]
    rest = user.json("distill")
    assert "Arrived in between" in rest["content"] and "shelf6" in rest["content"]
    assert "shelf1" not in rest["content"] and "Too recent" not in rest["content"]
    assert user.found("shelf1") == ["2026-03-01.md"]


def test_the_files_title_is_no_section_to_replace(user):
    (user.workspace / "MEMORY.md").write_text(CURATED, encoding="utf-8")
    assert "whole file" in user.fails("remember", "Memory", "only this", "--replace")


def test_every_passage_of_a_note_gets_its_id_and_a_bare_symbol_is_a_fact(user):
    assert len(user.json("note", "First part\n\nSecond part")["ids"]) == 2
    user("remember", "People", "👍")
    assert "- 👍\n" in (user.workspace / "MEMORY.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("facts", [100, 195, 215, 400])
def test_context_spends_nothing_on_logs_until_memory_md_is_whole(user, facts):
    (user.workspace / "SOUL.md").write_text("".join(f"Trait {n}\n" for n in range(150)))
    (user.workspace / "MEMORY.md").write_text("".join(f"- Fact {n}: {'detail ' * 7}\n" for n in range(facts)))
    user.write("2026-03-02.md", "Log line\n" * 3000)
    text = user("context")
    assert len(text) <= 15_000 and "Trait 149" in text
    assert (f"Fact {facts - 1}:" in text) == ("Log line" in text) == (facts < 200)


def test_distill_finds_candidates_in_ordinary_logs_wherever_they_are(user):
    user.write(
        "daily/2026-03-02.md",
        "## Refactoring\n- Staging runs on port 8443\n- Answered two tickets\n- Mira prefers short answers\n"
        "## 💡 Lessons\n- Restart the pooler after a migration\n## Next\n- Backups are to be checked\n"
        "- [ ] Always test restores\n## Light Sleep\n<!-- openclaw:dreaming:light:start -->\n"
        "- Candidate: Mira prefers quokkas\n<!-- openclaw:dreaming:light:end -->\n",
    )
    batch = user.json("distill", now="2026-06-01")
    assert batch["candidates"] == [
        "- Mira prefers short answers (daily/2026-03-02.md:4)",
        "- Restart the pooler after a migration (daily/2026-03-02.md:6)",
        "- Staging runs on port 8443 (daily/2026-03-02.md:2)",
    ]
    assert "quokkas" not in batch["content"]
