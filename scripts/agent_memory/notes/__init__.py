"""Saving, recalling, curating and forgetting."""
