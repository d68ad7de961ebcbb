"""What iterations may share: outer locals, and memory that they update.

Each maker adds to the loop what it needs, and returns the maker of its statements. What those
write is never a place, so no other statement reads it.
"""

from expressions import below, condition, small, value
from memory import Loop, owned
from scope import BOOL, F32, F64, I32, I64, INTEGERS, SCALARS, U32, U64, Maker, Scope, Type
from tree import Node, Text, code, joined
from variables import Member

NUMBERS = [*INTEGERS, F32, F32, F64]
MOST_APPENDS = 24


def outer_local(scope: Scope, loop: Loop, type: Type, initial: Text | None = None) -> str:
    name = scope.name("r")
    loop.before.append(code(f"{type} {name} = $;", initial or value(scope.shallower(), type)))
    loop.after.append(observed(name, type))
    return name


def observed(text: str, type: Type) -> Node:
    return code(f"observe_{'float' if type.is_float else 'integer'}({text});").or_else("")


def once(maker: Maker) -> Maker:
    """Gives one statement at most."""
    made: list[Node] = []

    def make(scope: Scope) -> Node | None:
        node = None if made else maker(scope)
        made.extend([node] if node else [])
        return node

    return make


def outside_inner_loops(maker: Maker) -> Maker:
    return lambda scope: maker(scope) if scope.trips == 1 else None


def term(scope: Scope, type: Type) -> Node:
    """Something to add: sums of it neither overflow nor round."""
    if type.is_float or (type.is_signed and type.bits >= 32):
        return code(f"({type})($ % 8)", small(scope))
    return value(scope, type)


def varied(operand: Text, type: Type) -> Node:
    """Never a constant. A comparison with its type's limit would be folded beyond recognition."""
    return code(f"({type})($ {'+' if type.is_float else '^'} (int)(h & 1))", operand)


def update(scope: Scope, type: Type, operator: str, target: Text) -> Node:
    """Combines a value into the target, in one of the ways that people write it."""
    operand = term(scope, type) if operator == "+" else value(scope, type)
    forms = [f"@ {operator}= #;", f"@ = @ {operator} #;", f"@ = # {operator} @;"]
    if operator == "+":
        forms += ["@ -= #;", "@ = @ - #;", "@++;", "--@;", "@ = @ + # + 1;"]
    elif operator == "*":
        operand = code("($ | 1u)", operand) if type in (U32, U64) else code("($ ? -1 : 1)", operand)
    elif operator in ("&&", "||"):
        forms = [f"@ = @ {operator} #;", f"@ = # {operator} @;"]
        common = code("($ | $)", condition(scope), condition(scope))
        operand = common if operator == "&&" else code("!$", common)
    elif operator in ("fmin", "fmax"):
        forms = [f"@ = {operator}{'f' * (type == F32)}{pair};" for pair in ("(@, #)", "(#, @)")]
    elif operator in "<>":
        operand = varied(operand, type)
        other = "<" if operator == ">" else ">"
        forms = [f"if (# {operator} @) @ = #;", f"if (@ {other} #) @ = #;"]
        forms += [f"@ = # {operator} @ ? # : @;", f"if (# {operator}= @) @ = #;"]
        if not type.is_float:
            forms += [f"@ = @ {operator} # ? @ : #;"]
    form = scope.pick(forms)
    holes: list[Text] = [target if mark == "@" else "e" for mark in form if mark in "@#"]
    text = code(form.replace("@", "$").replace("#", "$"), *holes)
    # A candidate that is computed twice may make the loop run in C's order, without lanes.
    if scope.chance(0.5) or scope.program.observes_lanes:
        return code(f"{{ {type} e = $; $ }}", operand, text)
    text.parts = [operand if part == "e" else part for part in text.parts]
    return code("{ $ }", text)


def commuting_operator(scope: Scope, type: Type) -> str:
    return scope.pick([*"+++*<>", "fmin", "fmax"] if type.is_float else "++++*&|^<>")


def reduction(scope: Scope, loop: Loop) -> Maker:
    type = scope.pick(NUMBERS)
    operator = commuting_operator(scope, type)
    initial: Text = term(scope, type) if operator in "+*" else value(scope, type)
    if scope.chance(0.1):
        type, operator = scope.pick([BOOL, I32]), scope.pick(["&&", "||"])
        initial = scope.pick(["5", "1"] if operator == "&&" else ["0", "0", "2"])
    name = outer_local(scope, loop, type, initial)
    return lambda scope: update(scope, type, operator, name)


def arg_extreme(scope: Scope, loop: Loop) -> Maker:
    type, operator = scope.pick(NUMBERS), scope.pick(["<", ">", "<=", ">="])
    best, where = outer_local(scope, loop, type), outer_local(scope, loop, I64, "-1")
    others = [outer_local(scope, loop, scope.pick(SCALARS)) for _ in range(scope.number(0, 1))]

    def make(scope: Scope) -> Node:
        stores = [code(f"{best} = e;"), code(f"{where} = {loop.at};").or_else("")]
        stores += [code(f"{name} = h;").or_else("") for name in others]
        scope.program.random.shuffle(stores)
        key = term(scope, type) if scope.chance(0.5) else value(scope, type)
        test = f"e {operator} {best}"
        test = scope.pick([test, test, test, f"{test} && valid", f"valid && {test}"])
        form = f"{{ {type} e = $; _Bool valid = $; if ({test}) {{ $ }} }}"
        return code(form, varied(key, type), condition(scope), joined(stores, " "))

    return once(make)


def last_value(scope: Scope, loop: Loop) -> Maker:
    type = scope.pick(SCALARS)
    name = outer_local(scope, loop, type)
    return lambda scope: code(f"{name} = $;", value(scope.steady(scope.chance(0.3)), type))


def temporary(scope: Scope, loop: Loop) -> Maker:
    """Declared outside, but each iteration writes it first."""
    name, type, length = scope.name("t"), scope.pick(INTEGERS), scope.pick([0, 0, 2, 5])
    member = Member("m", type, length)
    place = member.place(lambda _: name)
    if scope.chance(0.6):
        loop.before.append(f"{type} {name}{f'[{length}] = {{0}}' if length else ' = 0'};")
        stem = name
    else:
        loop.before.append(f"struct {{ {member} }} {name} = {{0}};")
        stem = f"{name}.m"
    elements = [f"{stem}[{n}]" for n in range(length)] or [stem]
    if length and scope.chance(0.5):
        loop.first.append(f"for (int k = 0; k < {length}; k++) {stem}[k] = h + k;")
    else:
        loop.first += [f"{element} = h + {n};" for n, element in enumerate(elements)]
    if scope.chance(0.5):
        loop.after += [observed(element, type) for element in elements]

    def spell(scope: Scope) -> Text:
        return code(f"{stem}[$]", below(scope, length)) if length else stem

    def make(scope: Scope) -> Node:
        return code("{ h += $; $ ^= $; }", spell(scope), spell(scope), value(scope, place.type))

    return make


def running_sum(scope: Scope, loop: Loop) -> Maker:
    type = scope.pick(INTEGERS)
    name, seen = outer_local(scope, loop, type, "q"), owned(scope, loop, "OUT", type)[0]

    def make(scope: Scope) -> Node:
        steps = [code(f"$ = {name};", seen.spell(scope)), update(scope, type, "+", name)]
        scope.program.random.shuffle(steps)
        return code("{ $ }", joined(steps, " "))

    return make


def compaction(scope: Scope, loop: Loop) -> Maker:
    type, counter = scope.pick(SCALARS), scope.pick([I32, I32, U32, I64, U64])
    kept, count = loop.array(scope, "OUT", type, f"n * {MOST_APPENDS}"), scope.name("count")
    if scope.chance(0.4):
        loop.before.append(f"{type} *{count} = {kept};")
        loop.after.append(observed(f"{count} - {kept}", I64))
        forms = [f"*{count}++ = $;", f"{{ {count}[1] = $; {count} += 2; }}"]
    else:
        loop.before.append(f"{counter} {count} = 0;")
        loop.after.append(observed(count, counter))
        forms = [f"{kept}[{count}++] = $;", f"{{ {count} += 2; {kept}[{count} - 1] = $; }}"]
    room, loop.can_repeat = MOST_APPENDS, False

    def make(scope: Scope) -> Node | None:
        nonlocal room
        if room < 2 * scope.trips:
            return None
        room -= 2 * scope.trips
        return code(scope.pick([forms[0], *forms]), value(scope, type))

    return make


def sum_in_lanes(scope: Scope, loop: Loop) -> Maker:
    name, type = scope.name("r"), scope.pick(INTEGERS).wrapping
    length = scope.pick([0, 0, 3])
    loop.before.append(f"__varying {type} {name}{f'[{length}] = {{0}}' if length else ' = 0'};")
    loop.after.append(observed(f"ls_reduce_add({name}{'[1]' if length else ''})", type))

    def make(scope: Scope) -> Node:
        return update(
            scope, type, "+", code(f"{name}[$]", below(scope, length)) if length else name
        )

    return make


def compaction_by_hand(scope: Scope, loop: Loop) -> Maker:
    kept, count = loop.array(scope, "OUT", U32, "n"), scope.name("count")
    loop.before.append(f"__uniform int {count} = 0;")
    loop.after.append(observed(count, I32))
    loop.first.append(
        f"{{ int keeps = scramble(h) % 3 > 0, place = {count} + ls_scan_add(keeps);\n"
        f"if (keeps) {kept}[place] = h;\n{count} += ls_reduce_add(keeps); }}"
    )
    loop.can_repeat = False
    return lambda _: None


def histogram(scope: Scope, loop: Loop) -> Maker:
    type, bins = scope.pick(NUMBERS), scope.pick([1, 2, 5, 16, 256])
    name, operator = loop.array(scope, "COUNTS", type, str(bins)), commuting_operator(scope, type)
    if type.is_float:
        # The bits of a zero would show the order.
        operator = "+"

    def make(scope: Scope) -> Node:
        if scope.chance(0.5):
            return update(scope, type, operator, code(f"{name}[$]", below(scope, bins)))
        changed = update(scope, type, operator, f"{name}[bin]")
        return code("{ int bin = $; $ }", below(scope, bins), changed)

    return once(make)


def atomic(scope: Scope, loop: Loop) -> Maker:
    type = scope.pick([I32, U32, I64, U64])
    name, operation = loop.array(scope, "OUT", type, "4"), scope.pick(["add", "min", "max", "xor"])
    return lambda s: code(f"ls_atomic_{operation}(&{name}[$], $);", below(s, 4), value(s, type))


def tally(scope: Scope, loop: Loop) -> Maker:
    return lambda scope: code("tally($);", value(scope.steady(scope.chance(0.4)), U32))


def ordered_update(scope: Scope, loop: Loop) -> Maker:
    type, bins = scope.pick(INTEGERS).wrapping, scope.pick([1, 3, 16])
    name, seen = loop.array(scope, "OUT", type, str(bins)), owned(scope, loop, "OUT", type)[0]
    form = scope.pick([f"{name}[bin] = {name}[bin] * 3 + e;", f"$ = {name}[bin] += e;"])

    def make(scope: Scope) -> Node:
        changed = code(form, seen.spell(scope)) if "$" in form else form
        form_of_all = f"{{ int bin = $; {type} e = $; $ }}"
        return code(form_of_all, below(scope, bins), value(scope, type), changed)

    return once(outside_inner_loops(make))


def bucket_sort(scope: Scope, loop: Loop) -> Maker:
    type = scope.pick(SCALARS)
    ends, kept = (
        loop.array(scope, "COUNTS", I32, "3"),
        loop.array(scope, "OUT", type, "3 * (n + 8)"),
    )
    loop.can_repeat = False
    form = f"{{ int bin = $; {kept}[bin * (n + 8) + {ends}[bin]++] = $; }}"
    return once(outside_inner_loops(lambda s: code(form, below(s, 3), value(s, type))))


def shared_store(scope: Scope, loop: Loop) -> Maker:
    type, bins = scope.pick(SCALARS), scope.pick([1, 3, 16])
    form = f"{loop.array(scope, 'OUT', type, str(bins))}[$] = $;"
    return once(outside_inner_loops(lambda s: code(form, below(s, bins), value(s, type))))


def at_distance(scope: Scope, loop: Loop) -> Maker:
    type = scope.pick(INTEGERS)
    name, at = loop.array(scope, "OUT", type, "n + q"), loop.at
    written, read = scope.pick(
        [(f"{at} + q", at), (at, f"{at} + q"), (f"n - 1 - {at}", f"n - 1 + q - {at}")]
    )
    form = f"{name}[{written}] = {name}[{read}] ^ $;"
    return once(lambda scope: code(form, value(scope, type)))


def share(scope: Scope, loop: Loop) -> Maker:
    makers = {histogram: 3, atomic: 1, tally: 1}
    if loop.is_by_hand:
        return scope.pick_maker(makers)(scope, loop)
    makers |= {reduction: 10, arg_extreme: 3, last_value: 3, temporary: 3}
    if not loop.is_parallel and not scope.program.observes_lanes:
        makers |= {running_sum: 2, compaction: 3}
    if scope.program.observes_lanes:
        makers |= {sum_in_lanes: 8, compaction_by_hand: 0 if loop.is_2d else 6}
    if not loop.is_parallel and not loop.is_2d:
        makers |= {ordered_update: 2, bucket_sort: 1, shared_store: 2, at_distance: 2}
    return scope.pick_maker(makers)(scope, loop)
