"""The workflows behind every command. docs/api.md describes them.

Each is imported on first use, so that checking one answer does not wait for the PDF and web libraries.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from grader.api.summary import Summary
from grader.core.errors import GraderError

if TYPE_CHECKING:
    from grader.api.course import Course
    from grader.api.demonstration import demo
    from grader.api.generating import preview
    from grader.api.problems import check, load_problem, solve
    from grader.api.records import Attempt, Confirmation, Exported, Issued, Marked, ScannedBox, SheetChange, Student
    from grader.api.starting import init, kinds
    from grader.api.workflows import export, generate, grade, withdraw
    from grader.course.results.decisions import Decision
    from grader.course.results.records import Concern, Result

__all__ = [
    "Attempt", "Concern", "Confirmation", "Course", "Decision", "Exported", "GraderError", "Issued", "Marked", "Result",
    "ScannedBox", "SheetChange", "Student", "Summary", "check", "demo", "export", "generate", "grade", "init", "kinds",
    "load_problem", "preview", "solve", "withdraw",
]  # fmt: skip

_HOMES = {
    "api.course": ("Course",),
    "api.demonstration": ("demo",),
    "api.generating": ("preview",),
    "api.problems": ("check", "load_problem", "solve"),
    "api.records": ("Attempt", "Confirmation", "Exported", "Issued", "Marked", "ScannedBox", "SheetChange", "Student"),
    "api.starting": ("init", "kinds"),
    "api.workflows": ("export", "generate", "grade", "withdraw"),
    "course.results.decisions": ("Decision",),
    "course.results.records": ("Concern", "Result"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"grader.{home}"), name)
        raise AttributeError(name)
