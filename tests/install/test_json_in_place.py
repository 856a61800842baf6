"""JSON5 is read as its specification says, and edited with every other byte kept."""

import json

import pytest
from hypothesis import given

from agent_memory.errors import Failure
from agent_memory.install.json5 import rewritten
from agent_memory.store.jsonfile import parse_commented
from commented import OBJECTS, as_written, comments_in


def parse(text):
    return parse_commented(text, "the file")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", {}),
        ("\ufeff// Nothing yet.", {}),
        ("{a: 0x1F, $b: .5, c_: +5., d: -Infinity, é: 1e3,}", {"a": 31, "$b": 0.5, "c_": 5, "d": -1e999, "é": 1000}),
        (r"""{'a': 'it\'s "so"', b: "\x41\u00e9\ud83d\ude00\q"}""", {"a": 'it\'s "so"', "b": "Aé😀q"}),
        ("{a: 'one \\\r\nline'}", {"a": "one line"}),
        ('{"url": "http://x/*y*/", /* "b": 1, */ "c": [1,],} // }', {"url": "http://x/*y*/", "c": [1]}),
    ],
)
def test_json5_is_read(text, expected):
    assert parse(text) == expected


@pytest.mark.parametrize(
    "text",
    ["{a: 1 b: 2}", "{,}", "{a: [1,,]}", "{a: 1} x", "{a: 'x}", "{a: 1} /*", "{a: 01x}", "{a: yes}", "{a", "{1a: 1}"],
)
def test_what_is_not_json5_is_refused_with_its_place(text):
    with pytest.raises(Failure, match="line 2 column"):
        parse("\n" + text)


@pytest.mark.parametrize(
    ("before", "added", "after"),
    [
        ('{\n\t"a": 1 // One.\n}', {"b": {"c": 2}}, '{\n\t"a": 1, // One.\n\t"b": {\n\t\t"c": 2\n\t}\n}'),
        ("{\r\n  a: 1,\r\n}\r\n", {"b": 2}, '{\r\n  a: 1,\r\n  "b": 2,\r\n}\r\n'),
        ("{ a: ['x'] }", {"a": ["x", "y"], "b": {"c": 2}}, """{ a: ['x', "y"], "b": {"c": 2} }"""),
        ("{}", {"b": 2}, '{\n  "b": 2\n}'),
        ("{\n  // Mine.\n}", {"b": 2}, '{\n  // Mine.\n  "b": 2\n}'),
        ("{a: 1, a: 2}", {"a": 3}, "{a: 1, a: 3}"),
    ],
)
def test_an_addition_follows_the_files_layout_and_can_be_taken_back(before, added, after):
    assert rewritten(before, {**parse(before), **added}) == after
    assert rewritten(after, parse(before)) == before


def test_comments_outlast_the_item_that_held_them():
    text = "{\n  a: 1,\n  // Before.\n  b: { // Inside.\n    c: 2 }, d: 3\n}"
    result = rewritten(text, {"a": 1, "d": 3})
    assert parse(result) == {"a": 1, "d": 3} and "// Before.\n" in result and "// Inside.\n" in result


@given(as_written(OBJECTS), OBJECTS)
def test_any_text_can_be_given_any_values(written, wanted):
    document, text = written
    assert parse(text) == document and rewritten(text, document) == text
    result = rewritten(text, {**document, **wanted})
    assert json.dumps(parse(result), sort_keys=True) == json.dumps({**document, **wanted}, sort_keys=True)
    emptied = rewritten(text, {})
    assert parse(emptied) == {} and comments_in(emptied) == comments_in(text)
