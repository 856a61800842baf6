"""A captured to-do that nothing touches leaves `pending`."""

import re
import shlex

from replay import EDIT, ClaudeCode, todos

THEN, DAY_29, DAY_30 = (f"2026-03-{day}T09:00:00" for day in ("01", "30", "31"))
SET_BY_HAND = ["Call the bank", "TODO: renew the domain", "TODO: warn the accountants", "Wire the refunds"]
CAPTURED = ["Drop the legacy schema", "TODO: backfill March."]


def listed(user, *flags, now):
    return sorted(item["text"] for item in user.json("pending", *flags, now=now))


def test_after_30_days_only_what_a_person_or_a_checkpoint_set_stays(user):
    user.env["MEMORY_NOW"] = THEN
    host = ClaudeCode(user)
    host.say(
        "Move the ledger\nTODO: renew the domain", "TODO: backfill March.", [todos(Drop_the_legacy_schema="pending")]
    )
    user("checkpoint", "--next", "Wire the refunds")
    user.save("Fix rounding", "TODO: warn the accountants")
    user.write("2026-03-01.md", "- [ ] Call the bank\n")
    assert listed(user, now=DAY_29) == sorted(SET_BY_HAND + CAPTURED)
    assert "Left out" not in user("pending", now=DAY_29)
    assert listed(user, now=DAY_30) == SET_BY_HAND
    for told in (
        user("pending", now=DAY_30),
        user.run("pending", "--json", now=DAY_30).stderr,
        user("before-task", "what is still open?", now=DAY_30),
    ):
        command = shlex.split(re.search(r"Left out: 2 captured to-do\(s\).*`(.*)`", told)[1])
        assert listed(user, *command[1:], now=DAY_30) == sorted(SET_BY_HAND + CAPTURED)


def test_in_a_long_session_it_is_the_to_do_that_must_be_touched(user):
    host = ClaudeCode(user)
    open_list = todos(Drop_the_legacy_schema="pending")
    host.say("Move the ledger to Postgres", "Begun.", [open_list], now=THEN)
    host.say("Paint the flamingo banner", "It is painted.", [EDIT], now="2026-04-05T09:00:00")
    assert user("pending", now="2026-04-06T09:00:00").startswith("(Left out: 1 captured")
    host.say("Go back to the ledger move", "Looking.", [open_list], now="2026-04-07T09:00:00")
    assert listed(user, now="2026-04-08T09:00:00") == ["Drop the legacy schema"]


def test_a_later_mention_touches_it(user):
    ClaudeCode(user).say("Move the ledger", "TODO: backfill the March invoices.", now=THEN)
    ClaudeCode(user).say("How far is it?", "The backfill of the March invoices is half way.", now="2026-03-20T09:00:00")
    assert listed(user, now="2026-04-18T09:00:00") == ["TODO: backfill the March invoices."]
    assert listed(user, now="2026-04-19T09:00:00") == []
