"""The name of each mistake that the grader knows, and what to do about it."""

from grader.model import Diagnosis

ENDLESS = "endless recursion"
ADVICE = {
    "list for a PList": "Wrap the result in plist(...).",
    "tuple or vector for a PList": "Wrap the result in plist(...).",
    "generator for a PList": "A generator can be read only once, and is not a PList. "
    "Wrap it in plist(...) before anything looks through it.",
    "results nested": "Each recursive call gives a PList of tours. Join those lists into one, "
    "rather than collect them: plist(tour for move in moves for tour in ...).",
    "square for a path": "This is one square. Return the whole result: for `first`, what f gave.",
    "off the edge": "Squares beyond the edge get through. x and y both run from 0 to dim - 1.",
    "edge left out": "Squares on the edge are refused. x and y both run from 0 to dim - 1.",
    "path ignored": "Visited squares get through. Test against the whole of the path.",
    "x and y swapped": "A square is (x, y): x[0] runs across and x[1] runs up.",
    "anticlockwise order": "The squares are right, but backwards. Go (+1, +2), (+2, +1), (+2, -1) "
    "and so on. `cons` and `mcons` add at the front, so they reverse what they are given.",
    "visited squares counted": "Onward moves are counted as if the board were empty. "
    "Pass the path when you count them.",
    "most moves first": "The order is backwards: the move with the fewest onward moves is first.",
    "not sorted": "These are the legal moves in clockwise order. Sort them by their onward moves.",
    "f called twice": "Keep the result under a name, found = f(x), then test and return that. "
    "Inside a search, calling f twice doubles the time at every step.",
    "f called past the hit": "Stop at the first result that is not None. "
    "A list comprehension calls f on everything; recursion or a generator does not.",
    "empty path treated as None": "An empty PList is false to `or` and `if`, but it is a result. "
    "Test with `is not None`.",
    "path reversed": "A path lists the newest move first, so the start square comes last.",
    "closed tours dropped": "A closed tour is a tour too. Do not test where the tour ends.",
    "rest of the path ignored": "The count is that of all tours from the start square. "
    "Count only the tours that extend the whole of the given path.",
    "finished path missed": "A path that already covers the board is its own tour. "
    "Test for a full board before you move.",
    "1x1 board missed": "The one square of the 1x1 board is a tour. Check any size shortcut.",
    "no backtracking": "The search gives up at its first dead end. "
    "Keep the moves not yet tried, and go on to the next when one fails.",
    "tour not closed": "Accept a full board only if its last square, path.first, "
    "is a knight's move from its start, path[-1].",
    "closed on the wrong square": "Every tour ends a knight's move from one fixed square. "
    "Aim for the start of the given path instead, which is path[-1].",
    "closure never recognised": "Even a closed tour is refused. Check the test for closing: "
    "the last square, path.first, must be a knight's move from the start, path[-1].",
    "plain recursion on a large board": "Each move takes a stack frame, and Python allows about "
    "1,000. Return each tail call unmade and let a trampoline make it: see the handout.",
    "worst move first": "On small boards the search tried the move with the most onward moves "
    "first. `cons` and `mcons` add at the front, so they reverse what they are given.",
    "Warnsdorff's order not used": "On small boards the search did not try the move with the "
    "fewest onward moves first. Take the moves in the order that ordered_moves gives.",
    "dead ends dropped": "A move with no onward moves is still a legal move, and it goes first. "
    "The last move of every tour is one.",
    "dead ends last": "A move with no onward moves has the fewest, so it goes first. "
    "Take care with `or` and `if`, to which 0 is false.",
    "jump forgotten": "The jump {jump} is never among your moves. Check your list of all eight.",
    "ties towards the centre": "When two moves tie, your search takes the one nearer the centre. "
    "That is allowed, but it strands the edges of a large board. Break ties the other way, or "
    "take the moves from ordered_moves, whose ties the grader can change for you.",
    "slow or unlucky search": "The search is right on small boards. Check that each step does a "
    "fixed amount of work for each square of the path, and try other ties in ordered_moves.",
    # Slips that show in the code.
    "no file": "This task belongs in a file named {file}, beside the others.",
    "missing return": "This line works out a value, and then throws it away, so the function gives "
    "None. The `return` is missing: put it in front.",
    "no return on one branch": "`{name}` can reach its end without a `return`, and then gives "
    "None.",
    "is for ==": "`is` asks whether two values are the very same object, which equal numbers and "
    "tuples need not be. Write `{right}` in place of `{wrong}`.",
    "result given for a function": "`first` needs a function, which it calls on each element. This "
    "line calls `{name}` at once instead. Write `lambda move: {name}(...)`, and use `move` in it.",
    "path taken apart": "plist({name}) is a list of that path's squares. For a list that holds the "
    "one path, write plist([{name}]).",
    "knight taken for the start": "{name}[0] is the newest square, where the knight is. The start "
    "is {name}[-1].",
    "start never offered": "The start is in the path, so it is never a legal move from here. To "
    "see whether it is one jump away, give an empty path: legal_moves(dim, plist(), ...).",
    "squares added with +": "`+` joins two tuples into a longer one. Add the coordinates one by "
    "one: (x[0] + dx, x[1] + dy).",
    "generator kept": "A generator can be read only once, and this one is kept for later calls, "
    "which find it empty. Make it a tuple: tuple(...).",
    "cache kept a result": "`{name}` is cached, so a later call gets the very result of an earlier "
    "one. Remove the cache, or return a value that cannot be used up or changed.",
    "cons on a square": "A square has no `cons`. The path comes first: path.cons(move).",
    "^ for a power": "In Python `^` is not a power. Write dim * dim, or dim ** 2.",
    "parameter ignored": "This function is given each `{name}` in turn, but never uses it, so it "
    "gives the same result for all of them.",
    "argument never used": "`{function}` never uses its parameter `{name}`, but the right answer "
    "depends on it. See what this code uses in its place.",
    "result given for a key": "`key` needs a function, which is called on each element. This line "
    "calls it at once instead. Give its name alone, or write `key=lambda move: ...`.",
    "search never goes on": "`{name}` never calls itself. After each move, it must search on from "
    "the longer path: {name}(dim, path.cons(move)).",
    "map for filter": "`map` gives the answer of the test for each square, True or False. To keep "
    "the squares that pass the test, write `filter` in its place.",
    "stack never shrinks": "The path that was just explored stays in `{name}`, so a dead end is "
    "tried again for ever. Take it off first: {name}.rest.mcons(...).",
    "PList called": "`PList` is the type, for annotations. To make one, write plist([...]).",
    "PList sorted in place": "A PList cannot be changed, so it has no `sort`. Make a sorted one: "
    "plist(sorted(xs, key=...)).",
    "no such part of a PList": "A PList has `first`, `rest`, `cons`, `mcons` and `reverse`. For "
    "its length write len(xs), and for its last element xs[-1].",
    "first called": "`first` and `rest` are not functions, so they take no brackets: xs.first.",
    "Done forgotten": "The trampoline calls whatever it is given, until that is a Done. "
    "Wrap every final answer: `return Done(path)`, and `return Done(None)` too.",
    "lambda forgotten": "`{name}` still calls itself, so the stack grows. Return the call unmade, "
    "for the trampoline to make: `return lambda: {name}(...)`.",
    "trampoline forgotten": "This is a step that has not been run. "
    "Give it to the trampoline, and return the result: `return trampoline(...)`.",
    "result of cons thrown away": "`{name}` does not change a PList: it gives a new one. "
    "Use that result, as in `longer = path.cons(move)`.",
    "start taken for the knight": "path[-1] is the square where the path began. "
    "The knight is on the newest square, path.first.",
    "path never grows": "`{name}` calls itself with the same path, so it never ends. "
    "Pass path.cons(move).",
    ENDLESS: "`{name}` keeps calling itself, though few moves are left. "
    "Check that each call is nearer the end than the last, and that the end is tested first.",
    "recursive helper": "`{name}` calls itself once for each element of a list, and a path can "
    "have thousands. Use `in`, len(...), any(...) or a generator, which need no stack.",
    "misspelt name": "There is no `{name}`, but there is `{near}`. Spell both as `{right}`.",
    "import forgotten": "`{name}` must be imported. Put this at the top of the file: "
    "`{statement}`.",
    "name out of reach": "`{name}` is given a value elsewhere in this file, but it has none here. "
    "To use it in another function, pass it as an argument. In a comprehension, the `for` that "
    "makes a name must come before any `for` that uses it.",
    "name not defined": "Nothing defines `{name}`. Check its spelling, or import it.",
    "class used in its own definition": "`{name}` does not exist yet when this annotation is read. "
    "Put the whole annotation in quotes, or begin the file with "
    "`from __future__ import annotations`.",
    "code in another file": "`{name}` is not one of the three knight files, which are all that is "
    "handed in, or an allowed library. Move the code that you need into a knight file.",
    "relative import": "Drop the dot: write `from {name} import ...`.",
    "too new for the course": "`{name}` needs Python {needs}, which is later than the course's. "
    "Do without it.",
    "mistake in a copied helper": "{file} has its own copy of `{name}`, and that copy is wrong. "
    "Fix it, or delete it and import `{name}` from {home}.",
    "first of an empty list": "The list is empty here. A given path may be empty, and a dead end "
    "has no moves. Test `if not xs` before you use xs.first or xs[0].",
    "last of a PList": "Use path.first for the newest square, and path[-1] for the start. "
    "toolz.last and path[-1:] do not work on a PList.",
    "PList used as a list": "A PList has no `+`, `append` or `extend`. "
    "Use path.cons(x), or plist(itertools.chain(xs, ys)).",
    "list for a square": "A square is a tuple, (x, y), rather than a list.",
    "not a PList": "Only a PList has .first, .rest and .cons. This is a list, a tuple or a "
    "generator, so wrap it in plist(...) where it is made.",
    "wrong arguments": "Compare this call with the `def` of the function that it calls.",
    "number taken for a square": "A square is a pair, and a path is a PList of pairs. "
    "plist(x) takes the square x apart: write plist([x]) or path.cons(x).",
    "next of nothing": "next(...) or toolz.first met an empty sequence. Use next(xs, None).",
    "None used as a result": "A search gives None when it fails. Test `is not None` first.",
    # What the answers show, whatever the cause.
    "move never tried": "From this path you give {gave}. One move later, at {move}, you find a "
    "tour. So your search never tries that move, or loses what it finds there.",
    "counts do not add up": "From this path you count {count}. One move later you count {parts}, "
    "which is {total} in all. A path's count is the sum of the counts after each legal move.",
    "gives up on an empty board": "The search is right when few squares are left, but gives None "
    "here. It must go on until it has tried every move, however large the board is.",
    "gives up on a long search": "This path has a tour, but it takes over 10,000 steps to find. "
    "None means that no tour exists, so do not stop after a set number of steps.",
    "out of time": "This call is small: searching it in full takes {steps}. Look for a loop that "
    "never ends, for moves onto visited squares, and for the same work done twice.",
    "dead end counted": "The knight has no legal move here, and squares are left, so there is no "
    "tour. Only a path of dim * dim squares counts.",
    "finished path miscounted": "A path that covers the board is exactly one tour.",
    "bad step": "Your path is right up to the marked square. At each step, ask for the moves with "
    "the whole path so far and its newest square, and `cons` the move onto that same path.",
    "given path not kept": "The given path must be the tail of the result, unchanged. "
    "Grow it with path.cons(move), and do not start again from one of its squares.",
    "stops early": "A path is a tour only when it has dim * dim squares. "
    "If the knight is stuck before that, this branch has no tour.",
    "tour listed twice": "Each legal move must be tried once, and its tours gathered once.",
    "wrong type of result": "Check what each `return` gives against the task's signature.",
    "wrong square accepted or refused": "There are three tests: 0 <= x[0] < dim, 0 <= x[1] < dim, "
    "and x not in path. Try each on this call.",
    "not the first hit": "Take xs from the front. The result is the first f(x) that is not None, "
    "and is None only if there is no such result.",
    "illegal move offered": "Make the eight jumps from x, and keep those for which is_legal holds.",
    "move offered twice": "Check that your eight jumps all differ, and that each is used once.",
    "legal move left out": "Every one of the eight jumps that is_legal accepts must be there.",
    "moves out of order": "The squares are right. Only their order is wrong, at the marked one.",
}


def named(mistake: str, **details: object) -> Diagnosis:
    """The diagnosis of that name, with `details` in its advice."""
    return Diagnosis(mistake, ADVICE[mistake].format(**details))
