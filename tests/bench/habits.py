"""Imports people's real sessions one at a time, and notes which habits `distill` would offer after each.

    python tests/bench/habits.py CORPORA FOLDER [--only NAME...]

CORPORA is as for sessions.py. For each history it writes two files into FOLDER, for someone to label:

    NAME.requests.txt    every request that the person typed, each with a number and that of its session
    NAME.candidates.txt  the first ten candidates at the end

Labels go into NAME.labels.json: `wanted` has true or false for each candidate, and `wishes` has a list of request
numbers for each standing wish that was typed in several sessions. Where that file exists, the scores are printed.
The files hold people's words. Keep them out of commits.
"""

import argparse
import json
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from importing import env_of, lay_out, transcripts
from real_sessions import sources
from real_sessions.readers import read_steps
from real_sessions.steps import json_object
from timing import HOOK

HISTORIES = {  # The repository, and the person's rank in it by sessions.
    "tuned-a": ("entireio+cli", 0),
    "tuned-b": ("FSM1+cipher-box", 0),
    "unseen-a": ("entireio+cli", 1),
    "unseen-b": ("entireio+cli", 2),
    "unseen-c": ("PackmindHub+context-evaluator", 0),
    "unseen-d": ("chikachow+cyspbot", 0),
}
FIRST = 10
REQUEST_CHARS = 600


def sessions_of(corpora, repo, rank):
    """(name, transcript), oldest first."""
    found = []
    for name, text in transcripts(corpora, repo):
        cwd, began = sources.WORKING_FOLDER.search(text), re.search(r'"timestamp": ?"([^"]+)"', text)
        if cwd and began and not sources.SUBAGENT.search(text[: sources.HEADER_CHARS]):
            found.append((began[1], tuple(cwd[1].split("/")[: sources.HOME_PARTS]), name, text))
    person, _ = Counter(home for _, home, _, _ in found).most_common()[rank]
    return [(name, text) for _, home, name, text in sorted(found) if home == person]


def play(corpora, repo, rank):
    """Each request with its session's number, the wordings on offer before each session, and the last candidates."""
    requests, on_offer, habits, seen = [], [], [], set()
    with tempfile.TemporaryDirectory(prefix="habits-") as folder:
        home = Path(folder).resolve()
        project = home / "project"
        subprocess.run(["git", "init", "--quiet", project], check=True)

        def run(*words):
            done = subprocess.run([HOOK, *words, "--json"], cwd=project, env=env_of(home), capture_output=True)
            return json_object(done.stdout)

        for number, (name, text) in enumerate(sessions_of(corpora, repo, rank)):
            on_offer.append([[habit["text"], *habit.get("also", [])] for habit in habits])
            host, _ = lay_out(home, project, name, text)
            rows = [row for row in map(json_object, text.split("\n")) if row.get("timestamp")]
            new = [row for row in rows if row.get("uuid") not in seen]  # A resumed session repeats its past.
            seen.update(row["uuid"] for row in rows if row.get("uuid"))
            requests += [(number, " ".join(step.typed.split())) for step in read_steps(host, new) if step.typed]
            run("import")
            habits = run("distill", "--budget", "100000").get("habits", [])
    return {"requests": requests, "on_offer": on_offer, "habits": habits[:FIRST]}


def write_for_labelling(folder, name, played):
    lines = [
        f"{at} (session {session}): {text[:REQUEST_CHARS]}" for at, (session, text) in enumerate(played["requests"])
    ]
    Path(folder, f"{name}.requests.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    candidates = [f"{at}: {json.dumps(habit, ensure_ascii=False)}" for at, habit in enumerate(played["habits"])]
    Path(folder, f"{name}.candidates.txt").write_text("\n".join(candidates) + "\n", encoding="utf-8")


def score(played, labels):
    """Of the times that a wish was typed in a later session, and in a fourth or later: how often it was on offer."""
    counts = Counter(candidates=len(played["habits"]), wanted=sum(labels["wanted"]))
    for numbers in labels["wishes"]:
        typed = [played["requests"][number] for number in numbers]
        for earlier, session in enumerate(sorted({session for session, _ in typed})):
            quoted = (wording for habit in played["on_offer"][session] for wording in habit)
            was_offered = any(wording in text for wording in quoted for _, text in typed)
            counts.update(repeats=earlier >= 1, fourth=earlier >= 3)
            counts.update(offered=was_offered and earlier >= 1, offered_fourth=was_offered and earlier >= 3)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", metavar="CORPORA")
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument("--only", nargs="+", metavar="NAME", choices=HISTORIES, default=list(HISTORIES))
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name in arguments.only:
        played = play(arguments.corpora, *HISTORIES[name])
        write_for_labelling(arguments.folder, name, played)
        print(f"{name}: {len(played['on_offer'])} sessions, {len(played['habits'])} candidates")
        if (labels := arguments.folder / f"{name}.labels.json").exists():
            line = (
                "  {wanted} wanted. On offer before {offered} of {repeats} repeats, "
                "and before {offered_fourth} of {fourth} in a fourth session or later"
            )
            print(line.format_map(score(played, json.loads(labels.read_text()))))


if __name__ == "__main__":
    main()
