"""One static page for the whole class. A student's id is hashed in the browser to find their sheet."""

import base64
import gzip
import hashlib
import unicodedata
from collections import defaultdict
from functools import partial

from grader.core import files
from grader.core.messages import say
from grader.course.assignment.plan import Plan
from grader.course.manifest import Sheet
from grader.lms.request import Product, Request
from grader.render.documents import SheetDocuments
from grader.render.templates import render
from grader.render.writer import Writer

ROUNDS = 4000  # of PBKDF2: enough to slow a search through ids, and still quick for a class of thousands


def _packed(plan: Plan, sheet: Sheet) -> str:
    html = SheetDocuments(plan, sheet).html("exercises.html", Writer(plan.voice))
    return base64.b64encode(gzip.compress(html.encode(), 6, mtime=0)).decode()


def _hashed(salt: str, alias: str) -> str:
    return hashlib.pbkdf2_hmac("sha256", unicodedata.normalize("NFC", alias).encode(), salt.encode(), ROUNDS, 12).hex()


def class_page(request: Request) -> Product:
    plan, sheets = request.plan, request.manifest.enrolled
    holders = defaultdict(set)
    for sheet in sheets:
        for alias in sheet.aliases:
            holders[alias.lower()].add(sheet.sheet)
    # The page tries an id as typed and then in lower case, so ids that differ only in case are listed as they are.
    aliases = {alias: codes.pop() for alias, codes in holders.items() if len(codes) == 1}
    aliases |= {sheet.student: sheet.sheet for sheet in sheets if sheet.student.lower() not in aliases}
    salt = files.digest("".join(sorted(sheet.sheet for sheet in sheets)))[:16]
    distinct = sorted({sheet.sheet: sheet for sheet in sheets}.items())
    pages = request.workers.map(say("platforms.packing"), partial(_packed, plan), [sheet for _, sheet in distinct])
    hashes = request.workers.map(say("platforms.hashing"), partial(_hashed, salt), list(aliases))
    data = {
        "salt": salt,
        "rounds": ROUNDS,
        "codes": dict(sorted(zip(hashes, aliases.values()))),
        "pages": dict(zip((code for code, _ in distinct), pages)),
    }
    html = render("class.html", Writer(plan.voice), plan=plan, data=data, anonymous=request.manifest.anonymous)
    return Product("class-page.html", html.encode(), say("platforms.steps_class_page"), public=True)
