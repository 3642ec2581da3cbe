"""One student's result: the attempt that counts, marked, with the instructor's decisions and any late penalty."""

from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property

from grader.core.messages import Message, say
from grader.core.numbers import ZERO, rounded, to_json, total
from grader.course.assignment.exercises import Exercise
from grader.course.assignment.plan import Plan
from grader.course.handin.attempts import Attempt
from grader.course.results import holds
from grader.course.results.case import Case
from grader.course.results.decisions import ABSENCES, TOTAL, Decision
from grader.course.results.holds import Hold
from grader.course.results.lateness import Lateness
from grader.course.results.readings import BoxReading
from grader.course.results.records import ExerciseResult, Reading, Result, Status
from grader.course.results.rows import share_of
from grader.course.results.script import Script
from grader.exercises.problem import Problem
from grader.exercises.registry import parse_problems
from grader.marking.marks import Marking


@dataclass
class Assessment:
    case: Case
    attempt: Attempt | None = None
    script: Script | None = None
    lateness: Lateness = field(default_factory=Lateness)
    obstacles: list[Hold] = field(default_factory=list)  # why there is no script
    notes: list[Message] = field(default_factory=list)

    @property
    def plan(self) -> Plan:
        return self.case.plan

    @cached_property
    def problems(self) -> dict[str, Problem]:
        """As on the sheet that was answered."""
        if self.script:
            return self.script.problems
        answered = self.attempt.work[0].attribution.answered if self.attempt else self.case.sheet.sheet
        return parse_problems(self.case.sheet.problems_of(answered))

    @property
    def markings(self) -> dict[str, Marking]:
        return self.script.markings if self.script else {}

    @property
    def name(self) -> str:
        """An anonymous version has the name that the instructor, the student or the platform gives it."""
        if not self.case.anonymous:
            return self.case.sheet.name
        decided = self.case.decided("name")
        files = [file for attempt in reversed(self.case.attempts) for file in attempt.work]
        typed = [file.submission.name for file in files]
        accounts = [file.uploader.name for file in files if file.uploader and not file.uploader.hidden]
        return next(filter(None, (decided.name if decided else None, *typed, *accounts)), "")

    def score(self, exercise: Exercise) -> Decimal | None:
        if override := self.case.overrides.get(exercise.id):
            return share_of(override)
        return self.script.score(exercise) if self.script else None

    def marks(self, exercise: Exercise) -> Decimal | None:
        score = self.score(exercise)
        if score is None or exercise.void:
            return None
        if self.script and exercise.id in self.script.markings and exercise.id not in self.case.overrides:
            return self.script.earned(exercise)
        return rounded(score * exercise.marks, 2)

    @property
    def raw(self) -> Decimal | None:
        """The sum of the exercises' marks, if each has one."""
        marks = [value for value in map(self.marks, self.plan.counted) if value is not None]
        return total(marks) if len(marks) == len(self.plan.counted) else None

    @property
    def earned(self) -> Decimal | None:
        """Before any late penalty."""
        plan = self.plan
        if override := self.case.overrides.get(TOTAL):
            return rounded(share_of(override) * plan.maximum, 2)
        raw = self.raw
        return None if raw is None else rounded(raw * plan.maximum / plan.raw_maximum, 2)

    @property
    def is_penalised(self) -> bool:
        """A total that the instructor set is final."""
        return bool(self.plan.late_penalty) and TOTAL not in self.case.overrides

    @property
    def share_lost(self) -> Decimal:
        return min(self.plan.late_penalty * self.lateness.days, Decimal(1)) if self.is_penalised else ZERO

    @property
    def net(self) -> Decimal | None:
        earned = self.earned
        return None if earned is None else rounded(earned * (1 - self.share_lost), 2)

    @property
    def stale(self) -> list[Decision]:
        return self.case.stale(self.attempt)

    @cached_property
    def holds(self) -> list[Hold]:
        case = self.case
        if self.attempt and (stale := self.stale):
            return [holds.stale(case, self.attempt, stale)]
        if case.decided(*ABSENCES):
            return []
        if self.earned is None:
            return self.obstacles or self._unmarked()
        if self.attempt and self.is_penalised and not self.lateness.settled:
            return [holds.late(case, self.attempt.work[0], self._late_doubt(), max(self.lateness.days, 1))]
        return []

    @property
    def waiting(self) -> dict[str, str]:
        """The open answers that count and have no marks yet."""
        written = self.script.open_answers if self.script and self.earned is None else {}
        return {
            each.id: written[each.id] for each in self.plan.counted if each.id in written and self.score(each) is None
        }

    @cached_property
    def readings(self) -> list[BoxReading]:
        """Marks given by hand settle those that they cover, and so does an absence."""
        case, found = self.case, []
        is_all_decided = TOTAL in case.overrides or bool(case.decided(*ABSENCES))
        for exercise in self.plan.exercises:
            paper = self.script.on_paper.get(exercise.id) if self.script else None
            is_moot = is_all_decided or exercise.void or exercise.id in case.overrides
            found += [
                replace(each, is_settled=each.is_settled or is_moot) for each in (paper.readings if paper else ())
            ]
        return found

    def _unmarked(self) -> list[Hold]:
        unmarked = [exercise.id for exercise in self.plan.counted if self.score(exercise) is None]
        if self.script:
            causes = {repr(cause): cause for cause in filter(None, map(self.script.unmarkable.get, unmarked))}
            faults = [holds.unmarkable(self.script.file, cause) for cause in causes.values()]
            if unseen := sum(each.awaits_confirming for each in self.readings):
                faults.append(holds.readings(self.script.file, unseen))
            if self.waiting:
                faults.append(holds.open_answers(self.case, self.script.file, list(self.waiting)))
            return faults
        return [Hold("incomplete", say("course.partly_overridden", exercises=unmarked))] if self.case.overrides else []

    def _late_doubt(self) -> Message:
        uploaders = [file.uploader for attempt in self.case.attempts for file in attempt.work if file.uploader]
        if uploaders[-1].platform == "canvas":
            return say("attempts.late_on_canvas")
        if self.case.modified:
            return say("attempts.late_by_worksheet", time=max(self.case.modified))
        return say("attempts.late_unknown")

    @property
    def status(self) -> Status:
        if self.holds:
            return "needs_review"
        if absence := self.case.decided(*ABSENCES):
            return "absent" if absence.kind == "absent" else "exempt"
        return "missing" if self.earned is None else "graded"

    @property
    def total(self) -> Decimal | None:
        return self.net if self.status == "graded" else None

    def result(self) -> Result:
        case, voice, net = self.case, self.plan.voice, self.total
        whole = case.decided(*ABSENCES) or case.overrides.get(TOTAL)
        concerns = [hold.concern(voice, case.separator, case.sheet.student) for hold in self.holds]
        file = self.script.file if self.script else None
        numbers = (n for n, attempt in enumerate(case.attempts, 1) if file in attempt.files)
        late_notes = [] if self.lateness.settled or self.holds else [self._late_doubt()]
        scores = [] if net is None else [(exercise, self.score(exercise)) for exercise in self.plan.exercises]
        return Result(
            student=case.sheet.student,
            name=self.name,
            section=case.sheet.section,
            sheet=case.sheet.sheet,
            status=self.status,
            total=None if net is None else to_json(net),
            max=to_json(self.plan.maximum),
            override=whole.reason if whole else None,
            attempts=len(case.attempts),
            attempt=next(numbers, None),
            file=file.main.stored.file if file else None,
            handed_in=self.lateness.time,
            days_late=self.lateness.days,
            days_late_known=self.lateness.settled,
            late_penalty=0 if net is None else to_json((self.earned or ZERO) - net),
            reasons=[concern.message for concern in concerns],
            concerns=concerns,
            notes=list(map(voice, (*self.notes, *late_notes))),
            flags=[],
            open_answers=self.waiting if self.holds else {},
            readings=[
                Reading(field=each.name, text=each.text, settled=each.is_settled)
                for each in self.readings
                if each.has_a_reading
            ],
            exercises={each.id: self._exercise(each, score) for each, score in scores if score is not None},
        )

    def _exercise(self, exercise: Exercise, score: Decimal) -> ExerciseResult:
        marking, override = self.markings.get(exercise.id), self.case.overrides.get(exercise.id)
        marks = self.marks(exercise)
        return ExerciseResult(
            score=to_json(score),
            steps=marking.to_json(self.plan.voice, exercise.box_marks)["steps"] if marking else [],
            marks=None if marks is None else to_json(marks),
            max_marks=to_json(exercise.marks),
            void=exercise.void,
            override=override.reason if override else None,
        )
