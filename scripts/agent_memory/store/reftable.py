"""Looking up one ref in git's reftable format."""

from __future__ import annotations

import os

from ..value import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import BinaryIO, Iterator


_HEADER_BYTES = {1: 24, 2: 28}  # By version. The second ends in the name of its hash.
_SHA1_BYTES, _SHA256_BYTES = 20, 32
_BLOCK_HEAD_BYTES = 4
_RESTART_BYTES = 3
_SYMBOLIC = 3  # The other kinds of record hold as many hashes as their number; a deletion has none.


def read(git_dir: str, ref: str) -> str:
    """What a loose ref's file would hold. Empty if there is no such ref, or git is replacing the tables."""
    folder = os.path.join(git_dir, "reftable")
    try:
        with open(os.path.join(folder, "tables.list"), encoding="utf-8") as listing:
            oldest_first = listing.read().split()
        for name in reversed(oldest_first):
            with open(os.path.join(folder, name), "rb") as table:
                found = _look_up(table, ref.encode("utf-8", "replace"))
            if found is not None:
                return found
    except (OSError, LookupError, ValueError):
        return ""
    return ""


def _look_up(table: BinaryIO, ref: bytes) -> str | None:
    header = table.read(max(_HEADER_BYTES.values()))
    hash_bytes = _SHA256_BYTES if header.endswith(b"s256") else _SHA1_BYTES
    holder = b""
    for block in _blocks(table, _HEADER_BYTES[header[4]], int.from_bytes(header[5:8], "big")):
        first, _ = next(_records(block, hash_bytes), (b"", ""))
        if first > ref:
            break
        holder = block
    return dict(_records(holder, hash_bytes)).get(ref)


def _blocks(table: BinaryIO, header_bytes: int, padded_bytes: int) -> Iterator[bytes]:
    """The records of each block of refs, in order. The first block's length includes the file's header."""
    start = 0
    table.seek(header_bytes)
    while (head := table.read(_BLOCK_HEAD_BYTES)).startswith(b"r"):
        end = start + int.from_bytes(head[1:], "big")
        if end <= table.tell():
            return
        body = table.read(end - table.tell())
        restarts = int.from_bytes(body[-2:], "big")
        yield body[: -2 - restarts * _RESTART_BYTES]
        start = max(end, start + padded_bytes) if table.read(1) == b"\0" else end
        table.seek(start)


def _records(block: bytes, hash_bytes: int) -> Iterator[tuple[bytes, str]]:
    at, name = 0, b""
    while at < len(block):
        shared, at = _number(block, at)
        packed, at = _number(block, at)
        length, kind = divmod(packed, 8)
        name = name[:shared] + block[at : at + length]
        _, at = _number(block, at + length)
        if kind == _SYMBOLIC:
            length, at = _number(block, at)
            yield name, "ref: " + block[at : at + length].decode("utf-8", "replace")
        else:
            length = kind * hash_bytes
            yield name, block[at : at + min(length, hash_bytes)].hex()
        at += length


def _number(block: bytes, at: int) -> tuple[int, int]:
    """Git's variable-length integer, and the position after it."""
    number = block[at] & 0x7F
    while block[at] & 0x80:
        at += 1
        number = (number + 1) << 7 | block[at] & 0x7F
    return number, at + 1
