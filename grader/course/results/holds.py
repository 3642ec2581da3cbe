"""Why something waits for the instructor, and what they can do about it."""

from collections.abc import Sequence
from dataclasses import dataclass

from grader.core.messages import Joined, Message, Voice, say
from grader.core.numbers import ZERO
from grader.course.handin.attempts import Attempt
from grader.course.handin.handed import Handed
from grader.course.handin.log import PILED
from grader.course.handin.pages import Scan, Scanned
from grader.course.results.case import Case
from grader.course.results.decisions import Decision
from grader.course.results.records import Concern, ConcernKind
from grader.tabular.tables import to_csv

_MOST_NAMED = 5


@dataclass(frozen=True)
class Hold:
    kind: ConcernKind
    cause: Message
    files: Sequence[Handed] = ()
    choices: Sequence[tuple[Decision, Message]] = ()  # each with what it does
    advice: Message | None = None  # on any other way out
    undo: Sequence[Decision] = ()

    def concern(self, voice: Voice, separator: str, student: str | None = None) -> Concern:
        options = [
            say("decisions.option", row=as_row(decision, voice, separator), effect=effect)
            for decision, effect in self.choices
        ]
        rows = say("decisions.options", options=Joined("; ", options)) if options else None
        return Concern(
            kind=self.kind,
            student=student,
            message=" ".join(voice(part) for part in (self.cause, rows, self.advice) if part),
            files=[file.reference for file in self.files],
            choices=[decision for decision, _ in self.choices],
            undo=list(self.undo),
            cause=voice(self.cause),
            effects=[voice(effect) for _, effect in self.choices],
        )


def as_row(decision: Decision, voice: Voice, separator: str) -> str:
    return to_csv([decision.cells(voice)[:3]], separator).strip()


def _ignore(file: Handed) -> tuple[Decision, Message]:
    return Decision(kind="ignore", file=file.reference), say("decisions.does_ignore")


def _names(files: Sequence[Handed]) -> Joined:
    return Joined("; ", [file.name for file in files[:_MOST_NAMED]])


def unreadable(files: Sequence[Handed]) -> Hold:
    causes = Joined(" ", [file.trouble for file in files[:_MOST_NAMED]])
    choices = [_ignore(file) for file in files[:_MOST_NAMED]]
    return Hold("unreadable", say("input.plain", what=causes), files, choices, say("decisions.or_mark_by_hand"))


def unmarkable(file: Handed, cause: Message) -> Hold:
    if file.submission.scan:
        return Hold("unreadable", cause, [file], advice=say("paper.scan_or_mark"))
    return Hold("unreadable", file.about(cause), [file], advice=say("decisions.mark_by_hand"))


def open_answers(case: Case, file: Handed, exercises: Sequence[str]) -> Hold:
    example = Decision(kind="marks", student=case.sheet.student, exercise=exercises[0], marks=ZERO)
    row = as_row(example, case.plan.voice, case.separator).removesuffix("0") + "…"
    return Hold("open", say("open.held", exercises=list(exercises), row=row), [file])


def readings(file: Handed, count: int) -> Hold:
    return Hold("readings", say("paper.readings_wait", count=count), [file], advice=say("paper.settle_in_the_desk"))


def filled_twice(file: Handed, scan: Scan, *pages: Scanned) -> Hold:
    cause = say("paper.filled_twice", page=pages[0].page.number, files=Joined("; ", [page.origin for page in pages]))
    choices = []
    for page in pages:
        scans_of_it = PILED.join(each.file for each in scan.scans_of(page))
        choices.append((Decision(kind="ignore", file=scans_of_it), say("paper.does_ignore", file=page.origin)))
    return Hold("unordered", cause, [file], choices)


def doubted(case: Case, file: Handed) -> Hold:
    accept = Decision(kind="accept", student=case.sheet.student)
    effect = say("decisions.does_accept", code=file.attribution.answered)
    return Hold("author", say("input.plain", what=file.trouble), [file], [(accept, effect), _ignore(file)])


def _pick(case: Case, file: Handed) -> tuple[Decision, Message]:
    decision = Decision(kind="accept", student=case.sheet.student, file=file.reference)
    if file.main.uploaded:
        return decision, say("decisions.does_pick", file=say("attempts.uploaded", time=file.main.uploaded))
    source = file.first.archive or say("attempts.import_n", n=file.first.run)
    return decision, say("decisions.does_pick", file=say("attempts.imported", file=file.own_name, source=source))


def unordered(case: Case, files: Sequence[Handed]) -> Hold:
    choices = [_pick(case, file) for file in files[:_MOST_NAMED]]
    advice = say("attempts.import_again") if any(file.is_undated_from_format_1 for file in files) else None
    return Hold("unordered", say("course.several_files", files=_names(files)), files, choices, advice)


def superseded(case: Case, file: Handed) -> Hold:
    cause = say("attempts.superseded", who=case.sheet.who, file=case.attempts[-1].work[0].name)
    return Hold("unordered", file.about(cause), [file], [_pick(case, file)])


def partial(case: Case) -> Hold:
    last, student = case.attempts[-1].readable[0], case.sheet.student
    earlier = list(dict.fromkeys(case.parts_elsewhere.values()))
    cause = say("attempts.partial", exercises=list(case.parts_elsewhere), files=_names(earlier))
    choices = [
        (Decision(kind="combine", student=student), say("decisions.does_combine")),
        (Decision(kind="accept", student=student), say("decisions.does_stand_alone")),
    ]
    return Hold("partial", last.about(cause), [last, *earlier], choices)


def stale(case: Case, counted: Attempt, decisions: list[Decision]) -> Hold:
    voice = case.plan.voice
    files = list(dict.fromkeys([*case.contenders[-1].work, *counted.work]))
    rows = [as_row(each.model_copy(update={"out_of": None}), voice, case.separator) for each in decisions]
    cause = say("attempts.stale", rows=Joined("; ", rows), files=_names(files))
    keep = Decision(kind="keep", student=case.sheet.student), say("decisions.does_keep")
    return Hold("stale", cause, files, [keep], say("decisions.or_drop"), decisions)


def late(case: Case, file: Handed, cause: Message, days: int) -> Hold:
    choice = Decision(kind="late", student=case.sheet.student, days=days), say("decisions.does_late")
    return Hold("late", file.about(cause), [file], [choice])


def unclaimed(file: Handed, cause: Message | None = None) -> Hold:
    choices = [_ignore(file)]
    if file.attribution.student and file.readable and not cause:
        accept = Decision(kind="accept", student=file.attribution.student, file=file.reference)
        choices.append((accept, say("decisions.does_assign")))
    causes = [cause] if cause else [file.submission.trouble, file.attribution.doubt]
    what = file.about(say("input.plain", what=next(filter(None, causes))))
    advice = say("decisions.or_name_author", file=file.reference) if file.readable and len(choices) == 1 else None
    return Hold("unclaimed", what, [file], choices, None if cause else advice)
