"""Moodle's assignment: files for each student or group, and grades."""
