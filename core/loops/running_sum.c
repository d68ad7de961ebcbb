/* A running sum: each lane starts from the shared value plus what the lanes before it add in this
 * step. That needs an iteration's whole addition before its first read. Where one block adds and
 * comes before all reads, it is at hand there. Otherwise a slice of the body computes it first. */
#include "analysis/address.h"
#include "loops/chain.h"
#include "support/edit.h"
#include "support/flow.h"

#include <stdlib.h>

enum { DEEPEST_HOIST = 12, LARGEST_EXACT_STEP = 1 << 20 };

static bool cannot_wrap(const struct chain *chain) {
    for_each (operation, chain->operations)
        if (LLVMIsAGetElementPtrInst(*operation) || !LLVMGetNSW(*operation)) return false;
    return !chain->has_casts;
}

static LLVMValueRef build_advance(struct unit *unit, LLVMValueRef base, LLVMValueRef distance,
                                  bool is_exact) {
    if (kind_of(base) == LLVMPointerTypeKind) return build_offset(unit, base, distance);
    return (is_exact ? LLVMBuildNSWAdd : LLVMBuildAdd)(unit->builder, base, distance, "");
}

/* Advances the shared value by all the lanes' `addition`, and returns each lane's starting value.
 */
static LLVMValueRef build_own_start(struct unit *unit, const struct chain *chain,
                                    LLVMValueRef addition, bool all_lanes_add) {
    LLVMTypeRef type = LLVMTypeOf(addition);
    int64_t step = 0;
    bool is_constant = is_const_int(addition, &step) && llabs(step) < LARGEST_EXACT_STEP;
    bool is_exact = is_constant && cannot_wrap(chain);
    LLVMValueRef cell = address_of(chain->load), add = const_i32(unit, COMBINE_ADD), before;
    if (is_constant && all_lanes_add) {
        LLVMValueRef lane = LLVMBuildIntCast2(
            unit->builder, build_builtin(unit, BUILTIN_LANE, int_type(unit, 32), NULL, 0), type,
            true, "");
        before = (is_exact ? LLVMBuildNSWMul : LLVMBuildMul)(unit->builder, lane, addition, "");
    } else {
        before = build_builtin(unit, BUILTIN_SCAN, type, VALUES(addition, add));
    }
    LLVMValueRef base = LLVMBuildLoad2(unit->builder, LLVMTypeOf(chain->load), cell, "");
    LLVMBuildStore(unit->builder,
                   build_advance(unit, base,
                                 build_builtin(unit, BUILTIN_REDUCE, type, VALUES(addition, add)),
                                 false),
                   cell);
    return build_advance(unit, base, before, is_exact);
}

/* Moves the computation of `value` before `position`, which is in the block being built. */
static bool hoist(struct unit *unit, const struct chain *chain, LLVMValueRef value,
                  LLVMValueRef position, unsigned depth) {
    if (is_link(chain, value)) return false;
    if (!LLVMIsAInstruction(value) || block_of(value) != block_of(position)) return true;
    bool passes_write = false;
    LLVMValueRef inst = position;
    for (; inst && inst != value; inst = LLVMGetNextInstruction(inst))
        passes_write |= has_side_effects(inst);
    if (!inst) return true;
    if (!depth || !(can_speculate(value) ||
                    (LLVMIsALoadInst(value) && is_plain_access(value) && !passes_write)))
        return false;
    for (unsigned i = 0; i < operand_count(value); i++)
        if (!hoist(unit, chain, operand(value, i), position, depth - 1)) return false;
    move_before(unit, value, position);
    return true;
}

static const struct node *place_of_use(const struct cfg *cfg, LLVMValueRef user,
                                       unsigned position) {
    return LLVMIsAPHINode(user) ? node_of_block(cfg, LLVMGetIncomingBlock(user, position))
                                : node_of(cfg, user);
}

/* The value that leaves `site`, if all reads are under the site and all additions are in it. */
static LLVMValueRef result_of_site(const struct cfg *cfg, const struct chain *chain,
                                   const struct node *site) {
    if (site->loop) return NULL;
    for_each (read, chain->reads)
        if (is_link(chain, *read) || !dominates(site, node_of(cfg, *read))) return NULL;
    LLVMValueRef result = NULL;
    for_each_in_block (inst, site->block)
        if (inst != chain->load && is_link(chain, inst)) result = inst;
    if (dominates(site, node_of(cfg, chain->store)) && operand(chain->store, 0) != result)
        return NULL;
    for_each (link, chain->links) {
        if (*link == chain->load || (node_of(cfg, *link) == site && !LLVMIsAPHINode(*link)))
            continue;
        if (!LLVMIsAPHINode(*link) || dominates(site, node_of(cfg, *link))) return NULL;
        for (unsigned i = 0; i < operand_count(*link); i++)
            if (dominates(site, place_of_use(cfg, *link, i)) && operand(*link, i) != result)
                return NULL;
    }
    return result;
}

/* What `link` would be if the sum were 0, as an integer. */
static LLVMValueRef build_from_zero(struct unit *unit, const struct chain *chain, LLVMValueRef link,
                                    struct map *built) {
    LLVMValueRef value = map_get(built, link);
    if (value || !is_link(chain, link)) return value ? value : link;
    if (link == chain->load)
        return LLVMConstNull(kind_of(link) == LLVMPointerTypeKind ? int_type(unit, 64)
                                                                  : LLVMTypeOf(link));
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef first =
        build_from_zero(unit, chain, operand(link, first_alternative(link)), built);
    if (LLVMIsAGetElementPtrInst(link)) {
        struct offsets offsets = offsets_of(unit, unit->arena, link);
        value = LLVMBuildAdd(builder, first, const_i64(unit, offsets.constant), "");
        for_each (scaled, offsets.indices)
            value = LLVMBuildAdd(builder, value,
                                 LLVMBuildMul(builder,
                                              LLVMBuildIntCast2(builder, scaled->index,
                                                                int_type(unit, 64), true, ""),
                                              const_i64(unit, scaled->scale), ""),
                                 "");
    } else if (LLVMIsASelectInst(link)) {
        value = LLVMBuildSelect(builder, operand(link, 0), first,
                                build_from_zero(unit, chain, operand(link, 2), built), "");
    } else if (LLVMIsACastInst(link)) {
        value = LLVMBuildCast(builder, opcode_of(link), first, LLVMTypeOf(link), "");
    } else {
        value = LLVMBuildBinOp(builder, opcode_of(link), first,
                               build_from_zero(unit, chain, operand(link, 1), built), "");
    }
    map_set(built, link, value);
    return value;
}

static bool rewrite_at_site(struct unit *unit, const struct foreach *loop,
                            const struct chain *chain) {
    const struct cfg *cfg = analyse_cfg(unit->arena, loop->body);
    const struct node *site = node_of(cfg, chain->operations.at[0]);
    LLVMValueRef result = result_of_site(cfg, chain, site), position = first_non_phi(site->block);
    if (!result) return false;
    while (!has_operand(position, chain->load)) position = LLVMGetNextInstruction(position);
    for_each (link, chain->links)
        for (unsigned i = 0; node_of(cfg, *link) == site && i < operand_count(*link); i++)
            if (!is_link(chain, operand(*link, i)) &&
                !hoist(unit, chain, operand(*link, i), position, DEEPEST_HOIST))
                return false;

    build_before(unit, position);
    struct map built = {.arena = unit->arena};
    LLVMValueRef start = build_own_start(unit, chain, build_from_zero(unit, chain, result, &built),
                                         always_runs(site));
    LLVMInstructionEraseFromParent(chain->store);
    value_list users = users_of(unit->arena, chain->load);
    for_each (user, users)
        if (dominates(site, node_of(cfg, *user))) replace_operand(*user, chain->load, start);
    return true;
}

#define UNKNOWN "lockstep_unknown"

/* A copy of the body that only updates the sum. Its reads of memory are named by their place in
 * `reads`, which lists the body's own. */
static LLVMValueRef make_slice(struct unit *unit, const struct foreach *loop,
                               const struct chain *chain, value_list *reads) {
    struct map copies = {.arena = unit->arena};
    LLVMValueRef slice = clone_function(unit, loop->body, &copies);
    remove_string_attribute(slice, "lockstep-body");
    add_attribute(unit, slice, "mustprogress");
    for_each (link, chain->links) drop_wrap_flags(map_get(&copies, *link));
    for_each_instruction (inst, loop->body) {
        LLVMValueRef copy = map_get(&copies, inst);
        if (inst == chain->store || inst == chain->load) continue;
        if (has_side_effects(inst) || is_hint(inst) || calls_intrinsic(inst, "llvm.prefetch")) {
            build_before(unit, copy);
            if (!is_unused(copy))
                LLVMReplaceAllUsesWith(copy, LLVMBuildLoad2(unit->builder, LLVMTypeOf(copy),
                                                            LLVMGetParam(slice, BODY_CARRIED + 1),
                                                            UNKNOWN));
            LLVMInstructionEraseFromParent(copy);
        } else if (may_read(inst) && !is_unused(inst)) {
            set_name(copy, arena_printf(unit->arena, "%u.", reads->count));
            push(unit->arena, *reads, inst);
        }
    }
    run_function_passes(unit, slice, "adce,loop(loop-deletion),adce,instsimplify");
    return slice;
}

/* Whether the read gives the same at the start of the iteration. Two arrays that overlap
 * would break that, so they are compared before the loop. */
static bool can_read_early(struct unit *unit, struct foreach *loop, const struct cfg *cfg,
                           LLVMValueRef read) {
    LLVMValueRef source = LLVMIsALoadInst(read) ? underlying_pointer(address_of(read)) : NULL;
    int number = parameter_number(source);
    if (LLVMIsAAllocaInst(source) ||
        (number >= 0 && loop->parameters[number].role != PARAMETER_VALUE))
        return false;
    if (LLVMIsAGlobalVariable(source) && LLVMIsGlobalConstant(source)) return true;
    for_each_instruction (write, loop->body) {
        if (!has_side_effects(write) || !may_come_before(cfg, write, read)) continue;
        LLVMValueRef target =
            LLVMIsAStoreInst(write) ? origin_of(unit->arena, address_of(write)) : NULL;
        if (LLVMIsAAllocaInst(target)) continue;
        if (LLVMIsAGlobalVariable(target) && LLVMIsAGlobalVariable(source) && target != source)
            continue;
        int other = parameter_number(target);
        if (number < 0 || other < 0 || other == number) return false;
        bool is_known = false;
        for_each (pair, loop->distinct_pointers)
            is_known |= pair->a == (unsigned)number && pair->b == (unsigned)other;
        if (!is_known)
            push(unit->arena, loop->distinct_pointers, {(unsigned)number, (unsigned)other});
    }
    return true;
}

static bool is_sound_slice(struct unit *unit, struct foreach *loop, LLVMValueRef slice,
                           LLVMValueRef own_load, value_list reads) {
    const struct cfg *cfg = analyse_cfg(unit->arena, loop->body);
    for_each_instruction (inst, slice) {
        if (inst == own_load || !may_read(inst)) continue;
        if (starts_with(name_of(inst), UNKNOWN) ||
            !can_read_early(unit, loop, cfg, reads.at[strtoul(name_of(inst), NULL, 10)]))
            return false;
    }
    return true;
}

static void rewrite_with_slice(struct unit *unit, struct foreach *loop,
                               const struct carried *carried, const struct chain *chain) {
    value_list reads = {0};
    LLVMValueRef slice = make_slice(unit, loop, chain, &reads);
    struct chain remaining = find_chain(unit->arena, LLVMGetParam(slice, carried->parameter));
    if (remaining.reads.count) {
        refuse_carried(unit, loop, carried, chain);
    } else if (!is_sound_slice(unit, loop, slice, remaining.load, reads)) {
        run_serially(loop, chain->operations.at[0],
                     "what this running sum adds cannot be computed ahead of the rest of the body");
    } else {
        unsigned count = LLVMCountParams(slice);
        LLVMValueRef *arguments = new_array(unit->arena, LLVMValueRef, count);
        LLVMGetParams(loop->body, arguments);
        build_before(unit, chain->load);
        LLVMValueRef sum = arguments[carried->parameter] =
            new_variable(unit, LLVMConstNull(carried->type));
        mark_for_inlining(unit, build_call(unit, slice, arguments, count));
        LLVMValueRef addition = read_variable(unit, sum);
        if (kind_of(addition) == LLVMPointerTypeKind)
            addition = LLVMBuildPtrToInt(unit->builder, addition, int_type(unit, 64), "");
        LLVMValueRef start = build_own_start(unit, chain, addition, true);
        LLVMInstructionEraseFromParent(chain->store);
        replace_instruction(chain->load, start);
        inline_marked_calls(unit);
        run_function_passes(unit, loop->body, "sroa");
    }
    LLVMDeleteFunction(slice);
}

void rewrite_running_sums(struct unit *unit, struct foreach *loop) {
    for_each (carried, loop->carried) {
        if (carried->kind != CARRIED_RUNNING_SUM || unit->error_count) continue;
        struct chain chain = find_chain(unit->arena, body_parameter(loop, carried->parameter));
        mark_kept_stores(unit, loop, &chain);
        if (!rewrite_at_site(unit, loop, &chain)) rewrite_with_slice(unit, loop, carried, &chain);
        loop->can_tile = false;
    }
}
