"""Whose file is it? The uploader that the platform names is the author; without one, the sheet code decides."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from grader.core.messages import Message, say
from grader.course.handin.submissions import Submission
from grader.course.handin.uploads import Uploader, uploader_of
from grader.course.issuing.codes import is_well_formed, suggest
from grader.course.manifest import Manifest, Sheet
from grader.course.people.directory import Directory, could_be_one_person, login
from grader.tabular.tables import squashed, words

_ANONYMOUS = ("participant", "participante")


@dataclass(frozen=True)
class Attribution:
    author: Sheet | None
    doubt: Message | None = None  # why the file earns nothing until the instructor has looked
    stranger: bool = False  # the file is not the author's work on this sheet, so it must not displace that
    guessed_account: str = ""  # the uploader's number, where only their name links it to the author


class Authors:
    def __init__(self, manifest: Manifest, sheets: list[Sheet]) -> None:
        self.anonymous, self.sheets, self.directory = manifest.anonymous, sheets, Directory(sheets)
        self.by_code = {code: sheet for sheet in reversed(sheets) for code in sheet.codes}
        self.by_folder = {sheet.folder: sheet for sheet in sheets}

    def attribute(self, origin: str, submission: Submission) -> Attribution:
        owner, uploader = self.by_code.get(submission.sheet), uploader_of(origin)
        claimed = self.directory.find(submission.student)
        if uploader and not self.anonymous:
            known = self._by_account(uploader)
            teams = {sheet.sheet: sheet for sheet in known or self._by_name(uploader)}
            # Namesakes are told apart by the sheet that they answered.
            author = next(iter(teams.values())) if len(teams) == 1 else teams.get(owner.sheet) if owner else None
            if author:
                return self._by(author, submission, "" if known or author.group else uploader.key)
            if self._is_telling(uploader, origin):
                doubt = say("course.unknown_uploader", uploader=f"{uploader.name} {uploader.key}".strip())
                return Attribution(owner, doubt, stranger=True)
        if author := claimed or owner or self._by_file_name(origin):
            return self._by(author, submission)
        near = suggest(submission.sheet, self.by_code) if submission.sheet else None
        if near:
            return Attribution(self.by_code[near], self.doubt(self.by_code[near], submission), stranger=True)
        return Attribution(None, self._bad_code(submission.sheet) if submission.sheet else say("course.no_author"))

    def _by(self, author: Sheet, submission: Submission, guessed_account: str = "") -> Attribution:
        doubt = self.doubt(author, submission)
        return Attribution(author, doubt, bool(doubt and doubt.key == "course.other_assignment"), guessed_account)

    @staticmethod
    def _is_telling(uploader: Uploader, origin: str) -> bool:
        """Anonymous marking hides the name, and a loose "hw_3_2027_answers.json" only looks like Canvas's."""
        look_alike = uploader.platform == "canvas" and "/" in origin and len(uploader.key) < 5
        return not look_alike and squashed(uploader.name) not in _ANONYMOUS

    def doubt(self, author: Sheet, submission: Submission) -> Message | None:
        """Why the file's sheet code is not this author's, if it is not."""
        code, owner = submission.sheet, self.by_code.get(submission.sheet)
        if owner and owner.sheet != author.sheet:
            return say("course.other_students_sheet", author=author.who, code=code, owner=owner.who)
        if owner:
            withdrawn = any(earlier.sheet == code and earlier.withdrawn for earlier in owner.earlier)
            return say("course.withdrawn_sheet", code=code) if withdrawn else None
        if not code:
            return say("course.which_edition") if author.earlier else None
        if near := suggest(code, [author.sheet]) or suggest(code, self.by_code):
            return say("course.mistyped_code", code=code, near=near, owner=self.by_code[near].who)
        return (
            self._bad_code(code)
            if is_well_formed(code)
            else say("course.mistyped_code", code=code, near=author.sheet, owner=author.who)
        )

    @staticmethod
    def _bad_code(code: str) -> Message:
        return say("course.other_assignment" if is_well_formed(code) else "course.unknown_code", code=code)

    def _by_file_name(self, origin: str) -> Sheet | None:
        path = PurePosixPath(origin)
        names = (path.stem, path.parent.name)
        return next(filter(None, (self.directory.find(name) or self.by_folder.get(name) for name in names)), None)

    def _by_account(self, uploader: Uploader) -> list[Sheet]:
        if uploader.platform == "blackboard":  # the longest username that ends the title
            parts = uploader.key.split("_")
            endings = ("_".join(parts[start:]).lower() for start in range(1, len(parts)))
            return next(filter(None, map(self._by_login.get, endings)), [])
        known = self.directory.by_id(uploader.platform, uploader.key)
        if known and uploader.platform == "moodle" and squashed(uploader.name) not in _ANONYMOUS:
            # The number may be a group's, or the roster's may be another assignment's.
            named = self._by_name(uploader)
            return [known] if known in named or (not named and could_be_one_person(known.name, uploader.name)) else []
        return [known] if known else []

    def _by_name(self, uploader: Uploader) -> list[Sheet]:
        if group := self._by_group.get(squashed(uploader.name)):
            return group
        if uploader.platform == "canvas":
            return [sheet for sheet in self._by_letters.get(squashed(uploader.name), []) if "canvas" not in sheet.ids]
        # A roster and a platform often differ by a middle name or a second surname.
        given = set(words(uploader.name))
        rarest = sorted((self._by_word.get(word, []) for word in given), key=len)[: max(len(given) - 1, 1)]
        near = [
            (sheet, set(words(sheet.name))) for sheet in {s.student: s for sheets in rarest for s in sheets}.values()
        ]
        exact = [sheet for sheet, own in near if own == given]
        return exact or [sheet for sheet, own in near if len(own & given) > 1 and (own < given or given < own)]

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
        return self._index(lambda sheet: [squashed(sheet.group or "")])

    @cached_property
    def _by_letters(self) -> dict[str, list[Sheet]]:
        """Canvas runs the surnames and then the first names together, and we cannot tell which are which."""
        return self._index(lambda sheet: _rotations(words(sheet.name)))

    @cached_property
    def _by_word(self) -> dict[str, list[Sheet]]:
        return self._index(lambda sheet: words(sheet.name))


def _rotations(parts: list[str]) -> list[str]:
    return ["".join(parts[n:] + parts[:n]) for n in range(len(parts))]
