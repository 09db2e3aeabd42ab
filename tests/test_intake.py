import io
import unicodedata
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.errors import InputError
from grader.intake.download import read_class
from grader.intake.handin import from_folder
from tests.support import stub, under, write_tree, zip_of

A, B = stub("a"), stub("b")
BB = "Knights_Tour_{}_attempt_2026-03-{}-16-05-31"
LAYOUTS = {
    "folders": lambda id_, name: f"{id_}/",
    "clones": lambda id_, name: f"knights-submissions/{id_}/src/",
    "moodle 4.1": lambda id_, name: f"{name}_{id_}_assignsubmission_file/",
    "moodle 3": lambda id_, name: f"{name}_{id_}_assignsubmission_file_/",
    "moodle flat": lambda id_, name: f"{name}_{id_}_assignsubmission_file_",
    "canvas": lambda id_, name: f"{name.replace(' ', '').lower()}_{id_}_880{id_}_",
    "blackboard": lambda id_, name: BB.format(id_, "09") + "_",
}


def read(folder, files, zipped=True):
    if zipped:
        return read_class(write_tree(folder, {"download.zip": zip_of(files)}) / "download.zip")
    return read_class(write_tree(folder / "download", files))


def by_id(download):
    return {s.student.id: s for s in download.submissions}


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
            own = {"work.zip": zip_of(under("cw/" * (packing == "wrapped zip"), own))}
        own = {"all.zip": zip_of(own)} if packing == "zip in zip" else own
        files |= under(LAYOUTS[layout](id_, unicodedata.normalize("NFD", person)), own)
    found = by_id(read(tmp_path_factory.mktemp("class"), files, zipped))
    assert {id_: s.files for id_, s in found.items()} == {id_: stub(id_) for id_ in people}
    assert all(s.student.notes and not s.student.flags for s in found.values())


@given(st.binary(min_size=1, max_size=8), st.integers(0, 10**6))
def test_any_damage_to_one_zip_leaves_the_class_whole(tmp_path_factory, junk, at):
    data = bytearray(zip_of(B))
    data[at % len(data) : at % len(data) + len(junk)] = junk
    found = by_id(read(tmp_path_factory.mktemp("class"), under("a/", A) | {"b.zip": bytes(data)}))
    assert found["a"].files == A
    assert found["b"].files == B or found["b"].student.flags


def test_canvas_names(tmp_path):
    files = under("one_LATE_20417_880124_", A) | under("team_1_20418_880125_2026_", B)
    files |= under("LATE_anon_Xk3pQ_880126_", A) | {"two_20419_text.html": b""}
    found = by_id(read(tmp_path, files))
    assert {id_: (s.student.name, s.student.late, s.files) for id_, s in found.items()} == {
        "20417": ("one", True, A),
        "20418": ("team_1", False, B),
        "Xk3pQ": ("anon", True, A),
        "20419": ("two", False, {}),
    }


def test_zips_named_with_a_date_are_not_taken_for_canvas(tmp_path):
    files = {"a_2026_03_cw.zip": zip_of(A), "b_2026_03_cw.zip": zip_of(B)}
    assert len(read(tmp_path, files).submissions) == 2


def test_blackboard_takes_the_latest_attempt_whole(tmp_path):
    old, new = BB.format("s_one", "08"), BB.format("s_one", "09")
    receipt = "Name: Sample One (s_one)\r\nFiles:\r\n"
    receipt += f"\tOriginal filename: knight1.py\r\n\tFilename: {new}_k.py"
    files = under(old + "_", A) | {f"{new}_k.py": B["knight1.py"], f"{new}.txt": receipt.encode()}
    found = by_id(read(tmp_path, files | under(BB.format("s_two", "08") + "_", A)))
    assert (found["s_one"].student.name, found["s_two"].files) == ("Sample One", A)
    assert found["s_one"].files == {"knight1.py": B["knight1.py"]}
    assert "latest of 2" in found["s_one"].student.notes[0]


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
        (B | {"knight1 (2).py": b"other"}, "Ambiguous"),
        (under("v1/", A) | under("v2/", B), "Ambiguous"),
        (A | {"w.zip": zip_of(B)}, "Ambiguous"),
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
    assert (found["a"].files, found["b"].files) == (A, None)
    assert words in " ".join(found["b"].student.flags)


def test_harmless_copies_are_not_ambiguous(tmp_path):
    files = A | {"knight1 (1).py": A["knight1.py"], "test_knight1.py": b"x"} | under("old/", B)
    assert by_id(read(tmp_path, under("a/", files) | under("b/", B)))["a"].files == A


def test_nobody_and_nothing_vanishes(tmp_path):
    folder = write_tree(tmp_path, under("a/", A) | {"b/.git/config": b"", "list.txt": b""})
    (folder / "c").mkdir()
    (folder / "c" / "knight1.py").symlink_to(folder / "a" / "knight1.py")
    download = read_class(folder)
    assert [s.files for s in download.submissions] == [A, {}, None]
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
    assert from_folder(write_tree(tmp_path, files))[0] == {"knight1.py": b"1", "knight2.py": b"2"}
