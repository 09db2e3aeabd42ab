import __future__

import ast
from contextlib import nullcontext
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.common.text import decode
from grader.syntax import dialect, source
from tests.support import GOOD, appended, failed, under, write_tree

TEXT = "# café\n" + GOOD["knight1.py"].decode()


def read(data):
    return source.read("knight1.py", data.encode() if isinstance(data, str) else data, (3, 11))


@pytest.mark.parametrize(
    "data",
    [
        *(TEXT.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "latin-1")),
        TEXT.replace("\n", "\r\n").encode("utf-16"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("    ", "\t"),
        TEXT.replace("# café", "# coding: utf-7 +AAo-xs = []"),
    ],
    ids=range(9),
)
def test_a_file_saved_another_way_is_the_same_program(data):
    assert read(data).error is None
    assert ast.dump(read(data).tree) == ast.dump(read(TEXT).tree)


@pytest.mark.parametrize(
    "line",
    [
        "type Pos = tuple[int, int]",
        "def f[T](x: T): ...",
        "class A[T]: ...",
        'x = f"{d["k"]}"',
        "x = f\"{'\\n'.join(y)}\"",
        'x = f"{1 +\n 2}"',
    ],
)
def test_newer_syntax_is_refused_in_the_same_words_everywhere(line):
    error = read(f"a = 1\n{line}\n").error
    assert error.line == 2
    assert "Python 3.12, and this course uses 3.11" in error.message


@pytest.mark.parametrize(
    "line",
    [
        "x = f\"{d['k']:#>{w}} {{ }} {y!r:'>4}\\n\"",
        "x = f'''{d['k']} {\n1}'''",
        'x = f"{ {1: 2}[1] } {{{y}}} \\N{DIGIT ONE} {a[1:2]} {(lambda: 1)()}"',
        'x = "def f[T](): pass"  # type X = int',
        '"""\ntype X = int\n"""',
        "type = 1",
        "x = (1 and\n type in [int, float])",
        "type is [int]",
    ],
)
def test_look_alikes_of_newer_syntax_are_accepted(line):
    assert read(line).error is None


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"\x7fELF\x02\x01\0\0\xff" * 9, "binary"),
        (b"#" * 300_000, "too large"),
        ("x = " + "-" * 20_000 + "1", "nested too deeply"),
        ("x = " + "1+" * 20_000 + "1", "nested too deeply"),
        ("x = " + "(" * 500 + ")" * 500, "too many nested"),
        ("return 1", "outside function"),
        (None, "missing"),
    ],
    ids=range(7),
)
def test_an_unusable_file_gets_a_finding(data, words):
    assert words in read(data).error.message


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("\u00a0   y = 1", "no-break space at column 1"),
        ("caf\u00e9 = 1 +\u200b 2", "zero width space at column 11"),
        ("y = \u201cknight\u201d", "left double quotation mark at column 5"),
        ("y = (1, \u22122)", "minus sign at column 9"),
        ("y = 1 \u00e9", "invalid syntax"),
    ],
)
def test_a_character_that_came_with_pasted_text_is_named_with_its_place(line, words):
    error = read(f"x = 1\n{line}\n").error
    assert error.line == 2
    assert words in error.message


def test_the_deepest_allowed_source_is_graded(grade):
    chain = "def f(x):\n    if x: pass\n" + "    elif x: pass\n" * 480 + "y = " + "1+" * 480 + "1"
    assert failed(grade(appended("knight1.py", chain + "\nassert False"), "1a")) == []


@pytest.mark.parametrize(
    ("text", "refused"),
    [
        ("class A:\n    parent: A | None", True),
        ("def f():\n    def g(x: Later): ...\nf()", True),
        ("try:\n    def f() -> Later: ...\nfinally: pass", True),
        ("class A:\n    parent: 'A | None'", False),
        ("def f():\n    x: Later = 1\nf()", False),
    ],
)
def test_annotations_can_be_made_as_eager_as_they_were_before_3_14(text, refused):
    module = ast.Module(dialect.with_eager_annotations(ast.parse(text).body), [])
    lazily = __future__.annotations.compiler_flag  # as 3.14 treats them
    with pytest.raises(NameError) if refused else nullcontext():
        exec(compile(ast.fix_missing_locations(module), "", "exec", lazily), {})


@pytest.mark.parametrize("running", [(3, 11), (3, 14)])
def test_nothing_is_said_of_a_python_that_the_grader_knows(running):
    assert dialect.newer_python_notice(running, course=(3, 11)) == ""


def test_a_python_newer_than_the_grader_knows_is_pointed_to_the_courses():
    notice = dialect.newer_python_notice((3, 99), course=(3, 12))
    assert "This is Python 3.99" in notice
    assert "uv python install 3.12" in notice
    assert dialect.newer_python_notice((3, 99), course=(3, 99)) == ""


@given(st.text(st.characters(codec="utf-8", exclude_categories=["Cc"]), max_size=12))
def test_any_text_in_utf_8_is_read_exactly(note):
    text = f"student,reason\n1,see {note} \u2713\n"
    assert decode(text.encode("utf-8")) == text


@pytest.mark.parametrize("encoding", ["shift_jis", "gbk", "cp1251", "koi8_r"])
def test_a_comment_in_another_code_page_does_not_spoil_a_file(encoding):
    comment = "# \u0416\u0438\u0437\u043d\u044c\n".encode(encoding) + b"# \x81\x8d\n"
    assert "is_legal" in source.read("knight1.py", comment + GOOD["knight1.py"], (3, 11)).functions


SMALL_FILES = [
    "hand_in,student\n{},1\n",
    '[course]\nname = "{}"\n',
    "# {}\ndef f(x):\n    return x\n",
]
WORDS = ["café", "Ångström", "“quoted”", "£5", "€", "Жизнь", "山田太郎", "\xa0"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_small_file_in_unicode_is_read_exactly(encoding):
    for layout, word in product(SMALL_FILES, WORDS):
        assert decode(layout.format(word).encode(encoding)) == layout.format(word)


@pytest.mark.parametrize(
    ("encoding", "word"), [("shift_jis", "表示"), ("gbk", "棋盘"), ("cp1251", "ход")]
)
def test_a_file_that_declares_its_coding_is_the_same_program_as_its_twin_in_utf_8(encoding, word):
    """In Shift-JIS, the second byte of this word is a backslash."""
    text = f"# coding: {encoding}\n{word} = '{word[::-1]}'\n{GOOD['knight1.py'].decode()}"
    assert read(text.encode(encoding)).error is None
    assert ast.dump(read(text.encode(encoding)).tree) == ast.dump(read(text).tree)


@pytest.mark.parametrize(
    ("encoding", "reason"),
    [
        ("cp1252", "Remis à temps, mais la réponse a été égarée"),
        ("cp1251", "Работа сдана вовремя, но файл был потерян"),
        ("shift_jis", "期限内に提出されましたが、ファイルが見つかりません"),
    ],
)
def test_a_table_in_a_code_page_is_read_exactly(encoding, reason):
    text = f'student,task,mark,reason\n11,1a,1,"{reason}"\n'
    assert decode(text.encode(encoding)) == text


def test_an_empty_file_is_text_and_a_picture_is_not():
    assert (decode(b""), decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")) == ("", None)


@pytest.mark.parametrize("flag", ["--gradebook", "--rubric", "--overrides"])
def test_a_given_file_that_is_not_text_is_refused_by_name(room, flag):
    write_tree(room.home, {"picture": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"})
    assert room.batch(under("one/", GOOD), flag, room.home / "picture") == 2
    assert "picture is not text" in room.said


@pytest.mark.parametrize("code", ["x = 0+DIM-1", "n = x+ABS-y+DIM", "a+b-c", "s = '~{'  # ~}"])
def test_plain_ascii_is_read_as_it_is(code):
    for text in (f"{code}\n", f"{code}\n{GOOD['knight1.py'].decode()}"):
        assert decode(text.encode()) == text


@pytest.mark.parametrize(
    "reason", ["Student\u2019s appeal", "\u201cLate\u201d \u2013 excused", "café"]
)
def test_a_short_table_from_excel_is_read_exactly(reason):
    text = f"student,task,mark,reason\r\n11,1a,1,{reason}\r\n"
    assert decode(text.encode("cp1252")) == text
