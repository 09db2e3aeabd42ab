"""Whose a hand-in is, where the LMS does not say: rosters and teams."""

from tests.support import under, write_tree
from tests.support.classroom import worth
from tests.support.exports import GROUPS, HEADERS, INDIVIDUAL, PLAIN_CANVAS


def test_canvass_groups_give_each_member_the_mark_whoever_hands_in(room):
    room.batch(under("teamalpha_11_501_", worth(8)), gradebook=PLAIN_CANVAS)
    assert "--roster" in room.said
    room.decide("two,comment,,,,,,Well led")
    room.again(gradebook=PLAIN_CANVAS, roster=GROUPS)
    assert room.send() == {"11": "8.00", "12": "8.00"}
    room.release("--cancel")
    assert "Well led" in room.text("reports/11-12.html")
    room.batch(under("teamalpha_12_502_", worth(9)), gradebook=PLAIN_CANVAS)
    room.settle("12-12", "it still applies")
    assert room.send() == {"11": "9.00", "12": "9.00"}


def test_a_login_at_the_end_of_a_name_is_offered_and_never_assumed(room):
    files = under("cw2-knights-one/", worth(8)) | under("pair/", worth(4))
    room.batch(files, gradebook=PLAIN_CANVAS)
    assert room.send() == {}
    assert "may belong to One, Sample (11)" in room.review("cw2-knights-one")
    room.settle("cw2-knights-one", "One, Sample")
    to_fill = room.text("roster-to-fill.csv")
    filled = to_fill.replace("pair,,pair,", "pair,two,pair,\r\npair,three,,")
    write_tree(room.out, {"roster-to-fill.csv": filled.encode()})
    room.again()
    assert room.text("roster-to-fill.csv") == filled
    room.again("--roster", room.out / "roster-to-fill.csv")
    room.again(gradebook=PLAIN_CANVAS)
    assert room.send() == {"11": "8.00", "12": "4.00", "13": "4.00"}
    assert not (room.out / "roster-to-fill.csv").exists()


def test_every_unknown_student_of_a_new_roster_is_reported(room):
    roster = "hand_in,student\na,onee\na,nobody at all"
    assert room.batch(under("a/", worth(1)), gradebook=PLAIN_CANVAS, roster=roster) == 2
    assert "line 2: nobody in the gradebook is known as `onee`. Did you mean `one`?" in room.said
    assert "line 3" in room.said


def test_an_ampersand_in_a_teams_name_and_the_default_group(room):
    teams = {1: "Rooks & Pawns", 2: "Default group", 3: "Default group"}
    rows = (f"Participant {n},Sample {n},,Submitted,{team},,10" for n, team in teams.items())
    book = "\n".join([HEADERS["English"], *rows])
    files = under("Rooks amp; Pawns_2_assignsubmission_file/", worth(8))
    room.batch(files | under("Default group_assignsubmission_file/", worth(10)), gradebook=book)
    assert room.send() == {"1": "8.00"}
    room.release("--cancel")
    room.settle("Default group", "Sample 3")
    room.again(gradebook=book)
    assert room.send() == {"1": "8.00", "3": "10.00"}


def test_blind_marking_can_end_between_downloads(room):
    room.batch(under("Participant_11_assignsubmission_file/", worth(3)))
    room.batch(
        under("Sample One_11_assignsubmission_file/", worth(4)), "--add", gradebook=INDIVIDUAL
    )
    assert room.scores == {"11": "4", "13": ""}
