"""Measures the viewer on invented entries or real sessions, or takes its screenshots.

[BROWSERS="chromium firefox"] python tests/bench/viewer.py [--entries N] [--sessions CORPORA] [--beside CHECKOUT]
python tests/bench/viewer.py --screenshots FOLDER

CORPORA is as for sessions.py. CHECKOUT is another version of the product, which is measured in the same run.
It needs tests/requirements.txt and a browser.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

from playwright.sync_api import sync_playwright

import importing

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests"))
from browsing import launch  # noqa: E402

NOW = datetime(2026, 3, 12, 16, 40)
REAL, SESSIONS, LOADS = "entireio+cli", 100, 5
AREAS = {
    "billing": ("invoice totals", "credit notes", "tax rates", "the dunning emails"),
    "ledger": ("the journal table", "month-end close", "currency conversion"),
    "deploy": ("the canary rollout", "the staging database", "health checks"),
    "auth": ("session expiry", "the login redirect", "single sign-on"),
    "api": ("webhook retries", "pagination", "rate limits"),
    "tests": ("the flaky checkout test", "fixture loading"),
}
VERBS = ("Fix", "Speed up", "Document", "Simplify", "Add metrics for", "Review")
LATEST = (
    (50, "Store amounts as integer cents", "ledger,money", "Floats drifted by a cent on 41 of 18,000 invoices."),
    (29, "Add the ledger_entries table", "ledger,postgres", "Append only, with one row for each side of a posting."),
    (25, "Backfill January and February", "ledger,backfill", "Batches of 5,000 keep the replica under 2 s behind."),
    (5, "Retry failed webhooks with backoff", "api", "Five tries over an hour, then the dead-letter queue."),
    (1, "Fix invoice rounding for mixed tax rates", "money,billing", """\
Totals were a cent off when one invoice mixed 7% and 19% lines, because `totals.py` rounded each line.

```diff
-total = sum(round(line.gross) for line in lines)
+total = sum(round(gross) for gross in by_rate(lines))
```

- We decided to round once per tax rate, half to even.
- Reissued the 12 affected invoices; all 214 billing tests pass."""),
)  # fmt: skip
SESSION = "5f0c1d7e-92ab-4c36-8e41-0b7d3a6f29c8"
CHECK = ("Bash", {"command": "pytest tests/ledger -q"}, "38 passed in 2.1s")
TURNS = (
    (0, "Why is the March backfill so slow?", [("Bash", {"command": "make profile"}, "94% in lookup_account")],
     "It looks each account up again for every row: 94,000 queries for 310 accounts."),
    (12, "Load the accounts once per batch", [("Edit", {"file_path": "backfill.py"}, "ok"), CHECK],
     "Done. A batch of 5,000 rows now takes **4 s** instead of 70, and the ledger tests pass."),
    (31, "Run it on staging and compare totals", [("Bash", {"command": "make reconcile"}, "0 differences")],
     "The totals agree for all 310 accounts."),
)  # fmt: skip
# Each figure runs from the event to the frame after it, so it includes layout and paint.
MEASURE = """async () => {
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const timed = async (act) => {
    const start = performance.now();
    await act();
    await frame();
    return performance.now() - start;
  };
  const opened = (row) => new Promise((done) => { addEventListener("hashchange", done, { once: true }); row.click(); });
  const query = document.getElementById("query");
  const times = { keystroke: [], open: [], scroll: [] };
  for (const text of ["invoice totals", "#ledger close", "commit hooks", "cli/hooks.go", "no such thing"])
    for (let size = 1; size <= text.length + 1; size++)
      times.keystroke.push(await timed(() => {
        query.value = size > text.length ? "" : text.slice(0, size);
        query.dispatchEvent(new Event("input"));
      }));
  for (const row of [...document.querySelectorAll(".row")].slice(0, 30))
    times.open.push(await timed(() => opened(row)));
  document.getElementById("close").click();
  while (!document.getElementById("more").hidden && times.scroll.length < 300)
    times.scroll.push(await timed(() => scrollBy(0, 600)));
  return times;
}"""


def run(folder, *words, hours_ago=0.0, stdin="", product=ROOT):
    env = {"HOME": str(folder), "PATH": os.defpath, "TZ": "UTC", "MEMORY_PYTHON": sys.executable}
    env.update(WORKSPACE_ROOT=str(folder), MEMORY_NOW=(NOW - timedelta(hours=hours_ago)).isoformat())
    command = [str(product / "memory_hook.sh"), *words]
    return subprocess.run(command, env=env, cwd=folder, input=stdin, text=True, check=True, capture_output=True).stdout


def invent(folder, entries, days):
    rng = random.Random(2)
    moments = [NOW - timedelta(days=n) for n in range(3, days)]
    weights = [rng.random() ** 2 * (1 if each.weekday() < 5 else 0.05) for each in moments]
    for number, moment in enumerate(rng.choices(moments, weights, k=entries)):
        tag = rng.choice(sorted(AREAS))
        subject, created = rng.choice(AREAS[tag]), moment - timedelta(minutes=rng.randrange(480))
        path = folder / "memory" / str(created.date()) / f"main-task-{number:012x}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            f"---\nid: {number:012x}\nagent_id: main\ntags: [{tag}]\ncreated: {created.isoformat()}\n---\n"
            f"# {rng.choice(VERBS)} {subject}\n\nThe trouble with {subject} came from `{tag}_{number % 300}.py`, "
            f"which read its settings again on every request. It now takes {rng.randrange(20, 900)} ms.\n\n"
            f"- We decided to keep the old path behind flag {number} for one release.\n"
            f"- Next step: remove it once report {rng.randrange(9999)} shows no more callers.\n"
        )


def page_of(folder, product, given):
    if given.sessions:
        for session, text in list(importing.transcripts(given.sessions, REAL))[-SESSIONS:]:
            importing.lay_out(folder, folder, session, text)
        print(run(folder, "import", product=product).partition("\n")[0])
    else:
        invent(folder, given.entries, 730)
    for attempt in ("first", "second"):
        start = time.monotonic()
        run(folder, "view", "--out", "view.html", product=product)
        print(f"view, {attempt} time: {time.monotonic() - start:.1f} s")
    print(f"page: {(folder / 'view.html').stat().st_size / 1e6:.1f} MB")
    return folder / "view.html"


def measure(browser, path):
    loads = []
    for _ in range(LOADS):
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(path.as_uri())
        loads.append(page.evaluate("new Promise((done) => requestAnimationFrame(() => done(performance.now())))"))
        if len(loads) < LOADS:
            page.close()
    print(f"load: median {statistics.median(loads):.0f} ms")
    for name, times in page.evaluate(MEASURE).items():
        if times:
            middle, p95 = statistics.median(times), sorted(times)[int(len(times) * 0.95)]
            print(f"{name}: median {middle:.0f} ms, p95 {p95:.0f} ms, worst {max(times):.0f} ms, of {len(times)}")
    page.close()


def converse(folder):
    def row(role, content, minute):
        at = f"{NOW - timedelta(hours=3, minutes=-minute):%Y-%m-%dT%H:%M}:00Z"
        message = {"role": role, "content": content}
        return {"type": role, "uuid": os.urandom(8).hex(), "cwd": str(folder), "timestamp": at, "message": message}

    rows = []
    for minute, request, calls, reply in TURNS:
        rows.append(row("user", request, minute))
        for name, arguments, output in calls:
            key = os.urandom(8).hex()
            rows.append(row("assistant", [{"type": "tool_use", "id": key, "name": name, "input": arguments}], minute))
            rows.append(row("user", [{"type": "tool_result", "tool_use_id": key, "content": output}], minute))
        rows.append(row("assistant", reply, minute))
    (folder / "backfill.py").touch()
    importing.lay_out(folder, folder, SESSION, "".join(json.dumps(each) + "\n" for each in rows))
    run(folder, "import")


def screenshots(folder, browser, out):
    invent(folder, 640, 365)
    (folder / "totals.py").write_text("round(line)")
    ids = [
        run(folder, "after-task", task, "-", "--tag", tags, "--json", hours_ago=hours * 1.07, stdin=text).split('"')[3]
        for hours, task, tags, text in LATEST
    ]
    (folder / "totals.py").write_text("round(total)")
    run(folder, "dag-link", ids[-1], ids[0], "same cause")
    run(folder, "note", "The cut-over goes on a Tuesday, never at month end", hours_ago=2.6)
    run(folder, "remember", "Preferences", "Answer in British English", "--global")
    os.utime(folder / ".agent-memory/global/MEMORY.md", ((NOW - timedelta(days=1)).timestamp(),) * 2)
    run(folder, "forget", f"{0:012x}", hours_ago=0.6)
    prompt = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": str(folder), "prompt": "webhook backoff"}
    run(folder, "hook", "claude-code", stdin=json.dumps(prompt), hours_ago=0.5)
    converse(folder)
    state = {
        "objective": "Move billing to the new ledger",
        "step": "Backfilling March: 61,000 of 94,000 rows are done",
        "decision": "Write to both stores until the totals agree for a week",
        "next": "Compare month-end totals with `reconcile.py`",
    }
    run(folder, "checkpoint", *(f"--{name}={text}" for name, text in state.items()), hours_ago=0.3)
    text = run(folder, "view", "--out", "-")
    text = text.replace(str(ROOT / "memory_hook.sh"), "memory-hook").replace(str(folder), "/home/you/shop")
    (folder / "view.html").write_text(text, encoding="utf-8")
    for name, width, height in (("light", 1440, 1000), ("dark", 1440, 1000), ("phone", 390, 844)):
        scheme = "dark" if name == "dark" else "light"
        page = browser.new_page(viewport={"width": width, "height": height}, color_scheme=scheme)
        page.goto((folder / "view.html").as_uri())
        page.screenshot(path=out / f"{name}-start.png")
        page.locator(".row", has_text=TURNS[0][1]).click()
        page.wait_for_timeout(200)
        page.screenshot(path=out / f"{name}.png")
        page.keyboard.press("Escape")
        page.get_by_text("Week’s summary").first.click()
        page.wait_for_timeout(200)
        page.screenshot(path=out / f"{name}-summary.png")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=10_000)
    parser.add_argument("--sessions")
    parser.add_argument("--beside", type=Path)
    parser.add_argument("--screenshots", type=Path)
    given, names = parser.parse_args(), os.environ.get("BROWSERS", "chromium").split()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as driver:
        if given.screenshots:
            screenshots(Path(scratch), launch(driver, names[0], scratch), given.screenshots)
            return
        products = filter(None, (ROOT, given.beside))
        pages = {product: page_of(Path(tempfile.mkdtemp(dir=scratch)), product, given) for product in products}
        for name in names:
            with launch(driver, name, scratch) as browser:
                for product, path in pages.items():
                    print(f"\n{name}, {product}")
                    measure(browser, path)


if __name__ == "__main__":
    main()
