"""What a release has for one row of an LMS that the grader writes to itself. Pure."""

from msgspec import Struct
from msgspec.structs import replace

from grader.lms.view import Marking


class Parcel(Struct, frozen=True, kw_only=True):
    """Whatever is None or blank is left as it is."""

    row: str
    student: str  # their id in grades.csv
    before: Marking  # as the release saw it
    grade: float | None
    comment: str | None
    report: str  # its name in the LMS, which tells it from any other report
    page: str  # the name of its file in the release's reports/
    summary: str

    @property
    def intended(self) -> Marking:
        """What the row is to hold."""
        before = self.before
        return replace(
            before,
            grade=before.grade if self.grade is None else self.grade,
            comment=before.comment if self.comment is None else self.comment,
            report=self.report or before.report,
        )

    def is_whole_in(self, now: Marking) -> bool:
        """Whether a row holds all of it."""
        meant = self.intended
        return (now.grade, now.comment, now.report) == (meant.grade, meant.comment, meant.report)

    def has_arrived(self, now: Marking) -> bool:
        """Whether it got there, though a person may have changed the grade since.

        The grade and the report are saved together, so the new report is proof of both.
        """
        return self.is_whole_in(now) or self.before.report != now.report == self.report != ""
