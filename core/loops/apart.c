/* Let stores wait for each other, and loads be hoisted or reused, past accesses through other
 * pointers. In "q[2 * i] = p[2 * i]; q[2 * i + 1] = p[2 * i + 1]" that needs the second load not to
 * read what the first store wrote. Between iterations, the foreach promises that. Within one, the
 * loop test sees to it, and marks tell the widener and LLVM so. */
#include "analysis/provenance.h"
#include "loops/distances.h"

#include <stdlib.h>

enum { MOST_PAIRS = 64 };

static bool has_known_range(struct sharing *sharing, const struct family *family) {
    if (family->is_irregular || family->has_irregular_rows) return false;
    struct spread spread = {0};
    add_to_spread(sharing, &spread, family, 1, family);
    for_each (jump, spread.jumps)
        if (!jump->is_bounded) return false;
    return !spread.opaque.count && !spread.suspect.count && !spread_mentions_row(sharing, &spread);
}

static const struct loop *loop_around(const struct sharing *sharing, const struct access *access) {
    return node_of(sharing->shapes->cfg, access->inst)->loop;
}

static bool is_stored_in_several_arms(const struct sharing *sharing, const struct family *family) {
    unsigned count = 0;
    bool is_masked = false;
    for_each (access, family->accesses) {
        count += access->is_store;
        is_masked |= access->is_store &&
                     !has_entry_lanes(sharing->shapes, node_of(sharing->shapes->cfg, access->inst));
    }
    return count > 1 && is_masked;
}

/* Those of a branch's arms, of a struct's fields or along a row can be merged, and one that an
 * inner loop repeats can be left until after it. */
static bool stores_can_wait(const struct sharing *sharing, const struct family *family) {
    if (!family->has_store || !family->x_terms.count) return false;
    if (is_stored_in_several_arms(sharing, family)) return true;
    int64_t stride;
    bool is_spaced = !has_constant_stride(family->x_terms, &stride) ||
                     llabs(stride) > family->accesses.at[0].bytes;
    return loop_around(sharing, family->accesses.at)
               ? is_spaced || !family->inner_terms.count
               : is_spaced && family->high - family->low > family->accesses.at[0].bytes;
}

static bool may_start_before_end(const struct sharing *sharing, const struct family *a,
                                 const struct family *b) {
    return may_come_before(sharing->shapes->cfg, a->accesses.at[0].inst,
                           b->accesses.at[b->accesses.count - 1].inst);
}

static bool move_alike(const struct family *a, const struct family *b) {
    return same_terms(a->x_terms, b->x_terms) && same_terms(a->y_terms, b->y_terms);
}

/* A loop over some fields and a store to the last are two families, which may be merged. */
static bool may_start_before_last_field(const struct sharing *sharing, const struct family *a,
                                        const struct family *record) {
    enum { MOST_RELATIVES = 4 };
    if (record->has_store && record->relatives->count <= MOST_RELATIVES)
        for_each (other, *record->relatives)
            if ((*other)->has_store && move_alike(record, *other) &&
                same_terms(record->fixed_terms, (*other)->fixed_terms) &&
                may_start_before_end(sharing, a, *other))
                return true;
    return may_start_before_end(sharing, a, record);
}

static bool alternate(const struct sharing *sharing, const struct family *a,
                      const struct family *b) {
    return a->relatives != b->relatives && may_start_before_last_field(sharing, a, b) &&
           may_start_before_last_field(sharing, b, a);
}

static bool reads_what_is_stored(const struct sharing *sharing, const struct family *stores,
                                 const struct family *loads) {
    for_each (store, stores->accesses)
        for_each (load, loads->accesses)
            if (store->is_store && !load->is_store && store->offset == load->offset &&
                !loads->inner_terms.count &&
                may_come_before(sharing->shapes->cfg, store->inst, load->inst))
                return true;
    return false;
}

/* Whether a call with the two pointers equal makes sense, and so must stay fast. */
static bool may_be_in_place(const struct sharing *sharing, const struct family *a,
                            const struct family *b) {
    return a == b || (!a->is_table && !b->is_table && move_alike(a, b) &&
                      same_terms(a->fixed_terms, b->fixed_terms) &&
                      same_terms(a->inner_terms, b->inner_terms) &&
                      !reads_what_is_stored(sharing, a, b) && !reads_what_is_stored(sharing, b, a));
}

struct separator {
    struct sharing *sharing;
    struct test *test;
    family_list families;
    struct provenance *marks;
    /* Of the body as a tile. */
    const struct shapes *tiled;
};

/* No iteration may write what another reads, so such memory needs no test. */
static LLVMValueRef is_read_alone(const struct separator *separator, const struct family *family) {
    struct test *test = separator->test;
    struct unit *unit = separator->sharing->unit;
    bool is_shared =
        !family->has_store && !family->is_table &&
        (!family->x_terms.count || (!family->y_terms.count && is_2d(separator->sharing->loop)));
    for_each (access, family->accesses)
        is_shared &=
            has_entry_lanes(separator->tiled, node_of(separator->tiled->cfg, access->inst));
    unsigned first = family->x_terms.count ? TEST_Y_FIRST : TEST_X_FIRST;
    return is_shared ? LLVMBuildICmp(unit->builder, LLVMIntEQ, given(test, first),
                                     given(test, first + 1), "")
                     : const_bool(unit, true);
}

static struct interval add_difference(struct test *test, struct interval sum, polynomial a,
                                      polynomial b) {
    return add_range(test, add_range(test, sum, b, 1), a, -1);
}

static LLVMValueRef between_bases(struct test *test, const struct family *a,
                                  const struct family *b) {
    return binary(test, LLVMSub, range_of(test, (struct factor){b->base, false}).low,
                  range_of(test, (struct factor){a->base, false}).low);
}

static struct window meeting(const struct test *test, const struct family *a,
                             const struct family *b, LLVMValueRef applies) {
    return (struct window){
        {number(test, a->low - b->high), number(test, a->high - b->low)}, applies, number(test, 0)};
}

static void fail_if_meeting(struct test *test, const struct family *a, const struct family *b,
                            LLVMValueRef applies) {
    struct sharing *sharing = test->sharing;
    struct interval distance =
        add_difference(test, point(between_bases(test, a, b)), a->fixed_terms, b->fixed_terms);
    if (!move_alike(a, b)) {
        distance = add_difference(test, distance, a->x_terms, b->x_terms);
        distance = add_difference(test, distance, a->y_terms, b->y_terms);
    }
    struct spread spread = {0};
    add_to_spread(sharing, &spread, b, 1, b);
    add_to_spread(sharing, &spread, a, -1, a);
    fail_if_within(test, distance, &spread, meeting(test, a, b, applies));
}

static void test_pair(struct separator *separator, const struct family *a, const struct family *b,
                      bool allows_equal) {
    struct test *test = separator->test;
    fail_if_meeting(
        test, a, b,
        allows_equal
            ? LLVMBuildIsNotNull(test->sharing->unit->builder, between_bases(test, a, b), "")
            : binary(test, LLVMAnd, is_read_alone(separator, a), is_read_alone(separator, b)));
}

/* Their indices are the same, whatever they are. */
static void fail_if_alike_meet(struct test *test, const struct family *a, const struct family *b) {
    fail_if_within(test, point(between_bases(test, a, b)), &(struct spread){0},
                   meeting(test, a, b, const_bool(test->sharing->unit, true)));
}

void test_distinct_pointers(struct sharing *sharing, struct test *test,
                            struct parameter_pair pair) {
    fail_if(test,
            LLVMBuildICmp(sharing->unit->builder, LLVMIntEQ, LLVMGetParam(test->function, pair.a),
                          LLVMGetParam(test->function, pair.b), ""));
    LLVMValueRef source = body_parameter(sharing->loop, pair.a),
                 target = body_parameter(sharing->loop, pair.b);
    family_list sources = *families_from(sharing, source),
                targets = *families_from(sharing, target);
    for_each (loads, sources)
        for_each (stores, targets) {
            if ((*loads)->base != source || !(*loads)->has_load || (*stores)->base != target ||
                !(*stores)->has_store)
                continue;
            if (has_known_range(sharing, *loads) && has_known_range(sharing, *stores))
                fail_if_meeting(test, *loads, *stores, const_bool(sharing->unit, true));
            else if (same_terms((*loads)->terms, (*stores)->terms))
                fail_if_alike_meet(test, *loads, *stores);
        }
}

/* An iteration that is alone may change what the test has read. */
static void fail_if_alone(struct test *test) {
    fail_if(test,
            LLVMBuildIsNull(
                test->sharing->unit->builder,
                binary(test, LLVMOr,
                       binary(test, LLVMSub, given(test, TEST_X_LAST), given(test, TEST_X_FIRST)),
                       binary(test, LLVMSub, given(test, TEST_Y_LAST), given(test, TEST_Y_FIRST))),
                ""));
}

static void mark_families(const struct separator *separator) {
    struct unit *unit = separator->sharing->unit;
    family_list families = separator->families;
    LLVMMetadataRef domain = self_naming_node(unit, NULL), scopes[MOST_PAIRS], others[MOST_PAIRS];
    for (unsigned i = 0; i < families.count; i++) scopes[i] = self_naming_node(unit, domain);
    for (unsigned i = 0; i < families.count; i++) {
        unsigned count = 0;
        for (unsigned k = 0; k < families.count; k++)
            if (separator->marks[k].pointer != separator->marks[i].pointer &&
                separator->marks[k].motion != separator->marks[i].motion &&
                (families.at[i]->has_store || families.at[k]->has_store))
                others[count++] = scopes[k];
        for_each (access, families.at[i]->accesses) {
            set_provenance(unit, access->inst, separator->marks[i]);
            set_list_metadata(unit, access->inst, "alias.scope", &scopes[i], 1);
            set_list_metadata(unit, access->inst, "noalias", others, count);
        }
        separator->sharing->loop->has_scopes |= count;
    }
}

static family_list involved_families(struct sharing *sharing) {
    family_list known = {0}, involved = {0};
    uint64_t stores = 0;
    for_each (each, sharing->families) {
        struct family *family = as_whole_table(sharing, *each);
        if (!has_known_range(sharing, family)) continue;
        push(sharing->arena, known, family);
        stores += stores_can_wait(sharing, family);
    }
    if (!stores || stores * known.count > MOST_PAIRS) return involved;
    for_each (family, known) {
        bool is_involved = false;
        for_each (other, known)
            is_involved |=
                (stores_can_wait(sharing, *family) || stores_can_wait(sharing, *other)) &&
                alternate(sharing, *family, *other);
        if (is_involved) push(sharing->arena, involved, *family);
    }
    return involved;
}

void keep_pointers_apart(struct sharing *sharing, struct test *loop_test) {
    family_list families = involved_families(sharing);
    if (!families.count) return;
    struct provenance *marks = new_array(sharing->arena, struct provenance, families.count);
    struct separator separator = {
        sharing, loop_test, families, marks,
        analyse_body(sharing->unit, sharing->arena, sharing->loop, ROWS_AS_TILE)};
    resume_test(loop_test, sharing);
    fail_if_alone(loop_test);
    for (unsigned i = 0; i < families.count; i++) {
        const struct family *family = families.at[i];
        while (families.at[marks[i].pointer]->relatives != family->relatives) marks[i].pointer++;
        while (!may_be_in_place(sharing, families.at[marks[i].motion], family)) marks[i].motion++;
        marks[i].motion = marks[i].motion == i ? i : marks[marks[i].motion].motion;
        for (unsigned k = 0; k < i; k++)
            if (marks[k].pointer != marks[i].pointer &&
                (families.at[k]->has_store || family->has_store))
                test_pair(&separator, families.at[k], family, marks[k].motion == marks[i].motion);
    }
    mark_families(&separator);
}
