"""The MCP server as a command. `hook` is dispatched apart, because it must never fail."""

from __future__ import annotations

from ...store.memory import Memory
from ..arguments import Arguments
from ..mcp import serve
from ..running import Reply


def mcp(memory: Memory, given: Arguments) -> Reply:
    serve(given.text("workspace"), given.text("agent-id"))
    return Reply(None, "")
