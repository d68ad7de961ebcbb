/* The lanes of a sum are merged in the end, so it does not matter which of them adds what. Products
 * of 16-bit values can therefore be added in pairs first, and bytes in eights, for which x86 has
 * instructions. The results go to the first lanes, and the others add nothing. */
#include "analysis/ranges.h"
#include "loops/chain.h"
#include "widen/widen.h"

#define PRODUCT "lockstep.sums_products"
#define BYTE "lockstep.sums_bytes"

/* Turns "c ? sum + x : sum" into "sum + (c ? x : 0)", which also shortens the chain. */
static bool add_unconditionally(struct unit *unit, const struct chain *chain, LLVMValueRef select) {
    for (unsigned arm = 1; LLVMIsASelectInst(select) && arm < 3; arm++) {
        LLVMValueRef sum = operand(select, arm);
        int position = opcode_of(sum) == LLVMAdd ? linked_operand(chain, sum) : -1;
        if (position < 0 || operand(sum, position) != operand(select, 3 - arm) ||
            LLVMGetNextUse(LLVMGetFirstUse(sum)))
            continue;
        build_before(unit, select);
        LLVMValueRef arms[2] = {LLVMConstNull(LLVMTypeOf(sum)), LLVMConstNull(LLVMTypeOf(sum))};
        arms[arm - 1] = operand(sum, !position);
        replace_instruction(select, LLVMBuildAdd(unit->builder, operand(sum, position),
                                                 LLVMBuildSelect(unit->builder, operand(select, 0),
                                                                 arms[0], arms[1], ""),
                                                 ""));
        LLVMInstructionEraseFromParent(sum);
        return true;
    }
    return false;
}

static struct chain without_selects(struct unit *unit, LLVMValueRef cell) {
    enum { MOST_SELECTS = 16 };
    struct chain chain = find_chain(unit->arena, cell);
    for (unsigned i = 0, done = 0; i < chain.links.count && done < MOST_SELECTS;) {
        if (!add_unconditionally(unit, &chain, chain.links.at[i++])) continue;
        chain = find_chain(unit->arena, cell);
        done++;
        i = 0;
    }
    return chain;
}

static bool lies_within(struct map *ranges, LLVMValueRef value, int64_t low, int64_t high) {
    struct range range = range_of_int(ranges, value);
    return range.low >= low && range.high <= high;
}

void mark_summands(struct unit *unit, const struct foreach *loop) {
    for_each (carried, loop->carried) {
        if (carried->kind != CARRIED_REDUCTION || carried->combiner != COMBINE_ADD ||
            carried->type != int_type(unit, 32))
            continue;
        struct chain chain = without_selects(unit, body_parameter(loop, carried->parameter));
        /* A phi or select would keep or drop a lane's sum by that lane's own condition. */
        if (chain.links.count != chain.operations.count + 1) continue;
        struct map ranges = {.arena = unit->arena};
        for_each (sum, chain.operations) {
            LLVMValueRef summand = operand(*sum, !linked_operand(&chain, *sum));
            bool is_product = opcode_of(summand) == LLVMMul &&
                              lies_within(&ranges, operand(summand, 0), INT16_MIN, INT16_MAX) &&
                              lies_within(&ranges, operand(summand, 1), INT16_MIN, INT16_MAX);
            if (!is_product && !lies_within(&ranges, summand, 0, UINT8_MAX)) continue;
            LLVMSetOperand(*sum, 0, operand(*sum, linked_operand(&chain, *sum)));
            LLVMSetOperand(*sum, 1, summand);
            set_flag_metadata(unit, *sum, metadata_kind(unit, is_product ? PRODUCT : BYTE));
        }
    }
}

/* `left` and `right` are 16-bit factors, or bytes and zeros, of at least 16 bytes. */
static LLVMValueRef add_neighbours(struct unit *unit, LLVMValueRef left, LLVMValueRef right) {
    static const char *const names[2][3] = {
        {"llvm.x86.sse2.psad.bw", "llvm.x86.avx2.psad.bw", "llvm.x86.avx512.psad.bw.512"},
        {"llvm.x86.sse2.pmadd.wd", "llvm.x86.avx2.pmadd.wd", "llvm.x86.avx512.pmaddw.d.512"},
    };
    unsigned element_bytes = bits_of(left) / 8,
             bytes = MIN(lanes_of(left) * element_bytes, unit->isa->register_bytes),
             piece = bytes / element_bytes, count = 0;
    LLVMValueRef pieces[MAX_LANES];
    for (unsigned first = 0; first < lanes_of(left); first += piece) {
        LLVMValueRef part = build_slice(unit, left, piece, (int)first, 1);
        part = build_intrinsic(unit, names[element_bytes - 1][bytes / 32], NULL, 0,
                               VALUES(part, build_slice(unit, right, piece, (int)first, 1)));
        pieces[count++] = LLVMBuildBitCast(unit->builder, part,
                                           LLVMVectorType(int_type(unit, 32), bytes / 4), "");
    }
    unsigned filled = count * bytes / 4;
    for (; filled < lanes_of(left); filled += bytes / 4)
        pieces[count++] = LLVMConstNull(LLVMTypeOf(pieces[0]));
    return build_concatenation(unit, pieces, count);
}

bool widen_sum(struct widener *w, LLVMValueRef sum) {
    struct unit *unit = w->unit;
    if (!LLVMIsABinaryOperator(sum) || w->mask.rows[0] || !w->mask.is_entry ||
        unit->isa->level == ISA_NEON)
        return false;
    bool is_product = LLVMGetMetadata(sum, metadata_kind(unit, PRODUCT));
    LLVMTypeRef narrow = int_type(unit, is_product ? 16 : 8);
    LLVMValueRef summand = operand(sum, 1);
    if ((!is_product && !LLVMGetMetadata(sum, metadata_kind(unit, BYTE))) ||
        w->gang.lanes * size_of(unit, narrow) < 16 || (is_product && opcode_of(summand) != LLVMMul))
        return false;
    struct wide wide = define(w, sum);
    for (unsigned row = 0; row < row_count(w, wide.shape); row++) {
        LLVMValueRef left = reinterpret(
            unit, vector_of(w, is_product ? operand(summand, 0) : summand, row), narrow);
        LLVMValueRef right = is_product
                                 ? reinterpret(unit, vector_of(w, operand(summand, 1), row), narrow)
                                 : LLVMConstNull(LLVMTypeOf(left));
        LLVMValueRef sums = add_neighbours(unit, left, right);
        wide.rows[row].vector = LLVMBuildBinOp(unit->builder, opcode_of(sum),
                                               vector_of(w, operand(sum, 0), row), sums, "");
    }
    return true;
}
