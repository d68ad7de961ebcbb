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
    if (!constant_distance(own, other, &start)) return false;
    int64_t end = start + (int64_t)accessed_bytes(shapes->unit, access);
    if (end > 0 && start < own_end) return false;
    struct shape shape = shape_of(shapes, address_of(store));
    return shape.kind == SHAPE_LINEAR ? MAX(own_end, end) - MIN(0, start) <= llabs(shape.stride)
                                      : sinker->lanes_are_independent;
}

static bool is_neighbour(struct sinker *sinker, struct address own, LLVMValueRef inst) {
    if (!LLVMIsAStoreInst(inst) || !is_plain_access(inst)) return false;
    int64_t distance;
    return constant_distance(read_address(&sinker->reader, address_of(inst)), own, &distance) &&
           distance >= -FARTHEST_BYTES && distance < FARTHEST_BYTES;
}

static void sink(struct sinker *sinker, LLVMValueRef store) {
    struct address own = read_address(&sinker->reader, address_of(store));
    LLVMValueRef inst = store;
    for (unsigned step = 0; step < FARTHEST && (inst = LLVMGetNextInstruction(inst)); step++) {
        if (is_neighbour(sinker, own, inst)) {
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
    struct map last_block = {.arena = &scratch};
    bool found = false;
    for_each_instruction (inst, function) {
        if (!LLVMIsAStoreInst(inst)) continue;
        LLVMValueRef pointer = underlying_pointer(address_of(inst));
        if ((found = map_get(&last_block, pointer) == block_of(inst))) break;
        map_set(&last_block, pointer, block_of(inst));
    }
    arena_free(&scratch);
    return found;
}

void sink_stores(const struct shapes *shapes, bool lanes_are_independent) {
    struct sinker sinker = {
        shapes, {shapes->unit, shapes->arena, .is_lenient = false}, lanes_are_independent};
    for_each (node, shapes->cfg->nodes)
        for (LLVMValueRef inst = LLVMGetLastInstruction((*node)->block), previous; inst;
             inst = previous) {
            previous = LLVMGetPreviousInstruction(inst);
            if (LLVMIsAStoreInst(inst) &&
                (interleaving_factor(shapes, inst) || is_scattered(shapes, inst)))
                sink(&sinker, inst);
        }
}
