"""Configurations as people keep them, for Hypothesis: comments, trailing commas, JSON5 and any layout."""

import json
import re

from hypothesis import strategies as st

_TEXTS = st.text("ab é😀'\"\\/*,]}\n", max_size=6) | st.just("https://example.invalid/*")
_SCALARS = st.none() | st.booleans() | st.integers(2, 300) | st.just(0.5) | _TEXTS
_NAMES = st.sampled_from(["model", "theme", "$schema", "a-b", "env", "é"])
VALUES = st.recursive(
    _SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_NAMES, inner), max_leaves=6
)
OBJECTS = st.dictionaries(_NAMES, VALUES, max_size=4)
_GAPS = ["", "", " ", "\n", "\n  ", "\n\n\t", " // §it's {¶\n", '/* §"a": [, ¶ */', "\n/*§\n * // ¶\n */\n"]


def comments_in(text):
    return re.findall(r"(?s)§.*?¶", text)


@st.composite
def as_written(draw, documents):
    """A document, and a text that holds it."""

    def pick(*choices):
        return draw(st.sampled_from(choices))

    def spaced(text):
        return pick(*_GAPS) + text + pick(*_GAPS)

    def string(text):
        single = "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n") + "'"
        return pick(json.dumps(text), json.dumps(text, ensure_ascii=False), single)

    def name(text):
        return pick(string(text), text) if re.fullmatch(r"[\w$]+", text) else string(text)

    def listed(items):
        return ",".join(items) + (pick("", ",") if items else "") + pick(*_GAPS)

    def written(value):
        if isinstance(value, dict):
            return "{" + listed([f"{spaced(name(key))}:{spaced(written(each))}" for key, each in value.items()]) + "}"
        if isinstance(value, list):
            return "[" + listed([spaced(written(each)) for each in value]) + "]"
        if type(value) is int:
            return pick(str(value), hex(value), f"+{value}")
        return string(value) if isinstance(value, str) else json.dumps(value)

    document = draw(documents)
    return document, pick("", "\ufeff") + spaced(written(document)).replace("\n", pick("\n", "\r\n"))
