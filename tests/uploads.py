"""Archives in each platform's shape, and answers whose marks tell them apart."""

import io
import json
import zipfile
from datetime import datetime
from pathlib import Path

MOODLE = """Identifier,Full name,Email address,Grade,Maximum grade,Last modified (submission)
Participant 11,Sample Ána,ana@example.edu,,10,{}
Participant 12,Sample Bo,bo@example.edu,,10,-
Participant 13,Sample Cy,cy@example.edu,,10,-
"""
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section
"Ána, Sample",103,001,ana,Lab 10
"राम, शर्मा",104,002,ram,Lab 2
"Cy, Sample",105,003,cy,Lab 2
"""
ANA_FILE = "Sample Ána_11_assignsubmission_file/"
ANA_TEXT = "Sample Ána_11_assignsubmission_onlinetext/onlinetext.html"
BO_FILE = "Sample Bo_12_assignsubmission_file/"


def day(number, hour=12, minute=0, second=0):
    return datetime(2026, 3, number, hour, minute, second)


def packed(entries):
    """Each entry is a name, a content and perhaps a time."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as file:
        for name, content, *time in entries:
            info = zipfile.ZipInfo(name, time[0].timetuple()[:6]) if time else zipfile.ZipInfo(name)
            file.writestr(info, content if isinstance(content, str | bytes) else json.dumps(content))
    return data.getvalue()


def download(name, *entries):
    Path(name).write_bytes(packed(entries))
    return Path(name)


def worth(course, student, marks, /, **more):
    """Answers to both exercises of `TWO` that earn 4, 6 or 10: a wrong exercise has one wrong value and no more."""
    key = course.key(student)
    wrong = {"q1": {"sse": -1}, "q2": {"merges": [{"height": -1}]}}
    right = {4: ["q1"], 6: ["q2"], 10: ["q1", "q2"]}[marks]
    return key | {"answers": wrong | {name: key["answers"][name] for name in right}} | more
