"""The table of worst figures, and the cases behind a missed target."""

import json
import math
from collections.abc import Iterator, Sequence

from benchmarks.simulation.settings import Setting
from benchmarks.simulation.targets import JUDGES, Outcome

HEADING = "| exercise | students | worst figures |\n|---|---|---|"
CASES_SHOWN = 2


def _figure(outcome: Outcome) -> str:
    who = f" ({outcome.student})" if outcome.student else ""
    return f"{outcome.measure} {outcome.value:.3f}{who}{'' if outcome.holds else ' MISSED'}"


def _worst(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """Every miss; or else the outcome nearest to its target, or the highest where there is no target."""
    missed = [outcome for outcome in outcomes if not outcome.holds]
    has_target = math.isfinite(outcomes[0].room)
    return missed or [min(outcomes, key=lambda outcome: outcome.room if has_target else -outcome.value)]


def rows(setting: Setting, outcomes: Sequence[Outcome]) -> Iterator[str]:
    for group in JUDGES:
        own = [outcome for outcome in outcomes if outcome.group == group]
        measures = dict.fromkeys(outcome.measure for outcome in own)
        worst = [each for measure in measures for each in _worst([o for o in own if o.measure == measure])]
        if worst:
            size = f" ({len(own[0].trials):,})" if group == "slip" else ""
            yield f"| {setting} | {group}{size} | {'; '.join(map(_figure, worst))} |"


def cases(setting: Setting, outcome: Outcome) -> Iterator[str]:
    yield f"\n## {setting}: {outcome.group}: {_figure(outcome)}"
    for trial in outcome.trials[:CASES_SHOWN]:
        yield f"student: {trial.student}"
        yield f"score:   {trial.score:.3f}, named: {', '.join(sorted(trial.mistakes)) or 'nothing'}"
        yield f"problem: {json.dumps(trial.problem)}"
        yield f"answer:  {json.dumps(trial.answer)}"
