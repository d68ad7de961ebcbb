#include "support/flow.h"

#include <string.h>

/* Keeps the blocks in the order in which they are built. */
static LLVMBasicBlockRef next_block(struct unit *unit, const char *name) {
    LLVMBasicBlockRef current = LLVMGetInsertBlock(unit->builder);
    LLVMBasicBlockRef block = append_block(unit, LLVMGetBasicBlockParent(current), name);
    LLVMMoveBasicBlockAfter(block, current);
    return block;
}

static void set_likelihood(struct unit *unit, LLVMValueRef branch, enum likelihood likelihood) {
    enum { OFTEN = 2000 };
    static const char kind[] = "branch_weights";
    LLVMMetadataRef parts[] = {
        LLVMMDStringInContext2(unit->context, kind, sizeof kind - 1),
        LLVMValueAsMetadata(const_i32(unit, likelihood == LIKELY ? OFTEN : 1)),
        LLVMValueAsMetadata(const_i32(unit, likelihood == LIKELY ? 1 : OFTEN))};
    set_list_metadata(unit, branch, "prof", parts, COUNT_OF(parts));
}

enum likelihood likelihood_of(struct unit *unit, LLVMValueRef branch) {
    enum { CLEAR_ODDS = 16 };
    LLVMValueRef weights = LLVMGetMetadata(branch, metadata_kind(unit, "prof"));
    unsigned count = weights ? operand_count(weights) : 0;
    int64_t first, second;
    if (count < 3 || !is_const_int(operand(weights, count - 2), &first) ||
        !is_const_int(operand(weights, count - 1), &second))
        return EITHER_WAY;
    return (uint32_t)first / CLEAR_ODDS > (uint32_t)second   ? LIKELY
           : (uint32_t)second / CLEAR_ODDS > (uint32_t)first ? UNLIKELY
                                                             : EITHER_WAY;
}

struct conditional begin_if(struct unit *unit, LLVMValueRef condition, enum likelihood likelihood) {
    LLVMBasicBlockRef after = next_block(unit, "after"), then = next_block(unit, "then");
    LLVMValueRef branch = LLVMBuildCondBr(unit->builder, condition, then, after);
    if (likelihood != EITHER_WAY) set_likelihood(unit, branch, likelihood);
    build_at_end(unit, then);
    return (struct conditional){branch, after};
}

void begin_else(struct unit *unit, struct conditional *conditional) {
    LLVMBasicBlockRef otherwise = next_block(unit, "else");
    LLVMBuildBr(unit->builder, conditional->after);
    LLVMSetSuccessor(conditional->branch, 1, otherwise);
    build_at_end(unit, otherwise);
}

void end_if(struct unit *unit, struct conditional conditional) {
    LLVMBuildBr(unit->builder, conditional.after);
    build_at_end(unit, conditional.after);
}

struct repetition begin_loop(struct unit *unit) {
    LLVMBasicBlockRef after = next_block(unit, "done"), header = next_block(unit, "loop");
    LLVMBuildBr(unit->builder, header);
    build_at_end(unit, header);
    return (struct repetition){header, after};
}

void leave_unless(struct unit *unit, struct repetition loop, LLVMValueRef condition) {
    LLVMBasicBlockRef body = next_block(unit, "body");
    LLVMBuildCondBr(unit->builder, condition, body, loop.after);
    build_at_end(unit, body);
}

void end_loop(struct unit *unit, struct repetition loop) {
    LLVMBuildBr(unit->builder, loop.header);
    build_at_end(unit, loop.after);
}

void set_loop_hint(struct unit *unit, LLVMValueRef latch, const char *name, LLVMValueRef value) {
    LLVMMetadataRef hint[] = {LLVMMDStringInContext2(unit->context, name, strlen(name)),
                              value ? LLVMValueAsMetadata(value) : NULL};
    LLVMMetadataRef node =
        self_naming_node(unit, LLVMMDNodeInContext2(unit->context, hint, value ? 2 : 1));
    LLVMSetMetadata(latch, metadata_kind(unit, "llvm.loop"),
                    LLVMMetadataAsValue(unit->context, node));
}

void end_rolled_loop(struct unit *unit, struct repetition loop) {
    set_loop_hint(unit, LLVMBuildBr(unit->builder, loop.header), "llvm.loop.disable_nonforced",
                  NULL);
    build_at_end(unit, loop.after);
}

void repeat_if(struct unit *unit, struct repetition loop, LLVMValueRef condition) {
    LLVMBuildCondBr(unit->builder, condition, loop.header, loop.after);
    build_at_end(unit, loop.after);
}

struct counted_loop begin_count(struct unit *unit, LLVMValueRef first, LLVMValueRef end) {
    struct counted_loop count = {.counter = new_variable(unit, first)};
    count.loop = begin_loop(unit);
    count.index = read_variable(unit, count.counter);
    leave_unless(unit, count.loop, LLVMBuildICmp(unit->builder, LLVMIntULT, count.index, end, ""));
    return count;
}

void end_count(struct unit *unit, struct counted_loop loop, int64_t step) {
    write_variable(unit, loop.counter,
                   LLVMBuildNUWAdd(unit->builder, loop.index, const_i64(unit, step), ""));
    end_loop(unit, loop.loop);
}

LLVMValueRef new_variable(struct unit *unit, LLVMValueRef initial) {
    LLVMValueRef variable = build_local(unit, LLVMTypeOf(initial), "");
    write_variable(unit, variable, initial);
    return variable;
}

LLVMValueRef read_variable(struct unit *unit, LLVMValueRef variable) {
    return LLVMBuildLoad2(unit->builder, LLVMGetAllocatedType(variable), variable, "");
}

void write_variable(struct unit *unit, LLVMValueRef variable, LLVMValueRef value) {
    LLVMBuildStore(unit->builder, value, variable);
}
