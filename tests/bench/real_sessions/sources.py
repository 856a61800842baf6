"""Which sessions are replayed, and finding them in their git repositories."""

import re
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from .readers import read_steps
from .steps import CWD, Session, json_object

MOST_TRANSCRIPTS = 90  # Read from the start of a source's window.
HEADER_CHARS = 2000  # A subagent's transcript says what it is within this many.
HOME_PARTS = 3  # People are told apart by their home folders, such as "", "Users" and a name.
CHECKPOINT_REFS = ("refs/heads/entire/checkpoints/v1", "refs/entire")
WORKING_FOLDER = re.compile(r'"cwd": ?"([^"]+)"')
SUBAGENT = re.compile(r'"(thread_)?source": ?(\{ ?)?"subagent"|\[Subagent Context\]')
OPENCLAW_TRANSCRIPT = re.compile(r"agents/main/sessions/.*jsonl")


@dataclass(frozen=True)
class Source:
    name: str
    repo: str
    licence: str
    host: str = "claude-code"
    since: str = ""  # The first day of the window.
    person: int = 0  # Where several share a repository: their rank by sessions in the window.
    skip: int = 0  # Of their sessions.
    prompts: int = 70  # Whole sessions are taken until there are this many.

    def git_folder(self, corpora):
        return Path(corpora, self.repo, "repo")


SOURCES = [  # The windows were chosen to hold real compactions, before any was replayed.
    Source("entire-a", "entireio+cli", "MIT", since="2026-02-09", skip=26),
    Source("entire-b", "entireio+cli", "MIT", since="2026-02-09", person=1, prompts=100),
    Source("cipher-box", "FSM1+cipher-box", "MIT", skip=12),
    Source("context-evaluator", "PackmindHub+context-evaluator", "Apache-2.0", skip=21),
    Source("cyspbot", "chikachow+cyspbot", "MIT", "codex"),
]
UNSEEN = [  # Other windows, on which no rule of the briefing, the notes or the habits was chosen.
    Source("entire-c", "entireio+cli", "MIT", since="2026-01-26", person=1, prompts=200),
    Source("entire-d", "entireio+cli", "MIT", since="2026-01-13", person=2, prompts=200),
    Source("entire-e", "entireio+cli", "MIT", since="2026-02-02", prompts=200),
    Source("context-evaluator-b", "PackmindHub+context-evaluator", "Apache-2.0", skip=48, prompts=200),
    Source("entire-f", "entireio+cli", "MIT", since="2026-01-13", prompts=200),
    Source("entire-g", "entireio+cli", "MIT", since="2026-01-26", person=2, prompts=200),
    Source("entire-h", "entireio+cli", "MIT", since="2026-02-02", person=1, prompts=200),
    Source("context-evaluator-c", "PackmindHub+context-evaluator", "Apache-2.0", prompts=45),
    Source("cipher-box-b", "FSM1+cipher-box", "MIT", prompts=110),
]


class Repo:
    """A git directory. One process serves all reads, since there are thousands."""

    def __init__(self, path):
        self.git = ["git", "--git-dir", str(path)]
        self.cat = subprocess.Popen([*self.git, "cat-file", "--batch"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def lines(self, *arguments):
        return subprocess.run([*self.git, *arguments], capture_output=True, text=True).stdout.splitlines()

    def files(self, ref):
        """Path to (size, blob). A copy of a repository may list large files that it lacks: those are left out."""
        files = {}
        for line in self.lines("ls-tree", "-r", "-l", ref):
            _mode, _type, blob, size, path = line.split(maxsplit=4)
            if size.isdigit():
                files[path] = (int(size), blob)
        return files

    def read(self, blob):
        self.cat.stdin.write(blob.encode() + b"\n")
        self.cat.stdin.flush()
        size = re.fullmatch(rb"\S+ \S+ (\d+)\n", self.cat.stdout.readline())
        if not size:
            return ""
        return self.cat.stdout.read(int(size[1]) + len(b"\n")).decode("utf-8", "replace")


def openclaw_transcripts(repo):
    """The text of each session in a committed OpenClaw home, oldest first."""
    blobs = {blob for path, (_, blob) in repo.files("HEAD").items() if OPENCLAW_TRANSCRIPT.match(path)}
    texts = [repo.read(blob) for blob in sorted(blobs)]
    return sorted(texts, key=lambda text: json_object(text.partition("\n")[0]).get("timestamp", ""))


def checkpoints(repo):
    """(session id, time, (size, blob)) for each transcript that the Entire tool saved."""
    for ref in repo.lines("for-each-ref", "--format=%(refname)", *CHECKPOINT_REFS):
        files = repo.files(ref)
        for path, transcript in files.items():
            metadata_path = path.replace("full.jsonl", "metadata.json")
            if not path.endswith("full.jsonl") or metadata_path not in files:
                continue
            _, blob = files[metadata_path]
            metadata = json_object(repo.read(blob))
            if metadata.get("created_at"):
                yield metadata["session_id"], metadata["created_at"], transcript


def entire_transcripts(repo, since):
    """The text of each session, oldest first. Entire saves a session again at each commit, so take its longest."""
    longest, began = {}, {}
    for name, created, transcript in checkpoints(repo):
        longest[name] = max(transcript, longest.get(name, transcript))
        began[name] = min(created, began.get(name, created))
    names = sorted((name for name in longest if began[name] >= since), key=lambda name: (began[name], name))
    return [repo.read(blob) for _, blob in map(longest.get, names[:MOST_TRANSCRIPTS])]


def of_one_person(transcripts, rank):
    """(working folder, text) for that person's transcripts, without their subagents'."""
    found = []
    for text in transcripts:
        cwd = WORKING_FOLDER.search(text)
        if cwd and not SUBAGENT.search(text[:HEADER_CHARS]):
            home = tuple(cwd[1].split("/")[:HOME_PARTS])
            found.append((home, cwd[1], text))
    person, _ = Counter(home for home, _, _ in found).most_common()[rank]
    return [(cwd, text) for home, cwd, text in found if home == person]


def load(corpora, source):
    """The sessions of a source's window, numbered from 0."""
    repo = Repo(source.git_folder(corpora))
    transcripts = openclaw_transcripts(repo) if source.host == "openclaw" else entire_transcripts(repo, source.since)
    sessions, seen = [], set()
    for cwd, text in of_one_person(transcripts, source.person):
        if sum(session.count("prompt") for session in sessions[source.skip :]) >= source.prompts:
            break
        rows = [json_object(line) for line in text.replace(cwd, CWD).split("\n")]
        # A resumed session repeats its past.
        rows = [row for row in rows if row.get("timestamp") and row.get("uuid") not in seen]
        seen.update(row["uuid"] for row in rows if row.get("uuid"))
        session = Session(cwd, read_steps(source.host, rows), len(sessions) - source.skip)
        if any(step.typed for step in session.steps) and session.count("say"):
            sessions.append(session)
    return sessions[source.skip :]
