/* Lanes will take turns with "ticket = (*next)++", and then get different values. Until that
 * section is made, the ticket and all that follows from it would seem uniform. */
#include "analysis/address.h"
#include "loops/chain.h"

struct place {
    LLVMValueRef access;
    struct address address;
};

static bool has_one_place(const struct shapes *shapes, LLVMValueRef inst) {
    return is_plain_access(inst) && is_uniform(shape_of(shapes, address_of(inst))) &&
           !local_at(shapes, address_of(inst));
}

/* As in "*total += x", where nothing else sees the value. */
static bool is_only_stored_back(LLVMValueRef load) {
    LLVMValueRef operation = only_user(load);
    LLVMValueRef store = LLVMIsABinaryOperator(operation) ? only_user(operation) : NULL;
    return LLVMIsAStoreInst(store) && address_of(store) == address_of(load);
}

static bool may_meet(const struct unit *unit, struct place load, struct place store) {
    int64_t distance;
    if (!constant_distance(load.address, store.address, &distance))
        return may_be_twins(address_of(load.access), address_of(store.access));
    return distance < (int64_t)accessed_bytes(unit, load.access) &&
           -distance < (int64_t)accessed_bytes(unit, store.access);
}

const struct shapes *with_tickets_varying(const struct shapes *shapes) {
    struct address_reader reader = {shapes->unit, shapes->arena, .is_lenient = true,
                                    .cfg = shapes->cfg};
    ARRAY_OF(struct place) stores = {0};
    for_each_instruction (inst, shapes->cfg->function)
        if (LLVMIsAStoreInst(inst) && has_one_place(shapes, inst) && acts_per_lane(shapes, inst))
            push(shapes->arena, stores, {inst, read_address(&reader, address_of(inst))});
    if (!stores.count) return shapes;
    struct map *tickets = new_array(shapes->arena, struct map, 1);
    tickets->arena = shapes->arena;
    for_each_instruction (inst, shapes->cfg->function) {
        if (!LLVMIsALoadInst(inst) || !has_one_place(shapes, inst) || is_only_stored_back(inst))
            continue;
        struct place load = {inst, read_address(&reader, address_of(inst))};
        for_each (store, stores)
            if (may_meet(shapes->unit, load, *store)) map_add(tickets, inst);
    }
    if (!tickets->count) return shapes;
    struct gang_context context = shapes->context;
    context.loads_in_turn = tickets;
    return analyse_shapes(shapes->unit, shapes->arena, shapes->cfg->function, context);
}
