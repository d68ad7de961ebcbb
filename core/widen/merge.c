#include "widen/merge.h"

struct state new_state(struct arena *arena, const struct foreach *loop) {
    return (struct state){new_array(arena, LLVMValueRef, loop->carried.count),
                          new_array(arena, LLVMValueRef, loop->carried.count)};
}

/* The values and then the stamps, so that one loop can treat both. */
struct part {
    LLVMTypeRef type;
    unsigned carried;
    bool is_stamp;
};
typedef ARRAY_OF(struct part) part_list;

static part_list parts_of(struct arena *arena, const struct foreach *loop) {
    part_list parts = {0};
    for (unsigned i = 0; i < loop->carried.count; i++) {
        if (has_copy_per_lane(&loop->carried.at[i]))
            push(arena, parts, {loop->carried.at[i].type, i, false});
        if (loop->carried.at[i].has_stamp) push(arena, parts, {loop->stamp_type, i, true});
    }
    return parts;
}

static LLVMValueRef *slot(struct state state, const struct part *part) {
    return &(part->is_stamp ? state.stamps : state.values)[part->carried];
}

struct state allocate_copies(struct unit *unit, const struct foreach *loop, unsigned count) {
    struct state arrays = new_state(unit->arena, loop);
    part_list parts = parts_of(unit->arena, loop);
    for_each (part, parts)
        *slot(arrays, part) = build_local(unit, LLVMArrayType2(part->type, count), "copies");
    return arrays;
}

struct state copies_at(struct unit *unit, const struct foreach *loop, struct state arrays,
                       LLVMValueRef index) {
    struct state pointers = new_state(unit->arena, loop);
    part_list parts = parts_of(unit->arena, loop);
    for_each (part, parts)
        *slot(pointers, part) =
            LLVMBuildGEP2(unit->builder, part->type, *slot(arrays, part), &index, 1, "");
    return pointers;
}

/* Scalars if `lanes` is 0. */
static struct state load_state(struct unit *unit, const struct foreach *loop, struct state pointers,
                               unsigned lanes) {
    struct state state = new_state(unit->arena, loop);
    part_list parts = parts_of(unit->arena, loop);
    for_each (part, parts) {
        *slot(state, part) =
            LLVMBuildLoad2(unit->builder, lanes ? LLVMVectorType(part->type, lanes) : part->type,
                           *slot(pointers, part), "");
        LLVMSetAlignment(*slot(state, part), LLVMABIAlignmentOfType(unit->layout, part->type));
    }
    return state;
}

void store_state(struct unit *unit, const struct foreach *loop, struct state pointers,
                 struct state state) {
    part_list parts = parts_of(unit->arena, loop);
    for_each (part, parts)
        LLVMSetAlignment(LLVMBuildStore(unit->builder, *slot(state, part), *slot(pointers, part)),
                         LLVMABIAlignmentOfType(unit->layout, part->type));
}

/* The initial value of these must count only once, so their copies start without it. */
static bool starts_empty(const struct carried *carried) {
    return carried->kind == CARRIED_REDUCTION || carried->kind == CARRIED_PARITY;
}

static LLVMValueRef equals_flag(struct unit *unit, const struct carried *carried,
                                LLVMValueRef value) {
    LLVMValueRef flag = carried->flag_value;
    if (kind_of(value) == LLVMVectorTypeKind) flag = build_splat(unit, flag, lanes_of(value));
    return LLVMBuildICmp(unit->builder, LLVMIntEQ, value, flag, "");
}

/* `copy` started empty. That of a parity is 0 if it was toggled an odd number of times. */
static LLVMValueRef build_total(struct unit *unit, const struct carried *carried,
                                LLVMValueRef value, LLVMValueRef copy) {
    if (carried->kind != CARRIED_PARITY) return build_combine(unit, carried->combiner, value, copy);
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef truth =
        LLVMBuildZExt(builder, LLVMBuildIsNotNull(builder, value, ""), LLVMTypeOf(value), "");
    LLVMValueRef toggled = LLVMBuildZExt(
        builder, LLVMBuildICmp(builder, LLVMIntEQ, truth, copy, ""), LLVMTypeOf(value), "");
    return LLVMBuildSelect(builder, equals_flag(unit, carried, copy), value, toggled, "");
}

struct state build_initial_state(struct unit *unit, const struct foreach *loop,
                                 struct state cells) {
    struct state state = new_state(unit->arena, loop);
    part_list parts = parts_of(unit->arena, loop);
    for_each (part, parts) {
        const struct carried *carried = &loop->carried.at[part->carried];
        if (part->is_stamp)
            *slot(state, part) = LLVMConstNull(part->type);
        else if (carried->kind == CARRIED_PARITY)
            *slot(state, part) = carried->flag_value;
        /* The identity of fmin and fmax is a NaN, which -ffast-math rules out. */
        else if (starts_empty(carried) && carried->combiner < COMBINE_MIN)
            *slot(state, part) = identity_of(carried->combiner, part->type);
        else
            *slot(state, part) = LLVMBuildFreeze(
                unit->builder, LLVMBuildLoad2(unit->builder, part->type, *slot(cells, part), ""),
                "");
    }
    return state;
}

static bool fits_vectors(struct unit *unit, const struct foreach *loop) {
    for_each (carried, loop->carried)
        if (has_copy_per_lane(carried) && !is_packable(unit, carried->type)) return false;
    return true;
}

void fill_copies(struct unit *unit, const struct foreach *loop, struct state arrays,
                 struct state initial, struct gang gang) {
    if (!fits_vectors(unit, loop)) {
        struct counted_loop each =
            begin_count(unit, const_i64(unit, 0), const_i64(unit, (int64_t)gang.lanes * gang.rows));
        store_state(unit, loop, copies_at(unit, loop, arrays, each.index), initial);
        end_count(unit, each, 1);
        return;
    }
    struct state row_state = new_state(unit->arena, loop);
    part_list parts = parts_of(unit->arena, loop);
    for_each (part, parts)
        *slot(row_state, part) = build_splat(unit, *slot(initial, part), gang.lanes);
    for (int64_t row = 0; row < gang.rows; row++)
        store_state(unit, loop, copies_at(unit, loop, arrays, const_i64(unit, row * gang.lanes)),
                    row_state);
}

static LLVMValueRef is_better(struct unit *unit, enum combiner combiner, LLVMValueRef a,
                              LLVMValueRef b) {
    bool is_max = combiner == COMBINE_MAX || combiner == COMBINE_UNSIGNED_MAX;
    if (is_floating(LLVMTypeOf(a)))
        return LLVMBuildFCmp(unit->builder, is_max ? LLVMRealOGT : LLVMRealOLT, a, b, "");
    bool is_unsigned = combiner >= COMBINE_UNSIGNED_MIN;
    return LLVMBuildICmp(unit->builder,
                         is_unsigned ? (is_max ? LLVMIntUGT : LLVMIntULT)
                                     : (is_max ? LLVMIntSGT : LLVMIntSLT),
                         a, b, "");
}

static LLVMValueRef extreme_wins(struct unit *unit, const struct foreach *loop,
                                 const struct carried *extreme, struct state a, struct state b) {
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef old = a.values[extreme - loop->carried.at],
                 new = b.values[extreme - loop->carried.at];
    LLVMValueRef wins = is_better(unit, extreme->combiner, new, old);
    if (extreme->drops_nan)
        wins = LLVMBuildOr(builder, wins, LLVMBuildFCmp(builder, LLVMRealUNO, old, old, ""), "");
    if (!extreme->partner) return wins;
    ptrdiff_t stamp = extreme->partner - loop->carried.at;
    LLVMValueRef ties = is_floating(extreme->type)
                            ? LLVMBuildFCmp(builder, LLVMRealOEQ, new, old, "")
                            : LLVMBuildICmp(builder, LLVMIntEQ, new, old, "");
    LLVMValueRef is_preferred =
        LLVMBuildICmp(builder, extreme->prefers_later ? LLVMIntUGT : LLVMIntULT, b.stamps[stamp],
                      a.stamps[stamp], "");
    return LLVMBuildOr(builder, wins, LLVMBuildAnd(builder, ties, is_preferred, ""), "");
}

/* Whether b's copy replaces a's. */
static LLVMValueRef second_wins(struct unit *unit, const struct foreach *loop, unsigned i,
                                struct state a, struct state b) {
    LLVMBuilderRef builder = unit->builder;
    const struct carried *carried = &loop->carried.at[i];
    LLVMValueRef value = b.values[i];
    switch (carried->kind) {
    case CARRIED_EXTREME: return extreme_wins(unit, loop, carried, a, b);
    case CARRIED_COMPANION: return extreme_wins(unit, loop, carried->partner, a, b);
    case CARRIED_LAST: return LLVMBuildICmp(builder, LLVMIntUGT, b.stamps[i], a.stamps[i], "");
    /* A copy is 0, 1, or an initial value that is true. */
    case CARRIED_ALL: return LLVMBuildICmp(builder, LLVMIntULT, value, a.values[i], "");
    case CARRIED_ANY:
        return LLVMBuildICmp(builder, LLVMIntEQ, value, const_int(LLVMTypeOf(value), 1), "");
    default: return equals_flag(unit, carried, value);
    }
}

static struct state merge(struct unit *unit, const struct foreach *loop, struct state a,
                          struct state b) {
    struct state merged = new_state(unit->arena, loop);
    part_list parts = parts_of(unit->arena, loop);
    for_each (part, parts) {
        const struct carried *carried = &loop->carried.at[part->carried];
        LLVMValueRef first = *slot(a, part), second = *slot(b, part);
        *slot(merged, part) =
            starts_empty(carried)
                ? build_total(unit, carried, first, second)
                : LLVMBuildSelect(unit->builder, second_wins(unit, loop, part->carried, a, b),
                                  second, first, "");
    }
    return merged;
}

struct state merge_copies(struct unit *unit, const struct foreach *loop, struct state arrays,
                          LLVMValueRef count) {
    struct counted_loop each = begin_count(unit, const_i64(unit, 1), count);
    struct state next = load_state(unit, loop, copies_at(unit, loop, arrays, each.index), 0);
    store_state(unit, loop, arrays, merge(unit, loop, load_state(unit, loop, arrays, 0), next));
    end_count(unit, each, 1);
    return load_state(unit, loop, arrays, 0);
}

/* `count` lanes from `first`, or that one lane as scalars if `count` is 0. */
static struct state slice_state(struct unit *unit, const struct foreach *loop, struct state state,
                                unsigned first, unsigned count) {
    struct state slice = new_state(unit->arena, loop);
    part_list parts = parts_of(unit->arena, loop);
    for_each (part, parts)
        *slot(slice, part) = count ? build_slice(unit, *slot(state, part), count, (int)first, 1)
                                   : build_get_lane(unit, *slot(state, part), first);
    return slice;
}

struct state merge_lanes(struct unit *unit, const struct foreach *loop, struct state arrays,
                         struct gang gang) {
    if (!fits_vectors(unit, loop))
        return merge_copies(unit, loop, arrays, const_i64(unit, (int64_t)gang.lanes * gang.rows));
    struct state state = load_state(unit, loop, arrays, gang.lanes);
    for (int64_t row = 1; row < gang.rows; row++)
        state = merge(unit, loop, state,
                      load_state(unit, loop,
                                 copies_at(unit, loop, arrays, const_i64(unit, row * gang.lanes)),
                                 gang.lanes));
    for (unsigned half = gang.lanes / 2; half; half /= 2) {
        struct state low = slice_state(unit, loop, state, 0, half);
        state = merge(unit, loop, low, slice_state(unit, loop, state, half, half));
    }
    return slice_state(unit, loop, state, 0, 0);
}

static LLVMValueRef index_from_stamp(struct unit *unit, const struct carried *carried,
                                     LLVMValueRef stamp, LLVMValueRef first_index,
                                     LLVMValueRef initial) {
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef index =
        LLVMBuildAdd(builder, first_index,
                     LLVMBuildSub(builder, stamp, const_int(LLVMTypeOf(stamp), 1), ""), "");
    return LLVMBuildSelect(builder, LLVMBuildIsNull(builder, stamp, ""), initial,
                           LLVMBuildCast(builder, carried->index_cast, index, carried->type, ""),
                           "");
}

void commit_state(struct unit *unit, const struct foreach *loop, struct state cells,
                  LLVMValueRef first_index, struct state merged) {
    for (unsigned i = 0; i < loop->carried.count; i++) {
        const struct carried *carried = &loop->carried.at[i];
        LLVMValueRef value = merged.values[i];
        if (!has_copy_per_lane(carried)) continue;
        if (carried->index_cast)
            value = index_from_stamp(unit, carried, merged.stamps[i], first_index, value);
        if (starts_empty(carried))
            value = build_total(unit, carried,
                                LLVMBuildLoad2(unit->builder, carried->type, cells.values[i], ""),
                                value);
        LLVMBuildStore(unit->builder, value, cells.values[i]);
    }
}
