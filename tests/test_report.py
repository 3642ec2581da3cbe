"""The report's statistics, against values worked by hand."""

import re

from tests.helpers import Course, write

CENTROIDS = '[[exercise]]\nkind = "centroid"\nmarks = {}\n'
ANSWERED = [("q1", "q2", "q3"), ("q1", "q2"), ("q1", "q3"), ("q1",), ("q2",)]  # totals 10, 5, 7, 2 and 3


def test_the_summary_the_histogram_and_each_items_figures():
    course = Course("".join(map(CENTROIDS.format, (2, 3, 5))), "id\n" + "\n".join("123456"))
    course.grade(*(write(f"{n}.json", course.key(str(n), *only)) for n, only in enumerate(ANSWERED, 1)))
    page = (course.root / "results/report.html").read_text()
    # Graded, to review and missing. The mean is 27/5, and the variance 187/5 − 5.4² = 8.24.
    assert re.findall(r"<li><b>([\d.]+)</b>", page)[:6] == ["5", "0", "1", "5.4", "5", "2.87"]
    assert "0, 0, 1, 1, 0, 1, 0, 1, 0, 1" in page
    rows = re.findall(r"(?s)>q\d · .*?</th>(.*?)</tr>", page)
    figures = [re.sub("<[^>]*>|%", " ", row).split() for row in rows]
    # q1 is 1 1 1 1 0 against 8 3 5 0 3: r = 0.8/√(0.8 × 34.8). q2 is 1 1 0 0 1 against 7 2 7 2 0: −1.8/√(1.2 × 41.2).
    # q3 is 1 0 1 0 0 against 5 5 2 2 3: 0.2/√(1.2 × 9.2).
    assert figures == [["5", "80", "0.15"], ["5", "60", "−0.26"], ["5", "40", "0.06"]]
