/* Pick the way to widen each instruction. */
#include "widen/widen.h"

/* Only the uniform copy may keep its no-wrap flags: the others work on lane 0, which may be off. */
static void widen_scalar(struct widener *w, LLVMValueRef inst, struct row *result, unsigned row) {
    struct unit *unit = w->unit;
    LLVMValueRef copy = copy_instruction(unit, inst);
    for (unsigned i = 0; i < operand_count(inst); i++)
        LLVMSetOperand(copy, i, scalar_of(w, operand(inst, i), row));
    if (is_trapping_division(inst) && row_may_be_off(w, shape_of(w->shapes, inst))) {
        LLVMValueRef is_on = build_any(unit, full_mask(w, w->mask.rows[row]));
        LLVMSetOperand(copy, 1,
                       LLVMBuildSelect(unit->builder, is_on, operand(copy, 1),
                                       const_int(LLVMTypeOf(inst), 1), ""));
    }
    const struct local *local = LLVMIsAGetElementPtrInst(inst) ? local_at(w->shapes, inst) : NULL;
    if (local && local->granule) LLVMGEPSetNoWrapFlags(copy, 0);
    LLVMInsertIntoBuilder(unit->builder, copy);
    result->scalar = copy;
}

void widen_uniform(struct widener *w, LLVMValueRef inst) {
    struct wide wide = define(w, inst);
    for (unsigned row = 0; row < row_count(w, wide.shape); row++)
        widen_scalar(w, inst, &wide.rows[row], row);
}

static bool has_linear_operand(const struct widener *w, LLVMValueRef inst) {
    for (unsigned i = 0; i < operand_count(inst); i++)
        if (shape_of(w->shapes, operand(inst, i)).kind == SHAPE_LINEAR) return true;
    return false;
}

static void widen_arithmetic(struct widener *w, LLVMValueRef inst) {
    struct shape shape = shape_of(w->shapes, inst);
    if (shape.kind <= SHAPE_UNIFORM && !has_linear_operand(w, inst)) {
        widen_uniform(w, inst);
        return;
    }
    if (!is_scalar_shape(shape) && !has_vector_operation(inst)) {
        widen_per_lane(w, inst);
        return;
    }
    struct wide wide = define(w, inst);
    for (unsigned row = 0; row < row_count(w, shape); row++) {
        if (!is_scalar_shape(shape)) wide.rows[row].vector = widen_operation(w, inst, row);
        if (shape.kind != SHAPE_VARYING) widen_linear(w, inst, &wide.rows[row], row);
    }
}

void widen_instruction(struct widener *w, LLVMValueRef inst) {
    /* Some have been done along with an earlier one. */
    if (is_hint(inst) || map_get(&w->wides, inst)) return;
    switch (opcode_of(inst)) {
    case LLVMAlloca: widen_alloca(w, inst); break;
    case LLVMLoad:
    case LLVMStore: widen_access(w, inst); break;
    case LLVMFence: widen_uniform(w, inst); break;
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
    case LLVMVAArg: widen_atomic(w, inst); break;
    case LLVMCall:
        if (is_lanewise_call(inst))
            widen_arithmetic(w, inst);
        else if (builtin_of(inst))
            widen_builtin(w, inst);
        else
            widen_call(w, inst);
        break;
    default:
        if (!widen_sum(w, inst)) widen_arithmetic(w, inst);
    }
}
