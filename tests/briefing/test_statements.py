"""Plain markers, and the traps beside them."""

import pytest

from agent_memory.briefing.statements import statements
from agent_memory.sessions.prompts import has_subject


@pytest.mark.parametrize(
    ("text", "part"),
    [
        ("我们决定用 Redis，因为延迟低。", "decisions"),
        ("We decided to retry if the request times out.", "decisions"),
        ("We decided to use 微信 for login.", "decisions"),
        ("我们决定用 WeChat for login。", "decisions"),
        ("**Decision:** integer cents", "decisions"),
        ("## Key decisions\n1. Integer cents", "decisions"),
        ("We still need to rotate the key.", "pending"),
        ("待办：补充监控", "pending"),
        ("TODO: 补充 monitoring", "pending"),
        ("TODO: check if the backup works", "pending"),
        ("- [ ] Repair the hook", "pending"),
        ("It works. Next steps:\n\n- Repair the hook", "pending"),
        ("## Next steps\n- [ ] Repair the hook", "pending"),
        ("## Test plan\n- [ ] Open the page by hand", None),
        ("Never force-push to main.", "wishes"),
        ("Let's go with Postgres.", None),
        ("I'll do the rest tomorrow.", None),
        ("Don't change anything yet.", None),
        ("Never mind.", None),
        ("Next steps: none", None),
        ("Next: shall I deploy?", None),
        ("Next steps:\nThere are no more.\n- A list of something else", None),
        ("这个接口还没返回就超时了", None),
        ("We haven't decided on Redis yet.", None),
        ("If we go with Redis, we still need a backup.", None),
        ('The ticket says "It is late. We decided to leave. We still need to pack."', None),
        ("> TODO: theirs", None),
        ("```\nTODO: remove\n```", None),
    ],
)
def test_statements_and_traps(text, part):
    found = statements(text)
    counts = {name: len(getattr(found, name)) for name in ("decisions", "pending", "wishes") if getattr(found, name)}
    assert counts == ({part: 1} if part else {})


@pytest.mark.parametrize(
    "text", ["Repaint the shed", "/review", "迁移计费服务", "請求書の丸め処理を直して", "Rechnungsexport reparieren"]
)
def test_a_request_with_a_subject(text):
    assert has_subject(text)


@pytest.mark.parametrize("text", ["yes please", "do 8 and 9", "commit this and push", "続きをお願いします", "提交一下"])
def test_a_request_that_points_at_another(text):
    assert not has_subject(text)
