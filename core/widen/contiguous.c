/* Loads and stores of elements that lie side by side. */
#include "widen/memory.h"

enum { PAGE_BYTES = 4096 };

void describe_access(struct unit *unit, const struct transfer *transfer, LLVMValueRef access) {
    if (!LLVMIsACallInst(access)) LLVMSetAlignment(access, transfer->alignment);
    unsigned kind = metadata_kind(unit, "tbaa");
    if (transfer->source) LLVMSetMetadata(access, kind, LLVMGetMetadata(transfer->source, kind));
}

bool has_masked_transfer(const struct unit *unit, LLVMTypeRef element) {
    return unit->isa->has_masked_memory &&
           (size_of(unit, element) >= 4 || unit->isa->has_mask_registers) &&
           LLVMGetTypeKind(element) != LLVMHalfTypeKind;
}

static LLVMTypeRef row_type(const struct transfer *transfer) {
    return LLVMVectorType(transfer->element, transfer->lanes);
}

static LLVMValueRef load_whole(struct unit *unit, const struct transfer *transfer,
                               LLVMValueRef address) {
    LLVMValueRef load = LLVMBuildLoad2(unit->builder, row_type(transfer), address, "");
    describe_access(unit, transfer, load);
    return load;
}

static LLVMValueRef store_whole(struct unit *unit, const struct transfer *transfer,
                                LLVMValueRef address, LLVMValueRef value) {
    LLVMValueRef store = LLVMBuildStore(unit->builder, value, address);
    describe_access(unit, transfer, store);
    return store;
}

static void copy_active_lanes(struct unit *unit, const struct transfer *transfer, LLVMValueRef to,
                              LLVMValueRef from) {
    struct lane_loop loop = begin_lanes(unit, transfer->mask, transfer->lanes);
    LLVMValueRef element = LLVMBuildLoad2(
        unit->builder, transfer->element,
        LLVMBuildGEP2(unit->builder, transfer->element, from, &loop.lane, 1, ""), "");
    LLVMSetAlignment(element, transfer->alignment);
    LLVMSetAlignment(
        LLVMBuildStore(unit->builder, element,
                       LLVMBuildGEP2(unit->builder, transfer->element, to, &loop.lane, 1, "")),
        transfer->alignment);
    end_lanes(unit, loop);
}

struct conditional begin_within_page(struct unit *unit, LLVMValueRef mask, LLVMValueRef address,
                                     uint64_t bytes) {
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef within =
        LLVMBuildAnd(builder, LLVMBuildPtrToInt(builder, address, int_type(unit, 64), ""),
                     const_i64(unit, PAGE_BYTES - 1), "");
    LLVMValueRef fits = LLVMBuildICmp(builder, LLVMIntSLE, within,
                                      const_i64(unit, PAGE_BYTES - (int64_t)bytes), "");
    if (mask)
        fits = LLVMBuildSelect(builder, build_any(unit, mask), fits, const_bool(unit, false), "");
    return begin_if(unit, fits, LIKELY);
}

LLVMValueRef load_past_object(struct unit *unit, const struct transfer *transfer,
                              LLVMValueRef address) {
    LLVMValueRef whole = load_whole(unit, transfer, address);
    /* Neither LLVM nor a sanitizer may hold the bytes beyond the object against the program. */
    LLVMSetVolatile(whole, true);
    set_flag_metadata(unit, whole, metadata_kind(unit, "nosanitize"));
    return whole;
}

static LLVMValueRef load_within_page(struct unit *unit, const struct transfer *transfer,
                                     LLVMValueRef address) {
    LLVMValueRef result = build_local(unit, row_type(transfer), "row");
    struct conditional is_safe =
        begin_within_page(unit, transfer->mask, address, size_of(unit, row_type(transfer)));
    write_variable(unit, result, load_past_object(unit, transfer, address));
    begin_else(unit, &is_safe);
    LLVMValueRef buffer = build_local(unit, row_type(transfer), "lanes");
    copy_active_lanes(unit, transfer, buffer, address);
    write_variable(unit, result, read_variable(unit, buffer));
    end_if(unit, is_safe);
    return read_variable(unit, result);
}

LLVMValueRef load_contiguous(struct unit *unit, const struct transfer *transfer,
                             LLVMValueRef address) {
    if (!transfer->mask) return load_whole(unit, transfer, address);
    if (!has_masked_transfer(unit, transfer->element))
        return load_within_page(unit, transfer, address);
    LLVMTypeRef type = row_type(transfer);
    LLVMValueRef load = build_intrinsic(unit, "llvm.masked.load", TYPES(type, pointer_type(unit)),
                                        VALUES(address, transfer->mask, LLVMGetPoison(type)));
    set_argument_alignment(unit, load, 0, transfer->alignment);
    describe_access(unit, transfer, load);
    return load;
}

/* The last step of a row has its first lanes on. Their bytes are copied in words, of which the last
 * may overlap the one before. */
static void store_first_lanes(struct unit *unit, const struct transfer *transfer, LLVMValueRef to,
                              LLVMValueRef from) {
    enum { WORD = 4 };
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef bits = build_mask_bits(unit, transfer->mask);
    LLVMValueRef last =
        LLVMBuildSub(builder,
                     LLVMBuildMul(builder,
                                  LLVMBuildZExt(builder, build_lane_count(unit, transfer->mask),
                                                int_type(unit, 64), ""),
                                  const_i64(unit, (int64_t)size_of(unit, transfer->element)), ""),
                     const_i64(unit, WORD), "");
    LLVMValueRef is_prefix = LLVMBuildIsNull(
        builder,
        LLVMBuildAnd(builder, bits, LLVMBuildAdd(builder, bits, const_int(LLVMTypeOf(bits), 1), ""),
                     ""),
        "");
    struct conditional has_word =
        begin_if(unit,
                 LLVMBuildAnd(builder, is_prefix,
                              LLVMBuildICmp(builder, LLVMIntSGE, last, const_i64(unit, 0), ""), ""),
                 EITHER_WAY);
    struct counted_loop words = begin_count(unit, const_i64(unit, 0),
                                            LLVMBuildAdd(builder, last, const_i64(unit, WORD), ""));
    LLVMValueRef at = build_combine(unit, COMBINE_UNSIGNED_MIN, words.index, last);
    LLVMBuildMemCpy(builder, build_offset(unit, to, at), 1, build_offset(unit, from, at), 1,
                    const_i64(unit, WORD));
    end_count(unit, words, WORD);
    begin_else(unit, &has_word);
    copy_active_lanes(unit, transfer, to, from);
    end_if(unit, has_word);
}

void store_masked(struct unit *unit, const struct transfer *transfer, LLVMValueRef address,
                  LLVMValueRef value) {
    if (!has_masked_transfer(unit, transfer->element)) {
        bool is_narrow_tail = transfer->is_mostly_full && size_of(unit, transfer->element) < 4 &&
                              transfer->lanes >= 8 && transfer->lanes <= 64;
        (is_narrow_tail ? store_first_lanes : copy_active_lanes)(unit, transfer, address,
                                                                 new_variable(unit, value));
        return;
    }
    LLVMValueRef store =
        build_intrinsic(unit, "llvm.masked.store", TYPES(row_type(transfer), pointer_type(unit)),
                        VALUES(value, address, transfer->mask));
    set_argument_alignment(unit, store, 1, transfer->alignment);
    describe_access(unit, transfer, store);
}

/* A store that bypasses the caches needs an aligned address. */
static void store_streaming(struct unit *unit, const struct transfer *transfer,
                            LLVMValueRef address, LLVMValueRef value, LLVMValueRef hint) {
    uint64_t alignment = MIN(size_of(unit, row_type(transfer)), unit->isa->register_bytes);
    LLVMValueRef low_bits = LLVMBuildAnd(
        unit->builder, LLVMBuildPtrToInt(unit->builder, address, int_type(unit, 64), ""),
        const_i64(unit, (int64_t)alignment - 1), "");
    struct conditional is_aligned =
        begin_if(unit, LLVMBuildIsNull(unit->builder, low_bits, ""), EITHER_WAY);
    LLVMValueRef store = store_whole(unit, transfer, address, value);
    LLVMSetAlignment(store, alignment);
    LLVMSetMetadata(store, metadata_kind(unit, "nontemporal"), hint);
    begin_else(unit, &is_aligned);
    /* Volatile, so that LLVM does not merge the two stores. */
    LLVMSetVolatile(store_whole(unit, transfer, address, value), true);
    end_if(unit, is_aligned);
}

void store_contiguous(struct unit *unit, const struct transfer *transfer, LLVMValueRef address,
                      LLVMValueRef value) {
    LLVMValueRef hint = transfer->source
                            ? LLVMGetMetadata(transfer->source, metadata_kind(unit, "nontemporal"))
                            : NULL;
    if (!transfer->mask && hint && !(transfer->lanes & (transfer->lanes - 1))) {
        store_streaming(unit, transfer, address, value, hint);
    } else if (!transfer->mask) {
        store_whole(unit, transfer, address, value);
    } else if (unit->isa->has_mask_registers) {
        store_masked(unit, transfer, address, value);
    } else {
        struct conditional is_full = begin_if(unit, build_all(unit, transfer->mask), EITHER_WAY);
        store_whole(unit, transfer, address, value);
        begin_else(unit, &is_full);
        store_masked(unit, transfer, address, value);
        end_if(unit, is_full);
    }
}

void store_blended(struct unit *unit, const struct transfer *transfer, LLVMValueRef address,
                   LLVMValueRef value) {
    if (transfer->mask)
        value = build_blend(unit, transfer->mask, value, load_whole(unit, transfer, address));
    store_whole(unit, transfer, address, value);
}
