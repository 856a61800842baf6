"""The work state: each session's record, and the briefing that is made of it."""
