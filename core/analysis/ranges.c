/* An expression in which no value is multiplied by itself is largest and smallest where each value
 * is. That also bounds sums like "a * t + b * (255 - t)", which intervals alone would not. */
#include "analysis/ranges.h"

enum { LARGEST_SHIFT = 16, MOST_LEAVES = 8, MOST_STEPS = 64, DEEPEST = 8 };

/* A sum of products of leaves. */
struct expression {
    struct map *ranges;
    LLVMValueRef leaves[MOST_LEAVES];
    struct range leaf_ranges[MOST_LEAVES];
    unsigned leaf_count, steps, depth;
    bool is_too_complex, has_square;
};

static struct range range_of(struct map *ranges, LLVMValueRef value, unsigned depth);

static const struct range any_int = {INT32_MIN, INT32_MAX};

static bool is_polynomial(LLVMValueRef value) {
    LLVMOpcode opcode = opcode_of(value);
    int64_t shift;
    if (opcode == LLVMShl)
        return is_const_int(operand(value, 1), &shift) && shift >= 0 && shift < LARGEST_SHIFT;
    return opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul;
}

/* Returns a bit for each leaf that the value holds. */
static unsigned find_leaves(struct expression *expression, LLVMValueRef value) {
    if (LLVMIsAConstantInt(value) ||
        (expression->is_too_complex |= expression->steps++ == MOST_STEPS))
        return 0;
    if (is_polynomial(value)) {
        unsigned left = find_leaves(expression, operand(value, 0)),
                 right = find_leaves(expression, operand(value, 1));
        expression->has_square |= opcode_of(value) == LLVMMul && left & right;
        return left | right;
    }
    for (unsigned i = 0; i < expression->leaf_count; i++)
        if (expression->leaves[i] == value) return 1u << i;
    if ((expression->is_too_complex |= expression->leaf_count == MOST_LEAVES)) return 0;
    expression->leaves[expression->leaf_count] = value;
    expression->leaf_ranges[expression->leaf_count] =
        range_of(expression->ranges, value, expression->depth);
    return 1u << expression->leaf_count++;
}

/* In doubles, which are exact for any result that could fit. */
static double value_at_corner(const struct expression *expression, LLVMValueRef value,
                              unsigned corner) {
    for (unsigned i = 0; i < expression->leaf_count; i++)
        if (expression->leaves[i] == value)
            return (double)(corner >> i & 1 ? expression->leaf_ranges[i].high
                                            : expression->leaf_ranges[i].low);
    if (LLVMIsAConstantInt(value)) return (double)LLVMConstIntGetSExtValue(value);
    double left = value_at_corner(expression, operand(value, 0), corner),
           right = value_at_corner(expression, operand(value, 1), corner);
    LLVMOpcode opcode = opcode_of(value);
    double result = opcode == LLVMAdd   ? left + right
                    : opcode == LLVMSub ? left - right
                                        : left * (opcode == LLVMMul ? right : 1 << (int)right);
    return result < INT32_MIN || result > INT32_MAX ? __builtin_nan("") : result;
}

static struct range span(struct range a, struct range b) {
    return (struct range){MIN(a.low, b.low), MAX(a.high, b.high)};
}

static struct range polynomial_range(struct map *ranges, LLVMValueRef inst, unsigned depth) {
    struct expression expression = {.ranges = ranges, .depth = depth};
    find_leaves(&expression, inst);
    if (expression.is_too_complex || expression.has_square) {
        /* The operands as two unrelated leaves. */
        expression = (struct expression){.leaf_count = 0};
        for (unsigned i = 0; i < 2; i++) {
            if (LLVMIsAConstantInt(operand(inst, i))) continue;
            expression.leaves[expression.leaf_count] = operand(inst, i);
            expression.leaf_ranges[expression.leaf_count++] =
                range_of(ranges, operand(inst, i), depth);
        }
    }
    struct range range = {INT64_MAX, INT64_MIN};
    for (unsigned corner = 0; corner < 1u << expression.leaf_count; corner++) {
        double value = value_at_corner(&expression, inst, corner);
        if (value != value) return any_int;
        range = span(range, (struct range){(int64_t)value, (int64_t)value});
    }
    if (opcode_of(inst) == LLVMMul && operand(inst, 0) == operand(inst, 1)) range.low = 0;
    return range;
}

static struct range scaled_down(struct range from, LLVMValueRef inst) {
    LLVMOpcode opcode = opcode_of(inst);
    int64_t by;
    if (opcode == LLVMLShr && bits_of(inst) == 32 && from.low < 0 &&
        is_const_int(operand(inst, 1), &by) && by > 0 && by < 32)
        return (struct range){0, UINT32_MAX >> by};
    if (!is_const_int(operand(inst, 1), &by) || by <= 0 ||
        (from.low < 0 && (opcode == LLVMLShr || opcode == LLVMUDiv)))
        return any_int;
    if (opcode == LLVMSDiv || opcode == LLVMUDiv)
        return (struct range){from.low / by, from.high / by};
    return by < 32 ? (struct range){from.low >> by, from.high >> by} : any_int;
}

/* GCC and narrow.c do some masks and shifts before they extend. */
static struct range range_of_extended(LLVMValueRef narrow, bool is_signed) {
    int64_t largest = (1ll << MIN(bits_of(narrow), 62)) - 1, constant;
    LLVMOpcode opcode = opcode_of(narrow);
    if (opcode == LLVMZExt) return range_of_extended(operand(narrow, 0), false);
    if (LLVMIsABinaryOperator(narrow) && is_const_int(operand(narrow, 1), &constant) &&
        constant > 0) {
        if (opcode == LLVMAnd) return (struct range){0, constant};
        if (opcode == LLVMLShr && constant < bits_of(narrow) &&
            (bits_of(narrow) < 64 || LLVMIsAZExtInst(operand(narrow, 0))))
            return (struct range){0, range_of_extended(operand(narrow, 0), false).high >> constant};
    }
    return is_signed ? (struct range){-(largest + 1) / 2, largest / 2} : (struct range){0, largest};
}

static struct range compute_range(struct map *ranges, LLVMValueRef inst, unsigned depth) {
    LLVMOpcode opcode = opcode_of(inst);
    if (is_polynomial(inst)) return polynomial_range(ranges, inst, depth);
    if (opcode == LLVMZExt || opcode == LLVMSExt)
        return range_of_extended(operand(inst, 0), opcode == LLVMSExt);
    if (is_choice(inst)) {
        struct range all = {INT32_MAX, INT32_MIN};
        for (unsigned i = first_alternative(inst); i < operand_count(inst); i++)
            all = span(all, range_of(ranges, operand(inst, i), depth));
        return all;
    }
    if (opcode == LLVMAShr || opcode == LLVMLShr || opcode == LLVMSDiv || opcode == LLVMUDiv)
        return scaled_down(range_of(ranges, operand(inst, 0), depth), inst);
    if (calls_intrinsic(inst, "llvm.abs")) {
        struct range from = range_of(ranges, operand(inst, 0), depth);
        return from.low > INT32_MIN ? (struct range){0, MAX(-from.low, from.high)} : any_int;
    }
    bool is_min = calls_intrinsic(inst, "llvm.smin");
    if (opcode != LLVMAnd && !is_min && !calls_intrinsic(inst, "llvm.smax")) return any_int;
    struct range a = range_of(ranges, operand(inst, 0), depth),
                 b = range_of(ranges, operand(inst, 1), depth);
    if (opcode == LLVMAnd)
        return b.low >= 0   ? (struct range){0, b.high}
               : a.low >= 0 ? (struct range){0, a.high}
                            : any_int;
    return is_min ? (struct range){MIN(a.low, b.low), MIN(a.high, b.high)}
                  : (struct range){MAX(a.low, b.low), MAX(a.high, b.high)};
}

static struct range range_of(struct map *ranges, LLVMValueRef value, unsigned depth) {
    int64_t constant;
    if (is_const_int(value, &constant)) return (struct range){constant, constant};
    struct range *known = map_get(ranges, value);
    if (known) return *known;
    if (!depth || !LLVMIsAInstruction(value)) return any_int;
    known = new_array(ranges->arena, struct range, 1);
    *known = compute_range(ranges, value, depth - 1);
    map_set(ranges, value, known);
    return *known;
}

struct range range_of_int(struct map *ranges, LLVMValueRef value) {
    return range_of(ranges, value, DEEPEST);
}

bool has_short_range(struct arena *arena, LLVMValueRef index, bool is_unsigned, int64_t most,
                     struct range *range) {
    if (kind_of(index) != LLVMIntegerTypeKind || bits_of(index) > 64) return false;
    *range = bits_of(index) == 32 ? range_of_int(&(struct map){.arena = arena}, index)
                                  : range_of_extended(index, !is_unsigned);
    return range->high - range->low < most && !(is_unsigned && range->low < 0);
}
