"""One task of one submission, as the tutor works on it."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from grader.assignment.tasks import Task
from grader.common.text import listing
from grader.evidence.model import Behaviour, Evidence, Files, Repair, Settings, Violation
from grader.examine.submission import read
from grader.examine.variants import Setup
from grader.rules.code import Code
from grader.runner.sandbox import Sandbox
from grader.tutor.splices import Edit, difference, line_before, text_of


@dataclass(frozen=True, kw_only=True)
class Problem:
    """A task that loses marks. `files` may have edits, and `evidence` is of those handed in."""

    task: Task
    files: Files
    evidence: Evidence
    settings: Settings
    sandbox: Sandbox
    edits: tuple[Edit, ...] = ()  # all to one file. Their lines are those that were handed in
    unedited: Code | None = None

    @cached_property
    def code(self) -> Code:
        return read(self.files, self.settings)

    @property
    def handed_in(self) -> Code:
        return self.unedited or self.code

    @property
    def behaviour(self) -> Behaviour:
        return next(each for each in self.evidence.tasks if each.id == self.task.id)

    @property
    def violations(self) -> list[Violation]:
        """Those in these files that the task would pay for."""
        return [each for each in self.code.charges.violations if self.task.id in each.tasks]

    @property
    def setup(self) -> Setup:
        """With the stand-ins that the check lent it, and without the student's own trials."""
        file = self.task.file
        return Setup(
            file,
            left_out=self.code.left_out(file),
            trimmed=self.code.imported_by(file),
            stand_ins=self.behaviour.stand_ins,
            mute=True,
        )

    def after(self, *edits: Edit) -> "Problem":
        """The same, with some more edits made."""
        name = edits[0].file
        now, before = self.code.sources[name].lines, self.handed_in.sources[name].lines
        text = text_of(self.code.file(name)).after(*edits)

        def placed(edit: Edit) -> Edit:
            """With the lines that were handed in. One that a rewrite has made has no number."""
            lines = tuple(line_before(line, now, before) for line in edit.lines)
            is_new = now[edit.lines[0] - 1] not in before
            return edit._replace(lines=lines, is_in_new_code=is_new)

        return replace(
            self,
            files={**self.files, name: text.encode("utf-8", "replace")},
            edits=(*self.edits, *map(placed, edits)),
            unedited=self.handed_in,
        )

    @property
    def changed_units(self) -> set[ast.AST]:
        """The top-level statements that are not as they were handed in."""
        sources = self.handed_in.sources.values()
        before = {ast.dump(statement) for each in sources for statement in each.tree.body}
        now = (statement for each in self.code.sources.values() for statement in each.tree.body)
        return {statement for statement in now if ast.dump(statement) not in before}

    def as_a_repair(self, chief: Edit) -> Repair:
        """The edits, once they have been confirmed. The line of the `chief` one is quoted."""
        name, line = chief.file, chief.lines[0]
        before, after = self.handed_in.sources[name], self.code.sources[name]

        def sentence(words: Callable[[Edit], str]) -> str:
            changes = (f"{words(edit)} {_place_of(edit)}" for edit in self.edits)
            return f"With {', and '.join(dict.fromkeys(changes))}, {self.task.id} passes."

        return Repair(
            file=name,
            line=line,
            quoted=before.quote(line),
            words=sentence(lambda edit: edit.exact_words or edit.words),
            kind_of_change=sentence(lambda edit: edit.words),
            name=chief.name,
            source=self.files[name].decode("utf-8"),
            difference=difference(before.lines, after.lines),
        )


def _place_of(edit: Edit) -> str:
    if edit.is_in_new_code:
        return "in that new code"
    numbers = list(map(str, dict.fromkeys(edit.lines)))
    places = f" ({len(edit.lines)} places)" if len(edit.lines) > len(numbers) else ""
    return f"on {'lines' if numbers[1:] else 'line'} {listing(numbers)}{places}"
