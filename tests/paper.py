"""An exam that is printed, filled in by the sample hand, and scanned."""

import io
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from grader import api
from grader.course.issuing.boxes import fields_of
from grader.exercises.registry import parse_problems
from grader.scanning import samples
from tests.helpers import CLASS, Course, write

POINTS = "points = { A = [1, 2], B = [2, 5], C = [4, 3], D = [9, 8], E = [12, 7] }"
# Centroids (2.33, 3.33) and (10.5, 7.5); SSEs 9.33 and 5; 14.33 in all.
GIVEN = (
    f'[[exercise]]\nkind = "centroid"\nmarks = 4\nproblem = {{ {POINTS}, clusters = [["A", "B", "C"], ["D", "E"]] }}\n'
)
EXAM = GIVEN + '[[exercise]]\nkind = "dendrogram"\nmarks = 6\npoints = 5\n'
TOTAL_SSE = "answers/q1/sse"


class Exam(Course):
    def __init__(self, exercises=EXAM, roster=CLASS, options='hand_in = "paper"'):
        super().__init__(exercises, roster, options, pdf=True)
        self.api = api.Course(self.root)

    def texts(self, student):
        return samples.texts_for(
            self.key(student)["answers"], fields_of(parse_problems(self.sheets[student]["problems"]))
        )

    def pages(self, student, changes=None, seed=1):
        return samples.filled_in(self.home(student) / "worksheet.pdf", self.texts(student) | (changes or {}), seed)

    def scan(self, pages, name="pile.pdf", status=0):
        return self.grade(samples.save_as_pdf(pages, Path(name)), status=status)

    def unsettled(self, student):
        return {each.field: each.text for each in self.api.result(student).readings if not each.settled}

    def confirm(self, student, texts):
        pages = {box.field: box.page for box in self.api.boxes(student)}
        given = (
            api.Confirmation(student=student, page=pages[name], field=name, text=text) for name, text in texts.items()
        )
        return self.api.confirm(*given)[0]


def photographed(page):
    """From one side, on a dark desk, with a shadow across it."""
    width, height = page.size
    corners = np.float32([[0, 0], [width, 0], [width, height], [0, height]])
    seen = corners * 0.8 + [[260, 180], [90, 260], [230, 200], [110, 300]]
    warp = cv2.getPerspectiveTransform(corners, np.float32(seen))
    picture = cv2.warpPerspective(np.asarray(page), warp, (width, height), borderValue=70)
    return Image.fromarray(np.uint8(picture * np.linspace(0.5, 0.95, width)))


def encoded(page, form):
    data = io.BytesIO()
    page.save(data, form)
    return data.getvalue()


def saved(page, name, form):
    return write(name, encoded(page, form))
