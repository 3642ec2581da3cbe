"""The assignment file: its options, exercises and data."""
