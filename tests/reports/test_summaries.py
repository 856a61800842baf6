import re

from replay import COMMIT, EDIT, OpenClaw


def summary_file(user, name):
    return user.store / f"summaries/{'weekly' if 'W' in name else 'daily'}/{name}.md"


def test_a_summary_has_the_classic_counts_and_cites_every_line(user):
    user.env["MEMORY_NOW"] = "2026-03-02T09:00"
    host = OpenClaw(user)
    host.say("Fix invoice rounding", "We decided to store cents. TODO: backfill March.", [EDIT, COMMIT])
    host.say("Repaint the shed", "Painted.")
    user.save("Renew the certificate", "Valid until June.")
    user("note", "Staging moved to port 8443")
    user("summarize.py")
    text = summary_file(user, "2026-03-02").read_text()
    assert text.startswith("# Daily Summary — 2026-03-02\n\n**Sessions:** 2\n**Messages:** 2 user / 2 assistant\n")
    sections = dict(part.split("\n", 1) for part in text.split("\n## ")[1:])
    assert "1. Fix invoice rounding" in sections["Topics"] and "store cents" in sections["Decided"]
    assert all(done in sections["Done"] for done in ("4be81fa", "src/pay.py", "Valid until June", "port 8443"))
    assert "backfill March" in sections["Left open"]
    for line in re.findall(r"(?m)^(?:- |\d+\. ).*", text):
        file, number = re.search(r"\((\S+):(\d+)\)$", line).groups()
        around = (user.store / file).read_text().split("\n")[int(number) - 3 : int(number)]  # An entry's title too.
        assert line.rpartition(" (")[0].split()[-1] in "".join(around)


def test_a_weekday_user_gets_fridays_summary_and_the_weeks_on_monday(user):
    host = OpenClaw(user)
    for day in (2, 3, 4, 5, 6, 9):
        host.say(f"Audit warehouse number {day}", now=f"2026-03-0{day}T10:00")
    assert "warehouse number 6" in summary_file(user, "2026-03-06").read_text()
    week = summary_file(user, "2026-W10").read_text()
    assert "> 2026-03-02 to 2026-03-08\n\n**Active days:** 5/7\n**Total sessions:** 5\n" in week


def test_a_late_note_refreshes_its_day_and_closes_an_open_item(user):
    user("note", "TODO: renew the staging certificate", now="2026-03-02")
    user("build")
    assert "## Left open" in summary_file(user, "2026-W10").read_text()
    user("note", "Renewed the staging certificate", now="2026-03-03")
    OpenClaw(user).say("Something else entirely")
    assert "Renewed" in summary_file(user, "2026-03-03").read_text()
    assert "## Left open" not in summary_file(user, "2026-W10").read_text()


def test_a_summary_outlives_its_source_and_a_persons_edit_is_kept(user):
    saved = user.save("Audit the warehouse", now="2026-03-02")
    user("note", "Ordered shelves", now="2026-03-10")
    user("build")
    (user.store / saved["file"]).unlink()
    edited = summary_file(user, "2026-03-10")
    edited.write_text(edited.read_text() + "My own remark\n")
    user("build")
    assert "Audit the warehouse" in summary_file(user, "2026-03-02").read_text()
    assert "My own remark" in edited.with_suffix(".md.bak").read_text()


def test_summaries_can_be_turned_off(user):
    user("settings", "summaryEnabled", "false")
    OpenClaw(user).say("Audit the warehouse", now="2026-03-02")
    OpenClaw(user).say("Audit the shop")
    user("build")
    assert not (user.store / "summaries").exists()


def test_similar_and_unicode_tags_stay_apart(user):
    user("note", "#api and #数据库", now="2026-03-02")
    user("note", "#api-v2 and #API", now="2026-03-04")
    user("build")
    assert {each["tag"]: (each["days"], each["latest"]) for each in user.json("tags")} == {
        "api": (2, "2026-03-04"),
        "api-v2": (1, "2026-03-04"),
        "数据库": (1, "2026-03-02"),
    }
    assert (user.store / "tags.md").read_text().startswith("# Tag Index\n\n## #api\n- 2026-03-04\n- 2026-03-02\n")


def test_a_talkative_monday_does_not_crowd_out_friday(user):
    runs = (f"### 09:{n:02d}\n- **Topic:** Monday step {n}\n- **Messages:** 1 user / 1 assistant\n" for n in range(30))
    user.write("sessions/2026-03-02.md", "".join(runs))
    OpenClaw(user).say("Audit the warehouse", now="2026-03-06")
    text = user("summary", "2026-W10")
    assert "20. Audit the warehouse" in text and "11 more" in text
