"""Imports every transcript of the four session repositories, laid out as the hosts keep them.

    python tests/bench/importing.py CORPORA [--keep FOLDER] [--rounds 3]

CORPORA is as for sessions.py. Each repository is one project. The times are ratios to `json.loads` of every line.
"""

import argparse
import json
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from real_sessions import sources
from real_sessions.readers import read_steps
from real_sessions.steps import json_object
from timing import HOOK, environment, peak_megabytes, timed

SAMPLE, TOP = 200, 5
LEAST_WORDS = 6
PARSE = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).glob(".[cg]*/**/*.json*"):
    for line in open(path, "rb") if path.suffix == ".jsonl" else [path.read_bytes()]:
        try:
            json.loads(line)
        except ValueError:
            pass
"""


def transcripts(corpora, name):
    """Entire saves a session again at each commit, so take its longest."""
    repo, longest = sources.Repo(Path(corpora, name, "repo")), {}
    for session, _, transcript in sources.checkpoints(repo):
        longest[session] = max(transcript, longest.get(session, transcript))
    return ((session, repo.read(blob)) for session, (_, blob) in sorted(longest.items()))


def lay_out(home, project, session, text):
    """Returns the host and the file. The folder in which the session began becomes the project."""
    if began := sources.WORKING_FOLDER.search(text):
        text = text.replace(began[1], str(project))
    head = json_object(text.partition("\n")[0])
    if head.get("type") == "session_meta":
        host, path = (
            "codex",
            home / ".codex/sessions" / head["timestamp"][:10].replace("-", "/") / f"rollout-{session}.jsonl",
        )
    elif began:
        host, path = "claude-code", home / ".claude/projects" / re.sub(r"\W", "-", str(project)) / f"{session}.jsonl"
    else:
        host, path = "gemini", home / ".gemini/tmp" / project.name / "chats" / f"session-{session}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    if host == "gemini":
        (path.parent.parent / ".project_root").write_text(str(project))
    return host, path


def make_home(home, corpora, every=1):
    """Returns each typed prompt, with the project and name of every session that has it."""
    prompts = {}
    for name in dict.fromkeys(source.repo for source in sources.SOURCES):
        project = home / "work" / name
        subprocess.run(["git", "init", "--quiet", project], check=True)
        for number, (session, text) in enumerate(transcripts(corpora, name)):
            if number % every:
                continue
            host, _ = lay_out(home, project, session, text)
            if host != "gemini" and not sources.SUBAGENT.search(text[: sources.HEADER_CHARS]):
                rows = [row for row in map(json_object, text.split("\n")) if row.get("timestamp")]
                for step in read_steps(host, rows):
                    if step.typed:
                        prompts.setdefault(step.typed, set()).add((project, session))
    return prompts


def env_of(home):
    return {name: text for name, text in environment(home).items() if name != "WORKSPACE_ROOT"}


def measure(home, rounds):
    """Medians of seconds: parsing, the first import, and the second."""
    env, times = env_of(home), []
    for _ in range(rounds):
        shutil.rmtree(home / ".agent-memory", ignore_errors=True)
        parsing = timed([sys.executable, "-I", "-S", "-c", PARSE, str(home)], env)
        importing = ["/bin/sh", "-c", '"$0" import --all-projects 2>/dev/null', HOOK]
        times.append((parsing, timed(importing, env), timed(importing, env)))
    return [statistics.median(column) for column in zip(*times)]


def finds_its_session(home, prompt, sessions):
    """A log is named by a hash of its session's name."""
    sys.path.insert(0, str(Path(HOOK).parent / "scripts"))
    from agent_memory.text import digest

    project, _ = min(sessions)

    def run(*words):
        done = subprocess.run(
            [HOOK, words[0], "--json", *words[1:]], env=env_of(home), cwd=project, capture_output=True
        )
        return json.loads(done.stdout)

    machine = Path(run("build", "--status")["store"], ".local/machine").read_text().strip()
    keys = [digest(machine, "main", "", session) for _, session in sessions]
    return any(key in hit["file"] for hit in run("search", "--top", str(TOP), "--", prompt[:2000]) for key in keys)


def report(home, rounds):
    megabytes = sum(path.stat().st_size for path in home.glob(".[cg]*/**/*.json*")) / 1e6
    parsing, first, second = measure(home, rounds)
    print(f"{megabytes:.0f} MB: json.loads {parsing:.2f} s, import {first:.2f} s ({first / parsing:.1f}x)", end="")
    print(f", {1000 * first / megabytes:.1f} ms a MB; again {second:.2f} s ({second / first:.3f} of the first)")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora")
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (given.keep or Path(scratch)).resolve()
        small, whole = folder / "tenth", folder / "whole"
        make_home(small, given.corpora, every=10)
        prompts = make_home(whole, given.corpora)
        report(small, given.rounds)
        report(whole, given.rounds)
        shutil.rmtree(whole / ".agent-memory")
        print(f"Peak memory: {peak_megabytes([HOOK, 'import', '--all-projects'], env_of(whole)):.0f} MB")
        worded = [text for text in prompts if len(text.split()) >= LEAST_WORDS]
        for title, texts in ((f"of {LEAST_WORDS} words or more", worded), ("of any length", list(prompts))):
            sample = random.Random(0).sample(sorted(texts), SAMPLE)
            found = sum(finds_its_session(whole, text, prompts[text]) for text in sample)
            print(f"Prompts {title} that find their session in the top {TOP}: {found} of {SAMPLE}")


if __name__ == "__main__":
    main()
