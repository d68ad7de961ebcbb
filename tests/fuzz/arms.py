"""Bodies whose branches store to the same few elements."""

from memory import Loop
from scope import U8, U16, U32, U64, Scope
from tree import Node, Text, code, joined


def arms_body(scope: Scope, loop: Loop) -> Node:
    at, type = loop.at, scope.pick([U8, U16, U32, U32, U64])
    fields = scope.pick([1, 1, 1, 2, 3, 4])
    source = loop.array(scope, "IN", type, f"n * {fields}")
    out = loop.array(scope, "OUT", type, f"n * {fields}")
    table = loop.array(scope, "IN", type, "19")
    if scope.chance(0.2):
        loop.parameters[f"const {type} *{source}"] = loop.parameters[f"{type} *{out}"]
    if scope.chance(0.25) and not loop.is_parallel:
        # Each arm then loads the pointer for itself.
        loop.before.append(f"struct {{ {type} *data; int skip; }} image = {{{out}, 0}};")
        loop.before.append("__auto_type volatile hidden = &image; __auto_type view = hidden;")
        out, at = "view->data", f"({at} + view->skip)"
    places = [f"{out}[{at} * {fields} + {field}]" for field in range(fields)]
    for _ in range(scope.pick([0, 0, 1, 2])):
        other = loop.array(scope, "OUT", type, "n * 2")
        places += scope.pick(
            [
                [f"{other}[{at}]"],
                [f"{other}[n - 1 - {at}]"],
                [f"{other}[{at}]", f"{other}[n + {at}]"],
            ]
        )
    loop.before.append("uint32_t total = 0;")
    if not loop.is_by_hand:
        loop.after.append("observe_integer(total);")

    def value() -> str:
        read = f"{source}[{at} * {fields} + {scope.number(0, fields - 1)}]"
        if scope.chance(0.2):
            index = scope.pick(["(uint8_t)(@ % 19)", "@ & 15", "(uint8_t)@ >> 4", "(@ & 3) * 5"])
            return f"{table}[{index.replace('@', read)}]"
        return scope.pick([read, f"{read} + 7u", str(scope.number(0, 9)), scope.pick(places), "h"])

    def stores() -> Text:
        chosen = [place for place in places if scope.chance(0.85)]
        if scope.chance(0.15):
            scope.program.random.shuffle(chosen)
        lines = [f"{place} {scope.pick(['=', '=', '=', '+='])} {value()};" for place in chosen]
        if scope.chance(0.15):
            copied = f"&{source}[{at} * {fields}], sizeof({type}) * {fields}"
            lines[:fields] = [f"__builtin_memmove(&{places[0]}, {copied});"]
        extra = scope.pick([""] * 5 + [f"total += {value()};", f"h ^= {value()};"])
        return joined([code("$", line).or_else("") for line in [*lines, extra]])

    def arm(depth: int) -> Text:
        if depth == 0 or scope.chance(0.3):
            return code(f"{{\n$\n{scope.pick([''] * 5 + ['continue;'])}\n}}", stores())
        test = scope.pick([f"({value()}) & 1", f"({value()}) & 6", f"{at} + 1 < n", "q & 1"])
        form = scope.pick(
            [
                *[f"if ({test}) $ else $"] * 4,
                f"if ({test}) $",
                f"switch (({value()}) & 3) {{ case 0: $ break; case 1: $ default: $ }}",
                f"for (uint32_t k = (h & 3) + 1; k--;) if (({value()}) >> k & 1) $ else $",
            ]
        )
        return code(f"{{\n{form}\n}}", *[arm(depth - 1) for _ in range(form.count("$"))])

    first = stores() if scope.chance(0.4) else ""
    parts = [arm(scope.number(1, 3)) for _ in range(scope.pick([1, 1, 2]))]
    return code(f"{{\nuint32_t h = {at} * 2654435761u >> 9;\n$\n$\n}}", first, joined(parts))
