"""Whose each folder of corrections is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from grader.batch.folder import CORRECTIONS, SUBMISSIONS
from grader.batch.inputs import Inputs
from grader.batch.students.enrolment import Enrolment
from grader.batch.work.corrections import as_a_mend
from grader.common.errors import InputError
from grader.evidence.model import Files
from grader.marking.decisions import Decision

_MOST_HINTS = 20


@dataclass(frozen=True)
class Corrected:
    """The corrections by team, with the edits that are about to join them."""

    of: Mapping[str, Sequence[Decision]]
    adopted: Mapping[str, Files]  # the edits, by the name of their folder under corrections/
    notices: tuple[str, ...]
    announcements: tuple[str, ...]


def corrected_by_team(inputs: Inputs, enrolment: Enrolment, stems: Mapping[str, str]) -> Corrected:
    """Give each folder of corrections to its student. Pure."""
    ids = {stem: id_ for id_, stem in stems.items() if id_ in enrolment.teams}
    found: dict[str, Files] = {}
    homes: dict[str, str] = {}
    notices: list[str] = []
    for name, files in inputs.corrections.items():
        place = f"{CORRECTIONS}/{name}"
        meant = (
            {ids[name]}
            if name in ids
            else {student_id.team for student_id in enrolment.called(name)}
        )
        if len(meant) > 1:
            raise InputError(f"{place} could be {' or '.join(sorted(meant))}. Name it by an id.")
        if not meant:
            hint = enrolment.hint(name) if len(notices) < _MOST_HINTS else ""
            notices.append(f"{place} is not used: it is not named after a student.{hint}")
        elif not files:
            notices.append(f"{place} is not used: it holds no knight file.")
        elif (id_ := meant.pop()) in found:
            raise InputError(f"{place} and {homes[id_]} beside it both correct {id_}. Remove one.")
        else:
            found[id_], homes[id_] = files, name
    adopted, announcements = {}, []
    for id_, files in inputs.edits.items():
        home = homes.setdefault(id_, stems[id_])
        adopted[home], found[id_] = files, {**found.get(id_, {}), **files}
        for name in files:
            announcements.append(
                f"{SUBMISSIONS}/{stems[id_]}/{name} was edited. The edit is now "
                f"{CORRECTIONS}/{home}/{name}, and is what is marked."
            )
    mends = {
        id_: [as_a_mend(id_, homes[id_], name, data) for name, data in sorted(files.items())]
        for id_, files in sorted(found.items())
        if id_ in enrolment.teams
    }
    return Corrected(mends, adopted, tuple(notices), tuple(announcements))
