/* Moving blocks into a function of their own. */
#include "support/edit.h"

static void pass_results_through_locals(struct unit *unit, block_list blocks,
                                        const struct map *inside, LLVMBasicBlockRef last,
                                        LLVMBasicBlockRef after) {
    for_each (block, blocks)
        for_each_in_block (inst, *block) {
            value_list outside = {0};
            for_each_user (user, inst)
                if (!map_get(inside, block_of(user))) push(unit->arena, outside, user);
            if (!outside.count) continue;
            build_before(unit, LLVMGetBasicBlockTerminator(last));
            LLVMValueRef local = build_local(unit, LLVMTypeOf(inst), "result");
            LLVMBuildStore(unit->builder, inst, local);
            build_before(unit, first_non_phi(after));
            LLVMValueRef result = LLVMBuildLoad2(unit->builder, LLVMTypeOf(inst), local, "");
            for_each (user, outside) replace_operand(*user, inst, result);
        }
}

/* Adds the values that the blocks take from outside. `numbers` maps each to its place, plus one. */
static void collect_inputs(struct unit *unit, block_list blocks, const struct map *inside,
                           value_list *inputs, struct map *numbers) {
    for (size_t i = 0; i < inputs->count; i++)
        if (!LLVMIsConstant(inputs->at[i])) map_set(numbers, inputs->at[i], (void *)(i + 1));
    for_each (block, blocks)
        for_each_in_block (inst, *block)
            for (unsigned i = 0; i < operand_count(inst); i++) {
                LLVMValueRef value = operand(inst, i);
                bool is_input = LLVMIsAArgument(value) ||
                                (LLVMIsAInstruction(value) && !map_get(inside, block_of(value)));
                if (!is_input || map_get(numbers, value)) continue;
                push(unit->arena, *inputs, value);
                map_set(numbers, value, (void *)(size_t)inputs->count);
            }
}

static bool has_one_way_in(struct unit *unit, block_list blocks, const struct map *inside,
                           LLVMBasicBlockRef before) {
    for_each (block, blocks) {
        block_list sources = predecessors_of(unit->arena, *block);
        for_each (source, sources)
            if (*source != before && !map_get(inside, *source)) return false;
    }
    return true;
}

LLVMValueRef outline_blocks(struct unit *unit, LLVMBasicBlockRef first, LLVMBasicBlockRef after,
                            value_list leading, const char *suffix) {
    struct map inside = {.arena = unit->arena}, numbers = {.arena = unit->arena};
    block_list blocks = blocks_between(unit->arena, first, after, &inside);
    LLVMBasicBlockRef before = predecessors_of(unit->arena, first).at[0], last = NULL;
    if (!has_one_way_in(unit, blocks, &inside, before))
        report_error(unit, LLVMGetBasicBlockTerminator(before),
                     "internal error: code with several ways in was outlined");
    block_list sources = predecessors_of(unit->arena, after);
    for_each (source, sources)
        if (map_get(&inside, *source)) last = *source;
    if (last) pass_results_through_locals(unit, blocks, &inside, last, after);
    value_list inputs = leading;
    collect_inputs(unit, blocks, &inside, &inputs, &numbers);

    LLVMTypeRef *types = new_array(unit->arena, LLVMTypeRef, inputs.count);
    for (unsigned i = 0; i < inputs.count; i++) types[i] = LLVMTypeOf(inputs.at[i]);
    LLVMValueRef parent = LLVMGetBasicBlockParent(first);
    LLVMValueRef function = add_function_like(
        unit, parent, suffix, LLVMFunctionType(void_type(unit), types, inputs.count, false));
    for (unsigned i = 0; i < inputs.count; i++)
        set_name(LLVMGetParam(function, i), name_of(inputs.at[i]));

    LLVMBasicBlockRef site = LLVMInsertBasicBlockInContext(unit->context, first, suffix);
    build_before(unit, LLVMGetBasicBlockTerminator(before));
    build_at_end(unit, site);
    LLVMValueRef call = build_call(unit, function, inputs.at, inputs.count);
    LLVMBuildBr(unit->builder, after);
    retarget(before, first, site);

    for_each (block, blocks) {
        LLVMRemoveBasicBlockFromParent(*block);
        LLVMAppendExistingBasicBlock(function, *block);
        for_each_in_block (inst, *block)
            for (unsigned i = 0; i < operand_count(inst); i++) {
                size_t number = (size_t)map_get(&numbers, operand(inst, i));
                if (number) LLVMSetOperand(inst, i, LLVMGetParam(function, number - 1));
            }
    }
    if (last) {
        LLVMBasicBlockRef end = append_block(unit, function, "end");
        build_at_end(unit, end);
        LLVMBuildRetVoid(unit->builder);
        retarget(last, after, end);
        rename_predecessor(unit, after, last, site);
    }
    return call;
}
