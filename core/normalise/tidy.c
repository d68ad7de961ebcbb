/* Simplify a function and its control flow, without changing where its lanes rejoin. */
#include "analysis/cfg.h"
#include "analysis/effects.h"
#include "normalise/normalise.h"
#include "support/edit.h"

#define PIN "lockstep_pin"

enum { DEEPEST_HOISTED = 16 };

static bool has_branch(LLVMBasicBlockRef block) {
    return LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(block)) > 1;
}

static bool has_store(LLVMBasicBlockRef block) {
    for_each_in_block (inst, block)
        if (has_side_effects(inst)) return true;
    return false;
}

/* SimplifyCFG copies a small block to thread a jump through it, unless it holds a convergent call.
 * Two copies of a store would not act in iteration order, and a loop whose header was bypassed
 * would no longer rejoin its lanes where the source does. */
static void pin_blocks(struct unit *unit, LLVMValueRef function) {
    struct arena scratch = {0};
    const struct cfg *cfg = analyse_cfg(&scratch, function);
    for_each (node, cfg->nodes) {
        LLVMBasicBlockRef block = (*node)->block;
        if (!is_header(*node) && !has_store(block)) continue;
        build_before(unit, LLVMGetBasicBlockTerminator(block));
        add_attribute(unit, callee_of(build_named_call(unit, PIN, void_type(unit), NULL, 0)),
                      "convergent");
    }
    arena_free(&scratch);
}

static void remove_pins(struct unit *unit) {
    LLVMValueRef pin = LLVMGetNamedFunction(unit->module, PIN);
    if (!pin) return;
    while (!is_unused(pin)) LLVMInstructionEraseFromParent(LLVMGetUser(LLVMGetFirstUse(pin)));
    LLVMDeleteFunction(pin);
}

/* The pass that merges returns merges dead ends too, even those in and outside a foreach. */
static void separate_dead_ends(struct unit *unit, LLVMValueRef function) {
    for_each_block (block, function) {
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(block);
        if (LLVMGetNumSuccessors(jump) != 1 ||
            opcode_of(LLVMGetFirstInstruction(LLVMGetSuccessor(jump, 0))) != LLVMUnreachable)
            continue;
        build_before(unit, jump);
        LLVMBuildUnreachable(unit->builder);
        LLVMInstructionEraseFromParent(jump);
    }
    run_function_passes(unit, function, "unreachableblockelim");
}

/* A failed assertion never returns, so it may as well lead to where the other lanes go. Then it
 * makes no loop divergent, and leaves no mask behind. */
static void rejoin_dead_end(struct unit *unit, LLVMBasicBlockRef block) {
    LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
    if (opcode_of(end) != LLVMUnreachable) return;
    block_list sources = predecessors_of(unit->arena, block);
    if (sources.count != 1 || !has_branch(sources.at[0])) return;
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(sources.at[0]);
    LLVMBasicBlockRef other = LLVMGetSuccessor(branch, LLVMGetSuccessor(branch, 0) == block);
    if (other == block || builtin_of(LLVMGetCondition(branch)) == BUILTIN_FOREACH) return;
    LLVMBasicBlockRef join = merge_edges(unit, other, sources.at, 1);
    LLVMMoveBasicBlockBefore(block, join);
    build_before(unit, end);
    LLVMBuildBr(unit->builder, join);
    LLVMInstructionEraseFromParent(end);
}

/* Moves to the first block a value that is plain arithmetic on what is known there. */
static bool hoist_to_entry(struct unit *unit, LLVMValueRef value, unsigned depth) {
    if (!LLVMIsAInstruction(value)) return true;
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(function_of(value));
    if (block_of(value) == entry) return true;
    if (!depth || LLVMIsAPHINode(value) || LLVMIsACallInst(value) || !can_speculate(value))
        return false;
    for (unsigned i = 0; i < operand_count(value); i++)
        if (!hoist_to_entry(unit, operand(value, i), depth - 1)) return false;
    move_before(unit, value, LLVMGetBasicBlockTerminator(entry));
    return true;
}

/* An index that an inner loop was the first to compute would come out of it through a phi, and so
 * seem to vary. */
static bool hoist_invariant_results(struct unit *unit, LLVMValueRef function) {
    bool changed = false;
    for_each_block (block, function)
        for_each_phi (phi, block) {
            LLVMValueRef value = only_source(phi);
            if (!value || !hoist_to_entry(unit, value, DEEPEST_HOISTED)) continue;
            replace_instruction(phi, value);
            changed = true;
        }
    return changed;
}

void tidy_function(struct unit *unit, LLVMValueRef function) {
    /* Alias analysis knows one lane, and would carry a load past another lane's store. */
    bool may_share_buffers = builtins_reached(unit->arena, function) & only(BUILTIN_LANE);
    split_locals(unit, function);
    run_function_passes(unit, function, may_share_buffers ? "early-cse" : "early-cse<memssa>");
    pin_blocks(unit, function);
    run_function_passes(unit, function, "simplifycfg<keep-loops>");
    remove_pins(unit);
    /* Loads were reused only up to each join, and the copies of one index must agree. */
    if (may_share_buffers) run_function_passes(unit, function, "early-cse");
    run_function_passes(unit, function,
                        "instsimplify,adce,lower-switch,unreachableblockelim,mergereturn");
    separate_dead_ends(unit, function);
    make_reducible(unit, function);
    for_each_block (block, function) rejoin_dead_end(unit, block);
    tie_exit_paths(unit, function);
    run_function_passes(unit, function, "lcssa");
    while (hoist_invariant_results(unit, function)) continue;
}
