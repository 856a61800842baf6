"""The viewer: the memory as one page for a person."""
