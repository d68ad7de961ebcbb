/* Memory for locals, and the accesses to those whose lanes are interleaved. */
#include "widen/memory.h"
#include "widen/plan.h"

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

/* A variable-length array keeps its memory from one time to the next. These are variables: the
 * memory, one lane's share of it, and the memory again if it is on the heap. */
struct reservation {
    LLVMValueRef memory, bytes, on_heap;
};

static bool is_dynamic(const struct local *local) {
    return LLVMIsAAllocaInst(local->root) && !local->bytes;
}

LLVMValueRef open_dynamic_locals(struct widener *w) {
    struct unit *unit = w->unit;
    LLVMValueRef stack = NULL, null = LLVMConstNull(pointer_type(unit));
    for_each (local, w->shapes->locals) {
        if (!is_dynamic(*local)) continue;
        if (!stack)
            stack = build_intrinsic(unit, "llvm.stacksave", TYPES(pointer_type(unit)), NULL, 0);
        struct reservation *kept = new_array(w->arena, struct reservation, 1);
        *kept =
            (struct reservation){new_variable(unit, stack), new_variable(unit, const_i64(unit, 0)),
                                 new_variable(unit, null)};
        map_set(&w->storage, *local, kept);
    }
    return stack;
}

static void release(struct unit *unit, const struct reservation *kept) {
    LLVMValueRef memory = read_variable(unit, kept->on_heap);
    struct conditional is_on_heap =
        begin_if(unit, LLVMBuildIsNotNull(unit->builder, memory, ""), UNLIKELY);
    build_named_call(unit, "free", void_type(unit), VALUES(memory));
    end_if(unit, is_on_heap);
}

void close_dynamic_locals(struct widener *w, LLVMValueRef stack) {
    for_each (local, w->shapes->locals)
        if (is_dynamic(*local)) release(w->unit, map_get(&w->storage, *local));
    if (stack) build_simple_intrinsic(w->unit, "llvm.stackrestore", VALUES(stack));
}

/* An array that fits the stack once may not fit it once for each lane. */
static void reserve(struct unit *unit, const struct reservation *kept, LLVMValueRef bytes,
                    unsigned alignment, bool may_use_heap) {
    LLVMValueRef is_large =
        LLVMBuildICmp(unit->builder, LLVMIntUGT, bytes, const_i64(unit, LARGEST_FRAME_BYTES), "");
    struct conditional uses_heap =
        begin_if(unit, may_use_heap ? is_large : const_bool(unit, false), UNLIKELY);
    release(unit, kept);
    LLVMValueRef memory = build_named_call(unit, "aligned_alloc", pointer_type(unit),
                                           VALUES(const_i64(unit, alignment), bytes));
    struct conditional has_failed =
        begin_if(unit, LLVMBuildIsNull(unit->builder, memory, ""), UNLIKELY);
    build_intrinsic(unit, "llvm.trap", NULL, 0, NULL, 0);
    end_if(unit, has_failed);
    write_variable(unit, kept->on_heap, memory);
    write_variable(unit, kept->memory, memory);
    begin_else(unit, &uses_heap);
    memory = LLVMBuildArrayAlloca(unit->builder, int_type(unit, 8), bytes, "");
    LLVMSetAlignment(memory, alignment);
    write_variable(unit, kept->memory, memory);
    end_if(unit, uses_heap);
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
    reserve(unit, kept, LLVMBuildMul(builder, bytes, const_i64(unit, copies), ""), alignment,
            copies > 1 && is_variable_length_array(inst));
    write_variable(unit, kept->bytes, bytes);
    end_if(unit, grows);

    LLVMValueRef memory = read_variable(unit, kept->memory);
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
