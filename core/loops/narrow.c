/* C promotes small integers to int, but most image and audio arithmetic fits in 16 bits, which
 * doubles the lanes in a register. Sums, products and logic give the same low bits in any width. A
 * shift, division or comparison needs all of its operands, which must be known to fit. Each
 * operation that can gets a 16-bit twin, and what no twin replaces stays as it is. */
#include "analysis/effects.h"
#include "analysis/ranges.h"
#include "loops/chain.h"
#include "loops/foreach.h"
#include "support/vectors.h"

#include <limits.h>

enum { NARROW_BITS = 16 };

struct narrower {
    struct unit *unit;
    const struct shapes *shapes;
    struct map ranges, twins, sums;
    /* Replaced at the end, so that ranges are found from the expressions as they were written. */
    value_list replaced, replacements;
};

static bool is_extension(LLVMValueRef value) {
    return (LLVMIsAZExtInst(value) || LLVMIsASExtInst(value)) &&
           bits_of(operand(value, 0)) <= NARROW_BITS;
}

static bool is_shared(const struct narrower *narrower, LLVMValueRef value) {
    return shape_of(narrower->shapes, value).kind <= SHAPE_UNIFORM;
}

static bool has_twin(const struct narrower *narrower, LLVMValueRef value) {
    return LLVMTypeOf(value) == int_type(narrower->unit, 32) &&
           (is_shared(narrower, value) || is_extension(value) || map_get(&narrower->twins, value));
}

static LLVMValueRef twin_of(const struct narrower *narrower, LLVMValueRef value) {
    LLVMValueRef twin = map_get(&narrower->twins, value);
    if (twin) return twin;
    return LLVMBuildIntCast2(
        narrower->unit->builder, is_extension(value) ? operand(value, 0) : value,
        int_type(narrower->unit, NARROW_BITS), LLVMIsASExtInst(value) != NULL, "");
}

static void replace_later(struct narrower *narrower, LLVMValueRef inst, LLVMValueRef value) {
    push(narrower->twins.arena, narrower->replaced, inst);
    push(narrower->twins.arena, narrower->replacements, value);
}

static bool has_small_shift(LLVMValueRef inst) {
    int64_t shift;
    return is_const_int(operand(inst, 1), &shift) && shift >= 0 && shift < NARROW_BITS;
}

static LLVMValueRef build_wrapping_twin(const struct narrower *narrower, LLVMValueRef inst) {
    LLVMBuilderRef builder = narrower->unit->builder;
    LLVMOpcode opcode = opcode_of(inst);
    bool wraps = opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMAnd ||
                 opcode == LLVMOr || opcode == LLVMXor ||
                 (opcode == LLVMShl && has_small_shift(inst));
    if (!wraps && opcode != LLVMSelect) return NULL;
    LLVMValueRef left = twin_of(narrower, operand(inst, first_alternative(inst))),
                 right = twin_of(narrower, operand(inst, first_alternative(inst) + 1));
    return wraps ? LLVMBuildBinOp(builder, opcode, left, right, "")
                 : LLVMBuildSelect(builder, operand(inst, 0), left, right, "");
}

/* The operands fit as signed numbers, or else none is negative. */
static LLVMValueRef build_exact_twin(const struct narrower *narrower, LLVMValueRef inst,
                                     bool is_signed) {
    struct unit *unit = narrower->unit;
    LLVMOpcode opcode = opcode_of(inst);
    LLVMValueRef left = twin_of(narrower, operand(inst, 0));
    if (calls_intrinsic(inst, "llvm.abs"))
        return is_signed
                   ? build_simple_intrinsic(unit, "llvm.abs", VALUES(left, const_bool(unit, false)))
                   : left;
    LLVMValueRef right = twin_of(narrower, operand(inst, 1));
    enum combiner combiner;
    if (combiner_of(inst, &combiner) && combiner >= COMBINE_MIN)
        return build_combine(unit,
                             is_signed || combiner >= COMBINE_UNSIGNED_MIN
                                 ? combiner
                                 : combiner + (COMBINE_UNSIGNED_MIN - COMBINE_MIN),
                             left, right);
    if (opcode == LLVMICmp) {
        LLVMIntPredicate predicate = LLVMGetICmpPredicate(inst);
        return LLVMBuildICmp(
            unit->builder,
            is_signed || predicate < LLVMIntSGT ? predicate : predicate - (LLVMIntSGT - LLVMIntUGT),
            left, right, "");
    }
    static const LLVMOpcode forms[][2] = {
        {LLVMLShr, LLVMAShr}, {LLVMUDiv, LLVMSDiv}, {LLVMURem, LLVMSRem}};
    for (unsigned i = 0; i < COUNT_OF(forms); i++)
        if ((opcode == forms[i][1] || (opcode == forms[i][0] && !is_signed)) &&
            (i || has_small_shift(inst)))
            return LLVMBuildBinOp(unit->builder, forms[i][is_signed], left, right, "");
    return NULL;
}

static void narrow_exactly(struct narrower *narrower, LLVMValueRef inst, unsigned count) {
    int64_t low = 0, high = 0;
    for (unsigned i = 0; i < count; i++) {
        struct range range = range_of_int(&narrower->ranges, operand(inst, i));
        low = MIN(low, range.low);
        high = MAX(high, range.high);
    }
    /* Signed forms are the cheaper ones, except for division. */
    bool divides = LLVMIsABinaryOperator(inst),
         is_signed = low < 0 || (high <= INT16_MAX && !divides);
    if (low < INT16_MIN || high > (is_signed ? INT16_MAX : UINT16_MAX)) return;
    LLVMValueRef twin = build_exact_twin(narrower, inst, is_signed);
    if (!twin) return;
    if (!LLVMIsAICmpInst(inst)) map_set(&narrower->twins, inst, twin);
    replace_later(narrower, inst,
                  LLVMBuildIntCast2(narrower->unit->builder, twin, LLVMTypeOf(inst),
                                    is_signed && !calls_intrinsic(inst, "llvm.abs"), ""));
}

/* As in "(uint8_t)(sum >> 8)", whatever the higher bits of the sum are. */
static bool narrow_high_part(struct narrower *narrower, LLVMValueRef truncation) {
    LLVMValueRef shift = operand(truncation, 0);
    int64_t by;
    if ((opcode_of(shift) != LLVMAShr && opcode_of(shift) != LLVMLShr) ||
        has_twin(narrower, shift) || !has_twin(narrower, operand(shift, 0)) ||
        !is_const_int(operand(shift, 1), &by) || by <= 0 || by + bits_of(truncation) > NARROW_BITS)
        return false;
    LLVMBuilderRef builder = narrower->unit->builder;
    build_before(narrower->unit, shift);
    LLVMValueRef twin = twin_of(narrower, operand(shift, 0));
    twin = LLVMBuildLShr(builder, twin, const_int(LLVMTypeOf(twin), by), "");
    replace_later(narrower, truncation, LLVMBuildTrunc(builder, twin, LLVMTypeOf(truncation), ""));
    return true;
}

/* A sum whose last terms add up to something that fits. `rest` is null, or holds the others. */
struct short_sum {
    LLVMValueRef rest, twin;
    struct range range;
    unsigned terms;
};

static bool fits(struct range range) {
    return range.low >= INT16_MIN && range.high <= (range.low < 0 ? INT16_MAX : UINT16_MAX);
}

static struct range add_ranges(struct range a, struct range b) {
    return (struct range){a.low + b.low, a.high + b.high};
}

static bool is_short_term(struct narrower *narrower, LLVMValueRef value) {
    return has_twin(narrower, value) && fits(range_of_int(&narrower->ranges, value));
}

static unsigned count_terms(struct narrower *narrower, LLVMValueRef value) {
    const struct short_sum *sum = map_get(&narrower->sums, value);
    return !is_short_term(narrower, value) ? UINT_MAX : sum ? sum->terms : 1;
}

/* As in "sum += window[k]", unrolled. Extending the terms' total costs less than extending each. */
static void narrow_last_terms(struct narrower *narrower, LLVMValueRef sum) {
    enum { FEWEST_TERMS = 4 };
    struct unit *unit = narrower->unit;
    bool is_right = count_terms(narrower, operand(sum, 1)) > count_terms(narrower, operand(sum, 0));
    LLVMValueRef before = operand(sum, is_right), term = operand(sum, !is_right);
    if (!is_short_term(narrower, term) || LLVMGetMetadata(sum, metadata_kind(unit, SUMS_BYTES)) ||
        LLVMGetMetadata(sum, metadata_kind(unit, SUMS_PRODUCTS)))
        return;
    build_before(unit, sum);
    struct short_sum *own = new_array(narrower->sums.arena, struct short_sum, 1),
                     *earlier = map_get(&narrower->sums, before);
    *own = (struct short_sum){before, twin_of(narrower, term),
                              range_of_int(&narrower->ranges, term), 1};
    struct short_sum first = {0};
    if (!earlier && is_short_term(narrower, before)) {
        first = (struct short_sum){NULL, twin_of(narrower, before),
                                   range_of_int(&narrower->ranges, before), 1};
        earlier = &first;
    }
    if (earlier &&
        (earlier == &first || (only_user(before) && block_of(before) == block_of(sum))) &&
        fits(add_ranges(earlier->range, own->range)))
        *own = (struct short_sum){earlier->rest,
                                  LLVMBuildAdd(unit->builder, earlier->twin, own->twin, ""),
                                  add_ranges(earlier->range, own->range), earlier->terms + 1};
    map_set(&narrower->sums, sum, own);
    if (own->terms < FEWEST_TERMS) return;
    LLVMValueRef total =
        LLVMBuildIntCast2(unit->builder, own->twin, LLVMTypeOf(sum), own->range.low < 0, "");
    replace_later(narrower, sum,
                  own->rest ? LLVMBuildAdd(unit->builder, own->rest, total, "") : total);
}

static void narrow(struct narrower *narrower, LLVMValueRef inst) {
    enum combiner combiner;
    bool is_unary = calls_intrinsic(inst, "llvm.abs") || LLVMIsATruncInst(inst);
    if (is_shared(narrower, inst) || !can_speculate(inst) ||
        (LLVMIsATruncInst(inst) && narrow_high_part(narrower, inst)) ||
        !(is_unary || LLVMIsABinaryOperator(inst) || LLVMIsAICmpInst(inst) ||
          LLVMIsASelectInst(inst) || combiner_of(inst, &combiner)))
        return;
    if (opcode_of(inst) == LLVMAdd && shape_of(narrower->shapes, inst).kind == SHAPE_VARYING)
        narrow_last_terms(narrower, inst);
    unsigned count = is_unary ? 1 : 2;
    for (unsigned i = 0; i < count; i++)
        if (!has_twin(narrower, operand(inst, first_alternative(inst) + i))) return;
    build_before(narrower->unit, inst);
    if (LLVMIsATruncInst(inst)) {
        if (bits_of(inst) <= NARROW_BITS)
            replace_later(narrower, inst,
                          LLVMBuildTruncOrBitCast(narrower->unit->builder,
                                                  twin_of(narrower, operand(inst, 0)),
                                                  LLVMTypeOf(inst), ""));
        return;
    }
    LLVMValueRef twin = build_wrapping_twin(narrower, inst);
    if (twin)
        map_set(&narrower->twins, inst, twin);
    else
        narrow_exactly(narrower, inst, count);
}

static bool has_extension(LLVMValueRef function) {
    for_each_instruction (inst, function)
        if (is_extension(inst)) return true;
    return false;
}

void narrow_arithmetic(struct unit *unit, const struct foreach *loop) {
    LLVMValueRef function = loop->body;
    if (loop->is_serial || loop->leaves_lanes_to_inner) return;
    drop_signs_of_quotients(unit, loop);
    restore_clamps(unit, function);
    if (!has_extension(function)) return;
    struct arena scratch = {0};
    const struct shapes *shapes = analyse_body(unit, &scratch, loop, ONE_ROW);
    bound_uniform_operands(shapes);
    struct narrower narrower = {
        unit, shapes, {.arena = &scratch}, {.arena = &scratch}, {.arena = &scratch}, {0}, {0}};
    for_each (node, shapes->cfg->nodes)
        for_each_in_block (inst, (*node)->block) narrow(&narrower, inst);
    /* A later replacement may be an instruction that is itself replaced. */
    for (unsigned i = narrower.replaced.count; i--;)
        LLVMReplaceAllUsesWith(narrower.replaced.at[i], narrower.replacements.at[i]);
    if (narrower.replaced.count || narrower.twins.count)
        run_function_passes(unit, function, "dce,lcssa");
    arena_free(&scratch);
}
