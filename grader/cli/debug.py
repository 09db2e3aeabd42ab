"""`grader debug`."""

from argparse import Namespace

from grader.assignment.tasks import TASKS, chosen, covered, files_for
from grader.cli.debugger import Debugger, sample_call
from grader.examine.own_machine import examine_now
from grader.intake.handin import own_work
from grader.marking import rubric as rubrics
from grader.reports import summary, terminal
from grader.reports.console import Console, Progress


def run(args: Namespace) -> int:
    settings = rubrics.load(args.rubric).settings(args.seed)
    tasks, console = chosen([args.task], settings), Console()
    work = own_work(args.folder, files_for(covered(settings)))

    def say(text: str, style: str = "") -> None:
        print(*console.wrap(text, style), sep="\n", flush=True)

    with Progress() as progress:
        progress.show(f"Looking for a call that {args.task} gets wrong ...")
        [task] = examine_now(work.files, settings, tasks, announce=lambda text: None).tasks
    failure = task.failure
    if failure and not failure.call:
        say(f"{task.id} fails before any call can be made.", "bold")
        print(*terminal.failure_lines(task, failure, console), sep="\n")
        return 1
    if failure:
        say(f"{task.id} gets this call wrong:", "bold")
        calls = summary.calls(failure)
    else:
        say(f"{task.id} gets every call right, so here is a sample:", "bold")
        calls = [sample_call(TASKS[task.id], settings.seed)]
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
