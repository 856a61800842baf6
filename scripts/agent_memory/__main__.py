"""Starts memory-hook. Run by path on every call, so it is short, and any Python can parse it."""

import os
import sys


class _OwnModules:
    """Finds our modules by their path. The general search for them costs a twentieth of a hook's time."""

    @staticmethod
    def find_spec(name, folders, target=None):  # type: ignore[no-untyped-def]
        from _frozen_importlib_external import spec_from_file_location  # Of `importlib.util`, which is slow to load.

        path = folders[0] + os.sep + name.rpartition(".")[2] + ".py" if name.startswith("agent_memory.") else ""
        return spec_from_file_location(name, path) if path and os.path.isfile(path) else None


if __name__ == "__main__":
    if sys.hexversion < 0x03080000:
        sys.stderr.write("memory-hook: this Python is too old; set MEMORY_PYTHON to Python 3.8 or later\n")
        sys.exit(0 if sys.argv[1:2] == ["hook"] else 1)
    package = os.path.dirname(os.path.abspath(__file__))
    sys.path.append(os.path.dirname(package))
    compiled = os.path.join(package, "__pycache__", "__init__." + sys.implementation.cache_tag + ".pyc")
    if not os.access(package, os.W_OK) and not os.path.exists(compiled):
        # A read-only copy would be compiled again on every call.
        sys.pycache_prefix = os.path.expanduser("~/.agent-memory/bytecode")
    sys.meta_path.insert(0, _OwnModules)

    from agent_memory.fronts.cli import main

    main()
