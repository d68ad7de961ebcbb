/* Addresses as a base pointer plus a polynomial of integers, in bytes. */
#ifndef LOCKSTEP_ADDRESS_H
#define LOCKSTEP_ADDRESS_H

#include "analysis/cfg.h"
#include "analysis/numbering.h"

struct scaled_index {
    LLVMValueRef index;
    int64_t scale;
};

/* What one getelementptr adds to its pointer. Indices are signed. */
struct offsets {
    int64_t constant;
    ARRAY_OF(struct scaled_index) indices;
};

struct offsets offsets_of(const struct unit *unit, struct arena *arena,
                          LLVMValueRef element_address);
/* The pointer before all getelementptrs. */
LLVMValueRef underlying_pointer(LLVMValueRef pointer);
/* The same, also through phis and selects; null if they lead to several pointers. */
LLVMValueRef origin_of(struct arena *arena, LLVMValueRef pointer);
/* Rounded up to its alignment; 0 if it is known only at run time. */
uint64_t alloca_bytes(const struct unit *unit, LLVMValueRef local);

/* The most that a lane gathers or scatters in one piece. */
enum { CHUNK_BYTES = 16 };

enum { MAX_FACTORS = 5 };

/* A value extended to 64 bits. */
struct factor {
    LLVMValueRef value;
    bool is_unsigned;
};

/* With no factors it is a constant. */
struct term {
    int64_t scale;
    unsigned count;
    struct factor factors[MAX_FACTORS];
};

typedef ARRAY_OF(struct term) polynomial;

struct address {
    LLVMValueRef base;
    int64_t offset;
    polynomial terms;
    /* It was too long to take apart fully, so the base or a factor may hide a linear part. */
    bool is_cut_short;
};

/* A lenient reader has given `first` in place of `copy`, which is computed in the same way. */
struct stand_in {
    LLVMValueRef first, copy;
};

struct address_reader {
    const struct unit *unit;
    struct arena *arena;
    /* For finding which accesses may be related, rather than proving it: assumes that 32-bit
     * arithmetic does not wrap, and that two loads from one address give one value. */
    bool is_lenient;
    /* If not null, a lenient reader looks into loops for values that they do not change. */
    const struct cfg *cfg;
    struct numbering numbering;
    /* From each model to the first of its values that was met in an address. */
    struct map representatives;
    ARRAY_OF(struct stand_in) stand_ins;
};

/* Whether the value is the same each time round the loop, if the memory that it reads is. */
bool is_steady(const struct cfg *cfg, const struct loop *loop, LLVMValueRef value);
struct address read_address(struct address_reader *reader, LLVMValueRef pointer);
/* Of an integer, read as signed. A constant is one of the terms. */
polynomial read_polynomial(struct address_reader *reader, LLVMValueRef value);
/* Whether they may be two copies of one expression. Where it branches or calls, nothing proves it.
 */
bool may_be_twins(LLVMValueRef a, LLVMValueRef b);
/* Adds `scale` times `term`, and drops what cancels. */
void add_term(struct arena *arena, polynomial *sum, struct term term, int64_t scale);
void add_sum(struct arena *arena, polynomial *total, polynomial sum, int64_t scale);
/* Adds `scale` times the product, unless that is too long. */
bool add_product(struct arena *arena, polynomial *sum, polynomial left, polynomial right,
                 int64_t scale);
/* In 64 bits, where the builder is. */
LLVMValueRef build_polynomial(struct unit *unit, polynomial sum, int64_t constant);
bool same_terms(polynomial a, polynomial b);
/* Whether `to` lies a constant number of bytes after `from`, which fits 32 bits; gives that. */
bool constant_distance(struct address from, struct address to, int64_t *bytes);

#endif
