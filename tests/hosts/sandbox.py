"""A scratch HOME and project, in which programs run with nothing of the caller's environment."""

import contextlib
import json
import subprocess
import sys
import time
from pathlib import Path

from mock_model import Model

ENTRY = Path(__file__).resolve().parents[2] / "memory_hook.sh"


class Sandbox:
    def __init__(self, scratch, home="home dir"):
        self.scratch, self.home = scratch, scratch / home
        self.home.mkdir()
        self.model = Model(scratch / "requests.jsonl")
        self.env = {"HOME": str(self.home), "PATH": f"{scratch}/bin:/usr/bin:/bin", "LANG": "C.UTF-8", "TERM": "xterm"}
        self.project = self.home

    def enter(self, name):
        """Work in this repository from now on."""
        self.project = self.home / name
        self.project.mkdir(exist_ok=True)
        self.run("git", "init", "--quiet")

    def write(self, name, content):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")

    def write_commented(self, name, settings):
        self.write(name, f"// Kept by hand.\n{json.dumps(settings, indent=2)}\n")

    @contextlib.contextmanager
    def changing(self, name, change):
        """For a while, the file's text is what `change` makes of it."""
        before = (self.home / name).read_text(encoding="utf-8")
        self.write(name, change(before))
        try:
            yield
        finally:
            self.write(name, before)

    def start(self, *argv, env=None, **streams):
        return subprocess.Popen(argv, cwd=self.project, env={**self.env, **(env or {})}, **streams)

    def run(self, *argv, env=None, exits=(0,)):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = self.start(*argv, env=env, encoding="utf-8", errors="replace", **pipes)
        try:
            out, errors = process.communicate(timeout=240)
        finally:
            process.kill()
        with open(self.scratch / "commands.log", "a", encoding="utf-8") as log:
            print("$", *argv, f"\n{out}{errors}", file=log)
        assert process.returncode in exits, f"{argv[0]} exited {process.returncode}: {(out + errors)[-600:]}"
        return out

    def memory(self, *words, exits=(0,)):
        return self.run(str(ENTRY), *words, env={"MEMORY_PYTHON": sys.executable}, exits=exits)

    def state(self):
        return json.loads(self.memory("state", "--json"))

    def session_logs(self):
        """All that is logged of this project's conversations."""
        store = Path(json.loads(self.memory("build", "--status", "--json"))["store"])
        return "\n".join(log.read_text(encoding="utf-8") for log in sorted(store.glob("**/sessions/*/*.txt")))

    def received(self, action):
        """The last request, with tools on offer, that the model got during the action."""
        before = len(self.model.requests)
        action()
        new = [request for request in self.model.requests[before:] if request.body.get("tools")]
        assert new, "the model was not called"
        return new[-1]


def wait_for(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
