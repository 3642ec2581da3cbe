"""Downloads in each platform's shape, for three sample students. Two of them share a name."""

import csv
import io

from grader import api
from tests.helpers import write

MOODLE_WORKSHEET = {
    "en": """\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum grade","Grade can be changed","Last modified (grade)","Feedback comments"
"Participant 51","Sample Ána",ana@example.edu,"Submitted for grading -  - ",,100.00,Yes,-,"See me, please"
"Participant 52","Sample Ána",a_na2@example.edu,"Submitted for grading -  - ",,100.00,Yes,-,
"Participant 53","Sample O'Cy",cy@example.edu,"No submission -  - ",8.50,100.00,Yes,"Tuesday, 6 October 2026, 4:30 PM",Good
""",
    "es": """\ufeffIdentificador,"Nombre completo","Dirección de correo",Estado,Calificación,"Calificación máxima","La calificación puede ser cambiada","Última modificación (calificación)","Comentarios de retroalimentación"
Participante51,"Sample Ána",ana@example.edu,"Enviado para calificar",,"100,00",Sí,-,"See me, please"
Participante52,"Sample Ána",a_na2@example.edu,"Enviado para calificar",,"100,00",Sí,-,
Participante53,"Sample O'Cy",cy@example.edu,"Sin entrega","8,50","100,00",Sí,"martes, 6 de octubre de 2026, 16:30",Good
""",
}
MOODLE_PARTICIPANTS = {
    "en": '\ufeff"First name","Last name","Email address",Groups\n',
    "es": '\ufeffNombre,Apellido(s),"Dirección de correo",Grupos\n',
}
PARTICIPANTS = "Sample,Ána,ana@example.edu,Red\nSample,Ána,a_na2@example.edu,Red\nSample,O'Cy,cy@example.edu,Blue\n"
CANVAS = {
    "en": """Student,ID,SIS User ID,SIS Login ID,Section,Essay (7),Clustering (90817),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,20.00,(read only)
"Ána, Sample",70001,0041,ana,One,4.00,,80.00
"Ána, Sample",70002,0042,a_na2,One,3.00,,60.00
"O'Cy, Sample",70003,,cy,One,,8.50,42.50
"Student, Test",70999,,0123456789abcdef0123456789abcdef01234567,One,,,
""",
    "es": """\ufeffLastName;FirstName;ID;SIS Login ID;Section;Clustering (90817)
    Points Possible;;;;;20,00
Ána;Sample;70001;ana;Uno;
Ána;Sample;70002;a_na2;Uno;
O'Cy;Sample;70003;cy;Uno;8,50
Student;Test;70999;0123456789abcdef0123456789abcdef01234567;Uno;
""",
}
BLACKBOARD = """"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Availability"\t"Homework [Total Pts: 20 Score] |4815"
"Ána"\t"Sample"\t"ana"\t"0041"\t"Yes"\t""
"Ána"\t"Sample"\t"a_na2"\t"0042"\t"Yes"\t""
"O'Cy"\t"Sample"\t"cy"\t""\t"Yes"\t"8.50"
"""
GRADESCOPE = """First Name,Last Name,SID,Email,Role
Sample,Ána,0041,ana@example.edu,Student
Sample,Ána,0042,a_na2@example.edu,Student
Sample,O'Cy,,cy@example.edu,Student
Sample,Teacher,,teacher@example.edu,Instructor
Sample,Helper,0007,helper@example.edu,TA
"""
ANA, NAMESAKE, CY = EMAILS = ["ana@example.edu", "a_na2@example.edu", "cy@example.edu"]


def worksheet(language="en"):
    return write("worksheet.csv", MOODLE_WORKSHEET[language])


def participants(language="en"):
    return write("participants.csv", MOODLE_PARTICIPANTS[language] + PARTICIPANTS)


def canvas(language="en"):
    return write("canvas.csv", CANVAS[language])


def blackboard():
    return write("blackboard.xls", BLACKBOARD.encode("utf-16"))


def moodle_entry(name, number, file="answers.json"):
    return f"{name}_{number}_assignsubmission_file/{file}"


def export(course, target, roster=None, **options):
    return api.export(course.root, target, roster=roster, **options).path


def rows(path, encoding="utf-8-sig", **dialect):
    return list(csv.reader(io.StringIO(path.read_bytes().decode(encoding), newline=""), **dialect))
