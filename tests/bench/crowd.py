"""Parallel sessions of every host beside a purge and a `build` of a large store, with the CPU oversubscribed.

    python tests/bench/crowd.py [--logs 12000] [--sessions 15] [--spinners 4]

It exits 1 unless every turn is in the logs exactly once and no file holds the purged text.
"""

import argparse
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from pathlib import Path

from invented import turns
from timing import HOOK, ROOT, environment

sys.path.insert(0, str(ROOT / "tests"))
sys.path.insert(0, str(ROOT / "scripts"))

from agent_memory.sessions.log import ASSISTANT, USER, Part, quoted
from agent_memory.store.files import Lock
from replay import EDIT, ClaudeCode, Codex, Gemini, OpenClaw

PURGED = "The quokka exporter drops rows whose ledger code is empty."
QUOTED_EVERY = 20  # Logs.
LOGS_A_DAY = 40
FIRST_DAY = date(2025, 1, 6)


class Player:
    """What the hosts of tests/replay.py need. A hook's fault is counted and is no failure."""

    def __init__(self, folder):
        self.home, self.workspace, self.store = folder / "home", folder / "work", folder / "work" / "memory"
        self.home.mkdir()
        self.workspace.mkdir()
        self.env = environment(self.workspace, HOME=str(self.home))
        self.faults = []

    def command(self, *words, stdin="", **env):
        return subprocess.check_output([HOOK, *words], input=stdin.encode(), env={**self.env, **env})

    def hook(self, host, payload, now=None):
        done = subprocess.run(
            [HOOK, "hook", host], input=json.dumps(payload).encode(), env=self.env, capture_output=True
        )
        self.faults += [line.replace(str(self.store), "STORE") for line in done.stderr.decode().splitlines()]
        return json.loads(done.stdout)


def fill(player, logs):
    """Returns the id of an entry that later logs quote."""
    saved = player.command("after-task", "Short export", "-", "--json", stdin=PURGED, MEMORY_NOW=f"{FIRST_DAY}T08:00")
    for number, turn in enumerate(turns("crowd", logs)):
        day = FIRST_DAY + timedelta(days=number // LOGS_A_DAY)
        reply = turn.reply if number % QUOTED_EVERY else f"{turn.reply}\n\n{PURGED}"
        head = f"---\nagent_id: main\n---\n# Session Log — {day}\n\n### 09:00\n- **Topic:** {turn.request}"
        path = player.store / "sessions" / str(day) / f"{number:012x}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{head}\n\n{quoted(Part(USER, turn.request))}\n\n{quoted(Part(ASSISTANT, reply))}\n")
    player.command("build")
    return json.loads(saved)["id"]


def talk(player, number, upkeep):
    """Returns what was said, once the upkeep is over."""
    kinds = [ClaudeCode, Codex, Gemini, lambda player: OpenClaw(player, f"agent:main:direct:p{number}")]
    host, said = kinds[number % len(kinds)](player), []
    for turn in itertools.takewhile(lambda _: not upkeep.done(), itertools.count()):
        said += [f"Check the pen s{number}t{turn}x for walruses", f"The pen s{number}t{turn}x holds seven."]
        host.say(*said[-2:], [EDIT])
    return said


def purge_and_build(player, entry):
    started = time.monotonic()
    cleaned = json.loads(player.command("forget", entry, "--purge", "--json"))["cleaned"]
    print(f"the purge changed {len(cleaned)} files in {time.monotonic() - started:.0f} s")
    player.command("build")


def longest_wait(player, upkeep):
    """For the store's lock, which hooks do without. With no sessions, it is the longest that the upkeep holds it."""
    lock, longest = Lock(str(player.store / ".local/lock")), 0
    lock.patience = float("inf")
    while not upkeep.done():
        started = time.monotonic()
        with lock:
            longest = max(longest, time.monotonic() - started)
        time.sleep(0.01)
    return longest


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--logs", type=int, default=12_000)
    parser.add_argument("--sessions", type=int, default=15)
    parser.add_argument("--spinners", type=int, default=2 * os.cpu_count(), help="processes that only burn CPU")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        player = Player(Path(folder))
        entry = fill(player, given.logs)
        spinners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(given.spinners)]
        try:
            with ThreadPoolExecutor(given.sessions + 2) as pool:
                upkeep = pool.submit(purge_and_build, player, entry)
                waited = pool.submit(longest_wait, player, upkeep)
                talks = list(pool.map(lambda number: talk(player, number, upkeep), range(given.sessions)))
                upkeep.result()
        finally:
            for spinner in spinners:
                spinner.kill()
        logs = (path.read_text() for path in player.store.glob(f"sessions/{date.today():%Y}-*/*"))
        logged = Counter(line.partition(":** ")[2] for log in logs for line in log.split("\n") if line.startswith(">"))
        times = Counter(logged[message] for said in talks for message in said)
        holding = [path for path in player.store.rglob("*") if path.is_file() and b"quokka" in path.read_bytes()]
    print(f"{sum(times.values()) // 2} turns; messages by the times that they were logged: {dict(times)}")
    print(f"the longest wait for the lock: {waited.result():.2f} s")
    print(f"files that still hold the purged text: {len(holding)}")
    for fault, count in Counter(player.faults).most_common():
        print(f"{count} × {fault}")
    sys.exit(bool(set(times) - {1}) or bool(holding))


if __name__ == "__main__":
    main()
