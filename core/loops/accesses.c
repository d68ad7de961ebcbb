#include "analysis/ranges.h"
#include "loops/invariants.h"

#include <stdlib.h>

bool has_constant_stride(polynomial terms, int64_t *stride) {
    if (terms.count != 1 || terms.at[0].count != 1) return false;
    *stride = terms.at[0].scale;
    return true;
}

bool is_same_throughout(const struct shapes *shapes, LLVMValueRef value) {
    return is_uniform(shape_of(shapes, value)) &&
           (!LLVMIsAInstruction(value) ||
            is_steady(shapes->cfg, outermost_loop(node_of(shapes->cfg, value)), value));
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

static void straighten_term(struct sharing *sharing, struct family *family, struct term term) {
    LLVMValueRef x = body_parameter(sharing->loop, BODY_X);
    struct shape shape = shape_of(sharing->shapes, term.factors[0].value);
    if (term.count > 1 || term.factors[0].value == x || shape.kind != SHAPE_LINEAR) {
        sort_term(sharing, family, term);
        return;
    }
    push(sharing->arena, family->inner_terms, term);
    add_term(sharing->arena, &family->x_terms, (struct term){term.scale, 1, {{x, false}}},
             shape.stride);
}

static struct family *without_terms(struct sharing *sharing, const struct family *family) {
    struct family *copy = new_array(sharing->arena, struct family, 1);
    *copy = *family;
    copy->x_terms = copy->y_terms = copy->inner_terms = copy->fixed_terms = (polynomial){0};
    copy->is_irregular = false;
    return copy;
}

struct family *as_whole_table(struct sharing *sharing, struct family *family) {
    enum { MOST_ENTRIES = 256, LARGEST_ENTRY = 64 };
    if (!family->is_irregular || family->has_store || !is_invariant(sharing, family->base))
        return family;
    struct family *table = without_terms(sharing, family);
    table->is_table = true;
    for_each (term, family->terms) {
        struct factor index = term->factors[0];
        struct range range;
        if (term->count > 1 || term->scale <= 0 || term->scale > LARGEST_ENTRY ||
            llabs(table->low) > INT32_MAX || llabs(table->high) > INT32_MAX ||
            !has_short_range(sharing->arena, index.value, index.is_unsigned, MOST_ENTRIES,
                             &range)) {
            sort_term(sharing, table, *term);
            continue;
        }
        table->low += range.low * term->scale;
        table->high += range.high * term->scale;
    }
    return table;
}

struct family *straightened(struct sharing *sharing, struct family *family) {
    if (!family->is_irregular) return family;
    struct shape base = shape_of(sharing->shapes, family->base);
    if (loop_observes_lanes(sharing->loop) || !is_scalar_shape(base)) return NULL;
    struct family *copy = without_terms(sharing, family);
    if (!is_uniform(base)) {
        LLVMValueRef origin = origin_of(sharing->arena, family->base);
        if (origin) copy->base = origin;
        straighten_term(sharing, copy, (struct term){1, 1, {{family->base, false}}});
    }
    for_each (term, family->terms) straighten_term(sharing, copy, *term);
    return copy->is_irregular ? NULL : copy;
}

/* A pointer that is chosen twice among the same arrays is one base, as far as can be told. */
static LLVMValueRef first_twin(const struct sharing *sharing, LLVMValueRef choice) {
    if (!is_uniform(shape_of(sharing->shapes, choice))) return choice;
    for_each (family, sharing->families)
        if (is_choice((*family)->base) && is_uniform(shape_of(sharing->shapes, (*family)->base)) &&
            may_be_twins((*family)->base, choice))
            return (*family)->base;
    return choice;
}

static LLVMValueRef outermost_origin(const struct sharing *sharing, LLVMValueRef base) {
    LLVMValueRef origin = origin_of(sharing->arena, base);
    if (!origin) return first_twin(sharing, base);
    int number = sharing->loop ? parameter_number(origin) : -1;
    return number < 0 ? origin : underlying_pointer(operand(sharing->loop->call, number));
}

family_list *families_from(struct sharing *sharing, LLVMValueRef base) {
    family_list *families = map_get(&sharing->by_origin, base);
    if (families) return families;
    LLVMValueRef origin = outermost_origin(sharing, base);
    families = map_get(&sharing->by_origin, origin);
    if (!families) families = new_array(sharing->arena, family_list, 1);
    map_set(&sharing->by_origin, origin, families);
    map_set(&sharing->by_origin, base, families);
    return families;
}

/* Whether lanes differ only by the index, times something that cannot be had before the loop. */
static bool has_unknown_stride(const struct sharing *sharing, struct address address) {
    if (!sharing->loop || !is_uniform(shape_of(sharing->shapes, address.base))) return false;
    for_each (term, address.terms)
        for (unsigned i = 0, xs = 0; i < term->count; i++) {
            LLVMValueRef value = term->factors[i].value;
            if (!is_uniform(shape_of(sharing->shapes, value)) &&
                (shape_of(sharing->shapes, value).kind != SHAPE_LINEAR || xs++))
                return false;
        }
    return true;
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
    family->may_be_linear =
        family->is_irregular && (address.is_cut_short || has_unknown_stride(sharing, address));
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

static void add_access(struct sharing *sharing, LLVMValueRef inst, struct address address) {
    struct family *family = family_for(sharing, address);
    struct access access = {inst, address.offset, (int64_t)accessed_bytes(sharing->unit, inst),
                            LLVMIsAStoreInst(inst)};
    push(sharing->arena, family->accesses, access);
    *(access.is_store ? &family->has_store : &family->has_load) = true;
    family->low = MIN(family->low, access.offset);
    family->high = MAX(family->high, (int64_t)((uint64_t)access.offset + (uint64_t)access.bytes));
}

void collect_accesses(struct sharing *sharing) {
    struct address_reader reader = {sharing->unit, sharing->arena, .is_lenient = true,
                                    .cfg = sharing->shapes->cfg};
    sharing->by_origin.arena = sharing->arena;
    value_list accesses = {0};
    ARRAY_OF(struct address) addresses = {0};
    for_each (node, sharing->shapes->cfg->nodes)
        for_each_in_block (inst, (*node)->block) {
            if (!is_shared_access(sharing, inst)) continue;
            push(sharing->arena, accesses, inst);
            push(sharing->arena, addresses, read_address(&reader, address_of(inst)));
        }
    for_each (pair, reader.stand_ins) note_stand_in(sharing, *pair);
    for (unsigned i = 0; i < accesses.count; i++)
        add_access(sharing, accesses.at[i], addresses.at[i]);
}
