/* Memory for locals, and the accesses to those whose lanes are interleaved. */
#include "widen/memory.h"

/* Pointers into an interleaved local count from a made-up address, one for each local. They are
 * never used as they are, and their offsets fold to constants at once. */
enum { MADE_UP_ADDRESS_SHIFT = 32 };

static uint64_t row_alignment(const struct widener *w, LLVMValueRef inst) {
    return MAX(LLVMGetAlignment(inst), w->unit->isa->register_bytes);
}

static LLVMValueRef build_bytes(struct widener *w, LLVMValueRef inst, uint64_t bytes,
                                unsigned alignment) {
    LLVMValueRef memory =
        build_local(w->unit, LLVMArrayType2(int_type(w->unit, 8), bytes), name_of(inst));
    LLVMSetAlignment(memory, alignment);
    return memory;
}

static bool is_variable_length_array(LLVMValueRef inst) {
    while ((inst = LLVMGetPreviousInstruction(inst)))
        if (calls_intrinsic(inst, "llvm.stacksave")) return true;
    return false;
}

/* A variable-length array keeps its memory, and its size, from one time to the next. */
struct reservation {
    LLVMValueRef memory, bytes;
};

LLVMValueRef save_stack_if_needed(struct widener *w) {
    LLVMValueRef stack = NULL;
    for_each (local, w->shapes->locals) {
        LLVMValueRef inst = (*local)->root;
        if (!LLVMIsAAllocaInst(inst) || is_fixed_alloca(inst)) continue;
        if (!stack)
            stack =
                build_intrinsic(w->unit, "llvm.stacksave", TYPES(pointer_type(w->unit)), NULL, 0);
        struct reservation *kept = new_array(w->arena, struct reservation, 1);
        *kept = (struct reservation){new_variable(w->unit, stack),
                                     new_variable(w->unit, const_i64(w->unit, 0))};
        map_set(&w->storage, *local, kept);
    }
    return stack;
}

/* Lanes that leave an array's scope cannot give its memory back while others are still inside, so
 * nothing is given back before the function ends. Growing by half bounds the waste. */
static void widen_dynamic_alloca(struct widener *w, LLVMValueRef inst, const struct local *local) {
    struct unit *unit = w->unit;
    LLVMBuilderRef builder = unit->builder;
    const struct reservation *kept = map_get(&w->storage, local);
    int64_t alignment = LLVMGetAlignment(inst),
            copies = local->is_per_lane ? w->gang.lanes * w->gang.rows : 1;
    LLVMValueRef count = is_uniform(shape_of(w->shapes, operand(inst, 0)))
                             ? scalar_of(w, operand(inst, 0), 0)
                             : build_reduction(w, operand(inst, 0), COMBINE_UNSIGNED_MAX);
    LLVMValueRef bytes = LLVMBuildMul(
        builder, LLVMBuildZExtOrBitCast(builder, count, int_type(unit, 64), ""),
        const_i64(unit, (int64_t)LLVMABISizeOfType(unit->layout, LLVMGetAllocatedType(inst))), "");
    LLVMValueRef had =
        is_variable_length_array(inst) ? read_variable(unit, kept->bytes) : const_i64(unit, 0);
    struct conditional grows =
        begin_if(unit, LLVMBuildICmp(builder, LLVMIntUGT, bytes, had, ""), EITHER_WAY);
    bytes = build_combine(
        unit, COMBINE_UNSIGNED_MAX, bytes,
        LLVMBuildAdd(builder, had, LLVMBuildLShr(builder, had, const_i64(unit, 1), ""), ""));
    bytes = LLVMBuildAnd(builder, LLVMBuildAdd(builder, bytes, const_i64(unit, alignment - 1), ""),
                         const_i64(unit, -alignment), "");
    LLVMValueRef memory = LLVMBuildArrayAlloca(
        builder, int_type(unit, 8), LLVMBuildMul(builder, bytes, const_i64(unit, copies), ""),
        name_of(inst));
    LLVMSetAlignment(memory, alignment);
    write_variable(unit, kept->memory, memory);
    write_variable(unit, kept->bytes, bytes);
    end_if(unit, grows);

    memory = read_variable(unit, kept->memory);
    LLVMValueRef stride = build_splat(unit, read_variable(unit, kept->bytes), w->gang.lanes);
    struct wide wide = define(w, inst);
    for (unsigned row = 0; row < row_count(w, wide.shape); row++) {
        LLVMValueRef numbers =
            const_sequence(int_type(unit, 64), w->gang.lanes, (int64_t)row * w->gang.lanes, 1);
        if (local->is_per_lane)
            wide.rows[row].vector =
                build_offset(unit, memory, LLVMBuildMul(builder, numbers, stride, ""));
        else
            wide.rows[row].scalar = memory;
    }
}

void widen_alloca(struct widener *w, LLVMValueRef inst) {
    const struct local *local = local_at(w->shapes, inst);
    if (!local->bytes) {
        widen_dynamic_alloca(w, inst, local);
        return;
    }
    struct wide wide = define(w, inst);
    uint64_t row_bytes = local->bytes * w->gang.lanes;
    if (local->granule) {
        LLVMValueRef *rows = new_array(w->arena, LLVMValueRef, w->gang.rows);
        for (unsigned row = 0; row < w->gang.rows; row++)
            rows[row] = build_bytes(w, inst, row_bytes, row_alignment(w, inst));
        map_set(&w->storage, local, rows);
        wide.rows->scalar = LLVMConstIntToPtr(
            const_i64(w->unit, (int64_t)w->storage.count << MADE_UP_ADDRESS_SHIFT),
            LLVMTypeOf(inst));
        return;
    }
    for (unsigned row = 0; row < row_count(w, wide.shape); row++)
        wide.rows[row].scalar = build_bytes(w, inst, local->is_per_lane ? row_bytes : local->bytes,
                                            LLVMGetAlignment(inst));
}

static LLVMValueRef offset_in(struct widener *w, const struct local *local, LLVMValueRef pointer) {
    LLVMTypeRef type = shaped_like(pointer, int_type(w->unit, 64));
    LLVMValueRef start = LLVMBuildPtrToInt(w->unit->builder, scalar_of(w, local->root, 0),
                                           int_type(w->unit, 64), "");
    if (kind_of(pointer) == LLVMVectorTypeKind) start = build_splat(w->unit, start, w->gang.lanes);
    return LLVMBuildSub(w->unit->builder, LLVMBuildPtrToInt(w->unit->builder, pointer, type, ""),
                        start, "");
}

/* Where the access's first granule lies. The index is null if the lanes' lie side by side. */
static struct scattered locate(struct widener *w, LLVMValueRef pointer, const struct local *local,
                               unsigned row) {
    struct unit *unit = w->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef memory = ((const LLVMValueRef *)map_get(&w->storage, local))[row],
                 lanes = const_i64(unit, w->gang.lanes);
    struct shape shape = shape_of(w->shapes, pointer);
    if (shape.kind <= SHAPE_UNIFORM) {
        LLVMValueRef offset = offset_in(w, local, scalar_of(w, pointer, row));
        if (row_may_be_off(w, shape))
            offset = LLVMBuildSelect(builder, build_any(unit, full_mask(w, w->mask.rows[row])),
                                     offset, const_i64(unit, 0), "");
        return (struct scattered){
            .base = build_offset(unit, memory, LLVMBuildMul(builder, offset, lanes, ""))};
    }
    struct scattered places = read_scattered(w, pointer, row);
    LLVMTypeRef type = LLVMVectorType(int_type(unit, 32), w->gang.lanes);
    if (!places.base)
        places = (struct scattered){.base = scalar_of(w, local->root, 0),
                                    .index = offset_in(w, local, places.index),
                                    .scale = 1};
    LLVMValueRef start = build_splat(
        unit, LLVMBuildTrunc(builder, offset_in(w, local, places.base), int_type(unit, 32), ""),
        w->gang.lanes);
    LLVMValueRef offsets =
        LLVMBuildAdd(builder,
                     LLVMBuildMul(builder, LLVMBuildIntCast2(builder, places.index, type, true, ""),
                                  const_int(type, places.scale), ""),
                     start, "");
    /* A lane that is off uses its own first granule, which it can always read. */
    offsets = build_masked(unit, w->mask.rows[row], offsets, LLVMConstNull(type));
    offsets = LLVMBuildMul(builder, offsets, const_int(type, w->gang.lanes), "");
    return (struct scattered){
        .base = memory,
        .index =
            LLVMBuildAdd(builder, offsets,
                         const_sequence(int_type(unit, 32), w->gang.lanes, 0, local->granule), ""),
        .scale = 1};
}

static LLVMValueRef reinterpret(struct unit *unit, LLVMValueRef value, LLVMTypeRef element) {
    LLVMTypeRef from = element_type(LLVMTypeOf(value)), to = shaped_like(value, element);
    if (from == element) return value;
    if (from == pointer_type(unit)) return LLVMBuildPtrToInt(unit->builder, value, to, "");
    if (element == pointer_type(unit)) return LLVMBuildIntToPtr(unit->builder, value, to, "");
    if (is_floating(from) || is_floating(element))
        return LLVMBuildBitCast(unit->builder, value, to, "");
    return LLVMBuildIntCast2(unit->builder, value, to, false, "");
}

static LLVMValueRef access_granules(struct widener *w, LLVMValueRef access,
                                    const struct local *local, unsigned row) {
    struct unit *unit = w->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef type = accessed_type(access), bits = int_type(unit, 8 * size_of(unit, type));
    unsigned count = size_of(unit, type) / local->granule;
    bool is_whole = count == 1 && is_packable(unit, type);
    struct scattered places = locate(w, address_of(access), local, row);
    struct transfer transfer = {.element = is_whole ? type : int_type(unit, 8 * local->granule),
                                .lanes = w->gang.lanes,
                                .alignment = local->granule};
    LLVMValueRef value = LLVMIsAStoreInst(access)
                             ? reinterpret(unit, vector_of(w, operand(access, 0), row),
                                           is_whole ? type : bits)
                             : NULL,
                 loaded = NULL;
    /* What the lanes that were never on hold does not matter. */
    if (value && !w->mask.is_entry) transfer.mask = w->mask.rows[row];

    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef shift =
            const_int(LLVMVectorType(bits, w->gang.lanes), 8L * local->granule * i);
        if (value) {
            LLVMValueRef piece = i ? LLVMBuildLShr(builder, value, shift, "") : value;
            if (places.index)
                scatter(unit, &transfer, places, reinterpret(unit, piece, transfer.element));
            else
                store_blended(unit, &transfer, places.base,
                              reinterpret(unit, piece, transfer.element));
        } else {
            LLVMValueRef piece = places.index ? gather(unit, &transfer, places)
                                              : load_contiguous(unit, &transfer, places.base);
            if (!is_whole) piece = reinterpret(unit, piece, bits);
            loaded = i ? LLVMBuildOr(builder, loaded, LLVMBuildShl(builder, piece, shift, ""), "")
                       : piece;
        }
        places.base = build_offset(unit, places.base,
                                   const_i64(unit, (int64_t)local->granule * w->gang.lanes));
    }
    return value ? NULL : reinterpret(unit, loaded, type);
}

void widen_interleaved_access(struct widener *w, LLVMValueRef access, const struct local *local) {
    struct wide wide = define(w, access);
    for (unsigned row = 0; row < w->gang.rows; row++) {
        LLVMValueRef loaded = access_granules(w, access, local, row);
        if (loaded) wide.rows[row].vector = loaded;
    }
}
