"""Agglomerative clustering by hand: each merge with its height, the dendrogram and its cut."""

from grader.exercises.kinds.dendrogram.problem import Dendrogram
from grader.exercises.kinds.dendrogram.settings import DendrogramSettings
from grader.exercises.problem import Kind

KIND = Kind(
    "dendrogram",
    Dendrogram,
    DendrogramSettings,
    easy={"points": 5, "linkage": "single"},
    hard={"points": 8, "cut": "height", "update": True},
)
