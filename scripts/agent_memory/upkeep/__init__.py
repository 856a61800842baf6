"""Work on a whole store: build, doctor, purge and migrate."""
