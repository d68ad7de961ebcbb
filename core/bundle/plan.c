/* Decides whether a kernel is bundled, and in what shapes. */
#include "analysis/address.h"
#include "analysis/effects.h"
#include "analysis/induction.h"
#include "bundle/bundle.h"
#include "kernel/variation.h"
#include "support/flow.h"

#include <stdlib.h>

enum {
    USUAL_MEMBERS = 8,
    WINDOW_MEMBERS = 16,
    BLOCK_MEMBERS = 16,
    MOST_MEMBERS = 64,
    /* Members whose accesses lie further apart, in elements, would not fill a wide one. */
    LONGEST_STRIDE = 4,
    /* In instructions: for one member, for all, and for an unrolled loop. */
    LARGEST_BODY = 600,
    LARGEST_BUNDLE = 1600,
    LONGEST_LOOP = 400,
    MATH_FUNCTION = 20,
    MOST_ROUNDS = 32,
    /* More would leave a multiprocessor too few groups. */
    MOST_SHARED_BYTES = 24 << 10,
    DEEPEST_EXPRESSION = 8,
    /* Where threads loop, an uneven share of groups for each multiprocessor costs more. */
    FEWEST_THREADS = 384,
    FEWEST_LOOPING_THREADS = 768,
    /* A grid that loops over its data has most often been made just large enough. */
    FEWEST_STRIDING_THREADS = 1536,
    /* The bundles at a window's edges take long, which only other work can hide. */
    FEWEST_WINDOW_THREADS = 1536,
};

/* Members take turns, so none may wait for another, or order its accesses with another's. */
static bool can_be_bundled(LLVMValueRef inst) {
    builtin_set unsuitable = only(BUILTIN_DYNAMIC_SHARED) | only(BUILTIN_TURN) |
                             only(BUILTIN_NEVER) | only(BUILTIN_LOOP_MARK);
    if (LLVMIsACallInst(inst))
        return callee_of(inst) && LLVMIsDeclaration(callee_of(inst)) &&
               !(only(builtin_of(inst)) & unsuitable);
    if (LLVMIsATerminatorInst(inst)) return LLVMIsABranchInst(inst) || LLVMIsAReturnInst(inst);
    if (LLVMIsAAtomicRMWInst(inst)) return LLVMGetOrdering(inst) == LLVMAtomicOrderingMonotonic;
    return is_plain_access(inst) || !(may_read(inst) || has_side_effects(inst));
}

static bool can_all_be_bundled(LLVMValueRef body) {
    for_each_instruction (inst, body)
        if (!can_be_bundled(inst)) return false;
    return true;
}

static bool is_candidate(struct unit *unit, const struct kernel *kernel) {
    if (kernel->argument_bytes > MOST_BUNDLE_ARGUMENT_BYTES || has_locals_in_memory(kernel) ||
        count_instructions(kernel->body) > LARGEST_BODY || !can_all_be_bundled(kernel->body))
        return false;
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

/* How an address moves. A stride is in bytes, and 0 unless it is a constant. */
struct movement {
    struct address address;
    int64_t strides[2];
    /* The loop that takes it from one element to the next, or null. */
    const struct loop *walk;
    /* Round arguments would put it at a known distance from an aligned address. */
    bool can_align;
};

static LLVMValueRef argument_in(const struct term *term) {
    for (unsigned i = 0; i < term->count; i++)
        if (LLVMIsAArgument(term->factors[i].value)) return term->factors[i].value;
    return NULL;
}

static struct movement movement_of(struct unit *unit, const struct bundle *bundle,
                                   LLVMValueRef access) {
    struct address_reader reader = {.unit = unit, .arena = unit->arena};
    struct movement movement = {.address = read_address(&reader, address_of(access))};
    int base = parameter_number(movement.address.base);
    int64_t bytes = (int64_t)accessed_bytes(unit, access), step, start;
    movement.can_align = base >= 0 && !bundle->kernel->arguments[base].is_indirect && bytes &&
                         WIDEST_ACCESS % bytes == 0 && !map_get(&bundle->in_turn, block_of(access));
    for_each (term, movement.address.terms) {
        LLVMValueRef factor = term->count == 1 ? term->factors[0].value : NULL, first;
        uint64_t axis = factor && builtin_of(factor) == BUILTIN_GLOBAL_ID
                            ? LLVMConstIntGetZExtValue(operand(factor, 0))
                            : 2;
        if (axis < 2 && llabs(term->scale / bytes) <= LONGEST_STRIDE)
            movement.strides[axis] = llabs(term->scale);
        else if (factor && term->scale == bytes &&
                 read_counter(bundle->cfg, factor, &first, &step) && step == 1 &&
                 is_const_int(first, &start))
            movement.walk = node_of(bundle->cfg, factor)->loop;
        else
            movement.can_align &= term->scale % WIDEST_ACCESS == 0 || argument_in(term);
    }
    if (movement.walk != node_of(bundle->cfg, access)->loop) movement.walk = NULL;
    return movement;
}

/* How many steps make a whole number of wide accesses. */
static unsigned steps_to_fill(int64_t stride) {
    return WIDEST_ACCESS / ((stride | WIDEST_ACCESS) & -(stride | WIDEST_ACCESS));
}

static void ask_for_alignment(struct bundle *bundle, const struct address *address) {
    bundle->multiples[parameter_number(address->base)] = WIDEST_ACCESS;
    for_each (term, address->terms) {
        if (!argument_in(term)) continue;
        unsigned *multiple = &bundle->multiples[parameter_number(argument_in(term))];
        *multiple = MAX(*multiple, steps_to_fill(term->scale));
    }
}

/* Sets the least size for which consecutive members' accesses are wide. Returns false if too many
 * would stay narrow: those of neighbouring threads would then no longer be adjacent. */
static bool fit_wide_accesses(struct unit *unit, struct bundle *bundle) {
    enum { NARROW_LOAD = 3, NARROW_WRITE = 12 };
    int balance = 0;
    for_each_instruction (inst, bundle->cfg->function) {
        if (builtin_of(inst) == BUILTIN_LOCAL_ID || builtin_of(inst) == BUILTIN_GROUP_ID)
            return false;
        if (!is_plain_access(inst) && !LLVMIsAAtomicRMWInst(inst)) continue;
        LLVMValueRef address = address_of(inst);
        if (!(axes_of(bundle, address) & ALONG_X) || is_looked_up(bundle, address, 0)) continue;
        struct movement movement =
            is_plain_access(inst) ? movement_of(unit, bundle, inst) : (struct movement){0};
        unsigned axis = !movement.strides[0];
        if (movement.can_align && movement.strides[axis] && !movement.strides[!axis]) {
            bundle->size[axis] = MAX(bundle->size[axis], steps_to_fill(movement.strides[axis]));
            if (axis) map_add(&bundle->along_columns, inst);
            balance++;
        } else if (node_of(bundle->cfg, inst)->loop) {
            return false;
        } else {
            balance -= LLVMIsALoadInst(inst) ? NARROW_LOAD : NARROW_WRITE;
        }
    }
    return balance > 0;
}

/* What the accesses that can be wide are like. */
struct pattern {
    /* Members along x, or along y, read some of the same elements. */
    bool overlaps[2];
    /* Each work-item walks along a row of its own. */
    bool has_own_rows;
};

static bool has_same_base_and_strides(const struct movement *a, const struct movement *b) {
    return a->address.base == b->address.base && a->strides[0] && a->strides[0] == b->strides[0];
}

static struct pattern align_accesses(struct unit *unit, struct bundle *bundle) {
    struct pattern pattern = {0};
    struct movement previous = {0};
    for_each_instruction (inst, bundle->cfg->function) {
        if (!is_plain_access(inst)) continue;
        struct movement movement = movement_of(unit, bundle, inst);
        bool has_stride = movement.strides[0] || movement.strides[1];
        if (!movement.can_align || (has_stride ? !bundle->is_consecutive : !movement.walk))
            continue;
        ask_for_alignment(bundle, &movement.address);
        if (!LLVMIsALoadInst(inst)) continue;
        if (movement.walk) {
            void *known = map_get(&bundle->unrolled, movement.walk->header->block);
            uintptr_t rounds = steps_to_fill((int64_t)accessed_bytes(unit, inst));
            map_set(&bundle->unrolled, movement.walk->header->block,
                    (void *)MAX((uintptr_t)known, rounds));
            pattern.has_own_rows |= !has_stride && axes_of(bundle, inst) & ALONG_X;
            pattern.overlaps[0] |= has_stride;
        }
        if (has_same_base_and_strides(&movement, &previous)) {
            bool is_same_row = same_terms(movement.address.terms, previous.address.terms);
            pattern.overlaps[1] |= !is_same_row;
            pattern.overlaps[0] |=
                is_same_row && accessed_bytes(unit, inst) == (uint64_t)movement.strides[0];
        }
        if (has_stride) previous = movement;
    }
    return pattern;
}

static unsigned copies_of(const struct bundle *bundle, LLVMValueRef value) {
    unsigned axes = axes_of(bundle, value);
    return (axes & ALONG_X ? bundle->size[0] : 1) * (axes & ALONG_Y ? bundle->size[1] : 1);
}

/* What only leads to an address mostly merges with its neighbours'. */
static bool is_addressing(LLVMValueRef inst, unsigned depth) {
    if (opcode_of(inst) == LLVMGetElementPtr) return true;
    if (!depth || !(LLVMIsABinaryOperator(inst) || LLVMIsACastInst(inst))) return false;
    return !is_unused(inst) && is_addressing(LLVMGetUser(LLVMGetFirstUse(inst)), depth - 1);
}

static uint64_t length_of_block(const struct bundle *bundle, LLVMBasicBlockRef block) {
    uint64_t length = 0;
    for_each_in_block (inst, block) {
        if (LLVMIsACastInst(inst) || LLVMIsAPHINode(inst) ||
            (bundle->is_consecutive && is_addressing(inst, DEEPEST_EXPRESSION)))
            continue;
        bool is_long = is_math_call(inst) && !calls_intrinsic(inst, "llvm.fmuladd");
        length += (uint64_t)copies_of(bundle, inst) * (is_long ? MATH_FUNCTION : 1);
    }
    return length;
}

static bool is_too_large(const struct unit *unit, const struct bundle *bundle) {
    uint64_t instructions = 0, shared_bytes = 0;
    for_each (node, bundle->cfg->nodes) instructions += length_of_block(bundle, (*node)->block);
    for_each (local, bundle->kernel->shared)
        shared_bytes += copies_of(bundle, *local) * fixed_alloca_bytes(unit, *local);
    return instructions > LARGEST_BUNDLE || shared_bytes > MOST_SHARED_BYTES;
}

/* A lone member has only its own loads to wait for at once, so it takes more rounds together. */
static void settle_unrolling(struct unit *unit, struct bundle *bundle) {
    struct map wanted = bundle->unrolled;
    bundle->unrolled = (struct map){.arena = unit->arena};
    for_each (loop, bundle->cfg->loops) {
        uintptr_t rounds = (uintptr_t)map_get(&wanted, (*loop)->header->block), length = 0;
        if (!rounds || !innermost_length(bundle->cfg, *loop)) continue;
        for (unsigned order = (*loop)->header->order; order < (*loop)->end; order++)
            length += length_of_block(bundle, bundle->cfg->nodes.at[order]->block);
        if (member_count(bundle) == 1) rounds = MOST_ROUNDS;
        while (rounds > 1 && rounds * length > LONGEST_LOOP) rounds /= 2;
        if (rounds > 1) map_set(&bundle->unrolled, (*loop)->header->block, (void *)rounds);
    }
}

/* Returns false if that would make it less than `least`. */
static bool halve(struct bundle *bundle, const unsigned least[2]) {
    unsigned *size = bundle->size;
    unsigned axis = size[1] > least[1] && (size[1] >= size[0] || size[0] <= least[0]);
    if (size[axis] <= least[axis]) return false;
    size[axis] /= 2;
    return true;
}

static unsigned count_strided_loops(const struct bundle *bundle) {
    unsigned count = 0;
    for_each_instruction (inst, bundle->cfg->function)
        count += assumption_of(inst) == AGREES_AT_CORNERS;
    return count;
}

/* The more that members share, the more a larger bundle gains. */
static void grow(struct bundle *bundle, unsigned axes, struct pattern pattern) {
    unsigned *size = bundle->size;
    bool has_loop = bundle->cfg->loops.count > count_strided_loops(bundle);
    if (!(axes & ALONG_Y)) {
        if (!bundle->is_consecutive)
            size[0] = pattern.has_own_rows ? 1 : USUAL_MEMBERS;
        else
            size[0] = MAX(size[0], pattern.overlaps[0] ? USUAL_MEMBERS : 2);
        return;
    }
    unsigned members = has_loop ? BLOCK_MEMBERS : USUAL_MEMBERS;
    size[0] = MAX(size[0], bundle->is_consecutive && !has_loop ? 2 : 4);
    size[1] = MAX(size[1], members / size[0]);
    if (pattern.overlaps[1]) size[1] = MAX(size[1], WINDOW_MEMBERS / 4);
    while (member_count(bundle) > MOST_MEMBERS) size[size[1] >= size[0]] /= 2;
}

static void add_bundle(struct unit *unit, bundle_list *bundles, struct bundle bundle,
                       unsigned fewest_threads) {
    bundle.fewest_threads = member_count(&bundle) > 1 ? fewest_threads : 0;
    settle_unrolling(unit, &bundle);
    push(unit->arena, *bundles, bundle);
}

/* Returns whether some integer argument must be a round number. */
static bool add_sizes(struct unit *unit, bundle_list *bundles, struct bundle bundle, unsigned axes,
                      bool may_align) {
    unsigned count = LLVMCountParams(bundle.kernel->body);
    bundle.multiples = new_array(unit->arena, unsigned, count);
    bundle.is_consecutive = may_align && fit_wide_accesses(unit, &bundle);
    if (!bundle.is_consecutive) bundle.size[0] = bundle.size[1] = 1;
    const unsigned least[] = {bundle.size[0], bundle.size[1]}, one[] = {1, 1};
    struct pattern pattern = may_align ? align_accesses(unit, &bundle) : (struct pattern){0};
    grow(&bundle, axes, pattern);
    while (is_too_large(unit, &bundle) && (halve(&bundle, least) || halve(&bundle, one))) continue;
    if (member_count(&bundle) == 1 && !pattern.has_own_rows) return false;
    bool is_window = pattern.overlaps[1] && !bundle.cfg->loops.count;
    /* An entry for rows of other lengths has the same edges. */
    if (bundles->count) is_window = bundles->at->is_window;
    bundle.is_window = is_window;
    add_bundle(unit, bundles, bundle,
               is_window                      ? FEWEST_WINDOW_THREADS
               : count_strided_loops(&bundle) ? FEWEST_STRIDING_THREADS
               : bundle.cfg->loops.count      ? FEWEST_LOOPING_THREADS
                                              : FEWEST_THREADS);
    /* For grids that the first would make too small. */
    if (bundles->count == 1 && bundle.size[1] > 2 && member_count(&bundle) >= WINDOW_MEMBERS &&
        halve(&bundle, least)) {
        halve(&bundle, least);
        add_bundle(unit, bundles, bundle, is_window ? FEWEST_WINDOW_THREADS : FEWEST_THREADS);
    }
    for (unsigned i = 0; i < count && member_count(&bundle) > 1; i++)
        if (bundle.multiples[i] > 1 &&
            kind_of(LLVMGetParam(bundle.kernel->body, i)) == LLVMIntegerTypeKind)
            return true;
    return false;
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

/* Such a group has loads enough at once, and often reads its row again from the cache. */
static bool has_row_for_each_group(const struct bundle *bundle, unsigned axes) {
    if (!bundle->kernel->has_barrier || axes & ALONG_Y) return false;
    for_each_instruction (inst, bundle->cfg->function)
        if (LLVMIsALoadInst(inst) && node_of(bundle->cfg, inst)->loop && axes_of(bundle, inst) &&
            LLVMIsAArgument(underlying_pointer(address_of(inst))))
            return true;
    return false;
}

bundle_list plan_bundles(struct unit *unit, const struct kernel *kernel) {
    unsigned axes = axes_used(kernel->body);
    bundle_list bundles = {0};
    if (!(axes & ALONG_X) || !is_candidate(unit, kernel)) return bundles;
    LLVMValueRef body =
        has_free_threads(kernel) ? build_interior(unit, kernel->body) : kernel->body;
    struct bundle bundle = {.kernel = kernel,
                            .cfg = analyse_cfg(unit->arena, body),
                            .size = {1, 1},
                            .axes_of = {.arena = unit->arena},
                            .fork_of = {.arena = unit->arena},
                            .in_turn = {.arena = unit->arena},
                            .unrolled = {.arena = unit->arena},
                            .along_columns = {.arena = unit->arena}};
    if (can_all_be_bundled(body) && find_differences(unit, &bundle, axes) &&
        !takes_turns_in_loop(&bundle) && !has_row_for_each_group(&bundle, axes)) {
        /* Misaligned buffers are rare, but rows of any length are not. */
        if (add_sizes(unit, &bundles, bundle, axes, has_free_threads(kernel)))
            add_sizes(unit, &bundles, bundle, axes, false);
    }
    if (!bundles.count && body != kernel->body) LLVMDeleteFunction(body);
    return bundles;
}

void delete_interior(bundle_list bundles) {
    if (bundles.count && has_free_threads(bundles.at->kernel))
        LLVMDeleteFunction(bundles.at->cfg->function);
}
