"""Hand-ins that are the same apart from comments and layout. This is a fact, not an accusation."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from grader.assignment import tasks
from grader.evidence.model import Evidence
from grader.syntax import source


@cache
def _starter_statements() -> frozenset[str]:
    starters = {name: Path(tasks.STARTER, name).read_bytes() for name in tasks.FILES}
    parsed = (source.read(name, data, (3, 11)) for name, data in starters.items())
    return frozenset(digest for file in parsed for digest in source.statement_digests(file))


def groups(evidence: Mapping[str, Evidence]) -> list[list[str]]:
    """The ids in each group of two or more. The starter's own code counts for nothing."""
    given = _starter_statements()
    alike = defaultdict(list)
    for id_, each in evidence.items():
        if own := tuple(digest for digest in each.statements if digest not in given):
            alike[own].append(id_)
    return [ids for ids in alike.values() if ids[1:]]
