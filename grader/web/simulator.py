"""Running an algorithm on a scene, for the page to draw. Points are referred to by their position in the scene."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import combinations
from random import Random
from typing import Any

from grader.algorithms import dbscan, geometry, kmeans, linkage, scaling
from grader.algorithms.kmeans import Iteration
from grader.core.blocks import Tree
from grader.core.errors import Unreadable
from grader.core.messages import Voice, say
from grader.core.numbers import ZERO, Group, Point, rounded, to_json
from grader.exercises.drawing import even_groups, shuffled
from grader.exercises.registry import parse_problem
from grader.render.figures.charts import leaf_order
from grader.web.scene import MOST_CLUSTERS, Scene

Json = dict[str, Any]
XY = tuple[float, float]
_MOST_ITERATIONS = 40
_RESTARTS, _ELBOW_RESTARTS = 10, 3


def _homes(scene: Scene, clusters: Sequence[Group]) -> list[int | None]:
    home = {label: n for n, cluster in enumerate(clusters) for label in cluster}
    return [home.get(label) for label in scene.labelled]


class _Space:
    """Where k-means measures: the scene's own units, or each column scaled to 0..1."""

    def __init__(self, scene: Scene) -> None:
        axes = [scaling.origin_and_unit(column, "min-max") for column in zip(*scene.points)]
        self.axes = [(origin, unit or Decimal(1)) if scene.scale else (ZERO, Decimal(1)) for origin, unit in axes]
        self.scene = scene
        self.points = {label: self.inward(point) for label, point in scene.labelled.items()}

    def inward(self, point: Point) -> Point:
        return tuple((value - origin) / unit for value, (origin, unit) in zip(point, self.axes))

    def outward(self, point: Sequence[Decimal | float]) -> list[float]:
        return [float(value) * float(unit) + float(origin) for value, (origin, unit) in zip(point, self.axes)]

    def start(self, way: str, k: int, seed: int) -> list[Point]:
        if way == "placed":
            return list(map(self.inward, self.scene.centroids))
        labels, k = (
            list(self.points) if way == "first" else shuffled(list(self.points), Random(seed)),
            min(k, len(self.points)),
        )
        groups = even_groups(labels, k) if way == "partition" else [[label] for label in labels[:k]]
        return [geometry.mean([self.points[label] for label in group]) for group in groups]

    def final_sse(self, start: list[Point]) -> float:
        return float(kmeans.sse(self.points, kmeans.run(self.points, start, limit=_MOST_ITERATIONS)[-1]))

    def boundaries(self, centroids: Sequence[Point]) -> list[list[list[float]]]:
        """The stretch of each pair's bisector, within the view, on which no third centroid is nearer."""
        left, right, bottom, top = self.scene.view
        (x0, y0), (x1, y1) = (tuple(map(float, self.inward(corner))) for corner in ((left, bottom), (right, top)))
        places = list(dict.fromkeys((float(x), float(y)) for x, y in centroids))
        segments = []
        for (ax, ay), (bx, by) in combinations(places, 2):
            mx, my, dx, dy = (ax + bx) / 2, (ay + by) / 2, ay - by, bx - ax
            # Each limit is a half-plane u·x + v·y <= w.
            limits = [(-1.0, 0.0, -x0), (1.0, 0.0, x1), (0.0, -1.0, -y0), (0.0, 1.0, y1)]
            others = (place for place in places if place not in ((ax, ay), (bx, by)))
            limits += [(cx - ax, cy - ay, (cx * cx + cy * cy - ax * ax - ay * ay) / 2) for cx, cy in others]
            lines = [(u * dx + v * dy, w - u * mx - v * my) for u, v, w in limits]
            low = max((room / rate for rate, room in lines if rate < 0), default=0)
            high = min((room / rate for rate, room in lines if rate > 0), default=0)
            if low < high and all(room >= 0 for rate, room in lines if not rate):
                segments.append([self.outward((mx + t * dx, my + t * dy)) for t in (low, high)])
        return segments


def _kmeans(scene: Scene, voice: Voice) -> Json:
    space = _Space(scene)
    start = space.start(scene.start, scene.k, scene.seed)
    if not start:
        return {"frames": [{"homes": _homes(scene, []), "text": voice.say("web.place_centroids")}]}

    def frame(phase: str, n: int, state: Iteration, divided_by: Sequence[Point]) -> Json:
        sse = kmeans.sse(space.points, state) if state.clusters else None
        return {
            "homes": _homes(scene, state.clusters),
            "centroids": list(map(space.outward, state.centroids)),
            "boundaries": space.boundaries(divided_by),
            "sse": None if sse is None else float(sse),
            "text": voice.say(f"web.kmeans_{phase}", n=n, sse=sse),
        }

    frames, old, trace = (
        [frame("start", 0, Iteration([], start), [])],
        start,
        kmeans.run(space.points, start, limit=_MOST_ITERATIONS),
    )
    for n, iteration in enumerate(trace, 1):
        frames += [frame("assign", n, Iteration(iteration.clusters, old), old), frame("move", n, iteration, old)]
        old = iteration.centroids
    return {"frames": frames + [frame("done", len(trace), trace[-1], old)] * (len(trace) < _MOST_ITERATIONS)}


def compare_runs(scene: Scene) -> Json:
    """J after each of several random starts, and the best J found for each k."""
    if not scene.points:
        return {"restarts": [], "elbow": []}
    space, seeds = _Space(scene), range(scene.seed + 1, scene.seed + 1 + _RESTARTS)
    restarts = [{"seed": seed, "sse": space.final_sse(space.start("points", scene.k, seed))} for seed in seeds]
    elbow, best = [], list[Point]()
    for k in range(1, min(MOST_CLUSTERS, len(scene.points)) + 1):
        # One start adds the worst-served point to the best run so far, so the curve cannot rise by bad luck.
        farthest = max(space.points.values(), key=lambda p: min((geometry.squared(p, c) for c in best), default=ZERO))
        starts = [[*best, farthest], *(space.start("points", k, seed) for seed in seeds[:_ELBOW_RESTARTS])]
        ends = (kmeans.run(space.points, start, limit=_MOST_ITERATIONS)[-1] for start in starts)
        sse, best = min((kmeans.sse(space.points, end), end.centroids) for end in ends)
        elbow.append(float(sse))
    return {"restarts": restarts, "elbow": elbow}


def _hierarchical(scene: Scene, voice: Voice) -> Json:
    labels = list(scene.labelled)
    run = linkage.run(geometry.distance_matrix(scene.labelled, "euclidean"), scene.linkage)
    order, index = leaf_order(Tree(labels, ZERO, run.joins)), {label: n for n, label in enumerate(labels)}
    tips = {frozenset([label]): (float(x), 0.0) for x, label in enumerate(order)}
    brackets, frames = [], []
    for done in range(len(labels)):
        clusters = linkage.clusters_after(labels, [join.members for join in run.joins[:done]])
        last, ahead = run.joins[done - 1] if done else None, run.joins[done : done + 1]
        if last:
            brackets.append([*tips[last.left], *tips[last.right], float(last.height)])
            tips[last.members] = (tips[last.left][0] + tips[last.right][0]) / 2, float(last.height)
        said = say("dendrogram.joins", a=last.left, b=last.right, height=last.height) if last else say("web.tree_start")
        frames.append(
            {
                "groups": [sorted(map(index.__getitem__, cluster)) for cluster in clusters],
                "matrix": [[voice(run.gaps[a][b]) for b in clusters[:n]] for n, a in enumerate(clusters)],
                "closest": [sorted(map(clusters.index, (join.left, join.right))) for join in ahead],
                "text": voice(said),
            }
        )
    top = max((join.height for join in run.joins), default=ZERO) or Decimal(1)
    cut = rounded(top * Decimal("0.6"), 2) if scene.cut is None else scene.cut
    clusters = linkage.cut_at_height(labels, run.joins, cut)
    groups, text = (
        [sorted(map(index.__getitem__, c)) for c in clusters],
        voice.say("web.tree_cut", height=cut, count=len(clusters)),
    )
    frames.append(frames[-1] | {"groups": groups, "text": text, "is_cut": True})
    return {"frames": frames, "order": order, "brackets": brackets, "top": float(top), "cut": float(cut)}


def _dbscan(scene: Scene, voice: Voice) -> Json:
    index = {label: n for n, label in enumerate(scene.labelled)}
    matrix, reach = dbscan.remoteness_matrix(scene.labelled, scene.eps, "euclidean")
    neighbours = dbscan.neighbourhoods(matrix, reach, "inclusive")
    density = dbscan.densities(neighbours)
    core = dbscan.core_points(density, scene.min_pts)
    border = dbscan.border_points(neighbours, core)
    clusters = dbscan.clusters(matrix, neighbours, core, border)
    counts = {
        "clusters": len(clusters),
        "core": len(core),
        "border": len(border),
        "noise": len(index) - len(core | border),
    }
    frame = {
        "homes": _homes(scene, clusters),
        "roles": ["core" if label in core else "border" if label in border else "noise" for label in index],
        "density": list(density.values()),
        "neighbours": [[index[other] for other in near] for near in neighbours.values()],
        "text": voice.say("web.dbscan_result", **counts),
    }
    return {"frames": [frame]}


def simulate(scene: Scene) -> Json:
    voice = Voice(scene.language, 4 if scene.prefix else 2)
    if not scene.points:
        return {"labels": [], "frames": [{"text": voice.say("web.add_points")}]}
    method = {"kmeans": _kmeans, "hierarchical": _hierarchical, "dbscan": _dbscan}[scene.method]
    return {"labels": list(scene.labelled), **method(scene, voice)}


def as_problem(scene: Scene) -> Json:
    """The scene as a problem file. Points that all lie on the x axis make a problem in one dimension."""
    if not scene.points:
        raise Unreadable(say("web.add_points"))
    space = _Space(scene if scene.method == "kmeans" else scene.model_copy(update={"scale": False}))
    start = space.start(scene.start, scene.k, scene.seed) if scene.method == "kmeans" else []
    dimensions = 2 if any(y for _, y in (*space.points.values(), *start)) else 1

    def written(point: Point) -> list[int | float]:
        return [to_json(rounded(value, 3)) for value in point[:dimensions]]

    data: Json = {"points": {label: written(point) for label, point in space.points.items()}}
    if scene.method == "kmeans":
        data |= {"kind": "kmeans", "centroids": list(map(written, start))}
    elif scene.method == "dbscan":
        data |= {"kind": "dbscan", "eps": scene.eps, "min_pts": scene.min_pts}
    else:
        data |= {"kind": "dendrogram", "linkage": scene.linkage, "cut": {"height": simulate(scene)["cut"]}}
    return parse_problem(data).model_dump(mode="json", exclude_defaults=True)
