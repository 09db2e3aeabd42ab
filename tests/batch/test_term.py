"""A results folder over many runs, with people's decisions in between."""

import pytest

from grader.examine import caller
from tests.support import GOOD, ROOT, WRONG, appended, edited, stub, under, write_tree
from tests.support.classroom import HEADER, Classroom, worth
from tests.support.exports import CANVAS, INDIVIDUAL, ONE, TWO

LATE = "[late]\ngrace_minutes = 10\npercent_per_day = 10\n"


def test_a_whole_term(tmp_path, monkeypatch):
    ran, run = [], caller.run
    monkeypatch.setattr(caller, "run", lambda task, *rest: ran.append(task.id) or run(task, *rest))
    three = "Sample Three_13_assignsubmission_file/"
    book = INDIVIDUAL.replace("No submission,3.00", "Submitted - 1 day 3 hours late,")
    book = book.replace("A tutor's words", "")

    # Part 1 is due first. Two students are late, and one has left out a colon.
    part_1 = Classroom(tmp_path / "part-1", monkeypatch, real=True)
    no_colon = edited("knight1.py", "-> int:", "-> int")
    download = {ONE + "knight1.py": GOOD["knight1.py"], TWO + "knight1.py": WRONG["knight1.py"]}
    download |= {three + "knight1.py": no_colon["knight1.py"]}
    rubric = '[course]\nname = "Sample 101"\ntasks = ["1a", "1b", "1c"]\n[by_hand]\nstyle = 1\n'
    assert part_1.batch(download, rubric=rubric + LATE, gradebook=book) == 1
    assert part_1.review("11") == "The mark for style is still to be given."
    assert "does not apply one too" in part_1.said

    # Style marks and an extension. Nothing is run again, and nothing need be given again.
    ran.clear()
    style = HEADER + "".join(f"{n},style,1,,,,,Tidy\n" for n in (11, 12, 13))
    extension = (
        HEADER
        + 'Participant 12,extension,,,2,,,Illness\n"Two, Sample",comment,,,,knight1.py,16,Here'
    )
    assert part_1.batch(None, overrides=style, overrides2=extension) == 0
    assert part_1.scores == {"11": "4.5", "12": "4", "13": "1"}
    assert ran == []
    assert "1 day late, at 10% a day" in part_1.text("reports/11.html")

    # The colon is put in.
    write_tree(part_1.out, {"corrections/13/knight1.py": GOOD["knight1.py"]})
    part_1.batch(None)
    assert part_1.scores["13"] == "5"
    assert part_1.review("13") == ""
    assert "+def count_tours(dim: int, path: Path) -&gt; int:" in part_1.text("reports/13.html")

    # A second download has a resubmission. Then the late penalty is dropped.
    part_1.batch(download | {TWO + "knight1.py": GOOD["knight1.py"]}, gradebook=book)
    assert "has changed since this was decided" in part_1.review("12")
    assert [p.read_bytes() for p in part_1.out.glob("replaced/12/*/*")] == [WRONG["knight1.py"]]
    part_1.batch(None, rubric=rubric, gradebook=book)
    assert part_1.send() == {"11": "50.00", "13": "50.00"}
    assert part_1.history("13") == [
        ("", "", "new files"),
        ("", "1", "decision"),
        ("1", "5", "correction"),
    ]
    assert part_1.history("12")[-1] == ("4", "5", "new files")
    assert part_1.history("11")[-1] == ("4.5", "5", "rubric; lateness")
    assert ran == []  # every one of these files had been seen before

    # Parts 2 and 3 have their own folder. Part 1's mistakes and violations cost nothing more.
    rest = Classroom(tmp_path / "parts-2-3", monkeypatch, real=True)
    untidy = edited("knight1.py", "    squares = ((", "    unused = []\n    squares = ((", WRONG)
    rest.batch(under(ONE, untidy), rubric='[course]\ntasks = ["2a", "2b", "3a", "3b", "3c"]')
    assert rest.scores == {"11": "6"}
    assert rest.review("11") == ""


def test_an_edit_in_submissions_becomes_a_correction(room):
    room.batch(under("a/", worth(1)))
    write_tree(room.out, {"submissions/a/knight1.py": worth(9)["knight1.py"]})
    room.batch(None)
    assert room.scores == {"a": "9"}
    assert "was edited" in room.said
    assert room.review("a") == ""
    room.batch(under("a/", worth(3)))
    assert room.scores == {"a": "9"}
    assert "has changed since it was corrected" in room.review("a")
    (room.out / "corrections/a/knight1.py").unlink()
    room.batch(None)
    assert room.scores == {"a": "3"}
    assert room.review("a") == ""


def test_a_correction_settles_a_dispute_and_marks_someone_who_handed_in_nothing(room):
    disputed = under(ONE, worth(1) | {"knight1 (2).py": b"MARKS = 7"})
    assert room.batch(disputed, gradebook=INDIVIDUAL) == 1
    assert "MARKS = 7" in room.text("index.html")
    write_tree(room.out, {"corrections/11/knight1.py": b"MARKS = 7"})
    write_tree(room.out, under("corrections/three@example.edu/", worth(4)))
    write_tree(room.out, under("corrections/nobody/", worth(4)))
    assert room.batch(None, gradebook=INDIVIDUAL) == 0
    assert room.scores == {"11": "7", "13": "4"}
    assert room.review("11") == ""
    assert "nobody is not used" in room.said


def test_replacing_overrides_lists_what_lapses_and_overwrites_no_copy(room):
    for n in range(4):
        room.batch(under("a/", worth(5)), overrides=HEADER + f"a,total,,-{n + 1},,,,Reason {n}")
        if n == 2:
            (room.out / "overrides-1.csv").unlink()
    assert "This decision lapses: a, total adjusted by -3: Reason 2" in room.said
    assert [
        "Reason 1" in room.text("overrides-2.csv"),
        "Reason 2" in room.text("overrides-3.csv"),
    ] == [True] * 2


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("Sample Twin,1a,1,,,,,x", "could be Sample Twin (11) or Sample Twin (12)"),
        ("11,1a,1,,,,,x\none,1a,0,,,,,y", "earlier row"),
        ("Participant 111,1a,1,,,,,x", "Did you mean `participant 11`"),
    ],
)
def test_an_unclear_decision_stops_the_run(room, rows, words):
    book = INDIVIDUAL.replace("One", "Twin").replace("Two", "Twin")
    files = under(ONE, worth(1)) | under(TWO, worth(2))
    assert room.batch(files, gradebook=book, overrides=HEADER + rows) == 2
    assert words in room.said


def test_a_long_reason_is_kept_whole(room):
    reason = "word " * 2000 + "end"
    room.batch(under("a/", worth(5)), overrides=HEADER + f"a,1a,0,,,,,{reason}")
    assert all(reason in room.text(name) for name in ("reports/a.html", "grades.csv"))


def test_lateness_comes_from_the_downloads_times_or_is_flagged(room):
    rubric = "[course]\ndue = 2026-03-09T16:00:00\n" + LATE
    times = {"a": "09-16-09", "b": "09-16-11", "c": "11-17-00"}
    files = {
        f"CW_{who}_attempt_2026-03-{time}-00_knight1.py": b"MARKS = 10"
        for who, time in times.items()
    }
    room.batch(files, rubric=rubric)
    assert room.scores == {"a": "10", "b": "9", "c": "7"}
    room.batch(under("1-9 - Sample - Mar 10, 2026 405 PM/", worth(10)))
    assert room.scores == {"1": "9"}
    room.batch(under("sampleone_LATE_11_501_", worth(10)), "--same-assignment", gradebook=CANVAS)
    assert room.scores == {"11": "10"}
    assert room.review("11") == "It is late, but not known by how much."
    room.batch(None, overrides=HEADER + "one,late,,,2,,,From Canvas")
    assert room.scores == {"11": "8"}
    assert room.review("11") == ""


def test_a_status_in_another_language_is_not_guessed_at(room):
    book = "ID,Name,Status,Bewertung,Bestwertung\nT11,Sample One,Abgegeben - 2 Tage später,,10"
    room.batch(under(ONE, worth(10)), "--column", "Bewertung", gradebook=book, rubric=LATE)
    assert room.scores == {"11": "10"}
    assert room.review("11") == "It may be late."


def test_identical_hand_ins_are_listed_but_not_untouched_starters(tmp_path, monkeypatch):
    room = Classroom(tmp_path, monkeypatch, real=True)
    starter = {path.name: path.read_bytes() for path in ROOT.glob("grader/*/starter/*.py")}
    relaid = edited("knight1.py", "\n    return 0 <=", '\n\n\t"""Mine."""\n\treturn 0<=', stub("b"))
    files = (
        under("a/", stub("a"))
        | under("b/", relaid)
        | under("c/", appended("knight1.py", "X = 1", stub("c")))
    )
    room.batch(files | under("d/", starter) | under("e/", appended("knight1.py", "# e", starter)))
    listed = room.text("index.html").partition('<h2 id="identical">')[2].partition("</ul>")[0]
    assert [f">{name}</a>" in listed for name in "abcde"] == [True, True, False, False, False]
