/* In "a[up ? i - 1 : i + 1]" or "(c ? a : b)[i]", each lane picks one of two consecutive rows. A
 * branch with a load in each arm costs much less than a gather. */
#include "analysis/address.h"
#include "loops/foreach.h"
#include "support/edit.h"

enum { DEEPEST_ADDRESS = 6, MOST_LOADS = 32 };

struct choice {
    const struct shapes *shapes;
    LLVMValueRef select;
};

/* The stride that the value has in either arm of the one select that it depends on. */
static bool read_stride(struct choice *choice, LLVMValueRef value, unsigned depth,
                        uint64_t *stride) {
    const struct shapes *shapes = choice->shapes;
    LLVMOpcode opcode = opcode_of(value);
    uint64_t first, second = 0;
    *stride = (uint64_t)shape_of(shapes, value).stride;
    if (is_scalar_shape(shape_of(shapes, value))) return true;
    if (opcode == LLVMSelect && (!choice->select || choice->select == value)) {
        struct shape a = shape_of(shapes, operand(value, 1)),
                     b = shape_of(shapes, operand(value, 2));
        choice->select = value;
        *stride = (uint64_t)a.stride;
        return is_scalar_shape(a) && is_scalar_shape(b) && a.stride == b.stride;
    }
    if (!depth ||
        (opcode != LLVMAdd && opcode != LLVMSub && opcode != LLVMSExt &&
         opcode != LLVMGetElementPtr) ||
        !read_stride(choice, operand(value, 0), depth - 1, &first))
        return false;
    if (opcode == LLVMGetElementPtr) {
        struct offsets offsets = offsets_of(shapes->unit, shapes->arena, value);
        for_each (scaled, offsets.indices) {
            if (!read_stride(choice, scaled->index, depth - 1, stride)) return false;
            second += *stride * (uint64_t)scaled->scale;
        }
    } else if (opcode != LLVMSExt && !read_stride(choice, operand(value, 1), depth - 1, &second)) {
        return false;
    }
    *stride = opcode == LLVMSub ? first - second : first + second;
    return true;
}

static LLVMValueRef build_for_arm(struct choice choice, LLVMValueRef value, unsigned arm) {
    if (value == choice.select) return operand(value, arm);
    if (is_scalar_shape(shape_of(choice.shapes, value))) return value;
    LLVMValueRef copy = LLVMInstructionClone(value);
    for (unsigned i = 0; i < operand_count(value); i++)
        LLVMSetOperand(copy, i, build_for_arm(choice, operand(value, i), arm));
    LLVMInsertIntoBuilder(choice.shapes->unit->builder, copy);
    return copy;
}

static LLVMValueRef load_in_arms(struct choice choice, LLVMValueRef load) {
    struct unit *unit = choice.shapes->unit;
    LLVMBasicBlockRef fork = block_of(load), join = split_before(unit, load), arms[2];
    build_before(unit, load);
    LLVMValueRef phi = LLVMBuildPhi(unit->builder, LLVMTypeOf(load), "");
    for (unsigned arm = 0; arm < 2; arm++) {
        arms[arm] = LLVMInsertBasicBlockInContext(unit->context, join, "chosen");
        build_at_end(unit, arms[arm]);
        LLVMValueRef copy = LLVMInstructionClone(load);
        LLVMSetOperand(copy, 0, build_for_arm(choice, address_of(load), arm + 1));
        LLVMInsertIntoBuilder(unit->builder, copy);
        LLVMBuildBr(unit->builder, join);
        add_incoming(phi, copy, arms[arm]);
    }
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(fork));
    build_at_end(unit, fork);
    LLVMBuildCondBr(unit->builder, operand(choice.select, 0), arms[0], arms[1]);
    return phi;
}

static bool has_choice_of_places(LLVMValueRef function) {
    for_each_instruction (inst, function)
        if (LLVMIsASelectInst(inst) && !is_floating(LLVMTypeOf(inst))) return true;
    return false;
}

void split_chosen_loads(struct unit *unit, const struct foreach *loop) {
    LLVMValueRef body = loop->interior_body ?: loop->body;
    if (!runs_in_unobserved_lanes(loop) || loop->refill.body || !has_choice_of_places(body)) return;
    struct arena scratch = {0};
    const struct shapes *shapes = analyse_whole_body(unit, &scratch, loop, ONE_ROW);
    value_list loads = {0}, selects = {0};
    for_each_instruction (inst, body) {
        struct choice choice = {shapes, NULL};
        uint64_t stride;
        if (LLVMIsALoadInst(inst) && is_plain_access(inst) && !local_at(shapes, address_of(inst)) &&
            read_stride(&choice, address_of(inst), DEEPEST_ADDRESS, &stride) && choice.select &&
            stride == accessed_bytes(unit, inst) && loads.count < MOST_LOADS) {
            push(&scratch, loads, inst);
            push(&scratch, selects, choice.select);
        }
    }
    /* No load is replaced until the shapes are done with. */
    value_list phis = {0};
    for (unsigned i = 0; i < loads.count; i++)
        push(&scratch, phis, load_in_arms((struct choice){shapes, selects.at[i]}, loads.at[i]));
    for (unsigned i = 0; i < loads.count; i++) replace_instruction(loads.at[i], phis.at[i]);
    if (loads.count) run_function_passes(unit, body, "dce,lcssa");
    arena_free(&scratch);
}
