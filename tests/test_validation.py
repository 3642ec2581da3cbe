"""Purity, entropy and the Rand index."""

import numpy as np
import pytest
from scipy.stats import entropy
from sklearn.metrics import pair_confusion_matrix, rand_score

from grader.core.errors import GraderError
from grader.core.messages import Voice
from grader.exercises.registry import parse_problem
from tests.helpers import drawn, marked, mistakes, score, statuses

# Manning, Raghavan and Schütze, Introduction to Information Retrieval, page 359, as quoted in
# https://stats.stackexchange.com/questions/89030
SEVENTEEN = {"kind": "validation", "counts": [[5, 1, 0], [1, 4, 1], [2, 0, 3]]}
# Tan, Steinbach and Kumar, Introduction to Data Mining, chapter 8, as a third party's tests quote it.
NEWS = [
    [3, 5, 40, 506, 96, 27],
    [4, 7, 280, 29, 39, 2],
    [1, 1, 1, 7, 4, 671],
    [10, 162, 3, 119, 73, 2],
    [331, 22, 5, 70, 13, 23],
    [5, 358, 12, 212, 48, 13],
]


def key_of(counts):
    return parse_problem({"kind": "validation", "counts": counts}).solution()


KEY = key_of(SEVENTEEN["counts"])


def test_the_published_pair_counts():
    assert KEY["pairs"] == {"TP": 20, "FP": 20, "FN": 24, "TN": 72}


def test_the_published_purities_and_entropies():
    key = key_of(NEWS)
    purities = [0.7474, 0.7756, 0.9796, 0.4390, 0.7134, 0.5525, 0.7203]
    entropies = [1.2270, 1.1472, 0.1813, 1.7487, 1.3976, 1.5523, 1.1450]
    assert [*key["purities"].values(), key["purity"]] == pytest.approx(purities, abs=1e-4)
    assert [*key["entropies"].values(), key["entropy"]] == pytest.approx(entropies, abs=1e-4)


@pytest.mark.parametrize("seed", range(25))
def test_it_agrees_with_scipy_and_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    counts = rng.integers(0, 6, rng.integers(2, 6, 2))
    counts[:, 0] += counts.sum(axis=1) == 0
    clusters, classes = (np.repeat(axis.ravel(), counts.ravel()) for axis in np.indices(counts.shape))
    key, entropies = key_of(counts.tolist()), entropy(counts, base=2, axis=1)
    (tn, fp), (fn, tp) = pair_confusion_matrix(classes, clusters) // 2
    assert key["pairs"] == {"TP": tp, "FP": fp, "FN": fn, "TN": tn}
    assert key["rand"] == pytest.approx(rand_score(classes, clusters))
    assert list(key["entropies"].values()) == pytest.approx(entropies)
    assert key["entropy"] == pytest.approx(np.average(entropies, weights=counts.sum(axis=1)))
    assert key["purity"] == pytest.approx(counts.max(axis=1).sum() / counts.sum())
    assert score({"kind": "validation", "counts": counts.tolist()}, key) == 1


def test_fractions_and_percentages_are_read():
    written = {"purities": {"1": "5/6", "2": "66,7 %", "3": "60%"}, "purity": "12/17", "rand": "68%"}
    assert score(SEVENTEEN, KEY | written) == 1


def test_a_value_in_another_clusters_box_is_wrong():
    exchanged = dict(zip("213", KEY["entropies"].values()))
    assert score(SEVENTEEN, KEY | {"entropies": exchanged}) < 0.9


def test_a_wrong_entropy_is_followed_into_the_overall_one():
    answer = KEY | {"entropies": {"1": 0.95, "2": 1.25, "3": 0.97}, "entropy": 1.06}
    assert statuses(SEVENTEEN, answer)[2:4] == ["partial", "follow_through"]


def test_a_wrong_tp_carried_into_all_four_counts_is_one_slip():
    answer = KEY | {"pairs": {"TP": 19, "FP": 21, "FN": 25, "TN": 71}, "rand": 0.66}
    assert score(SEVENTEEN, answer) == 0.875
    assert score(SEVENTEEN, answer | {"pairs": {"TP": 19, "FP": 23, "FN": 23, "TN": 71}}) < 0.8


def test_a_miscopied_count_is_named_and_is_one_slip():
    result = marked(SEVENTEEN, key_of([[5, 1, 0], [1, 9, 1], [2, 0, 3]]))
    assert result["score"] == 0.875 and "read 9 where the table has 4" in result["steps"][0]["message"]


def test_one_number_for_every_cluster_earns_nothing():
    assert score(SEVENTEEN, {"entropies": [1, 1, 1], "entropy": 1}) == 0


def test_jaccard_for_rand_is_named():
    assert mistakes(SEVENTEEN, KEY | {"rand": 0.31}) == {"rand-without-tn"}


def test_everyone_takes_as_many_logarithms():
    tables = [np.array(drawn("validation", seed).counts) for seed in range(20)]
    assert {(table.sum(), np.count_nonzero(table)) for table in tables} == {(30, 8)}


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"counts": [[1, 2], [3, 4, 5]]}, "3 counts for 2 classes"),
        ({"counts": [[1, 2], [3, 4]], "classes": ["x", "y", "z"]}, "2 counts for 3 classes"),
        ({"counts": [[1, 2], [0, 0]]}, "no objects"),
        ({"counts": [[1, 2], [-1, 3]]}, "counts"),
        ({"counts": [[1, 2], [1.5, 3]]}, "counts"),
    ],
)
def test_a_bad_table_is_refused(given, said):
    with pytest.raises(GraderError, match=said):
        parse_problem({"kind": "validation", **given})


def test_exchanging_fp_and_fn_loses_those_two_counts_alone():
    answer = KEY | {"pairs": {"TP": 20, "FP": 24, "FN": 20, "TN": 72}}
    result = marked(SEVENTEEN, answer)
    assert result["score"] == 0.85 and mistakes(SEVENTEEN, answer) == {"swapped-fp-fn"}
    assert "cancels" not in result["steps"][4]["message"]


@pytest.mark.parametrize(
    ("language", "definition"),
    [("en", "FP if only the cluster, FN if only the class"), ("es", "FP, si solo clúster; FN, si solo clase")],
)
def test_a_sheet_that_asks_for_the_pairs_alone_defines_fp_and_fn(language, definition):
    (rule,) = parse_problem(SEVENTEEN | {"ask": ["pairs"]}).conventions()
    assert definition in Voice(language)(rule)


@pytest.mark.parametrize("guess", [0, 2])
def test_one_number_in_every_box_of_the_pairs_earns_nothing(guess):
    problem = {"kind": "validation", "counts": [[2, 0], [0, 2]], "ask": ["pairs"]}
    assert score(problem, {"pairs": dict.fromkeys(("TP", "FP", "FN", "TN"), guess)}) == 0
