"""The time of a search on the largest real history, and on ten times as much.

    python tests/bench/searching.py CORPORA [--rounds 60] [--keep FOLDER]

CORPORA is as for sessions.py. Queries are the first long words of prompts that were typed in that history.
"""

import argparse
import random
import re
import subprocess
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

import importing
from real_sessions import sources
from real_sessions.readers import read_steps
from real_sessions.steps import json_object
from timing import BASELINE, HOOK, medians

PROJECT, WORDS, TIMES = "entireio+cli", 6, 10


def lay_out(home, project, corpora):
    """Returns a query for each typed prompt that has enough words."""
    subprocess.run(["git", "init", "--quiet", project], check=True)
    queries = set()
    for session, text in importing.transcripts(corpora, PROJECT):
        host, _ = importing.lay_out(home, project, session, text)
        if host != "gemini" and not sources.SUBAGENT.search(text[: sources.HEADER_CHARS]):
            rows = [row for row in map(json_object, text.split("\n")) if row.get("timestamp")]
            said = (
                re.findall(r"\b[A-Za-z]\w{3,}", step.typed)[:WORDS] for step in read_steps(host, rows) if step.typed
            )
            queries.update(" ".join(words) for words in said if len(words) == WORDS)
    return sorted(queries)


def multiply(logs):
    """Each copy is of other sessions, on earlier days. Its requests get one more word, so that no turns are equal."""
    for log in logs:
        for copy in range(1, TIMES):
            day = date.fromisoformat(log.parent.name) - timedelta(days=45 * copy)
            path = log.parents[1] / str(day) / f"{int(log.name[:12], 16) ^ copy:012x}{log.name[12:]}"
            path.parent.mkdir(exist_ok=True)
            text = log.read_text(encoding="utf-8").replace("> **User:** ", f"> **User:** copy{copy} ")
            path.write_text(text.replace(log.parent.name, str(day)), encoding="utf-8")


def measure(home, project, queries):
    def seconds(argv):
        started = time.perf_counter()
        subprocess.run(argv, env=importing.env_of(home), cwd=project, capture_output=True, check=True)
        return time.perf_counter() - started

    seconds([HOOK, "build"])
    jobs = {
        "baseline": lambda n: seconds(BASELINE),
        "search": lambda n: seconds([HOOK, "search", queries[n]]),
        "before-task": lambda n: seconds([HOOK, "before-task", queries[n]]),
    }
    times, logs = medians(jobs, len(queries) - 1), logs_in(home)
    baseline = times.pop("baseline")
    ratios = ", ".join(f"{name} {each / baseline:.2f}x" for name, each in times.items())
    megabytes = sum(log.stat().st_size for log in logs) / 1e6
    print(f"{len(logs):,} log files, {megabytes:.1f} MB: {ratios}, against {baseline * 1000:.0f} ms", flush=True)


def logs_in(home):
    return sorted(home.glob(".agent-memory/projects/*/memory/sessions/*/*.txt"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora")
    parser.add_argument("--rounds", type=int, default=60)
    parser.add_argument("--keep", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = (given.keep or Path(scratch)).resolve()
        project = home / "work" / PROJECT
        queries = random.Random(0).sample(lay_out(home, project, given.corpora), given.rounds + 1)
        done = subprocess.run([HOOK, "import"], env=importing.env_of(home), cwd=project, capture_output=True, text=True)
        print(done.stdout.partition("\n")[0])
        measure(home, project, queries)
        multiply(logs_in(home))
        measure(home, project, queries)


if __name__ == "__main__":
    main()
