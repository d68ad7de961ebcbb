/* Scratch memory that every iteration fills and then reads: an outer array that could not be made
 * private, or one that is static or on the heap. */
#include "loops/orderer.h"

static bool is_scratch(const struct sharing *sharing, const struct family *family) {
    if (!sharing->loop || !family->has_store || family->x_terms.count ||
        (family->has_load && family->accesses.count == 2 &&
         is_order_free(sharing, family->accesses.at[0].inst, family->accesses.at[1].inst)))
        return false;
    if (is_own_place(sharing, address_of(family->accesses.at[0].inst)) || family->y_terms.count)
        return false;
    int number = parameter_number(family->base);
    return (number >= 0 && sharing->loop->is_outer_array[number]) ||
           (family->inner_terms.count && !family->is_irregular);
}

static void order_scratch(struct orderer *orderer, LLVMValueRef base, struct map *is_done) {
    struct sharing *sharing = orderer->sharing;
    value_list members = {0};
    family_list relatives = *families_from(sharing, base);
    bool has_load = false;
    for_each (family, relatives) {
        has_load |= (*family)->has_load;
        for_each (access, (*family)->accesses) push(sharing->arena, members, access->inst);
    }
    unsigned accesses = members.count;
    int number = parameter_number(base);
    if (number >= 0 && sharing->loop->is_outer_array[number]) {
        const struct local *array = follow_local(sharing->shapes, base);
        for_each (use, array->uses)
            if (!LLVMIsALoadInst(*use) && !LLVMIsAStoreInst(*use) && !LLVMIsAAtomicRMWInst(*use) &&
                !LLVMIsAAtomicCmpXchgInst(*use))
                push(sharing->arena, members, *use);
    }
    bool is_passed_on = members.count > accesses;
    if (members.count < 2 || (!is_passed_on && (relatives.count < 2 || !has_load))) return;
    for_each (member, members) map_add(is_done, *member);
    /* It is one update, whose uniform index branches: see add_twin_loads. */
    if (is_threaded(sharing) && !is_passed_on && accesses == 2 &&
        may_be_twins(address_of(members.at[0]), address_of(members.at[1])))
        run_serially(sharing->loop, members.at[1], INDEX_TWICE);
    else
        add_section(orderer, members, true);
}

/* Whether some call takes the same pointer into the array in every iteration. */
static bool is_passed_whole(const struct sharing *sharing, LLVMValueRef base) {
    const struct local *array = follow_local(sharing->shapes, base);
    for_each (pointer, array->pointers)
        for_each_user (user, *pointer)
            if (LLVMIsACallInst(user) && has_side_effects(user) &&
                is_uniform(shape_of(sharing->shapes, *pointer)))
                return true;
    return false;
}

void order_scratch_memory(struct orderer *orderer, struct map *is_done) {
    struct sharing *sharing = orderer->sharing;
    for_each (family, sharing->families)
        if (is_scratch(sharing, *family) && map_add(is_done, (*family)->base))
            order_scratch(orderer, (*family)->base, is_done);
    for (unsigned i = 0; sharing->loop && i < LLVMCountParams(sharing->loop->body); i++) {
        LLVMValueRef base = body_parameter(sharing->loop, i);
        if (sharing->loop->is_outer_array[i] && is_passed_whole(sharing, base) &&
            map_add(is_done, base))
            order_scratch(orderer, base, is_done);
    }
}
