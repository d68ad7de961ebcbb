#include "support/edit.h"

#include <llvm-c/DebugInfo.h>

block_list predecessors_of(struct arena *arena, LLVMBasicBlockRef block) {
    block_list predecessors = {0};
    struct map seen = {.arena = arena};
    for_each_user (user, LLVMBasicBlockAsValue(block))
        if (LLVMIsATerminatorInst(user) && map_add(&seen, user))
            push(arena, predecessors, block_of(user));
    return predecessors;
}

LLVMValueRef only_source(LLVMValueRef phi) {
    LLVMValueRef found = NULL;
    for (unsigned i = 0; LLVMIsAPHINode(phi) && i < operand_count(phi); i++) {
        if (operand(phi, i) == phi) continue;
        if (found && operand(phi, i) != found) return NULL;
        found = operand(phi, i);
    }
    return found;
}

LLVMValueRef incoming_from(LLVMValueRef phi, LLVMBasicBlockRef from) {
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        if (LLVMGetIncomingBlock(phi, i) == from) return LLVMGetIncomingValue(phi, i);
    return NULL;
}

void add_incoming(LLVMValueRef phi, LLVMValueRef value, LLVMBasicBlockRef from) {
    LLVMAddIncoming(phi, &value, &from, 1);
}

static LLVMValueRef empty_phi_before(struct unit *unit, LLVMValueRef phi) {
    build_before(unit, phi);
    return LLVMBuildPhi(unit->builder, LLVMTypeOf(phi), "");
}

static void take_place_of(struct unit *unit, LLVMValueRef old, LLVMValueRef new) {
    const char *name = arena_printf(unit->arena, "%s", name_of(old));
    replace_instruction(old, new);
    set_name(new, name);
}

void rename_predecessor(struct unit *unit, LLVMBasicBlockRef block, LLVMBasicBlockRef from,
                        LLVMBasicBlockRef to) {
    for_each_phi (phi, block) {
        if (!incoming_from(phi, from)) continue;
        LLVMValueRef copy = empty_phi_before(unit, phi);
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
            LLVMBasicBlockRef source = LLVMGetIncomingBlock(phi, i);
            if (source == from) source = to;
            if (source) add_incoming(copy, LLVMGetIncomingValue(phi, i), source);
        }
        take_place_of(unit, phi, copy);
    }
}

void retarget(LLVMBasicBlockRef from, LLVMBasicBlockRef old_target, LLVMBasicBlockRef new_target) {
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(from);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++)
        if (LLVMGetSuccessor(jump, i) == old_target) LLVMSetSuccessor(jump, i, new_target);
}

void keep_only_edge(struct unit *unit, LLVMBasicBlockRef from, LLVMBasicBlockRef kept) {
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(from);
    /* A block of its own folds the several phi entries of a repeated edge into one. */
    unsigned repeats = 0;
    for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++)
        repeats += LLVMGetSuccessor(jump, i) == kept;
    if (repeats > 1) kept = merge_edges(unit, kept, &from, 1);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++)
        if (LLVMGetSuccessor(jump, i) != kept)
            rename_predecessor(unit, LLVMGetSuccessor(jump, i), from, NULL);
    build_before(unit, jump);
    LLVMBuildBr(unit->builder, kept);
    LLVMInstructionEraseFromParent(jump);
}

LLVMBasicBlockRef merge_edges(struct unit *unit, LLVMBasicBlockRef target,
                              const LLVMBasicBlockRef *sources, unsigned count) {
    LLVMBasicBlockRef merge = LLVMInsertBasicBlockInContext(unit->context, target, "merge");
    LLVMMoveBasicBlockAfter(merge, sources[count - 1]);
    build_before(unit, LLVMGetBasicBlockTerminator(sources[count - 1]));
    build_at_end(unit, merge);
    LLVMValueRef jump = LLVMBuildBr(unit->builder, target);
    struct map is_source = {.arena = unit->arena};
    for (unsigned i = 0; i < count; i++) {
        map_add(&is_source, sources[i]);
        retarget(sources[i], target, merge);
    }
    for_each_phi (phi, target) {
        LLVMValueRef rest = empty_phi_before(unit, phi), merged = incoming_from(phi, sources[0]);
        if (count > 1) {
            build_before(unit, jump);
            merged = LLVMBuildPhi(unit->builder, LLVMTypeOf(phi), "");
        }
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
            LLVMBasicBlockRef source = LLVMGetIncomingBlock(phi, i);
            if (!map_get(&is_source, source))
                add_incoming(rest, LLVMGetIncomingValue(phi, i), source);
            else if (count > 1)
                add_incoming(merged, LLVMGetIncomingValue(phi, i), source);
        }
        add_incoming(rest, merged, merge);
        take_place_of(unit, phi, rest);
    }
    return merge;
}

LLVMBasicBlockRef split_before(struct unit *unit, LLVMValueRef inst) {
    LLVMBasicBlockRef head = block_of(inst), tail = append_block(unit, function_of(inst), "rest");
    LLVMMoveBasicBlockAfter(tail, head);
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(inst);
    build_at_end(unit, tail);
    LLVMSetCurrentDebugLocation2(unit->builder, NULL);
    for (LLVMValueRef next; inst; inst = next) {
        next = LLVMGetNextInstruction(inst);
        const char *name = arena_printf(unit->arena, "%s", name_of(inst));
        LLVMInstructionRemoveFromParent(inst);
        LLVMInsertIntoBuilderWithName(unit->builder, inst, name);
    }
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(tail);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++)
        rename_predecessor(unit, LLVMGetSuccessor(jump, i), head, tail);
    build_at_end(unit, head);
    LLVMSetCurrentDebugLocation2(unit->builder, location);
    LLVMBuildBr(unit->builder, tail);
    return tail;
}

LLVMValueRef add_function_like(struct unit *unit, LLVMValueRef model, const char *suffix,
                               LLVMTypeRef type) {
    LLVMValueRef function = LLVMAddFunction(
        unit->module, arena_printf(unit->arena, "%s.%s", name_of(model), suffix), type);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    unsigned count = LLVMGetAttributeCountAtIndex(model, LLVMAttributeFunctionIndex);
    LLVMAttributeRef *attributes = new_array(unit->arena, LLVMAttributeRef, count);
    LLVMGetAttributesAtIndex(model, LLVMAttributeFunctionIndex, attributes);
    for (unsigned i = 0; i < count; i++)
        LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, attributes[i]);
    /* These describe what the model does, or its role. */
    static const char *const facts[] = {"memory",    "noreturn",     "speculatable", "allocsize",
                                        "allockind", "alwaysinline", "noinline"};
    for (unsigned i = 0; i < COUNT_OF(facts); i++) remove_attribute(function, facts[i]);
    static const char *const roles[] = {"lockstep-entry", "lockstep-kernel", "lockstep-lanes",
                                        "lockstep-symbol"};
    for (unsigned i = 0; i < COUNT_OF(roles); i++) remove_string_attribute(function, roles[i]);
    return function;
}

static LLVMValueRef copy_or_same(const struct map *copies, LLVMValueRef value) {
    LLVMValueRef copy = map_get(copies, value);
    return copy ? copy : value;
}

LLVMValueRef clone_function(struct unit *unit, LLVMValueRef function, struct map *copies) {
    struct arena scratch = {0};
    struct map own = {.arena = &scratch};
    if (!copies) copies = &own;
    LLVMValueRef clone =
        add_function_like(unit, function, "copy", LLVMGlobalGetValueType(function));
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        map_set(copies, LLVMGetParam(function, i), LLVMGetParam(clone, i));
        set_name(LLVMGetParam(clone, i), name_of(LLVMGetParam(function, i)));
    }
    for_each_block (block, function) {
        LLVMBasicBlockRef copy = append_block(unit, clone, LLVMGetBasicBlockName(block));
        map_set(copies, block, copy);
        build_at_end(unit, copy);
        for_each_in_block (inst, block) {
            LLVMSetCurrentDebugLocation2(unit->builder, LLVMInstructionGetDebugLoc(inst));
            LLVMValueRef twin;
            if (LLVMIsAPHINode(inst)) {
                twin = LLVMBuildPhi(unit->builder, LLVMTypeOf(inst), name_of(inst));
            } else {
                twin = LLVMInstructionClone(inst);
                LLVMInsertIntoBuilderWithName(unit->builder, twin, name_of(inst));
            }
            map_set(copies, inst, twin);
        }
    }
    for_each_instruction (inst, function) {
        LLVMValueRef twin = map_get(copies, inst);
        for (unsigned i = 0; i < operand_count(inst); i++) {
            LLVMValueRef value = copy_or_same(copies, operand(inst, i));
            if (LLVMIsAPHINode(inst))
                add_incoming(twin, value, map_get(copies, LLVMGetIncomingBlock(inst, i)));
            else
                LLVMSetOperand(twin, i, value);
        }
    }
    arena_free(&scratch);
    return clone;
}

void delete_body(LLVMValueRef function) {
    /* Erasing a block's last instruction would leave its debug records behind. */
    for_each_instruction (inst, function) {
        if (!is_unused(inst)) LLVMReplaceAllUsesWith(inst, LLVMGetPoison(LLVMTypeOf(inst)));
        for (unsigned i = 0; LLVMIsATerminatorInst(inst) && i < LLVMGetNumSuccessors(inst); i++)
            LLVMSetSuccessor(inst, i, LLVMGetEntryBasicBlock(function));
    }
    /* A block whose address is taken must have no other use, and the entry's never is. */
    while (LLVMGetLastBasicBlock(function)) LLVMDeleteBasicBlock(LLVMGetLastBasicBlock(function));
}

void mark_for_inlining(struct unit *unit, LLVMValueRef call) {
    LLVMRemoveCallSiteEnumAttribute(call, LLVMAttributeFunctionIndex, attribute_kind("noinline"));
    LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex,
                             make_attribute(unit, "alwaysinline", 0));
}

void inline_marked_calls(struct unit *unit) { run_module_passes(unit, "always-inline"); }

block_list blocks_between(struct arena *arena, LLVMBasicBlockRef first, LLVMBasicBlockRef after,
                          struct map *inside) {
    block_list blocks = {0};
    map_add(inside, first);
    push(arena, blocks, first);
    for (unsigned next = 0; next < blocks.count; next++) {
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(blocks.at[next]);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++) {
            LLVMBasicBlockRef successor = LLVMGetSuccessor(jump, i);
            if (successor != after && map_add(inside, successor)) push(arena, blocks, successor);
        }
    }
    return blocks;
}

void replace_operand(LLVMValueRef user, LLVMValueRef old, LLVMValueRef new) {
    for (unsigned i = 0; i < operand_count(user); i++)
        if (operand(user, i) == old) LLVMSetOperand(user, i, new);
}
