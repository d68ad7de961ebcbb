/* The lane built-ins. All but votes and reductions need a gang of one row. */
#include "widen/widen.h"

/* For the types that have no vector form. With `prefixes`, also notes what each lane found. */
static LLVMValueRef fold_lanes(struct widener *w, LLVMValueRef value, enum combiner combiner,
                               LLVMValueRef *prefixes) {
    struct unit *unit = w->unit;
    LLVMValueRef identity = identity_of(combiner, LLVMTypeOf(value)), total = identity;
    for (unsigned row = 0; row < w->gang.rows; row++) {
        LLVMValueRef lanes = build_masked(unit, w->mask.rows[row], vector_of(w, value, row),
                                          build_splat(unit, identity, w->gang.lanes));
        if (prefixes) *prefixes = lanes;
        for (unsigned lane = 0; lane < w->gang.lanes; lane++) {
            if (prefixes) *prefixes = build_set_lane(unit, *prefixes, total, lane);
            total = build_combine(unit, combiner, total, build_get_lane(unit, lanes, lane));
        }
    }
    return total;
}

static LLVMValueRef active_values(struct widener *w, LLVMValueRef value, enum combiner combiner,
                                  unsigned row) {
    LLVMValueRef lanes = vector_of(w, value, row);
    return build_masked(w->unit, w->mask.rows[row], lanes,
                        identity_of(combiner, LLVMTypeOf(lanes)));
}

LLVMValueRef build_reduction(struct widener *w, LLVMValueRef value, enum combiner combiner) {
    struct unit *unit = w->unit;
    LLVMTypeRef type = LLVMTypeOf(value);
    if (!has_vector_form(type)) return fold_lanes(w, value, combiner, NULL);
    if (combiner == COMBINE_ADD && !is_floating(type) && is_uniform(shape_of(w->shapes, value))) {
        LLVMValueRef count = const_i32(unit, 0);
        for (unsigned row = 0; row < w->gang.rows; row++)
            count = LLVMBuildAdd(unit->builder, count,
                                 build_lane_count(unit, full_mask(w, w->mask.rows[row])), "");
        return LLVMBuildMul(unit->builder, LLVMBuildIntCast2(unit->builder, count, type, false, ""),
                            scalar_of(w, value, 0), "");
    }
    LLVMValueRef total = active_values(w, value, combiner, 0);
    for (unsigned row = 1; row < w->gang.rows; row++)
        total = build_combine(unit, combiner, total, active_values(w, value, combiner, row));
    return build_get_lane(unit, build_fold(unit, total, combiner), 0);
}

static LLVMValueRef shift_lanes_up(struct unit *unit, LLVMValueRef vector, unsigned by,
                                   LLVMValueRef filler) {
    unsigned lanes = lanes_of(vector);
    return LLVMBuildShuffleVector(unit->builder, filler, vector,
                                  const_sequence(int_type(unit, 32), lanes, lanes - by, 1), "");
}

LLVMValueRef build_scan(struct widener *w, LLVMValueRef value, enum combiner combiner) {
    LLVMValueRef sums;
    if (!has_vector_form(LLVMTypeOf(value))) {
        fold_lanes(w, value, combiner, &sums);
        return sums;
    }
    sums = active_values(w, value, combiner, 0);
    LLVMValueRef identity = combiner == COMBINE_ADD ? LLVMConstNull(LLVMTypeOf(sums))
                                                    : identity_of(combiner, LLVMTypeOf(sums));
    for (unsigned by = 1; by < w->gang.lanes; by *= 2)
        sums = build_combine(w->unit, combiner, shift_lanes_up(w->unit, sums, by, identity), sums);
    return shift_lanes_up(w->unit, sums, 1, identity);
}

static LLVMValueRef build_vote(struct widener *w, LLVMValueRef condition) {
    struct mask agreeing = {.may_be_empty = true};
    for (unsigned row = 0; row < w->gang.rows; row++)
        agreeing.rows[row] =
            build_narrowed(w->unit, w->mask.rows[row], vector_of(w, condition, row));
    return build_any_row(w, &agreeing);
}

static LLVMValueRef wrap_lane(struct widener *w, LLVMValueRef lane) {
    lane = LLVMBuildFreeze(w->unit->builder, lane, "");
    return LLVMBuildAnd(w->unit->builder, lane, const_int(LLVMTypeOf(lane), w->gang.lanes - 1), "");
}

static LLVMValueRef pick_lane(struct unit *unit, LLVMValueRef wide, const struct spill *spill,
                              LLVMValueRef lane) {
    return spill->type ? read_spill(unit, spill, lane)
                       : LLVMBuildExtractElement(unit->builder, wide, lane, "");
}

/* LLVM turns these extractions into a permute where the ISA has one. */
static LLVMValueRef build_exchange(struct widener *w, LLVMValueRef call) {
    struct unit *unit = w->unit;
    LLVMValueRef source = LLVMBuildFreeze(unit->builder, vector_of(w, operand(call, 0), 0), ""),
                 lanes = vector_of(w, operand(call, 1), 0);
    struct spill spill = has_vector_form(LLVMTypeOf(call))
                             ? (struct spill){0}
                             : build_spill(unit, source, LLVMTypeOf(call), w->gang.lanes);
    if (builtin_of(call) == BUILTIN_BROADCAST) {
        bool is_shared = is_uniform(shape_of(w->shapes, operand(call, 1)));
        LLVMValueRef lane = is_shared
                                ? scalar_of(w, operand(call, 1), 0)
                                : LLVMBuildExtractElement(
                                      unit->builder, lanes,
                                      build_first_lane(unit, full_mask(w, w->mask.rows[0])), "");
        return pick_lane(unit, source, &spill, wrap_lane(w, lane));
    }
    lanes = wrap_lane(w, lanes);
    LLVMValueRef result = source;
    for (unsigned lane = 0; lane < w->gang.lanes; lane++)
        result = build_set_lane(
            unit, result, pick_lane(unit, source, &spill, build_get_lane(unit, lanes, lane)), lane);
    return result;
}

static LLVMValueRef build_result(struct widener *w, LLVMValueRef call, enum builtin builtin) {
    struct unit *unit = w->unit;
    LLVMValueRef first = operand(call, 0);
    switch (builtin) {
    case BUILTIN_LANE: return const_i64(unit, 0);
    case BUILTIN_NEVER: return const_bool(unit, false);
    case BUILTIN_GANG_SIZE: return const_i32(unit, w->gang.lanes);
    case BUILTIN_ANY: return build_vote(w, first);
    case BUILTIN_BALLOT:
        return LLVMBuildZExtOrBitCast(
            unit->builder,
            build_mask_bits(unit, build_narrowed(unit, w->mask.rows[0], vector_of(w, first, 0))),
            LLVMTypeOf(call), "");
    case BUILTIN_REDUCE:
        return build_reduction(w, first, LLVMConstIntGetZExtValue(operand(call, 1)));
    case BUILTIN_SCAN: return build_scan(w, first, LLVMConstIntGetZExtValue(operand(call, 1)));
    case BUILTIN_BROADCAST:
    case BUILTIN_SHUFFLE: return build_exchange(w, call);
    default: return NULL;
    }
}

void widen_builtin(struct widener *w, LLVMValueRef call) {
    enum builtin builtin = builtin_of(call);
    if (builtin_traits[builtin].needs_kernel) {
        if (builtin == BUILTIN_GROUPSHARED_LOCAL)
            report_error(w->unit, call, "'%s' is __groupshared, but no kernel runs this code",
                         variable_named_by(call));
        else
            report_error(w->unit, call, "'ls_%s' is used here, but no kernel runs this code",
                         builtin_traits[builtin].name);
    }
    struct wide wide = define(w, call);
    LLVMValueRef result = builtin_traits[builtin].needs_kernel ? LLVMGetPoison(LLVMTypeOf(call))
                                                               : build_result(w, call, builtin);
    for (unsigned row = 0; row < row_count(w, wide.shape); row++) {
        /* The other built-ins only mark their operand. */
        if (is_scalar_shape(wide.shape))
            wide.rows[row].scalar = result ? result : scalar_of(w, operand(call, 0), row);
        else
            wide.rows[row].vector = result ? result : vector_of(w, operand(call, 0), row);
    }
}
