"""Work on a whole store: build, doctor, import, purge, migrate and merge."""
