"""The viewer in a browser: a card shows its file as it was written, and as nothing but text."""

import pytest

from browsing import (
    PHONE,
    converse,
    go_back,
    in_one_browser,
    is_on_screen,
    open_list,
    read,
    texts,
    wait_for_reader,
)
from replay import ClaudeCode

HOSTILE = (
    "</script><script>window.ran = 1</script> <!-- <script> <img src=x onerror='window.ran = 1'> "
    "[link](javascript:window.ran=1) {{script}} \\1 &amp; 记忆"
)
DIFF = "--- a/pay.py\n+++ b/pay.py\n@@ -1,3 +1,3 @@\n def total(x):\n-    return 2**10 + 3**2\n+    return x\n- a\n+ b"
CODE = "\n".join(f"# Step {n}\nif ready:\n\t- x **= 2**10 + 3**2\n\n    > `{n}`" for n in range(30))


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
    wait_for_reader(page, "2026-03-12")
    assert HOSTILE[:100] in page.text_content("#content")
    open_list(page, "Open items")
    assert HOSTILE in page.text_content("#content")
    page.fill("#query", "script onerror")
    assert "onerror" in texts(page, ".row mark")
    assert page.evaluate("[window.ran, document.scripts.length, document.compatMode]") == [None, 2, "CSS1Compat"]
    assert page.locator("img, b, a:not([href^='#'])").count() == 0


def test_the_policy_refuses_markup_and_loading(user, browser):
    page = browser.new_page()
    page.goto(user.json("view")["url"])
    with pytest.raises(Exception, match=r"TrustedHTML|Sink type mismatch"):
        page.evaluate("document.body.innerHTML = '<b>'")
    refused = """new Promise((done) => {
        document.onsecuritypolicyviolation = (event) => event.blockedURI === "data" && done(event.effectiveDirective);
        setTimeout(done, 20000);
        new Image().src = "data:,";
    })"""
    assert page.evaluate(refused) == "img-src"
    page.close()


def test_code_is_shown_as_it_was_stored(user, visit):
    fenced = f"```python\n{CODE}\n```"
    ClaudeCode(user).say("Show the change", f"Here:\n\n```diff\n{DIFF}\n```\n\nAnd bare:\n\n{DIFF}\n\nOr:\n\n- a\n+ b")
    user.write("snippets.md", f"# In a file\n\n{fenced}\n")
    user("note", f"In a note\n\n{fenced}")
    user.save("In an entry", fenced)
    page = visit()
    read(page, "Show the change")
    assert texts(page, ".body pre") == [DIFF, DIFF, "- a\n+ b"]
    for title in ("In a file", "In a note", "In an entry"):
        read(page, title)
        assert texts(page, ".body pre") == [CODE]


def test_stars_stay_unless_they_stress_words(user, visit):
    literal = ["2**10 + 3**2", "f(*args, **kwargs, **more)", "src/**/a/**/b and *.py, *.js", "a * b * c", "__init__"]
    literal += ["snake_case_name and _private_names_too", "_config_.py"]
    user.save("Stars", "\n\n".join([*literal, "Be **very `so`** *sure*, _quite so_: 这是**重点**了"]))
    page = visit()
    assert "2**10 + 3**2" in page.text_content(".row .preview")
    read(page, "Stars")
    assert texts(page, ".body p") == [*literal, "Be very so sure, quite so: 这是重点了"]
    assert texts(page, ".body :is(strong, em)") == ["very so", "sure", "quite so", "重点"]


def test_tables_lists_and_headings_are_drawn(user, visit):
    user.write(
        "plan.md",
        "---\nowner: finance\n---\n# Plan\n\n## Hosts\n\n### Staging\n\n| Name | Port |\n|---|--:|\n"
        "| `a|b` | 1 |\n| c \\| d | |\n\n- Top\n  - Middle\n    1. Bottom\n- [x] Done\n\n> Quoted\n\nOne.\n\nTwo.\n",
    )
    page = visit()
    read(page, "Plan")
    assert texts(page, ".body :is(h3, h4, h5)") == ["Hosts", "Staging"]
    assert texts(page, ".body :is(th, td)") == ["Name", "Port", "a|b", "1", "c | d", ""]
    assert texts(page, ".body li li li") == ["Bottom"] and texts(page, ".body blockquote") == ["Quoted"]
    markers = page.locator(".body li").evaluate_all("(items) => items.map((item) => item.dataset.marker)")
    assert markers == ["•", "•", "1.", "☑"] and "owner: finance" in page.text_content(".body")
    ruled = "(nodes) => nodes.filter((node) => getComputedStyle(node).borderBottomWidth !== '0px').length"
    assert page.locator(".body :not(th, td)").evaluate_all(ruled) == 0


def test_odd_markdown_loses_no_word(user, visit):
    odd = [
        ">" * 3000 + " a1",
        "> " * 3000 + "a2",
        "- " * 3000 + "a3",
        "|a4|\n|-|\n|a5|a6|",
        "-\n1.\na7",
        "```a8 too\na9",
    ]
    user.save("Odd", "\n\n".join(odd))
    page = visit()
    read(page, "Odd")
    assert [n for n in range(1, 10) if f"a{n}" not in page.text_content(".body")] == []


def test_a_source_leads_to_its_line_and_back_to_where_one_was(user, visit):
    filler = "".join(f"\n> \n> Paragraph {n} of the reply." for n in range(30))
    turns = "".join(
        f"\n### 09:{n:02}\n- **Topic:** Repair exporter number {n}\n- **Messages:** 1 user / 1 assistant\n"
        f"- **Est. tokens:** ~9\n\n> **User:** Repair exporter number {n}\n\n> **Assistant:** Well.{filler}\n"
        for n in range(12)
    )
    log = user.write("sessions/2026-03-11/long (1).txt", f"---\nagent_id: main\n---\n{turns}")
    page = visit(viewport={"width": 1280, "height": 240})
    page.get_by_text("Day’s summary").click()
    link = page.locator("#content .source").last
    link.scroll_into_view_if_needed()
    top, line = page.evaluate("reader.scrollTop"), int(link.get_attribute("title").rpartition(":")[2])
    link.click()
    cited = page.locator(".cited")
    request = log.read_text(encoding="utf-8").split("\n")[line - 1].rpartition("** ")[2]
    assert cited.text_content() == request and is_on_screen(cited)
    go_back(page)
    wait_for_reader(page, "2026-03-11")
    assert page.evaluate("reader.scrollTop") == top and link.evaluate("(link) => link === document.activeElement")


def test_any_line_can_be_addressed(user, visit):
    user.write("list.md", "".join(f"- Fact {n}\n" for n in range(1, 451)))
    converse(user, "one", "Which port is it?", "It is 8443.")
    page = visit()
    for place, words in (("list.md:399", "Fact 399"), ("sessions/2026-03-11/one.txt:13", "It is 8443.")):
        page.evaluate("(place) => location.hash = place", place)
        assert is_on_screen(page.locator(".cited", has_text=words))


@in_one_browser
def test_sections_that_start_alike_are_told_apart(user, visit):
    (user.workspace / "MEMORY.md").write_text("## Staging\n\n- Uses Postgres\n\n## Production\n\n- Uses Postgres\n")
    entry = "---\nid: abc123\nagent_id: main\n---\n# "
    user.write("2026-03-10/one.md", entry + "Original\n")
    user.write("2026-03-10/one (copy).md", entry + "Edited elsewhere\n")
    page = visit()
    for title in ("Staging", "Production", "Original", "Edited elsewhere"):
        read(page, title)
        assert texts(page, ".row[aria-current] .title") == [title]


def test_summaries_and_links_lead_to_entries_and_back(user, visit):
    cause = user.save("Store cents", "We decided to drop floats.", now="2021-01-01T10:00")["id"]
    user("dag-link", user.save("Fix rounding")["id"], cause, "same cause")
    page = visit()
    page.get_by_text("Week’s summary").last.click()
    wait_for_reader(page, "2020-W53")
    page.locator("#content p", has_text="drop floats").get_by_text("source").first.click()
    wait_for_reader(page, "Store cents")
    assert "← same cause" in page.text_content(".links") and page.locator(".graph line.manual").count() == 1
    page.click(".graph a")
    wait_for_reader(page, "Fix rounding")
    go_back(page)
    wait_for_reader(page, "Store cents")


@in_one_browser
def test_links_that_notes_make_to_each_other_can_be_followed_round(user, visit):
    user.write("alpha.md", "# Alpha\n\nFirst.\n\nSee [[beta]].\n")
    user.write("beta.md", "# Beta\n\nBack to [the start](alpha.md).\n")
    page = visit()
    read(page, "Alpha")
    for title in ("Beta", "Alpha"):
        assert page.locator(".graph line.manual").count() > 0
        page.click(".links a")
        wait_for_reader(page, title)


def test_a_link_is_on_the_day_that_has_it_and_every_link_is_listed(user, visit):
    user.write("plan.md", "# The plan\n\nMove the ledger.\n")
    user.write("standups.md", "# Standups\n\n## 2026-03-09\n\nRested.\n\n## 2026-03-10\n\nAgreed on [[plan]].\n")
    for n in range(17):
        user.write(f"n{n}.md", f"# Topic {n}\n\nWords.\n")
    user.save("Hub", " ".join(f"[[n{n}]]" for n in range(17)))
    page = visit()
    read(page, "2026-03-09")
    assert texts(page, ".links a") == []
    read(page, "2026-03-10")
    page.click(".links a")
    wait_for_reader(page, "The plan")
    assert texts(page, ".links a") == ["Standups › 2026-03-10"]
    read(page, "Hub")
    assert texts(page, ".links a") == [f"Topic {n}" for n in range(17)]


def test_a_wide_diagram_scrolls_and_a_chinese_column_stays_readable(user, visit):
    diagram = "\n".join(" ".join([row] * 12) for row in ("+------+", "| node |", "+------+"))
    table = (
        f"| 状态 | 说明 | Notes |\n|---|---|---|\n| 已经完成 | {'账本迁移' * 15} | {'reconciliation_of_totals ' * 9} |"
    )
    user.save("Layout", f"```\n{diagram}\n```\n\n{table}")
    page = visit(**PHONE)
    read(page, "Layout")
    lines = """(node) => {
        const range = new Range();
        range.selectNodeContents(node);
        return new Set([...range.getClientRects()].map((box) => box.top)).size;
    }"""
    code = page.locator(".body pre")
    assert (
        code.evaluate(lines) == 3 and code.evaluate("(node) => { node.scrollLeft = 99; return node.scrollLeft }") == 99
    )
    short, long, _ = (cell.evaluate(lines) for cell in page.locator(".body td").all())
    assert short == 1 and 1 < long <= 6
