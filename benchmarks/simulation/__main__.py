"""Prints the table, and exits with 1 if a target is missed."""

import argparse
import sys

from benchmarks.simulation import report
from benchmarks.simulation.running import simulate
from benchmarks.simulation.settings import SETTINGS
from benchmarks.students import COHORTS
from grader.core.parallel import Workers


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.simulation")
    parser.add_argument("problems", nargs="?", type=int, default=100, help="problems for each setting (100)")
    parser.add_argument("kinds", nargs="*", help="the kinds to simulate (all)")
    parser.add_argument("--slipping", type=int, metavar="N", help="try slips on the first N problems only")
    parser.add_argument("--most-slips", type=int, metavar="N", help="try a sample of N slips on each problem")
    parser.add_argument("--show", action="store_true", help="print the worst cases of each missed target")
    arguments = parser.parse_intermixed_args()
    if arguments.problems < 1:
        parser.error("at least one problem is needed")
    if not set(arguments.kinds) <= COHORTS.keys():
        parser.error(f"the kinds are {', '.join(COHORTS)}")
    return arguments


def main() -> int:
    arguments = _arguments()
    settings = [setting for setting in SETTINGS if setting.kind in (arguments.kinds or COHORTS)]
    cases: list[str] = []
    print(report.HEADING)
    for setting in settings:
        outcomes = simulate(setting, arguments.problems, Workers(), arguments.slipping, arguments.most_slips)
        print(*report.rows(setting, outcomes), sep="\n", flush=True)
        cases += [line for outcome in outcomes if not outcome.holds for line in report.cases(setting, outcome)]
    if arguments.show:
        print(*cases, sep="\n")
    return 1 if cases else 0


if __name__ == "__main__":
    sys.exit(main())
