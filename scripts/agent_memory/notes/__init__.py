"""What is written down on purpose: entries, facts and daily logs."""
