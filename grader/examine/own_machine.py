"""Examining for someone who is waiting at their own terminal, with their own store."""

import gc
import sys
from collections.abc import Callable, Collection
from contextlib import suppress

from grader.common.errors import InputError
from grader.evidence import store as stores
from grader.evidence.model import Evidence, Files, Settings


def examine_now(
    files: Files,
    settings: Settings,
    tasks: Collection[str],
    *,
    fresh: bool = False,
    announce: Callable[[str], None],
    so_far: Callable[[Evidence], None] = lambda so_far: None,
) -> Evidence:
    """The evidence on these tasks. Unless it is `fresh`, earlier results are used."""
    store = stores.personal(fresh)
    if store and (stored := store.evidence(files, settings, tasks)):
        return stored
    from grader.runner.sandbox import CHECKER, RUNNER, Sandbox

    # Tasks run in two threads that mostly wait for children, so each must get its turn at once.
    sys.setswitchinterval(0.0002)
    with Sandbox(RUNNER, CHECKER) as sandbox:  # those processes load while this one does
        from grader.examine.submission import examine, isolation_notice

        if settings.require_isolation:
            isolation_notice(settings)
        evidence = examine(
            files, settings, sandbox, only=tasks, store=store, announce=announce, so_far=so_far
        )
    gc.freeze()  # or Python would look through it all again on its way out
    if store:
        with suppress(OSError, InputError):  # the store only saves time
            store.keep(files, settings, evidence)
            store.prune()
    return evidence
