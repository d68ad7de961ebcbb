"""Loops whose iterations share things in any way at all, most of them close to a valid one.

The compiler may refuse these. What it accepts must give the plain C answer.
"""

import random
from collections.abc import Callable

from tree import Node, Text, code, joined

TYPES = ["int32_t"] * 3 + ["uint32_t", "uint8_t", "int16_t", "int64_t", "float", "double", "_Bool"]
ORDERS = [">", ">", "<", "<", ">=", "<="]
DEEPEST = 3
# Every address lies within this many elements of `a`, times n + 80.
REACH = 12


class Tangle:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(f"tangle {seed}")
        self.pick = self.random.choice
        self.types = {name: self.pick(TYPES) for name in "rst"[: self.pick([1, 1, 2, 2, 3])]}
        self.order = self.pick(ORDERS)
        self.stride = self.pick(["1", "1", "1", "-1", "2", "3", "4", "(q % 4)"])
        self.counters = 0
        # An int that may or may not fit a narrower local.
        self.wider = self.pick(["(in[i] * 7 & 255)", "(in[i] * 3)", "(in[i] - 9)", "(in[i] * 200)"])
        self.sign, self.room = self.pick("++-"), REACH

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def local(self) -> str:
        return self.pick(["r", *self.types])

    def operand(self) -> str:
        counter = ["in[i] * k1 % 7"] if self.counters else []
        return self.pick(
            ["x", "x", "x", "x", "y", "y", "3", "q", "i", *counter, self.wider, self.local()]
        )

    def input_test(self) -> str:
        return self.pick(["y > 20", "in[i] & 4", "q % 2", "x != 7", "i % 3", "in[i] > 9 && q"])

    def local_test(self) -> str:
        r, x, order = self.local(), self.operand(), self.pick([self.order] * 5 + ORDERS)
        usual = [f"{x} {order} {r}", f"x {order} r", f"x {order} r", self.input_test()]
        odd = [r, f"!{r}", f"{r} == {x}", f"{r} < 20", f"{x} {order} old", f"!({r} {order} {x})"]
        test = self.pick(usual * 3 + odd)
        if self.chance(0.25):
            return f"({test}) {self.pick(['&&', '&&', '||'])} ({self.local_test()})"
        return test

    def local_change(self) -> str:
        r, x, order = self.local(), self.operand(), self.pick([self.order] * 5 + ORDERS)
        forms = ["r = x;"] * 4 + [f"{r} = {x};", f"{r} = i;", f"{r} = 1;", f"{r} = old;"]
        forms += [f"{r} = {x} {order} {r} ? {x} : {r};", f"if ({x} {order} {r}) {r} = {x};"]
        forms += [f"{r} = {r} && {x};", f"{r} = {r} || {x} > 40;", f"{r} = !{r};"]
        forms += [f"{r} += in[i] % 4;", f"{r} -= 1;", f"{r} += 1;", f"out[i] += (int64_t){r};"]
        if self.types[r] in ("float", "double"):
            forms += [f"{r} = fmax({r}, {x});", f"{r} = fminf(x, {r});"]
        else:
            forms += [f"{r} {self.pick('&|^')}= in[i];", f"{r} = (uint8_t)({r} + in[i]);"]
        return self.pick(forms)

    def element(self) -> str:
        distances = ["0", "0", "1", "-1", "17", "q", "-q", "q % 3", "n", "-n", "lags[0] % 9"]
        distances += ["(q & 1 ? lags[1] % 5 : n)", "(q ? 70 / q : 0)"]
        if self.counters:
            k = f"k{self.random.randint(1, self.counters)}"
            distances += [k, f"-{k}", f"2 * {k}", f"{k} * q", f"{k} * n", f"({k} - 1) * n"] * 2
        stride = self.pick([self.stride] * 8 + ["1", "-1", "2"])
        return f"a[{stride} * i + {self.pick(distances)} + {self.pick(['0', '0', *distances])}]"

    def memory_change(self) -> str:
        a, b = self.element(), self.element()
        forms = [f"{a} = {b} + in[i];", f"{a} += {b};", f"{a} += in[i];", f"{a} = i;"]
        return self.pick([*forms, f"{a} = {a} * 3 + 1;", f"out[i] += {a};", f"{a} ^= a[q];"])

    def append(self) -> str:
        """Stores at the running sum `end`, which may or may not move past them."""
        sign, most = self.sign, 3 ** (self.counters + 1)
        offset = self.pick(["0", "0", "0", "1", "1", "2", "-1", *["k1"] * self.counters])
        store = f"a[end {sign} {offset}] = i * 64 + {self.random.randrange(64)};"
        if most > self.room or self.chance(0.4):
            return self.pick([store, store, f"length = {self.pick('0123')};"])
        self.room -= most
        step = f"end {sign}= {self.pick(['1', '1', '2', '3', 'length', 'q % 3', '1 + in[i] % 2'])};"
        return self.pick([step, f"{{ {store} {step} }}", f"{{ {step} {store} }}"])

    def statements(self, change: Callable[[], str], test: Callable[[], str], depth: int) -> Node:
        count = self.pick([1, 1, 1, 2, 2, 3])
        made = [self.statement(change, test, depth).or_else("") for _ in range(count)]
        return code("{ $ }", joined(made, " "))

    def statement(self, change: Callable[[], str], test: Callable[[], str], depth: int) -> Node:
        if self.chance(0.3 + 0.7 * depth / DEEPEST):
            jump = self.pick(["continue;", "break;"] if self.counters else ["continue;"])
            return code(f"if ({test()}) {jump}" if self.chance(0.08) else change())
        if self.chance(0.25):
            self.counters += 1
            k, limit = f"k{self.counters}", self.pick(["2", "3", "q % 4"])
            body = self.statements(change, test, depth + 1)
            self.counters -= 1
            return code(f"for (int {k} = 0; {k} < {limit}; {k}++) $", body)
        then = self.statements(change, test, depth + 1)
        other = code("else $", self.statements(change, test, depth + 1)).or_else("")
        return code(f"if ({test()}) $ $", then, other if self.chance(0.25) else "")


def generate_tangle(seed: int) -> Node:
    tangle = Tangle(seed)
    heads = ["foreach (i, 0, n) {"] * 4 + ["parallel_foreach (i, 0, n) {"]
    if tangle.chance(0.15):
        body = tangle.statements(tangle.append, tangle.input_test, 1)
        heads = heads[:1]
    elif tangle.chance(0.3):
        body = tangle.statements(tangle.memory_change, tangle.input_test, 1)
    else:
        body = tangle.statements(tangle.local_change, tangle.local_test, tangle.pick([0, 1, 2]))
        heads += ["foreach_2d (v, 0, height, u, 0, width) { int i = v * width + u;"]
    types, starts = tangle.types, ["0", "0", "1", "q", "100"]
    before: list[Text] = [f"{t} {name} = {tangle.pick(starts)};" for name, t in types.items()]
    before.append("int end = 0;")
    after: list[Text] = [f"observe_float({name});" for name in [*types, "end"]]
    parameters = "int n, int width, int height, int q, uint8_t *in, uint8_t *lags, uint32_t *out"
    arrays = "IN(1, uint8_t, n), IN(2, uint8_t, 2), OUT(3, uint32_t, n)"
    return code(
        f"void p{seed}_spmd({parameters}, uint32_t *a) {{\n$\n{tangle.pick(heads)}\n"
        f"{types['r']} x = in[i] % 32 + i / 16 % 64, y = in[n - 1 - i] % 64, old = r;\n"
        "int length = 1;\n"
        f"$\n}}\n$\n}}\n"
        f"PROGRAM({seed}, p{seed}_spmd(n, width, height, q, {arrays},\n"
        f"(uint32_t *)OUT(4, uint32_t, {2 * REACH} * (n + 80)) + {REACH} * (n + 80)))\n",
        joined(before),
        body,
        joined(after),
    )
