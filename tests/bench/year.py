"""A simulated year of daily use, and the cost of capture with a large transcript.

    python tests/bench/year.py [--days 365] [--keep FOLDER]

Each day has two Claude Code sessions taken from the labelled transcripts, a saved task and a note, and each week
a `build`. The store is copied after the first day, so that both days are timed in one run.
"""

import argparse
import itertools
import json
import shutil
import subprocess
import tempfile
from datetime import date, timedelta
from pathlib import Path

from extraction import HERE, transcript_lines
from timing import HOOK, environment, medians, timed

FIRST_DAY = date(2026, 1, 5)
SAMPLES = [each for path in sorted(HERE.glob("transcripts/tuning*")) for each in json.loads(path.read_text("utf-8"))]


class Session:
    names = itertools.count()

    def __init__(self, folder, now):
        self.env, self.id = environment(folder, MEMORY_NOW=now), f"s{next(self.names)}"
        self.transcript = Path(folder, f"{self.id}.jsonl")
        self.transcript.touch()

    def send(self, event, **fields):
        place = {"session_id": self.id, "transcript_path": str(self.transcript), "cwd": self.env["HOME"]}
        return timed([HOOK, "hook", "claude-code"], self.env, {"hook_event_name": event, **place, **fields})

    def finish_turn(self, number, turn):
        with self.transcript.open("a") as file:
            file.writelines(json.dumps(line) + "\n" for line in transcript_lines(number, turn))
        return self.send("Stop", prompt_id=f"p{number}", last_assistant_message=turn["assistant"])

    def play(self, turns):
        """Seconds for the start, the prompts and the ends of turns."""
        start, prompts, ends = self.send("SessionStart", source="startup"), 0, 0
        for number, turn in enumerate(turns):
            prompts += self.send("UserPromptSubmit", prompt=turn["user"])
            ends += self.finish_turn(number, turn)
        self.send("SessionEnd", reason="other")
        self.transcript.unlink()
        return {"session start": start, "prompt": prompts, "end of turn": ends}


def live_day(folder, number):
    day = FIRST_DAY + timedelta(days=number)
    morning, afternoon, saved = (SAMPLES[(3 * number + n) % len(SAMPLES)]["turns"] for n in range(3))
    Session(folder, f"{day}T09:00").play(morning)
    Session(folder, f"{day}T14:00").play(afternoon)
    env = environment(folder, MEMORY_NOW=f"{day}T17:00")
    timed([HOOK, "after-task", saved[0]["user"], "-"], env, "\n\n".join(turn["assistant"] for turn in saved))
    timed([HOOK, "note", f"Closed ticket {1000 + number} after the {day:%A} review"], env)
    if day.weekday() == 6:
        timed([HOOK, "build"], env)
    return day


def compare_days(stores):
    times = {}
    for sample in SAMPLES[-20:]:
        for name, (folder, day) in stores.items():
            for hook, seconds in Session(folder, f"{day}T18:00").play(sample["turns"]).items():
                times[hook, name] = times.get((hook, name), 0) + seconds
    for hook in dict.fromkeys(hook for hook, _ in times):
        print(f"{hook}: the last day costs {times[hook, 'last'] / times[hook, 'first']:.2f}x the first")


def compare_transcripts(folder):
    """Both sessions are met in their middle, as after an install."""
    sessions = {size: Session(folder, str(FIRST_DAY)) for size in (1, 50_000_000)}
    filler = "".join(json.dumps(line) + "\n" for line in transcript_lines(0, {"user": "ok", "assistant": "x " * 9000}))
    for size, session in sessions.items():
        session.transcript.write_text(filler * (1 + size // len(filler)))
    times = medians(
        {size: lambda n, each=each: each.finish_turn(n + 1, SAMPLES[n]["turns"][0]) for size, each in sessions.items()},
        30,
    )
    print(f"end of turn with a 50 MB transcript: {times[50_000_000] / times[1]:.2f}x a small one")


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
