"""The viewer in a browser: the filter, the calendar, the keyboard and small screens."""

import json
import re
import unicodedata

import pytest

from agent_memory.search import terms
from browsing import (
    PHONE,
    in_one_browser,
    is_on_screen,
    needs_chromium,
    open_list,
    read,
    texts,
    titles,
    wait_for_reader,
)
from conftest import ROOT
from replay import ClaudeCode, todos

NOTES = {
    "deploy": "Deploy the database to staging",
    "cafe": "The Café has a new menu",
    "ledger": "明天迁移账本到redis",
    "retry": "Retried invoiceTotal in totals.py on GitHub, in C++",
    "russian": "Перенести базу на серверы",
    "nginx": "Tidied the nginx config",
    "checksum": "Each customer gets checksums from PostgreSQL",
    "status": "Bought time: a 503 after 500ms on v3.2.1",
    "arabic": "نقلنا الكتاب وقاعدة",
    "log": "Rotated logs",
    "login": "Logins fail",
    "domain": "The domain is not the note's",
}
FINDS = {
    "deploying staging": "deploy", "staging, database": "deploy", "databases staged": "deploy", "deployment": "deploy",
    "deploy of stag": "deploy", "cafe menu": "cafe", "CAFE\u0301": "cafe", "ｃａｆｅ": "cafe", "账本迁移": "ledger",
    "账本的迁移，redis": "ledger", "账": "ledger", "retries": "retry", "invoice total": "retry", "github": "retry",
    "invoiceTotal": "retry", "totals.py": "retry", "c++": "retry", "серверов": "russian", "notes": "domain",
    "configuration nginx": "nginx", "customer's checksum": "checksum", "customer’s": "checksum", "postgres": "checksum",
    "chekcsum": "checksum", "buy": "status", "5xx": "status", "500": "status", "3.2": "status", "كتاب قاعدة": "arabic",
    "invoiceTotals": "retry", "`totals.py`": "retry", "totals.p": "retry", "stagi": "deploy", "other/totals.py": "",
    "invoice_total": "retry", "totals.py:12": "retry", "log": "log", "logi": "login",
    "main": "", "账户迁移": "", "cafe staging": "", "(.*": "", "\\": "",
}  # fmt: skip


def focused(page):
    return page.locator(":focus").text_content()


def test_the_filter_finds_other_forms_in_any_order_and_marks_them(user, visit):
    for name, text in NOTES.items():
        user.write(f"2026-03-10/main-{name}.md", f"---\nid: {name}\nagent_id: main\n---\n# {text}\n")
    page = visit()
    for query, name in FINDS.items():
        page.fill("#query", query)
        assert (query, titles(page)) == (query, [NOTES[name]] if name else [])
        assert bool(texts(page, ".row mark")) == bool(name), query
    page.fill("#query", "cafe menus")
    assert texts(page, ".row mark") == ["Café", "menu"]


def test_the_page_makes_the_same_terms_of_a_word_as_search_does(user, visit):
    """Of every word in this project, with endings added, and of some in other scripts."""
    sources = [*ROOT.glob("docs/*.md"), *ROOT.glob("scripts/**/*.py")]
    text = " ".join(path.read_text(encoding="utf-8") for path in sources)
    text += " Straße İstanbul ÉCOLES naïve Łódź ﬁles Ελληνικός серверами базы किताबों ज़रूर والكتاب مدرسة שָׁלוֹם"
    text += " EC2s k8s 504s 12GiB v10.2.3 XMLHttpRequest C# c++ don’t O'Brien's Will will IT soft\xadware"
    words = {word for word in terms.words(text) if not any(map(terms.is_unspaced, word))}
    endings = ("s", "ed", "ing", "ly", "ation", "ness", "ies", "ement")
    words |= {word + ending for word in words if word.isalpha() and word.islower() for ending in endings}
    ordered = sorted(word for word in words if unicodedata.is_normalized("NFC", word))
    in_page = visit().evaluate("(text) => JSON.stringify(text.match(WORD).map(termsOf))", " ".join(ordered))
    assert len(ordered) > 20_000
    assert dict(zip(ordered, json.loads(in_page))) == {word: terms.terms(word) for word in ordered}


def test_the_filter_finds_a_decision_that_is_shown_at_the_top(user, visit):
    user.save("Fix rounding")
    user.write("CURRENT_STATE.md", "# Current State\n\n## Objective\nMove\n\n## Key Decisions\n- Use one writer\n")
    page = visit()
    page.fill("#query", "writers")
    assert texts(page, "#work mark") == ["writer"] and page.is_hidden("#no-match")
    page.fill("#query", "rounding")
    assert page.is_hidden(".work")
    user("checkpoint", "--decision", "Keep the tables apart")
    page = visit()
    page.fill("#query", "table apart")
    assert texts(page, ".row mark") == texts(page, "#work mark") == ["tables", "apart"]


def test_the_next_action_and_blockers_are_in_view_beside_many_decisions(user, visit):
    decisions = [word for n in range(8) for word in ("--decision", f"Choice {n} {'was made for a reason ' * 6}")]
    user("checkpoint", "--objective", "Move", *decisions, "--next", "Compare totals", "--blocker", "No access")
    page = visit()
    assert all(is_on_screen(page.locator("#work dd", has_text=text)) for text in ("Compare totals", "No access"))
    page.get_by_text("4 more lines").click()
    page.locator("#work li", has_text="Choice 0").wait_for()


def test_the_calendar_on_a_phone_has_day_numbers(user, visit):
    user.save("Fix rounding", now="2026-03-10T10:00")
    day = visit(**PHONE).get_by_label("10 Mar 2026: 1 item")
    assert day.inner_text() == "10" and day.evaluate("(node) => parseFloat(getComputedStyle(node).fontSize)") > 10


@in_one_browser
def test_a_file_an_id_a_day_and_a_tag_can_be_typed(user, visit):
    saved = user.save("Fix rounding", "", "--tag", "billing", now="2026-02-10T10:00")
    user.write("standups.md", "Nothing new.\n")
    page = visit()
    for query in (saved["id"][:8], "2026-02-10", "#bill"):
        page.fill("#query", query)
        assert titles(page) == ["Fix rounding"], query
    for query in ("standup", "standups.md"):
        page.fill("#query", query)
        assert titles(page) == ["Nothing new."]


def test_a_match_deep_in_a_card_is_shown_in_its_row_and_scrolled_to(user, visit):
    filler = "".join(f"Paragraph {n} is about staging.\n\n" for n in range(80))
    user.save("A long story", f"{filler}{'Words before it. ' * 20}We deployed it to staging.\n\n{filler}")
    page = visit(**PHONE)
    page.fill("#query", "deploying staging")
    assert texts(page, ".row mark") == ["deployed", "staging"] and is_on_screen(page.locator(".row mark").first)
    read(page, "A long story")
    assert is_on_screen(page.locator(".body mark", has_text="deployed"))


@in_one_browser
def test_a_dated_section_is_on_its_day(user, visit):
    days = {"9 Mar": "2026-03-09", "10 Mar": "Tuesday, March 10, 2026", "11 Mar": "Standup 2026-03-11"}
    sections = (f"## {heading}\n\n### Done\n\n- Work of {day}\n\n" for day, heading in days.items())
    user.write("standups.md", "# Standups\n\nKept by the team.\n\n" + "".join(sections))
    page = visit()
    for day, heading in days.items():
        page.get_by_label(f"{day} 2026: 1 item", exact=True).click()
        assert titles(page) == [f"Standups › {heading}"]
        read(page, heading)
        assert texts(page, ".body .unit") == ["Done", f"Work of {day}"]
        page.get_by_text("Day’s summary").click()
        page.locator("#content li", has_text=f"Work of {day}").locator(".source").last.click()
        assert page.text_content(".cited") == f"Work of {day}"


@in_one_browser
def test_an_open_card_shows_the_new_filters_match_when_it_is_clicked_again(user, visit):
    user.save("Fix rounding", "Half to even.")
    page = visit()
    read(page, "Fix rounding")
    page.fill("#query", "even")
    read(page, "Fix rounding")
    assert texts(page, ".body mark") == ["even"]


def test_the_calendar_opens_on_the_latest_days_that_have_something(user, visit):
    user.save("Old matter", now="2024-03-06T11:00")
    assert visit(**PHONE).get_by_label("6 Mar 2024: 1 item").is_visible()


def test_much_work_in_flight_leaves_the_timeline_in_reach(user, visit):
    for n in range(18):
        user("checkpoint", "--session", f"s{n}", "--objective", f"Task {n}", "--next", f"Finish part {n}")
    ClaudeCode(user).say("Plan the move", calls=[todos(**{f"Step_{n}": "pending" for n in range(18)})])
    user.save("Fix rounding", now="2026-03-10T10:00")
    page = visit(**PHONE)
    assert is_on_screen(page.locator("#calendar"))
    page.get_by_label("10 Mar 2026: 1 item").click()
    assert is_on_screen(page.locator(".row"))
    open_list(page, "In flight")
    assert {f"Task {n}" for n in range(18)} <= set(texts(page, "#content h2"))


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


def test_a_phone_never_scrolls_sideways(user, visit):
    user.save("W" * 150, f"{'x' * 400}\n\n```\n{'y' * 400}\n```\n\n|{'a|' * 50}\n|{'-|' * 50}", "--tag", "t" * 64)
    user("checkpoint", "--objective", "z" * 200)
    page = visit(viewport={"width": 320, "height": 640}, has_touch=True)
    overflow = "(node) => node.scrollWidth - node.clientWidth"
    assert page.locator("html").evaluate(overflow) == 0
    page.click(".row")
    wait_for_reader(page, "WWW")
    assert page.locator("#reader").evaluate(overflow) == 0
    page.click("#close")
    assert page.is_hidden("#reader")


def test_the_theme_follows_the_system_until_switched(browser, visit):
    needs_chromium(browser, "set the colour scheme")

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
    page.fill("#query", "numbers 990")
    assert titles(page) == ["Item number 990."]
