"""Whether any reader is worse than linear: each takes a line of 250 KB and of 1 MB, made to trouble a regex.

python tests/bench/long_lines.py
"""

import re
import sys
import time

from timing import ROOT

sys.path.insert(0, str(ROOT / "scripts"))

from agent_memory import clock, markdown, text
from agent_memory.briefing import sections, statements
from agent_memory.briefing.render import outline
from agent_memory.hosts import openclaw
from agent_memory.links import written
from agent_memory.notes import distill, prose
from agent_memory.recall import block
from agent_memory.search import splitting, terms
from agent_memory.secrets import masking
from agent_memory.sessions import log, prompts, turns
from agent_memory.sessions.events import ToolCall, Turn
from agent_memory.store import seal
from agent_memory.summaries import wording

READERS = {
    "mask": masking.mask,
    "split": lambda line: splitting.split([line]),
    "terms": terms.terms,
    "hashtags": markdown.hashtags,
    "front matter": lambda line: markdown.front_matter(["---", f"a: {line}", "---"]),
    "escape": lambda line: markdown.unescape(markdown.escape(line)),
    "sentences": text.sentences,
    "dates": lambda line: (clock.find_day(line), clock.find_period(line)),
    "state": lambda line: sections.from_markdown(f"## Objective\n{line}", "", None),
    "quote": lambda line: (block.quote(line), log.quoted(log.Part("User", line))),
    "wrappers": lambda line: (turns.spoken(line), openclaw.typed_by_user(line + "</x>"), prompts.has_subject(line)),
    "tool calls": lambda line: turns.block_of(
        Turn(calls=[ToolCall("Bash", {"command": each}, line, failed=True) for each in (line, line[:19_000], "make")]),
        "/",
        "/",
        [],
        with_output=True,
    ),
    "excerpts": lambda line: outline(line, 1000),
    "statements": statements.statements,
    "summaries": lambda line: [
        (wording.is_routine(each.text), wording.without_decoration(each.text), distill.lasting_part(each.text, ""))
        for each in prose.statements_in(splitting.split([line]))
    ],
    "topics": lambda line: wording.without_run_up(markdown.plain(wording.opening_prose(line))),
    "links": lambda line: (re.findall(written._LINK, line), re.findall(seal.CITATION, line)),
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
