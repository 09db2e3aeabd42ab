"""Ids in place of students' names, for a rubric that asks for anonymous marking."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from grader.batch.students.enrolment import Team

_WORD = re.compile(r"[^\W_]+")


class Disguise:
    """Call it on some text, to have each name and email address replaced by its owner's id."""

    def __init__(self, teams: Iterable[Team]) -> None:
        ids: dict[str, str] = {}
        for name, id_ in (pair for team in teams for pair in _names(team)):
            # Namesakes cannot be told apart in a text, and a wrong id would be worse than none.
            ids[name] = id_ if ids.get(name, id_) == id_ else "a student"
        # Each name is kept under its first word, so that a large class is no slower.
        self._by_first_word: dict[str, list[tuple[str, int, str]]] = defaultdict(list)
        for name in sorted(ids, key=len, reverse=True):
            if word := _WORD.search(name):
                self._by_first_word[word[0]].append((name, word.start(), ids[name]))

    def __call__(self, text: str) -> str:
        pieces, done = [], 0
        for word in _WORD.finditer(text):
            for name, offset, id_ in self._by_first_word.get(word[0], ()):
                start = word.start() - offset
                end = start + len(name)
                if start >= done and text[start:end] == name and not text[end : end + 1].isalnum():
                    pieces += [text[done:start], id_]
                    done = end
        return "".join([*pieces, text[done:]])


def _names(team: Team) -> Iterator[tuple[str, str]]:
    rows = team.match.rows
    yield team.name, team.id
    if team.hand_in:
        yield team.hand_in.sender.name, team.id
    for row in rows:
        id_ = team.id if len(rows) == 1 else row.id.text
        yield row.name, id_
        yield from ((login, id_) for login in row.logins if "@" in login)
