"""The `grader` command. Each subcommand is a thin call into `grader.api`."""

from grader.cli import course, problems
from grader.cli.shell import main

__all__ = ["course", "main", "problems"]
