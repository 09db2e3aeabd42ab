"""People's decisions, and which of them stand."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from tests.course.work import FILE_OF, TASKS_IN


class Act(Enum):
    MARK = auto()
    ADJUST = auto()
    CONFIRM = auto()
    CAP = auto()
    EXTEND = auto()
    LATE = auto()
    COMMENT = auto()
    NOTE = auto()
    HOLD = auto()
    SETTLE = auto()
    REPLACE_GRADE = auto()
    USE = auto()
    MEND = auto()
    OWNER = auto()
    WITHDRAW = auto()
    # About the whole class
    SHARE = auto()
    CREDIT = auto()


ONLY_ONE_STANDS = (Act.MARK, Act.CAP, Act.EXTEND, Act.LATE, Act.USE, Act.MEND)
READ_BY_THE_STUDENT = (Act.MARK, Act.ADJUST, Act.CONFIRM, Act.CAP, Act.EXTEND, Act.LATE)
EVERYONE = "*"


@dataclass(eq=False)
class Decision:
    act: Act
    on: object = None  # a part, a file, an item's key or another decision
    value: object = None  # a number, a file or a student
    about: str = ""  # the id of a student, a team or one of its members
    reason: str = ""
    when: int | None = None
    by: str = ""
    cells: list | None = None  # of its row
    replaces: list | None = None  # those that its maker saw, if its row says
    shared: str = ""  # for a comment from the shared list, its key
    exceptions: tuple = ()  # to a rule about a mistake
    maximum: float | None = None  # of its part, when it was made
    made_on: dict | None = None  # the student's files, when it was made
    sources: object = None  # for a `late` row, what they then said of lateness
    confirms: set | None = None  # the keys of the items that were open then
    has_landed: bool = False  # for a grade that replaces someone else's

    def is_later_than(self, other):
        return None not in (self.when, other.when) and self.when > other.when

    @property
    def thing(self):
        """What it sets, or the mark that it adjusts."""
        return (Act.MARK if self.act in (Act.ADJUST, Act.CONFIRM) else self.act), self.on

    def overrules(self, other):
        if self.replaces is not None:
            return other in self.replaces
        is_a_revision = self.by == other.by and self.is_later_than(other)
        return self.act in ONLY_ONE_STANDS and self.thing == other.thing and is_a_revision

    def counts_before(self, other):
        return self.is_later_than(other) and None in (self.replaces, other.replaces)

    def files_behind(self, policy):
        """The files whose change calls it into question."""
        if self.act in (Act.MARK, Act.ADJUST, Act.CONFIRM):
            return [FILE_OF[self.on]] if self.on in FILE_OF else policy.files
        if self.act in (Act.MEND, Act.COMMENT) and self.on:
            return [self.on]
        return policy.files if self.act in (Act.COMMENT, Act.USE) else []


def in_force(decisions):
    """Those that nobody has withdrawn. A withdrawal can be withdrawn too."""

    def is_withdrawn(decision):
        against = [each for each in decisions if each.act == Act.WITHDRAW and each.on is decision]
        return not all(map(is_withdrawn, against))

    return [each for each in decisions if each.act != Act.WITHDRAW and not is_withdrawn(each)]


class Clash(NamedTuple):
    rivals: list
    has_a_winner: bool
    to_withdraw: dict  # for each rival to stand alone


def standing(decisions):
    """Of one student's decisions: those that stand, and each clash."""
    live = in_force(decisions)
    left = [each for each in live if not any(other.overrules(each) for other in live)]
    stand, clashes = [each for each in left if each.act not in ONLY_ONE_STANDS], []
    for thing in dict.fromkeys(each.thing for each in left if each.act in ONLY_ONE_STANDS):
        setting = [each for each in left if (each.act, each.on) == thing]
        latest = [each for each in setting if not any(r.counts_before(each) for r in setting)]
        rivals, is_agreed = latest, len({each.value for each in latest}) == 1
        if is_agreed:
            winner = latest[-1]
            wiped = [each for each in stand if each.thing == thing and winner.is_later_than(each)]
            stand = [each for each in (*stand, winner) if each not in wiped]
            rivals = [each for each in setting if each is winner or each.value != winner.value]
            rivals += [each for each in wiped if each.act == Act.ADJUST]
        if len(rivals) > 1:
            ever = [each for each in live if (each.act, each.on) == thing]
            ways = {kept: _in_the_way(kept, rivals, ever) for kept in rivals}
            clashes.append(Clash(rivals, is_agreed, ways))
    return sorted(stand, key=lambda d: (d.act == Act.ADJUST, decisions.index(d))), clashes


def _in_the_way(kept, rivals, setting):
    if kept.act == Act.ADJUST:
        return [each for each in setting if each.is_later_than(kept)]
    others = (d for d in dict.fromkeys([*rivals, *setting]) if not kept.overrules(d))
    return [each for each in others if (each.act, each.value) != (kept.act, kept.value)]


def differ(then, now, names):
    """Whether two hand-ins differ in these files, or in what might stand for a missing one."""
    if any(then.get(name) != now.get(name) for name in names):
        return True
    return any(name not in now for name in names) and unmarked(then) != unmarked(now)


def unmarked(files):
    return {name: code for name, code in files.items() if name not in TASKS_IN}
