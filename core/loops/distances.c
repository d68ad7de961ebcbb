#include "loops/distances.h"

#include <stdlib.h>

/* A constant scale of this many bytes is the length of a row. */
enum { SHORTEST_JUMP = 64 };

static bool is_index(const struct sharing *sharing, LLVMValueRef value) {
    return value == body_parameter(sharing->loop, BODY_X) ||
           value == body_parameter(sharing->loop, BODY_Y);
}

bool mentions_row(struct sharing *sharing, polynomial terms) {
    for_each (term, terms)
        for (unsigned i = 0; i < term->count; i++) {
            struct induction counter;
            LLVMValueRef value = term->factors[i].value;
            if (depends_on_row(sharing, value)) return true;
            if (!is_index(sharing, value) && is_bounded_counter(sharing, value, &counter) &&
                (depends_on_row(sharing, counter.first) || depends_on_row(sharing, counter.limit)))
                return true;
        }
    return false;
}

bool spread_mentions_row(struct sharing *sharing, const struct spread *spread) {
    return mentions_row(sharing, spread->sweeps) || mentions_row(sharing, spread->jumps) ||
           mentions_row(sharing, spread->starts) || mentions_row(sharing, spread->periods);
}

/* The factors of a term that cannot be computed before the loop. */
struct unknowns {
    unsigned count, moving, position;
};

static struct unknowns unknowns_of(struct sharing *sharing, const struct term *term) {
    const struct cfg *cfg = sharing->shapes->cfg;
    struct unknowns found = {0};
    for (unsigned i = 0; i < term->count; i++) {
        LLVMValueRef value = term->factors[i].value;
        if (is_invariant(sharing, value)) continue;
        found.count++;
        found.position = i;
        found.moving += LLVMIsAInstruction(value) &&
                        !is_steady(cfg, outermost_loop(node_of(cfg, value)), value);
    }
    return found;
}

static struct term with_factor(struct term term, unsigned position, LLVMValueRef value) {
    term.factors[position].value = value;
    return term;
}

/* Returns false if the term has no period but its scale, as a plain index has. */
static bool add_jump(struct sharing *sharing, struct spread *spread, struct term term,
                     unsigned position) {
    LLVMValueRef factor = term.factors[position].value, first, step;
    bool is_walk = read_walk(sharing->shapes->cfg, factor, &first, &step) &&
                   is_invariant(sharing, first) && is_invariant(sharing, step);
    if (!is_walk && term.count == 1 && llabs(term.scale) < SHORTEST_JUMP) return false;
    push(sharing->arena, spread->jumps, term);
    if (is_walk) add_term(sharing->arena, &spread->starts, with_factor(term, position, first), 1);
    struct term period =
        with_factor(term, position, is_walk ? step : const_int(LLVMTypeOf(factor), 1));
    period.factors[position].is_unsigned = false;
    period.scale = llabs(period.scale);
    for_each (known, spread->periods)
        if (same_terms((polynomial){known, 1, 0}, (polynomial){&period, 1, 0})) return true;
    push(sharing->arena, spread->periods, period);
    return true;
}

void add_to_spread(struct sharing *sharing, struct spread *spread, const struct family *family,
                   int64_t sign, const struct family *other) {
    int64_t stride;
    bool has_long_rows =
        !has_constant_stride((family->x_terms.count ? family : other)->x_terms, &stride);
    for_each (each, family->inner_terms) {
        struct term term = *each;
        term.scale = (int64_t)((uint64_t)term.scale * (uint64_t)sign);
        struct unknowns unknowns = unknowns_of(sharing, &term);
        struct induction counter;
        if (!unknowns.moving)
            add_term(sharing->arena, &spread->suspect, term, 1);
        else if (term.count == 1 && is_bounded_counter(sharing, term.factors[0].value, &counter) &&
                 (has_long_rows || llabs(term.scale) <= llabs(stride)))
            push(sharing->arena, spread->sweeps, term);
        else if (has_long_rows || unknowns.count > 1 ||
                 (term.count == 1 && llabs(term.scale) < llabs(stride)))
            add_term(sharing->arena, &spread->opaque, term, 1);
        else if (!add_jump(sharing, spread, term, unknowns.position))
            add_term(sharing->arena, &spread->suspect, term, 1);
    }
}

static LLVMValueRef overlaps(const struct test *test, struct interval range,
                             struct interval bounds) {
    return binary(test, LLVMAnd, less(test, bounds.low, range.high),
                  less(test, range.low, bounds.high));
}

/* The least of the periods if it divides the others, and otherwise 1. One of 0 adds nothing. */
static LLVMValueRef common_period(struct test *test, polynomial periods) {
    struct unit *unit = test->sharing->unit;
    LLVMValueRef *sizes = new_array(test->sharing->arena, LLVMValueRef, periods.count);
    LLVMValueRef one = number(test, 1), least = number(test, INT64_MAX / 2);
    for (unsigned i = 0; i < periods.count; i++) {
        sizes[i] = magnitude(
            test,
            add_range(test, point(number(test, 0)), (polynomial){periods.at + i, 1, 0}, 1).low);
        least =
            build_combine(unit, COMBINE_UNSIGNED_MIN, least, binary(test, LLVMSub, sizes[i], one));
    }
    least = binary(test, LLVMAdd, least, one);
    LLVMValueRef rests = number(test, 0);
    for (unsigned i = 0; periods.count > 1 && i < periods.count; i++)
        rests = binary(test, LLVMOr, rests, binary(test, LLVMURem, sizes[i], least));
    return LLVMBuildSelect(unit->builder, LLVMBuildIsNull(unit->builder, rests, ""), least, one,
                           "");
}

/* Moves the range by whole periods, as far up as leaves its start below `end`. */
static struct interval last_before(const struct test *test, struct interval range, LLVMValueRef end,
                                   LLVMValueRef period) {
    LLVMValueRef room =
        binary(test, LLVMSub, binary(test, LLVMSub, end, number(test, 1)), range.low);
    LLVMValueRef rest = binary(test, LLVMSRem, room, period);
    rest = LLVMBuildSelect(test->sharing->unit->builder, less(test, rest, number(test, 0)),
                           binary(test, LLVMAdd, rest, period), rest, "");
    LLVMValueRef shift = binary(test, LLVMSub, room, rest);
    return (struct interval){binary(test, LLVMAdd, range.low, shift),
                             binary(test, LLVMAdd, range.high, shift)};
}

static bool are_bounded(struct sharing *sharing, polynomial terms) {
    struct induction counter;
    for_each (term, terms)
        if (!is_bounded_counter(sharing, term->factors[unknowns_of(sharing, term).position].value,
                                &counter))
            return false;
    return true;
}

void fail_if_within(struct test *test, struct interval distance, const struct spread *spread,
                    struct window window) {
    distance = add_range(test, distance, spread->sweeps, 1);
    LLVMValueRef meets = window.applies;
    if (are_bounded(test->sharing, spread->jumps))
        meets = binary(test, LLVMAnd, meets,
                       overlaps(test, add_range(test, distance, spread->jumps, 1), window.bounds));
    if (spread->jumps.count) {
        struct interval nearest =
            last_before(test, add_range(test, distance, spread->starts, 1), window.bounds.high,
                        common_period(test, spread->periods));
        meets = binary(test, LLVMAnd, meets, less(test, window.bounds.low, nearest.high));
    }
    fail_if(test, meets);
}
