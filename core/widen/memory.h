/* The ways in which a row reaches memory. */
#ifndef LOCKSTEP_MEMORY_H
#define LOCKSTEP_MEMORY_H

#include "widen/widen.h"

/* One row's load or store of elements that have a vector form. */
struct transfer {
    /* The scalar access whose alias information and hints hold, or null. */
    LLVMValueRef source;
    LLVMTypeRef element;
    unsigned lanes, alignment;
    /* Null if all lanes are on; it may be empty. */
    LLVMValueRef mask;
    /* The mask is mostly full, as in a loop's last step or in coherent code. */
    bool is_mostly_full;
    /* It seldom runs, so its code should be small. */
    bool is_rare;
    /* A mask that is known to have a lane on, or null. */
    LLVMValueRef occupied_mask;
};

/* Lane n is at base + index[n] * scale. With no base, `index` holds the pointers themselves. */
struct scattered {
    LLVMValueRef base, index;
    int64_t scale;
    /* The scalar value that `index` is the vector of, if there is one, and how it is extended. */
    LLVMValueRef index_source;
    bool is_unsigned;
    /* If not null, it takes the place of `scale`. */
    LLVMValueRef step;
};

struct transfer transfer_for(const struct widener *w, LLVMValueRef access, LLVMValueRef mask);
/* Null for null. */
LLVMValueRef build_reversed(struct unit *unit, LLVMValueRef vector);
void describe_access(struct unit *unit, const struct transfer *transfer, LLVMValueRef access);

/* contiguous.c */
bool has_masked_transfer(const struct unit *unit, LLVMTypeRef element);
LLVMValueRef load_contiguous(struct unit *unit, const struct transfer *transfer,
                             LLVMValueRef address);
/* The hardware protects whole pages, so bytes can be read if they lie in one, and some active lane
 * reads one of them. The first tests for that, and the second then loads a row. */
struct conditional begin_within_page(struct unit *unit, LLVMValueRef mask, LLVMValueRef address,
                                     uint64_t bytes);
LLVMValueRef load_past_object(struct unit *unit, const struct transfer *transfer,
                              LLVMValueRef address);
void store_contiguous(struct unit *unit, const struct transfer *transfer, LLVMValueRef address,
                      LLVMValueRef value);
/* The same, without first testing for a full mask. */
void store_masked(struct unit *unit, const struct transfer *transfer, LLVMValueRef address,
                  LLVMValueRef value);
/* For memory that the gang owns, where the lanes that are off can be read and written back. */
void store_blended(struct unit *unit, const struct transfer *transfer, LLVMValueRef address,
                   LLVMValueRef value);

/* scattered.c */
/* Builds nothing, and so gives no base and no index. */
struct scattered split_address(const struct shapes *shapes, LLVMValueRef pointer);
struct scattered read_scattered(struct widener *w, LLVMValueRef pointer, unsigned row);
/* Makes the index the lane's number, if it is a linear value times a uniform one. */
struct scattered in_even_steps(struct widener *w, struct scattered places, unsigned row);
/* `index` is the vector, or one element of it. */
LLVMValueRef address_at(struct unit *unit, struct scattered places, LLVMValueRef index);
LLVMValueRef load_element(struct unit *unit, const struct transfer *transfer, LLVMValueRef address);
LLVMValueRef gather(struct unit *unit, const struct transfer *transfer, struct scattered places);
/* These move a chunk for each lane. `fields` has a vector for each of the elements in it. */
bool can_move_chunks(const struct transfer *transfer);
void gather_transposed(struct unit *unit, const struct transfer *transfer, struct scattered places,
                       LLVMValueRef *fields);
void scatter_transposed(struct unit *unit, const struct transfer *transfer, struct scattered places,
                        LLVMValueRef *fields);
void scatter(struct unit *unit, const struct transfer *transfer, struct scattered places,
             LLVMValueRef value);

/* gathers.c: does this gather, and the later ones that go with it. */
bool is_gather(const struct shapes *shapes, LLVMValueRef inst);
/* A load or store of shared memory whose lanes do not lie side by side. */
bool is_scattered(const struct shapes *shapes, LLVMValueRef inst);
void widen_gathers(struct widener *w, LLVMValueRef first);

/* neighbours.c: one of several loads or stores whose addresses differ by constants. */
struct neighbour {
    LLVMValueRef inst;
    int64_t offset, bytes;
    /* Its place among the results. */
    unsigned number;
};
typedef ARRAY_OF(struct neighbour) neighbour_list;
/* Whether the gather will come from a chunk that an earlier one loads. */
bool follows_neighbour(const struct shapes *shapes, LLVMValueRef load);
void sort_neighbours(neighbour_list loads);
/* `loads` are sorted, and `places` is where their offset is 0. */
void gather_neighbours(struct widener *w, neighbour_list loads, struct scattered places,
                       LLVMValueRef mask, LLVMValueRef *results);

/* Does this store and those that follow it at once, if they are neighbours. */
bool widen_neighbouring_stores(struct widener *w, LLVMValueRef first);
/* repeats.c: does a gather whose index is a linear one over a power of two. */
bool is_repeating_load(const struct shapes *shapes, LLVMValueRef load);
bool widen_repeating_load(struct widener *w, LLVMValueRef load);
/* Whether no lane's consecutive index is negative, or wraps round. */
LLVMValueRef stays_positive(struct unit *unit, LLVMValueRef start, unsigned lanes);
/* Computes the indices here, from lane 0's operand, so that the faster way need not. */
LLVMValueRef gather_afresh(struct widener *w, const struct transfer *transfer,
                           struct scattered places, LLVMValueRef start);
/* cycles.c: does one whose index is the remainder of a linear one. */
bool widen_cycling_load(struct widener *w, LLVMValueRef load);

/* groups.c: strided accesses that are done together. */
void widen_grouped_access(struct widener *w, LLVMValueRef access);
bool is_grouped(const struct widener *w, LLVMValueRef access);
/* The stride in elements, if it is short enough for a group; else 0. */
unsigned interleaving_factor(const struct shapes *shapes, LLVMValueRef inst);
/* transpose.c: whole rows of structs with no gaps. */
bool can_transpose(const struct unit *unit, const struct transfer *transfer, unsigned factor);
void load_transposed(struct unit *unit, const struct transfer *transfer, LLVMValueRef start,
                     LLVMValueRef *fields, unsigned factor);
void store_transposed(struct unit *unit, const struct transfer *transfer, LLVMValueRef start,
                      LLVMValueRef *fields, unsigned factor);
/* Within each 16 bytes of the vectors, of which there are as many as elements fit in those. */
void transpose_chunks(struct unit *unit, LLVMValueRef *vectors);
/* rounds.c: the same for AVX-512. */
bool can_interleave_in_rounds(const struct unit *unit, const struct transfer *transfer,
                              unsigned factor);
void load_in_rounds(struct unit *unit, const struct transfer *transfer, LLVMValueRef start,
                    LLVMValueRef *fields, unsigned factor);
void store_in_rounds(struct unit *unit, const struct transfer *transfer, LLVMValueRef start,
                     LLVMValueRef *fields, unsigned factor);
/* compress.c: whether the store's lanes lie side by side, as in "out[count++] = x". */
bool is_compressing(const struct shapes *shapes, LLVMValueRef store);
void store_compressed(struct unit *unit, const struct transfer *transfer, LLVMValueRef address,
                      LLVMValueRef value);
/* tables.c. These give 0 and null unless the load is from a constant table that fits registers. */
unsigned lanes_for_table(const struct unit *unit, LLVMValueRef load);
LLVMValueRef look_up_in_registers(struct widener *w, LLVMValueRef load, struct scattered places);
/* These two are for any other array, if the index can take only a few values. */
unsigned lanes_for_short_range(const struct shapes *shapes, LLVMValueRef load);
bool widen_short_range_load(struct widener *w, LLVMValueRef load);

/* window.c: the elements from the lowest index of a register's lanes to the highest. */
struct window {
    LLVMValueRef fits, first, mask;
    /* Each lane's element's place in it. */
    LLVMValueRef places;
};
bool may_fit_window(const struct shapes *shapes, LLVMValueRef load);
struct window find_window(struct unit *unit, LLVMValueRef indices, LLVMValueRef mask);
LLVMValueRef load_through_window(struct unit *unit, struct transfer transfer,
                                 struct scattered places, struct window window);

#endif
