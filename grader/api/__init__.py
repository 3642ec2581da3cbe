"""The workflows behind every command. docs/api.md describes them.

Each is imported on first use, so that checking one answer does not wait for the PDF and web libraries.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from grader.api.summary import Summary
from grader.core.errors import GraderError

if TYPE_CHECKING:
    from grader.api.demonstration import demo
    from grader.api.exporting import export
    from grader.api.generating import generate, preview
    from grader.api.grading import grade
    from grader.api.problems import check, load_problem, solve
    from grader.api.starting import init, kinds

__all__ = [
    "GraderError",
    "Summary",
    "check",
    "demo",
    "export",
    "generate",
    "grade",
    "init",
    "kinds",
    "load_problem",
    "preview",
    "solve",
]

_HOMES = {
    "demo": "demonstration",
    "export": "exporting",
    "generate": "generating",
    "preview": "generating",
    "grade": "grading",
    "check": "problems",
    "load_problem": "problems",
    "solve": "problems",
    "init": "starting",
    "kinds": "starting",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(name)
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
