"""Runs every check in the named hosts. run.sh starts it, inside the namespaces."""

import socket
import subprocess
import sys
import traceback
from pathlib import Path

import checks
from coding_hosts import ClaudeCode, Codex, Gemini, Plugin
from openai_hosts import Copilot, OpenCode, OpenCode2, Qwen
from openclaw_host import OpenClaw
from sandbox import Sandbox

HOSTS = {host.name: host for host in (ClaudeCode, Codex, Gemini, OpenCode, Copilot, Qwen, OpenClaw)}
HOSTS["opencode2"] = OpenCode2
results = []


def attempt(title, action, *arguments):
    try:
        action(*arguments)
    except (AssertionError, subprocess.TimeoutExpired) as error:
        print(f"  FAIL  {title}: {str(error) or traceback.extract_tb(error.__traceback__)[-1].line}")
        results.append(False)
    else:
        print(f"  ok    {title}")
        results.append(True)
    return results[-1]


def install_late(host):
    """Where two versions share their settings, the other has been installed into."""
    host.set_up()
    host.enter(f"{host.program} past")
    host.box.memory("uninstall", host.name)
    assert not host.say(checks.PAST.format(host=host.program)).injected
    host.begin_session()
    host.install()


def run_check(check, host):
    host.enter(f"{host.program} {check.__name__}")
    check(host)


def run_checks(host, its_own):
    for check in [*checks.EVERYWHERE, *its_own]:
        attempt(check.__name__.replace("_", " "), run_check, check, host)


def hand_over(first, second):
    """In the folder that is OpenClaw's workspace, which every host can reach."""
    word = f"{first.program}{second.program}42"
    first.enter("workspace")
    first.say(f"Refactor the {word} parser into two passes.")
    second.begin_session()
    assert word in second.say("continue").injected


def stays_healthy(box, hosts):
    log = box.home / ".agent-memory/faults.jsonl"
    assert not log.exists(), log.read_text()[-600:]
    box.enter("empty")
    report = box.memory("doctor")
    assert all(f"[OK] {host.name}:" in report for host in hosts), report


def prove_hosts(box, names):
    hosts, ready = [HOSTS[name](box) for name in names], []
    try:
        for name, host in zip(names, hosts):
            print(f"{name}: {host.run('--version').strip().splitlines()[0]}")
            if attempt("install, after one session", install_late, host):
                ready.append(host)
                attempt("that session is imported and recalled", checks.the_past_is_imported_and_recalled, host)
                run_checks(host, [*checks.ONLY_IN[name], checks.LAST])
        print("together")
        for first, second in zip(ready, ready[1:] + ready[:1]) if len(ready) > 1 else ():
            attempt(f"work begun in {first.program} resumes in {second.program}", hand_over, first, second)
    finally:
        for host in hosts:
            host.stop()
    attempt("no hook logged a fault, and doctor is content", stays_healthy, box, ready)


def prove_plugin(box):
    host = Plugin(box)
    print("claude-code, with the repository as its plugin")
    host.set_up()
    if attempt("marketplace add, and install", host.install):
        run_checks(host, checks.ONLY_IN["plugin"])
        attempt("no hook logged a fault, and doctor is content", stays_healthy, box, [host])


def main(scratch, *names):
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("prove.py: a network is in reach; start it with tests/hosts/run.sh")
    if hosts := [name for name in names if name != "plugin"]:
        prove_hosts(Sandbox(Path(scratch)), hosts)
    if "plugin" in names:
        prove_plugin(Sandbox(Path(scratch), "plugin home"))
    print(f"{sum(results)} passed, {results.count(False)} failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
