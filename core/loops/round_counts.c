/* "for (k = x - 1; k <= x + 1; k++)" has bounds that differ between lanes, but the same number of
 * rounds in all. With a second counter from zero to end it, it is uniform, and may be unrolled. */
#include "analysis/address.h"
#include "analysis/effects.h"
#include "analysis/induction.h"
#include "loops/foreach.h"
#include "normalise/normalise.h"
#include "support/edit.h"

static bool is_uniform_sum(const struct shapes *shapes, polynomial sum) {
    for_each (term, sum)
        for (unsigned i = 0; i < term->count; i++)
            if (shape_of(shapes, term->factors[i].value).kind != SHAPE_UNIFORM) return false;
    return true;
}

static const struct node *way_out(const struct node *header) {
    return header->successors.at[loop_holds(header->loop, header->successors.at[0])];
}

static const struct node *way_into(const struct node *header) {
    return header->predecessors.at[is_back_edge(header->predecessors.at[0], header)];
}

/* Bounds of 64 bits may wrap round, but their difference is right if the loop is entered at all.
 * C lets a loop that only uses plain memory be taken to end, so its limit is not the largest value.
 */
static bool can_test_entry_first(const struct cfg *cfg, struct induction counter, polynomial span) {
    const struct node *header = counter.loop->header, *exit = way_out(header);
    if (counter.step != 1 || !counter.is_only_exit || exit->predecessors.count != 1 ||
        exit->loop != counter.loop->parent || way_into(header)->successors.count != 1)
        return false;
    for (unsigned order = header->order; order < counter.loop->end; order++)
        for_each_in_block (inst, cfg->nodes.at[order]->block)
            if (has_side_effects(inst) && (order == header->order || !is_plain_access(inst)))
                return false;
    for_each (term, span)
        for (unsigned i = 0; i < term->count; i++)
            if (is_computed_in(cfg, counter.loop, term->factors[i].value)) return false;
    for_each_phi (phi, exit->block)
        if (is_computed_in(cfg, counter.loop, operand(phi, 0)) && !LLVMIsAPHINode(operand(phi, 0)))
            return false;
    return true;
}

/* Skips the loop unless `test` holds at its start. */
static void test_entry_first(struct unit *unit, const struct cfg *cfg, struct induction counter,
                             polynomial span, LLVMValueRef test, bool is_right) {
    const struct node *header = counter.loop->header;
    LLVMBasicBlockRef before = way_into(header)->block, exit = way_out(header)->block;
    for_each_phi (phi, exit) {
        LLVMValueRef value = operand(phi, 0);
        add_incoming(
            phi, is_computed_in(cfg, counter.loop, value) ? incoming_from(value, before) : value,
            before);
    }
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(before);
    build_before(unit, jump);
    LLVMValueRef sides[] = {counter.first, LLVMBuildAdd(unit->builder, counter.first,
                                                        build_polynomial(unit, span, 0), "")};
    LLVMBuildCondBr(unit->builder,
                    LLVMBuildICmp(unit->builder, LLVMGetICmpPredicate(test), sides[is_right],
                                  sides[!is_right], ""),
                    header->successors.at[0]->block == exit ? exit : header->block,
                    header->successors.at[0]->block == exit ? header->block : exit);
    LLVMInstructionEraseFromParent(jump);
}

static bool count_from_zero(const struct shapes *shapes, LLVMValueRef phi) {
    struct unit *unit = shapes->unit;
    struct induction counter;
    if (!read_induction(shapes->cfg, phi, &counter) ||
        !(bits_of(phi) == 64 || (bits_of(phi) == 32 && counter.is_exact)) ||
        LLVMIsConstant(counter.first))
        return false;
    struct address_reader reader = {unit, shapes->arena, .is_lenient = false};
    polynomial span = read_polynomial(&reader, counter.limit),
               first = read_polynomial(&reader, counter.first);
    add_sum(shapes->arena, &span, first, -1);
    bool is_constant = !span.count || (span.count == 1 && !span.at->count);
    if (!is_constant && (is_uniform(shape_of(shapes, phi)) || !is_uniform_sum(shapes, span)))
        return false;
    bool may_wrap = bits_of(phi) == 64;
    if (may_wrap && !can_test_entry_first(shapes->cfg, counter, span)) return false;

    const struct node *header = counter.loop->header;
    LLVMValueRef test = branch_condition(header),
                 branch = LLVMGetBasicBlockTerminator(header->block);
    LLVMValueRef distance = add_counter(unit, header, phi, const_i64(unit, counter.step), may_wrap);
    build_before(unit, branch);
    LLVMValueRef sides[] = {distance, build_polynomial(unit, span, 0)};
    bool is_right = operand(test, 0) != phi;
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
    if (may_wrap && predicate >= LLVMIntSGT) predicate -= LLVMIntSGT - LLVMIntUGT;
    LLVMSetCondition(
        branch, LLVMBuildICmp(unit->builder, predicate, sides[is_right], sides[!is_right], ""));
    if (may_wrap) test_entry_first(unit, shapes->cfg, counter, span, test, is_right);
    return true;
}

bool count_rounds_from_zero(const struct shapes *shapes) {
    for_each (loop, shapes->cfg->loops)
        for_each_phi (phi, (*loop)->header->block)
            if (count_from_zero(shapes, phi)) {
                tidy_function(shapes->unit, shapes->cfg->function);
                return true;
            }
    return false;
}
