"""What every host's chat messages have in common."""

from __future__ import annotations

from ..store.jsonfile import list_at, object_at, text_at

_CONTEXT_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


def text_of(message: object) -> str:
    """Content is a string or a list of blocks."""
    texts = (text_at(block, "text") for block in list_at(message, "content") if text_at(block, "type") == "text")
    return text_at(message, "content") or "\n\n".join(texts)


def tokens_in(message: object) -> int:
    """The size of the context that produced a reply."""
    usage = object_at(message, "usage")
    names = ("totalTokens",) if "totalTokens" in usage else _CONTEXT_TOKENS
    return sum(count for name in names if isinstance(count := usage.get(name), int))
