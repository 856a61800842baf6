"""File-based memory for AI agents. ARCHITECTURE.md explains the folders."""

__version__ = "2.0.0"
