/* Stores of the active lanes side by side. */
#include "target/permute.h"
#include "widen/memory.h"

enum { UNITS = 8 };

/* The scan of a constant that the value adds to something uniform, times `scale`; or null. */
static LLVMValueRef counting_scan(const struct shapes *shapes, LLVMValueRef store, int64_t *bytes) {
    struct address_reader reader = {shapes->unit, shapes->arena, .is_lenient = false};
    struct address address = read_address(&reader, address_of(store));
    LLVMValueRef scan = NULL;
    int64_t step;
    if (!is_uniform(shape_of(shapes, address.base))) return NULL;
    for_each (term, address.terms)
        for (unsigned i = 0; i < term->count; i++) {
            LLVMValueRef value = term->factors[i].value;
            if (is_uniform(shape_of(shapes, value))) continue;
            if (scan || term->count != 1 || builtin_of(value) != BUILTIN_SCAN ||
                !LLVMIsNull(operand(value, 1)) || !is_const_int(operand(value, 0), &step) ||
                bits_of(value) < 32)
                return NULL;
            scan = value;
            *bytes = (int64_t)((uint64_t)step * (uint64_t)term->scale);
        }
    return scan;
}

bool is_compressing(const struct shapes *shapes, LLVMValueRef store) {
    int64_t bytes;
    if (shape_of(shapes, address_of(store)).kind != SHAPE_VARYING ||
        !is_packable(shapes->unit, accessed_type(store)))
        return false;
    LLVMValueRef scan = counting_scan(shapes, store, &bytes);
    return scan && block_of(scan) == block_of(store) &&
           bytes == (int64_t)accessed_bytes(shapes->unit, store);
}

/* Without a branch: a lane that is off stores to a dummy, and does not move on. */
static void store_one_by_one(struct unit *unit, const struct transfer *transfer,
                             LLVMValueRef address, LLVMValueRef value) {
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef dummy = build_local(unit, transfer->element, "dummy");
    for (unsigned lane = 0; lane < transfer->lanes; lane++) {
        LLVMValueRef is_on = build_get_lane(unit, transfer->mask, lane),
                     step = LLVMBuildZExt(builder, is_on, int_type(unit, 64), "");
        describe_access(unit, transfer,
                        LLVMBuildStore(builder, build_get_lane(unit, value, lane),
                                       LLVMBuildSelect(builder, is_on, address, dummy, "")));
        address = LLVMBuildGEP2(builder, transfer->element, address, &step, 1, "");
    }
}

/* For each mask of eight bits, the numbers of its set bits, one in each byte. */
static LLVMValueRef set_bit_table(struct unit *unit) {
    static const char name[] = "lockstep.set_bits";
    LLVMValueRef table = LLVMGetNamedGlobal(unit->module, name);
    if (table) return table;
    char bytes[1 << UNITS][UNITS] = {{0}};
    for (unsigned mask = 0; mask < 1 << UNITS; mask++)
        for (unsigned bit = 0, count = 0; bit < UNITS; bit++)
            if (mask >> bit & 1) bytes[mask][count++] = (char)bit;
    LLVMValueRef contents =
        LLVMConstStringInContext2(unit->context, (const char *)bytes, sizeof bytes, true);
    table = LLVMAddGlobal(unit->module, LLVMTypeOf(contents), name);
    LLVMSetInitializer(table, contents);
    LLVMSetGlobalConstant(table, true);
    LLVMSetLinkage(table, LLVMPrivateLinkage);
    LLVMSetAlignment(table, UNITS);
    return table;
}

static LLVMValueRef repeat_each(struct unit *unit, LLVMValueRef vector, unsigned times) {
    int indices[2 * UNITS];
    for (unsigned i = 0; i < times * lanes_of(vector); i++) indices[i] = (int)(i / times);
    return build_permute(unit, vector, NULL, indices, times * lanes_of(vector));
}

/* Moves the active elements to the front. They are taken as eight units of 1, 2 or 4 bytes. */
static LLVMValueRef compress_by_table(struct unit *unit, LLVMValueRef value, LLVMValueRef mask) {
    LLVMBuilderRef builder = unit->builder;
    unsigned bytes = size_of(unit, LLVMTypeOf(value));
    LLVMTypeRef row = LLVMVectorType(int_type(unit, 8), UNITS);
    LLVMValueRef bits = LLVMBuildZExt(
        builder, build_mask_bits(unit, repeat_each(unit, mask, UNITS / lanes_of(mask))),
        int_type(unit, 64), "");
    LLVMValueRef indices = LLVMBuildLoad2(
                     builder, row, LLVMBuildGEP2(builder, row, set_bit_table(unit), &bits, 1, ""),
                     ""),
                 packed;
    if (bytes == 4 * UNITS) {
        LLVMTypeRef words = LLVMVectorType(int_type(unit, 32), UNITS);
        packed = build_word_permute(unit, LLVMBuildBitCast(builder, value, words, ""),
                                    LLVMBuildZExt(builder, indices, words, ""));
    } else {
        /* Unit n of two bytes is bytes 2n and 2n + 1. */
        LLVMTypeRef pairs = LLVMVectorType(int_type(unit, 16), UNITS),
                    all = LLVMVectorType(int_type(unit, 8), 2 * UNITS);
        if (bytes == 2 * UNITS)
            indices = LLVMBuildBitCast(
                builder,
                LLVMBuildAdd(builder,
                             LLVMBuildMul(builder, LLVMBuildZExt(builder, indices, pairs, ""),
                                          const_int(pairs, 0x202), ""),
                             const_int(pairs, 0x100), ""),
                all, "");
        packed = build_slice(
            unit, LLVMBuildBitCast(builder, value, LLVMVectorType(int_type(unit, 8), bytes), ""),
            2 * UNITS, 0, 1);
        packed = build_slice(
            unit,
            build_byte_permute(
                unit, LLVMBuildFreeze(builder, packed, ""),
                LLVMBuildFreeze(builder, build_slice(unit, indices, 2 * UNITS, 0, 1), "")),
            bytes, 0, 1);
    }
    return LLVMBuildBitCast(builder, packed, LLVMTypeOf(value), "");
}

static LLVMValueRef count_of(struct unit *unit, LLVMValueRef mask) {
    return LLVMBuildZExt(unit->builder, build_lane_count(unit, mask), int_type(unit, 64), "");
}

static LLVMValueRef element_at(struct unit *unit, const struct transfer *transfer,
                               LLVMValueRef address, LLVMValueRef index) {
    return LLVMBuildGEP2(unit->builder, transfer->element, address, &index, 1, "");
}

static void store_with_instruction(struct unit *unit, const struct transfer *transfer,
                                   LLVMValueRef address, LLVMValueRef value) {
    struct transfer piece = *transfer;
    piece.lanes =
        MIN(transfer->lanes, unit->isa->register_bytes / size_of(unit, transfer->element));
    LLVMTypeRef bits = int_type(unit, 64);
    for (unsigned first = 0; first < transfer->lanes; first += piece.lanes) {
        LLVMValueRef mask = build_slice(unit, transfer->mask, piece.lanes, (int)first, 1),
                     part = build_slice(unit, value, piece.lanes, (int)first, 1),
                     count = count_of(unit, mask);
        LLVMValueRef prefix = build_intrinsic(unit, "llvm.x86.bmi.bzhi.64", NULL, 0,
                                              VALUES(LLVMConstAllOnes(bits), count));
        piece.mask = LLVMBuildBitCast(
            unit->builder,
            LLVMBuildTruncOrBitCast(unit->builder, prefix, int_type(unit, piece.lanes), ""),
            LLVMTypeOf(mask), "");
        /* Some processors are very slow to compress straight to memory. */
        store_contiguous(unit, &piece, address,
                         build_simple_intrinsic(unit, "llvm.experimental.vector.compress",
                                                VALUES(part, mask, part)));
        address = element_at(unit, transfer, address, count);
    }
}

/* A packed piece ends in elements that must not be stored, and masked stores are slow or missing.
 * So the pieces meet in a buffer, which is copied in whole pieces that end where it does. */
static void store_through_buffer(struct unit *unit, const struct transfer *transfer,
                                 LLVMValueRef address, LLVMValueRef value, unsigned lanes) {
    struct transfer piece = {.element = transfer->element,
                             .lanes = lanes,
                             .alignment = transfer->alignment,
                             .is_mostly_full = true};
    LLVMValueRef buffer = build_local(unit, LLVMArrayType2(transfer->element, transfer->lanes),
                                      "packed"),
                 total = const_i64(unit, 0);
    for (unsigned first = 0; first < transfer->lanes; first += lanes) {
        LLVMValueRef mask = build_slice(unit, transfer->mask, lanes, (int)first, 1);
        store_contiguous(
            unit, &piece, element_at(unit, transfer, buffer, total),
            compress_by_table(unit, build_slice(unit, value, lanes, (int)first, 1), mask));
        total = LLVMBuildAdd(unit->builder, total, count_of(unit, mask), "");
    }
    struct conditional fills_piece =
        begin_if(unit, LLVMBuildICmp(unit->builder, LLVMIntUGE, total, const_i64(unit, lanes), ""),
                 EITHER_WAY);
    LLVMValueRef last = LLVMBuildSub(unit->builder, total, const_i64(unit, lanes), "");
    for (unsigned first = 0; first < transfer->lanes; first += lanes) {
        LLVMValueRef at = build_combine(unit, COMBINE_UNSIGNED_MIN, last, const_i64(unit, first));
        store_contiguous(unit, &piece, element_at(unit, transfer, address, at),
                         load_contiguous(unit, &piece, element_at(unit, transfer, buffer, at)));
    }
    begin_else(unit, &fills_piece);
    LLVMValueRef few = load_contiguous(unit, &piece, buffer);
    piece.mask = build_prefix_mask(unit, total, lanes);
    store_masked(unit, &piece, address, few);
    end_if(unit, fills_piece);
}

void store_compressed(struct unit *unit, const struct transfer *original, LLVMValueRef address,
                      LLVMValueRef value) {
    if (!original->mask) {
        store_contiguous(unit, original, address, value);
        return;
    }
    struct transfer transfer = *original;
    unsigned bytes = size_of(unit, transfer.element);
    transfer.element = int_type(unit, 8 * bytes);
    value = LLVMBuildFreeze(unit->builder, reinterpret(unit, value, transfer.element), "");
    unsigned lanes = MIN(UNITS, (word_permute_size(unit) == UNITS ? 4 : 2) * UNITS / bytes);
    if (unit->isa->has_mask_registers && transfer.lanes * bytes >= 16 &&
        (bytes >= 4 || has_feature(unit, "avx512vbmi2")))
        store_with_instruction(unit, &transfer, address, value);
    else if (has_byte_permute(unit) && transfer.lanes >= lanes)
        store_through_buffer(unit, &transfer, address, value, lanes);
    else
        store_one_by_one(unit, &transfer, address, value);
}
