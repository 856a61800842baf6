"""Habits: what the person keeps asking for, and the errors that keep coming back."""
