/* The loads and stores of memory that lanes may share, sorted by how their addresses move. */
#ifndef LOCKSTEP_ACCESSES_H
#define LOCKSTEP_ACCESSES_H

#include "analysis/address.h"
#include "loops/foreach.h"

/* A constant scale of this many bytes is the length of a row. */
enum { SHORTEST_JUMP = 64 };

struct access {
    LLVMValueRef inst;
    int64_t offset, bytes;
    bool is_store;
};

typedef ARRAY_OF(struct family *) family_list;

/* Accesses whose addresses differ only by constants, in the order of the function's blocks. */
struct family {
    LLVMValueRef base;
    /* The families whose bases come from the same pointer, outside the loop too; itself included.
     */
    family_list *relatives;
    polynomial terms;
    ARRAY_OF(struct access) accesses;
    bool has_store, has_load;
    /* The bytes that one iteration touches lie in [low, high). */
    int64_t low, high;

    /* The terms, by what they depend on: x, y alone, an inner loop, or nothing that changes. */
    polynomial x_terms, y_terms, inner_terms, fixed_terms;
    /* Some term differs between lanes in another way, or between rows. */
    bool is_irregular, has_irregular_rows;
    /* It is irregular, but may well be linear in a way that no test can follow. */
    bool may_be_linear;
    /* Each iteration reads only some of [low, high). */
    bool is_table;
};

struct sharing {
    struct unit *unit;
    struct arena *arena;
    const struct shapes *shapes;
    /* Null for a function that is no body. */
    struct foreach *loop;
    family_list families;
    struct map invariance, by_origin;
    /* If not 0, only loads and divisions with this kind of metadata count as invariant. */
    unsigned early_kind;
};

void collect_accesses(struct sharing *sharing);
family_list *families_from(struct sharing *sharing, LLVMValueRef base);
/* The family itself if it is regular. Where lanes differ only by values that are linear, a copy
 * with the index in their place, and with them as inner terms; such a base counts as a term of its
 * origin. Otherwise null. */
struct family *straightened(struct sharing *sharing, struct family *family);
/* The family, or for look-ups in a small table a regular one that covers the table. */
struct family *as_whole_table(struct sharing *sharing, struct family *family);
/* Whether the terms are a constant times one value, and that constant. */
bool has_constant_stride(polynomial terms, int64_t *stride);
/* In all lanes, and in all rounds of the inner loops. */
bool is_same_throughout(const struct shapes *shapes, LLVMValueRef value);
static inline bool is_linear(const struct family *family) {
    return !family->is_irregular && family->x_terms.count;
}

/* own_places.c. Whether the pointer is computed from the index or a running sum. */
bool is_own_place(const struct sharing *sharing, LLVMValueRef pointer);
/* Whether an access at a running sum may reach past what its iteration adds: it is in a loop and
 * not proved to be kept, or all iterations make it although they add different amounts. */
bool may_overrun(const struct sharing *sharing, LLVMValueRef store);
bool is_at_moving_sum(const struct sharing *sharing, LLVMValueRef store);
/* As in a[i * width + j], whatever j is. */
bool lies_in_own_row(const struct family *family, const struct access *access);
/* As in a[i + offset[j]], which may well be another iteration's place. */
bool may_stray(struct sharing *sharing, struct family *family);

/* collisions.c: refuses the dependences that it can prove, and builds tests for the others. */
void find_collisions(struct sharing *sharing);

/* updates.c. An update is a load and a store of one place. */
bool is_order_free(const struct sharing *sharing, LLVMValueRef load, LLVMValueRef store);
/* Whether they are a load and a store for each of several updates, all by one operation. */
bool are_commuting_updates(const struct sharing *sharing, value_list accesses);
#define NOT_ATOMIC "this update cannot be made atomic; put its operand in a local first"
/* Null unless the accesses are one update whose order seems not to matter. */
const char *doubt_about_update(const struct sharing *sharing, value_list accesses);
/* Makes an update of a uniform address happen once, with the lanes' combined operand. */
bool combine_lanes_first(const struct sharing *sharing, LLVMValueRef load, LLVMValueRef store);
bool make_atomic_operation(const struct sharing *sharing, LLVMValueRef load, LLVMValueRef store);
/* Makes a section that holds one update retry until no other thread has come between. */
bool make_atomic_section(struct unit *unit, LLVMValueRef load, LLVMValueRef store);

/* sections.c. A section is a stretch of code that runs for one lane after another. */
struct section {
    /* `after` is the first instruction that is not part of it. */
    LLVMValueRef first, after;
    /* The update in it, if it must be atomic. */
    LLVMValueRef load, store;
    /* There is no section, because it would hold a lane built-in. */
    bool meets_lanes;
};
typedef ARRAY_OF(struct section) section_list;

/* The least section around the instructions, or around their loops too. `first` is null if there
 * is none, or if it would hold something that needs the gang. */
struct section enclose(const struct sharing *sharing, value_list members, bool with_loops);
/* Returns the instruction that made it fail, or null. */
LLVMValueRef outline_sections(const struct sharing *sharing, section_list sections);

#endif
