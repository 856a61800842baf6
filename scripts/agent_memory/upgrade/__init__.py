"""Upgrading a store of format 1. No other folder knows that format."""
