"""Real coding notes with real questions, read in place from two public repositories. Commit none of their text.

git-annex keeps its bug tracker in its repository. A note is the message of a commit that changed code. A question is
the title that a user gave to a bug or wish, and its evidence is the commits that changed code and that page together.
The unrelated prompts are bug titles of another project.
"""

import csv
import hashlib
import io
import re
import subprocess
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from pathlib import Path

from datasets import Corpus, Question

ANNEX, ANNEX_COMMIT = "datalad+git-annex", "b002c5f6786d90b89b6fe840ce18417805024d4d"
BUGS, BUGS_FILE = "av9ash+gitbugs", "seamonkey/SeaMonkey_bugs.csv"
MAINTAINER = "joey"  # His own titles are worded like his commits.
PAGE = re.compile(r"doc/(?:bugs|todo)/([^/]+)\.mdwn")
CREDIT = re.compile(
    r"(?ims)^(?:sponsored[- ]by|signed-off-by|this (?:commit|work) (?:was|is) (?:sponsored|supported)).*?(?:\n\n|\Z)"
)
LINK = re.compile(r"\S*\b(?:bugs|todo|forum)/\S+")  # A link to the page would give its title away.


def git(corpora, repository, *words):
    folder = Path(corpora, repository, "repo")
    if not folder.is_dir():
        raise SystemExit(f"{repository}/repo is not in {corpora}")
    done = subprocess.run(
        ["git", "--git-dir", folder, "-c", "core.quotepath=off", *words], capture_output=True, check=True
    )
    return done.stdout.decode(errors="replace")


def shuffled(keys, salt=""):
    """An order that depends on no Python version."""
    return sorted(keys, key=lambda key: hashlib.sha1((salt + key).encode()).digest())


def title_of(page):
    return " ".join(re.sub(r"__(\d+)__|_", lambda code: chr(int(code[1] or 32)), page).split())


@lru_cache(maxsize=None)
def history(corpora):
    """Notes as {commit: (day, paragraphs)}, and questions as {title: commits}.

    Only commits with an even hash: the others are kept for checking results.
    """
    options = "--no-merges --no-renames --reverse --name-status --format=%x01%H%x02%an%x02%as%x02%B%x02".split()
    notes, fixes, opener, seen = {}, {}, {}, set()
    for record in git(corpora, ANNEX, "log", *options, ANNEX_COMMIT).split("\x01")[1:]:
        commit, author, day, message, files = record.split("\x02")
        changes = [line.split("\t") for line in files.split("\n") if line]
        pages = [(status, found[1]) for status, path in changes if (found := PAGE.fullmatch(path))]
        for _, page in pages:
            opener.setdefault(page, author)
        parts = re.split(r"\n\s*\n", LINK.sub("", CREDIT.sub("", message)))
        paragraphs = [" ".join(part.split()) for part in parts if part.strip()]
        text = " ".join(paragraphs)
        if any(path.endswith(".hs") for _, path in changes) and len(text.split()) >= 5 and text not in seen:
            seen.add(text)
            notes[commit] = date.fromisoformat(day), paragraphs
            for status, page in pages if len(pages) <= 2 else ():
                if status == "M" and MAINTAINER not in opener[page].lower() and len(title_of(page).split()) >= 3:
                    fixes.setdefault(title_of(page), []).append(commit)
    notes = {commit: note for commit, note in notes.items() if int(commit[-1], 16) % 2 == 0}
    return notes, {title: its for title, its in fixes.items() if len(its) <= 3 and notes.keys() >= set(its)}


def stores(corpora, size):
    """Stores of `size` notes: the evidence of some questions, and other notes to fill up."""
    notes, fixes = history(corpora)
    titles, fillers = shuffled(fixes), notes.keys() - {commit for its in fixes.values() for commit in its}
    asked = max(1, min(size * 2 // 5, size // 20 + 30, 150))
    for start in range(0, len(titles), asked):
        own = titles[start : start + asked]
        commits = {commit for title in own for commit in fixes[title]}
        commits.update(shuffled(fillers, str(start))[: max(0, size - len(commits))])
        in_order = sorted(commits, key=lambda commit: (notes[commit][0], commit))
        names = {commit: f"{notes[commit][0]}-{number:03}.md" for number, commit in enumerate(in_order)}
        now = datetime.combine(notes[in_order[-1]][0] + timedelta(1), time())
        questions = [Question(title, now, {names[commit] for commit in fixes[title]}) for title in own]
        yield Corpus({name: notes[commit][1] for commit, name in names.items()}, questions)


def unrelated(corpora):
    csv.field_size_limit(1 << 30)
    table = git(corpora, BUGS, "show", f"HEAD:{BUGS_FILE}")
    return shuffled({row["Summary"] for row in csv.DictReader(io.StringIO(table))})
