"""Whatever a save leaves out is reported, and a marker that is only mentioned hides nothing."""

import json

import pytest

from agent_memory.secrets.masking import mask, masked_in, storable
from conftest import holders
from replay import ClaudeCode

HEADER, FOOTER = (f"-----{edge} PRIVATE " + "KEY-----" for edge in ("BEGIN", "END"))
KEY_LINE = "q7Zr4Tn1" + "VbK9xLm2" + "Wd8Hs3Jp" + "6YcF0gNt"
DIRECT, GROUP = "agent:main:main", "agent:main:telegram:group:-7"
WITHHELD = [
    ("Kept DB_PASSWORD=walrus", "[redacted]"),
    ("Kept <private>walrus</private> too", "inside <private>"),
    ("Kept <private> walrus", "never closed"),
]


def two_entries(user):
    return [user.save(title)["id"] for title in ("Plan the ledger", "Move the ledger")]


@pytest.mark.parametrize(("text", "notice"), WITHHELD)
def test_every_saving_command_reports_it_on_stderr_and_in_its_json(user, text, notice):
    for words in (
        ["after-task", text],
        ["after-task", "Fix rounding", "-"],
        ["note", text],
        ["remember", "People", text],
        ["remember", text, "Mira likes brevity"],
        ["checkpoint", "--decision", text],
        ["dag-link", *two_entries(user), text],
    ):
        done = user.run(*words, "--json", stdin=text)
        [told] = json.loads(done.stdout)["withheld"]
        assert notice in told and told in done.stderr, words
    assert holders(user.workspace, "walrus") == []


@pytest.mark.parametrize(("text", "notice"), WITHHELD)
def test_every_saving_tool_reports_it(user, text, notice):
    first, second = two_entries(user)
    calls = {
        "memory_save": {"task": "Fix rounding", "result": text},
        "memory_remember": {"section": "People", "text": text},
        "memory_checkpoint": {"step": text},
        "memory_dag_link": {"fromId": first, "toId": second, "reason": text},
    }
    for name, arguments in calls.items():
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
        assert notice in json.loads(user("mcp", stdin=json.dumps(request)))["result"]["content"][0]["text"]
    assert holders(user.workspace, "walrus") == []


@pytest.mark.parametrize("chat", [DIRECT, GROUP])
def test_a_chat_is_told_through_a_tool_and_through_mc(user, chat):
    ctx = {"sessionKey": chat, "senderIsOwner": True}
    event = {"name": "memory_save", "params": {"task": "Fix rounding", "result": "Kept <private> walrus"}}
    assert "never closed" in user.hook("openclaw", {"hook": "tool", "event": event, "ctx": ctx})["content"][0]["text"]
    ctx["args"] = 'checkpoint --step "Kept <private> walrus"'
    assert "never closed" in user.hook("openclaw", {"hook": "command", "ctx": ctx})["text"]


def test_a_save_that_is_stored_whole_reports_nothing(user):
    text = f"Load a PKey<Private> from a file that starts with `{HEADER}`, then token = await getToken()"
    done = user.run("after-task", "Sign requests", "-", "--json", stdin=text)
    saved = json.loads(done.stdout)
    assert done.stderr == "" and "withheld" not in saved and text in (user.store / saved["file"]).read_text()


@pytest.mark.parametrize(
    "mention",
    [
        "fn sign(key: &PKey<Private>)",
        "Rsa::<Private>::generate(2048)",
        "Wrap it in `<private>`.",
        "12:00:01.123 tccd[412]: access to <private> denied",
        "request failed: url=<private> code=7",
        'It printed "<private>" instead.',
        f'The file starts with "{HEADER}".',
        HEADER,
    ],
)
def test_a_marker_that_is_only_mentioned_hides_nothing(mention):
    text = f"{mention}\nThe rest stays.\n<private>walrus</private> and this."
    assert storable(text) == mask(text) == text.replace("<private>walrus</private>", "[private]")


@pytest.mark.parametrize("closing", ["", "</private>"])
def test_spans_inside_a_span_are_read_once_and_still_hidden_elsewhere(closing):
    text = "Ask the walrus.\n" + "<private>heron\n" * 1000 + "<private>walrus" + closing * 1001
    assert len("".join(masked_in(text))) < len(text)
    assert storable(text) == "Ask the [redacted].\n[private]"


@pytest.mark.parametrize("opening", ["<private>", "pin<private>", "pin<Private>", "`pin`<private>", "My <PRIVATE> "])
def test_a_span_that_is_really_open_is_not_stored(opening):
    assert "walrus" not in storable(f"{opening}walrus\n# Next\nwalrus")


def test_an_open_span_in_a_prompt_is_not_stored(user):
    ClaudeCode(user).say("Plan the ledger move <private>walrus\n\n# More\nwalrus")
    assert holders(user.store, "ledger") and holders(user.store, "walrus") == []


@pytest.mark.parametrize("footer", [f"\n{FOOTER}", ""])
def test_a_private_key_is_masked_up_to_its_last_line(footer):
    masked = storable(f"Before\n{HEADER}\n{KEY_LINE}\n{KEY_LINE}=={footer}\nThe rest stays.")
    assert masked.split() == "Before [redacted] The rest stays.".split()


def test_in_a_users_note_an_open_span_hides_only_its_section_and_the_doctor_names_it(user):
    note = user.write("MEMORY.md", "# Bank\n\nKept.\nThe pin <private> is\nwalrus\n\n# Garden\n\nPlant the tulips.\n")
    before = note.read_bytes()
    assert user.found("tulips") == ["MEMORY.md"] and user.found("walrus") == []
    context = user("context")
    assert "tulips" in context and "Kept." in context and "walrus" not in context
    assert "never closed in MEMORY.md:4" in user.run("doctor").stdout
    assert note.read_bytes() == before


def test_a_fact_that_lands_under_an_unclosed_marker_is_reported(user):
    user.write("MEMORY.md", "## Animals\n\n- One <private> gecko\n")
    assert "unclosed <private>" in user.json("remember", "Animals", "The ibex is new")["withheld"][0]
