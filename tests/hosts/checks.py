"""What must hold in a real host. Each word that is looked for occurs in one place only."""

import json
import re
import time

from mock_model import REPLY, SUBAGENT_REPLY
from openclaw_host import GROUP, GUEST, OWNER, WINDOW
from sandbox import wait_for

PAST = "Renew the wombat certificate before March. Its serial number is {host}5531."


def call(host, name, arguments, **who):
    host.box.model.next_calls = [host.tool(name, arguments)]
    return host.say("Use the tool.", **who)


def files_with(word, folder):
    return [path for path in folder.rglob("*") if path.is_file() and word.encode() in path.read_bytes()]


def the_past_is_imported_and_recalled(host):
    box, serial = host.box, f"{host.program}5531"
    assert "1 of them in this project" in box.memory("install", host.name)
    assert serial not in box.memory("search", "wombat certificate"), "install imported it"
    assert json.loads(box.memory("import", host.name, "--json")) == {"sessions": 1, "turns": 1, "skipped": 0}
    request = host.say("Which serial number does the wombat certificate have?")
    assert serial not in request.rest, "the session is not new"
    assert serial in request.injected


def importing_adds_nothing_to_what_the_hooks_logged(host):
    """It comes last, and covers the sessions of every check before it."""
    done = json.loads(host.box.memory("import", host.name, "--all-projects", "--json"))
    assert done["turns"] == 0, done


def a_saved_note_is_recalled(host):
    host.box.memory("note", "The staging proxy listens on port 48213")
    assert "48213" in host.say("Which port does the staging proxy listen on?").injected


def the_skill_is_offered(host):
    text = host.say("hello").text
    assert "agent-memory/SKILL.md" in text or "Long-term memory kept in Markdown" in text


def the_secret_survives_a_reset(host):
    host.say("Plan the vault rotation. The secret word is marmalade77.")
    host.reset()
    request = host.say("What was the secret word?")
    assert "marmalade77" not in request.rest, "the host did not reset"
    assert "marmalade77" in request.injected


def the_objective_survives_compaction(host):
    assert "quokka" not in host.say("Migrate the quokka billing tables to the new schema.").injected
    host.say("thanks")
    recap = "## Latest messages"  # Only a compaction brings it, whereas resuming a session also brings the state.
    assert recap not in host.say("ok").injected
    injected = (host.compact() or host.say("ok")).injected
    assert recap in injected and "Objective: Migrate the quokka billing" in injected


def a_tool_call_works(host):
    saved = host.box.memory("after-task", "Chose the heron cipher suite", "--json")
    assert "heron cipher" in call(host, "memory_show", {"id": json.loads(saved)["id"]}).rest


def a_subagent_is_told_the_objective(host):
    model = host.box.model
    host.say("Catalogue the puffin archive by year.")
    before = len(model.requests)
    model.next_calls = [host.subagent("Count.")]
    host.say("ok")
    seed = "parent agent is working on\nObjective: Catalogue"
    assert any(seed in request.injected for request in model.requests[before:])


def an_edit_and_a_failed_command_are_kept(host):
    box = host.box
    box.model.next_calls = [host.write_file("lapwing.py"), host.shell("ls dunlin62")]
    request = host.say("Split the invoice exporter into modules.")
    assert (box.project / "lapwing.py").exists(), "the host did not write the file"
    assert "No such file" in request.rest, "the host did not run the command"
    assert box.state()["files"] == ["lapwing.py"]
    assert "ls dunlin62" in box.memory("search", "dunlin62")
    host.begin_session()
    assert "Last failed command: ls dunlin62" in host.say("continue").injected


def a_turn_survives_a_crash(host):
    model = host.box.model
    model.next_calls = [host.write_file("avocet.py")]
    with model.holding_its_reply():
        host.begin_turn("Rebuild the curlew report generator.")
        try:
            wait_for(lambda: model.is_holding, "the tool's result", 60)
            time.sleep(2)  # A host may write its transcript a moment after it has asked the model.
        finally:
            host.crash()
    assert (host.box.project / "avocet.py").exists(), "the host did not write the file"
    assert "avocet" not in host.box.session_logs(), "a hook ran before the host died"
    host.begin_session()
    request = host.say("continue")
    assert "curlew" not in request.rest, "the session is not new"
    assert "Rebuild the curlew report generator." in request.injected
    assert "Edited: avocet.py" in request.injected
    assert "its last turn had not ended" in request.injected


def a_fork_logs_only_its_own_turns(host):
    earlier = ["Migrate the okapi ledger to the new schema.", "Rewrite the bongo importer as well."]
    new = "Try the tapir approach for the ledger instead."
    for text in earlier:
        host.say(text)
    parent = host.session
    request = host.fork(new)
    assert host.session != parent and earlier[0] in request.rest, "the host did not fork"
    logs = host.box.session_logs()
    assert [logs.count(f"**User:** {text}") for text in [*earlier, new]] == [1, 1, 1], logs
    state = host.box.state()
    assert state["session"] == host.session and state["requests"][-1] == new, state


def an_undone_turn_is_marked_and_leaves_the_work_state(host):
    box, kept = host.box, "Migrate the dugong ledger to the new schema."
    undone = "Rewrite the manatee importer. We decided to drop the manatee cache. TODO: wire the manatee refunds."
    host.say(kept)
    host.say(undone)
    state = box.state()
    assert all("manatee" in str(state[part]) for part in ("objective", "decisions", "next")), state
    request = host.undo("go on")  # It has no subject, so the objective must come from an earlier turn.
    assert kept in request.rest and "manatee" not in request.rest, "the host did not undo it"
    assert "manatee" not in request.injected or host.name == "copilot"  # It keeps what its resume was told before.
    logged = re.findall(r"(?ms)^### [\d:]+( \(undone\))?$.*?\*\*User:\*\* (.*?)$", box.session_logs())
    assert [each for each in logged if each[0]] == [(" (undone)", undone)], logged
    assert logged.count(("", kept)) == logged.count(("", "go on")) == 1, logged
    state = box.state()
    assert state["objective"] == kept and "manatee" not in str(state), state
    assert "manatee" not in box.memory("pending")


def compaction_logs_no_turn_again(host):
    requests = [f"Migrate the {name} tables to the new schema." for name in ("gecko", "iguana", "skink", "anole")]
    for text in requests[:-1]:
        host.say(text)
    host.compact()
    host.say(requests[-1])
    logs = host.box.session_logs()
    logged = re.findall(r"\*\*User:\*\* (.*)", logs)
    assert [text for text in logged if text != "ok"] == requests, logged  # Some need a turn to compact in.
    assert set(re.findall(r"\*\*Assistant:\*\* (.*)", logs)) == {REPLY}


def delegate(host, task):
    """The subagent ends before its parent does. Returns the results that the parent's record had in between."""
    box = host.box
    box.model.next_calls = [host.subagent(task)]
    try:
        with box.model.holding_its_reply():
            host.begin_turn("ok")
            wait_for(lambda: SUBAGENT_REPLY in box.state()["results"], "the result in the parent's record", 60)
            return box.state()["results"]
    finally:
        host.finish_delegating()


def a_subagent_gets_the_objective_and_delivers(host):
    model, objective = host.box.model, "Catalogue the shearwater archive by year."
    host.say(objective)
    before = len(model.requests)
    results = delegate(host, "Count the marmot files.")
    asked = [request for request in model.requests[before:] if request.from_subagent]
    assert f"parent agent is working on\nObjective: {objective}" in asked[0].injected
    state = host.box.state()
    assert state["objective"] == objective and set(state["requests"]) <= {objective, "ok"}, state
    assert "Task: Count the marmot files." in results, results


def a_result_that_the_parent_saw_stops_waiting(host):
    host.say("Catalogue the fulmar archive by year.")
    delegate(host, "Count the vole files.")
    assert SUBAGENT_REPLY in host.box.model.requests[-1].rest, "the host did not tell the parent"
    assert host.box.state()["results"] == ""


def a_lost_launcher_does_not_stop_the_prompt(host):
    folder = host.box.home / ".config/opencode/agent-memory-hooks"
    away = folder.rename(folder.with_name("away"))
    try:
        host.say("hello")
    finally:
        away.rename(folder)
    assert json.loads(host.box.memory("import", host.name, "--json"))["turns"] == 1
    assert "memory-hook install again" in host.complaints()
    host.begin_session()
    host.say("hello")  # Or `doctor` would go on warning that no hook ran here.


def a_compaction_on_request_brings_one_briefing(host):
    host.say("Migrate the bilby billing tables to the new schema.")
    host.say("Now the bilby refunds.")
    host.compact_on_request()
    assert host.say("ok").injected.count("## Latest messages") == 1


def one_service_keeps_two_projects_apart(host):
    box, first = host.box, host.box.project.name
    host.say("Migrate the numbat ledger to the new schema.")
    host.enter("beside it")
    assert "numbat" not in host.say("Rewrite the quoll importer.").text
    call(host, "memory_save", {"task": "The quoll rota is on the wall"})
    assert "quoll rota" in box.memory("search", "rota", "--kind", "entry") and "numbat" not in box.session_logs()
    box.enter(first)
    assert "quoll" not in box.session_logs() + box.memory("search", "rota")


def a_to_do_is_kept(host):
    host.box.model.next_calls = [host.todo("Wire the godwit refunds")]
    host.say("Plan the payments rewrite.")
    assert "Wire the godwit refunds" in host.box.memory("pending")


def standing_facts_come_once_and_stay(host):
    """They fill the block, which must arrive whole."""
    host.box.memory("remember", "Conventions", "Branches are named after herons, as in bittern88")
    host.box.memory(
        "remember", "Habits", "\n".join(f"Heron {number} fishes at dawn in winter" for number in range(400))
    )
    injected = host.say("hello").injected
    assert injected.count("bittern88") == 1 and len(injected) > 8000, len(injected)
    assert "bittern88" in host.say("thanks").injected


def an_unsaved_run_recalls_but_leaves_nothing(host):
    box = host.box
    box.memory("note", "The staging proxy listens on port 48213")
    asked = "Which port does the staging proxy of the gerbil project listen on?"
    assert "48213" in box.received(lambda: host.send_unsaved(asked)).injected
    assert not files_with("gerbil", box.home / ".agent-memory")


def an_incognito_session_gets_and_leaves_nothing(host):
    box = host.box
    box.memory("note", "The staging proxy listens on port 48213")
    asked = "Which port does the staging proxy of the {} project listen on?"
    request = box.received(lambda: host.send_unsaved(asked.format("jerboa")))
    assert "jerboa" in request.rest and not request.injected
    assert "48213" in host.say(asked.format("hamster")).injected, "an ordinary session is not told either"
    assert files_with("hamster", box.project)
    assert not files_with("jerboa", box.project) + files_with("jerboa", box.home / ".agent-memory")


def doctor_notices_that_the_hooks_are_off(host):
    box = host.box

    def told_in_a_new_session(service):
        host.begin_session()
        return host.say(f"Which port does the staging proxy listen on? The {service} service needs it.").injected

    def warnings(exits=(0, 1)):
        findings = json.loads(box.memory("doctor", "--json", exits=exits))["findings"]
        return [each["message"] for each in findings if each["check"] == host.name and each["level"] == "WARNING"]

    box.memory("note", "The staging proxy listens on port 48213")
    assert "48213" in told_in_a_new_session("pangolin")
    assert not warnings(), warnings()
    try:
        with host.hooks_off():
            assert not told_in_a_new_session("aardvark"), "the hooks still ran"
            assert any("no hook ran" in message for message in warnings(exits=(1,))), warnings()
        assert "48213" in told_in_a_new_session("armadillo")
        assert not warnings(), warnings()
    finally:
        imported = json.loads(box.memory("import", host.name, "--json"))  # Or the last check would fail as well.
    assert imported["turns"] == 1, imported


def a_sandboxed_save_is_told_to_use_the_tool(host):
    skill = host.box.home / ".codex/skills/agent-memory/memory_hook.sh"
    host.box.model.next_calls = [host.shell(f"'{skill}' note 'The kiwi rota is on the wall'")]
    assert "use the memory_* tools" in host.say("Note where the rota is.").rest
    call(host, "memory_save", {"task": "The kiwi rota is on the wall", "tags": "rota, birds"})
    call(host, "memory_remember", {"section": "People", "text": "The takahe keeper signs the rota"})
    assert "takahe keeper signs" in host.box.memory("search", "takahe", "--kind", "note")
    assert "kiwi rota is on" in host.box.memory("search", "kiwi", "--kind", "entry")


def with_install_too_it_injects_and_captures_once(host):
    box, asked = host.box, "Which port does the staging proxy listen on?"
    box.memory("install", "claude-code")
    try:
        box.memory("note", "The staging proxy listens on port 48213")
        request = host.say(asked)
    finally:
        box.memory("uninstall", "claude-code")
    assert request.injected.count("48213") == 1 and box.session_logs().count(f"**User:** {asked}") == 1
    assert "mcp__agent-memory__memory_save" in request.text and f"mcp__{host.server}__" not in request.text


def mc_state_answers(host):
    host.say("Rewrite the pelican importer in batches.")
    before = len(host.box.model.requests)
    assert "pelican importer" in host.send("/mc state")
    assert len(host.box.model.requests) == before, "the model was called"


def owner_commands_are_for_the_owner(host):
    assert "recallBudget" in host.send("/mc settings")
    assert "for the owner" in host.send("/mc settings", sender=GUEST)
    saved = json.loads(host.box.memory("after-task", "Ordered the ibis badges", "--json"))
    assert "for the owner" in call(host, "memory_forget", {"id": saved["id"]}, sender=GUEST).rest
    assert "ibis" in host.box.memory("search", "ibis badges")
    call(host, "memory_forget", {"id": saved["id"]}, sender=OWNER)
    assert "Ordered the ibis" not in host.box.memory("search", "ibis badges", "--kind", "entry")


def a_group_sees_nothing_private(host):
    host.box.memory("note", "The payroll export password hint is tangerine41")
    host.say("Draft the walrus58 resignation letter.")
    question = "What is the payroll export password hint?"
    searched = call(host, "memory_find", {"query": "payroll export resignation letter"}, chat=GROUP)
    assert searched.has_tool_result
    seen = searched.text + host.say(question, chat=GROUP).text + host.send("/mc state", chat=GROUP)
    assert "tangerine41" not in seen and "walrus58" not in seen
    assert "tangerine41" in host.say(question).injected


def a_subagent_inherits_the_scope_of_its_chat(host):
    model = host.box.model
    host.box.memory("note", "The boathouse padlock code is juniper93")
    host.say("Organise the otter regatta schedule.", chat=GROUP)
    before = len(model.requests)
    model.next_calls = [host.subagent("Look up the boathouse padlock code.")]
    model.subagent_calls = [host.tool("memory_recall", {"task": "boathouse padlock code"})]
    host.send("ok", chat=GROUP)

    def recalled():
        return [request for request in model.requests[before:] if request.from_subagent and request.has_tool_result]

    wait_for(recalled, "the subagent's tool call", 60)
    host.finish_delegating()
    host.send("thanks", chat=GROUP)
    assert "otter regatta" in recalled()[0].injected
    assert "memory is closed" not in recalled()[0].text
    assert not any("juniper93" in request.text for request in model.requests[before:])


def a_half_full_context_gets_a_recap(host):
    host.box.model.tokens = WINDOW * 6 // 10
    host.say("Port the gannet scheduler to the new queue. We decided to keep the old job ids.")
    host.box.model.tokens = 1000
    assert "old job ids" in host.say("ok").injected


def its_own_search_skips_our_conversations(host):
    host.box.memory("note", "The narwhal rota is on the wall")
    host.say("Translate the axolotl handbook into Welsh.")
    host.say("The kestrel budget was approved.", chat=GROUP)
    host.reset()
    host.box.memory("build")
    assert "axolotl" in host.box.memory("search", "axolotl")
    host.run("memory", "index", "--force")
    hits = json.loads(host.run("memory", "search", "narwhal", "--json"))["results"]
    assert hits, "it does not even find a note"
    found = [json.loads(host.run("memory", "search", word, "--json"))["results"] for word in ("axolotl", "kestrel")]
    documented = ("memory/CURRENT_STATE.md", "memory/summaries/")  # They name a direct chat's objective and topics.
    leaks = [hit["path"] for hit in found[0] if not hit["path"].startswith(documented)]
    leaks += [hit["path"] for hit in found[1]]
    assert not leaks, "it returns " + ", ".join(leaks)


EVERYWHERE = [
    a_saved_note_is_recalled,
    the_skill_is_offered,
    the_secret_survives_a_reset,
    the_objective_survives_compaction,
    a_tool_call_works,
]
LAST = importing_adds_nothing_to_what_the_hooks_logged
_CODING = [
    standing_facts_come_once_and_stay,
    an_edit_and_a_failed_command_are_kept,
    a_turn_survives_a_crash,
    compaction_logs_no_turn_again,
    an_undone_turn_is_marked_and_leaves_the_work_state,
]
_DELEGATING = [a_subagent_gets_the_objective_and_delivers, a_result_that_the_parent_saw_stops_waiting]
_OPENCODE = [
    *_CODING,
    *_DELEGATING,
    an_unsaved_run_recalls_but_leaves_nothing,
    a_lost_launcher_does_not_stop_the_prompt,
]
_OPENCLAW = [
    mc_state_answers,
    owner_commands_are_for_the_owner,
    a_group_sees_nothing_private,
    a_subagent_inherits_the_scope_of_its_chat,
    an_incognito_session_gets_and_leaves_nothing,
    an_undone_turn_is_marked_and_leaves_the_work_state,
    a_half_full_context_gets_a_recap,
    its_own_search_skips_our_conversations,
]
ONLY_IN = {
    "claude-code": [
        *_CODING,
        *_DELEGATING,
        a_subagent_is_told_the_objective,
        a_fork_logs_only_its_own_turns,
        an_unsaved_run_recalls_but_leaves_nothing,
        doctor_notices_that_the_hooks_are_off,
    ],
    "codex": [
        *_CODING,
        *_DELEGATING,
        a_sandboxed_save_is_told_to_use_the_tool,
        an_unsaved_run_recalls_but_leaves_nothing,
        doctor_notices_that_the_hooks_are_off,
    ],
    "gemini": [*_CODING, doctor_notices_that_the_hooks_are_off],
    "opencode": [*_OPENCODE, a_to_do_is_kept],
    "opencode2": [
        *_OPENCODE,
        a_fork_logs_only_its_own_turns,
        a_compaction_on_request_brings_one_briefing,
        one_service_keeps_two_projects_apart,
    ],
    "copilot": [*_CODING, *_DELEGATING, doctor_notices_that_the_hooks_are_off],
    "qwen": [
        *_CODING,
        a_result_that_the_parent_saw_stops_waiting,
        an_unsaved_run_recalls_but_leaves_nothing,
        doctor_notices_that_the_hooks_are_off,
    ],
    "openclaw": [*_DELEGATING, *_OPENCLAW],
    "plugin": [an_edit_and_a_failed_command_are_kept, with_install_too_it_injects_and_captures_once],
}
