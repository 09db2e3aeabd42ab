"""`grader start`, `grader kit` and `grader gradescope`."""

from argparse import Namespace

from grader.common.disk import write_output
from grader.marking import rubric as rubrics


def run(args: Namespace) -> int:
    rubric = rubrics.load(args.rubric)
    if args.command == "start":
        from grader.handouts.start import start

        for name, written in start(args.folder, rubric).items():
            print(f"{'Wrote' if written else 'Kept your'} {args.folder / name}")
        print("Read handout.html in a browser. It says what to write, and how to check it.")
    elif args.command == "kit":
        from grader.handouts.kit import write_kit

        print(*(f"Wrote {args.folder / name}" for name in write_kit(args.folder, rubric)), sep="\n")
        print("Give students this folder. It holds neither the reference nor a private seed.")
    else:
        from grader.handouts.gradescope import build

        write_output(args.out, build(rubric))
        print(f"Wrote {args.out}. It holds the private seed, so keep it from students.")
        if rubric.late or rubric.by_hand:
            print(
                "On Gradescope, lateness and marks by hand are left to its own settings and rubric."
            )
    return 0
