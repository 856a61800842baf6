"""A file is indexed whole. What a hook has no time for goes to a `build` that nobody waits for."""

import subprocess

import pytest

from conftest import obey_permissions, posix_only, wait_until
from replay import ClaudeCode

LARGE = "".join(f"Paragraph {n} tells of the ledger at length. " * 6 + "\n\n" for n in range(2400))  # 600 KB
ENDING = "The zebrafinch sings the aviary anthem.\n"
QUESTION = "When does the zebrafinch sing the aviary anthem?"


def prompt(user, text, session="s"):
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": session, "cwd": str(user.workspace), "prompt": text}
    return str(user.hook("claude-code", payload))


@pytest.fixture
def small(user):
    user.write("small.md", "The quokka rota is pinned in the wombat shed.")
    assert user.found("quokka")


def test_a_hook_answers_from_the_rest_and_a_large_file_is_found_soon_after(user, small):
    user.write("large.md", LARGE + ENDING)
    answer = prompt(user, "Where in the wombat shed is the quokka rota?")
    assert "small.md" in answer and "partial" in answer
    sessions = iter(range(10**6))
    wait_until(lambda: "large.md" in prompt(user, QUESTION, f"later-{next(sessions)}"))
    assert not any((user.store / name).exists() for name in ("index.json", "tags.md", "summaries"))


@posix_only("flock")
def test_the_build_holds_none_of_the_hosts_pipes_and_only_one_runs(user, small):
    def builds():
        listed = subprocess.run(["ps", "-eww", "-o", "args"], capture_output=True, text=True).stdout.splitlines()
        return [line for line in listed if "build --due" in line and str(user.workspace) in line]

    user.env["COLD_START"] = "1"  # For real pipes.
    for _ in range(2):  # Each returns only once every pipe is closed, and the build is still there.
        user.write("large.md", LARGE * 6 + ENDING)
        prompt(user, QUESTION)
        assert len(builds()) == 1
    wait_until(lambda: not builds())


@pytest.mark.parametrize("new", [None, "Rewritten.", LARGE], ids=["removed", "small", "large"])
def test_what_a_large_file_no_longer_says_is_not_recalled(user, small, new):
    path = user.write("large.md", ENDING + "\n" + LARGE)
    assert user.found("zebrafinch") == ["large.md"]
    path.write_text(new) if new else path.unlink()
    assert "zebrafinch" not in prompt(user, QUESTION)


def test_with_no_index_to_keep_a_hook_answers_in_part_and_a_search_whole(user, small):
    user.write("large.md", LARGE + ENDING)
    user.env["MEMORY_INDEX"] = "false"
    assert "partial" in prompt(user, "Where in the wombat shed is the quokka rota?")
    for path in (user.store, *user.store.rglob("*")):
        path.chmod(0o500 if path.is_dir() else 0o400)
    assert user.found("zebrafinch", preexec_fn=obey_permissions) == ["large.md"]


def test_a_very_large_memory_md_opens_a_session_without_what_was_forgotten(user):
    facts = "".join(f"- Fact {number} is about the ledger\n" for number in range(9000))
    (user.workspace / "MEMORY.md").write_text(f"## People\n- Mira keeps a walrus\n- Mira keeps a quokka\n{facts}")
    user.save("Start")
    user("forget", user.json("search", "walrus")[0]["id"])
    opening = ClaudeCode(user).opening
    assert "> ## People\n> Mira keeps a quokka" in opening and "walrus" not in opening and "left out" in opening
