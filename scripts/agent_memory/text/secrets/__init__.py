"""Finding secrets: by their name, the syntax that gives it a value and that value, or by their shape alone."""
