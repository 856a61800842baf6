"""Recall on public data, through the product's commands with default settings, beside the baselines.

    python tests/bench/recall.py DATA... [--no-baselines] [--no-embeddings] [--ablate]

any@5: an evidence note is in the top five of `search`. In budget: the share of the evidence's word triples that
`before-task --budget 4000` prints. The gate is asked through the prompt hook.
"""

import argparse
import importlib.util
import json
import os
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import baselines
import datasets
from timing import HOOK, ROOT, environment

BUDGET = 4000
ACKNOWLEDGEMENTS = (
    "ok|okay|k|thanks|thank you!|thx|ty|thanks, go on|thanks, carry on|great, thanks|perfect|got it|sounds good|yes|"
    "yep|no|nope|sure|cool|nice one|lgtm|looks good to me|go ahead|please proceed|makes sense|alright then|awesome!!|"
    "good morning|hi|hey there|bye|that works|will do|cheers mate|much appreciated|👍|+1|好的|谢谢|收到，辛苦了"
).split("|")


def ask(folder, question, *words, stdin=None):
    # With capture, each unanswered prompt would come back to the next one as work that was cut off.
    env = environment(folder, MEMORY_NOW=question.now.isoformat(), MEMORY_AUTO_EXTRACT="false")
    done = subprocess.run([HOOK, *words], env=env, input=json.dumps(stdin), capture_output=True, encoding="utf-8")
    if done.returncode or done.stderr:
        raise SystemExit(f"{words} failed: {done.stderr}")
    return done.stdout


def scores(question, files, output):
    return bool(question.notes & set(files[:5])), datasets.share_quoted(question.turns, output)


def ours(folder, question):
    hits = json.loads(ask(folder, question, "search", "--json", "--", question.text))
    output = (
        ask(folder, question, "before-task", "--budget", str(BUDGET), "--", question.text) if question.turns else ""
    )
    assert len(output) <= BUDGET
    return scores(question, [hit["file"] for hit in hits], output)


def injected(folder, question, prompt):
    event = {"hook_event_name": "UserPromptSubmit", "session_id": os.urandom(8).hex(), "prompt": prompt}
    reply = json.loads(ask(folder, question, "hook", "claude-code", stdin=event))
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def gate_opens(folder, question, prompt):
    return bool(injected(folder, question, prompt))


def report_updates(asked):
    """Of the questions whose answer changed between two sessions: how often the later one is named first."""
    firsts = {"search": [], "before-task": []}
    for folder, question in asked:
        for command, found in firsts.items() if question.is_update else ():
            output = ask(folder, question, command, "--", question.text)
            named = sorted((name for name in question.notes if name in output), key=output.index)
            found.append(named[:1] == [max(question.notes)])
    if firsts["search"]:
        counts = ", ".join(f"{sum(found)} of {len(found)} in {command}" for command, found in firsts.items())
        print(f"  the newer evidence comes first: {counts}")


def of_baselines(corpus, embedder):
    """Notes are ranked whole by the lexical methods and by their best turn by MiniLM. Whole turns fill the budget."""
    names = list(corpus.notes)
    turns = [(number, turn) for number, name in enumerate(names) for turn in corpus.notes[name]]
    texts, notes = [turn for _, turn in turns], [f"{name[:10]} {' '.join(corpus.notes[name])}" for name in names]
    methods = {"stock FTS5": baselines.fts5}
    methods.update({"bm25s": baselines.bm25} if importlib.util.find_spec("bm25s") else {})
    rankers = {name: (method(notes), method(texts)) for name, method in methods.items()}
    by_meaning = embedder(texts) if embedder else None
    for question in corpus.questions:
        orders = {name: [rank(question.text) for rank in pair] for name, pair in rankers.items()}
        if by_meaning:
            order = by_meaning(question.text)
            orders["MiniLM"] = [list(dict.fromkeys(turns[at][0] for at in order)), order]
            orders["MiniLM + BM25"] = list(map(baselines.fused, orders["MiniLM"], orders["stock FTS5"]))
        for name, (note_order, turn_order) in orders.items():
            output = ""
            for at in turn_order[:50]:
                line = f"[{names[turns[at][0]]}] {texts[at]}\n"
                output += line if len(output) + len(line) <= BUDGET else ""
            yield name, scores(question, [names[at] for at in note_order], output)


def report(name, results):
    shares = [share for _, share in results if share is not None]
    in_budget = f"{100 * statistics.mean(shares):.1f}" if shares else "-"
    print(
        f"  {name:<22}any@5 {100 * statistics.mean(hit for hit, _ in results):5.1f}   in budget {in_budget}", flush=True
    )


def report_gate(pool, stores, asked, results):
    """Each store is also asked the next conversation's questions."""
    opened = list(pool.map(lambda pair: gate_opens(*pair, pair[1].text), asked))
    kept = 100 * statistics.mean(hit and passed for (hit, _), passed in zip(results, opened))
    foreign = [
        (folder, corpus.questions[0], question.text)
        for number, (folder, corpus) in enumerate(stores)
        for step in range(1, 2 if len(corpus.questions) > 1 else 6)
        for question in stores[(number + step) % len(stores)][1].questions
    ]
    silent = 100 - 100 * statistics.mean(pool.map(lambda case: gate_opens(*case), foreign))
    courteous = [(folder, corpus.questions[0], text) for folder, corpus in stores[:5] for text in ACKNOWLEDGEMENTS]
    quiet = sum(not each for each in pool.map(lambda case: gate_opens(*case), courteous))
    print(
        f"  behind the gate: any@5 {kept:.1f}; silent on {silent:.1f}% of {len(foreign)} foreign questions "
        f"and on {quiet} of {len(courteous)} acknowledgements"
    )


def in_process(asked):
    """The same operations as the commands, called directly so that a weight can be changed."""
    from agent_memory.recall.task import before_task
    from agent_memory.search import results
    from agent_memory.search.find import Filters
    from agent_memory.store.context import open_context

    for folder, question in asked:
        os.environ["MEMORY_NOW"] = question.now.isoformat()
        memory = open_context(str(folder))
        files = [hit.document.file for hit in results.search(memory, question.text, Filters(), 5).hits]
        yield scores(question, files, before_task(memory, question.text, BUDGET).text if question.turns else "")


def behind_pasted_text(stores):
    """Each question, after 2,000 words of the next conversation."""
    for (folder, corpus), (_, other) in zip(stores, stores[1:] + stores[:1]):
        words = " ".join(turn.partition(": ")[2] for note in other.notes.values() for turn in note).split()
        for number, question in enumerate(corpus.questions):
            pasted = " ".join(words[number * 20 :][:2000])
            yield folder, replace(question, text=f"{pasted}\n\n{question.text}", turns=[])


def ablate(asked, long_prompts):
    sys.path.insert(0, str(ROOT / "scripts"))
    from agent_memory.search.ranking import SIGNALS

    report("every signal", list(in_process(asked)))
    for name, weight in dict(SIGNALS).items():
        SIGNALS[name] = 0
        report(f"without {name}", list(in_process(long_prompts if name == "pasted" else asked)))
        SIGNALS[name] = weight


def measure(path, scratch, pool, options):
    stores = [(Path(scratch, str(number)), corpus) for number, corpus in enumerate(datasets.load(path))]
    for folder, corpus in stores:
        corpus.write(folder)
        ask(folder, corpus.questions[0], "search", "--json", "index")
    asked = [(folder, question) for folder, corpus in stores for question in corpus.questions]
    print(f"{Path(path).name}: {len(asked)} questions")
    long_prompts = list(behind_pasted_text(stores)) if len(stores) > 1 else asked
    if options.ablate:
        ablate(asked, long_prompts)
        return
    results = list(pool.map(lambda pair: ours(*pair), asked))
    report("agent-memory", results)
    report_updates(asked)
    if len(stores) > 1:
        report("  after pasted text", list(pool.map(lambda pair: ours(*pair), long_prompts)))
        report_gate(pool, stores, asked, results)
    if not options.no_baselines:
        embedder = None if options.no_embeddings or not importlib.util.find_spec("onnxruntime") else baselines.MiniLM()
        others = [pair for _, corpus in stores for pair in of_baselines(corpus, embedder)]
        for name in dict(others):
            report(name, [result for method, result in others if method == name])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+", help="LoCoMo, LongMemEval or CMRC, in its public format")
    parser.add_argument("--no-baselines", action="store_true")
    parser.add_argument("--no-embeddings", action="store_true", help="leave out MiniLM, which takes most of the time")
    parser.add_argument("--ablate", action="store_true", help="turn each signal off in turn")
    arguments = parser.parse_args()
    for each in arguments.data:
        with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
            measure(each, scratch, pool, arguments)
