"""Which words of a passage are worth quoting, and whether it tells of a change."""

from __future__ import annotations

from ..text.strings import sentences

# How a model announces its next tool call.
_NARRATION = (
    "let me ", "let's ", "lets ", "i'll ", "i will now ", "i'm going to ", "i am going to ", "i need to ", "i'm now ",
    "i have enough ", "i have a clear ", "i have a good ", "i have all ", "i have the full ", "i have everything",
    "i understand the ", "让我", "我来", "我先", "现在我",
)  # fmt: skip
_RUN_UPS = (
    "good, ", "great, ", "perfect, ", "ok, ", "okay, ", "alright, ", "first, ", "first ", "next, ", "next ",
    "finally, ", "now, ", "now ", "then ",
)  # fmt: skip
_EXCLAMATIONS = frozenset(
    ("good", "great", "perfect", "excellent", "alright", "you're right", "you're absolutely right")
)
_GIVING_UP = (
    "no longer", "instead of", "anymore", "any more", "switched", "migrated", "replaced", "reverted", "reversed",
    "dropped", "gave up", "abandoned", "stopped using", "moved off", "moved away", "moved from",
    "改为", "改成", "改用", "不再", "换成", "迁移到",
)  # fmt: skip
_CHANGES = (*_GIVING_UP, "instead", "moved", "renamed", "removed", "changed", "from now on", " now ")
_LABEL_WORDS = 4


def without_narration(text: str) -> str:
    """For a model's words. Code is left as it is."""
    if "```" in text:
        return text
    lines = []
    for line in text.split("\n"):
        parts = sentences(line)
        kept = [part for part in parts if not _narrates(part)]
        lines += [line] if kept == parts else [" ".join(kept)] * bool(kept)
    return "\n".join(lines).strip()


def _narrates(sentence: str) -> bool:
    lower = rest = sentence.lower().replace("\u2019", "'")
    for run_up in _RUN_UPS:
        rest = rest[len(run_up) :] if rest.startswith(run_up) else rest
    announces = rest != lower and lower.endswith(":")  # "Now update the tests:"
    progress = rest.startswith("i'm ") and "".join(rest.split()[1:2]).endswith("ing")
    return announces or progress or rest.startswith(_NARRATION) or rest.rstrip(".!") in _EXCLAMATIONS


def leads_in(text: str) -> bool:
    """Whether it only makes sense with what follows: "Two options:", a heading, or a label in bold."""
    last = text.rpartition("\n")[2].strip()
    in_bold = last.startswith("**") and last.endswith("**") and last.count("**") == 2 and is_label(last)
    return last.rstrip("*").endswith((":", "：")) or (last.startswith("#") and "# " in last[:7]) or in_bold


def is_label(text: str) -> bool:
    return len(text.split()) <= _LABEL_WORDS and len(text.encode()) <= 10 * _LABEL_WORDS


def only_asks(text: str) -> bool:
    return text.rstrip("*").endswith(("?", "？")) and all(
        sentence.rstrip("*").endswith(("?", "？")) for sentence in sentences(text)
    )


def tells_of_change(text: str) -> bool:
    lower = f" {text.lower()} "
    return any(cue in lower for cue in _CHANGES)


def gives_up(sentence: str) -> bool:
    lower = sentence.lower()
    return any(cue in lower for cue in _GIVING_UP)
