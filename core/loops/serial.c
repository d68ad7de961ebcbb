/* A foreach as a plain loop: inside another, under varying control, or on a GPU. */
#include "loops/foreach.h"
#include "support/edit.h"
#include "support/flow.h"

struct axis {
    LLVMValueRef low, high, counter, index;
    bool is_signed;
};

static LLVMValueRef is_below_end(struct unit *unit, const struct axis *axis, LLVMValueRef value) {
    return LLVMBuildICmp(unit->builder, axis->is_signed ? LLVMIntSLT : LLVMIntULT, value,
                         axis->high, "");
}

static LLVMValueRef next_index(struct unit *unit, const struct axis *axis) {
    LLVMValueRef one = const_int(LLVMTypeOf(axis->index), 1);
    return (axis->is_signed ? LLVMBuildNSWAdd : LLVMBuildNUWAdd)(unit->builder, axis->index, one,
                                                                 "");
}

void serialise_foreach(struct unit *unit, LLVMValueRef marker) {
    struct foreach_blocks blocks = isolate_foreach(unit, marker);
    unsigned flags = LLVMConstIntGetZExtValue(operand(marker, 0));
    struct axis x = {operand(marker, 3), operand(marker, 4), .is_signed = flags & FOREACH_X_SIGNED};
    struct axis y = {operand(marker, 1), operand(marker, 2), .is_signed = flags & FOREACH_Y_SIGNED};
    build_before(unit, LLVMGetBasicBlockTerminator(blocks.before));
    x.counter = new_variable(unit, x.low);
    y.counter = new_variable(unit, y.low);

    build_before(unit, first_non_phi(blocks.header));
    x.index = read_variable(unit, x.counter);
    y.index = flags & FOREACH_2D ? read_variable(unit, y.counter) : y.low;
    LLVMValueRef goes_on = is_below_end(unit, &x, x.index);
    if (flags & FOREACH_2D)
        goes_on = LLVMBuildAnd(unit->builder, goes_on, is_below_end(unit, &y, y.index), "");
    if (blocks.index[0]) replace_instruction(blocks.index[0], x.index);
    if (blocks.index[1]) replace_instruction(blocks.index[1], y.index);
    replace_instruction(marker, goes_on);
    if (!blocks.latch) return;

    build_before(unit, LLVMGetBasicBlockTerminator(blocks.latch));
    LLVMValueRef next = next_index(unit, &x);
    if (flags & FOREACH_2D) {
        LLVMValueRef stays_in_row = is_below_end(unit, &x, next);
        next = LLVMBuildSelect(unit->builder, stays_in_row, next, x.low, "");
        write_variable(
            unit, y.counter,
            LLVMBuildSelect(unit->builder, stays_in_row, y.index, next_index(unit, &y), ""));
    }
    write_variable(unit, x.counter, next);
}

void serialise_foreach_loops(struct unit *unit, LLVMValueRef function) {
    value_list markers = {0};
    for_each_instruction (inst, function)
        if (builtin_of(inst) == BUILTIN_FOREACH) push(unit->arena, markers, inst);
    for_each (marker, markers) serialise_foreach(unit, *marker);
}
