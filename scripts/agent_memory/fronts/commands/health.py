"""The doctor's report."""

from __future__ import annotations

from ...store.memory import Memory
from ...upkeep import doctor as checks
from ...upkeep.findings import LEVELS
from ..arguments import Arguments
from ..install import canary
from ..running import Reply


def doctor(memory: Memory, given: Arguments) -> Reply:
    fixed = checks.fix(memory) if given.has("fix") else []
    findings = checks.examine(memory) + canary.examine()
    code = max(LEVELS[each.level] for each in findings)
    status = ("OK", "WARNING", "CRITICAL")[code]
    lines = [f"[FIXED] {each}" for each in fixed]
    lines += [
        f"[{each.level}] {each.message}" + (f". Remedy: {each.remedy}" if each.remedy else "") for each in findings
    ]
    data = {"status": status, "store": memory.store.root, "findings": [vars(each) for each in findings], "fixed": fixed}
    return Reply(data, "\n".join([*lines, f"Overall status: {status}"]), code=code)
