"""`grader debug`."""

from argparse import Namespace
from pathlib import Path

from grader.assignment.case import Case
from grader.assignment.tasks import FUNCTIONS, TASKS, chosen, covered, files_for
from grader.cli.debugger import Debugger, sample_case
from grader.common.disk import write_output
from grader.common.errors import InputError
from grader.evidence.model import Behaviour, Evidence, Files
from grader.examine.own_machine import examine_now
from grader.intake.handin import own_work
from grader.marking import rubric as rubrics
from grader.marking.rubric import Rubric
from grader.reports import summary, terminal
from grader.reports.console import Console, Progress


def run(args: Namespace) -> int:
    rubric = rubrics.load(args.rubric)
    settings = rubric.settings(args.seed)
    tasks, console = chosen([args.task] if args.task else None, settings), Console()
    if args.out and args.out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out must name an .html file, and not {args.out}.")
    work = own_work(args.folder, files_for(covered(settings)))

    def say(text: str, style: str = "") -> None:
        print(*console.wrap(text, style), sep="\n", flush=True)

    with Progress() as progress:
        progress.show("Looking for a call that fails ...")
        evidence = examine_now(work.files, settings, tasks, announce=lambda text: None)
    task = next((each for each in evidence.tasks if each.failure), evidence.tasks[0])
    failure = task.failure
    if failure and not failure.call:
        say(f"{task.id} fails before any call can be made.", "bold")
        print(*terminal.failure_lines(task, failure, console), sep="\n")
        return 1
    if args.out:
        _write_the_page(args.out, task, evidence, work.files, rubric, args.seed)
        say(f"Wrote {args.out}. Open it in a browser.")
        return 1 if failure else 0
    if failure:
        say(f"{task.id} gets this call wrong:", "bold")
        calls = summary.calls(failure)
    else:
        say(f"{task.id} gets every call right, so here is a sample:", "bold")
        calls = [
            f"{TASKS[task.id].names[0]}({sample_case(TASKS[task.id], settings.seed).as_python()})"
        ]
    if task.stand_ins:
        lent = summary.waits_on(task)
        say(f"The check used correct stand-ins for {lent}, but this call uses your own.", "yellow")
    debugger = Debugger(work, args.folder, settings.python)
    for call in calls:
        say(summary.shortened(call), "cyan")
        say(f"got:      {debugger.result_of(TASKS[task.id], call)}")
    if not failure:
        return 0
    say(f"expected: {failure.expected}")
    say(failure.message)
    if failure.picture:
        print("", *terminal.picture_lines(failure.picture, console), sep="\n")
    return 1


def _write_the_page(
    path: Path,
    behaviour: Behaviour,
    evidence: Evidence,
    files: Files,
    rubric: Rubric,
    seed: int | None,
) -> None:
    """The failing call, or else a sample, as it runs in the sandbox."""
    from grader.marking.totals import mark
    from grader.reports.pages import playback_page
    from grader.runner.sandbox import Sandbox
    from grader.tutor.advice import FOR_A_CHECK
    from grader.tutor.playback import recorded
    from grader.tutor.problem import Problem
    from grader.tutor.search import Search
    from grader.tutor.waiting import Tutor

    task, failure, settings = TASKS[behaviour.id], behaviour.failure, rubric.settings(seed)
    function, case = task.functions[0], sample_case(task, settings.seed)
    cannot = f"This call cannot be played. `grader debug {task.id}` makes it in this terminal."
    if failure:
        if not failure.arguments:
            raise InputError(cannot)
        function, case = FUNCTIONS[failure.arguments.function], Case.of(failure.arguments)
    advice = Tutor(files, settings, Search(FOR_A_CHECK)).advice_on(behaviour, evidence)
    report = mark(evidence.advised([advice]), rubric)
    with Sandbox() as sandbox:
        problem = Problem(
            task=task, files=files, evidence=report.evidence, settings=settings, sandbox=sandbox
        )
        playback = recorded(problem, (function, case))
    if not playback:
        raise InputError(cannot)
    call = f"{function.name}({case.as_python()})"
    page = playback_page(playback, call, problem.behaviour, report, problem.code.sources)
    write_output(path, page)
