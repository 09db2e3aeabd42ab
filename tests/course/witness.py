"""Promises 4, 9 and 10, checked against what the LMS really held and what people really approved.

Nothing here works out who should be released. It looks at each release that was made, and asks
whether anything in it was forbidden or needless, and whether anyone was left out without a reason.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import pytest

from tests.course import seen
from tests.course.decided import Act
from tests.course.sites import TUTORS_COMMENT


class Told(NamedTuple):
    """What a release says to one student."""

    substance: tuple  # from the model: the marks, the files, the decisions and the lateness
    page: object


@dataclass(eq=False)
class Release:
    number: int
    files: list
    export: object  # that it was made from
    cells: dict  # the grade and the comment for each row
    told: dict  # by row, and by student
    reports: dict  # what each team's report says, of those in feedback.zip
    is_uploaded: bool = False
    is_cancelled: bool = False
    was_seen: bool = False  # whether an export that was given has shown its upload
    changed: set = field(default_factory=set)  # the rows whose export its upload changed


class Witness:
    def __init__(self, term):
        self.term, self.shown = term, term.site.lms.shown
        self.releases = []
        self.export = None  # the last that was given, and was not old
        self.our_grades = defaultdict(list)  # by row: the last that was seen, then any sent since
        self.has_shown_ours = set()  # rows
        self.may_replace = set()  # each row's entry, as --replace-grades found it
        self.used = set()  # each decision to replace a grade that has been seen carried out
        self.in_use = defaultdict(list)  # by row: those that have not, each with its release

    @property
    def last(self):
        return self.releases[-1] if self.releases else None

    @property
    def to_upload(self):
        """The release that the lecturer has yet to upload or to cancel."""
        last = self.last
        return last if last and not last.is_uploaded and not last.is_cancelled else None

    def see(self, export, replace_grades):
        """`replace_grades` is None for a release, which goes by what `batch` was last told."""
        self.export = export
        if replace_grades is not None:
            self.may_replace = {row.entry for row in export.rows.values() if replace_grades}
        for id_, row in export.rows.items():
            if row.uploaded_by and not row.closed:
                release = self.releases[row.uploaded_by - 1]
                if id_ in release.changed:
                    release.was_seen = True
                    since = self.releases[release.number - 1 :]
                    self.our_grades[id_] = [r.cells[id_][0] for r in since if id_ in r.cells]
                    self.has_shown_ours.add(id_)
                    self.used |= {each for each, by in self.in_use[id_] if by is release}

    # What each student has been given

    def _places(self, student):
        rows = [("row", row.id) for row in student.rows if not self._is_left_alone(row, student)]
        rows = rows or [("row", row.id) for row in student.rows]
        if known := [row for row in rows if any(row in each.told for each in self.releases)]:
            return known
        ids = [("student", id_) for id_ in (student.id, student.team)]
        return [id_ for id_ in ids if any(id_ in each.told for each in self.releases)][:1]

    def _given(self, place):
        """What surely reached a place last, if anything did, and all that has been released since.

        A tutor who types in the grade of a release makes it look as if it had been uploaded.
        """
        surely, since = None, []
        for release in (each for each in self.releases if place in each.told):
            if release.is_uploaded and (release.was_seen or not release.is_cancelled):
                surely, since = release.told[place], []
            elif (
                release.is_uploaded
                or not release.is_cancelled
                or self.term.site.could_pass_for_uploaded(release)
            ):
                since.append(release.told[place])
        return surely, since

    def _is_left_alone(self, row, student):
        """Whether a row shows another grade than ours, which a person has seen and accepted."""
        key = "row", repr((row.id, row.closed, row.grade, student.grade))
        said = [each.act for each in student.decisions if each.on == key]
        has_confirmed = any((d.act, d.on) == (Act.CONFIRM, "total") for d in student.decisions)
        is_accepted = said[-1:] == [Act.SETTLE]  # they are asked again if a release is cancelled
        if row.entry in self.may_replace and not row.closed:
            return False
        return is_accepted or (row.closed and has_confirmed and not self._shows(row, student))

    def _shows(self, row, student):
        return row.grade == self.shown(student.grade)

    def _has_changed(self, student):
        """Whether the student has surely had something else, and nobody has approved this."""
        for surely, since in map(self._given, self._places(student)):
            if surely and student.substance not in [each.substance for each in (surely, *since)]:
                return True
        return False

    def _may_have_changed(self, student):
        given = (self._given(place) for place in self._places(student))
        now = Told(student.substance, student.page)
        return any(each != now for surely, since in given for each in (surely, *since) if each)

    def _could_be_ours(self, row):
        return row.grade in map(self.shown, self.our_grades[row.id])

    # The to-do list

    def check_the_questions(self, student):
        """Nobody is asked about a grade or a change for nothing, and no change goes unasked."""
        assert not student.needs_approval or self._may_have_changed(student), (
            f"{student.id} needs approval, and nothing has changed"
        )
        for row in student.disputed:
            assert not self._shows(row, student), f"row {row.id} has our grade, and is asked about"
            sent = [each for each in self.releases if row.id in each.cells]
            is_our_last = bool(sent) and row.uploaded_by == sent[-1].number
            is_plain = is_our_last and row.id in sent[-1].changed and not sent[-1].is_cancelled
            is_untouched = (
                not row.grade and not sent and ("row", row.id) not in self._places(student)
            )
            assert row.closed or not (is_plain or is_untouched), f"row {row.id} is nobody else's"

    # A release

    def is_shown(self, release, export):
        """Whether an export has something that a release's upload put there."""
        rows = (export.rows[id_] for id_ in release.changed & export.rows.keys())
        return any(row.uploaded_by == release.number and not row.closed for row in rows)

    def could_be_closed(self):
        """Whether no release need be open."""
        last = self.last
        if not last or last.is_uploaded or last.is_cancelled:
            return True
        return self._is_overtaken(last)

    def check_a_refusal(self, export, is_old):
        """Only an old export stops one here, or a last release that the export does not show."""
        last = self.last
        assert is_old or (last and not last.is_cancelled and not self.is_shown(last, export))

    def check_a_release(self, home, approved):
        """`home` is its folder, which is absent if nobody went."""
        term, students = self.term, self.term.course.students
        files = seen.uploads(home)
        cells = {id_: cell for data in files for id_, cell in term.site.sent_in(data).items()}
        totals = seen.totals(home) if home.exists() else {}
        going = [students[id_] for id_ in totals]
        if going and self.to_upload:
            assert self._is_overtaken(self.to_upload), "two releases are open"
        assert cells.keys() <= {row.id for each in going for row in each.rows}, "a stranger's row"
        reports = self._check_the_reports(home, going, cells)
        for student in going:
            assert not student.is_waiting, f"{student.id} is in question, and is released"
            assert totals[student.id] == pytest.approx(student.total, abs=0.0051)
            assert seen.report(home, student.id) == student.page, "another report is released"
            assert student.id in approved or not self._has_changed(student), (
                f"the change for {student.id} was not approved"
            )
            self._check_that_it_is_needed(student, cells, reports)
            for row in (row for row in student.rows if row.id in cells):
                self._check_the_cell(row, student, *cells[row.id])
        for student in students.values():
            if student.total is not None and not student.is_waiting:
                self._check_that_nothing_is_owed(student, student in going, cells)
        if going:
            self._add(Release(int(home.name), files, self.export, cells, {}, reports), going)
        return going

    def _is_overtaken(self, release):
        """Whether its upload would change no grade that is still as it saw it, or seems made."""
        rows = self.export.rows
        still_to_change = [
            id_
            for id_, (grade, _) in release.cells.items()
            if id_ in rows
            and rows[id_].entry == release.export.rows[id_].entry
            and rows[id_].grade != self.shown(grade)
        ]
        return not still_to_change or self.term.site.could_pass_for_uploaded(release)

    def _check_the_cell(self, row, student, grade, comment):
        assert grade == student.grade, f"the grade for row {row.id}"
        assert not row.closed, f"row {row.id} is locked or excused"
        is_ordered = row.entry in self.may_replace
        is_theirs = row.is_typed and not self._could_be_ours(row)
        if is_theirs and (row.grade or row.id in self.has_shown_ours) and not is_ordered:
            assert self._orders_to_replace(row, student), f"a person's grade in {row.id} is lost"
        if row.comment == TUTORS_COMMENT:
            assert comment is None or is_ordered, f"a person's comment in {row.id} is lost"
        elif self.term.site.has_comments:
            assert seen.mark_in(comment or "") == pytest.approx(student.total, abs=0.0051)

    def _orders_to_replace(self, row, student):
        key = "row", repr((row.id, row.closed, row.grade, student.grade))
        orders = (d for d in student.decisions if d.act == Act.REPLACE_GRADE and d.on == key)
        return [each for each in orders if each not in self.used]

    def _check_that_it_is_needed(self, student, cells, reports):
        given = list(map(self._given, self._places(student)))
        has_it_all = (
            given
            and all(surely for surely, _ in given)
            and not self._may_have_changed(student)
            and all(("row", row.id) in self._places(student) for row in student.rows)
            and all(self._shows(row, student) for row in student.rows)
            and not any(row.id in cells and row.is_typed for row in student.rows)
        )
        if has_it_all and len(student.team_rows) < 2:
            assert any(
                cells[row.id][1] not in (None, row.comment)
                for row in student.rows
                if row.id in cells
            ), f"{student.id} is sent what they have"

    def _check_that_nothing_is_owed(self, student, goes, cells):
        """Whoever is not listed as waiting has their grade and their report, or is sent them."""
        rows = [row for row in student.rows if not self._is_left_alone(row, student)]
        for row in rows:
            sent = [
                each for each in self.releases if row.id in each.cells and not each.is_cancelled
            ]
            is_on_its_way = (
                sent
                and sent[-1].cells[row.id][0] == student.grade
                and sent[-1].export.rows[row.id].grade == row.grade
                and (sent[-1] is self.last or sent[-1].export is self.export)
            )
            assert row.id in cells or self._shows(row, student) or is_on_its_way, (
                f"row {row.id} is not sent its grade, and nobody is asked"
            )
        if not goes and (rows or not student.rows):
            given = [(surely, *since) for surely, since in map(self._given, self._places(student))]
            assert given and all(
                student.substance in [told.substance for told in each if told] for each in given
            ), f"{student.id} is neither released nor listed"

    def _check_the_reports(self, home, going, cells):
        """A team's report reaches every member, so it may show only a mark that is everyone's."""
        site, students = self.term.site, self.term.course.students
        marks = {site.reached_by(n): seen.mark_in(text) for n, text in seen.feedback(home).items()}
        reports, reached = {}, set()
        for team in (each for each in self.term.course.marked.values() if each.id == each.team):
            members = [each for each in students.values() if each.team == team.id]
            numbers = set(site.reports_go_to(team))
            reached |= numbers
            is_free = not any(each.is_waiting or each.total is None for each in members)
            is_sent = bool(numbers & marks.keys())
            if numbers:
                assert is_sent == (is_free and any(each in going for each in members)), team.id
            if is_sent:
                reports[team.id] = team.substance
                is_everyones = all(
                    each.total == team.total and not self._is_left_alone(row, each)
                    for each in members
                    for row in each.rows
                )
                for mark in map(marks.get, numbers):
                    assert mark is None or is_everyones, f"one of {team.id} is sent another's mark"
                    assert mark == pytest.approx(team.total, abs=0.0051) or (
                        mark is None and (len(members) > 1 or not is_everyones)
                    )
            elif numbers and is_free and len(members) > 1 and team.rows:
                has_a_row = any(not self._is_left_alone(row, team) for row in team.rows)
                sent = [each.reports.get(team.id) for each in self.releases]
                assert team.substance in sent or not has_a_row, f"{team.id} never gets its report"
        assert marks.keys() <= reached, "a stranger's report"
        return reports

    def _add(self, release, going):
        for student in going:
            told = Told(student.substance, student.page)
            release.told["student", student.id] = told
            for row in (row for row in student.rows if not self._is_left_alone(row, student)):
                release.told["row", row.id] = told
                if row.id in release.cells:
                    self.our_grades[row.id].append(student.grade)
                    orders = self._orders_to_replace(row, student)
                    self.in_use[row.id] += [(each, release) for each in orders]
        self.releases.append(release)
