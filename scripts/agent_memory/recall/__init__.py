"""Recall: what an agent is given before a task, on a prompt and at a session's start."""
