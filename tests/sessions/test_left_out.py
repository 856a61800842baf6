"""What the user chose not to keep stays out, wherever it is told again."""

import json
import shutil
import sqlite3
import uuid
from contextlib import closing

import pytest

import more_hosts
import past
from conftest import git, holders, repository
from replay import ClaudeCode, Codex, OpenClaw

OFF = "Draft the okapi resignation letter"
VALUE = "Zq81xWv7Lp03"


def kept(user, word):
    return holders(user.home / ".agent-memory", word.lower()) + holders(user.workspace, word.lower())


@pytest.mark.parametrize(("kind", "ends"), [(past.ClaudeCode, True), *((kind, False) for kind in past.CODING)])
def test_a_session_that_ran_while_memory_was_off_is_never_imported(roamer, kind, ends):
    kind(roamer).said("Rewrite the walrus exporter")
    roamer("settings", "active", "false")
    host = kind(roamer, hooked=True)
    host.say(OFF) if ends else host.said(OFF)
    roamer("settings", "active", "true")
    assert roamer.json("import")["turns"] == 1 and not kept(roamer, "okapi")


@pytest.mark.parametrize("setting", [("active", "false"), ("autoExtract", "false"), ("ignorePatterns", "okapi")])
@pytest.mark.parametrize("then", ["worktree removed", "moved"])
def test_nor_once_its_folder_is_gone(roamer, tmp_path, setting, then):
    git(roamer.workspace, "worktree", "add", tmp_path / "feature")
    roamer("settings", *setting)
    past.Codex(roamer, tmp_path / "feature" if then != "moved" else None, hooked=True).say(OFF, "Here is a letter.")
    shutil.rmtree(roamer.home / ".agent-memory/pins", ignore_errors=True)
    git(roamer.workspace, "worktree", "remove", tmp_path / "feature")
    roamer("settings", setting[0], "[]" if setting[1] == "okapi" else "true")
    if then == "moved":
        roamer.workspace = roamer.workspace.rename(tmp_path / "moved")
    assert roamer.json("import", "--all-projects")["turns"] == 0 and not kept(roamer, "resignation")


@pytest.mark.parametrize("source", ["resume", "fork", "startup"])
def test_nor_captured_when_it_is_resumed_or_forked(user, source):
    user.env["MEMORY_ACTIVE"] = "false"
    host = past.ClaudeCode(user, hooked=True)
    host.say(OFF)
    del user.env["MEMORY_ACTIVE"]
    if source != "resume":
        told, old, host.id = host.transcript.read_text(), host.id, uuid.uuid4().hex
        host.transcript = host.path()
        host.transcript.write_text(told.replace(old, host.id))
    host.send("SessionStart", source=source)
    host.say("Rewrite the heron importer")
    user("import")
    assert user.found("heron") and not kept(user, "okapi")


def test_in_openclaw_only_the_turns_stay_out_since_one_name_lasts(user):
    user("settings", "active", "false")
    OpenClaw(user).say(OFF, "Drafted.")
    user("settings", "active", "true")
    past.openclaw_session(user, "agent:main:main", ("Rewrite the walrus exporter", "Rewritten."), (OFF, "Drafted."))
    assert user.json("import")["turns"] == 1 and not kept(user, "okapi")


def turn_without_a_transcript(user, host, prompt, reply, **place):
    base = {"session_id": uuid.uuid4().hex, "cwd": str(user.workspace), **place}
    user.hook(host, {**base, "hook_event_name": "SessionStart", "source": "startup"})
    injected = user.hook(host, {**base, "hook_event_name": "UserPromptSubmit", "prompt": prompt})
    user.hook(host, {**base, "hook_event_name": "Stop", "last_assistant_message": reply})
    return str(injected)


@pytest.mark.parametrize(("host", "path"), [("codex", None), ("qwen", "")])
def test_a_run_that_the_host_does_not_save_recalls_and_is_not_captured(user, host, path):
    user.save("Staging proxy", "The staging proxy of the gerbil project listens on 48213.")
    crashed = Codex(user)
    crashed.ask("Rewrite the heron importer")
    crashed.write("Rewrite the heron importer", "Half done.")
    user.env["MEMORY_AUTO_EXTRACT"] = "true"
    prompt = "Which port does the staging proxy of the gerbil project listen on, for the okapi?"
    assert "48213" in turn_without_a_transcript(user, host, prompt, "The okapi has it.", transcript_path=path)
    assert "heron" in Codex(user).opening and not kept(user, "okapi")


def test_a_payload_that_names_no_transcript_at_all_is_captured(user):
    turn_without_a_transcript(user, "codex", "Rewrite the walrus exporter", "Rewritten.")
    assert user.found("walrus")


PROMPTS = [
    f"Log in to staging with password={VALUE}",
    f"Log in to staging with <private>{VALUE}</private>",
    f"Log in to staging. <private>The login is {VALUE}, from the safe.</private>",
    f"Log in to staging with password={VALUE}, and I mean {VALUE}",
]
CALLS = [("Bash", {"command": f"login {VALUE}"}, f"Error: {VALUE} was refused"), ("Edit", {"file_path": VALUE}, "ok")]
REPLY = f"Decision: staging takes `{VALUE}` from now on.\nTODO: rotate {VALUE}."


@pytest.mark.parametrize(
    ("way", "prompt"),
    [
        *((ClaudeCode, prompt) for prompt in PROMPTS),
        *((way, prompt) for way in (OpenClaw, "import", "no transcript") for prompt in PROMPTS[:2]),
        (Codex, PROMPTS[2]),
        (more_hosts.Qwen, PROMPTS[3]),
    ],
)
def test_a_value_that_is_masked_in_the_prompt_is_masked_in_the_whole_turn(user, way, prompt):
    if way == "import":
        past.ClaudeCode(user).said(prompt, REPLY, CALLS)
        user("import")
    elif way == "no transcript":
        turn_without_a_transcript(user, "codex", prompt, REPLY)
    else:
        way(user).say(prompt, REPLY, CALLS)
    assert "takes `[redacted]` from now on" in user("search", "staging takes") and not kept(user, VALUE)


@pytest.mark.parametrize(
    "call",
    [
        ("Bash", {"command": f"mysql -u root -p{VALUE}"}, "ok"),
        ("Read", {"file_path": ".env"}, f"DEBUG=1\nDB_PASSWORD={VALUE}\n"),
        ("Write", {"file_path": ".env", "content": f"DB_PASSWORD={VALUE}\n"}, "ok"),
    ],
)
def test_so_is_one_that_only_a_tool_had_under_its_name(user, call):
    ClaudeCode(user).say(f"Why is {VALUE} refused on staging?", f"Commit 4be81fa changed it to {VALUE}.", [call])
    assert user.found("4be81fa") and not kept(user, VALUE)


def test_nor_does_a_subagent_a_summary_or_a_waiting_turn_keep_it(user):
    host, agent = ClaudeCode(user), {"agent_id": "a1", "agent_type": "Explore"}
    host.ask(PROMPTS[0])
    host.send("SubagentStop", last_assistant_message=f"The walrus login took {VALUE}.", **agent)
    host.answer(PROMPTS[0], "Logged in.")
    host.send("PostCompact", trigger="auto", compact_summary=f"They logged in with {VALUE}.")
    messages = [{"role": "user", "content": PROMPTS[0]}, {"role": "assistant", "content": REPLY}]
    event = {"hook": "agent_end", "event": {"messages": messages, "success": True}, "ctx": OpenClaw(user).ctx}
    with user.busy():
        user.run("hook", "openclaw", stdin=json.dumps(event))
    assert kept(user, "walrus") and kept(user, "rotate") and not kept(user, VALUE)


def test_a_plain_word_is_masked_only_as_a_word_and_breaks_no_marker(user):
    ClaudeCode(user).say("Set password=private on staging <private>okapi</private>", "It is private, privately.")
    assert "It is [redacted], privately." in user("search", "privately") and not kept(user, "okapi")


def test_a_private_span_that_is_never_closed_costs_the_reply_nothing(user):
    ClaudeCode(user).say("Rewrite the exporter <private>for the okapi account", "The walrus exporter is rewritten.")
    assert user.found("walrus") and not kept(user, "okapi")


@pytest.mark.parametrize(
    ("given", "repeated"),
    [
        ("password=Tr0ub@dor#91", "Tr0ub%40dor%2391"),
        ('password="Ab_42*tt_Re7"', r"Ab\_42\*tt\_Re7"),
        ("<private>Okapi Holdings</private>", "OKAPI\nholdings"),
        ("<private>4471</private>", "4471"),
    ],
)
def test_it_is_masked_in_other_spellings_too(user, given, repeated):
    ClaudeCode(user).say(f"Log in to staging with {given}", f"The walrus login is code_{repeated} now.")
    assert "code_[redacted] now" in user("search", "walrus")


def test_a_default_that_everyone_knows_is_masked_only_where_it_is_the_password(user):
    user("remember", "Dev", "Use postgres://postgres:postgres@localhost/app after docker compose up postgres")
    assert "postgres://postgres:[redacted]@localhost/app after docker compose up postgres" in user("context")


@pytest.mark.parametrize("command", [["checkpoint", "--next"], ["note"], ["remember", "Logins"], ["after-task"]])
def test_what_the_agent_saves_in_the_turn_is_masked_too(user, command):
    ClaudeCode(user).ask(PROMPTS[0])
    assert "looked like a secret" in user.run(*command, f"Deploy the walrus with {VALUE}").stderr
    assert kept(user, "walrus") and not kept(user, VALUE)


def test_a_checkpoint_masks_a_value_in_all_of_its_parts(user):
    user("checkpoint", "--objective", f"Rotate {VALUE} for the walrus", "--blocker", f"password={VALUE} is refused")
    assert kept(user, "walrus") and not kept(user, VALUE)


def test_a_save_masks_a_value_in_its_task_and_its_result(user):
    user.save(f"Rotate {VALUE}", f"It was password={VALUE}")
    assert user.found("rotate") and not kept(user, VALUE)


@pytest.mark.parametrize("workspace", ["", "~/agent"])
def test_openclaws_chats_go_to_its_workspace_and_not_where_its_tools_ran(roamer, workspace):
    past.openclaw_session(roamer, "agent:main:main", ("Plan the okapi holiday", "Planned."))
    folder = roamer.home / ("agent" if workspace else ".openclaw/workspace")
    repository(folder)
    defaults = {"cwd": str(roamer.workspace), "workspace": workspace}
    (roamer.home / ".openclaw/openclaw.json").write_text(json.dumps({"agents": {"defaults": defaults}}))
    roamer("import", "--all-projects")
    assert holders(folder / "memory", "okapi") and not roamer.found("okapi")


def test_a_session_that_openclaw_was_told_to_forget_is_not_imported(user):
    path = past.openclaw_session(user, "agent:main:main", (OFF, "Drafted."))
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE memory_session_tombstones AS SELECT session_id FROM session_windows")
    past.openclaw_session(user, "agent:main:main", ("Rewrite the walrus exporter", "Rewritten."))
    assert user.json("import")["turns"] == 1 and not kept(user, "okapi")


@pytest.mark.parametrize("out", ["memory.html", "-"])
def test_a_page_written_elsewhere_has_no_global_notes_unless_asked(user, out):
    user("remember", "Health", "I take okapi tablets", "--global")
    user.save("Plover routine", "The plover routine starts with cold showers at dawn.", "--global")
    (user.home / ".agent-memory/USER.md").write_text("Lives in Porto\n")
    user("remember", "People", "Mira keeps a yak")
    (user.workspace / "pay.py").touch()
    user.save("Fix rounding in pay.py")
    (user.workspace / "pay.py").unlink()
    assert "okapi" in (host := ClaudeCode(user)).opening
    assert "showers" in host.ask("How does the plover routine start at dawn?")

    def page(*flags):
        printed = user("view", "--out", out, *flags)
        return printed if out == "-" else (user.workspace / out).read_text()

    assert "yak" in page() and "pay.py is gone" in page()
    assert not any(word in page() for word in ("okapi", "showers", "Porto"))
    assert "okapi" in page("--global") and holders(user.json("view")["file"].rpartition("view-")[0], "okapi")
