"""What Canvas's importers make of the grader's files."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.canvas import Canvas
from tests.support.classroom import Classroom, worth

SETTING = "Assign Grades to Each Student Individually"


def a_class(**options):
    canvas = Canvas({"rooks": [11, 12, 13], "pawns": [14, 15]}, **options)
    canvas.work = {"rooks": worth(10), "pawns": worth(6)}
    return canvas


def run(room, canvas):
    room.batch(canvas.download(), gradebook=canvas.gradebook(), roster=canvas.roster())


def send(room, canvas, home=""):
    files = room.files()
    if f"{home}upload.csv" in files:
        canvas.import_grades(files[f"{home}upload.csv"])
    if f"{home}feedback.zip" in files:
        canvas.re_upload(files[f"{home}feedback.zip"])


def test_a_group_with_different_marks_waits_and_no_member_reads_anothers(room):
    canvas = a_class(grades_individually=True)
    run(room, canvas)
    room.decide("s12,total,,-3,,,,Did not take part")
    run(room, canvas)
    assert SETTING in room.review("11")
    send(room, canvas)
    assert canvas.grades == {11: None, 12: None, 13: None, 14: 6, 15: 6}
    assert not canvas.comments[11]

    room.settle("11", "that setting is ticked")
    run(room, canvas)
    assert "posts the grades to students at once" in room.said
    send(room, canvas)
    assert canvas.grades == {11: 10, 12: 7, 13: 10, 14: 6, 15: 6}
    read = "".join(canvas.comments[13])
    assert "Your own total is in the gradebook" in read
    assert "take part" not in read and "/10" not in read


def test_a_decision_on_a_hand_in_that_may_be_a_groups_stays_out_of_its_files(room):
    canvas = a_class()
    room.batch(canvas.download(), gradebook=canvas.gradebook())
    room.decide("11,total,,-3,,,,Did not take part")
    room.batch(canvas.download(), gradebook=canvas.gradebook())
    send(room, canvas)
    assert canvas.comments[12] and "take part" not in "".join(canvas.comments[12])


def test_only_a_report_that_has_changed_is_sent_again(room):
    canvas = a_class()
    for _ in range(2):
        run(room, canvas)
        send(room, canvas)
    assert [len(canvas.comments[id_]) for id_ in (11, 14)] == [3, 3]  # one for each file
    assert "leaves out 2 reports" in room.said
    canvas.work["pawns"] = worth(8)
    room.decide("11,comment,,,,,,Well laid out")
    for _ in range(2):
        run(room, canvas)
        send(room, canvas)
    assert [len(canvas.comments[id_]) for id_ in (11, 14)] == [6, 6]


STEPS = st.tuples(
    st.sampled_from(["adjust", "hold", "type", "work", "nothing"]),
    st.sampled_from([11, 12, 13]),
    st.sampled_from(["batch", "release", "--approve=11", "--approve-all"]),
)


@settings(max_examples=25)
@given(st.lists(STEPS, min_size=2, max_size=4), st.booleans())
def test_no_upload_gives_a_member_a_grade_that_was_not_meant_for_them(
    tmp_path_factory, steps, individually
):
    canvas = a_class(grades_individually=individually)
    with pytest.MonkeyPatch.context() as patch:
        room = Classroom(tmp_path_factory.mktemp("class"), patch)
        run(room, canvas)
        for n, (what, member, how) in enumerate(steps):
            if what == "adjust":
                room.decide(f"s{member},total,,-1,,,,Reason {n}")
            elif what == "hold":
                room.decide(f"s{member},hold,,,,,,Reason {n}")
            elif what == "type":
                canvas.grades[member] = 4.5
            elif what == "work":
                canvas.work["rooks"] = worth(9 - n)
            run(room, canvas)
            if individually and SETTING in room.review("11"):
                room.settle("11", "that setting is ticked")
                run(room, canvas)
            number = None
            if how != "batch":
                number = len(list(room.out.glob("releases/*"))) + 1
                room.release(*[how] * how.startswith("--"), gradebook=canvas.gradebook())
            rows = room.uploaded("ID", "Knights (2)", release=number)
            meant = canvas.grades | {int(id_): float(grade) for id_, grade in rows.items() if id_}
            send(room, canvas, f"releases/{number}/" if number else "")
            assert canvas.grades == meant
            assert "Reason" not in "".join(canvas.comments[11])
