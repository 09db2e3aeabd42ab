"""Words for the ways in which code can fail to give an answer."""

from collections import Counter
from collections.abc import Mapping

from grader.model import Failure, Frame
from grader.runner.child import MAX_FILES, Trouble
from grader.source import Source

_ADVICE = {
    "AttributeError: Empty PList has no first": "Test `if not xs` before you use `xs.first`.",
    "IndexError: PList index out of range": "Use path.first for the newest square, and path[-1] "
    "for the start. toolz.last and path[-1:] do not work on a PList.",
    "TypeError: unsupported operand type(s) for +: 'PList'": "A PList has no `+`. Use "
    "path.cons(x), or plist(itertools.chain(xs, ys)).",
    "TypeError: unhashable type: 'list'": "A square is a tuple, (x, y), rather than a list.",
    "StopIteration": "next(...) or toolz.first met an empty sequence. Use next(xs, None).",
    "PermissionError": "A submission may not use files, the network or other programs.",
}


def explain(trouble: Trouble, sources: Mapping[str, Source], limit: float, memory: int) -> Failure:
    """A failure that names the cause, with the student's own frames. Its subject is "It"."""
    kind, message = _cause(trouble, limit, memory)
    times = Counter(place for place in reversed(trouble.stack) if place[0] in sources)
    places = [place for place in times if kind != "recursion" or times[place] > 9] or list(times)
    lines = {(file, line): name for file, line, name in places}  # innermost first
    frames = [Frame(f, n, name, sources[f].quote(n)) for (f, n), name in lines.items()]
    return Failure(kind, message, frames=tuple(reversed(frames[:3])))


def _cause(trouble: Trouble, limit: float, memory: int) -> tuple[str, str]:
    match trouble.kind:
        case "time":
            growing = f" Its memory had grown to {trouble.text}." if trouble.text else ""
            return (
                "time",
                f"It did not finish within its time limit, {limit:.1f} s of CPU.{growing}",
            )
        case "sleep":
            return "sleep", "It passed the time limit while asleep or waiting, not computing."
        case "memory" | "MemoryError":
            return "memory", f"It ran out of memory: the limit is {memory} MB."
        case "RecursionError":
            return "recursion", "RecursionError: it went more than about 1,000 calls deep."
        case "exit" | "SystemExit":
            call = "os._exit" if trouble.kind == "exit" else "sys.exit"
            return "exit", f"It made Python exit, with {call}({trouble.text}). Return a result."
        case "crash":
            return "crash", f"It crashed the Python interpreter (status {trouble.text})."
        case "channel":
            return (
                "channel",
                "It wrote to the grader's result channel, so no answer can be trusted.",
            )
        case "files":
            return "files", f"It made more than {MAX_FILES} files."
        case "TooBig":
            return "too-big", "Its result is endless or far too large."
        case "undefined":
            return (
                "not-started",
                f"There is no function named `{trouble.text}`. Check its spelling.",
            )
        case "NotImplementedError":
            return "unwritten", "It reached code that is not written yet (NotImplementedError)."
    error = f"{trouble.kind}: {trouble.text}".rstrip(": .")
    advice = (f" {advice}" for start, advice in _ADVICE.items() if error.startswith(start))
    return "exception", f"It raised {error}.{''.join(advice)}"
