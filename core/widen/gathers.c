/* Gathers of one block that share their vector of indices, such as the corners of a cell or the
 * fields of a struct, are done together. Two neighbours become one gather of twice the width, and
 * a test for a window serves them all. */
#include "target/permute.h"
#include "widen/memory.h"

enum { MOST_TOGETHER = 16 };

struct bundle {
    struct widener *w;
    LLVMValueRef loads[MOST_TOGETHER];
    unsigned count;
    /* The load that lies just after each, or -1; and whether it is such a one itself. */
    int next[MOST_TOGETHER];
    bool is_second[MOST_TOGETHER];
};

bool is_gather(const struct shapes *shapes, LLVMValueRef inst) {
    if (!LLVMIsALoadInst(inst) || !is_plain_access(inst) ||
        !is_packable(shapes->unit, LLVMTypeOf(inst)) || local_at(shapes, address_of(inst)))
        return false;
    return shape_of(shapes, address_of(inst)).kind == SHAPE_VARYING &&
           !lanes_for_table(shapes->unit, inst);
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

static void collect(struct bundle *bundle, LLVMValueRef first) {
    enum { DEEPEST_ADDRESS = 8, FARTHEST = 256 };
    struct widener *w = bundle->w;
    struct scattered model = split_address(w->shapes, address_of(first));
    bundle->loads[bundle->count++] = first;
    LLVMValueRef inst = first;
    for (unsigned step = 0; step < FARTHEST && bundle->count < MOST_TOGETHER && model.index_source;
         step++) {
        inst = LLVMGetNextInstruction(inst);
        if (!inst || has_side_effects(inst)) break;
        if (!is_gather(w->shapes, inst) || map_get(&w->wides, inst) ||
            LLVMTypeOf(inst) != LLVMTypeOf(first) ||
            shape_of(w->shapes, inst).differs_by_row != shape_of(w->shapes, first).differs_by_row)
            continue;
        struct scattered other = split_address(w->shapes, address_of(inst));
        if (other.index_source == model.index_source && other.scale == model.scale &&
            other.is_unsigned == model.is_unsigned &&
            compute_early(w, address_of(inst), DEEPEST_ADDRESS))
            bundle->loads[bundle->count++] = inst;
    }
}

static void find_neighbours(struct bundle *bundle) {
    struct widener *w = bundle->w;
    struct address_reader reader = {w->unit, w->arena, .is_lenient = false};
    struct address addresses[MOST_TOGETHER];
    int64_t bytes = (int64_t)accessed_bytes(w->unit, bundle->loads[0]);
    for (unsigned i = 0; i < bundle->count; i++) {
        addresses[i] = read_address(&reader, address_of(bundle->loads[i]));
        bundle->next[i] = -1;
    }
    for (unsigned i = 0; bytes <= 4 && i < bundle->count; i++)
        for (unsigned k = 0; k < bundle->count && bundle->next[i] < 0 && !bundle->is_second[i];
             k++) {
            if (bundle->is_second[k] || bundle->next[k] >= 0 ||
                addresses[k].offset - addresses[i].offset != bytes ||
                addresses[k].base != addresses[i].base ||
                !same_terms(addresses[i].terms, addresses[k].terms))
                continue;
            bundle->next[i] = (int)k;
            bundle->is_second[k] = true;
        }
}

static void gather_all(const struct bundle *bundle, const struct scattered *places,
                       LLVMValueRef mask, const LLVMValueRef *results) {
    struct widener *w = bundle->w;
    struct unit *unit = w->unit;
    for (unsigned i = 0; i < bundle->count; i++) {
        if (bundle->is_second[i]) continue;
        struct transfer transfer = transfer_for(w, bundle->loads[i], mask);
        if (bundle->next[i] < 0) {
            write_variable(unit, results[i], gather(unit, &transfer, places[i]));
            continue;
        }
        LLVMTypeRef both = LLVMVectorType(transfer.element, 2 * transfer.lanes);
        transfer.element = is_floating(transfer.element) && size_of(unit, transfer.element) == 4
                               ? LLVMDoubleTypeInContext(unit->context)
                               : int_type(unit, 16 * size_of(unit, transfer.element));
        transfer.source = NULL;
        /* The bytes of a lane that is off may be poison, but each lane's stay its own. */
        LLVMValueRef pairs =
            LLVMBuildBitCast(unit->builder, gather(unit, &transfer, places[i]), both, "");
        write_variable(unit, results[i], build_slice(unit, pairs, transfer.lanes, 0, 2));
        write_variable(unit, results[bundle->next[i]],
                       build_slice(unit, pairs, transfer.lanes, 1, 2));
    }
}

static void load_row(const struct bundle *bundle, unsigned row, bool tries_window) {
    struct widener *w = bundle->w;
    struct unit *unit = w->unit;
    struct scattered places[MOST_TOGETHER] = {{0}};
    LLVMValueRef results[MOST_TOGETHER],
        mask = mask_for(w, shape_of(w->shapes, bundle->loads[0]), row);
    for (unsigned i = 0; i < bundle->count; i++) {
        places[i] = read_scattered(w, address_of(bundle->loads[i]), row);
        if (!tries_window) places[i] = in_even_steps(w, places[i], row);
        results[i] = build_local(unit, LLVMVectorType(LLVMTypeOf(bundle->loads[i]), w->gang.lanes),
                                 "gathered");
    }
    struct conditional fits = {0};
    if (tries_window) {
        struct window window = find_window(unit, places[0].index, mask);
        fits = begin_if(unit, window.fits, EITHER_WAY);
        for (unsigned i = 0; i < bundle->count; i++)
            write_variable(unit, results[i],
                           load_through_window(unit, transfer_for(w, bundle->loads[i], NULL),
                                               places[i], window));
        begin_else(unit, &fits);
    }
    gather_all(bundle, places, mask, results);
    if (tries_window) end_if(unit, fits);
    for (unsigned i = 0; i < bundle->count; i++)
        wide_of(w, bundle->loads[i]).rows[row].vector = read_variable(unit, results[i]);
}

void widen_gathers(struct widener *w, LLVMValueRef first) {
    struct bundle bundle = {.w = w};
    collect(&bundle, first);
    find_neighbours(&bundle);
    for (unsigned i = 0; i < bundle.count; i++) define(w, bundle.loads[i]);
    bool tries_window =
        w->gang.lanes == word_permute_size(w->unit) && may_fit_window(w->shapes, first);
    for (unsigned row = 0; row < row_count(w, shape_of(w->shapes, first)); row++)
        load_row(&bundle, row, tries_window);
}
