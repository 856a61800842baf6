"""Other agents, groups and incognito sessions."""

import pytest

from conftest import holders
from replay import ClaudeCode, OpenClaw

GROUP = "agent:main:telegram:group:7"


def test_another_agents_private_work_appears_nowhere(user):
    user.env["AGENT_ID"] = "clinic"
    private = user.save("Kestrel biopsy #kestrel", "We decided to rebook the kestrel scan.", "--tag", "health")["id"]
    shared = user.save("Opening hours", "Closed on Fridays.", "--shared", "--tag", "health")["id"]
    user("dag-link", private, shared, "kestrel reason")
    user("note", "kestrel note")
    user("checkpoint", "--objective", "kestrel objective")
    OpenClaw(user, "agent:clinic:main").say("Chase the kestrel results", "TODO: call the kestrel lab.")
    user("build")
    for agent in ("home", "main"):
        user.env["AGENT_ID"] = agent
        user.save("Gym plan", "", "--tag", "health")
        user("build")
        commands = """before-task biopsy scan hours results;search biopsy scan;search --literal estrel;context;state
            summary today;summary weekly today;tags;export --out -;dag-builder.py mermaid;sessions today;history"""
        for command in commands.replace("\n", ";").split(";"):
            assert "kestrel" not in user(*command.split()).lower(), command
        assert "unknown id" in user.fails("show", private) and "Fridays" in user("show", shared)
        assert "clinic" in user.fails("forget", shared)
    derived = [
        file for file in holders(user.store, "kestrel") if file.startswith(("summaries", "tags", "index.", "CUR"))
    ]
    assert derived == []


def test_a_group_sees_only_what_was_said_in_it_and_keeps_it_there(user):
    user("remember", "People", "The kestrel budget is 9000")
    private, group = OpenClaw(user), OpenClaw(user, GROUP)
    private.say("Plan the kestrel budget review", "TODO: book a room.")
    assert group.say("What is the kestrel budget? The picnic is at walrus beach.", "TODO: bring walrus snacks.") == ""
    private.reset(), group.reset()
    assert "walrus" in group.ask("Where is the picnic beach?")
    assert "walrus" not in private.ask("Where is the picnic beach?")
    assert OpenClaw(user, GROUP + "0").ask("Where is the picnic beach?") == ""
    user("build")
    assert not [file for file in holders(user.store, "walrus") if file.endswith((".md", "index.json"))]


def test_conversations_are_not_in_markdown_files_that_a_host_would_index(user):
    host = OpenClaw(user)
    host.say("Plan the kestrel review", "The walrus room is free.")
    host.reset()
    user("build")
    assert not [file for file in holders(user.store, "walrus") if file.endswith(".md")]
    listed = [file for file in holders(user.store, "kestrel") if file.endswith(".md")]
    assert all(file.startswith(("CURRENT_STATE.md", "summaries/")) for file in listed)


def test_an_incognito_session_writes_nothing(user):
    host = OpenClaw(user, "agent:main:dashboard:incognito-1")
    host.say("Plan the surprise party", "TODO: order a cake.")
    host.reset()
    assert not list(user.workspace.iterdir())


def test_private_spans_and_secrets_in_a_conversation_are_not_stored(user):
    host = OpenClaw(user)
    host.ask("Deploy <private>walrus</private> with API_TOKEN=walrus123")
    assert holders(user.store, "walrus") == []
    host.answer("Deploy <private>walrus</private> with API_TOKEN=walrus123", "TODO: unset API_TOKEN=walrus123")
    assert holders(user.store, "walrus") == [] and holders(user.store, "deploy")


@pytest.mark.parametrize("prompt", ["secret: the walrus plan", "Note <private>the walrus plan</private>"])
def test_the_hosts_summary_does_not_bring_back_what_was_withheld(user, prompt):
    user("settings", "ignorePatterns", "^secret")
    host = ClaudeCode(user)
    host.say("Count the quokkas")
    host.say(prompt)
    host.send("PostCompact", compact_summary="They spoke of a walrus plan.")
    assert holders(user.store, "walrus") == []


def test_an_ignored_prompts_reply_is_not_taken_for_an_interrupted_requests(user):
    user("settings", "ignorePatterns", "^secret")
    host = ClaudeCode(user)
    host.ask("Count the quokkas")
    host.write("Count the quokkas", "")
    host.ask("secret: the plan")
    host.stop("The walrus plan is set.")
    assert holders(user.store, "walrus") == [] and holders(user.store, "quokkas")
