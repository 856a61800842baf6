"""Each session's record, its transitions, and the briefing that is made of it."""
