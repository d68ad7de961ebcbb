"""Callees. Seen from outside they have no side effects, so expressions may call them."""

from expressions import below, condition, converted, value
from scope import I32, SCALARS, U32, Function, Maker, Scope, Type, variable
from statements import absorb, statement
from tree import Node, Text, code, joined
from variables import declare, new_struct

SPECIFIERS = ["static", "static", "static inline", "static __attribute__((noinline))"]


def body(scope: Scope, leave: Maker) -> Node:
    scope.program.statements_left = scope.number(1, 4)
    declarations, scope = declare(scope, scope.number(0, 1))
    scope = scope.jumping({"return": leave})
    statements = [statement(scope) for _ in range(scope.number(1, 2))]
    ending = absorb(scope, tuple(place for place in scope.places if place.is_writable))
    parts: list[Text] = [*declarations, *statements, ending, leave(scope) or ""]
    return code("{\nuint32_t h = 7;\n$\n}", joined(parts))


def returning(type: Type) -> Maker:
    def leave(scope: Scope) -> Node:
        return code("return $;", value(scope.shallower().having(*[variable("h", U32)] * 4), type))

    return leave


def define(scope: Scope, head: str, text: Node) -> None:
    scope.program.definitions.append(code(f"{scope.pick(SPECIFIERS)} {head} $", text).or_else(""))


def scalar_function(scope: Scope, result: Type, types: list[Type], annotation: str = "") -> str:
    name, names = scope.global_name("f"), [scope.name("x") for _ in types]
    places = [
        variable(x, t, is_steady=scope.chance(0.3)) for x, t in zip(names, types, strict=True)
    ]
    parameters = ", ".join(f"{annotation}{t} {x}" for x, t in zip(names, types, strict=True))
    define(scope, f"{result} {name}({parameters})", body(scope.having(*places), returning(result)))
    return name


def signature(scope: Scope) -> tuple[Type, list[Type]]:
    return scope.pick(SCALARS), [scope.pick(SCALARS) for _ in range(scope.number(1, 3))]


def arguments(scope: Scope, types: list[Type]) -> Node:
    return joined([value(scope.steady(scope.chance(0.3)), type) for type in types], ", ")


def direct(scope: Scope) -> Function:
    result, types = signature(scope)
    name = scalar_function(scope, result, types, "__varying " if scope.chance(0.1) else "")
    return Function(result, lambda s: code(f"{name}($)", arguments(s, types)))


def through_pointer(scope: Scope) -> Function:
    result, types = signature(scope)
    names = ", ".join(scalar_function(scope, result, types) for _ in range(2))
    table, qualifier = scope.global_name("choices"), scope.pick(["", "const "])
    text = f"static {result} (*{qualifier}{table}[])({', '.join(map(str, types))}) = {{{names}}};"
    scope.program.definitions.append(code(text).or_else(""))
    return Function(result, lambda s: code(f"{table}[$]($)", below(s, 2), arguments(s, types)))


def recursive(scope: Scope) -> Function:
    name, type = scope.global_name("f"), scope.pick(SCALARS)
    scope = scope.having(variable("level", I32, is_writable=False), variable("x", type))

    def recur(scope: Scope) -> Node:
        result = code(f"{name}(level - 1, $)", value(scope, type))
        return code("if (level > 0 && $) h += $;", condition(scope), converted(result, type, U32))

    def leave(scope: Scope) -> Node:
        # Only on the way out, so that the calls do not multiply with the loops.
        calls = [recur(scope.shallower()).or_else("") for _ in range(scope.number(1, 2))]
        return code("{ $ $ }", joined(calls), returning(type)(scope) or "")

    define(scope, f"{type} {name}(int level, {type} x)", body(scope, leave))
    return Function(type, lambda s: code(f"{name}($, $)", below(s, 4), value(s, type)))


def on_structs(scope: Scope) -> Function:
    name, struct = scope.global_name("f"), new_struct(scope)
    inner = scope.having(*struct.places(lambda _: "s"))
    define(
        scope, f"{struct.name} {name}({struct.name} s)", body(inner, lambda _: code("return s;"))
    )
    member = scope.pick(struct.members)
    place = member.place(lambda s: code(f"{name}($)", struct.literal(s)))
    return Function(member.type, lambda s: code("$", place.spell(s)))


def with_result_pointer(scope: Scope) -> Function:
    name, type = scope.global_name("f"), scope.pick(SCALARS)
    inner = scope.having(variable("(*p)", type), variable("p[1]", type), variable("x", U32))
    text = body(inner, lambda s: code("{ *p = $; return p; }", value(s.shallower(), type)))
    define(scope, f"{type} *{name}({type} *p, uint32_t x)", text)
    call = f"(*{name}(({type}[2]){{$}}, $))"
    return Function(type, lambda s: code(call, value(s, type), value(s, U32)))


MAKERS = {direct: 8, through_pointer: 1, recursive: 2, on_structs: 2, with_result_pointer: 2}


def add_function(caller: Scope) -> None:
    scope = Scope(caller.program, trips=8, nesting=1, depth=caller.depth)
    scope.program.functions.append(scope.pick_maker(MAKERS)(scope))
