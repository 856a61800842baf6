"""Masking secrets and private text."""
