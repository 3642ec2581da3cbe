"""The entries below the diagonal of a matrix, whose rows are marked one by one."""

from dataclasses import dataclass

from grader.answers.tables import PerLabel
from grader.core.messages import Message


@dataclass(frozen=True, kw_only=True)
class MatrixRow(PerLabel):
    """Its labels are the first of the matrix's columns. A form sets consecutive rows as one triangle."""

    matrix: Message  # its title
    label: str
