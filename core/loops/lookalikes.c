/* Carried locals that are written like a valid kind, but cannot be proved to be one. Their loop
 * runs in C's order instead of being refused. */
#include "analysis/address.h"
#include "loops/chain.h"

enum { DEEPEST_CHOICE = 4 };

/* Adds what the local is compared with. Returns false if it is read in any other way. */
static bool add_rivals(struct arena *arena, const struct chain *chain, LLVMValueRef read,
                       value_list *rivals) {
    if (LLVMIsACastInst(read)) {
        for_each_user (user, read)
            if (!add_rivals(arena, chain, user, rivals)) return false;
        return true;
    }
    if (!LLVMIsAFCmpInst(read) &&
        !(LLVMIsAICmpInst(read) && LLVMGetICmpPredicate(read) >= LLVMIntUGT))
        return false;
    bool is_left = is_link(chain, without_extensions(operand(read, 1)));
    push(arena, *rivals, without_extensions(operand(read, !is_left)));
    return true;
}

/* The second copy's alternatives may have been merged into the local's own phi. */
static bool is_twin_or_alternative(LLVMValueRef value, LLVMValueRef rival, unsigned depth) {
    while (LLVMIsACastInst(value)) value = operand(value, 0);
    while (LLVMIsACastInst(rival)) rival = operand(rival, 0);
    /* GCC turns "x >= 5" into "x > 4". */
    if (may_be_twins(value, rival) ||
        (LLVMIsConstant(value) && (LLVMIsConstant(rival) || is_choice(rival))))
        return true;
    for (unsigned i = first_alternative(rival);
         depth && is_choice(rival) && i < operand_count(rival); i++)
        if (is_twin_or_alternative(value, operand(rival, i), depth - 1)) return true;
    return false;
}

/* A macro such as MAX(best, f(x)) computes its candidate twice, and where that branches, the copies
 * are not seen to agree. */
static bool looks_like_extreme(struct arena *arena, const struct chain *chain) {
    value_list rivals = {0};
    for_each (read, chain->reads)
        if (!add_rivals(arena, chain, *read, &rivals)) return false;
    if (!rivals.count) return false;
    bool is_unprovable = false;
    for_each (operation, chain->operations) {
        enum combiner combiner;
        if (!combiner_of(*operation, &combiner) || combiner < COMBINE_MIN) return false;
        /* Unlike a comparison, fmin and fmax replace a NaN. */
        is_unprovable |= is_floating(LLVMTypeOf(*operation));
    }
    for_each (value, chain->assigned) {
        bool is_rival = false, is_twin = false;
        for_each (rival, rivals) {
            is_rival |= without_extensions(*value) == *rival;
            is_twin |= is_twin_or_alternative(*value, *rival, DEEPEST_CHOICE);
        }
        if (!is_twin) return false;
        is_unprovable |= !is_rival;
    }
    return is_unprovable;
}

/* The bits of a value that come from the local's old value, and how far left they have moved. */
struct old_bits {
    uint64_t mask;
    int64_t shift;
};

/* Returns false if the instruction does more than move, keep or clear them. */
static bool follow_bits(LLVMValueRef inst, LLVMValueRef source, struct old_bits *bits) {
    LLVMOpcode opcode = opcode_of(inst);
    if (kind_of(inst) != LLVMIntegerTypeKind || bits_of(inst) > 64) return false;
    int64_t constant = 0;
    if (opcode == LLVMAnd || opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr) {
        if (!is_const_int(operand(inst, 1), &constant)) return false;
    } else if (opcode == LLVMSelect ? operand(inst, 0) == source
                                    : opcode != LLVMOr && opcode != LLVMPHI && opcode != LLVMZExt &&
                                          opcode != LLVMTrunc) {
        return false;
    }
    if (opcode == LLVMAnd) bits->mask &= (uint64_t)constant;
    if (opcode == LLVMShl)
        *bits = (struct old_bits){bits->mask << (constant & 63), bits->shift + constant};
    if (opcode == LLVMLShr || opcode == LLVMAShr)
        *bits = (struct old_bits){bits->mask >> (constant & 63), bits->shift - constant};
    bits->mask &= UINT64_MAX >> (64 - bits_of(inst));
    return true;
}

/* Assigning a bit-field, or a part of a union, reads the word around it only to put it back. */
static bool looks_like_partial_writes(struct arena *arena, const struct chain *chain) {
    if (!chain->load || kind_of(chain->load) != LLVMIntegerTypeKind || bits_of(chain->load) > 64)
        return false;
    struct map found = {.arena = arena};
    struct old_bits whole = {UINT64_MAX >> (64 - bits_of(chain->load)), 0};
    map_set(&found, chain->load, &whole);
    value_list pending = {0};
    push(arena, pending, chain->load);
    while (pending.count) {
        LLVMValueRef source = pending.at[--pending.count];
        for_each_user (user, source) {
            struct old_bits bits = *(struct old_bits *)map_get(&found, source),
                            *known = map_get(&found, user);
            if (user == chain->store ? bits.shift != 0 : !follow_bits(user, source, &bits))
                return false;
            if (user == chain->store || !bits.mask) continue;
            if (known && known->shift != bits.shift) return false;
            if (known && !(bits.mask & ~known->mask)) continue;
            if (!known) map_set(&found, user, known = new_array(arena, struct old_bits, 1));
            *known = (struct old_bits){known->mask | bits.mask, bits.shift};
            push(arena, pending, user);
        }
    }
    return true;
}

const char *doubtful_extreme(struct arena *arena, const struct chain *chain) {
    return looks_like_extreme(arena, chain)
               ? "this minimum or maximum cannot be proved to be one; put its candidate in a local "
                 "first, and compare in one way only"
               : NULL;
}

const char *looks_valid(struct arena *arena, const struct chain *chain) {
    const char *doubt = chain->links.count > 1 ? doubtful_extreme(arena, chain) : NULL;
    if (doubt) return doubt;
    if (looks_like_partial_writes(arena, chain))
        return "this assigns a part of an outer struct or union; declare that inside the loop";
    return NULL;
}
