"""The hints that rest on an exception, and on the line that raised it."""

from grader.hints.hint import Hint, Raised

LAST_OF_A_PLIST = Hint(
    "last_of_a_plist", exceptions=(Raised("PList index out of range", line=r"\blast\(|\[-1:\]"),)
)
FIRST_OF_AN_EMPTY_LIST = Hint(
    "first_of_an_empty_list",
    exceptions=(
        Raised("Empty PList has no first"),
        Raised("index out of range", line=r"\A[^\[]*\[0\][^\[]*\Z"),
        Raised(r"(min|max)\(\) (arg|iterable argument) is .*empty"),
    ),
)
PLIST_USED_AS_A_LIST = Hint(
    "plist_used_as_a_list",
    exceptions=(Raised(r"for \+: .*PList'|PList' object has no attribute '(append|extend)"),),
)
PLIST_CALLED = Hint("plist_called", exceptions=(Raised(r"PList.__new__\(\) (missing|takes)"),))
PLIST_SORTED_IN_PLACE = Hint(
    "plist_sorted_in_place", exceptions=(Raised("PList' object has no attribute 'sort'"),)
)
NO_SUCH_PART_OF_A_PLIST = Hint(
    "no_such_part_of_a_plist", exceptions=(Raised("PList' object has no attribute"),)
)
FIRST_CALLED = Hint(
    "first_called",
    exceptions=(
        Raised("'(tuple|(_Empty)?PList)' object is not callable", line=r"\.(first|rest)\(\)"),
    ),
)
RESULT_GIVEN_FOR_A_KEY = Hint(
    "result_given_for_a_key", exceptions=(Raised("object is not callable", line=r"\bkey=\w+\("),)
)
LIST_FOR_A_SQUARE = Hint("list_for_a_square", exceptions=(Raised("unhashable type: 'list'"),))
CONS_ON_A_SQUARE = Hint(
    "cons_on_a_square",
    exceptions=(Raised("'tuple' object has no attribute 'cons'", line=r"\.cons\(path\)"),),
)
NOT_A_PLIST = Hint(
    "not_a_plist",
    exceptions=(Raised("'(list|tuple|generator)' object has no attribute '(first|rest|m?cons)'"),),
)
LAMBDA_WITH_WRONG_PARAMETERS = Hint(
    "wrong_arguments",
    "lambda_with_wrong_parameters",
    exceptions=(Raised(r"<lambda>\(\) (missing \d+ required|takes \d+ positional)"),),
)
WRONG_ARGUMENTS = Hint(
    "wrong_arguments",
    "wrong_arguments",
    exceptions=(Raised(r"TypeError: .*\(\) (missing \d+ required|takes \d+ positional)"),),
)
NUMBER_TAKEN_FOR_A_SQUARE = Hint(
    "number_taken_for_a_square",
    exceptions=(Raised("'int' object is not subscriptable|unpack non-iterable int"),),
)
NEXT_OF_NOTHING = Hint("next_of_nothing", exceptions=(Raised("StopIteration"),))
DONE_FORGOTTEN = Hint(
    "done_forgotten",
    exceptions=(Raised("'(_?Empty)?(PList|NoneType)' object is not callable", line="Done"),),
)
NONE_USED_AS_A_RESULT = Hint(
    "none_used_as_a_result", exceptions=(Raised("'NoneType' (object|is|has)"),)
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
