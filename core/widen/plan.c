#include "widen/plan.h"

unsigned visible_gang_size(const struct unit *unit) {
    return MAX(unit->isa->register_bytes / 4, 8);
}

unsigned cost_of(const struct shapes *shapes, LLVMValueRef inst) {
    if (is_hint(inst) || LLVMIsATerminatorInst(inst) || LLVMIsAGetElementPtrInst(inst)) return 0;
    if (is_plain_access(inst))
        return shape_of(shapes, address_of(inst)).kind == SHAPE_VARYING ? 16 : 1;
    if (is_scalar_shape(shape_of(shapes, inst))) return 0;
    if (opcode_of(inst) == LLVMFDiv || calls_intrinsic(inst, "llvm.sqrt") ||
        is_trapping_division(inst))
        return 8;
    return LLVMIsACallInst(inst) && !is_lanewise_call(inst) ? 32 : 1;
}

uint64_t private_bytes(const struct shapes *shapes) {
    uint64_t bytes = 0;
    for_each (local, shapes->locals)
        if ((*local)->is_per_lane) bytes += (*local)->bytes;
    return bytes;
}

bool check_frame(const struct shapes *shapes, unsigned lanes, LLVMValueRef blamed) {
    uint64_t bytes = private_bytes(shapes);
    if (lanes == 1 || bytes * lanes <= LARGEST_FIXED_FRAME_BYTES) return true;
    report_error(
        shapes->unit, blamed,
        "the locals take %llu bytes in each of %u lanes, and a gang may use at most %d bytes of "
        "stack; ask for a smaller gang with __spmd_gang, or move the arrays to the heap",
        (unsigned long long)bytes, lanes, LARGEST_FIXED_FRAME_BYTES);
    return false;
}

struct plan plan_foreach(struct unit *unit, const struct foreach *loop, unsigned fixed_lanes) {
    unsigned lanes = unit->isa->register_bytes / 4;
    struct plan plan = {{2 * lanes, 1}, {lanes, 1}, true, 100};
    if (loop->can_tile) plan = (struct plan){{lanes, 3}, {lanes, 3}, true, 100};
    if (loop_observes_lanes(loop) && !loop->can_tile) plan.rest = plan.whole;
    if (fixed_lanes) plan.whole = plan.rest = (struct gang){fixed_lanes, 1};
    return plan;
}
