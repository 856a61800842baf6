"""Starts each command by forking a Python that has the product imported and nothing run, which halves its cost.

A command is still a process of its own. With COLD_START=1, each goes through memory_hook.sh and imports for itself.
"""

import gc
import json
import os
import select
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path


class Starter:
    """Runs one command at a time. `free` is held meanwhile."""

    def __init__(self, main):
        self.main, self.free, self.server = str(main), threading.Lock(), None

    def run(self, words, stdin, env, cwd, timeout):
        if self.server is None:
            argv = [sys.executable, "-I", "-S", "-X", "utf8", __file__, self.main]
            self.server = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env={})
        with tempfile.TemporaryDirectory() as folder:
            streams = [os.path.join(folder, name) for name in ("in", "out", "err")]
            with open(streams[0], "wb") as file:
                file.write(stdin)
            self.server.stdin.write(json.dumps([words, env, str(cwd), streams]).encode() + b"\n")
            self.server.stdin.flush()
            if not select.select([self.server.stdout], [], [], timeout)[0]:
                self.server.kill()
                self.server = None
                raise subprocess.TimeoutExpired(words, timeout)
            code = int(self.server.stdout.readline())
            with open(streams[1], "rb") as out, open(streams[2], "rb") as err:
                return subprocess.CompletedProcess(words, code, out.read(), err.read())


def become(main, words, env, cwd, streams):
    for number, (path, mode) in enumerate(zip(streams, ("rb", "wb", "wb"))):
        with open(path, mode) as file:
            os.dup2(file.fileno(), number)
    sys.stdin, sys.stdout, sys.stderr = (open(number, mode, closefd=False) for number, mode in enumerate("rww"))
    os.chdir(cwd)
    os.environ.update(env)
    time.tzset()
    sys.argv = [main.co_filename, *words]
    exec(main, {"__name__": "__main__", "__file__": main.co_filename})


def serve(path):
    scripts = Path(path).parents[1]
    sys.path.append(str(scripts))
    for module in Path(path).parent.glob("*/*.py"):
        if module.stem not in ("__init__", "launch"):  # The launcher is a script.
            __import__(".".join(module.relative_to(scripts).with_suffix("").parts))
    with open(path, "rb") as file:
        main = compile(file.read(), path, "exec")
    os.environ.clear()
    gc.freeze()  # Or each child would copy every page that the collector visits.
    for line in sys.stdin.buffer:
        if not (child := os.fork()):
            become(main, *json.loads(line))
        _, status = os.waitpid(child, 0)
        print(os.WEXITSTATUS(status) if os.WIFEXITED(status) else -os.WTERMSIG(status), flush=True)


if __name__ == "__main__":
    serve(sys.argv[1])
