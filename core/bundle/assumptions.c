/* A bound on a linear value holds for all members if it does for those at the corners. It is tested
 * in 64 bits, since the source need not compute that value for a corner, and it might overflow. */
#include "bundle/assumptions.h"
#include "analysis/effects.h"
#include "analysis/induction.h"
#include "bundle/bundle.h"
#include "support/edit.h"

#include <stdlib.h>
#include <string.h>

/* Together these keep a sum from moving by as much as 2^62 within a bundle. */
enum { DEEPEST_EXPRESSION = 6, MOST_TERMS = 8, LARGEST_SCALE = 1 << 12 };

static const char *const MARKERS[] = {[HOLDS_AT_CORNERS] = "lockstep_corner_assumption",
                                      [HOLDS_FOR_EACH] = "lockstep_assumption",
                                      [AGREES_AT_CORNERS] = "lockstep_agreement"};

enum assumption assumption_of(LLVMValueRef inst) {
    for (unsigned kind = HOLDS_AT_CORNERS; callee_of(inst) && kind < COUNT_OF(MARKERS); kind++)
        if (strcmp(name_of(callee_of(inst)), MARKERS[kind]) == 0) return kind;
    return NO_ASSUMPTION;
}

static bool is_id(LLVMValueRef value) {
    return builtin_of(value) == BUILTIN_GLOBAL_ID || builtin_of(value) == BUILTIN_GROUP_ID;
}

static bool is_common(const struct unit *unit, LLVMValueRef value, unsigned depth) {
    if (!LLVMIsAInstruction(value)) return true;
    if (!depth || is_id(value) || !(can_speculate(value) || is_argument_load(unit, value)))
        return false;
    for (unsigned i = 0; i < operand_count(value); i++)
        if (!is_common(unit, operand(value, i), depth - 1)) return false;
    return true;
}

bool is_common_value(const struct unit *unit, LLVMValueRef value) {
    return is_common(unit, value, DEEPEST_EXPRESSION);
}

/* A header sees its counter once more, past the limit. */
static bool is_bounded_counter(const struct assumptions *assumptions, LLVMValueRef value,
                               LLVMValueRef user) {
    struct induction counter;
    return read_induction(assumptions->cfg, value, &counter) && counter.is_exact &&
           block_of(value) != block_of(user) && is_common_value(assumptions->unit, counter.first) &&
           is_common_value(assumptions->unit, counter.limit);
}

static bool read_term(const struct assumptions *assumptions, const struct term *term,
                      LLVMValueRef user, struct linear *linear) {
    unsigned moving = 0;
    bool is_narrow = term->count <= 2 && llabs(term->scale / 2) <= LARGEST_SCALE / 2;
    for (const struct factor *each = term->factors; each < term->factors + term->count; each++) {
        is_narrow &= bits_of(each->value) <= 32;
        if (is_common_value(assumptions->unit, each->value)) continue;
        moving++;
        if (is_id(each->value))
            linear->has_id = true;
        else if (term->count == 1 && !each->is_unsigned &&
                 is_bounded_counter(assumptions, each->value, user))
            linear->has_counter = true;
        else
            return false;
    }
    return !moving || (moving == 1 && is_narrow);
}

static bool read_sum(const struct assumptions *assumptions, polynomial sum, LLVMValueRef user,
                     struct linear *linear) {
    *linear = (struct linear){.sum = sum};
    for_each (term, sum)
        if (!read_term(assumptions, term, user, linear)) return false;
    return sum.count <= MOST_TERMS;
}

bool read_linear(struct assumptions *assumptions, LLVMValueRef value, LLVMValueRef user,
                 struct linear *linear) {
    if (kind_of(value) != LLVMIntegerTypeKind || (bits_of(value) != 32 && bits_of(value) != 64))
        return false;
    struct address_reader reader = {.unit = assumptions->unit, .arena = assumptions->unit->arena};
    if (read_sum(assumptions, read_polynomial(&reader, value), user, linear)) {
        if (bits_of(value) == 64) linear->exact_up_to = INT64_C(1) << 62;
        return true;
    }
    /* What may wrap round is still right in its low 32 bits. */
    reader.is_lenient = true;
    if (bits_of(value) == 64 ||
        !read_sum(assumptions, read_polynomial(&reader, value), user, linear))
        return false;
    linear->exact_up_to = INT32_MAX;
    return true;
}

/* Each counter is taken at the end of its range that makes the sum least. */
static void assume_not_negative(struct assumptions *assumptions, polynomial sum, int64_t offset) {
    struct arena *arena = assumptions->unit->arena;
    struct bound bound = {0};
    uint64_t constant = offset;
    for_each (term, sum) {
        struct term least = *term;
        struct induction counter;
        if (term->count == 1 &&
            read_induction(assumptions->cfg, term->factors[0].value, &counter)) {
            bool is_first = (term->scale > 0) == (counter.step > 0);
            least.factors[0].value = is_first ? counter.first : counter.limit;
            constant += is_first ? 0 : term->scale * counter.limit_offset;
        }
        if (term->count)
            add_term(arena, &bound.terms, least, 1);
        else
            constant += term->scale;
    }
    bound.offset = (int64_t)constant;
    /* Offsets that are far apart might wrap round differently. */
    for_each (known, assumptions->bounds)
        if (same_terms(known->terms, bound.terms) && known->offset == (int32_t)known->offset &&
            bound.offset == (int32_t)bound.offset) {
            known->offset = MIN(known->offset, bound.offset);
            return;
        }
    push(arena, assumptions->bounds, bound);
}

void assume_within(struct assumptions *assumptions, polynomial sum, int64_t highest) {
    polynomial negated = {0};
    add_sum(assumptions->unit->arena, &negated, sum, -1);
    assume_not_negative(assumptions, sum, 0);
    assume_not_negative(assumptions, negated, highest);
}

void assume_order(struct assumptions *assumptions, struct linear small, int64_t gap,
                  struct linear large) {
    if (small.exact_up_to) assume_within(assumptions, small.sum, small.exact_up_to);
    if (large.exact_up_to) assume_within(assumptions, large.sum, large.exact_up_to);
    polynomial difference = {0};
    add_sum(assumptions->unit->arena, &difference, large.sum, 1);
    add_sum(assumptions->unit->arena, &difference, small.sum, -1);
    assume_not_negative(assumptions, difference, -gap);
}

static void move_to_start(struct unit *unit, LLVMValueRef value, LLVMValueRef end) {
    if (!LLVMIsAInstruction(value) || block_of(value) == block_of(end)) return;
    for (unsigned i = 0; i < operand_count(value); i++) move_to_start(unit, operand(value, i), end);
    move_before(unit, value, end);
}

LLVMValueRef build_at_start(struct assumptions *assumptions, polynomial sum) {
    LLVMValueRef end = LLVMGetBasicBlockTerminator(assumptions->cfg->nodes.at[0]->block);
    for_each (term, sum)
        for (unsigned i = 0; i < term->count; i++)
            move_to_start(assumptions->unit, term->factors[i].value, end);
    build_before(assumptions->unit, end);
    return build_polynomial(assumptions->unit, sum, 0);
}

/* Its call has no effect, but stays, since nothing says that it returns. */
static LLVMValueRef build_marker(struct unit *unit, enum assumption kind, LLVMTypeRef result,
                                 LLVMValueRef value) {
    LLVMValueRef call = build_named_call(unit, MARKERS[kind], result,
                                         VALUES(LLVMBuildFreeze(unit->builder, value, "")));
    add_attribute(unit, callee_of(call), "memory");
    return call;
}

void build_assumption(struct unit *unit, enum assumption kind, LLVMValueRef holds) {
    build_marker(unit, kind, void_type(unit), holds);
}

LLVMValueRef build_agreed(struct unit *unit, LLVMValueRef value) {
    return build_marker(unit, AGREES_AT_CORNERS, LLVMTypeOf(value), value);
}

bool assume_apart(struct assumptions *assumptions, LLVMValueRef a, LLVMValueRef b) {
    struct unit *unit = assumptions->unit;
    struct address_reader reader = {.unit = unit, .arena = unit->arena};
    struct address first = read_address(&reader, address_of(a)),
                   second = read_address(&reader, address_of(b));
    polynomial distance = {0};
    add_sum(unit->arena, &distance, first.terms, 1);
    add_sum(unit->arena, &distance, second.terms, -1);
    struct linear linear;
    if (!LLVMIsAArgument(first.base) || !LLVMIsAArgument(second.base) ||
        !read_sum(assumptions, distance, b, &linear) || linear.has_counter)
        return false;
    /* From the second's first byte to the first's last. */
    uint64_t reach = accessed_bytes(unit, a) - 1;
    add_term(unit->arena, &distance, (struct term){.scale = 1},
             (int64_t)(reach + first.offset - second.offset));
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef sum = build_at_start(assumptions, distance);
    LLVMValueRef bases =
        LLVMBuildSub(builder, LLVMBuildPtrToInt(builder, first.base, LLVMTypeOf(sum), ""),
                     LLVMBuildPtrToInt(builder, second.base, LLVMTypeOf(sum), ""), "");
    build_assumption(unit, HOLDS_FOR_EACH,
                     LLVMBuildICmp(builder, LLVMIntUGE, LLVMBuildAdd(builder, sum, bases, ""),
                                   const_i64(unit, (int64_t)(reach + accessed_bytes(unit, b))),
                                   ""));
    return true;
}

struct assumptions begin_assumptions(struct unit *unit, LLVMValueRef body) {
    split_before(unit, first_instruction(body));
    return (struct assumptions){.unit = unit, .cfg = analyse_cfg(unit->arena, body)};
}

void write_assumptions(struct assumptions *assumptions) {
    struct unit *unit = assumptions->unit;
    for_each (bound, assumptions->bounds) {
        LLVMValueRef sum = build_at_start(assumptions, bound->terms);
        sum = LLVMBuildAdd(unit->builder, sum, const_i64(unit, bound->offset), "");
        build_assumption(unit, HOLDS_AT_CORNERS,
                         LLVMBuildICmp(unit->builder, LLVMIntSGE, sum, const_i64(unit, 0), ""));
    }
}
