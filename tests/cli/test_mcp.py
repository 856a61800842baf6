"""The MCP server, through the official client and on the bare wire."""

import asyncio
import json

import pytest

from conftest import HOOK

META = "io.modelcontextprotocol/"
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


def test_an_empty_optional_argument_is_none_except_where_it_clears(user):
    calls = {
        "memory_save": {"task": "Feed the ibis", "result": "Twice a day.", "priority": "", "supersedes": ""},
        "memory_remember": {"section": "People", "text": "Mira feeds the ibis", "supersedes": "", "global": ""},
        "memory_search": {"query": "ibis", "since": "", "until": "", "file": "", "in": "", "by": "", "top": ""},
        "memory_forget": {"id": ""},
        "memory_checkpoint": {"blocker": "", "session": "", "done": ""},
    }
    user("checkpoint", "--objective", "Count the herons", "--blocker", "No binoculars")
    replies = exchange(user, *(request("tools/call", name=name, arguments=calls[name]) for name in calls))
    assert not any(reply["result"]["isError"] for reply in replies), replies
    found = replies[2]["result"]["content"][0]["text"]
    assert "Twice a day" in found and "Mira" in found
    assert "herons" in user("state") and "binoculars" not in user("state")


def test_annotations_say_which_tools_only_read_and_which_destroy(user):
    tools = exchange(user, request("tools/list"))[0]["result"]["tools"]
    hinted = [
        {each["name"] for each in tools if each["annotations"][hint]} for hint in ("readOnlyHint", "destructiveHint")
    ]
    reading = {"memory_recall", "memory_search", "memory_show", "memory_summary", "memory_pending"}
    assert hinted == [reading, {"memory_forget"}]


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
        (request("resources/list"), 0, -32601),
        (request("server/discover"), 0, -32602),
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
        ("memory_search", {"query": "x", "top": 2.5}, "top"),
        ("memory_save", {"task": "x", "body": "would be lost"}, "body"),
        ("memory_save", {"task": "x", "tags": 7}, "tags"),
        ("memory_save", {"task": "x", "priority": "urgent"}, "P0"),
        ("memory_show", {"id": "ffffffff"}, "ffffffff"),
    ],
)
def test_what_the_model_can_correct_is_a_tool_error(user, name, arguments, named):
    result = exchange(user, request("tools/call", name=name, arguments=arguments))[0]["result"]
    text = result["content"][0]["text"]
    assert result["isError"] and named in text and "unexpected" not in text


def test_a_whole_number_with_a_point_is_an_integer(user):
    for task in ("Counted the herons", "Ringed the herons"):
        user.save(task)
    [answer] = exchange(user, request("tools/call", name="memory_search", arguments={"query": "herons", "top": 1.0}))
    assert sum(word in answer["result"]["content"][0]["text"] for word in ("Counted", "Ringed")) == 1


def test_a_result_is_text_even_when_it_names_a_file(user):
    (user.workspace / "diary").write_text("pangolin")
    exchange(user, request("tools/call", name="memory_save", arguments={"task": "Read", "result": "diary"}))
    assert user.found("diary") and not user.found("pangolin")


def stateless(method, version="2026-07-28", **params):
    meta = {f"{META}protocolVersion": version, f"{META}clientCapabilities": {}}
    return request(method, _meta=meta, **params)


def test_a_client_of_the_stateless_revision_needs_no_handshake(user):
    save = stateless("tools/call", name="memory_save", arguments={"task": "Chose the heron cipher"})
    saved, found, listed = (
        each["result"] for each in exchange(user, save, stateless("server/discover"), stateless("tools/list"))
    )
    assert not saved["isError"] and user.found("heron") and len(listed["tools"]) == 11
    assert found["supportedVersions"][0] == "2026-07-28" and found["capabilities"] == {"tools": {}}
    for result in (saved, found, listed):
        assert result["resultType"] == "complete" and result["_meta"][f"{META}serverInfo"]["name"] == "agent-memory"
    assert all(result["ttlMs"] >= 0 and result["cacheScope"] == "private" for result in (found, listed))
    assert set(exchange(user, request("tools/list"))[0]["result"]) == {"tools"}


def test_a_stateless_request_must_name_a_revision_that_is_served_and_its_capabilities(user):
    bare = request("tools/list", _meta={f"{META}protocolVersion": "2026-07-28"})
    later, incomplete = (each["error"] for each in exchange(user, stateless("tools/list", "2099-01-01"), bare))
    assert (later["code"], later["data"]["requested"], incomplete["code"]) == (-32022, "2099-01-01", -32602)
    assert {"2026-07-28", "2024-11-05"} < set(later["data"]["supported"])


def test_a_subscription_is_acknowledged_with_nothing_in_it(user):
    [answer] = exchange(user, stateless("subscriptions/listen", notifications={"toolsListChanged": True}))
    assert answer["params"] == {"_meta": {f"{META}subscriptionId": 0}, "notifications": {}} and "id" not in answer


@pytest.mark.parametrize("tags", ["billing, q3", '["billing", "q3"]'])
def test_arguments_may_come_as_strings(user, tags):
    save = {"task": "Fix rounding", "tags": tags, "shared": "True"}
    calls = [("memory_save", save), ("memory_search", {"query": "rounding", "top": "1", "literal": "false"})]
    answers = exchange(user, *(request("tools/call", name=name, arguments=given) for name, given in calls))
    assert [answer["result"]["isError"] for answer in answers] == [False, False]
    assert {"billing", "q3"} <= set(user.json("search", "rounding")[0]["tags"])


@pytest.mark.parametrize("named", [True, False])
def test_a_server_that_starts_elsewhere_is_told_its_project(roamer, named):
    roamer("note", "The heron key is blue")
    asked = json.dumps(request("tools/call", name="memory_search", arguments={"query": "heron"}))
    cwd, project = (roamer.home, roamer.workspace) if named else (roamer.workspace, "${workspaceFolder}")
    assert "key is blue" in roamer("mcp", stdin=asked, cwd=cwd, env={"MEMORY_PROJECT": project})
