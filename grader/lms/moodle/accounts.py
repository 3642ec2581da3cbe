"""Whose sheet is behind each of Moodle's numbers: a participant's, even under anonymous marking, or a group's."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from grader.core.errors import GraderError
from grader.core.messages import say
from grader.course.handin.uploaders import Uploader, group_key
from grader.course.manifest import Sheet
from grader.course.people.directory import Directory
from grader.course.people.roster import Person, Roster
from grader.course.results.term import Term
from grader.lms.request import Request
from grader.lms.versions import Takers
from grader.tabular.tables import squashed


def has_hidden_uploaders(request: Request) -> bool:
    return any(uploader.hidden for uploader, _ in request.moodle_uploads)


def _is_of_another_assignment(request: Request, roster: Roster) -> bool:
    """Each assignment numbers its participants anew."""
    accounts = {uploader.account for uploader, _ in request.moodle_uploads}
    numbers = {person.ids.get("moodle") for person in roster.people}
    return bool(accounts) and not is_for_groups(roster) and accounts.isdisjoint(numbers)


def is_for_groups(roster: Roster) -> bool:
    """Moodle then has a column of groups before that of grades. An instructor's own would hardly be there."""
    heads = [squashed(cell) for cell in roster.header.cells] if roster.header else []
    group = next((n for n, head in enumerate(heads) if head in ("group", "grupo")), len(heads))
    return not {"grade", "calificacion"}.isdisjoint(heads[group:])


def participants(request: Request, roster: Roster) -> list[tuple[Person, Sheet]]:
    """Each row of a worksheet with its sheet. Where either side has no names, what the row uploaded tells."""
    if request.is_about_results and _is_of_another_assignment(request, roster):
        request.attention.append(say("platforms.other_assignment"))
    if not roster.is_anonymous and not request.manifest.anonymous:
        return request.matched(roster)
    claims = _Claims(request.term(), by_group=is_for_groups(roster))
    given = request.takers(roster) if request.manifest.anonymous and not roster.is_anonymous else Takers({}, set(), [])
    pairs = []
    for person in roster.people:
        uploaded = [sheet for sheet in claims.of(person) if sheet.student not in given.named]
        sheets = [given.sheets[person.student]] if person.student in given.sheets else uploaded
        if sheets and request.fare_alike(sheets):
            pairs.append((person, sheets[0]))
        elif sheets:
            students = [sheet.who for sheet in sheets]
            request.attention.append(say("platforms.number_shared", number=person.ids["moodle"], students=students))
    if not pairs and not request.is_about_results:
        raise GraderError(
            say("platforms.versions_handout" if request.manifest.anonymous else "platforms.blind_handout")
        )
    _report_unreached(request, Counter(sheet.sheet for _, sheet in pairs))
    return pairs


def _report_unreached(request: Request, rows: Counter[str]) -> None:
    """`rows` counts those of each sheet code. A student with nothing to be sent needs none."""
    for code, members in Directory(request.manifest.enrolled).teams.items():
        results = [request.result_of[sheet.student] for sheet in members] if request.is_about_results else []
        ungraded = [result for result in results if result.status != "graded"]
        for result in ungraded:
            request.leave_out(result)
        if rows[code] < len(members) - len(ungraded):
            who = say("platforms.member_of", group=members[0].group) if rows[code] else [each.who for each in members]
            request.attention.append(say("platforms.no_number", who=who))
        elif rows[code] > len(members) and members[0].group:
            request.attention.append(say("platforms.more_members", group=members[0].group))


def group_id(term: Term, sheet: Sheet, group: str) -> str | None:
    """Moodle writes it in the archive of submissions, and nowhere else."""
    numbers = {each.account for each in _uploaders(term, sheet) if group_key(each.name) == group_key(group)}
    return numbers.pop() if len(numbers) == 1 else None


def _uploaders(term: Term, sheet: Sheet) -> list[Uploader]:
    """Of the files that count for the sheet. Where the instructor has picked some, of those."""
    attempts = term.inbox.attempts.get(sheet.sheet, [])
    files = [file for attempt in attempts for file in attempt.files if not file.attribution.foreign]
    picked = [file for file in files if file.attribution.evidence == "decision"]
    uploaders = (sighting.uploader for file in picked or files for sighting in file.seen)
    return [uploader for uploader in uploaders if uploader and uploader.platform == "moodle"]


class _Claims:
    """The sheets that each row of a worksheet stands for."""

    def __init__(self, term: Term, *, by_group: bool) -> None:
        self._term, self._by_group = term, by_group
        self._sheets: dict[str, list[Sheet]] = defaultdict(list)
        for sheet in term.manifest.enrolled:
            for account in self._accounts(sheet):
                self._sheets[account].append(sheet)

    def _accounts(self, sheet: Sheet) -> set[str]:
        if self._by_group and sheet.group:
            return {sheet.group}
        uploaders = _uploaders(self._term, sheet)
        accounts = {group_key(each.name) if self._by_group else each.account for each in uploaders}
        is_contested = len(accounts) > len(self._term.authors.directory.teams[sheet.sheet])
        return set() if is_contested else accounts

    def of(self, person: Person) -> Sequence[Sheet]:
        number = person.ids.get("moodle", "")
        if student := self._term.authors.participants.get(number):
            sheet = self._term.sheet(student)
            return [] if sheet.withdrawn else [sheet]
        if self._by_group:
            group = person.group or ""
            return self._sheets.get(group) or self._sheets.get(group_key(group), [])
        return self._sheets.get(number, [])
