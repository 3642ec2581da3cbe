"""Giving each student a sheet."""
