/* Decides whether a kernel is bundled, and in what shape. */
#include "analysis/effects.h"
#include "kernel/bundle.h"
#include "kernel/variation.h"

enum {
    WIDEST_ACCESS = 16,
    USUAL_MEMBERS = 8,
    BLOCK_MEMBERS = 32,
    /* Members whose accesses lie further apart, in elements, would not fill a wide one. */
    LONGEST_STRIDE = 4,
    /* In instructions, for one member and for all. */
    LARGEST_BODY = 600,
    LARGEST_BUNDLE = 2400,
    MATH_FUNCTION = 20,
    /* More would leave a multiprocessor too few groups. */
    MOST_SHARED_BYTES = 24 << 10,
    DEEPEST_EXPRESSION = 8,
};

/* Members take turns, so none may wait for another, or order its accesses with another's. */
static bool can_be_bundled(LLVMValueRef inst) {
    if (LLVMIsACallInst(inst))
        return callee_of(inst) && LLVMIsDeclaration(callee_of(inst)) &&
               builtin_of(inst) != BUILTIN_DYNAMIC_SHARED;
    if (LLVMIsATerminatorInst(inst)) return LLVMIsABranchInst(inst) || LLVMIsAReturnInst(inst);
    if (LLVMIsAAtomicRMWInst(inst)) return LLVMGetOrdering(inst) == LLVMAtomicOrderingMonotonic;
    return is_plain_access(inst) || !(may_read(inst) || has_side_effects(inst));
}

static bool is_candidate(struct unit *unit, const struct kernel *kernel) {
    if (kernel->observes_lanes || kernel->argument_bytes > MOST_BUNDLE_ARGUMENT_BYTES ||
        has_locals_in_memory(kernel) || count_instructions(kernel->body) > LARGEST_BODY)
        return false;
    for_each_instruction (inst, kernel->body)
        if (!can_be_bundled(inst)) return false;
    if (!kernel->has_barrier) return !kernel->shared.count;
    /* At the grid's edge a thread goes on to its next member, and could not skip barriers. */
    const struct variation *variation = analyse_variation(unit, kernel);
    return !variation->has_early_returns && !variation->has_parted_barrier;
}

static unsigned axes_used(LLVMValueRef body) {
    unsigned axes = 0;
    for_each_instruction (inst, body)
        if (builtin_of(inst) == BUILTIN_GLOBAL_ID || builtin_of(inst) == BUILTIN_GROUP_ID)
            axes |= 1u << LLVMConstIntGetZExtValue(operand(inst, 0));
    return axes & (ALONG_X | ALONG_Y);
}

static bool is_looked_up(const struct bundle *bundle, LLVMValueRef value, unsigned depth) {
    if (!(axes_of(bundle, value) & ALONG_X) || depth > DEEPEST_EXPRESSION) return false;
    if (LLVMIsALoadInst(value)) return true;
    for (unsigned i = 0; i < operand_count(value) && !LLVMIsAPHINode(value); i++)
        if (is_looked_up(bundle, operand(value, i), depth + 1)) return true;
    return false;
}

/* Marks the arguments which, if they are round numbers, put the first member's access at a known
 * distance from an aligned address. */
static bool mark_terms(const struct bundle *bundle, LLVMValueRef value, unsigned depth) {
    if (LLVMIsAArgument(value)) {
        const struct argument *argument = &bundle->kernel->arguments[parameter_number(value)];
        bundle->multiples[parameter_number(value)] = !argument->is_indirect;
        return !argument->is_indirect;
    }
    if (builtin_of(value) == BUILTIN_GLOBAL_ID) return LLVMIsNull(operand(value, 0));
    LLVMOpcode opcode = opcode_of(value);
    if (++depth > DEEPEST_EXPRESSION) return false;
    if (opcode == LLVMMul) {
        for (unsigned i = 0; i < 2; i++)
            if (!LLVMIsConstant(operand(value, i)) && mark_terms(bundle, operand(value, i), depth))
                return true;
        return false;
    }
    if (opcode != LLVMAdd && opcode != LLVMSub && opcode != LLVMSExt && opcode != LLVMZExt &&
        opcode != LLVMGetElementPtr)
        return LLVMIsAConstantInt(value);
    for (unsigned i = 0; i < operand_count(value); i++)
        if (!mark_terms(bundle, operand(value, i), depth)) return false;
    return true;
}

/* How many consecutive members fill the widest access. 0 if some access would stay narrow: those
 * of neighbouring threads would then no longer be adjacent. */
static unsigned members_for_wide_accesses(struct unit *unit, const struct bundle *bundle) {
    unsigned members = 0;
    for_each_instruction (inst, bundle->kernel->body) {
        if (builtin_of(inst) == BUILTIN_LOCAL_ID || builtin_of(inst) == BUILTIN_GROUP_ID) return 0;
        if (!is_plain_access(inst) && !LLVMIsAAtomicRMWInst(inst)) continue;
        LLVMValueRef address = address_of(inst);
        if (!(axes_of(bundle, address) & ALONG_X) || is_looked_up(bundle, address, 0)) continue;
        bool is_in_turn = map_get(&bundle->in_turn, block_of(inst));
        int64_t stride, bytes = (int64_t)accessed_bytes(unit, inst);
        if (is_in_turn || !is_plain_access(inst) || WIDEST_ACCESS % bytes ||
            !has_stride(unit, bundle, address, &stride) || stride <= 0 ||
            stride > LONGEST_STRIDE * bytes || !mark_terms(bundle, address, 0))
            return 0;
        members = MAX(members, WIDEST_ACCESS / bytes);
    }
    return members;
}

static unsigned copies_of(const struct bundle *bundle, LLVMValueRef value) {
    unsigned axes = axes_of(bundle, value);
    return (axes & ALONG_X ? bundle->size[0] : 1) * (axes & ALONG_Y ? bundle->size[1] : 1);
}

static unsigned length_of(LLVMValueRef inst) {
    return is_math_call(inst) && !calls_intrinsic(inst, "llvm.fmuladd") ? MATH_FUNCTION : 1;
}

static bool is_too_large(const struct unit *unit, const struct bundle *bundle) {
    uint64_t instructions = 0, shared_bytes = 0;
    for_each_instruction (inst, bundle->kernel->body)
        instructions += (uint64_t)copies_of(bundle, inst) * length_of(inst);
    for_each (local, bundle->kernel->shared)
        shared_bytes += copies_of(bundle, *local) * fixed_alloca_bytes(unit, *local);
    return instructions > LARGEST_BUNDLE || shared_bytes > MOST_SHARED_BYTES;
}

static void pick_size(struct unit *unit, struct bundle *bundle, unsigned axes) {
    unsigned wide = bundle->kernel->has_barrier ? 0 : members_for_wide_accesses(unit, bundle);
    bundle->is_consecutive = wide > 1;
    bool has_rows = axes & ALONG_Y;
    /* In a loop over two dimensions, a larger bundle shares more loads. */
    unsigned members = has_rows && bundle->has_loop ? BLOCK_MEMBERS : USUAL_MEMBERS;
    bundle->size[0] = bundle->is_consecutive ? wide : has_rows ? MIN(members / 2, 8) : members;
    if (members == BLOCK_MEMBERS) bundle->size[0] = MAX(bundle->size[0], 4);
    bundle->size[1] = has_rows ? MAX(members / bundle->size[0], 1) : 1;
    while (bundle->size[0] > 1 && is_too_large(unit, bundle))
        bundle->size[bundle->size[1] > 1] /= 2;
    for (unsigned i = 0; i < LLVMCountParams(bundle->kernel->body); i++) {
        bool is_pointer = kind_of(LLVMGetParam(bundle->kernel->body, i)) == LLVMPointerTypeKind;
        bundle->multiples[i] *= !bundle->is_consecutive ? 0
                                : is_pointer            ? WIDEST_ACCESS
                                                        : bundle->size[0];
    }
}

/* Fewer threads would then do the same work, with no more of it at once. */
static bool takes_turns_in_loop(const struct bundle *bundle) {
    for_each (node, bundle->cfg->nodes) {
        if (!(*node)->loop || !map_get(&bundle->in_turn, (*node)->block)) continue;
        for_each_in_block (inst, (*node)->block)
            if (has_side_effects(inst)) return true;
    }
    return false;
}

struct bundle *plan_bundle(struct unit *unit, const struct kernel *kernel) {
    unsigned axes = axes_used(kernel->body);
    if (!(axes & ALONG_X) || !is_candidate(unit, kernel)) return NULL;
    struct bundle *bundle = new_array(unit->arena, struct bundle, 1);
    *bundle = (struct bundle){.kernel = kernel,
                              .cfg = analyse_cfg(unit->arena, kernel->body),
                              .axes_of = {.arena = unit->arena},
                              .fork_of = {.arena = unit->arena},
                              .in_turn = {.arena = unit->arena},
                              .multiples =
                                  new_array(unit->arena, unsigned, LLVMCountParams(kernel->body))};
    bundle->has_loop = bundle->cfg->loops.count;
    if (!find_differences(unit, bundle, axes) || takes_turns_in_loop(bundle)) return NULL;
    pick_size(unit, bundle, axes);
    return bundle->size[0] > 1 ? bundle : NULL;
}
