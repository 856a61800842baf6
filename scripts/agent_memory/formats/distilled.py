"""How far each daily log has been distilled. Logs only grow, so a line count says it."""

from __future__ import annotations

from ..store import files, jsonfile
from ..store.layout import Store
from ..store.scope import Scope
from ..text import clock

FILE = "distilled.jsonl"


def lines_done(store: Store, scope: Scope) -> dict[str, int]:
    done: dict[str, int] = {}
    for record in jsonfile.read_records(store.path(FILE)):
        file = jsonfile.text_at(record, "file")
        lines = record.get("lines")
        if record.get("agent_id") == scope.agent and isinstance(lines, int):
            done[file] = max(lines, done.get(file, 0))
    return done


def _offer_path(store: Store, scope: Scope) -> str:
    return store.local(f"distill-{scope.agent}.json")


def offer(store: Store, scope: Scope, through: dict[str, int]) -> None:
    files.write(_offer_path(store, scope), jsonfile.render(through))


def offered(store: Store, scope: Scope) -> dict[str, int]:
    return jsonfile.read_object(_offer_path(store, scope))


def mark(store: Store, scope: Scope, through: dict[str, int]) -> None:
    records = [
        {"file": file, "lines": lines, "agent_id": scope.agent, "at": clock.stamp()} for file, lines in through.items()
    ]
    jsonfile.append_records(store.path(FILE), records)
    files.remove(_offer_path(store, scope))
