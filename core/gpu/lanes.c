/* Lowers votes, reductions, scans and exchanges, for any set of active lanes, to the target's
 * ballot and its shuffle of 32 bits. */
#include "gpu/gpu.h"
#include "support/edit.h"

struct warp {
    struct unit *unit;
    const struct gpu_target *target;
    /* The active lanes, and this one's number. */
    LLVMValueRef lanes, lane;
};

static LLVMValueRef shuffle(const struct warp *warp, LLVMValueRef value, LLVMValueRef source) {
    struct unit *unit = warp->unit;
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
            builder, warp->target->build_shuffle(unit, warp->lanes, part, source), padded, "");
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
    return LLVMBuildSub(unit->builder, const_i32(unit, GPU_GANG - 1), zeros, "");
}

static LLVMValueRef active_lane_below(const struct warp *warp) {
    struct unit *unit = warp->unit;
    LLVMValueRef from_here = LLVMBuildShl(unit->builder, const_i32(unit, -1), warp->lane, "");
    return highest_of(unit, LLVMBuildAnd(unit->builder, warp->lanes,
                                         LLVMBuildNot(unit->builder, from_here, ""), ""));
}

static LLVMValueRef is_lane(struct unit *unit, LLVMValueRef number) {
    return LLVMBuildICmp(unit->builder, LLVMIntSGE, number, const_i32(unit, 0), "");
}

/* Pointer jumping: each round doubles the number of active lanes that a link spans. */
static LLVMValueRef inclusive_scan(const struct warp *warp, enum combiner combiner,
                                   LLVMValueRef value) {
    struct unit *unit = warp->unit;
    LLVMValueRef link = active_lane_below(warp);
    for (unsigned span = 1; span < GPU_GANG; span *= 2) {
        LLVMValueRef has_link = is_lane(unit, link);
        LLVMValueRef joined = build_combine(unit, combiner, shuffle(warp, value, link), value);
        value = LLVMBuildSelect(unit->builder, has_link, joined, value, "");
        if (2 * span < GPU_GANG)
            link = LLVMBuildSelect(unit->builder, has_link, shuffle(warp, link, link), link, "");
    }
    return value;
}

static LLVMValueRef exclusive_scan(const struct warp *warp, enum combiner combiner,
                                   LLVMValueRef value) {
    struct unit *unit = warp->unit;
    LLVMValueRef link = active_lane_below(warp);
    LLVMValueRef below = shuffle(warp, inclusive_scan(warp, combiner, value), link);
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMValueRef nothing =
        combiner == COMBINE_ADD ? LLVMConstNull(type) : identity_of(combiner, type);
    return LLVMBuildSelect(unit->builder, is_lane(unit, link), below, nothing, "");
}

static LLVMValueRef reduce_full_warp(const struct warp *warp, enum combiner combiner,
                                     LLVMValueRef total) {
    struct unit *unit = warp->unit;
    for (unsigned span = GPU_GANG / 2; span; span /= 2) {
        LLVMValueRef partner = LLVMBuildXor(unit->builder, warp->lane, const_i32(unit, span), "");
        total = build_combine(unit, combiner, total, shuffle(warp, total, partner));
    }
    return total;
}

/* A full warp needs only half the shuffles. */
static LLVMValueRef reduce(const struct warp *warp, enum combiner combiner, LLVMValueRef call) {
    struct unit *unit = warp->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMBasicBlockRef head = block_of(call), rest = split_before(unit, call);
    LLVMBasicBlockRef full = LLVMInsertBasicBlockInContext(unit->context, rest, "full");
    LLVMBasicBlockRef partial = LLVMInsertBasicBlockInContext(unit->context, rest, "partial");
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(head));
    build_at_end(unit, head);
    struct warp all = {unit, warp->target, const_i32(unit, -1), warp->lane};
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntEQ, warp->lanes, all.lanes, ""), full,
                    partial);

    build_at_end(unit, full);
    LLVMValueRef total = reduce_full_warp(&all, combiner, operand(call, 0));
    LLVMBuildBr(builder, rest);

    build_at_end(unit, partial);
    LLVMValueRef last = shuffle(warp, inclusive_scan(warp, combiner, operand(call, 0)),
                                highest_of(unit, warp->lanes));
    LLVMBuildBr(builder, rest);

    build_before(unit, call);
    LLVMValueRef result = LLVMBuildPhi(builder, LLVMTypeOf(call), "");
    add_incoming(result, total, full);
    add_incoming(result, last, partial);
    return result;
}

static LLVMValueRef lower(const struct warp *warp, LLVMValueRef call) {
    struct unit *unit = warp->unit;
    LLVMValueRef value = operand(call, 0);
    switch (builtin_of(call)) {
    case BUILTIN_ANY:
        return LLVMBuildIsNotNull(unit->builder,
                                  warp->target->build_ballot(unit, warp->lanes, value), "");
    case BUILTIN_BALLOT: {
        LLVMValueRef votes = value == const_bool(unit, true)
                                 ? warp->lanes
                                 : warp->target->build_ballot(unit, warp->lanes, value);
        return LLVMBuildZExt(unit->builder, votes, LLVMTypeOf(call), "");
    }
    case BUILTIN_REDUCE: return reduce(warp, LLVMConstIntGetZExtValue(operand(call, 1)), call);
    case BUILTIN_SCAN:
        return exclusive_scan(warp, LLVMConstIntGetZExtValue(operand(call, 1)), value);
    case BUILTIN_BROADCAST:
    case BUILTIN_SHUFFLE: return shuffle(warp, value, operand(call, 1));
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
        struct warp warp = {unit, target, use->lanes,
                            build_builtin(unit, BUILTIN_LANE, int_type(unit, 32), NULL, 0)};
        replace_instruction(use->call, lower(&warp, use->call));
    }
}

/* The driver combines the additions of integers itself. */
static bool adds_to_common_total(LLVMValueRef inst) {
    if (!LLVMIsAAtomicRMWInst(inst) || LLVMGetAtomicRMWBinOp(inst) != LLVMAtomicRMWBinOpFAdd ||
        !is_unused(inst) || LLVMGetVolatile(inst))
        return false;
    LLVMValueRef address = operand(inst, 0);
    for (; opcode_of(address) == LLVMGetElementPtr; address = operand(address, 0))
        for (unsigned i = 1; i < operand_count(address); i++)
            if (!LLVMIsConstant(operand(address, i))) return false;
    return LLVMIsAArgument(address);
}

/* A full warp makes one update, of its sum. */
static void combine_in_warp(struct unit *unit, const struct gpu_target *target,
                            LLVMValueRef update) {
    LLVMBasicBlockRef head = block_of(update);
    LLVMBasicBlockRef rest = split_before(unit, LLVMGetNextInstruction(update));
    LLVMBasicBlockRef updating = split_before(unit, update);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(head));
    build_at_end(unit, head);
    struct warp all = {unit, target, const_i32(unit, -1),
                       build_intrinsic(unit, target->readers[BUILTIN_LANE], NULL, 0, NULL, 0)};
    LLVMBasicBlockRef full = LLVMInsertBasicBlockInContext(unit->context, updating, "full");
    LLVMValueRef present = target->build_present_lanes(unit), own = operand(update, 1);
    LLVMBuildCondBr(unit->builder, LLVMBuildICmp(unit->builder, LLVMIntEQ, present, all.lanes, ""),
                    full, updating);
    build_at_end(unit, full);
    LLVMValueRef total = reduce_full_warp(&all, COMBINE_ADD, own);
    LLVMBuildCondBr(unit->builder, LLVMBuildIsNull(unit->builder, all.lane, ""), updating, rest);
    build_before(unit, update);
    LLVMValueRef added = LLVMBuildPhi(unit->builder, LLVMTypeOf(own), "");
    add_incoming(added, own, head);
    add_incoming(added, total, full);
    LLVMSetOperand(update, 1, added);
}

/* A bundle's members make their updates one straight after another. */
static bool merge_into_next(struct unit *unit, LLVMValueRef update) {
    LLVMValueRef next = LLVMGetNextInstruction(update);
    if (!adds_to_common_total(next) || operand(next, 0) != operand(update, 0) ||
        LLVMTypeOf(next) != LLVMTypeOf(update))
        return false;
    build_before(unit, next);
    LLVMSetOperand(next, 1, build_combine(unit, COMBINE_ADD, operand(update, 1), operand(next, 1)));
    LLVMInstructionEraseFromParent(update);
    return true;
}

void combine_atomics(struct unit *unit, const struct gpu_target *target) {
    value_list updates = {0};
    for_each_function (function, unit->module) {
        /* Only an entry's parameters are the same in all lanes. */
        if (LLVMGetFunctionCallConv(function) != target->kernel_convention) continue;
        for_each_instruction (inst, function)
            if (adds_to_common_total(inst)) push(unit->arena, updates, inst);
    }
    for_each (update, updates)
        if (!merge_into_next(unit, *update)) combine_in_warp(unit, target, *update);
}
