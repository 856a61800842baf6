"""File-based memory for AI agents. ARCHITECTURE.md explains the layers."""

__version__ = "1.0.0"
