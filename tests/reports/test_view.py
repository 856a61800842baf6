"""`view`: what goes into the page, and how the page behaves in a real browser."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from conftest import snapshot

NOW = "2026-03-12T16:40"
HOSTILE = (
    "</script><script>window.ran = 1</script> <!-- <script> <img src=x onerror='window.ran = 1'> "
    "[link](javascript:window.ran=1) {{script}} \\1 &amp; 记忆"
)


@pytest.fixture(autouse=True)
def fixed_clock(user):
    user.env["MEMORY_NOW"] = NOW


def written(user, *flags):
    return Path(user.json("view", *flags)["file"]).read_text(encoding="utf-8")


def data_of(text):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', text, re.S)[1])


def converse(user, name, question, answer, fields="agent_id: main"):
    topic = question if len(question) <= 120 else question[:119] + "…"
    user.write(
        f"sessions/2026-03-11/{name}.txt",
        f"---\n{fields}\n---\n# Session Log — 2026-03-11\n\n### 09:15\n- **Topic:** {topic}\n"
        f"- **Messages:** 1 user / 1 assistant\n- **Est. tokens:** ~9\n\n"
        f"> **User:** {question}\n\n> **Assistant:** {answer}\n",
    )


def test_every_kind_of_memory_is_a_card(user):
    user.save("Fix rounding", "- Round once\n- Half to even", "--tag", "billing")
    user("note", "Staging moved #deploy", now="2026-03-12T09:00")
    user("note", "Lunch is at noon", now="2026-03-12T11:00")
    user("remember", "People", "Mira prefers short answers")
    user.write("projects/ledger.md", "# Ledger plan\n\nBackfill March first.\n")
    converse(user, "one", "Which port is it?", "It is 8443.")
    user("checkpoint", "--objective", "Move the ledger", "--next", "Compare totals")
    user("build")
    data = data_of(written(user))
    assert sorted((card["role"], card["title"], card["parts"][-1]["text"]) for card in data["cards"]) == [
        ("curated", "People", "Mira prefers short answers"),
        ("entry", "Fix rounding", "- Round once\n- Half to even"),
        ("log", "Lunch is at noon", "Lunch is at noon"),
        ("log", "Staging moved #deploy", "Staging moved #deploy"),
        ("note", "Ledger plan", "Backfill March first."),
        ("session", "Which port is it?", "It is 8443."),
    ]
    logs = [(card["time"], card["tags"]) for card in data["cards"] if card["role"] == "log"]
    assert logs == [("11:00", []), ("09:00", ["deploy"])]
    assert [(each["objective"], each["sections"]) for each in data["work"]] == [
        ("Move the ledger", {"Next Action": "Compare totals"})
    ]
    assert sorted(data["summaries"]) == ["2026-03-11", "2026-03-12", "2026-W11"]


def test_a_summary_without_sources_is_kept(user):
    user.write("summaries/daily/2024-05-06.md", "# Daily Summary — 2024-05-06\n\n## Topics\n1. Chose Postgres\n")
    (card,) = data_of(written(user))["cards"]
    assert card["day"] == "2024-05-06" and "Chose Postgres" in card["parts"][-1]["text"]


def test_the_page_holds_only_what_is_in_scope(user):
    mine = user.save("Tune the aardvark", "", "--tag", "zoo")["id"]
    user.save("Feed the badger", "", "--agent-id", "ops", "--tag", "zoo")
    shared = user.save("Wash the camel", "", "--agent-id", "ops", "--shared")["id"]
    user("note", "Walk the dingo", "--agent-id", "ops")
    user("checkpoint", "--objective", "Count the emus", "--agent-id", "ops")
    converse(user, "group", "Where is the ferret?", "Asleep.", "agent_id: main\nchat: agent:main:telegram:group:7")
    user("dag-link", mine, shared, "gecko reasons")
    user("build")
    animals = ("aardvark", "badger", "camel", "dingo", "emus", "ferret", "gecko")
    for agent, expected in (("main", "aardvark camel gecko"), ("ops", "badger camel dingo emus")):
        text = written(user, "--agent-id", agent)
        assert [animal for animal in animals if animal in text] == expected.split()


def test_what_was_forgotten_or_corrected_is_nowhere_in_the_page(user):
    kept = user.save("Keep the heron", "", "--tag", "birds")["id"]
    user.env["MEMORY_NOW"] = "2026-03-11T09:15"  # When the conversation below takes place.
    gone = user.save("Hide the ibis nest", "We decided to move the ibis.", "--tag", "birds")["id"]
    old = user.save("The jackal is on port 1")["id"]
    user("dag-link", kept, gone, "ibis again")
    note = user.json("note", "The koala sleeps here #koala")["id"]
    user("note", "The lemur stays")
    converse(user, "one", "Hide the ibis nest", "Done with that.")
    user("checkpoint", "--objective", "Watch birds", "--next", "Hide the ibis nest")
    user("build")
    assert all(word in written(user) for word in ("ibis", "jackal", "koala"))
    user("forget", gone)
    user("forget", note)
    user.save("It is on port 2", "", "--supersedes", old)
    text = written(user)
    asked = ("heron", "ibis", "jackal is", "port 1", "koala", "lemur", gone)  # The correction has the old one's tags.
    assert [word for word in asked if word in text] == ["heron", "lemur"]


def test_a_forgotten_prompt_does_not_live_on_as_a_topic(user):
    converse(user, "one", "Why does the zebra exporter drop rows" + " again and again" * 9, "A missing lock.")
    (card,) = data_of(written(user))["cards"]
    user("forget", card["parts"][0]["id"])
    text = written(user)
    assert "zebra" not in text and "A missing lock." in text


def test_secrets_in_hand_written_files_are_masked(user):
    secret = "password=hunter2hunter2 <private>my diagnosis</private>"
    user.write("2026-03-10/main-x-abc.md", f"---\nid: abc\nagent_id: main\n---\n# Deploy {secret}\n\n{secret}\n")
    user.write("2026-03-10.md", f"## 09:00 — {secret}\n")
    user.write("CURRENT_STATE.md", f"# Current State\n\n## Objective\n{secret}\n")
    text = written(user)
    assert "hunter2" not in text and "diagnosis" not in text
    data = data_of(text)
    assert len(data["cards"]) == 2 and data["work"][0]["objective"] == "password=[redacted] [private]"


def test_viewing_changes_no_note_and_replaces_only_its_own_page(user):
    user.save("Fix rounding")
    before = snapshot(user.workspace)
    assert user.home in Path(user.json("view")["file"]).parents
    assert snapshot(user.workspace) == before
    user("view", "--out", "page.html")
    user.save("Add retries")
    assert "Add retries" in written(user, "--out", "page.html")
    theirs = user.workspace / "index.html"
    theirs.write_text('<!doctype html>\n<html lang="en">\n')
    assert "choose another --out" in user.fails("view", "--out", theirs)
    assert theirs.read_text() == '<!doctype html>\n<html lang="en">\n'


def test_a_purge_leaves_no_page_with_the_text(user):
    saved = user.save("Hide the ibis nest")
    path = Path(user.json("view")["file"])
    user("forget", saved["id"], "--purge")
    assert not path.exists()


def test_huge_files_make_cards_of_bounded_size(user):
    saved = user.save("Dump the log", "A line of the log.\n" * 4000)
    user.write("list.md", "".join(f"- Fact {n}\n" for n in range(450)))
    cards = data_of(written(user))["cards"]
    assert sorted(len(card["parts"]) for card in cards if card["role"] == "note") == [50, 200, 200]
    (text,) = [card["parts"][0]["text"] for card in cards if card["role"] == "entry"]
    assert len(text) < 51_000 and f"`show {saved['id']}`" in text


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    api = pytest.importorskip("playwright.sync_api")
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not path:
        pytest.skip("Chromium is not on PATH")
    with api.sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=path,
            chromium_sandbox=os.geteuid() != 0,
            args=["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"],
            env={"HOME": str(tmp_path_factory.mktemp("browser")), "PATH": os.defpath},
        )
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser, user):
    """Writes the page and opens it. Any script error, policy breach or further request fails the test."""
    pages, problems = [], []

    def open_page(*flags, **options):
        address = user.json("view", *flags)["url"]
        page = browser.new_page(**options)
        pages.append(page)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda request: request.url == address or problems.append(request.url))
        page.goto(address)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert problems == []


def titles(page):
    return page.locator(".row .title").all_text_contents()


def read(page, title):
    page.locator(".row", has_text=title).click()
    wait_for_reader(page, title)


def wait_for_reader(page, title):
    page.locator("#reader[open] #title", has_text=title).wait_for()


def focused(page):
    return page.locator(":focus").text_content()


def run_in_shell(user, scope, name):
    """As a person would: pasted into a shell, in another folder, with nothing to name the workspace or agent."""
    line = scope.locator(f'[data-command="{name}"] pre').text_content()
    env = {key: text for key, text in user.env.items() if key != "WORKSPACE_ROOT"}
    done = subprocess.run(["/bin/sh", "-c", line], env=env, cwd=user.home, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_stored_text_stays_text(user, visit):
    first = user.save(HOSTILE, HOSTILE)["id"]
    user("dag-link", user.save("Other")["id"], first, HOSTILE)
    user("checkpoint", "--objective", HOSTILE, "--next", HOSTILE)
    user.write("<img src=x>.md", f"---\ntags: [<b>]\n---\n# Plain\n\n```\n{HOSTILE}\n```\n")
    page = visit()
    assert page.text_content("#work h2") == page.text_content("#work dd") == HOSTILE
    read(page, "Plain")
    assert HOSTILE in page.text_content("#content .prose pre")
    read(page, "Other")
    assert HOSTILE in page.text_content(".links li span")
    page.click(".links a")
    wait_for_reader(page, "onerror")
    assert page.text_content("#title") == HOSTILE
    page.get_by_text("Day’s summary").click()
    wait_for_reader(page, "Daily Summary")
    assert HOSTILE in page.text_content("#content")
    assert page.evaluate("[window.ran, document.scripts.length, document.compatMode]") == [None, 2, "CSS1Compat"]
    assert page.locator("img, b, a:not([href^='#'])").count() == 0


def test_the_policy_refuses_markup_and_loading(user, browser):
    page = browser.new_page()
    page.goto(user.json("view")["url"])
    with pytest.raises(Exception, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>'")
    refused = """new Promise((done) => {
        document.onsecuritypolicyviolation = (event) => event.blockedURI === "data" && done(event.effectiveDirective);
        setTimeout(done, 20000);
        new Image().src = "data:,";
    })"""
    assert page.evaluate(refused) == "img-src"
    page.close()


def test_filters_combine_and_clear(user, visit):
    user.save("Fix rounding", "Half to even", "--tag", "billing", now="2026-03-10T10:00")
    user.save("Send invoices", "发票已发送", "--tag", "billing", now="2026-03-11T10:00")
    user("note", "Rounding came up again", now="2026-03-11T12:00")
    page = visit(timezone_id="America/Los_Angeles")
    everything = ["Rounding came up again", "Send invoices", "Fix rounding"]
    assert titles(page) == everything
    assert page.locator(".day h3").all_text_contents() == ["Wednesday 11 March", "Tuesday 10 March"]
    for query, expected in (("EVEN round", ["Fix rounding"]), ("发票", ["Send invoices"]), ("(.*", [])):
        page.fill("#query", query)
        assert titles(page) == expected
    assert page.is_visible("#no-match")
    page.click("#clear")
    page.click('#tags [value="#billing"]')
    assert titles(page) == everything[1:]
    page.get_by_label("11 Mar 2026: 1 item").click()
    assert titles(page) == ["Send invoices"] and page.text_content("#count") == "1 of 3 items · 11 Mar 2026"
    page.click("#clear")
    page.click('#kinds [value="Daily log"]')
    assert titles(page) == everything[:1]


def test_summaries_and_links_lead_to_entries_and_back(user, visit):
    cause = user.save("Store cents", "We decided to drop floats.", now="2021-01-01T10:00")["id"]
    user("dag-link", user.save("Fix rounding")["id"], cause, "same cause")
    page = visit()
    page.get_by_text("Week’s summary").last.click()
    wait_for_reader(page, "2020-W53")
    page.locator("#content .item", has_text="drop floats").get_by_text("source").click()
    wait_for_reader(page, "Store cents")
    assert "← same cause" in page.text_content(".links") and page.locator(".graph line.manual").count() == 1
    page.click(".graph a")
    wait_for_reader(page, "Fix rounding")
    page.go_back()
    wait_for_reader(page, "Store cents")


@pytest.mark.parametrize("width", [1280, 390])
def test_the_keyboard_is_enough(user, visit, width):
    user.save("Fix rounding", now="2026-03-12T10:00")
    user.save("Fix retries", now="2026-03-12T11:00")
    user.save("Old matter", now="2025-03-06T11:00")
    page = visit(viewport={"width": width, "height": 800})
    press = page.keyboard.press
    page.keyboard.type("/fix")
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        press(key)
    wait_for_reader(page, "Fix rounding")
    assert focused(page) == "Fix rounding"
    press("Escape")
    assert page.is_hidden("#reader") and focused(page).startswith("10:00Fix rounding")
    press("Escape")
    assert len(titles(page)) == 3
    for key in ("Tab", "Tab", "Tab", *["ArrowLeft"] * 53, "Enter"):  # The theme, earlier weeks, then today.
        press(key)
    assert titles(page) == ["Old matter"]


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
    assert page.get_by_label("Copy the command to correct").is_disabled()
    page.get_by_label("What is true instead?").fill(correction)
    run_in_shell(user, page, "correct")
    read(page, "Stale advice")
    run_in_shell(user, page, "forget")
    read(page, "People")
    part = page.locator(".part", has_text="Noor")
    part.locator("summary").click()
    run_in_shell(user, part, "forget")
    cards = data_of(written(user))["cards"]
    assert sorted((card["title"], card["author"], card["parts"][-1]["text"]) for card in cards) == [
        (correction, "ops", ""),
        ("People", "", "Mira likes tea"),
    ]
    assert not (user.home / "oops").exists()


def test_copy_fills_the_clipboard(user, visit):
    saved = user.save("Fix rounding", "", "--agent-id", "ops")
    page = visit("--agent-id", "ops", permissions=["clipboard-read", "clipboard-write"])
    read(page, "Fix rounding")
    page.get_by_label("Copy the command to forget").click()
    page.get_by_text("Copied").wait_for()
    expected = f" forget --workspace '{user.workspace}' --agent-id ops {saved['id']}"
    assert page.evaluate("navigator.clipboard.readText()").endswith(expected)


def test_an_empty_memory_says_how_to_start(user, visit):
    page = visit()
    assert page.is_visible("text=Nothing is remembered yet") and not user.store.exists()
    run_in_shell(user, page, "save a note")
    run_in_shell(user, page, "write this page again")
    page.reload()
    assert titles(page) == ["I prefer short answers"]


def test_a_phone_never_scrolls_sideways(user, visit):
    user.save("W" * 150, f"{'x' * 400}\n\n```\n{'y' * 400}\n```", "--tag", "t" * 64)
    user("checkpoint", "--objective", "z" * 200)
    page = visit(viewport={"width": 320, "height": 640}, is_mobile=True, has_touch=True)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.tap(".row")
    wait_for_reader(page, "WWW")
    assert page.evaluate("document.getElementById('reader').scrollWidth") == 320
    page.tap("#close")
    assert page.is_hidden("#reader")


def test_the_theme_follows_the_system_until_switched(visit):
    def brightness(page):
        return int(re.search(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0])

    light, dark = visit(color_scheme="light"), visit(color_scheme="dark")
    assert brightness(dark) < 50 and brightness(light) > 200
    dark.click("#theme")
    assert brightness(dark) == brightness(light)


def test_a_long_timeline_is_drawn_as_it_is_scrolled(user, visit):
    user.write("2026-03-10.md", "".join(f"## {n // 60:02}:{n % 60:02} — Item number {n}.\n" for n in range(1000)))
    page = visit()
    drawn = len(titles(page))
    assert 0 < drawn <= 120
    page.keyboard.press("End")
    page.locator(".row").nth(drawn).wait_for(state="attached")
    page.fill("#query", "number 0.")
    assert "Item number 990." in titles(page)
