"""Summaries of the folders that people really keep."""

import re
from datetime import date

import pytest

from agent_memory.store import seal
from conftest import holders
from replay import OpenClaw

MESSY = """\
# 2026-03-02 (Monday)

## 🐛 09:12 Invoice bug
**Status:** Fixed
- **Root cause:** rounding per line, then again on the total
  - 63 invoices

| Month | Off by |
|---|---|
| March | 68 |

```python
# Not a heading
total = round(total)
```

### Follow-ups
- [x] Reissue the March invoices
- [ ] Tell the accountant

## Heartbeat 11:05
- Inbox: two newsletters
- CI is green today

## Notes
- 12:00 heartbeat: nothing new
- Fixed the heartbeat timeout on staging

**Next steps:**
1. Order new shelves

## 14:00 — 🚀 Cutover
Moved the queue to Postgres without downtime.

## Light Sleep
<!-- openclaw:dreaming:light:start -->
- Candidate: We decided to adopt quokkas
  - confidence: 0.62
<!-- openclaw:dreaming:light:end -->

## REM Sleep
<!-- openclaw:dreaming:rem:start -->
### Reflections
- Theme: quokkas kept surfacing in 31 memories
<!-- openclaw:dreaming:rem:end -->

## Evening
Wrote the investor update for the first quarter, which took far longer
than anyone had planned.
"""
STANDUPS = """\
# Standups

Always at nine sharp.

## 2026-03-03
- Shipped the zebra importer

## 2026-03-10
- Wrote the yak exporter
"""


def test_a_messy_log_reads_as_a_stand_up(user):
    user.write("2026-03-02.md", MESSY)
    assert user.summary_lines("2026-03-02") == [
        "# Daily Summary — 2026-03-02",
        "## Topics",
        "1. Invoice bug: Status: Fixed",
        "   - Root cause: rounding per line, then again on the total; 63 invoices",
        "   - Done: Reissue the March invoices",
        "   - Open: Tell the accountant",
        "2. Fixed the heartbeat timeout on staging",
        "3. Cutover: Moved the queue to Postgres without downtime.",
        "4. Wrote the investor update for the first quarter, which took far longer than anyone had planned.",
        "## Left open",
        "- Order new shelves",
    ]
    assert "Total sessions" not in user("summary", "2026-W10")


@pytest.mark.parametrize(
    "file",
    [
        "2026-03-02-ledger.md",
        "ledger-2026-03-02.md",
        "daily/2026-03-02.md",
        "2026-03-02/plan.md",
        "ledger_20260302.md",
        "2026-03-02-1647.md",
        "2 March 2026 (copy).md",
    ],
)
def test_a_dated_file_gets_a_summary_whatever_its_name(user, file):
    user.write(file, "Moved the ledger to Postgres.\n")
    user("build")
    text = (user.store / "summaries/daily/2026-03-02.md").read_text(encoding="utf-8")
    assert f"Moved the ledger to Postgres. ({file}:1)" in text and re.findall(seal.CITATION, text) == [file]


def test_what_has_no_day_of_its_own_or_was_dreamed_gets_none(user):
    for file in ("2026-03.md", "2026-W11.md", "ledger.md", "dreaming/light/2026-03-04.md"):
        user.write(file, "Moved the ledger to Postgres.\n")
    assert user.json("summary") == {"daily": [], "weekly": []}


def test_each_dated_section_is_its_own_day_and_a_hook_catches_up(user):
    user.write("standups.md", STANDUPS + f"\n## {date.today()}\n- Planned the walrus report\n")
    assert user.found("zebra")
    OpenClaw(user).say("Something else entirely")
    for day, item in (("2026-03-03", "Shipped the zebra importer"), ("2026-03-10", "Wrote the yak exporter")):
        assert user.summary_lines(day)[1:] == ["## Topics", f"1. {item}"]
    assert "yak" in (user.store / "summaries/daily/2026-03-10.md").read_text(encoding="utf-8")
    assert "walrus" in user("summary", "today") and "nine sharp" not in user("summary", "today")


def test_a_forgotten_line_of_a_section_leaves_that_days_summary(user):
    user.write("standups.md", STANDUPS)
    user("build")
    user("forget", "standups.md:6")
    assert not holders(user.store / "summaries", "zebra")
    user("forget", "standups.md:6", "--undo")
    assert holders(user.store / "summaries", "zebra")
    user("forget", "standups.md:6", "--purge")
    assert not holders(user.store / "summaries", "zebra")


def test_a_long_log_is_told_to_its_end(user):
    user.write("2026-03-02.md", "## Warehouse audit\n" + "".join(f"- Counted shelf number {n}\n" for n in range(300)))
    lines = user.summary_lines("2026-03-02")
    assert len(lines) < 10 and lines[-1] == "   - Counted shelf number 299"


def test_a_dumped_session_is_one_item_with_its_request(user):
    wrapper = 'Sender (untrusted metadata):\n```json\n{"name": "Mira"}\n```\n\n'
    talk = f"user: {wrapper}Compare the two queue libraries\nassistant: One is faster.\nuser: ok\nassistant: Fine.\n"
    user.write("2026-03-02-1647.md", f"# Session: 2026-03-02 16:47:09 UTC\n\n- **Source**: telegram\n\n{talk}")
    assert user.summary_lines("2026-03-02")[1:] == ["## Topics", "1. Compare the two queue libraries"]


def test_a_day_of_routine_checks_says_so(user):
    user.write("heartbeat/2026-03-02.md", "## Heartbeat 03:05\n- Errors: none\n\n## 04:05\nHEARTBEAT_OK\n")
    assert "nothing to report" in user.summary_lines("2026-03-02")[1]


def test_a_box_ticked_later_in_the_week_is_no_longer_open(user):
    user.write("2026-03-02.md", "- [ ] Renew the staging certificate\n- [ ] Order new shelves\n")
    user.write("2026-03-04.md", "- [x] Renew the staging certificate\n")
    done_and_open = ["## Done", "- Renew the staging certificate", "## Left open", "- Order new shelves"]
    assert user.summary_lines("2026-W10")[3:] == done_and_open
