/* Writes the body that runs a bundle. Each instruction is followed at once by its copies for the
 * other members, so LLVM can merge their accesses whatever the pointers overlap: work-items have no
 * order. Values pass through variables, which SROA turns back into SSA form. */
#include "analysis/effects.h"
#include "bundle/bundle.h"
#include "bundle/gangs.h"
#include "support/edit.h"
#include "support/flow.h"

#include <llvm-c/DebugInfo.h>

enum { ALL_MEMBERS = -1 };

struct writer {
    struct unit *unit;
    const struct bundle *bundle;
    struct kernel *result;
    /* Arrays by member: a value's variables, and those that the edges to a phi write. */
    struct map variables, arriving;
    /* By axis: of the original grid. */
    LLVMValueRef group_counts[2];
    /* For a bundle whose members cannot run side by side. */
    LLVMBasicBlockRef give_up;
    /* Null, or those of a member that runs by itself: its place in its bundle, and the local id of
     * that bundle's thread. */
    LLVMValueRef places[2], local_ids[3];
};

/* One copy of some of the original's blocks. */
struct pass_over {
    int member;
    struct map blocks;
    /* Where a return leads. */
    LLVMBasicBlockRef end;
};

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
    LLVMSetAlignment(copy, MAX(LLVMGetAlignment(local), WIDEST_ACCESS));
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

static LLVMValueRef build_local_id(const struct writer *writer, unsigned axis) {
    return writer->local_ids[axis] ?: ask_position(writer->unit, BUILTIN_LOCAL_ID, axis);
}

static LLVMValueRef build_global_id(const struct writer *writer, unsigned axis,
                                    LLVMValueRef group) {
    struct unit *unit = writer->unit;
    LLVMValueRef first =
        LLVMBuildNSWMul(unit->builder, group, ask_position(unit, BUILTIN_LOCAL_SIZE, axis), "");
    return LLVMBuildNSWAdd(unit->builder, first, build_local_id(writer, axis), "");
}

/* What a bundle's members count off: their global ids, or their groups. */
static LLVMValueRef build_number(const struct writer *writer, unsigned axis, LLVMValueRef place) {
    struct unit *unit = writer->unit;
    LLVMValueRef own = ask_position(unit, BUILTIN_GROUP_ID, axis);
    if (writer->bundle->is_consecutive)
        own = writer->local_ids[axis] ? build_global_id(writer, axis, own)
                                      : ask_position(unit, BUILTIN_GLOBAL_ID, axis);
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
    if (builtin != BUILTIN_GLOBAL_ID && builtin != BUILTIN_LOCAL_ID &&
        builtin != BUILTIN_GROUP_ID && builtin != BUILTIN_GROUP_COUNT)
        return NULL;
    unsigned axis = LLVMConstIntGetZExtValue(operand(inst, 0));
    if (builtin == BUILTIN_LOCAL_ID) return build_local_id(writer, axis);
    if (axis == 2)
        return builtin == BUILTIN_GLOBAL_ID
                   ? build_global_id(writer, axis, ask_position(unit, BUILTIN_GROUP_ID, axis))
                   : NULL;
    if (builtin == BUILTIN_GROUP_COUNT) return writer->group_counts[axis];
    LLVMValueRef number = build_number(
        writer, axis,
        writer->places[axis] ?: const_i32(unit, place_of(writer->bundle, member, axis)));
    if (builtin == BUILTIN_GROUP_ID || writer->bundle->is_consecutive) return number;
    return build_global_id(writer, axis, number);
}

static LLVMValueRef build_copy(struct writer *writer, LLVMValueRef inst, unsigned member) {
    struct unit *unit = writer->unit;
    if (LLVMIsAPHINode(inst))
        return read_variable(unit, variable_in(writer, &writer->arriving, inst, member));
    LLVMValueRef copy = build_position(writer, inst, member);
    if (copy) return copy;
    copy = LLVMInstructionClone(inst);
    for (unsigned i = 0; i < operand_count(inst); i++)
        LLVMSetOperand(copy, i, value_for(writer, operand(inst, i), member));
    /* A callee's `restrict` holds within one member's call. */
    LLVMSetMetadata(copy, metadata_kind(unit, "noalias"), NULL);
    LLVMInsertIntoBuilder(unit->builder, copy);
    return copy;
}

static bool is_corner(const struct bundle *bundle, unsigned member) {
    for (unsigned axis = 0; axis < 2; axis++)
        if (place_of(bundle, member, axis) % MAX(bundle->size[axis] - 1, 1)) return false;
    return true;
}

static void give_up_unless(struct writer *writer, LLVMValueRef holds) {
    LLVMBasicBlockRef next = append_block(writer->unit, writer->result->body, "");
    LLVMBuildCondBr(writer->unit->builder, holds, next, writer->give_up);
    build_at_end(writer->unit, next);
}

static void write_assumption(struct writer *writer, LLVMValueRef call) {
    struct unit *unit = writer->unit;
    enum assumption kind = assumption_of(call);
    LLVMValueRef all = const_bool(unit, true), first = value_for(writer, operand(call, 0), 0);
    for (unsigned member = 0; member < member_count(writer->bundle); member++) {
        if (kind != HOLDS_FOR_EACH && !is_corner(writer->bundle, member)) continue;
        LLVMValueRef own = value_for(writer, operand(call, 0), member);
        if (kind == AGREES_AT_CORNERS)
            own = LLVMBuildICmp(unit->builder, LLVMIntEQ, own, first, "");
        all = LLVMBuildAnd(unit->builder, all, own, "");
    }
    give_up_unless(writer, all);
    if (!is_unused(call))
        write_variable(unit, variable_in(writer, &writer->variables, call, 0), first);
}

static void write_instruction(struct writer *writer, const struct pass_over *pass,
                              LLVMValueRef inst) {
    if (LLVMIsAAllocaInst(inst) || is_hint(inst)) return;
    LLVMSetCurrentDebugLocation2(writer->unit->builder, LLVMInstructionGetDebugLoc(inst));
    if (assumption_of(inst)) {
        write_assumption(writer, inst);
        return;
    }
    /* LLVM merges stores only if no other comes between them. */
    const unsigned *size = writer->bundle->size;
    bool is_by_columns = map_get(&writer->bundle->along_columns, inst);
    for (unsigned turn = 0; turn < member_count(writer->bundle); turn++) {
        unsigned member = is_by_columns ? turn % size[1] * size[0] + turn / size[1] : turn;
        if (!computes(writer, pass, inst, member)) continue;
        LLVMValueRef copy = build_copy(writer, inst, member);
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
    uintptr_t rounds = (uintptr_t)map_get(&writer->bundle->unrolled, LLVMGetSuccessor(jump, 0));
    const struct cfg *cfg = writer->bundle->cfg;
    if (rounds && is_back_edge(node_of(cfg, jump), node_of_block(cfg, LLVMGetSuccessor(jump, 0))))
        set_loop_hint(writer->unit, copy, "llvm.loop.unroll.count",
                      const_i32(writer->unit, (int64_t)rounds));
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
    LLVMBuildCondBr(unit->builder, any, writer->give_up,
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
static void write_body(struct writer *writer, int member, node_list nodes) {
    struct unit *unit = writer->unit;
    struct pass_over pass = begin_pass(writer, member, nodes);
    pass.end = append_block(unit, writer->result->body, "returned");
    LLVMBuildBr(unit->builder, map_get(&pass.blocks, nodes.at[0]->block));
    write_blocks(writer, &pass, nodes);
    build_at_end(unit, pass.end);
}

/* It uses the first member's variables. */
static void write_lone_member(struct writer *writer, LLVMValueRef member) {
    struct unit *unit = writer->unit;
    LLVMValueRef width = const_i32(unit, writer->bundle->size[0]);
    writer->places[0] = LLVMBuildURem(unit->builder, member, width, "");
    writer->places[1] = LLVMBuildUDiv(unit->builder, member, width, "");
    struct conditional exists = begin_if(unit, build_exists(writer, writer->places), EITHER_WAY);
    write_body(writer, 0, analyse_cfg(unit->arena, writer->bundle->kernel->body)->nodes);
    if (writer->result->has_barrier) add_barrier(unit);
    end_if(unit, exists);
}

static LLVMValueRef begin_turns(struct unit *unit, struct repetition *loop, LLVMValueRef first,
                                LLVMValueRef end, LLVMValueRef step) {
    LLVMValueRef counter = new_variable(unit, first);
    *loop = begin_loop(unit);
    LLVMValueRef turn = read_variable(unit, counter);
    leave_unless(unit, *loop, LLVMBuildICmp(unit->builder, LLVMIntULT, turn, end, ""));
    write_variable(unit, counter, LLVMBuildAdd(unit->builder, turn, step, ""));
    return turn;
}

/* With barriers or lanes, all of a group's threads come here, or none. */
static void write_one_by_one(struct writer *writer) {
    struct unit *unit = writer->unit;
    LLVMBuildRetVoid(unit->builder);
    build_at_end(unit, writer->give_up);
    struct repetition loop;
    write_lone_member(writer, begin_turns(unit, &loop, const_i32(unit, 0),
                                          const_i32(unit, member_count(writer->bundle)),
                                          const_i32(unit, 1)));
    end_rolled_loop(unit, loop);
}

/* The members that threads gave up are dealt out to the whole gang. At the side of an image, each
 * gang has one or two such threads, and would otherwise wait for all their members in turn. */
static void write_dealing(struct writer *writer, LLVMValueRef has_given_up) {
    struct unit *unit = writer->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMBasicBlockRef dealing = append_block(unit, writer->result->body, "dealing");
    LLVMBuildBr(builder, dealing);
    build_at_end(unit, writer->give_up);
    LLVMValueRef first[] = {const_i32(unit, 0), const_i32(unit, 0)};
    write_variable(unit, has_given_up, build_exists(writer, first));
    LLVMBuildBr(builder, dealing);
    build_at_end(unit, dealing);
    LLVMValueRef givers = build_vote(unit, read_variable(unit, has_given_up));
    struct conditional any = begin_if(unit, LLVMBuildIsNotNull(builder, givers, ""), UNLIKELY);
    struct gang_place gang = build_gang_place(unit);
    LLVMValueRef count = build_bit_count(unit, givers),
                 members = const_i32(unit, member_count(writer->bundle));
    struct repetition loop;
    LLVMValueRef turn =
        begin_turns(unit, &loop, gang.lane, LLVMBuildMul(builder, count, members, ""), gang.size);
    /* Neighbouring lanes should get neighbouring work-items. */
    bool is_by_member = writer->bundle->is_consecutive;
    LLVMValueRef fast = LLVMBuildURem(builder, turn, is_by_member ? members : count, ""),
                 slow = LLVMBuildUDiv(builder, turn, is_by_member ? members : count, "");
    build_local_ids(unit, gang, build_nth_lane(unit, givers, is_by_member ? slow : fast),
                    writer->local_ids);
    write_lone_member(writer, is_by_member ? fast : slow);
    end_rolled_loop(unit, loop);
    end_if(unit, any);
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
                                   bool is_for_gpu) {
    struct kernel result = *bundle->kernel;
    result.shared = (value_list){0};
    result.is_lone_member = member_count(bundle) == 1;
    unsigned count = LLVMCountParams(result.body);
    add_body(unit, &result, is_for_gpu ? 2 : 0);
    struct writer writer = {unit, bundle, &result, .variables = {.arena = unit->arena},
                            .arriving = {.arena = unit->arena}};
    LLVMSetCurrentDebugLocation2(unit->builder, NULL);
    build_at_end(unit, append_block(unit, result.body, "entry"));
    for_each (local, bundle->kernel->shared)
        for (unsigned member = 0; member < member_count(bundle); member++)
            value_for(&writer, *local, member);
    LLVMValueRef last[2];
    for (unsigned axis = 0; axis < 2; axis++) {
        writer.group_counts[axis] = is_for_gpu ? LLVMGetParam(result.body, count + axis)
                                               : ask_position(unit, BUILTIN_GROUP_COUNT, axis);
        last[axis] = const_i32(unit, bundle->size[axis] - 1);
    }
    LLVMValueRef has_given_up = new_variable(unit, const_bool(unit, false));
    writer.give_up = append_block(unit, result.body, "give_up");
    give_up_unless(&writer, build_exists(&writer, last));
    write_body(&writer, ALL_MEMBERS, bundle->cfg->nodes);
    if (has_free_threads(&result))
        write_dealing(&writer, has_given_up);
    else
        write_one_by_one(&writer);
    LLVMBuildRetVoid(unit->builder);
    run_function_passes(unit, result.body, "unreachableblockelim,mem2reg");
    if (has_free_threads(&result)) merge_accesses(unit, bundle, result.body, is_for_gpu);
    if (is_for_gpu)
        remove_pins(&result);
    else
        finish_body(unit, &result);
    return result;
}
