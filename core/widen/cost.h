/* Estimates of what a body costs, and of what limits it. */
#ifndef LOCKSTEP_COST_H
#define LOCKSTEP_COST_H

#include "widen/widen.h"

/* Costs count simple operations on one register. In a weighted cost, each loop runs a few times. */
struct profile {
    uint64_t size, weighted;
    /* Of the weighted cost: what all rows of a tile could share, what runs one lane at a time,
     * what only some lanes do, and what is done on elements of 64, of up to 16, and of 8 bits. */
    uint64_t shared_by_rows, per_lane, under_condition, in_64_bits, in_16_bits, in_8_bits;
    /* The smallest element that is loaded or stored in sequence; 0 if there is none. */
    unsigned narrowest_bytes;
    /* The lanes that look-ups in registers want. */
    unsigned table_lanes;
    /* Those that let whole records fill registers, if such records are most of the work. */
    unsigned record_lanes;
    uint64_t private_bytes;
    /* The most vectors that one block makes, and still needs at one point. */
    unsigned most_live;
    /* The vectors that go from one step to the next. The plan counts them. */
    unsigned carried;
    bool has_word_access, has_edges, has_divergent_loop, has_variant_call, has_compression,
        has_window, has_clamped_access, has_strided_access, has_strided_load, has_words,
        has_dynamic_locals;

    /* The loop with the most weighted cost of its own. */
    struct hot_loop {
        bool exists;
        /* The vectors that it carries from one round to the next. */
        unsigned state;
        /* It loads vectors that rows share, and scalars that differ by row. */
        bool loads_columns, loads_rows;
        /* Each round waits for a gather, and does little else. */
        bool chases_memory;
        /* It does several gathers and little else, so more lanes would only wait for each other. */
        bool mostly_gathers;
        /* It does little else, so the divider sets its pace however many lanes it has. */
        bool divides;
    } hot;
};

bool runs_per_lane(const struct shapes *shapes, LLVMValueRef inst);
unsigned cost_of(const struct shapes *shapes, LLVMValueRef inst);
/* The stack that each lane needs for its locals. */
uint64_t private_bytes(const struct shapes *shapes);
struct profile profile_body(const struct shapes *shapes);

#endif
