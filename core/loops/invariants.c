#include "loops/invariants.h"
#include "analysis/induction.h"
#include "support/edit.h"
#include "support/flow.h"

enum { DEEPEST_INVARIANT = 24 };

/* From the most to the least certain. */
enum invariance { UNDECIDED, FIXED, FIXED_IN_ROW, CHANGES };

/* Whether the header only tests a counter, so that its first value says if the loop is entered. */
static bool read_loop_test(const struct cfg *cfg, const struct node *node, LLVMValueRef *phi,
                           struct induction *counter) {
    for_each_phi (each, node->block)
        if (has_operand(branch_condition(node), each) && read_induction(cfg, each, counter)) {
            *phi = each;
            return true;
        }
    return false;
}

static enum invariance invariance_of(struct sharing *sharing, LLVMValueRef value, unsigned depth);

static enum invariance of_branch(struct sharing *sharing, const struct node *node, unsigned depth) {
    if (node->successors.count < 2) return FIXED;
    LLVMValueRef phi;
    struct induction counter;
    if (!read_loop_test(sharing->shapes->cfg, node, &phi, &counter))
        return invariance_of(sharing, branch_condition(node), depth);
    enum invariance first = invariance_of(sharing, counter.first, depth),
                    limit = invariance_of(sharing, counter.limit, depth);
    return MAX(first, limit);
}

/* That of whether an iteration comes to the block. */
static enum invariance of_reaching(struct sharing *sharing, const struct node *node,
                                   unsigned depth) {
    enum invariance result = FIXED;
    while (node->parent && result != CHANGES) {
        if (node->always_follows) {
            node = node->parent;
            continue;
        }
        if (follows_loop(node) || !(node = way_in(node))) return CHANGES;
        enum invariance branch = of_branch(sharing, node, depth);
        result = MAX(result, branch);
    }
    return result;
}

/* Whether the code just before the loop reads the same object, at least as far in. */
static bool is_read_before(const struct sharing *sharing, LLVMValueRef base, int64_t end) {
    struct address_reader reader = {sharing->unit, sharing->arena, .is_lenient = false};
    LLVMValueRef inst = sharing->loop->call;
    for (unsigned blocks = 0; blocks < DEEPEST_INVARIANT; blocks++) {
        LLVMBasicBlockRef block = block_of(inst);
        while ((inst = LLVMGetPreviousInstruction(inst))) {
            if (LLVMIsACallInst(inst) && has_side_effects(inst)) return false;
            if (!is_plain_access(inst)) continue;
            struct address read = read_address(&reader, address_of(inst));
            if (read.base == base && !read.terms.count &&
                read.offset + (int64_t)accessed_bytes(sharing->unit, inst) >= end)
                return true;
        }
        block_list sources = predecessors_of(sharing->arena, block);
        if (sources.count != 1) break;
        inst = LLVMGetBasicBlockTerminator(sources.at[0]);
    }
    return false;
}

static bool is_always_readable(const struct sharing *sharing, LLVMValueRef load) {
    struct address_reader reader = {sharing->unit, sharing->arena, .is_lenient = false};
    struct address address = read_address(&reader, address_of(load));
    if (address.terms.count || address.offset < 0 || address.offset > INT32_MAX) return false;
    uint64_t end = (uint64_t)address.offset + accessed_bytes(sharing->unit, load);
    int number = parameter_number(address.base);
    LLVMValueRef base = number < 0 ? address.base : operand(sharing->loop->call, number);
    if (LLVMIsAGlobalVariable(base))
        return LLVMGetLinkage(base) != LLVMExternalWeakLinkage &&
               LLVMTypeIsSized(LLVMGlobalGetValueType(base)) &&
               end <= size_of(sharing->unit, LLVMGlobalGetValueType(base));
    if (number < 0) return false;
    return LLVMIsAAllocaInst(base) ? end <= alloca_bytes(sharing->unit, base)
                                   : is_read_before(sharing, base, (int64_t)end);
}

/* Whether it may be done only where the body does it. */
static bool needs_guard(const struct sharing *sharing, LLVMValueRef inst) {
    return !can_speculate(inst) && !sharing->early_kind &&
           !(LLVMIsALoadInst(inst) && is_always_readable(sharing, inst));
}

static enum invariance of_phi(struct sharing *sharing, LLVMValueRef phi, unsigned depth) {
    const struct cfg *cfg = sharing->shapes->cfg;
    const struct node *join = node_of(cfg, phi);
    if (sharing->early_kind || is_header(join)) return CHANGES;
    enum invariance result = FIXED;
    for (unsigned i = 1; i < operand_count(phi); i++) {
        const struct node *from = node_of_block(cfg, LLVMGetIncomingBlock(phi, i));
        if (from->loop != join->loop) return CHANGES;
        enum invariance reaching = of_reaching(sharing, from, depth),
                        branch = of_branch(sharing, from, depth);
        result = MAX(result, MAX(reaching, branch));
    }
    return result;
}

/* Apart from its operands. */
static enum invariance of_instruction(struct sharing *sharing, LLVMValueRef inst, unsigned depth) {
    if (LLVMIsAPHINode(inst)) return of_phi(sharing, inst, depth);
    if (can_speculate(inst)) return builtin_of(inst) ? CHANGES : FIXED;
    if (sharing->early_kind) return LLVMGetMetadata(inst, sharing->early_kind) ? FIXED : CHANGES;
    if (!is_trapping_division(inst) && !(LLVMIsALoadInst(inst) && is_plain_access(inst)))
        return CHANGES;
    return needs_guard(sharing, inst)
               ? of_reaching(sharing, node_of(sharing->shapes->cfg, inst), depth)
               : FIXED;
}

static enum invariance invariance_of(struct sharing *sharing, LLVMValueRef value, unsigned depth) {
    const struct foreach *loop = sharing->loop;
    if (LLVMIsConstant(value)) return FIXED;
    if (!loop || !depth || !is_uniform(shape_of(sharing->shapes, value))) return CHANGES;
    if (LLVMIsAArgument(value)) {
        if (value == body_parameter(loop, BODY_Y)) return FIXED_IN_ROW;
        return local_at(sharing->shapes, value) ? CHANGES : FIXED;
    }
    enum invariance result = (uintptr_t)map_get(&sharing->invariance, value);
    if (result) return result;
    result = of_instruction(sharing, value, depth - 1);
    for (unsigned i = 0; result != CHANGES && i < operand_count(value); i++) {
        enum invariance source = invariance_of(sharing, operand(value, i), depth - 1);
        result = MAX(result, source);
    }
    map_set(&sharing->invariance, value, (void *)(uintptr_t)result);
    return result;
}

bool is_invariant(struct sharing *sharing, LLVMValueRef value) {
    return invariance_of(sharing, value, DEEPEST_INVARIANT) != CHANGES;
}

bool depends_on_row(struct sharing *sharing, LLVMValueRef value) {
    return invariance_of(sharing, value, DEEPEST_INVARIANT) == FIXED_IN_ROW;
}

/* Whether some guard may hold for `copy` that does not for `value`. */
static bool is_guarded_otherwise(const struct sharing *sharing, LLVMValueRef value,
                                 const struct node *copy, unsigned *steps) {
    if (!LLVMIsAInstruction(value)) return false;
    const struct node *node = node_of(sharing->shapes->cfg, value);
    if (dominates(node, copy) || always_runs(node)) return false;
    if (++*steps > DEEPEST_INVARIANT || needs_guard(sharing, value)) return true;
    for (unsigned i = 0; i < operand_count(value); i++)
        if (is_guarded_otherwise(sharing, operand(value, i), copy, steps)) return true;
    return false;
}

void note_stand_in(struct sharing *sharing, struct stand_in pair) {
    if (sharing->loop &&
        is_guarded_otherwise(sharing, pair.first, node_of(sharing->shapes->cfg, pair.copy),
                             &(unsigned){0}))
        map_set(&sharing->invariance, pair.first, (void *)(uintptr_t)CHANGES);
}

/* The body may never use the value, and then it may overflow. */
static LLVMValueRef insert_frozen(struct unit *unit, LLVMValueRef copy) {
    LLVMInsertIntoBuilder(unit->builder, copy);
    return LLVMBuildFreeze(unit->builder, copy, "");
}

/* Whether `from` goes on to `to`, the first time round. */
static LLVMValueRef build_takes_edge(struct sharing *sharing, struct map *copies,
                                     const struct node *from, const struct node *to) {
    struct unit *unit = sharing->unit;
    if (from->successors.count < 2) return const_bool(unit, true);
    LLVMValueRef condition = branch_condition(from), phi;
    struct induction counter;
    if (read_loop_test(sharing->shapes->cfg, from, &phi, &counter)) {
        condition = LLVMInstructionClone(condition);
        replace_operand(condition, phi, counter.first);
        for (unsigned i = 0; i < 2; i++)
            LLVMSetOperand(condition, i, build_invariant(sharing, copies, operand(condition, i)));
        condition = insert_frozen(unit, condition);
    } else {
        condition = build_invariant(sharing, copies, condition);
    }
    return from->successors.at[0] == to ? condition : LLVMBuildNot(unit->builder, condition, "");
}

/* Mirrors of_reaching. */
static LLVMValueRef build_reaches(struct sharing *sharing, struct map *copies,
                                  const struct node *node) {
    LLVMValueRef result = const_bool(sharing->unit, true);
    for (const struct node *above; node->parent; node = above) {
        above = node->always_follows ? node->parent : way_in(node);
        if (!node->always_follows)
            result = LLVMBuildAnd(sharing->unit->builder,
                                  build_takes_edge(sharing, copies, above, node), result, "");
    }
    return result;
}

static LLVMValueRef build_phi(struct sharing *sharing, struct map *copies, LLVMValueRef phi) {
    const struct cfg *cfg = sharing->shapes->cfg;
    LLVMBuilderRef builder = sharing->unit->builder;
    LLVMValueRef result = build_invariant(sharing, copies, operand(phi, 0));
    for (unsigned i = 1; i < operand_count(phi); i++) {
        const struct node *from = node_of_block(cfg, LLVMGetIncomingBlock(phi, i));
        LLVMValueRef reaches = build_reaches(sharing, copies, from),
                     leads_here = build_takes_edge(sharing, copies, from, node_of(cfg, phi)),
                     value = build_invariant(sharing, copies, operand(phi, i));
        result = LLVMBuildSelect(builder, LLVMBuildAnd(builder, reaches, leads_here, ""), value,
                                 result, "");
    }
    return result;
}

/* Where the body does not come, a load reads a zero and a division divides by one. */
static void guard(struct sharing *sharing, struct map *copies, LLVMValueRef inst,
                  LLVMValueRef copy) {
    struct unit *unit = sharing->unit;
    LLVMValueRef reaches = build_reaches(sharing, copies, node_of(sharing->shapes->cfg, inst));
    if (LLVMIsConstant(reaches) && !LLVMIsNull(reaches)) return;
    bool is_load = LLVMIsALoadInst(inst);
    LLVMSetMetadata(copy, metadata_kind(unit, "tbaa"), NULL);
    LLVMValueRef harmless = is_load ? new_variable(unit, LLVMConstNull(LLVMTypeOf(inst)))
                                    : const_int(LLVMTypeOf(inst), 1);
    if (is_load) LLVMSetAlignment(harmless, LLVMGetAlignment(inst));
    LLVMSetOperand(copy, !is_load,
                   LLVMBuildSelect(unit->builder, reaches, operand(copy, !is_load), harmless, ""));
}

LLVMValueRef build_invariant(struct sharing *sharing, struct map *copies, LLVMValueRef value) {
    LLVMValueRef copy = map_get(copies, value);
    if (copy || !LLVMIsAInstruction(value)) return copy ? copy : value;
    if (LLVMIsAPHINode(value)) {
        copy = build_phi(sharing, copies, value);
    } else {
        copy = LLVMInstructionClone(value);
        for (unsigned i = 0; i < operand_count(value); i++)
            LLVMSetOperand(copy, i, build_invariant(sharing, copies, operand(value, i)));
        if (needs_guard(sharing, value)) guard(sharing, copies, value, copy);
        copy = insert_frozen(sharing->unit, copy);
    }
    map_set(copies, value, copy);
    return copy;
}
