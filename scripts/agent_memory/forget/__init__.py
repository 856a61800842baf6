"""Forgetting: hiding, purging and correcting a note and its copies."""
