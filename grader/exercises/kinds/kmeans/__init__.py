"""k-means by hand: the clusters and centroids of each iteration, and the final SSE."""

from grader.exercises.kinds.kmeans.problem import KMeans
from grader.exercises.kinds.kmeans.settings import KMeansSettings
from grader.exercises.problem import Kind

KIND = Kind("kmeans", KMeans, KMeansSettings, easy={"dimensions": 1, "points": 6}, hard={"k": 3, "iterations": 3})
