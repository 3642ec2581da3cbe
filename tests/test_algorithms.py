"""The solvers against SciPy, scikit-learn and Weka."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.cluster import hierarchy
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import DBSCAN, KMeans
from sklearn.metrics import silhouette_samples
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from grader import api
from grader.algorithms.matching import best_pairing
from tests.helpers import UNIT_KMEANS, UNIT_MATRIX, drawn, score, write

SCIPY_METRICS = {"euclidean": "euclidean", "manhattan": "cityblock"}
metrics = st.sampled_from(list(SCIPY_METRICS))


@st.composite
def clouds(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    return rng.uniform(-9, 9, (draw(st.integers(5, 14)), draw(st.integers(1, 3)))).round(3)


def labelled(cloud):
    return {str(n): point for n, point in enumerate(cloud.tolist())}


def groups(homes):
    return {frozenset(str(n) for n in np.flatnonzero(homes == home)) for home in set(homes) - {-1}}


def solved(**problem):
    solution = api.solve(problem)
    assume(not solution.ties)
    return solution.answer


@given(clouds(), st.integers(2, 3))
def test_kmeans_agrees_with_scikit_learn(cloud, k):
    answer = solved(kind="kmeans", points=labelled(cloud), k=k)
    assume(all(all(row["clusters"]) for row in answer["iterations"]))
    oracle = KMeans(k, init=cloud[:k], n_init=1, tol=0).fit(cloud)
    assert set(map(frozenset, answer["iterations"][-1]["clusters"])) == groups(oracle.labels_)
    assert np.allclose(answer["iterations"][-1]["centroids"], oracle.cluster_centers_)
    assert answer["sse"] == pytest.approx(oracle.inertia_)


@given(clouds(), st.sampled_from(["single", "complete", "average", "weighted", "centroid", "ward"]), metrics)
def test_linkage_agrees_with_scipy(cloud, linkage, metric):
    metric = "euclidean" if linkage in ("centroid", "ward") else metric
    answer = solved(kind="dendrogram", points=labelled(cloud), linkage=linkage, metric=metric, cut={"height": 4.0005})
    oracle = hierarchy.linkage(pdist(cloud, SCIPY_METRICS[metric]), linkage)
    nodes = hierarchy.to_tree(oracle, rd=True)[1][len(cloud) :]
    heights = {frozenset(merge["members"]): merge["height"] for merge in answer["merges"]}
    assert heights == pytest.approx({frozenset(map(str, node.pre_order())): node.dist for node in nodes})
    assert set(map(frozenset, answer["clusters"])) == groups(hierarchy.fcluster(oracle, 4.0005, "distance"))


@given(clouds(), st.sampled_from([2.0005, 4.0005, 7.0005]), st.integers(1, 5), metrics)
def test_dbscan_agrees_with_scikit_learn(cloud, eps, min_pts, metric):
    answer = solved(kind="dbscan", points=labelled(cloud), eps=eps, min_pts=min_pts, metric=metric)
    oracle = DBSCAN(eps, min_samples=min_pts, metric=metric).fit(cloud)
    assert answer["core"] == list(map(str, oracle.core_sample_indices_))
    assert answer["noise"] == list(map(str, np.flatnonzero(oracle.labels_ == -1)))
    assert set(map(frozenset, answer["clusters"])) == groups(oracle.labels_)


@given(clouds(), st.integers(2, 4), metrics)
def test_silhouette_agrees_with_scikit_learn(cloud, k, metric):
    homes = np.arange(len(cloud)) % k
    answer = solved(kind="silhouette", points=labelled(cloud), metric=metric, clusters=[list(g) for g in groups(homes)])
    assert list(answer["scores"].values()) == pytest.approx(silhouette_samples(cloud, homes, metric=metric), abs=1e-6)


@given(clouds(), st.sampled_from([("min-max", MinMaxScaler), ("z-score", StandardScaler)]))
def test_scaling_agrees_with_scikit_learn(cloud, way):
    answer = solved(kind="scaling", points=labelled(cloud), start=["0", "1"], method=way[0])
    assert np.allclose(list(answer["scaled"].values()), way[1]().fit_transform(cloud))


def diana(distances, members):
    """Kaufman and Rousseeuw's description, with whole-matrix means."""
    if len(members) < 2:
        return {}
    rest, splinter = list(members), []
    while len(rest) > 1:
        gain = distances[np.ix_(rest, rest)].sum(1) / (len(rest) - 1)
        gain -= distances[np.ix_(rest, splinter)].mean(1) if splinter else 0
        if splinter and gain.max() <= 1e-12:
            break
        splinter.append(rest.pop(gain.argmax()))
    split = frozenset(frozenset(map(str, part)) for part in (rest, splinter))
    return {split: distances[np.ix_(members, members)].max()} | diana(distances, rest) | diana(distances, splinter)


@given(clouds())
def test_diana_agrees_with_a_plain_reading_of_the_book(cloud):
    answer = solved(kind="divisive", points=labelled(cloud))
    heights = {frozenset(map(frozenset, split["parts"])): split["height"] for split in answer["splits"]}
    assert heights == pytest.approx(diana(squareform(pdist(cloud)), list(range(len(cloud)))))


@given(
    st.integers(1, 7).flatmap(
        lambda n: st.lists(st.lists(st.integers(0, 4), min_size=n, max_size=n), min_size=n, max_size=n)
    )
)
def test_pairing_is_as_good_as_scipys(table):
    pairing, scores = best_pairing(table), np.array(table)
    assert sorted(pairing) == list(range(len(table)))
    assert scores[range(len(table)), pairing].sum() == scores[linear_sum_assignment(scores, maximize=True)].sum()


@pytest.mark.parametrize(
    ("seed", "settings"), [(0, {}), (1, {}), (2, {"k": 2, "points": 64}), (3, {"k": 6, "dimensions": 5})]
)
def test_the_weka_key_is_what_weka_prints(seed, settings):
    jar = Path("/usr/share/java/weka.jar")
    assert jar.exists() and shutil.which("java"), "Install Debian's weka package."
    problem = drawn("weka", seed, **settings)
    data = write("lab.arff", problem.files()["arff"])
    command = f"java -cp {jar} weka.clusterers.SimpleKMeans -t {data} -N {problem.k} -S {problem.weka_seed}"
    printed = subprocess.run(command.split(), capture_output=True, text=True, check=True).stdout
    table = printed.partition("Cluster centroids:")[2].partition("=== Clustering")[0]
    columns = [line.split()[2:] for line in table.splitlines() if re.match(r"[xyz]\d? ", line)]
    answer = {
        "sizes": [int(size) for size in re.findall(r"\((\d+)\)", table)[1:]],
        "centroids": [list(map(float, centroid)) for centroid in zip(*columns)],
        "sse": float(re.search(r"squared errors: (\S+)", printed)[1]),
    }
    key = problem.solution()
    assert key["sizes"] == answer["sizes"]
    assert np.allclose(key["centroids"], answer["centroids"], atol=1e-4, rtol=0)
    assert key["sse"] == pytest.approx(answer["sse"], abs=1e-9)
    assert score(problem, answer) == 1


def test_the_units_own_examples():
    first = {"clusters": [["A"], ["B", "C", "D", "E", "F"]], "centroids": [[1], [7.6]]}
    second = {"clusters": [["A", "B", "C"], ["D", "E", "F"]], "centroids": [[2], [11]]}
    assert api.solve(UNIT_KMEANS).answer == {"iterations": [first, second], "sse": 4}
    assert "38/5 = 7.6" in str(api.solve(UNIT_KMEANS))
    cluster = {"kind": "centroid", "points": {"A": 4, "B": 6, "C": 8}}
    assert api.solve(cluster).answer == {"centroids": [[6]], "sse_by_cluster": [8], "sse": 8}
    merges = api.solve(UNIT_MATRIX | {"linkage": "complete"}).answer["merges"]
    assert [merge["height"] for merge in merges] == [0.3606, 0.4, 0.4472, 0.5831, 0.922, 1.8385]


@pytest.mark.parametrize(
    ("conventions", "core"),
    [({}, ["A", "B"]), ({"boundary": "strict"}, []), ({"counts_self": False}, []), ({"eps": "sqrt(0.09)"}, ["A", "B"])],
)
def test_a_pair_at_exactly_eps(conventions, core):
    problem = {"kind": "dbscan", "points": {"A": 0.1, "B": 0.4, "C": 5}, "eps": 0.3, "min_pts": 2} | conventions
    assert api.solve(problem).answer["core"] == core


def test_an_empty_cluster_keeps_its_centroid():
    answer = api.solve({"kind": "kmeans", "points": {"A": 1, "B": 3}, "centroids": [2, 50]}).answer
    assert answer == {"iterations": [{"clusters": [["A", "B"], []], "centroids": [[2], [50]]}], "sse": 2}


def test_similarities_merge_the_most_similar_first():
    problem = {"kind": "dendrogram", "labels": list("ABC"), "similarities": [[0.9], [0.2, 0.4]], "cut": {"height": 0.3}}
    single, complete = (api.solve(problem | {"linkage": name}).answer for name in ("single", "complete"))
    assert ([m["height"] for m in single["merges"]], single["clusters"]) == ([0.9, 0.4], [["A", "B", "C"]])
    assert ([m["height"] for m in complete["merges"]], complete["clusters"]) == ([0.9, 0.2], [["A", "B"], ["C"]])


def test_mean_and_median_each_minimise_their_own_sum():
    answer = api.solve({"kind": "centroid", "points": {"A": 1, "B": 2, "C": 9}, "median": True}).answer
    assert (answer["sse"], answer["sse_median"], answer["absolute_mean"], answer["absolute_median"]) == (38, 50, 10, 8)
