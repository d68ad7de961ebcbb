/* Finds what lives across barriers, and decides how it gets there: a cheap value is computed again,
 * one that the whole group shares is saved once, and the rest are saved for each work-item. */
#include "analysis/effects.h"
#include "kernel/pieces.h"

enum {
    /* In instructions. */
    MOST_RECOMPUTED = 16,
    /* Between arrays, so that they do not all fall into the same sets of the cache. */
    STAGGER = 64,
};

struct planner {
    struct unit *unit;
    struct cut *cut;
    const struct cfg *cfg;
    /* From a barrier's node to its number, plus one. */
    struct map barrier_number;
};

static LLVMBasicBlockRef block_of_use(LLVMValueRef user, unsigned position) {
    return LLVMIsAPHINode(user) ? LLVMGetIncomingBlock(user, position) : block_of(user);
}

/* Walks back from each use to the definition. Returns null if it meets no barrier. */
static struct crossing *find_crossing(const struct planner *planner, LLVMValueRef value) {
    struct arena scratch = {0};
    node_list pending = {0};
    struct map seen = {.arena = &scratch};
    for_each_user (user, value)
        for (unsigned i = 0; i < operand_count(user); i++)
            if (operand(user, i) == value && block_of_use(user, i) != block_of(value))
                push(&scratch, pending, node_of_block(planner->cfg, block_of_use(user, i)));
    struct crossing *crossing = NULL;
    while (pending.count) {
        struct node *node = pending.at[--pending.count];
        if (!node || node->block == block_of(value) || !map_add(&seen, node)) continue;
        size_t number = (size_t)map_get(&planner->barrier_number, node);
        if (number && !crossing) crossing = new_array(planner->unit->arena, struct crossing, 1);
        if (number) crossing->is_live[number - 1] = true;
        for_each (source, node->predecessors) push(&scratch, pending, *source);
    }
    arena_free(&scratch);
    if (crossing) crossing->value = value;
    return crossing;
}

static bool is_same_for_group(const struct planner *planner, LLVMValueRef value) {
    const struct variation *variation = planner->cut->variation;
    return !variation->has_parted_barrier && !varies(variation, value);
}

static bool is_at_hand(LLVMValueRef value) {
    return !LLVMIsAInstruction(value) || is_fixed_alloca(value);
}

static bool can_repeat(const struct unit *unit, LLVMValueRef inst) {
    if (LLVMIsAPHINode(inst) || opcode_of(inst) == LLVMFreeze || opcode_of(inst) == LLVMFDiv ||
        is_math_call(inst))
        return false;
    return can_speculate(inst) || is_argument_load(unit, inst);
}

/* More than MOST_RECOMPUTED if the value cannot be computed from ids and arguments alone. With
 * `may_save`, it may also use values that are saved for the group. */
static unsigned cost_of(const struct planner *planner, LLVMValueRef value, bool may_save,
                        unsigned spent) {
    if (is_at_hand(value) || spent > MOST_RECOMPUTED) return spent;
    if (may_save && is_same_for_group(planner, value)) return spent;
    if (!can_repeat(planner->unit, value)) return MOST_RECOMPUTED + 1;
    spent++;
    for (unsigned i = 0; i < operand_count(value); i++)
        spent = cost_of(planner, operand(value, i), may_save, spent);
    return spent;
}

static bool is_cheap(const struct planner *planner, LLVMValueRef value) {
    return cost_of(planner, value, !is_same_for_group(planner, value), 0) <= MOST_RECOMPUTED;
}

static LLVMValueRef recompute(const struct planner *planner, LLVMValueRef value) {
    if (is_at_hand(value) || (is_same_for_group(planner, value) && !is_cheap(planner, value)))
        return value;
    LLVMValueRef copy = LLVMInstructionClone(value);
    for (unsigned i = 0; i < operand_count(value); i++)
        LLVMSetOperand(copy, i, recompute(planner, operand(value, i)));
    LLVMInsertIntoBuilder(planner->unit->builder, copy);
    /* The copy may itself be computed again, as an operand of a later value. */
    if (varies(planner->cut->variation, value)) map_add(&planner->cut->variation->varying, copy);
    return copy;
}

void replace_distant_uses(struct unit *unit, LLVMValueRef value,
                          LLVMValueRef (*build)(const void *context, LLVMValueRef value),
                          const void *context) {
    value_list users = users_of(unit->arena, value);
    for_each (user, users)
        for (unsigned i = 0; i < operand_count(*user); i++) {
            LLVMBasicBlockRef block = block_of_use(*user, i);
            if (operand(*user, i) != value || block == block_of(value)) continue;
            build_before(unit, LLVMIsAPHINode(*user) ? LLVMGetBasicBlockTerminator(block) : *user);
            LLVMValueRef replacement = build(context, value);
            /* A phi must get one value from a block that leads to it twice. */
            for (unsigned j = i; j < operand_count(*user); j++)
                if (operand(*user, j) == value && block_of_use(*user, j) == block)
                    LLVMSetOperand(*user, j, replacement);
        }
}

static LLVMValueRef recompute_for(const void *planner, LLVMValueRef value) {
    return recompute(planner, value);
}

static void recompute_cheap_values(const struct planner *planner) {
    value_list cheap = {0};
    for_each (node, planner->cfg->nodes)
        for_each_in_block (inst, (*node)->block)
            if (!is_at_hand(inst) && is_cheap(planner, inst) && find_crossing(planner, inst))
                push(planner->unit->arena, cheap, inst);
    for_each (value, cheap) replace_distant_uses(planner->unit, *value, recompute_for, planner);
    /* What is left unused would keep its own operands alive. */
    while (cheap.count) {
        LLVMValueRef value = cheap.at[--cheap.count];
        if (is_unused(value)) LLVMInstructionEraseFromParent(value);
    }
}

/* Whether a barrier may lie between two uses of the local's memory. */
static bool contents_cross(const struct planner *planner, LLVMValueRef local) {
    struct arena *arena = planner->unit->arena;
    value_list pointers = {0};
    node_list uses = {0};
    struct map seen = {.arena = arena};
    push(arena, pointers, local);
    for (unsigned i = 0; i < pointers.count; i++)
        for_each_user (user, pointers.at[i]) {
            LLVMOpcode opcode = opcode_of(user);
            bool derives = opcode == LLVMGetElementPtr || opcode == LLVMPHI || opcode == LLVMSelect;
            bool accesses = opcode == LLVMLoad || opcode == LLVMICmp || builtin_of(user) ||
                            calls_intrinsic(user, "llvm.memcpy") ||
                            calls_intrinsic(user, "llvm.memset") ||
                            (opcode == LLVMStore && operand(user, 0) != pointers.at[i]);
            if (!derives && !accesses) return true;
            if (derives && map_add(&seen, user)) push(arena, pointers, user);
            /* The undefined fill with which each local starts leaves nothing to keep. */
            if (!is_forgetting_fill(user)) push(arena, uses, node_of(planner->cfg, user));
        }
    bool *after = find_reachable(arena, planner->cfg, uses, false, NULL);
    bool *before = find_reachable(arena, planner->cfg, uses, true, NULL);
    for_each (barrier, planner->cut->barriers)
        if (after[(*barrier)->order] && before[(*barrier)->order]) return true;
    return false;
}

static void keep_local(const struct planner *planner, LLVMValueRef local) {
    struct unit *unit = planner->unit;
    if (!is_fixed_alloca(local) || LLVMGetAlignment(local) > SCRATCH_ALIGNMENT) {
        report_error(unit, local,
                     "an array that is used across a barrier must have a fixed size, and an "
                     "alignment of at most %d",
                     SCRATCH_ALIGNMENT);
        return;
    }
    for_each_user (user, local)
        if (builtin_of(user) == BUILTIN_UNIFORM_LOCAL)
            report_error(unit, user,
                         "'%s' is __uniform beside foreach_active or foreach_unique, so it cannot "
                         "be used across a barrier",
                         variable_named_by(user));
    push(unit->arena, planner->cut->kept_locals, local);
}

static struct slot *add_slot(const struct planner *planner, LLVMTypeRef type, bool is_for_group) {
    struct slot *slot = new_array(planner->unit->arena, struct slot, 1);
    slot->type = type;
    slot->is_for_group = is_for_group;
    if (is_for_group)
        push(planner->unit->arena, planner->cut->group_slots, slot);
    else
        push(planner->unit->arena, planner->cut->item_slots, slot);
    return slot;
}

static bool fits_in(const struct crossing *crossing, const struct slot *slot) {
    for (unsigned i = 0; i < MOST_BARRIERS; i++)
        if (crossing->is_live[i] && slot->in_use[i]) return false;
    return true;
}

/* A loop's variable and its next value share a slot, so that nothing is copied between them. */
static void assign_slot(const struct planner *planner, struct crossing *crossing,
                        struct map *slot_of) {
    LLVMValueRef value = crossing->value;
    LLVMTypeRef type = LLVMTypeOf(value);
    bool is_for_group = is_same_for_group(planner, value);
    /* Few instruction sets can mask a store of narrower elements. */
    if (!is_for_group && kind_of(value) == LLVMIntegerTypeKind && bits_of(value) < 32)
        type = int_type(planner->unit, 32);
    for_each_user (user, value) {
        struct slot *slot = LLVMIsAPHINode(user) ? map_get(slot_of, user) : NULL;
        if (slot && slot->type == type && slot->is_for_group == is_for_group &&
            fits_in(crossing, slot))
            crossing->slot = slot;
    }
    if (!crossing->slot) crossing->slot = add_slot(planner, type, is_for_group);
    map_set(slot_of, value, crossing->slot);
    for (unsigned i = 0; i < MOST_BARRIERS; i++) crossing->slot->in_use[i] |= crossing->is_live[i];
}

static void lay_out_slots(const struct unit *unit, struct cut *cut) {
    uint64_t end = flag_offset(cut->barriers.count);
    for_each (slot, cut->group_slots) {
        (*slot)->offset = round_up(end, LLVMABIAlignmentOfType(unit->layout, (*slot)->type));
        end = (*slot)->offset + LLVMABISizeOfType(unit->layout, (*slot)->type);
    }
    for_each (slot, cut->item_slots) {
        (*slot)->offset =
            round_up(end + 1, MAX(STAGGER, LLVMABIAlignmentOfType(unit->layout, (*slot)->type)));
        end = (*slot)->offset + LARGEST_GROUP * LLVMABISizeOfType(unit->layout, (*slot)->type);
    }
    cut->saved_bytes = round_up(end, SCRATCH_ALIGNMENT);
}

void plan_crossings(struct unit *unit, struct cut *cut) {
    if (!cut->barriers.count) return;
    struct planner planner = {unit, cut, cut->variation->cfg, {.arena = unit->arena}};
    for (size_t i = 0; i < cut->barriers.count; i++)
        map_set(&planner.barrier_number, cut->barriers.at[i], (void *)(i + 1));
    recompute_cheap_values(&planner);

    struct map slot_of = {.arena = unit->arena};
    for_each (node, planner.cfg->nodes)
        for_each_in_block (inst, (*node)->block) {
            if (unit->error_count) return;
            if (LLVMIsAAllocaInst(inst) && varies(cut->variation, inst) &&
                contents_cross(&planner, inst))
                keep_local(&planner, inst);
            struct crossing *crossing = is_at_hand(inst) ? NULL : find_crossing(&planner, inst);
            if (!crossing) continue;
            if (calls_intrinsic(inst, "llvm.stacksave"))
                report_error(unit, inst,
                             "a barrier cannot be within the scope of a variable-length array");
            assign_slot(&planner, crossing, &slot_of);
            push(unit->arena, cut->crossings, crossing);
        }
    if (cut->variation->has_early_returns) {
        cut->is_running = add_slot(&planner, int_type(unit, 32), false);
        cut->some_returned = add_slot(&planner, int_type(unit, 32), true);
    }
    lay_out_slots(unit, cut);
}
