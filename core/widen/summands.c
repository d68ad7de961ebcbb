/* The lanes of a sum are merged in the end, so it does not matter which of them adds what. Products
 * of 16-bit values can therefore be added in pairs first, and bytes in eights, for which x86 has
 * instructions. The results go to the first lanes, and the others add nothing. */
#include "analysis/ranges.h"
#include "loops/chain.h"
#include "support/edit.h"
#include "widen/widen.h"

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

/* The same for a phi. */
static bool add_after_join(struct unit *unit, const struct chain *chain, LLVMValueRef phi) {
    enum { MOST_WAYS = 8 };
    if (!LLVMIsAPHINode(phi) || operand_count(phi) > MOST_WAYS) return false;
    LLVMValueRef base = NULL, amounts[MOST_WAYS];
    for (unsigned i = 0; i < operand_count(phi); i++) {
        LLVMValueRef sum = operand(phi, i);
        int position =
            opcode_of(sum) == LLVMAdd && only_user(sum) ? linked_operand(chain, sum) : -1;
        LLVMValueRef before = position < 0 ? sum : operand(sum, position);
        if (before == phi || (base && before != base)) return false;
        base = before;
        amounts[i] = position < 0 ? LLVMConstNull(LLVMTypeOf(phi)) : operand(sum, !position);
    }
    build_before(unit, phi);
    LLVMValueRef amount = LLVMBuildPhi(unit->builder, LLVMTypeOf(phi), "");
    for (unsigned i = 0; i < operand_count(phi); i++)
        add_incoming(amount, amounts[i], LLVMGetIncomingBlock(phi, i));
    build_before(unit, first_non_phi(block_of(phi)));
    replace_instruction(phi, LLVMBuildAdd(unit->builder, base, amount, ""));
    run_function_passes(unit, function_of(amount), "dce");
    return true;
}

static struct chain without_selects(struct unit *unit, LLVMValueRef cell) {
    enum { MOST_SELECTS = 16 };
    struct chain chain = find_chain(unit->arena, cell);
    bool has_no_loop = !count_loops(LLVMGetParamParent(cell));
    for (unsigned i = 0, done = 0; i < chain.links.count && done < MOST_SELECTS;) {
        LLVMValueRef link = chain.links.at[i++];
        if (!add_unconditionally(unit, &chain, link) &&
            !(has_no_loop && add_after_join(unit, &chain, link)))
            continue;
        chain = find_chain(unit->arena, cell);
        done++;
        i = 0;
    }
    return chain;
}

static LLVMValueRef as_int(LLVMValueRef value) {
    bool is_extension = LLVMIsASExtInst(value) || LLVMIsAZExtInst(value);
    return is_extension && bits_of(operand(value, 0)) == 32 ? operand(value, 0) : value;
}

static bool picks_constant(LLVMValueRef value) {
    for (unsigned i = first_alternative(value); is_choice(value) && i < operand_count(value); i++)
        if (!LLVMIsAConstantInt(operand(value, i))) return false;
    return is_choice(value);
}

static bool lies_within(struct map *ranges, LLVMValueRef value, int64_t low, int64_t high) {
    if (bits_of(value) > 32 && !LLVMIsACastInst(value) && !picks_constant(value)) return false;
    struct range range = range_of_int(ranges, value);
    return range.low >= low && range.high <= high;
}

static bool is_short_product(struct map *ranges, LLVMValueRef summand) {
    LLVMValueRef product = as_int(summand);
    if (opcode_of(product) != LLVMMul ||
        (LLVMIsAZExtInst(summand) && !lies_within(ranges, product, 0, INT32_MAX)))
        return false;
    /* Two squares of the least value overflow 32 bits, which a longer sum would show. */
    int64_t least = INT16_MIN + (bits_of(summand) > 32);
    return lies_within(ranges, as_int(operand(product, 0)), least, INT16_MAX) &&
           lies_within(ranges, as_int(operand(product, 1)), INT16_MIN, INT16_MAX);
}

void mark_summands(struct unit *unit, const struct foreach *loop) {
    for_each (carried, loop->carried) {
        if (carried->kind != CARRIED_REDUCTION || carried->combiner != COMBINE_ADD ||
            (carried->type != int_type(unit, 32) && carried->type != int_type(unit, 64)))
            continue;
        struct chain chain = without_selects(unit, body_parameter(loop, carried->parameter));
        /* A phi or select would keep or drop a lane's sum by that lane's own condition. */
        if (chain.links.count != chain.operations.count + 1) continue;
        struct map ranges = {.arena = unit->arena};
        for_each (sum, chain.operations) {
            LLVMValueRef summand = operand(*sum, !linked_operand(&chain, *sum));
            bool is_product = is_short_product(&ranges, summand);
            if (!is_product && !lies_within(&ranges, as_int(summand), 0, UINT8_MAX)) continue;
            LLVMSetOperand(*sum, 0, operand(*sum, linked_operand(&chain, *sum)));
            LLVMSetOperand(*sum, 1, summand);
            set_flag_metadata(unit, *sum,
                              metadata_kind(unit, is_product ? SUMS_PRODUCTS : SUMS_BYTES));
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

/* Sums of bytes have 64 bits already. */
static LLVMValueRef lengthen(struct unit *unit, LLVMValueRef sums, bool is_product) {
    LLVMTypeRef half = LLVMVectorType(int_type(unit, 64), lanes_of(sums) / 2);
    LLVMValueRef first =
        is_product ? LLVMBuildSExt(unit->builder, build_slice(unit, sums, lanes_of(sums) / 2, 0, 1),
                                   half, "")
                   : LLVMBuildBitCast(unit->builder, sums, half, "");
    return build_concatenation(unit, VALUES(first, LLVMConstNull(half)));
}

bool widen_sum(struct widener *w, LLVMValueRef sum) {
    struct unit *unit = w->unit;
    if (!LLVMIsABinaryOperator(sum) || w->mask.rows[0] || !w->mask.is_entry ||
        unit->isa->level == ISA_NEON)
        return false;
    bool is_product = LLVMGetMetadata(sum, metadata_kind(unit, SUMS_PRODUCTS));
    LLVMTypeRef narrow = int_type(unit, is_product ? 16 : 8);
    LLVMValueRef summand = as_int(operand(sum, 1));
    if ((!is_product && !LLVMGetMetadata(sum, metadata_kind(unit, SUMS_BYTES))) ||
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
        if (bits_of(sum) > 32) sums = lengthen(unit, sums, is_product);
        wide.rows[row].vector = LLVMBuildBinOp(unit->builder, opcode_of(sum),
                                               vector_of(w, operand(sum, 0), row), sums, "");
    }
    return true;
}
