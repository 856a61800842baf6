"""Whether any reader is worse than linear: each takes a line of 250 KB and of 1 MB, made to trouble a regex.

python tests/bench/long_lines.py
"""

import re
import sys
import time

from timing import ROOT

sys.path.insert(0, str(ROOT / "scripts"))

from agent_memory.formats import block, seal, session_log, state
from agent_memory.hosts import openclaw
from agent_memory.language import lasting, prompts, reporting, spoken, statements, topics
from agent_memory.notes import prose
from agent_memory.reports import written_links
from agent_memory.search import splitting
from agent_memory.store import jsonfile
from agent_memory.text import clock, markdown, masking, terms
from agent_memory.text import strings as text
from agent_memory.work.acts import acts_of
from agent_memory.work.excerpts import outline
from agent_memory.work.turn import ToolCall

READERS = {
    "mask": masking.mask,
    "split": lambda line: splitting.split([line]),
    "terms": terms.terms,
    "hashtags": markdown.hashtags,
    "front matter": lambda line: markdown.front_matter(["---", f"a: {line}", "---"]),
    "escape": lambda line: markdown.unescape(markdown.escape(line)),
    "sentences": text.sentences,
    "dates": lambda line: (clock.find_day(line), clock.find_period(line)),
    "state": lambda line: state.parse(f"## Objective\n{line}", "", None),
    "quote": lambda line: (block.quote(line), session_log.quote(session_log.Message("User", line))),
    "wrappers": lambda line: (spoken.spoken(line), openclaw.typed_by_user(line + "</x>"), prompts.has_subject(line)),
    "tool calls": lambda line: acts_of([ToolCall("Bash", {"command": line}, line, failed=True)], "/", "/"),
    "excerpts": lambda line: outline(line, 1000),
    "statements": statements.statements,
    "summaries": lambda line: [
        (reporting.is_routine(each.text), reporting.without_decoration(each.text), lasting.lasting_part(each.text, ""))
        for each in prose.statements_in(splitting.split([line]))
    ],
    "topics": lambda line: topics.without_run_up(markdown.plain(topics.opening_prose(line))),
    "links": lambda line: (re.findall(written_links._LINK, line), re.findall(seal.CITATION, line)),
    "JSON depth": jsonfile._is_too_deep,
}
KEY_HEADER = "-----BEGIN PRIVATE " + "KEY-----"
UNITS = [
    *"a 1 . # ` \\ < [ ( * - _ > \" ' 中 é aB a. a' a_ 1. sk- eyJ a: a= 2026- <private> <agent-memory>".split(),
    *[
        " ",
        "\t",
        "a ",
        "we ",
        " (",
        "](",
        "**a",
        "password=",
        "token ",
        "://a:",
        "@://",
        "bearer ",
        "curl ",
        "--token ",
        KEY_HEADER,
        "\\#",
        "key=",
        "密码",
        "key ",
        'token:"',
        "pass(",
        "password for a ",
        "secret: a1.",
        "api_key=" + "a1B2c3" * 2 + " ",
        "mysql ",
        "user password '",
        "auth(a,",
        "sk-a.",
        "1:",
        "M.",
        "a[12] <private> ",
        "<private>\n# a\n",
        KEY_HEADER + "\nAb\n",
        "<ide_a>",
        "<ide_a></ide_a>",
        "<ide_a>\n",
    ],
]


def seconds(reader, line):
    started = time.perf_counter()
    reader(line)
    return time.perf_counter() - started


if __name__ == "__main__":
    for name, reader in READERS.items():
        large, unit = max((seconds(reader, unit * (10**6 // len(unit))), unit) for unit in UNITS)
        terms.terms_of_word.cache_clear()
        small = seconds(reader, unit * (250_000 // len(unit)))
        print(
            f"{name:<14}slowest on {unit!r}: {large:.2f} s a megabyte, {large / small:.1f}x for 4x the text", flush=True
        )
