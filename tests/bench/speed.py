"""Whole-process time and memory on a large store, as ratios to a start of Python with three imports.

    python tests/bench/speed.py LONGMEMEVAL LOCOMO [--entries 10000] [--sessions CORPORA] [--keep FOLDER]

Entries are runs of real sentences from the data, in 730 day folders. Tasks are the data's own questions.
Turns are invented ones, played as Claude Code. With --sessions, hooks are also timed in a git repository whose store
holds real sessions. CORPORA is as for sessions.py.
"""

import argparse
import importlib.util
import random
import re
import shutil
import subprocess
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

import datasets
import importing
import invented
from real_sessions import sources
from real_sessions.readers import read_steps
from real_sessions.steps import json_object
from timing import BASELINE, HOOK, environment, medians, peak_megabytes, timed

SESSIONS_IN_A_DAY, TURNS_IN_A_SESSION = 500, 1000
REAL_PROJECT, REAL_SESSIONS = "entireio+cli", 87
TURNS_PER_HOOK = 25  # While the long session is made, to save time.
BM25S_BUILD = """import sys, pathlib, bm25s, Stemmer
texts = [path.read_text() for path in pathlib.Path(sys.argv[1]).glob("memory/*/main-*.md")]
index = bm25s.BM25()
index.index(bm25s.tokenize(texts, stemmer=Stemmer.Stemmer("english"), show_progress=False), show_progress=False)
index.save(sys.argv[1] + "/bm25s", show_progress=False)"""
BM25S_QUERY = """import sys, bm25s, Stemmer
index = bm25s.BM25.load(sys.argv[1] + "/bm25s", mmap=True)
tokens = bm25s.tokenize(sys.argv[2], stemmer=Stemmer.Stemmer("english"), show_progress=False)
print(index.retrieve(tokens, k=5, show_progress=False))"""


def write_store(folder, sentences, count, chance):
    size = 0
    for number in range(count):
        day = date.today() - timedelta(days=729 - number * 730 // count)
        start = chance.randrange(len(sentences) - 8)
        title, *body = sentences[start : start + 1] + chance.sample(sentences, 1) + sentences[start + 1 : start + 4]
        key = f"{chance.getrandbits(48):012x}"
        tags = ", ".join(sorted(sorted(set(re.findall(r"[a-z]+", f"{title} {body[0]}".lower()))), key=len)[-4:])
        text = (
            f"---\nid: {key}\nagent_id: main\nshared: false\np: P1\ntags: [{tags}]\ncreated: {day}T09:00:00\n---\n"
            f"# {title[:70]}\n\n{' '.join(body[:2])}\n\n{' '.join(body[2:])}\n"
        )
        slug = re.sub(r"\W+", "-", title.lower())[:30].strip("-")
        path = Path(folder, "memory", str(day), f"main-{slug}-{key}.md")
        path.parent.mkdir(parents=True, exist_ok=True)
        size += path.write_bytes(text.encode())
    return size


def measure(folder, corpora, count, rounds):
    chance = random.Random(1)
    text = (paragraph for corpus in corpora for note in corpus.notes.values() for paragraph in note)
    pieces = (piece for paragraph in text for piece in re.split(r"(?<=[.!?])\s+|\n", paragraph.partition(": ")[2]))
    sentences = list(dict.fromkeys(piece for piece in pieces if 40 < len(piece) < 250 and piece[0].isalpha()))
    questions = chance.sample([question.text for corpus in corpora for question in corpus.questions], rounds + 1)
    prompts = [" ".join(" ".join(sentences[n * 500 : n * 500 + 300]).split()[:2000]) for n in range(rounds + 1)]
    env, index = environment(folder), Path(folder, "memory/.index/index.sqlite")
    if not index.exists():
        size = write_store(folder, sentences, count, chance)
        seconds = timed([HOOK, "search", "anything"], env)
        links = timed([sys.executable, HOOK.replace("memory_hook.sh", "scripts/dag-builder.py"), "build"], env)
        print(f"{count:,} entries, {size / 1e6:.1f} MB; indexed in {seconds:.1f} s, linked in {links:.1f} s")
        index.unlink()
        timed([HOOK, "search", "anything"], env)
        print(f"index {index.stat().st_size / size:.2f}x the text", end=", ")
        index.unlink()
        print(f"full build {peak_megabytes([HOOK, 'build'], env):.0f} MB", end=", ")
        size += sum(path.stat().st_size for path in Path(folder).glob("memory/summaries/*/*.md"))
        print(f"index with links and summaries {index.stat().st_size / size:.2f}x")

    def prompt_event(n):
        return {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": folder, "prompt": questions[n]}

    def keyword(n):
        return max(re.findall(r"\w+", questions[n]), key=len)

    jobs = {
        "baseline": lambda n: timed(BASELINE, env),
        "a bare start of Python": lambda n: timed([*BASELINE[:4], "pass"], env),
        "before-task": lambda n: timed([HOOK, "before-task", questions[n]], env),
        "prompt hook": lambda n: timed([HOOK, "hook", "claude-code"], env, prompt_event(n)),
        "  with no subject": lambda n: timed(
            [HOOK, "hook", "claude-code"], env, {**prompt_event(n), "prompt": "fix 3 and 4"}
        ),
        "2,000-word prompt": lambda n: timed([HOOK, "before-task", prompts[n]], env),
    }
    report(medians(jobs, rounds))
    saving = {
        "baseline": jobs["baseline"],
        "after-task": lambda n: timed(
            [HOOK, "after-task", questions[n], "-"], env, " ".join(chance.sample(sentences, 4))
        ),
        "before-task, right after a save": jobs["before-task"],
    }
    report(medians(saving, rounds))
    others = {"baseline": jobs["baseline"]}
    others["grep -r, one word"] = lambda n: timed(["grep", "-ril", "--include=*.md", keyword(n), folder], env)
    if importlib.util.find_spec("bm25s"):
        timed([sys.executable, "-c", BM25S_BUILD, folder], env)
        others["bm25s, memory-mapped"] = lambda n: timed([sys.executable, "-c", BM25S_QUERY, folder, questions[n]], env)
    report(medians(others, 7))
    peak = max(peak_megabytes([HOOK, "before-task", task], env) for task in questions[:10] + prompts[:3])
    print(f"recall peaks at {peak:.0f} MB")
    measure_turns(folder, rounds)


def measure_turns(folder, rounds):
    """In a copy of the store, which starts with every summary out of date."""
    turns = invented.turns(1, rounds + 1)
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(folder, Path(scratch, "copy"))
        timed([HOOK, "build", "--index-only"], environment(copy))

        def started():
            session = invented.Session(copy)
            session.send("SessionStart", source="startup")
            return session

        def end_of_turn(session, number):
            session.ask(turns[number])
            return session.finish_turn(turns[number])

        def measure_now(jobs):
            report(medians({"baseline": lambda n: timed(BASELINE, environment(copy)), **jobs}, rounds))

        behind, usual, long = started(), started(), started()
        print(f"  the turn that starts a build took {end_of_turn(behind, 0) * 1000:.0f} ms")
        measure_now({"end of a turn, with a backlog": lambda n: end_of_turn(behind, n)})
        timed([HOOK, "build", "--due"], environment(copy))  # It waits for the one in the background.
        for number, turn in enumerate(invented.turns(3, TURNS_IN_A_SESSION), 1):
            if number % TURNS_PER_HOOK:
                long.write(turn)
            else:
                long.finish_turn(turn)
        measure_now(
            {
                "end of a turn": lambda n: end_of_turn(usual, n),
                f"  after {TURNS_IN_A_SESSION:,} turns": lambda n: end_of_turn(long, n),
                "session start": lambda n: invented.Session(copy).send("SessionStart", source="startup"),
            }
        )
        for turn in invented.turns(2, SESSIONS_IN_A_DAY):
            invented.Session(copy).finish_turn(turn)
        crowded = started()
        measure_now(
            {
                f"end of a turn, {SESSIONS_IN_A_DAY} sessions a day": lambda n: end_of_turn(crowded, n),
                "  the same, a session's first": lambda n: end_of_turn(started(), n),
            }
        )


def import_history(home, corpora, spare):
    """Returns the project, and the first prompts of so many of its sessions that were not imported."""
    project, prompts, imported = home / "work" / REAL_PROJECT, [], 0
    subprocess.run(["git", "init", "--quiet", project], check=True)
    author = ["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid"]
    subprocess.run(["git", *author, "commit", "--quiet", "--allow-empty", "-m", "Start"], cwd=project, check=True)
    for session, text in importing.transcripts(corpora, REAL_PROJECT):
        head = text[: sources.HEADER_CHARS]
        if not sources.WORKING_FOLDER.search(text) or sources.SUBAGENT.search(head) or "session_meta" in head:
            continue
        rows = [row for row in map(json_object, text.split("\n")) if row.get("timestamp")]
        typed = [step.typed for step in read_steps("claude-code", rows) if step.typed]
        if typed and imported < REAL_SESSIONS:
            importing.lay_out(home, project, session, text)
            imported += 1
        elif typed and len(prompts) < spare:
            prompts.append(typed[0])
    for command in (["import"], ["remember", "Environment", "Tests run with `mise run test`."], ["build"]):
        subprocess.run([HOOK, *command], env=importing.env_of(home), cwd=project, capture_output=True, check=True)
    return project, prompts


def measure_history(home, corpora, rounds):
    """Each round is a new session, which ends with an invented reply."""
    project, prompts = import_history(home, corpora, rounds + 1)
    print(f"{REAL_SESSIONS} real sessions, and the first prompts of {len(prompts)} others")
    turns = [turn._replace(request=prompt) for turn, prompt in zip(invented.turns(1, len(prompts)), prompts)]
    sessions = [invented.Session(home, project=project) for _ in turns]
    jobs = {
        "baseline": lambda n: timed(BASELINE, importing.env_of(home)),
        "session start": lambda n: sessions[n].send("SessionStart", source="startup"),
        "its first prompt": lambda n: sessions[n].ask(turns[n]),
        "end of that turn": lambda n: sessions[n].finish_turn(turns[n]),
    }
    report(medians(jobs, len(turns) - 1))


def report(times):
    baseline = times.pop("baseline")
    for name, seconds in times.items():
        print(f"  {name:<34}{seconds / baseline:5.2f}x  ({seconds * 1000:.0f} ms against {baseline * 1000:.0f} ms)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+")
    parser.add_argument("--entries", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=60)
    parser.add_argument("--sessions", metavar="CORPORA")
    parser.add_argument("--keep", help="build the store here, and reuse it next time")
    arguments = parser.parse_args()
    loaded = [corpus for path in arguments.data for corpus in datasets.load(path)]
    with tempfile.TemporaryDirectory() as scratch:
        measure(arguments.keep or scratch, loaded, arguments.entries, arguments.rounds)
    if arguments.sessions:
        with tempfile.TemporaryDirectory() as scratch:
            measure_history(Path(scratch), arguments.sessions, arguments.rounds)
