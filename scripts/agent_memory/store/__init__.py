"""Stores: finding one, its files and settings, and looking after it."""
