"""Hosts keep their own transcripts and tell old turns again. What was purged, or never captured, must stay out."""

import shutil
import uuid

import pytest

from conftest import holders
from replay import ClaudeCode, Codex, Gemini, OpenClaw, session_logs

HOSTS = pytest.mark.parametrize("make", [ClaudeCode, Codex, Gemini, OpenClaw])
SECRET = "The quokka vault opens with the blue brass key."


def fork(host, source=""):
    """The same conversation under a new name."""
    if isinstance(host, OpenClaw):
        host.ctx["sessionId"] = uuid.uuid4().hex
        return
    host.id, told = uuid.uuid4().hex, host.transcript.read_text()
    host.transcript = host.user.home / f"{host.id}.jsonl"
    host.transcript.write_text(told)
    host.send("SessionStart", source=source or ("fork" if host.name == "claude-code" else "resume"))


def fork_that_is_called_a_start(host):
    fork(host, "startup")


def resume_without_the_local_record(host):
    shutil.rmtree(host.user.store / ".local")
    if not isinstance(host, OpenClaw):
        host.start("resume")


def fork_without_the_local_record(host):
    shutil.rmtree(host.user.store / ".local")
    fork(host)


def go_on(host):
    pass


def comebacks(ways_by_host):
    return pytest.mark.parametrize(
        ("make", "come_back"), [(make, way) for make, ways in ways_by_host.items() for way in ways]
    )


# OpenClaw does not say why a session starts. Codex and Gemini each take every way in one of the two tests below.
OPENCLAWS_WAYS = [fork, resume_without_the_local_record, fork_without_the_local_record]
ALL_WAYS = [*OPENCLAWS_WAYS, fork_that_is_called_a_start]


def assert_only_the_rest_is_kept(user, *prompts):
    assert holders(user.workspace, "quokka") == []
    assert [session_logs(user).count(f"**User:** {prompt}") for prompt in prompts] == [1] * len(prompts)


@comebacks({ClaudeCode: ALL_WAYS, Codex: ALL_WAYS[:2], Gemini: ALL_WAYS[2:], OpenClaw: OPENCLAWS_WAYS})
def test_purged_text_does_not_come_back(user, make, come_back):
    host = make(user)
    host.say("Where is the spare cable?", SECRET)
    host.say("Order new shelves", "Ordered.")
    hit = next(hit for hit in user.json("search", "quokka") if hit["file"].startswith("sessions"))
    user("forget", hit["id"], "--purge")
    come_back(host)
    host.say("Paint the hall", "Painted.")
    host.compact()
    assert_only_the_rest_is_kept(user, "Order new shelves", "Paint the hall")


@comebacks(
    {ClaudeCode: [go_on, *ALL_WAYS], Codex: ALL_WAYS[2:], Gemini: ALL_WAYS[:2], OpenClaw: [go_on, *OPENCLAWS_WAYS]}
)
def test_a_turn_made_while_capture_was_off_is_never_captured(user, make, come_back):
    host = make(user)
    host.say("Order new shelves", "Ordered.")
    user("settings", "autoExtract", "false")
    host.say("Open the quokka vault", SECRET)
    user("settings", "autoExtract", "true")
    come_back(host)
    host.say("Paint the hall", "Painted.")
    assert_only_the_rest_is_kept(user, "Order new shelves", "Paint the hall")


@HOSTS
def test_a_turn_that_began_while_capture_was_off_is_not_captured(user, make):
    host = make(user)
    user("settings", "autoExtract", "false")
    host.ask("Open the quokka vault")
    user("settings", "autoExtract", "true")
    host.answer("Open the quokka vault", SECRET)
    host.say("Paint the hall", "Painted.")
    assert_only_the_rest_is_kept(user, "Paint the hall")


@pytest.mark.parametrize(
    ("make", "same_session"), [(ClaudeCode, True), (ClaudeCode, False), (Codex, False), (Gemini, True)]
)
def test_nor_is_one_that_was_interrupted(user, make, same_session):
    host = make(user)
    user("settings", "autoExtract", "false")
    host.ask("Open the quokka vault")
    host.write("Open the quokka vault", SECRET)
    user("settings", "autoExtract", "true")
    (host if same_session else make(user)).say("Paint the hall", "Painted.")
    assert_only_the_rest_is_kept(user, "Paint the hall")


@pytest.mark.parametrize("make", [ClaudeCode, OpenClaw])
def test_the_turn_that_asks_for_a_purge_does_not_bring_the_text_back(user, make):
    saved = user.save("Vault", SECRET)
    host = make(user)
    host.ask("Erase the note on the vault")
    user("forget", saved["id"], "--purge")
    host.answer("Erase the note on the vault", f'I erased "{SECRET}" for good.')
    assert_only_the_rest_is_kept(user, "Erase the note on the vault")


def test_the_hosts_summary_of_a_purged_turn_is_not_kept(user):
    host = ClaudeCode(user)
    host.say("Where is the spare cable?", SECRET)
    hit = next(hit for hit in user.json("search", "quokka") if hit["file"].startswith("sessions"))
    user("forget", hit["id"], "--purge")
    host.send("PostCompact", trigger="auto", compact_summary="We talked of how the quokka vault opens.")
    assert holders(user.workspace, "quokka") == []
