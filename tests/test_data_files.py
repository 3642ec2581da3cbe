"""The instructor's own problems, and mistakes in them and in assignments."""

import json
import time

import openpyxl
import pytest

from grader import api
from grader.core.errors import GraderError, Unreadable
from grader.core.messages import Voice
from grader.tabular.data import read_text
from grader.tabular.reading import Choices
from tests.helpers import UNIT_MATRIX, UNIT_TRIANGLE, Course, grader, pdf_text, snapshot, write

TREE = {"kind": "dendrogram", "linkage": "single"}
POINTS = {"A": [1, 2.5], "B": [3, 4], "C": [6.5, 0]}
NUMBERED = dict(zip("123", POINTS.values()))


def load(text, name="data.csv", **keys):
    return api.load_problem(write(name, text), TREE | keys)


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("name,x,y\nA,1,2.5\nB,3,4\nC,6.5,0", POINTS),
        ("Mis datos;;\r\n;;\r\nPunto;X;Y\r\nA;1;2,5\r\nB;3;4\r\n;;\r\nC;6,5;0\r\n".encode("cp1252"), POINTS),
        ("A\t1\t2.5\nB\t3\t4\nC\t6.5\t0".encode("utf-16"), POINTS),
        ("x,y,name\n1,2.5,A\n3,4,B\n6.5,0,C", POINTS),
        ("name,2019,2020\nA,1,2.5\nB,3,4\nC,6.5,0", POINTS),
        ("x,y,class\n1,2.5,red\n3,4,red\n6.5,0,blue", NUMBERED),
        ("Alumno,x,y\n1,1,2.5\n2,3,4\n3,6.5,0", NUMBERED),
        ("```csv\nname,x,y\nA,1,2.5\nB,3,4\nC,6.5,0\nTotal,10.5,6.5\n```", POINTS),
        ("1 2,5\n3 4\n6,5 0,0", NUMBERED),
        ("Los puntos\nA(1; 2,5), B = (3, 4) y\nC: (6.5,0)", POINTS),
        (",A,B,C\nx,1,3,6.5\ny,2.5,4,0", POINTS),
        ('"x","y"\n"A",1,2.5\n"B",3,4\n"C",6.5,0', POINTS),
        ("    x   y\nA 1.0 2.5\nB 3.0 4.0\nC 6.5 0.0", POINTS),
        ("0,1\n1.0,2.5\n3.0,4.0\n6.5,0.0", NUMBERED),
        ("# x y\n1.000000e+00 2.500000e+00\n3.000000e+00 4.000000e+00\n6.500000e+00 0.000000e+00", NUMBERED),
        (",Unnamed: 0,name,x,y\n0,0,A,1,2.5\n1,1,B,3,4\n2,2,C,6.5,0", POINTS),
        ("citric acid,sugar\n1,2.5\n3,4\n6.5,0", NUMBERED),
        ("Nº;Edad;Ingresos\n1;1;2,5\n2;3;4\n3;6,5;0", NUMBERED),
        ("x\n1,5\n2,5\n7,25", {"1": [1.5], "2": [2.5], "3": [7.25]}),
    ],
)
def test_points(text, points):
    assert load(text).stored()["points"] == points


def test_arff_and_xlsx():
    header = "% lab\n@RELATION r\n@attribute 'a b' REAL\n@attribute c string\n@attribute d numeric\n@data\n"
    assert load(header + '1,"x, y",2.5 % one\n\n3,z,4\n6.5,z,0', "data.arff").stored()["points"] == NUMBERED
    book = openpyxl.Workbook()
    for row in (["id", "x", "y"], *([label, *point] for label, point in POINTS.items())):
        book.active.append(row)
    book.save("data.xlsx")
    assert api.load_problem("data.xlsx", TREE).stored()["points"] == POINTS


@pytest.mark.parametrize(
    "text",
    [
        ",A,B,C\nA,0,1,9\nB,1,0,2\nC,9,2,0",
        ";A;B\nB;1,0\nC;9;2",
        "A,B,C\nA,0\nB,1,0\nC,9,2,0",
        ",A,B,C\nA,-,,\nB,1,-,\nC,9,2,-",
        ",B,C\nA,1,9\nB,,2",
        ",A,B,C\nA,,1,9\nB,,,2\nC,,,",
        "A,B,C\n0,1,9\n1,0,2\n9,2,0",
        "A,0,1,9\nB,1,0,2\nC,9,2,0",
        ",A,B,C\nA,0.0,1.0,9.0\nB,1.0000000000000002,-2.2e-16,2.0\nC,9.0,2.0,1.1e-16",
        "  A B\nB 1\nC 9 2",
        "| | A | B |\n|---|---|---|\n| B | 1 | |\n| C | 9 | 2 |",
    ],
)
def test_a_matrix_in_any_shape_even_against_the_triangle_inequality(text):
    merges = [{"members": ["A", "B"], "height": 1}, {"members": ["A", "B", "C"], "height": 9}]
    assert api.solve(load(text, linkage="complete")).answer == {"merges": merges}


@pytest.mark.parametrize(
    "text",
    [
        '"","V1","V2","V3"\n"1",0,1,9\n"2",1,0,2\n"3",9,2,0',
        "  1 2\n2 1\n3 9 2",
        '"1","2","3"\n0,1,9\n1,0,2\n9,2,0',
        "0.0e+00,1.0e+00,9.0e+00\n1.0e+00,0.0e+00,2.0e+00\n9.0e+00,2.0e+00,0.0e+00",
        "-,1,9\n1,-,2\n9,2,-",
        ",1,2,3\n1,0,1,9\n2,1,0,2\n3,9,2,0",
    ],
)
def test_a_matrix_with_numbers_for_labels(text):
    assert api.solve(load(text)).answer["merges"][-1] == {"members": ["1", "2", "3"], "height": 2}


def test_the_units_matrix_from_the_command_line_and_in_an_assignment():
    rows = [
        f"D{n};" + ";".join(f"{gap:.4f}".replace(".", ",") for gap in row) for n, row in enumerate(UNIT_TRIANGLE, 2)
    ]
    write("unit.csv", "\n".join([";D1;D2;D3;D4;D5;D6", *rows]))
    expected = api.solve(UNIT_MATRIX | {"linkage": "average", "cut": {"k": 2}}).answer
    solved = grader("solve", "unit.csv", "--kind", "dendrogram", "--linkage", "average", "--cut-k", 2, "--json")
    assert json.loads(solved.stdout) == expected
    course = Course('[[exercise]]\nkind = "dendrogram"\nproblem = "unit.csv"\nlinkage = "average"\ncut = {k = 2}')
    assert course.key("001")["answers"]["q1"] == course.key("002")["answers"]["q1"] == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (",A,B,C\nA,0,1,9\nB,1,0,2\nC,9,3,0", "row B, column C has 2"),
        (",A,B,C,D\nB,1\nC,9\nD,1,2,3", "row B, column C is missing"),
        (",A,B\nB,1\nC,9,2,7", "row C has 3 cells"),
        ('p,xy\nA,"(1,2)"\nB,"(3,4)"', "no numbers"),
        ("p,age,pay\nA,25,over 300\nB,30,under 350", "row 2, column pay.*--columns"),
        ("p;pay\nA;18.000\nB;22.531", "thousands.*--decimal-mark"),
        ("0,1\n1,1\n2,5\n7,7", "headings or a point.*--header"),
        ("flat,x,y\n7,1,1\n8,2,5\n9,7,7\n10,3,3", "column flat counts up.*--label"),
        ("1,0.5,0.2\n0.5,1,0.9\n0.2,0.9,1", "symmetric.*--data"),
        ("p,x,y\nA,NA,NA\nB,3,4\nC,5,6", "row 2, column x"),
        ("p,x,y\nA,1,2\nB,3,4\nC,,", "row 4, column x"),
        ("p,x,day\nA,1,2024-01-05\nB,3,2024-01-06", "column day"),
        ("p,x,y\nA,1,2\nB,3,4\nC,?,?", "row 4, column x"),
        ("p;x\nA;1.234\nB;2,5", "thousands"),
        ("p,x\nA,1\nA,2", "twice"),
        ("\n".join(map(str, range(600))), "500 points"),
    ],
)
def test_a_doubtful_table_is_refused_naming_the_cell(text, cause):
    with pytest.raises(GraderError, match=f"data.csv: .*{cause}"):
        load(text)


@pytest.mark.parametrize(
    "options", [["kmeans", "--k", 4], ["dendrogram", "--linkage", "ward"], ["dbscan", "--eps", 9, "--min-pts", 4]]
)
def test_200_points_solve_with_short_working(options):
    write("many.csv", "\n".join(f"{n * 37 % 101}.{n % 7},{n * n % 89}" for n in range(200)))
    grader("solve", "many.csv", "--kind", *options, "--pdf", "solution.pdf")
    text = pdf_text("solution.pdf")
    assert "Final answers" in text and text.count("\f") < 25


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ('seed = 1\n[[exercise]]\nkind = "kmeans"\nk = 9', ["exercise 1", "k:", "“9”", "5 at most"]),
        ('seed = 1\n[[exercise]]\nkind = "kmean"', ["kind", "“kmean”", "dbscan"]),
        (
            'seed = 1\n[[exercise]]\nkind = "dendrogram"\nlinkage = "median"',
            ["linkage", "“median”", "single, complete"],
        ),
        ('seed = 1\n[[exercise]]\nkind = "dbscan"\nminpts = 3', ["“minpts”", "Did you mean “min_pts”"]),
        ('seed = 1\n[[exercise]]\nkind = "dendrogram"\ncut = {k = 0}', ["cut", "“0”"]),
        ('seed = 1\n[[exercise]]\nkind = "kmeans"\nask = ["area"]', ["ask", "“area”", "iterations, sse"]),
        ('seed = 1\n[[exercise]]\nkind = "kmeans"\nmarks = 2,5', ["line 4", "marks = 2,5"]),
        ('seed = 1\n[[exercise]]\nkind = "kmeans"\nproblem = "gone.json"', ["gone.json", "no such file"]),
        ('[[exercise]]\nkind = "kmeans"', ["seed", "required"]),
        ('seed = 1\nlanguage = "es"\npaper = "a5"\n[[exercise]]\nkind = "kmeans"', ["se encontró «a5»", "a4, letter"]),
        ('seed = 1\n[wording]\nkmeans.task = "{secret}"\n[[exercise]]\nkind = "kmeans"', ["kmeans.task", "{k}"]),
    ],
)
def test_a_mistake_in_an_assignment_is_named_and_nothing_is_written(text, parts):
    said = grader("generate", write("hw.toml", text), "--count", 2, status=2).stderr
    assert [part for part in parts if part not in said] == []
    assert "hw.toml" in said
    assert list(map(str, snapshot("."))) == ["hw.toml"]


@pytest.mark.parametrize(
    ("problem", "cause"),
    [
        ({"kind": "kmeans", "points": {"A": [1, 2], "B": [1]}, "k": 1}, "B: found 1 coordinate"),
        ({"kind": "kmeans", "points": {"A": [1], "B": ["x"]}, "k": 1}, "points.B.1: “x” is not a number"),
        ({"kind": "centroid", "points": {"A": 1, "B": 2}, "clusters": [["A"]]}, "“B” must be in exactly one"),
        ({"kind": "dendrogram", "points": {"A": 1, "B": 2}}, "linkage: this key is required"),
        ({"kind": "dbscan", "points": {"A": 1}, "eps": -1, "min_pts": 2}, "eps: found “-1”; allowed: more than 0"),
        ([1, 2], "allowed: a table"),
    ],
)
def test_a_mistake_in_a_problem_is_named(problem, cause):
    said = grader("solve", write("p.json", problem), status=2).stderr
    assert "p.json" in said and cause in said


def test_the_options_settle_what_has_two_readings():
    text = "flat;Edad;Ingresos;Zona\n7;25;18.000;N\n8;30;22.500;N\n9;45;60.000;S\n10;52;58.000;S"
    problem = load(text, label="flat", columns=["ingresos", 2], decimal_mark=",").stored()
    assert problem["points"]["7"] == [18000, 25] and problem["variables"] == ["Ingresos", "Edad"]
    assert [len(load("0,1\n1,1\n2,5", header=each).points) for each in (True, False)] == [2, 3]
    assert load("v,P,Q\nage,1,3\npay,2,4", across=True).stored()["points"] == {"P": [1, 2], "Q": [3, 4]}


def test_every_command_says_how_it_read_a_table():
    write("d.csv", "Our survey\nname,Age,Pay,Area\nA,1,2,N\nB,3,4,N\nC,9,9,S\nTotal,13,15,\nSource: made up")
    said = (
        "d.csv: read as 3 points, with the columns Age, Pay. Their names are in column name. Columns left out: Area. "
        "Rows left out, as titles, units, notes or totals: 1, 6, 7."
    )
    course = Course('[[exercise]]\nkind = "centroid"\nproblem = "d.csv"')
    write("a.json", {"sse": 1})
    assert said in str(course.summary) and said in grader("preview", course.file).stdout
    for command in (["solve", "d.csv", "--json"], ["check", "d.csv", "a.json"]):
        assert grader(*command, "--kind", "centroid").stderr.strip() == said


def test_arff_as_weka_writes_it():
    header = "@relation r\n@attribute 'buyer\\'s age' numeric\n@attribute id integer\n@attribute class {a,b}\n@data\n"
    problem = load(header + "{0 1.5,1 2.5}\n{1 9,2 b}\n{}", "d.arff").stored()
    assert list(problem["points"].values()) == [[1.5, 2.5], [0, 9], [0, 0]] and problem["variables"][0] == "buyer's age"
    assert "Weka would cluster by class too" in grader("solve", "d.arff", "--kind", "weka", "--k", 2, status=2).output


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Country,2010,2020\nChile,1,2\nPeru,2,5\nCuba,7,1", "--header"),
        ("A,NA,NA\nB,1,2\nC,3,5", "row 1, column 2"),
        ("P,x,y,,P,x,y\nA,1,2,,C,5,6\nB,3,4,,D,7,9", "comes twice"),
        ("x,y,target\n1,2,0\n3,4,0\n9,9,1", "--columns"),
        ("id,age,pay\n1,20,3\n2,30,4\n2,40,5\n7,50,9", "--columns"),
        (",P1,P2,P3\nAge,1,2,3\nPay,4,5,7", "--across"),
    ],
)
def test_what_may_not_be_measurements_is_refused(text, said):
    assert said in grader("solve", write("d.csv", text), "--kind", "centroid", status=2).output


def test_zeros_make_no_matrix_of_points_and_may_pad_a_triangle():
    for row in ("0,0", "0,5"):
        assert list(load(f"name,x,y\nA,{row}\nB,3,0\nC,0,4").points) == list("ABC")
    keys = {"kind": "dendrogram", "linkage": "single"}
    assert api.load_problem(write("m.csv", "0,0,0\n2,0,0\n5,4,0"), keys).matrix["1"]["3"] == 5
    assert load("5.099999999999999645e+00 1.0e+00\n2.0e+00 3.0e+00").precision == 2


def test_remarks_beside_a_matrix_are_left_out_and_named():
    path = write("m.csv", ",A,B,C,Notes\nA,0,1,9,ok\nB,1,0,2,\nC,9,2,0,checked")
    said = grader("solve", path, "--kind", "dendrogram", "--linkage", "complete", "--json")
    assert "Columns left out: Notes" in said.stderr and '"height": 9' in said.stdout


def read(text, **choices):
    return read_text(text, Choices(**choices))


def said_of(reading):
    return Voice("en")(reading.account)


TIBBLE = """# A tibble: 3 × 3
  name    age   pay
  <chr> <dbl> <dbl>
1 A       1     2.5
2 B       3     4
3 C       6.5   0
"""
BODY = "A,1,2.5\nB,3,4\nC,6.5,0\n"


@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        ("name,age,pay\n,years,€\n" + BODY, [2]),
        ("name,age,pay\n,%,%\n" + BODY, [2]),
        ("Survey\nname,age,pay\n-,(moons),[shells]\n" + BODY, [1, 3]),
        ("name,age,pay\nunit,moons,shells\n" + BODY, [2]),
        ("name,age,pay\n,,mg/dL\n" + BODY, [2]),
        ("name,age,pay\n<chr>,<dbl>,<dbl>\n,yr,USD\n" + BODY, [2, 3]),
        ("name age pay\n     yr  EUR\nA 1 2.5\nB 3 4\nC 6.5 0", [2]),
        (TIBBLE, [1, 3]),
        (TIBBLE.replace("×", "x"), [1, 3]),
        (",Measures,\nname,age,pay\n" + BODY, [1]),
        ("Our small survey\nname age pay\nA 1 2.5\nB 3 4\nC 6.5 0", [1]),
    ],
)
def test_units_and_types_under_the_headings_do_not_name_the_variables(text, left_out):
    reading = read(text)
    assert reading.keys == {"points": POINTS, "variables": ["age", "pay"]}
    assert reading.rows_left_out == left_out


def test_the_columns_settle_which_of_two_rows_has_the_headings():
    text = "name,age,pay\ntext,moons,shells\n" + BODY
    with pytest.raises(GraderError, match=r"rows 1 and 2.*--columns"):
        load(text)
    assert read(text, columns=["age", "pay"]).keys == {"points": POINTS, "variables": ["age", "pay"]}
    assert read(text, columns=["moons"]).variables == ["moons"]


@pytest.mark.parametrize(
    "text",
    [
        "array([[1. , 2.5],\n       [3. , 4. ],\n       [6.5, 0. ]])",
        "Out[3]:\narray([[1. , 2.5],\n       [3. , 4. ],\n       [6.5, 0. ]],\n      dtype=float32)",
        "X = np.array([[1,2.5],[3,4],[6.5,0],], dtype=np.float64)",
        "[[1.  2.5]\n [3.  4. ]\n [6.5 0. ]]",
        "[[1.0e+00\n  2.5e+00]\n [3.0e+00\n  4.0e+00]\n [6.5e+00\n  0.0e+00]]",
    ],
)
def test_points_as_numpy_prints_them(text):
    assert load(text, "data.txt").stored()["points"] == NUMBERED


def test_an_array_has_no_headings_and_no_thousands():
    assert read("array([[0, 1], [1.125, 300]])").rows == [[0, 1], [1.125, 300]]
    assert load("array([[0, 1, 9],\n [1, 0, 2],\n [9, 2, 0]])").matrix["1"]["3"] == 9


def test_a_flat_array_is_a_line_or_condensed_distances():
    assert read("array([1, 9, 2, 5])").rows == [[1], [9], [2], [5]]
    with pytest.raises(GraderError, match="--data"):
        load("array([1, 9, 2])")
    assert read("array([1, 9, 2])", data="points").rows == [[1], [9], [2]]
    matrix = load("array([1, 2, 3, 4, 5, 6])", data="distances").matrix
    assert [matrix["1"]["4"], matrix["2"]["3"], matrix["3"]["4"]] == [3, 4, 6]


@pytest.mark.parametrize(
    "text",
    [
        "array([[1, 2],\n ...,\n [5, 6]], shape=(2000, 2))",
        TIBBLE + "# ℹ 140 more rows",
        TIBBLE + "# … with 2 more variables: a <dbl>, b <dbl>",
        "     x   y\n0    1   2\n..  ..  ..\n99   5   6\n\n[100 rows x 2 columns]",
        "   a  ...  z\n0  1  ...  2\n1  5  ...  6",
        "  x y\n1 1 2\n2 5 6\n [ reached 'max' / getOption(\"max.print\") -- omitted 9 rows ]",
    ],
)
def test_a_shortened_printout_is_refused(text):
    with pytest.raises(GraderError, match="only part of the data"):
        load(text)


@pytest.mark.parametrize(
    ("form", "unit"),
    [
        ("{} €", "€"),
        ("${}", "$"),
        ("{}%", "%"),
        ("{} kg", "kg"),
        ("{}m", "m"),
        ("USD {}", "USD"),
        ("{} goals", "goals"),
    ],
)
def test_a_column_with_one_unit_is_read_as_its_numbers(form, unit):
    rows = [f"{name};{form.format(age)};{form.format(pay)}" for name, (age, pay) in POINTS.items()]
    reading = read("\n".join(["name;age;pay", *rows]))
    assert reading.keys == {"points": POINTS, "variables": ["age", "pay"]}
    assert f"age ({unit}), pay ({unit})" in said_of(reading)
    assert read("\n".join(row[2:] for row in rows), columns=[1, 2]).keys == {"points": NUMBERED}


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ('p,pay\nA,"$1,200.50"\nB,-$3.25', {"A": [1200.5], "B": [-3.25]}),
        ("p;pay\nA;1.200,50 €\nB;-3,25\u00a0€", {"A": [1200.5], "B": [-3.25]}),
        ("p w pay\nA 3 kg 120 €\nB 4 kg 90 €", {"A": [3, 120], "B": [4, 90]}),
        ("pay,x\n120 €,5\n90 €,7", {"1": [120, 5], "2": [90, 7]}),
        ("length\n3 m\n5 m", {"1": [3], "2": [5]}),
        ("p,age\nA,1 year\nB,4 years", {"A": [1], "B": [4]}),
        (",A,B,C\nx,1 kg,3 kg,6.5 kg\ny,2.5 m,4 m,0 m", POINTS),
        ("name,100m,400m\n" + BODY, POINTS),
        ("group,x\n1A,5\n2B,7", {"1A": [5], "2B": [7]}),
        ("2024 survey\np,w\nA,3 kg\nB,4 kg\nTotal,7 kg", {"A": [3], "B": [4]}),
    ],
)
def test_amounts(text, points):
    assert read(text).keys["points"] == points


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("p,w\nA,3 kg\nB,400 g\nC,5 kg", "row 3, column w.*“3 kg” and “400 g”"),
        ("pay,x\n$3,1\n4 €,5", "row 3, column pay.*“\\$3” and “4 €”"),
        ("p,w\nA,15%\nB,0.2\nC,30%", "“15%” and “0.2”"),
        ("p,w\nA,1\nB,2\nC,5\nD,3 kg", "row 5, column w"),
        (",A,B\nB,1 km\nC,900 m,2 km", "“1 km” and “900 m”"),
    ],
)
def test_mixed_units_are_refused_by_name(text, cause):
    with pytest.raises(GraderError, match=cause):
        load(text)


@pytest.mark.parametrize(
    ("text", "label", "points"),
    [
        ("      x    y\ntown        \nA   1.0  2.5\nB   3.0  4.0\nC   6.5  0.0", "town", POINTS),
        ("x    y\ntown\nA   1.0  2.5\nB   3.0  4.0\nC   6.5  0.0\n\n[3 rows x 2 columns]", "town", POINTS),
        (
            "             x    y\nHome town\nA          1.0  2.5\nB          3.0  4.0\nC          6.5  0.0",
            "Home town",
            POINTS,
        ),
        ("        0    1\nflat\n1     1.0  2.5\n2     3.0  4.0\n3     6.5  0.0", "flat", NUMBERED),
        ("\tx\ty\nname\t\t\nA\t1\t2.5\nB\t3\t4\nC\t6.5\t0", "name", POINTS),
    ],
)
def test_a_pandas_printout_with_a_named_index(text, label, points):
    reading = read(text)
    assert reading.keys["points"] == points
    assert reading.label_column == label


@pytest.mark.parametrize(
    "text",
    [
        "A,B,C,name\n0,1,9,A\n1,0,2,B\n9,2,0,C",
        "A,B,C\n0,1,9,A\n1,0,2,B\n9,2,0,C",
        "0,1,9,A\n1,0,2,B\n9,2,0,C",
        "A,B,C,\n0,,,A\n1,0,,B\n9,2,0,C",
        "A,B,C,\n0,1,9,A\n,0,2,B\n,,0,C",
        "A B\n1 B\n9 2 C",
        ",A,B,C,\nA,0,1,9,A\nB,1,0,2,B\nC,9,2,0,C",
        ",A,B,C\nA,0,1 km,9 km\nB,1 km,0,2 km\nC,9 km,2 km,0",
        "      A  B  C\ntown\nA     0  1  9\nB     1  0  2\nC     9  2  0",
        "to    A  B  C\nfrom\nA     0  1  9\nB     1  0  2\nC     9  2  0",
        "  A B C\nA\nB 1\nC 9 2",
    ],
)
def test_a_matrix_with_labels_last_or_units_or_a_named_index(text):
    matrix = load(text).matrix
    assert [matrix["A"]["B"], matrix["A"]["C"], matrix["B"]["C"]] == [1, 9, 2]


@pytest.mark.parametrize(
    "footer",
    [
        "Grand total,10.5,6.5",
        "Mean,3.5,2.17\nSD,2.78,2.02",
        ",10.5,6.5",
        "Total,,6.5",
        "Source: INE,2020",
        "Made up by us",
    ],
)
def test_a_true_total_or_a_note_is_left_out(footer):
    reading = read("name,x,y\n" + BODY + footer)
    assert reading.keys["points"] == POINTS
    assert reading.rows_left_out[0] == 5


@pytest.mark.parametrize(
    ("footer", "cause"),
    [
        ("Media,7,1", "row 5.*“Media”.*rename"),
        ("Total,10.5,9", "row 5.*“Total”.*rename"),
        ("Subtotal,4,4\nD,1,1", "row 5.*“Subtotal”.*rename"),
        ("Max,6.5,4", "row 5.*“Max”.*rename"),
        ("D,tbd,tbd", "row 5, column x"),
        ("D,1;2", "row 5, column x"),
        ("\nD,<1,>9", "row 6, column x"),
        ("New York,,", "row 5, column x"),
    ],
)
def test_a_last_row_that_may_be_a_point_is_not_dropped(footer, cause):
    with pytest.raises(GraderError, match=cause):
        load("name,x,y\n" + BODY + footer)


def test_a_name_like_a_totals_may_be_a_points_or_an_objects():
    text = "name,x,y\n" + BODY + "Media,7,1"
    assert read(text.replace("Media", "Media sector")).labels == ["A", "B", "C", "Media sector"]
    assert read(text.replace("Media", "Max")).labels == ["A", "B", "C", "Max"]
    assert read(",Alta,Baja\nBaja,1\nMedia,9,2").labels == ["Alta", "Baja", "Media"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,x,y\n" + BODY + "Luis 5 6", "row 5, column x"),
        ("x,y\n1,2\n3,5\n7,1\n5;6", "row 5, column x"),
        ("x\n1\n5\n9\n7o", "row 5, column x"),
        ("name,x,y\n" + BODY + "Media,,", "row 5.*rename"),
        ("x y\nA\nB 1 2\nC 4 4", "row [23]"),
        ("Z,$1,$2\n" + BODY, "headings or a point.*--header"),
        ("name,x,y\nZ,1 kg,2 kg\n" + BODY, "“1 kg” and “1”"),
        ("p,pets\nA,3 cats\nB,4 dogs", "“3 cats” and “4 dogs”"),
        ("course,x\n1 ESO,4\n2 ESO,9\n3 ESO,1", "column course.*--label"),
        (",A,B,C\nA,#REF!,1,9\nB,1,0,2\nC,9,2,0", "row 2, column A"),
    ],
)
def test_a_row_or_column_with_a_slip_is_named(text, cause):
    with pytest.raises(GraderError, match=cause):
        load(text)


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ('p,x\nA,"1 200 €"\nB,"3 400 €"', {"points": {"A": [1200], "B": [3400]}}),
        ("x,y\n25,1 200\n30,3 400", {"points": {"1": [25, 1200], "2": [30, 3400]}}),
        ("  x\n0 5\n1 3", {"points": {"0": [5], "1": [3]}}),
        ("Points\n1 5\n4 3", {"points": {"1": [1, 5], "2": [4, 3]}}),
        (
            "  [,1] [,2]\n[1,] 1 2\n[2,] 3 5",
            {"points": {"[1,]": [1, 2], "[2,]": [3, 5]}, "variables": ["[,1]", "[,2]"]},
        ),
        ("name,x,y\n" + BODY + "Table 1", {"points": POINTS}),
        ("Our small survey\nname m h\nA 1 2.5\nB 3 4\nC 6.5 0", {"points": POINTS, "variables": ["m", "h"]}),
    ],
)
def test_spaces_in_numbers_and_titles_make_no_columns(text, keys):
    assert read(text).keys == keys


def test_remarks_do_not_label_a_matrix_nor_a_type_an_index():
    matrix = read("A,B,C,Notes\n0,1,9,ok\n1,0,2,fine\n9,2,0,good")
    assert (matrix.form, matrix.labels, matrix.columns_left_out) == ("distances", ["A", "B", "C"], ["Notes"])
    tibble = read("# A tibble: 2 × 1\n      x\n  <dbl>\n1     5\n2     3")
    assert (tibble.rows, tibble.rows_left_out) == ([[5], [3]], [1, 3])


def test_the_longest_data_set_is_read_in_seconds():
    text = "id,a,b\n" + "\n".join(f"p{n},{n % 97},{n % 13}" for n in range(20_000))
    started = time.process_time()
    assert len(read_text(text, Choices(), to_sample=True).labels) == 20_000
    assert time.process_time() - started < 20


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("level,x,y\nAlta,9,8\nMedia,5,4\nBaja,2,1", "could sum up other rows or be a point"),
        ("level,x,y\nAlta,9,8\nBaja,2,1\nMedia,5,4", "could sum up other rows or be a point"),
        ("level,x,y\nAlta,9,8\nMedia,4,3\nBaja,2,1\nNula,1,0", "could sum up other rows or be a point"),
        ("net,x,y\n3G,1,2\n4G,3,5\n5G,7,4", "names or amounts"),
        ("race,x,y\n100m,1,2\n200m,3,5\n400m,7,4", "names or amounts"),
        ("x y\nAna\nLuis 1 2\nEva 3 5\nBob 7 4", "row 3"),
        ("Exercise 3,Clustering\nt,h\n1,2\n3,5\n7,4", "could each be the headings"),
        ("name,energy\nA,12 mWh\nB,35 MWh\nC,9 MWh", "12 mWh"),
    ],
)
def test_a_table_with_two_readings_is_not_given_either(text, said):
    with pytest.raises(Unreadable, match=said):
        read(text)


def test_a_total_in_the_column_of_classes_is_left_out():
    reading = read("x,y,class\n1,2,u\n3,5,u\n7,4,v\n2,2,v\n13,13,Total")
    assert [list(row) for row in reading.rows] == [[1, 2], [3, 5], [7, 4], [2, 2]]


def test_a_lone_column_of_amounts_is_not_split_at_its_commas():
    assert [float(x) for (x,) in read("price\n$1,25\n$3,5\n$4,1").rows] == [1.25, 3.5, 4.1]


@pytest.mark.parametrize("name", ["Total ventas", "TOTAL (3 shops)", "Σ", "Overall", "All"])
def test_a_last_row_that_hints_at_a_total_is_one_if_it_is_the_sum(name):
    points = "N,x,y\nA,1,2\nB,3,4\nC,8,9\n"
    assert len(read(f"{points}{name},12,15").rows) == 3
    assert len(read(f"{points}{name},12,14").rows) == 4
