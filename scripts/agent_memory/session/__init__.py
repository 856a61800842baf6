"""What each event of a host's session captures and injects."""
