/* Decide which accesses to shared memory need more than lockstep order gives them.
 * One store by all lanes acts in lane order, which is C's. An update does not, because all lanes
 * load before any stores; nor does a store in an inner loop, because a later lane's first round
 * comes before an earlier lane's second. These become sections, or atomic under threads. */
#include "loops/orderer.h"

#include <stdlib.h>

/* Whether lanes that make the access together touch different bytes, given the loop's tests. */
static bool is_distinct(const struct sharing *sharing, const struct family *family,
                        const struct access *access) {
    if (is_threaded(sharing) && is_2d(sharing->loop) &&
        (!family->y_terms.count || family->has_irregular_rows))
        return false;
    struct shape shape = shape_of(sharing->shapes, address_of(access->inst));
    int64_t stride;
    if (is_linear(family))
        return !has_constant_stride(family->x_terms, &stride) || llabs(stride) >= access->bytes;
    return !is_threaded(sharing) && shape.kind == SHAPE_LINEAR &&
           llabs(shape.stride) >= access->bytes;
}

/* Moves a load down its block, to just before its first use or the first write. */
static void sink_load(struct unit *unit, LLVMValueRef load) {
    LLVMValueRef position = LLVMGetNextInstruction(load);
    while (!has_operand(position, load) && !has_side_effects(position) &&
           !LLVMIsATerminatorInst(position))
        position = LLVMGetNextInstruction(position);
    move_before(unit, load, position);
}

/* Code that observes lanes has asked for the gang's order. Where a lane built-in stands among the
 * accesses, only each update that one statement can make is kept whole. */
static void add_single_updates(struct orderer *orderer, value_list members) {
    struct sharing *sharing = orderer->sharing;
    for (unsigned i = 0; i + 1 < members.count; i++) {
        if (!LLVMIsALoadInst(members.at[i]) || !LLVMIsAStoreInst(members.at[i + 1])) continue;
        sink_load(sharing->unit, members.at[i]);
        struct section section = enclose(sharing, (value_list){members.at + i, 2, 0}, false);
        if (section.first)
            push(sharing->arena, orderer->sections, section);
        else if (!section.meets_lanes ||
                 LLVMGetDebugLocLine(members.at[i]) == LLVMGetDebugLocLine(members.at[i + 1]))
            orderer->failure = members.at[i + 1];
    }
}

/* An outer local that is written first is each iteration's own, whatever the loop observes. */
static bool is_outer_scratch(const struct sharing *sharing, value_list accesses) {
    if (!sharing->loop || accesses.count == 1) return false;
    /* Only an outer array's accesses include calls. */
    if (LLVMIsACallInst(accesses.at[accesses.count - 1])) return true;
    int number = LLVMIsAStoreInst(accesses.at[0])
                     ? parameter_number(underlying_pointer(address_of(accesses.at[0])))
                     : -1;
    return number >= 0 && sharing->loop->is_outer_array[number];
}

void add_section(struct orderer *orderer, value_list members, bool with_loops) {
    struct sharing *sharing = orderer->sharing;
    struct section section = enclose(sharing, members, with_loops);
    bool keeps_gang = (!sharing->loop || loop_observes_lanes(sharing->loop)) &&
                      !is_outer_scratch(sharing, members);
    if (is_threaded(sharing) || (!section.first && !keeps_gang))
        orderer->failure = members.at[members.count - 1];
    else if (section.first)
        push(sharing->arena, orderer->sections, section);
    else
        add_single_updates(orderer, members);
}

static bool any_acts_per_lane(const struct shapes *shapes, value_list members) {
    for_each (member, members)
        if (acts_per_lane(shapes, *member)) return true;
    return false;
}

static bool may_have_twin(const struct family *family) {
    return family->is_irregular || (!family->x_terms.count && family->terms.count);
}

/* The index of "table[bin(x)] = table[bin(x)] + 1" is computed twice, and so may be that of "++".
 * If it branches, the load is in another family than the store. */
static void add_twin_loads(const struct sharing *sharing, const struct family *family,
                           LLVMValueRef store, value_list *members) {
    family_list others = LLVMIsAInstruction(family->base) ? sharing->families : *family->relatives;
    for_each (other, others) {
        if (*other == family || !may_have_twin(*other) || !(*other)->has_load) continue;
        for_each (access, (*other)->accesses) {
            if (access->is_store || !may_be_twins(address_of(access->inst), address_of(store)) ||
                !may_come_before(sharing->shapes->cfg, access->inst, store))
                continue;
            push(sharing->arena, *members, access->inst);
            /* The other families start later, so a section from here holds their twins too. */
            if (access == (*other)->accesses.at) return;
        }
    }
}

/* Whether one of the accesses may read what a later one writes. */
static bool holds_update(const struct cfg *cfg, value_list accesses) {
    LLVMValueRef first_load = NULL, last_store = NULL;
    for_each (access, accesses) {
        if (LLVMIsAStoreInst(*access)) last_store = *access;
        if (LLVMIsALoadInst(*access) && !first_load) first_load = *access;
    }
    return first_load && may_come_before(cfg, first_load, last_store);
}

static bool overlap(const struct access *a, const struct access *b) {
    return a->offset < b->offset + b->bytes && b->offset < a->offset + a->bytes;
}

static void order_store(struct orderer *orderer, struct family *family, const struct access *store,
                        struct map *is_done) {
    struct sharing *sharing = orderer->sharing;
    const struct shapes *shapes = sharing->shapes;
    value_list members = {0};
    bool is_in_loop = false, is_one_place = true;
    for_each (access, family->accesses) {
        if (!overlap(access, store)) continue;
        push(sharing->arena, members, access->inst);
        if (access->offset == store->offset && access->bytes == store->bytes)
            map_add(is_done, access->inst);
        else
            is_one_place = false;
        is_in_loop |= node_of(shapes->cfg, access->inst)->loop != NULL;
    }
    if (!any_acts_per_lane(shapes, members)) return;
    bool strays = is_in_loop && (may_stray(sharing, family) || may_overrun(sharing, store->inst));
    bool is_update = holds_update(shapes->cfg, members);
    unsigned certain = members.count;
    if (may_have_twin(family)) add_twin_loads(sharing, family, store->inst, &members);
    if (certain == 2 && members.count == 2 &&
        is_order_free(sharing, members.at[0], members.at[1])) {
        if (!is_threaded(sharing) && is_distinct(sharing, family, store)) return;
        push(sharing->arena, orderer->free_updates,
             {.load = members.at[0], .store = members.at[1]});
        return;
    }
    if (is_threaded(sharing)) {
        /* No atomic operation can stand for two addresses that may differ. */
        if (members.count > certain) run_serially(sharing->loop, store->inst, INDEX_TWICE);
        bool is_scratch = members.count > 1 && !family->is_irregular && family->has_load;
        if ((!is_update && !is_scratch) ||
            (lies_in_own_row(family, store) && !may_stray(sharing, family)))
            return;
        if (is_one_place && members.count == certain && are_commuting_updates(sharing, members)) {
            for (unsigned i = 0; i < certain; i += 2)
                push(sharing->arena, orderer->free_updates,
                     {.load = members.at[i], .store = members.at[i + 1]});
            return;
        }
        const char *doubt = doubt_about_update(sharing, members);
        if (doubt)
            run_serially(sharing->loop, store->inst, doubt);
        else if ((family->is_irregular || strays) && is_own_place(sharing, address_of(store->inst)))
            run_serially(sharing->loop, store->inst,
                         "threads may share this element, and the order may matter; make its index "
                         "linear in the loop's");
        else
            orderer->failure = members.at[certain - 1];
        return;
    }
    bool is_same_value =
        members.count == 1 && (is_invariant(sharing, operand(store->inst, 0)) ||
                               (is_uniform(shape_of(shapes, operand(store->inst, 0))) &&
                                is_uniform(shape_of(shapes, address_of(store->inst))) &&
                                has_entry_lanes(shapes, node_of(shapes->cfg, store->inst))));
    bool with_loops = is_in_loop && shapes->context.lanes_are_iterations && !is_same_value &&
                      (strays || !is_own_place(sharing, address_of(store->inst)));
    if (members.count > 1 || with_loops) add_section(orderer, members, with_loops);
}

static void order_families(struct orderer *orderer) {
    struct sharing *sharing = orderer->sharing;
    struct map is_done = {.arena = sharing->arena};
    order_scratch_memory(orderer, &is_done);
    for_each (family, sharing->families)
        for_each (access, (*family)->accesses)
            if (access->is_store && !map_get(&is_done, access->inst) &&
                (!is_distinct(sharing, *family, access) ||
                 (node_of(sharing->shapes->cfg, access->inst)->loop &&
                  may_stray(sharing, *family))))
                order_store(orderer, *family, access, &is_done);
    if (sharing->loop && !is_threaded(sharing) && !loop_observes_lanes(sharing->loop))
        order_repeated_stores(orderer);
}

static bool lies_in_section(const struct orderer *orderer, LLVMValueRef inst) {
    const struct cfg *cfg = orderer->sharing->shapes->cfg;
    for_each (section, orderer->sections)
        if (may_come_before(cfg, section->first, inst) &&
            may_come_before(cfg, inst, section->after))
            return true;
    return false;
}

/* Kept in a register, such a total would miss what is added while a lane is off, or is suspended
 * in a divergent loop. */
static bool is_repeated_unevenly(const struct shapes *shapes, LLVMValueRef update) {
    const struct node *node = node_of(shapes->cfg, update);
    if (!node->loop) return false;
    for_each (loop, shapes->cfg->loops)
        if (shapes->loops[(*loop)->number].is_divergent) return true;
    return !has_entry_lanes(shapes, node);
}

/* All are enclosed first, so that no section comes to hold a lane built-in made here. */
static void order_free_updates(struct orderer *orderer) {
    struct sharing *sharing = orderer->sharing;
    section_list combined = {0};
    for_each (update, orderer->free_updates) {
        if (is_threaded(sharing) && make_atomic_operation(sharing, update->load, update->store))
            continue;
        if (!is_threaded(sharing) &&
            is_uniform(shape_of(sharing->shapes, address_of(update->store))) &&
            sharing->shapes->context.lanes_are_iterations) {
            push(sharing->arena, combined, *update);
            continue;
        }
        LLVMValueRef both[] = {update->load, update->store};
        struct section section = enclose(sharing, (value_list){both, 2, 0}, false);
        if (is_threaded(sharing))
            section =
                (struct section){section.first, section.after, update->load, update->store, false};
        if (section.first)
            push(sharing->arena, orderer->sections, section);
        else
            add_section(orderer, (value_list){both, 2, 0}, false);
    }
    for_each (update, combined) {
        LLVMValueRef both[] = {update->load, update->store};
        if (sharing->loop && is_repeated_unevenly(sharing->shapes, update->store))
            sharing->loop->lanes_meet_in_inner_loops = true;
        if (lies_in_section(orderer, update->load) || lies_in_section(orderer, update->store) ||
            !combine_lanes_first(sharing, update->load, update->store))
            add_section(orderer, (value_list){both, 2, 0}, false);
    }
}

static void give_up(const struct sharing *sharing, LLVMValueRef blamed) {
    if (is_threaded(sharing))
        report_error(
            sharing->unit, blamed,
            "threads would use this memory in no set order, and the order matters; use 'foreach' "
            "here, declare scratch memory inside the loop, or use an atomic operation");
    else if (sharing->loop && !loop_observes_lanes(sharing->loop))
        run_serially(
            sharing->loop, blamed,
            "lanes cannot take turns with this memory; declare scratch memory inside the loop");
    else
        report_error(sharing->unit, blamed,
                     "lanes may share this memory, and a lane built-in stands between its "
                     "accesses; put them inside 'foreach_active', or move the built-in");
}

bool is_free_update(const struct orderer *orderer, LLVMValueRef inst) {
    for_each (update, orderer->free_updates)
        if (update->load == inst || update->store == inst) return true;
    return false;
}

static bool stays_in_own_place(const struct family *family) {
    int64_t stride;
    return is_linear(family) && !family->inner_terms.count && family->relatives->count == 1 &&
           has_constant_stride(family->x_terms, &stride) &&
           family->high - family->low <= llabs(stride);
}

static bool has_free_order(const struct orderer *orderer) {
    const struct sharing *sharing = orderer->sharing;
    const struct foreach *loop = sharing->loop;
    for_each (carried, loop->carried)
        if (!has_copy_per_lane(carried)) return false;
    for_each_instruction (inst, loop->body)
        if (has_side_effects(inst) && !is_plain_access(inst)) return false;
    for_each (family, sharing->families)
        for_each (access, (*family)->accesses)
            if (access->is_store && !stays_in_own_place(*family) &&
                !is_free_update(orderer, access->inst))
                return false;
    return !orderer->sections.count && !loop->step_test;
}

bool order_shared_memory(const struct shapes *shapes, struct foreach *loop) {
    struct sharing sharing = {shapes->unit, shapes->arena, NULL, loop,
                              .invariance = {.arena = shapes->arena}};
    struct orderer orderer = {.sharing = &sharing};
    if (loop && loop->flags & FOREACH_WORK_ITEMS) {
        loop->has_free_order = true;
        return false;
    }
    sharing.shapes = with_tickets_varying(shapes);
    collect_accesses(&sharing);
    if (loop) find_collisions(&sharing);
    if (shapes->unit->error_count) return false;
    order_families(&orderer);
    if (loop) loop->has_free_order = has_free_order(&orderer);
    bool changes = orderer.sections.count || orderer.free_updates.count;
    bool has_valid_order = !orderer.failure;
    if (has_valid_order) order_free_updates(&orderer);
    if (!orderer.failure && orderer.sections.count)
        orderer.failure = outline_sections(&sharing, orderer.sections);
    if (orderer.failure && has_valid_order && is_threaded(&sharing))
        run_serially(loop, orderer.failure, NOT_ATOMIC);
    else if (orderer.failure)
        give_up(&sharing, orderer.failure);
    if (loop && orderer.sections.count) loop->can_tile = false;
    return changes;
}
