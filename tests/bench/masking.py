"""How many lines of source code masking changes, and how many secrets it finds. See docs/benchmarks.md.

python tests/bench/masking.py [FOLDER ...] [--secrets FILE] [--innocent FILE] [--show]
"""

import argparse
import json
import re
import sys
from collections import Counter
from pathlib import Path

from timing import ROOT

sys.path.insert(0, str(ROOT / "scripts"))

from agent_memory.secrets.masking import mask

SOURCE_SUFFIXES = ".py .js .ts .go .rb .rs .php .java .pm .pl .c .h .sh".split()
TEST_PATH = re.compile(r"(^|/)(tests?|testdata|idle_test|spec|benches)/|_test\.\w+$|(^|/)tests\.rs$")
MENTION = re.compile(r"(?i)token|key|secret|pass")
LEAKED_PIECE = 8  # A secret counts as masked only if no piece this long is left.


def source_files(folder):
    """(relative path, text) of each one that is UTF-8."""
    for path in sorted(folder.rglob("*")):
        if path.suffix in SOURCE_SUFFIXES and path.is_file() and not path.is_symlink():
            try:
                yield path.relative_to(folder).as_posix(), path.read_text(encoding="utf-8")
            except UnicodeDecodeError:
                continue


def measure_folder(folder, show):
    """Each file is masked whole, as a note is."""
    total, changed = Counter(), Counter()
    for file, text in source_files(folder):
        scopes = ["with tests"] if TEST_PATH.search(file) else ["with tests", "without tests"]
        for number, (line, masked) in enumerate(zip(text.split("\n"), mask(text).split("\n")), 1):
            for scope in scopes:
                for group in ("all", "mentions") if MENTION.search(line) else ("all",):
                    total[scope, group] += 1
                    changed[scope, group] += line != masked
            if show and line != masked:
                print(f"{file}:{number}\t{around_difference(line, masked)}")
    for scope, group in sorted(total):
        count, of = changed[scope, group], total[scope, group]
        print(f"{folder.name}, {scope}, {group}: {count:,} of {of:,} lines, {count / of * 10_000:.2f} in 10,000")


def around_difference(line, masked):
    at = next((at for at, (old, new) in enumerate(zip(line, masked)) if old != new), len(masked))
    return line[max(0, at - 70) : at + 60].strip()


def leaks(case):
    secret, masked = case["secret"], mask(case["text"])
    context = case["text"].replace(secret, "\0")
    pieces = [secret[at : at + LEAKED_PIECE] for at in range(max(1, len(secret) - LEAKED_PIECE + 1))]
    return secret in masked or any(piece in masked and piece not in context for piece in pieces)


def report(title, texts, wrong, show):
    print(f"{title}: {len(texts) - len(wrong)} of {len(texts)}")
    for text in wrong if show else ():
        print(f"  {text!r}\n  -> {mask(text)!r}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="of source code")
    parser.add_argument("--secrets", type=Path, help="a JSON list of {text, secret}")
    parser.add_argument("--innocent", type=Path, help="a JSON list of texts, or of {text}, that hold no secret")
    parser.add_argument("--show", action="store_true", help="print each changed line and each mistake")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        measure_folder(folder, arguments.show)
    if arguments.secrets:
        cases = json.loads(arguments.secrets.read_text(encoding="utf-8"))
        report("secrets masked", cases, [case["text"] for case in cases if leaks(case)], arguments.show)
    if arguments.innocent:
        cases = json.loads(arguments.innocent.read_text(encoding="utf-8"))
        texts = [case if isinstance(case, str) else case["text"] for case in cases]
        report("innocent texts kept", texts, [text for text in texts if mask(text) != text], arguments.show)


if __name__ == "__main__":
    main()
