"""A whole class's reports, and the record of what each total rests on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from grader.batch import (
    corrections,
    history,
    outputs,
    overrides,
    review,
)
from grader.batch.folder import Folder, Record, file_stems
from grader.batch.roster import Entrant, Roster
from grader.examine.submission import no_evidence
from grader.lms.system import IdKind, Row
from grader.marking import mark
from grader.model import Concern, Evidence, Files, Override, Report, Settings
from grader.rubric import Rubric
from grader.version import engine, hashes


class Marks:
    """The reports of one run, made one student at a time."""

    def __init__(self, folder: Folder, roster: Roster, rubric: Rubric, settings: Settings) -> None:
        self.folder, self.roster, self.rubric, self.settings = folder, roster, rubric, settings
        self.stems = file_stems(roster.entrants)
        self.reports: dict[str, Report] = {}
        self.records: dict[str, Record] = {}
        self.lateness_is_known = any(map(_says_how_late, roster.entrants.values()))

    def mark(
        self, entrant: Entrant, evidence: Evidence | None, fixes: Files, made: Sequence[Override]
    ) -> None:
        """Make one student's report, with all that a person should decide about it."""
        submission, id_ = entrant.hand_in.submission, entrant.student.id
        record = self.records[id_] = self._record(entrant, fixes, made)
        stem = self.stems[entrant.team or id_]
        flags = tuple(review.about_the_files(entrant, fixes, record, stem))
        notes = (*submission.notes, *filter(None, [entrant.hand_in.claim.note]))
        student = replace(entrant.student, notes=notes, flags=tuple(flag.text for flag in flags))
        evidence = evidence or no_evidence({}, self.settings, " ".join(submission.problems))
        report = mark(evidence, self.rubric, made, student)
        others = review.about_the_mark(entrant, report, record, self.rubric, self.lateness_is_known)
        self.reports[id_] = replace(
            report,
            corrections=corrections.differences(submission.files, fixes),
            concerns=review.still_open(chain(flags, others), made),
        )

    def _record(self, entrant: Entrant, fixes: Files, made: Sequence[Override]) -> Record:
        old, own = self.folder.record(entrant.student.id), hashes(entrant.hand_in.submission.files)
        record = Record(own, hashes(fixes))
        for name, digest in record.corrections.items():
            # A new correction was made on the file that the last run showed, unless there was none.
            seen = old.files.get(name, own.get(name, ""))
            same = digest == old.corrections.get(name)
            record.corrected_from[name] = old.corrected_from[name] if same else seen
        record.decisions = {d: old.decisions.get(d, own) for d in map(overrides.digest, made)}
        grader = f"{engine()} {self.settings.seed}"
        record.causes = history.causes(record, self.rubric, grader, entrant.student.minutes_late)
        return record

    def add_concerns(self, by_row: Mapping[Row, Concern]) -> None:
        """Add what filling the gradebook showed."""
        for id_, entrant in self.roster.entrants.items():
            report, more = self.reports[id_], filter(None, map(by_row.get, entrant.rows))
            self.reports[id_] = replace(report, concerns=(*report.concerns, *more))

    def lateness_notices(self) -> Iterator[str]:
        """What to say of lateness in the class as a whole."""
        if self.rubric.late:
            yield "The rubric has a late penalty. Make sure that the LMS does not apply one too."
        if self.rubric.late and not self.lateness_is_known:
            yield (
                "How late anyone was is not known, so only `late` overrides count. It comes from "
                "Moodle's worksheet, or from Blackboard's or Brightspace's times and `due`."
            )

    def finish(self) -> list[history.Change]:
        """Record the run. Gives the changes since the last one, if there was one."""
        folder, state = self.folder, self.folder.state
        changes = list(history.changes(folder, self.reports, self.records))
        for id_, entrant in self.roster.entrants.items():
            if not entrant.team:
                outputs.write_hand_in(folder.path, self.stems[id_], entrant.hand_in.submission)
        history.append(folder, changes)
        first_run = not state.marks
        state.marks = {id_: report.total.score for id_, report in self.reports.items()}
        state.students = {**(state.students or {}), **self.records}
        folder.save()
        return [] if first_run else changes


def _says_how_late(entrant: Entrant) -> bool:
    """Whether the download or the gradebook is of a kind that speaks of lateness."""
    has_a_status = any(row.id.kind == IdKind.PARTICIPANT for row in entrant.rows)
    return entrant.student.minutes_late is not None or entrant.student.late or has_a_status
