"""Statements. Every loop ends: it has a counter or a fuel that nothing else writes."""

from dataclasses import replace

from expressions import below, condition, converted, small, value
from scope import BOOL, I32, I64, INTEGERS, U8, U32, U64, Maker, Place, Scope, variable
from tree import Node, Text, code, joined
from variables import declare

MOST_NESTING = 4
MOST_TRIPS = 200


def fixed(text: str) -> Maker:
    return lambda _: code(text)


LOOP_JUMPS = {"break": fixed("break;"), "continue": fixed("continue;")}


def statement(scope: Scope) -> Node:
    scope.program.statements_left -= 1
    makers = SIMPLE_MAKERS
    if scope.program.statements_left > 0 and scope.nesting < MOST_NESTING:
        makers = makers | BRANCH_MAKERS | (LOOP_MAKERS if scope.trips < MOST_TRIPS else {})
    made = scope.pick_maker(makers)(replace(scope, nesting=scope.nesting + 1))
    return code("$", made or assignment(scope) or ";").or_else(";")


def digest(scope: Scope, places: tuple[Place, ...]) -> Node:
    """A number that depends on the places, so that what was written to them matters."""
    terms = [
        code(f" + {2 * n + 3} * $", converted(place.spell(scope.shallower()), place.type, U32))
        for n, place in enumerate(places)
    ]
    return code("(0u$)", joined([term.or_else("") for term in terms], ""))


def absorb(scope: Scope, places: tuple[Place, ...]) -> Text:
    """Folds the places into the innermost `h`, which every body and function has."""
    return code("h = h * 31 + $;", digest(scope, places)).or_else("") if places else ""


def block(scope: Scope) -> Node:
    declarations, inner = declare(scope, scope.pick([0, 0, 0, 1]))
    body = [statement(inner) for _ in range(scope.pick([1, 1, 2, 2, 3]))]
    ending = absorb(inner, inner.places[len(scope.places) :])
    return code("{\n$\n}", joined([*declarations, *body, ending]))


def test(scope: Scope) -> Node:
    """The condition of a branch, on which lanes agree now and then."""
    made = condition(scope.steady(scope.chance(0.3)))
    return code("ls_coherent($)", made).or_else(made) if scope.chance(0.1) else made


def assignment(scope: Scope) -> Node | None:
    places = [place for place in scope.places if place.is_writable]
    if not places:
        return None
    place = scope.pick(places)
    type, target = place.type, place.spell(scope.shallower())
    # A bit-field is promoted to int, even an unsigned one.
    wraps = type.bits >= 32 and not type.is_signed and place.is_addressable
    operators = ["=", "="]
    if type.is_float or wraps:
        operators += ["+=", "-=", "*="]
    if not type.is_float:
        operators += ["^=", "|=", "&="]
    if (wraps or type.bits < 32) and type != BOOL and scope.chance(0.15):
        return code(scope.pick(["$++;", "--$;"]), target)
    source = value(scope.steady(place.is_steady), type)
    return code(f"$ {scope.pick(operators)} $;", target, source)


def mix(scope: Scope) -> Node:
    return code("h = h * 5 + $;", value(scope, U32))


def jump(scope: Scope) -> Node | None:
    if not scope.jumps:
        return None
    leave = scope.pick(list(scope.jumps.values()))(scope) or ";"
    before = assignment(scope) if scope.chance(0.4) else None
    return code("if ($) { $ $ }", test(scope), before.or_else("") if before else "", leave)


def effect(scope: Scope) -> Node | None:
    return scope.pick(scope.effects)(scope) if scope.effects else None


def branch(scope: Scope) -> Node:
    first = block(scope)
    if scope.chance(0.5):
        return code("if ($) $", test(scope), first).or_else(first)
    second = block(scope)
    return code("if ($) $ else $", test(scope), first, second).or_else(first, second)


def switch(scope: Scope) -> Node:
    inner = scope.jumping({"break": fixed("break;")})
    labels = [f"case {n}" for n in scope.program.random.sample(range(8), scope.number(1, 4))]
    if scope.chance(0.6):
        labels.insert(scope.number(0, len(labels)), "default")
    arms = [
        code(f"{label}: $ {scope.pick(['break;', 'break;', ''])}", statement(inner)).or_else("")
        for label in labels
    ]
    return code("switch ($) {\n$\n}", below(scope, 8), joined(arms))


def forward_goto(scope: Scope) -> Node:
    label = scope.name("skip")
    return code(f"{{ $\n{label}:; }}", block(scope.jumping({label: fixed(f"goto {label};")})))


def lane_by_lane(scope: Scope) -> Node | None:
    """Uses of lanes whose result is that of a gang of one."""
    if not scope.may_observe_lanes:
        return None
    name, type = scope.name("w"), scope.pick(INTEGERS)
    inner = replace(scope, jumps={}, effects=())
    own, holds = value(scope, type), condition(scope)
    match scope.number(0, 5):
        case 0:
            return code(f"foreach_active ({name}) $", block(inner))
        case 1:
            inner = inner.having(variable(name, type, is_writable=False, is_steady=True))
            return code(f"foreach_unique ({name}, ({type})($ & 3)) $", own, block(inner))
        case 2:
            return code("if (ls_any($)) { if ($) $ }", holds, holds, block(inner))
        case 3:
            return code("h += ls_ballot($) >> ls_lane() & 1;", holds)
        case 4:
            return code("h += ls_reduce_max($) >= $;", own, own)
        case _:
            return code("h += ls_shuffle($, ls_lane());", own)


def counted_loop(scope: Scope) -> Node:
    """Its counter outlives it, so that lanes that left at different times show it."""
    name, type, limit = scope.name("j"), scope.pick([I32, I32, U32, I64, U8]), scope.number(2, 8)
    end = below(scope.steady(scope.chance(0.5)), limit + 1)
    counter = variable(name, type, is_writable=False, is_steady=True)
    inner = scope.having(counter).jumping(LOOP_JUMPS).repeated(limit)
    inner = replace(inner, counters=(*scope.counters, (name, limit)))
    start = below(scope, 2) if scope.chance(0.2) else "0"
    if scope.chance(0.25):
        head = code(f"for ({name} = $; {name}-- > 0;)", end)
    elif scope.chance(0.2):
        base, moved = scope.name("base"), scope.name("moved")
        kind = scope.pick([I32, I32, I64, U64])
        head = code(
            f"for ({kind} {base} = $, {moved} = {base} + $;"
            f" {name} = {moved} - {base}, {moved} < {base} + (int)$; {moved}++)",
            below(scope, 99),
            start,
            end,
        )
    else:
        head = code(f"for ({name} = $; {name} < ({type})$; {name}++)", start, end)
    after = absorb(scope, (counter,)) if scope.chance(0.5) else ""
    return code(f"{{ {type} {name};\n$ $\n$ }}", head, block(inner), after)


def fuelled_loop(scope: Scope) -> Node:
    fuel, limit = scope.name("fuel"), scope.number(1, 6)
    body = block(scope.jumping(LOOP_JUMPS).repeated(limit + 1))
    goes_on = code(f"{fuel}-- > 0 && $", test(scope))
    loop = scope.pick(
        [
            code("while ($) $", goes_on, body),
            code("do $ while ($);", body, goes_on),
            code("for (;;) { if (!($)) break; $ }", goes_on, body),
        ]
    )
    return code(f"{{ int {fuel} = {limit};\n$\nh += {fuel}; }}", loop)


def tangle(scope: Scope) -> Node:
    """Labels that reach each other in any order, which is often irreducible."""
    fuel, limit = scope.name("fuel"), scope.number(2, 6)
    labels = [scope.name("knot") for _ in range(scope.number(2, 3))]
    jumps = {label: fixed(f"if ({fuel}-- > 0) goto {label};") for label in labels}
    inner = scope.jumping(jumps).repeated(limit + 1)

    def hop() -> Node:
        return jump(replace(inner, jumps=jumps)) or code(";")

    knots = [code(f"{label}: $\n$", statement(inner), hop().or_else("")) for label in labels]
    return code(f"{{ int {fuel} = {limit};\n$\n$\n}}", hop().or_else(""), joined(knots))


def duffs_device(scope: Scope) -> Node:
    fuel = scope.name("fuel")
    inner = scope.jumping(LOOP_JUMPS).repeated(4)
    arms = joined(code(f"case {n}: $", statement(inner)) for n in range(2))
    return code(
        f"{{ int {fuel} = $;\nswitch ($) do {{\n$\n}} while ({fuel}-- > 0); }}",
        below(scope, 4),
        below(scope, 3),
        arms,
    )


def inner_foreach(scope: Scope) -> Node:
    """It may get lanes of its own, so it shares only a sum."""
    name, total, limit = scope.name("k"), scope.name("sum"), scope.pick([3, 5, 11, 20])
    inner = scope.read_only().having(variable(name, I32, is_writable=False)).repeated(limit)
    inner = replace(inner, counters=(*scope.counters, (name, limit)))
    return code(
        f"{{ uint32_t {total} = 1;\nforeach ({name}, 0, (int)$) {{\nuint32_t h = $;\n$\n"
        f"{total} += h;\n}}\nh += {total}; }}",
        below(scope.steady(scope.chance(0.6)), limit + 1),
        code(f"{name} + $", small(replace(scope, places=()))),
        block(inner.jumping({"continue": fixed("continue;")})),
    )


SIMPLE_MAKERS = {assignment: 14, mix: 3, jump: 6, effect: 10}
BRANCH_MAKERS = {branch: 10, switch: 2, forward_goto: 1, lane_by_lane: 2}
LOOP_MAKERS = {counted_loop: 6, fuelled_loop: 3, tangle: 2, duffs_device: 1, inner_foreach: 1}
