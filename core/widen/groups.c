/* Accesses with a small stride, such as the fields of an array of structs, become accesses of the
 * whole stretch and permutes (Nuzman, Rosen and Zaks, "Auto-vectorization of Interleaved Data for
 * SIMD"). Loads are done at the first of their group, and stores at the last. */
#include "widen/memory.h"

#include <stdlib.h>

enum { LARGEST_FACTOR = 8 };

struct group {
    struct address address;
    /* Elements from one lane's to the next's. */
    unsigned factor;
    int64_t bytes;
    bool is_store;
    /* By their place in the stretch of one lane, from the lowest. */
    LLVMValueRef members[LARGEST_FACTOR];
    unsigned count, span;
    LLVMValueRef first, last;
    /* For each row, what has been loaded for each place. */
    LLVMValueRef loaded[MAX_ROWS][LARGEST_FACTOR];
};

typedef ARRAY_OF(struct group *) group_list;

unsigned interleaving_factor(const struct shapes *shapes, LLVMValueRef inst) {
    if (!is_plain_access(inst) || !is_packable(shapes->unit, accessed_type(inst)) ||
        accessed_type(inst) == pointer_type(shapes->unit))
        return 0;
    const struct local *local = local_at(shapes, address_of(inst));
    struct shape shape = shape_of(shapes, address_of(inst));
    int64_t bytes = (int64_t)accessed_bytes(shapes->unit, inst),
            factor = llabs(shape.stride / bytes);
    bool is_strided = shape.kind == SHAPE_LINEAR && shape.stride % bytes == 0 && factor >= 2 &&
                      factor <= LARGEST_FACTOR;
    return is_strided && !(local && local->granule) ? factor : 0;
}

static bool join(struct group *group, LLVMValueRef access, struct address address, int64_t bytes) {
    int64_t distance;
    if (group->bytes != bytes || !constant_distance(group->address, address, &distance))
        return false;
    int64_t place = distance / bytes;
    if (distance % bytes || place >= group->factor || group->span - place > group->factor ||
        (place >= 0 && group->members[place]))
        return false;
    if (place < 0) {
        for (unsigned i = group->span; i--;) {
            group->members[i - place] = group->members[i];
            group->members[i] = NULL;
        }
        group->span -= place;
        group->address.offset = address.offset;
        place = 0;
    }
    group->members[place] = group->last = access;
    group->span = MAX(group->span, place + 1);
    group->count++;
    return true;
}

/* Without two-source permutes, long structs of words come apart faster in chunks. */
static bool is_used(const struct widener *w, const struct group *group) {
    if (group->factor > 4 && group->bytes >= 4 && !w->unit->isa->has_mask_registers &&
        is_scattered(w->shapes, group->first))
        return false;
    return group->count == group->factor ||
           ((!group->is_store || w->unit->isa->has_mask_registers) &&
            group->count * 4 >= group->factor);
}

bool is_grouped(const struct widener *w, LLVMValueRef access) {
    const struct group *group = map_get(&w->groups, access);
    return group && is_used(w, group);
}

/* A group cannot reach past what may touch its memory. */
static void close_groups(struct widener *w, group_list *open, LLVMValueRef inst) {
    const struct local *local =
        is_plain_access(inst) ? local_at(w->shapes, address_of(inst)) : NULL;
    bool writes = has_side_effects(inst);
    if ((!writes && !may_read(inst)) ||
        (local && !local->escapes && !local->is_mixed &&
         (local->granule || LLVMIsAArgument(local->root)) && !interleaving_factor(w->shapes, inst)))
        return;
    unsigned kept = 0;
    for_each (each, *open) {
        struct group *group = *each;
        if (group->last == inst || (!writes && !group->is_store)) open->at[kept++] = group;
    }
    open->count = kept;
}

static void add_to_group(struct widener *w, group_list *open, LLVMValueRef access,
                         struct address address) {
    int64_t bytes = (int64_t)accessed_bytes(w->unit, access);
    struct group *group = NULL;
    for_each (candidate, *open)
        if (!group && join(*candidate, access, address, bytes)) group = *candidate;
    if (!group) {
        group = new_array(w->arena, struct group, 1);
        *group = (struct group){address,
                                interleaving_factor(w->shapes, access),
                                bytes,
                                LLVMIsAStoreInst(access),
                                {access},
                                1,
                                1,
                                access,
                                .last = access};
        push(w->arena, *open, group);
    }
    map_set(&w->groups, access, group);
}

static bool is_in_record(const struct widener *w, LLVMValueRef access) {
    return map_get(&w->wides, access) || map_get(&w->records, access);
}

static void find_groups_of(struct widener *w, LLVMBasicBlockRef block, LLVMOpcode kind) {
    struct address_reader reader = {w->unit, w->arena, .is_lenient = false};
    group_list open = {0};
    for_each_in_block (inst, block) {
        if (opcode_of(inst) == kind && !is_in_record(w, inst) &&
            interleaving_factor(w->shapes, inst))
            add_to_group(w, &open, inst, read_address(&reader, address_of(inst)));
        if (open.count) close_groups(w, &open, inst);
    }
}

void find_groups(struct widener *w, LLVMBasicBlockRef block) {
    if (w->gang.lanes == 1) return;
    find_groups_of(w, block, LLVMStore);
    find_groups_of(w, block, LLVMLoad);
}

static int place_of(const struct group *group, LLVMValueRef access) {
    int place = 0;
    while (group->members[place] != access) place++;
    return place;
}

static bool runs_backwards(const struct widener *w, const struct group *group) {
    return shape_of(w->shapes, address_of(group->first)).stride < 0;
}

/* From the order of the lanes to that of their places, or back. */
static LLVMValueRef in_other_order(const struct widener *w, const struct group *group,
                                   LLVMValueRef vector) {
    return runs_backwards(w, group) ? build_reversed(w->unit, vector) : vector;
}

static LLVMValueRef start_of(struct widener *w, const struct group *group, LLVMValueRef access,
                             unsigned row) {
    int64_t before = place_of(group, access);
    if (runs_backwards(w, group)) before += (int64_t)group->factor * (w->gang.lanes - 1);
    return build_offset(w->unit, scalar_of(w, address_of(access), row),
                        const_i64(w->unit, -group->bytes * before));
}

/* Repeats each lane's bit for its members' places, and leaves the gaps off. */
static LLVMValueRef stretch_mask(struct widener *w, const struct group *group, LLVMValueRef mask) {
    unsigned lanes = w->gang.lanes, count = lanes * group->factor;
    int *indices = new_array(w->arena, int, count);
    for (unsigned i = 0; i < count; i++)
        indices[i] = (int)(group->members[i % group->factor] ? i / group->factor : lanes);
    return build_permute(w->unit, mask, LLVMConstNull(LLVMTypeOf(mask)), indices, count);
}

static LLVMValueRef row_at(struct widener *w, const struct group *group, LLVMValueRef start,
                           int64_t element) {
    return build_offset(w->unit, start, const_i64(w->unit, group->bytes * element));
}

/* What lies between two elements of an array can be read, but nothing after the last one. */
static LLVMValueRef load_stretch(struct widener *w, const struct group *group,
                                 struct transfer transfer, LLVMValueRef start) {
    unsigned lanes = w->gang.lanes, missing = group->factor - group->span;
    LLVMValueRef parts[LARGEST_FACTOR],
        mask = transfer.mask || missing >= lanes
                   ? stretch_mask(w, group, full_mask(w, transfer.mask))
                   : NULL;
    if (!mask && !missing) {
        /* LLVM's back ends know this form. */
        transfer.lanes *= group->factor;
        return load_contiguous(w->unit, &transfer, start);
    }
    for (unsigned i = 0; i < group->factor; i++) {
        unsigned back = !mask && i == group->factor - 1 ? missing : 0;
        transfer.mask = mask ? build_slice(w->unit, mask, lanes, (int)(i * lanes), 1) : NULL;
        parts[i] = build_slice(
            w->unit,
            load_contiguous(w->unit, &transfer, row_at(w, group, start, (int64_t)i * lanes - back)),
            lanes, (int)back, 1);
    }
    return build_concatenation(w->unit, parts, group->factor);
}

/* Whether each field of a small record only goes on to fill as many bytes as the record has. */
static bool is_spread_out(const struct group *group) {
    int64_t bytes = group->bytes * group->factor;
    if (group->span != group->factor || (bytes != 2 && bytes != 4)) return false;
    for (unsigned place = 0; place < group->span; place++) {
        if (!group->members[place]) continue;
        for_each_user (user, group->members[place]) {
            bool extends = LLVMIsAZExtInst(user) || LLVMIsASExtInst(user);
            if (!(extends && bits_of(user) >= 8 * bytes) && !LLVMIsAUIToFPInst(user) &&
                !LLVMIsASIToFPInst(user))
                return false;
        }
    }
    return true;
}

/* Shifts leave each field where its extension wants it, with no permute. */
static void load_as_integers(struct unit *unit, struct group *group, struct transfer transfer,
                             LLVMValueRef start, unsigned row) {
    transfer.element = int_type(unit, 8 * group->bytes * group->factor);
    LLVMValueRef records = load_contiguous(unit, &transfer, start);
    for (unsigned place = 0; place < group->span; place++)
        group->loaded[row][place] =
            reinterpret(unit,
                        LLVMBuildLShr(unit->builder, records,
                                      const_int(LLVMTypeOf(records), 8 * group->bytes * place), ""),
                        int_type(unit, 8 * group->bytes));
}

static void load_fields(struct widener *w, struct group *group, struct transfer transfer,
                        LLVMValueRef start, unsigned row) {
    if (is_spread_out(group)) {
        load_as_integers(w->unit, group, transfer, start, row);
        return;
    }
    if (!transfer.mask && group->span == group->factor &&
        can_transpose(w->unit, &transfer, group->factor)) {
        load_transposed(w->unit, &transfer, start, group->loaded[row], group->factor);
        return;
    }
    if (!transfer.mask && group->span == group->factor &&
        can_interleave_in_rounds(w->unit, &transfer, group->factor)) {
        load_in_rounds(w->unit, &transfer, start, group->loaded[row], group->factor);
        return;
    }
    LLVMValueRef stretch = load_stretch(w, group, transfer, start);
    for (unsigned place = 0; place < group->span; place++)
        if (group->members[place])
            group->loaded[row][place] =
                build_slice(w->unit, stretch, w->gang.lanes, (int)place, (int)group->factor);
}

static void store_stretch(struct widener *w, const struct group *group, struct transfer transfer,
                          LLVMValueRef start, unsigned row) {
    struct unit *unit = w->unit;
    unsigned lanes = w->gang.lanes, count = lanes * group->factor;
    LLVMTypeRef type = LLVMVectorType(transfer.element, lanes);
    LLVMValueRef fields[LARGEST_FACTOR];
    for (unsigned i = 0; i < group->factor; i++)
        fields[i] =
            group->members[i]
                ? LLVMBuildBitCast(
                      unit->builder,
                      in_other_order(w, group, vector_of(w, operand(group->members[i], 0), row)),
                      type, "")
                : LLVMGetPoison(type);
    if (!transfer.mask && group->count == group->factor &&
        can_transpose(unit, &transfer, group->factor)) {
        store_transposed(unit, &transfer, start, fields, group->factor);
        return;
    }
    if (!transfer.mask && group->count == group->factor &&
        can_interleave_in_rounds(unit, &transfer, group->factor)) {
        store_in_rounds(unit, &transfer, start, fields, group->factor);
        return;
    }
    int *indices = new_array(w->arena, int, count);
    for (unsigned i = 0; i < count; i++)
        indices[i] = (int)(i % group->factor * lanes + i / group->factor);
    LLVMValueRef stretch =
        build_permute(unit, build_concatenation(unit, fields, group->factor), NULL, indices, count);
    LLVMValueRef mask = transfer.mask || group->count < group->factor
                            ? stretch_mask(w, group, full_mask(w, transfer.mask))
                            : NULL;
    if (!mask) {
        transfer.lanes = count;
        store_contiguous(unit, &transfer, start, stretch);
    }
    for (unsigned i = 0; mask && i < group->factor; i++) {
        transfer.mask = build_slice(unit, mask, lanes, (int)(i * lanes), 1);
        store_contiguous(unit, &transfer, row_at(w, group, start, (int64_t)i * lanes),
                         build_slice(unit, stretch, lanes, (int)(i * lanes), 1));
    }
}

void widen_grouped_access(struct widener *w, LLVMValueRef access) {
    struct group *group = map_get(&w->groups, access);
    struct shape shape = shape_of(w->shapes, address_of(access));
    shape.differs_by_row |= group->is_store && w->shapes->context.has_rows;
    struct wide wide = define(w, access);
    for (unsigned row = 0; row < row_count(w, shape); row++) {
        struct transfer transfer = transfer_for(w, access, mask_for(w, shape, row));
        transfer.source = NULL;
        transfer.mask = in_other_order(w, group, transfer.mask);
        if (group->is_store) {
            if (access == group->last)
                store_stretch(w, group, transfer, start_of(w, group, access, row), row);
            continue;
        }
        if (access == group->first)
            load_fields(w, group, transfer, start_of(w, group, access, row), row);
        LLVMValueRef field = in_other_order(w, group, group->loaded[row][place_of(group, access)]);
        wide.rows[row].vector =
            LLVMBuildBitCast(w->unit->builder, field, shaped_like(field, LLVMTypeOf(access)), "");
    }
}
