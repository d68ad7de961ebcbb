/* Calls and atomic operations. */
#include "widen/widen.h"

static bool is_once_for_gang(const struct shapes *shapes, LLVMValueRef inst) {
    return has_uniform_operands(shapes, inst) &&
           !(has_side_effects(inst) && acts_per_lane(shapes, inst));
}

static void call_variant(struct widener *w, LLVMValueRef call) {
    struct unit *unit = w->unit;
    LLVMValueRef callee = callee_of(call), mask = w->mask.rows[0];
    unsigned count = LLVMGetNumArgOperands(call);
    struct parameter *parameters = new_array(unit->arena, struct parameter, count);
    LLVMValueRef *arguments = new_array(w->arena, LLVMValueRef, count + 1);
    for (unsigned i = 0; i < count; i++) {
        bool is_shared = is_uniform(shape_of(w->shapes, operand(call, i)));
        parameters[i].shape.kind = is_shared ? SHAPE_UNIFORM : SHAPE_VARYING;
        arguments[i] = (is_shared ? scalar_of : vector_of)(w, operand(call, i), 0);
    }
    struct gang_context context = w->shapes->context;
    context.parameters = parameters;
    context.lanes_are_iterations |= is_lane_function(callee);
    context.is_masked |=
        context.lanes_are_iterations || !has_entry_lanes(w->shapes, node_of(w->shapes->cfg, call));
    arguments[count] = full_mask(w, mask);
    LLVMValueRef variant = variant_of(w->workshop, callee, context, w->gang.lanes, w->instance);
    LLVMValueRef result = build_variant_call(unit, variant, arguments, count + 1);
    struct wide wide = define(w, call);
    if (is_unused(call)) return;
    if (is_scalar_shape(wide.shape))
        wide.rows->scalar = build_lane_of(unit, result, LLVMTypeOf(call), 0);
    else
        wide.rows->vector = result;
}

bool calls_variant(const struct shapes *shapes, LLVMValueRef inst) {
    LLVMValueRef callee = exact_callee(inst);
    if (!callee || is_foreach_call(inst) || is_scalar_only(callee) ||
        LLVMIsFunctionVarArg(LLVMGlobalGetValueType(callee)))
        return false;
    return !is_once_for_gang(shapes, inst) ||
           builtins_reached(shapes->arena, callee) & (lane_observers() | only(BUILTIN_FOREACH));
}

/* One request for each cache line that a row covers is enough. */
static void widen_prefetch(struct widener *w, LLVMValueRef call) {
    enum { LINE_BYTES = 64 };
    struct shape shape = shape_of(w->shapes, operand(call, 0));
    if (!is_scalar_shape(shape)) {
        widen_per_lane(w, call);
        return;
    }
    uint64_t stride = shape.stride < 0 ? 0 - (uint64_t)shape.stride : (uint64_t)shape.stride;
    unsigned lanes_in_line = stride ? MAX(LINE_BYTES / stride, 1) : w->gang.lanes;
    for (unsigned row = 0; row < row_count(w, shape); row++)
        for (unsigned lane = 0; lane < w->gang.lanes; lane += lanes_in_line) {
            LLVMValueRef copy = copy_instruction(w->unit, call);
            LLVMSetOperand(
                copy, 0,
                build_offset(w->unit, scalar_of(w, operand(call, 0), row),
                             const_i64(w->unit, (int64_t)((uint64_t)shape.stride * lane))));
            LLVMInsertIntoBuilder(w->unit->builder, copy);
        }
}

void widen_call(struct widener *w, LLVMValueRef call) {
    if (is_foreach_call(call))
        widen_foreach(w, map_get(&w->instance->loops, call));
    else if (calls_intrinsic(call, "llvm.prefetch"))
        widen_prefetch(w, call);
    /* widen_alloca reuses a variable-length array's memory instead. */
    else if (calls_intrinsic(call, "llvm.stacksave"))
        define(w, call).rows->scalar = LLVMConstNull(LLVMTypeOf(call));
    else if (calls_variant(w->shapes, call))
        call_variant(w, call);
    else if (is_once_for_gang(w->shapes, call))
        widen_uniform(w, call);
    else if (!widen_imported_call(w, call))
        widen_per_lane(w, call);
}

bool combiner_of_atomic(LLVMValueRef inst, enum combiner *combiner) {
    if (opcode_of(inst) != LLVMAtomicRMW || LLVMGetVolatile(inst)) return false;
    for (*combiner = COMBINE_ADD; *combiner <= COMBINE_UNSIGNED_MAX; ++*combiner) {
        LLVMAtomicRMWBinOp operation;
        if (atomic_for_combiner(*combiner, LLVMTypeOf(inst), &operation) &&
            operation == LLVMGetAtomicRMWBinOp(inst))
            return true;
    }
    return false;
}

void widen_atomic(struct widener *w, LLVMValueRef inst) {
    struct unit *unit = w->unit;
    enum combiner combiner;
    if (is_once_for_gang(w->shapes, inst)) {
        widen_uniform(w, inst);
        return;
    }
    bool can_combine = combiner_of_atomic(inst, &combiner) &&
                       is_uniform(shape_of(w->shapes, operand(inst, 0))) &&
                       has_vector_form(LLVMTypeOf(inst));
    if (!can_combine || (!is_unused(inst) && (w->gang.rows > 1 || is_floating(LLVMTypeOf(inst))))) {
        widen_per_lane(w, inst);
        return;
    }
    /* The lanes act as if one after another, with no other thread in between. */
    LLVMValueRef copy = copy_instruction(unit, inst);
    LLVMSetOperand(copy, 0, scalar_of(w, operand(inst, 0), 0));
    LLVMSetOperand(copy, 1, build_reduction(w, operand(inst, 1), combiner));
    LLVMInsertIntoBuilder(unit->builder, copy);
    if (!is_unused(inst))
        define(w, inst).rows->vector =
            build_combine(unit, combiner, build_splat(unit, copy, w->gang.lanes),
                          build_scan(w, operand(inst, 1), combiner));
}
