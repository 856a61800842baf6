"""Loads our modules from one file of bytecode, which takes a quarter less time than Python's own way.

The file lies beside Python's own. It starts with a table, so that only the modules in use are read. It is a cache, and
mends itself.
"""

from __future__ import annotations

import marshal
import os
import sys
from _frozen_importlib import ModuleSpec  # Those of `importlib`, which is slow to load.
from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader, cache_from_source
from io import BytesIO

from .value import TYPE_CHECKING

if TYPE_CHECKING:
    from types import ModuleType
    from typing import BinaryIO, Sequence

_PATH = cache_from_source(os.path.join(os.path.dirname(__file__), "all.py"))
_DAMAGE = (OSError, EOFError, ValueError, TypeError)


class Loader:
    def __init__(self) -> None:
        self._table: dict[str, tuple[object, int, int]] = {}  # Each source's time and size, and its code's place.
        self._file: BinaryIO = BytesIO()
        self._saves = not sys.dont_write_bytecode
        try:
            self._file = open(_PATH, "rb")
            if self._file.read(len(MAGIC_NUMBER)) == MAGIC_NUMBER:
                self._table = dict(marshal.loads(marshal.load(self._file)))
        except _DAMAGE:
            pass
        self._start = self._file.tell()

    def find_spec(self, name: str, folders: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not (folders and name.startswith(f"{__package__}.")):
            return None
        start = folders[0] + os.sep + name.rpartition(".")[2]
        for path, subfolders in ((f"{start}.py", None), (f"{start}{os.sep}__init__.py", [start])):
            try:
                info = os.stat(path)
            except OSError:
                continue
            spec = ModuleSpec(name, self, origin=path, loader_state=(info.st_mtime_ns, info.st_size))  # type: ignore[arg-type]
            spec.submodule_search_locations = subfolders
            return spec
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        spec = vars(module)["__spec__"]
        module.__file__ = spec.origin
        version, at, size = self._table.get(spec.name, (None, 0, 0))
        try:
            code = marshal.loads(self._read(at, size) if version == spec.loader_state else b"")
        except _DAMAGE:
            usual = SourceFileLoader(spec.name, spec.origin)
            code = usual.get_code(spec.name)
            if self._saves:
                usual.set_data(_PATH, self._with(spec.name, spec.loader_state, marshal.dumps(code)), _mode=0o644)
                self._saves = os.access(os.path.dirname(_PATH), os.W_OK)
        exec(code, vars(module))

    def _read(self, at: int, size: int) -> bytes:
        """A forked process shares the file's position, so that is used only where there is no fork or no file."""
        if sys.platform == "win32" or isinstance(self._file, BytesIO):
            self._file.seek(self._start + at)
            return self._file.read(size)
        return os.pread(self._file.fileno(), size, self._start + at)

    def _with(self, name: str, version: object, code: bytes) -> bytes:
        """Takes in one module's new code, and returns the whole file."""
        modules = {other: (then, self._read(at, size)) for other, (then, at, size) in self._table.items()}
        modules[name] = version, code
        self._file.close()
        self._file, self._start = BytesIO(), 0
        for other, (then, data) in modules.items():
            self._table[other] = then, self._file.tell(), self._file.write(data)
        return MAGIC_NUMBER + marshal.dumps(marshal.dumps(self._table)) + self._file.getvalue()
