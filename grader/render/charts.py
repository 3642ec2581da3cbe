"""Dendrograms and curves, drawn or as empty axes."""

import math
from collections.abc import Callable
from functools import lru_cache

from grader.core.blocks import Curve, Tree
from grader.core.messages import Voice
from grader.core.numbers import Group
from grader.render.drawing import (
    ACCENT,
    FAINT,
    INK,
    LABEL_SIZE,
    SOFT,
    Circles,
    Drawing,
    Label,
    Lines,
    Pen,
    Shape,
    multiples,
    nice_step,
    text_width,
    tick_text,
)

_LEFT, _TOP, _HEIGHT, _WIDEST = 30, 8, 130, 470
_MOST_LEAVES_NAMED = 60


def _scale(base: float, top: float) -> tuple[float, Callable[[float], float]]:
    """The round value at which the axis ends, and each value's place on it. `top` may be below `base`."""
    step = nice_step(abs(top - base) or 1, 10)
    end = (math.ceil if top >= base else math.floor)(top / step) * step
    end = end if end != base else base + step
    return end, lambda value: _TOP + _HEIGHT * min((end - value) / (end - base), 1)


@lru_cache(maxsize=256)
def _backdrop(base: float, end: float, width: float, language: str, numbered: bool = True) -> Drawing:
    _, y = _scale(base, end)
    ticks = multiples(nice_step(abs(end - base), 10), min(base, end), max(base, end))
    shapes: list[Shape] = [
        Lines([[(_LEFT, y(at)), (width, y(at))] for at in ticks], Pen(FAINT, 0.4)),
        Lines([[(_LEFT, _TOP), (_LEFT, _TOP + _HEIGHT), (width, _TOP + _HEIGHT)]], Pen(SOFT)),
    ]
    shapes += [Label(_LEFT - 4, y(at) + 2.3, tick_text(at, language), anchor="end") for at in ticks if numbered]
    return Drawing(width, _TOP + _HEIGHT, shapes)


def leaf_order(tree: Tree) -> list[str]:
    place = {label: n for n, label in enumerate(tree.labels)}
    orders = {frozenset([label]): [label] for label in tree.labels}
    for join in tree.joins:
        one, other = sorted(
            (orders.pop(join.left), orders.pop(join.right)), key=lambda order: min(map(place.__getitem__, order))
        )
        orders[join.members] = one + other
    return [label for order in orders.values() for label in order]


def draw_tree(tree: Tree, voice: Voice) -> Drawing:
    count, floor = len(tree.labels), _TOP + _HEIGHT
    width = min(_LEFT + 40 * count, _WIDEST)
    spacing = (width - _LEFT) / count
    end, y = _scale(float(tree.base), float(tree.top))
    xs = [_LEFT + spacing * (n + 0.5) for n in range(count)]
    longest = max(text_width(label, LABEL_SIZE) for label in tree.labels)
    upright, size = longest <= spacing or not tree.joins, min(LABEL_SIZE, spacing)
    below = 22 if upright or count > _MOST_LEAVES_NAMED else 10 + longest * size / LABEL_SIZE
    backdrop = _backdrop(float(tree.base), end, width, voice.language)
    drawing = Drawing(width, floor + below, [], backdrop, voice.say("documents.tree_axes"))
    if not tree.joins:
        half = 0.35 * spacing
        blanks = [[(x - half, floor + 20), (x + half, floor + 20)] for x in xs]
        drawing.shapes.append(Lines([*blanks, *([(x, floor), (x, floor + 3)] for x in xs)], Pen(SOFT, 0.5)))
        return drawing
    order = leaf_order(tree)
    tips: dict[Group, tuple[float, float]] = {frozenset([label]): (x, floor) for label, x in zip(order, xs)}
    brackets = []
    for join in tree.joins:
        left, right, level = tips[join.left], tips[join.right], y(float(join.height))
        brackets.append([left, (left[0], level), (right[0], level), right])
        tips[join.members] = (left[0] + right[0]) / 2, level
    drawing.shapes.append(Lines(brackets, Pen(ACCENT, 1.1 if count <= _MOST_LEAVES_NAMED else 0.5)))
    if tree.cut is not None:
        level = y(float(tree.cut))
        drawing.shapes.append(Lines([[(_LEFT, level), (width, level)]], Pen(INK, 0.8, dash=3)))
    for label, x in zip(order, xs) if count <= _MOST_LEAVES_NAMED else ():
        turned = Label(x + size / 3, floor + 4, label, size, "end", INK, upright=False)
        drawing.shapes.append(Label(x, floor + 12, label, size, colour=INK) if upright else turned)
    joins = [
        voice.say("documents.tree_join", members=join.members, height=join.height)
        for join in tree.joins[-12:]
        if count <= 20
    ]
    drawing.description = voice.say("documents.tree_description", joins="; ".join(joins))
    return drawing


def draw_curve(curve: Curve, voice: Voice) -> Drawing:
    width, floor = 190, _TOP + _HEIGHT
    values = [float(value) for value in curve.values]
    end, y = _scale(0, max([*values, 0]) or 10)
    xs = [_LEFT + (width - _LEFT) * (n + 0.5) / curve.length for n in range(curve.length)]
    shapes: list[Shape] = [Label(x, floor + 10, str(n)) for n, x in enumerate(xs, 1)]
    shapes.append(Label((_LEFT + width) / 2, floor + 20, curve.x_name, LABEL_SIZE, colour=INK))
    shapes.append(Label(3, _TOP + _HEIGHT / 2, curve.y_name, LABEL_SIZE, colour=INK))
    if places := [(x, y(value)) for x, value in zip(xs, values)]:
        shapes += [Lines([places], Pen(ACCENT, 1.1)), Circles(places, 2.2, Pen(ACCENT, 0.8, ACCENT))]
    description = voice.say("documents.curve_description", y=curve.y_name, x=curve.x_name)
    return Drawing(width, floor + 22, shapes, _backdrop(0, end, width, voice.language, bool(values)), description)
