"""A user's regular expression, matched in a process of its own, since nothing else can stop one on every system."""

from __future__ import annotations

import json
import re
import subprocess
import sys
import warnings

from ..errors import Failure

_SECONDS, _SECONDS_PER_CHARACTER = 1.5, 1e-6  # An ordinary pattern needs a tenth of that.
_MATCHER = """
import json, re, sys
pattern, lines = json.load(sys.stdin)
found = map(re.compile(pattern, re.IGNORECASE).search, lines)
json.dump([(number, match.span()) for number, match in enumerate(found) if match and lines[number]], sys.stdout)
"""


def check(pattern: str) -> None:
    if named := re.search(r"\[:[a-z]{4,6}:\](?=.*\])", pattern):  # Python would take it for a set of those letters.
        raise Failure(f"the pattern has {named[0]}, which Python does not know; use \\d, \\w, \\s or a range")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            re.compile(pattern, re.IGNORECASE)
    except (re.error, OverflowError, RecursionError) as error:
        raise Failure(f"the pattern is not valid ({error}); mend it, or use --literal for exact text") from None


def spans(pattern: str, lines: list[str]) -> dict[int, tuple[int, int]]:
    """Of the first match in each line that has one."""
    seconds = _SECONDS + _SECONDS_PER_CHARACTER * sum(map(len, lines))
    command = [sys.executable, "-I", "-S", "-c", _MATCHER]
    try:
        done = subprocess.run(
            command, input=json.dumps([pattern, lines]), capture_output=True, text=True, timeout=seconds, check=True
        )
    except (subprocess.TimeoutExpired, subprocess.CalledProcessError):
        raise Failure(
            "the pattern takes too long; avoid a leading .* and nested repeats such as (a+)+, or use --literal"
        ) from None
    return {number: (start, stop) for number, (start, stop) in json.loads(done.stdout)}
