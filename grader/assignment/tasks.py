"""The eight tasks and the nine functions that they ask for."""

from dataclasses import dataclass

FILES = ("knight1.py", "knight2.py", "knight3.py")


@dataclass(frozen=True)
class Task:
    """One part of the assignment."""

    id: str
    file: str
    functions: tuple[str, ...]
    marks: int

    @property
    def title(self) -> str:
        return ", ".join(self.functions)


TASKS = {
    task.id: task
    for task in (
        Task("1a", "knight1.py", ("is_legal",), 1),
        Task("1b", "knight1.py", ("legal_moves",), 1),
        Task("1c", "knight1.py", ("count_tours", "enum_tours"), 2),
        Task("2a", "knight2.py", ("first",), 1),
        Task("2b", "knight2.py", ("first_tour",), 2),
        Task("3a", "knight3.py", ("ordered_moves",), 1),
        Task("3b", "knight3.py", ("first_closed_tour_heuristic",), 1),
        Task("3c", "knight3.py", ("first_tour_heuristic",), 1),
    )
}
TASK_OF = {function: task for task in TASKS.values() for function in task.functions}

_SEARCH = ("int", "Path")
SIGNATURES = {  # the parameters' types, then the result's
    "is_legal": (("int", "Path", "Pos"), "bool"),
    "legal_moves": (("int", "Path", "Pos"), "PList[Pos]"),
    "count_tours": (_SEARCH, "int"),
    "enum_tours": (_SEARCH, "PList[Path]"),
    "first": (("PList[Pos]", "Callable[[Pos], Path | None]"), "Path | None"),
    "first_tour": (_SEARCH, "Path | None"),
    "ordered_moves": (("int", "Path", "Pos"), "PList[Pos]"),
    "first_closed_tour_heuristic": (_SEARCH, "Path | None"),
    "first_tour_heuristic": (_SEARCH, "Path | None"),
}
