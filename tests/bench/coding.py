"""Recall and the gate on real coding notes, through `search` and the prompt hook, beside stock FTS5.

    python tests/bench/coding.py CORPORA [--sizes 20 200 2000]

CORPORA holds datalad/git-annex and av9ash/gitbugs as OWNER+NAME/repo. Speaks: of the questions whose evidence is in
the top five, those that the hook gives notes. Quotes: those that it gives the evidence. Silent: the unrelated prompts
that it gives none.
"""

import argparse
import json
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean

import baselines
import coding_notes
from recall import ask, injected


def of_store(folder, corpus, unrelated):
    corpus.write(folder)
    names = list(corpus.notes)
    stock = baselines.fts5([" ".join(corpus.notes[name]) for name in names])
    rows = []
    for question, other in zip(corpus.questions, unrelated):
        hits = json.loads(ask(folder, question, "search", "--json", "--", question.text))
        row = {
            "any@5": any(hit["file"] in question.notes for hit in hits),
            "stock FTS5": any(names[at] in question.notes for at in stock(question.text)[:5]),
            "silent": not injected(folder, question, other),
        }
        if row["any@5"]:
            block = injected(folder, question, question.text)
            row.update(speaks=bool(block), quotes=any(name in block for name in question.notes))
        rows.append(row)
    return rows


def measure(corpora, size, scratch, pool):
    unrelated, jobs = iter(coding_notes.unrelated(corpora)), []
    for number, corpus in enumerate(coding_notes.stores(corpora, size)):
        others = [next(unrelated) for _ in corpus.questions]
        jobs.append(pool.submit(of_store, Path(scratch, f"{size}-{number}"), corpus, others))
    rows = [row for job in jobs for row in job.result()]
    columns = ("any@5", "stock FTS5", "speaks", "quotes", "silent")
    shares = (f"{name} {100 * mean(row[name] for row in rows if name in row):.1f}" for name in columns)
    print(f"{size:>5} notes, {len(rows)} questions: {', '.join(shares)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora")
    parser.add_argument("--sizes", type=int, nargs="+", default=[20, 200, 2000])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as workers:
        for each in arguments.sizes:
            measure(arguments.corpora, each, folder, workers)
