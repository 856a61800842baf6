"""A command changes only what it names, says what went, and saves a text as it was typed."""

import json
import random

import pytest

from conftest import snapshot
from replay import ClaudeCode, Codex

NESTED = "# Memory\n\n## Hosts\n\n- Servers\n  - alpha is in Porto\n  - beta is in Lyon\n- DNS is external\n"
FENCED = "Deploy with:\n```sh\n# comment\n  make push\n```"


@pytest.fixture
def facts(user):
    return user.workspace / "MEMORY.md"


@pytest.mark.parametrize("line", [3, 4, 6, 7], ids=["heading", "blank", "nested", "last nested"])
@pytest.mark.parametrize(
    "command",
    [
        ["forget", "--purge"],
        ["forget"],
        ["remember", "Hosts", "alpha is in Faro", "--supersedes"],
        ["after-task", "alpha is in Faro", "--supersedes"],
    ],
)
def test_a_line_that_is_no_whole_passage_is_refused(user, facts, command, line):
    facts.write_text(NESTED)
    assert f"MEMORY.md:{line}" in user.fails(*command, f"MEMORY.md:{line}")
    assert snapshot(user.workspace) == {"MEMORY.md": NESTED.encode()}


@pytest.mark.parametrize("text", ["| a | 1 |\n| b | 2 |\n", "Hosts:\n\n  - alpha\n  - beta\n", "One long line. " * 99])
def test_so_is_a_part_of_a_table_an_indented_list_or_a_long_line(user, facts, text):
    facts.write_text(text)
    assert "only a part" in user.fails("forget", f"MEMORY.md:{min(text.count(chr(10)), 3) or 1}", "--purge")


def test_a_purge_repeats_no_number_that_has_a_colon(user):
    purged = user("forget", user.json("note", "The vault is at vault:k4471 now")["id"], "--purge")
    assert "The vault is at" in purged and "k4471" not in purged.partition(": ")[2]


def test_a_line_of_an_entry_does_not_purge_the_others(user):
    saved = user.save("Hosts", "- Servers\n  - alpha is in Porto\n- DNS is external")
    hit = user.json("search", "DNS")[0]
    assert saved["id"] in user.fails("forget", f"{hit['file']}:{hit['line']}", "--purge") and user.found("Porto")


def test_what_went_is_printed_but_a_purge_repeats_no_code(user, facts):
    facts.write_text(NESTED + "- The door code k4471 opens the cellar\n")
    purged = user("forget", "MEMORY.md:9", "--purge")
    assert "The door code" in purged and "k4471" not in purged and facts.read_text() == NESTED
    assert "replaces: DNS is external" in user("remember", "Hosts", "DNS is ours", "--supersedes", "MEMORY.md:8")
    assert "replaces 4 lines: - Servers" in user("remember", "Hosts", "None", "--replace")
    assert "replaces: Count the emus" in user("after-task", "Two", "--supersedes", user.save("Count the emus")["id"])


@pytest.mark.parametrize(
    "other", ["## Staging\n- {}\n", "### Canary\n- {}\n", "- Tools\n  - {}\n", "- {}\n  since May\n"]
)
def test_a_correction_spares_the_same_words_elsewhere(user, facts, other):
    other = other.format("Runs on Python 3.11")
    facts.write_text(f"## Production\n- Runs on Python 3.9\n{other}")
    user("remember", "Production", "Runs on Python 3.11", "--supersedes", "MEMORY.md:2")
    assert facts.read_text() == f"## Production\n- Runs on Python 3.11\n{other}"


@pytest.mark.parametrize(
    "texts",
    [
        ["To deploy:\nmake build\nmake push", "To release:\nmake tag\nmake push", "make push"],
        ["-v", "-V"],
        ["Use ls -r", "Use ls -R"],
        ["Servers\n  - alpha\n  - beta", "alpha", "Servers"],
        [FENCED, "```\n# comment\n```", "1. Build\n2. Push"],
    ],
)
def test_each_fact_is_saved_whole_as_typed_and_once(user, facts, texts):
    assert all(user.json("remember", "Commands", "--", text)["changed"] for text in texts)
    saved = facts.read_text()
    assert all(f"{text}\n" in saved for text in texts)
    assert not any(user.json("remember", "Commands", "--", text)["changed"] for text in texts)
    assert facts.read_text() == saved


@pytest.mark.parametrize("text", ["Servers\n  - alpha is in Faro\n    - rack 2", FENCED])
def test_a_correction_keeps_its_markup(user, facts, text):
    facts.write_text(NESTED)
    user("remember", "Hosts", text, "--supersedes", "MEMORY.md:5")
    assert facts.read_text() == f"# Memory\n\n## Hosts\n\n- {text}\n- DNS is external\n"


@pytest.mark.parametrize("command", [["note"], ["remember", "Commands"], ["remember", "--replace", "Commands"]])
@pytest.mark.parametrize("text", [FENCED, "```sh\n# comment\nmake push\n```", "Run:\n# comment\nmake push"])
def test_a_piped_text_reaches_the_agent_without_escapes(user, command, text):
    assert user.json(*command, "-", stdin=text + "\n")["ids"]
    context = user("context")
    assert "# comment" in context and "make push" in context and "\\" not in context
    assert not user.json(*command, "-", stdin=text)["changed"]


def test_an_empty_pipe_is_refused_and_a_tool_never_reads_its_hosts_stdin(user):
    assert "empty" in user.fails("note", "-")
    call = {"name": "memory_remember", "arguments": {"section": "Signs", "text": "-"}}
    messages = [{"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": call} for number in (1, 2)]
    assert user("mcp", stdin="\n".join(map(json.dumps, messages))).count('"isError": false') == 2


def test_an_underlined_heading_ends_a_section(user, facts):
    facts.write_text("## Staging\n- 8443\n\nProduction\n----------\n- 443\n")
    user("remember", "Staging", "9443")
    user("remember", "Staging", "- 9444", "--replace")
    assert facts.read_text() == "## Staging\n\n- 9444\n\nProduction\n----------\n- 443\n"


def test_a_remark_ends_at_any_heading_and_its_purge_counts_its_lines(user):
    log = user.write("2026-03-02.md", "## 10:00 — Locked the cellar\nwith the brass key\n\n### Meeting\nAt noon\n")
    assert "(2 lines)" in user("forget", "2026-03-02.md:1", "--purge") and log.read_text() == "### Meeting\nAt noon\n"


def test_a_section_that_two_headings_could_be_is_refused(user, facts):
    facts.write_text("## Staging\n### Ports\n- 8443\n## Production\n### Ports\n- 443\n")
    assert "lines 2 and 5" in user.fails("remember", "Ports", "444", "--replace")


@pytest.mark.parametrize(("kind", "variable"), [(ClaudeCode, "CLAUDE_CODE_SESSION_ID"), (Codex, "CODEX_THREAD_ID")])
def test_a_checkpoint_belongs_to_the_session_that_ran_it(user, kind, variable):
    first, second = kind(user), kind(user)
    first.ask("Move the ledger")
    second.ask("Paint the hall")
    assert user.json("checkpoint", "--next", "Backfill March", env={variable: first.id})["session"] == first.id


@pytest.mark.parametrize(
    "name",
    [
        "MEMORY (conflicted copy 2026-03-02).md",
        "MEMORY.sync-conflict-20260302-ABC.md",
        "MEMORY 2.md",
        "MEMORY-LAPTOP.md",
    ],
)
def test_the_doctor_names_a_sync_clients_copy_of_the_facts(user, name):
    user("remember", "People", "Mira likes brevity")
    (user.workspace / name).write_text("- Tom keeps a yak\n")
    done = user.run("doctor")
    assert done.returncode == 1 and name in done.stdout


@pytest.mark.parametrize(
    "day", ["31 February 2026", "Feb 29, 2026", "April 31", "32 March 2026", "2月30日", "0 May 2026"]
)
def test_a_day_that_does_not_exist_is_refused(user, day):
    user("note", "Ordered shelves", now="2026-03-03")
    assert "not a date" in user.fails("summary", day, now="2026-06-01")
    assert "not a date" in user.fails("search", "--since", day, now="2026-06-01")


@pytest.mark.parametrize("pattern", ["a{0,99}" * 5 + "b", r"\w*[a-z]*\S+!", "a?" * 30 + "b", "(?:a{1,})a*[ab]{2,90}c"])
def test_an_ignore_pattern_that_can_hang_is_refused(user, pattern):
    assert "can hang" in user.fails("settings", "ignorePatterns", json.dumps([pattern]))


def test_ordinary_ignore_patterns_are_not(user):
    patterns = [r"^\s*ping\s+\w+\s*$", r"https?://.*secret.*", r"\d{1,3}\.\d{1,3}\.\d{1,3}\.\d{1,3}", "a.*b.*|c.*d.*"]
    assert user.json("settings", "ignorePatterns", json.dumps(patterns))["ignorePatterns"] == patterns


SECTIONS = ("Staging", "Production")
# Few words, so that texts are often equal or share a line.
LINES = ("make push", "Runs on Python 3.11", "-v", "-V", "Mira owns the zone file", "The door code is k4471")
SHAPES = ("{}", "{}\n{}", "{}\n  - {}", "{}\n  - {}\n    - {}")
ACTIONS = "remember remember remember correct note note save hide purge purge-note purge-entry part".split()
MINE = "# Kept by hand\n\n- make push\n- Runs on Python 3.11\n\nThe door code is k4471\n"


@pytest.mark.parametrize("seed", range(2))
def test_after_any_change_every_other_fact_and_note_is_byte_for_byte_what_it_was(user, facts, seed):
    """MEMORY.md is predicted whole from a model of lists, and the daily log note by note."""
    chance, end = random.Random(seed), "\r\n" if seed % 2 else "\n"
    user.env["MEMORY_NOW"] = "2026-03-02T09:15"
    sections = {name: [f"{name} is in Porto  "] for name in SECTIONS}
    notes, entries, purged = ["Opened the office"], {}, []

    def facts_text(upto=None):
        """Or only what is above one fact."""
        lines = []
        for name, texts in sections.items():
            lines += [f"## {name}", ""]
            for number, text in enumerate(texts):
                if (name, number) == upto:
                    return "\n".join([*lines, ""])
                lines.append(f"- {text}")
            lines.append("")
        return "\n".join(lines)

    def purge(place):
        """The same line straight after its purge is that purge again."""
        user("forget", user.json("show", place)["id"] if purged == [place] else place, "--purge")
        purged[:] = [place]

    def line_of(note):
        return log.read_text(encoding="utf-8").partition(note)[0].count("\n") + 1

    facts.write_bytes(facts_text().replace("\n", end).encode())
    user("note", notes[0])
    log, mine = user.store / "2026-03-02.md", user.write("mine.md", MINE)
    for step, action in enumerate(action for _ in range(3) for action in chance.sample(ACTIONS, len(ACTIONS))):
        text = chance.choice(SHAPES).format(*chance.choices(LINES, k=3))
        name = chance.choice(SECTIONS)
        texts = sections[name]
        number, which = chance.randrange(len(texts)), chance.randrange(len(notes))
        if action != "hide":  # The first fact and the first note always stay.
            number, which = number or len(texts) - 1, which or len(notes) - 1
        line = facts_text((name, number)).count("\n") + 1
        fact, note = f"MEMORY.md:{line}", f"2026-03-02.md:{line_of(notes[which])}"
        if action == "remember":
            user("remember", name, "--", text)
            texts += [text] * (text not in texts)
        elif action == "correct" and number:
            user("remember", name, "--supersedes", fact, "--", text)
            twins = [at for at, other in enumerate(texts) if other == text and at != number]
            texts[number] = text
            sections[name] = [other for at, other in enumerate(texts) if at not in twins]
        elif action == "note":
            notes.append(f"Remark {step}: {text}")
            user("note", notes[-1])
        elif action == "save":
            saved = user.save(f"Task {step}", text)
            entries[saved["id"]] = saved["file"], (user.store / saved["file"]).read_bytes()
        elif action == "hide":
            user("forget", chance.choice([fact, note, *entries]))
        elif action == "purge" and number:
            purge(fact)
            del texts[number]
        elif action == "purge-note" and which:
            purge(note)
            del notes[which]
        elif action == "purge-entry" and entries:
            user("forget", entries.popitem()[0], "--purge")
        elif action == "part" and "\n" in texts[number]:
            user.fails("forget", f"MEMORY.md:{line + 1}", "--purge")
        assert facts.read_bytes() == facts_text().replace("\n", end).encode(), (step, action)
        logged = log.read_bytes().decode().split("\n## 09:15 — ")[1:]
        assert [each.rstrip("\n") for each in logged] == notes and mine.read_bytes() == MINE.encode(), (step, action)
        assert all((user.store / file).read_bytes() == data for file, data in entries.values()), (step, action)
