"""DBSCAN by hand: each point's density and role, and the clusters."""

from grader.exercises.kinds.dbscan.problem import Dbscan
from grader.exercises.kinds.dbscan.settings import DbscanSettings
from grader.exercises.problem import Kind

KIND = Kind("dbscan", Dbscan, DbscanSettings)
