/* A gather whose indices lie close together, as when a texture is sampled or an image scaled,
 * becomes one load and a permute. Whether they do is tested at run time, and only where the index
 * moves smoothly from lane to lane, since elsewhere the test would just cost time. */
#include "target/permute.h"
#include "widen/memory.h"

enum { DEEPEST = 14, MOST_STEPS = 96 };

static bool keeps_smooth(LLVMValueRef inst) {
    static const char *const intrinsics[] = {
        "llvm.fmuladd", "llvm.fma",       "llvm.floor", "llvm.ceil", "llvm.trunc",  "llvm.round",
        "llvm.rint",    "llvm.nearbyint", "llvm.fabs",  "llvm.sqrt", "llvm.minnum", "llvm.maxnum",
        "llvm.smin",    "llvm.smax",      "llvm.umin",  "llvm.umax"};
    for (unsigned i = 0; i < COUNT_OF(intrinsics); i++)
        if (calls_intrinsic(inst, intrinsics[i])) return true;
    LLVMOpcode opcode = opcode_of(inst);
    return is_choice(inst) || (LLVMIsACastInst(inst) && opcode != LLVMBitCast) ||
           (is_floating(LLVMTypeOf(inst)) && can_speculate(inst) && !LLVMIsACallInst(inst)) ||
           opcode == LLVMAdd || opcode == LLVMSub;
}

static bool scales_down(const struct shapes *shapes, LLVMValueRef inst) {
    LLVMOpcode opcode = opcode_of(inst);
    return (opcode == LLVMSDiv || opcode == LLVMUDiv || opcode == LLVMAShr || opcode == LLVMLShr) &&
           shape_of(shapes, operand(inst, 1)).kind <= SHAPE_UNIFORM;
}

/* `may_grow` holds below a division or a conversion from floating point, which can undo a product.
 */
static bool is_smooth(const struct shapes *shapes, LLVMValueRef value, bool may_grow,
                      struct map *seen, bool *moves, unsigned depth) {
    struct shape shape = shape_of(shapes, value);
    *moves |= shape.kind == SHAPE_LINEAR;
    if (shape.kind <= SHAPE_LINEAR) return may_grow || (shape.stride >= -1 && shape.stride <= 1);
    if (!map_add(seen, value)) return true;
    if (!depth || seen->count > MOST_STEPS || !LLVMIsAInstruction(value)) return false;
    if (!keeps_smooth(value) && !scales_down(shapes, value) &&
        !(may_grow && (opcode_of(value) == LLVMMul || opcode_of(value) == LLVMShl)))
        return false;
    may_grow |= scales_down(shapes, value) || is_floating(LLVMTypeOf(value));
    for (unsigned i = first_alternative(value); i < operand_count(value); i++)
        if (!is_smooth(shapes, operand(value, i), may_grow, seen, moves, depth - 1)) return false;
    return true;
}

bool may_fit_window(const struct shapes *shapes, LLVMValueRef load) {
    struct scattered places = split_address(shapes, address_of(load));
    struct map seen = {.arena = shapes->arena};
    bool moves = false;
    return word_permute_size(shapes->unit) && places.index_source && places.scale == 4 &&
           accessed_bytes(shapes->unit, load) == 4 && bits_of(places.index_source) == 32 &&
           !places.is_unsigned &&
           is_smooth(shapes, places.index_source, false, &seen, &moves, DEEPEST) && moves;
}

struct window find_window(struct unit *unit, LLVMValueRef indices, LLVMValueRef mask) {
    LLVMBuilderRef builder = unit->builder;
    unsigned lanes = lanes_of(indices);
    LLVMTypeRef type = LLVMTypeOf(indices);
    LLVMValueRef highest = identity_of(COMBINE_MIN, type);
    /* With no lane on, this gives a window of no elements. */
    LLVMValueRef lowest = build_fold(unit, build_masked(unit, mask, indices, highest), COMBINE_MIN);
    struct window window;
    window.places =
        build_masked(unit, mask, LLVMBuildSub(builder, indices, lowest, ""), LLVMConstNull(type));
    window.fits = LLVMBuildNot(
        builder,
        build_any(unit, LLVMBuildIsNotNull(builder,
                                           LLVMBuildAnd(builder, window.places,
                                                        const_int(type, -(int64_t)lanes), ""),
                                           "")),
        "");
    LLVMValueRef last = build_fold(
        unit, build_masked(unit, mask, window.places, LLVMConstAllOnes(type)), COMBINE_MAX);
    /* Some processors take very long over a masked load from an address that is not mapped. */
    LLVMValueRef is_empty = LLVMBuildICmp(builder, LLVMIntSLT, last, LLVMConstNull(type), "");
    window.first = build_get_lane(
        unit, mask ? LLVMBuildSelect(builder, is_empty, LLVMConstNull(type), lowest, "") : lowest,
        0);
    window.mask = LLVMBuildICmp(builder, LLVMIntSLE,
                                const_sequence(int_type(unit, 32), lanes, 0, 1), last, "");
    return window;
}

LLVMValueRef load_through_window(struct unit *unit, struct transfer transfer,
                                 struct scattered places, struct window window) {
    transfer.mask = window.mask;
    LLVMValueRef elements =
        load_contiguous(unit, &transfer, address_at(unit, places, window.first));
    LLVMValueRef words = LLVMBuildBitCast(
        unit->builder, LLVMBuildFreeze(unit->builder, elements, ""), LLVMTypeOf(window.places), "");
    return LLVMBuildBitCast(unit->builder, build_word_permute(unit, words, window.places),
                            LLVMTypeOf(elements), "");
}
