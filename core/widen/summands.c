/* The lanes of a sum are merged in the end, so it does not matter which of them adds what. Products
 * of 16-bit values can therefore be added in pairs first, for which x86 has an
 * instruction. The results go to the first lanes, and the others add nothing. */
#include "loops/chain.h"
#include "widen/widen.h"

#define SUMMAND "lockstep.summand"

static bool fits_16_bits(LLVMValueRef value) {
    return (LLVMIsASExtInst(value) && bits_of(operand(value, 0)) <= 16) ||
           (LLVMIsAZExtInst(value) && bits_of(operand(value, 0)) < 16);
}

void mark_summands(struct unit *unit, const struct foreach *loop, LLVMValueRef body) {
    for_each (carried, loop->carried) {
        if (carried->kind != CARRIED_REDUCTION || carried->combiner != COMBINE_ADD ||
            carried->type != int_type(unit, 32))
            continue;
        struct chain chain = find_chain(unit->arena, LLVMGetParam(body, carried->parameter));
        /* A phi or select would keep or drop a lane's sum by that lane's own condition. */
        if (chain.links.count != chain.operations.count + 1) continue;
        for_each (sum, chain.operations) {
            LLVMValueRef summand = operand(*sum, !linked_operand(&chain, *sum));
            bool is_product = opcode_of(summand) == LLVMMul && fits_16_bits(operand(summand, 0)) &&
                              fits_16_bits(operand(summand, 1));
            if (!is_product || LLVMGetNextUse(LLVMGetFirstUse(summand))) continue;
            set_flag_metadata(unit, summand, metadata_kind(unit, SUMMAND));
        }
    }
}

bool widen_summand(struct widener *w, LLVMValueRef product) {
    struct unit *unit = w->unit;
    unsigned lanes = w->gang.lanes, piece = MIN(lanes, unit->isa->register_bytes / 2);
    if (opcode_of(product) != LLVMMul || w->mask.rows[0] || !w->mask.is_entry || piece < 8 ||
        unit->isa->level == ISA_NEON || shape_of(w->shapes, product).kind != SHAPE_VARYING ||
        !LLVMGetMetadata(product, metadata_kind(unit, SUMMAND)))
        return false;
    const char *name = piece == 8    ? "llvm.x86.sse2.pmadd.wd"
                       : piece == 16 ? "llvm.x86.avx2.pmadd.wd"
                                     : "llvm.x86.avx512.pmaddw.d.512";
    struct wide wide = define(w, product);
    for (unsigned row = 0; row < row_count(w, wide.shape); row++) {
        LLVMValueRef factors[2], pieces[MAX_LANES];
        unsigned count = 0;
        for (unsigned i = 0; i < 2; i++)
            factors[i] =
                reinterpret(unit, vector_of(w, operand(product, i), row), int_type(unit, 16));
        for (unsigned first = 0; first < lanes; first += piece) {
            LLVMValueRef left = build_slice(unit, factors[0], piece, (int)first, 1);
            pieces[count++] =
                build_intrinsic(unit, name, NULL, 0,
                                VALUES(left, build_slice(unit, factors[1], piece, (int)first, 1)));
        }
        LLVMValueRef sums = build_concatenation(unit, pieces, count);
        wide.rows[row].vector =
            build_concatenation(unit, VALUES(sums, LLVMConstNull(LLVMTypeOf(sums))));
    }
    return true;
}
