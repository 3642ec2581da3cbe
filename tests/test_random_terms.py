"""Random terms, played against a model of what a careful teacher who saw everything would give."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from math import ceil
from pathlib import Path
from random import Random

import pytest

from grader import api
from tests.helpers import write
from tests.interruptions import Interrupted, stopping_at
from tests.uploads import packed

START, DUE = datetime(2026, 3, 1), datetime(2026, 3, 3)
NAMES = ["Ana Sample", "Bo Sample", "Ana Sample", "शर्मा राम", "Cy O'Sample"]  # two are namesakes
WORTH = {"q1": 1, "q2": 2, "q3": 4}
EXERCISES = "".join(f'[[exercise]]\nkind = "centroid"\nk = 1\nask = ["sse"]\nmarks = {n}\n' for n in WORTH.values())
PLATFORMS = ["moodle", "moodle flat", "moodle text", "canvas", "blackboard", "loose"]
ACCIDENTS = [None] * 5 + ["broken", "classmate's", "the first again", "the first again"]


@dataclass(eq=False)
class Work:
    time: datetime
    earns: int | None  # None if only a person could tell
    content: str
    sheet: int
    imported: bool = False


@dataclass
class Learner:
    """The model: one student's true history, and the mark that it deserves."""

    sheet: int = 0
    works: list[Work] = field(default_factory=list)
    decided: tuple | None = None  # a total or an absence, and the contents that the teacher had seen
    kept: set = field(default_factory=set)  # the contents that it was last kept for
    due: datetime = DUE

    def contenders(self, rule):
        known = [work for work in self.works if work.imported]
        return known if rule == "best" else known[-1:]

    def deserves(self, rule, penalty):
        """None where no mark would be right without the teacher."""
        works = self.contenders(rule)
        if self.decided:
            contents = {work.content for work in works}
            return self.decided[0] if contents <= self.decided[1] or contents <= self.kept else None
        if not works:
            return "missing"
        days = [max(ceil((work.time - self.due) / timedelta(days=1)), 0) for work in works]
        marks = [w.earns * max(1 - penalty * late, 0) for w, late in zip(works, days) if w.earns is not None]
        if works[-1].earns is None and max(marks, default=0) < 7:
            return None
        return round(max(marks), 2)

    def may_be_held(self, rule):
        """With "best", a mark may also be held because another attempt has become the best."""
        works = self.contenders(rule)
        return len(works) > 1 and (bool(self.decided) or any(work.earns is None for work in works))


class Term:
    def __init__(self, platform, counts):
        self.home = Path("term")
        self.platform, self.rule, self.clock, self.downloads = platform, counts, START, []
        self.penalty = 0.1 if platform in ("moodle", "moodle flat", "blackboard") else 0
        rules = f'seed = 3\ndue = {DUE.isoformat()}+01:00\nlate_penalty = {self.penalty}\nattempts = "{counts}"\n'
        write(self.home / "hw.toml", rules + EXERCISES)
        self.course, self.learners = api.Course(self.home / "out", jobs=1), [Learner(), Learner()]
        self.issue()

    def run(self, command, stop):
        """An interrupted command is run again, as its message asks."""
        with suppress(Interrupted), stopping_at(stop):
            return command()
        return command()

    def issue(self, stop=None, **options):
        rows = [f"{NAMES[n]},{70 + n},00{n},user_{n},A,Participant {20 + n}" for n in range(len(self.learners))]
        roster = write(
            self.home / "class.csv", "\n".join(["Student,ID,SIS User ID,SIS Login ID,Section,Identifier", *rows[::-1]])
        )
        self.run(lambda: self.course.issue(self.home / "hw.toml", roster=roster, pdf=False, **options), stop)

    def key(self, n):
        return json.loads((self.home / f"out/instructor/keys/00{n}.json").read_bytes())

    def pick(self, number):
        return number % len(self.learners), self.learners[number % len(self.learners)]

    def enrol(self, stop):
        if len(self.learners) < len(NAMES):
            self.learners.append(Learner())
        self.issue(stop)

    def upload(self, who, right, hours, accident, at_once):
        n, learner = self.pick(who)
        self.clock += timedelta(hours=hours)
        if accident == "the first again":
            self.upload_again(learner)
            return
        key = self.key((n + 1) % len(self.learners) if accident == "classmate's" else n)
        answers = {name: key["answers"][name] if name in right else {"sse": -self.clock.timestamp()} for name in WORTH}
        saved = {"saved": f"{self.clock}Z"} if self.platform == "loose" else {}
        answers["q1"] = answers["q1"] | {"note": str(self.clock)}
        content = json.dumps({"sheet": key["sheet"], "student": f"00{n}", "answers": answers} | saved)
        earns = None if accident else sum(WORTH[name] for name in right)
        learner.works.append(Work(self.clock, earns, content[:-9] if accident == "broken" else content, learner.sheet))
        if at_once:
            self.download(now=True, stop=None)

    def upload_again(self, learner):
        """Where the platform dates uploads, and after something else that the teacher has seen."""
        first, *later = learner.works or [None]
        is_plain = later and later[-1].imported and later[-1].content != first.content and first.imported
        if is_plain and first.sheet == learner.sheet and self.platform not in ("loose", "moodle text"):
            learner.works.append(Work(self.clock, first.earns, first.content, first.sheet))

    def entries(self, n, work):
        """Students name their files after a classmate's upload."""
        own = "bosample_71_999999999_answers.json"
        name, hour = NAMES[n].replace("'", ""), int((work.time - START) / timedelta(hours=1))
        return {
            "moodle": (f"{name}_{20 + n}_assignsubmission_file/{own}", work.content, work.time),
            "moodle flat": (f"{name}_{20 + n}_assignsubmission_file_{own}", work.content, work.time),
            "moodle text": (f"{name}_{20 + n}_assignsubmission_onlinetext/onlinetext.html", work.content, self.clock),
            "canvas": (
                f"{name.lower().replace(' ', '')}_{70 + n}_{hour}_a.zip",
                packed([(own, work.content)]),
                self.clock,
            ),
            "blackboard": (f"HW_1_user_{n}_attempt_{work.time:%Y-%m-%d-%H-%M-%S}_{own}", work.content, self.clock),
            "loose": (f"{n}/answers_20260301_0930_v{hour}.json", work.content, self.clock),
        }[self.platform]

    def download(self, now, stop):
        self.clock += timedelta(minutes=1)
        first = 0 if self.platform == "blackboard" else -1
        works = [(n, work) for n, learner in enumerate(self.learners) for work in learner.works[first:]]
        if not works:
            return
        path = write(self.home / f"{len(self.downloads)}.zip", packed([self.entries(*each) for each in works]))
        self.downloads.append((path, works))
        if now:
            self.import_one(len(self.downloads) - 1, stop)

    def import_one(self, which, stop):
        if not self.downloads:
            return
        path, works = self.downloads[which % len(self.downloads)]
        self.run(lambda: self.course.import_files(path), stop)
        for n, work in works:
            if not work.imported and work.sheet != self.learners[n].sheet:
                work.earns = None  # its sheet was withdrawn before anyone saw it
            work.imported = True

    def decide(self, who, outcome, stop):
        n, learner = self.pick(who)
        self.drop(who)
        terms = (
            {"kind": outcome} if isinstance(outcome, str) else {"kind": "marks", "exercise": "total", "marks": outcome}
        )
        self.run(lambda: self.course.decide(api.Decision(student=f"00{n}", **terms)), stop)
        learner.decided = outcome, {work.content for work in learner.contenders(self.rule)}

    def write_a_row_and_import(self, who, which, stop):
        """The row is first read by the command that may also bring newer work."""
        n, learner = self.pick(who)
        if not learner.contenders(self.rule):
            return
        self.drop(who)
        with (self.home / "out/instructor/overrides.csv").open("a") as file:
            file.write(f"00{n},total,1.5,Email\n")
        learner.decided = 1.5, {work.content for work in learner.contenders(self.rule)}
        self.import_one(which, stop)

    def ignore_a_held_file(self, stop):
        for concern in self.course.attention():
            if concern.kind in ("unreadable", "author") and self.rule == "last":
                self.run(lambda concern=concern: self.course.decide(concern.choices[-1]), stop)
                learner = self.learners[int(concern.student)]
                (held,) = learner.contenders(self.rule)
                learner.works = [work for work in learner.works if work.content != held.content]
                return

    def drop(self, who):
        n, learner = self.pick(who)
        self.course.undo(*(each for each in self.course.decisions() if each.student == f"00{n}" and each.kind != "due"))
        learner.decided, learner.kept = None, set()

    def keep(self, stop):
        for concern in self.course.attention():
            if concern.kind == "stale":
                with suppress(api.GraderError):  # if the first run got far enough, nothing is left to keep
                    self.run(lambda concern=concern: self.course.decide(*concern.choices), stop)
                learner = self.learners[int(concern.student)]
                learner.kept = {work.content for work in learner.contenders(self.rule)}

    def extend(self, who, days):
        n, learner = self.pick(who)
        learner.due = DUE + timedelta(days=days)
        self.course.decide(api.Decision(kind="due", student=f"00{n}", due=learner.due))

    def reissue(self, who, stop):
        n, learner = self.pick(who)
        self.issue(stop, reissue_students=[f"00{n}"])
        learner.sheet += 1

    def nobody_has_a_wrong_mark_and_nobody_is_held_for_nothing(self):
        for result in api.Course(self.home / "out", jobs=1).results():
            learner = self.learners[int(result.student)]
            deserved = learner.deserves(self.rule, self.penalty)
            if result.status == "needs_review":
                assert result.reasons and (deserved is None or learner.may_be_held(self.rule)), result.reasons
            else:
                assert (result.status if result.total is None else result.total) == deserved


def play(term, rng):
    who, which, stop = rng.randrange(60), rng.randrange(60), rng.choice([None, None, None, 1, 2, 3, 4, 6])
    right = {name for name in WORTH if rng.random() < 0.6}
    moves = [
        (10, lambda: term.upload(who, right, rng.randint(1, 20), rng.choice(ACCIDENTS), rng.random() < 0.3)),
        (6, lambda: term.download(rng.random() < 0.5, stop)),
        (6, lambda: term.import_one(which, stop)),
        (2, lambda: term.write_a_row_and_import(who, -1, stop)),
        (1, lambda: term.decide(who, rng.choice([0.5, 6.5, "absent", "exempt"]), stop)),
        (3, lambda: term.drop(who)),
        (1, lambda: term.keep(stop)),
        (2, lambda: term.ignore_a_held_file(stop)),
        (1, lambda: term.extend(who, rng.randint(1, 4))),
        (1, lambda: term.enrol(stop)),
        (1, lambda: term.reissue(who, stop)),
    ]
    weights, actions = zip(*moves)
    rng.choices(actions, weights)[0]()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("platform", PLATFORMS)
def test_a_random_term(platform, seed):
    term, rng = Term(platform, "best" if seed % 4 == 3 else "last"), Random(f"{platform} {seed}")
    for _ in range(70):
        play(term, rng)
        term.nobody_has_a_wrong_mark_and_nobody_is_held_for_nothing()
    assert sum(work.imported for learner in term.learners for work in learner.works) >= 3
