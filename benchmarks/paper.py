"""How well scanned exams are read: python -m benchmarks.paper [EXAMS] [--writer FILE].

Without a writer, the project's one sample hand fills the sheets in, which says little about real hands. A writer is a
Python file with `handwrite(worksheet, submission, hand, look, crossed)`, which returns the pages as pictures and the
text of each box.
"""

import argparse
import json
import re
import resource
import runpy
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from random import Random
from typing import Any

from benchmarks import yardstick
from grader import api
from grader.answers.fields import Field
from grader.core.errors import Unreadable
from grader.core.messages import say
from grader.core.parallel import Workers
from grader.course.folder import Folder
from grader.course.issuing.boxes import fields_of
from grader.course.results.readings import meaning
from grader.exercises.registry import parse_problems
from grader.scanning import samples

Json = dict[str, Any]
SHARE_ALTERED = 0.35
SITTINGS = ("right", "one character off", "crossed out")


@dataclass(frozen=True)
class Paper:
    student: str
    hand: int
    look: str
    fields: dict[str, Field]


@cache
def _writer(path: Path | None) -> Callable[..., tuple[list[Any], dict[str, str]]] | None:
    return runpy.run_path(str(path))["handwrite"] if path else None


def _one_off(value: Any, field: Field, rng: Random) -> Any:
    options = [option for option, _ in field.options]
    if field.control == "choice":
        return not value if isinstance(value, bool) else rng.choice([each for each in options if each != str(value)])
    if field.control == "set":
        others = [label for label in options if label not in value]
        added = rng.sample(others, 1) if others and (len(value) < 2 or rng.random() < 0.67) else []
        dropped = rng.sample(value, 1) if value and (not added or rng.random() < 0.5) else []
        return [label for label in options if label in (*value, *added) and label not in dropped]
    text = f"{round(value, 2):g}"
    at = rng.choice([n for n, character in enumerate(text) if character.isdigit()])
    number = float(text[:at] + rng.choice("0123456789".replace(text[at], "")) + text[at + 1 :])
    return int(number) if number.is_integer() else number


def _altered(answers: Json, paper: Paper) -> Json:
    rng, changed = Random(paper.hand), deepcopy(answers)
    for name in samples.texts_for(answers, paper.fields):
        if rng.random() < SHARE_ALTERED:
            *path, last = paper.fields[name].path
            holder: Any = changed
            for key in path:
                holder = holder[key]
            holder[last] = _one_off(holder[last], paper.fields[name], rng)
    return changed


def _sit(root: Path, writer: Path | None, sitting: str, paper: Paper) -> dict[str, str]:
    """Write the scan, and return what each box says."""
    key = json.loads((root / "instructor" / "keys" / f"{paper.student}.json").read_bytes())
    answers = _altered(key["answers"], paper) if sitting == "one character off" else key["answers"]
    worksheet, written = root / "students" / paper.student / "worksheet.pdf", samples.texts_for(answers, paper.fields)
    has_first_tries = sitting == "crossed out"  # in every box
    if handwrite := _writer(writer):
        pages, written = handwrite(worksheet, {"answers": answers}, paper.hand, paper.look, float(has_first_tries))
    else:
        first_try = f"7{samples.STRUCK} " if has_first_tries else ""
        pages = samples.filled_in(worksheet, {name: first_try + text for name, text in written.items()}, paper.hand)
    samples.save_as_pdf(pages, root.parent / "scans" / f"scan-{paper.hand}.pdf")
    return written


def _means(field: Field, text: str) -> object:
    try:
        return meaning(field, text)
    except Unreadable:
        return None


def _tally(paper: Paper, written: Mapping[str, str], key: Mapping[str, str], result: api.Result) -> Counter[str]:
    read, counts = {each.field: each for each in result.readings}, Counter[str]()
    for name, text in written.items():
        field, reading = paper.fields[name], read.get(name)
        truth = _means(field, text)
        is_off = name in key and truth != _means(field, key[name])
        counts["boxes"] += 1
        counts["off"] += is_off
        if reading is None:
            counts["taken as blank"] += 1
        elif reading.settled:
            counts["settled"] += 1
            counts["off, and accepted"] += is_off and _means(field, reading.text) != truth
    counts["blank, and shown"] = len(read.keys() - written.keys())
    return counts


def _lost_unseen(course: api.Course, paper: Paper, written: Mapping[str, str]) -> bool:
    """Whether the student has less, once a person has corrected what is shown, than once they have corrected all."""

    def total_after(only_unsettled: bool) -> float:
        while boxes := [b for b in course.boxes(paper.student) if not (b.settled if only_unsettled else b.confirmed)]:
            texts = [written.get(box.field, "") for box in boxes]
            course.confirm(*(api.Confirmation(**box.model_dump() | {"text": text}) for box, text in zip(boxes, texts)))
        return course.result(paper.student).total or 0

    return total_after(only_unsettled=True) < total_after(only_unsettled=False)


def measure(sitting: str, exams: int, first_hand: int, writer: Path | None, starter: str, hand_in: str) -> Counter[str]:
    with tempfile.TemporaryDirectory() as scratch:
        source, root = Path(scratch, "exam.toml"), Path(scratch, "exam")
        api.init(source, starter=starter)
        own = re.sub(r"(?m)^(seed|hand_in) = .*", "", source.read_text(encoding="utf-8"))
        source.write_text(f'seed = {first_hand}\nhand_in = "{hand_in}"\n{own}', "utf-8")
        api.generate(source, count=exams, out=root)
        manifest = Folder(root).load_manifest()
        papers = [
            Paper(
                sheet.student,
                first_hand + n % 20 + 40 * (n // 20),
                ("scan", "photo")[(n // 2 + n // 20) % 2],
                fields_of(parse_problems(sheet.problems)),
            )
            for n, sheet in enumerate(manifest.sheets)
        ]
        texts = Workers().map(say("workflows.writing"), partial(_sit, root, writer, sitting), papers)
        course, start = api.Course(root), time.perf_counter()
        results = course.import_files(Path(scratch, "scans")).results
        counts = Counter({"milliseconds": round(1000 * (time.perf_counter() - start))})
        identified = Counter(
            course.attempts(paper.student)[-1].files[0].reference.count("+") + 1
            for paper in papers
            if course.attempts(paper.student)
        )
        counts["pages"] = sum(
            each.pages for sheet in manifest.sheets for each in manifest.box_maps if each.id == sheet.box_map
        )
        counts["identified"] = sum(pages * papers for pages, papers in identified.items())
        for paper, written, result in zip(papers, texts, results):
            key = json.loads((root / "instructor" / "keys" / f"{paper.student}.json").read_bytes())["answers"]
            counts.update(_tally(paper, written, samples.texts_for(key, paper.fields), result))
            counts["lost unseen"] += _lost_unseen(course, paper, written)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.paper")
    parser.add_argument("exams", nargs="?", type=int, default=40)
    parser.add_argument("--writer", type=Path)
    parser.add_argument("--first-hand", type=int, default=0, help="the first of the twenty hands that write")
    parser.add_argument("--starter", default="exam")
    parser.add_argument("--hand-in", choices=["paper", "file"], default="paper")
    parser.add_argument("--only", choices=list(SITTINGS))
    given, unit = parser.parse_args(), yardstick.measure()
    for sitting in [given.only] if given.only else SITTINGS:
        counts = measure(sitting, given.exams, given.first_hand, given.writer, given.starter, given.hand_in)
        each = counts.pop("milliseconds") / 1000 / counts["pages"] / unit
        print(f"{sitting}: {dict(counts)}; yardsticks a page {each:.3f}", flush=True)
    most = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    print(f"largest process: {most // 1024} MB")


if __name__ == "__main__":
    main()
