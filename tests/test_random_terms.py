"""Random terms, played against a model of what a careful teacher who saw everything would give."""

import json
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from math import ceil
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from grader import api
from tests.helpers import write
from tests.interruptions import Interrupted, stopping_at
from tests.uploads import packed

START, DUE = datetime(2026, 3, 1), datetime(2026, 3, 3)
NAMES = ["Ana Sample", "Bo Sample", "Ana Sample", "शर्मा राम", "Cy O'Sample"]  # two are namesakes
WORTH = {"q1": 1, "q2": 2, "q3": 4}
EXERCISES = "".join(f'[[exercise]]\nkind = "centroid"\nk = 1\nask = ["sse"]\nmarks = {n}\n' for n in WORTH.values())
STOPS = st.sampled_from([None, None, None, 1, 2, 3, 4, 6])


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
    due: datetime = DUE

    def contenders(self, rule):
        known = [work for work in self.works if work.imported]
        return known if rule == "best" else known[-1:]

    def deserves(self, rule, penalty):
        """None where no mark would be right without the teacher."""
        works = self.contenders(rule)
        if self.decided:
            return self.decided[0] if {work.content for work in works} <= self.decided[1] else None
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


class Term(RuleBasedStateMachine):
    @initialize(
        platform=st.sampled_from(["moodle", "moodle flat", "moodle text", "canvas", "blackboard", "loose"]),
        counts=st.sampled_from(["last", "last", "best"]),
    )
    def start(self, platform, counts):
        self.home = Path(tempfile.mkdtemp(dir="."))
        self.platform, self.rule, self.clock, self.downloads = platform, counts, START, []
        self.penalty = 0.1 if platform in ("moodle", "moodle flat", "blackboard") else 0
        rules = f'seed = 3\ndue = {DUE.isoformat()}+01:00\nlate_penalty = {self.penalty}\nattempts = "{counts}"\n'
        write(self.home / "hw.toml", rules + EXERCISES)
        self.course, self.learners = api.Course(self.home / "out", jobs=1), [Learner(), Learner()]
        self.issue()

    def teardown(self):
        with suppress(AttributeError):
            shutil.rmtree(self.home)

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

    @precondition(lambda self: len(self.learners) < len(NAMES))
    @rule(stop=STOPS)
    def enrol(self, stop):
        self.learners.append(Learner())
        self.issue(stop)

    @rule(
        who=st.integers(0, 4),
        right=st.sets(st.sampled_from(list(WORTH))),
        hours=st.integers(1, 30),
        accident=st.sampled_from([None] * 6 + ["broken", "classmate's", "the first again"]),
        at_once=st.booleans(),
    )
    def upload(self, who, right, hours, accident, at_once):
        n, learner = self.pick(who)
        self.clock += timedelta(hours=hours)
        if accident == "the first again":
            self.upload_again(learner)
            return
        key = self.key((n + 1) % len(self.learners) if accident == "classmate's" else n)
        answers = {name: key["answers"][name] if name in right else {"sse": -self.clock.timestamp()} for name in WORTH}
        answers["q1"] = answers["q1"] | {"note": str(self.clock)}
        content = json.dumps(
            {"sheet": key["sheet"], "student": f"00{n}", "saved": f"{self.clock}Z", "answers": answers}
        )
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

    @precondition(lambda self: any(learner.works for learner in self.learners))
    @rule(now=st.booleans(), stop=STOPS)
    def download(self, now, stop):
        self.clock += timedelta(minutes=1)
        first = 0 if self.platform == "blackboard" else -1
        works = [(n, work) for n, learner in enumerate(self.learners) for work in learner.works[first:]]
        path = write(self.home / f"{len(self.downloads)}.zip", packed([self.entries(*each) for each in works]))
        self.downloads.append((path, works))
        if now:
            self.import_one(len(self.downloads) - 1, stop)

    @precondition(lambda self: self.downloads)
    @rule(which=st.integers(0, 20), stop=STOPS)
    def import_one(self, which, stop):
        path, works = self.downloads[which % len(self.downloads)]
        self.run(lambda: self.course.import_files(path), stop)
        for n, work in works:
            if not work.imported and work.sheet != self.learners[n].sheet:
                work.earns = None  # its sheet was withdrawn before anyone saw it
            work.imported = True

    @rule(who=st.integers(0, 4), outcome=st.sampled_from([0.5, 6.5, "absent", "exempt"]), stop=STOPS)
    def decide(self, who, outcome, stop):
        n, learner = self.pick(who)
        self.drop(who)
        terms = (
            {"kind": outcome} if isinstance(outcome, str) else {"kind": "marks", "exercise": "total", "marks": outcome}
        )
        self.run(lambda: self.course.decide(api.Decision(student=f"00{n}", **terms)), stop)
        learner.decided = outcome, {work.content for work in learner.contenders(self.rule)}

    @rule(who=st.integers(0, 4), which=st.integers(0, 20), stop=STOPS)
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

    @rule(stop=STOPS)
    def ignore_a_held_file(self, stop):
        for concern in self.course.attention():
            if concern.kind in ("unreadable", "author") and self.rule == "last":
                self.run(lambda concern=concern: self.course.decide(concern.choices[-1]), stop)
                learner = self.learners[int(concern.student)]
                (held,) = learner.contenders(self.rule)
                learner.works = [work for work in learner.works if work.content != held.content]
                return

    @rule(who=st.integers(0, 4))
    def drop(self, who):
        n, learner = self.pick(who)
        self.course.undo(*(each for each in self.course.decisions() if each.student == f"00{n}" and each.kind != "due"))
        learner.decided = None

    @rule(stop=STOPS)
    def keep(self, stop):
        for concern in self.course.attention():
            if concern.kind == "stale":
                with suppress(api.GraderError):  # if the first run got far enough, nothing is left to keep
                    self.run(lambda concern=concern: self.course.decide(*concern.choices), stop)
                learner = self.learners[int(concern.student)]
                learner.decided = learner.decided[0], {work.content for work in learner.contenders(self.rule)}

    @rule(who=st.integers(0, 4), days=st.integers(1, 4))
    def extend(self, who, days):
        n, learner = self.pick(who)
        learner.due = DUE + timedelta(days=days)
        self.course.decide(api.Decision(kind="due", student=f"00{n}", due=learner.due))

    @rule(who=st.integers(0, 4), stop=STOPS)
    def reissue(self, who, stop):
        n, learner = self.pick(who)
        self.issue(stop, reissue_students=[f"00{n}"])
        learner.sheet += 1

    @invariant()
    def nobody_has_a_wrong_mark_and_nobody_is_held_for_nothing(self):
        for result in api.Course(self.home / "out", jobs=1).results():
            learner = self.learners[int(result.student)]
            deserved = learner.deserves(self.rule, self.penalty)
            if result.status == "needs_review":
                assert result.reasons and (deserved is None or learner.may_be_held(self.rule)), result.reasons
            else:
                assert (result.status if result.total is None else result.total) == deserved


TestRandomTerms = Term.TestCase
TestRandomTerms.settings = settings(max_examples=40, stateful_step_count=30)
