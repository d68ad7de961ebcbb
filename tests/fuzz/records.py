"""Bodies that store a whole record, and compute most of its fields alike."""

import random
from collections.abc import Callable
from functools import partial

from memory import Loop
from numeric import ELEMENTS, Number, Source, arithmetic, as_number
from scope import F32, F64, Scope, Type
from tree import Node, Text, code, joined

SIZES = [2, 2, 3, 3, 3, 4, 4, 4, 5, 6, 8, 9, 12, 16]
# Gives the element that a field reads.
Reader = Callable[[int], str]


def reader(scope: Scope, loop: Loop, type: Type, fields: int) -> Reader:
    parts, reach = scope.pick([fields] * 5 + [1, fields + 1, 2 * fields]), scope.pick([0, 0, 1])
    places = scope.pick(
        [list(range(fields))] * 3
        + [[scope.number(0, 15)] * fields, [scope.number(0, 15) for _ in range(fields)]]
        + [[field ^ 1 for field in range(fields)], [field // 2 for field in range(fields)]]
    )
    places = [place % parts for place in places]
    # The array starts and ends with an element that is read.
    low, high = min(places), max(places)
    name = loop.array(scope, "IN", type, f"(n + {reach} - 1) * {parts} + {high - low + 1}")
    at = scope.pick([loop.at] * 4 + [f"(n - 1 - {loop.at})"])
    return lambda field: (
        f"{name}[({at} + {scope.number(0, reach)}) * {parts} + {places[field] - low}]"
    )


def read_number(read: Reader, type: Type, field: int) -> Number:
    return as_number(read(field), type)


def real(scope: Scope, leaves: list[Callable[[], str]], own: random.Random, depth: int) -> str:
    if depth == 0:
        return f"{own.choice(['', '', '', '-'])}{scope.pick(leaves)()}"
    a, b = real(scope, leaves, own, depth - 1), real(scope, leaves, own, scope.number(0, depth - 1))
    return f"({a} {scope.pick(['*', '*', '+', own.choice('+-')])} {b})"


def record_body(scope: Scope, loop: Loop) -> Node:
    fields, type = scope.pick(SIZES), scope.pick(ELEMENTS)
    is_real = type in (F32, F64) and scope.chance(0.6)
    out = loop.array(scope, "OUT", type, f"n * {fields}")
    types = [type if is_real else scope.pick([type, *ELEMENTS[:8]]) for _ in range(2)]
    readers = [(reader(scope, loop, each, fields), each) for each in types]
    readers.append((lambda field: f"{out}[{loop.at} * {fields} + {field}]", type))
    shared, stream = scope.name("shared"), scope.program.random
    loop.first.append(code(f"int {shared} = $ & 255;", as_number(readers[0][0](0), types[0]).text))
    depth, own = scope.number(0, 3), random.Random(stream.random())
    odd_field = scope.number(0, 3 * fields)

    def value(field: int) -> Text:
        constant = own.choice([3, 77, 200])
        if is_real:
            leaves = [partial(read, field) for read, _ in readers]
            return real(scope, [*leaves, lambda: f"({type}){constant}"], own, depth)
        sources: list[Source] = [partial(read_number, *each, field) for each in readers * 2]
        sources += [lambda: Number(shared, 0, 255), lambda: Number(f"(q + {constant})", 0, 270)]
        return arithmetic(scope, sources, depth).text

    # Each field draws the same numbers, and so gets the same expression.
    state, values = stream.getstate(), []
    for field in range(fields):
        if field != odd_field:
            stream.setstate(state)
        values.append(value(field))
    order = stream.sample(range(fields), fields) if scope.chance(0.3) else range(fields)
    stores = joined(
        code(f"{out}[{loop.at} * {fields} + {field}] = $;", values[field]) for field in order
    )
    if scope.chance(0.25):
        test = scope.pick([f"{shared} & 1", f"ls_coherent({shared} > 3)"])
        stores = code(f"if ({test}) {{\n$\n}}", stores).or_else(stores)
    return code("{\n$\n$\n}", joined(loop.first), stores)
