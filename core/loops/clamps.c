/* Clamps and comparisons of small integers, in the forms that narrow arithmetic needs. */
#include "analysis/induction.h"
#include "analysis/ranges.h"
#include "loops/chain.h"
#include "support/combiners.h"

/* A select that keeps a value on one side of a limit, and otherwise gives that limit. GCC moves a
 * conversion into its arms: "x < 0 ? 0 : (char)min(x, 255)". LLVM finds its saturating instructions
 * only where the minimum and maximum come first, and the conversion last. */
static bool restore_clamp(struct unit *unit, LLVMValueRef select, unsigned kept_arm) {
    LLVMValueRef test = operand(select, 0), kept = operand(select, 1 + kept_arm);
    if (LLVMIsConstant(kept) || kind_of(kept) != LLVMIntegerTypeKind || !LLVMIsAICmpInst(test) ||
        LLVMGetICmpPredicate(test) < LLVMIntSGT)
        return false;
    struct ordering order = read_ordering(test, kept_arm == 0);
    bool is_floor = LLVMIsConstant(order.small);
    LLVMValueRef value = is_floor ? order.large : order.small,
                 inner = LLVMIsATruncInst(kept) && kept != value ? operand(kept, 0) : kept;
    int64_t bound, other;
    if (!is_const_int(is_floor ? order.small : order.large, &bound) || bound != (int32_t)bound)
        return false;
    /* The last value that is kept, or the first that is not: the limit may be either. */
    int64_t inward = is_floor ? 1 : -1, limit = bound + order.is_strict * inward;
    if (const_int(LLVMTypeOf(select), limit) != operand(select, 2 - kept_arm)) limit -= inward;
    bool is_other_limit = calls_intrinsic(inner, is_floor ? "llvm.smin" : "llvm.smax") &&
                          operand(inner, 0) == value && is_const_int(operand(inner, 1), &other) &&
                          (is_floor ? other >= limit : other <= limit);
    if (const_int(LLVMTypeOf(select), limit) != operand(select, 2 - kept_arm) ||
        (inner != value && !is_other_limit) || limit != (int32_t)limit || bits_of(value) < 32)
        return false;
    build_before(unit, select);
    LLVMValueRef clamped = build_combine(unit, is_floor ? COMBINE_MAX : COMBINE_MIN, inner,
                                         const_int(LLVMTypeOf(value), limit));
    replace_instruction(select,
                        LLVMBuildTruncOrBitCast(unit->builder, clamped, LLVMTypeOf(select), ""));
    return true;
}

void restore_clamps(struct unit *unit, LLVMValueRef function) {
    bool changed = false;
    for_each_instruction (inst, function)
        changed |= LLVMIsASelectInst(inst) &&
                   (restore_clamp(unit, inst, 0) || restore_clamp(unit, inst, 1));
    if (changed) run_function_passes(unit, function, "dce");
}

static bool is_small(struct range range) { return range.low > INT16_MIN && range.high < INT16_MAX; }

/* If one operand is uniform and the other small, gives the first's position and the second's range.
 */
static bool read_operands(const struct shapes *shapes, struct map *ranges, LLVMValueRef inst,
                          unsigned *position, struct range *other) {
    *position = shape_of(shapes, operand(inst, 1)).kind <= SHAPE_UNIFORM;
    LLVMValueRef uniform = operand(inst, *position), varying = operand(inst, !*position);
    if (LLVMTypeOf(uniform) != int_type(shapes->unit, 32) ||
        shape_of(shapes, uniform).kind > SHAPE_UNIFORM ||
        shape_of(shapes, varying).kind != SHAPE_VARYING || is_small(range_of_int(ranges, uniform)))
        return false;
    *other = range_of_int(ranges, varying);
    return is_small(*other);
}

static void bound_operand(struct unit *unit, LLVMValueRef inst, unsigned position,
                          struct range bounds) {
    if (!is_small(bounds)) return;
    build_before(unit, inst);
    LLVMValueRef value =
        build_combine(unit, COMBINE_MIN, operand(inst, position), const_i32(unit, bounds.high));
    LLVMSetOperand(inst, position,
                   build_combine(unit, COMBINE_MAX, value, const_i32(unit, bounds.low)));
}

/* Whether nothing uses the value but a clamp at both ends. */
static bool read_clamp(LLVMValueRef value, struct range *limits) {
    *limits = (struct range){INT64_MIN, INT64_MAX};
    for (unsigned i = 0; i < 2; i++) {
        value = only_user(value);
        bool is_min = value && calls_intrinsic(value, "llvm.smin");
        if (!value || (!is_min && !calls_intrinsic(value, "llvm.smax")) ||
            !is_const_int(operand(value, 1), is_min ? &limits->high : &limits->low))
            return false;
    }
    return is_small(*limits) && limits->low <= limits->high;
}

/* A threshold or an offset that is known only at run time acts alike for all values past a bound.
 */
void bound_uniform_operands(const struct shapes *shapes) {
    struct map ranges = {.arena = shapes->arena};
    for_each_instruction (inst, shapes->cfg->function) {
        LLVMOpcode opcode = opcode_of(inst);
        bool is_sum = (opcode == LLVMAdd || opcode == LLVMSub) && LLVMGetNSW(inst);
        unsigned position;
        struct range other, limits;
        if ((!is_sum && opcode != LLVMICmp) || (is_sum && !read_clamp(inst, &limits)) ||
            !read_operands(shapes, &ranges, inst, &position, &other))
            continue;
        struct range bounds;
        if (opcode == LLVMICmp)
            bounds = (struct range){MIN(other.low, 0) - 1, MAX(other.high, 0) + 1};
        else if (opcode == LLVMAdd)
            bounds = (struct range){limits.low - other.high, limits.high - other.low};
        else if (position == 1)
            bounds = (struct range){other.low - limits.high, other.high - limits.low};
        else
            bounds = (struct range){limits.low + other.low, limits.high + other.high};
        bound_operand(shapes->unit, inst, position, bounds);
    }
}
