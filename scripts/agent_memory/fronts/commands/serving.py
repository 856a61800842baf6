"""The MCP server as a command. `hook` is dispatched apart, because it must never fail."""

from __future__ import annotations

from ...hosts import adapter_for
from ...store.memory import Memory
from ..arguments import Arguments
from ..mcp import Server
from ..running import Reply
from ..tools import TOOLS


def mcp(memory: Memory, given: Arguments) -> Reply:
    is_needless = given.has("unless-installed") and adapter_for(given.text("unless-installed")).is_installed()
    Server(given.text("workspace"), given.text("agent-id"), {} if is_needless else TOOLS).serve()
    return Reply(None, "")
