"""Whole programs: an SPMD function, its callees, and the function that the harness runs."""

from dataclasses import replace

from arms import arms_body
from blocks import block_body
from functions import add_function
from memory import Loop, new_loop, owned, shared_input
from numeric import numeric_body
from records import record_body
from scope import F32, I32, I64, U32, Program, Scope, variable
from sharing import share
from statements import absorb, assignment, fixed, statement
from tree import Node, Text, code, joined
from variables import declare

# The members of the harness's `struct trial` that every function is given.
UNIFORMS = {"n": I32, "width": I32, "height": I32, "q": I32, "wide": I64, "scale": F32}


def loop_body(scope: Scope, loop: Loop) -> Node:
    scope.program.observes_lanes = not loop.is_parallel and scope.chance(0.15)
    effects = tuple(share(scope, loop) for _ in range(scope.pick([0, 0, 1, 1, 1, 2, 3])))
    inputs = [place for _ in range(scope.number(1, 2)) for place in owned(scope, loop, "IN")]
    inputs += [shared_input(scope, loop) for _ in range(scope.number(0, 2))]
    outputs = [place for _ in range(scope.number(0, 2)) for place in owned(scope, loop, "OUT")]
    result = owned(scope, loop, "OUT", U32)[0]
    outer = scope.having(*loop.indices, *inputs, *inputs, *outputs)
    outer = replace(outer, effects=effects, may_observe_lanes=scope.program.observes_lanes)
    declarations, inner = declare(outer, scope.pick([0, 1, 1, 2, 3]))
    inner = inner.jumping({"continue": fixed("continue;")})

    scope.program.statements_left = scope.pick([1, 1, 2, 2, 3, 3, 4, 5, 7, 10])
    statements: list[Text] = []
    while scope.program.statements_left > 0:
        statements.append(statement(inner))
    for maker in effects:
        if made := maker(inner):
            statements.insert(scope.number(0, len(statements)), code("$", made).or_else(""))
    if made := assignment(replace(inner, places=(*inner.read_only().places, *outputs))):
        statements.append(made.or_else(""))
    ending = [absorb(inner, inner.places[len(outer.places) :]), code("$ = h;", result.spell(inner))]
    parts = joined([*loop.first, *declarations, *statements, *ending])
    return code(f"{{\nuint32_t h = {loop.at};\n$\n}}", parts)


def generate(seed: int) -> Node:
    """Defines `pSEED`, a function of a `struct trial`. All its other names begin likewise."""
    program = Program(seed)
    places = [variable(name, t, is_writable=False, is_steady=True) for name, t in UNIFORMS.items()]
    scope = Scope(program, depth=program.random.choice([1, 1, 2])).having(*places[:1], *places[3:])
    is_numeric = scope.chance(0.35)
    for _ in range(0 if is_numeric else scope.pick([0, 0, 0, 0, 1, 1, 2])):
        add_function(scope)

    loop = new_loop(scope, 0.5 if is_numeric else 0.2)
    special = [numeric_body] * 6 + [record_body] * 2 + [block_body, arms_body]
    body = scope.pick(special) if is_numeric else loop_body
    text = code(f"{loop.head} $", body(scope, loop))
    if scope.chance(0.1) and loop.can_repeat:
        text = code("for (int again = 0; again < (q & 3); again++) $", text).or_else(text)

    parameters = [f"{type} {name}" for name, type in UNIFORMS.items()] + list(loop.parameters)
    arguments: list[Text] = [*UNIFORMS, *loop.parameters.values()]
    specifiers = scope.pick(
        ["__spmd", "__spmd", "static __spmd", *["", "static"] * (not loop.is_by_hand)]
    )
    name = program.prefix
    return code(
        f"$\n{specifiers} void {name}_spmd({', '.join(parameters)}) {{\n$\n}}\n"
        f"PROGRAM({seed}, {name}_spmd($))\n",
        joined(program.definitions),
        joined([*loop.before, text, *loop.after]),
        joined(arguments, ", "),
    )
