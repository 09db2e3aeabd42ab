"""`grader study`."""

import json
from argparse import Namespace

from grader.assignment.referee import path_failure
from grader.common.disk import write_output
from grader.common.errors import InputError
from grader.evidence.model import PUBLIC_SEED
from grader.reports.console import Console, Progress
from grader.reports.data import SCHEMA
from grader.study.sections import TERMS, Study


def run(args: Namespace) -> int:
    if args.begin and (failure := path_failure(args.dim, args.begin)):
        raise InputError(f"The begin path is not legal. {failure.message}")
    study = Study(args.dim, PUBLIC_SEED if args.seed is None else args.seed, args.begin)
    with Progress() as progress:
        sections = study.run(lambda text: progress.show(f"{text} ..."))
    if args.out:
        from grader.reports.pages import render

        write_output(
            args.out,
            render(
                "study/study.html", name=study.name, seed=study.seed, sections=sections, terms=TERMS
            ),
        )
    if args.format == "json":
        numbers = {key: value for section in sections for key, value in section.data.items()}
        print(json.dumps({"schema": SCHEMA, "dim": study.dim, "seed": study.seed, **numbers}))
        return 0
    console = Console()
    for term, meaning in TERMS.items():
        print(*console.wrap(f"{term}: {meaning}", hang=3), sep="\n")
    for number, section in enumerate(sections, 1):
        print("", *console.wrap(f"{number}. {section.title}", "bold"), sep="\n")
        for paragraph in section.paragraphs:
            print(*console.wrap(paragraph, indent="   "), sep="\n")
    print()
    print(f"Wrote {args.out}." if args.out else "Add --out study.html for the plots.")
    return 0
