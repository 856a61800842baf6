"""A day as pieces of work, read from its sessions and notes. Every line is quoted, with its source."""
