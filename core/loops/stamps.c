/* A stamp says which iteration last assigned a lane's copy of a local. */
#include "loops/chain.h"
#include "support/edit.h"

static LLVMValueRef build_iteration_number(struct unit *unit, const struct foreach *loop) {
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef x0 = body_parameter(loop, BODY_X0), x = body_parameter(loop, BODY_X);
    LLVMValueRef number =
        LLVMBuildZExtOrBitCast(builder, LLVMBuildSub(builder, x, x0, ""), loop->stamp_type, "");
    if (is_2d(loop)) {
        LLVMValueRef row = build_extent(unit, loop->flags, true, body_parameter(loop, BODY_Y0),
                                        body_parameter(loop, BODY_Y));
        LLVMValueRef width =
            build_extent(unit, loop->flags, false, x0, body_parameter(loop, BODY_X1));
        number = LLVMBuildAdd(builder, LLVMBuildMul(builder, row, width, ""), number, "");
    }
    return LLVMBuildAdd(builder, number, const_int(loop->stamp_type, 1), "");
}

/* The stamp takes the same phis and selects as the value does. */
static void add_stamp(struct unit *unit, const struct foreach *loop,
                      const struct carried *carried) {
    struct chain chain = find_chain(unit->arena, body_parameter(loop, carried->parameter));
    if (!chain.store) return;
    LLVMValueRef cell = body_parameter(loop, carried->parameter + 1);
    build_before(unit, first_instruction(loop->body));
    LLVMValueRef now = build_iteration_number(unit, loop),
                 old = LLVMBuildLoad2(unit->builder, loop->stamp_type, cell, "");
    struct map stamps = {.arena = unit->arena};
    for_each (link, chain.links) {
        build_before(unit, *link);
        LLVMValueRef stamp = old;
        if (LLVMIsAPHINode(*link)) stamp = LLVMBuildPhi(unit->builder, loop->stamp_type, "");
        if (LLVMIsASelectInst(*link))
            stamp = LLVMBuildSelect(unit->builder, operand(*link, 0), old, old, "");
        map_set(&stamps, *link, stamp);
    }
    for_each (link, chain.links)
        for (unsigned i = first_alternative(*link); is_choice(*link) && i < operand_count(*link);
             i++) {
            LLVMValueRef stamp =
                is_link(&chain, operand(*link, i)) ? map_get(&stamps, operand(*link, i)) : now;
            if (LLVMIsAPHINode(*link))
                add_incoming(map_get(&stamps, *link), stamp, LLVMGetIncomingBlock(*link, i));
            else
                LLVMSetOperand(map_get(&stamps, *link), i, stamp);
        }
    build_before(unit, chain.store);
    LLVMValueRef result = operand(chain.store, 0);
    LLVMBuildStore(unit->builder, is_link(&chain, result) ? map_get(&stamps, result) : now, cell);
}

static void leave_index_to_stamp(struct unit *unit, const struct foreach *loop,
                                 struct carried *carried) {
    struct chain chain = find_chain(unit->arena, body_parameter(loop, carried->parameter));
    LLVMValueRef x = body_parameter(loop, BODY_X),
                 value = chain.assigned.count ? chain.assigned.at[0] : NULL;
    if (!value || is_2d(loop) ||
        (value != x && !(LLVMIsACastInst(value) && operand(value, 0) == x)))
        return;
    for_each (other, chain.assigned)
        if (*other != value) return;
    carried->index_cast = value == x ? LLVMBitCast : opcode_of(value);
    LLVMInstructionEraseFromParent(chain.store);
}

void add_stamps(struct unit *unit, struct foreach *loop) {
    loop->stamp_type = is_2d(loop) ? int_type(unit, 64) : LLVMTypeOf(body_parameter(loop, BODY_X));
    for_each (carried, loop->carried) {
        carried->has_stamp =
            carried->kind == CARRIED_LAST ||
            (carried->kind == CARRIED_COMPANION && carried->partner->partner == carried);
        if (!carried->has_stamp) continue;
        add_stamp(unit, loop, carried);
        if (!loop->leaves_lanes_to_inner) leave_index_to_stamp(unit, loop, carried);
    }
}
