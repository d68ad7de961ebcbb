/* Let the stores of a struct's fields wait for each other, past accesses through other pointers.
 * In "q[2 * i] = p[2 * i]; q[2 * i + 1] = p[2 * i + 1]" that needs the second load not to read what
 * the first store wrote. The loop test sees to it, and marks tell the widener so. */
#include "analysis/provenance.h"
#include "loops/test.h"

enum { MOST_PAIRS = 64 };

static bool has_known_range(struct sharing *sharing, const struct family *family) {
    if (family->is_irregular || family->has_irregular_rows) return false;
    struct induction counter;
    for_each (term, family->inner_terms)
        if (term->count != 1 || !is_bounded_counter(sharing, term->factors[0].value, &counter) ||
            depends_on_row(sharing, counter.first) || depends_on_row(sharing, counter.limit))
            return false;
    return true;
}

static bool stores_fields(const struct family *family) {
    int64_t stride;
    return family->has_store && has_constant_stride(family->x_terms, &stride) &&
           stride > family->accesses.at[0].bytes;
}

static bool may_start_before_end(const struct sharing *sharing, const struct family *a,
                                 const struct family *b) {
    return may_come_before(sharing->shapes->cfg, a->accesses.at[0].inst,
                           b->accesses.at[b->accesses.count - 1].inst);
}

static bool alternate(const struct sharing *sharing, const struct family *a,
                      const struct family *b) {
    return a->relatives != b->relatives && may_start_before_end(sharing, a, b) &&
           may_start_before_end(sharing, b, a);
}

static bool move_alike(const struct family *a, const struct family *b) {
    return same_terms(a->x_terms, b->x_terms) && same_terms(a->y_terms, b->y_terms);
}

static bool may_be_in_place(const struct family *a, const struct family *b) {
    return move_alike(a, b) && same_terms(a->fixed_terms, b->fixed_terms);
}

static struct interval add_difference(struct test *test, struct interval sum, polynomial a,
                                      polynomial b) {
    return add_range(test, add_range(test, sum, b, 1), a, -1);
}

static void test_pair(struct test *test, const struct family *a, const struct family *b) {
    LLVMValueRef bases = binary(test, LLVMSub, range_of(test, (struct factor){b->base, false}).low,
                                range_of(test, (struct factor){a->base, false}).low);
    struct interval distance = add_difference(test, point(bases), a->fixed_terms, b->fixed_terms);
    distance = add_difference(test, distance, a->inner_terms, b->inner_terms);
    if (!move_alike(a, b)) {
        distance = add_difference(test, distance, a->x_terms, b->x_terms);
        distance = add_difference(test, distance, a->y_terms, b->y_terms);
    }
    LLVMValueRef meets =
        binary(test, LLVMAnd, less(test, number(test, a->low - b->high), distance.high),
               less(test, distance.low, number(test, a->high - b->low)));
    if (may_be_in_place(a, b))
        meets = binary(test, LLVMAnd, meets,
                       LLVMBuildIsNotNull(test->sharing->unit->builder, bases, ""));
    fail_if(test, meets);
}

static void mark_family(struct unit *unit, family_list families, const struct family *family) {
    struct provenance provenance = {0};
    while (families.at[provenance.pointer]->relatives != family->relatives) provenance.pointer++;
    while (!may_be_in_place(families.at[provenance.motion], family)) provenance.motion++;
    for_each (access, family->accesses) set_provenance(unit, access->inst, provenance);
}

void keep_pointers_apart(struct sharing *sharing, struct test *loop_test) {
    family_list known = {0}, stores = {0}, involved = {0};
    for_each (family, sharing->families) {
        if (!has_known_range(sharing, *family)) continue;
        push(sharing->arena, known, *family);
        if (stores_fields(*family)) push(sharing->arena, stores, *family);
    }
    if ((uint64_t)stores.count * known.count > MOST_PAIRS) return;
    for_each (family, known) {
        bool is_involved = false;
        for_each (other, known)
            is_involved |= (stores_fields(*family) || stores_fields(*other)) &&
                           alternate(sharing, *family, *other);
        if (is_involved) push(sharing->arena, involved, *family);
    }
    for_each (later, involved) {
        mark_family(sharing->unit, involved, *later);
        for (struct family **earlier = involved.at; earlier < later; earlier++) {
            if ((*earlier)->relatives == (*later)->relatives ||
                (!(*earlier)->has_store && !(*later)->has_store))
                continue;
            resume_test(loop_test, sharing);
            test_pair(loop_test, *earlier, *later);
        }
    }
}
