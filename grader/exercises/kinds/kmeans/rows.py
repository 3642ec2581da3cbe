"""Lining a student's rows up with the iterations that they answer."""

from collections.abc import Mapping
from typing import Any, cast

from grader.algorithms import kmeans
from grader.algorithms.geometry import other_metric
from grader.answers.rows import Rows
from grader.exercises.kinds.kmeans.givens import KMeansGivens


class Row(dict[str, Any]):
    """Each column's value: None if blank, or `Unreadable`. Rows with the same values are equal, wherever they stand."""

    def __init__(self, cells: Mapping[str, Any], written_in: int | None = None, skipped_by: int | None = None) -> None:
        super().__init__(cells)
        self.written_in, self.skipped_by = written_in, skipped_by


def has(row: Row, key: str) -> bool:
    return isinstance(row[key], list)


class RowReader:
    def __init__(self, problem: KMeansGivens) -> None:
        self.problem, self.record = problem, cast(Rows, problem.parts["iterations"].shape).record
        self.types = {key: kind for key, (_, kind) in self.record.columns.items()}
        self.blank = Row(dict.fromkeys(self.types))

    def same(self, key: str, row: Row, value: object) -> bool:
        return has(row, key) and not self.types[key].compare(row[key], value).errors

    def read(self, raw: list[object], *, started_right: bool) -> list[Row]:
        """Leave out rows that are no iteration, and make room for iterations that were skipped."""
        rows = [Row(self.record.read_cells(cells), n) for n, cells in enumerate(raw, self.problem.shown + 1)]
        trace, shown = self.problem.trace if rows else [], self.problem.shown
        if len(rows) > 1 and self._restates_the_start(*rows[:2]):
            rows = rows[1:]
        for iteration in trace[:shown]:  # copied from the sheet
            rows = rows[1:] if len(rows) > 1 and self.same("clusters", rows[0], iteration.clusters) else rows
        aligned: list[Row] = []
        for row, after in zip(rows, [*rows[1:], None]):
            done = shown + len(aligned)
            doubled = row == after != rows[-1] and row != self.blank
            if doubled or (after and row == self.blank and self._is_gap(after, done)):
                continue
            on_track = started_right
            if aligned:
                on_track = done <= len(trace) and self.same("centroids", aligned[-1], trace[done - 1].centroids)
            skipped = self._skipped(row, done) if on_track else 0
            aligned += [Row(self.blank, skipped_by=row.written_in)] * skipped + [row]
        return aligned

    def _restates_the_start(self, row: Row, after: Row) -> bool:
        """Whether the first row holds only what the sheet gives. Iteration 1 may leave that as it is, though."""
        problem, first = self.problem, self.problem.trace[0]
        clusters_as_given = not has(row, "clusters") or self.same("clusters", row, problem.seeds)
        centroids_as_given = row["centroids"] is None or self.same("centroids", row, problem.start)
        if row == self.blank or self.same("clusters", row, first.clusters):
            return False
        iteration_1_follows = self.same("clusters", after, first.clusters) and not problem.shown
        is_worked = has(row, "centroids") and self.same("centroids", row, first.centroids)
        is_doubled = has(row, "clusters") and after == row
        return clusters_as_given and not is_doubled and (centroids_as_given or (iteration_1_follows and not is_worked))

    def _is_gap(self, after: Row, done: int) -> bool:
        """Whether a blank row is only space left on the form, because the row after it is the one that is due."""
        due = self.problem.trace[done : done + 1]
        return after == self.blank or not due or self.same("clusters", after, due[0].clusters)

    def _skipped(self, row: Row, done: int) -> int:
        """How many iterations a row leaps over, if it is a later one that no tie, slip or wrong metric would give."""
        problem, trace = self.problem, self.problem.trace
        leap = next((n for n, each in enumerate(trace[done:]) if self.same("clusters", row, each.clusters)), 0)
        if not leap:
            return 0
        old = trace[done - 1].centroids if done else problem.start
        for metric, slips in ((problem.metric, 1), (other_metric(problem.metric), 0)):
            groups = kmeans.nearest(problem.points, old, metric)
            if (
                self.types["clusters"].compare(row["clusters"], kmeans.break_ties(groups), [groups].copy).errors
                <= slips
            ):
                return 0
        return leap
