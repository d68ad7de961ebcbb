#include "loops/derivation.h"
#include "loops/accesses.h"
#include "loops/chain.h"

enum { DEEPEST_DERIVATION = 256 };

struct deriver {
    const struct shapes *shapes;
    struct arena arena;
    /* While a value is being followed, it is open, and counts as its own index. */
    struct map known, is_open;
    unsigned depth;
};

/* Each unit of the value is `scale` bytes of the address, or some unknown number if that is 0. */
static struct derivation derive(struct deriver *deriver, LLVMValueRef value, int64_t scale);

static int64_t times(int64_t a, int64_t b) { return (int64_t)((uint64_t)a * (uint64_t)b); }

static int64_t plus(int64_t a, int64_t b) { return (int64_t)((uint64_t)a + (uint64_t)b); }

static bool is_short_move(int64_t bytes) {
    return bytes && bytes > -SHORTEST_JUMP && bytes < SHORTEST_JUMP;
}

/* A product, or a value that all lanes share, is taken to be a number of rows. */
static void add_to(const struct deriver *deriver, struct derivation *sum, LLVMValueRef addend,
                   int64_t scale) {
    int64_t constant;
    if (is_const_int(addend, &constant)) sum->offset = plus(sum->offset, times(constant, scale));
    addend = without_extensions(addend);
    sum->adds_little |= opcode_of(addend) != LLVMMul && opcode_of(addend) != LLVMShl &&
                        !is_uniform(shape_of(deriver->shapes, addend)) && is_short_move(scale);
}

/* Every alternative must come from the index: "valid ? i : 0" is shared. */
static struct derivation derive_choice(struct deriver *deriver, LLVMValueRef choice,
                                       int64_t scale) {
    struct derivation first = {0};
    bool creeps = false;
    for (unsigned i = first_alternative(choice); i < operand_count(choice); i++) {
        if (LLVMIsUndef(operand(choice, i))) continue;
        struct derivation one = derive(deriver, operand(choice, i), scale);
        if (!one.index) return one;
        creeps |= one.creeps;
        if (one.index == choice)
            creeps |= one.adds_little || is_short_move(one.offset);
        else if (first.index)
            creeps |= first.adds_little || one.adds_little ||
                      is_short_move(plus(one.offset, times(first.offset, -1)));
        else
            first = one;
    }
    first.creeps = creeps;
    return first;
}

static struct derivation derive_element(struct deriver *deriver, LLVMValueRef element) {
    struct offsets offsets = offsets_of(deriver->shapes->unit, &deriver->arena, element);
    struct derivation found = derive(deriver, operand(element, 0), 1);
    const struct scaled_index *followed = NULL;
    for_each (scaled, offsets.indices) {
        if (found.index) break;
        found = derive(deriver, scaled->index, scaled->scale);
        followed = scaled;
    }
    for_each (scaled, offsets.indices)
        if (scaled != followed) add_to(deriver, &found, scaled->index, scaled->scale);
    found.offset = plus(found.offset, offsets.constant);
    return found;
}

static struct derivation derive_sum(struct deriver *deriver, LLVMValueRef sum, int64_t scale) {
    int64_t scales[] = {scale, opcode_of(sum) == LLVMSub ? times(scale, -1) : scale};
    struct derivation found = {0};
    for (unsigned i = 0; !found.index && i < 2; i++) {
        found = derive(deriver, operand(sum, i), scales[i]);
        add_to(deriver, &found, operand(sum, !i), scales[!i]);
    }
    return found;
}

/* The other factor must not change: "i * valid" is shared, and so is "i * k" for each k. */
static struct derivation derive_product(struct deriver *deriver, LLVMValueRef product,
                                        int64_t scale) {
    bool is_shift = opcode_of(product) == LLVMShl,
         is_right = !is_shift && is_uniform(shape_of(deriver->shapes, operand(product, 0)));
    LLVMValueRef factor = operand(product, !is_right);
    if (!is_same_throughout(deriver->shapes, factor)) return (struct derivation){0};
    int64_t constant = 0;
    if (is_const_int(factor, &constant) && is_shift) constant = (int64_t)(1ull << (constant & 63));
    return derive(deriver, operand(product, is_right), times(scale, constant));
}

static struct derivation derive_operation(struct deriver *deriver, LLVMValueRef value,
                                          int64_t scale) {
    switch (opcode_of(value)) {
    case LLVMPHI:
    case LLVMSelect: return derive_choice(deriver, value, scale);
    case LLVMGetElementPtr: return derive_element(deriver, value);
    case LLVMAdd:
    case LLVMSub: return derive_sum(deriver, value, scale);
    case LLVMMul:
    case LLVMShl: return derive_product(deriver, value, scale);
    case LLVMSExt:
    case LLVMZExt: return derive(deriver, operand(value, 0), scale);
    default: return (struct derivation){.index = builtin_of(value) == BUILTIN_SCAN ? value : NULL};
    }
}

/* What was found while a phi was open may name that phi, which has its own index by now. */
static struct derivation resolved(const struct deriver *deriver, struct derivation found) {
    const struct derivation *outer;
    while (found.index && (outer = map_get(&deriver->known, found.index))->index != found.index)
        found = (struct derivation){outer->index, outer->stride, plus(found.offset, outer->offset),
                                    found.adds_little || outer->adds_little,
                                    found.creeps || outer->creeps};
    return found;
}

static struct derivation derive(struct deriver *deriver, LLVMValueRef value, int64_t scale) {
    struct shape shape = shape_of(deriver->shapes, value);
    struct derivation *known = map_get(&deriver->known, value), found = {0};
    if (known) return resolved(deriver, *known);
    if (is_uniform(shape)) return found;
    map_set(&deriver->known, value, known = new_array(&deriver->arena, struct derivation, 1));
    known->index = value;
    map_set(&deriver->is_open, value, value);
    if (deriver->depth++ < DEEPEST_DERIVATION) found = derive_operation(deriver, value, scale);
    deriver->depth--;
    map_set(&deriver->is_open, value, NULL);
    if (shape.kind == SHAPE_LINEAR && !(found.index && map_get(&deriver->is_open, found.index))) {
        found.index = value;
        found.stride = times(shape.stride, scale);
    }
    return *known = found;
}

struct derivation derive_address(const struct shapes *shapes, LLVMValueRef pointer) {
    struct deriver deriver = {.shapes = shapes};
    deriver.known.arena = deriver.is_open.arena = &deriver.arena;
    struct derivation found = derive(&deriver, pointer, 1);
    arena_free(&deriver.arena);
    return found;
}
