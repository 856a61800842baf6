"""Sessions in the hosts' own history, as they lie on disk before any hook has run."""

import json
import re
import sqlite3
import uuid
from contextlib import closing
from datetime import datetime, timedelta

import replay

MARCH = "2026-03-02T09:15:00"


class OnDisk:
    """Mixed into a host of `replay`. Every row gets a time, a second after the one before."""

    def __init__(self, user, cwd=None, at=MARCH, hooked=False, **about):
        self.user, self.cwd, self.id = user, cwd or user.workspace, uuid.uuid4().hex
        self.clock, self.about = datetime.fromisoformat(at), about
        self.transcript = self.path()
        self.transcript.parent.mkdir(parents=True, exist_ok=True)
        self.append(*self.head())
        if hooked:
            self.send("SessionStart", source="startup")

    def head(self):
        return []

    def append(self, *rows):
        for row in rows:
            self.clock += timedelta(seconds=1)
            row.setdefault("timestamp", f"{self.clock.isoformat()}.000Z")
        super().append(*rows)

    def said(self, prompt, reply="Understood.", calls=(), at=None):
        self.clock = datetime.fromisoformat(at) if at else self.clock
        self.write(prompt, reply, calls)
        return self


class ClaudeCode(OnDisk, replay.ClaudeCode):
    def path(self):
        return self.user.home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(self.cwd)) / f"{self.id}.jsonl"

    def row(self, role, content, **fields):
        return super().row(role, content, cwd=str(self.cwd), sessionId=self.id, **self.about, **fields)


class Codex(OnDisk, replay.Codex):
    def path(self):
        return self.user.home / f".codex/sessions/{self.clock:%Y/%m/%d}/rollout-{self.id}.jsonl"

    def head(self):
        return [{"type": "session_meta", "payload": {"id": self.id, "cwd": str(self.cwd), **self.about}}]


class Gemini(OnDisk, replay.Gemini):
    def path(self):
        own = self.user.home / ".gemini/tmp" / self.cwd.name
        own.mkdir(parents=True, exist_ok=True)
        (own / ".project_root").write_text(str(self.cwd))
        return own / f"chats/session-{self.id}.jsonl"

    def head(self):
        return [{"sessionId": self.id, "projectHash": "0", "startTime": f"{self.clock.isoformat()}Z", **self.about}]


CODING = (ClaudeCode, Codex, Gemini)


def openclaw_events(user, exchanges):
    events = [{"type": "session", "id": "window", "timestamp": f"{MARCH}Z", "cwd": str(user.workspace)}]
    for exchange in exchanges:
        for role, text in zip(("user", "assistant"), exchange):
            time = f"{MARCH[:-2]}{len(events):02d}Z"
            events.append({"type": "message", "timestamp": time, "message": {"role": role, "content": text}})
    return events


def openclaw_session(user, key, *exchanges, compressed=()):
    """`compressed` maps the number of an event to its bytes. Returns the database."""
    path = user.home / f".openclaw/agents/{key.split(':')[1]}/agent/openclaw-agent.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    window = uuid.uuid4().hex
    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            """PRAGMA journal_mode=WAL;
            CREATE TABLE IF NOT EXISTS session_windows(session_id, session_key);
            CREATE TABLE IF NOT EXISTS transcript_events(session_id, seq, event_json, created_at, event_zstd);
            CREATE TABLE IF NOT EXISTS session_transcript_archives(
                session_id, session_key, reason, encoding, archive_blob)"""
        )
        database.execute("INSERT INTO session_windows VALUES(?, ?)", (window, key))
        for number, event in enumerate(openclaw_events(user, exchanges)):
            text, blob = (None, compressed[number]) if number in compressed else (json.dumps(event), None)
            database.execute("INSERT INTO transcript_events VALUES(?, ?, ?, 0, ?)", (window, number, text, blob))
        database.commit()
    return path
