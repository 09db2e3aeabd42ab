"""The results folder on disk: what it keeps, and what stops a run."""

import errno
import os
import shutil
from unittest.mock import Mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.batch import folder
from grader.common import disk
from grader.examine.submission import no_evidence
from grader.grading import executors
from tests.support import under, write_tree
from tests.support.classroom import HEADER, Classroom, worth
from tests.support.kills import Killed, timeless
from tests.support.moodle import Moodle

A_AND_B = under("a/", worth(3)) | under("b/", worth(7))
STYLE = "[by_hand]\nstyle = 2\n"


def test_a_run_with_no_download_marks_what_the_folder_holds(room):
    room.batch(A_AND_B)
    before = room.files()
    (room.home / "download.zip").unlink()
    assert room.again() == 0
    assert room.files() == before
    room.again(rubric="[marks]\n1a = 11")
    assert room.scores == {"a": "13", "b": "17"}


def test_no_download_and_no_results_is_explained(room):
    assert room.again() == 2
    assert "Name a download" in room.said
    assert not room.out.exists()


def test_who_leaves_the_download_leaves_the_tables_and_add_takes_that_back(room):
    room.batch(A_AND_B | under("gone/", worth(1)))
    room.batch(A_AND_B)
    room.batch(under("b/", worth(9)))
    assert room.scores == {"b": "9"}
    assert "run the same command with --add" in room.said
    room.batch(None, "--add")
    assert room.scores == {"a": "3", "b": "9"}
    room.batch(under("c/", worth(1)), "--add")
    assert list(room.scores) == ["a", "b", "c"]


def test_a_stragglers_download_changes_only_their_mark(room):
    moodle = Moodle(3)
    for id_ in moodle.people:
        moodle.submit(id_, worth(id_ - 5))
    marks = HEADER + "".join(f"{id_},style,1,,,,,Tidy\n" for id_ in moodle.people)
    room.batch(moodle.download(), gradebook=moodle.worksheet(), rubric=STYLE, overrides=marks)
    room.send()
    room.follow_the_steps(moodle)
    moodle.submit(12, worth(10))
    room.batch(moodle.download([12]), gradebook=moodle.worksheet())
    assert room.scores == {"11": "7", "12": "11", "13": "9"}
    assert room.send("--approve-all") == {}
    room.settle("12", "This is right")
    assert room.send("--approve-all") == {"12": "91.67"}


def test_marks_by_hand_make_no_total_for_work_that_was_never_downloaded(room):
    moodle = Moodle(2)
    moodle.submit(11, worth(10))
    moodle.submit(12, worth(10))
    marks = HEADER + "11,style,1,,,,,Tidy\n12,style,1,,,,,Tidy"
    room.batch(moodle.download([11]), gradebook=moodle.worksheet(), rubric=STYLE, overrides=marks)
    assert room.scores == {"11": "11", "12": ""}
    assert "it was in no download" in room.review("12")


@pytest.mark.parametrize(("files", "words"), [({}, "withdrawn"), (worth(9), "a later hand-in")])
def test_what_the_lms_says_of_a_hand_in_since_goes_to_a_person(room, files, words):
    moodle = Moodle(2)
    moodle.submit(11, worth(5))
    moodle.submit(12, worth(5))
    room.batch(moodle.download(), gradebook=moodle.worksheet())
    moodle.submit(12, files)
    room.batch(moodle.download([11]), gradebook=moodle.worksheet())
    room.again()
    assert words in room.review("12")
    room.again(gradebook=moodle.worksheet())
    assert list(room.send()) == ["11"]
    room.follow_the_steps(moodle)
    room.settle("12", "This is right")
    room.again(gradebook=moodle.worksheet())
    assert room.send() == {"12": "50.00"}


def test_a_gradebook_of_one_group_changes_nobody_elses_lateness(room):
    moodle = Moodle(2)
    moodle.submit(11, worth(10))
    moodle.submit(12, worth(10))
    moodle.people[12].status = "2 hours late"
    room.batch(moodle.download(), gradebook=moodle.worksheet(), rubric="[late]\npercent_per_day=10")
    room.again(gradebook="\n".join(moodle.worksheet().splitlines()[:2]))
    assert room.scores == {"11": "10", "12": "9"}


def test_an_old_download_is_passed_over_unless_a_person_vouches_for_it(room):
    room.batch(under("a/", worth(3)))
    room.batch(under("a/", worth(7)))
    room.batch(under("a/", worth(3)))
    assert "is passed over" in room.said
    assert room.scores == {"a": "7"}
    room.batch(None, "--same-assignment")
    assert room.scores == {"a": "3"}


def test_an_added_folder_and_the_lms_hand_in_of_one_student_go_to_a_person(room):
    moodle = Moodle(1)
    moodle.submit(11, worth(3))
    room.batch(moodle.download(), gradebook=moodle.worksheet())
    room.batch(under("samplea/", worth(9)), "--add", gradebook=moodle.worksheet())
    assert "another hand-in also belongs" in room.review("11")
    room.settle("11", "nobody")
    room.batch(moodle.download(), gradebook=moodle.worksheet())
    assert room.send() == {"11": "90.00"}


def test_a_dry_run_says_what_would_change_and_writes_only_evidence(room):
    room.batch(A_AND_B, "--dry-run")
    assert [path.name for path in room.out.iterdir()] == ["evidence"]
    room.batch(None)
    assert "Grading 0;" in room.said
    write_tree(room.out, {"submissions/a/knight1.py": b"MARKS = 4\n"})
    before = room.files()
    room.batch(under("b/", worth(9)), "--dry-run", "--add", rubric="seed = 1", overrides=HEADER)
    assert "would change (2): a: 3 -> 4" in room.said
    assert room.files() == before


@pytest.mark.parametrize(
    "spoil",
    [
        lambda old, new: old,
        lambda old, new: new.replace(b"\n", b"\r\n"),
        lambda old, new: b"\xef\xbb\xbf" + new + b"\n",
        lambda old, new: new.decode().encode("utf-16"),
        lambda old, new: new[:7],
        lambda old, new: bytes(len(new)),
        lambda old, new: b"",
    ],
)
def test_a_copy_that_nobody_edited_never_becomes_a_correction(room, spoil):
    old, new = worth(1)["knight1.py"], worth(5)["knight1.py"]
    room.batch(under("a/", worth(1)))
    room.batch(under("a/", worth(5)))
    write_tree(room.out, {"submissions/a/knight1.py": spoil(old, new)})
    room.again()
    assert room.files()["submissions/a/knight1.py"] == new
    room.batch(under("a/", worth(9)))
    assert room.scores == {"a": "9"}
    assert not (room.out / "corrections").exists()


@pytest.fixture
def term(room):
    """A folder with one of everything."""
    moodle = room.moodle = Moodle(3)
    moodle.submit(11, worth(3))
    moodle.submit(12, worth(4))
    moodle.submit(13, {"essay.pdf": b"%PDF"})
    texts = {"overrides": HEADER + "11,total,,1,,,,Kind", "roster": "hand_in,student\n11,11"}
    room.batch(moodle.download(), gradebook=moodle.worksheet(), rubric="[marks]\n3c = 2", **texts)
    room.decide("12,3c,1,,,,,Nearly")
    write_tree(room.out, {"corrections/11/knight1.py": b"MARKS = 6\n"})
    moodle.submit(12, worth(5))
    room.batch(moodle.download(), gradebook=moodle.worksheet())
    return room


def test_every_derived_file_is_mended(term):
    before = term.files()
    theirs = (
        "batch.json",
        "record/",
        "rubric",
        "overrides",
        "roster",
        "decisions/",
        "corrections/",
    )
    derived = [name for name in before if not name.startswith(theirs)]
    assert {"grades.csv", "history.csv", "unread/13/essay.pdf", "reports/11.html"} < set(derived)
    for spoil in (lambda path: path.write_bytes(b""), lambda path: path.unlink()):
        for name in derived:
            spoil(term.out / name)
        term.again()
        assert term.files() == before


def test_the_records_files_are_mended_from_their_copies_or_asked_for(term):
    scores = term.scores
    shutil.rmtree(term.out / "record")
    term.again()
    assert term.scores == scores
    shutil.rmtree(term.out / "record")
    shutil.rmtree(term.out / "submissions")
    term.again()
    assert term.scores["12"] == ""
    assert "lost its copy" in term.review("12")
    term.batch(None)
    assert term.scores == scores


def test_what_is_typed_in_a_table_is_kept_and_the_table_is_written_again(term):
    before = term.files()
    typed = before["grades.csv"].replace(b"Sample C,", b"Sample C,8")
    saved_again = before["history.csv"].decode().replace(",", ";").encode("utf-16")
    write_tree(term.out, {"grades.csv": typed, "history.csv": saved_again})
    term.again()
    assert "kept as" in term.said
    assert term.files() == before | {"grades-1.csv": typed, "history-1.csv": saved_again}


def make_a_file(path):
    shutil.rmtree(path)
    path.write_bytes(b"")


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("rubric.toml", os.unlink),
        ("rubric.toml", lambda path: path.write_bytes(b"")),
        ("rubric.toml", lambda path: path.write_bytes(b"[marks")),
        ("overrides.csv", os.unlink),
        ("overrides.csv", lambda path: path.write_bytes(b"")),
        ("roster.csv", os.unlink),
        ("decisions/tutor1.csv", os.unlink),
        ("decisions/tutor1.csv", lambda path: path.write_bytes(b"")),
        ("decisions", shutil.rmtree),
        ("decisions", make_a_file),
        ("corrections", shutil.rmtree),
        ("corrections", make_a_file),
        ("corrections/11", make_a_file),
        ("batch.json", lambda path: path.write_bytes(b"{")),
    ],
)
def test_missing_or_unreadable_policy_stops_the_run(term, name, spoil):
    spoil(term.out / name)
    before = term.files()
    assert term.batch(None) == 2
    assert name.partition("/")[0] in term.said
    assert term.files() == before


def test_a_renamed_file_of_decisions_is_no_loss(term):
    scores = term.scores
    (term.out / "decisions/tutor1.csv").rename(term.out / "decisions/Tutor One.CSV")
    term.again()
    assert term.scores == scores


def test_another_assignments_worksheet_stops_the_run(room):
    first, second = Moodle(2), Moodle(2, first_id=21)
    first.submit(11, worth(10))
    second.submit(22, worth(10))
    room.batch(first.download(), gradebook=first.worksheet(), rubric='[course]\ntasks = ["1c"]')
    assert room.batch(second.download(), gradebook=second.worksheet()) == 2
    assert "another assignment" in room.said
    assert room.batch(None, "--same-assignment", "--dry-run", gradebook=second.worksheet()) == 0


def test_a_folder_is_not_used_again_for_other_tasks(room):
    room.batch(A_AND_B, rubric='[course]\ntasks = ["1a", "1c"]')
    before = room.files()
    for options in ([], ["--same-assignment"]):
        assert room.batch(A_AND_B, *options, rubric='[course]\ntasks = ["2b"]') == 2
        assert "Use a new folder" in room.said
    assert room.files() == before
    assert room.again(rubric='[course]\ntasks = ["1c", "2b"]') == 0


def test_a_fault_of_the_machine_is_no_mark_and_is_not_stored(room, monkeypatch):
    room.may_fail = True
    with monkeypatch.context() as patch:
        patch.setattr(executors, "grade", lambda files, run, *_: no_evidence(files, run, "Killed."))
        assert room.batch(A_AND_B) == 3
    assert room.scores == {"a": "", "b": ""}
    assert list(room.out.glob("evidence/*.json")) == []
    assert room.again() == 0


@pytest.mark.parametrize("is_the_first_run", [True, False])
def test_a_run_that_is_killed_at_any_write_ends_the_same(term, monkeypatch, is_the_first_run):
    moodle, start = term.moodle, term.home / "start"
    moodle.submit(12, worth(9))
    moodle.type_in(11, comment="A tutor's words")
    write_tree(term.out, {"submissions/11/knight1.py": b"MARKS = 8\n", "grades.csv": b"Typed"})
    if is_the_first_run:
        shutil.rmtree(term.out)
        term.out.mkdir()
    shutil.copytree(term.out, start)

    def run():
        texts = {"overrides": HEADER + "12,cap,8,,,,,Resit", "rubric": "seed = 2"}
        term.batch(moodle.download(), gradebook=moodle.worksheet(), **texts)

    def run_until(count):
        """Like a kill, it leaves the half-written file behind."""
        shutil.rmtree(term.out)
        shutil.copytree(start, term.out)
        writes, replace = iter(range(count)), disk._replace

        def dying(new, path):
            if next(writes, None) is None:
                shutil.copy(new, new.with_name(f".{path.name}.0.partial"))
                raise Killed
            replace(new, path)

        with monkeypatch.context() as patch:
            patch.setattr(disk, "_replace", dying)
            try:
                run()
            except Killed:
                return True
        return False

    assert not run_until(1000)
    expected = timeless(term.files())
    count = 0
    while run_until(count):
        run()
        assert timeless(term.files()) == expected, f"after {count} writes"
        assert is_the_first_run or "This decision lapses" in term.said
        count += 1
    assert count > 20


@settings(max_examples=25)
@given(st.lists(st.integers(1, 6), min_size=1, max_size=4), st.integers(1, 4))
def test_tutors_get_even_shares_that_new_hand_ins_do_not_reshuffle(tmp_path_factory, sizes, count):
    rubric = f"[course]\ntutors = {[f'tutor{n}' for n in range(count)]}"
    shares = {}
    with pytest.MonkeyPatch.context() as patch:
        room = Classroom(tmp_path_factory.mktemp("class"), patch)
        for wave, size in enumerate(sizes):
            files = {f"s{n}-{wave}/knight1.py": b"" for n in range(size)}
            room.batch(files, "--add", rubric=rubric)
            before, shares = shares, room.record["shares"]
            assert before.items() <= shares.items()
    loads = [list(shares.values()).count(f"tutor{n}") for n in range(count)]
    assert sum(loads) == sum(sizes)
    assert max(loads) - min(loads) <= 1


@pytest.mark.skipif(os.name != "posix", reason="is about modes and flock")
def test_the_lock_suits_a_shared_drive_or_says_why_not(room, monkeypatch):
    room.batch(under("a/", worth(5)))
    with folder.locked(room.out):
        assert (room.out / ".lock").stat().st_mode & 0o666 == 0o666
    for error, words in ((errno.ENOLCK, "cannot lock files"), (errno.EACCES, "delete that file")):
        (room.out / ".lock").touch()
        monkeypatch.setattr(folder.FileLock, "acquire", Mock(side_effect=OSError(error, "No")))
        assert room.again() == 2
        assert words in room.said and "resume" not in room.said


@pytest.mark.skipif(os.name != "posix", reason="is about flock")
def test_a_drive_without_locks_leaves_no_lock_that_lasts_for_ever(room, monkeypatch):
    room.batch(under("a/", worth(5)))
    with monkeypatch.context() as patch:
        patch.setattr("fcntl.flock", Mock(side_effect=OSError(errno.ENOSYS, "No")))
        assert room.again() == 2
        assert "cannot lock files" in room.said
    assert room.again() == 0


def test_a_correction_is_still_questioned_after_its_student_has_left_and_come_back(room):
    room.batch(A_AND_B)
    write_tree(room.out, {"corrections/a/knight1.py": b"MARKS = 6\n"})
    room.batch(under("b/", worth(7)) | under("a/", worth(3)))
    room.batch(under("b/", worth(8)))
    room.batch(under("a/", worth(9)), "--add")
    assert "has changed since it was corrected" in room.review("a")
