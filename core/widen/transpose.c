/* Interleaving of 2, 3 or 4 words on AVX2, whose shuffles are cheap only within each half of a
 * register. So each half is loaded or stored by itself, and holds whole structs. LLVM instead
 * permutes whole registers, with three times the instructions. */
#include "widen/memory.h"

enum { HALF = 4, LANES = 2 * HALF };

bool can_transpose(const struct unit *unit, const struct transfer *transfer, unsigned factor) {
    return unit->isa->level == ISA_AVX2 && size_of(unit, transfer->element) == 4 &&
           transfer->lanes == LANES && factor <= 4;
}

/* The same shuffle in both halves: 0 to 3 pick from a, and 4 to 7 from b. The fence keeps LLVM from
 * merging these back into one permute. */
static LLVMValueRef shuffle_halves(struct unit *unit, LLVMValueRef a, LLVMValueRef b, int i, int j,
                                   int k, int l) {
    const int picks[HALF] = {i, j, k, l};
    int indices[2 * MAX_LANES], lanes = (int)lanes_of(a);
    for (int lane = 0; lane < lanes; lane++)
        indices[lane] =
            picks[lane % HALF] % HALF + picks[lane % HALF] / HALF * lanes + lane / HALF * HALF;
    return build_fence(unit, build_permute(unit, a, b, indices, lanes));
}

static void transpose_four(struct unit *unit, LLVMValueRef *v) {
    LLVMValueRef low[2], high[2];
    for (size_t i = 0; i < 2; i++) {
        low[i] = shuffle_halves(unit, v[2 * i], v[2 * i + 1], 0, 4, 1, 5);
        high[i] = shuffle_halves(unit, v[2 * i], v[2 * i + 1], 2, 6, 3, 7);
    }
    for (size_t i = 0; i < 2; i++) {
        const LLVMValueRef *pair = i ? high : low;
        v[2 * i] = shuffle_halves(unit, pair[0], pair[1], 0, 1, 4, 5);
        v[2 * i + 1] = shuffle_halves(unit, pair[0], pair[1], 2, 3, 6, 7);
    }
}

void transpose_chunks(struct unit *unit, LLVMValueRef *vectors) {
    LLVMTypeRef type = LLVMTypeOf(vectors[0]);
    if (size_of(unit, element_type(type)) == 4) {
        transpose_four(unit, vectors);
        return;
    }
    LLVMTypeRef words =
        LLVMVectorType(LLVMFloatTypeInContext(unit->context), 2 * lanes_of(vectors[0]));
    LLVMValueRef even = LLVMBuildBitCast(unit->builder, vectors[0], words, ""),
                 odd = LLVMBuildBitCast(unit->builder, vectors[1], words, "");
    for (int i = 0; i < 2; i++)
        vectors[i] = LLVMBuildBitCast(
            unit->builder, shuffle_halves(unit, even, odd, 2 * i, 2 * i + 1, 2 * i + 4, 2 * i + 5),
            type, "");
}

static void separate(struct unit *unit, LLVMValueRef *v, unsigned factor) {
    LLVMValueRef first = v[0];
    if (factor == 2) {
        v[0] = shuffle_halves(unit, first, v[1], 0, 2, 4, 6);
        v[1] = shuffle_halves(unit, first, v[1], 1, 3, 5, 7);
    } else if (factor == 3) {
        /* From xyzx yzxy zxyz. */
        LLVMValueRef late_xy = shuffle_halves(unit, v[1], v[2], 2, 3, 5, 6),
                     early_yz = shuffle_halves(unit, first, v[1], 1, 2, 4, 5);
        v[0] = shuffle_halves(unit, first, late_xy, 0, 3, 4, 6);
        v[1] = shuffle_halves(unit, early_yz, late_xy, 0, 2, 5, 7);
        v[2] = shuffle_halves(unit, early_yz, v[2], 1, 3, 4, 7);
    } else {
        transpose_four(unit, v);
    }
}

static void interleave(struct unit *unit, LLVMValueRef *v, unsigned factor) {
    LLVMValueRef first = v[0];
    if (factor == 2) {
        v[0] = shuffle_halves(unit, first, v[1], 0, 4, 1, 5);
        v[1] = shuffle_halves(unit, first, v[1], 2, 6, 3, 7);
    } else if (factor == 3) {
        LLVMValueRef even_xy = shuffle_halves(unit, first, v[1], 0, 2, 4, 6),
                     odd_yz = shuffle_halves(unit, v[1], v[2], 1, 3, 5, 7);
        LLVMValueRef even_z_odd_x = shuffle_halves(unit, v[2], first, 0, 2, 5, 7);
        v[0] = shuffle_halves(unit, even_xy, even_z_odd_x, 0, 2, 4, 6);
        v[1] = shuffle_halves(unit, odd_yz, even_xy, 0, 2, 5, 7);
        v[2] = shuffle_halves(unit, even_z_odd_x, odd_yz, 1, 3, 5, 7);
    } else {
        transpose_four(unit, v);
    }
}

static LLVMValueRef half_at(struct unit *unit, LLVMValueRef start, unsigned number) {
    return build_offset(unit, start, const_i64(unit, 4L * HALF * number));
}

static struct transfer half_of(const struct unit *unit, const struct transfer *transfer) {
    return (struct transfer){.element = LLVMFloatTypeInContext(unit->context),
                             .lanes = HALF,
                             .alignment = transfer->alignment};
}

void load_transposed(struct unit *unit, const struct transfer *transfer, LLVMValueRef start,
                     LLVMValueRef *fields, unsigned factor) {
    struct transfer half = half_of(unit, transfer);
    for (unsigned i = 0; i < factor; i++) {
        LLVMValueRef low = load_contiguous(unit, &half, half_at(unit, start, i));
        fields[i] = build_concatenation(
            unit, VALUES(low, load_contiguous(unit, &half, half_at(unit, start, factor + i))));
        fields[i] = build_fence(unit, fields[i]);
    }
    separate(unit, fields, factor);
}

void store_transposed(struct unit *unit, const struct transfer *transfer, LLVMValueRef start,
                      LLVMValueRef *fields, unsigned factor) {
    struct transfer half = half_of(unit, transfer);
    for (unsigned i = 0; i < factor; i++) fields[i] = reinterpret(unit, fields[i], half.element);
    interleave(unit, fields, factor);
    /* Two halves that follow each other in memory are stored as one. */
    half.lanes = LANES;
    for (unsigned i = 0; i < 2 * factor; i += 2) {
        LLVMValueRef low = build_slice(unit, fields[i % factor], HALF, (int)(i / factor * HALF), 1);
        LLVMValueRef high =
            build_slice(unit, fields[(i + 1) % factor], HALF, (int)((i + 1) / factor * HALF), 1);
        store_contiguous(unit, &half, half_at(unit, start, i),
                         build_concatenation(unit, VALUES(low, high)));
    }
}
