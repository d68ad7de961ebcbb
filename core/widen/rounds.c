/* Interleaving of 4 or 8 fields on AVX-512, in rounds that each halve the stride with one permute
 * for each register. LLVM instead collects each field by itself, with half as many again or more.
 */
#include "widen/memory.h"

enum { MOST_FIELDS = 8, MOST_LANES = 16 };

bool can_interleave_in_rounds(const struct unit *unit, const struct transfer *transfer,
                              unsigned factor) {
    return unit->isa->level == ISA_AVX512 && (factor == 4 || factor == MOST_FIELDS) &&
           transfer->lanes <= MOST_LANES &&
           transfer->lanes * size_of(unit, transfer->element) == unit->isa->register_bytes;
}

/* Separating takes the even or the odd elements of two registers, and joining alternates their
 * first or second halves. The fence keeps LLVM from merging the rounds. */
static LLVMValueRef permute_pair(struct unit *unit, LLVMValueRef a, LLVMValueRef b, bool separates,
                                 unsigned part) {
    unsigned lanes = lanes_of(a);
    int indices[MOST_LANES];
    for (unsigned i = 0; i < lanes; i++)
        indices[i] = (int)(separates ? 2 * i + part : i % 2 * lanes + (part * lanes + i) / 2);
    return build_fence(unit, build_permute(unit, a, b, indices, lanes));
}

static void run_rounds(struct unit *unit, LLVMValueRef *v, unsigned factor, bool separates) {
    size_t half = factor / 2;
    for (unsigned stride = factor; stride > 1; stride /= 2) {
        LLVMValueRef next[MOST_FIELDS] = {0};
        for (size_t i = 0; i < factor; i++)
            next[i] = separates
                          ? permute_pair(unit, v[i % half * 2], v[i % half * 2 + 1], true, i / half)
                          : permute_pair(unit, v[i / 2], v[half + i / 2], false, i % 2);
        for (unsigned i = 0; i < factor; i++) v[i] = next[i];
    }
}

static LLVMValueRef register_at(struct unit *unit, LLVMValueRef start, unsigned number) {
    return build_offset(unit, start, const_i64(unit, (int64_t)unit->isa->register_bytes * number));
}

void load_in_rounds(struct unit *unit, const struct transfer *transfer, LLVMValueRef start,
                    LLVMValueRef *fields, unsigned factor) {
    for (unsigned i = 0; i < factor; i++)
        fields[i] = load_contiguous(unit, transfer, register_at(unit, start, i));
    run_rounds(unit, fields, factor, true);
}

void store_in_rounds(struct unit *unit, const struct transfer *transfer, LLVMValueRef start,
                     LLVMValueRef *fields, unsigned factor) {
    for (unsigned i = 0; i < factor; i++)
        fields[i] = reinterpret(unit, fields[i], transfer->element);
    run_rounds(unit, fields, factor, false);
    for (unsigned i = 0; i < factor; i++)
        store_contiguous(unit, transfer, register_at(unit, start, i), fields[i]);
}
