/* In "if (c) out[i] = a; else out[i] = b", each store would need a mask, which is slow. One store
 * of a phi after the join needs none. This keeps only the meaning of one iteration, so it runs
 * before shared memory is ordered. It runs again afterwards if the order of iterations is free, for
 * the stores that can wait only because pointers are then known to be apart. */
#include "analysis/address.h"
#include "analysis/effects.h"
#include "analysis/provenance.h"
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
    bool is_ordered;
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
    case LLVMLoad: return is_plain_access(a) && is_plain_access(b);
    case LLVMSExt:
    case LLVMXor: return true;
    case LLVMGetElementPtr: return LLVMGetGEPSourceElementType(a) == LLVMGetGEPSourceElementType(b);
    default: return false;
    }
}

static bool are_apart(const struct shapes *shapes, LLVMValueRef a, LLVMValueRef b) {
    if (!is_plain_access(b)) return false;
    const struct local *local = local_at(shapes, address_of(b));
    if (local) return !local->escapes && !local->is_mixed && !local_at(shapes, address_of(a));
    struct provenance ours, theirs;
    return read_provenance(shapes->unit, a, &ours) && read_provenance(shapes->unit, b, &theirs) &&
           ours.pointer != theirs.pointer && ours.motion != theirs.motion;
}

/* Whether the access could be made just before `end` instead, which must be in its block. */
static bool can_wait_for(const struct shapes *shapes, LLVMValueRef access, LLVMValueRef end) {
    LLVMValueRef inst = access;
    for (unsigned step = 0; step < FARTHEST && (inst = LLVMGetNextInstruction(inst)); step++) {
        if (inst == end) return true;
        bool may_clash =
            has_side_effects(inst) || is_hint(inst) || (may_read(inst) && LLVMIsAStoreInst(access));
        if (may_clash && !are_apart(shapes, access, inst)) return false;
    }
    return false;
}

/* The block's last store to shared memory, if that can wait for its end. */
static LLVMValueRef last_store_in(const struct shapes *shapes, LLVMBasicBlockRef block) {
    LLVMValueRef end = LLVMGetBasicBlockTerminator(block), inst = end;
    if (LLVMGetNumSuccessors(end) != 1) return NULL;
    for (unsigned step = 0; step < FARTHEST && (inst = LLVMGetPreviousInstruction(inst)); step++)
        if (LLVMIsAStoreInst(inst) && !local_at(shapes, address_of(inst)))
            return is_plain_access(inst) && can_wait_for(shapes, inst, end) ? inst : NULL;
    return NULL;
}

/* A store and the join that it may move to. */
struct move {
    const struct shapes *shapes;
    const struct node *join;
    LLVMValueRef store;
};

static bool is_known_at_join(struct move move, LLVMValueRef value) {
    if (!LLVMIsAInstruction(value)) return true;
    const struct node *node = node_of(move.shapes->cfg, value);
    return node && dominates(node, move.join->dominator);
}

/* Whether a part of the store's address would be the same if it were computed after the join. */
static bool can_follow(struct move move, LLVMValueRef value, unsigned depth) {
    if (is_known_at_join(move, value)) return true;
    if (!depth || !have_same_form(value, value) ||
        (LLVMIsALoadInst(value) && (local_at(move.shapes, address_of(value)) ||
                                    !can_wait_for(move.shapes, value, move.store))))
        return false;
    for (unsigned i = 0; i < operand_count(value); i++)
        if (!can_follow(move, operand(value, i), depth - 1)) return false;
    return true;
}

/* Two loads count as equal only if both are to be made again. */
static bool are_equal(struct move move, LLVMValueRef a, LLVMValueRef b, unsigned depth) {
    if (a == b) return true;
    if (!depth || !have_same_form(a, b) ||
        (LLVMIsALoadInst(a) && (is_known_at_join(move, a) || is_known_at_join(move, b))))
        return false;
    for (unsigned i = 0; i < operand_count(a); i++)
        if (!are_equal(move, operand(a, i), operand(b, i), depth - 1)) return false;
    return true;
}

/* A struct is copied as integers, whatever its fields are. */
static bool can_stand_for(const struct unit *unit, LLVMTypeRef a, LLVMTypeRef b) {
    return a == b || (is_floating(a) && b == int_type(unit, 8 * size_of(unit, a))) ||
           (is_floating(b) && a == int_type(unit, 8 * size_of(unit, b)));
}

static bool is_store_like(struct move move, LLVMValueRef inst) {
    if (!LLVMIsAStoreInst(inst) || !is_plain_access(inst) ||
        !can_stand_for(move.shapes->unit, accessed_type(inst), accessed_type(move.store)))
        return false;
    if (are_equal(move, address_of(inst), address_of(move.store), DEEPEST_ADDRESS)) return true;
    struct address_reader reader = {move.shapes->unit, move.shapes->arena, .is_lenient = false};
    int64_t distance;
    return underlying_pointer(address_of(inst)) == underlying_pointer(address_of(move.store)) &&
           constant_distance(read_address(&reader, address_of(inst)),
                             read_address(&reader, address_of(move.store)), &distance) &&
           !distance;
}

static LLVMValueRef build_again(struct move move, LLVMValueRef value) {
    if (is_known_at_join(move, value)) return value;
    LLVMValueRef copy = LLVMInstructionClone(value);
    for (unsigned i = 0; i < operand_count(value); i++)
        LLVMSetOperand(copy, i, build_again(move, operand(value, i)));
    /* These may hold in one arm only. */
    if (LLVMIsAGetElementPtrInst(copy)) LLVMGEPSetNoWrapFlags(copy, 0);
    LLVMInsertIntoBuilder(move.shapes->unit->builder, copy);
    return copy;
}

/* Then a load and a store of the element need no order among lanes or threads. */
static bool is_own_element(const struct joiner *joiner, const struct node *join,
                           LLVMValueRef store) {
    return shape_of(joiner->shapes, address_of(store)).kind == SHAPE_LINEAR &&
           (!join->loop ||
            is_steady(joiner->shapes->cfg, outermost_loop(join), address_of(store))) &&
           !(is_parallel(joiner->loop) && is_2d(joiner->loop));
}

/* An update of an element that others may share must keep its form, to be known as one. */
static bool can_join(const struct joiner *joiner, const struct node *join, LLVMValueRef store) {
    struct unit *unit = joiner->shapes->unit;
    /* To join only some of a record's fields would be worse than to join none. */
    int64_t stride = llabs(shape_of(joiner->shapes, address_of(store)).stride),
            bytes = (int64_t)accessed_bytes(unit, store);
    return (stride == bytes || (stride > bytes && joiner->is_ordered)) &&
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
            if (is_store_like((struct move){joiner->shapes, join, store}, inst)) return true;
            if (++steps > 8 * FARTHEST) return false;
        }
    return false;
}

static LLVMValueRef load_again(struct move move) {
    LLVMValueRef load = LLVMBuildLoad2(move.shapes->unit->builder, accessed_type(move.store),
                                       build_again(move, address_of(move.store)), "");
    LLVMSetAlignment(load, LLVMGetAlignment(move.store));
    return load;
}

static void keep_common_claims(struct unit *unit, LLVMValueRef store, LLVMValueRef other) {
    LLVMSetAlignment(store, MIN(LLVMGetAlignment(store), LLVMGetAlignment(other)));
    const unsigned kinds[] = {metadata_kind(unit, "tbaa"), metadata_kind(unit, "nontemporal")};
    for (unsigned i = 0; i < COUNT_OF(kinds); i++)
        if (LLVMGetMetadata(store, kinds[i]) != LLVMGetMetadata(other, kinds[i]))
            LLVMSetMetadata(store, kinds[i], NULL);
}

/* `stores` has one for each way, or null where the element is to keep its value. */
static void store_after(struct move move, LLVMBasicBlockRef block, block_list ways,
                        const LLVMValueRef *stores) {
    struct unit *unit = move.shapes->unit;
    LLVMValueRef model = move.store;
    build_before(unit, LLVMGetFirstInstruction(block));
    LLVMValueRef phi = LLVMBuildPhi(unit->builder, accessed_type(model), "");
    for (unsigned i = 0; i < ways.count; i++) {
        build_before(unit, LLVMGetBasicBlockTerminator(ways.at[i]));
        LLVMValueRef value = stores[i] ? operand(stores[i], 0) : load_again(move);
        add_incoming(phi, LLVMBuildBitCast(unit->builder, value, LLVMTypeOf(phi), ""), ways.at[i]);
        if (!stores[i] || stores[i] == model) continue;
        keep_common_claims(unit, model, stores[i]);
        LLVMInstructionEraseFromParent(stores[i]);
    }
    LLVMSetOperand(model, 0, phi);
    move_before(unit, model, first_non_phi(block));
    build_before(unit, model);
    LLVMSetOperand(model, 1, build_again(move, address_of(model)));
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
    struct move move = {shapes, join, model};
    if (!can_follow(move, address_of(model), DEEPEST_ADDRESS)) return NULL;
    bool may_repeat = is_stored_before(joiner, join, model);
    LLVMBasicBlockRef chosen[MOST_WAYS];
    LLVMValueRef stores[MOST_WAYS];
    unsigned count = 0;
    for_each (way, ways) {
        LLVMValueRef store = last_store_in(shapes, *way);
        if (store &&
            (!is_store_like(move, store) ||
             !can_follow((struct move){shapes, join, store}, address_of(store), DEEPEST_ADDRESS)))
            store = NULL;
        if (!store && (!may_repeat || lies_in_other_loop(shapes->cfg, join, *way))) continue;
        chosen[count] = *way;
        stores[count++] = store;
    }
    if (count < 2) return NULL;
    if (count < ways.count) block = merge_edges(unit, block, chosen, count);
    store_after(move, block, (block_list){chosen, count, 0}, stores);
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

static bool join_once(const struct shapes *shapes, const struct foreach *loop, bool is_ordered) {
    struct joiner joiner = {shapes, loop, .is_read = {.arena = shapes->arena},
                            .is_ordered = is_ordered};
    for_each_instruction (inst, shapes->cfg->function) {
        if (LLVMIsALoadInst(inst)) map_add(&joiner.is_read, underlying_pointer(address_of(inst)));
        joiner.has_calls |= has_side_effects(inst) && !is_plain_access(inst) && !is_hint(inst);
    }
    bool changes = false;
    for_each (node, shapes->cfg->nodes)
        if ((*node)->predecessors.count > 1 && !is_header(*node))
            changes |= join_stores_into(&joiner, *node, (*node)->block);
    return changes;
}

/* A joined store has a new address, whose shape the next join out must know. */
const struct shapes *join_stores(const struct shapes *shapes, const struct foreach *loop,
                                 bool is_ordered) {
    enum { DEEPEST_NEST = 4 };
    for (unsigned round = 0; round < DEEPEST_NEST && runs_in_unobserved_lanes(loop) &&
                             join_once(shapes, loop, is_ordered);
         round++) {
        tidy_function(shapes->unit, loop->body);
        shapes = analyse_body(shapes->unit, shapes->arena, loop, ONE_ROW);
    }
    return shapes;
}
