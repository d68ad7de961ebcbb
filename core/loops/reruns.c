/* An iteration may run twice if the loop reads nothing that it writes. A row's last step can then
 * start early enough to be full, which is much faster where masked accesses are slow. */
#include "loops/test.h"
#include "options/options.h"

enum { MOST_PAIRS = 16 };

static bool has_known_extent(struct sharing *sharing, const struct family *family) {
    const struct foreach *loop = sharing->loop;
    for_each (term, family->terms) {
        unsigned moving = 0;
        for (unsigned i = 0; i < term->count; i++) {
            LLVMValueRef value = term->factors[i].value;
            bool is_index =
                value == body_parameter(loop, BODY_X) || value == body_parameter(loop, BODY_Y);
            if (!is_index && is_invariant(sharing, value) && !depends_on_row(sharing, value))
                continue;
            struct induction counter;
            if (moving++ || (!is_index && (!is_bounded_counter(sharing, value, &counter) ||
                                           depends_on_row(sharing, counter.first) ||
                                           depends_on_row(sharing, counter.limit))))
                return false;
        }
    }
    return is_invariant(sharing, family->base) && !depends_on_row(sharing, family->base);
}

static bool may_rerun(struct sharing *sharing) {
    const struct foreach *loop = sharing->loop;
    if (loop->carried.count || loop->step_test || !runs_in_unobserved_lanes(loop) ||
        sharing->unit->options->check)
        return false;
    for (unsigned i = 0; i < LLVMCountParams(loop->body); i++)
        if (loop->is_copied[i] || local_at(sharing->shapes, body_parameter(loop, i))) return false;
    for_each_instruction (inst, loop->body)
        if ((may_read(inst) || has_side_effects(inst)) && !is_plain_access(inst) && !is_hint(inst))
            return false;
    uint64_t loads = 0, stores = 0;
    for_each (family, sharing->families) {
        if (((*family)->has_load && (*family)->has_store) || !has_known_extent(sharing, *family))
            return false;
        loads += (*family)->has_load, stores += (*family)->has_store;
    }
    return stores && loads * stores <= MOST_PAIRS;
}

static struct interval extent_of(struct test *test, const struct family *family) {
    LLVMValueRef base = range_of(test, (struct factor){family->base, false}).low;
    return add_range(test,
                     (struct interval){binary(test, LLVMAdd, base, number(test, family->low)),
                                       binary(test, LLVMAdd, base, number(test, family->high))},
                     family->terms, 1);
}

LLVMValueRef build_rerun_test(struct sharing *sharing) {
    if (sharing->unit->isa->has_mask_registers || !may_rerun(sharing)) return NULL;
    struct test test = {0};
    resume_test(&test, sharing);
    for_each (stores, sharing->families)
        for_each (loads, sharing->families)
            if ((*stores)->has_store && (*loads)->has_load)
                fail_if(&test,
                        overlaps(&test, extent_of(&test, *stores), extent_of(&test, *loads)));
    return close_test(&test);
}
