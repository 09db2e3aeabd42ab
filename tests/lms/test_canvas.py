"""What Canvas's importers make of the grader's files."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import under
from tests.support.canvas import Canvas
from tests.support.classroom import Classroom, worth
from tests.support.exports import PLAIN_CANVAS

SETTING = "Assign Grades to Each Student Individually"


def a_class(**options):
    canvas = Canvas({"rooks": [11, 12, 13], "pawns": [14, 15]}, **options)
    canvas.work = {"rooks": worth(10), "pawns": worth(6)}
    return canvas


def run(room, canvas):
    room.batch(canvas.download(), gradebook=canvas.gradebook(), roster=canvas.roster())


def send(room, canvas, *options):
    """Make a release, and give Canvas its files. Gives the grades that it has."""
    before = room.last_release
    grades = room.send(*options, gradebook=canvas.gradebook())
    if room.last_release != before:
        if grades:
            canvas.import_grades((room.last_release / "upload.csv").read_bytes())
        if room.feedback():
            canvas.re_upload((room.last_release / "feedback.zip").read_bytes())
    return grades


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
    send(room, canvas)
    assert "posts the grades to students at once" in room.said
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
    assert "no new release" in room.said
    canvas.work["pawns"] = worth(8)
    room.decide("11,comment,,,,,,Well laid out")
    for _ in range(2):
        run(room, canvas)
        send(room, canvas, "--approve-all")
    assert [len(canvas.comments[id_]) for id_ in (11, 14)] == [6, 6]


STEPS = st.tuples(
    st.sampled_from(["adjust", "hold", "type", "work", "nothing"]),
    st.sampled_from([11, 12, 13]),
    st.sampled_from([[], ["--approve=11"], ["--approve-all"]]),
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
        for n, (what, member, approval) in enumerate(steps):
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
            before = dict(canvas.grades)
            sent = send(room, canvas, *approval)
            assert canvas.grades == before | {int(id_): float(g) for id_, g in sent.items()}
            assert "Reason" not in "".join(canvas.comments[11])


def test_a_column_that_canvas_would_drop_must_be_renamed(room):
    export = PLAIN_CANVAS.replace("Knights", "Knights Final Grade")
    room.batch(under("sampleone_11_501_", worth(9)), gradebook=export)
    assert "Rename" in room.said
    assert room.release() == 2
    assert "Rename" in room.said
    assert room.send(gradebook=PLAIN_CANVAS) == {"11": "9.00"}


def test_a_row_of_totals_is_not_copied_to_the_upload(room):
    export = PLAIN_CANVAS.rstrip() + "\nAverage,,,,7.50\n"
    room.batch(under("sampleone_11_501_", worth(9)), gradebook=export)
    assert room.send() == {"11": "9.00"}
    assert "Average" not in room.sent("upload.csv") and "Points" in room.sent("upload.csv")
