#!/usr/bin/env python3
"""Usage: random_images.py SEED COUNT. Prints a C program of random kernels that checks itself.

The kernels are of the kinds that bundles rewrite: windows with edges, channels, walks along rows
and loops over the grid. Each is also compiled as an ordinary function, which gives its answers.
"""

import random
import sys

ELEMENTS = ["uint8_t", "uint8_t", "int16_t", "int", "unsigned", "uint64_t"]


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.element = self.pick(ELEMENTS)
        self.index = self.pick(["int", "int", "int", "unsigned", "long", "size_t"])
        self.is_signed = self.index in ("int", "long")

    def edge(self, place: str, size: str, style: str) -> str:
        """Brings a place that may lie outside the image back into it."""
        signed = place if self.is_signed else f"(int)({place})"
        return {
            "clamp": f"clamp({signed}, 0, {size} - 1)",
            "extremes": f"least(most({signed}, 0), {size} - 1)",
            "mirror": f"mirror({signed}, {size})",
            "wrap": f"({place} + {size}) % {size}",
        }.get(style, f"({place})")

    def tap(self, dx: str, dy: str, style: str) -> str:
        x, y = f"x + {dx}", f"y + {dy}"
        value = f"in[{self.edge(y, 'h', style)} * w + {self.edge(x, 'w', style)}]"
        weight = self.pick(["3u", f"(7u + {dx} + 5 * {dy})", f"(unsigned)other[{dx} + 4]"])
        inside = f"(int)({x}) >= 0 && {x} < w && (int)({y}) >= 0 && {y} < h"
        if self.random.random() < 0.3:
            inside = f"(unsigned)({x}) < (unsigned)w && (unsigned)({y}) < (unsigned)h"
        return {
            "skip": f"if ({inside}) sum += {weight} * {value};",
            "zero": f"sum += {weight} * ({inside} ? {value} : 0);",
        }.get(style, f"sum += {weight} * {value};")

    def window(self) -> str:
        style = self.pick(["clamp", "extremes", "mirror", "wrap", "skip", "zero", "border"])
        reach = self.pick(["1", "1", "2", "r"])
        if self.random.random() < 0.4:
            reach = "2"
            offsets = [[str(self.random.randint(-2, 2)) for _ in "xy"] for _ in range(4)]
            work = " ".join(self.tap(dx, dy, style) for dx, dy in offsets)
        else:
            across = self.pick(
                [f"dx = -{reach}; dx <= {reach}; dx++", f"dx = {reach}; dx > -{reach}; dx--"]
            )
            work = f"for (int dy = -{reach}; dy <= {reach}; dy++) for (int {across}) "
            work += self.tap("dx", "dy", style)
        work += " out[y * w + x] = sum;"
        if style != "border":
            return work
        outside = f"x < {reach} || y < {reach} || x >= w - {reach} || y + {reach} >= h"
        if reach == "1" and self.random.random() < 0.5:
            outside = "x == 0 || y == 0 || x == w - 1 || y + 1 == h"
        return f"if ({outside}) {{ {self.pick(['', 'out[y * w + x] = 9;'])} }} else {{ {work} }}"

    def channels(self) -> str:
        """`other` may lie in `out`, but then within the work-item's own pixel."""
        count = self.pick([2, 3, 4])
        start = f"{self.index} at = {count} * (y * w + x);"
        lines = [
            f"out[at + {channel}] = other[at + {self.random.randrange(count - 1)}] * 3u + "
            f"{self.pick([f'in[at + {channel}]', 'in[y * w + x]', f'out[at + {count - 1}]'])};"
            for channel in self.random.sample(range(count), count)
        ]
        return start + " ".join(lines)

    def walk(self) -> str:
        first = self.pick(["0", "0", "1"])
        left = self.pick(["in[y * w + k]", "in[k]", "in[y * w + x + k]"])
        right = self.pick(["other[k * w + x]", "other[x * w + k]", "other[k]"])
        end = self.pick(["w", "h", "r + 9", "13"])
        return (
            f"for ({self.index} k = {first}; k < {end}; k++) sum += (unsigned){left} * {right};"
            "out[y * w + x] = sum;"
        )

    def uneven_walk(self) -> str:
        steps = self.pick(["k = x; k < w * h; k += 5 * w", "k = x; k < x + (in[x] & 15); k++"])
        read = self.pick(["in[k]", "other[in[k] & 63]", "(k % 3 ? in[k] : other[k])"])
        stop = self.pick(["", "if (in[k] % 11 == 0) break;", "if (k % 4 == 1) continue;"])
        return (
            f"for ({self.index} {steps}) {{ {stop} sum = sum * 3 + {read}; }} out[y * w + x] = sum;"
        )

    def move(self) -> str:
        source = self.pick(["y * w + x", "y * w + w - 1 - x", "y / 2 * w + x / 2", "y * w + x + r"])
        target = self.pick(["x * h + y", "y * w + x", "(h - 1 - y) * w + x"])
        condition = self.pick(["1", "1", "x < w / 2", "x >= y", "x < r", "in[y * w + x] & 1"])
        return f"if ({condition}) out[{target}] += in[{source}] + 1u;"

    def striding(self) -> str:
        """A whole kernel. Each row of the grid takes a stretch of its own."""
        test = self.pick(
            ["i < 9 * w + r", "i <= 7 * w", "(size_t)w * 3 > i", "i < r", "i < w - 15"]
        )
        work = self.pick(["in[i]", "in[i + 1] ^ other[i]", "(in[i] & 1 ? other[i] : 5)"])
        return (
            f"if (ls_global_id(1) >= 9) return; out += ls_global_id(1) * 2048; unsigned sum = 0;"
            f"for ({self.index} i = ls_global_id(0); {test}; i += ls_global_size(0))"
            f"out[i] += sum = sum * 3 + {work}; out[1800 + ls_global_id(0)] = sum;"
        )

    def body(self) -> tuple[str, bool]:
        """The text, and whether `other` may overlap `out`."""
        if self.random.random() < 0.1:
            return self.striding(), False
        kinds = [self.window] * 4 + [self.channels, self.walk, self.move] * 2 + [self.uneven_walk]
        kind = self.pick(kinds)
        x = self.pick(
            ["ls_global_id(0)", f"({self.index})ls_group_id(0) * ls_local_size(0) + ls_local_id(0)"]
        )
        y = self.pick(["ls_global_id(1)", "ls_global_id(1) * ls_global_size(2) + ls_global_id(2)"])
        guard = self.pick(["if (x >= w || y >= h) return;", "if (x < w && y < h)"])
        if "(2)" not in y:
            guard = "if (ls_global_id(2)) return; " * self.random.randrange(2) + guard
        text = f"{self.index} x = {x}, y = {y}; unsigned sum = 0; {guard} {{ {kind()} }}"
        return text, kind == self.channels


def main() -> None:
    first, count = map(int, sys.argv[1:])
    print('#include "random_images.h"')
    for seed in range(first, first + count):
        generator = Generator(seed)
        text, may_overlap = generator.body()
        has_depth = int("_id(2)" in text)
        print(f"KERNEL({seed}, {generator.element}) {{ {text} }}")
        plain = text.replace("ls_", "plain_")
        print(f"CHECKED({seed}, {generator.element}, {int(may_overlap)}, {has_depth}) {{{plain}}}")
    checks = [f"check{seed}();" for seed in range(first, first + count)]
    print("int main(void) {", "open_device();", *checks, "return finish();", "}", sep="\n")


if __name__ == "__main__":
    main()
