"""Plain markers, and the traps beside them."""

import pytest

from agent_memory.language.extraction import statements


@pytest.mark.parametrize(
    ("text", "part"),
    [
        ("Let's go with Postgres.", "decisions"),
        ("我们决定用 Redis，因为延迟低。", "decisions"),
        ("We still need to rotate the key.", "pending"),
        ("待办：补充监控", "pending"),
        ("We decided to retry if the request times out.", "decisions"),
        ("我们决定用 Redis，可以减少延迟。", "decisions"),
        ("TODO: check if the backup works", "pending"),
        ("Switch to the main branch and pull", None),
        ("这个接口还没返回就超时了", None),
        ("- [ ] Repair the hook", "pending"),
        ("Never force-push to main.", "wishes"),
        ("Should we use Redis?", None),
        ("It takes a week, depending on the vendor.", None),
        ("We haven't decided on Redis yet.", None),
        ("If we go with Redis, we still need a backup.", None),
        ('The ticket says "We decided to leave. We still need a van."', None),
        ("```\n# TODO: remove\n```", None),
        ("Nothing is left to do.", None),
        ("我们要不要改用 Redis？", None),
    ],
)
def test_statements_and_traps(text, part):
    found = statements(text, by_user=True)
    assert [name for name in ("decisions", "pending", "wishes") if getattr(found, name)] == [part] * bool(part)
