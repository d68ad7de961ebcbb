/* The families that decide how the compiler orders and tests accesses also decide what is no alarm,
 * so the two agree. */
#include "check/sites.h"
#include "check/calls.h"
#include "loops/accesses.h"
#include "loops/chain.h"

enum { DEEPEST_INDEX = 8 };

struct watcher {
    struct sharing sharing;
    const bool *is_left_out;
    LLVMValueRef iteration, caller;
    /* From each access to the first of its group, and from that to the way in which all commute. */
    struct map leaders, ways;
    /* From a leader, or a list of relatives, to the site that stands for them. */
    struct map first_sites;
};

/* One access, or one side of a copy. */
struct watched {
    LLVMValueRef inst, address, bytes;
    const void *group, *origin;
    uint64_t flags;
    int64_t detail;
};

/* Whether `user` takes a running total one step on, in the way that the earlier steps did. */
static bool continues_total(LLVMValueRef user, LLVMValueRef total, int *way) {
    if (LLVMIsACastInst(user) || LLVMIsAPHINode(user)) return true;
    if (LLVMIsASelectInst(user)) return operand(user, 0) != total;
    enum combiner combiner;
    if (!combiner_of(user, &combiner) || (*way >= 0 && *way != (int)combiner)) return false;
    *way = combiner;
    for (unsigned i = 0; i < operand_count(user); i++)
        if (operand(user, i) == total && !accumulates_into(user, i)) return false;
    return true;
}

/* The one combiner that leads from the group's loads to all its stores and nowhere else, or -1. */
static int common_combiner(const struct watcher *watcher, value_list group) {
    struct arena *arena = watcher->sharing.arena;
    struct map reached = {.arena = arena};
    value_list totals = {0};
    int way = -1;
    for_each (member, group)
        if (LLVMIsALoadInst(*member)) push(arena, totals, *member);
    for (unsigned next = 0; next < totals.count; next++)
        for_each_user (user, totals.at[next]) {
            bool is_saved = LLVMIsAStoreInst(user) && operand(user, 0) == totals.at[next] &&
                            map_get(&watcher->leaders, user) == group.at[0];
            if (!is_saved && !continues_total(user, totals.at[next], &way)) return -1;
            if (map_add(&reached, user)) push(arena, totals, user);
        }
    for_each (member, group)
        if (LLVMIsAStoreInst(*member) && !map_get(&reached, *member)) return -1;
    return way;
}

static void note_way_of_commuting(struct watcher *watcher, value_list group) {
    int way = common_combiner(watcher, group);
    /* A comparison that keeps the lesser or the greater does not say which. */
    if (way > COMBINE_MIN ||
        (way < 0 && group.count == 2 && is_order_free(&watcher->sharing, group.at[0], group.at[1])))
        way = COMBINE_MIN;
    if (way >= 0) map_set(&watcher->ways, group.at[0], (void *)(intptr_t)(way + 1));
}

/* An index that branches may be computed twice, and the load is then in another family. */
static void add_twin_loads(struct watcher *watcher, const struct family *family,
                           value_list *group) {
    const struct sharing *sharing = &watcher->sharing;
    LLVMValueRef store = group->at[0];
    value_list members = {0};
    for_each (other, sharing->families) {
        if (*other == family || !(*other)->has_load || is_linear(*other)) continue;
        for_each (access, (*other)->accesses)
            if (!access->is_store && may_be_twins(address_of(access->inst), address_of(store)) &&
                may_come_before(sharing->shapes->cfg, access->inst, store))
                push(sharing->arena, members, access->inst);
    }
    for_each (member, *group) push(sharing->arena, members, *member);
    *group = members;
}

static void find_groups(struct watcher *watcher, const struct family *family) {
    for_each (store, family->accesses) {
        if (!store->is_store || map_get(&watcher->leaders, store->inst)) continue;
        value_list group = {0};
        for_each (access, family->accesses)
            if (access->offset < store->offset + store->bytes &&
                store->offset < access->offset + access->bytes)
                push(watcher->sharing.arena, group, access->inst);
        if (LLVMIsAStoreInst(group.at[0]) && !is_linear(family))
            add_twin_loads(watcher, family, &group);
        LLVMValueRef joined = NULL;
        for_each (member, group)
            if (!joined) joined = map_get(&watcher->leaders, *member);
        for_each (member, group) map_set(&watcher->leaders, *member, joined ? joined : group.at[0]);
        if (joined)
            map_set(&watcher->ways, joined, NULL);
        else
            note_way_of_commuting(watcher, group);
    }
}

enum { USES_LANE = 1, USES_RUNNING_SUM = 2 };

static unsigned ingredients_of(const struct shapes *shapes, LLVMValueRef value, unsigned depth) {
    if (builtin_of(value) == BUILTIN_LANE) return USES_LANE;
    int number = LLVMIsALoadInst(value) ? parameter_number(address_of(value)) : -1;
    if (number >= 0 && shapes->context.parameters[number].role == PARAMETER_RUNNING_SUM)
        return USES_RUNNING_SUM;
    if (!depth || !LLVMIsAInstruction(value) || !can_speculate(value)) return 0;
    unsigned found = 0;
    for (unsigned i = 0; i < operand_count(value); i++)
        found |= ingredients_of(shapes, operand(value, i), depth - 1);
    return found;
}

/* Such a place belongs to a lane, and not to an iteration. A running sum only looks like one. */
static bool is_picked_by_lane(const struct shapes *shapes, LLVMValueRef address) {
    return ingredients_of(shapes, address, DEEPEST_INDEX) == USES_LANE;
}

static void add_site(struct watcher *watcher, struct watched access) {
    const struct shapes *shapes = watcher->sharing.shapes;
    struct unit *unit = shapes->unit;
    unsigned order = node_of(shapes->cfg, access.inst)->order;
    if (watcher->is_left_out[order] || local_at(shapes, access.address) ||
        is_picked_by_lane(shapes, access.address))
        return;
    if (string_attribute(shapes->cfg->function, "lockstep-section"))
        access.group = shapes->cfg->function;
    LLVMValueRef group = map_get(&watcher->first_sites, access.group),
                 origin = access.origin ? map_get(&watcher->first_sites, access.origin)
                                        : LLVMConstNull(pointer_type(unit));
    LLVMValueRef site = add_record(
        unit, VALUES(add_place(unit, access.inst, watcher->caller), group, origin,
                     const_i64(unit, (int64_t)access.flags), const_i64(unit, access.detail)));
    if (!group) map_set(&watcher->first_sites, access.group, site);
    if (!origin) map_set(&watcher->first_sites, access.origin, site);
    build_before(unit, access.inst);
    LLVMValueRef bytes =
        LLVMBuildZExtOrBitCast(unit->builder, access.bytes, int_type(unit, 64), "");
    call_monitor(unit, "access", VALUES(site, watcher->iteration, access.address, bytes));
}

/* The family as the tests for collisions see it, or null if they do not. */
static const struct family *as_tested(struct sharing *sharing, struct family *family) {
    const struct foreach *loop = sharing->loop;
    family = loop ? straightened(sharing, family) : NULL;
    return family && is_parallel(loop) && is_2d(loop) && family->has_irregular_rows ? NULL : family;
}

static void watch_access(struct watcher *watcher, const struct family *tested,
                         const struct access *access) {
    struct sharing *sharing = &watcher->sharing;
    LLVMValueRef inst = access->inst, leader = map_get(&watcher->leaders, inst);
    struct watched watched = {inst, address_of(inst), const_i64(sharing->unit, access->bytes),
                              leader ? leader : inst, .flags = access->is_store ? SITE_WRITES : 0};
    intptr_t way = leader ? (intptr_t)map_get(&watcher->ways, leader) : 0;
    if (way && !access->is_store) return;
    if (way) {
        watched.flags |= SITE_COMMUTES;
        watched.detail = way;
    } else if (access->is_store &&
               (LLVMIsNull(operand(inst, 0)) || is_const_int(operand(inst, 0), &watched.detail))) {
        watched.flags |= SITE_STORES_CONSTANT;
    }
    if (tested) {
        watched.origin = tested->relatives;
        if (tested->x_terms.count || tested->y_terms.count || sharing->loop->carried.count)
            watched.flags |= SITE_MOVES;
    }
    add_site(watcher, watched);
}

static void watch_copy(struct watcher *watcher, LLVMValueRef call) {
    LLVMValueRef bytes = operand(call, 2);
    /* Only a move can update a place. */
    const void *readers = LLVMIsAMemMoveInst(call) ? (void *)call : LLVMGetOperandUse(call, 1);
    if (!LLVMIsAMemSetInst(call))
        add_site(watcher, (struct watched){call, operand(call, 1), bytes, .group = readers});
    add_site(watcher, (struct watched){call, operand(call, 0), bytes, call, .flags = SITE_WRITES});
}

void watch_accesses(const struct shapes *shapes, struct foreach *loop, const bool *is_left_out,
                    LLVMValueRef iteration, LLVMValueRef caller) {
    struct arena *arena = shapes->arena;
    struct map empty = {.arena = arena};
    struct watcher watcher = {.sharing = {shapes->unit, arena, shapes, loop, .invariance = empty},
                              .is_left_out = is_left_out,
                              .iteration = iteration,
                              .caller = caller,
                              .leaders = empty,
                              .ways = empty,
                              .first_sites = empty};
    collect_accesses(&watcher.sharing);
    for_each (family, watcher.sharing.families) find_groups(&watcher, *family);
    for_each (family, watcher.sharing.families) {
        const struct family *tested = as_tested(&watcher.sharing, *family);
        for_each (access, (*family)->accesses) watch_access(&watcher, tested, access);
    }
    for_each (node, shapes->cfg->nodes)
        for_each_in_block (inst, (*node)->block)
            if (LLVMIsAMemIntrinsic(inst)) watch_copy(&watcher, inst);
}
