"""Set and mark by-hand clustering exercises. The workflows are in `grader.api`."""

__version__ = "1.1.0"
