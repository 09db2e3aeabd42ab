"""What a person must decide about a student's files. A doubtful mark waits. Pure."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from grader.assignment.tasks import TASKS
from grader.batch.folder import CORRECTIONS, UNREAD
from grader.batch.inputs import Inputs
from grader.batch.record import Attempt
from grader.batch.students.student import Student
from grader.batch.work.attempts import order_is_unknown
from grader.batch.work.marked_files import OwnFile, unread_files
from grader.common.digests import digest_of
from grader.common.text import first_few, listing
from grader.evidence.model import Evidence, Kind
from grader.intake import inside
from grader.marking.actions import TOTAL, UseFile
from grader.marking.todo import AskFiles, AskMark, AskMend, Choice, Exhibit, Todo, Topic

_BY_HAND = AskMark("Set a total", TOTAL)
_PUT_IN = AskFiles("Put in their files")
_IF_FOUND = f"If you can get at their files, put them in at the desk or in {CORRECTIONS}/."
_UNWRITTEN = (Kind.NOT_STARTED, Kind.UNWRITTEN, Kind.FILE)
_AS_IT_IS = "This is right: mark what was read"


class _Doubt(NamedTuple):
    """One reason to think that some of the work was not read."""

    text: str
    choices: Sequence[Choice] = ()
    files: Sequence[OwnFile] = ()


def todos(student: Student, evidence: Evidence, inputs: Inputs) -> Iterator[Todo]:
    """The items about the files. Those that hold the mark name the tasks that are in doubt."""
    work = student.work
    # What is amiss with the latest attempt matters only if that one could be marked.
    unclear = [*_lost(student, inputs), *(() if work.is_earlier else _rivals(student, inputs))]
    yield from unclear
    failing = tuple(task.id for task in evidence.tasks if task.status != "passed")
    doubts = list(_doubts(student, evidence, inputs)) if failing and not unclear else []
    if doubts:
        yield Todo(
            Topic.UNREAD_WORK,
            digest_of_work(work.fingerprint, inputs.tasks),
            " ".join(doubt.text for doubt in doubts),
            ways=(
                *dict.fromkeys(choice for doubt in doubts for choice in doubt.choices),
                _PUT_IN,
                _BY_HAND,
            ),
            if_right=_AS_IT_IS,
            step=f"{_where_it_is(work.latest)} {_IF_FOUND}".strip(),
            parts=failing,
            withholds_mark=True,
            exhibits=_exhibits([own for doubt in doubts for own in doubt.files], inputs),
            unread=tuple(unread_files(work.latest)),
        )
    elif not unclear:
        yield from _incomplete(student, inputs)
    for task in evidence.tasks:
        failure, file = task.failure, TASKS[task.id].file
        if failure and failure.kind == Kind.FILE and file in work.files:
            yield Todo(
                Topic.SYNTAX_ERROR,
                digest_of(file, work.hashes[file]),
                failure.message,
                ways=(AskMend(f"Mend {file} and grade it again", file),),
                if_right="This is right: it loses those marks",
                parts=tuple(each.id for each in evidence.tasks if TASKS[each.id].file == file),
            )


def digest_of_work(fingerprint: str, tasks: Sequence[str]) -> str:
    """What an item about files that were not read, or not handed in, rests on."""
    return digest_of(fingerprint, *tasks)


def _where_it_is(attempt: Attempt) -> str:
    said = [f"What was not read is in {UNREAD}/."] if unread_files(attempt) else []
    if left := [each.name for each in (*attempt.others, *attempt.unopened) if not each.digest]:
        said.append(f"The folder could not keep {first_few(left, 5)}: see the download.")
    return " ".join(said)


def _lost(student: Student, inputs: Inputs) -> Iterator[Todo]:
    if lost := [name for name in student.work.lost if name not in student.work.files]:
        text = f"The results folder has lost its copy of {listing(lost)}."
        step = "Give the download again."
        yield Todo(
            Topic.LOST_FILE,
            digest_of(lost),
            text,
            ways=(_BY_HAND,),
            if_right="",
            step=step,
            parts=inputs.tasks,
            withholds_mark=True,
        )


def _rivals(student: Student, inputs: Inputs) -> Iterator[Todo]:
    """Where the grader cannot tell which file, or which attempt, was meant."""
    work, hand_in = student.work, student.team.hand_in
    doubts = []
    if hand_in and order_is_unknown(hand_in) and not (work.chosen or work.mended):
        attempts = [each for each in hand_in.attempts if each.label]
        labels = " or ".join(each.label for each in attempts)
        choices = [_use(f"Mark the attempt of {each.label}", _own(each)) for each in attempts]
        files = [own for each in attempts for own in _own(each).values()]
        doubts.append(
            _Doubt(f"It is not clear which attempt is the latest: {labels}.", choices, files)
        )
    for name, why in work.latest.doubts.items():
        if name in inputs.wanted_files and name not in work.files:
            rivals = [each for each in work.latest.others if each.rival_for == name and each.digest]
            files = [OwnFile(each.name, each.digest, work.latest) for each in rivals]
            choices = [_use(f"Mark {own.name}", {name: own}) for own in files]
            doubts.append(_Doubt(why, choices, files))
    for n, doubt in enumerate(doubts):
        yield Todo(
            Topic.RIVAL_FILES,
            digest_of(work.handed_in, n),
            doubt.text,
            ways=(*(choice for choice in doubt.choices if choice.actions), _BY_HAND),
            step=f"The files are in {UNREAD}/. The one that was meant can go in {CORRECTIONS}/.",
            parts=inputs.tasks,
            withholds_mark=True,
            exhibits=_exhibits(doubt.files, inputs),
            unread=tuple(unread_files(work.latest)),
        )


def _doubts(student: Student, evidence: Evidence, inputs: Inputs) -> Iterator[_Doubt]:
    work = student.work
    yield from _on_another_branch(student, evidence)
    if work.is_earlier:
        return
    yield from _in_an_empty_folder(student, evidence)
    absent = [name for name in inputs.wanted_files if name not in {*work.files, *work.chosen}]
    imported = {
        name for data in work.files.values() for name in inside.imported_files(data) if absent
    }
    needed = [name for name in absent if name in inputs.marked_files or name in imported]
    if needed and work.latest.errors:
        yield _Doubt(" ".join(work.latest.errors))
    yield from _in_an_earlier_attempt(student, needed)
    yield from _in_another_file(student, evidence, needed, inputs)
    if lacking := [name for name in needed if name in imported]:
        yield _Doubt(f"Their code imports {listing(lacking)}, which was not handed in.")


def _in_an_empty_folder(student: Student, evidence: Evidence) -> Iterator[_Doubt]:
    """git keeps no empty folder, so one in a clone is a repository whose files were not pushed."""
    work = student.work
    is_a_clone = work.latest.head or work.latest.trouble
    is_unwritten = all(task.failure and task.failure.kind in _UNWRITTEN for task in evidence.tasks)
    if work.latest.empty_folders and not work.mended and (is_a_clone or is_unwritten):
        names = first_few([f"`{name}`" for name in work.latest.empty_folders], 5)
        yield _Doubt(
            f"This folder of theirs is empty: {names}. Their work may be in a git repository of "
            "its own there, whose files were never sent. Ask them for it."
        )


def _on_another_branch(student: Student, evidence: Evidence) -> Iterator[_Doubt]:
    work, branches = student.work, defaultdict[str, dict[str, OwnFile]](dict)
    failing = {TASKS[task.id].file for task in evidence.tasks if task.status != "passed"}
    for other in work.latest.others:
        if other.branch and other.digest:
            name = other.name.rpartition("/")[2]
            branches[other.branch][name] = OwnFile(other.name, other.digest, work.latest)
    for branch, files in branches.items():
        if names := sorted(failing.intersection(files) - work.chosen):
            text = f"The branch `{branch}` has another {listing(names)}, which was not marked."
            yield _Doubt(text, [_use(f"Mark the branch `{branch}`", files)], list(files.values()))


def _in_an_earlier_attempt(student: Student, needed: Sequence[str]) -> Iterator[_Doubt]:
    hand_in = student.team.hand_in
    earlier = hand_in.attempts[:-1] if hand_in else ()
    newest = {name: own for attempt in earlier for name, own in _own(attempt).items()}
    found = {name: newest[name] for name in needed if name in newest}
    if not found:
        return
    whole = next(attempt for attempt in reversed(earlier) if found.keys() & attempt.files.keys())
    called = f"the attempt of {whole.label}" if whole.label else "the earlier attempt"
    replaces_it_all = student.work.own.keys() <= whole.files.keys()
    choices = [_use(f"Mark {called}", _own(whole))] if replaces_it_all else []
    if found != _own(whole) or not replaces_it_all:
        choices.append(_use(f"Take only {listing(list(found))} from earlier", found))
    text = f"The latest attempt lacks {listing(list(found))}, which an earlier attempt has."
    yield _Doubt(text, choices, list(found.values()))


def _in_another_file(
    student: Student, evidence: Evidence, needed: Sequence[str], inputs: Inputs
) -> Iterator[_Doubt]:
    work = student.work
    unwritten = [
        TASKS[task.id]
        for task in evidence.tasks
        if task.failure
        and (task.failure.kind == Kind.NOT_STARTED or TASKS[task.id].file not in work.files)
    ]
    if not unwritten and not needed:
        return
    marked = {own.digest for own in work.sources.values()}
    others = [
        OwnFile(each.name, each.digest, work.latest)
        for each in work.latest.others
        if each.digest not in marked and not each.branch
    ]
    not_set_aside = [own for name, own in _own(work.latest).items() if name not in work.chosen]
    unexplained = []
    for own in (*not_set_aside, *others):
        data = inputs.contents.get(own.digest, b"")
        written = inside.written_functions(data)
        is_at_home = own.digest in marked
        tasks = [
            task
            for task in unwritten
            if written.intersection(task.names) and not (is_at_home and task.file == own.name)
        ]
        homes = {task.file for task in tasks}
        suggested = inside.file_suggested_by(own.name)
        if suggested and suggested in needed and not is_at_home:
            homes.add(suggested)
        if not homes:
            unexplained += [own] if own in others else []
            continue
        names = listing(sorted(homes))
        can_be_marked = bool(data) and inside.code_in(data) is not None
        choices = [_use(f"Mark {own.name} as {names}", dict.fromkeys(sorted(homes), own))]
        what = listing([task.id for task in tasks]) or names
        text = f"{own.name} may hold {what}, and was not marked as {names}."
        if own.name in homes:
            text = (
                f"{own.name} {inside.why_not_source(data) or 'is too large'}, so it was not marked."
            )
        yield _Doubt(text, choices if can_be_marked else (), [own])
    if unexplained and not work.files:
        names = first_few([own.name for own in unexplained], 5)
        yield _Doubt(f"No knight file was found, and this was not read: {names}.", (), unexplained)


def _incomplete(student: Student, inputs: Inputs) -> Iterator[Todo]:
    """What is worth a look, though nothing suggests that the mark is wrong."""
    work = student.work
    missing = [name for name in inputs.marked_files if name not in {*work.files, *work.chosen}]
    texts = [f"Not handed in: {listing(missing)}."] if missing else []
    texts += work.attempt.errors if not work.mended else ()
    if texts:
        yield Todo(
            Topic.MISSING_FILE,
            digest_of_work(work.fingerprint, inputs.tasks),
            " ".join(texts),
            ways=(_PUT_IN,),
            if_right="This is right: they did no more",
            step=f"If there is more of their work, put it in at the desk or in {CORRECTIONS}/.",
            parts=tuple(task for task in inputs.tasks if TASKS[task].file in missing) or (TOTAL,),
            unread=tuple(unread_files(work.latest)),
        )


def _own(attempt: Attempt) -> dict[str, OwnFile]:
    return {name: OwnFile(name, digest, attempt) for name, digest in attempt.files.items()}


def _use(label: str, files: Mapping[str, OwnFile]) -> Choice:
    actions = tuple(UseFile(name, own.digest[:12]) for name, own in files.items())
    return Choice(label, actions, listing(list(dict.fromkeys(own.name for own in files.values()))))


def _exhibits(files: Sequence[OwnFile], inputs: Inputs) -> tuple[Exhibit, ...]:
    def called(own: OwnFile) -> str:
        return f"{own.name}, of {own.attempt.label}" if own.attempt.label else own.name

    found = ((own, inside.code_in(inputs.contents.get(own.digest, b""))) for own in files)
    return tuple(dict.fromkeys(Exhibit(called(own), code) for own, code in found if code))
