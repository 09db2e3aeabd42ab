"""The hints that rest on an exception, and on the line that raised it."""

from grader.hints.hint import Hint, Raised

LAST_OF_A_PLIST = Hint(
    "last of a PList",
    "Use path.first for the newest square, and path[-1] for the start. toolz.last and path[-1:] "
    "do not work on a PList.",
    exceptions=(Raised("PList index out of range", line=r"\blast\(|\[-1:\]"),),
)
FIRST_OF_AN_EMPTY_LIST = Hint(
    "first of an empty list",
    "The list is empty here. A given path may be empty, and a dead end has no moves. Test `if not "
    "xs` before you use xs.first or xs[0].",
    exceptions=(
        Raised("Empty PList has no first"),
        Raised("index out of range", line=r"\[0\]"),
        Raised(r"(min|max)\(\) (arg|iterable argument) is .*empty"),
    ),
    is_a_guess=True,
)
PLIST_USED_AS_A_LIST = Hint(
    "PList used as a list",
    "A PList has no `+`, `append` or `extend`. To add one item: path.cons(x). To join lists: "
    "plist(item for xs in lists for item in xs).",
    exceptions=(Raised(r"for \+: .*PList'|PList' object has no attribute '(append|extend)"),),
)
PLIST_CALLED = Hint(
    "PList called",
    "`PList` is the type, for annotations. To make one, write plist([...]).",
    exceptions=(Raised(r"PList.__new__\(\) (missing|takes)"),),
)
PLIST_SORTED_IN_PLACE = Hint(
    "PList sorted in place",
    "A PList cannot be changed, so it has no `sort`. Make a sorted one: plist(sorted(xs, "
    "key=...)).",
    exceptions=(Raised("PList' object has no attribute 'sort'"),),
)
NO_SUCH_PART_OF_A_PLIST = Hint(
    "no such part of a PList",
    "A PList has `first`, `rest`, `cons`, `mcons` and `reverse`. For its length write len(xs), "
    "and for its last element xs[-1].",
    exceptions=(Raised("PList' object has no attribute"),),
)
FIRST_CALLED = Hint(
    "first called",
    "`first` and `rest` are not functions, so they take no brackets: xs.first.",
    exceptions=(
        Raised("'(tuple|(_Empty)?PList)' object is not callable", line=r"\.(first|rest)\(\)"),
    ),
)
RESULT_GIVEN_FOR_A_KEY = Hint(
    "result given for a key",
    "`key` needs a function, which is called on each element. This line calls it at once instead. "
    "Give its name alone, or write `key=lambda move: ...`.",
    exceptions=(Raised("object is not callable", line=r"\bkey=\w+\("),),
)
LIST_FOR_A_SQUARE = Hint(
    "list for a square",
    "A square is a tuple, (x, y), rather than a list.",
    exceptions=(Raised("unhashable type: 'list'"),),
    is_a_guess=True,
)
CONS_ON_A_SQUARE = Hint(
    "cons on a square",
    "A square has no `cons`. The path comes first: path.cons(move).",
    exceptions=(Raised("'tuple' object has no attribute 'cons'", line=r"\.cons\(path\)"),),
)
NOT_A_PLIST = Hint(
    "not a PList",
    "Only a PList has .first, .rest and .cons. This is a list, a tuple or a generator, so wrap it "
    "in plist(...) where it is made.",
    exceptions=(Raised("'(list|tuple|generator)' object has no attribute '(first|rest|m?cons)'"),),
    is_a_guess=True,
)
LAMBDA_WITH_WRONG_PARAMETERS = Hint(
    "wrong arguments",
    "`first`, `map`, `filter` and `sorted` give a `lambda` one item at a time, so it needs exactly "
    "one parameter, and should use it: `lambda move: ...`. If the item is a pair, its parts are "
    "move[0] and move[1]. The trampoline gives a `lambda` nothing: `lambda: ...`.",
    exceptions=(Raised(r"<lambda>\(\) (missing \d+ required|takes \d+ positional)"),),
)
WRONG_ARGUMENTS = Hint(
    "wrong arguments",
    "Compare this call with the `def` of the function that it calls.",
    exceptions=(Raised(r"TypeError: .*\(\) (missing \d+ required|takes \d+ positional)"),),
)
NUMBER_TAKEN_FOR_A_SQUARE = Hint(
    "number taken for a square",
    "A square is a pair, and a path is a PList of pairs. plist(x) takes the square x apart: write "
    "plist([x]) or path.cons(x).",
    exceptions=(Raised("'int' object is not subscriptable|unpack non-iterable int"),),
    is_a_guess=True,
)
NEXT_OF_NOTHING = Hint(
    "next of nothing",
    "next(...) or toolz.first met an empty sequence. Use next(xs, None).",
    exceptions=(Raised("StopIteration"),),
    is_a_guess=True,
)
DONE_FORGOTTEN = Hint(
    "Done forgotten",
    "The trampoline calls whatever it is given, until that is a Done. Wrap every final answer: "
    "`return Done(path)`, and `return Done(None)` too.",
    exceptions=(Raised("'(_?Empty)?(PList|NoneType)' object is not callable", line="Done"),),
)
NONE_USED_AS_A_RESULT = Hint(
    "None used as a result",
    "A search gives None when it fails. Test `is not None` first.",
    exceptions=(Raised("'NoneType' (object|is|has)"),),
    is_a_guess=True,
)

# The first that fits is given.
IN_ORDER = (
    LAST_OF_A_PLIST,
    FIRST_OF_AN_EMPTY_LIST,
    PLIST_USED_AS_A_LIST,
    PLIST_CALLED,
    PLIST_SORTED_IN_PLACE,
    NO_SUCH_PART_OF_A_PLIST,
    FIRST_CALLED,
    RESULT_GIVEN_FOR_A_KEY,
    LIST_FOR_A_SQUARE,
    CONS_ON_A_SQUARE,
    NOT_A_PLIST,
    LAMBDA_WITH_WRONG_PARAMETERS,
    WRONG_ARGUMENTS,
    NUMBER_TAKEN_FOR_A_SQUARE,
    NEXT_OF_NOTHING,
    DONE_FORGOTTEN,
    NONE_USED_AS_A_RESULT,
)
