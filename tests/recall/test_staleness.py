"""A hit says when its files or its branch have moved, and then ranks lower."""

import pytest

import past
from conftest import git, repository
from replay import ClaudeCode

CLAIM = "Quokka amounts are rounded in src/pay.py."


@pytest.fixture
def coder(user):
    repository(user.workspace)
    (user.workspace / ".git/info/exclude").write_text("memory/\nMEMORY.md\n")
    commit(user, "src/pay.py", "def rounded(): ...\n")
    return user


def commit(user, path, text):
    (user.workspace / path).parent.mkdir(exist_ok=True)
    (user.workspace / path).write_text(text)
    git(user.workspace, "add", "-A")
    git(user.workspace, "commit", "-m", f"Write {len(text)} characters")


def stale(user, query="quokka", *flags):
    return [hit["stale"] for hit in user.json("search", query, *flags)]


@pytest.mark.parametrize("named", ["`pay.py`, unlike ../../old.py", "./src/pay.py:12", "(src/pay.py)"])
def test_a_file_may_be_named_in_other_ways(coder, named):
    coder.save("Quokka rounding", f"See {named} for it.")
    (coder.workspace / "src/pay.py").write_text("def floored(): ...\n")
    assert stale(coder) == [["src/pay.py has changed since"]]


def test_a_named_file_that_changes_or_goes_is_told_of_in_every_reader(coder):
    path = coder.workspace / "src/pay.py"
    coder.save("Quokka rounding", "See src/pay.py for it.")
    assert stale(coder) == [[]] and "stale" not in coder("before-task", "quokka")
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert stale(coder) == [[]]
    path.write_text("def floored(): ...\n")
    assert stale(coder) == [["src/pay.py has changed since"]]
    git(coder.workspace, "mv", "src/pay.py", "src/money.py")
    assert stale(coder) == stale(coder, "quokka", "--literal") == [["src/pay.py is gone"]]
    told = [coder(name, "quokka rounding") for name in ("before-task", "search", "recall")]
    assert all("stale: src/pay.py is gone" in text for text in [*told, ClaudeCode(coder).ask("quokka rounding")])


def test_files_are_followed_without_git_and_from_a_subfolder(user):
    (user.workspace / "src").mkdir()
    (user.workspace / "src/pay.py").write_text("a")
    user.save("Quokka", "In pay.py, not in src/never.py or MEMORY.md.", cwd=user.workspace / "src")
    user("remember", "People", "Mira")
    assert stale(user) == [[]]
    (user.workspace / "src/pay.py").unlink()
    assert stale(user) == [["src/pay.py is gone"]]


def test_a_stale_hit_ranks_below_an_older_one_that_is_not(coder):
    coder.save("Rounding", "Quokka amounts are rounded half up by the billing service.", now="2026-03-02")
    coder.save("Quokka amounts", CLAIM, now="2026-03-03")
    assert coder.json("search", "quokka amounts rounded")[0]["text"] == CLAIM
    (coder.workspace / "src/pay.py").unlink()
    assert stale(coder, "quokka amounts rounded") == [[], ["src/pay.py is gone"]]
    block = coder("before-task", "quokka amounts rounded")
    assert block.index("half up") < block.index(CLAIM)


def on_a_branch(coder, commit_first=True):
    git(coder.workspace, "checkout", "-b", "spike")
    if not commit_first:
        coder.save("Quokka cache", "Prices are cached for a minute.")
    commit(coder, "cache.txt", "one minute")
    if commit_first:
        coder.save("Quokka cache", "Prices are cached for a minute.")
    commit(coder, "cache.txt", "one whole minute")
    assert stale(coder) == [[]]
    git(coder.workspace, "checkout", "main")
    commit(coder, "other.txt", "meanwhile")


AWAY = [["saved on branch spike, whose work is not here"]]


@pytest.mark.parametrize("commit_first", [True, False])
def test_a_claim_from_a_deleted_branch_says_so(coder, commit_first):
    on_a_branch(coder, commit_first)
    git(coder.workspace, "branch", "-D", "spike")
    assert stale(coder) == AWAY
    git(coder.workspace, "reflog", "expire", "--expire=now", "--all")
    git(coder.workspace, "gc", "--prune=now")
    assert stale(coder) == AWAY or not commit_first


@pytest.mark.parametrize("how", ["--no-ff", "--squash"])
@pytest.mark.parametrize("deleted", [True, False])
def test_a_branch_whose_work_came_here_is_no_reason(coder, how, deleted):
    on_a_branch(coder)
    assert stale(coder) == AWAY
    git(coder.workspace, "merge", how, "--no-commit", "spike")
    git(coder.workspace, "commit", "-m", "Take the spike")
    commit(coder, "cache.txt", "later work")
    if deleted:
        git(coder.workspace, "branch", "-D", "spike")
    assert stale(coder) == [[]]


def test_a_note_from_main_holds_on_a_branch_made_from_it(coder):
    coder.save("Quokka", CLAIM)
    git(coder.workspace, "branch", "feature")
    commit(coder, "other.txt", "main goes on")
    git(coder.workspace, "checkout", "feature")
    assert stale(coder) == [[]]


def test_without_git_on_the_path_no_branch_is_accused(coder, tmp_path):
    on_a_branch(coder)
    assert [hit["stale"] for hit in coder.json("search", "quokka", env={"PATH": tmp_path})] == [[]]


def test_a_turn_and_all_that_repeats_it_are_stale_together(coder):
    git(coder.workspace, "checkout", "-b", "spike")
    commit(coder, "src/a b,c.py", "x")
    edit = ("Edit", {"file_path": "src/a b,c.py"}, "ok")
    ClaudeCode(coder).say("Speed up prices", "We decided to cache quokka prices.", [edit])
    coder("build")
    git(coder.workspace, "checkout", "main")
    found = {kind: stale(coder, "quokka", "--kind", kind) for kind in ("session", "state", "daily", "weekly")}
    assert all(hits and all(reasons[:1] == AWAY[0] for reasons in hits) for hits in found.values()), found
    assert found["session"][0][1] == "src/a b,c.py is gone"
    assert "ground" not in coder("sessions", "today") and coder.found("ground branch commit spike") == []


def test_an_imported_turn_knows_only_that_a_file_is_gone(coder):
    edit = ("Edit", {"file_path": str(coder.workspace / "src/pay.py")}, "ok")
    past.ClaudeCode(coder, coder.workspace).said("Round quokka amounts", "They are rounded half up.", [edit])
    coder("import")
    commit(coder, "src/pay.py", "changed")
    assert stale(coder)[0] == []
    (coder.workspace / "src/pay.py").unlink()
    assert stale(coder)[0] == ["src/pay.py is gone"]


def test_a_synced_ground_cannot_reach_outside_the_project_or_into_gits_arguments(coder):
    ground = "branch=../../x commit=--output=pwned files=aaaaaa:../secret,aaaaaa:/etc/passwd,aaaaaa:a%0000b"
    coder.write("e.md", f"---\nid: abc123\nagent_id: main\np: P1\nground: {ground}\n---\n# Quokka\n")
    assert stale(coder) == [["saved on branch ../../x, whose work is not here"]]
    assert not list(coder.workspace.rglob("pwned*"))


def test_search_by_file_lists_what_was_saved_said_and_done(coder):
    coder.save("Rounding", CLAIM)
    coder.save("Other", "Refunds are in lib/pay.py and src/pay.pyc, and repay.py.")
    ClaudeCode(coder).say("Speed up totals", "Totals are memoised.", [("Edit", {"file_path": "src/pay.py"}, "ok")])
    ClaudeCode(coder).say("Speed up pages", "Pages are memoised.", [("Edit", {"file_path": "src/page.py"}, "ok")])
    for path, cwd in (
        ("src/pay.py", None),
        ("pay.py", coder.workspace / "src"),
        (coder.workspace / "src/pay.py", None),
    ):
        text = coder("search", "--file", path, cwd=cwd)
        assert CLAIM in text and "Speed up totals" in text and "Refunds" not in text and "pages" not in text
    assert [hit["text"] for hit in coder.json("search", "memoised", "--file", "src/pay.py")] == [
        "Assistant: Totals are memoised."
    ]
    coder.fails("search", "--file", "..")
