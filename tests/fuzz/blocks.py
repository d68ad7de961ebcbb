"""Bodies that take the index apart at a bit, or by a length, that is known only at run time."""

from memory import Loop
from scope import U8, U16, U32, U64, Scope
from tree import Node, Text, code, joined


def block_body(scope: Scope, loop: Loop) -> Node:
    at, type = loop.at, scope.pick([U32, U32, U32, U8, U16, U64])
    is_any_length = scope.chance(0.3)
    span = "(q + 1)" if is_any_length else f"(1 << (q + {scope.number(0, 6)}) % 7)"
    loop.before.append(f"int span = {span}, level = __builtin_ctz(span);")
    place, start = scope.pick(
        [(f"{at} % span", f"{at} / span * span"), (f"{at} % span", f"({at} - j)")]
        if is_any_length
        else [
            (f"{at} & (span - 1)", f"({at} - j)"),
            (f"{at} & ~-span", f"({at} & -span)"),
            (f"{at} & ((1 << level) - 1)", f"({at} >> level << level)"),
        ]
    )
    # These masks need not be what they look like.
    odd = scope.pick(["span", "(span - 1)", "q", "(q - 1)", "~q", "(2 * span)"])
    places = [
        "j",
        "j * 3",
        "j * (q & 3)",
        "low",
        f"{at} >> level",
        f"({at} + q) / span",
        f"({at} + {scope.number(0, 9)}) & {odd}",
        f"(2 * {at}) & {odd}",
        f"(n - 1 - {at}) & {odd}",
        f"{at} ^ span",
        f"{at} | q",
    ]
    length = "4 * n + 512"
    source = loop.array(scope, "IN", type, length)

    def value() -> str:
        reads = [f"{source}[{scope.pick(places)}]" for _ in range(scope.number(1, 2))]
        return f"({' ^ '.join(reads)} ^ (uint32_t)({scope.pick(places)}))"

    def statement() -> str:
        out, place = loop.array(scope, "OUT", type, length), scope.pick(places)
        forms = [
            f"{out}[{at}] = {value()};",
            f"{out}[low] = {value()}, {out}[low + span] = {value()};",
            f"{out}[2 * low] = {value()}, {out}[2 * low + 1] = {value()};",
            f"{out}[{place}] += {value()};",
        ]
        ordered = [
            f"{{ {type} a = {out}[low], b = {out}[low + span] + {value()};"
            f" {out}[low] = a + b; {out}[low + span] = a - b; }}",
            f"if (({out}[low] > {out}[low + span]) == !({at} & {odd}))"
            f" {{ {type} a = {out}[low]; {out}[low] = {out}[low + span]; {out}[low + span] = a; }}",
            f"{out}[{place}] = {out}[{place}] * 3u + {value()};",
            f"{out}[{place}] = {value()};",
        ]
        text = scope.pick(forms if loop.is_parallel else forms + ordered * 2)
        guard = scope.pick([""] * 4 + [f"if ({value()} & 1) ", f"if ({at} + 9 < n) "])
        return guard + text

    index = scope.pick(["int", "int", "uint32_t", "int64_t"])
    statements: list[Text] = [
        code("$", statement()).or_else("") for _ in range(scope.pick([1, 1, 2]))
    ]
    return code(f"{{\n{index} j = {place}, low = 2 * {start} + j;\n$\n}}", joined(statements))
