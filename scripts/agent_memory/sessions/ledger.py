"""What this machine has dealt with, for good: each turn, captured or not, and where each save came from. No text."""

from __future__ import annotations

import re

from .. import clock
from ..store import files
from ..store.layout import Store, make_untracked_folder
from ..store.ownership import user_folder
from ..text import digest

FOLDER = "ledger"
_TURN, _SAVED = "turn", "saved"
_SEARCHES = 50
_LEFT_OUT = "left-out.log"  # In ~/.agent-memory.


def add_turns(store: Store, marks: list[list[str]]) -> None:
    _append(store, [[_TURN, *of_one] for of_one in marks])


def leave_out(marks: list[str]) -> None:
    """For turns and sessions that the user chose not to keep. It lies outside every store, since a session whose
    worktree is gone may be imported into any.
    """
    present = _left_out() if marks else b""
    if new := [mark for mark in dict.fromkeys(marks) if mark.encode() not in present]:
        files.append(user_folder(_LEFT_OUT), " ".join(new).encode() + b"\n")


def mark_of_session(host: str, name: str) -> str:
    return digest(host, name, length=16)


def is_left_out(mark: str) -> bool:
    return mark.encode() in _left_out()


def _left_out() -> bytes:
    return _read(user_folder(_LEFT_OUT))


def add_saved(store: Store, ids: list[str], at: str, session: str) -> None:
    """`session` is the key of the one that was in mid-turn, if any was."""
    _append(store, [[_SAVED, saved, at, session] for saved in ids])


def drop_saved(store: Store, ids: set[str]) -> None:
    """A passage's id is a hash of its words. It is overwritten where it stands, since others append without a lock."""
    for path in (store.path(f"{FOLDER}/{name}") for name in files.names_in(store.path(FOLDER))):
        for record in re.finditer(rf"(?m)^{_SAVED} (\w+) ".encode(), _read(path)):
            if record[1].decode() in ids:
                files.make_way(path)
                with open(path, "r+b") as file:
                    file.seek(record.start())
                    file.write(b"-" * len(record[0]))


def _append(store: Store, records: list[list[str]]) -> None:
    """One short append needs no lock, and costs the same however long the file is."""
    if not records:
        return
    store.writing()  # Sets the store up.
    path = store.path(f"{FOLDER}/{clock.today():%Y-%m}.{store.machine()}.log")
    lines = "".join(" ".join(record) + "\n" for record in records)
    make_untracked_folder(store.path(FOLDER))  # Git would refuse to change branch over a file that always changes.
    files.append(path, lines.encode())


def _contents(store: Store) -> bytes:
    return b"\n".join(_read(store.path(f"{FOLDER}/{name}")) for name in files.names_in(store.path(FOLDER)))


def _read(path: str) -> bytes:
    try:
        with files.reading(path) as file:
            return file.read()
    except (FileNotFoundError, IsADirectoryError):
        return b""


def _dealt_with(store: Store) -> bytes:
    """Also in a store that came with git, which version 1 wrote to. Its logs are searched where they are."""
    stores = {store, *(source.store for source in store.sources() if source.store)}
    return b"\n".join([*map(_contents, stores), _left_out()])


class Known:
    """The marks that turns have left. They are read when they are first asked for."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._contents: bytes | None = None
        self._marks: set[str] = set()
        self._asked = 0

    def __contains__(self, mark: str) -> bool:
        if self._contents is None:
            self._contents = _dealt_with(self._store)
        self._asked += 1
        if self._asked == _SEARCHES:  # From here on, a set is quicker.
            self._marks.update(self._contents.decode("utf-8", "replace").split())
            self._contents = b""
        return mark in self._marks or mark.encode() in self._contents

    def add(self, marks: list[str]) -> None:
        self._marks.update(marks)


def when_saved(store: Store, ids: set[str]) -> dict[str, str]:
    """Of those that were saved here. For a few ids, this is quicker than `saved`."""
    contents = _contents(store) if ids else b""
    places = {saved: contents.rfind(f"{_SAVED} {saved} ".encode()) for saved in ids}
    records = {saved: contents[at : contents.find(b"\n", at)].split() for saved, at in places.items() if at >= 0}
    return {saved: record[2].decode("ascii", "replace") for saved, record in records.items() if len(record) > 2}


def saved(store: Store) -> dict[str, tuple[str, str]]:
    """When and from which session each id was last saved."""
    lines = _contents(store).decode("utf-8", "replace").split("\n")
    records = (line.split(" ") for line in lines if line.startswith(_SAVED))
    return {record[1]: (record[2], record[3]) for record in records if len(record) == 4}
