"""Which lines of a log may still matter in a year. They are only offered, so a loose cue does no harm."""

from __future__ import annotations

import re

from ..text.strings import sentences
from .statements import statements

_STRONG, _WEAK = 2, 1  # A choice, a habit or a lesson; how something is.
_SHORT = 160  # Characters.
_HEADING = (
    r"(?i)\b(?:decision|decided|lesson|learned|learning|preference|takeaway|insight|rule|fact|remember)s?\b"
    r"|决定|教训|经验|偏好"
)
_CHOICES_AND_HABITS = (
    r"(?i)\b(?:decided|decision|agreed|chose|going with|switched to|settled on|prefers?|preferred|preference|likes|"
    r"dislikes|hates|wants|always|never|from now on|in future|don't|do not|doesn't|must|has to|have to|stop \w+ing|"
    r"lessons?|learned|learnt|root cause|turn(?:s|ed) out|remember|rule|allerg\w+|birthday|anniversary|"
    r"every (?:day|week|month|morning|\w+day))\b"
    r"|决定|以后|偏好|喜欢|不要|必须|记住|教训|过敏|生日|每[天周月]|решил|договорил|всегда|никогда|предпочита|больше не"
)
_STANDING = (
    r"(?i)\b(?:is|are|uses?|runs (?:on|at|in)|lives (?:in|at)|works (?:at|for)|needs|requires|costs|stays|owns)\b"
    r"|是|使用|位于|住在"
)
_PASSING = r"(?i)\b(?:today|tonight|tomorrow|yesterday|this (?:morning|week)|still|now|waiting)\b|今天|明天"


def lasting_part(text: str, heading: str) -> tuple[int, str]:
    """How likely it is to last, and the text; of a long paragraph, only the likeliest sentences."""
    rated = [(_likelihood(sentence, heading), sentence) for sentence in sentences(text)]
    best = max((likelihood for likelihood, _ in rated), default=0)
    return best, text if len(text) <= _SHORT else " ".join(part for likelihood, part in rated if likelihood == best)


def _likelihood(sentence: str, heading: str) -> int:
    said = statements(sentence)
    if said.pending or sentence.endswith(("?", "？")):
        return 0
    plain = sentence.replace("\u2019", "'")
    if said.decisions or said.wishes or re.search(_HEADING, heading) or re.search(_CHOICES_AND_HABITS, plain):
        return _STRONG
    return _WEAK if re.search(_STANDING, plain) and not re.search(_PASSING, plain) else 0
