"""An assignment as Moodle 4.5 keeps it: the files that it writes, and what it does with those that it is given."""

import csv
import io
import zipfile
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from dateutil.parser import ParserError, parse

from tests.helpers import write
from tests.uploads import download

HEADINGS = {
    "en": "Identifier|Full name|Email address|Status|Group|Grade|Maximum grade|Grade can be changed|"
    "Last modified (submission)|Online text|Last modified (grade)|Feedback comments",
    "es": "Identificador|Nombre completo|Dirección de correo|Estado|Grupo|Calificación|Calificación máxima|"
    "La calificación puede ser cambiada|Última modificación (entrega)|Texto en línea|"
    "Última modificación (calificación)|Comentarios de retroalimentación",
}
PREFIX = {"en": "Participant ", "es": "Participante"}
GROUP_IDS = {"Equipo Ñ": 3, "Lab_3": 1}  # they are participants' numbers too
ANA, BO, CY, DI = EMAILS = [f"{name}@example.edu" for name in ("ana", "bo", "cy", "di")]
LIST = "First name,Last name,Email address,Groups\n" + "".join(
    f"Sample,{email.partition('@')[0].title()},{email},{list(GROUP_IDS)[n // 2]}\n" for n, email in enumerate(EMAILS)
)


@dataclass
class Participant:
    number: int
    name: str
    group: str
    grade: float | None = None
    comment: str = ""
    modified: datetime | None = None
    locked: bool = False
    files: dict = field(default_factory=dict)


class Assignment:
    def __init__(self, language="en", *, in_groups=False, blind=False, first_number=1, teacher_ahead=timedelta()):
        self.language, self.in_groups, self.blind = language, in_groups, blind
        self.teacher_ahead, self.submitted = teacher_ahead, {}
        self.now, self.uploads = datetime(2027, 1, 4, 13, 5), []
        rows = list(csv.reader(LIST.splitlines()))[1:]
        self.people = {
            email: Participant(first_number + n, f"{first} {last}", group)
            for n, (first, last, email, group) in enumerate(rows)
        }

    @property
    def grades(self):
        return [person.grade for person in self.people.values()]

    def edit(self, email, **changes):
        """As a teacher does, an hour later."""
        self.now += timedelta(hours=1)
        vars(self.people[email]).update(changes, modified=self.now)

    def submit(self, email, answers):
        person = self.people[email]
        name = person.group.replace("_", " ") if self.in_groups else "Participant" if self.blind else person.name
        number = GROUP_IDS[person.group] if self.in_groups else person.number
        self.uploads.append((f"{name}_{number}_assignsubmission_file/answers.json", answers, self.now))
        self.submitted[email] = self.now

    def submissions(self):
        return download("submissions.zip", *self.uploads)

    def worksheet(self, name="worksheet.csv"):
        table = [HEADINGS[self.language].split("|")]
        for email, person in self.people.items():
            changeable = "No" if person.locked else {"en": "Yes", "es": "Sí"}[self.language]
            identity = [f"{PREFIX[self.language]}{person.number}", person.name, email, "Status -  - ", person.group]
            marks = [self._number(person.grade), self._number(100), changeable]
            plain_comment = person.comment.replace("<b>", "").replace("</b>", "")
            submitted = self._time(self.submitted.get(email))
            table.append([*identity, *marks, submitted, "", self._time(person.modified), plain_comment])
        absent = ({1, 2} if self.blind else set()) | (set() if self.in_groups else {4})
        text = io.StringIO()
        csv.writer(text).writerows([cell for n, cell in enumerate(row) if n not in absent] for row in table)
        return write(name, "\ufeff" + text.getvalue())

    def _number(self, value):
        return "" if value is None else f"{value:.2f}".replace(".", {"en": ".", "es": ","}[self.language])

    def _time(self, time):
        forms = {"en": "Monday, 4 January 2027, %I:%M %p", "es": "lunes, 4 de enero de 2027, %H:%M"}
        return (time + self.teacher_ahead).strftime(forms[self.language]) if time else "-"

    def upload_worksheet(self, path, *, allow_updating=False):
        headings = HEADINGS[self.language].split("|")
        identifier, grade, modified, comment = (headings[n] for n in (0, 5, 10, 11))
        by_number = {str(person.number): person for person in self.people.values()}
        self.now += timedelta(hours=1)
        for row in csv.DictReader(io.StringIO(path.read_bytes().decode("utf-8-sig"))):
            person = by_number[row[identifier].removeprefix(PREFIX[self.language])]
            is_stale = person.modified and person.modified > _english_time(row[modified]) + timedelta(minutes=1)
            if is_stale and not allow_updating:
                continue
            if row[grade] and not person.locked and float(row[grade]) != person.grade:
                person.grade, person.modified = float(row[grade]), self.now
            person.comment = row.get(comment, person.comment)

    def upload_files(self, path):
        with zipfile.ZipFile(path) as file:
            for entry in file.namelist():
                _, number, plugin, sort, name = entry.split("_", 4)
                assert (plugin, sort) == ("assignsubmission", "file")
                for person in self.people.values():
                    if int(number) == (GROUP_IDS[person.group] if self.in_groups else person.number):
                        person.files[name], person.modified = file.read(entry), person.modified or self.now


def _english_time(text):
    try:
        return parse(text)
    except ParserError:
        return datetime(1970, 1, 1)
