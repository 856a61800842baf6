"""The commands of memory-hook, grouped so that a run imports only its own."""
