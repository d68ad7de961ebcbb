#include "loops/distances.h"

#include <stdlib.h>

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

static polynomial alone(const struct term *term) { return (polynomial){(struct term *)term, 1, 0}; }

bool spread_mentions_row(struct sharing *sharing, const struct spread *spread) {
    for_each (jump, spread->jumps)
        if (mentions_row(sharing, alone(&jump->term)) ||
            mentions_row(sharing, alone(&jump->start)) ||
            mentions_row(sharing, alone(&jump->period)))
            return true;
    return mentions_row(sharing, spread->sweeps);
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
                     unsigned position, bool is_bounded) {
    LLVMValueRef factor = term.factors[position].value, first, step;
    if (!read_walk(sharing->shapes->cfg, factor, &first, &step) || !is_invariant(sharing, first) ||
        !is_invariant(sharing, step)) {
        if (!is_bounded && term.count == 1 && llabs(term.scale) < SHORTEST_JUMP) return false;
        first = const_int(LLVMTypeOf(factor), 0), step = const_int(LLVMTypeOf(factor), 1);
    }
    struct term period = with_factor(term, position, step);
    period.factors[position].is_unsigned = false;
    push(sharing->arena, spread->jumps,
         {term, with_factor(term, position, first), period, is_bounded});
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
        bool is_bounded =
            unknowns.count == 1 &&
            is_bounded_counter(sharing, term.factors[unknowns.position].value, &counter);
        bool is_short = !has_long_rows && term.count == 1 && llabs(term.scale) < llabs(stride);
        if (is_bounded && is_short)
            push(sharing->arena, spread->sweeps, term);
        else if (unknowns.moving && !is_bounded &&
                 (has_long_rows || is_short || unknowns.count > 1))
            add_term(sharing->arena, &spread->opaque, term, 1);
        else if (!unknowns.moving ||
                 !add_jump(sharing, spread, term, unknowns.position, is_bounded))
            add_term(sharing->arena, &spread->suspect, term, 1);
    }
}

/* The least of the periods if it divides the others, and otherwise 1. One of 0 adds nothing. */
static LLVMValueRef common_period(const struct test *test, value_list periods) {
    struct unit *unit = test->sharing->unit;
    LLVMValueRef one = number(test, 1), least = number(test, INT64_MAX / 2),
                 rests = number(test, 0);
    for_each (period, periods)
        least =
            build_combine(unit, COMBINE_UNSIGNED_MIN, least, binary(test, LLVMSub, *period, one));
    least = binary(test, LLVMAdd, least, one);
    for (unsigned i = 0; periods.count > 1 && i < periods.count; i++)
        rests = binary(test, LLVMOr, rests, binary(test, LLVMURem, periods.at[i], least));
    return choose(test, less(test, rests, one), least, one);
}

/* Moves the range by whole periods, as far up as leaves its start below `end`. */
static struct interval last_before(const struct test *test, struct interval range, LLVMValueRef end,
                                   LLVMValueRef period) {
    LLVMValueRef room =
        binary(test, LLVMSub, binary(test, LLVMSub, end, number(test, 1)), range.low);
    LLVMValueRef rest = binary(test, LLVMSRem, room, period);
    rest =
        choose(test, less(test, rest, number(test, 0)), binary(test, LLVMAdd, rest, period), rest);
    LLVMValueRef shift = binary(test, LLVMSub, room, rest);
    return (struct interval){binary(test, LLVMAdd, range.low, shift),
                             binary(test, LLVMAdd, range.high, shift)};
}

static bool repeats_period(const struct spread *spread, const struct jump *jump) {
    for (const struct jump *earlier = spread->jumps.at; earlier < jump; earlier++) {
        struct term period = earlier->period;
        if ((period.scale < 0) != (jump->period.scale < 0)) period.scale = -period.scale;
        if (earlier->is_bounded == jump->is_bounded &&
            same_terms(alone(&period), alone(&jump->period)))
            return true;
    }
    return false;
}

/* Whether some multiple of the jumps' periods leads into the window. A bounded jump that turns out
 * to be shorter than the stride counts as an interval instead. */
static LLVMValueRef may_land_in(struct test *test, struct interval distance,
                                const struct spread *spread, struct window window) {
    LLVMValueRef zero = number(test, 0);
    value_list periods = {0};
    for_each (jump, spread->jumps) {
        LLVMValueRef period =
            magnitude(test, add_range(test, point(zero), alone(&jump->period), 1).low);
        struct interval moved = add_range(test, distance, alone(&jump->start), 1);
        if (jump->is_bounded) {
            LLVMValueRef is_short = less(test, period, window.stride);
            struct interval swept = add_range(test, distance, alone(&jump->term), 1);
            moved = (struct interval){choose(test, is_short, swept.low, moved.low),
                                      choose(test, is_short, swept.high, moved.high)};
            period = choose(test, is_short, zero, period);
        }
        distance = moved;
        if (!repeats_period(spread, jump)) push(test->sharing->arena, periods, period);
    }
    return less(test, window.bounds.low,
                last_before(test, distance, window.bounds.high, common_period(test, periods)).high);
}

void fail_if_within(struct test *test, struct interval distance, const struct spread *spread,
                    struct window window) {
    distance = add_range(test, distance, spread->sweeps, 1);
    LLVMValueRef meets = window.applies;
    if (spread->jumps.count)
        meets = binary(test, LLVMAnd, meets, may_land_in(test, distance, spread, window));
    bool is_bounded = true;
    for_each (jump, spread->jumps) {
        is_bounded &= jump->is_bounded;
        if (is_bounded) distance = add_range(test, distance, alone(&jump->term), 1);
    }
    fail_if(test, is_bounded ? binary(test, LLVMAnd, meets, overlaps(test, distance, window.bounds))
                             : meets);
}
