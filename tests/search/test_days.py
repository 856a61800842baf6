"""Text whose day is not its file's."""

import os
from datetime import datetime

import pytest

DIARY = """# Diary

## 2026-03-02

The quokka arrived.

```sh
feed now
```

## 2026-03-20

The quokka moved.

## 2026-04-01

The quokka left.
"""
every_way = pytest.mark.parametrize("how", [[], ["--literal"], ["--regex"]], ids=str)


def changed_on(path, day):
    os.utime(path, (datetime.fromisoformat(f"{day}T12:00+00:00").timestamp(),) * 2)


def dates(user, *words):
    return [hit["date"] for hit in user.json("search", *words)]


@pytest.fixture
def facts(user):
    user("remember", "Zoo", "The quokka eats figs", now="2026-03-02")
    user("remember", "Zoo", "The quokka sleeps at noon", now="2026-03-20")
    changed_on(next(user.workspace.rglob("MEMORY.md")), "2026-04-01")


@every_way
def test_until_goes_by_the_day_that_a_fact_was_saved(user, facts, how):
    assert dates(user, "quokka", *how, "--until", "2026-03-10") == ["2026-03-02"]
    assert dates(user, "quokka", *how, "--since", "2026-03-10", "--until", "2026-03-25") == ["2026-03-20"]
    assert dates(user, "quokka", *how, "--until", "2026-03-01") == []


@every_way
def test_undated_text_may_be_of_any_day_up_to_its_last_change(user, how):
    changed_on(user.write("zoo.md", "The quokka is shy."), "2026-04-01")
    changed_on(user.write("diary.md", DIARY), "2026-04-01")
    assert user.found("quokka", *how, "--until", "2026-03-01") == ["zoo.md"]
    assert user.found("shy", *how, "--since", "2026-04-02") == []
    assert user.found("shy", *how, "--since", "2026-03-10", "--until", "2026-03-01") == []
    assert "No match" not in user.run("search", "shy", *how, "--until", "2026-03-01").stderr


def test_a_listing_ends_with_what_only_may_be_of_its_days(user, facts):
    changed_on(user.write("zoo.md", "The quokka is shy."), "2026-04-01")
    user.write("2026-03-05.md", "Cleaned the pen")
    assert dates(user, "--until", "2026-03-10") == ["2026-03-05", "2026-03-02", "2026-04-01"]
    assert dates(user, "--until", "2026-03-10", "--top", 1) == ["2026-03-05"]


@pytest.mark.parametrize("how", ["--literal", "--regex"])
@pytest.mark.parametrize("name", ["diary.md", "begun-2026-01-01.md"])
def test_the_newest_exact_matches_go_by_their_own_days(user, facts, how, name):
    changed_on(user.write(name, DIARY), "2026-05-01")
    user.write("2026-03-25.md", "Weighed the quokka")
    newest = ["2026-04-01", "2026-03-25", "2026-03-20", "2026-03-20", "2026-03-02"]
    for top in (1, 2, 5):
        assert dates(user, "quokka", how, "--sort", "new", "--top", top) == newest[:top]


def test_an_export_has_the_sections_of_its_days(user, tmp_path):
    def exported(first, last):
        user("export", "--from", first, "--to", last, "--out", tmp_path / "out.md")
        return (tmp_path / "out.md").read_text()

    changed_on(user.write("diary.md", DIARY), "2026-05-01")
    assert exported("2026-03-01", "2026-03-10").endswith(DIARY.partition("\n## 2026-03-20")[0] + "````\n")
    assert exported("2026-03-10", "2026-03-25").endswith("```markdown\n## 2026-03-20\n\nThe quokka moved.\n```\n")
    assert "Notes" not in exported("2026-04-10", "2026-05-10")
