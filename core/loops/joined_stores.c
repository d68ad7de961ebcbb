/* In "if (c) out[i] = a; else out[i] = b", each store would need a mask, which is slow. One store
 * of a phi after the join needs none. This keeps only the meaning of one iteration, so it runs
 * before shared memory is ordered. A record's fields must first be brought together, which comes
 * later; they are joined only where the order of iterations is free. */
#include "analysis/address.h"
#include "analysis/effects.h"
#include "loops/foreach.h"
#include "normalise/normalise.h"
#include "support/edit.h"
#include "support/vectors.h"

#include <stdlib.h>

enum { DEEPEST_ADDRESS = 12, MOST_WAYS = 16, FARTHEST = 64, MOST_JOINED = 64 };

struct joiner {
    const struct shapes *shapes;
    const struct foreach *loop;
    /* The pointers that something is loaded from. */
    struct map is_read;
    /* A call could hand memory to another thread. */
    bool has_calls;
    bool joins_fields;
};

static bool have_same_form(LLVMValueRef a, LLVMValueRef b) {
    LLVMOpcode opcode = opcode_of(a);
    if (opcode != opcode_of(b) || LLVMTypeOf(a) != LLVMTypeOf(b) || !LLVMIsAInstruction(a) ||
        !LLVMIsAInstruction(b) || operand_count(a) != operand_count(b))
        return false;
    switch (opcode) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMShl:
    case LLVMTrunc: return LLVMGetNSW(a) == LLVMGetNSW(b) && LLVMGetNUW(a) == LLVMGetNUW(b);
    case LLVMZExt: return LLVMGetNNeg(a) == LLVMGetNNeg(b);
    case LLVMSExt:
    case LLVMXor: return true;
    case LLVMGetElementPtr:
        return LLVMGetGEPSourceElementType(a) == LLVMGetGEPSourceElementType(b) &&
               LLVMGEPGetNoWrapFlags(a) == LLVMGEPGetNoWrapFlags(b);
    default: return false;
    }
}

static bool are_equal(LLVMValueRef a, LLVMValueRef b, unsigned depth) {
    if (a == b) return true;
    if (!depth || !have_same_form(a, b)) return false;
    for (unsigned i = 0; i < operand_count(a); i++)
        if (!are_equal(operand(a, i), operand(b, i), depth - 1)) return false;
    return true;
}

static bool is_store_like(LLVMValueRef inst, LLVMValueRef model) {
    return LLVMIsAStoreInst(inst) && is_plain_access(inst) &&
           accessed_type(inst) == accessed_type(model) &&
           are_equal(address_of(inst), address_of(model), DEEPEST_ADDRESS);
}

/* The block's last store, if only arithmetic and the body's own locals are used after it. */
static LLVMValueRef last_store_in(const struct shapes *shapes, LLVMBasicBlockRef block) {
    LLVMValueRef inst = LLVMGetBasicBlockTerminator(block);
    if (LLVMGetNumSuccessors(inst) != 1) return NULL;
    for (unsigned step = 0; step < FARTHEST && (inst = LLVMGetPreviousInstruction(inst)); step++) {
        if (!may_read(inst) && !has_side_effects(inst) && !is_hint(inst)) continue;
        if (!is_plain_access(inst)) return NULL;
        const struct local *local = local_at(shapes, address_of(inst));
        if (!local) return LLVMIsAStoreInst(inst) ? inst : NULL;
        if (local->escapes || local->is_mixed) return NULL;
    }
    return NULL;
}

/* Then a load and a store of the element need no order among lanes or threads. */
static bool is_own_element(const struct joiner *joiner, const struct node *join,
                           LLVMValueRef store) {
    return shape_of(joiner->shapes, address_of(store)).kind == SHAPE_LINEAR && !join->loop &&
           !(is_parallel(joiner->loop) && is_2d(joiner->loop));
}

/* An update of an element that others may share must keep its form, to be known as one. */
static bool can_join(const struct joiner *joiner, const struct node *join, LLVMValueRef store) {
    struct unit *unit = joiner->shapes->unit;
    int64_t stride = llabs(shape_of(joiner->shapes, address_of(store)).stride),
            bytes = (int64_t)accessed_bytes(unit, store);
    return (joiner->joins_fields ? stride > bytes : stride == bytes) &&
           has_vector_form(accessed_type(store)) &&
           (is_own_element(joiner, join, store) ||
            !map_get(&joiner->is_read, underlying_pointer(address_of(store))));
}

/* As in "x[i] += v; if (x[i] > limit) x[i] = limit". Storing it again harms nothing. */
static bool is_stored_before(const struct joiner *joiner, const struct node *join,
                             LLVMValueRef store) {
    if (joiner->has_calls || !is_own_element(joiner, join, store)) return false;
    unsigned steps = 0;
    for (const struct node *node = join->dominator; node; node = node->dominator)
        for (LLVMValueRef inst = LLVMGetLastInstruction(node->block); inst;
             inst = LLVMGetPreviousInstruction(inst)) {
            if (is_store_like(inst, store)) return true;
            if (++steps > 8 * FARTHEST) return false;
        }
    return false;
}

static LLVMValueRef build_like(struct unit *unit, LLVMValueRef access, LLVMValueRef model) {
    unsigned tbaa = metadata_kind(unit, "tbaa");
    LLVMSetAlignment(access, LLVMGetAlignment(model));
    LLVMSetMetadata(access, tbaa, LLVMGetMetadata(model, tbaa));
    return access;
}

/* `stores` has one for each way, or null where the element is to keep its value. */
static void store_after(struct unit *unit, LLVMBasicBlockRef block, block_list ways,
                        const LLVMValueRef *stores, LLVMValueRef model) {
    LLVMBuilderRef builder = unit->builder;
    build_before(unit, LLVMGetFirstInstruction(block));
    LLVMValueRef phi = LLVMBuildPhi(builder, accessed_type(model), "");
    for (unsigned i = 0; i < ways.count; i++) {
        build_before(unit, LLVMGetBasicBlockTerminator(ways.at[i]));
        add_incoming(
            phi,
            stores[i]
                ? operand(stores[i], 0)
                : build_like(unit, LLVMBuildLoad2(builder, LLVMTypeOf(phi), address_of(model), ""),
                             model),
            ways.at[i]);
        if (!stores[i] || stores[i] == model) continue;
        LLVMSetAlignment(model, MIN(LLVMGetAlignment(model), LLVMGetAlignment(stores[i])));
        LLVMInstructionEraseFromParent(stores[i]);
    }
    LLVMSetOperand(model, 0, phi);
    move_before(unit, model, first_non_phi(block));
}

static bool has_same_hints(struct unit *unit, LLVMValueRef a, LLVMValueRef b) {
    unsigned tbaa = metadata_kind(unit, "tbaa"), streams = metadata_kind(unit, "nontemporal");
    return LLVMGetMetadata(a, tbaa) == LLVMGetMetadata(b, tbaa) &&
           LLVMGetMetadata(a, streams) == LLVMGetMetadata(b, streams);
}

static bool lies_in_other_loop(const struct cfg *cfg, const struct node *join,
                               LLVMBasicBlockRef way) {
    const struct node *node = node_of_block(cfg, way);
    return node && node->loop != join->loop;
}

/* Joins the stores that are like `model`, and returns the block that then has the store. */
static LLVMBasicBlockRef join_like(const struct joiner *joiner, const struct node *join,
                                   LLVMBasicBlockRef block, block_list ways, LLVMValueRef model) {
    const struct shapes *shapes = joiner->shapes;
    struct unit *unit = shapes->unit;
    bool may_repeat = is_stored_before(joiner, join, model);
    LLVMBasicBlockRef chosen[MOST_WAYS];
    LLVMValueRef stores[MOST_WAYS];
    unsigned count = 0;
    for_each (way, ways) {
        LLVMValueRef store = last_store_in(shapes, *way);
        if (store && (!is_store_like(store, model) || !has_same_hints(unit, store, model)))
            store = NULL;
        if (!store && (!may_repeat || lies_in_other_loop(shapes->cfg, join, *way))) continue;
        chosen[count] = *way;
        stores[count++] = store;
    }
    const struct node *fork = join->dominator;
    while (fork->loop != join->loop) fork = fork->dominator;
    if (count < 2 || !hoist_to(unit, shapes->cfg, fork, address_of(model), DEEPEST_ADDRESS))
        return NULL;
    if (count < ways.count) block = merge_edges(unit, block, chosen, count);
    store_after(unit, block, (block_list){chosen, count, 0}, stores, model);
    return block;
}

static bool join_stores_into(const struct joiner *joiner, const struct node *join,
                             LLVMBasicBlockRef block) {
    bool changes = false;
    for (unsigned round = 0; round < MOST_JOINED; round++) {
        block_list ways = predecessors_of(joiner->shapes->arena, block);
        LLVMBasicBlockRef home = NULL;
        for (unsigned i = 0; !home && i < ways.count && ways.count <= MOST_WAYS; i++) {
            LLVMValueRef store = last_store_in(joiner->shapes, ways.at[i]);
            if (store && can_join(joiner, join, store))
                home = join_like(joiner, join, block, ways, store);
        }
        if (!home) break;
        changes = true;
        if (home != block) join_stores_into(joiner, join, home);
    }
    return changes;
}

bool join_stores(const struct shapes *shapes, const struct foreach *loop, bool joins_fields) {
    if (!runs_in_unobserved_lanes(loop)) return false;
    struct joiner joiner = {shapes, loop, .is_read = {.arena = shapes->arena},
                            .joins_fields = joins_fields};
    for_each_instruction (inst, shapes->cfg->function) {
        if (LLVMIsALoadInst(inst)) map_add(&joiner.is_read, underlying_pointer(address_of(inst)));
        joiner.has_calls |= has_side_effects(inst) && !is_plain_access(inst) && !is_hint(inst);
    }
    bool changes = false;
    for_each (node, shapes->cfg->nodes)
        if ((*node)->predecessors.count > 1 && !is_header(*node))
            changes |= join_stores_into(&joiner, *node, (*node)->block);
    if (changes) tidy_function(shapes->unit, shapes->cfg->function);
    return changes;
}
