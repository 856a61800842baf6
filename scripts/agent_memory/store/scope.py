"""Who is asking, and whose files they see. A filter, not access control."""

from __future__ import annotations

from ..errors import Failure
from ..value import value

DEFAULT_AGENT = "main"


@value
class Owner:
    """Whose a file is. A note that names no agent is everyone's."""

    agent: str = ""
    chat: str = ""
    shared: bool = False
    old_format: bool = False


@value
class Scope:
    agent: str = DEFAULT_AGENT
    chat: str = ""  # A group chat's key; empty in private.

    @property
    def is_default(self) -> bool:
        return self.agent == DEFAULT_AGENT and not self.chat

    def owns(self, owner: Owner) -> bool:
        former_default = owner.old_format and owner.agent == "dev" and self.agent == DEFAULT_AGENT
        return owner.chat == self.chat and (owner.agent == self.agent or former_default)

    def sees(self, owner: Owner, shared: bool = True) -> bool:
        if self.chat or owner.chat:
            return self.owns(owner)
        return not owner.agent or self.owns(owner) or (shared and owner.shared)

    def fields(self) -> dict[str, str]:
        """The front matter that gives a file this scope."""
        return {"agent_id": self.agent, "chat": self.chat}


def owner_from(fields: dict[str, str]) -> Owner:
    shared = fields.get("shared", "").lower() in ("true", "yes", "on", "1")
    return Owner(fields.get("agent_id", ""), fields.get("chat", ""), shared)


def from_session_key(key: str) -> Scope:
    """The scope of a key such as agent:main:telegram:group:7, as hosts send and old summaries store."""
    parts = key.split(":")
    agent = parts[1] if len(parts) > 2 and parts[0] == "agent" else DEFAULT_AGENT
    return Scope(agent, key if {"group", "channel", "room"} & set(parts[2:]) else "")


def check_agent(agent: str) -> str:
    """The id goes into file names."""
    if not (agent[:1].isalnum() and len(agent.encode("utf-8", "replace")) <= 64 and ".." not in agent) or any(
        not char.isalnum() and char not in "._-" for char in agent
    ):
        raise Failure(f"the agent id {agent[:80]!r} is not usable; use up to 64 letters, digits, '.', '_' or '-'")
    return agent
