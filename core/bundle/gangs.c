#include "bundle/gangs.h"
#include "kernel/kernel.h"

LLVMValueRef build_vote(struct unit *unit, LLVMValueRef condition) {
    LLVMValueRef votes = build_builtin(unit, BUILTIN_BALLOT, int_type(unit, 64), &condition, 1);
    return LLVMBuildTrunc(unit->builder, votes, int_type(unit, KERNEL_GANG), "");
}

LLVMValueRef build_bit_count(struct unit *unit, LLVMValueRef lanes) {
    return build_intrinsic(unit, "llvm.ctpop", TYPES(LLVMTypeOf(lanes)), &lanes, 1);
}

/* By bisection: it is the highest lane that has no more than `rank` below it. */
LLVMValueRef build_nth_lane(struct unit *unit, LLVMValueRef lanes, LLVMValueRef rank) {
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef lane = const_i32(unit, 0);
    for (int step = KERNEL_GANG / 2; step; step /= 2) {
        LLVMValueRef tried = LLVMBuildOr(builder, lane, const_i32(unit, step), "");
        LLVMValueRef below = LLVMBuildShl(
            builder, lanes, LLVMBuildSub(builder, const_i32(unit, KERNEL_GANG), tried, ""), "");
        LLVMValueRef fits =
            LLVMBuildICmp(builder, LLVMIntULE, build_bit_count(unit, below), rank, "");
        lane = LLVMBuildSelect(builder, fits, tried, lane, "");
    }
    return lane;
}

struct gang_place build_gang_place(struct unit *unit) {
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef number = const_i32(unit, 0), total = const_i32(unit, 1);
    for (unsigned axis = 0; axis < 3; axis++) {
        LLVMValueRef id = ask_position(unit, BUILTIN_LOCAL_ID, axis);
        number = LLVMBuildAdd(builder, number, LLVMBuildMul(builder, id, total, ""), "");
        total = LLVMBuildMul(builder, total, ask_position(unit, BUILTIN_LOCAL_SIZE, axis), "");
    }
    struct gang_place gang = {
        .lane = LLVMBuildAnd(builder, number, const_i32(unit, KERNEL_GANG - 1), ""),
        .start = LLVMBuildAnd(builder, number, const_i32(unit, -KERNEL_GANG), "")};
    gang.size = build_combine(unit, COMBINE_UNSIGNED_MIN, const_i32(unit, KERNEL_GANG),
                              LLVMBuildSub(builder, total, gang.start, ""));
    return gang;
}

void build_local_ids(struct unit *unit, struct gang_place gang, LLVMValueRef lane,
                     LLVMValueRef ids[3]) {
    ids[2] = LLVMBuildAdd(unit->builder, gang.start, lane, "");
    for (unsigned axis = 0; axis < 2; axis++) {
        LLVMValueRef size = ask_position(unit, BUILTIN_LOCAL_SIZE, axis);
        ids[axis] = LLVMBuildURem(unit->builder, ids[2], size, "");
        ids[2] = LLVMBuildUDiv(unit->builder, ids[2], size, "");
    }
}
