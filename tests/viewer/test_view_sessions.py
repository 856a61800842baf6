"""The viewer in a browser: a session is one conversation, and citations and the filter lead to its turns."""

import os

import pytest

import past
from browsing import PHONE, is_on_screen, read, run_in_shell, texts, titles, wait_for_reader, written
from conftest import FIXTURES
from replay import COMMIT, EDIT, ClaudeCode

FAILING = ("Bash", {"command": "make check"}, "Error: totals differ by one cent")
LONG = "".join(f"Paragraph {n} of the reply.\n\n" for n in range(40))


def edit(path):
    return ("Edit", {"file_path": path}, "ok")


def test_a_long_session_over_midnight_is_one_conversation_with_an_outline(user, visit):
    session = past.ClaudeCode(user, at="2026-03-10T23:00:00")
    requests = [f"Repair exporter number {n}" for n in range(24)]
    for n, request in enumerate(requests):
        session.said(request, LONG * 6, at=f"2026-03-{10 + n // 12}T{23 * (n < 12):02}:{n:02}:00")
    user("import")
    assert len(list(user.store.glob("sessions/*/*.txt"))) > 1
    page = visit()
    assert titles(page) == requests[:1] and page.text_content("#count") == "1 item"
    assert texts(page, "#kinds button") == ["Session1"] and "24 turns" in page.text_content(".row")
    page.get_by_label("11 Mar 2026: 1 item").click()
    read(page, requests[0])
    assert is_on_screen(page.locator(".turn[open] > summary", has_text=requests[12]))
    assert texts(page, "#outline a") == requests and texts(page, "#outline time")[11:13] == [
        "10 Mar 23:11",
        "11 Mar 00:12",
    ]
    for request in (requests[20], requests[3], requests[3]):
        page.click("#to-outline")
        page.locator("#outline").get_by_text(request, exact=True).click()
        assert is_on_screen(page.locator(".turn[open] .cited", has_text=request))
    page.get_by_text("Open every turn").click()
    assert page.locator(".turn[open] .body").count() == 24


def test_a_turn_has_its_speakers_and_its_tools_folded_away(user, visit):
    host = ClaudeCode(user)
    reply = "User: is a label here.\n\n## Result\n\nIt rounds once."
    host.say("Fix the rounding", reply, [FAILING, EDIT], now="2026-03-12T09:15")
    user("checkpoint", "--next", "Compare totals", now="2026-03-12T10:00")
    host.say("Now the retries", "They back off.", now="2026-03-12T11:40")
    page = visit()
    assert page.text_content(".row").startswith("09:15Fix the rounding") and len(titles(page)) == 1
    read(page, "Fix the rounding")
    assert texts(page, ".turn time") == ["09:15", "10:00", "11:40"]
    assert texts(page, ".body .label") == ["User", "Assistant", "Next Action", "User", "Assistant"]
    assert texts(page, ".body h4") == ["Result"] and "User: is a label here." in texts(page, ".body p")
    assert texts(page, "#outline p") == ["Edited src/pay.py"] and "one cent" not in page.inner_text("#content")
    page.get_by_text("Tools: 1 command · 1 failure").click()
    page.locator(".tools pre", has_text="totals differ by one cent").wait_for()
    page.fill("#query", "cents differing")
    read(page, "Fix the rounding")
    assert is_on_screen(page.locator(".tools[open] mark").first)


@pytest.mark.parametrize("screen", [{}, PHONE], ids=["desk", "phone"])
def test_a_path_finds_the_session_that_changed_it_and_why(user, visit, screen):
    path = "src/lib/comments.ts"
    ClaudeCode(user).say(
        "Tidy the comments in src and lib", "Done, in ts.", [edit("src/comments.ts"), edit(f"{path}x")]
    )
    ClaudeCode(user).say("Explain the threads", f"They are built in `{path}`.")
    host = ClaudeCode(user)
    host.say("Where are replies sorted?", f"In {path}.\n\n{LONG}")
    host.say("Sort replies by age, as support asked", "Shall I?")
    host.say("yes", LONG, [edit("README.md"), edit(path)])
    page = visit(**screen)
    page.fill("#query", path)
    assert sorted(titles(page)) == ["Explain the threads", "Where are replies sorted?"]
    assert f"Edited {path}, asked: Sort replies by age, as support asked" in texts(page, ".preview")
    page.fill("#query", f"{user.workspace}/{path}")
    page.click('#kinds [value="Edited it"]')
    assert titles(page) == ["Where are replies sorted?"]
    read(page, "Where are replies")
    assert is_on_screen(page.locator(".turn p.quiet mark"))
    assert texts(page, "#outline .badge") == ["Match"] * 2


@pytest.mark.parametrize("is_named", [True, False], ids=["named", "found"])
def test_a_session_is_found_by_its_id_and_has_the_command_that_resumes_it(user, visit, is_named):
    if not is_named:
        del user.env["WORKSPACE_ROOT"]
    host = ClaudeCode(user)
    host.say("Fix the rounding")
    ClaudeCode(user).say("Add retries")
    page = visit()
    for name in (host.id, host.id[:8], user.json("show", host.id)["session"]):
        page.fill("#query", name)
        assert titles(page) == ["Fix the rounding"]
    read(page, "Fix the rounding")
    (user.home / "claude").write_text('#!/bin/sh\necho "$PWD $*"\n')
    (user.home / "claude").chmod(0o700)
    user.env["PATH"] = f"{user.home}{os.pathsep}{user.env['PATH']}"
    assert run_in_shell(user, page, "resume") == f"{user.workspace} --resume {host.id}\n"


def test_a_summarys_source_for_a_commit_or_an_edit_opens_the_turn(user, visit):
    host = ClaudeCode(user)
    host.say("Explain how totals are made", LONG)
    host.say("Make the totals round half up", LONG, [EDIT, COMMIT])
    host.say("Document the rounding of totals", LONG)
    page = visit()
    for words, request in (("Round half up", "Make the totals"), ("pay.py", "Make the totals")):
        page.get_by_text("Day’s summary").click()
        wait_for_reader(page, "2026-03-12")
        page.locator("#content li", has_text=words).last.locator(".source").click()
        wait_for_reader(page, "Explain how")
        turn = page.locator(".turn", has=page.locator(".cited"))
        assert words in turn.locator(".cited").text_content() and is_on_screen(turn.locator(".cited"))
        assert is_on_screen(turn.locator("summary", has_text=request))


def test_a_turn_is_corrected_or_forgotten_whole(user, visit):
    host = ClaudeCode(user)
    host.say("Which port does staging use?", "It uses k8443.\n\nOps own it.")
    host.say("Where does the ibis nest?", "By the reeds.")
    host.say("Who feeds the walrus?", "The keeper.")
    page = visit()
    read(page, "Which port")
    first, second, _ = page.locator(".turn").all()
    for turn in (first, second):
        turn.get_by_text("Correct or forget this turn").click()
    first.get_by_text("Correct it").click()
    field = first.get_by_label("Text", exact=True)
    field.fill(field.input_value().replace("k8443", "k9443"))
    run_in_shell(user, first, "correct")
    run_in_shell(user, second, "forget")
    found = user("search", "staging port")
    assert "k9443" in found and "Ops own it." in found and "k8443" not in found
    assert [word for word in ("ibis", "reeds", "keeper") if word in written(user)] == ["keeper"]


def test_a_page_from_a_real_hosts_run(user, visit):
    """The transcript was recorded from Claude Code itself."""
    host = ClaudeCode(user)
    host.transcript.write_bytes((FIXTURES / "recordings/claude-code-transcript.jsonl").read_bytes())
    host.send("Stop")
    outline = user.json("show", host.id)
    requests = [turn["request"] for turn in outline["turns"] if turn["request"]]
    page = visit()
    assert titles(page) == requests[:1] and len(requests) > 1
    read(page, requests[0])
    assert [text for text in texts(page, "#outline a") if text in requests] == requests
    assert texts(page, '[data-command="resume"] pre')[0].endswith(outline["resume"])
    page.fill("#query", requests[-1])
    read(page, requests[0])
    assert requests[-1] in texts(page, "#outline li:has(.badge) a")
