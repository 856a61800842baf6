"""Precision and recall of captured decisions and pending items, through the real hook.

    python tests/bench/extraction.py [--show] [FILE.json ...]

Each labelled transcript is replayed turn by turn as a Claude Code session. An extracted item is right if it
holds one of its transcript's label phrases; a pending item counts as it stands at the end.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
HOOK = HERE.parents[1] / "memory_hook.sh"


def transcript_lines(number, turn):
    def line(role, content):
        return {"type": role, "promptId": f"p{number}", "message": {"role": role, "content": content}}

    yield line("user", turn["user"])
    for position, tool in enumerate(turn.get("tools", [])):
        key = f"t{number}-{position}"
        yield line("assistant", [{"type": "tool_use", "id": key, "name": tool["name"], "input": tool["input"]}])
        result = {"type": "tool_result", "tool_use_id": key, "content": tool.get("output", "")}
        yield line("user", [{**result, "is_error": tool.get("error", False)}])
    yield line("assistant", [{"type": "text", "text": turn["assistant"]}])


def captured(sample):
    with tempfile.TemporaryDirectory() as folder:
        transcript = Path(folder, "transcript.jsonl")
        env = {"HOME": folder, "WORKSPACE_ROOT": folder, "MEMORY_PYTHON": sys.executable, "PATH": os.defpath}
        for number, turn in enumerate(sample["turns"]):
            with transcript.open("a") as file:
                file.writelines(json.dumps(line) + "\n" for line in transcript_lines(number, turn))
            event = {"hook_event_name": "Stop", "session_id": "s", "transcript_path": str(transcript), "cwd": folder}
            payload = json.dumps({**event, "prompt_id": f"p{number}", "last_assistant_message": turn["assistant"]})
            subprocess.run([HOOK, "hook", "claude-code"], input=payload.encode(), env=env, stdout=subprocess.DEVNULL)
        files = Path(folder).glob("memory/workflow-summaries/*.json")
        entries = [entry for path in files for entry in json.loads(path.read_text())["entries"]]
    return {part: [item for entry in entries for item in entry[part]] for part in ("decisions", "pending")}


def holds(item, label):
    phrases = [label] if isinstance(label, str) else label
    return any(phrase.replace("**", "").lower() in item.lower() for phrase in phrases)


def report(path, show):
    samples = json.loads(Path(path).read_text(encoding="utf-8"))
    with ThreadPoolExecutor(2) as pool:
        results = list(zip(samples, pool.map(captured, samples)))
    for part in ("decisions", "pending"):
        items = [(item, sample[part]) for sample, found in results for item in found[part]]
        labels = [(label, found[part]) for sample, found in results for label in sample[part]]
        wrong = [item for item, wanted in items if not any(holds(item, label) for label in wanted)]
        missed = [label for label, found in labels if not any(holds(item, label) for item in found)]
        right, recalled = len(items) - len(wrong), len(labels) - len(missed)
        print(
            f"{Path(path).stem} ({len(samples)}), {part}: precision {right}/{len(items)} = "
            f"{right / max(1, len(items)):.1%}, recall {recalled}/{len(labels)} = {recalled / len(labels):.1%}"
        )
        if show:
            print(*(f"  wrong: {each}" for each in wrong), *(f"  missed: {each}" for each in missed), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", default=sorted((HERE / "transcripts").glob("*.json")))
    parser.add_argument("--show", action="store_true", help="list the wrong and the missed")
    arguments = parser.parse_args()
    for each in arguments.files:
        report(each, arguments.show)
