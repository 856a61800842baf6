"""Starts memory-hook. Run by path on every call, so it is short, and any Python can parse it."""

import gc
import os
import sys

if __name__ == "__main__":
    if sys.hexversion < 0x03080000:
        sys.stderr.write("memory-hook: this Python is too old; set MEMORY_PYTHON to Python 3.8 or later\n")
        sys.exit(0 if sys.argv[1:2] == ["hook"] else 1)
    gc.set_threshold(100000)  # As `main` does, but before the imports.
    package = os.path.dirname(os.path.abspath(__file__))
    sys.path.append(os.path.dirname(package))
    compiled = os.path.join(package, "__pycache__", "__init__." + sys.implementation.cache_tag + ".pyc")
    if not os.access(package, os.W_OK) and not os.path.exists(compiled):
        # A read-only copy would be compiled again on every call.
        sys.pycache_prefix = os.path.expanduser("~/.agent-memory/bytecode")
    if sys.argv[1:2] != ["mcp"]:  # A server would keep the loader's file open, which on Windows blocks an upgrade.
        from agent_memory.loader import Loader

        sys.meta_path.insert(0, Loader())
    from agent_memory.cli.main import main

    main()
