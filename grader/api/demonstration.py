"""The whole cycle on a simulated class."""

import json
import shutil
from pathlib import Path
from random import Random

from grader.api.starting import starter_text
from grader.api.summary import OUTPUT, Location, Summary
from grader.api.workflows import generate, grade
from grader.core import files
from grader.core.errors import GraderError
from grader.core.languages import Language, decimal_mark
from grader.core.messages import Voice, say
from grader.core.parallel import Progress
from grader.course.folder import Folder
from grader.course.handin.samples import sample_answers, slipped
from grader.course.issuing.boxes import fields_of
from grader.exercises.registry import parse_problems
from grader.render.pdf.layout import can_make_pdf
from grader.scanning import intake as scanning
from grader.tabular.tables import to_csv

_STUDENTS, _SEED = 32, 20270102
_ROSTER = "sample-class.csv"


def demo(out: Location = OUTPUT / "demo", *, language: Language = "en", progress: Progress | None = None) -> Summary:
    """Issue sheets to a sample class, answer them as students would, and mark them. An earlier demo is replaced."""
    folder, voice = Folder(Path(out)), Voice(language)
    inputs = folder.root / "inputs"
    if (inputs / _ROSTER).exists():
        for path in (*folder.own, inputs):
            shutil.rmtree(path, ignore_errors=True)
    elif folder.root.is_file() or any(folder.root.glob("*")):
        raise GraderError(say("workflows.exists", path=folder.root))
    name = voice.say("workflows.sample_student")
    rows = [[f"s{n:02}", f"{name} {n:02}", f"sample{n:02}@example.edu"] for n in range(1, _STUDENTS + 1)]
    files.write(inputs / _ROSTER, to_csv([["id", "name", "email"], *rows]))
    files.write(inputs / "demo.toml", starter_text("basic", language, _SEED))
    issued = generate(inputs / "demo.toml", roster=inputs / _ROSTER, out=folder.root, progress=progress)
    _hand_in(folder, inputs / "submissions")
    if scanning.is_ready() and can_make_pdf():
        _hand_in_on_paper(folder, inputs / "submissions", language)
    marked = grade(folder.root, [inputs / "submissions"], progress=progress)
    staged = say("workflows.demo_staged", cases=len(marked.attention))
    done = [*issued.done, *marked.done, staged]
    return Summary(
        language, folder.root, marked.counts, done, issued.attention, [say("workflows.after_demo", path=folder.root)]
    )


def _hand_in(folder: Folder, inbox: Path) -> None:
    """Most students answer. Of the last four, one copies, one breaks the JSON, one sends the template, one nothing."""
    rng, (*ordinary, copier, hasty, forgetful, _) = Random(_SEED), folder.load_manifest().sheets
    texts = {}
    for sheet in (*ordinary, copier, hasty):
        problems = parse_problems((ordinary[0] if sheet is copier else sheet).problems)
        answers = (
            {name: problem.solution() for name, problem in problems.items()}
            if sheet is copier
            else sample_answers(problems, rng)
        )
        texts[sheet.student] = json.dumps(
            {"sheet": sheet.sheet, "student": sheet.student, "answers": answers}, indent=1
        )
    texts[hasty.student] = texts[hasty.student][:-200]
    texts[forgetful.student] = (folder.student(forgetful) / "answers.json").read_text(encoding="utf-8")
    for student, text in texts.items():
        files.write(inbox / f"{student}.json", text)


def _hand_in_on_paper(folder: Folder, inbox: Path, language: Language) -> None:
    """Two of those who answered do so by hand instead. The second makes a slip, which a person has to see."""
    from grader.scanning import samples

    pages = []
    for position, sheet in enumerate(folder.load_manifest().sheets[1:3]):
        problems = parse_problems(sheet.problems)
        answers = {name: problem.solution() for name, problem in problems.items()}
        if position:
            answers["q2"] = slipped(problems["q2"], Random(_SEED))
        texts = samples.texts_for(answers, fields_of(problems), decimal_mark(language))
        pages += samples.filled_in(folder.student(sheet) / "worksheet.pdf", texts, position)
        files.remove(inbox / f"{sheet.student}.json")
    samples.save_as_pdf(pages, inbox / "scans.pdf")
