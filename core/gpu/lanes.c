/* Lowers votes, reductions, scans and exchanges, for any set of active lanes, to the target's
 * ballot and its shuffle of 32 bits. */
#include "gpu/gpu.h"
#include "support/edit.h"

struct gang {
    struct unit *unit;
    const struct gpu_target *target;
    /* The active lanes, and this one's number. */
    LLVMValueRef lanes, lane;
};

static LLVMValueRef shuffle(const struct gang *gang, LLVMValueRef value, LLVMValueRef source) {
    struct unit *unit = gang->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef type = LLVMTypeOf(value), word = int_type(unit, 32);
    bool is_pointer = kind_of(value) == LLVMPointerTypeKind;
    unsigned bits = LLVMSizeOfTypeInBits(unit->layout, type);
    LLVMTypeRef exact = int_type(unit, bits), padded = int_type(unit, round_up(bits, 32));
    LLVMValueRef whole =
        LLVMBuildCast(builder, is_pointer ? LLVMPtrToInt : LLVMBitCast, value, exact, "");
    /* A lane may hold a value that it never set, and others must not be harmed by it. */
    whole = LLVMBuildZExtOrBitCast(builder, LLVMBuildFreeze(builder, whole, ""), padded, "");
    LLVMValueRef result = LLVMConstNull(padded);
    for (unsigned low = 0; low < bits; low += 32) {
        LLVMValueRef part = LLVMBuildTruncOrBitCast(
            builder, LLVMBuildLShr(builder, whole, const_int(padded, low), ""), word, "");
        part = LLVMBuildZExtOrBitCast(
            builder, gang->target->build_shuffle(unit, gang->lanes, part, source), padded, "");
        result = LLVMBuildOr(builder, result,
                             LLVMBuildShl(builder, part, const_int(padded, low), ""), "");
    }
    result = LLVMBuildTruncOrBitCast(builder, result, exact, "");
    return LLVMBuildCast(builder, is_pointer ? LLVMIntToPtr : LLVMBitCast, result, type, "");
}

/* -1 for no lanes. */
static LLVMValueRef highest_of(struct unit *unit, LLVMValueRef lanes) {
    LLVMValueRef zeros = build_intrinsic(unit, "llvm.ctlz", TYPES(LLVMTypeOf(lanes)),
                                         VALUES(lanes, const_bool(unit, false)));
    return LLVMBuildSub(unit->builder, const_i32(unit, KERNEL_GANG - 1), zeros, "");
}

static LLVMValueRef active_lane_below(const struct gang *gang) {
    struct unit *unit = gang->unit;
    LLVMValueRef from_here = LLVMBuildShl(unit->builder, const_i32(unit, -1), gang->lane, "");
    return highest_of(unit, LLVMBuildAnd(unit->builder, gang->lanes,
                                         LLVMBuildNot(unit->builder, from_here, ""), ""));
}

static LLVMValueRef is_lane(struct unit *unit, LLVMValueRef number) {
    return LLVMBuildICmp(unit->builder, LLVMIntSGE, number, const_i32(unit, 0), "");
}

/* Pointer jumping: each round doubles the number of active lanes that a link spans. */
static LLVMValueRef inclusive_scan(const struct gang *gang, enum combiner combiner,
                                   LLVMValueRef value) {
    struct unit *unit = gang->unit;
    LLVMValueRef link = active_lane_below(gang);
    for (unsigned span = 1; span < KERNEL_GANG; span *= 2) {
        LLVMValueRef has_link = is_lane(unit, link);
        LLVMValueRef joined = build_combine(unit, combiner, shuffle(gang, value, link), value);
        value = LLVMBuildSelect(unit->builder, has_link, joined, value, "");
        if (2 * span < KERNEL_GANG)
            link = LLVMBuildSelect(unit->builder, has_link, shuffle(gang, link, link), link, "");
    }
    return value;
}

static LLVMValueRef exclusive_scan(const struct gang *gang, enum combiner combiner,
                                   LLVMValueRef value) {
    struct unit *unit = gang->unit;
    LLVMValueRef link = active_lane_below(gang);
    LLVMValueRef below = shuffle(gang, inclusive_scan(gang, combiner, value), link);
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMValueRef nothing =
        combiner == COMBINE_ADD ? LLVMConstNull(type) : identity_of(combiner, type);
    return LLVMBuildSelect(unit->builder, is_lane(unit, link), below, nothing, "");
}

LLVMValueRef reduce_full_gang(struct unit *unit, const struct gpu_target *target, LLVMValueRef lane,
                              enum combiner combiner, LLVMValueRef total) {
    const struct gang all = {unit, target, const_i32(unit, -1), lane};
    for (unsigned span = KERNEL_GANG / 2; span; span /= 2) {
        LLVMValueRef partner = LLVMBuildXor(unit->builder, lane, const_i32(unit, span), "");
        total = build_combine(unit, combiner, total, shuffle(&all, total, partner));
    }
    return total;
}

/* A full gang needs only half the shuffles. */
static LLVMValueRef reduce(const struct gang *gang, enum combiner combiner, LLVMValueRef call) {
    struct unit *unit = gang->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMBasicBlockRef head = block_of(call), rest = split_before(unit, call);
    LLVMBasicBlockRef full = LLVMInsertBasicBlockInContext(unit->context, rest, "full");
    LLVMBasicBlockRef partial = LLVMInsertBasicBlockInContext(unit->context, rest, "partial");
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(head));
    build_at_end(unit, head);
    LLVMBuildCondBr(builder,
                    LLVMBuildICmp(builder, LLVMIntEQ, gang->lanes, const_i32(unit, -1), ""), full,
                    partial);

    build_at_end(unit, full);
    LLVMValueRef total =
        reduce_full_gang(unit, gang->target, gang->lane, combiner, operand(call, 0));
    LLVMBuildBr(builder, rest);

    build_at_end(unit, partial);
    LLVMValueRef last = shuffle(gang, inclusive_scan(gang, combiner, operand(call, 0)),
                                highest_of(unit, gang->lanes));
    LLVMBuildBr(builder, rest);

    build_before(unit, call);
    LLVMValueRef result = LLVMBuildPhi(builder, LLVMTypeOf(call), "");
    add_incoming(result, total, full);
    add_incoming(result, last, partial);
    return result;
}

static LLVMValueRef lower(const struct gang *gang, LLVMValueRef call) {
    struct unit *unit = gang->unit;
    LLVMValueRef value = operand(call, 0);
    switch (builtin_of(call)) {
    case BUILTIN_ANY:
        return LLVMBuildIsNotNull(unit->builder,
                                  gang->target->build_ballot(unit, gang->lanes, value), "");
    case BUILTIN_BALLOT: {
        LLVMValueRef votes = value == const_bool(unit, true)
                                 ? gang->lanes
                                 : gang->target->build_ballot(unit, gang->lanes, value);
        return LLVMBuildZExt(unit->builder, votes, LLVMTypeOf(call), "");
    }
    case BUILTIN_REDUCE: return reduce(gang, LLVMConstIntGetZExtValue(operand(call, 1)), call);
    case BUILTIN_SCAN:
        return exclusive_scan(gang, LLVMConstIntGetZExtValue(operand(call, 1)), value);
    case BUILTIN_BROADCAST:
    case BUILTIN_SHUFFLE: return shuffle(gang, value, operand(call, 1));
    default: return value;
    }
}

void lower_lane_builtins(struct unit *unit, const struct gpu_target *target, LLVMValueRef body) {
    struct map lanes_of_block = rejoin_lanes(unit, target, body);
    /* Lowering splits blocks, so the lanes are looked up first. */
    struct use {
        LLVMValueRef call, lanes;
    };
    ARRAY_OF(struct use) uses = {0};
    for_each_instruction (inst, body)
        if (acts_across_lanes(inst))
            push(unit->arena, uses, {inst, map_get(&lanes_of_block, block_of(inst))});
    for_each (use, uses) {
        build_before(unit, use->call);
        struct gang gang = {unit, target, use->lanes,
                            build_builtin(unit, BUILTIN_LANE, int_type(unit, 32), NULL, 0)};
        replace_instruction(use->call, lower(&gang, use->call));
    }
}
