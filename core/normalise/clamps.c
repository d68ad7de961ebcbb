/* GCC moves a conversion into the arms of a clamp: "x < 0 ? 0 : (char)min(x, 255)". LLVM finds its
 * saturating instructions only where the minimum and maximum come first, and the conversion last.
 */
#include "analysis/induction.h"
#include "normalise/normalise.h"
#include "support/combiners.h"

/* A select that keeps a value on one side of a limit, and otherwise gives that limit. */
static bool restore_clamp(struct unit *unit, LLVMValueRef select, unsigned kept_arm) {
    LLVMValueRef test = operand(select, 0), kept = operand(select, 1 + kept_arm);
    if (!LLVMIsATruncInst(kept) || !LLVMIsAICmpInst(test) ||
        LLVMGetICmpPredicate(test) < LLVMIntSGT)
        return false;
    struct ordering order = read_ordering(test, kept_arm == 0);
    bool is_floor = LLVMIsConstant(order.small);
    LLVMValueRef value = is_floor ? order.large : order.small, inner = operand(kept, 0);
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
    replace_instruction(select, LLVMBuildTrunc(unit->builder, clamped, LLVMTypeOf(select), ""));
    return true;
}

void restore_clamps(struct unit *unit, LLVMValueRef function) {
    bool changed = false;
    for_each_instruction (inst, function)
        changed |= LLVMIsASelectInst(inst) &&
                   (restore_clamp(unit, inst, 0) || restore_clamp(unit, inst, 1));
    if (changed) run_function_passes(unit, function, "dce");
}
