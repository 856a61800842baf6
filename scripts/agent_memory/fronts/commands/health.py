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
    code = max(LEVELS[finding.level] for finding in findings)
    status = ("OK", "WARNING", "CRITICAL")[code]
    lines = [f"[FIXED] {repair}" for repair in fixed]
    for finding in findings:
        remedy = f". Remedy: {finding.remedy}" if finding.remedy else ""
        lines.append(f"[{finding.level}] {finding.message}{remedy}")
    data = {"status": status, "store": memory.store.root, "findings": list(map(vars, findings)), "fixed": fixed}
    return Reply(data, "\n".join([*lines, f"Overall status: {status}"]), code=code)
