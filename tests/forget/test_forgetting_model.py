"""Any run of saves, captures, forgets and purges, over texts that repeat each other; and across two clones.

The commands and hooks run in this process, on real files, so that a run can be long.
FORGETTING_RUNS=500 tries more runs.
"""

import contextlib
import io
import json
import os
import shutil
import sys
import tempfile
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from unittest import mock

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

import past
from agent_memory.cli import hook, main
from conftest import User, git, holders, repository
from replay import ClaudeCode, OpenClaw

RUNS = int(os.environ.get("FORGETTING_RUNS", "12"))
START = "Rebuild the search index for every regional storefront and then verify the totals for "
EVERYDAY = ["Update dependencies.", "Deployed without problems.", "We decided to update dependencies.", "Tests pass."]
QUOTABLE = [START + "Lisbon.", START + "Osaka.", "The quokka exporter drops rows whose ledger code is empty."]
SENTENCE = st.sampled_from(EVERYDAY + QUOTABLE)
TEXT = st.lists(SENTENCE, min_size=1, max_size=2, unique=True).map(" ".join)
SESSION = st.integers(0, 2)


class InProcess(User):
    def run(self, *words, stdin="", now=None):
        out, errors = io.TextIOWrapper(io.BytesIO()), io.TextIOWrapper(io.BytesIO())
        streams = {"stdin": io.TextIOWrapper(io.BytesIO(stdin.encode())), "stdout": out, "stderr": errors}
        with contextlib.ExitStack() as stack:
            stack.enter_context(mock.patch.multiple(sys, **streams))
            stack.enter_context(mock.patch.dict(os.environ, self.env, clear=True))
            stack.enter_context(mock.patch.object(hook, "set_alarm"))  # A slow machine must not change the run.
            code = main._dispatch(list(words))
        stdout, stderr = (stream.buffer.getvalue().decode() for stream in (out, errors))
        return mock.Mock(returncode=code, stdout=stdout, stderr=stderr)


@dataclass
class Item:
    kind: str
    file: str
    key: object  # An entry's id, a note's time, a fact's section, or a turn's position in its log.
    text: str
    at: datetime
    session: int = -1
    title: str = ""
    label: str = ""  # Of a message.
    status: str = "there"
    named_at: datetime = datetime.min
    may_lose: set = field(default_factory=set)  # Sentences that could be copies of something that was named.

    @property
    def sentences(self):
        return [sentence for sentence in EVERYDAY + QUOTABLE if sentence in f"{self.title} {self.text}"]


class Forgetting(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp()).resolve()
        (self.folder / "home").mkdir()
        (self.folder / "work").mkdir()
        self.user = InProcess(self.folder / "home", self.folder / "work")
        self.now, self.items, self.last_purged = datetime(2026, 3, 2, 9), [], {}
        self.wait(timedelta())
        self.hosts = [ClaudeCode(self.user), ClaudeCode(self.user), OpenClaw(self.user)]

    def teardown(self):
        shutil.rmtree(self.folder)

    @rule(time=st.sampled_from([timedelta(hours=2), timedelta(days=1), timedelta(days=90)]))
    def wait(self, time):
        self.now += time + timedelta(minutes=1)
        self.user.env["MEMORY_NOW"] = self.now.isoformat()

    def add(self, kind, file, key, text, **fields):
        """What is saved again is the same item, and is no longer forgotten."""
        same = (kind, file, key, text, fields.get("label", ""))
        self.items = [item for item in self.items if (item.kind, item.file, item.key, item.text, item.label) != same]
        self.items.append(Item(kind, file, key, text, self.now, **fields))
        if kind != "message" or fields["label"] == "Assistant":
            self.wait(timedelta())
        return self.items[-1]

    @rule(title=SENTENCE, text=TEXT)
    def save(self, title, text, session=-1):
        saved = self.user.save(title, text)
        if all(item.key != saved["id"] or item.status != "there" for item in self.items):
            self.add("entry", saved["file"], saved["id"], text, title=title, session=session)

    @rule(text=SENTENCE)
    def note(self, text):
        written = self.user.json("note", text)
        heading = (self.user.store / written["file"]).read_text().split("\n")[written["line"] - 1]
        self.add("note", written["file"], heading.partition(" — ")[0], text)

    @rule(section=st.sampled_from(["Staging", "Production"]), text=SENTENCE)
    def remember(self, section, text):
        self.add("fact", self.user.json("remember", section, text)["file"], f"## {section}", text)

    @rule(session=SESSION, prompt=SENTENCE, reply=TEXT, saves=st.booleans())
    def turn(self, session, prompt, reply, saves):
        before, host = self.turns_logged(), self.hosts[session]
        host.ask(prompt)
        if saves:
            self.save(prompt, reply, session)
        host.answer(prompt, reply)
        ((file, count),) = self.turns_logged().items() - before.items()
        for label, text in (("User", prompt), ("Assistant", reply)):
            message = self.add("message", file, count, text, session=session, label=label)
        for named in self.items:  # A reply that repeats what was hidden that day quotes it.
            if named.status == "hidden" and named.named_at.date() == message.at.date():
                message.may_lose.update(one for one in message.sentences if could_be_copy(message, one, named))

    def turns_logged(self):
        logs = self.user.store.glob("sessions/*/*")
        return {log.relative_to(self.user.store).as_posix(): log.read_text().count("\n### ") for log in logs}

    def line_of(self, item, text):
        """The number and the text of the item's line in a file's text, or 0 and nothing."""
        heading, turns = "", 0
        for number, line in enumerate(text.split("\n"), 1):
            heading = line if line.startswith("## ") else heading
            turns += line.startswith("### ")
            places = {
                "note": line == f"{item.key} — {item.text}",
                "fact": heading == item.key and line == f"- {item.text}",
                "message": turns == item.key and line.startswith(f"> **{item.label}:**"),
            }
            if places[item.kind]:
                return number, line
        return 0, ""

    def reference(self, item):
        if item.kind == "entry":
            return item.key
        return f"{item.file}:{self.line_of(item, (self.user.store / item.file).read_text())[0]}"

    def nameable(self):
        return [item for item in self.items if item.status != "purged" and not item.may_lose]

    @precondition(nameable)
    @rule(data=st.data(), purge=st.booleans())
    def forget(self, data, purge):
        named = data.draw(st.sampled_from(self.nameable()))
        reference = self.reference(named)
        if reference == self.last_purged.get(named.file) and named.kind != "message":  # It would be that purge again.
            if named.status == "hidden":  # Or `show` would not know it.
                self.user("forget", reference, "--undo")
            reference = self.user.json("show", reference)["id"]
        self.user("forget", reference, *["--purge"] * purge)
        self.last_purged[named.file] = reference if purge else self.last_purged.get(named.file)
        named.status, named.named_at = "purged" if purge else "hidden", self.now
        for item in self.items:
            if item.kind == "message" and item is not named:
                item.may_lose.update(sentence for sentence in item.sentences if could_be_copy(item, sentence, named))
        self.wait(timedelta())

    def hidden(self):
        return [item for item in self.nameable() if item.status == "hidden"]

    @precondition(hidden)
    @rule(data=st.data())
    def undo(self, data):
        named = data.draw(st.sampled_from(self.hidden()))
        self.user("forget", self.reference(named), "--undo")
        named.status = "there"

    @precondition(lambda self: self.items)
    @rule()
    def build(self):
        self.user("build")

    @invariant()
    def what_was_not_named_reads_back_whole_and_what_was_is_gone(self):
        shown = {file: self.user.run("show", "--json", file) for file in {item.file for item in self.items}}
        assert not any("unexpected" in done.stderr for done in shown.values())
        for item in self.items:
            text = json.loads(shown[item.file].stdout or "{}").get("text", "")
            text = text if item.kind == "entry" else self.line_of(item, text)[1]
            present = [sentence for sentence in item.sentences if sentence in text]
            if item.status == "there":
                assert set(item.sentences) - item.may_lose <= set(present), (item, text)
            else:
                assert not present, (item, text)


def could_be_copy(message, sentence, named):
    """Of its own session on that day; its title as it was saved; or too long for chance, and not said well before."""
    if not any(own.lower().rstrip(".") in sentence.lower() for own in named.sentences):
        return False
    if message.session == named.session and abs(message.at - named.at) < timedelta(days=1):
        return True
    if sentence == named.title and named.session < 0 and abs(message.at - named.at) <= timedelta(minutes=5):
        return True
    return len(sentence) > len("Deployed without problems.") + 10 and message.at >= named.at - timedelta(hours=1)


class Killed(BaseException):
    """Nothing catches it, as nothing catches a kill."""


@dataclass
class Secret:
    kind: str
    word: str
    at: datetime
    id: str
    seen_by: set
    by: int = -1  # The machine that forgot it.
    status: dict = field(default_factory=dict)  # By machine.

    @property
    def text(self):
        return f"The vault of {self.word} opens on weekdays."


class TwoClones(RuleBasedStateMachine):
    """Each item has a sentence of its own, which turns quote, and which imports, merges and pulls bring again."""

    MACHINE = st.integers(0, 1)

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp()).resolve()
        self.machines = [InProcess(self.folder / f"home{number}", self.folder / f"work{number}") for number in (0, 1)]
        self.now, self.items, self.others, self.backups = datetime(2026, 3, 2, 9), [], [], []
        self.tick()
        for machine in self.machines:
            machine.home.mkdir()
        repository(self.machines[0].workspace)
        self.machines[0]("remember", "Office", "Opened in March")
        self.commit(self.machines[0])
        git(self.folder, "clone", "work0", "work1")
        self.machines[1]("note", "Set up the laptop")
        self.hosts = [OpenClaw(machine) for machine in self.machines]

    def teardown(self):
        shutil.rmtree(self.folder)

    def tick(self, time=timedelta(minutes=1)):
        self.now += time
        for machine in self.machines:
            machine.env["MEMORY_NOW"] = self.now.isoformat()

    def commit(self, machine):
        git(machine.workspace, "add", "--all")
        git(machine.workspace, "commit", "--allow-empty", "-m", "Memory")

    def other_work(self, where):
        """A sentence that must stay, whatever is forgotten beside it."""
        self.others.append((f"okapi{len(self.others):03d}x", {where}))
        return f"Then feed {self.others[-1][0]}."

    @rule()
    def sleep(self):
        self.tick(timedelta(days=1))

    @rule(where=MACHINE, kind=st.sampled_from(["entry", "note", "fact", "turn"]))
    def add(self, where, kind):
        where *= kind != "fact"  # Git cannot merge two clones' changes to MEMORY.md.
        machine, item = self.machines[where], Secret(kind, f"quokka{len(self.items):03d}x", self.now, "", {where})
        if kind == "turn":
            self.hosts[where].say(item.text, "Noted.")
        else:
            machine(*{"entry": ["after-task"], "note": ["note"], "fact": ["remember", "Office"]}[kind], item.text)
        item.id = machine.json("search", item.word)[0]["id"]
        self.items.append(item)
        self.tick()

    def there(self):
        return [item for item in self.items if not item.status]

    @precondition(there)
    @rule(data=st.data())
    def quote(self, data):
        item = data.draw(st.sampled_from(self.there()))
        where = data.draw(st.sampled_from(sorted(item.seen_by)))
        self.hosts[where].say(self.other_work(where), f"I recall: {item.text}")
        self.tick()

    def purged(self):
        return [(item, where) for item in self.items for where in item.status if item.status[where] == "purged"]

    @precondition(purged)
    @rule(data=st.data())
    def import_an_old_session(self, data):
        item, where = data.draw(st.sampled_from([(item, where) for item, where in self.purged()]))
        if where in item.seen_by:  # A clone that never had the item has no way to know its words.
            past.Codex(self.machines[where], at=item.at.isoformat()).said(self.other_work(where), item.text)
            self.machines[where]("import")

    @rule(where=MACHINE)
    def back_up(self, where):
        backup = self.folder / f"backup{len(self.backups)}"
        shutil.copytree(self.machines[where].workspace, backup, ignore=shutil.ignore_patterns(".git", "MEMORY.md"))
        self.backups.append((where, backup))

    @precondition(lambda self: self.backups)
    @rule(data=st.data())
    def merge_a_backup(self, data):
        where, backup = data.draw(st.sampled_from(self.backups))
        self.machines[where]("merge", str(backup / "memory"))

    @rule(where=MACHINE)
    def pull(self, where):
        for machine in self.machines:
            self.commit(machine)
        git(self.machines[where].workspace, "pull", "--no-rebase", "--no-edit", f"../work{1 - where}", "main")
        for seen_by in (*(item.seen_by for item in self.items), *(seen_by for _, seen_by in self.others)):
            seen_by.update([where] * (1 - where in seen_by))
        for item in self.items:
            if (theirs := item.status.get(1 - where)) and item.status.get(where) != "purged":
                item.status[where] = theirs
            item.seen_by -= set() if item.word in self.history(where) else {where} & set(item.status) - {item.by}

    def history(self, where):
        return git(self.machines[where].workspace, "log", "-p")

    def nameable(self):
        return [item for item in self.items if "purged" not in item.status.values()]

    @precondition(nameable)
    @rule(data=st.data(), purge=st.booleans(), killed_after=st.integers(0, 12))
    def forget(self, data, purge, killed_after):
        item = data.draw(st.sampled_from(self.nameable()))
        item.by = where = 0 if item.kind == "fact" else data.draw(st.sampled_from(sorted(item.seen_by)))
        words, replace, done = ["forget", item.id, *["--purge"] * purge], os.replace, []

        def until_killed(*given):
            replace(*given)
            done.append(given)
            if len(done) == killed_after:
                raise Killed

        with contextlib.suppress(Killed), mock.patch.object(os, "replace", until_killed):
            self.machines[where](*words)
        self.machines[where](*words)
        item.status[where] = "purged" if purge else "hidden"
        self.tick()

    @invariant()
    def what_was_forgotten_is_gone_and_all_else_is_intact(self):
        for where, machine in enumerate(self.machines):
            readers = (["search", "vault feed", "--top", "99"], ["export", "--out", "-"], ["context"], ["doctor"])
            shown = "".join(done.stdout + done.stderr for done in (machine.run(*words) for words in readers))
            assert "unexpected" not in shown
            for item in self.items:
                status = item.status.get(where)
                assert (item.word in shown) == (where in item.seen_by and not status), (item, where)
                holding = [file for file in holders(machine.workspace, item.word) if not file.startswith(".git/")]
                assert status != "purged" or holding == [], (item, where)
            assert [word for word, seen_by in self.others if where in seen_by and word not in shown] == []


TestForgetting, TestTwoClones = Forgetting.TestCase, TwoClones.TestCase
TestForgetting.settings = TestTwoClones.settings = settings(
    max_examples=RUNS, stateful_step_count=25, phases=[Phase.generate]
)  # No shrinking: slow.
