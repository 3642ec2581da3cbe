"""Exercises: the step model, what kinds share, and the kinds themselves."""
