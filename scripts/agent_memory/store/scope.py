"""Who is asking, and whose files they see. A filter, not access control."""

from __future__ import annotations

from ..errors import Failure
from ..value import value

DEFAULT_AGENT = "main"
_MAX_AGENT_BYTES = 64
_QUOTED_IN_ERROR = 80  # Characters.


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
    """People use these names too, as in `chat: with Anna`. Whatever may be a damaged scope still counts as one."""
    agent, chat = fields.get("agent_id", ""), fields.get("chat", "")
    if not (agent and {"id", "p"} <= fields.keys()):  # Else it is an entry that we wrote.
        agent = "" if _is_prose(agent) else agent
        is_key = chat.startswith("agent:") or from_session_key(chat).chat or (agent and not _is_prose(chat))
        chat = chat if is_key else ""
    return Owner(agent, chat, bool(agent) and fields.get("shared", "").lower() in ("true", "yes", "on", "1"))


def _is_prose(text: str) -> bool:
    """Several words, which no id is, and not an id with a comment or another id after it."""
    return " " in text and not any(mark in text for mark in ":#,")


def from_session_key(key: str) -> Scope:
    """The scope of a key such as agent:main:telegram:group:7, as hosts send and old summaries store."""
    parts = key.split(":")
    agent = parts[1] if len(parts) > 2 and parts[0] == "agent" else DEFAULT_AGENT
    in_group = any(part in ("group", "channel", "room") for part in parts[2:])
    return Scope(agent, key if in_group else "")


def check_agent(agent: str) -> str:
    """The id goes into file names."""
    well_formed = agent[:1].isalnum() and ".." not in agent and all(char.isalnum() or char in "._-" for char in agent)
    if not well_formed or len(agent.encode("utf-8", "replace")) > _MAX_AGENT_BYTES:
        raise Failure(
            f"the agent id {agent[:_QUOTED_IN_ERROR]!r} is not usable; "
            f"use up to {_MAX_AGENT_BYTES} letters, digits, '.', '_' or '-'"
        )
    return agent
