"""The unit of speed: the seconds that untuned WeasyPrint takes on this machine for one student's two documents.

The load is fixed: a two-page worksheet and a four-page key, of ordinary tables and SVG plots. R/exams 2.4-2 takes 1.5
of these for a worksheet and a solution with the four main exercises.
"""

import time
from random import Random

from weasyprint import HTML

STYLE = (
    "@page{size:A4;margin:18mm;@bottom-center{content:counter(page)}}body{font:10.5pt 'DejaVu Sans'}"
    "h2{font-size:12pt}section{break-inside:avoid}table{border-collapse:collapse;margin:6pt 0}"
    "td{border:.5pt solid #888;padding:2pt 6pt;text-align:right}td:empty{width:25mm;height:7mm}"
)
# For each exercise: the size of its table of data, the points in its plot, and the size of its table of boxes.
WORKSHEET = [((3, 9), 8, (4, 5)), ((3, 6), 0, (1, 2)), ((7, 7), 0, (6, 3)), ((4, 13), 12, (0, 0))]
KEY_TABLES = [(4, 9), (4, 9), (4, 9), (2, 6), (6, 6), (5, 5), (4, 4), (3, 3), (13, 4)]
KEY_PLOTS = [8, 6, 12]


def _table(size: tuple[int, int], rng: Random | None) -> str:
    rows = ("".join(f"<td>{rng.randrange(100) if rng else ''}</td>" for _ in range(size[1])) for _ in range(size[0]))
    return f"<table><tr>{'<tr>'.join(rows)}</table>" if size[0] else ""


def _plot(count: int, rng: Random) -> str:
    lines = " ".join(f"M20 {20 * n}h240 M{20 * n} 20v240" for n in range(1, 14))
    texts = [(x, y, n) for n in range(0, 13, 2) for x, y in ((18 + 20 * n, 274), (4, 263 - 20 * n))]
    dots = [(20 * rng.randint(1, 13), 20 * rng.randint(1, 13)) for _ in range(count)]
    labels = [(x + 4, y - 4, letter) for (x, y), letter in zip(dots, "ABCDEFGHIJKL")]
    shapes = [
        f'<path d="{lines}" stroke="#ccc" stroke-width=".5"/>',
        *(f'<circle r="3" cx="{x}" cy="{y}"/>' for x, y in dots),
    ]
    shapes += [f'<text x="{x}" y="{y}">{text}</text>' for x, y, text in texts + labels]
    frame = 'viewBox="0 0 280 280" width="240" height="240" font-family="DejaVu Sans" font-size="9"'
    return f"<svg {frame}>{''.join(shapes)}</svg>" if count else ""


def _student(seed: int) -> None:
    rng, task = Random(seed), "Da los grupos y los centroides que resultan en el paso. " * 3
    worksheet = f"<style>{STYLE}</style><h1>Agrupamiento</h1>" + "".join(
        f"<section><h2>{n}</h2><p>{task}</p>{_table(data, rng)}{_plot(points, rng)}{_table(boxes, None)}</section>"
        for n, (data, points, boxes) in enumerate(WORKSHEET, 1)
    )
    working = [*(_table(size, rng) for size in KEY_TABLES), *(_plot(points, rng) for points in KEY_PLOTS)]
    for html in (worksheet, worksheet + "".join(working)):
        HTML(string=html).write_pdf()


def measure(students: int = 12) -> float:
    _student(-1)
    start = time.perf_counter()
    for seed in range(students):
        _student(seed)
    return (time.perf_counter() - start) / students


if __name__ == "__main__":
    print(f"{measure():.3f}")
