#include "target/permute.h"

enum { CHUNK = 16, HALF_TABLE = 128 };

bool has_feature(const struct unit *unit, const char *feature) {
    return lists_feature(unit->features, feature);
}

static LLVMValueRef build_target_call(struct unit *unit, const char *name, LLVMValueRef *arguments,
                                      unsigned count) {
    return build_intrinsic(unit, name, NULL, 0, arguments, count);
}

unsigned word_permute_size(const struct unit *unit) {
    return unit->isa->level == ISA_AVX2 || unit->isa->level == ISA_AVX512
               ? unit->isa->register_bytes / 4
               : 0;
}

LLVMValueRef build_word_permute(struct unit *unit, LLVMValueRef table, LLVMValueRef indices) {
    unsigned size = word_permute_size(unit);
    bool is_wide = unit->isa->level == ISA_AVX512;
    if (lanes_of(table) == size)
        return build_target_call(unit,
                                 is_wide ? "llvm.x86.avx512.permvar.si.512" : "llvm.x86.avx2.permd",
                                 VALUES(table, indices));
    LLVMValueRef low = build_slice(unit, table, size, 0, 1),
                 high = build_slice(unit, table, size, (int)size, 1);
    if (is_wide)
        return build_target_call(unit, "llvm.x86.avx512.vpermi2var.d.512",
                                 VALUES(low, indices, high));
    LLVMValueRef is_high = LLVMBuildIsNotNull(
        unit->builder,
        LLVMBuildAnd(unit->builder, indices, const_int(LLVMTypeOf(indices), size), ""), "");
    low = build_word_permute(unit, low, indices);
    return LLVMBuildSelect(unit->builder, is_high, build_word_permute(unit, high, indices), low,
                           "");
}

bool has_byte_permute(const struct unit *unit) { return unit->isa->level != ISA_SSE2; }

LLVMValueRef build_byte_permute(struct unit *unit, LLVMValueRef table, LLVMValueRef indices) {
    if (unit->isa->level == ISA_NEON)
        return build_simple_intrinsic(unit, "llvm.aarch64.neon.tbl1", VALUES(table, indices));
    unsigned count = lanes_of(indices) / CHUNK;
    const LLVMValueRef copies[] = {table, table, table, table};
    const char *name = count == 1   ? "llvm.x86.ssse3.pshuf.b.128"
                       : count == 2 ? "llvm.x86.avx2.pshuf.b"
                                    : "llvm.x86.avx512.pshuf.b.512";
    return build_target_call(unit, name, VALUES(build_concatenation(unit, copies, count), indices));
}

unsigned byte_lookup_piece(const struct unit *unit, unsigned size, unsigned lanes) {
    return lanes == 64 && size > CHUNK && has_feature(unit, "avx512vbmi") ? 64 : CHUNK;
}

/* Each chunk of 16 is looked up with the index less its start, which gives 0 for the chunks after
 * the right one. Each holds its bytes xor the chunk's before it, so the others cancel. */
static LLVMValueRef look_up_half(struct unit *unit, const LLVMValueRef *pieces, unsigned count,
                                 LLVMValueRef indices) {
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef type = LLVMTypeOf(indices);
    if (lanes_of(pieces[0]) > CHUNK)
        return build_target_call(unit, "llvm.x86.avx512.vpermi2var.qi.512",
                                 VALUES(pieces[0], indices, pieces[count - 1]));
    LLVMValueRef result = LLVMConstNull(type);
    indices = LLVMBuildAnd(builder, indices, const_int(type, HALF_TABLE - 1), "");
    for (unsigned i = 0; i < count; i++) {
        /* NEON gives 0 for the chunks before the right one too. */
        bool cancels = i && unit->isa->level != ISA_NEON;
        LLVMValueRef found = build_byte_permute(
            unit, cancels ? LLVMBuildXor(builder, pieces[i], pieces[i - 1], "") : pieces[i],
            LLVMBuildSub(builder, indices, const_int(type, (int64_t)i * CHUNK), ""));
        result = LLVMBuildXor(builder, result, found, "");
    }
    return result;
}

LLVMValueRef build_byte_lookup(struct unit *unit, const LLVMValueRef *pieces, unsigned count,
                               LLVMValueRef indices) {
    unsigned half = HALF_TABLE / lanes_of(pieces[0]);
    LLVMValueRef low = look_up_half(unit, pieces, MIN(count, half), indices);
    if (count <= half) return low;
    LLVMValueRef is_high =
        LLVMBuildICmp(unit->builder, LLVMIntSLT, indices, LLVMConstNull(LLVMTypeOf(indices)), "");
    return LLVMBuildSelect(unit->builder, is_high,
                           look_up_half(unit, pieces + half, count - half, indices), low, "");
}
