/* Writes the body that runs a bundle. Each instruction is followed at once by its copies for the
 * other members, so LLVM can merge their accesses whatever the pointers overlap: work-items have no
 * order. Values pass through variables, which SROA turns back into SSA form. */
#include "analysis/effects.h"
#include "kernel/bundle.h"
#include "support/edit.h"
#include "support/flow.h"

#include <llvm-c/DebugInfo.h>

enum { ALL_MEMBERS = -1, WIDE_ALIGNMENT = 16 };

struct writer {
    struct unit *unit;
    const struct bundle *bundle;
    struct kernel *result;
    /* Arrays by member: a value's variables, and those that the edges to a phi write. */
    struct map variables, arriving;
    /* By axis: of the original grid. */
    LLVMValueRef group_counts[2];
    /* Runs the members one after another, each with these places in the bundle. */
    LLVMBasicBlockRef one_by_one;
    LLVMValueRef places[2];
};

/* One copy of some of the original's blocks. */
struct pass_over {
    int member;
    struct map blocks;
    /* Where a return leads. */
    LLVMBasicBlockRef end;
};

static unsigned member_count(const struct bundle *bundle) {
    return bundle->size[0] * bundle->size[1];
}

static unsigned place_of(const struct bundle *bundle, unsigned member, unsigned axis) {
    return axis ? member / bundle->size[0] : member % bundle->size[0];
}

/* The member that computes the value for this one. */
static unsigned owner_of(const struct bundle *bundle, LLVMValueRef value, unsigned member) {
    unsigned axes = axes_of(bundle, value), x = place_of(bundle, member, 0);
    return (axes & ALONG_X ? x : 0) + (axes & ALONG_Y ? member - x : 0);
}

static bool computes(const struct writer *writer, const struct pass_over *pass, LLVMValueRef inst,
                     unsigned member) {
    return pass->member == ALL_MEMBERS ? owner_of(writer->bundle, inst, member) == member
                                       : (unsigned)pass->member == member;
}

#define for_each_member(member, writer, pass, inst)                                                \
    for (unsigned member = 0; member < member_count((writer)->bundle); member++)                   \
        if (computes(writer, pass, inst, member))

static LLVMValueRef add_shared_copy(struct writer *writer, LLVMValueRef local) {
    struct unit *unit = writer->unit;
    LLVMValueRef copy = build_local(
        unit, LLVMArrayType2(int_type(unit, 8), fixed_alloca_bytes(unit, local)), "shared");
    LLVMSetAlignment(copy, MAX(LLVMGetAlignment(local), WIDE_ALIGNMENT));
    build_builtin(unit, BUILTIN_GROUPSHARED_LOCAL, void_type(unit), VALUES(copy, copy));
    push(unit->arena, writer->result->shared, copy);
    return copy;
}

/* For a __groupshared variable, its copy. */
static LLVMValueRef variable_in(struct writer *writer, struct map *table, LLVMValueRef value,
                                unsigned member) {
    struct unit *unit = writer->unit;
    LLVMValueRef *variables = map_get(table, value);
    if (!variables) {
        variables = new_array(unit->arena, LLVMValueRef, member_count(writer->bundle));
        map_set(table, value, (void *)variables);
    }
    LLVMValueRef *variable = &variables[owner_of(writer->bundle, value, member)];
    if (!*variable)
        *variable = LLVMIsAAllocaInst(value) ? add_shared_copy(writer, value)
                                             : build_local(unit, LLVMTypeOf(value), "");
    return *variable;
}

static LLVMValueRef value_for(struct writer *writer, LLVMValueRef value, unsigned member) {
    if (LLVMIsAArgument(value)) return LLVMGetParam(writer->result->body, parameter_number(value));
    if (!LLVMIsAInstruction(value)) return value;
    LLVMValueRef variable = variable_in(writer, &writer->variables, value, member);
    return LLVMIsAAllocaInst(value) ? variable : read_variable(writer->unit, variable);
}

/* What a bundle's members count off: their global ids, or their groups. */
static LLVMValueRef build_number(const struct writer *writer, unsigned axis, LLVMValueRef place) {
    struct unit *unit = writer->unit;
    LLVMValueRef own = ask_position(
        unit, writer->bundle->is_consecutive ? BUILTIN_GLOBAL_ID : BUILTIN_GROUP_ID, axis);
    LLVMValueRef first =
        LLVMBuildNSWMul(unit->builder, own, const_i32(unit, writer->bundle->size[axis]), "");
    return LLVMBuildNSWAdd(unit->builder, first, place, "");
}

static LLVMValueRef build_exists(const struct writer *writer, const LLVMValueRef places[2]) {
    struct unit *unit = writer->unit;
    LLVMValueRef exists = const_bool(unit, true);
    for (unsigned axis = 0; axis < 2; axis++) {
        if (writer->bundle->size[axis] == 1) continue;
        LLVMValueRef end = writer->group_counts[axis];
        if (writer->bundle->is_consecutive)
            end = LLVMBuildNSWMul(unit->builder, end, ask_position(unit, BUILTIN_LOCAL_SIZE, axis),
                                  "");
        LLVMValueRef number = build_number(writer, axis, places[axis]);
        exists = LLVMBuildAnd(unit->builder, exists,
                              LLVMBuildICmp(unit->builder, LLVMIntSLT, number, end, ""), "");
    }
    return exists;
}

/* Null unless the instruction asks for a position that bundles change. */
static LLVMValueRef build_position(const struct writer *writer, LLVMValueRef inst,
                                   unsigned member) {
    struct unit *unit = writer->unit;
    enum builtin builtin = builtin_of(inst);
    if (builtin != BUILTIN_GLOBAL_ID && builtin != BUILTIN_GROUP_ID &&
        builtin != BUILTIN_GROUP_COUNT)
        return NULL;
    unsigned axis = LLVMConstIntGetZExtValue(operand(inst, 0));
    if (axis == 2) return NULL;
    if (builtin == BUILTIN_GROUP_COUNT) return writer->group_counts[axis];
    LLVMValueRef number = build_number(
        writer, axis,
        writer->places[axis] ?: const_i32(unit, place_of(writer->bundle, member, axis)));
    if (builtin == BUILTIN_GROUP_ID || writer->bundle->is_consecutive) return number;
    number =
        LLVMBuildNSWMul(unit->builder, number, ask_position(unit, BUILTIN_LOCAL_SIZE, axis), "");
    return LLVMBuildNSWAdd(unit->builder, number, ask_position(unit, BUILTIN_LOCAL_ID, axis), "");
}

/* As an offset from the first in its row, which makes plain that the accesses are adjacent. */
static void rebase_access(struct writer *writer, LLVMValueRef access, LLVMValueRef copy,
                          unsigned member) {
    unsigned x = place_of(writer->bundle, member, 0);
    int64_t stride, offset;
    if (!has_stride(writer->unit, writer->bundle, address_of(access), &stride) ||
        __builtin_mul_overflow(stride, x, &offset))
        return;
    LLVMValueRef first = value_for(writer, address_of(access), member - x);
    LLVMSetOperand(copy, LLVMIsAStoreInst(access) != NULL,
                   build_offset(writer->unit, first, const_i64(writer->unit, offset)));
}

static LLVMValueRef build_copy(struct writer *writer, const struct pass_over *pass,
                               LLVMValueRef inst, unsigned member) {
    struct unit *unit = writer->unit;
    if (LLVMIsAPHINode(inst))
        return read_variable(unit, variable_in(writer, &writer->arriving, inst, member));
    LLVMValueRef copy = build_position(writer, inst, member);
    if (copy) return copy;
    copy = LLVMInstructionClone(inst);
    for (unsigned i = 0; i < operand_count(inst); i++)
        LLVMSetOperand(copy, i, value_for(writer, operand(inst, i), member));
    if (pass->member == ALL_MEMBERS && writer->bundle->is_consecutive && is_plain_access(inst))
        rebase_access(writer, inst, copy, member);
    /* A callee's `restrict` holds within one member's call. */
    LLVMSetMetadata(copy, metadata_kind(unit, "noalias"), NULL);
    LLVMInsertIntoBuilder(unit->builder, copy);
    return copy;
}

static void write_instruction(struct writer *writer, const struct pass_over *pass,
                              LLVMValueRef inst) {
    if (LLVMIsAAllocaInst(inst) || is_hint(inst)) return;
    LLVMSetCurrentDebugLocation2(writer->unit->builder, LLVMInstructionGetDebugLoc(inst));
    for_each_member(member, writer, pass, inst) {
        LLVMValueRef copy = build_copy(writer, pass, inst, member);
        if (!is_unused(inst))
            write_variable(writer->unit, variable_in(writer, &writer->variables, inst, member),
                           copy);
    }
}

static struct pass_over begin_pass(struct writer *writer, int member, node_list nodes) {
    struct unit *unit = writer->unit;
    struct pass_over pass = {member, {.arena = unit->arena}, NULL};
    for_each (node, nodes)
        map_set(&pass.blocks, (*node)->block, append_block(unit, writer->result->body, ""));
    return pass;
}

static void write_jump(struct writer *writer, const struct pass_over *pass, LLVMValueRef jump) {
    LLVMBuilderRef builder = writer->unit->builder;
    if (LLVMIsAReturnInst(jump)) {
        LLVMBuildBr(builder, pass->end);
        return;
    }
    LLVMBasicBlockRef first = map_get(&pass->blocks, LLVMGetSuccessor(jump, 0));
    LLVMValueRef copy =
        LLVMIsConditional(jump)
            ? LLVMBuildCondBr(builder,
                              value_for(writer, LLVMGetCondition(jump), MAX(pass->member, 0)),
                              first, map_get(&pass->blocks, LLVMGetSuccessor(jump, 1)))
            : LLVMBuildBr(builder, first);
    unsigned loop = metadata_kind(writer->unit, "llvm.loop");
    LLVMSetMetadata(copy, loop, LLVMGetMetadata(jump, loop));
}

static void write_guard(struct writer *writer, const struct pass_over *pass, LLVMValueRef branch) {
    struct unit *unit = writer->unit;
    LLVMValueRef all = const_bool(unit, true), any = const_bool(unit, false);
    for_each_member(member, writer, pass, branch) {
        LLVMValueRef holds = value_for(writer, LLVMGetCondition(branch), member);
        all = LLVMBuildAnd(unit->builder, all, holds, "");
        any = LLVMBuildOr(unit->builder, any, holds, "");
    }
    LLVMBasicBlockRef not_all = append_block(unit, writer->result->body, "");
    LLVMBuildCondBr(unit->builder, all, map_get(&pass->blocks, LLVMGetSuccessor(branch, 0)),
                    not_all);
    build_at_end(unit, not_all);
    LLVMBuildCondBr(unit->builder, any, writer->one_by_one,
                    map_get(&pass->blocks, LLVMGetSuccessor(branch, 1)));
}

static void write_blocks(struct writer *writer, const struct pass_over *pass, node_list nodes);

static void write_turns(struct writer *writer, const struct pass_over *pass, LLVMValueRef branch,
                        const struct fork *fork) {
    struct unit *unit = writer->unit;
    for_each_member(member, writer, pass, branch) {
        struct pass_over turn = begin_pass(writer, (int)member, fork->between);
        LLVMBasicBlockRef next = append_block(unit, writer->result->body, "");
        map_set(&turn.blocks, fork->join->block, next);
        write_jump(writer, &turn, branch);
        write_blocks(writer, &turn, fork->between);
        build_at_end(unit, next);
    }
    LLVMBuildBr(unit->builder, map_get(&pass->blocks, fork->join->block));
}

static void write_blocks(struct writer *writer, const struct pass_over *pass, node_list nodes) {
    for_each (node, nodes) {
        LLVMBasicBlockRef block = (*node)->block;
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(block);
        build_at_end(writer->unit, map_get(&pass->blocks, block));
        for_each_in_block (inst, block)
            if (inst != jump) write_instruction(writer, pass, inst);
        for_each (next, (*node)->successors)
            for_each_phi (phi, (*next)->block)
                for_each_member(member, writer, pass, phi) write_variable(
                    writer->unit, variable_in(writer, &writer->arriving, phi, member),
                    value_for(writer, incoming_from(phi, block), member));
        const struct fork *fork =
            pass->member == ALL_MEMBERS ? map_get(&writer->bundle->fork_of, jump) : NULL;
        if (!fork)
            write_jump(writer, pass, jump);
        else if (fork->join)
            write_turns(writer, pass, jump, fork);
        else
            write_guard(writer, pass, jump);
    }
}

/* Leaves the builder where the members have returned. */
static void write_body(struct writer *writer, int member) {
    struct unit *unit = writer->unit;
    node_list nodes = writer->bundle->cfg->nodes;
    struct pass_over pass = begin_pass(writer, member, nodes);
    pass.end = append_block(unit, writer->result->body, "returned");
    LLVMBuildBr(unit->builder, map_get(&pass.blocks, nodes.at[0]->block));
    write_blocks(writer, &pass, nodes);
    build_at_end(unit, pass.end);
}

/* Each member uses the first one's variables. */
static void write_one_by_one(struct writer *writer) {
    struct unit *unit = writer->unit;
    build_at_end(unit, writer->one_by_one);
    LLVMValueRef counter = new_variable(unit, const_i32(unit, 0));
    struct repetition loop = begin_loop(unit);
    LLVMValueRef member = read_variable(unit, counter);
    LLVMValueRef width = const_i32(unit, writer->bundle->size[0]);
    leave_unless(unit, loop,
                 LLVMBuildICmp(unit->builder, LLVMIntULT, member,
                               const_i32(unit, member_count(writer->bundle)), ""));
    write_variable(unit, counter, LLVMBuildAdd(unit->builder, member, const_i32(unit, 1), ""));
    writer->places[0] = LLVMBuildURem(unit->builder, member, width, "");
    writer->places[1] = LLVMBuildUDiv(unit->builder, member, width, "");
    struct conditional exists = begin_if(unit, build_exists(writer, writer->places), EITHER_WAY);
    write_body(writer, 0);
    if (writer->result->has_barrier) add_barrier(unit);
    end_if(unit, exists);
    end_rolled_loop(unit, loop);
    LLVMBuildRetVoid(unit->builder);
}

static void add_body(struct unit *unit, struct kernel *result, unsigned extra_arguments) {
    LLVMValueRef original = result->body;
    unsigned count = LLVMCountParams(original);
    LLVMTypeRef *types = new_array(unit->arena, LLVMTypeRef, count + extra_arguments);
    struct argument *arguments = new_array(unit->arena, struct argument, count + extra_arguments);
    for (unsigned i = 0; i < count + extra_arguments; i++) {
        types[i] = i < count ? LLVMTypeOf(LLVMGetParam(original, i)) : int_type(unit, 32);
        arguments[i] =
            i < count ? result->arguments[i] : (struct argument){.bytes = 4, .alignment = 4};
    }
    result->arguments = arguments;
    result->body =
        add_function_like(unit, original, "bundle",
                          LLVMFunctionType(void_type(unit), types, count + extra_arguments, false));
}

struct kernel build_bundled_kernel(struct unit *unit, const struct bundle *bundle,
                                   bool takes_counts) {
    struct kernel result = *bundle->kernel;
    result.shared = (value_list){0};
    unsigned count = LLVMCountParams(result.body);
    add_body(unit, &result, takes_counts ? 2 : 0);
    struct writer writer = {unit, bundle, &result, .variables = {.arena = unit->arena},
                            .arriving = {.arena = unit->arena}};
    LLVMSetCurrentDebugLocation2(unit->builder, NULL);
    build_at_end(unit, append_block(unit, result.body, "entry"));
    for_each (local, bundle->kernel->shared)
        for (unsigned member = 0; member < member_count(bundle); member++)
            value_for(&writer, *local, member);
    LLVMValueRef last[2];
    for (unsigned axis = 0; axis < 2; axis++) {
        writer.group_counts[axis] = takes_counts ? LLVMGetParam(result.body, count + axis)
                                                 : ask_position(unit, BUILTIN_GROUP_COUNT, axis);
        last[axis] = const_i32(unit, bundle->size[axis] - 1);
    }
    LLVMBasicBlockRef together = append_block(unit, result.body, "together");
    writer.one_by_one = append_block(unit, result.body, "one_by_one");
    LLVMBuildCondBr(unit->builder, build_exists(&writer, last), together, writer.one_by_one);
    build_at_end(unit, together);
    write_body(&writer, ALL_MEMBERS);
    LLVMBuildRetVoid(unit->builder);
    write_one_by_one(&writer);
    run_function_passes(unit, result.body, "unreachableblockelim,mem2reg");
    if (takes_counts)
        remove_pins(&result);
    else
        finish_body(unit, &result);
    return result;
}
