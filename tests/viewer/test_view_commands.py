"""The viewer in a browser: the commands that it offers, pasted into a real shell, and its lists."""

from pathlib import Path

import pytest

from browsing import (
    data_of,
    go_back,
    in_one_browser,
    is_on_screen,
    needs_chromium,
    open_list,
    read,
    remedies_of,
    run_in_shell,
    text_of,
    texts,
    titles,
    wait_for_reader,
    written,
)
from replay import EDIT, ClaudeCode, todos


def change(scope, old, new):
    field = scope.get_by_label("Text", exact=True)
    assert old in field.input_value()
    field.fill(field.input_value().replace(old, new))


def test_the_commands_work_in_a_shell(user, visit):
    user.workspace = user.workspace.rename(user.workspace.with_name("it's $(touch oops) here"))
    user.env["WORKSPACE_ROOT"] = str(user.workspace)
    user.save("Port is 1", "", "--agent-id", "ops", "--shared")
    user.save("Stale advice", "", "--agent-id", "ops", "--shared")
    user("remember", "People", "Mira likes tea")
    user("remember", "People", "Noor likes coffee")
    correction = "--port is '2' `touch oops` $HOME; \\ !"
    page = visit()
    read(page, "Port is 1")
    page.get_by_text("Correct it").click()
    assert page.get_by_label("Copy the command to correct").count() == 0
    page.get_by_label("Title", exact=True).fill(correction)
    page.get_by_label("Text", exact=True).fill(f"{correction} %s \\c\x1b.")
    run_in_shell(user, page, "correct")
    read(page, "Stale advice")
    run_in_shell(user, page, "forget")
    read(page, "People")
    run_in_shell(user, remedies_of(page, "Noor"), "forget")
    cards = data_of(written(user))["cards"]
    assert sorted((card["title"], card["author"], text_of(card)) for card in cards) == [
        (correction, "ops", f"{correction} %s \\c ."),
        ("People", "", "- Mira likes tea"),
    ]
    assert not (user.home / "oops").exists()


@in_one_browser
def test_correcting_one_fact_of_an_entry_keeps_the_rest(user, visit):
    body = "It's on port 8443.\n\n- Owned by ops\n\n```make\nall:\n\tprintf 'a\\n' $HOME\n```"
    user.save("Set up staging", body, "--tag", "hosts", "--priority", "P0")
    page = visit()
    read(page, "Set up staging")
    page.get_by_text("Correct it").click()
    change(page, "8443", "9443")
    run_in_shell(user, page, "correct")
    (card,) = data_of(written(user))["cards"]
    assert (card["title"], text_of(card)) == ("Set up staging", body.replace("8443", "9443"))
    assert "hosts" in card["tags"] and card["priority"] == "P0"


@pytest.mark.parametrize("store", [[], ["--global"]], ids=["project", "global"])
def test_a_fact_is_corrected_in_its_place(user, visit, store):
    user("note", "A quiet day")
    for fact in ("Staging is on port 8443, in Dublin", "Backups run nightly"):
        saved = user.json("remember", "Hosts", fact, *store)
    path = user.store / saved["file"]
    before = path.read_text()
    page = visit()
    read(page, "Hosts")
    assert texts(page, ".row[aria-current] .badge") == ["Global"] * len(store)
    fact = remedies_of(page, "Staging")
    change(fact, "8443", "9443")
    run_in_shell(user, fact, "correct")
    assert path.read_text() == before.replace("8443", "9443") and "port 9443, in Dublin" in user("context")


@in_one_browser
def test_correcting_a_fact_with_a_masked_part_warns_that_it_would_go(user, visit):
    (user.workspace / "MEMORY.md").write_text("## Hosts\n\n- Staging <private>my own box</private>\n- Backups\n")
    page = visit()
    read(page, "Hosts")
    assert "what is masked" in remedies_of(page, "Staging").text_content()
    assert "what is masked" not in remedies_of(page, "Backups").text_content()


def test_each_piece_of_a_long_passage_has_its_own_commands(user, visit):
    user.write("long.md", "# Long\n\n" + "The ibis flies. " * 43 + "A heron wades by. " * 9)
    page = visit()
    read(page, "Long")
    pieces = remedies_of(page, "ibis")
    pieces.get_by_label("Passage").select_option(index=1)
    run_in_shell(user, pieces, "forget")
    text = written(user)
    assert "ibis" in text and "heron" not in text


def test_a_corrected_claim_is_marked_or_gone_wherever_it_was_captured(user, visit):
    claim = "We decided to keep login sessions in Redis on port 6380."
    host = ClaudeCode(user)
    host.ask("Where do login sessions live?")
    user.save("Choose the session store", f"{claim} Backups run nightly.")
    host.answer("Where do login sessions live?", f"{claim} Next steps:\n- Write the migration")
    host.reset()
    page = visit()
    read(page, "Choose the session store")
    page.get_by_text("Correct it").click()
    change(page, "Redis on port 6380", "Postgres")
    run_in_shell(user, page, "correct")
    page = visit()
    unmarked = """() => {
        const copy = document.body.cloneNode(true);
        for (const node of copy.querySelectorAll("del, script")) node.remove();
        return /(?<!\\[superseded by \\w+\\] )We decided to keep login sessions in Redis/.test(copy.textContent);
    }"""
    for link in page.locator("#timeline a, #lists a").all():
        link.click()
        link.and_(page.locator("[aria-current]")).wait_for()
        assert not page.evaluate(unmarked), page.text_content("#title")
    page.click('#kinds [value="Session"]')
    for query in ("", "6380"):
        page.fill("#query", query)
        assert "Corrected" in texts(page, ".row .badge") and texts(page, ".row del") == [claim]
        assert "[superseded" not in page.text_content("#timeline")
    read(page, "Where do login")
    assert texts(page, ".body del") == [claim]
    page.locator(".body").get_by_role("link", name="Corrected").click()
    wait_for_reader(page, "Choose the session store")


def test_what_is_hidden_is_listed_with_its_undo(user, visit):
    user.save("Hide the ibis nest")
    user("remember", "Zoo", "The walrus is fed at noon", "--global")
    user("note", "The koala sleeps here")
    page = visit()
    everything = titles(page)
    for title in everything:
        read(page, title)
        run_in_shell(user, page, "forget")
    page = visit()
    assert titles(page) == []
    open_list(page, "Hidden")
    printed = run_in_shell(user, page, "list their words") + run_in_shell(user, page, "list the global ones")
    assert all(animal in printed for animal in ("ibis", "walrus", "koala"))
    for item in page.locator(".list li").all():
        run_in_shell(user, item, "bring it back")
    assert titles(visit()) == everything


@in_one_browser
def test_the_page_tells_what_a_purge_does(user, visit):
    path = user.write("mine.md", "# Mine\n\nThe ibis nests here.\n")
    user("note", "The koala sleeps here")
    page = visit()
    read(page, "koala")
    assert "erases it and its copies for good" in page.text_content(".remedies")
    read(page, "Mine")
    told = page.text_content(".remedies")
    assert "for good" not in told and "delete line 3 of mine.md yourself" in told
    user("forget", "mine.md:3", "--purge")
    page = visit()
    open_list(page, "Hidden")
    assert "still in your own file" in page.text_content(".list") and "ibis" in path.read_text()


def test_copy_fills_the_clipboard(user, browser, visit):
    needs_chromium(browser, "grant the clipboard")
    saved = user.save("Fix rounding", "", "--agent-id", "ops")
    page = visit("--agent-id", "ops", permissions=["clipboard-read", "clipboard-write"])
    read(page, "Fix rounding")
    page.get_by_label("Copy the command to forget").click()
    page.get_by_text("Copied").wait_for()
    expected = f" forget --workspace '{user.workspace}' --agent-id ops {saved['id']}"
    assert page.evaluate("navigator.clipboard.readText()").endswith(expected)


@pytest.mark.parametrize(("is_named", "out"), [(True, []), (False, ["--out", "my page.html"])], ids=["named", "out"])
def test_an_empty_memory_says_how_to_start(user, visit, is_named, out):
    if not is_named:
        del user.env["WORKSPACE_ROOT"]
    page = visit(*out)
    assert page.is_visible("text=Nothing is remembered yet") and not user.store.exists()
    assert page.is_visible("#warning") == is_named
    run_in_shell(user, page, "save a note")
    run_in_shell(user, page, "write this page again")
    page.reload()
    assert titles(page) == ["I prefer short answers"] and user.found("short answers")
    assert page.is_hidden("#warning")


def test_each_open_item_leads_to_its_line_and_has_the_command_that_closes_it(user, visit):
    user.write("plan.md", "# Plan\n\n- [x] Pick a day\n- [ ] Warn the support team\n")
    user.save("Fix rounding", "TODO: backfill `it's` $HOME")
    host = ClaudeCode(user)
    host.say("Plan the move", calls=[todos(Wire_refunds="pending")])
    host.say("How large is the table?", "It has 94,000 rows.")
    user("checkpoint", "--next", "Compare totals", "--blocker", "--no access")
    page = visit()
    page.get_by_text("Close an item").click()
    wait_for_reader(page, "Open items")
    listed = [item["text"] for item in user.json("pending")]
    assert texts(page, ".list li > p:first-child") == [text.replace("`", "") for text in listed] and len(listed) == 5
    for words in ("Warn the support team", "Wire refunds", "Compare totals"):
        page.locator(".list li", has_text=words).get_by_text("source").click()
        assert words in page.text_content(".cited") and is_on_screen(page.locator(".cited"))
        go_back(page)
        wait_for_reader(page, "Open items")
    for done, item in enumerate(page.locator(".list li").all(), 1):
        run_in_shell(user, item, "close")
        assert [item["text"] for item in user.json("pending")] == listed[done:]


def test_a_copied_command_has_the_one_that_writes_the_page_again_beside_it(user, visit):
    user.save("Fix rounding")
    user.save("Fix retries")
    page = visit()
    page.fill("#query", "fix")
    page.click('#kinds [value="Entry"]')
    read(page, "Fix rounding")
    page.get_by_label("Copy the command to forget").click()
    assert is_on_screen(page.locator('#reader [data-command="write this page again"]'))
    for name in ("forget", "write this page again"):
        run_in_shell(user, page.locator("#reader"), name)
    page.reload()
    assert titles(page) == ["Fix retries"] and page.input_value("#query") == "fix"
    assert texts(page, '#kinds [aria-pressed="true"]') == ["Entry1"]


@pytest.mark.parametrize("width", [1280, 390])
def test_escape_keeps_an_edit(user, visit, width):
    user.save("Set up staging", "It is on port 8443.")
    page = visit(viewport={"width": width, "height": 800})
    read(page, "Set up staging")
    page.get_by_text("Correct it").click()
    change(page, "8443", "9443")
    page.keyboard.press("Escape")
    assert page.is_visible("textarea")
    page.keyboard.press("Escape")
    assert page.is_hidden("#reader")
    read(page, "Set up staging")
    assert page.input_value("textarea") == "It is on port 9443." and page.is_visible('[data-command="correct"]')


def test_a_habit_is_worded_and_kept(user, visit):
    ClaudeCode(user).say("Never push to master.")
    page = visit()
    open_list(page, "Habits")
    page.get_by_text("source").click()
    assert page.text_content(".cited") == "Never push to master."
    go_back(page)
    page.get_by_label("Rule").fill("Never push to master; open a pull request")
    run_in_shell(user, page, "keep")
    assert "> - Never push to master; open a pull request" in user("context")
    assert not any("Habits" in name for name in texts(visit(), "#lists a"))


def test_entries_and_turns_are_marked_stale_when_their_files_change(user, visit):
    path = Path(user.workspace, "src/pay.py")
    path.parent.mkdir()
    path.write_text("a")
    user.save("Round once", "See src/pay.py.")
    user.save("Lunch is at noon")
    ClaudeCode(user).say("Fix the totals", "They add up now.", [EDIT])
    assert texts(visit(), ".badge") == []
    path.write_text("b")
    page = visit()
    read(page, "Fix the totals")
    assert "src/pay.py has changed since" in page.text_content(".turn")
    page.click('#kinds [value="Stale"]')
    assert titles(page) == ["Round once", "Fix the totals"] and texts(page, ".row .badge") == ["Stale"] * 2
    read(page, "Round once")
    assert "Stale src/pay.py has changed since" in page.text_content("#content")


def test_what_was_injected_is_shown_as_it_was_sent(user, visit):
    user.save("Feed the walrus", "The walrus locker code is 48213.")
    block = ClaudeCode(user).ask("What is the walrus locker code?")
    page = visit()
    open_list(page, "Injected")
    assert texts(page, 'tr:has-text("Prompt") td') == ["Prompt", "1 of 1", str(len(block))]
    assert texts(page, ".list pre")[0] == block
    page.locator(".list li", has_text="1×").get_by_text("Feed the walrus").click()
    wait_for_reader(page, "Feed the walrus")


def test_an_injected_blocks_citations_open_their_notes(user, visit):
    user("remember", "Hosts", "Staging is in Dublin")
    user.write("my notes (old).md", "# Zoo\n\nThe walrus locker code is 48213.\n")
    ClaudeCode(user).say("Repair the heron exporter", "It skipped the last page.", [EDIT], now="2026-03-11T10:00")
    host = ClaudeCode(user)
    host.ask("What is the walrus locker code?")
    host.ask("What did we do yesterday?")
    page = visit()
    open_list(page, "Injected")
    for block in page.locator(".list summary").all():
        block.click()
    cited = {"MEMORY.md:": "Staging is in Dublin", "my notes (old).md:": "48213", "sessions/": "Repair the heron"}
    for place, words in cited.items():
        page.locator(".list pre a", has_text=place).first.click()
        page.locator("#reader:has(.cited)", has_text=words).wait_for()
        go_back(page)
        wait_for_reader(page, "Injected")
