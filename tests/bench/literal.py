"""`search --literal` on a large store with a warm index, as a ratio to `grep -r` on the same files.

    python tests/bench/literal.py [--files 30000] [--keep FOLDER]

The files are invented entries in 730 day folders. One in five has a character that is not ASCII.
"""

import argparse
import random
import tempfile
from pathlib import Path

import invented
from speed import write_store
from timing import HOOK, environment, medians, timed

RARE = "X-Quokka-Limit"
NEEDLES = {"absent": "zebrafinch", "rare": RARE, "common": "timeout", "only in bookkeeping": "shared"}
DASHED_SHARE = 0.04  # Of sentences, of which an entry has five.


def make_store(folder, count):
    chance = random.Random(1)
    said = (turn.reply for turn in invented.turns(1, 500))
    sentences = [sentence + "." for reply in said for sentence in " ".join(reply.split()).split(". ")]
    sentences = [text.replace(" ", " — ", 1) if chance.random() < DASHED_SHARE else text for text in sentences]
    write_store(folder, sentences, count, chance)
    oldest = min(Path(folder).glob("memory/*/*.md"))
    oldest.write_bytes(oldest.read_bytes() + f"\nSet {RARE} to 5.\n".encode())
    timed([HOOK, "search", "timeout"], environment(folder))


def measure(folder, count, rounds):
    if not Path(folder, "memory/.index").exists():
        make_store(folder, count)
    env = environment(folder)
    for name, needle in NEEDLES.items():
        ours = [HOOK, "search", "--json", "--literal", needle]
        grep = ["grep", "-r", "--include=*.md", needle, folder]
        times = medians({"ours": job(ours, env), "grep": job(grep, env)}, rounds)
        ratio = times["ours"] / times["grep"]
        print(f"  {name:<22}{ratio:5.2f}x  ({times['ours'] * 1000:.0f} ms against {times['grep'] * 1000:.0f} ms)")


def job(argv, env):
    return lambda _: timed(argv, env)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=30_000)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--keep", help="build the store here, and reuse it next time")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(arguments.keep or scratch, arguments.files, arguments.rounds)
