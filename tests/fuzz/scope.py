"""What the generator knows at a point of the program: its types, places and ways out."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from tree import Node, Text

T = TypeVar("T")


@dataclass(frozen=True)
class Type:
    name: str
    bits: int
    is_signed: bool = False
    is_float: bool = False

    def __str__(self) -> str:
        return self.name

    @property
    def wrapping(self) -> "Type":
        """The type in which its arithmetic cannot overflow."""
        return U64 if self.bits == 64 else U32


I8, I16, I32, I64 = (Type(f"int{bits}_t", bits, True) for bits in (8, 16, 32, 64))
U8, U16, U32, U64 = (Type(f"uint{bits}_t", bits) for bits in (8, 16, 32, 64))
BOOL, F32, F64 = Type("_Bool", 1), Type("float", 32, True, True), Type("double", 64, True, True)
# Repeated to make them likelier.
INTEGERS = [I8, U8, I16, U16, I32, I32, I32, U32, U32, I64, U64]
SCALARS = [*INTEGERS, BOOL, F32, F32, F32, F64]


@dataclass(frozen=True)
class Place:
    """Something to read, and perhaps to write. Each use may spell it with other indices."""

    type: Type
    spell: Callable[["Scope"], Text]
    is_writable: bool = True
    is_addressable: bool = True
    # Given only values that lanes agree on. Divergent control flow may still make it vary.
    is_steady: bool = False


def variable(name: str, type: Type, *, is_writable: bool = True, is_steady: bool = False) -> Place:
    return Place(type, lambda _: name, is_writable, is_steady=is_steady)


@dataclass(frozen=True)
class Function:
    """A callee with no side effects. `call` spells a call, with fresh arguments."""

    result: Type
    call: Callable[["Scope"], Node]


class Program:
    """The state that all parts of one program share."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.prefix = f"p{seed}"
        self.definitions: list[Text] = []
        self.functions: list[Function] = []
        self.statements_left = 0
        self.names = 0
        self.observes_lanes = False
        # Leaving out some of the language gives the rest a better chance to meet.
        self.tastes: dict[str, int] = {}


Maker = Callable[["Scope"], Node | None]


@dataclass(frozen=True)
class Scope:
    program: Program
    places: tuple[Place, ...] = ()
    # Loop counters, each with a number that it stays below.
    counters: tuple[tuple[str, int], ...] = ()
    # Statements that leave: `break` and `continue` by those keys, and any others.
    jumps: dict[str, Maker] = field(default_factory=dict)
    # Statements that touch what iterations share.
    effects: tuple[Maker, ...] = ()
    # At most how often one iteration gets here.
    trips: int = 1
    nesting: int = 0
    # How many more levels an expression may have.
    depth: int = 2
    is_steady: bool = False
    may_observe_lanes: bool = False

    def chance(self, probability: float) -> bool:
        return self.program.random.random() < probability

    def number(self, low: int, high: int) -> int:
        return self.program.random.randint(low, high)

    def pick(self, choices: Sequence[T]) -> T:
        return self.program.random.choice(choices)

    def pick_maker(self, weights: dict[Callable[..., T], int]) -> Callable[..., T]:
        """One of the functions, by its weight and this program's taste for it."""
        tastes = self.program.tastes
        for maker in weights:
            if maker.__name__ not in tastes:
                tastes[maker.__name__] = self.pick([1, 10, 10, 40])
        scaled = [weight * tastes[maker.__name__] for maker, weight in weights.items()]
        return self.program.random.choices(list(weights), scaled)[0]

    def name(self, stem: str) -> str:
        self.program.names += 1
        return f"{stem}{self.program.names}"

    def global_name(self, stem: str) -> str:
        return f"{self.program.prefix}_{self.name(stem)}"

    def having(self, *places: Place) -> "Scope":
        return replace(self, places=self.places + places)

    def jumping(self, jumps: dict[str, Maker]) -> "Scope":
        return replace(self, jumps=self.jumps | jumps)

    def repeated(self, trips: int) -> "Scope":
        return replace(self, trips=self.trips * trips)

    def steady(self, is_steady: bool = True) -> "Scope":
        return replace(self, is_steady=is_steady)

    def shallower(self) -> "Scope":
        return replace(self, depth=self.depth - 1)

    def read_only(self) -> "Scope":
        places = tuple(replace(place, is_writable=False) for place in self.places)
        return replace(self, places=places, jumps={}, effects=(), may_observe_lanes=False)
