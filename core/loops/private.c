/* Outer arrays and structs that each iteration writes before it reads them get a copy for each
 * iteration. Those for which that cannot be proved stay shared, and are marked if the order of
 * their accesses may matter. */
#include "analysis/address.h"
#include "analysis/induction.h"
#include "loops/foreach.h"
#include "support/edit.h"

#include <string.h>

enum { LARGEST_PRIVATE_BYTES = 1 << 16 };

struct array {
    struct unit *unit;
    const struct shapes *shapes;
    struct address_reader *reader;
    const struct cfg *outer_cfg;
    const struct local *outer, *inner;
    /* By byte. */
    bool *is_written;
    uint64_t budget;
    bool lasts_between_runs;
};

static bool is_write(LLVMValueRef use) { return has_side_effects(use); }
static bool is_read(LLVMValueRef use) { return !LLVMIsAStoreInst(use) || !is_plain_access(use); }

static void cover(struct array *array, const struct induction *counters, const struct term *terms,
                  unsigned count, int64_t offset, uint64_t bytes) {
    if (!array->budget) return;
    array->budget--;
    if (!count) {
        if (offset >= 0 && (uint64_t)offset + bytes <= array->outer->bytes)
            memset(array->is_written + offset, true, bytes);
        return;
    }
    int64_t value = LLVMConstIntGetSExtValue(counters->first),
            last = LLVMConstIntGetSExtValue(counters->limit) + counters->limit_offset;
    for (; array->budget && (counters->step > 0 ? value <= last : value >= last);
         value += counters->step)
        cover(array, counters + 1, terms + 1, count - 1, offset + value * terms->scale, bytes);
}

static bool is_small_constant(LLVMValueRef value) {
    int64_t number;
    return is_const_int(value, &number) && number >= -LARGEST_PRIVATE_BYTES &&
           number <= LARGEST_PRIVATE_BYTES;
}

/* Notes the bytes that a store certainly writes in every iteration of the foreach. */
static void cover_store(struct array *array, LLVMValueRef store) {
    enum { DEEPEST_NEST = 4 };
    const struct cfg *cfg = array->shapes->cfg;
    struct address address = read_address(array->reader, address_of(store));
    if (address.base != array->inner->root || address.terms.count > DEEPEST_NEST) return;
    struct induction counters[DEEPEST_NEST];
    for (unsigned i = 0; i < address.terms.count; i++)
        if (address.terms.at[i].count != 1 ||
            !read_induction(cfg, address.terms.at[i].factors[0].value, &counters[i]) ||
            !counters[i].is_only_exit || !is_small_constant(counters[i].first) ||
            !is_small_constant(counters[i].limit))
            return;
    const struct node *node = node_of(cfg, store);
    for (const struct loop *loop = node->loop; loop; loop = loop->parent) {
        bool is_counted = false;
        for (unsigned i = 0; i < address.terms.count; i++) is_counted |= counters[i].loop == loop;
        if (!is_counted) return;
        for_each (latch, loop->header->predecessors)
            if (loop_holds(loop, *latch) && !dominates(node, *latch)) return;
        node = loop->header;
    }
    for (; node->parent; node = node->parent)
        if (!node->always_follows) return;
    cover(array, counters, address.terms.at, address.terms.count, address.offset,
          accessed_bytes(array->unit, store));
}

static bool precedes_all_reads(const struct array *array, LLVMValueRef write) {
    for_each (use, array->inner->uses)
        if (is_read(*use) && (*use == write || may_come_before(array->shapes->cfg, *use, write)))
            return false;
    return true;
}

static bool is_written_whole_first(struct array *array) {
    array->is_written = new_array(array->shapes->arena, bool, array->outer->bytes);
    array->budget = 4 * array->outer->bytes;
    for_each (use, array->inner->uses)
        if (!is_read(*use) && precedes_all_reads(array, *use)) cover_store(array, *use);
    uint64_t declared = size_of(array->unit, LLVMGetAllocatedType(array->outer->root));
    return !memchr(array->is_written, false, MIN(declared, array->outer->bytes));
}

/* As "row[y] = x" or "if (y == 0) first[0] = x" do, unlike a loop that fills from the start. */
static bool writes_chosen_part(const struct array *array, LLVMValueRef store) {
    const struct cfg *cfg = array->shapes->cfg;
    const struct node *node = node_of(cfg, store);
    struct address address = read_address(array->reader, address_of(store));
    for_each (term, address.terms)
        if (term->count == 1 && is_steady(cfg, outermost_loop(node), term->factors[0].value))
            return true;
    return !always_runs(node->loop ? outermost_loop(node)->header->parent : node);
}

/* Whether one run of the foreach may leave something in the array for the next. */
static bool lasts_between_runs(const struct array *array, LLVMValueRef call) {
    if (!node_of(array->outer_cfg, call)->loop) return false;
    for_each (use, array->inner->uses)
        if (!is_read(*use) && writes_chosen_part(array, *use)) return true;
    return false;
}

static bool is_used_elsewhere(const struct array *array, LLVMValueRef call,
                              bool (*is_kind)(LLVMValueRef)) {
    if (array->lasts_between_runs) return true;
    for_each (use, array->outer->uses)
        if (*use != call && is_kind(*use)) return true;
    return false;
}

static bool is_alike(const struct shapes *shapes, LLVMValueRef access) {
    return is_uniform(shape_of(shapes, address_of(access))) &&
           has_entry_lanes(shapes, node_of(shapes->cfg, access));
}

/* If all iterations write the same places in the same order, a read that comes before its write
 * would find nothing in the first one, unless the array was filled before the loop. */
static bool is_written_alike(const struct array *array, LLVMValueRef call) {
    const struct shapes *shapes = array->shapes;
    if (array->inner->escapes || array->inner->is_mixed) return false;
    bool reads_come_last = true;
    for_each (write, array->inner->uses) {
        if (!is_write(*write)) continue;
        if (!is_alike(shapes, *write)) return false;
        for_each (read, array->inner->uses) {
            if (!is_read(*read) || !may_come_before(shapes->cfg, *read, *write)) continue;
            if (!is_alike(shapes, *read)) return false;
            reads_come_last = false;
        }
    }
    return reads_come_last || !is_used_elsewhere(array, call, is_write);
}

/* Then an address that lanes agree on may still change from step to step. */
static bool has_state_per_step(const struct foreach *loop) {
    for_each (carried, loop->carried)
        if (carried->kind == CARRIED_PER_STEP) return true;
    return false;
}

static bool can_be_reached_otherwise(const struct array *array, LLVMValueRef call) {
    unsigned passed = 0;
    for_each (use, array->outer->uses) {
        passed += *use == call;
        bool stores_pointer =
            LLVMIsAStoreInst(*use) && underlying_pointer(operand(*use, 0)) == array->outer->root;
        bool may_keep_pointer =
            !is_plain_access(*use) && !is_foreach_call(*use) && !LLVMIsAMemIntrinsic(*use);
        if ((stores_pointer || may_keep_pointer) && may_come_before(array->outer_cfg, *use, call))
            return true;
    }
    return passed != 1 || array->outer->is_mixed;
}

static LLVMValueRef is_last_index(struct unit *unit, const struct foreach *loop, unsigned index,
                                  unsigned end) {
    LLVMValueRef value = body_parameter(loop, index);
    LLVMValueRef next = LLVMBuildAdd(unit->builder, value, const_int(LLVMTypeOf(value), 1), "");
    return LLVMBuildICmp(unit->builder, LLVMIntEQ, next, body_parameter(loop, end), "");
}

static void copy_out_of_last_iteration(struct unit *unit, const struct foreach *loop,
                                       LLVMValueRef shared, LLVMValueRef own, LLVMValueRef bytes) {
    LLVMValueRef end = NULL;
    for_each_block (block, loop->body)
        if (opcode_of(LLVMGetBasicBlockTerminator(block)) == LLVMRet)
            end = LLVMGetBasicBlockTerminator(block);
    if (!end) return;
    LLVMBasicBlockRef before = block_of(end), after = split_before(unit, end);
    LLVMBasicBlockRef copy = merge_edges(unit, after, &before, 1);
    build_before(unit, LLVMGetBasicBlockTerminator(copy));
    LLVMBuildMemCpy(unit->builder, shared, LLVMGetAlignment(own), own, LLVMGetAlignment(own),
                    bytes);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(before));
    build_at_end(unit, before);
    LLVMValueRef is_last = is_last_index(unit, loop, BODY_X, BODY_X1);
    if (is_2d(loop))
        is_last =
            LLVMBuildAnd(unit->builder, is_last, is_last_index(unit, loop, BODY_Y, BODY_Y1), "");
    LLVMBuildCondBr(unit->builder, is_last, copy, after);
}

struct privatised {
    unsigned parameter;
    LLVMValueRef outer;
    bool copies_in, copies_out;
};

static void privatise(struct unit *unit, const struct foreach *loop, struct privatised array) {
    LLVMValueRef shared = body_parameter(loop, array.parameter);
    LLVMTypeRef type = LLVMGetAllocatedType(array.outer);
    LLVMValueRef bytes = const_i64(unit, (int64_t)size_of(unit, type));
    build_before(unit, first_instruction(loop->body));
    LLVMValueRef own = LLVMBuildAlloca(unit->builder, type, name_of(array.outer));
    unsigned alignment = LLVMGetAlignment(array.outer);
    LLVMSetAlignment(own, alignment);
    LLVMReplaceAllUsesWith(shared, own);
    if (array.copies_in) LLVMBuildMemCpy(unit->builder, own, alignment, shared, alignment, bytes);
    if (array.copies_out) copy_out_of_last_iteration(unit, loop, shared, own, bytes);
    loop->is_copied[array.parameter] = true;
}

static bool is_read_and_written(const struct array *array) {
    bool reads = false, writes = false;
    for_each (use, array->inner->uses) {
        reads |= is_read(*use);
        writes |= is_write(*use);
    }
    return reads && writes;
}

/* Returns whether the parameter is an outer array that the loop both reads and writes. */
static bool examine(struct array *array, const struct foreach *loop, const struct shapes *outer,
                    unsigned parameter) {
    array->outer = local_at(outer, operand(loop->call, parameter));
    if (!array->outer || array->outer->is_per_lane || array->outer->is_declared_uniform ||
        !LLVMIsAAllocaInst(array->outer->root))
        return false;
    array->inner = follow_local(array->shapes, body_parameter(loop, parameter));
    return is_read_and_written(array);
}

bool privatise_arrays(struct unit *unit, struct foreach *loop, const struct shapes *outer) {
    struct arena scratch = {0};
    const struct shapes *shapes =
        with_tickets_varying(analyse_body(unit, &scratch, loop, ROWS_AS_TILE));
    struct address_reader reader = {unit, &scratch, .is_lenient = true};
    ARRAY_OF(struct privatised) chosen = {0};
    for (unsigned i = BODY_CARRIED + 2 * loop->carried.count; i < LLVMCountParams(loop->body);
         i++) {
        struct array array = {unit, shapes, &reader, .outer_cfg = outer->cfg};
        if (!examine(&array, loop, outer, i)) continue;
        bool is_candidate = operand(loop->call, i) == array.outer->root &&
                            is_fixed_alloca(array.outer->root) &&
                            array.outer->bytes <= LARGEST_PRIVATE_BYTES &&
                            !can_be_reached_otherwise(&array, loop->call);
        bool is_whole = is_candidate && is_written_whole_first(&array);
        array.lasts_between_runs = !is_whole && lasts_between_runs(&array, loop->call);
        /* Threads would race between copying in and copying out, but only over bytes that they
         * overwrite or that do not change. */
        if (is_whole ||
            (is_candidate && !has_state_per_step(loop) && is_written_alike(&array, loop->call)))
            push(&scratch, chosen,
                 {i, array.outer->root,
                  !is_whole && is_used_elsewhere(&array, loop->call, is_write),
                  is_used_elsewhere(&array, loop->call, is_read)});
        else
            loop->is_outer_array[i] = true;
    }
    for_each (array, chosen) privatise(unit, loop, *array);
    arena_free(&scratch);
    return chosen.count;
}
