"""Whose file is it? The uploader that the platform names is the author; without one, its id and sheet code decide."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import PurePosixPath
from typing import Literal

from grader.core.messages import Message, say
from grader.course.handin.log import Log
from grader.course.handin.submissions import Submission
from grader.course.handin.uploaders import Uploader, group_key, uploaders_of
from grader.course.issuing.codes import is_well_formed, suggest
from grader.course.manifest import Manifest, Sheet
from grader.course.people.directory import Directory, login
from grader.course.people.names import could_be_one_person, is_respelling, plain
from grader.tabular.tables import squashed, words

# The platform's account, the name that the platform gives, what the file says, its name, or the instructor's word.
Evidence = Literal["account", "name", "student", "sheet", "file_name", "decision"]
_TELLING_NAME, _TELLING_PIECE = 3, 5  # characters


@dataclass(frozen=True)
class Attribution:
    student: str | None = None
    evidence: Evidence | None = None
    answered: str = ""  # the code of that student's sheet that the file is marked against
    doubt: Message | None = None  # why the file earns nothing until the instructor has looked
    foreign: bool = False  # it is probably not this student's work on this sheet, so it must not displace that


class Authors:
    def __init__(self, manifest: Manifest, log: Log) -> None:
        self.anonymous = manifest.anonymous
        self.box_maps = {each.id: each for each in manifest.box_maps}
        self.sheets = [_knowing(sheet, log.ids) for sheet in manifest.sheets]
        self.directory = Directory(self.sheets)
        self.by_code = {code: sheet for sheet in reversed(self.sheets) for code in sheet.codes}
        self._by_folder = {sheet.folder: sheet for sheet in self.sheets}
        numbers = {sheet.ids["moodle"]: sheet.student for sheet in self.sheets if "moodle" in sheet.ids}
        self.participants = numbers | log.participants

    def uploaders(self, origins: Iterable[str], *, archive: bool) -> dict[str, Uploader | None]:
        return uploaders_of(set(origins), archive=archive, has_account=self._has_account, has_name=self._has_name)

    def names_uploader(self, origin: str) -> bool:
        return self.uploaders([origin], archive=False)[origin] is not None

    def attribute(self, origin: str, uploader: Uploader | None, file: Submission, arrived: datetime) -> Attribution:
        """`arrived` is when the file was first imported, which tells what sheet its author had by then."""
        if uploader and not self.anonymous:
            if known := self._by_account(uploader):
                return self.by(known, "account", file, arrived)
            if not uploader.hidden:
                return self._by_uploaders_name(uploader, file, arrived)
        return self._by_content(origin, file, arrived)

    def by(self, author: Sheet, evidence: Evidence, file: Submission, arrived: datetime) -> Attribution:
        """The file as this author's, with any reason to doubt that it answers their sheet."""
        code = file.sheet
        if code in author.left:
            former_group = self.by_code.get(code)
            if arrived > author.left[code] or not former_group:
                moved = say("attempts.former_group", code=code)
                return Attribution(author.student, evidence, author.sheet, moved, foreign=True)
            author = former_group
        answered = code if code in author.codes else suggest(code, author.codes) or author.code_at(arrived)
        foreign = code not in self.by_code and is_well_formed(code) and not suggest(code, self.by_code)
        doubt = say("course.other_assignment", code=code) if foreign else self._doubt(author, code, arrived)
        return Attribution(author.student, evidence, answered, doubt, foreign)

    def _doubt(self, author: Sheet, code: str, arrived: datetime) -> Message | None:
        if code in author.codes:
            withdrawn = next((each.withdrawn for each in reversed(author.earlier) if each.sheet == code), None)
            return say("course.withdrawn_sheet", code=code) if withdrawn and arrived > withdrawn else None
        if owner := self.by_code.get(code):
            return say("course.other_students_sheet", author=author.who, code=code, owner=owner.who)
        if not code:
            had_one_sheet = all(arrived <= each.replaced for each in author.earlier) and not author.left
            return None if had_one_sheet else say("course.which_edition")
        near = suggest(code, author.codes) or suggest(code, self.by_code) or author.sheet
        return say("course.mistyped_code", code=code, near=near, owner=self.by_code[near].who)

    def _by_uploaders_name(self, uploader: Uploader, file: Submission, arrived: datetime) -> Attribution:
        named, owner = self._by_name(uploader), self.by_code.get(file.sheet)
        if len({sheet.sheet for sheet in named}) > 1:  # namesakes are told apart by the sheet that they answered
            named = [sheet for sheet in named if file.sheet in sheet.codes]
        if named:
            return self.by(named[0], "name", file, arrived)
        doubt = say("course.unknown_uploader", uploader=f"{uploader.name} {uploader.account}".strip())
        return self._perhaps(owner, file.sheet, doubt)

    def _by_content(self, origin: str, file: Submission, arrived: datetime) -> Attribution:
        owner = self.by_code.get(file.sheet)
        filed_under = [] if self.anonymous else self._named_in_path(origin)
        if owner and filed_under and all(sheet.sheet != owner.sheet for sheet in filed_under):
            doubt = say("attempts.filed_under_another", who=filed_under[0].who, code=file.sheet, owner=owner.who)
            return self._perhaps(owner, file.sheet, doubt)
        if owner and self._is_members_word(owner, file.student):
            return self.by(owner, "sheet", file, arrived)
        if claimed := self.directory.find(file.student):
            return self.by(claimed, "student", file, arrived)
        if owner:
            doubt = say("attempts.unknown_id", student=file.student, code=file.sheet, owner=owner.who)
            return self._perhaps(owner, file.sheet, doubt)
        if likely := self.directory.despite_zeros(file.student):
            found = self.by(likely, "student", file, arrived)
            doubt = say("attempts.missing_zeros", student=file.student, likely=likely.who)
            return found if found.doubt else Attribution(likely.student, "student", found.answered, doubt)
        if named := self._by_file_name(origin):
            return self.by(named, "file_name", file, arrived)
        return self._by_no_one(file)

    def _is_members_word(self, owner: Sheet, typed: str) -> bool:
        """Whether what stands as the student, if anything, agrees with the sheet code."""
        if claimed := self.directory.find(typed):
            return claimed.sheet == owner.sheet
        return (
            not typed
            or self.anonymous
            or any(
                typed.lstrip("0") in (alias.lstrip("0") for alias in member.aliases)
                or typed.lower() in (login(member.ids), (member.group or "").lower())
                or (bool(words(typed) and words(member.name)) and is_respelling(typed, member.name))
                for member in self.directory.teams[owner.sheet]
            )
        )

    def _by_no_one(self, file: Submission) -> Attribution:
        code = file.sheet
        if not code:
            doubt = say("attempts.unknown_student", student=file.student) if file.student else say("course.no_author")
            return Attribution(doubt=doubt)
        if near := suggest(code, self.by_code):
            owner = self.by_code[near]
            return Attribution(
                owner.student, "sheet", near, say("course.mistyped_code", code=code, near=near, owner=owner.who)
            )
        return Attribution(
            doubt=say("course.other_assignment" if is_well_formed(code) else "course.unknown_code", code=code)
        )

    @staticmethod
    def _perhaps(owner: Sheet | None, code: str, doubt: Message) -> Attribution:
        """Someone who is not in the class has answered this sheet, or its owner has under another name."""
        return Attribution(owner.student, "sheet", code, doubt, foreign=True) if owner else Attribution(doubt=doubt)

    def _named_in_path(self, origin: str) -> list[Sheet]:
        """The students whose id, email or name the file or its folder bears. A short number may be any file's."""
        path = PurePosixPath(origin)
        wholes = [path.stem, path.parent.name]
        pieces = [piece for whole in wholes for piece in re.split("[_ ]", whole) if len(piece) >= _TELLING_PIECE]
        ids = [whole for whole in wholes if len(whole) >= _TELLING_NAME] + pieces
        by_name = [sheet for whole in wholes for sheet in self.directory.named(whole)]
        return [*filter(None, map(self.directory.find, ids)), *by_name]

    def _by_file_name(self, origin: str) -> Sheet | None:
        path = PurePosixPath(origin)
        names = (path.stem, path.parent.name)
        return next(filter(None, (self.directory.find(name) or self._by_folder.get(name) for name in names)), None)

    def _has_name(self, uploader: Uploader) -> bool:
        return bool(self._by_name(uploader))

    def _has_account(self, uploader: Uploader) -> bool:
        known = self._by_account(uploader)
        if known and uploader.platform == "canvas":  # a small number in a loose file's name may be someone's id
            parts = words(known.name)
            return not parts or any(part in squashed(uploader.name) for part in parts) or bool(self._team(uploader))
        return known is not None

    def _by_account(self, uploader: Uploader) -> Sheet | None:
        if uploader.platform == "canvas":
            return None if uploader.hidden else self.directory.by_id("canvas", uploader.account)
        if uploader.platform == "blackboard":  # the longest username that ends the title
            parts = uploader.account.lower().split("_")
            endings = ("_".join(parts[start:]) for start in range(1, len(parts)))
            found = next(filter(None, map(self._by_login.get, endings)), [])
            return found[0] if len(found) == 1 else None
        known = self.directory.by_student.get(self.participants.get(uploader.account, ""))
        if not known or uploader.hidden:
            return known
        # The number may be a group's, or the roster's may be another assignment's.
        named = {sheet.student for sheet in self._by_name(uploader)}
        fits = known.student in named if named else could_be_one_person(known.name, uploader.name)
        return known if fits else None

    def _team(self, uploader: Uploader) -> list[Sheet]:
        return self._by_group.get(group_key(uploader.name), [])

    def _by_name(self, uploader: Uploader) -> list[Sheet]:
        if team := self._team(uploader):
            return team
        if uploader.platform == "canvas":
            return [sheet for sheet in self._by_letters.get(squashed(uploader.name), []) if "canvas" not in sheet.ids]
        if exact := self.directory.named(uploader.name) + self._by_former_name.get(_spelling(uploader.name), []):
            return exact
        # A roster and a platform often differ by a middle name or a second surname.
        given = set(words(uploader.name))
        rarest = sorted((self._by_word.get(word, []) for word in given), key=len)[: max(len(given) - 1, 1)]
        near = {sheet.student: sheet for sheets in rarest for sheet in sheets}.values()
        return [sheet for sheet in near if _is_longer_or_shorter(set(words(sheet.name)), given)]

    def _index(self, keys: Callable[[Sheet], Iterable[str]]) -> dict[str, list[Sheet]]:
        index = defaultdict(list)
        for sheet in self.sheets:
            for key in set(keys(sheet)) - {""}:
                index[key].append(sheet)
        return index

    @cached_property
    def _by_login(self) -> dict[str, list[Sheet]]:
        return self._index(lambda s: [s.student.lower(), s.ids.get("username", "").lower(), login(s.ids)])

    @cached_property
    def _by_group(self) -> dict[str, list[Sheet]]:
        return self._index(lambda sheet: [group_key(sheet.group or "")])

    @cached_property
    def _by_letters(self) -> dict[str, list[Sheet]]:
        """Canvas runs the surnames and then the first names together, and we cannot tell which are which."""
        return self._index(lambda s: [each for name in (s.name, *s.former_names) for each in _rotations(words(name))])

    @cached_property
    def _by_former_name(self) -> dict[str, list[Sheet]]:
        return self._index(lambda sheet: map(_spelling, sheet.former_names))

    @cached_property
    def _by_word(self) -> dict[str, list[Sheet]]:
        return self._index(lambda sheet: words(sheet.name))


def _spelling(name: str) -> str:
    return " ".join(plain(name))


def _knowing(sheet: Sheet, learnt: Mapping[str, dict[str, str]]) -> Sheet:
    """A roster's ids prevail over those learnt from the platforms' lists."""
    return sheet.model_copy(update={"ids": learnt[sheet.student] | sheet.ids}) if sheet.student in learnt else sheet


def _is_longer_or_shorter(one: set[str], other: set[str]) -> bool:
    return len(one & other) > 1 and (one <= other or other <= one)


def _rotations(parts: list[str]) -> list[str]:
    return ["".join(parts[n:] + parts[:n]) for n in range(len(parts))]
