"""Timing whole processes. Jobs take turns, so that a busy moment costs each of them alike."""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HOOK = str(ROOT / "memory_hook.sh")
BASELINE = [sys.executable, "-I", "-S", "-c", "import sqlite3, json, re"]


def environment(folder, **more):
    return {
        "HOME": str(folder),
        "WORKSPACE_ROOT": str(folder),
        "MEMORY_PYTHON": sys.executable,
        "PATH": os.defpath,
        **more,
    }


def timed(argv, env, stdin=""):
    """Seconds. A hook's fault counts as a failure."""
    text = stdin if isinstance(stdin, str) else json.dumps(stdin)
    started = time.perf_counter()
    done = subprocess.run(argv, input=text.encode(), env=env, capture_output=True)
    elapsed = time.perf_counter() - started
    if done.stderr or done.returncode > (argv[0] == "grep"):
        raise SystemExit(f"{argv[:3]} failed: {done.stderr.decode()}")
    return elapsed


def peak_megabytes(argv, env, stdin=""):
    """Measured from a small parent, since a child's figure starts from its parent's size."""
    watcher = (
        "import os, sys; pid = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ);"
        "print(os.wait4(pid, 0)[2].ru_maxrss, file=sys.stderr)"
    )
    done = subprocess.run([*BASELINE[:4], watcher, *argv], input=stdin.encode(), env=env, capture_output=True)
    return int(done.stderr.split()[-1]) / 1024


def medians(jobs, rounds):
    """`jobs` maps a name to a function of the round that returns seconds. The first round only warms up."""
    times = {name: [] for name in jobs}
    for number in range(rounds + 1):
        for name, job in jobs.items():
            times[name].append(job(number))
    return {name: statistics.median(seconds[1:]) for name, seconds in times.items()}
