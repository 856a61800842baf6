"""Starts the product by forking a Python that has only the standard library loaded, which halves a command's cost.

Each command is still a process of its own, and imports the product anew. COLD_START=1 runs each through memory_hook.sh.
"""

import json
import os
import select
import subprocess
import sys
import tempfile
import threading
import time

PRELOADED = "argparse contextlib datetime fcntl glob math re shlex shutil sqlite3 unicodedata".split()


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
    for name in PRELOADED:
        __import__(name)
    with open(path, "rb") as file:
        main = compile(file.read(), path, "exec")
    os.environ.clear()
    for line in sys.stdin.buffer:
        if not (child := os.fork()):
            become(main, *json.loads(line))
        _, status = os.waitpid(child, 0)
        print(os.WEXITSTATUS(status) if os.WIFEXITED(status) else -os.WTERMSIG(status), flush=True)


if __name__ == "__main__":
    serve(sys.argv[1])
