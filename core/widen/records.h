/* A record is what a lane stores in one go with no gaps, such as a pixel. Where its fields are
 * computed alike, the vectors hold whole records in the order of memory, so they are never taken
 * apart into a vector for each field (Larsen and Amarasinghe, "Exploiting Superword Level
 * Parallelism with Multimedia Instruction Sets"). */
#ifndef LOCKSTEP_RECORDS_H
#define LOCKSTEP_RECORDS_H

#include "widen/memory.h"

enum { MOST_FIELDS = 16 };

/* Loads at constant distances from `load`. All counts are in elements. */
struct source {
    LLVMValueRef load;
    /* From one lane to the next; and the first and last places that packs read. */
    int64_t stride, low, high;
};

/* A value for each field, or null where none is needed. */
struct pack {
    LLVMValueRef values[MOST_FIELDS];
    /* The first of them. */
    LLVMValueRef model;
    enum {
        PACK_UNIFORM,
        PACK_LOADS,
        PACK_OPERATION,
        /* Its operand, with some of the fields negated. */
        PACK_SIGNS,
        /* Each field is in one of the two operands. */
        PACK_BLEND,
        /* They are widened as usual, and interleaved. */
        PACK_VECTORS
    } kind;
    struct pack *operands[MOST_LANEWISE_OPERANDS];
    struct source *source;
    int64_t places[MOST_FIELDS];
    /* Its vector in the chunk that is being built. */
    LLVMValueRef built;
};

struct record {
    /* By their places. */
    LLVMValueRef stores[MOST_FIELDS];
    unsigned fields;
    LLVMValueRef last_store;
    /* Each comes after its operands, so the last is what is stored. */
    ARRAY_OF(struct pack *) packs;
    /* What only the packs use. */
    value_list absorbed;
};
typedef ARRAY_OF(struct record) record_list;

static inline unsigned first_field_with(const struct pack *pack, LLVMValueRef value) {
    unsigned field = 0;
    while (pack->values[field] != value) field++;
    return field;
}

static inline bool is_floating_sum(LLVMValueRef value) {
    return opcode_of(value) == LLVMFAdd || opcode_of(value) == LLVMFSub;
}

/* In bytes. */
unsigned narrowest_in(const struct unit *unit, const struct record *record);
/* Those of the block that are cheaper so. */
record_list plan_records(const struct shapes *shapes, struct arena *arena, LLVMBasicBlockRef block,
                         bool is_masked);
void widen_record(struct widener *w, const struct record *record);

#endif
