"""Divisive clustering by DIANA: each split with its height, the dendrogram and its cut."""

from grader.exercises.kinds.divisive.problem import Divisive
from grader.exercises.kinds.divisive.settings import DivisiveSettings
from grader.exercises.problem import Kind

KIND = Kind(
    "divisive", Divisive, DivisiveSettings, easy={"points": 4, "cut": "none"}, hard={"points": 8, "cut": "height"}
)
