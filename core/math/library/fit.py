#!/usr/bin/env python3
"""Print coefficients.h: the math library's constants and polynomials. Needs mpmath.

./fit.py | clang-format-22 --assume-filename=coefficients.h > coefficients.h
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from mpmath import mp

Real = Any
Function = Callable[[Real], Real]
FLOAT, DOUBLE = 24, 53
GRID_POINTS = 300
mp.prec = 400


class Fit(NamedTuple):
    """A polynomial P with `terms` coefficients that minimises |P - target| * weight."""

    name: str
    terms: int
    low: Real
    high: Real
    target: Function
    weight: Function


def rounded(value: Real, bits: int, mode: str = "n") -> Real:
    return mp.fadd(value, 0, prec=bits, rounding=mode)


def pieces(value: Real, widths: Iterable[int], mode: str = "n") -> list[Real]:
    """Numbers of the given widths whose sum is close to `value`."""
    parts: list[Real] = []
    for width in widths:
        parts.append(rounded(value - sum(parts), width, mode))
    return parts


def extremes(errors: list[Real], count: int) -> list[int]:
    """Where the errors peak, with alternating signs."""
    runs = groupby(range(len(errors)), lambda i: errors[i] > 0)
    peaks = [max(run, key=lambda i: abs(errors[i])) for _, run in runs]
    while len(peaks) > count:
        peaks.pop(0 if abs(errors[peaks[0]]) < abs(errors[peaks[-1]]) else -1)
    return peaks


def remez(points: list[tuple[Real, Real, Real]], terms: int) -> list[Real]:
    """The exchange algorithm, on a grid of (argument, target, weight)."""
    chosen = [(2 * i + 1) * len(points) // (2 * terms + 2) for i in range(terms + 1)]
    for _ in range(20):
        nodes = [points[i] for i in chosen]
        rows = [[x**k for k in range(terms)] + [(-1) ** i / w] for i, (x, _, w) in enumerate(nodes)]
        solution = list(mp.lu_solve(rows, [y for _, y, _ in nodes]))[:terms]
        peaks = extremes([(mp.polyval(solution[::-1], x) - y) * w for x, y, w in points], terms + 1)
        if peaks == chosen:
            break
        chosen = peaks
    return solution


def solve(fit: Fit, bits: int) -> tuple[list[Real], Real]:
    """The coefficients and their error. Least squares may make up for rounding the first."""
    angles = (mp.pi * (i + 0.5) / GRID_POINTS for i in range(GRID_POINTS))
    grid = [fit.low + (fit.high - fit.low) * (1 - mp.cos(angle)) / 2 for angle in angles]
    points = [(x, fit.target(x), abs(fit.weight(x))) for x in grid]

    def error(terms: list[Real]) -> Real:
        return max(abs(mp.polyval(terms[::-1], x) - y) * w for x, y, w in points)

    plain = [rounded(term, bits) for term in remez(points, fit.terms)]
    rows = [[w * x**k for k in range(1, fit.terms)] for x, _, w in points]
    rest = mp.lu_solve(rows, [w * (y - plain[0]) for _, y, w in points])
    best = min(plain, plain[:1] + [rounded(term, bits) for term in rest], key=error)
    return best, error(best)


def series(name: str, terms: int, span: tuple[Real, Real], f: Function, *form: Function) -> Fit:
    """f(x) = head(x) + factor(x) P(x), to a small relative error."""
    head, factor = form
    return Fit(
        name, terms, *span, lambda x: (f(x) - head(x)) / factor(x), lambda x: factor(x) / f(x)
    )


def even(name: str, terms: int, reach: Real, f: Function) -> Fit:
    """f(x) = 1 + x^2 P(x^2)."""
    return series(name, terms, (0, reach**2), lambda s: f(mp.sqrt(s)), lambda _: 1, lambda s: s)


def odd(name: str, terms: int, reach: Real, f: Function) -> Fit:
    """f(x) = x + x^3 P(x^2)."""
    return even(name, terms, reach, lambda x: f(x) / x)


def exponentials(single: bool) -> Iterator[Fit]:
    half = mp.mpf(0.5005)
    for name, base, terms in ("exp", mp.e, 5), ("exp2", 2, 6), ("exp10", 10, 5):
        reach = half / mp.log(base, 2)
        form = (lambda _: 1, lambda x: x)
        yield series(name, terms if single else 11, (-reach, reach), mp.mpf(base).__pow__, *form)
    reach = half * mp.ln2
    yield series(
        "expm1", 5 if single else 11, (-reach, reach), mp.expm1, lambda x: x, lambda x: x * x
    )
    yield odd("sinh", 3 if single else 5, reach, mp.sinh)
    yield even("cosh", 3 if single else 5, reach, mp.cosh)


def logarithms(single: bool) -> Iterator[Fit]:
    span = (mp.sqrt(0.5) - 1, mp.sqrt(2) - 1)
    reach = 3 - mp.sqrt(8)
    yield odd("atanh", 3 if single else 7, reach, mp.atanh)

    def log2_ratio(square: Real) -> Real:
        return 2 * mp.atanh(mp.sqrt(square)) / mp.sqrt(square) / mp.ln2

    if single:
        yield series("log", 7, span, mp.log1p, lambda x: x, lambda x: x * x)
        yield series("log2", 9, span, lambda x: mp.log(1 + x, 2), lambda _: 0, lambda x: x)
        yield series("log10", 9, span, lambda x: mp.log10(1 + x), lambda _: 0, lambda x: x)
        yield series("pow", 4, (0, reach**2), log2_ratio, lambda _: 2 / mp.ln2, lambda s: s)
    else:
        form = (lambda s: (2 + 2 * s / 3) / mp.ln2, lambda s: s * s)
        yield series("pow", 8, (0, reach**2), log2_ratio, *form)


def circular(single: bool) -> Iterator[Fit]:
    reach = mp.pi / 4 + (0.011 if single else 0.001)
    yield odd("sin", 3 if single else 6, reach, mp.sin)
    yield even("cos", 3 if single else 7, reach, mp.cos)
    yield odd("tan", 6 if single else 14, reach, mp.tan)
    yield odd("asin", 5 if single else 12, mp.mpf(0.5), mp.asin)
    yield odd("atan", 8 if single else 20, mp.mpf(1), mp.atan)


def error_functions(single: bool) -> Iterator[Fit]:
    def erf_ratio(square: Real) -> Real:
        return mp.erf(mp.sqrt(square)) / mp.sqrt(square)

    def erfc_excess(t: Real) -> Real:
        x = 3 * (0.5 + t) / (0.5 - t)
        return mp.erfc(x) * (1 + 2 * x) * mp.exp(x * x) - 1

    yield series("erf", 7 if single else 12, (0, 1), erf_ratio, lambda _: 1, lambda _: 1)
    yield Fit(
        "erf_tail",
        7 if single else 17,
        0,
        3 if single else 5,
        lambda t: mp.log(mp.erfc(1 + t), 2),
        lambda t: mp.erfc(1 + t) * mp.ln2,
    )
    top = mp.mpf(10.5 if single else 28)
    yield Fit("erfc", 11 if single else 23, -0.5, top / (top + 3) - 0.5, erfc_excess, lambda _: 1)


def stirling() -> Fit:
    def remainder(inverse_square: Real) -> Real:
        x = 1 / mp.sqrt(inverse_square)
        return x * (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2)

    return Fit("stirling", 6, 0, mp.mpf(1) / 64, remainder, mp.sqrt)


def lgamma_zeros() -> Iterator[list[Real]]:
    """Each zero near which a double gives less than 2^-30, and the Taylor series there."""

    def lgamma(x: Real) -> Real:
        return mp.log(abs(mp.gamma(x)))

    zeros = [mp.mpf(1), mp.mpf(2)]
    for pole in range(2, 16):
        for side in (1, -1) if pole > 2 else (-1,):
            near = [-pole + side * min(scale / mp.factorial(pole), 0.49) for scale in (0.5, 2)]
            zeros.append(mp.findroot(lgamma, near, solver="anderson"))
    for zero in zeros:
        if abs(lgamma(rounded(zero, DOUBLE))) < 2**-30:
            yield [*pieces(zero, [DOUBLE] * 2), mp.psi(0, zero), mp.psi(1, zero) / 2]


def literal(value: Real, bits: int) -> str:
    digits, exponent = float(rounded(value, bits)).hex().split("p")
    return f"{digits.rstrip('0').rstrip('.')}p{exponent}{'f' if bits == FLOAT else ''}"


def braces(values: Iterable[Real], bits: int) -> str:
    return "{" + ", ".join(literal(value, bits) for value in values) + "}"


def print_constants(bits: int) -> None:
    single = bits == FLOAT
    for name, value in ("LOG2_10", mp.log(10, 2)), ("SQRT_HALF", mp.sqrt(0.5)):
        print(f"static const real {name} = {literal(value, bits)};")
    pairs = {"LN2": mp.ln2, "LOG2_E": 1 / mp.ln2, "LOG10_E": 1 / mp.ln10, "HALF_PI": mp.pi / 2}
    for name, value in pairs.items():
        print(f"static const struct pair {name} = {braces(pieces(value, [bits] * 2), bits)};")
    print("/* The high part's product with any exponent is exact. */")
    for name, value in ("SHORT_LN2", mp.ln2), ("SHORT_LOG10_2", mp.log10(2)):
        parts = pieces(value, [15 if single else 41, bits])
        print(f"static const struct pair {name} = {braces(parts, bits)};")
    print("/* Sums that give pi / 2. All parts are positive, which keeps the sign of a zero. */")
    short = [11] * 4 if single else [33] * 3
    for name, widths in ("half_pi_parts", [bits] * 2), ("short_half_pi_parts", short):
        parts = pieces(mp.pi / 2, [*widths, bits], "d")
        print(f"static const real {name}[] = {braces(parts, bits)};")


def print_fit(fit: Fit, bits: int) -> None:
    terms, error = solve(fit, bits)
    print(f"/* Error 2^{float(mp.log(error, 2)):.1f}. */")
    print(f"static const real {fit.name}_terms[] = {braces(terms, bits)};")


def print_double_tables() -> None:
    print(f"static const real HALF_LOG_TWO_PI = {literal(mp.log(2 * mp.pi) / 2, DOUBLE)};")
    print_fit(stirling(), DOUBLE)
    terms = mp.chebyfit(lambda t: (mp.rgamma(1 + t) - 1) / t, [-0.5, 0.5], 22)[::-1]
    rows = ", ".join(braces(pieces(term, [DOUBLE] * 2), DOUBLE) for term in [1, *terms])
    print(f"/* 1 / gamma(1 + t). */\nstatic const struct pair inverse_gamma_terms[] = {{{rows}}};")
    rows = ", ".join(braces(zero, DOUBLE) for zero in lgamma_zeros())
    print("static const struct lgamma_zero { real hi, lo, slope, curve; }")
    print(f"lgamma_zeros[] = {{{rows}}};")
    with mp.workprec(1400):
        words = [int(mp.ldexp(2 / mp.pi, 64 * i)) % 2**64 for i in range(20)]
    print(f"static const uint64_t two_over_pi_words[] = {{{', '.join(map(hex, words))}}};")


def main() -> None:
    print("/* Written by fit.py, which says what each polynomial approximates. */")
    print("#ifndef LOCKSTEP_MATH_COEFFICIENTS_H\n#define LOCKSTEP_MATH_COEFFICIENTS_H\n")
    print('#include "pair.h"')
    for bits, directive in (FLOAT, "#if IS_FLOAT"), (DOUBLE, "#else"):
        print(f"\n{directive}\n")
        print_constants(bits)
        for family in exponentials, logarithms, circular, error_functions:
            for fit in family(bits == FLOAT):
                print_fit(fit, bits)
    print_double_tables()
    print("\n#endif\n\n#endif")


if __name__ == "__main__":
    main()
