"""The MCP server, through the official client and on the bare wire."""

import asyncio
import json

import pytest

from conftest import HOOK

PING = {"jsonrpc": "2.0", "id": "last", "method": "ping"}


def request(method, **params):
    return {"jsonrpc": "2.0", "id": 0, "method": method, "params": params}


def exchange(user, *messages):
    """The responses. A closing ping shows that the server outlived the messages."""
    lines = [each if isinstance(each, bytes) else json.dumps(each).encode() for each in (*messages, PING)]
    *responses, last = map(json.loads, user("mcp", stdin=b"\n".join(lines)).splitlines())
    assert last == {"jsonrpc": "2.0", "id": "last", "result": {}}
    return responses


def test_the_official_client_lists_and_calls_every_tool(user):
    mcp = pytest.importorskip("mcp")
    first, second = (user.save(title, "Notes on the ledger.")["id"] for title in ("Plan ledger", "Move ledger"))
    calls = [
        ("memory_save", {"task": "Fix rounding", "result": "Use integer cents.", "tags": ["billing"]}, "fix-rounding"),
        ("memory_search", {"query": "integer cents", "top": 10}, "integer cents"),
        ("memory_checkpoint", {"objective": "Backfill March"}, ""),
        ("memory_recall", {"task": "rounding cents"}, "backfill march"),
        ("memory_show", {"id": first}, "plan ledger"),
        ("memory_dag_link", {"fromId": first, "toId": second, "reason": "follow-up"}, "link"),
        ("memory_remember", {"section": "People", "text": "Mira likes brevity"}, "memory.md"),
        ("memory_summary", {"period": "this week"}, "fix rounding"),
        ("memory_pending", {}, "open"),
        ("memory_build", {}, "built"),
        ("memory_forget", {"id": second}, ""),
    ]

    async def converse():
        server = mcp.StdioServerParameters(command=str(HOOK), args=["mcp"], env=user.env)
        async with mcp.Client(server) as client:
            return (await client.list_tools()).tools, [await client.call_tool(*each[:2]) for each in calls]

    tools, results = asyncio.run(converse())
    assert {tool.name for tool in tools} == {name for name, _, _ in calls}
    for (name, _, expected), result in zip(calls, results):
        assert not result.is_error and expected in result.content[0].text.lower(), name
    assert second not in user("search", "ledger")


def test_annotations_say_which_tools_only_read_and_which_destroy(user):
    tools = exchange(user, request("tools/list"))[0]["result"]["tools"]
    hinted = [
        {each["name"] for each in tools if each["annotations"][hint]} for hint in ("readOnlyHint", "destructiveHint")
    ]
    reading = {"memory_recall", "memory_search", "memory_show", "memory_summary", "memory_pending"}
    assert hinted == [reading, {"memory_remember", "memory_forget"}]


@pytest.mark.parametrize(("asked", "agreed"), [("2024-11-05",) * 2, ("2025-06-18",) * 2, ("2099-01-01", "2025-11-25")])
def test_the_version_is_negotiated(user, asked, agreed):
    assert exchange(user, request("initialize", protocolVersion=asked))[0]["result"]["protocolVersion"] == agreed


@pytest.mark.parametrize(
    ("message", "request_id", "code"),
    [
        (b"{not json", None, -32700),
        (b"\xff\xfe", None, -32700),
        pytest.param(b"[" * 5000, None, -32700, id="deep"),
        ([], None, -32600),
        (7, None, -32600),
        ({"id": 3, "method": "ping"}, 3, -32600),
        ({**PING, "id": None}, None, -32600),
        (request("server/discover"), 0, -32601),
        (request("tools/call", name="memory_nothing"), 0, -32602),
        (request("tools/call", name="memory_search", arguments="text"), 0, -32602),
    ],
)
def test_a_bad_message_gets_its_error_and_the_server_carries_on(user, message, request_id, code):
    [response] = exchange(user, message)
    assert (response["id"], response["error"]["code"]) == (request_id, code)


def test_notifications_and_responses_get_no_answer_even_in_a_batch(user):
    notice = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    answers = exchange(
        user, notice, b"", {"jsonrpc": "2.0", "id": 1, "result": {}}, [notice], [notice, request("ping")]
    )
    assert answers == [[{"jsonrpc": "2.0", "id": 0, "result": {}}]]


@pytest.mark.parametrize(
    ("name", "arguments", "named"),
    [
        ("memory_search", {}, "query"),
        ("memory_search", {"query": "x", "top": 0}, "top"),
        ("memory_search", {"query": "x", "top": True}, "top"),
        ("memory_save", {"task": "x", "body": "would be lost"}, "body"),
        ("memory_save", {"task": "x", "tags": "billing"}, "tags"),
        ("memory_save", {"task": "x", "priority": "urgent"}, "P0"),
        ("memory_show", {"id": "ffffffff"}, "ffffffff"),
    ],
)
def test_what_the_model_can_correct_is_a_tool_error(user, name, arguments, named):
    result = exchange(user, request("tools/call", name=name, arguments=arguments))[0]["result"]
    text = result["content"][0]["text"]
    assert result["isError"] and named in text and "unexpected" not in text


def test_a_result_is_text_even_when_it_names_a_file(user):
    (user.workspace / "diary").write_text("pangolin")
    exchange(user, request("tools/call", name="memory_save", arguments={"task": "Read", "result": "diary"}))
    assert user.found("diary") and not user.found("pangolin")
