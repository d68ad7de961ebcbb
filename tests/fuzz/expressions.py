"""Expressions with no side effects, defined for any values of their operands.

The sign and payload of a NaN, and the zero that a minimum picks, never reach a result.
"""

from dataclasses import replace

from scope import BOOL, F32, F64, I32, INTEGERS, SCALARS, U32, Place, Scope, Type
from tree import Node, Text, code


def constant(scope: Scope, type: Type) -> str:
    if type.is_float:
        return f"({type}){scope.pick([0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 3.0, 0.1, -7.25, 1e3, 1e-3])}"
    top = 1 << type.bits - 1
    if scope.chance(0.75):
        return f"({type}){scope.number(-3, 17)}"
    return f"({type}){scope.pick([top, top - 1, 2 * top - 1, scope.number(0, 2 * top - 1)]):#x}"


def converted(value: Text, source: Type, target: Type) -> Node:
    if source.is_float and not target.is_float and target != BOOL:
        suffix = "f" if source == F32 else ""
        whole = "uint64_t" if target.name == "uint64_t" else f"int{max(target.bits, 32)}_t"
        return code(f"({target})TRUNCATED({whole}, $, 2e9{suffix})", value)
    return code(f"({target})$", value)


def readable(scope: Scope) -> list[Place]:
    return [place for place in scope.places if place.is_steady or not scope.is_steady]


def leaf(scope: Scope, type: Type) -> Node:
    places = readable(scope)
    alike = [place for place in places if place.type.is_float == type.is_float]
    if not places or scope.chance(0.12):
        return code(constant(scope, type))
    place = scope.pick(alike if alike and scope.chance(0.9) else places)
    return converted(place.spell(scope.shallower()), place.type, type)


def value(scope: Scope, type: Type) -> Node:
    """An expression of the type, before promotion."""
    if scope.depth < 0:
        return code(constant(scope, type))
    if scope.depth == 0 or scope.chance(0.25):
        made = leaf(scope, type)
    elif type == BOOL:
        made = code("(_Bool)$", condition(scope))
    else:
        maker = scope.pick_maker(FLOAT_MAKERS if type.is_float else INTEGER_MAKERS)
        made = maker(scope.shallower(), type)
    return code("$", made).or_else(f"({type})1")


def small(scope: Scope) -> Node:
    """An int of at most 15 bits and a sign."""
    form = scope.pick(["(int)(int16_t)$", "(int)(uint8_t)$", "($ & 1023)", "($ % 100)"])
    return code(form, value(scope, I32))


def below(scope: Scope, limit: int) -> Node:
    """An index from 0 to limit - 1."""
    counters = [name for name, bound in scope.counters if bound <= limit]
    if counters and scope.chance(0.6):
        return code(scope.pick(counters))
    if scope.depth < 0 or scope.chance(0.2):
        return code(str(scope.number(0, limit - 1)))
    scope = scope.steady(scope.is_steady or scope.chance(0.25))
    if limit & (limit - 1) == 0:
        return code(f"($ & {limit - 1})", value(scope, scope.pick(INTEGERS)))
    return code(f"($ % {limit})", value(scope, scope.pick(INTEGERS).wrapping))


def condition(scope: Scope) -> Node:
    inner = scope.shallower()
    if scope.depth > 0 and scope.chance(0.2):
        left, right = (condition(inner.steady(scope.is_steady or scope.chance(0.2))) for _ in "lr")
        operator = scope.pick(["&&", "&&", "||", "||", "&", "|", "^"])
        return code(f"($ {operator} $)", left, right).or_else(left, right)
    inner = replace(inner, depth=max(inner.depth, 0)) if scope.depth >= 0 else inner
    if scope.chance(0.35):
        test = scope.pick(["($ & 1) != 0", "($ & 6) == 0", "$ % 3 == 1", "($ & 28) != 0"])
        made = code(f"({test})", value(inner, scope.pick(INTEGERS)))
    else:
        type = scope.pick(SCALARS)
        operator = scope.pick(["<", "<", ">", ">", "<=", ">=", "==", "!="])
        negation = scope.pick(["", "", "", "!"])
        made = code(f"{negation}($ {operator} $)", value(inner, type), value(inner, type))
    return made.or_else("1", "0")


def binary(scope: Scope, type: Type, form: str) -> Node:
    left, right = value(scope, type), value(scope, type)
    return code(f"({type})({form})", left, right).or_else(left, right)


def wrapping_arithmetic(scope: Scope, type: Type) -> Node:
    return binary(scope, type, f"({type.wrapping})$ {scope.pick('++--*')} ({type.wrapping})$")


def signed_arithmetic(scope: Scope, type: Type) -> Node:
    return code(f"({type})($ {scope.pick('+-*')} $)", small(scope), small(scope))


def bitwise(scope: Scope, type: Type) -> Node:
    return binary(scope, type, f"$ {scope.pick(['&', '|', '^', '^ ~'])} $")


def shift(scope: Scope, type: Type) -> Node:
    form = scope.pick(["$ >> $", f"({type.wrapping})$ << $"])
    return code(f"({type})({form})", value(scope, type), below(scope, type.bits))


def division(scope: Scope, type: Type) -> Node:
    operator, dividend = scope.pick("/%"), value(scope, type)
    if scope.chance(0.3):
        return code(f"({type})($ {operator} {scope.pick([2, 3, 7, 10, 16, 255, -5])})", dividend)
    divisor = value(scope.steady(scope.is_steady or scope.chance(0.5)), type)
    if scope.chance(0.4):
        return code(f"({type})($ {operator} (($ & 127) + 1))", dividend, divisor)
    # Only control flow keeps the division from trapping.
    guard = scope.pick(["$ > 0", "(uint64_t)$ + 1 > 1"])
    return code(f"({type})({guard} ? $ {operator} $ : 5)", divisor, dividend, divisor)


def choice(scope: Scope, type: Type) -> Node:
    left, right = value(scope, type), value(scope, type)
    test = condition(scope.steady(scope.is_steady or scope.chance(0.2)))
    return code(f"({type})($ ? $ : $)", test, left, right).or_else(left, right)


def extreme(scope: Scope, type: Type) -> Node:
    left, right = value(scope, type), value(scope, type)
    return code(f"({type})($ {scope.pick('<>')} $ ? $ : $)", left, right, left, right)


def conversion(scope: Scope, type: Type) -> Node:
    source = scope.pick(SCALARS)
    return converted(value(scope, source), source, type)


def truth(scope: Scope, type: Type) -> Node:
    return code(f"({type})$", condition(scope))


def bit_builtin(scope: Scope, type: Type) -> Node:
    bits = type.wrapping.bits
    suffix = "ll" if bits == 64 else ""
    forms = [f"popcount{suffix}($)", f"clz{suffix}($ | 1)", f"ctz{suffix}($ | 256)"]
    forms += [f"bswap{bits}($)", f"parity{suffix}($)", f"ffs{suffix}($)", "abs((int16_t)$)"]
    return code(f"({type})__builtin_{scope.pick(forms)}", value(scope, type.wrapping))


def checked_arithmetic(scope: Scope, type: Type) -> Node:
    overflows = f"__builtin_{scope.pick(['add', 'sub', 'mul'])}_overflow($, $, &({type}){{0}})"
    form = scope.pick(["ls_add_sat($, $)", "ls_sub_sat($, $)", overflows])
    return code(f"({type}){form}", value(scope, type), value(scope, scope.pick([type, type, I32])))


def wide_product(scope: Scope, type: Type) -> Node:
    wide = "unsigned __int128" if type.bits == 64 else "uint64_t"
    return binary(scope, type, f"({wide})$ * ({wide})$ >> {type.bits}")


def table(scope: Scope, type: Type) -> Node:
    name, size = scope.global_name("table"), scope.pick([2, 3, 4, 8, 13, 16, 32, 64])
    entries = ", ".join(constant(scope, type) for _ in range(size))
    scope.program.definitions.append(
        code(f"static const {type} {name}[] = {{{entries}}};").or_else("")
    )
    return code(f"{name}[$]", below(scope, size))


def call(scope: Scope, type: Type) -> Node:
    if not scope.program.functions:
        return leaf(scope, type)
    function = scope.pick(scope.program.functions)
    return converted(function.call(scope), function.result, type)


def call_out(scope: Scope, type: Type) -> Node:
    if scope.chance(0.3):
        return code(f"({type})sum_varargs(2, $, $)", value(scope, U32), value(scope, U32))
    return code(f"({type})scramble($)", value(scope, U32))


def float_arithmetic(scope: Scope, type: Type) -> Node:
    return binary(scope, type, f"$ {scope.pick('++--**/')} $")


def exact_math(scope: Scope, type: Type) -> Node:
    suffix = "" if type == F64 else "f"
    if scope.chance(0.3):
        # The sum hides which zero was picked.
        return binary(scope, type, f"{scope.pick(['fmin', 'fmax'])}{suffix}($, $) + ({type})0.25")
    name = scope.pick(["fabs", "sqrt", "floor", "ceil", "trunc", "rint", "round"])
    return code(f"{name}{suffix}($)", value(scope, type))


def negation(scope: Scope, type: Type) -> Node:
    return code("(- $)", value(scope, type))


COMMON_MAKERS = {choice: 4, extreme: 2, conversion: 4, table: 1, call: 6}
INTEGER_MAKERS = COMMON_MAKERS | {
    wrapping_arithmetic: 10,
    signed_arithmetic: 4,
    bitwise: 6,
    shift: 3,
    division: 2,
    truth: 1,
    bit_builtin: 1,
    checked_arithmetic: 1,
    wide_product: 1,
    call_out: 1,
}
FLOAT_MAKERS = COMMON_MAKERS | {float_arithmetic: 14, exact_math: 3, negation: 1}
