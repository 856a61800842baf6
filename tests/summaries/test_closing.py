"""`pending --done`: an item leaves the list and the briefing, and nothing else changes."""

import shutil

import past
from replay import ClaudeCode, OpenClaw, open_items, todos, workflow_items


def test_a_box_is_ticked_where_it_stands(user):
    text = "\ufeff# Plan\r\n\r\n- [ ] Warn the support team\r\n- [ ] Warn the accountants\r\n"
    paths = [user.write(name, text.encode()) for name in ("plan.md", "copy.md")]
    assert "several open items" in user.fails("pending", "--done", "warn the")
    assert "no open item" in user.fails("pending", "--done", "walrus") + user.fails("pending", "--done", "")
    assert "give --done with" in user.fails("pending", "support", code=2)
    assert user("pending", "--done", "support", "team") == "Closed: Warn the support team\n"
    assert open_items(user) == ["Warn the accountants"]
    assert text.replace("[ ]", "[x]", 1).encode() in [path.read_bytes() for path in paths]


def test_a_box_in_a_source_is_closed_without_writing_to_it(user):
    path = user.workspace / "docs/plan.md"
    path.parent.mkdir()
    path.write_text("- [ ] Wash the camel\n")
    user("settings", "sources", '["docs"]')
    user("pending", "--done", "camel")
    assert open_items(user) == [] and path.read_text() == "- [ ] Wash the camel\n"


def test_items_in_prose_are_closed_one_by_one_and_may_be_opened_again(user):
    user.env["MEMORY_NOW"] = "2026-03-10T10:00"
    user.save("Look at the login", "Next steps:\n- Fix the login\n- Fix the login page if it fails")
    user("note", 'TODO: ask about "the" `key`')
    past.ClaudeCode(user).said("Plan the move", calls=[todos(Wire_refunds="pending")])
    user("import")
    items = open_items(user)
    assert len(items) == 4
    for done, item in enumerate(items, 1):
        user("pending", "--done", item)
        assert open_items(user) == items[done:]
    user.save("Look again", "TODO: Fix the login", now="2026-03-11T10:00")
    assert open_items(user) == ["TODO: Fix the login"]


def test_a_closed_item_leaves_the_briefing_and_does_not_revive_old_work(user):
    old = ClaudeCode(user)
    new = ClaudeCode(user)
    old.say("Plan the move of the ledger", calls=[todos(Wire_refunds="pending", Warn_support="pending")])
    new.say("Speed up the export of invoices", calls=[todos(Add_an_index="pending")])
    user("checkpoint", "--next", "- Profile it\n- Cache totals", "--blocker", "No access to staging")
    for words in ("wire refunds", "profile it", "no access"):
        user("pending", "--done", words)
    assert open_items(user) == ["Add an index", "Cache totals", "Warn support"]
    assert "Wire refunds" not in workflow_items(user, "pending")
    assert user.json("state")["objective"] == "Speed up the export of invoices"
    old.say("How large is the ledger?")
    for text in (old.compact(), new.compact(), (user.store / "CURRENT_STATE.md").read_text()):
        state = text.partition("Done:")[0]
        assert not any(words in state for words in ("Wire refunds", "Profile it", "No access"))
    user("checkpoint", "--next", "Profile it")
    assert "Profile it" in open_items(user)


def test_a_checkpoint_that_a_later_session_took_over_is_closed_in_both(user):
    user("checkpoint", "--objective", "Move the ledger", "--next", "Compare totals", "--blocker", "No access")
    ClaudeCode(user).say("go on")
    user("pending", "--done", "compare")
    state = user.json("state")
    assert (state["next"], state["blockers"], open_items(user)) == ("", "No access", ["No access"])


def test_another_clones_item_is_closed_without_writing_to_its_log(user):
    sections = ("--objective", "Move the ledger", "--next", "Compare totals", "--blocker", "No access")
    updated = user.json("checkpoint", *sections, now="2026-03-10T10:00")["updated"]
    logs = {path: path.read_bytes() for path in user.store.glob("sessions/*/*")}
    shutil.rmtree(user.store / ".local")
    user("pending", "--done", "compare")
    state = user.json("state")
    assert (state["objective"], state["next"], open_items(user)) == ("Move the ledger", "", ["No access"])
    assert logs == {path: path.read_bytes() for path in logs} and state["updated"] == updated
    user("pending", "--done", "access")
    assert open_items(user) == [] and user.json("state")["blockers"] == ""


def test_a_checkpoint_that_came_from_another_clone_is_closed_in_the_session_that_took_it(user):
    user("checkpoint", "--objective", "Move the ledger", "--next", "Compare totals", "--blocker", "No access")
    shutil.rmtree(user.store / ".local")
    ClaudeCode(user).say("go on")
    user("pending", "--done", "compare")
    assert user.json("state")["next"] == "" and open_items(user) == ["No access"]


def test_a_group_is_refused_before_anything_changes(user):
    group = OpenClaw(user, "agent:main:telegram:group:-7")

    def command(words):
        ctx = {"sessionKey": "agent:main:telegram:group:-7", "workspaceDir": str(user.workspace), "args": words}
        return user.hook("openclaw", {"hook": "command", "event": {}, "ctx": ctx})["text"]

    group.say("Plan the move of the ledger")
    command('checkpoint --next "Compare totals"')
    assert "a group cannot" in command("pending --done compare") and "Compare totals" in command("pending")
