/* Gathers and scatters. An address is taken apart into a scalar base and one vector of narrow
 * indices where it can be, so that neighbouring accesses share that vector. */
#include "target/permute.h"
#include "widen/memory.h"

enum { MOST_UNROLLED_LANES = 16 };

/* What is peeled off an address: a pointer and integers that are the same along a row. */
struct peeler {
    const struct shapes *shapes;
    LLVMValueRef base;
    polynomial offset;
};

static bool is_row_uniform(const struct shapes *shapes, LLVMValueRef value) {
    return shape_of(shapes, value).kind <= SHAPE_UNIFORM;
}

static void add_uniform(struct peeler *peeler, LLVMValueRef value, int64_t scale,
                        bool is_unsigned) {
    push(peeler->shapes->arena, peeler->offset, {scale, 1, {{value, is_unsigned}}});
}

/* Moves one operation of the index into the base or the scale. */
static bool peel(struct peeler *peeler, struct scattered *places) {
    LLVMValueRef index = places->index_source;
    LLVMOpcode opcode = opcode_of(index);
    if (opcode == LLVMZExt ||
        (opcode == LLVMSExt && (!places->is_unsigned || bits_of(index) == 64))) {
        places->is_unsigned = opcode == LLVMZExt;
        places->index_source = operand(index, 0);
        return true;
    }
    if (opcode != LLVMAdd && opcode != LLVMSub && opcode != LLVMMul && opcode != LLVMShl)
        return false;
    if (bits_of(index) < 64 && !(places->is_unsigned ? LLVMGetNUW(index) : LLVMGetNSW(index)))
        return false;
    bool is_left_uniform = opcode == LLVMAdd && is_row_uniform(peeler->shapes, operand(index, 0));
    LLVMValueRef other = operand(index, !is_left_uniform);
    int64_t constant;
    if (opcode == LLVMAdd || opcode == LLVMSub) {
        if (!is_row_uniform(peeler->shapes, other)) return false;
        add_uniform(peeler, other,
                    opcode == LLVMAdd ? places->scale : (int64_t)(0 - (uint64_t)places->scale),
                    places->is_unsigned);
    } else {
        if (!is_const_int(other, &constant) || constant < 0 || bits_of(index) < 64) return false;
        places->scale =
            (int64_t)((uint64_t)places->scale *
                      (opcode == LLVMMul ? (uint64_t)constant : 1ull << (constant & 63)));
    }
    places->index_source = operand(index, is_left_uniform);
    return true;
}

static struct scattered take_apart(struct peeler *peeler, LLVMValueRef pointer) {
    const struct shapes *shapes = peeler->shapes;
    struct scattered places = {0};
    unsigned varying_indices = 0;
    for (; !is_row_uniform(shapes, pointer) && LLVMIsAGetElementPtrInst(pointer);
         pointer = operand(pointer, 0)) {
        struct offsets offsets = offsets_of(shapes->unit, shapes->arena, pointer);
        add_uniform(peeler, const_i64(shapes->unit, offsets.constant), 1, false);
        for_each (scaled, offsets.indices) {
            if (is_row_uniform(shapes, scaled->index))
                add_uniform(peeler, scaled->index, scaled->scale, false);
            else if (!varying_indices++)
                places = (struct scattered){.index_source = scaled->index, .scale = scaled->scale};
        }
    }
    if (!is_row_uniform(shapes, pointer) || varying_indices != 1) return (struct scattered){0};
    while (bits_of(places.index_source) <= 64 && peel(peeler, &places)) continue;
    peeler->base = pointer;
    return places;
}

struct scattered split_address(const struct shapes *shapes, LLVMValueRef pointer) {
    return take_apart(&(struct peeler){.shapes = shapes}, pointer);
}

struct scattered read_scattered(struct widener *w, LLVMValueRef pointer, unsigned row) {
    struct unit *unit = w->unit;
    struct shape shape = shape_of(w->shapes, pointer);
    if (shape.kind == SHAPE_LINEAR)
        return (struct scattered){.base = scalar_of(w, pointer, row),
                                  .index = const_sequence(int_type(unit, 32), w->gang.lanes, 0, 1),
                                  .scale = shape.stride};
    struct peeler peeler = {.shapes = w->shapes};
    struct scattered places = take_apart(&peeler, pointer);
    if (!places.index_source) return (struct scattered){.index = vector_of(w, pointer, row)};
    LLVMValueRef offset = const_i64(unit, 0);
    for_each (term, peeler.offset) {
        LLVMValueRef value =
            LLVMBuildIntCast2(unit->builder, scalar_of(w, term->factors->value, row),
                              int_type(unit, 64), !term->factors->is_unsigned, "");
        offset =
            LLVMBuildAdd(unit->builder, offset,
                         LLVMBuildMul(unit->builder, value, const_i64(unit, term->scale), ""), "");
    }
    places.base = build_offset(unit, scalar_of(w, peeler.base, row), offset);
    places.index = vector_of(w, places.index_source, row);
    if (bits_of(places.index) < 32) {
        places.index = LLVMBuildIntCast2(unit->builder, places.index,
                                         shaped_like(places.index, int_type(unit, 32)),
                                         !places.is_unsigned, "");
        places.is_unsigned = false;
    }
    return places;
}

struct scattered in_even_steps(struct widener *w, struct scattered places, unsigned row) {
    struct unit *unit = w->unit;
    LLVMValueRef product = places.index_source;
    if (!product || opcode_of(product) != LLVMMul || bits_of(product) > 64) return places;
    bool is_left = is_row_uniform(w->shapes, operand(product, 1)),
         is_narrow = bits_of(product) < 64;
    LLVMValueRef linear = operand(product, !is_left), factor = operand(product, is_left);
    struct shape shape = shape_of(w->shapes, linear);
    if (shape.kind != SHAPE_LINEAR || !is_row_uniform(w->shapes, factor) ||
        (is_narrow &&
         (places.is_unsigned || !LLVMGetNSW(product) || !(shape.exact & EXACT_SIGNED))))
        return places;
    LLVMValueRef bytes = LLVMBuildMul(
        unit->builder,
        LLVMBuildSExtOrBitCast(unit->builder, scalar_of(w, factor, row), int_type(unit, 64), ""),
        const_i64(unit, places.scale), "");
    return (struct scattered){
        .base = build_offset(unit, places.base,
                             LLVMBuildMul(unit->builder, row_of(w, linear, row).scalar, bytes, "")),
        .index = const_sequence(int_type(unit, 32), w->gang.lanes, 0, 1),
        .step = LLVMBuildMul(unit->builder, bytes, const_i64(unit, shape.stride), "")};
}

LLVMValueRef address_at(struct unit *unit, struct scattered places, LLVMValueRef index) {
    if (!places.base) return index;
    index = LLVMBuildIntCast2(unit->builder, index, shaped_like(index, int_type(unit, 64)),
                              !places.is_unsigned, "");
    if (places.step) {
        LLVMValueRef step = kind_of(index) == LLVMVectorTypeKind
                                ? build_splat(unit, places.step, lanes_of(index))
                                : places.step;
        return build_offset(unit, places.base, LLVMBuildMul(unit->builder, index, step, ""));
    }
    if (places.scale <= 0)
        return build_offset(
            unit, places.base,
            LLVMBuildMul(unit->builder, index, const_int(LLVMTypeOf(index), places.scale), ""));
    return LLVMBuildGEP2(unit->builder, LLVMArrayType2(int_type(unit, 8), (uint64_t)places.scale),
                         places.base, &index, 1, "");
}

/* Memory that lanes which are off can use in place of their own. */
static LLVMValueRef build_dummy(struct unit *unit) {
    return build_local(unit, int_type(unit, 8 * CHUNK_BYTES), "dummy");
}

/* Gives zeros for an empty mask. A permute's pattern serves every gather under the same mask. */
static LLVMValueRef repeat_first_active(struct unit *unit, LLVMValueRef mask, LLVMValueRef index,
                                        LLVMValueRef has_lane) {
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef first = build_first_lane(unit, mask);
    LLVMTypeRef type = element_type(LLVMTypeOf(index));
    unsigned lanes = lanes_of(index);
    if (has_lane == const_bool(unit, true) && lanes == word_permute_size(unit) &&
        type == LLVMTypeOf(first))
        return build_word_permute(unit, LLVMBuildFreeze(builder, index, ""),
                                  build_blend(unit, mask, const_sequence(type, lanes, 0, 1),
                                              build_splat(unit, first, lanes)));
    LLVMValueRef substitute =
        LLVMBuildSelect(builder, has_lane, LLVMBuildExtractElement(builder, index, first, ""),
                        LLVMConstNull(type), "");
    return build_blend(unit, mask, index, build_splat(unit, substitute, lanes));
}

/* Makes the lanes that are off repeat the first that is on, or else read a dummy. */
static struct scattered redirect_inactive(struct unit *unit, const struct transfer *transfer,
                                          struct scattered places) {
    LLVMValueRef mask = transfer->mask, dummy = build_dummy(unit);
    if (!places.base) {
        places.index =
            build_blend(unit, mask, places.index, build_splat(unit, dummy, transfer->lanes));
        return places;
    }
    LLVMValueRef has_lane =
        mask == transfer->occupied_mask ? const_bool(unit, true) : build_any(unit, mask);
    places.base = LLVMBuildSelect(unit->builder, has_lane, places.base, dummy, "");
    places.index = repeat_first_active(unit, mask, places.index, has_lane);
    return places;
}

LLVMValueRef load_element(struct unit *unit, const struct transfer *transfer,
                          LLVMValueRef address) {
    LLVMValueRef load = LLVMBuildLoad2(unit->builder, transfer->element, address, "");
    describe_access(unit, transfer, load);
    return load;
}

static LLVMValueRef gather_in_loop(struct unit *unit, const struct transfer *transfer,
                                   struct scattered places) {
    struct spill indices =
        build_spill(unit, places.index, element_type(LLVMTypeOf(places.index)), transfer->lanes);
    struct spill result = new_spill(unit, transfer->element, transfer->lanes);
    struct lane_loop loop = begin_lanes(unit, transfer->mask, transfer->lanes);
    write_spill(unit, &result, loop.lane,
                load_element(unit, transfer,
                             address_at(unit, places, read_spill(unit, &indices, loop.lane))));
    end_lanes(unit, loop);
    return read_spill(unit, &result, NULL);
}

static bool gathers_in_loop(const struct transfer *transfer) {
    return transfer->is_rare ||
           (transfer->mask && transfer->is_mostly_full && transfer->lanes > MOST_UNROLLED_LANES);
}

/* Scalar loads beat the gather instructions on AMD processors, and on Intel ones whose microcode
 * guards against Gather Data Sampling. */
struct lane_loader {
    const struct transfer *transfer;
    struct scattered places;
    /* A long row's indices are cheaper to load than to extract. Volatile keeps them in memory. */
    struct spill indices;
};

static struct lane_loader begin_loading(struct unit *unit, const struct transfer *transfer,
                                        struct scattered places) {
    if (transfer->mask) places = redirect_inactive(unit, transfer, places);
    struct spill indices = {0};
    if (transfer->lanes > MOST_UNROLLED_LANES && !LLVMIsConstant(places.index)) {
        indices = new_spill(unit, element_type(LLVMTypeOf(places.index)), transfer->lanes);
        LLVMSetVolatile(LLVMBuildStore(unit->builder, places.index, indices.memory), true);
    }
    return (struct lane_loader){transfer, places, indices};
}

static LLVMValueRef load_lane(struct unit *unit, const struct lane_loader *loader, unsigned lane) {
    LLVMValueRef index = loader->indices.memory
                             ? read_spill(unit, &loader->indices, const_i64(unit, lane))
                             : build_get_lane(unit, loader->places.index, lane);
    if (loader->indices.memory) LLVMSetVolatile(index, true);
    return load_element(unit, loader->transfer, address_at(unit, loader->places, index));
}

LLVMValueRef gather(struct unit *unit, const struct transfer *transfer, struct scattered places) {
    if (gathers_in_loop(transfer)) return gather_in_loop(unit, transfer, places);
    LLVMValueRef result = LLVMGetPoison(LLVMVectorType(transfer->element, transfer->lanes));
    struct lane_loader loader = begin_loading(unit, transfer, places);
    /* Each load stays beside its use, or all would wait in registers. */
    for (unsigned lane = 0; lane < transfer->lanes; lane++)
        result = build_set_lane(unit, result, load_lane(unit, &loader, lane), lane);
    return result;
}

bool can_move_chunks(const struct transfer *transfer) {
    return transfer->lanes >= 4 && !gathers_in_loop(transfer);
}

void gather_transposed(struct unit *unit, const struct transfer *transfer, struct scattered places,
                       LLVMValueRef *fields) {
    unsigned count = CHUNK_BYTES / size_of(unit, transfer->element);
    struct transfer chunks = *transfer;
    chunks.element = LLVMVectorType(transfer->element, count);
    LLVMValueRef loaded[MAX_LANES], parts[MAX_LANES];
    struct lane_loader loader = begin_loading(unit, &chunks, places);
    for (unsigned lane = 0; lane < transfer->lanes; lane++)
        loaded[lane] = load_lane(unit, &loader, lane);
    for (unsigned field = 0; field < count; field++) {
        for (unsigned lane = field; lane < transfer->lanes; lane += count)
            parts[lane / count] = loaded[lane];
        fields[field] =
            build_fence(unit, build_concatenation(unit, parts, transfer->lanes / count));
    }
    transpose_chunks(unit, fields);
}

static void store_element(struct unit *unit, const struct transfer *transfer, LLVMValueRef address,
                          LLVMValueRef value) {
    describe_access(unit, transfer, LLVMBuildStore(unit->builder, value, address));
}

/* A lane that is off stores to `dummy`. */
static void store_lane(struct unit *unit, const struct transfer *transfer, struct scattered places,
                       LLVMValueRef dummy, unsigned lane, LLVMValueRef value) {
    LLVMValueRef address = address_at(unit, places, build_get_lane(unit, places.index, lane));
    if (transfer->mask)
        address = LLVMBuildSelect(unit->builder, build_get_lane(unit, transfer->mask, lane),
                                  address, dummy, "");
    store_element(unit, transfer, address, value);
}

void scatter_transposed(struct unit *unit, const struct transfer *transfer, struct scattered places,
                        LLVMValueRef *fields) {
    unsigned count = CHUNK_BYTES / size_of(unit, transfer->element);
    LLVMValueRef dummy = transfer->mask ? build_dummy(unit) : NULL;
    transpose_chunks(unit, fields);
    for (unsigned lane = 0; lane < transfer->lanes; lane++)
        store_lane(unit, transfer, places, dummy, lane,
                   build_slice(unit, fields[lane % count], count, (int)(lane - lane % count), 1));
}

/* Every way stores in lane order, so the last lane's value stays. */
void scatter(struct unit *unit, const struct transfer *transfer, struct scattered places,
             LLVMValueRef value) {
    if (unit->isa->has_mask_registers && transfer->mask && size_of(unit, transfer->element) >= 4 &&
        is_packable(unit, transfer->element)) {
        LLVMValueRef pointers = address_at(unit, places, places.index);
        LLVMValueRef store = build_intrinsic(unit, "llvm.masked.scatter",
                                             TYPES(LLVMTypeOf(value), LLVMTypeOf(pointers)),
                                             VALUES(value, pointers, transfer->mask));
        set_argument_alignment(unit, store, 1, transfer->alignment);
        describe_access(unit, transfer, store);
    } else if (transfer->lanes <= MOST_UNROLLED_LANES && !transfer->is_rare &&
               !(transfer->mask && transfer->is_mostly_full)) {
        LLVMValueRef dummy = transfer->mask ? build_dummy(unit) : NULL;
        for (unsigned lane = 0; lane < transfer->lanes; lane++)
            store_lane(unit, transfer, places, dummy, lane, build_get_lane(unit, value, lane));
    } else {
        struct spill indices = build_spill(unit, places.index,
                                           element_type(LLVMTypeOf(places.index)), transfer->lanes);
        struct spill values = build_spill(unit, value, transfer->element, transfer->lanes);
        struct lane_loop loop = begin_lanes(unit, transfer->mask, transfer->lanes);
        store_element(unit, transfer,
                      address_at(unit, places, read_spill(unit, &indices, loop.lane)),
                      read_spill(unit, &values, loop.lane));
        end_lanes(unit, loop);
    }
}
