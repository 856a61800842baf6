"""The table of docs/privacy.md: who may use each command and tool."""

import re
import shutil
from pathlib import Path

import pytest

from agent_memory.cli import chats
from agent_memory.cli.chats import TOOLS
from agent_memory.cli.commands import COMMON, FOLDERS, find
from conftest import User, holders, snapshot
from replay import OpenClaw

DIRECT, GROUP = "agent:main:main", "agent:main:telegram:group:-7"
INCOGNITO, CHILD = "agent:main:dashboard:incognito-1", "agent:main:subagent:1"
ASKERS = {
    "owner": {"sessionKey": DIRECT, "senderIsOwner": True},
    "sender": {"sessionKey": DIRECT, "senderIsOwner": False},
    "subagent": {"sessionKey": CHILD, "requesterSessionKey": DIRECT},
    "group-owner": {"sessionKey": GROUP, "senderIsOwner": True},
    "group-sender": {"sessionKey": GROUP},
    "group-subagent": {"sessionKey": CHILD, "requesterSessionKey": GROUP},
    "incognito": {"sessionKey": INCOGNITO, "senderIsOwner": True},
    "incognito-subagent": {"sessionKey": CHILD, "requesterSessionKey": INCOGNITO, "senderIsOwner": True},
    "orphan": {"sessionKey": CHILD, "senderIsOwner": True},
}
IN_DIRECT, IN_GROUP = {"owner", "sender", "subagent"}, {"group-owner", "group-sender", "group-subagent"}
ALL, OWNERS, NOBODY = IN_DIRECT | IN_GROUP, {"owner", "group-owner"}, set()

# A request, and who is served. {one} and {two} are entries of the asker's own chat.
TABLE = [
    *((typed, ALL) for typed in (
        "search payroll", "search payroll --literal", "recall payroll", "show {one}", "before-task payroll", "context",
        "state", "state main", "state --all", "subagents", "history", "sessions", "sessions today", "summary today",
        "tags", "distill", "checkpoint --next Rest", "compact", "clear", "restore 1", "dag-link {one} {two}",
        "search payroll --agent-id main", "checkpoint --next Rest --session errand", "pending",
        "search --since 2020-01-01", "search --file payroll.py", "before-task what is still open",
    )),
    *((typed, OWNERS) for typed in (
        "search payroll --agent-id clinic", "context --agent-id=clinic", "state clinic", "history clinic",
        "sessions clinic", "sessions today clinic", "summary clinic", "tags clinic", "compact clinic", "clear clinic",
        "checkpoint --next Rest --agent-id clinic", "export", "export all", "settings", "settings topN 9",
        "forget {two} --dry-run", "forget {two} --purge --dry-run", "forget {two}", "forget {two} --undo",
        "forget {two} --purge", "stats --last 5", "pending --agent-id clinic",
    )),
    *((typed, {"owner"}) for typed in (
        "restore 1 clinic", "note Rest --agent-id clinic", "show {clinic} --agent-id clinic", "doctor", "build",
        "checkpoint --next Rest --session agent:clinic:main", "forget", "forget --agent-id clinic",
        "projects", "search payroll --all-projects", "remember People Rest --global", "settings --global",
        "forget --global", "forget {global} --global --dry-run", "show {global}", "dag-link {one} {global}",
    )),
    ("note Rest", IN_DIRECT),
    ("remember People Rest", IN_DIRECT),
    (f"checkpoint --next Rest --session {DIRECT}", IN_DIRECT),
    (f"checkpoint --next Rest --session {GROUP}", IN_GROUP),
    *((typed, NOBODY) for typed in (
        "show {clinic}", "search x --workspace /", "export --out -", "after-task x", "view", "migrate", "install",
        "uninstall codex", "hook codex", "mcp", "merge", "import",
    )),
    (("memory_find", {"query": "payroll"}), ALL),
    (("memory_find", {"query": "payroll", "allProjects": True}), {"owner"}),
    (("memory_save", {"task": "Rest", "global": True}), {"owner"}),
    (("memory_remember", {"section": "People", "text": "Rest", "global": True}), {"owner"}),
    (("memory_forget", {"id": "{global}", "global": True, "dryRun": True}), {"owner"}),
    (("memory_recall", {"task": "payroll"}), ALL),
    (("memory_show", {"id": "{one}"}), ALL),
    (("memory_summary", {"period": "this week"}), ALL),
    (("memory_pending", {}), ALL),
    (("memory_save", {"task": "Rest"}), ALL),
    (("memory_save", {"task": "Closed", "shared": True, "supersedes": "{shared}"}), {"owner"}),
    (("memory_checkpoint", {"next": "Rest"}), ALL),
    (("memory_checkpoint", {"next": "Rest", "session": DIRECT}), IN_DIRECT),
    (("memory_dag_link", {"fromId": "{one}", "toId": "{two}"}), ALL),
    (("memory_remember", {"section": "People", "text": "Rest"}), IN_DIRECT),
    (("memory_build", {}), IN_DIRECT),
    (("memory_build", {"agentId": "clinic"}), {"owner"}),
    (("memory_forget", {"id": "{one}", "purge": True, "dryRun": True}), OWNERS),
    (("memory_forget", {"id": "{one}"}), OWNERS),
    (("memory_forget", {}), {"owner"}),
    (("memory_forget", {"id": "{clinic}"}), NOBODY),
]  # fmt: skip


def ask(user, ctx, request, **ids):
    """The answer, and whether it was served. A refusal of /mc is one line: a cause and a remedy."""
    if isinstance(request, str):
        text = user.hook("openclaw", {"hook": "command", "ctx": {**ctx, "args": request.format(**ids)}})["text"]
        refusal = r"`+\n(Unknown command(.|\n)*|[a-z][^\n:]*; [^\n]*|unknown id[^\n]*)\n`+"
        return text, not re.fullmatch(refusal, text)
    name, params = request
    params = {key: text.format(**ids) if isinstance(text, str) else text for key, text in params.items()}
    reply = user.hook("openclaw", {"hook": "tool", "event": {"name": name, "params": params}, "ctx": ctx})
    return reply["content"][0]["text"], not reply["isError"]


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """A store, and each chat's ids. Tangerine is the default agent's word, walrus the clinic's, otter the group's."""
    user = User(tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("workspace"))
    ids = {}
    for key, word in ((DIRECT, "tangerine"), ("agent:clinic:main", "walrus"), (GROUP, "otter")):
        host = OpenClaw(user, key)
        host.say(f"Audit the {word} payroll #{word}", "TODO: book a room.")
        host.reset()
        host.say(f"Pay the {word} payroll", "TODO: sign it.")
        saves = [("memory_save", {"task": f"Payroll {step}", "result": word, "tags": [word]}) for step in "ab"]
        one, two = (re.search(r"\(id (\w+)", ask(user, host.ctx, save)[0])[1] for save in saves)
        ids[key] = {"one": one, "two": two}
    user("remember", "People", "The payroll clerk likes tangerine")
    shared = user.save("Opening hours", "", "--shared", "--agent-id", "clinic")["id"]
    user.write("walrus tangerine.md", b"\0\1\2" * 99)  # Its name is in a warning.
    return user, ids, {"clinic": ids["agent:clinic:main"]["one"], "shared": shared}


def rows_for(asker):
    """One who has rights of their own tries every row. For the rest, a row stands for those that it is decided with."""

    def kind(request, served):
        typed = isinstance(request, str)
        if asker == "incognito":  # Refused before any argument is read.
            return request.split()[0] if typed else request[0]
        if asker not in ALL:  # Refused in the same place.
            return typed, frozenset(served)
        if asker.endswith("subagent") and typed:  # It has the rights of a sender in its parent's chat.
            return frozenset(served)
        return str(request)

    firsts = {}
    for row in TABLE:
        firsts.setdefault(kind(*row), row)
    return sorted(firsts.values(), key=lambda row: "forget" in str(row))


@pytest.mark.parametrize("asker", ASKERS)
def test_each_asker_gets_what_the_table_says(user, prepared, asker):
    source, own_ids, other_ids = prepared
    shutil.copytree(source.workspace, user.workspace, dirs_exist_ok=True)
    ids = {**own_ids[GROUP if asker in IN_GROUP else DIRECT], **other_ids}
    clinics = {file: (user.store / file).read_bytes() for file in holders(user.store, "walrus") if file[0] != "."}
    hidden = {"owner": ["otter"]}.get(asker, ["walrus", "otter" if asker in IN_DIRECT else "tangerine"])
    hidden += [] if asker == "owner" else ["kestrel"]
    ids["global"] = user.json("remember", "People", "The kestrel payroll is everywhere", "--global")["id"]
    (user.home / ".agent-memory/USER.md").write_text("I keep a kestrel.")
    user("search", "payroll")
    heard = ""
    for request, served in rows_for(asker):
        before = None if asker in served else (snapshot(user.workspace), snapshot(user.home))
        text, was_served = ask(user, ASKERS[asker], request, **ids)
        assert was_served == (asker in served) and "unexpected" not in text, (request, text)
        assert was_served or (snapshot(user.workspace), snapshot(user.home)) == before, request
        assert not [word for word in hidden if word in text], (request, text)
        heard += text
    assert ("otter" in heard, "tangerine" in heard) == (asker in IN_GROUP, asker in IN_DIRECT)
    assert asker == "owner" or clinics == {file: (user.store / file).read_bytes() for file in clinics}


def test_the_table_has_every_command_tool_and_option():
    assert {request.split()[0] for request, _ in TABLE if isinstance(request, str)} == set(FOLDERS)
    assert {request[0] for request, _ in TABLE if not isinstance(request, str)} == set(TOOLS)
    usages = " ".join([COMMON, *(find(name)[0].usage for name in (*chats.COMMANDS_OPEN_TO, "after-task"))])
    assert set(re.findall(r"--([a-z-]+)", usages)) - chats.OPTIONS == {"workspace", "out", "help", "due"}


def test_the_page_names_every_command_and_tool_that_a_chat_has():
    page = (Path(__file__).parents[2] / "docs/privacy.md").read_text(encoding="utf-8")
    requests = [row.split("|")[1] for row in page.partition("## Tools and")[2].splitlines() if row.startswith("|")]
    assert set(re.findall(r"`([a-z][a-z_-]*)[` ]", " ".join(requests))) == {*chats.COMMANDS_OPEN_TO, *TOOLS}


def test_the_forget_tool_rehearses_and_lists_what_is_hidden(user):
    def forget(**params):
        text, served = ask(user, ASKERS["owner"], ("memory_forget", params))
        assert served, text
        return text

    saved = user.save("Feed the walrus")
    assert "Would be purged" in forget(id=saved["id"], purge=True, dryRun=True)
    assert "Nothing is hidden" in forget() and user.found("walrus")
    forget(id=saved["id"])
    assert saved["id"] in forget() and not user.found("walrus")
    assert not ask(user, ASKERS["owner"], ("memory_forget", {"purge": True}))[1]


@pytest.mark.parametrize("asker", sorted(ALL))
def test_whoever_saves_is_told_of_masking(user, asker):
    secret = "password=hunter2hunter2"
    requests = [("memory_save", {"task": "Log in", "result": secret})]
    for request in requests + ([f"note {secret}"] if asker in IN_DIRECT else []):
        assert re.search(r"Warning: .*\[redacted\]", ask(user, ASKERS[asker], request)[0])
    assert "Warning" not in ask(user, ASKERS[asker], ("memory_save", {"task": "Log out"}))[0]


@pytest.mark.parametrize("parent", [INCOGNITO, "agent:main:subagent:incognito-2"])
def test_the_hooks_of_an_incognito_sessions_subagent_get_and_write_nothing(user, parent):
    OpenClaw(user).say("Audit the tangerine payroll", "TODO: book a room.")
    before = snapshot(user.workspace)
    assert OpenClaw(user, CHILD, requesterSessionKey=parent).say("Audit the payroll", "It is sound.") == ""
    assert snapshot(user.workspace) == before
