"""The parts of sessions.py, which says what is measured and how to run it."""
