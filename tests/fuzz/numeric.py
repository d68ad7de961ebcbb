"""Bodies like those of image and matrix code, which take the fast paths.

Their arithmetic has no casts. Each value comes with its range, which rules out overflow.
"""

from collections.abc import Callable
from dataclasses import dataclass

from expressions import converted
from memory import RECORD, Loop
from scope import F32, F64, I8, I16, I32, I64, U8, U16, U32, U64, Scope, Type
from tree import Node, Text, code, joined

LIMIT = 2**31 - 1
ELEMENTS = [U8, U8, U8, I8, I16, U16, I32, I32, F32, F32, F32, F64, I64]


@dataclass(frozen=True)
class Number:
    """An int from `low` to `high`."""

    text: Text
    low: int
    high: int


Source = Callable[[], Number]


def as_number(text: Text, type: Type) -> Number:
    if type.bits >= 32:
        return Number(code("($ % 1000)", converted(text, type, I32)), -999, 999)
    low = -(1 << type.bits - 1) if type.is_signed else 0
    return Number(text, low, low + (1 << type.bits) - 1)


def combined(scope: Scope, a: Number, b: Number) -> Number:
    operator = scope.pick("+++--**")
    corners = [
        x + y if operator == "+" else x - y if operator == "-" else x * y
        for x in (a.low, a.high)
        for y in (b.low, b.high)
    ]
    if max(map(abs, corners)) > LIMIT:
        return a
    return Number(code(f"($ {operator} $)", a.text, b.text), min(corners), max(corners))


def reduced(scope: Scope, a: Number, b: Number) -> Number:
    shift, divisor = scope.number(1, 9), scope.pick([2, 3, 9, 10, 255, 256, 1000])
    low, high, x, y = min(a.low, b.low), max(a.high, b.high), a.text, b.text
    return scope.pick(
        [
            Number(code(f"($ >> {shift})", x), a.low >> shift, a.high >> shift),
            Number(code(f"($ / {divisor})", x), a.low // divisor, a.high // divisor + 1),
            Number(code(f"($ % {divisor})", x), -divisor, divisor),
            Number(code("__builtin_abs($)", x), 0, max(-a.low, a.high)),
            Number(code("($ < 0 ? 0 : $ > 255 ? 255 : $)", x, x, x), 0, 255),
            Number(code(f"($ {scope.pick('<>')} $ ? $ : $)", x, y, x, y), low, high),
            Number(code("($ > $)", x, y), 0, 1),
            Number(code("($ / (($ & 255) + 1))", x, y), min(a.low, 0), max(a.high, 0)),
            Number(code("(int)((unsigned)$ >> 8 & 1023)", x), 0, 1023),
            looked_up(scope, a),
        ]
    )


def looked_up(scope: Scope, a: Number) -> Number:
    type, size = scope.pick([U8, I8, I16, I32]), scope.pick([4, 8, 12, 16, 32, 40, 64, 256])
    low, high = scope.pick([(0, 100), (-100, 100) if type.is_signed else (0, 255), (0, 127)])
    entries = ", ".join(str(scope.number(low, high)) for _ in range(size))
    form = scope.pick(["t[(unsigned)$ % SIZE]", "(t + 1)[(unsigned)$ % (SIZE / 2) * 2]"])
    table = f"({{ static const {type} t[] = {{{entries}}}; {form.replace('SIZE', str(size))}; }})"
    return Number(code("({ int key = $; $; })", a.text, table.replace("$", "key")), low, high)


def arithmetic(scope: Scope, sources: list[Source], depth: int) -> Number:
    if depth == 0:
        constant = scope.pick([1, 2, 3, 77, 128, 255, 256])
        return (
            scope.pick(sources)()
            if scope.chance(0.75)
            else Number(str(constant), constant, constant)
        )
    a, b = (
        arithmetic(scope, sources, depth - 1),
        arithmetic(scope, sources, scope.number(0, depth - 1)),
    )
    made = (combined if scope.chance(0.6) else reduced)(scope, a, b)
    return Number(code("$", made.text).or_else(str(made.low)), made.low, made.high)


def window(scope: Scope, loop: Loop) -> Source:
    type, (y, x), (height, width) = scope.pick(ELEMENTS), loop.corner, loop.extent
    if scope.chance(0.5):
        name = loop.array(scope, "IN", type, f"({height} + 2) * ({width} + 2)")
        form = f"{name}[({y} + #) * ({width} + 2) + {x} + @]"
    else:
        name = loop.array(scope, "IN", type, "n")
        form = f"{name}[CLAMPED({y} + # - 1, {height}) * {width} + CLAMPED({x} + @ - 1, {width})]"
    return lambda: as_number(
        form.replace("#", str(scope.number(0, 2))).replace("@", str(scope.number(0, 2))), type
    )


def channels(scope: Scope, loop: Loop) -> Source:
    type, parts = scope.pick(ELEMENTS), scope.pick([1, 1, 2, 3, 3, 4, 4, 6, 8])
    used = scope.number(max(parts - 1, 1), parts)
    name = loop.array(scope, "IN", type, f"n * {parts} - {parts - used}")
    at = scope.pick([loop.at, loop.at, f"(n - 1 - {loop.at})"])
    return lambda: as_number(f"{name}[{at} * {parts} + {scope.number(0, used - 1)}]", type)


def resampled(scope: Scope, loop: Loop) -> Source:
    type, x = scope.pick([I32, F32, F32, U8]), f"(int){loop.corner[1]}"
    last = f"({loop.extent[1]} - 1)"
    form = scope.pick(["(int)(@ * 0.37f)", "(int)(@ * (q / 30.0f))", "@ * 2 / 3", "@ / (q + 1)"])
    name = loop.array(scope, "IN", type, f"{form.replace('@', last)} + 2")
    position = scope.pick([x, x, f"({last} - {x})"])
    return lambda: as_number(f"{name}[{form.replace('@', position)} + {scope.number(0, 1)}]", type)


def dot_product(scope: Scope, loop: Loop) -> Source:
    type, (y, x), (height, width) = scope.pick([F32, F32, F64, U32]), loop.corner, loop.extent
    a, b = (
        loop.array(scope, "IN", type, f"{height} * q"),
        loop.array(scope, "IN", type, f"q * {width}"),
    )
    total, column = scope.name("dot"), scope.pick([f"k * {width} + {x}"] * 3 + [f"{x} * q + k"])
    guard = scope.pick(["", "", "", f"if ({a}[{y} * q + k] > 0) ", f"if (k < {x}) "])
    loop.first.append(
        f"{type} {total} = 0;\n"
        f"for (int k = 0; k < q; k++) {guard}{total} += {a}[{y} * q + k] * {b}[{column}];"
    )
    return lambda: as_number(total, type)


def search(scope: Scope, loop: Loop) -> Source:
    type, low = scope.pick([I32, F32, U8, I64]), scope.name("low")
    keys, wanted = loop.array(scope, "IN", type, "q"), loop.array(scope, "IN", type, "n")
    is_before = f"{keys}[middle] < {wanted}[{loop.at}]"
    bisection = f"""for (int high = q; {low} < high;) {{
        int middle = ({low} + high) / 2;
        if ({is_before}) {low} = middle + 1; else high = middle;
    }}"""
    walk = f"for (int middle = 0; middle < q && {is_before}; middle++) {low} = middle + 1;"
    loop.first.append(f"int {low} = 0;\n{scope.pick([bisection, bisection, walk])}")
    return lambda: Number(low, 0, 70)


def own_row(scope: Scope, loop: Loop) -> Source:
    """Each iteration reads along a row, which ends where the array does."""
    type, total, step = scope.pick(ELEMENTS), scope.name("row"), scope.pick([1, 1, 1, 2, 3])
    length = scope.pick(["q", "q", "16", "37"])
    name = loop.array(scope, "IN", type, f"n * {length}")
    start = f"(int){loop.at} * {length}"
    end, first = f"{start} + {length}", scope.pick([start, f"{start} + (int)({loop.at} * 7 % 23)"])
    head = scope.pick(
        [f"int k = {first}; k < {end}; k += {step}", f"long k = {end} - 1; k >= {first}; k--"]
    )
    element = as_number(f"{name}[k]", type).text
    loop.first.append(
        code(f"unsigned {total} = 0;\nfor ({head}) {total} = {total} * 3 + $;", element)
    )
    return lambda: as_number(total, U32)


def gathered_fields(scope: Scope, loop: Loop) -> Source:
    order = loop.array(scope, "SHUFFLED", I32, "n")
    place = scope.pick([f"{order}[{loop.at}]", loop.at])
    if scope.chance(0.5):
        name = loop.array(scope, "IN", RECORD.name, "n")
        fields = {"d": F64, "x": F32, "k": I32, "pair[1]": U8, "c": I8, "b": U8, "s": U16, "t": U16}
        forms = [(f"{name}[{place}].{field}", type) for field, type in fields.items()]
    else:
        type, parts = scope.pick(ELEMENTS), scope.pick([2, 3, 4, 5, 9, 16, 20])
        name = loop.array(scope, "IN", type, f"n * {parts}")
        forms = [(f"{name}[{place} * {parts} + {part}]", type) for part in range(parts)]
    return lambda: as_number(*scope.pick(forms))


def record_loops(scope: Scope, loop: Loop) -> Source:
    """Loops of constant length over a record's fields, whose results go to a local array."""
    side, sums = scope.pick([2, 3, 4, 5]), scope.name("sums")
    name = loop.array(scope, "IN", U32, f"n * {side * side}")
    record = f"({name} + {loop.at} * {side * side})"
    loop.first.append(
        f"""uint32_t {sums}[{side}][{side}];
        for (int row = 0; row < {side}; row++)
            for (int column = 0; column < {side}; column++) {{
                {sums}[row][column] = 0;
                for (int k = 0; k < {side}; k++)
                    {sums}[row][column] +=
                        {record}[row * {side} + k] * {record}[k * {side} + column];
            }}"""
    )
    return lambda: as_number(
        f"(uint16_t){sums}[{scope.number(0, side - 1)}][{scope.number(0, side - 1)}]", U16
    )


def flat_index(scope: Scope, loop: Loop) -> Source:
    type, index = scope.pick(ELEMENTS), scope.pick([I32, I32, U32, U64])
    name, y, x = loop.array(scope, "IN", type, "n + width + 1"), scope.name("y"), scope.name("x")
    at = f"({index}){loop.at}"
    loop.first.append(f"{index} {y} = {at} / width, {x} = {at} % width;")
    forms = [f"{y} * width + {x}", f"({y} + 1) * width + {x} + 1", f"{x} + width * {y}", x, y]
    return lambda: as_number(f"{name}[{scope.pick(forms)}]", type)


def setting(scope: Scope, loop: Loop) -> Source:
    """A threshold or a gain, which all iterations share."""
    limit, name = scope.pick([3, 200, 300, 40000, 70000]), scope.name("setting")
    loop.first.append(f"int {name} = (int)(wide % {limit});")
    return lambda: Number(name, -limit, limit)


def cycle(scope: Scope, loop: Loop) -> Source:
    type, length = scope.pick(ELEMENTS), scope.pick([2, 3, 4, 4, 5, 8, 16])
    name = loop.array(scope, "IN", type, str(2 * length - 1))
    index = f"({scope.pick([I32, I32, U32, I64])}){loop.at} + {scope.pick(['0', 'q', '-9'])}"
    form = scope.pick([f"({index}) % {length}", f"({index}) & {length - 1}"])
    return lambda: as_number(f"({name} + {length - 1})[{form}]", type)


def random_walk(scope: Scope, loop: Loop) -> Source:
    state, steps, seeds = (
        scope.name("state"),
        scope.name("steps"),
        loop.array(scope, "IN", U32, "n"),
    )
    advance = f"{state} = {state} * 1664525 + 1013904223"
    goes_on = f"{state} >> 24 > {scope.pick([3, 20, 128])}"
    work = scope.pick(
        [f"{steps}++", f"{steps} += {state} >> 30", f"{steps} += {seeds}[{state} % n] & 3"]
    )
    walk = scope.pick(
        [
            f"do {{ {advance}; {work}; }} while ({goes_on});",
            f"for (int k = 0; k < q; k++) {{ {advance}; if (!({goes_on})) break; {work}; }}",
            f"while ({advance}, {goes_on}) {{ "
            f"if ({state} % 97 == 0) {{ {steps} ^= 5; break; }} {work}; }}",
        ]
    )
    around = scope.pick(["", "", f"if ({state} & 256)", "for (int s = 0; s < q % 5; s++)"])
    loop.first.append(
        f"uint32_t {state} = {seeds}[{loop.at}], {steps} = 0;\n{around} {{ {walk} {steps} += 2; }}"
    )
    return lambda: as_number(scope.pick([steps, steps, state]), U32)


def numeric_body(scope: Scope, loop: Loop) -> Node:
    makers = {channels: 5, window: 4, resampled: 2, dot_product: 2, search: 1}
    makers |= {own_row: 2, gathered_fields: 3, record_loops: 1, flat_index: 1, random_walk: 2}
    makers |= {cycle: 1}
    sources = [scope.pick_maker(makers)(scope, loop) for _ in range(scope.number(1, 2))]
    if scope.chance(0.3):
        sources.append(setting(scope, loop))
    type, parts = scope.pick(ELEMENTS), scope.pick([1, 1, 1, 1, 2, 3, 4])
    name = loop.array(scope, "OUT", type, f"n * {parts}")
    written = scope.program.random.sample(range(parts), scope.number(max(parts - 1, 1), parts))

    def result(depth: int) -> Text:
        return arithmetic(scope, sources, depth).text

    at = scope.pick([loop.at, loop.at, loop.at, f"(n - 1 - {loop.at})"])
    forms = [f"{name}[{at} * {parts} + {part}] = $;" for part in written]
    if scope.chance(0.15) and not loop.is_parallel and not loop.is_by_hand:
        loop.before.append("int count = 0;")
        loop.after.append("observe_integer(count);")
        forms, loop.can_repeat = [f"{name}[count++] = $;"], False
    elif scope.chance(0.15) and not loop.is_by_hand:
        loop.before.append(f"{scope.pick([U32, U64, I64])} total = 0;")
        loop.after.append("observe_integer(total);")
        forms = scope.pick([["total += $;"], ["total -= $;"], ["if ($ > 9 || q > 40) total++;"]])
    stores = joined(
        code(form, result(scope.number(1, 4 - len(forms) // 2))).or_else("") for form in forms
    )
    if scope.chance(0.3) or loop.before:
        test = code(scope.pick(["$ > $", "ls_coherent($ > $)"]), result(1), result(0))
        stores = code("if ($) {\n$\n}", test, stores).or_else(stores)
    return code("{\n$\n$\n}", joined(loop.first), stores)
