/* Dependences between iterations, among accesses that are linear in the index.
 * Steps run in order, and within a step each access is done by all lanes before the next. So only
 * two lanes of one step can collide. A test is a function that says whether they would. The loop
 * test runs once, and sends the whole loop to plain C. The step test is for distances that change
 * as the loop goes on, and makes just that step run one lane at a time. */
#include "loops/chain.h"
#include "loops/distances.h"
#include "support/edit.h"

#include <stdlib.h>

/* A dependence over fewer iterations than this counts as proved when the trip count is unknown.
 * With more terms in the address, a constant may be the length of a row instead. */
enum { SHORT_DISTANCE = 16, SHORT_DISTANCE_IN_ROWS = 4, WIDEST_GANG = 256, SHORTEST_ROW = 32 };

/* Tests of each family against each other would grow with the square of the body. */
enum { MOST_PAIRS = 128, MOST_PAIRS_OF_ANY_KIND = 2048 };

struct tests {
    struct sharing *sharing;
    struct test per_loop, per_step;
};

static struct test *open_test(struct tests *tests, bool changes_in_loop) {
    struct foreach *loop = tests->sharing->loop;
    bool is_per_step = !is_parallel(loop) && (changes_in_loop || loop_observes_lanes(loop));
    struct test *test = is_per_step ? &tests->per_step : &tests->per_loop;
    resume_test(test, tests->sharing);
    return test;
}

/* What the terms gain when the index that each of them holds grows by one. */
static LLVMValueRef stride_of(struct test *test, polynomial terms, unsigned index) {
    polynomial stride = {0};
    for_each (term, terms) {
        struct term rest = {.scale = term->scale};
        for (unsigned i = 0; i < term->count; i++)
            if (term->factors[i].value != body_parameter(test->sharing->loop, index))
                rest.factors[rest.count++] = term->factors[i];
        add_term(test->sharing->arena, &stride, rest, 1);
    }
    return add_range(test, point(number(test, 0)), stride, 1).low;
}

/* Whether an access that lies `distance` after another meets that one in a later lane. With
 * `both_ways`, also in an earlier lane. */
static void test_lanes(struct test *test, polynomial x_terms, struct interval distance,
                       const struct spread *spread, int64_t bytes, bool both_ways) {
    struct unit *unit = test->sharing->unit;
    LLVMValueRef stride = stride_of(test, x_terms, BODY_X), step = magnitude(test, stride);
    LLVMValueRef others =
        binary(test, LLVMSub, given(test, TEST_X_LAST), given(test, TEST_X_FIRST));
    if (!is_parallel(test->sharing->loop))
        others = build_combine(unit, COMBINE_UNSIGNED_MIN, others,
                               binary(test, LLVMSub, given(test, TEST_LANES), number(test, 1)));
    LLVMValueRef nearest = binary(test, LLVMSub, step, number(test, bytes));
    LLVMValueRef farthest =
        binary(test, LLVMAdd, binary(test, LLVMMul, step, others), number(test, bytes));
    LLVMValueRef zero = number(test, 0), has_others = less(test, zero, others);
    LLVMValueRef ahead = has_others, behind = has_others;
    if (!both_ways) {
        ahead = binary(test, LLVMAnd, ahead, less(test, number(test, -1), stride));
        behind = binary(test, LLVMAnd, behind, less(test, stride, zero));
    }
    fail_if_within(test, distance, spread, (struct window){{nearest, farthest}, ahead, step});
    fail_if_within(test, distance, spread,
                   (struct window){{binary(test, LLVMSub, zero, farthest),
                                    binary(test, LLVMSub, zero, nearest)},
                                   behind,
                                   step});
}

/* Whether `condition` being `truth` fixes the remainder of a linear value, so that it cannot hold
 * in two iterations that are `distance` apart. */
static bool excludes_distance(struct sharing *sharing, LLVMValueRef condition, bool truth,
                              int64_t distance) {
    if (!LLVMIsAICmpInst(condition) || LLVMGetICmpPredicate(condition) >= LLVMIntUGT) return false;
    bool is_right = is_invariant(sharing, operand(condition, 0));
    LLVMValueRef rest = without_extensions(operand(condition, is_right)),
                 wanted = operand(condition, !is_right);
    LLVMOpcode opcode = opcode_of(rest);
    int64_t modulus;
    if ((opcode != LLVMAnd && opcode != LLVMSRem && opcode != LLVMURem) ||
        !is_const_int(operand(rest, 1), &modulus) || !is_invariant(sharing, wanted))
        return false;
    modulus += opcode == LLVMAnd;
    struct shape shape = shape_of(sharing->shapes, operand(rest, 0));
    if (modulus < 2 || shape.kind != SHAPE_LINEAR || (opcode == LLVMAnd && modulus & (modulus - 1)))
        return false;
    bool is_equal = (LLVMGetICmpPredicate(condition) == LLVMIntEQ) == truth;
    return (is_equal || (modulus == 2 && LLVMIsNull(wanted))) &&
           distance % modulus * (shape.stride % modulus) % modulus != 0;
}

/* As in a red-black sweep, where the iterations that do anything are not each other's neighbours.
 */
static bool skips_neighbours(struct sharing *sharing, LLVMValueRef first, LLVMValueRef second,
                             int64_t distance) {
    const struct cfg *cfg = sharing->shapes->cfg;
    for (const struct node *node = common_dominator(node_of(cfg, first), node_of(cfg, second));
         !has_entry_lanes(sharing->shapes, node); node = node->dominator) {
        const struct node *fork = way_in(node);
        if (fork && fork->successors.count == 2 &&
            excludes_distance(sharing, branch_condition(fork), fork->successors.at[0] == node,
                              distance))
            return true;
    }
    return false;
}

/* How many iterations later than `second` the first access touches the same bytes; 0 if never. */
static int64_t iterations_apart(const struct access *first, const struct access *second,
                                int64_t stride) {
    int64_t distance = second->offset - first->offset, around = distance / stride, found = 0;
    for (int64_t apart = around - 1; apart <= around + 1; apart++)
        if (apart && distance - apart * stride > -second->bytes &&
            distance - apart * stride < first->bytes)
            found = MAX(found, apart) > 0 ? MAX(found, apart) : apart;
    return found;
}

static bool is_proved(const struct sharing *sharing, const struct family *family,
                      const struct access *first, const struct access *second, int64_t apart) {
    const struct shapes *shapes = sharing->shapes;
    if (sharing->loop->keeps_to_blocks ||
        !has_entry_lanes(shapes, node_of(shapes->cfg, first->inst)) ||
        !has_entry_lanes(shapes, node_of(shapes->cfg, second->inst)))
        return false;
    int64_t low, high;
    if (is_const_int(operand(sharing->loop->call, BODY_X0), &low) &&
        is_const_int(operand(sharing->loop->call, BODY_X1), &high))
        return low < high && (uint64_t)llabs(apart) < (uint64_t)high - (uint64_t)low &&
               !family->y_terms.count;
    return llabs(apart) < (family->terms.count > 1 ? SHORT_DISTANCE_IN_ROWS : SHORT_DISTANCE);
}

static void refuse_dependence(const struct sharing *sharing, const struct access *first,
                              const struct access *second, int64_t apart) {
    const struct access *store = second->is_store ? second : first,
                        *other = second->is_store ? first : second;
    report_error(sharing->unit, store->inst,
                 "this writes memory that an iteration %lld away %s; the iterations of a foreach "
                 "must be independent, so write to a separate array, or use a plain 'for'",
                 llabs(apart), other->is_store ? "writes too" : "reads");
    report_note(sharing->unit, other->inst, "the other access is here");
}

static void check_constant_distances(struct tests *tests, const struct family *family,
                                     int64_t stride) {
    struct sharing *sharing = tests->sharing;
    const struct cfg *cfg = sharing->shapes->cfg;
    int64_t nearest = INT64_MAX;
    if (family->high - family->low <= llabs(stride)) return;
    for_each (first, family->accesses)
        for (const struct access *second = first + 1;
             second < family->accesses.at + family->accesses.count; second++) {
            int64_t apart =
                first->is_store || second->is_store ? iterations_apart(first, second, stride) : 0;
            if (!apart || skips_neighbours(sharing, first->inst, second->inst, apart)) continue;
            if (is_proved(sharing, family, first, second, apart)) {
                refuse_dependence(sharing, first, second, apart);
                return;
            }
            if (apart > 0 || is_parallel(sharing->loop) ||
                may_come_before(cfg, second->inst, first->inst))
                nearest = MIN(nearest, llabs(apart));
        }
    if (nearest == INT64_MAX || (nearest >= WIDEST_GANG && !is_parallel(sharing->loop))) return;
    struct test *test = open_test(tests, false);
    test_lanes(test, family->x_terms, point(number(test, nearest * stride)), &(struct spread){0}, 1,
               false);
}

static bool is_one_free_update(const struct sharing *sharing, const struct family *family) {
    const struct access *accesses = family->accesses.at;
    return family->accesses.count == 2 && !accesses[0].is_store &&
           accesses[0].offset == accesses[1].offset &&
           is_order_free(sharing, accesses[0].inst, accesses[1].inst);
}

static void check_within_family(struct tests *tests, const struct family *family) {
    struct sharing *sharing = tests->sharing;
    struct spread spread = {0};
    add_to_spread(sharing, &spread, family, 1, family);
    add_to_spread(sharing, &spread, family, -1, family);
    int64_t stride;
    bool is_constant = has_constant_stride(family->x_terms, &stride);
    if (is_constant) check_constant_distances(tests, family, stride);
    /* Lanes that are in different iterations of an inner loop cannot lose each other's updates. */
    bool is_free = !is_parallel(sharing->loop) && is_one_free_update(sharing, family);
    if (family->has_load && family->inner_terms.count &&
        (is_free || !(spread.sweeps.count + spread.jumps.count)))
        sharing->loop->lanes_meet_in_inner_loops = true;
    if (is_free) spread = (struct spread){0};
    if (!spread.sweeps.count && !spread.jumps.count && (is_constant || family->accesses.count == 1))
        return;
    struct test *test = open_test(tests, spread_mentions_row(sharing, &spread) ||
                                             mentions_row(sharing, family->x_terms));
    test_lanes(test, family->x_terms, point(number(test, 0)), &spread, family->high - family->low,
               true);
}

/* Rows that run side by side must not update the same bytes. */
static void check_rows(struct tests *tests, const struct family *family) {
    struct foreach *loop = tests->sharing->loop;
    int64_t x_stride = 0, y_stride;
    bool has_short_rows = has_constant_stride(family->x_terms, &x_stride) &&
                          has_constant_stride(family->y_terms, &y_stride) &&
                          llabs(y_stride / x_stride) < SHORTEST_ROW;
    if (!family->y_terms.count || family->has_irregular_rows || has_short_rows ||
        (x_stride && family->high - family->low > llabs(x_stride)))
        loop->can_tile = false;
    if (!family->has_load || !family->y_terms.count || family->has_irregular_rows) return;
    if (loop_observes_lanes(loop)) loop->can_tile = false;
    if (!loop->can_tile && !is_parallel(loop)) return;
    struct test *test = open_test(tests, false);
    LLVMValueRef across = magnitude(test, stride_of(test, family->x_terms, BODY_X)),
                 down = magnitude(test, stride_of(test, family->y_terms, BODY_Y));
    LLVMValueRef bytes = number(test, family->high - family->low);
    LLVMValueRef row =
        binary(test, LLVMMul, across,
               binary(test, LLVMSub, given(test, TEST_X_LAST), given(test, TEST_X_FIRST)));
    LLVMValueRef column =
        binary(test, LLVMMul, down,
               binary(test, LLVMSub, given(test, TEST_Y_LAST), given(test, TEST_Y_FIRST)));
    LLVMValueRef overlap =
        binary(test, LLVMAnd, less(test, down, binary(test, LLVMAdd, row, bytes)),
               less(test, across, binary(test, LLVMAdd, column, bytes)));
    fail_if(test,
            binary(test, LLVMAnd, overlap, less(test, number(test, 1), given(test, TEST_ROWS))));
}

static polynomial difference(struct arena *arena, polynomial a, polynomial b, polynomial sum) {
    add_sum(arena, &sum, a, 1);
    add_sum(arena, &sum, b, -1);
    return sum;
}

static bool all_precede(const struct cfg *cfg, const struct family *first,
                        const struct family *second) {
    return !may_come_before(cfg, second->accesses.at[0].inst,
                            first->accesses.at[first->accesses.count - 1].inst);
}

static void give_up_testing(const struct sharing *sharing, const struct family *family) {
    /* Code that observes lanes has asked for the gang's order. */
    if (!loop_observes_lanes(sharing->loop))
        run_serially(sharing->loop, family->accesses.at[0].inst,
                     "the distance between this access and another of its array cannot be "
                     "tested before the loop; compute it there");
}

/* `first` is the family whose first access comes first. */
static void check_between_families(struct tests *tests, const struct family *first,
                                   const struct family *second) {
    struct sharing *sharing = tests->sharing;
    if (!first->x_terms.count && !second->x_terms.count) return;
    struct spread spread = {0};
    add_to_spread(sharing, &spread, second, 1, first);
    add_to_spread(sharing, &spread, first, -1, second);
    if (spread.opaque.count) return;
    if (spread.suspect.count) {
        give_up_testing(sharing, second);
        return;
    }
    polynomial apart =
        difference(sharing->arena, second->fixed_terms, first->fixed_terms, (polynomial){0});
    if (first->base != second->base) {
        if (!is_invariant(sharing, first->base) || !is_invariant(sharing, second->base)) return;
        add_term(sharing->arena, &apart, (struct term){1, 1, {{second->base, false}}}, 1);
        add_term(sharing->arena, &apart, (struct term){1, 1, {{first->base, false}}}, -1);
    }
    bool rows_overlap = is_parallel(sharing->loop) && is_2d(sharing->loop);
    if (rows_overlap && (first->has_irregular_rows || second->has_irregular_rows)) return;
    if (!rows_overlap) apart = difference(sharing->arena, second->y_terms, first->y_terms, apart);

    bool moves_alike = same_terms(first->x_terms, second->x_terms) && !rows_overlap;
    struct test *test = open_test(tests, !moves_alike || mentions_row(sharing, apart) ||
                                             spread_mentions_row(sharing, &spread) ||
                                             mentions_row(sharing, first->x_terms));
    struct interval distance =
        add_range(test, point(number(test, second->low - first->low)), apart, 1);
    if (moves_alike) {
        bool both_ways =
            is_parallel(sharing->loop) || !all_precede(sharing->shapes->cfg, first, second);
        test_lanes(test, first->x_terms, distance, &spread,
                   MAX(first->high - first->low, second->high - second->low), both_ways);
        return;
    }
    distance = add_range(test, add_range(test, distance, second->x_terms, 1), first->x_terms, -1);
    if (rows_overlap)
        distance =
            add_range(test, add_range(test, distance, second->y_terms, 1), first->y_terms, -1);
    fail_if_within(
        test, distance, &spread,
        (struct window){
            {number(test, second->low - second->high), number(test, first->high - first->low)},
            const_bool(sharing->unit, true),
            magnitude(test,
                      stride_of(test, (first->x_terms.count ? first : second)->x_terms, BODY_X))});
}

static int by_first_scale(const void *a, const void *b) {
    polynomial x = (*(struct family *const *)a)->fixed_terms,
               y = (*(struct family *const *)b)->fixed_terms;
    int64_t left = x.count ? x.at[0].scale : 0, right = y.count ? y.at[0].scale : 0;
    return (left > right) - (left < right);
}

static bool are_planes(struct sharing *sharing, family_list families) {
    const struct family *model = families.at[0];
    for_each (family, families)
        if ((*family)->base != model->base || !same_terms((*family)->x_terms, model->x_terms) ||
            !same_terms((*family)->y_terms, model->y_terms) ||
            !same_terms((*family)->inner_terms, model->inner_terms) ||
            mentions_row(sharing, (*family)->fixed_terms))
            return false;
    return !mentions_row(sharing, model->x_terms) &&
           !(is_parallel(sharing->loop) && is_2d(sharing->loop));
}

/* As in a[k * n + i] for many constants k. Each is tested against the span of those before it. */
static void check_planes(struct tests *tests, family_list planes) {
    qsort((void *)planes.at, planes.count, sizeof(struct family *), by_first_scale);
    struct test *test = open_test(tests, false);
    struct interval span = {0};
    int64_t bytes = 0;
    for_each (plane, planes) {
        LLVMValueRef start =
            add_range(test, point(number(test, (*plane)->low)), (*plane)->fixed_terms, 1).low;
        bytes = MAX(bytes, (*plane)->high - (*plane)->low);
        if (span.low)
            test_lanes(test, (*plane)->x_terms,
                       (struct interval){binary(test, LLVMSub, start, span.high),
                                         binary(test, LLVMSub, start, span.low)},
                       &(struct spread){0}, bytes, true);
        span = span.low ? (struct interval){between(test, span.low, start).low,
                                            between(test, span.high, start).high}
                        : point(start);
    }
}

/* As a[i * width + j] and a[i * width + k] do, whatever the width is. */
static bool share_a_row(const struct sharing *sharing, const struct family *a,
                        const struct family *b) {
    const struct cfg *cfg = sharing->shapes->cfg;
    polynomial apart = difference(sharing->arena, a->terms, b->terms, (polynomial){0});
    for_each (term, apart) {
        LLVMValueRef value = term->factors[0].value;
        if (term->count > 1 || !LLVMIsAInstruction(value) ||
            is_steady(cfg, outermost_loop(node_of(cfg, value)), value))
            return false;
    }
    return a->base == b->base;
}

static void check_untestable(struct sharing *sharing, const struct family *family) {
    for_each (other, *family->relatives)
        if (*other != family && (family->has_store || (*other)->has_store) &&
            (!(*other)->is_irregular || (*other)->may_be_linear) && !sharing->loop->is_serial &&
            !share_a_row(sharing, family, *other))
            give_up_testing(sharing, family);
}

static void check_relatives(struct tests *tests, family_list relatives) {
    struct sharing *sharing = tests->sharing;
    family_list regular = {0};
    uint64_t stores = 0, moving = 0;
    for_each (family, relatives) {
        if (relatives.count > 1 && (*family)->has_store) sharing->loop->can_tile = false;
        struct family *straight = straightened(sharing, *family);
        if (!straight && (*family)->may_be_linear) check_untestable(sharing, *family);
        if (!straight) continue;
        int64_t stride;
        if (straight != *family && straight->has_store &&
            has_constant_stride(straight->x_terms, &stride))
            check_constant_distances(tests, straight, stride);
        push(sharing->arena, regular, straight);
        stores += straight->has_store;
        moving += is_linear(straight);
    }
    if (!stores || !moving) return;
    if (stores * regular.count > MOST_PAIRS && are_planes(sharing, regular)) {
        check_planes(tests, regular);
    } else if (stores * regular.count > MOST_PAIRS_OF_ANY_KIND) {
        run_serially(sharing->loop, regular.at[0]->accesses.at[0].inst,
                     "this array has too many accesses to test each against each");
    } else {
        for_each (later, regular)
            for (struct family **earlier = regular.at; earlier < later; earlier++)
                if ((*earlier)->has_store || (*later)->has_store)
                    check_between_families(tests, *earlier, *later);
    }
}

void find_collisions(struct sharing *sharing) {
    struct foreach *loop = sharing->loop;
    struct tests tests = {.sharing = sharing};
    for_each (family, sharing->families) {
        if (sharing->unit->error_count) break;
        if ((*family)->has_store && is_linear(*family)) check_within_family(&tests, *family);
        if (*family == (*family)->relatives->at[0]) check_relatives(&tests, *(*family)->relatives);
    }
    for_each (family, sharing->families) {
        if (!(*family)->has_store || !is_2d(loop)) continue;
        if (is_linear(*family))
            check_rows(&tests, *family);
        else
            loop->can_tile = false;
    }
    for_each (pair, loop->distinct_pointers)
        test_distinct_pointers(sharing, open_test(&tests, false), *pair);
    for_each (local, loop->numbers) {
        struct test *test = open_test(&tests, false);
        LLVMValueRef start = LLVMBuildLoad2(sharing->unit->builder, (*local)->type,
                                            LLVMGetParam(test->function, (*local)->parameter), "");
        fail_if(test, LLVMBuildFCmp(sharing->unit->builder, LLVMRealUNO, start, start, ""));
    }
    if (!loop_observes_lanes(loop)) keep_pointers_apart(sharing, &tests.per_loop);
    loop->loop_test = close_test(&tests.per_loop);
    loop->step_test = close_test(&tests.per_step);
    if (loop->step_test) loop->can_tile = false;
    loop->rerun_test = build_rerun_test(sharing);
}
