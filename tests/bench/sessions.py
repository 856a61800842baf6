"""Replays real agent sessions through agent-memory's hooks, and scores what is injected without any labels.

    python tests/bench/sessions.py CORPORA [--product PATH] [--only NAME...] [--unseen] [--dump FOLDER] [--jobs N]

CORPORA holds the repositories listed in real_sessions/sources.py as OWNER+NAME/repo: git directories with all
their refs. The product is copied to a scratch folder, and driven only through memory_hook.sh.
Each source is one person's consecutive sessions on one project, played in the order of the clock.

Cuts, at which the block that the product injects is scored:
    clear      /clear after a turn that the person really followed with another prompt (in a copy of the store)
    crash      a new session after a crash in the middle of a turn (in a copy of the store)
    midturn    a compaction in the middle of a turn (in a copy of the store)
    compacted  a compaction that really happened

Scores, each a share from 0 to 1. "Next" is the agent's next 30 tool calls and replies:
    request  of the earlier request that best explains what came next: its word triples found in the block
    files    of the files used both before the cut and next: those that the block names
    facts    of the rare terms said before the cut and used next, before anything supplied them again: those that the
             block has with two of their original neighbours. A list of terms therefore earns nothing
    score    the geometric mean of those three, so that none can be neglected
    lead     whether the first request that the block quotes is a live one: the latest, or one that explains what came
             next at least half as well as the best. `score` counts what is there; this counts what misleads
    bare     as facts, but without the neighbours. A list can win it; it is there to be fair to paraphrase
    todo     of the host's open to-dos: those in the block

Recall: a note is "related" when the earlier turn that it quotes edited or read a file that this turn edits,
leaving aside files that most sessions touch.

The sources' licence files are on their main branches; the transcripts lie on side branches of the same repositories.
The dump holds people's words. Keep it out of commits.
"""

import argparse
import json
import math
import shutil
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import mean, median_high

from real_sessions.baselines import BASELINES
from real_sessions.content import words
from real_sessions.cuts import score_cuts
from real_sessions.players import World
from real_sessions.recall import score_recall
from real_sessions.replay import PROBES, replay
from real_sessions.sources import SOURCES, UNSEEN, load
from timing import ROOT

SCORE_PARTS = ("request", "files", "facts")
CUT_COLUMNS = (*SCORE_PARTS, "lead", "bare", "todo")
SUMMARY_COLUMNS = (*SCORE_PARTS, "bare", "its names", "its requests", "adds")
SHORT_PROMPT_WORDS = 5
FULL_BRIEFING = 2000  # Characters. In real sessions, that of unfinished work is longer.
NAME_WIDTH, CELL_WIDTH = 18, 13
MOST_FAULTS, FAULT_CHARS = 8, 110


def run(source, product, corpora, dump):
    sessions = load(corpora, source)
    with tempfile.TemporaryDirectory(prefix="replay-") as folder:
        world = World(Path(folder).resolve(), product, source.host)
        injections = replay(world, sessions)
        if dump:
            shutil.rmtree(Path(dump, source.name), ignore_errors=True)
            shutil.copytree(world.home, Path(dump, source.name))
    result = {
        "source": source.name,
        "sessions": len(sessions),
        "calls": world.calls,
        "cuts": [injection for injection in injections if injection["kind"] not in ("prompt", "start")],
        "prompts": [injection for injection in injections if injection["kind"] == "prompt"],
        "starts": [injection for injection in injections if injection["kind"] == "start"],
    }
    score_cuts(sessions, result["cuts"])
    score_recall(sessions, result["prompts"])
    if dump:
        Path(dump, f"{source.name}.json").write_text(json.dumps(result))
    return result


def run_all(sources, product, corpora, dump, jobs):
    """Runs a copy of the product, so that it can be edited meanwhile."""
    with tempfile.TemporaryDirectory(prefix="product-") as folder, ProcessPoolExecutor(jobs) as pool:
        copy = Path(folder, "product")
        shutil.copytree(product, copy, ignore=shutil.ignore_patterns(".*", "tests"))
        running = [pool.submit(run, source, copy, corpora, dump) for source in sources]
        return [job.result() for job in running]


def cell(value):
    if value is None:
        return "-"
    return f"{value:.2f}" if isinstance(value, float) else str(value)


def print_table(title, rows):
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    print(f"\n{title}")
    print(" " * NAME_WIDTH + "".join(column.rjust(CELL_WIDTH) for column in columns))
    for name, row in rows.items():
        print(name.ljust(NAME_WIDTH) + "".join(cell(row.get(column)).rjust(CELL_WIDTH) for column in columns))


def average(numbers):
    numbers = list(numbers)
    return float(mean(numbers)) if numbers else None


def mean_scores(cuts, system, columns=CUT_COLUMNS):
    scored = [cut["scores"][system] for cut in cuts]
    row = {column: average(scores[column] for scores in scored if column in scores) for column in columns}
    parts = [row[column] for column in SCORE_PARTS if row[column] is not None]
    score = math.prod(parts) ** (1 / len(parts)) if parts else None
    return {"score": score, **row, "chars": int(mean(scores["chars"] for scores in scored))}


def report_sources(results):
    rows = {}
    for result in results:
        injected = sum(len(injection["block"]) for injection in result["prompts"] + result["starts"])
        rows[result["source"]] = {
            "sessions": result["sessions"],
            "prompts": len(result["prompts"]),
            "cuts": len(result["cuts"]),
            **{system: mean_scores(result["cuts"], system)["score"] for system in ("product", "tail", "plain")},
            "with notes": average(bool(prompt["notes"]) for prompt in result["prompts"]),
            "chars each": injected // result["sessions"],
        }
    print_table("Sources: scores, the share of prompts given notes, and characters injected in each session", rows)


def report_cuts(cuts):
    for kind in ("all", *PROBES, "compacted"):
        chosen = [cut for cut in cuts if kind in ("all", cut["kind"])]
        if chosen:
            rows = {system: mean_scores(chosen, system) for system in ("product", *BASELINES)}
            print_table(f"Cuts: {kind} ({len(chosen)})", rows)
    summarised = [cut for cut in cuts if "host summary" in cut["scores"]]
    if summarised:
        rows = {system: mean_scores(summarised, system, SUMMARY_COLUMNS) for system in summarised[0]["scores"]}
        print_table(f"Beside the host's summary ({len(summarised)})", rows)


def report_recall(title, prompts):
    scored = [prompt for prompt in prompts if "picks" in prompt]
    related = [prompt for prompt in scored if prompt["related"]]
    unrelated = [prompt for prompt in scored if not prompt["related"]]
    systems = scored[0]["picks"] if scored else ()
    rows = {
        system: {
            "precision": average(hit for prompt in scored for hit in prompt["picks"][system]),
            "recall": average(any(prompt["picks"][system]) for prompt in related),
            "silence": average(not prompt["picks"][system] for prompt in unrelated),
        }
        for system in systems
    }
    print_table(f"Recall: {title} ({len(scored)} that led to edits, {len(related)} with related past)", rows)


def report_notes(prompts):
    short = [prompt for prompt in prompts if 0 < len(words(prompt["prompt"])) <= SHORT_PROMPT_WORDS]
    print()
    for title, chosen in (("All prompts", prompts), ("Prompts of five words or fewer", short)):
        given_notes = sum(bool(prompt["notes"]) for prompt in chosen)
        print(f"{title}: {given_notes} of {len(chosen)} were given notes")


def report_ordinary(results):
    """Sessions after the first whose start was not briefed in full."""
    starts, notes = [], []
    for result in results:
        for start in result["starts"][1:]:
            if len(start["block"]) < FULL_BRIEFING:
                starts.append(len(start["block"]))
                notes.append(
                    sum(len(each["block"]) for each in result["prompts"] if each["session"] == start["session"])
                )
    if starts:
        print(
            f"{len(starts)} ordinary sessions: {mean(starts):.0f} characters at the start, {mean(notes):.0f} on prompts"
        )


def report_calls(calls):
    cpu = [call.cpu for call in calls]
    print(
        f"\n{len(calls)} hook calls; "
        f"CPU seconds: median {median_high(cpu):.2f}, most {max(cpu):.2f}, all {sum(cpu):.0f}"
    )
    faults = Counter(f"{call.event}: {call.fault[:FAULT_CHARS]}" for call in calls if call.fault)
    for fault, count in faults.most_common(MOST_FAULTS):
        print(f"  {count} x {fault}")


def report(results):
    prompts = [prompt for result in results for prompt in result["prompts"]]
    report_sources(results)
    report_cuts([cut for result in results for cut in result["cuts"]])
    report_recall("any prompt", prompts)
    report_recall("first prompts", [prompt for prompt in prompts if prompt.get("first")])
    report_notes(prompts)
    report_ordinary(results)
    report_calls([call for result in results for call in result["calls"]])


def main():
    names = [source.name for source in SOURCES + UNSEEN]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", metavar="CORPORA", help="the folder that holds the repositories")
    parser.add_argument("--product", metavar="PATH", default=ROOT, help="the checkout to measure (default: this one)")
    parser.add_argument("--only", nargs="+", metavar="NAME", choices=names, default=names, help="any of %(choices)s")
    parser.add_argument("--unseen", action="store_true", help="play the windows that nothing was tuned on instead")
    parser.add_argument("--dump", metavar="FOLDER", help="write every block with its context here, and the stores")
    parser.add_argument("--jobs", metavar="N", type=int, default=2, help="sources replayed at once (default: 2)")
    arguments = parser.parse_args()
    sources = [source for source in (UNSEEN if arguments.unseen else SOURCES) if source.name in arguments.only]
    for source in sources:
        if not source.git_folder(arguments.corpora).is_dir():
            parser.error(f"{source.repo}/repo is not in {arguments.corpora}")
    if not Path(arguments.product, "memory_hook.sh").is_file():
        parser.error(f"memory_hook.sh is not in {arguments.product}; give --product a checkout of agent-memory")
    began = time.monotonic()
    report(run_all(sources, arguments.product, arguments.corpora, arguments.dump, arguments.jobs))
    print(f"{time.monotonic() - began:.0f} s")


if __name__ == "__main__":
    main()
