"""Loads our modules for the calls that every prompt waits for. Python's own way is a fifth of their time.

Their bytecode lies in one file beside Python's own, so a module costs one `stat`. It is a cache, and mends itself.
"""

from __future__ import annotations

import marshal
import os
import sys
from _frozen_importlib import ModuleSpec  # Those of `importlib`, which is slow to load.
from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader, cache_from_source

from .value import TYPE_CHECKING

if TYPE_CHECKING:
    from types import ModuleType
    from typing import Sequence


class Loader:
    def __init__(self, name: str) -> None:
        self._path = cache_from_source(os.path.join(os.path.dirname(__file__), f"all-{name}.py"))
        self._saves = not sys.dont_write_bytecode
        self._modules: dict[str, tuple[tuple[int, int], bytes]] = {}  # By path: its time and size, and its code.
        try:
            with open(self._path, "rb") as file:
                if file.read(len(MAGIC_NUMBER)) == MAGIC_NUMBER:
                    self._modules = dict(marshal.loads(file.read()))
        except (OSError, EOFError, ValueError, TypeError):
            return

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
        path = module.__file__ = spec.origin
        version, code = self._modules.get(path, (None, b""))
        if version != spec.loader_state:
            usual = SourceFileLoader(spec.name, path)
            code = marshal.dumps(usual.get_code(spec.name))
            self._modules[path] = spec.loader_state, code
            if self._saves:
                usual.set_data(self._path, MAGIC_NUMBER + marshal.dumps(self._modules), _mode=0o644)
                self._saves = os.access(os.path.dirname(self._path), os.W_OK)
        exec(marshal.loads(code), vars(module))
