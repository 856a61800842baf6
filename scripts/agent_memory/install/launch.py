"""Written by `memory-hook install` on Windows: starts agent-memory from where it was then."""

import os
import sys

MAIN = ""


def report(problem: str) -> None:
    """Every event would say the same, and nothing trims the log while agent-memory cannot start."""
    record = f'{{"hook": "start-up", "message": "{problem}"}}\n'.encode()
    folder = os.path.join(os.path.expanduser("~"), ".agent-memory")
    os.makedirs(folder, exist_ok=True)
    with open(os.path.join(folder, "faults.jsonl"), "a+b") as log:
        log.seek(0)
        if not log.read().endswith(record):
            log.write(record)


if __name__ == "__main__":
    if os.path.isfile(MAIN):
        with open(MAIN, "rb") as file:
            code = compile(file.read(), MAIN, "exec")
        exec(code, {"__name__": "__main__", "__file__": MAIN})
    elif sys.argv[1:2] == ["hook"]:
        problem = "agent-memory has moved, so nothing is recalled or saved; run memory-hook install again"
        print(f'{{"systemMessage": "{problem}"}}')
        print(f"memory-hook: {problem}", file=sys.stderr)
        report(problem)
    else:
        sys.exit(f"memory-hook: {MAIN} is gone; run memory-hook install again")
