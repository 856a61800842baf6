"""Search: from files to an index, and from a question to the passages that answer it."""
