"""Marking: follow-through, diagnosis and scores. docs/marking.md states the rules."""
