/* Bounds on sums of the index, counters and invariants, over the iterations that a test is given.
 */
#include "loops/test.h"

enum { DEEPEST = 8, LARGEST_FACTOR = 1 << 12 };

/* Values of 64 bits are tested to lie within this many, so that no interval overflows. */
enum { TRUSTED_BITS = 40 };

static bool is_leaf(struct sharing *sharing, LLVMValueRef value) {
    struct induction counter;
    if (value == body_parameter(sharing->loop, BODY_X) || is_invariant(sharing, value)) return true;
    return is_bounded_counter(sharing, value, &counter) && counter.is_exact;
}

static bool is_small_factor(LLVMValueRef value) {
    int64_t factor;
    return is_const_int(value, &factor) && factor >= -LARGEST_FACTOR && factor <= LARGEST_FACTOR;
}

/* Only one product may stand above a leaf, which keeps the intervals far from 64 bits. */
static bool can_bound(struct sharing *sharing, LLVMValueRef value, bool may_multiply,
                      unsigned depth) {
    if (kind_of(value) != LLVMIntegerTypeKind || bits_of(value) > 64 || bits_of(value) < 32)
        return false;
    if (is_leaf(sharing, value)) return true;
    LLVMOpcode opcode = opcode_of(value);
    if (!depth) return false;
    if (opcode == LLVMSExt || opcode == LLVMZExt || opcode == LLVMTrunc)
        return can_bound(sharing, operand(value, 0), may_multiply, depth - 1);
    if (opcode == LLVMMul) {
        if (!may_multiply ||
            (!is_small_factor(operand(value, 0)) && !is_small_factor(operand(value, 1))))
            return false;
        may_multiply = false;
    } else if (opcode != LLVMAdd && opcode != LLVMSub) {
        return false;
    }
    return can_bound(sharing, operand(value, 0), may_multiply, depth - 1) &&
           can_bound(sharing, operand(value, 1), may_multiply, depth - 1);
}

bool has_interval(struct sharing *sharing, LLVMValueRef value) {
    return can_bound(sharing, value, true, DEEPEST);
}

static void require_within(struct test *test, struct interval range, unsigned bits,
                           bool is_unsigned) {
    int64_t highest = (int64_t)((1ull << (MIN(bits, TRUSTED_BITS) - !is_unsigned)) - 1);
    fail_if(test, binary(test, LLVMOr,
                         less(test, range.low, number(test, is_unsigned ? 0 : -highest - 1)),
                         less(test, number(test, highest), range.high)));
}

static struct interval leaf_interval(struct test *test, LLVMValueRef value) {
    struct sharing *sharing = test->sharing;
    struct induction counter;
    bool is_counter = LLVMIsAPHINode(value) && is_bounded_counter(sharing, value, &counter);
    test->needs_one_row |=
        is_counter
            ? depends_on_row(sharing, counter.first) || depends_on_row(sharing, counter.limit)
            : value != body_parameter(sharing->loop, BODY_Y) && depends_on_row(sharing, value);
    struct interval range = range_of(test, (struct factor){value, false});
    if (is_counter) range = between(test, range.low, range.high);
    if (bits_of(value) == 64) require_within(test, range, 64, false);
    return range;
}

/* An interval that holds the value, or one that differs from it by wrapping round its type. */
static struct interval interval_of(struct test *test, LLVMValueRef value) {
    if (is_leaf(test->sharing, value)) return leaf_interval(test, value);
    LLVMOpcode opcode = opcode_of(value);
    if (opcode == LLVMTrunc) return interval_of(test, operand(value, 0));
    if (LLVMIsACastInst(value)) return exact_interval(test, operand(value, 0), opcode == LLVMZExt);
    struct interval a = interval_of(test, operand(value, 0)),
                    b = interval_of(test, operand(value, 1));
    if (opcode == LLVMSub) b = (struct interval){b.high, b.low};
    LLVMValueRef low = binary(test, opcode, a.low, b.low),
                 high = binary(test, opcode, a.high, b.high);
    return opcode == LLVMMul ? between(test, low, high) : (struct interval){low, high};
}

struct interval exact_interval(struct test *test, LLVMValueRef value, bool is_unsigned) {
    struct interval range = interval_of(test, value);
    if (is_unsigned || !is_invariant(test->sharing, value))
        require_within(test, range, bits_of(value), is_unsigned);
    return range;
}

LLVMValueRef build_in_64_bits(struct sharing *sharing, LLVMValueRef value) {
    struct unit *unit = sharing->unit;
    if (value == body_parameter(sharing->loop, BODY_X) ||
        value == body_parameter(sharing->loop, BODY_Y))
        return build_extended(unit, sharing->loop->flags,
                              value == body_parameter(sharing->loop, BODY_Y), value);
    if (is_leaf(sharing, value))
        return LLVMBuildSExtOrBitCast(unit->builder, value, int_type(unit, 64), "");
    LLVMValueRef first = build_in_64_bits(sharing, operand(value, 0));
    return LLVMIsACastInst(value)
               ? first
               : LLVMBuildBinOp(unit->builder, opcode_of(value), first,
                                build_in_64_bits(sharing, operand(value, 1)), "");
}

LLVMValueRef build_at_index(struct sharing *sharing, LLVMValueRef value, LLVMValueRef index) {
    LLVMBuilderRef builder = sharing->unit->builder;
    if (is_leaf(sharing, value))
        return value == body_parameter(sharing->loop, BODY_X) ? index : value;
    LLVMValueRef first = build_at_index(sharing, operand(value, 0), index);
    return LLVMIsACastInst(value)
               ? LLVMBuildCast(builder, opcode_of(value), first, LLVMTypeOf(value), "")
               : LLVMBuildBinOp(builder, opcode_of(value), first,
                                build_at_index(sharing, operand(value, 1), index), "");
}
