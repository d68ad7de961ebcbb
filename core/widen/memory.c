/* Pick the way to do each load and store from its address's shape. */
#include "widen/memory.h"
#include "widen/records.h"

struct transfer transfer_for(const struct widener *w, LLVMValueRef access, LLVMValueRef mask) {
    LLVMTypeRef element = accessed_type(access);
    return (struct transfer){
        access,
        element,
        w->gang.lanes,
        MIN(LLVMGetAlignment(access), LLVMABIAlignmentOfType(w->unit->layout, element)),
        mask,
        w->mask.is_entry,
        false,
        w->gang.rows == 1 && !w->mask.may_be_empty ? w->mask.rows[0] : NULL};
}

/* 1 or -1 if the elements lie side by side, forwards or backwards; else 0. */
static int direction_of(const struct widener *w, LLVMValueRef access) {
    struct shape shape = shape_of(w->shapes, address_of(access));
    int64_t bytes = (int64_t)accessed_bytes(w->unit, access);
    if (!is_packable(w->unit, accessed_type(access))) return 0;
    return shape.stride == bytes ? 1 : shape.stride == -bytes ? -1 : 0;
}

/* A fixed place in a local, of which the lanes that are off have a copy too. */
static const struct local *own_place(const struct widener *w, LLVMValueRef access) {
    const struct local *local = local_at(w->shapes, address_of(access));
    for (LLVMValueRef pointer = address_of(access); local && pointer != local->root;
         pointer = operand(pointer, 0))
        if (!LLVMIsAGetElementPtrInst(pointer) ||
            offsets_of(w->unit, w->arena, pointer).indices.count)
            return NULL;
    return local;
}

bool is_cheap_when_off(const struct widener *w, LLVMValueRef access) {
    const struct local *local = own_place(w, access);
    if (!has_vector_form(accessed_type(access))) return false;
    if (local) {
        int number = parameter_number(local->root);
        return local->is_per_lane ||
               (number >= 0 && w->shapes->context.parameters[number].role == PARAMETER_RUNNING_SUM);
    }
    if (local_at(w->shapes, address_of(access))) return false;
    if (LLVMIsAStoreInst(access) && is_compressing(w->shapes, access)) return true;
    return shape_of(w->shapes, address_of(access)).kind == SHAPE_LINEAR &&
           direction_of(w, access) && has_masked_transfer(w->unit, accessed_type(access)) &&
           (LLVMIsALoadInst(access) || w->unit->isa->has_mask_registers);
}

LLVMValueRef build_reversed(struct unit *unit, LLVMValueRef vector) {
    return vector ? build_slice(unit, vector, lanes_of(vector), (int)lanes_of(vector) - 1, -1)
                  : NULL;
}

/* These two return what a load gives; `value` is what a store stores. */
static LLVMValueRef access_in_sequence(struct widener *w, struct transfer transfer,
                                       LLVMValueRef address, LLVMValueRef value) {
    struct unit *unit = w->unit;
    bool is_backwards = direction_of(w, transfer.source) < 0;
    if (is_backwards) {
        address = build_offset(
            unit, address,
            const_i64(unit, -(int64_t)size_of(unit, transfer.element) * (transfer.lanes - 1)));
        transfer.mask = build_reversed(unit, transfer.mask);
        value = build_reversed(unit, value);
    }
    const struct local *local = own_place(w, transfer.source);
    bool is_own = local && local->is_per_lane;
    if (value) {
        (is_own ? store_blended : store_contiguous)(unit, &transfer, address, value);
        return NULL;
    }
    if (is_own) transfer.mask = NULL;
    LLVMValueRef result = load_contiguous(unit, &transfer, address);
    return is_backwards ? build_reversed(unit, result) : result;
}

static LLVMValueRef access_scattered(struct widener *w, struct transfer transfer,
                                     struct scattered places, LLVMValueRef value) {
    if (value) {
        scatter(w->unit, &transfer, places, value);
        return NULL;
    }
    const struct local *local = own_place(w, transfer.source);
    if (local && local->is_per_lane && (local->bytes || LLVMIsAArgument(local->root)))
        transfer.mask = NULL;
    LLVMValueRef found = look_up_in_registers(w, transfer.source, places);
    return found ? found : gather(w->unit, &transfer, places);
}

/* Whether the indices step as the shape says they mostly do, and lane 0's address if so. */
static LLVMValueRef test_sequence(struct widener *w, const struct transfer *transfer,
                                  struct scattered places, int64_t stride, LLVMValueRef *address) {
    struct unit *unit = w->unit;
    LLVMValueRef indices = LLVMBuildFreeze(unit->builder, places.index, ""),
                 first = build_get_lane(unit, indices, 0);
    LLVMTypeRef type = LLVMTypeOf(first);
    *address = address_at(unit, places, first);
    if (places.base && (!places.scale || stride % places.scale)) return const_bool(unit, false);
    int64_t step = places.base ? stride / places.scale : stride;
    LLVMValueRef strays =
        LLVMBuildICmp(unit->builder, LLVMIntNE, indices,
                      build_linear_vector(unit, first, type, step, transfer->lanes), "");
    LLVMValueRef agrees = LLVMBuildNot(
        unit->builder, build_any(unit, build_narrowed(unit, transfer->mask, strays)), "");
    if (!places.base) return agrees;
    /* The indices could also agree by wrapping round. */
    LLVMValueRef last =
        LLVMBuildAdd(unit->builder, first, const_int(type, step * (transfer->lanes - 1)), "");
    LLVMIntPredicate in_order = places.is_unsigned ? LLVMIntULE : LLVMIntSLE;
    return LLVMBuildAnd(unit->builder, agrees,
                        LLVMBuildICmp(unit->builder, in_order, step > 0 ? first : last,
                                      step > 0 ? last : first, ""),
                        "");
}

static LLVMValueRef access_mostly_in_sequence(struct widener *w, struct transfer transfer,
                                              unsigned row, LLVMValueRef value) {
    struct unit *unit = w->unit;
    LLVMValueRef pointer = address_of(transfer.source);
    struct row known = row_of(w, pointer, row);
    struct scattered places = read_scattered(w, pointer, row);
    if (!known.is_linear)
        known.is_linear =
            test_sequence(w, &transfer, places, shape_of(w->shapes, pointer).stride, &known.scalar);
    LLVMValueRef result =
        value ? NULL : build_local(unit, LLVMVectorType(transfer.element, transfer.lanes), "row");
    struct conditional is_linear =
        begin_if(unit, LLVMBuildFreeze(unit->builder, known.is_linear, ""), LIKELY);
    LLVMValueRef loaded = access_in_sequence(w, transfer, known.scalar, value);
    if (result) write_variable(unit, result, loaded);
    begin_else(unit, &is_linear);
    transfer.is_rare = true;
    loaded = access_scattered(w, transfer, places, value);
    if (result) write_variable(unit, result, loaded);
    end_if(unit, is_linear);
    return result ? read_variable(unit, result) : NULL;
}

static LLVMValueRef access_row(struct widener *w, LLVMValueRef access, unsigned row,
                               LLVMValueRef mask) {
    struct transfer transfer = transfer_for(w, access, mask);
    LLVMValueRef pointer = address_of(access),
                 value = LLVMIsAStoreInst(access) ? vector_of(w, operand(access, 0), row) : NULL;
    if (direction_of(w, access)) {
        if (shape_of(w->shapes, pointer).kind == SHAPE_LINEAR)
            return access_in_sequence(w, transfer, scalar_of(w, pointer, row), value);
        return access_mostly_in_sequence(w, transfer, row, value);
    }
    struct scattered places = read_scattered(w, pointer, row);
    if (!value || !places.base || !is_compressing(w->shapes, access))
        return access_scattered(w, transfer, value ? in_even_steps(w, places, row) : places, value);
    store_compressed(w->unit, &transfer,
                     address_at(w->unit, places, build_get_lane(w->unit, places.index, 0)), value);
    return NULL;
}

static void load_for_row(struct widener *w, LLVMValueRef load, struct row *result, unsigned row) {
    struct unit *unit = w->unit;
    LLVMValueRef address = scalar_of(w, address_of(load), row);
    address = LLVMBuildSelect(unit->builder, build_any(unit, full_mask(w, w->mask.rows[row])),
                              address, build_local(unit, LLVMTypeOf(load), "dummy"), "");
    struct transfer transfer = transfer_for(w, load, NULL);
    result->scalar = LLVMBuildLoad2(unit->builder, LLVMTypeOf(load), address, "");
    describe_access(unit, &transfer, result->scalar);
}

/* Of the lanes that store to one place, the last one's value stays. */
static void store_last_lane(struct widener *w, LLVMValueRef store, unsigned row) {
    struct unit *unit = w->unit;
    LLVMValueRef mask = full_mask(w, w->mask.rows[row]), source = operand(store, 0), value;
    struct conditional has_lane = begin_if(unit, build_any(unit, mask), LIKELY);
    if (shape_of(w->shapes, source).kind <= SHAPE_UNIFORM)
        value = scalar_of(w, source, row);
    else
        value = LLVMBuildExtractElement(unit->builder, vector_of(w, source, row),
                                        build_last_lane(unit, mask), "");
    struct transfer transfer = transfer_for(w, store, NULL);
    describe_access(unit, &transfer,
                    LLVMBuildStore(unit->builder, value, scalar_of(w, address_of(store), row)));
    end_if(unit, has_lane);
}

static void access_one_place(struct widener *w, LLVMValueRef access) {
    struct shape shape = shape_of(w->shapes, access);
    if (LLVMIsALoadInst(access) && row_may_be_off(w, shape)) {
        struct wide wide = define(w, access);
        for (unsigned row = 0; row < w->gang.rows; row++)
            load_for_row(w, access, &wide.rows[row], row);
    } else if (LLVMIsALoadInst(access) || has_uniform_operands(w->shapes, access)) {
        widen_uniform(w, access);
    } else if (has_vector_form(accessed_type(access))) {
        for (unsigned row = 0; row < w->gang.rows; row++) store_last_lane(w, access, row);
    } else {
        widen_per_lane(w, access);
    }
}

void widen_access(struct widener *w, LLVMValueRef access) {
    const struct local *local = local_at(w->shapes, address_of(access));
    if (!is_plain_access(access)) {
        (acts_per_lane(w->shapes, access) ? widen_per_lane : widen_uniform)(w, access);
    } else if (map_get(&w->records, access)) {
        widen_record(w, map_get(&w->records, access));
    } else if (local && local->granule) {
        widen_interleaved_access(w, access, local);
    } else if (shape_of(w->shapes, address_of(access)).kind <= SHAPE_UNIFORM) {
        access_one_place(w, access);
    } else if (!has_vector_form(accessed_type(access))) {
        widen_per_lane(w, access);
    } else if (is_grouped(w, access)) {
        widen_grouped_access(w, access);
    } else if (LLVMIsALoadInst(access) && is_scattered(w->shapes, access)) {
        widen_gathers(w, access);
    } else if (!widen_neighbouring_stores(w, access)) {
        struct wide wide = define(w, access);
        for (unsigned row = 0; row < row_count(w, wide.shape); row++)
            wide.rows[row].vector = access_row(w, access, row, mask_for(w, wide.shape, row));
    }
}
