/* Gathers of one block are done together where that saves work: neighbours share their loads, and
 * one test for a window serves all that have the same vector of indices. */
#include "target/permute.h"
#include "widen/memory.h"

#include <stdlib.h>

enum { MOST_TOGETHER = 16, FARTHEST_BYTES = 256 };

/* Loads whose addresses differ by constants. Their offsets are from the first one found. */
struct cluster {
    LLVMValueRef first;
    struct address address;
    neighbour_list loads;
};

struct bundle {
    struct widener *w;
    bool tries_window;
    value_list loads;
    ARRAY_OF(struct cluster) clusters;
};

bool is_scattered(const struct shapes *shapes, LLVMValueRef inst) {
    if (!is_plain_access(inst) || !is_packable(shapes->unit, accessed_type(inst)) ||
        local_at(shapes, address_of(inst)))
        return false;
    struct shape shape = shape_of(shapes, address_of(inst));
    if (shape.kind == SHAPE_LINEAR)
        return llabs(shape.stride) > (int64_t)accessed_bytes(shapes->unit, inst);
    return shape.kind == SHAPE_VARYING &&
           (LLVMIsALoadInst(inst) ? !lanes_for_table(shapes->unit, inst)
                                  : !is_compressing(shapes, inst));
}

bool is_gather(const struct shapes *shapes, LLVMValueRef inst) {
    return LLVMIsALoadInst(inst) && is_scattered(shapes, inst) &&
           shape_of(shapes, address_of(inst)).kind == SHAPE_VARYING;
}

/* Widens what `value` needs from later in the block, if that is only arithmetic. */
static bool compute_early(struct widener *w, LLVMValueRef value, unsigned depth) {
    if (!LLVMIsAInstruction(value) || map_get(&w->wides, value)) return true;
    if (!depth || !can_speculate(value)) return false;
    for (unsigned i = 0; i < operand_count(value); i++)
        if (!compute_early(w, operand(value, i), depth - 1)) return false;
    widen_instruction(w, value);
    return true;
}

static bool shares_indices(struct widener *w, LLVMValueRef first, LLVMValueRef load) {
    enum { DEEPEST_ADDRESS = 8 };
    struct scattered model = split_address(w->shapes, address_of(first)),
                     other = split_address(w->shapes, address_of(load));
    return LLVMTypeOf(load) == LLVMTypeOf(first) && other.index_source == model.index_source &&
           other.scale == model.scale && other.is_unsigned == model.is_unsigned &&
           compute_early(w, address_of(load), DEEPEST_ADDRESS);
}

static void consider(struct bundle *bundle, LLVMValueRef load) {
    struct widener *w = bundle->w;
    if (bundle->tries_window && bundle->loads.count &&
        !shares_indices(w, bundle->loads.at[0], load))
        return;
    struct address_reader reader = {w->unit, w->arena, .is_lenient = false};
    struct address address = read_address(&reader, address_of(load));
    struct cluster *home = NULL;
    int64_t distance;
    for_each (cluster, bundle->clusters)
        if (constant_distance(cluster->address, address, &distance) &&
            distance >= -FARTHEST_BYTES && distance < FARTHEST_BYTES)
            home = cluster;
    if (!home) {
        if (bundle->loads.count && !bundle->tries_window) return;
        push(w->arena, bundle->clusters, {load, address, {0}});
        home = &bundle->clusters.at[bundle->clusters.count - 1];
    }
    push(w->arena, home->loads,
         {load, address.offset - home->address.offset, (int64_t)accessed_bytes(w->unit, load),
          bundle->loads.count});
    push(w->arena, bundle->loads, load);
}

static bool is_private_store(const struct shapes *shapes, LLVMValueRef inst) {
    const struct local *local = is_plain_access(inst) ? local_at(shapes, address_of(inst)) : NULL;
    return local && local->granule;
}

static void collect(struct bundle *bundle, LLVMValueRef first) {
    enum { FARTHEST = 256 };
    struct widener *w = bundle->w;
    consider(bundle, first);
    LLVMValueRef inst = first, pointer = underlying_pointer(address_of(first));
    for (unsigned step = 0; step < FARTHEST && bundle->loads.count < MOST_TOGETHER; step++) {
        inst = LLVMGetNextInstruction(inst);
        if (!inst || (has_side_effects(inst) && !is_private_store(w->shapes, inst))) break;
        if (LLVMIsALoadInst(inst) && !map_get(&w->wides, inst) &&
            (bundle->tries_window || underlying_pointer(address_of(inst)) == pointer) &&
            is_scattered(w->shapes, inst) && !is_grouped(w, inst) &&
            shape_of(w->shapes, inst).differs_by_row == shape_of(w->shapes, first).differs_by_row)
            consider(bundle, inst);
    }
    for_each (cluster, bundle->clusters) sort_neighbours(cluster->loads);
}

static void gather_all(const struct bundle *bundle, unsigned row, LLVMValueRef mask,
                       LLVMValueRef *results) {
    struct widener *w = bundle->w;
    for_each (cluster, bundle->clusters) {
        struct scattered places = read_scattered(w, address_of(cluster->first), row);
        gather_neighbours(w, cluster->loads, in_even_steps(w, places, row), mask, results);
    }
}

static void try_window(const struct bundle *bundle, unsigned row, LLVMValueRef mask,
                       LLVMValueRef *results) {
    struct widener *w = bundle->w;
    struct unit *unit = w->unit;
    LLVMValueRef variables[MOST_TOGETHER];
    struct window window =
        find_window(unit, read_scattered(w, address_of(bundle->loads.at[0]), row).index, mask);
    struct conditional fits = begin_if(unit, window.fits, EITHER_WAY);
    for (unsigned i = 0; i < bundle->loads.count; i++) {
        LLVMValueRef load = bundle->loads.at[i];
        variables[i] = new_variable(
            unit, load_through_window(unit, transfer_for(w, load, NULL),
                                      read_scattered(w, address_of(load), row), window));
    }
    begin_else(unit, &fits);
    gather_all(bundle, row, mask, results);
    for (unsigned i = 0; i < bundle->loads.count; i++)
        write_variable(unit, variables[i], results[i]);
    end_if(unit, fits);
    for (unsigned i = 0; i < bundle->loads.count; i++)
        results[i] = read_variable(unit, variables[i]);
}

void widen_gathers(struct widener *w, LLVMValueRef first) {
    if (widen_repeating_load(w, first) || widen_cycling_load(w, first) ||
        widen_short_range_load(w, first))
        return;
    struct bundle bundle = {w, .tries_window = w->gang.lanes == word_permute_size(w->unit) &&
                                               may_fit_window(w->shapes, first)};
    collect(&bundle, first);
    for_each (load, bundle.loads) define(w, *load);
    struct shape shape = shape_of(w->shapes, first);
    for (unsigned row = 0; row < row_count(w, shape); row++) {
        LLVMValueRef results[MOST_TOGETHER] = {0};
        (bundle.tries_window ? try_window : gather_all)(&bundle, row, mask_for(w, shape, row),
                                                        results);
        for (unsigned i = 0; i < bundle.loads.count; i++)
            wide_of(w, bundle.loads.at[i]).rows[row].vector = results[i];
    }
}
