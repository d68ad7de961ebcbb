"""The shape of a loop, and the arrays that it reads or whose elements its iterations own.

Each array has exactly the length that its accesses need, and a guard page at one end.
"""

from dataclasses import dataclass, field, replace

from expressions import below, value
from scope import F32, F64, I8, I32, I64, SCALARS, U8, U16, U32, U64, Place, Scope, Type, variable
from tree import Node, Text, code
from variables import Member, Struct

# As in harness.h.
RECORD = Struct(
    "struct record",
    [
        *(Member("d", F64), Member("x", F32), Member("k", I32), Member("pair", U8, length=2)),
        *(Member("c", I8), Member("b", U8), Member("s", U16), Member("t", U16)),
        *(Member("low", U32, width=5), Member("middle", I32, width=11)),
        *(Member("high", U32, width=16), Member("last", U32)),
    ],
)


@dataclass
class Loop:
    """A foreach of `n` iterations, numbered from 0 by the expression `at`."""

    head: str
    at: str
    indices: list[Place]
    is_2d: bool
    is_parallel: bool
    # The row and the column, from 0.
    corner: tuple[str, str]
    # It is no foreach, but deals the iterations out to the lanes by hand.
    is_by_hand: bool = False
    # Running it again overflows no array.
    can_repeat: bool = True
    # The function's parameters, each with its argument.
    parameters: dict[str, Text] = field(default_factory=dict)
    before: list[Text] = field(default_factory=list)
    # What each iteration starts with.
    first: list[Text] = field(default_factory=list)
    after: list[Text] = field(default_factory=list)

    @property
    def extent(self) -> tuple[str, str]:
        return ("height", "width") if self.is_2d else ("1", "n")

    def array(self, scope: Scope, kind: str, type: Type | str, length: Text) -> str:
        """Adds a parameter that points to an array made by the harness's macro `kind`."""
        name = scope.name(kind.lower())
        declared = f"{'' if kind in ('OUT', 'COUNTS') else 'const '}{type} *{name}"
        self.parameters[declared] = code(f"{kind}({scope.program.names}, {type}, $)", length)
        return name


def axis(scope: Scope, name: str, count: str) -> tuple[str, str, Place]:
    """The macro's three arguments, the number of the iteration, and the index."""
    type = scope.pick([I32, I32, I32, U32, I64, U64])
    highest = f"{type.name[:-2].upper()}_MAX"
    start = scope.pick(
        ["0"] * 5 + ["3", "q", f"{highest} - {count}", "-q" if type.is_signed else "1"]
    )
    low = f"({type})({start})"
    position = name if start == "0" else f"({name} - {low})"
    return f"{name}, {low}, {low} + {count}", position, variable(name, type, is_writable=False)


def new_loop(scope: Scope, chance_of_2d: float) -> Loop:
    if scope.chance(0.08):
        head = scope.pick(
            [
                "for (int i = ls_lane(); i < n; i += ls_gang_size())",
                "for (int first = 0, i; i = first + ls_lane(), first < n; first += ls_gang_size())"
                " if (i < n)",
            ]
        )
        # Its value is i. But an array that lanes index by i itself would be the whole gang's.
        index = variable("(i ^ i >> 30)", I32, is_writable=False)
        return Loop(head, "i", [index], False, False, ("0", "i"), is_by_hand=True)
    is_parallel = scope.chance(0.1)
    macro = "parallel_foreach" if is_parallel else "foreach"
    if not scope.chance(chance_of_2d):
        bounds, at, index = axis(scope, "i", "n")
        return Loop(f"{macro} ({bounds})", at, [index], False, is_parallel, ("0", at))
    rows, y, row = axis(scope, "y", "height")
    columns, x, column = axis(scope, "x", "width")
    at = scope.pick([f"({y} * width + {x})"] * 3 + [f"({x} * height + {y})"])
    return Loop(f"{macro}_2d ({rows}, {columns})", at, [row, column], True, is_parallel, (y, x))


def owned_layout(scope: Scope, loop: Loop, may_be_irregular: bool) -> tuple[str, str, int]:
    """An index that no two iterations share, with $ for a part; the length; the number of parts."""
    at, parts = loop.at, scope.pick([2, 2, 3, 3, 4, 5, 8])
    if may_be_irregular and scope.chance(0.05):
        return f"({at} + q) % n + $", "n", 1
    if may_be_irregular and scope.chance(0.07):
        return f"{loop.array(scope, 'SHUFFLED', I32, 'n')}[{at}] + $", "n", 1
    return scope.pick(
        [
            *[(f"{at} + $", "n", 1)] * 5,
            (f"n - 1 - {at} + $", "n", 1),
            (f"{at} + q + $", "n + q", 1),
            (f"{at} * {parts} + $", f"n * {parts}", parts),
            (f"{at} * {parts} + $", f"n * {parts}", parts),
            (f"{at} * {parts} + $", f"n * {parts} - {parts - 1}", 1),
            (f"(n - 1 - {at}) * {parts} + $", f"n * {parts}", parts),
            (f"$ * n + {at}", f"n * {parts}", parts),
            (f"{at} * (q + 2) + $", "n * (q + 2)", 2),
        ]
    )


def owned(scope: Scope, loop: Loop, kind: str, type: Type | None = None) -> list[Place]:
    """Elements of which each belongs to one iteration."""
    # Threads may update only what is plainly linear, unless the order does not matter.
    is_free = kind == "IN" or not loop.is_parallel
    index, length, parts = owned_layout(scope, loop, is_free)
    is_record = not type and scope.chance(0.12)
    type = type or scope.pick(SCALARS)
    element = RECORD.name if is_record else type
    names = [loop.array(scope, kind, element, length)]
    if kind == "OUT" and scope.chance(0.15):
        names.append(scope.name("same"))
        loop.parameters[f"{element} *{names[1]}"] = loop.parameters[f"{element} *{names[0]}"]

    def spell(scope: Scope) -> Node:
        is_computed = is_free and parts > 1 and scope.chance(0.4)
        part = below(scope, parts) if is_computed else str(scope.number(0, parts - 1))
        return code(f"{scope.pick(names)}[{index}]", part)

    places = [Place(type, spell)]
    if is_record:
        members = [member for member in RECORD.members if is_free or not member.length]
        places = [member.place(spell) for member in scope.program.random.sample(members, 3)]
    if not is_free:
        places = [replace(place, is_addressable=False) for place in places]
    return [replace(place, is_writable=kind == "OUT") for place in places]


def shared_input(scope: Scope, loop: Loop) -> Place:
    """Elements that several iterations read, some only where a condition makes it safe."""
    at, type = loop.at, scope.pick(SCALARS)
    form, length = scope.pick(
        [
            (f"@[{at} + ($ & 1)]", "n + 1"),
            (f"@[{at} > 0 ? {at} - 1 : 0]", "n"),
            (f"@[{at} + 2 < n ? {at} + 2 : n - 1]", "n"),
            (f"({at} >= 3 ? @[{at} - 3] : 0)", "n - 3"),
            (f"({at} < n / 2 ? @[{at}] : 1)", "n / 2"),
            (f"({at} >= n ? @[0] : 1)", "0"),
            (f"@[{at} / 2]", "(n + 1) / 2"),
            (f"@[{at} >> 2]", "(n + 3) / 4"),
            (f"@[{at} & 7]", "8"),
            (f"@[{at} % 3]", "3"),
            (f"@[(uint8_t)({at} + 250)]", "256"),
            (f"(@ + 128)[(int8_t)({at} + 121)]", "256"),
            (f"@[(uint32_t){at} - 5u + (uint32_t)q + 5u]", "n + q"),
            (f"@[((uint32_t){at} - 5u) % 9]", "9"),
            (f"@[{at} * q]", "(n - 1) * q + 1"),
            ("@[n - 1]", "n"),
            ("@[$ % n]", "n"),
            ("@[$ % n]", "n"),
            ("@[(uint64_t)$ & 63]", "64"),
            ("@[$ >> 29]", "8"),
            ("@[($ & 3) * 3 + 1]", "11"),
            ("@[(uint8_t)($ % 19)]", "19"),
            ("(@ + 128)[(int8_t)$]", "256"),
            (f"@[{at} + 1 - ($ & 1 ? 1 : -1)]", "n + 2"),
            (f"@[$ & 2 ? {at} : {at} + q]", "n + q"),
        ]
    )
    form = form.replace("@", loop.array(scope, "IN", type, length))

    def spell(scope: Scope) -> Text:
        return code(form, value(scope, U32)) if "$" in form else form

    return Place(type, spell, is_writable=False, is_steady=at not in form and scope.chance(0.5))
