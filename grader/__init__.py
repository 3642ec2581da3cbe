"""Set and mark by-hand clustering exercises. The workflows are in `grader.api`."""
