"""People's decisions, and which of them stand."""

from dataclasses import dataclass
from enum import Enum, auto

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


ONLY_ONE_STANDS = (Act.MARK, Act.CAP, Act.EXTEND, Act.LATE, Act.USE, Act.MEND)


@dataclass(eq=False)
class Decision:
    act: Act
    on: object = None  # a part, a file, an item's key or another decision
    value: object = None  # a number, a file or a student
    about: str = ""  # the id of a student, a team or one of its members
    reason: str = ""
    when: int | None = None
    maximum: float | None = None  # of its part, when it was made
    made_on: dict | None = None  # the student's files, when it was made
    confirms: set | None = None  # the keys of the items that were open then
    has_landed: bool = False  # for a grade that replaces someone else's

    def is_later_than(self, other):
        return None not in (self.when, other.when) and self.when > other.when

    def files_behind(self, policy):
        """The files whose change calls it into question."""
        if self.act in (Act.MARK, Act.ADJUST, Act.CONFIRM):
            return [FILE_OF[self.on]] if self.on in FILE_OF else policy.files
        if self.act in (Act.MEND, Act.COMMENT) and self.on:
            return [self.on]
        return policy.files if self.act in (Act.COMMENT, Act.USE) else []


def in_force(decisions):
    """Those that nobody has withdrawn."""
    withdrawn = [each.on for each in decisions if each.act == Act.WITHDRAW]
    return [each for each in decisions if each not in withdrawn and each.act != Act.WITHDRAW]


def standing(decisions):
    """Of one student's decisions: those that stand, and each set that nothing decides between."""
    live = in_force(decisions)
    winners, clashes = {}, []
    for thing in dict.fromkeys((d.act, d.on) for d in live if d.act in ONLY_ONE_STANDS):
        rivals = [each for each in live if (each.act, each.on) == thing]
        latest = [each for each in rivals if not any(r.is_later_than(each) for r in rivals)]
        if len({each.value for each in latest}) > 1:
            clashes.append(latest)
        else:
            winners[thing] = latest[-1]

    def stands(decision):
        if decision.act in ONLY_ONE_STANDS:
            return decision in winners.values()
        mark = winners.get((Act.MARK, decision.on))
        is_on_a_mark = decision.act in (Act.ADJUST, Act.CONFIRM)
        return not (is_on_a_mark and mark and mark.is_later_than(decision))

    return sorted(filter(stands, live), key=lambda each: each.act == Act.ADJUST), clashes


def differ(then, now, names):
    """Whether two hand-ins differ in these files, or in what might stand for a missing one."""
    if any(then.get(name) != now.get(name) for name in names):
        return True
    return any(name not in now for name in names) and unmarked(then) != unmarked(now)


def unmarked(files):
    return {name: code for name, code in files.items() if name not in TASKS_IN}
