/* Stores to neighbouring places, such as a struct's fields, can be done as one only if nothing
 * comes between them. So each moves down to the next, past accesses that it cannot affect. That
 * also brings the loads between them together. */
#include "analysis/provenance.h"
#include "support/edit.h"
#include "widen/memory.h"

#include <stdlib.h>

enum { FARTHEST = 256, FARTHEST_BYTES = 64 };

struct sinker {
    const struct shapes *shapes;
    struct address_reader reader;
    /* Lanes do not share memory on purpose, and no update of theirs may meet another's. */
    bool lanes_are_independent;
};

static bool is_whole_pointer(LLVMValueRef pointer) {
    return underlying_pointer(pointer) == pointer;
}

static bool is_unshared(const struct shapes *shapes, LLVMValueRef access, LLVMValueRef other) {
    LLVMValueRef table = LLVMIsAGlobalVariable(underlying_pointer(address_of(access)));
    const struct local *local = local_at(shapes, address_of(access));
    return (table && LLVMIsGlobalConstant(table)) ||
           (local && !local->escapes && !local->is_mixed &&
            local != local_at(shapes, address_of(other)));
}

/* Whether the indices move both in whole records, in which they take different fields. */
static bool are_other_fields(struct address a, int64_t a_bytes, struct address b, int64_t b_bytes,
                             int64_t record) {
    if (!record || a.base != b.base || llabs(a.offset) > INT32_MAX || llabs(b.offset) > INT32_MAX)
        return false;
    for_each (term, a.terms)
        if (term->scale % record) return false;
    for_each (term, b.terms)
        if (term->scale % record) return false;
    int64_t start = ((b.offset - a.offset) % record + record) % record;
    return start >= a_bytes && start + b_bytes <= record;
}

static bool may_pass(struct sinker *sinker, LLVMValueRef store, struct address own,
                     LLVMValueRef access) {
    const struct shapes *shapes = sinker->shapes;
    if (!is_plain_access(access)) return false;
    if (is_unshared(shapes, store, access) || is_unshared(shapes, access, store)) return true;
    struct address other = read_address(&sinker->reader, address_of(access));
    if (own.base != other.base) {
        struct provenance ours, theirs;
        if (!read_provenance(shapes->unit, store, &ours) ||
            !read_provenance(shapes->unit, access, &theirs) || ours.pointer == theirs.pointer)
            return false;
        if (ours.motion != theirs.motion) return true;
        if (!is_whole_pointer(own.base) || !is_whole_pointer(other.base)) return false;
        /* The two pointers are either equal or apart. */
        other.base = own.base;
    }
    int64_t start, own_end = (int64_t)accessed_bytes(shapes->unit, store);
    int64_t bytes = (int64_t)accessed_bytes(shapes->unit, access);
    struct shape shape = shape_of(shapes, address_of(store));
    if (shape.kind == SHAPE_LINEAR && is_uniform(shape_of(shapes, own.base)) &&
        are_other_fields(own, own_end, other, bytes, llabs(shape.stride)))
        return true;
    if (!constant_distance(own, other, &start)) return false;
    int64_t end = start + bytes;
    if (end > 0 && start < own_end) return false;
    return shape.kind == SHAPE_LINEAR ? MAX(own_end, end) - MIN(0, start) <= llabs(shape.stride)
                                      : sinker->lanes_are_independent;
}

static bool is_neighbour(struct sinker *sinker, struct address own, LLVMValueRef inst) {
    if (!LLVMIsAStoreInst(inst) || !is_plain_access(inst)) return false;
    int64_t distance;
    return constant_distance(read_address(&sinker->reader, address_of(inst)), own, &distance) &&
           distance >= -FARTHEST_BYTES && distance < FARTHEST_BYTES;
}

/* The next block that the same lanes reach, if no loop starts on the way. */
static const struct node *next_on_all_ways(const struct cfg *cfg, const struct node *node) {
    enum { MOST_BLOCKS = 8 };
    for (unsigned order = node->order + 1;
         order < MIN(node->subtree_end, node->order + MOST_BLOCKS); order++) {
        const struct node *next = cfg->nodes.at[order];
        if (next->loop != node->loop) break;
        if (next->parent == node && next->always_follows) return next;
    }
    return NULL;
}

static void sink(struct sinker *sinker, LLVMValueRef store) {
    const struct cfg *cfg = sinker->shapes->cfg;
    struct address own = read_address(&sinker->reader, address_of(store));
    const struct node *node = node_of(cfg, store), *home = node;
    LLVMValueRef inst = store;
    for (unsigned step = 0; step < FARTHEST; step++) {
        if (!(inst = LLVMGetNextInstruction(inst))) {
            /* As past the rare arguments of a math function. */
            if (node == home && !(home = next_on_all_ways(cfg, node))) return;
            node = cfg->nodes.at[node->order + 1];
            inst = LLVMGetFirstInstruction(node->block);
        }
        if (node == home && is_neighbour(sinker, own, inst)) {
            move_before(sinker->shapes->unit, store, inst);
            return;
        }
        if (is_hint(inst) ||
            ((may_read(inst) || has_side_effects(inst)) && !may_pass(sinker, store, own, inst)))
            return;
    }
}

bool may_have_stores_to_sink(LLVMValueRef function) {
    struct arena scratch = {0};
    struct map is_stored_to = {.arena = &scratch};
    bool found = false;
    for_each_instruction (inst, function) {
        if (!LLVMIsAStoreInst(inst)) continue;
        if ((found = !map_add(&is_stored_to, underlying_pointer(address_of(inst))))) break;
    }
    arena_free(&scratch);
    return found;
}

void sink_stores(const struct shapes *shapes, bool lanes_are_independent) {
    struct sinker sinker = {
        shapes, {shapes->unit, shapes->arena, .is_lenient = false}, lanes_are_independent};
    for (unsigned order = shapes->cfg->nodes.count; order--;)
        for (LLVMValueRef inst = LLVMGetLastInstruction(shapes->cfg->nodes.at[order]->block),
                          previous;
             inst; inst = previous) {
            previous = LLVMGetPreviousInstruction(inst);
            if (LLVMIsAStoreInst(inst) &&
                (interleaving_factor(shapes, inst) || is_scattered(shapes, inst)))
                sink(&sinker, inst);
        }
}
