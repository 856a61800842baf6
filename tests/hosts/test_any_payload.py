"""Hook payloads and transcripts of any shape."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_memory.briefing.facts import facts_of
from agent_memory.hosts import MODULES, adapter_for
from agent_memory.hosts.transcript import Dialogue
from agent_memory.sessions.turns import block_of

KEYS = """type role message messages content text input arguments name id tool_use_id toolCallId usage totalTokens
    details exitCode todos status command file_path origin kind provenance success prompt sessionKey taskId
    payload item attachment operation timestamp toolCalls result args call_id output changes questions
    data parts state functionCall functionResponse toolCallResult time error source toolName metadata""".split()
WORDS = """user assistant toolResult text tool_use toolCall tool_result Bash Edit TodoWrite TaskUpdate gemini event_msg
    response_item function_call function_call_output message user_message queued_command queue-operation
    user.message assistant.message tool.execution_start tool.execution_complete tool turn_ended""".split()
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(WORDS) | st.text(max_size=9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=5),
)
BLOCKS = st.lists(st.fixed_dictionaries({"type": st.sampled_from(WORDS)}, optional=dict.fromkeys(KEYS[4:11], JSON)))
MESSAGE = st.fixed_dictionaries(
    {"role": st.sampled_from(WORDS[:3]), "content": BLOCKS | JSON}, optional={"usage": JSON}
)


def assert_usable(turns):
    for turn in turns:
        found = facts_of(block_of(turn, "/", "/", [], with_output=True))
        texts = [turn.id, turn.at, found.request, *found.replies, *found.edited, *found.commits]
        assert all(isinstance(text, str) for text in texts)


TYPED = st.fixed_dictionaries({"type": st.sampled_from(WORDS)}, optional=dict.fromkeys(KEYS[1:], JSON))
PARTS = st.lists(TYPED | JSON, max_size=3)
IN_PARTS = st.fixed_dictionaries(
    {
        **dict.fromkeys(("type", "role"), st.sampled_from(WORDS)),
        "parts": PARTS,
        "data": TYPED,
        "message": st.fixed_dictionaries({"parts": PARTS, "content": PARTS}),
    }
)
ROW = st.fixed_dictionaries({"type": st.sampled_from(WORDS), "message": MESSAGE, "payload": TYPED}) | TYPED | IN_PARTS


@settings(max_examples=50)
@given(st.lists(ROW, max_size=4))
def test_every_transcript_reader_takes_any_shape(rows):
    for read_rows in (adapter_for(host).history.read_rows for host in MODULES):
        dialogue = Dialogue()
        read_rows(rows, dialogue)
        assert_usable(dialogue.turns())


@given(st.lists(MESSAGE | JSON, max_size=4), JSON)
def test_the_openclaw_reader_takes_any_shape(messages, ctx):
    event = adapter_for("openclaw").read({"hook": "agent_end", "event": {"messages": messages}, "ctx": ctx})
    assert_usable(event.history)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_payload_may_come_in_ordinary_other_ways(user, encoding):
    user("note", "Zoë runs the café rota")
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "who runs the café rota", "new": 1}
    text = json.dumps(payload, ensure_ascii=False, indent=2).replace("\n", "\r\n")
    assert "Zoë" in user("hook", "codex", stdin=text.encode(encoding))


def test_half_an_emoji_in_a_payload_is_no_fault(user):
    for event, field in (("UserPromptSubmit", "prompt"), ("Stop", "last_assistant_message")):
        user.hook("codex", {"hook_event_name": event, "session_id": "s", field: "Count the quokkas \ud83d today"})
    assert user.found("quokkas")
