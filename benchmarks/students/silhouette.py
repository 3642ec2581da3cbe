"""Students of `silhouette`."""

from fractions import Fraction

from benchmarks.students.base import Cohort, Json, Student
from benchmarks.students.data import Matrix, exact, labels_of, matrix_of, random_number
from benchmarks.students.ways import Partition, without

PREFIXES = {"clusters": "", "alternative": "alternative_"}
CONSTANTS = {"all ones": Fraction(1), "all halves": Fraction(1, 2), "all zeros": Fraction()}


def _separation(label: str, others: Partition, matrix: Matrix, student: Student) -> Fraction:
    if student.habit == "nearest-point":
        return min(matrix[label, other] for cluster in others for other in cluster)
    means = [
        student.mean(f"{label} to cluster {n}", [matrix[label, other] for other in cluster])
        for n, cluster in enumerate(others, 1)
    ]
    return student.number(f"b of {label}", student.first(f"nearest cluster to {label}", sorted(means)))


def _score(label: str, clusters: Partition, matrix: Matrix, student: Student) -> Fraction:
    if student.habit in CONSTANTS:
        return CONSTANTS[student.habit]
    if student.habit == "random numbers":
        return exact(random_number(-0.2, 0.9, student.rng))
    own = next(cluster for cluster in clusters if label in cluster)
    if len(own) == 1:
        return Fraction()
    mates = own if student.habit == "self-in-mean" else without(own, label)
    a = student.number(f"a of {label}", student.mean(f"{label} to its own", [matrix[label, mate] for mate in mates]))
    b = _separation(label, [cluster for cluster in clusters if cluster != own], matrix, student)
    if student.habit == "swapped-a-b":
        a, b = b, a
    if a == b:
        return Fraction()
    if student.style.formula == "ratio":
        return 1 - student.keep(a / b) if a < b else student.keep(b / a) - 1
    difference = student.number(f"b - a of {label}", b - a, signed=True)
    return difference / student.first(f"larger of a and b of {label}", [x for x in (max(a, b), min(a, b)) if x])


def solve(problem: Json, student: Student) -> Json:
    matrix = matrix_of(problem, student)
    answer: Json = {}
    means = {}
    for n, key in enumerate((key for key in PREFIXES if key in problem), 1):
        prefix = PREFIXES[key]
        student.begin(f"{prefix}scores")
        scores = {
            label: student.box(label, _score(label, problem[key], matrix, student), signed=True)
            for label in labels_of(problem)
        }
        answer[f"{prefix}scores"] = {label: student.write(score) for label, score in scores.items()}
        student.begin(f"{prefix}mean")
        means[str(n)] = student.box("mean", student.mean("scores", list(scores.values()), signed=True), signed=True)
        answer[f"{prefix}mean"] = student.write(means[str(n)])
    if "alternative" in problem:
        student.begin("better")
        answer["better"] = student.first("higher mean", sorted(means, key=means.__getitem__, reverse=True))
    return answer


def one_for_all(problem: Json, student: Student) -> Json:
    """Works out the first object, and gives its score to the others and to the mean."""
    answer = solve(problem, student)
    for prefix in (prefix for key, prefix in PREFIXES.items() if key in problem):
        score = next(iter(answer[f"{prefix}scores"].values()))
        answer |= {f"{prefix}scores": dict.fromkeys(labels_of(problem), score), f"{prefix}mean": score}
    if "alternative" in problem:
        answer["better"] = "1" if answer["mean"] >= answer["alternative_mean"] else "2"
    return answer


COHORT = Cohort(
    solve,
    formulas=("plain", "ratio"),
    misconceptions=("self-in-mean", "nearest-point", "swapped-a-b"),
    guesses=dict.fromkeys((*CONSTANTS, "random numbers"), solve),
    shortcuts={"one score for all": one_for_all},
    choices=lambda problem: {"better": 2} if "alternative" in problem else {},
)
