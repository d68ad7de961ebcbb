/* "for (k = x - 1; k <= x + 1; k++)" has bounds that differ between lanes, but the same number of
 * rounds in all. With a second counter from zero to end it, it is uniform, and may be unrolled. */
#include "analysis/address.h"
#include "analysis/induction.h"
#include "loops/foreach.h"
#include "support/edit.h"

static bool is_uniform_sum(const struct shapes *shapes, polynomial sum) {
    for_each (term, sum)
        for (unsigned i = 0; i < term->count; i++)
            if (shape_of(shapes, term->factors[i].value).kind != SHAPE_UNIFORM) return false;
    return true;
}

static bool count_from_zero(const struct shapes *shapes, LLVMValueRef phi) {
    struct unit *unit = shapes->unit;
    struct induction counter;
    if (!read_induction(shapes->cfg, phi, &counter) || !counter.is_exact || bits_of(phi) != 32 ||
        LLVMIsConstant(counter.first))
        return false;
    struct address_reader reader = {unit, shapes->arena, .is_lenient = false};
    polynomial span = read_polynomial(&reader, counter.limit),
               first = read_polynomial(&reader, counter.first);
    for_each (term, first) add_term(shapes->arena, &span, *term, -1);
    bool is_constant = !span.count || (span.count == 1 && !span.at->count);
    if (!is_constant && (is_uniform(shape_of(shapes, phi)) || !is_uniform_sum(shapes, span)))
        return false;

    const struct node *header = counter.loop->header;
    LLVMValueRef test = branch_condition(header),
                 branch = LLVMGetBasicBlockTerminator(header->block);
    build_before(unit, phi);
    LLVMValueRef distance = LLVMBuildPhi(unit->builder, int_type(unit, 64), "");
    for_each (source, header->predecessors) {
        build_before(unit, LLVMGetBasicBlockTerminator((*source)->block));
        add_incoming(
            distance,
            is_back_edge(*source, header)
                ? LLVMBuildNSWAdd(unit->builder, distance, const_i64(unit, counter.step), "")
                : const_i64(unit, 0),
            (*source)->block);
    }
    build_before(unit, branch);
    LLVMValueRef sides[] = {distance, build_polynomial(unit, span, 0)};
    bool is_right = operand(test, 0) != phi;
    LLVMSetCondition(branch, LLVMBuildICmp(unit->builder, LLVMGetICmpPredicate(test),
                                           sides[is_right], sides[!is_right], ""));
    return true;
}

bool count_rounds_from_zero(const struct shapes *shapes) {
    bool changes = false;
    for_each (loop, shapes->cfg->loops)
        for_each_phi (phi, (*loop)->header->block)
            if (count_from_zero(shapes, phi)) {
                changes = true;
                break;
            }
    return changes;
}
