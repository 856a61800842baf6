"""File-based memory for AI agents. ARCHITECTURE.md explains the layers."""

__version__ = "2.0.0"
