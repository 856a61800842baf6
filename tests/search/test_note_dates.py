"""A note's day, from a date as its writer spells it."""

import json
import os
from datetime import datetime

COPIED = "2027-06-15"


def write(user, name, head="", modified=COPIED):
    path = user.write(name, f"{head}The quokka in {name.encode().hex()}\n")
    os.utime(path, (datetime.fromisoformat(f"{modified}T12:00+00:00").timestamp(),) * 2)


def days(user):
    return {hit["file"]: hit["date"] for hit in user.json("search", "quokka", "--top", 99)}


def test_a_name_with_one_reading_dates_its_note(user):
    expected = {
        "2026-03-05": [
            "March 5, 2026", "5 Mar 2026", "Thursday, March 5th, 2026", "5th of March 2026", "05-Mar-2026_11-20",
            "standup_mar-5-2026", "05MAR2026", "2026-Mar-05", "2026/March/5", "5. März 2026", "5 de marzo de 2026",
            "5 марта 2026", "2026 03 05", "2026년 3월 5일", "5 Mar 2026/agenda", "11-20_2026-03-05", "dots/05.03.2026",
            "sprint-1-2-2026-03-05", "March 5, 2026 (conflicted copy 2026-04-09 101500)", "May 2026-03-05",
            "2026-03-05.sync-conflict-20260409-101500-ABCDEFG", "step 2 may 2026-03-05",
        ],
        "2026-03-25": ["a/25-03-2026_11-20", "b/03-25-2026", "c/3.25.2026", "d/call-25-03-2026-11-20"],
        "2026-03-01": ["March 2026", "1er mars 2026"],
        COPIED: ["5 marbles 2026", "v1.2.2026", "31-02-2026", "may 5 things"],
    }  # fmt: skip
    wanted = {f"{name}.md": day for day, names in expected.items() for name in names}
    for name in wanted:
        write(user, name)
    assert days(user) == wanted


def test_a_date_with_two_readings_is_reported_and_only_front_matter_settles_it(user):
    write(user, "25-09-2025.md")
    write(user, "07-03-2026_11-20.md", modified="2026-09-01")
    write(user, "08-03-2026/call.md")
    write(user, "stated.md", head="---\ndate: 09/03/2026\n---\n")
    write(user, "b/07-03-2026.md", head="---\ndate: 2026-03-07\n---\n")
    undated = {"07-03-2026_11-20.md": "2026-09-01", "08-03-2026/call.md": COPIED, "stated.md": COPIED}
    assert days(user) == {"25-09-2025.md": "2025-09-25", "b/07-03-2026.md": "2026-03-07", **undated}
    [finding] = [
        each for each in json.loads(user.run("doctor", "--json").stdout)["findings"] if each["check"] == "dates"
    ]
    assert f"the date of {', '.join(undated)} is ambiguous" in finding["message"] and "year first" in finding["remedy"]


def test_front_matter_and_headings_take_the_same_spellings(user):
    write(user, "a.md", head='---\ndate: "March 5, 2026"\n---\n')
    write(user, "b.md", head="---\ncreated: 25/03/2026 11:20\n---\n")
    write(user, "c.md", head="## 5 Mar 2026\n")
    write(user, "d.md", head="## 07-03-2026_11-20\n")
    assert days(user) == {"a.md": "2026-03-05", "b.md": "2026-03-25", "c.md": "2026-03-05", "d.md": COPIED}
