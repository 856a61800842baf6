"""Summaries of days and weeks, and what is still open."""
