"""What should be on one student's to-do list, and what each way of settling it means."""

from dataclasses import dataclass, field, replace

from tests.course.decided import Act, Decision, differ
from tests.course.lateness import Unknown, code_in
from tests.course.sites import MAXIMUM, WHO_EMAILED
from tests.course.work import (
    FILE_OF,
    NOTEBOOK,
    RIVALS,
    TASKS_IN,
    Outcome,
    outcome_of,
    types_outcome,
)

TYPED = 1  # what a person types where a way asks for a mark, or for days
PLACEHOLDER = "REASON"
TOTAL = ("total",)
WITHHOLDS_MARK = True


@dataclass
class Item:
    topic: str
    facts: object  # when these change it is a new item, which must be settled afresh
    words: tuple  # which its text must hold
    withholds_mark: bool = False
    parts: tuple = ()  # it is moot once a person has set all these marks
    can_be_right: bool = True  # whether "This is right" settles it
    ways: dict = field(default_factory=dict)  # each one's decisions, by words from its label
    decision: Decision | None = None  # the one that it is about

    @property
    def key(self):
        return self.topic, repr(self.facts)


_DOUBTS = {
    Unknown.TIME: "It may be late",
    Unknown.AMOUNT: "not known by how much",
    Unknown.NOT_FROM_THE_LMS: "did not come through",
}
_CAN_BE_CONFIRMED = [
    "unread",
    "missing",
    "syntax",
    "slow",
    "stall",
    "channel",
    "draft",
    "withdrawn",
]


def confirmed_by(decision, items):
    """Confirming the total covers these items. Confirming or adjusting a task covers its own."""

    def covers(item):
        if decision.on == "total":
            return decision.act == Act.CONFIRM
        return decision.on in item.parts and not item.withholds_mark

    return {item.key for item in items if item.topic in _CAN_BE_CONFIRMED and covers(item)}


def still_open(items, student):
    settled = {each.on for each in student.decisions if each.act == Act.SETTLE}
    for each in student.decisions:
        if each.act in (Act.CONFIRM, Act.ADJUST):
            settled |= confirmed_by(each, items) if each.confirms is None else each.confirms

    def is_moot(item):
        return item.parts and (student.has_set("total") or all(map(student.has_set, item.parts)))

    return [i for i in items if not is_moot(i) and not (i.can_be_right and i.key in settled)]


def _mark(part, value=TYPED):
    return [Decision(Act.MARK, part, value)]


def _set_a_total():
    return {"Set a total": _mark("total")}


def about_the_lms(student, policy):
    hand_in = student.hand_in
    if not hand_in:
        yield from _not_downloaded(student, policy)
        return
    if student.is_unplaced:
        ways = {
            "belongs to this student": [Decision(Act.OWNER, value=WHO_EMAILED)],
            "in the gradebook": [Decision(Act.OWNER, value="nobody")],
        }
        yield Item("owner", (), ("not known whose work",), can_be_right=False, ways=ways)
    facts = student.latest, [row.modified for row in student.team_rows[:1]]
    if hand_in.is_withdrawn:
        ways = {"It is withdrawn": _mark("total", 0), **_set_a_total()}
        yield Item("withdrawn", facts, ("been withdrawn",), parts=TOTAL, ways=ways)
    if hand_in.is_replaced:
        yield Item("download", facts, ("has a later hand-in",))
    if any(row.draft for row in student.rows):
        yield Item("draft", student.latest, ("is a draft",), parts=TOTAL, ways=_set_a_total())


def about_lateness(student, course):
    policy, unknown = course.policy, student.late.unknown
    if not policy.late or not student.hand_in:
        return
    days = {"how many days": [Decision(Act.LATE, value=TYPED)]}
    if unknown == Unknown.OLD_WORKSHEET:
        words = ("worksheet is older than this work",)
        yield Item("lateness", student.latest, words, parts=TOTAL, ways=days)
    elif unknown and not student.is_unplaced:
        ways = days | {"no penalty": [Decision(Act.LATE, value=0)]}
        words = (_DOUBTS[unknown],)
        yield Item("lateness", (), words, parts=TOTAL, can_be_right=False, ways=ways)
    for row in [each for each in student.decisions if each.act == Act.LATE][-1:]:
        otherwise = student.late_but_for_a_row
        matters = otherwise.unknown or otherwise.days(policy) != student.late.days(policy)
        then, now = (
            code_in(each, policy.files, course.lost) for each in (row.made_on, student.own)
        )
        if matters and (then != now or row.sources != student.sources):
            facts = student.own, student.sources[0], sorted(map(repr, student.sources[1]))
            item = _about(row, "changed", facts, "since this was decided")
            yield replace(item, parts=TOTAL, ways=item.ways | days)


def about_an_earlier_attempt(latest, earlier, more, policy):
    files = {n: earlier.own.get(n) for n in policy.files if n in earlier.own or n in latest.own}
    words = (f"an earlier one would score {round(more, 2):g} more",)
    ways = {"Mark the earlier attempt": _use(files)}
    return Item("earlier", (latest.latest, earlier.own), words, parts=TOTAL, ways=ways)


def _not_downloaded(student, policy):
    (row,) = student.rows
    marked = {each.on for each in student.decisions if each.act == Act.MARK}
    has_only_style = marked == {"style"} and policy.style
    if not student.files and (row.submitted or (row.submitted is None and has_only_style)):
        words = ("was in no download",)
        yield Item(
            "download", row.modified, words, WITHHOLDS_MARK, policy.tasks, ways=_set_a_total()
        )


def about_the_files(student, policy):
    # What is amiss with the latest attempt is no matter if an earlier one is marked.
    files, latest = student.files, {} if student.is_earlier else student.latest
    missing = [name for name in policy.files if name not in {*files, *student.chosen}]
    failing = tuple(task for task in policy.tasks if not outcome_of(task, files).is_a_pass)
    earlier = {name: code for attempt in student.earlier for name, code in attempt.items()}
    found = {name: earlier[name] for name in missing if name in earlier and latest}
    has_a_notebook = NOTEBOOK in latest and "knight1.py" in missing
    if student.lost:
        words = ("has lost its copy",)
        yield Item("lost", (), words, WITHHOLDS_MARK, policy.tasks, False, _set_a_total())
    if RIVALS[0] in latest and "knight1.py" not in {*files, *student.lost}:
        ways = {f"Mark {name}": _use({"knight1.py": latest[name]}) for name in RIVALS}
        yield Item("rivals", (), RIVALS, WITHHOLDS_MARK, policy.tasks, False, ways | _set_a_total())
    elif student.lost:
        pass
    elif found or has_a_notebook:
        ways = _set_a_total() | (_from_earlier(student, found) if found else {})
        if has_a_notebook:
            ways[f"Mark {NOTEBOOK}"] = _use({"knight1.py": latest[NOTEBOOK]})
        words = ("which an earlier attempt has" if found else f"{NOTEBOOK} may hold",)
        facts = student.own, policy.tasks
        yield Item("unread", facts, words, WITHHOLDS_MARK, failing, ways=ways)
    elif missing:
        parts = tuple(task for task in policy.tasks if FILE_OF[task] in missing)
        yield Item("missing", (student.own, policy.tasks), ("Not handed in", *missing), parts=parts)
    for name in policy.files:
        parts = tuple(task for task in policy.tasks if FILE_OF[task] == name)
        if outcome_of(parts[0], files) == Outcome.SYNTAX_ERROR:
            yield Item("syntax", files[name], (f"Syntax error in {name}",), parts=parts)


def _use(files):
    return [Decision(Act.USE, name, code) for name, code in files.items()]


def _from_earlier(student, found):
    whole = next(each for each in reversed(student.earlier) if found.keys() & each.keys())
    whole = {name: code for name, code in whole.items() if name in TASKS_IN}
    replaces_it_all = student.kept.keys() <= whole.keys()
    ways = {"Mark the ": _use(whole)} if replaces_it_all else {}
    return ways if replaces_it_all and found == whole else ways | {"Take only": _use(found)}


def about_the_runs(student, policy):
    files = student.files
    faults = [task for task in policy.tasks if outcome_of(task, files) == Outcome.GRADER_FAULT]
    if types_outcome(files) == Outcome.GRADER_FAULT and policy.types:
        faults.append("types")
    if faults:
        ways = {"Set the mark": _mark(faults[0])}
        yield Item("fault", (), ("could not be run",), WITHHOLDS_MARK, tuple(faults), False, ways)
    elif types_outcome(files) == Outcome.GRADER_FAULT:
        yield Item("fault", sorted(files.items()), ("could not be run",))
    topics = {
        Outcome.SLOW: ("slow", "passed close to its time limit"),
        Outcome.STALLS: ("stall", "passed the small cases"),
        Outcome.WRITES_TO_THE_CHANNEL: ("channel", "wrote to the grader's result channel"),
    }
    for task in policy.tasks:
        if (outcome := outcome_of(task, files)) in topics:
            topic, words = topics[outcome]
            ways = {"Set the mark": _mark(task)}
            if outcome == Outcome.STALLS:
                ways["Only its ties"] = _mark(task, policy.maxima[task])
            facts = task, sorted(files.items())
            yield Item(topic, facts, (f"{task} {words}",), parts=(task,), ways=ways)


def about_the_decisions(student, policy, marks):
    for rivals, has_a_winner, to_withdraw in student.clashes:
        ways = {
            kept.reason: [Decision(Act.WITHDRAW, each) for each in others]
            for kept, others in to_withdraw.items()
        }
        parts = () if rivals[0].on == "total" else TOTAL
        words = ("These decisions disagree", *(each.reason for each in rivals))
        yield Item("conflict", (), words, not has_a_winner, parts, False, ways, rivals[0])
    for name, (code, made_on) in student.corrections.items():
        is_mended = any(d.act == Act.MEND and d.on == name for d in student.decisions)
        if not is_mended and differ(made_on, student.own, [name]):
            words = (f"own {name} has changed since it was corrected",)
            yield Item("correction", (code, student.own), words, ways={"Withdraw it": None})
    for decision in student.decisions:
        yield from _questions(decision, student, policy)
    for decision, score in marks.out_of_range:
        yield _about(decision, "odd", "out of range", f"would make {decision.on} {score:g} out of")
    if marks.overtaken:
        total, more = marks.overtaken
        yield _about(total, "changed", ("rule", more), f"would now give them {round(more, 2):g},")
    for key in student.costs if not policy.style else ():
        first = next(each for each in student.decisions if each.shared == key)
        yield _about(first, "odd", "no cost", "A comment costs nothing")
    if policy.style and marks.parts["style"] is None:
        yield Item("hand", (), (), WITHHOLDS_MARK, ("style",), can_be_right=False)


def about_a_lost_row(decision):
    is_private = decision.act in (Act.NOTE, Act.HOLD)
    return Item("gone", id(decision), ("has gone from", *[decision.reason] * (not is_private)))


def _about(decision, topic, facts, *words):
    ways = {"Withdraw it": [Decision(Act.WITHDRAW, decision)]}
    return Item(topic, (id(decision), facts), words, ways=ways, decision=decision)


def _questions(decision, student, policy):
    act, most = decision.act, policy.maxima.get(decision.on)
    if act == Act.HOLD:
        ways = {"Withdraw the hold": [Decision(Act.WITHDRAW, decision)]}
        words = "on hold", decision.reason
        yield Item("hold", id(decision), words, can_be_right=False, ways=ways, decision=decision)
    if act in (Act.MARK, Act.ADJUST, Act.CAP) and most and most != decision.maximum:
        item = _about(decision, "changed", float(most), "maximum", decision.reason)
        scaled = round(decision.value * most / decision.maximum, 2)
        scale = [Decision(Act.WITHDRAW, decision), Decision(act, decision.on, scaled)]
        item.ways[f"Scale it to {scaled:g}"] = scale
        yield item
    if student.has_outgrown(decision, policy):
        facts = student.seen_by(decision)
        words = ("work has changed", decision.reason)
        if act == Act.MEND:
            words = (f"own {decision.on} has changed since it was corrected",)
        yield _about(decision, "changed", facts, *words)
    elif decision.reason == PLACEHOLDER:
        yield _about(decision, "odd", "placeholder", "would read the placeholder")
    elif act == Act.COMMENT and decision.on and decision.value > student.lines_in(decision.on):
        yield _about(decision, "odd", "no such line", "A comment is on line", decision.reason)
    elif act == Act.USE and decision.on not in policy.files:
        yield _about(decision, "odd", "unused", f"chosen as {decision.on} is not among")
    on_a_part = act in (Act.MARK, Act.ADJUST) and decision.on != "total"
    on_lateness = act in (Act.EXTEND, Act.LATE)
    if on_lateness and not policy.late:
        yield _about(decision, "odd", "no table", "the rubric has no [late] table")
    elif on_a_part and not most:
        yield _about(decision, "odd", "no part", f"decision on {decision.on} does nothing")
    elif (on_a_part or on_lateness) and _comes_too_late(decision, student):
        on = decision.on or ("late" if act == Act.LATE else "extension")
        yield _about(decision, "odd", "fixed", f"on {on} cannot change the total")


def _comes_too_late(decision, student):
    """Whether it was made although the total was fixed. A mark for style is needed either way."""
    for total in (each for each in student.decisions if (each.act, each.on) == (Act.MARK, "total")):
        is_untimed = None in (total.when, decision.when) or total.when == decision.when
        if decision.is_later_than(total) or (is_untimed and decision.on != "style"):
            return True
    return False


def about_a_row(row, grade, policy):
    """For a row that shows another grade than ours, and will not be given ours."""
    facts = row.id, row.closed, row.grade, grade
    if row.closed:
        item = Item("row", facts, (f"The row of {row.name}", f"not given {grade:.2f}"))
    else:
        kept = f"has the grade {row.grade}" if row.grade else "has a blank grade"
        words = (kept, row.name, f"would give {grade:.2f}")
        item = Item("row", facts, words)
        item.ways["The grader is right"] = [Decision(Act.REPLACE_GRADE, item.key)]
    if row.grade[:1].isdigit():
        total = round(float(row.grade) / MAXIMUM * policy.maxima["total"], 6)
        item.ways["is right: set the total"] = _mark("total", total)
    return item
