/* Which stores that no test covers are taken to stay in their iteration's own part of an array. */
#include "analysis/induction.h"
#include "analysis/ranges.h"
#include "loops/chain.h"
#include "loops/derivation.h"
#include "loops/invariants.h"

#include <stdlib.h>

bool is_own_place(const struct sharing *sharing, LLVMValueRef pointer) {
    return derive_address(sharing->shapes, pointer).index;
}

bool is_at_moving_sum(const struct sharing *sharing, LLVMValueRef store) {
    return LLVMGetMetadata(store, metadata_kind(sharing->unit, STORE_AT_MOVING_SUM));
}

bool may_overrun(const struct sharing *sharing, LLVMValueRef store) {
    if (!sharing->loop || loop_observes_lanes(sharing->loop) ||
        LLVMGetMetadata(store, metadata_kind(sharing->unit, KEPT_STORE)))
        return false;
    LLVMValueRef sum = derive_address(sharing->shapes, address_of(store)).index;
    return is_at_moving_sum(sharing, store) || (sum && builtin_of(sum) == BUILTIN_SCAN);
}

bool lies_in_own_row(const struct family *family, const struct access *access) {
    int64_t stride;
    return family->x_terms.count &&
           (!has_constant_stride(family->x_terms, &stride) || llabs(stride) > access->bytes);
}

static bool is_known(struct sharing *sharing, LLVMValueRef value) {
    return value == body_parameter(sharing->loop, BODY_X) || is_invariant(sharing, value);
}

static bool term_may_stray(struct sharing *sharing, const struct family *family,
                           const struct term *term, int64_t room) {
    LLVMValueRef value = term->factors[0].value, first, step;
    int64_t scale = llabs(term->scale), length;
    if (term->count > 1 || is_known(sharing, value) || scale >= SHORTEST_JUMP) return false;
    if (read_walk(sharing->shapes->cfg, value, &first, &step)) {
        bool is_tested = is_invariant(sharing, first) && is_invariant(sharing, step);
        if ((is_tested && !family->is_irregular) || !is_const_int(step, &length) ||
            llabs(length) >= SHORTEST_JUMP / scale)
            return false;
    }
    /* A place that is counted, as in "list[i * 16 + count++]". */
    if (is_choice(value)) return scale > room;
    if (bits_of(value) > 32) return true;
    struct range range = range_of_int(&(struct map){.arena = sharing->arena}, value);
    return (range.high - range.low) * scale > room;
}

bool may_stray(struct sharing *sharing, struct family *family) {
    if (!sharing->loop || loop_observes_lanes(sharing->loop)) return false;
    struct derivation derivation =
        derive_address(sharing->shapes, address_of(family->accesses.at[0].inst));
    if (derivation.creeps && derivation.stride &&
        llabs(derivation.stride) < family->high - family->low + family->accesses.at[0].bytes)
        return true;
    const struct family *straight = straightened(sharing, family);
    int64_t stride;
    if (!has_constant_stride((straight ? straight : family)->x_terms, &stride)) return false;
    for_each (term, family->terms)
        if (term_may_stray(sharing, family, term, llabs(stride) - (family->high - family->low)))
            return true;
    return false;
}
