"""Purges hits chosen at random from a real imported history, and prints what went and what stayed, to be read.

    python tests/bench/purging.py HOME PROJECT [--hits 20] [--seed 1]

HOME is a scratch folder that holds the hosts' transcripts, and PROJECT the folder in which they ran. It imports them,
purges, and then imports again without the files that git ignores. It exits 1 if anything purged is left or returns.
"""

import argparse
import difflib
import json
import random
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

from timing import HOOK, ROOT, environment

sys.path.insert(0, str(ROOT / "scripts"))

from agent_memory.forget.phrases import is_distinctive, phrase_of
from agent_memory.sessions import log
from agent_memory.text import sentences

WIDTH = 170


def logs_of(store):
    return {path.relative_to(store).as_posix(): path.read_text() for path in store.glob("sessions/*/*")}


def others_changed(before, after, file, turn):
    """Each line of another turn that is not what it was."""
    for name in (name for name in before if before[name] != after[name]):
        was, now = (log.blocks(text.split("\n")) for text in (before[name], after[name]))
        for old, new in zip(was, now):
            if (name, old.first) != (file, turn.first):
                lines = [
                    text.split("\n")[one.first - 1 : one.last - 1]
                    for text, one in ((before[name], old), (after[name], new))
                ]
                same_session = name.rpartition("/")[2][:12] == file.rpartition("/")[2][:12]
                yield from ((same_session, line[2:]) for line in difflib.ndiff(*lines) if line.startswith("- "))


def words_in(store):
    files = (path for path in store.rglob("*") if path.is_file())
    return phrase_of(" ".join(path.read_bytes().decode("utf-8", "replace").replace("\\n", " ") for path in files))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("home", type=Path)
    parser.add_argument("project", type=Path)
    parser.add_argument("--hits", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    env = {**environment(given.project, HOME=str(given.home)), "WORKSPACE_ROOT": ""}

    def run(name, *words):
        command = [HOOK, name, "--json", *words]
        return json.loads(subprocess.run(command, cwd=given.project, env=env, capture_output=True, check=True).stdout)

    run("import")
    run("build")
    store, chance, only_theirs, seconds = Path(run("build", "--status")["store"]), random.Random(given.seed), [], []
    while len(seconds) < given.hits:
        before = logs_of(store)
        words = re.findall(r"[a-z]{5,}", chance.choice([before[name] for name in sorted(before)]))
        hits = run("search", "--kind", "session", "--", " ".join(chance.sample(words, min(3, len(words)))))
        if not hits:
            continue
        hit = chance.choice(hits)
        turn = [block for block in log.blocks(before[hit["file"]].split("\n")) if block.first <= hit["line"]][-1]
        said = {phrase_of(one) for part in turn.parts if part.label in log.QUOTED for one in sentences(part.text)}
        started = time.monotonic()
        done = run("forget", hit["id"], "--purge")
        seconds.append(time.monotonic() - started)
        after = logs_of(store)
        elsewhere = phrase_of("\n".join(after.values()).replace("\n>", "\n"))
        gone = [phrase for phrase in said if is_distinctive(phrase) and phrase not in elsewhere]
        only_theirs += gone
        print(f"\n{hit['file']}:{hit['line']}: {turn.last - turn.first} lines, {len(gone)} sentences of its own")
        for same_session, line in others_changed(before, after, hit["file"], turn):
            print(f"  went from {'its' if same_session else 'ANOTHER'} session: {line[:WIDTH]}")
        for file, _, line in (place.rpartition(":") for place in done["remains"][:4]):
            print(f"  stayed ({len(done['remains'])}):", after.get(file, "").split("\n")[int(line) - 1][:WIDTH])
    everything = words_in(store)
    left = [phrase for phrase in only_theirs if phrase in everything]
    for ignored in ("ledger", ".index"):
        shutil.rmtree(store / ignored)
    again, everything = run("import"), words_in(store)
    back = [phrase for phrase in only_theirs if phrase in everything]
    print(f"\n{len(only_theirs)} sentences went; in some other file: {len(left)}; after another import: {len(back)}")
    print(f"that import added {again['turns']} turns; a purge took {min(seconds):.1f} to {max(seconds):.1f} s")
    print(
        f"{len(before)} logs; forgotten.jsonl has {(store / 'forgotten.jsonl').stat().st_size:,} bytes",
        *back[:9],
        sep="\n",
    )
    sys.exit(bool(left or back))


if __name__ == "__main__":
    main()
