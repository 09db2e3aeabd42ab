"""What the rules know about builtins and libraries. Names are as `canonical` spells them."""


def _names(text: str, module: str = "") -> frozenset[str]:
    return frozenset(module + name for name in text.split())


ALLOWED_IMPORTS = (
    "pyrsistent",
    "toolz",
    "itertools",
    "functools",
    "operator",
    "typing",
    "collections.abc",
    "dataclasses",
    "enum",
    "math",
    "__future__",
)
ALLOWED_NAMES = ("collections.namedtuple",)  # from modules of which nothing else is allowed
TOOLZ_PARTS = _names("itertoolz functoolz dicttoolz recipes curried sandbox", "toolz.")
_REEXPORTS = {
    "toolz.map": "map",
    "toolz.filter": "filter",
    "toolz.sorted": "sorted",
    "toolz.reduce": "functools.reduce",
    "toolz.partial": "functools.partial",
    "toolz.comp": "toolz.compose",
}


def canonical(dotted: str) -> str:
    """The one name of something that libraries offer under several.

    >>> canonical("toolz.curried.sorted"), canonical("pyrsistent.typing.PList")
    ('sorted', 'pyrsistent.PList')
    """
    owner, _, name = dotted.rpartition(".")
    if owner == "builtins":
        return name
    if owner.endswith(".operator") or owner == "operator":
        return "operator." + name.strip("_")
    short = "toolz" if owner in TOOLZ_PARTS else owner.replace("pyrsistent.typing", "pyrsistent")
    joined = f"{short}.{name}" if short else name
    return _REEXPORTS.get(joined, joined)


# Functions and types whose result is mutable, and the type of that result.
MAKES_MUTABLE = {
    **dict.fromkeys(
        _names("list sorted list.copy str.split str.rsplit str.splitlines dir pyrsistent.thaw")
        | _names("List MutableSequence", "typing.")
        | _names("collections.abc.MutableSequence collections.UserList"),
        "list",
    ),
    **dict.fromkeys(
        _names("dict dict.fromkeys dict.copy dataclasses.asdict collections.abc.MutableMapping")
        | _names("Dict DefaultDict OrderedDict Counter MutableMapping TypedDict", "typing.")
        | _names("defaultdict OrderedDict Counter ChainMap UserDict", "collections.")
        | _names("groupby frequencies countby reduceby merge merge_with assoc dissoc", "toolz.")
        | _names("assoc_in update_in valmap keymap itemmap valfilter keyfilter", "toolz.")
        | _names("itemfilter", "toolz."),
        "dict",
    ),
    **dict.fromkeys(
        _names("set set.union set.intersection set.difference set.copy typing.Set")
        | _names("typing.MutableSet collections.abc.MutableSet"),
        "set",
    ),
    **dict.fromkeys(_names("collections.deque typing.Deque"), "deque"),
    "bytearray": "bytearray",
    "array.array": "array",
    "types.SimpleNamespace": "namespace",
}
IMMUTABLE_TYPES = _names("tuple frozenset int float bool bytes range pyrsistent.freeze") | _names(
    "PList PVector PSet PMap PDeque PBag PRecord PClass", "pyrsistent."
)

# How the items of a result come from the arguments.
ITEMS_OF_FIRST = (
    _names("list sorted tuple frozenset iter reversed collections.deque toolz.unique")
    | _names("plist pvector pset pdeque pbag", "pyrsistent.")
    | _names("islice cycle", "itertools.")
)
ITEMS_OF_SECOND = (
    _names("filter")
    | _names("takewhile dropwhile filterfalse", "itertools.")
    | _names("take drop take_nth remove topk cons", "toolz.")
)
ITEMS_ARE_ARGUMENTS = _names("l v s b dq", "pyrsistent.") | _names("itertools.repeat")
ONE_ITEM = _names("next min max") | _names("first second last nth", "toolz.")

# The arguments that a curried function waits for, where that is not one.
ARITY = {
    **dict.fromkeys(ITEMS_OF_SECOND | _names("map functools.reduce toolz.iterate toolz.nth"), 2),
    **dict.fromkeys(_names("groupby countby merge_with valmap keymap itemmap", "toolz."), 2),
    **dict.fromkeys(_names("valfilter keyfilter itemfilter", "toolz."), 2),
    **dict.fromkeys(_names("assoc assoc_in update_in reduceby", "toolz."), 3),
}

# Methods.
IN_PLACE = _names(
    "append appendleft extend extendleft insert remove pop popleft popitem clear sort reverse "
    "rotate add discard update setdefault subtract move_to_end difference_update "
    "intersection_update symmetric_difference_update __iadd__ __imul__ __ior__ __iand__ __isub__"
)
ALWAYS_IN_PLACE = _names("__setitem__ __delitem__ __setattr__ __delattr__ evolver")
STORES_ARGUMENT = _names("cons append appendleft add set mset _replace")
STORES_ITEMS = _names("mcons extend extendleft update")
COPIES = _names("copy union intersection difference symmetric_difference")
TEXT_TO_TEXT = _names("strip lstrip rstrip lower upper replace format join")

MUTATORS = (
    _names("setattr delattr operator.setitem operator.delitem random.shuffle")
    | _names("heappush heappop heapify heapreplace heappushpop", "heapq.")
    | _names("insort insort_left insort_right", "bisect.")
)
IN_PLACE_OPERATORS = _names("iadd iconcat imul ior iand isub ixor", "operator.")

ESCAPES = _names(
    "exec eval compile open __import__ globals locals vars __builtins__ __loader__ __spec__"
)
INTERNALS = _names(
    "__dict__ __globals__ __builtins__ __code__ __closure__ __defaults__ __kwdefaults__ "
    "__subclasses__ __bases__ __base__ __mro__ __getattribute__ __loader__ __spec__ __import__ "
    "gi_frame tb_frame f_back f_globals f_locals f_builtins cell_contents"
)
PUBLIC_UNDERSCORES = _names("_replace _asdict _fields _field_defaults _make _name_ _value_")
MODULE_ALIASES = _names("bltns stdlib_re")  # what `enum` and `typing` call builtins and re

# Enough to tell what `from module import *` may have brought in.
KNOWN = (
    frozenset(MAKES_MUTABLE)
    | IMMUTABLE_TYPES
    | ITEMS_OF_FIRST
    | ITEMS_OF_SECOND
    | ITEMS_ARE_ARGUMENTS
    | ONE_ITEM
    | MUTATORS
    | IN_PLACE_OPERATORS
    | _names("pipe compose compose_left curry iterate concat identity thread_first", "toolz.")
    | _names("functools.partial functools.reduce dataclasses.dataclass dataclasses.field")
    | _names("typing.overload typing.cast pyrsistent.pmap pyrsistent.m itertools.chain")
    | _names("itertools.groupby operator.attrgetter operator.methodcaller")
)
