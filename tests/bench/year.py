"""A simulated year of daily use, and the cost of capture with a large transcript.

    python tests/bench/year.py [--days 365] [--keep FOLDER]

Each day has two Claude Code sessions of invented turns, a saved task and a note, and each week a `build`.
The store is copied after the first day, so that both days are timed in one run.
"""

import argparse
import shutil
import subprocess
import tempfile
from datetime import date, timedelta
from pathlib import Path

from invented import Session, Turn, turns
from timing import HOOK, environment, medians, timed

FIRST_DAY = date(2026, 1, 5)
SESSION_TURNS = 3
TIMED_SESSIONS = 20
TIMED_TURNS = 30
LARGE_TRANSCRIPT = 50_000_000  # Bytes.
FILLER = Turn("ok", "x " * 9000)


def live_day(folder, number):
    day = FIRST_DAY + timedelta(days=number)
    morning, afternoon, saved = (turns(f"{day} {part}", SESSION_TURNS) for part in ("am", "pm", "saved"))
    Session(folder, f"{day}T09:00").play(morning)
    Session(folder, f"{day}T14:00").play(afternoon)
    env = environment(folder, MEMORY_NOW=f"{day}T17:00")
    timed([HOOK, "after-task", saved[0].request, "-"], env, "\n\n".join(turn.reply for turn in saved))
    timed([HOOK, "note", f"Closed ticket {1000 + number} after the {day:%A} review"], env)
    if day.weekday() == 6:
        timed([HOOK, "build"], env)
    return day


def compare_days(stores):
    times = {}
    for seed in range(TIMED_SESSIONS):
        for name, (folder, day) in stores.items():
            for hook, seconds in Session(folder, f"{day}T18:00").play(turns(seed, SESSION_TURNS)).items():
                times[hook, name] = times.get((hook, name), 0) + seconds
    for hook in dict.fromkeys(hook for hook, _ in times):
        print(f"{hook}: the last day costs {times[hook, 'last'] / times[hook, 'first']:.2f}x the first")


def compare_transcripts(folder):
    """Both sessions are met in their middle, as after an install."""
    small, large = Session(folder, str(FIRST_DAY)), Session(folder, str(FIRST_DAY))
    small.write(FILLER)
    while large.transcript.stat().st_size < LARGE_TRANSCRIPT:
        large.write(FILLER)
    played = turns("transcripts", TIMED_TURNS + 1)  # One more to warm up.
    jobs = {
        "small": lambda number: small.finish_turn(played[number]),
        "large": lambda number: large.finish_turn(played[number]),
    }
    times = medians(jobs, TIMED_TURNS)
    ratio = times["large"] / times["small"]
    print(f"end of turn with a {LARGE_TRANSCRIPT / 1e6:.0f} MB transcript: {ratio:.2f}x a small one")


def measure(scratch, days):
    first, last, other = (scratch / name for name in ("first", "last", "transcripts"))
    last.mkdir(parents=True), other.mkdir()
    compare_transcripts(other)
    day = live_day(last, 0)
    shutil.copytree(last, first)
    for number in range(1, days):
        day = live_day(last, number)
    files = [path for path in last.glob("memory/**/*") if path.is_file()]
    cache = sum(path.stat().st_size for path in files if ".index" in path.parts)
    print(f"{days} days: {len(files)} files, {sum(path.stat().st_size for path in files) / 1e6:.1f} MB", end="")
    print(f" of which the index is {cache / 1e6:.1f} MB", flush=True)
    subprocess.run([HOOK, "summary", "weekly", str(FIRST_DAY)], env=environment(last), check=True)
    compare_days({"first": (first, FIRST_DAY), "last": (last, day)})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--keep", help="leave the stores in this new folder")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        measure(Path(arguments.keep or temporary), arguments.days)
