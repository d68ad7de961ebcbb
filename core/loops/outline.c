/* Move a foreach's body into a function. One call of it then stands for the whole loop. */
#include "analysis/address.h"
#include "loops/foreach.h"
#include "support/edit.h"

#include <llvm-c/DebugInfo.h>

value_list outermost_foreach_markers(struct unit *unit, LLVMValueRef function) {
    struct arena scratch = {0};
    const struct cfg *cfg = analyse_cfg(&scratch, function);
    const bool *is_inside = blocks_under(&scratch, cfg, BUILTIN_FOREACH);
    value_list markers = {0};
    for_each (node, cfg->nodes)
        if (!is_inside[(*node)->order] && branches_on(*node, BUILTIN_FOREACH))
            push(unit->arena, markers,
                 LLVMGetCondition(LLVMGetBasicBlockTerminator((*node)->block)));
    arena_free(&scratch);
    return markers;
}

LLVMValueRef build_extended(struct unit *unit, unsigned flags, bool is_y, LLVMValueRef value) {
    return LLVMBuildIntCast2(unit->builder, value, int_type(unit, 64),
                             !!(flags & (is_y ? FOREACH_Y_SIGNED : FOREACH_X_SIGNED)), "");
}

LLVMValueRef build_extent(struct unit *unit, unsigned flags, bool is_y, LLVMValueRef low,
                          LLVMValueRef high) {
    return LLVMBuildSub(unit->builder, build_extended(unit, flags, is_y, high),
                        build_extended(unit, flags, is_y, low), "");
}

static bool uses_header_value(LLVMValueRef inst, LLVMBasicBlockRef header, LLVMBasicBlockRef body) {
    for (unsigned i = 0; i < operand_count(inst); i++) {
        LLVMValueRef value = operand(inst, i);
        if (LLVMIsAInstruction(value) && (block_of(value) == header || block_of(value) == body))
            return true;
    }
    return false;
}

/* Leaves the header only its phis, its indices and its marker. */
static void empty_header(struct unit *unit, struct foreach_blocks *blocks, LLVMValueRef marker) {
    LLVMValueRef body_start = LLVMGetFirstInstruction(blocks->body);
    for_each_in_block (inst, blocks->header) {
        if (inst == marker || LLVMIsAPHINode(inst) || LLVMIsATerminatorInst(inst)) continue;
        if (builtin_of(inst) == BUILTIN_INDEX)
            blocks->index[!LLVMIsNull(operand(inst, 0))] = inst;
        else if (has_side_effects(inst) || uses_header_value(inst, blocks->header, blocks->body))
            move_before(unit, inst, body_start);
        else
            move_before(unit, inst, LLVMGetBasicBlockTerminator(blocks->before));
    }
}

struct foreach_blocks isolate_foreach(struct unit *unit, LLVMValueRef marker) {
    struct foreach_blocks blocks = {.header = block_of(marker)};
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(blocks.header);
    blocks.body = merge_edges(unit, LLVMGetSuccessor(jump, 0), &blocks.header, 1);
    blocks.exit = merge_edges(unit, LLVMGetSuccessor(jump, 1), &blocks.header, 1);

    struct map inside = {.arena = unit->arena};
    blocks.inside = blocks_between(unit->arena, blocks.body, blocks.header, &inside);
    block_list sources = predecessors_of(unit->arena, blocks.header), entries = {0}, latches = {0};
    for_each (source, sources) {
        if (map_get(&inside, *source))
            push(unit->arena, latches, *source);
        else
            push(unit->arena, entries, *source);
    }
    blocks.before = merge_edges(unit, blocks.header, entries.at, entries.count);
    if (latches.count) {
        blocks.latch = merge_edges(unit, blocks.header, latches.at, latches.count);
        push(unit->arena, blocks.inside, blocks.latch);
    }
    empty_header(unit, &blocks, marker);
    return blocks;
}

static bool is_used_in(const struct map *inside, LLVMValueRef user) {
    return map_get(inside, block_of(user));
}

/* Puts a header phi in a local, which the body loads first and stores last. */
static LLVMValueRef demote(struct unit *unit, const struct foreach_blocks *blocks,
                           const struct map *inside, LLVMValueRef phi) {
    LLVMTypeRef type = LLVMTypeOf(phi);
    build_before(unit, LLVMGetBasicBlockTerminator(blocks->before));
    LLVMValueRef local = build_local(unit, type, name_of(phi));
    LLVMBuildStore(unit->builder, incoming_from(phi, blocks->before), local);
    build_before(unit, LLVMGetBasicBlockTerminator(blocks->latch));
    LLVMBuildStore(unit->builder, incoming_from(phi, blocks->latch), local);

    build_before(unit, LLVMGetFirstInstruction(blocks->body));
    LLVMValueRef during = LLVMBuildLoad2(unit->builder, type, local, "");
    value_list users = users_of(unit->arena, phi);
    for_each (user, users)
        if (is_used_in(inside, *user) || block_of(*user) == blocks->header)
            replace_operand(*user, phi, during);
    build_before(unit, LLVMGetFirstInstruction(blocks->exit));
    replace_instruction(phi, LLVMBuildLoad2(unit->builder, type, local, ""));
    return local;
}

static bool is_only_used_in(const struct map *inside, LLVMValueRef value) {
    for_each_user (user, value)
        if (!is_used_in(inside, user)) return false;
    return true;
}

/* Locals whose life starts in the body are its own. */
static void take_private_locals(struct unit *unit, const struct foreach_blocks *blocks,
                                const struct map *inside) {
    value_list locals = {0};
    for_each (block, blocks->inside)
        for_each_in_block (inst, *block) {
            LLVMValueRef local =
                calls_intrinsic(inst, "llvm.lifetime.start") ? local_of_lifetime(inst) : NULL;
            if (is_fixed_alloca(local) && is_only_used_in(inside, local))
                push(unit->arena, locals, local);
        }
    for_each (local, locals)
        if (*local != LLVMGetFirstInstruction(blocks->body))
            move_before(unit, *local, LLVMGetFirstInstruction(blocks->body));
}

static LLVMValueRef copy_address(struct unit *unit, LLVMValueRef address) {
    if (!LLVMIsAGetElementPtrInst(address)) return address;
    LLVMValueRef copy = LLVMInstructionClone(address);
    LLVMSetOperand(copy, 0, copy_address(unit, operand(address, 0)));
    LLVMInsertIntoBuilder(unit->builder, copy);
    return copy;
}

/* An address in one of the body's own locals may have been hoisted out of it. */
static void erase_if_unused(LLVMValueRef address) {
    if (!LLVMIsAGetElementPtrInst(address) || !is_unused(address)) return;
    LLVMValueRef base = operand(address, 0);
    LLVMInstructionEraseFromParent(address);
    erase_if_unused(base);
}

/* The body must take an outer array as one pointer, or its parts would seem unrelated. */
static void take_addresses_in_locals(struct unit *unit, const struct foreach_blocks *blocks,
                                     const struct map *inside) {
    struct map copies = {.arena = unit->arena};
    build_before(unit, LLVMGetFirstInstruction(blocks->body));
    for_each (block, blocks->inside)
        for_each_in_block (inst, *block)
            for (unsigned i = 0; i < operand_count(inst); i++) {
                LLVMValueRef address = LLVMIsAGetElementPtrInst(operand(inst, i));
                if (!address || is_used_in(inside, address) ||
                    !LLVMIsAAllocaInst(underlying_pointer(address)))
                    continue;
                if (!map_get(&copies, address))
                    map_set(&copies, address, copy_address(unit, address));
                LLVMSetOperand(inst, i, map_get(&copies, address));
                erase_if_unused(address);
            }
}

static void add_carried(struct unit *unit, struct foreach *loop,
                        const struct foreach_blocks *blocks, const struct map *inside,
                        value_list *leading) {
    for_each_phi (phi, blocks->header) {
        LLVMValueRef next = blocks->latch ? incoming_from(phi, blocks->latch) : phi;
        if (next == phi) {
            replace_instruction(phi, incoming_from(phi, blocks->before));
            continue;
        }
        push(unit->arena, loop->carried,
             {.name = variable_name(unit->arena, phi),
              .type = LLVMTypeOf(phi),
              .parameter = leading->count});
        push(unit->arena, *leading, demote(unit, blocks, inside, phi));
        push(unit->arena, *leading, LLVMConstNull(pointer_type(unit)));
    }
}

struct foreach *outline_foreach(struct unit *unit, LLVMValueRef marker) {
    struct foreach *loop = new_array(unit->arena, struct foreach, 1);
    loop->flags = LLVMConstIntGetZExtValue(operand(marker, 0));
    struct foreach_blocks blocks = isolate_foreach(unit, marker);
    struct map inside = {.arena = unit->arena};
    for_each (block, blocks.inside) map_add(&inside, *block);
    take_addresses_in_locals(unit, &blocks, &inside);
    take_private_locals(unit, &blocks, &inside);

    value_list leading = {0};
    static const unsigned bounds[] = {3, 4, 1, 2};
    for (size_t axis = 0; axis < 2; axis++)
        push(unit->arena, leading,
             blocks.index[axis] ? blocks.index[axis]
                                : LLVMConstNull(LLVMTypeOf(operand(marker, bounds[2 * axis]))));
    for (unsigned i = 0; i < COUNT_OF(bounds); i++)
        push(unit->arena, leading, operand(marker, bounds[i]));
    add_carried(unit, loop, &blocks, &inside, &leading);
    /* A bound may have been a phi that is gone now. */
    for (unsigned i = 0; i < COUNT_OF(bounds); i++)
        leading.at[BODY_X0 + i] = operand(marker, bounds[i]);

    loop->call = outline_blocks(unit, blocks.body, blocks.header, leading, "body");
    loop->body = callee_of(loop->call);
    set_string_attribute(loop->body, "lockstep-body", "");
    LLVMInstructionSetDebugLoc(loop->call, LLVMInstructionGetDebugLoc(marker));
    LLVMBasicBlockRef site = block_of(loop->call);
    retarget(site, blocks.header, blocks.exit);
    keep_only_edge(unit, blocks.header, site);
    LLVMInstructionEraseFromParent(marker);
    for (unsigned axis = 0; axis < 2; axis++)
        if (blocks.index[axis])
            replace_instruction(blocks.index[axis], LLVMConstNull(LLVMTypeOf(blocks.index[axis])));
    return loop;
}
