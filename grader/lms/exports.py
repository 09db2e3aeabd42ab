"""What the gradebooks of all the systems share: choosing a column, and reading its numbers."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from grader.common.errors import InputError, suggestion
from grader.common.table import (
    Table,
    cell,
    decimal_mark,
    heading,
    is_ambiguous,
    number_with,
    parse_number,
)
from grader.lms.system import Gradebook, Identity, Item, Lms, Row, Spreadsheet, Wanted

_LOGINS = (
    "sis login id",
    "sis user id",
    "username",
    "id number",
    "student id",
    "orgdefinedid",
    "email address",
    "email",
)


def gradebook(lms: Lms, sheet: Spreadsheet, rows: Sequence[Row], decimal: str) -> Gradebook:
    """The gradebook of an export, with each row's number and comment read."""

    def read(row: Row) -> Row:
        has_a_comment = sheet.comments is not None and sheet.comments < len(row.cells)
        comment = row.cells[sheet.comments or 0] if has_a_comment else ""
        return replace(row, score=number_with(decimal, row.grade), comment=comment)

    return Gradebook(
        lms=lms,
        name=str(sheet.table.path),
        data=sheet.table.data,
        column=sheet.table.header[sheet.item.column].strip(),
        key=sheet.item.key,
        rows=list(map(read, rows)),
        spreadsheet=sheet,
        decimal=decimal,
        takes_comments=sheet.comments is not None,
    )


def choose(
    table: Table, items: Sequence[Item], students: Sequence[list[str]], wanted: Wanted
) -> Item:
    """This assignment's column: the one named, the one used before, or the only one it can be."""
    if wanted.column:
        return _named(table, items, wanted.column)
    if used_before := [item for item in items if item.key == wanted.key]:
        return used_before[0]
    empty = [item for item in items if not has_grades(item, students)]
    match list(filter(is_about_knights, items)):
        case [knight]:
            may_have_a_sequel = knight not in empty or re.search(r"(?i)\bparts?\b", knight.title)
            if not (may_have_a_sequel and set(empty) - {knight}):
                return knight
        case [] if len(items) == len(empty) == 1:
            return empty[0]
    choices = "; ".join(
        f"{table.header[item.column]} ({'empty' if item in empty else 'graded'})" for item in items
    )
    raise InputError(
        f"Name this assignment's column in {table.path} with --column, so that no other "
        f"assignment's grades are touched. It has: {choices or 'no assignment'}."
    )


def is_about_knights(item: Item) -> bool:
    """Whether a column's title suggests this coursework."""
    return "knight" in item.title.lower()


def has_grades(item: Item, students: Sequence[Sequence[str]]) -> bool:
    """Whether anyone has a number in this column."""
    return any(parse_number(cell(cells, item.column)) is not None for cells in students)


def _named(table: Table, items: Sequence[Item], name: str) -> Item:
    """The item with this whole heading, or else with this title."""
    whole = [item for item in items if heading(table.header[item.column]) == heading(name)]
    found = whole or [item for item in items if heading(item.title) == heading(name)]
    if len(found) > 1:
        raise InputError(f"{table.path} has two columns called `{name}`. Give a whole heading.")
    if not found:
        hint = suggestion(name, [item.title for item in items])
        raise InputError(f"{table.path} has no column `{name}` for grades.{hint}")
    return found[0]


def decimal_of(table: Table, maximum: str, columns: Sequence[int]) -> str:
    """The file's decimal mark, from the maximum or else from the numbers in these columns."""
    others = (cell(cells, column) for _, cells in table.rows for column in columns)
    mark = decimal_mark([maximum]) or decimal_mark(others)
    if not mark and is_ambiguous(maximum):
        whole, decimal = re.sub(r"\D", "", maximum), maximum.replace(",", ".")
        raise InputError(
            f"{table.path}: the maximum grade `{maximum}` could be {whole} or {float(decimal):g}, "
            "and no other number in the file says which. Write it without the separator."
        )
    return mark or "."


def maximum(table: Table, text: str, decimal: str) -> float:
    """The most that a grade can be."""
    most = number_with(decimal, text)
    if most is None or most <= 0:
        why = "The assignment must be graded in points, not on a scale"
        raise InputError(f"{table.path}: the maximum grade is `{text[:40]}`. {why}.")
    return most


def logins(table: Table) -> Callable[[Sequence[str]], tuple[str, ...]]:
    """A function from a row's cells to its logins, id numbers and email addresses."""
    columns = [table.column(name) for name in _LOGINS]
    return lambda cells: tuple(filter(None, (cell(cells, column) for column in columns)))


def identity(table: Table) -> Callable[[Sequence[str]], Identity]:
    """A function from a row's cells to the same, each by its kind."""
    id_number = table.column("id number", "sis user id", "student id", "orgdefinedid")
    login, email = table.column("sis login id", "username"), table.column("email address", "email")
    # Brightspace puts a # before its keys.
    return lambda cells: Identity(
        *(cell(cells, column).removeprefix("#") for column in (id_number, login, email))
    )


def names(table: Table, *titles: str) -> Callable[[Sequence[str]], str]:
    """A function from a row's cells to the name that these columns make, family name first."""
    columns = [table.column(title) for title in titles]
    return lambda cells: ", ".join(filter(None, (cell(cells, column) for column in columns)))
