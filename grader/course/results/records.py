"""Results, as the API returns them and as results.json has them."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from grader.course.manifest import who
from grader.course.record import FORMAT, Record
from grader.course.results.decisions import Decision
from grader.marking.marks import Status as StepStatus

Number = int | float
Status = Literal["graded", "needs_review", "missing", "absent", "exempt"]
STATUSES: tuple[Status, ...] = ("graded", "needs_review", "missing", "absent", "exempt")
ConcernKind = Literal[
    "unreadable",  # a file, or an exercise in it, cannot be marked
    "open",  # an open answer waits for its marks
    "readings",  # a person has yet to see some boxes of a scan
    "author",  # its author or its sheet is in doubt
    "unordered",  # nothing tells which file is the last
    "partial",  # the last file may add to an earlier one
    "stale",  # a decision is older than the work
    "late",  # the days late are unknown, and they cost marks
    "incomplete",  # marks were entered for only some exercises
    "fault",  # grader's own
    "unclaimed",  # a file counts for nobody
    "row",  # a row of overrides.csv does nothing, or is in doubt
    "assignment",  # its file differs from what was issued
    "roster",
    "document",
    "export",
]


class Concern(Record):
    """Something that needs the instructor. Any one of `choices` settles it, as does taking back all of `undo`."""

    kind: ConcernKind
    message: str
    student: str | None = None
    files: list[str] = Field(default_factory=list)
    choices: list[Decision] = Field(default_factory=list)
    undo: list[Decision] = Field(default_factory=list)
    cause: str | None = Field(default=None, description="The message without its advice on overrides.csv.")
    effects: list[str] = Field(default_factory=list, description="What each of `choices` does.")


class StepResult(Record):
    id: str
    status: StepStatus
    marks: float
    max_marks: float
    mistake: str | None
    message: str


class ExerciseResult(Record):
    """`check --json` prints `score` and `steps`, for an exercise worth 1."""

    score: Number = Field(description="From 0 to 1.")
    steps: list[StepResult]
    marks: Number | None = Field(description="Before any late penalty. Null if the exercise is void.")
    max_marks: Number
    void: bool
    override: str | None = Field(description="The reason, if the score was set by hand.")


class Flag(Record):
    """Answers that fit another student's sheet."""

    exercise: str
    fits: str
    score: float


class Reading(Record):
    """What was read in one box of a scan."""

    field: str
    text: str
    settled: bool


class Result(Record):
    student: str
    name: str
    section: str | None
    sheet: str
    status: Status
    total: Number | None = Field(description="After any late penalty. Null unless graded.")
    max: Number
    override: str | None = Field(description="The reason, if the total, absence or exemption was set by hand.")
    attempts: int
    attempt: int | None = Field(description="The one that was marked, counting from 1.")
    file: str | None = Field(description="The marked file, in instructor/submissions.")
    handed_in: datetime | None = Field(description="Where the platform tells.")
    days_late: int = Field(description="Started days.")
    days_late_known: bool = Field(description="False where `days_late` is only the least that it can be.")
    late_penalty: Number = Field(description="The marks that lateness cost.")
    reasons: list[str] = Field(description="Why it needs review: the messages of `concerns`.")
    concerns: list[Concern]
    notes: list[str]
    flags: list[Flag]
    open_answers: dict[str, str] = Field(default_factory=dict, description="Those that wait for marks, by exercise.")
    readings: list[Reading] = Field(default_factory=list, description="For each box with ink, if it was scanned.")
    exercises: dict[str, ExerciseResult]

    @property
    def who(self) -> str:
        return who(self.name, self.student)


class Results(Record):
    format: Literal[2] = FORMAT
    inputs: str = Field(description="A digest of what the results were worked out from.")
    concerns: list[Concern] = Field(description="Those that are about no one student.")
    students: list[Result]

    @property
    def attention(self) -> list[Concern]:
        return [*(concern for result in self.students for concern in result.concerns), *self.concerns]


class ExerciseGrade(Record):
    marks: Number | None


class Grade(Record):
    """The part of a result that every format has."""

    student: str
    total: Number | None
    max: Number
    exercises: dict[str, ExerciseGrade] = Field(default_factory=dict)


class Grades(Record):
    students: list[Grade]


class GradeChange(Record):
    old: Grade
    new: Result

    @property
    def exercises(self) -> dict[str, tuple[Number | None, Number | None]]:
        """The marks before and after, of each exercise whose marks moved."""
        old, new = self.old.exercises, self.new.exercises
        pairs = {name: (old[name].marks, new[name].marks) for name in new if name in old}
        return {name: (before, after) for name, (before, after) in pairs.items() if before != after}

    @property
    def is_change(self) -> bool:
        """Exercises may move in ways that cancel out."""
        return (self.old.total, self.old.max) != (self.new.total, self.new.max) or bool(self.exercises)
