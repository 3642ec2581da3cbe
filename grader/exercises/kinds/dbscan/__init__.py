"""DBSCAN by hand: each point's density and role, and the clusters."""

from grader.exercises.kinds.dbscan.problem import Dbscan
from grader.exercises.kinds.dbscan.settings import DbscanSettings
from grader.exercises.problem import Kind

KIND = Kind(
    "dbscan",
    Dbscan,
    DbscanSettings,
    easy={"dimensions": 1, "min_pts": 3, "points": 9},
    hard={"clusters": 3, "eps": 2.5, "noise": 3},
)
