"""The SQLite cache: files, their chunks of passages, and which passages hold each term.

FTS5 only lists the passages that hold a term, and Python scores them. So without FTS5, or without a place to write,
the same tables live in memory and terms are found by scanning.
Damage is a plain `sqlite3.DatabaseError`, whether SQLite finds it in a page or we find it in a row.
"""

from __future__ import annotations

import json
import sqlite3
from collections import Counter
from functools import lru_cache
from itertools import islice

from ..store.scope import Owner
from ..value import TYPE_CHECKING, value
from . import chunks
from .chunks import DAY_SHIFT, POSITION_BITS, TIER_BITS, Chunk
from .document import KINDS, WRITTEN_ROLES, Document, Turn
from .terms import EXTRA_TOKEN_CHARACTERS

if TYPE_CHECKING:
    from typing import Any, Iterable, Iterator, Sequence

    from .document import Passage


OUTDATED = "made by another release"
VERSION = 13  # Raise it whenever the tables, terms, passages, signs or masking change.

# A dropped file's chunks are swept out over time.
_TABLES = """
CREATE TABLE folders(path TEXT PRIMARY KEY, signature INT) WITHOUT ROWID;
CREATE TABLE files(n INTEGER PRIMARY KEY AUTOINCREMENT, folder TEXT, name TEXT, signature INT, modified INT,
    problem TEXT, role TEXT, agent TEXT, chat TEXT, shared INT, old_format INT, day INT, dated INT, id TEXT,
    title TEXT, priority TEXT, tags TEXT, supersedes TEXT, created TEXT, ground TEXT, garbled INT, corrected TEXT,
    veiled TEXT, altered INT, gone INT, session TEXT, host_id TEXT, scripted INT, UNIQUE(folder, name));
CREATE INDEX files_by_change ON files(modified);
CREATE INDEX files_by_day ON files(day);
CREATE INDEX entries ON files(id);
CREATE INDEX corrections ON files(n) WHERE supersedes != '';
CREATE INDEX garbled ON files(n) WHERE garbled;
CREATE INDEX veiled ON files(n) WHERE veiled != '';
CREATE INDEX problems ON files(n) WHERE problem != '';
CREATE INDEX sessions ON files(session) WHERE session != '';
CREATE TABLE chunks(id INTEGER PRIMARY KEY, file INT, at TEXT, turn_ground TEXT, touched TEXT, subject TEXT,
    terms TEXT, passages TEXT);
CREATE INDEX chunks_by_file ON chunks(file);
CREATE TABLE signs(chunk INTEGER PRIMARY KEY, file INT, at TEXT, packed TEXT);
CREATE INDEX signs_by_file ON signs(file);
CREATE TABLE dropped(file INTEGER PRIMARY KEY);
CREATE TABLE vocabulary(term TEXT PRIMARY KEY, passages INT, chunks INT) WITHOUT ROWID;
CREATE TABLE totals(files INT, chunks INT, passages INT, terms INT);
INSERT INTO totals VALUES(0, 0, 0, 0);
CREATE TABLE dated_sections(file INT, day INT, PRIMARY KEY(file, day)) WITHOUT ROWID;
CREATE TABLE changed_days(day INTEGER PRIMARY KEY);
CREATE TABLE links(source TEXT, target TEXT, reason TEXT);
CREATE TABLE links_version(version TEXT);
INSERT INTO links_version VALUES('')
"""
_POSTINGS = f"""CREATE VIRTUAL TABLE postings USING fts5(terms, content='', detail=none, columnsize=0,
    tokenize="ascii tokenchars '{EXTRA_TOKEN_CHARACTERS}'")"""
_COLUMNS = {  # Of a document, with the type of each.
    "folder": str, "name": str, "role": str, "agent": str, "chat": str, "shared": int, "old_format": int, "f.day": int,
    "dated": int, "f.id": str, "title": str, "priority": str, "tags": str, "supersedes": str, "created": str,
    "ground": str, "garbled": int, "corrected": str, "veiled": str, "altered": int, "gone": int,
    "session": str, "host_id": str, "scripted": int,
}  # fmt: skip
_DOCUMENT, _DOCUMENT_TYPES = ", ".join(_COLUMNS), tuple(_COLUMNS.values())
_PATH = "CASE folder WHEN '' THEN name ELSE folder || '/' || name END"
LAST_DAY = 3_652_059  # date.max, as an ordinal.
_MAX_PARAMETERS = 900  # Old SQLite takes 999.
_ROWS_PER_CHECK = 200
_CACHED_OWNERS = 100
_PASSAGE_OVERHEAD = 50  # Characters that a passage costs beside its terms.
ALL_DAYS = (0, 1 << 30)


@value
class Scanned:
    """A file as just read. One that could not be read has a problem and no chunks."""

    document: Document
    signature: int
    modified: int
    chunks: list[Chunk]
    problem: str = ""


def require(sound: bool) -> None:
    if not sound:
        raise sqlite3.DatabaseError("a row holds garbage")


def join_path(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def split_path(file: str) -> tuple[str, str]:
    folder, _, name = file.rpartition("/")
    return folder, name


_owner = lru_cache(maxsize=_CACHED_OWNERS)(Owner)  # A large store's files share a few.


def _document(row: Sequence[Any]) -> Document:
    folder, name, role, agent, chat, shared, old, day, dated, entry_id, title, priority, tags, supersedes, *rest = row
    file = join_path(folder, name)
    require(role in KINDS and 0 < day <= LAST_DAY and "\0" not in file)
    owner = _owner(agent, chat, bool(shared), bool(old))
    tag_list = tags.split(",") if tags else []
    head = file, role, owner, day, bool(dated), entry_id, title, priority, tag_list, supersedes.split()
    created, ground, garbled, corrected, veiled, altered, gone, session, host_id, scripted = rest
    hidden = veiled.split(), bool(altered), bool(gone)
    return Document(*head, created, ground, garbled, corrected, *hidden, session, host_id, bool(scripted), (), {})


def _marks(items: list[Any]) -> str:
    return ",".join("?" * len(items))


class Index:
    def __init__(self, path: str = "", patience: float = 0.0) -> None:
        """Opens the file, or with no path an index in memory."""
        self.path = path
        self.db = sqlite3.connect(path or ":memory:", timeout=patience, isolation_level=None)
        try:
            # A cache needs no fsync: damage is detected, and the index is made again.
            self.db.execute("PRAGMA synchronous=OFF")
            if not self._version():
                self._create()
            if self._version() != VERSION:
                raise sqlite3.DatabaseError(OUTDATED)
        except BaseException as error:
            self.db.close()
            require(not isinstance(error, UnicodeDecodeError))  # SQLite's complaint quotes a garbled schema.
            raise

    def _version(self) -> int:
        return int(self.db.execute("PRAGMA user_version").fetchone()[0])

    def _create(self) -> None:
        self.db.execute("PRAGMA journal_mode=WAL")  # Readers never wait for a writer.
        with self.transaction():
            if not self._version():
                for statement in _TABLES.split(";"):
                    self.db.execute(statement)
                if self.path:
                    self.db.execute(_POSTINGS)
                self.db.execute(f"PRAGMA user_version={VERSION}")

    def close(self) -> None:
        self.db.close()

    def is_sound(self) -> bool:
        """Whether it has our tables and SQLite can read them. This reads the whole file."""
        schema = {statement for (statement,) in self.db.execute("SELECT sql FROM sqlite_master")}
        if any(statement.strip() not in schema for statement in _TABLES.split(";") if "CREATE" in statement):
            return False
        self.postings("a", (0, 0))
        return bool(self.db.execute("PRAGMA quick_check").fetchone()[0] == "ok")

    def rows(self, query: str, parameters: Sequence[object], *types: type) -> Iterator[Any]:
        """SQLite lets any column hold anything, so garbage is caught here, before it can pass for a caller's bug."""
        cursor = self.db.execute(query, parameters)
        while rows := cursor.fetchmany(_ROWS_PER_CHECK):
            require(all(set(map(type, column)) == {kind} for column, kind in zip(zip(*rows), types)))
            yield from rows

    def compact(self) -> None:
        """Indexing newest first leaves pages half empty: this takes a third off the file."""
        if self.path:
            self.db.execute("INSERT INTO postings(postings) VALUES('optimize')")
            self.db.execute("VACUUM")

    def transaction(self) -> sqlite3.Connection:
        self.db.execute("BEGIN IMMEDIATE")
        return self.db

    def totals(self) -> tuple[int, int, int, int]:
        """Files, chunks, passages and terms."""
        found: list[tuple[int, int, int, int]] = list(self.rows("SELECT * FROM totals", (), int, int, int, int))
        require(len(found) == 1 and min(found[0]) >= 0)
        return found[0]

    def file_count(self) -> int:
        return self.totals()[0]

    def update(self, gone: list[str], scanned: list[Scanned], most_swept: int) -> None:
        """Drop and replace files. Call it, and the other writers, inside a transaction."""
        dropped = sum(map(self._drop, gone + [scan.document.file for scan in scanned]))
        self._sweep(most_swept)
        self._count({key: terms for scan in scanned for key, terms in self._insert(scan)}, 1)
        self.db.execute("UPDATE totals SET files=files+?", (len(scanned) - dropped,))

    def _drop(self, file: str) -> bool:
        row = self.db.execute("SELECT n FROM files WHERE folder=? AND name=?", split_path(file)).fetchone()
        if row:
            self.db.execute("INSERT OR IGNORE INTO dropped VALUES(?)", row)
            self.db.execute("DELETE FROM files WHERE n=?", row)
            self.db.execute("DELETE FROM dated_sections WHERE file=?", row)
            self.db.execute("DELETE FROM signs WHERE file=?", row)
        return bool(row)

    def _sweep(self, most: int) -> None:
        """Taking chunks out costs as much as putting them in, so it stops after about so many characters."""
        removed = {}
        for chunk_id, terms in self.rows("SELECT id, terms FROM chunks WHERE file IN dropped", (), int, str):
            if most <= 0:
                break
            removed[chunk_id] = terms
            most -= len(terms) + _PASSAGE_OVERHEAD * (terms.count("\n") + 1)
        else:
            self.db.execute("DELETE FROM dropped")
        self.db.executemany("DELETE FROM chunks WHERE id=?", [(chunk_id,) for chunk_id in removed])
        self._count(removed, -1)

    def needs_sweeping(self) -> bool:
        return bool(self.db.execute("SELECT 1 FROM dropped").fetchone())

    def _insert(self, scanned: Scanned) -> Iterator[tuple[int, str]]:
        """Gives the id and the terms of each of its chunks."""
        document = scanned.document
        owner = document.owner
        row = [
            None, *split_path(document.file), scanned.signature, scanned.modified, scanned.problem, document.role,
            owner.agent, owner.chat, owner.shared, owner.old_format, document.day, document.dated, document.id,
            document.title, document.priority, ",".join(document.tags), " ".join(document.supersedes), document.created,
            document.ground, document.garbled, document.corrected, " ".join(document.veiled), document.is_altered,
            document.is_gone, document.session, document.host_id, document.scripted,
        ]  # fmt: skip
        number = self.db.execute(f"INSERT INTO files VALUES({_marks(row)})", row).lastrowid
        if document.is_of_a_day:
            self.db.execute("INSERT OR IGNORE INTO changed_days VALUES(?)", (document.day,))
        for chunk in scanned.chunks:
            chunk_id, turn = self._next_id(chunk), chunk.turn or Turn()
            row = [chunk_id, number, turn.at, turn.ground, turn.files, chunk.subject, chunk.terms, chunk.passages]
            self.db.execute(f"INSERT INTO chunks VALUES({_marks(row)})", row)
            if chunk.signs:
                self.db.execute("INSERT INTO signs VALUES(?,?,?,?)", (chunk_id, number, turn.at, chunk.signs))
            if chunk.dated_by_heading:
                self.db.execute("INSERT OR IGNORE INTO dated_sections VALUES(?,?)", (number, chunk.day))
                self.db.execute("INSERT OR IGNORE INTO changed_days VALUES(?)", (chunk.day,))
            yield chunk_id, chunk.terms

    def _next_id(self, chunk: Chunk) -> int:
        day_start = chunk.day << DAY_SHIFT
        day_end = day_start + (1 << DAY_SHIFT) - 1
        query = "SELECT max(id) FROM chunks WHERE id BETWEEN ? AND ?"
        last: int = self.db.execute(query, (day_start, day_end)).fetchone()[0] or day_start
        day_and_serial = (last >> TIER_BITS) + 1
        return (day_and_serial << TIER_BITS) | chunk.tier

    def _count(self, changed: dict[int, str], sign: int) -> None:
        """Add chunks to the postings, vocabulary and totals, or with a negative sign take them out."""
        if not changed:
            return
        rows = [  # FTS5 is many times faster with keys in rising order.
            (chunk_id << POSITION_BITS | position, line)
            for chunk_id in sorted(changed)
            for position, line in enumerate(changed[chunk_id].split("\n"))
        ]
        if self.path:
            command = "NULL" if sign > 0 else "'delete'"
            self.db.executemany(f"INSERT INTO postings(postings, rowid, terms) VALUES({command}, ?, ?)", rows)
        counts = Counter(term for _, line in rows for term in set(line.split()))
        vocabulary = [(term,) for term in sorted(counts)]
        self.db.executemany("INSERT OR IGNORE INTO vocabulary VALUES(?, 0, 0)", vocabulary)
        spread = Counter(term for text in changed.values() for term in set(text.split()))
        changes = [(sign * counts[term], sign * spread[term], term) for (term,) in vocabulary]
        self.db.executemany("UPDATE vocabulary SET passages=passages+?, chunks=chunks+? WHERE term=?", changes)
        if sign < 0:
            self.db.executemany("DELETE FROM vocabulary WHERE term=? AND passages=0", vocabulary)
        term_count = sum(len(text.split()) for text in changed.values())
        sizes = (len(changed), len(rows), term_count)
        totals = "UPDATE totals SET chunks=chunks+?, passages=passages+?, terms=terms+?"
        self.db.execute(totals, [sign * size for size in sizes])

    def frequencies(self, terms: Iterable[str]) -> dict[str, tuple[int, int]]:
        """How many passages and how many chunks hold each term. Unknown terms are left out."""
        wanted = sorted(terms)
        found: dict[str, tuple[int, int]] = {}
        for start in range(0, len(wanted), _MAX_PARAMETERS):
            some = wanted[start : start + _MAX_PARAMETERS]
            found.update(self._vocabulary(f"term IN ({_marks(some)})", some))
        return found

    def terms_starting(self, prefix: str, most: int) -> dict[str, tuple[int, int]]:
        return self._vocabulary("term >= ? AND term < ? LIMIT ?", [prefix, prefix + "\U0010ffff", most])

    def _vocabulary(self, condition: str, parameters: list[Any]) -> dict[str, tuple[int, int]]:
        rows = list(self.rows(f"SELECT * FROM vocabulary WHERE {condition}", parameters, str, int, int))
        for term, passages, spread in rows:
            require(min(passages, spread) >= 0 and '"' not in term and "\0" not in term)
        return {term: (passages, spread) for term, passages, spread in rows}

    def postings(self, term: str, keys: tuple[int, int], most: int = -1, beside: Iterable[str] = ()) -> list[int]:
        """Keys of passages with the term, and one of `beside` if given. `most` keeps the newest."""
        if not self.path:
            first, last = keys
            return [key for key in self._scan(term) if first <= key <= last]
        others = " OR ".join(f'"{other}"' for other in beside)  # A term never holds a quote.
        match = f'"{term}" AND ({others})' if others else f'"{term}"'
        order = "ORDER BY rowid DESC" if most >= 0 else ""
        query = f"""SELECT group_concat(rowid) FROM (SELECT rowid FROM postings WHERE postings MATCH ?
            AND rowid BETWEEN ? AND ? {order} LIMIT ?)"""
        joined = self.db.execute(query, (match, *keys, most)).fetchone()[0] or ""
        found: list[int] = json.loads(f"[{joined}]")
        return found

    def _scan(self, term: str) -> Iterator[int]:
        for chunk_id, text in self.db.execute("SELECT id, terms FROM chunks WHERE instr(terms, ?)", (term,)):
            for position, line in enumerate(text.split("\n")):
                if f" {term} " in f" {line} ":
                    yield chunk_id << POSITION_BITS | position

    def chunks_on(self, first_day: int, last_day: int, most: int = -1, holding: str = "") -> list[int]:
        """Newest first. `holding` is text that their file must have."""
        query = """SELECT id FROM chunks WHERE id >= ? AND id < ?
            AND (? = '' OR file IN (SELECT file FROM chunks WHERE instr(passages, ?))) ORDER BY id DESC LIMIT ?"""
        rows = self.db.execute(query, (first_day << DAY_SHIFT, (last_day + 1) << DAY_SHIFT, holding, holding, most))
        return [chunk_id for (chunk_id,) in rows]

    def undated_after(self, day: int) -> set[int]:
        """The later chunks of files whose day is only that of their last change. Their text may be older."""
        if day >= LAST_DAY:  # As in every hook, which should not pay for a look at all files.
            return set()
        query = "SELECT id FROM chunks WHERE file IN (SELECT n FROM files WHERE day > ? AND NOT dated)"
        return {chunk_id for (chunk_id,) in self.rows(query, (day,), int) if chunks.day_of(chunk_id) > day}

    def newest_first(self, chunk_ids: Iterable[int]) -> list[int]:
        """Of very many, only the latest."""
        latest = sorted(chunk_ids)[-_MAX_PARAMETERS:]
        query = f"""SELECT c.id FROM chunks c JOIN files f ON f.n = c.file WHERE c.id IN ({_marks(latest)})
            ORDER BY c.id >> {DAY_SHIFT} DESC, max(at, created) DESC"""
        return [chunk_id for (chunk_id,) in self.rows(query, latest, int)]

    def load(self, chunk_ids: list[int]) -> dict[int, tuple[Document, str, str]]:
        """Each chunk's document, term lines and packed passages. Those of a dropped file are left out."""
        query = f"""SELECT {_DOCUMENT}, c.id, at, turn_ground, terms, passages
            FROM chunks c JOIN files f ON f.n = c.file WHERE c.id IN ({_marks(chunk_ids)})"""
        found = {}
        rows = self.rows(query, chunk_ids, *_DOCUMENT_TYPES, int, str, str, str, str)
        for *columns, chunk_id, at, ground, terms, passages in rows:
            document = _document(columns)
            document.created, document.ground = at or document.created, ground or document.ground
            found[chunk_id] = document, terms, passages
        require(len(found) == len(chunk_ids) or self.needs_sweeping())
        return found

    def turns_of(self, session: str) -> list[tuple[int, str, str]]:
        """The chunks of its logs in their order, each with the files that it touched and its subject."""
        query = """SELECT c.id, touched, subject FROM files f JOIN chunks c ON c.file = f.n
            WHERE session = ? AND session != '' AND role = 'session' ORDER BY folder, name, c.id"""
        return list(self.rows(query, (session,), int, str, str))

    def turns_after(self, at: str, chunk_ids: list[int]) -> list[tuple[int, str, str]]:
        """As `turns_of` gives them: those of the chunks whose turns began later, in any session."""
        query = f"SELECT id, touched, subject FROM chunks WHERE at > ? AND id IN ({_marks(chunk_ids)}) ORDER BY at"
        return list(self.rows(query, (at, *chunk_ids), int, str, str))

    def signs(self, agent: str, most: int) -> list[tuple[str, int, list[Any]]]:
        """The file, day and signs of that agent's latest turns that have any, oldest first."""
        query = f"""SELECT {_PATH}, day, packed FROM signs s JOIN files f ON f.n = s.file
            WHERE agent = ? AND role = 'session' ORDER BY day DESC, at DESC, chunk DESC LIMIT ?"""
        rows = list(self.rows(query, (agent, most), str, int, str))
        return [(file, day, chunks.unpack_signs(packed)) for file, day, packed in reversed(rows)]

    def chunks_in(self, sessions: list[str]) -> set[int]:
        query = f"""SELECT c.id FROM files f JOIN chunks c ON c.file = f.n
            WHERE session IN ({_marks(sessions)}) AND session != ''"""
        return {chunk_id for (chunk_id,) in self.rows(query, sessions, int)}

    def logs_named(self, prefix: str) -> Iterator[Document]:
        """Those whose session has a key or an id that starts so, in their order."""
        starts = "substr(session, 1, length(?1)) = ?1 OR substr(host_id, 1, length(?1)) = ?1"
        return self._documents(f"session != '' AND role = 'session' AND ({starts}) ORDER BY folder, name", (prefix,))

    def documents(self, days: tuple[int, int] = ALL_DAYS) -> Iterator[Document]:
        """Readable files, oldest first."""
        return self._documents("day BETWEEN ? AND ? AND problem = '' ORDER BY day, folder, name", days)

    def dated_sections(self, days: tuple[int, int]) -> list[tuple[int, Document]]:
        """Each day that a heading names, with the file of that heading."""
        query = f"""SELECT {_DOCUMENT}, s.day FROM dated_sections s
            JOIN files f ON f.n = s.file WHERE s.day BETWEEN ? AND ? ORDER BY s.day, folder, name"""
        return [(day, _document(columns)) for *columns, day in self.rows(query, days, *_DOCUMENT_TYPES, int)]

    def documents_among(self, files: set[str], by_time: bool) -> Iterator[tuple[int, Document]]:
        """The readable ones, each after its day, newest first. Notes go before what was captured or derived.

        `by_time` mixes them, and counts the days of their sections too.
        """
        last = "max(day, ifnull((SELECT max(day) FROM dated_sections WHERE file = n), 0))" if by_time else "day"
        order = f"role IN {WRITTEN_ROLES} DESC, " * (not by_time) + "latest DESC, folder DESC, name DESC"
        self.db.create_function("among", 1, files.__contains__)  # For more names than a statement can hold.
        query = f"""SELECT {_DOCUMENT}, {last} AS latest FROM files f
            WHERE NOT gone AND among({_PATH}) AND problem = '' ORDER BY {order}"""
        return (
            (row[-1], _document(row[:-1])) for row in (self.rows(query, (), *_DOCUMENT_TYPES, int) if files else ())
        )

    def corrections(self) -> Iterator[Document]:
        return self._documents("supersedes != ''", ())

    def entries_with_id(self, prefix: str) -> Iterator[Document]:
        return self._documents("id >= ? AND id < ? AND id > ''", (prefix, prefix + "~"))

    def document(self, file: str, even_gone: bool = False) -> Document | None:
        return next(self._documents("folder=? AND name=? AND problem=''", split_path(file), even_gone), None)

    def veiled(self) -> list[Document]:
        """The files that a tombstone concerns, forgotten entries too."""
        return list(self._documents("veiled != ''", (), even_gone=True))

    def every(self) -> Iterator[Document]:
        return self._documents("1", (), even_gone=True)

    def mentioning(self, text: str) -> Iterator[Document]:
        """Files whose packed passages hold the text, by a scan of them all."""
        return self._documents("n IN (SELECT file FROM chunks WHERE instr(passages, ?))", (text,))

    def mentioning_any(self, cues: Sequence[str]) -> Iterator[Document]:
        """As `mentioning`, but case-blind and newest first. In a cue, _ stands for any character."""
        holds = " OR ".join(["passages LIKE ?"] * len(cues))
        condition = f"n IN (SELECT file FROM chunks WHERE {holds}) ORDER BY day DESC, created DESC, name DESC"
        return self._documents(condition, tuple(f"%{cue}%" for cue in cues))

    def latest_entries(self, most: int) -> Iterator[Document]:
        return self._documents("role = 'entry' ORDER BY day DESC LIMIT ?", (most,))

    def _documents(self, condition: str, parameters: tuple[object, ...], even_gone: bool = False) -> Iterator[Document]:
        query = f"SELECT {_DOCUMENT} FROM files f WHERE {'' if even_gone else 'NOT gone AND '}{condition}"
        return map(_document, self.rows(query, parameters, *_DOCUMENT_TYPES))

    def passages(self, file: str) -> list[Passage]:
        found = (each for (stored,) in self._chunks_of(file, "passages", str) for each in chunks.unpack(stored))
        return sorted(found, key=lambda each: each.line)

    def passages_on(self, file: str, day: int, most_chunks: int) -> list[Passage]:
        """Those under a heading with that date; on the file's own day, also those under none."""
        query = """SELECT passages FROM chunks WHERE file = (SELECT n FROM files WHERE folder=? AND name=?)
            AND id >= ? AND id < ? ORDER BY id LIMIT ?"""
        rows = self.rows(query, (*split_path(file), day << DAY_SHIFT, (day + 1) << DAY_SHIFT, most_chunks), str)
        return sorted((each for (stored,) in rows for each in chunks.unpack(stored)), key=lambda each: each.line)

    def opening(self, file: str, most: int) -> list[Passage]:
        """The passages of the first chunks that were stored."""
        stored = islice(self._chunks_of(file, "passages", str), most)
        return [passage for (packed,) in stored for passage in chunks.unpack(packed)]

    def terms(self, file: str) -> list[str]:
        return [term for (text,) in self._chunks_of(file, "terms", str) for term in text.split()]

    def chunks_of(self, file: str) -> list[int]:
        return [chunk_id for (chunk_id,) in self._chunks_of(file, "id", int)]

    def tier(self, file: str) -> int:
        return max(map(chunks.tier_of, self.chunks_of(file)), default=chunks.WRITTEN)

    def _chunks_of(self, file: str, columns: str, *types: type) -> Iterator[Any]:
        query = f"SELECT {columns} FROM chunks WHERE file = (SELECT n FROM files WHERE folder=? AND name=?)"
        return self.rows(query, split_path(file), *types)

    def changed_days(self) -> list[int]:
        """Days whose summary may be out of date, newest first. So one query tells a hook whether there is any."""
        days = [day for (day,) in self.rows("SELECT day FROM changed_days ORDER BY day DESC", (), int)]
        require(all(0 < day <= LAST_DAY for day in days))
        return days

    def unsettle_days(self, days: set[int]) -> None:
        with self.transaction():
            self.db.executemany("INSERT OR IGNORE INTO changed_days VALUES(?)", [(day,) for day in days])

    def settle_day(self, day: int) -> None:
        self.db.execute("DELETE FROM changed_days WHERE day=?", (day,))

    def links(self, version: str) -> Iterator[tuple[str, str, str]] | None:
        """None if they were made for other entries."""
        if self.db.execute("SELECT 1 FROM links_version WHERE version=?", (version,)).fetchone():
            return self.rows("SELECT * FROM links", (), str, str, str)
        return None

    def replace_links(self, version: str, links: Iterable[tuple[str, str, str]]) -> None:
        # Gathered apart first, so that other processes wait only for the copy.
        self.db.execute("CREATE TEMP TABLE IF NOT EXISTS gathered AS SELECT * FROM links WHERE 0")
        self.db.execute("BEGIN")
        with self.db:
            self.db.execute("DELETE FROM gathered")
            self.db.executemany("INSERT INTO gathered VALUES(?,?,?)", links)
        with self.transaction():
            self.db.execute("DELETE FROM links")
            self.db.execute("INSERT INTO links SELECT * FROM gathered")
            self.db.execute("UPDATE links_version SET version=?", (version,))

    def garbled(self) -> list[str]:
        return [document.file for document in self._documents("garbled", ())]

    def problems(self) -> dict[str, str]:
        rows = self.rows("SELECT folder, name, problem FROM files WHERE problem != ''", (), str, str, str)
        return {join_path(folder, name): problem for folder, name, problem in rows}
