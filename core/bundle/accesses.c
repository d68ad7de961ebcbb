/* Prepares a bundled body's accesses for LLVM, which drops repeated loads and merges adjacent
 * accesses, but only where it sees one pointer with constant offsets, and knows the alignment. */
#include "analysis/address.h"
#include "analysis/effects.h"
#include "analysis/induction.h"
#include "bundle/bundle.h"

enum { DEEPEST_NEST = 3 };

struct merger {
    struct unit *unit;
    struct address_reader reader;
    const struct cfg *cfg;
    const struct bundle *bundle;
    /* Null for a GPU, where the runtime sees to it: whether the arguments are round numbers. */
    LLVMValueRef are_round;
};

/* The accesses of one block whose addresses differ by constants. */
struct family {
    struct address address;
    LLVMValueRef pointer;
};

/* By how much an integer or a pointer is above a multiple of a power of two. */
static LLVMValueRef build_excess(struct unit *unit, LLVMValueRef value, unsigned multiple) {
    if (kind_of(value) == LLVMPointerTypeKind)
        value = LLVMBuildPtrToInt(unit->builder, value, int_type(unit, 64), "");
    return LLVMBuildAnd(unit->builder, value, const_int(LLVMTypeOf(value), multiple - 1), "");
}

static LLVMValueRef build_are_round(struct unit *unit, const struct bundle *bundle,
                                    LLVMValueRef body) {
    build_before(unit, first_instruction(body));
    LLVMValueRef all = const_bool(unit, true);
    for (unsigned i = 0; i < LLVMCountParams(body); i++) {
        if (!bundle->multiples[i]) continue;
        LLVMValueRef excess = build_excess(unit, LLVMGetParam(body, i), bundle->multiples[i]);
        all = LLVMBuildAnd(unit->builder, all, LLVMBuildIsNull(unit->builder, excess, ""), "");
    }
    return all;
}

/* All of these give the largest power of two, up to the widest access, that is known to divide. */
static uint64_t divisor_of(uint64_t number) {
    number |= WIDEST_ACCESS;
    return number & -number;
}

static uint64_t divisor_of_sum(struct merger *merger, polynomial sum, unsigned depth);

static uint64_t divisor_of_value(struct merger *merger, LLVMValueRef value, unsigned depth) {
    int number = parameter_number(value);
    if (number >= 0 && (unsigned)number < LLVMCountParams(merger->bundle->kernel->body))
        return MAX(merger->bundle->multiples[number], 1);
    LLVMValueRef first;
    int64_t step;
    if (!depth || !read_counter(merger->cfg, value, &first, &step)) return 1;
    return divisor_of(step |
                      divisor_of_sum(merger, read_polynomial(&merger->reader, first), depth - 1));
}

static uint64_t divisor_of_sum(struct merger *merger, polynomial sum, unsigned depth) {
    uint64_t divisors = 0;
    for_each (term, sum) {
        uint64_t product = term->scale;
        for (unsigned i = 0; i < term->count; i++)
            product *= divisor_of_value(merger, term->factors[i].value, depth);
        divisors |= product;
    }
    return divisor_of(divisors);
}

/* A CPU would let a false claim pass, so its tests get an address that is rounded down. */
static void claim_alignment(const struct merger *merger, LLVMValueRef access, unsigned alignment) {
    struct unit *unit = merger->unit;
    if (alignment <= LLVMGetAlignment(access)) return;
    if (!merger->are_round) {
        LLVMSetAlignment(access, alignment);
        return;
    }
    build_before(unit, access);
    LLVMValueRef pointer = address_of(access), excess = build_excess(unit, pointer, alignment);
    excess = LLVMBuildSelect(unit->builder, merger->are_round, excess, const_i64(unit, 0), "");
    set_address(access, build_offset(unit, pointer, LLVMBuildNeg(unit->builder, excess, "")));
}

static void merge_in_block(struct merger *merger, LLVMBasicBlockRef block) {
    struct unit *unit = merger->unit;
    ARRAY_OF(struct family) families = {0};
    for_each_in_block (inst, block) {
        if (!is_plain_access(inst)) continue;
        struct address address = read_address(&merger->reader, address_of(inst));
        if (LLVMIsAAllocaInst(address.base)) continue;
        uint64_t alignment = divisor_of(divisor_of_value(merger, address.base, 0) | address.offset |
                                        divisor_of_sum(merger, address.terms, DEEPEST_NEST));
        const struct family *own = NULL;
        int64_t distance;
        for_each (family, families)
            if (!own && constant_distance(family->address, address, &distance)) own = family;
        if (own) {
            build_before(unit, inst);
            set_address(inst, build_offset(unit, own->pointer, const_i64(unit, distance)));
        } else {
            push(unit->arena, families, {address, address_of(inst)});
        }
        claim_alignment(merger, inst, alignment);
    }
}

void merge_accesses(struct unit *unit, const struct bundle *bundle, LLVMValueRef body,
                    bool is_for_gpu) {
    run_function_passes(unit, body, "instsimplify,simplifycfg<keep-loops>,early-cse");
    if (bundle->unrolled.count)
        run_generic_passes(unit, body, "loop(loop-rotate),loop-unroll<O2;no-peeling>,early-cse");
    struct merger merger = {unit,
                            {.unit = unit, .arena = unit->arena},
                            analyse_cfg(unit->arena, body),
                            bundle,
                            is_for_gpu ? NULL : build_are_round(unit, bundle, body)};
    for_each (node, merger.cfg->nodes) merge_in_block(&merger, (*node)->block);
    run_function_passes(unit, body, "early-cse<memssa>,adce");
}
