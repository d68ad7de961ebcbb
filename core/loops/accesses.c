#include "loops/invariants.h"

bool has_constant_stride(polynomial terms, int64_t *stride) {
    if (terms.count != 1 || terms.at[0].count != 1) return false;
    *stride = terms.at[0].scale;
    return true;
}

static void sort_term(struct sharing *sharing, struct family *family, struct term term) {
    const struct foreach *loop = sharing->loop;
    unsigned xs = 0, ys = 0, inner = 0;
    for (unsigned i = 0; i < term.count; i++) {
        LLVMValueRef value = term.factors[i].value;
        if (loop && value == body_parameter(loop, BODY_X))
            xs++;
        else if (loop && value == body_parameter(loop, BODY_Y))
            ys++;
        else if (!is_uniform(shape_of(sharing->shapes, value)))
            family->is_irregular = true;
        else if (!is_invariant(sharing, value))
            inner++;
        else
            family->has_irregular_rows |= depends_on_row(sharing, value);
    }
    family->is_irregular |= xs > 1 || (xs && inner);
    family->has_irregular_rows |= ys > 1 || (ys && xs + inner);
    polynomial *kind = xs      ? &family->x_terms
                       : inner ? &family->inner_terms
                       : ys    ? &family->y_terms
                               : &family->fixed_terms;
    push(sharing->arena, *kind, term);
}

struct family *straightened(struct sharing *sharing, struct family *family) {
    if (!family->is_irregular) return family;
    if (loop_observes_lanes(sharing->loop) || !is_uniform(shape_of(sharing->shapes, family->base)))
        return NULL;
    struct family *copy = new_array(sharing->arena, struct family, 1);
    *copy = *family;
    copy->x_terms = copy->y_terms = copy->inner_terms = copy->fixed_terms = (polynomial){0};
    copy->is_irregular = false;
    LLVMValueRef x = body_parameter(sharing->loop, BODY_X);
    for_each (term, family->terms) {
        struct shape shape = shape_of(sharing->shapes, term->factors[0].value);
        if (term->count > 1 || term->factors[0].value == x || shape.kind != SHAPE_LINEAR) {
            sort_term(sharing, copy, *term);
            continue;
        }
        push(sharing->arena, copy->inner_terms, *term);
        add_term(sharing->arena, &copy->x_terms, (struct term){term->scale, 1, {{x, false}}},
                 shape.stride);
    }
    return copy->is_irregular ? NULL : copy;
}

family_list *families_from(struct sharing *sharing, LLVMValueRef base) {
    int number = sharing->loop ? parameter_number(base) : -1;
    LLVMValueRef origin =
        number < 0 ? base : underlying_pointer(operand(sharing->loop->call, number));
    if (!map_get(&sharing->by_origin, origin))
        map_set(&sharing->by_origin, origin, new_array(sharing->arena, family_list, 1));
    return map_get(&sharing->by_origin, origin);
}

static struct family *family_for(struct sharing *sharing, struct address address) {
    family_list *relatives = families_from(sharing, address.base);
    for_each (relative, *relatives)
        if ((*relative)->base == address.base && same_terms((*relative)->terms, address.terms))
            return *relative;

    struct family *family = new_array(sharing->arena, struct family, 1);
    *family = (struct family){address.base, relatives, address.terms, .low = INT64_MAX,
                              .high = INT64_MIN};
    family->is_irregular = !is_uniform(shape_of(sharing->shapes, address.base));
    family->has_irregular_rows =
        !is_invariant(sharing, address.base) || depends_on_row(sharing, address.base);
    for_each (term, address.terms) sort_term(sharing, family, *term);
    push(sharing->arena, *relatives, family);
    push(sharing->arena, sharing->families, family);
    return family;
}

static bool is_shared_access(const struct sharing *sharing, LLVMValueRef inst) {
    if ((!LLVMIsALoadInst(inst) && !LLVMIsAStoreInst(inst)) ||
        LLVMGetOrdering(inst) != LLVMAtomicOrderingNotAtomic)
        return false;
    LLVMValueRef base = underlying_pointer(address_of(inst));
    if (LLVMIsAGlobalVariable(base) && LLVMIsGlobalConstant(base)) return false;
    int number = sharing->loop ? parameter_number(base) : -1;
    if (number >= 0 && sharing->loop->is_copied[number]) return false;
    return !local_at(sharing->shapes, address_of(inst));
}

void collect_accesses(struct sharing *sharing) {
    struct address_reader reader = {sharing->unit, sharing->arena, .is_lenient = true,
                                    .cfg = sharing->shapes->cfg};
    sharing->by_origin.arena = sharing->arena;
    for_each (node, sharing->shapes->cfg->nodes)
        for_each_in_block (inst, (*node)->block) {
            if (!is_shared_access(sharing, inst)) continue;
            struct address address = read_address(&reader, address_of(inst));
            struct family *family = family_for(sharing, address);
            struct access access = {inst, address.offset,
                                    (int64_t)accessed_bytes(sharing->unit, inst),
                                    LLVMIsAStoreInst(inst)};
            push(sharing->arena, family->accesses, access);
            *(access.is_store ? &family->has_store : &family->has_load) = true;
            family->low = MIN(family->low, access.offset);
            family->high =
                MAX(family->high, (int64_t)((uint64_t)access.offset + (uint64_t)access.bytes));
        }
}
