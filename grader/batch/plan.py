"""The second step: from the inputs and the evidence to everything that a run will write. Pure.

A decision goes from its row (`sheets`) to its student (`attribution`), stands or not (`standing`),
and makes a total and a cell of the upload (`assess`).
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from grader.batch.assess import Assessment, assess
from grader.batch.decisions.attribution import attribute, row_key
from grader.batch.folder import CORRECTIONS, GRADES, HISTORY, file_stems
from grader.batch.grading.class_evidence import Graded
from grader.batch.inputs import Inputs
from grader.batch.outputs import history, upload_plan
from grader.batch.record import FORMAT, Basis, Change, Entry, HandIn, Record
from grader.batch.students.enrolment import Enrolment, Whom, enrol
from grader.batch.students.student import Candidate, candidates_of
from grader.batch.students.tutors import shares
from grader.batch.todo.about_decisions import bare_basis, basis_of, corrections_of
from grader.batch.work import corrections, identical, lateness
from grader.common.digests import sha256, short_hash
from grader.common.text import first_few
from grader.evidence.model import Files
from grader.lms.system import who
from grader.marking.decisions import Decision, Note
from grader.reports import data
from grader.reports.cohort import Cohort


@dataclass(frozen=True)
class Register:
    """The class with its decisions and files: all of a plan that needs no evidence."""

    inputs: Inputs
    enrolment: Enrolment
    decisions: Mapping[Whom, Sequence[Decision]]
    corrected: corrections.Corrected
    candidates: Sequence[Candidate]
    lateness_is_known: bool
    notices: tuple[str, ...]

    @property
    def files_to_grade(self) -> dict[str, Files]:
        return {each.id: each.work.files for each in self.candidates if each.is_marked}


@dataclass(frozen=True)
class Plan:
    """What a run comes to."""

    register: Register
    assessments: Mapping[str, Assessment]
    cohort: Cohort
    upload: upload_plan.Upload
    changes: Sequence[Change]
    tables: Mapping[str, bytes]  # grades.csv and history.csv
    record: Record


def register(inputs: Inputs) -> Register:
    """Who is in the class, and what is to be marked for each. Bad decisions stop it."""
    enrolment = enrol(inputs)
    attribution = attribute(inputs, enrolment)
    stems = file_stems([*inputs.record.students, *enrolment.entrants])
    corrected = corrections.attribute(inputs, enrolment, stems)
    candidates = [
        candidate
        for id_, entrant in enrolment.entrants.items()
        for candidate in candidates_of(entrant, attribution.of, corrected.of.get(id_, {}), inputs)
    ]
    hand_ins = _present(enrolment)
    notices = (
        *inputs.notices,
        *enrolment.notices,
        *corrected.notices,
        *attribution.notices,
        *lateness.notices(hand_ins, inputs),
    )
    is_known = lateness.is_spoken_of(hand_ins, inputs)
    return Register(inputs, enrolment, attribution.of, corrected, candidates, is_known, notices)


def _present(enrolment: Enrolment) -> list[HandIn]:
    return [entrant.hand_in for entrant in enrolment.entrants.values() if entrant.hand_in]


def plan(register: Register, graded: Graded) -> Plan:
    """The reports, the to-do list, the upload, the history and the next record."""
    inputs, old = register.inputs, register.inputs.record
    assessments = {
        each.id: assess(each, graded.of(each.work.files), inputs, register.lateness_is_known)
        for each in register.candidates
    }
    marked = {id_: each for id_, each in assessments.items() if each.candidate.is_marked}
    reports = {id_: each.report for id_, each in marked.items()}
    upload = upload_plan.plan(inputs, [cell for each in marked.values() for cell in each.cells])
    entries = {id_: _entry(each, register, graded.engine) for id_, each in marked.items()}
    changes = list(history.changes(inputs, reports, entries))
    bases = _bases(register, assessments)
    hand_ins = _present(register.enrolment)
    record = Record(
        FORMAT,
        inputs.settings.seed,
        {id_: report.total.score for id_, report in reports.items()},
        inputs.rubric.id,
        inputs.rubric.seed,
        inputs.rubric.maxima,
        register.enrolment.hand_ins,
        inputs.arrivals.digest if inputs.arrivals else old.last_download,
        {**old.students, **entries},
        bases,
        bool(inputs.roster),
        upload.gradebook,
        dict(upload.ours or {}),
        () if inputs.book else old.first_upload,
        inputs.rubric.tutors,
        shares([hand_in.id for hand_in in hand_ins], inputs.rubric.tutors, old),
        graded.engine,
        graded.names_of(register.files_to_grade.values()),
        (*old.history, *changes),
        old.tables,
        old.news,
    )
    # A run that was cut short after writing the record must still give that run's notices.
    if record != old:
        news = (*register.enrolment.news, *register.corrected.news, *_lapses(old, record))
        record = replace(record, news=news)

    alike = {i: a.report.evidence for i, a in marked.items() if not a.candidate.whom.member}
    absent = {id_: each.report for id_, each in assessments.items() if id_ not in marked}
    cohort = Cohort(
        inputs.rubric,
        reports,
        absent,
        file_stems(record.students),
        (
            *record.news,
            *register.notices,
            *_class_notices(assessments),
            *upload_plan.notices(upload.cells),
        ),
        identical.groups(alike),
    )
    texts = {GRADES: data.grades_csv(cohort), HISTORY: history.as_csv(record.history)}
    tables = {name: text.encode("utf-8", "replace") for name, text in texts.items()}
    versions = dict.fromkeys([*old.tables, *map(short_hash, tables.values())])
    record = replace(record, tables=tuple(versions))
    return Plan(register, assessments, cohort, upload, changes, tables, record)


def _entry(assessment: Assessment, register: Register, engine: str) -> Entry:
    candidate, inputs = assessment.candidate, register.inputs
    work, student, whom = candidate.work, candidate.student, candidate.whom
    rows = [*register.decisions.get(Whom(whom.id), ()), *register.decisions.get(whom, ())]
    own_entry = inputs.record.students.get(candidate.id, Entry())
    shown = [*work.own.values(), *inputs.edits.get(candidate.id, {}).values()]
    entry = Entry(
        work.handed_in,
        work.fingerprint,
        corrections_of(candidate),
        tuple(dict.fromkeys([*own_entry.copies, *map(sha256, () if whom.member else shown)])),
        student.late,
        student.minutes_late,
        None if candidate.entrant.hand_in else candidate.rows[0].id,
        {row.id: row.by for row in rows if not isinstance(row.action, Note)},
    )
    minutes = (student.minutes_late or 0) if inputs.rubric.late else 0
    grader = f"{engine} {inputs.settings.seed}"
    return replace(entry, causes=history.causes(entry, inputs.rubric.id, minutes, grader))


def _bases(register: Register, assessments: Mapping[str, Assessment]) -> dict[str, Basis]:
    """What the record keeps of every row, whether or not it stands."""
    assessed: dict[Decision, Basis] = {}
    for assessment in reversed(list(assessments.values())):  # a team's own outranks its members'
        assessed |= assessment.bases
    whose = {row_key(row): whom for whom, rows in register.decisions.items() for row in rows}
    bases = {}
    for row in register.inputs.decisions:
        key = row_key(row)
        if key not in bases:
            basis = register.inputs.record.decisions.get(key) or bare_basis(row)
            whom = whose.get(key, Whom(basis.student, basis.member))
            if key in whose:  # one that does not stand yet may do so later, on other work
                candidate = assessments[whom.id].candidate
                basis = assessed.get(row) or basis_of(row, candidate, register.inputs)
            bases[key] = replace(basis, sheet=row.sheet, student=whom.id, member=whom.member)
    return bases


def _lapses(old: Record, new: Record) -> Iterator[str]:
    """A notice of each decision and correction that has gone since the last run."""
    remaining = {(basis.student, basis.decision) for basis in new.decisions.values()}
    for key, basis in old.decisions.items():
        is_gone = key not in new.decisions and (basis.student, basis.decision) not in remaining
        if is_gone and basis.summary:
            yield f"This decision lapses: {basis.student or key.partition(' ')[2]}, {basis.summary}"
    for id_ in new.marks:
        for name in (
            old.students.get(id_, Entry()).corrections.keys() - new.students[id_].corrections.keys()
        ):
            yield f"The correction of {id_}'s {name} lapses, as it is no longer in {CORRECTIONS}/."


def _class_notices(assessments: Mapping[str, Assessment]) -> Iterator[str]:
    candidates = [each.candidate for each in assessments.values()]
    unplaced = [f"{c.entrant.name} ({c.id})" for c in candidates if c.entrant.is_unplaced]
    absent = [candidate for candidate in candidates if not candidate.is_marked]
    lists = {
        "Matched no row of the gradebook": unplaced,
        "Did not submit, or could not be matched" if unplaced else "Did not submit": [
            who(candidate.rows[0]) for candidate in absent
        ],
        "Have handed nothing in, so their decisions wait": [
            who(candidate.rows[0])
            for candidate in absent
            if assessments[candidate.id].report.decisions
        ],
    }
    if teams := [each.id for each in candidates if each.entrant.match.may_be_a_team]:
        yield (
            f"These hand-ins may be groups', and only one member's row is filled: "
            f"{first_few(teams)}. To fill the others, give the export of groups with --roster."
        )
    for title, names in lists.items():
        if names:
            yield f"{title} ({len(names)}): {first_few(names, 30)}."
