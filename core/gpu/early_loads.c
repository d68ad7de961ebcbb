/* Starts a load that lies under a branch, and under the same conditions, before the code that waits
 * for an earlier load. The driver's compiler moves loads only within straight code. */
#include "analysis/address.h"
#include "analysis/effects.h"
#include "gpu/gpu.h"
#include "support/edit.h"

/* Each load that is under way holds registers, so a run has few blocks and few loads. */
enum { LONGEST_RUN = 34, MOST_LOADS = 16, MOST_RUNS = 32, DEEPEST_EXPRESSION = 8 };

struct condition {
    LLVMValueRef branch;
    bool truth;
};

/* One block's loads, and what decides whether the run comes to it, the nearest branch first. */
struct batch {
    value_list loads;
    ARRAY_OF(struct condition) conditions;
};

/* Blocks that follow `head` with no barrier, call or loop between. */
struct run {
    struct unit *unit;
    const struct cfg *cfg;
    const struct node *head;
    /* The loads that earlier runs have moved. */
    struct map *moved;
    ARRAY_OF(struct batch) batches;
    unsigned load_count;
    value_list written;
};

static bool is_in_shared_memory(LLVMValueRef address) {
    address = underlying_pointer(address);
    bool is_cast = LLVMIsAConstantExpr(address) || LLVMIsAAddrSpaceCastInst(address);
    if (is_cast) address = underlying_pointer(operand(address, 0));
    return builtin_of(address) == BUILTIN_DYNAMIC_SHARED ||
           (LLVMIsAGlobalVariable(address) && !LLVMIsGlobalConstant(address));
}

/* The parameter that an access goes through, or null. None points to shared memory. */
static LLVMValueRef buffer_of(LLVMValueRef address) {
    struct arena scratch = {0};
    LLVMValueRef origin = origin_of(&scratch, address);
    arena_free(&scratch);
    /* An AMD entry's pointers are cast. */
    return LLVMIsAArgument(LLVMIsAAddrSpaceCastInst(origin) ? operand(origin, 0) : origin);
}

static bool is_restrict(LLVMValueRef buffer) {
    return LLVMGetEnumAttributeAtIndex(LLVMGetParamParent(buffer), parameter_number(buffer) + 1,
                                       attribute_kind("noalias"));
}

bool note_write(struct arena *arena, value_list *written, LLVMValueRef inst) {
    if (!has_side_effects(inst)) return true;
    bool is_relaxed = LLVMIsAAtomicRMWInst(inst) && !LLVMGetVolatile(inst) &&
                      LLVMGetOrdering(inst) == LLVMAtomicOrderingMonotonic;
    if (!is_relaxed && !is_plain_access(inst)) return false;
    LLVMValueRef address = is_relaxed ? operand(inst, 0) : address_of(inst);
    if (is_in_shared_memory(address)) return true;
    if (!buffer_of(address)) return false;
    push(arena, *written, buffer_of(address));
    return true;
}

bool reads_other_buffer(LLVMValueRef inst, value_list written) {
    LLVMValueRef buffer = LLVMIsALoadInst(inst) ? buffer_of(address_of(inst)) : NULL;
    if (!buffer) return false;
    for_each (other, written)
        if (*other == buffer || !(is_restrict(buffer) || is_restrict(*other))) return false;
    return true;
}

static bool is_in_run(const struct run *run, LLVMValueRef value) {
    return LLVMIsAInstruction(value) && !dominates(node_of(run->cfg, value), run->head);
}

static bool can_move(const struct run *run, LLVMValueRef value, unsigned depth) {
    if (!is_in_run(run, value)) return true;
    if (!depth || !can_speculate(value)) return false;
    for (unsigned i = 0; i < operand_count(value); i++)
        if (!can_move(run, operand(value, i), depth - 1)) return false;
    return true;
}

static void move_to_head(const struct run *run, LLVMValueRef value) {
    if (!is_in_run(run, value)) return;
    for (unsigned i = 0; i < operand_count(value); i++) move_to_head(run, operand(value, i));
    move_before(run->unit, value, LLVMGetBasicBlockTerminator(run->head->block));
}

static bool find_conditions(const struct run *run, const struct node *node, struct batch *batch) {
    for (; node != run->head; node = node->dominator) {
        if (node->always_follows) continue;
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(node->dominator->block);
        if (node->predecessors.count != 1 || !LLVMIsABranchInst(branch) ||
            node->dominator->successors.count != 2 ||
            !can_move(run, LLVMGetCondition(branch), DEEPEST_EXPRESSION))
            return false;
        push(run->unit->arena, batch->conditions,
             {branch, LLVMGetSuccessor(branch, 0) == node->block});
    }
    return true;
}

/* Returns false at the run's end. */
static bool add_block(struct run *run, const struct node *node) {
    struct batch batch = {0};
    bool goes_on = node->loop == run->head->loop && !is_header(node);
    for_each_in_block (inst, node->block) {
        goes_on = goes_on && note_write(run->unit->arena, &run->written, inst) &&
                  !map_get(run->moved, inst);
        if (goes_on && reads_other_buffer(inst, run->written) &&
            can_move(run, address_of(inst), DEEPEST_EXPRESSION))
            push(run->unit->arena, batch.loads, inst);
    }
    if (!batch.loads.count || !find_conditions(run, node, &batch)) return goes_on;
    run->load_count += batch.loads.count;
    if (run->load_count > MOST_LOADS) return false;
    push(run->unit->arena, run->batches, batch);
    return goes_on;
}

/* It must have two blocks that one work-item might pass, and wait in, one after the other. */
static bool find_run(struct run *run) {
    const struct node *head = run->head;
    unsigned end = MIN(head->subtree_end, head->order + LONGEST_RUN);
    for (unsigned order = head->order + 1;
         order < end && add_block(run, run->cfg->nodes.at[order]);)
        order++;
    if (run->batches.count < 2) return false;
    const struct node *first = node_of(run->cfg, run->batches.at[0].loads.at[0]),
                      *last =
                          node_of(run->cfg, run->batches.at[run->batches.count - 1].loads.at[0]);
    for_each (next, first->successors)
        if (dominates(*next, last)) return true;
    return false;
}

static void start_batch(struct run *run, const struct batch *batch, LLVMValueRef end) {
    struct unit *unit = run->unit;
    build_before(unit, end);
    /* A later condition may be poison where an earlier one fails. */
    LLVMValueRef is_reached = const_bool(unit, true);
    for_each (each, batch->conditions) {
        LLVMValueRef value = LLVMGetCondition(each->branch), no = const_bool(unit, false);
        is_reached = LLVMBuildSelect(unit->builder, value, each->truth ? is_reached : no,
                                     each->truth ? no : is_reached, "");
    }
    LLVMBasicBlockRef before = block_of(end), after = split_before(unit, end);
    LLVMBasicBlockRef loading = LLVMInsertBasicBlockInContext(unit->context, after, "early");
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(before));
    build_at_end(unit, before);
    LLVMBuildCondBr(unit->builder, is_reached, loading, after);
    build_at_end(unit, loading);
    LLVMValueRef jump = LLVMBuildBr(unit->builder, after);
    for_each (load, batch->loads) {
        move_before(unit, *load, jump);
        map_add(run->moved, *load);
        build_before(unit, end);
        LLVMValueRef value = LLVMBuildPhi(unit->builder, LLVMTypeOf(*load), "");
        LLVMReplaceAllUsesWith(*load, value);
        add_incoming(value, *load, loading);
        add_incoming(value, LLVMGetUndef(LLVMTypeOf(*load)), before);
    }
}

static void start_run(struct run *run) {
    for_each (batch, run->batches) {
        for_each (load, batch->loads) move_to_head(run, address_of(*load));
        for_each (each, batch->conditions) move_to_head(run, LLVMGetCondition(each->branch));
    }
    LLVMValueRef end = LLVMGetBasicBlockTerminator(run->head->block);
    for_each (batch, run->batches) start_batch(run, batch, end);
}

static bool start_first_run(struct unit *unit, LLVMValueRef entry, struct map *moved) {
    const struct cfg *cfg = analyse_cfg(unit->arena, entry);
    for_each (head, cfg->nodes) {
        struct run run = {.unit = unit, .cfg = cfg, .head = *head, .moved = moved};
        if (!find_run(&run)) continue;
        start_run(&run);
        return true;
    }
    return false;
}

/* Loads at addresses that one run's loads give are left for the next. */
void start_loads_early(struct unit *unit, LLVMValueRef entry) {
    struct map moved = {.arena = unit->arena};
    for (unsigned runs = 0; runs < MOST_RUNS && start_first_run(unit, entry, &moved);) runs++;
    if (moved.count) run_function_passes(unit, entry, "instsimplify,early-cse");
}
