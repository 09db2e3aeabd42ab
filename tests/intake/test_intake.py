import io
import os
import sys
import unicodedata
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.common.errors import InputError
from grader.intake.handin import own_work
from grader.lms.download import read_class
from tests.support import stub, under, write_tree, zip_of
from tests.support.classroom import worth

A, B = stub("a"), stub("b")
BB = "Knights_Tour_{}_attempt_2026-03-{}-16-05-31"
LAYOUTS = {
    "folders": lambda id_, name: f"{id_}/",
    "clones": lambda id_, name: f"knights-submissions/{id_}/src/",
    "moodle 4.1": lambda id_, name: f"{name}_{id_}_assignsubmission_file/",
    "moodle 3": lambda id_, name: f"{name}_{id_}_assignsubmission_file_/",
    "moodle flat": lambda id_, name: f"{name}_{id_}_assignsubmission_file_",
    "canvas": lambda id_, name: f"{name.replace(' ', '').lower()}_{id_}_880{id_}_",
    "blackboard in Chinese": lambda id_, name: (
        BB.format(id_, "09").replace("attempt", "尝试") + "_"
    ),
    "brightspace": lambda id_, name: f"{id_}-77 - {name} - Mar 9, 2026 405 PM/",
    "brightspace flat": lambda id_, name: f"{id_}-77 - {name} - 9 March 2026 1605 - ",
    "blackboard": lambda id_, name: BB.format(id_, "09") + "_",
}


def read(folder, files, zipped=True):
    if zipped:
        return read_class(write_tree(folder, {"download.zip": zip_of(files)}) / "download.zip")
    return read_class(write_tree(folder / "download", files))


def by_id(download):
    """Each student's last attempt."""
    found = {sender.id.text: sent[-1].found for sender, sent in download.attempts.items()}
    return dict(sorted(found.items()))


def problems(submission):
    return " ".join([*submission.doubts.values(), *submission.errors])


@given(
    st.sampled_from(sorted(LAYOUTS)),
    st.dictionaries(
        st.integers(100, 99999).map(str),
        st.sampled_from(["Sample One", "Zoë Sample", "样本", "O'Sample-Two"]),
        min_size=2,
        max_size=4,
    ),
    st.sampled_from(
        ["knight{}.py", "Knight{}.PY", "knight{} (2).py", "knight{}-1.py", "knight{}.py.txt"]
    ),
    st.sampled_from(["loose", "zip", "wrapped zip", "zip in zip"]),
    st.booleans(),
)
def test_everyone_gets_their_own_files_in_any_layout(
    tmp_path_factory, layout, people, name, packing, zipped
):
    files = {"__MACOSX/._x": b""}
    for id_, person in people.items():
        own = {name.format(n[6]): data for n, data in stub(id_).items()} | {"notes.pdf": b""}
        if packing != "loose":
            own = {"work.zip": zip_of(under("cw/" if packing == "wrapped zip" else "", own))}
        own = {"all.zip": zip_of(own)} if packing == "zip in zip" else own
        files |= under(LAYOUTS[layout](id_, unicodedata.normalize("NFD", person)), own)
    found = by_id(read(tmp_path_factory.mktemp("class"), files, zipped))
    assert {id_: s.files for id_, s in found.items()} == {id_: stub(id_) for id_ in people}
    assert all(s.ignored and not problems(s) for s in found.values())


@given(st.binary(min_size=1, max_size=8), st.integers(0, 10**6))
def test_any_damage_to_one_zip_leaves_the_class_whole(tmp_path_factory, junk, at):
    data = bytearray(zip_of(B))
    data[at % len(data) : at % len(data) + len(junk)] = junk
    found = by_id(read(tmp_path_factory.mktemp("class"), under("a/", A) | {"b.zip": bytes(data)}))
    assert found["a"].files == A
    assert found["b"].files == B or problems(found["b"]) or len(found["b"].files) < 3


def test_canvas_names(tmp_path):
    files = under("one_LATE_20417_880124_", A) | under("team_1_20418_880125_2026_", B)
    files |= under("LATE_anon_Xk3pQ_880126_", A) | {"two_20419_text.html": b""}
    files |= under("group_101_20420_880127_", A) | {"six_20421_880128_1900001_knight1.py": b""}
    found = read(tmp_path, files | {"notes_2026_12_10.txt": b""}).attempts.items()
    assert {who.id.text: (who.name, sent.late, sent.found.files) for who, (sent,) in found} == {
        "20420": ("group_101", False, A),
        "20421": ("six", False, {"knight1.py": b""}),
        "20417": ("one", True, A),
        "20418": ("team_1", False, B),
        "Xk3pQ": ("anon", True, A),
        "20419": ("two", False, {}),
    }


def test_zips_named_with_a_date_are_not_taken_for_canvas(tmp_path):
    files = {"a_2026_03_cw.zip": zip_of(A), "b_2026_03_cw.zip": zip_of(B)}
    assert len(read(tmp_path, files).attempts) == 2


def test_blackboard_keeps_attempts_apart(tmp_path):
    old, new = BB.format("s_one", "08"), BB.format("s_one", "09")
    receipt = "Name: Sample One (s_one)\r\nFiles:\r\n"
    receipt += f"\tOriginal filename: knight1.py\r\n\tFilename: {new}_k.py"
    files = under(old + "_", A) | {f"{new}_k.py": B["knight1.py"], f"{new}.txt": receipt.encode()}
    found = by_id(download := read(tmp_path, files | under(BB.format("s_two", "08") + "_", A)))
    assert next(iter(download.attempts)).name == "Sample One"
    assert found["s_two"].files == A
    assert found["s_one"].files == {"knight1.py": B["knight1.py"]}


def special(**fields):
    info = zipfile.ZipInfo("knight1.py")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(info, b"x")
        for name, value in fields.items():
            setattr(info, name, value)
    return buffer.getvalue()


def nested(depth):
    return zip_of({"in.zip": nested(depth - 1)} if depth else B)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (B | {"knight1 (2).py": b"other"}, "either could be"),
        (under("v1/", A) | under("v2/", B), "either could be"),
        (A | {"w.zip": zip_of(B)}, "either could be"),
        ({"w.zip": zip_of(B)[:-30]}, "corrupt"),
        ({"w.zip": zip_of(under("../", B))}, "outside the archive"),
        ({"w.zip": zip_of(under("/", B))}, "outside the archive"),
        ({"w.zip": special(external_attr=0o120777 << 16)}, "is a link"),
        ({"w.zip": special(flag_bits=1)}, "encrypted"),
        ({"w.zip": special(compress_type=zipfile.ZIP_BZIP2)}, "Deflate"),
        ({"w.zip": nested(3)}, "nested"),
        ({"w.zip": bytes(51 << 20)}, "too large"),
        ({"w.zip": zip_of({str(i): b"" for i in range(20_001)})}, "too many"),
        ({"w.rar": b"Rar!"}, "only zips"),
    ],
    ids=range(13),
)
def test_what_cannot_be_told_or_read_is_flagged_and_not_guessed(tmp_path, files, words):
    found = by_id(read(tmp_path, under("a/", A) | under("b/", files)))
    assert found["a"].files == A
    assert "knight1.py" not in found["b"].files
    assert words in problems(found["b"])


def test_harmless_copies_are_not_ambiguous(tmp_path):
    files = A | {"knight1 (1).py": A["knight1.py"], "test_knight1.py": b"x"} | under("old/", B)
    assert by_id(read(tmp_path, under("a/", files) | under("b/", B)))["a"].files == A


def test_nobody_and_nothing_vanishes(tmp_path):
    folder = write_tree(tmp_path, under("a/", A) | {"b/.git/config": b"", "list.txt": b""})
    (folder / "c").mkdir()
    (folder / "c" / "knight1.py").symlink_to(folder / "a" / "knight1.py")
    download = read_class(folder)
    assert [s.files for s in by_id(download).values()] == [A, {}, {}]
    assert "is a link" in problems(by_id(download)["c"])
    assert download.strays == ("list.txt belongs to no student.",)


@pytest.mark.parametrize(("files", "words"), [(A, "grader check"), ({"x/a.pdf": b""}, "holds: x")])
def test_no_submissions_is_an_error_that_says_what_was_seen(tmp_path, files, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, files)


def test_a_working_folder_means_its_own_files(tmp_path):
    files = {
        "knight1.py": b"1",
        "knight1 (2).py": b"old",
        "Knight2.PY": b"2",
        "old/knight3.py": b"",
    }
    assert own_work(write_tree(tmp_path, files)).files == {"knight1.py": b"1", "knight2.py": b"2"}


@pytest.mark.parametrize(
    "stray", ["notes_2026_03_10.txt", "list_12_345_old.pdf", BB.format("x", "09") + ".txt"]
)
def test_a_stray_file_does_not_decide_the_layout(tmp_path, stray):
    download = read(tmp_path, under("a/", A) | {stray: b""})
    assert download.lms.name == "folders"
    assert list(by_id(download)) == ["a"]
    assert len(download.strays) == 1


def test_brightspace_takes_the_latest_attempt_by_its_time_or_says_that_it_cannot(room):
    def attempts(id_, old, new):
        return under(f"{id_}-7 - A - B - {old}/", worth(3)) | under(
            f"{id_}-7 - A - B - {new}/", worth(7)
        )

    files = attempts(1, "Sep 9, 2024 1215 AM", "Oct 1, 2024 926\u202fPM") | {"index.html": b""}
    room.batch(files | attempts(2, "9 mars 2026 1605", "1 avril 2026 900"))
    assert room.scores == {"1": "7", "2": ""}
    assert "index.html belongs" not in room.said
    assert "which attempt" in room.review("2")
    room.settle("2", "1 avril")
    room.again()
    assert room.scores == {"1": "7", "2": "7"}


def test_an_empty_clone_in_a_zip_is_somebody(tmp_path):
    assert list(by_id(read(tmp_path, under("a/", A) | {"b/.git/HEAD": b""}))) == ["a", "b"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_names_that_are_not_utf_8_stay_apart(tmp_path):
    files = under(os.fsdecode(b"Ren\xe9/"), A) | under(os.fsdecode(b"Ren\xe8/"), B)
    assert [s.files for s in by_id(read(tmp_path, files, zipped=False)).values()] == [B, A]
