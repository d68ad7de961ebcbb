"""Declarations of locals. Each gives its text and the places that it brings."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from expressions import below, condition, value
from scope import I16, I32, SCALARS, U8, U32, U64, Place, Scope, Type, variable
from tree import Node, Text, code, joined

Declared = tuple[Node, list[Place]]


@dataclass(frozen=True)
class Member:
    name: str
    type: Type
    length: int = 0
    width: int = 0

    def __str__(self) -> str:
        suffix = f"[{self.length}]" if self.length else f" : {self.width}" if self.width else ""
        return f"{self.type} {self.name}{suffix};"

    def place(self, owner: Callable[[Scope], Text]) -> Place:
        def spell(scope: Scope) -> Node:
            if self.length:
                return code(f"$.{self.name}[$]", owner(scope), below(scope, self.length))
            return code(f"$.{self.name}", owner(scope))

        return Place(self.type, spell, is_addressable=not self.width)


@dataclass(frozen=True)
class Struct:
    name: str
    members: list[Member]

    def places(self, owner: Callable[[Scope], Text]) -> list[Place]:
        return [member.place(owner) for member in self.members]

    def literal(self, scope: Scope) -> Node:
        items = [
            code("{$}" if member.length else "$", value(scope.shallower(), member.type))
            for member in self.members
        ]
        return code(f"({self.name}){{$}}", joined(items, ", "))


def new_struct(scope: Scope) -> Struct:
    def member() -> Member:
        name = scope.name("m")
        if scope.chance(0.25):
            return Member(name, scope.pick([I32, U32]), width=scope.number(1, 20))
        return Member(name, scope.pick(SCALARS), length=scope.pick([0, 0, 0, 2, 3]))

    members = [member() for _ in range(scope.number(1, 4))]
    struct = Struct(f"struct {scope.global_name('s')}", members)
    text = f"{struct.name} {{ {' '.join(map(str, members))} }};"
    scope.program.definitions.append(code(text).or_else(""))
    return struct


def scalar(scope: Scope) -> Declared:
    name, type, is_steady = scope.name("v"), scope.pick(SCALARS), scope.chance(0.3)
    text = code(f"{type} {name} = $;", value(scope.steady(is_steady), type))
    return text, [variable(name, type, is_steady=is_steady)]


def volatile(scope: Scope) -> Declared:
    name, type = scope.name("v"), scope.pick(SCALARS)
    text = code(f"volatile {type} {name} = $;", value(scope, type))
    return text, [Place(type, lambda _: name, is_addressable=False)]


def array(scope: Scope) -> Declared:
    name, type, length = scope.name("a"), scope.pick(SCALARS), scope.pick([2, 3, 4, 5, 8, 19])
    items = joined([value(scope.shallower(), type) for _ in range(2)], ", ")
    if scope.chance(0.2):
        text = code(f"{type} {name}[3][{length}] = {{{{$}}, {{1}}}};", items)
        return text, [Place(type, lambda s: code(f"{name}[$][$]", below(s, 3), below(s, length)))]
    text = code(f"{type} {name}[{length}] = {{$}};", items)
    return text, [Place(type, lambda s: code(f"{name}[$]", below(s, length)))]


def variable_length_array(scope: Scope) -> Declared:
    name, type = scope.name("a"), scope.pick(SCALARS)
    text = code(
        f"const unsigned {name}_n = 1 + $;\n{type} {name}[{name}_n];\n"
        f"for (unsigned k = 0; k < {name}_n; k++) {name}[k] = $;",
        below(scope.steady(scope.chance(0.5)), 6),
        value(scope.having(variable("k", U32)), type),
    )
    return text, [Place(type, lambda s: code(f"{name}[$ % {name}_n]", value(s, U32)))]


def struct(scope: Scope) -> Declared:
    name, type = scope.name("s"), new_struct(scope)
    if scope.chance(0.6):
        return code(f"{type.name} {name} = $;", type.literal(scope)), type.places(lambda _: name)
    text = code(
        f"{type.name} {name}[3] = {{$}};\n{name}[1 + $] = {name}[0];",
        type.literal(scope),
        below(scope, 2),
    )
    return text, type.places(lambda s: code(f"{name}[$]", below(s, 3)))


def union(scope: Scope) -> Declared:
    name = scope.name("u")
    members = [Member("w", U64), Member("h", U32, 2), Member("s", I16, 4), Member("b", U8, 8)]
    text = code(f"union {{ {' '.join(map(str, members))} }} {name} = {{$}};", value(scope, U64))
    # A pointer to a member would break the aliasing rules.
    places = [replace(member.place(lambda _: name), is_addressable=False) for member in members]
    return text, places


def targets(scope: Scope) -> list[Place]:
    return [place for place in scope.places if place.is_writable and place.is_addressable]


def pointer(scope: Scope) -> Declared:
    if not targets(scope):
        return scalar(scope)
    name, first = scope.name("p"), scope.pick(targets(scope))
    second = scope.pick([place for place in targets(scope) if place.type == first.type])
    text = code(
        f"{first.type} *{name} = $ ? &$ : &$;",
        condition(scope.steady(scope.chance(0.2))),
        first.spell(scope.shallower()),
        second.spell(scope.shallower()),
    )
    return text, [variable(f"(*{name})", first.type)]


MAKERS = {
    scalar: 30,
    array: 6,
    struct: 4,
    pointer: 4,
    union: 2,
    variable_length_array: 1,
    volatile: 1,
}


def declare(scope: Scope, count: int) -> tuple[list[Text], Scope]:
    texts: list[Text] = []
    for _ in range(count):
        text, places = scope.pick_maker(MAKERS)(scope)
        texts.append(text.or_else(""))
        scope = scope.having(*places)
    return texts, scope
