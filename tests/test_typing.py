"""Answers as students type them."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.core import typed_json
from grader.core.errors import Unreadable
from grader.core.expressions import parse_number
from grader.core.messages import Exact, Voice
from tests.helpers import UNIT_KMEANS, grader, marked, score, statuses, write

PLANE = {"kind": "centroid", "points": {"A": [-1, 2], "B": [-2, 5]}, "ask": ["centroids"]}
CORE = {"kind": "dbscan", "points": {"D1": [0, 0], "D2": [1, 0], "D3": [9, 9]}, "eps": 1, "min_pts": 2, "ask": ["core"]}


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        *(
            (text, 7.6)
            for text in ("7,6", "7'6", "7’6", " 7.6 ", "38/5", "38/5 = 7,6", "≈ 7.6", "J = 7.6", "7 3/5", "76e-1")
        ),
        *((text, 10**0.5) for text in ("sqrt(10)", "√10", "RAÍZ(10)", "raiz de 10", "√(3² + 1)", "√10 ≈ 3,16")),
        ("−1,5", -1.5),
        ("2√2", 8**0.5),
        ("1.234,5", 1234.5),
        ("-2^2", -4),
    ],
)
def test_numbers(typed, value):
    assert float(parse_number(typed)) == pytest.approx(value)


@pytest.mark.parametrize(
    "typed",
    ["no sé", "1/0", "nan", "1e999", "9^9^9", "3 = 4", "3 4", "1,2,3", "sqrt(-1)", "(" * 500, "__import__('os')", True],
)
def test_what_is_not_one_finite_number_is_unreadable(typed):
    with pytest.raises(Unreadable):
        parse_number(typed)


@given(st.text("0123456789.,'+-*/^√()e =", max_size=130))
def test_any_expression_is_finite_or_unreadable(typed):
    try:
        assert parse_number(typed).is_finite()
    except Unreadable as error:
        assert str(error)


@pytest.mark.parametrize(
    "text",
    [
        "{“centroids”: [[-1.5, 3.5]],}",
        "// mine\n{'Centroids': [[-1.5, 7/2,],], /* done */}",
        "{centroids: [[−1.5, 3.5]]}  # calculator",
        '{"centroids": [(-1,5; 3,5)]}',
        '{"centroids": "(-1.5, 3.5)"}',
        '{"centroids": ["-1,5", "3,5"]}',
        '{"centroids": [{"X": -1.5, "y": "3,5"}]}',
        '{"centroids": [["(-1,5; 3,5)", ""]]}',
    ],
)
def test_files_as_typed(text):
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert score(PLANE, write("answer.json", text.encode(encoding))) == 1


@pytest.mark.parametrize(
    "typed", ["d1, D2", "D1+D2", "{D1 y D2}", "D1D2", ["D2", ["D1"]], "(0, 0), (1; 0)", [[0, 0], [1, 0]], "D1-D2"]
)
def test_sets(typed):
    assert score(CORE, {"core": typed}) == 1


@pytest.mark.parametrize(
    "typed",
    [
        "{A}, {B, C, D, E, F}",
        "A | B C D E F",
        ["bcdef", "a"],
        {"c1": "A", "c2": "B,C,D,E,F"},
        [[1], [2, 3, 10, 11, 12]],
    ],
)
def test_partitions(typed):
    assert statuses(UNIT_KMEANS, {"iterations": [{"clusters": typed}]})[0] == "correct"


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ('{"centroids": [[-1,5,3,5]]}', "in quotes"),
        ('{"centroids": [[0, 0]], "centroids": [[-1.5, 3.5]]}', "twice"),
        ('{"centroids": [[0, 0]], "Centroids": [[-1.5, 3.5]]}', "twice"),
        ('{"centroids": [[NaN, NaN]]}', "finite"),
        ('{"centroides": [[-1.5, 3.5]]}', "Write “centroids”"),
    ],
)
def test_what_is_ambiguous_is_never_guessed(text, advice):
    (step,) = marked(PLANE, write("answer.json", text))["steps"]
    assert (step["status"], step["marks"]) == ("unreadable", 0)
    assert advice in step["message"]


def test_a_thousands_separator_is_read_the_way_that_fits():
    problem = {"kind": "centroid", "points": {"A": 0, "B": 50}, "ask": ["sse"]}
    assert [score(problem, {"sse": typed}) for typed in ("1,250", "1.250", "1,251")] == [1, 1, 0]


def test_an_unquoted_decimal_comma_after_a_key():
    assert typed_json.loads('{"sse": 7,6, "k": 2}') == {"sse": "7,6", "k": 2}


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{\n"sse": [4,\n', "ends too soon, at line 2"), ('{\n"a": 1\n"b": 2}', "line 3"), ("[" * 100_000, "nested")],
)
def test_broken_json_is_refused_with_its_cause(text, cause):
    result = grader("check", write("p.json", PLANE), write("a.json", text), "--json", status=2)
    assert cause in result.stderr and not result.stdout


def test_numbers_print_half_up_in_each_language():
    assert [Voice(language)(Decimal("-2.125")) for language in ("en", "es")] == ["−2.13", "−2,13"]
    assert Voice("es")(Exact((Decimal(7) / 3, Decimal("1.5")))) == "(7/3; 3/2) ≈ (2,33; 1,5)"


@pytest.mark.parametrize(
    "typed",
    [
        "ABC, D, E",
        "ABC D E",
        "A,B,C - D - E",
        ["{A,B,C},{D},{E}", "", ""],
        "((A,B),C), D, E",
        "{{A,B,C},{D},{E}}",
        "C1={A,B,C}; C2={D}; C3={E}",
        "{A,B,C}{D}{E}",
        "(0,1,3) (7) (15)",
        {"A": "c1", "B": "C1", "C": "c1", "D": 2, "E": 3},
    ],
)
def test_a_cut_in_one_line(typed):
    points = dict(zip("ABCDE", [0, 1, 3, 7, 15]))
    problem = {"kind": "dendrogram", "points": points, "linkage": "single", "cut": {"k": 3}, "ask": ["clusters"]}
    assert score(problem, {"clusters": typed}) == 1


@pytest.mark.parametrize(
    "typed", ["D1, D2", ["D1", "D2"], {"D1": 0, "D2": 0, "D3": -1}, {"D1": "a", "D2": "a", "D3": "noise"}]
)
def test_one_dbscan_cluster(typed):
    assert score(CORE | {"ask": ["clusters"]}, {"clusters": typed}) == 1


def test_named_axes_are_read_by_name():
    assert [score(PLANE, {"centroids": [typed]}) for typed in ("y=3.5, x=-1.5", "y=-1.5, x=3.5")] == [1, 0]


@pytest.mark.parametrize(("typed", "expected"), [("k = 2", 1), (2.0, 1), ("k=3 or k=2", 0), ("k≠2", 0), ("−2", 0)])
def test_a_choice_is_one_option(typed, expected):
    clusterings = [[[*"ABCD"]], [[*"AB"], [*"CD"]], [["A"], ["B"], [*"CD"]]]
    problem = {"kind": "elbow", "points": dict(zip("ABCD", [0, 2, 10, 11])), "clusterings": clusterings}
    assert score(problem | {"ask": ["k"]}, {"k": typed}) == expected
    assert score(problem | {"ask": ["sse"]}, {"sse": {"k=1": 92.75, "k = 2": "2+0.5 = 2.5", "3": 0.5}}) == 1
