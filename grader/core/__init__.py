"""Exact numbers, messages, errors, content blocks and files."""
