/* AVX-512 picks any elements of two registers in one instruction. But the back end moves elements
 * one by one when a shuffle draws on more registers than that, or on a vector of an odd length. So
 * such shuffles, with those that feed them, are rebuilt from shuffles of whole registers. */
#include "lower/lower.h"
#include "target/permute.h"

enum { MOST_ELEMENTS = 64, LONGEST_CHAIN = 12 };

/* An element of a vector. Without a vector it is poison, unless it is zero. */
struct pick {
    LLVMValueRef vector;
    unsigned index;
    bool is_zero;
};

static struct pick trace(LLVMValueRef shuffle, unsigned index) {
    LLVMValueRef vector = shuffle;
    for (unsigned depth = 0; depth < LONGEST_CHAIN && LLVMIsAShuffleVectorInst(vector) &&
                             block_of(vector) == block_of(shuffle);
         depth++) {
        int picked = LLVMGetMaskValue(vector, index);
        if (picked < 0) return (struct pick){0};
        unsigned count = lanes_of(operand(vector, 0));
        index = (unsigned)picked % count;
        vector = operand(vector, (unsigned)picked / count);
    }
    return (struct pick){LLVMIsPoison(vector) ? NULL : vector, index, false};
}

static bool in_same_register(struct pick a, struct pick b, unsigned size) {
    return a.vector == b.vector && a.index / size == b.index / size;
}

/* Lists one pick from each register that the picks draw on. */
static unsigned find_sources(const struct pick *picks, unsigned size, struct pick *sources) {
    unsigned count = 0;
    for (unsigned i = 0; i < size; i++) {
        unsigned known = 0;
        while (known < count && !in_same_register(sources[known], picks[i], size)) known++;
        if (picks[i].vector && known == count) sources[count++] = picks[i];
    }
    return count;
}

static LLVMValueRef register_of(struct unit *unit, struct pick pick, unsigned size) {
    return build_slice(unit, pick.vector, size, (int)(pick.index / size * size), 1);
}

/* Each pair of sources is permuted into place and blended in; an odd last one is permuted in. */
static LLVMValueRef build_register(struct unit *unit, LLVMTypeRef type, const struct pick *picks) {
    unsigned size = LLVMGetVectorSize(type);
    struct pick sources[MOST_ELEMENTS];
    unsigned count = find_sources(picks, size, sources);
    LLVMValueRef result = LLVMGetPoison(type);
    int kept[MOST_ELEMENTS], paired[MOST_ELEMENTS];
    for (unsigned i = 0; i < size; i++) kept[i] = -1;
    for (unsigned first = 0; first < count; first += 2) {
        bool is_pair = first + 1 < count;
        for (unsigned i = 0; i < size; i++) {
            bool is_second = is_pair && in_same_register(picks[i], sources[first + 1], size);
            paired[i] = -1;
            if (kept[i] >= 0) kept[i] = (int)i;
            if (!is_second && !in_same_register(picks[i], sources[first], size)) continue;
            paired[i] = (int)(picks[i].index % size + (is_second ? size : 0));
            kept[i] = (int)size + (is_pair ? (int)i : paired[i]);
        }
        LLVMValueRef added = register_of(unit, sources[first], size);
        if (is_pair)
            added = build_permute(unit, added, register_of(unit, sources[first + 1], size), paired,
                                  size);
        result = build_permute(unit, result, added, kept, size);
    }
    for (unsigned i = 0; i < size; i++) kept[i] = (int)(picks[i].is_zero ? size + i : i);
    return build_permute(unit, result, LLVMConstNull(type), kept, size);
}

/* Slices, concatenations and splats are left alone, and so is what stays within one register. */
static bool is_worth_rebuilding(LLVMValueRef shuffle, unsigned size) {
    bool is_long = lanes_of(shuffle) > size, has_jump = false;
    struct pick before = {0};
    for (unsigned i = 0; i < lanes_of(shuffle); i++) {
        struct pick pick = trace(shuffle, i);
        if (!pick.vector) continue;
        unsigned lanes = lanes_of(pick.vector);
        is_long |= lanes > size || (lanes & (lanes - 1)) ||
                   (before.vector && !has_operand(shuffle, pick.vector));
        has_jump |= before.vector && (pick.vector == before.vector ? pick.index - before.index > 1
                                                                   : pick.index != 0);
        before = pick;
    }
    return is_long && has_jump;
}

/* `user` is the shuffle, or its extension with zeros, which the same permutes can do. */
static void rebuild(struct unit *unit, LLVMValueRef user, LLVMValueRef shuffle, unsigned size) {
    LLVMTypeRef type = LLVMVectorType(element_type(LLVMTypeOf(shuffle)), size);
    unsigned growth = size_of(unit, LLVMTypeOf(user)) / size_of(unit, LLVMTypeOf(shuffle)),
             total = lanes_of(shuffle) * growth;
    value_list registers = {0};
    build_before(unit, user);
    for (unsigned first = 0; first < total; first += size) {
        struct pick picks[MOST_ELEMENTS] = {{0}};
        for (unsigned i = first; i < MIN(first + size, total); i++)
            picks[i - first] =
                i % growth ? (struct pick){.is_zero = true} : trace(shuffle, i / growth);
        push(unit->arena, registers, build_register(unit, type, picks));
    }
    LLVMValueRef whole =
        build_slice(unit, build_concatenation(unit, registers.at, registers.count), total, 0, 1);
    replace_instruction(user, LLVMBuildBitCast(unit->builder, whole, LLVMTypeOf(user), ""));
}

static bool is_last_in_chain(LLVMValueRef shuffle) {
    for_each_user (user, shuffle)
        if (!LLVMIsAShuffleVectorInst(user) || block_of(user) != block_of(shuffle)) return true;
    return false;
}

static bool extends_shuffle(const struct unit *unit, LLVMValueRef inst) {
    return LLVMIsAZExtInst(inst) && LLVMIsAShuffleVectorInst(operand(inst, 0)) &&
           block_of(inst) == block_of(operand(inst, 0)) &&
           is_packable(unit, element_type(LLVMTypeOf(inst)));
}

void split_shuffles(struct unit *unit) {
    if (unit->isa->level != ISA_AVX512) return;
    unsigned least_bytes = has_feature(unit, "avx512vbmi") ? 1 : 2;
    for_each_function (function, unit->module) {
        value_list candidates = {0};
        for_each_instruction (inst, function)
            if (LLVMIsAShuffleVectorInst(inst) || extends_shuffle(unit, inst))
                push(unit->arena, candidates, inst);
        /* From the last, so that each sees the shuffles that feed it as they were. */
        for (unsigned i = candidates.count; i--;) {
            LLVMValueRef inst = candidates.at[i],
                         shuffle = LLVMIsAZExtInst(inst) ? operand(inst, 0) : inst;
            if (!LLVMIsAShuffleVectorInst(shuffle) || !is_last_in_chain(shuffle)) continue;
            LLVMTypeRef element = element_type(LLVMTypeOf(shuffle));
            if (!is_packable(unit, element) || size_of(unit, element) < least_bytes) continue;
            unsigned size = unit->isa->register_bytes / size_of(unit, element);
            if (is_worth_rebuilding(shuffle, size)) rebuild(unit, inst, shuffle, size);
        }
        if (candidates.count) run_function_passes(unit, function, "early-cse,adce");
    }
}
