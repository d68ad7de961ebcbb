#!/usr/bin/env python3
"""Usage: random_kernels.py SEED COUNT. Prints a C program of random kernels that checks itself.

The kernels mix barriers, early returns, loops, private arrays and lane built-ins. Their answers
come from running each statement here for a whole group at once, with a set of active work-items.
"""

import operator
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass, field

WORD = 2**32
# Enough to fill a bundle, and to leave one unfilled.
GROUPS = 9
SHAPES = [(40, 1), (64, 1), (7, 5), (32, 2), (3, 1)]
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "^": operator.xor}
COMPARISONS = {"<": operator.lt, ">=": operator.ge, "==": operator.eq, "!=": operator.ne}

Item = dict[str, int]
Items = list[Item]


@dataclass
class Group:
    shared: list[int]
    broken: Items = field(default_factory=list)
    continued: Items = field(default_factory=list)


@dataclass
class Expression:
    text: str
    value: Callable[[Item], int]


@dataclass
class Statement:
    text: str
    # Takes the active work-items, and gives those that come to its end.
    run: Callable[[Group, Items], Items]


@dataclass(frozen=True)
class Scope:
    depth: int = 0
    # All work-items that have not returned are here together.
    together: bool = True
    may_break: bool = False
    counters: tuple[str, ...] = ()


def variable(name: str) -> Expression:
    return Expression(name, lambda item: item[name])


def assignment(name: str, new: Expression) -> Statement:
    def run(_: Group, items: Items) -> Items:
        for item in items:
            item[name] = new.value(item)
        return items

    return Statement(f"{name} = {new.text};", run)


def combined(sign: str, a: Expression, b: Expression) -> Expression:
    apply = OPERATORS[sign]
    return Expression(f"({a.text} {sign} {b.text})", lambda i: apply(a.value(i), b.value(i)) % WORD)


def modulo(a: Expression, divisor: int) -> Expression:
    return Expression(f"({a.text} % {divisor}u)", lambda item: a.value(item) % divisor)


def sequence(statements: list[Statement]) -> Statement:
    def run(group: Group, items: Items) -> Items:
        for statement in statements:
            items = statement.run(group, items)
        return items

    return Statement("{\n" + "\n".join(s.text for s in statements) + "\n}", run)


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.has_lanes = self.random.random() < 0.5
        self.has_returns = self.random.random() < 0.5
        # A private array, or a loop whose length differs between groups, would rule bundles out.
        self.suits_bundles = seed % 2 == 1

    def expression(self, scope: Scope, varying: bool, depth: int = 2) -> Expression:
        if depth and self.random.random() < 0.7:
            a, b = (self.expression(scope, varying, depth - 1) for _ in range(2))
            return combined(self.random.choice(list(OPERATORS)), a, b)
        names = ["a", "b", "c", "t", "x"] if varying else []
        name = self.random.choice([*names, "u", "v", "g", "", *scope.counters])
        number = self.random.randrange(40)
        return variable(name) if name else Expression(f"{number}u", lambda _: number)

    def condition(self, scope: Scope, varying: bool) -> Expression:
        a = modulo(self.expression(scope, varying), self.random.choice([2, 3, 7]))
        b = modulo(self.expression(scope, False), 3)
        if varying and self.random.random() < 0.4:
            a, b = variable("x"), modulo(self.expression(scope, False), 45)
        sign = self.random.choice(list(COMPARISONS))
        test = Expression(
            f"{a.text} {sign} {b.text}", lambda i: COMPARISONS[sign](a.value(i), b.value(i))
        )
        if self.random.random() < 0.75:
            return test
        other = self.condition(scope, varying)
        word, join = self.random.choice([("&&", all), ("||", any)])
        return Expression(
            f"({test.text}) {word} ({other.text})", lambda i: join([test.value(i), other.value(i)])
        )

    def branch(self, scope: Scope) -> Statement:
        varying = self.random.random() < 0.6
        test = self.condition(scope, varying)
        inner = Scope(scope.depth + 1, scope.together and not varying, False, scope.counters)
        then, otherwise = self.block(inner), self.block(inner, fewest=0)

        def run(group: Group, items: Items) -> Items:
            arms = [[i for i in items if bool(test.value(i)) == truth] for truth in (True, False)]
            return then.run(group, arms[0]) + otherwise.run(group, arms[1])

        return Statement(f"if ({test.text}) {then.text} else {otherwise.text}", run)

    def loop(self, scope: Scope) -> Statement:
        varying = self.random.random() < 0.4
        counter, end = f"k{scope.depth}", f"n{scope.depth}"
        count = self.expression(scope, varying)
        if self.suits_bundles:
            count = variable("x") if varying else Expression("given", lambda _: 5)
        start = assignment(end, modulo(count, 4 - self.suits_bundles))
        counters = (*scope.counters, counter) if scope.together and not varying else scope.counters
        body = self.block(Scope(scope.depth + 1, scope.together and not varying, varying, counters))

        def run(group: Group, items: Items) -> Items:
            inner, done = Group(group.shared), []
            items = start.run(group, items)
            for count in range(4):
                done += [item for item in items if item[end] <= count]
                items = [item for item in items if item[end] > count]
                for item in items:
                    item[counter] = count
                items = body.run(inner, items) + inner.continued
                inner.continued = []
            return done + inner.broken

        heading = f"for (unsigned {counter} = 0, {start.text} {counter} < {end}; {counter}++)"
        return Statement(f"{heading} {body.text}", run)

    def jump(self, scope: Scope) -> Statement:
        test = self.condition(scope, True)
        word = self.random.choice(
            ["break", "continue", "return"] if scope.may_break else ["return"]
        )
        if word == "return":
            rare, often = modulo(variable("a"), 3), test
            test = Expression(
                f"({often.text}) && !{rare.text}", lambda i: often.value(i) and not rare.value(i)
            )

        def run(group: Group, items: Items) -> Items:
            leaving = [item for item in items if test.value(item)]
            {"break": group.broken, "continue": group.continued, "return": []}[word].extend(leaving)
            return [item for item in items if not test.value(item)]

        return Statement(f"if ({test.text}) {word};", run)

    def exchange(self, scope: Scope) -> Statement:
        name, distance = self.random.choice("abc"), modulo(self.expression(scope, True), 50)

        def run(group: Group, items: Items) -> Items:
            for item in items:
                group.shared[item["t"]] = item[name]
            for item in items:
                item[name] = group.shared[(item["t"] + distance.value(item)) % len(group.shared)]
            return items

        read = f"{name} = shared[(t + {distance.text}) % size];"
        return Statement(f"shared[t] = {name}; ls_barrier(); {read} ls_barrier();", run)

    def relay(self, scope: Scope) -> Statement:
        """Hands a value on from barrier to barrier, in a variable that no loop carries."""
        barrier = Statement("ls_barrier();", lambda _, items: items)
        steps = [assignment("d", variable(self.random.choice(["t", "x", "g", *scope.counters])))]
        for _ in range(3):
            sign, other = self.random.choice(list(OPERATORS)), self.expression(scope, False, 0)
            steps += [assignment("d", combined(sign, variable("d"), other)), barrier]
        return sequence([*steps, assignment(self.random.choice("abc"), variable("d"))])

    def swap_with_array(self, scope: Scope) -> Statement:
        name, index = self.random.choice("abc"), modulo(self.expression(scope, True), 3)

        def run(_: Group, items: Items) -> Items:
            for item in items:
                element = f"own{index.value(item)}"
                item[name], item[element] = item[element], item[name]
            return items

        return Statement(f"swap(&{name}, &own[{index.text}]);", run)

    def across_lanes(self, scope: Scope) -> Statement:
        name, x = self.random.choice("abc"), self.expression(scope, True)
        # Each takes the gang's values by lane, and a lane.
        builtins: dict[str, Callable[[dict[int, int], int], int]] = {
            "ls_reduce_add({})": lambda values, _: sum(values.values()),
            "ls_scan_add({})": lambda values, own: sum(v for n, v in values.items() if n < own),
            "ls_first({})": lambda values, _: values[min(values)],
            "(unsigned)ls_ballot({} & 1)": lambda v, _: sum((v[n] & 1) << n for n in v),
        }
        text = self.random.choice(list(builtins))

        def run(_: Group, items: Items) -> Items:
            gangs: dict[int, dict[int, int]] = {}
            for item in items:
                gangs.setdefault(item["t"] // 32, {})[item["t"] % 32] = x.value(item)
            for item in items:
                item[name] ^= builtins[text](gangs[item["t"] // 32], item["t"] % 32) % WORD
            return items

        return Statement(f"{name} ^= {text.format(x.text)};", run)

    def record(self, scope: Scope) -> Statement:
        out = Expression("*out", lambda item: item["*out"])
        tripled = combined("*", out, Expression("3u", lambda _: 3))
        return assignment("*out", combined("+", tripled, self.expression(scope, True)))

    def assign(self, scope: Scope) -> Statement:
        name = self.random.choice("abcuv" if scope.together else "abc")
        return assignment(name, self.expression(scope, name in "abc"))

    def block(self, scope: Scope, fewest: int = 1) -> Statement:
        kinds = [self.assign, self.assign, self.record, self.record]
        kinds += [self.swap_with_array] * (not self.suits_bundles)
        kinds += [self.branch, self.loop] * (scope.depth < 3)
        kinds += [self.exchange, self.exchange, self.relay] * scope.together
        kinds += [self.across_lanes] * 2 * self.has_lanes
        kinds += [self.jump] * (scope.may_break or (self.has_returns and not scope.depth))
        count = self.random.randint(fewest, 3) if scope.depth else 8
        return sequence([self.random.choice(kinds)(scope) for _ in range(count)])


def checksum(body: Statement, width: int, height: int) -> int:
    total = 0
    for g in range(GROUPS):
        items = [
            {"t": t, "x": t % width, "g": g, "u": 5, "v": g + 9, "a": t * 7 + g, "b": 1, "c": t}
            | {"own0": 1, "own1": 2, "own2": 3, "*out": 0}
            for t in range(width * height)
        ]
        body.run(Group(list(range(len(items)))), items)
        for item in items:
            total = (total * 31 + item["*out"]) % WORD
    return total


KERNEL = """
__kernel void random{seed}(unsigned given, unsigned *out) {{
__groupshared unsigned shared[64];
unsigned x = ls_local_id(0), t = ls_local_id(1) * ls_local_size(0) + x, g = ls_group_id(0);
unsigned size = ls_local_size(0) * ls_local_size(1), v = g + 9, a = t * 7 + g, b = 1, c = t;
unsigned u = given, d, own[3] = {{1, 2, 3}};
out += g * size + t;
shared[t] = t;
ls_barrier();
{body}
}}"""

PROLOGUE = f"""#include "programs/harness.h"
static void swap(unsigned *p, unsigned *q) {{ unsigned old = *p; *p = *q; *q = old; }}
#define CHECK(seed, width, height, want) {{ \\
    unsigned out[{GROUPS} * width * height] = {{0}}, total = 0; \\
    RUN(out, ls_grid2({GROUPS} * width, height, width, height), random##seed(5, data)); \\
    for (int i = 0; i < COUNT(out); i++) total = total * 31 + out[i]; \\
    EXPECT_AT(seed, total, want); }}"""


def main() -> None:
    first, count = map(int, sys.argv[1:])
    print(PROLOGUE)
    checks = []
    for seed in range(first, first + count):
        generator = Generator(seed)
        body = sequence([generator.block(Scope()), *(generator.record(Scope()) for _ in range(2))])
        print(KERNEL.format(seed=seed, body=body.text))
        checks += [f"CHECK({seed}, {w}, {h}, {checksum(body, w, h)}u)" for w, h in SHAPES]
    print("int main(void) {", "open_device();", *checks, "return finish();", "}", sep="\n")


if __name__ == "__main__":
    main()
