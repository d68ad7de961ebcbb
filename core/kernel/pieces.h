/* The CPU way, after Karrenberg and Hack, "Improving Performance of OpenCL on CPUs". A *piece* runs
 * one work-item from the kernel's start, or from a barrier, to the next barrier or to its end. The
 * *runner* loops over a group's work-items for each piece, and picks the next piece. */
#ifndef LOCKSTEP_PIECES_H
#define LOCKSTEP_PIECES_H

#include "kernel/variation.h"

/* The CPU way adds some barriers of its own. */
enum { MOST_BARRIERS = 2 * MOST_WRITTEN_BARRIERS, LARGEST_GROUP = 1024 };

/* A piece's parameters. Those of the kernel follow, and then the values of the group's slots. */
enum piece_parameter {
    /* These i32s differ between work-items: the three local ids, and the number within the group.
     */
    PIECE_INDEX,
    PIECE_ITEM = PIECE_INDEX + 3,
    /* These are the same for all, and come in threes. The origin is the first global id. */
    PIECE_ORIGIN,
    PIECE_GROUP = PIECE_ORIGIN + 3,
    PIECE_SIZE = PIECE_GROUP + 3,
    PIECE_COUNT = PIECE_SIZE + 3,
    /* Pointers. The last two are the same, but tell group slots from the others. */
    PIECE_SHARED = PIECE_COUNT + 3,
    PIECE_DYNAMIC_SHARED,
    PIECE_GROUP_SLOTS,
    PIECE_ITEM_SLOTS,
    PIECE_KERNEL_PARAMETERS,
};

/* A place in the saved memory. A group's slot holds one value, and the others an array with one
 * for each work-item, so that lanes read and write it as a vector. */
struct slot {
    LLVMTypeRef type;
    bool is_for_group;
    uint64_t offset;
    /* The barriers at which it holds something. */
    bool in_use[MOST_BARRIERS];
};

/* A value that is made before a barrier and used after it. */
struct crossing {
    LLVMValueRef value;
    bool is_live[MOST_BARRIERS];
    struct slot *slot;
};

struct cut {
    const struct kernel *kernel;
    struct variation *variation;
    node_list barriers;
    ARRAY_OF(struct crossing *) crossings;
    /* The allocas whose contents cross a barrier. */
    value_list kept_locals;
    ARRAY_OF(struct slot *) group_slots, item_slots;
    /* With early returns: whether a work-item is still running, and whether any has returned. */
    struct slot *is_running, *some_returned;
    uint64_t saved_bytes;
    /* The first starts the kernel, and piece n + 1 follows barrier n. */
    value_list pieces;
};

/* The saved memory starts with a flag for each barrier, which says that work-items wait there. */
enum { FLAG_BYTES = 4 };
static inline uint64_t flag_offset(unsigned barrier) { return FLAG_BYTES * (barrier + 1); }

/* Adds barriers to the body, where they make its accesses contiguous. */
void turn_strided_loops(struct unit *unit, struct kernel *kernel);
/* Adds barriers where they keep the pieces small. */
void cut_crowded_joins(struct unit *unit, const struct kernel *kernel);

/* The ways in which a comparison's operand on `side` may lie, against the other, when it holds. */
enum { BELOW = 1, EQUAL = 2, ABOVE = 4, ANYWHERE = 7 };
unsigned comparison_ways(LLVMValueRef comparison, unsigned side);
bool is_unsigned_comparison(LLVMValueRef comparison);

/* Fills in all up to `saved_bytes`. */
void plan_crossings(struct unit *unit, struct cut *cut);
/* Builds a replacement before each use of `value` outside its own block. */
void replace_distant_uses(struct unit *unit, LLVMValueRef value,
                          LLVMValueRef (*build)(const void *context, LLVMValueRef value),
                          const void *context);
/* Takes the kernel's body apart, and sets the kernel's sizes of saved memory. */
void build_pieces(struct unit *unit, struct cut *cut, struct kernel *kernel);
/* These two leave the builder where it is. The second returns a copy in which `condition` is known.
 */
void simplify_piece(struct unit *unit, LLVMValueRef piece);
LLVMValueRef specialise_piece(struct unit *unit, LLVMValueRef piece, LLVMValueRef condition,
                              bool truth);
/* The offset that a piece's store to a flag or a group's slot writes to; 0 for other instructions.
 */
uint64_t group_store_offset(LLVMValueRef inst);

/* A piece and the runner's values for its parameters. What is built goes into the runner. */
struct invocation {
    struct unit *unit;
    const struct cut *cut;
    LLVMValueRef piece;
    LLVMValueRef *arguments;
};

/* Work-items from `low` up to `high`, in x, y and z. */
struct item_range {
    LLVMValueRef low[3], high[3];
};

/* Moves the stores to flags and group slots that every work-item would make to the runner. */
void hoist_group_stores(const struct invocation *call);
/* A condition that is the same for all work-items and decides where they go next, or null. */
LLVMValueRef find_decision(const struct invocation *call);
/* Builds a value of the piece that is the same for all work-items, and safe to compute early. */
LLVMValueRef build_for_group(const struct invocation *call, LLVMValueRef value);
/* Leaves out the work-items that a test of their id would leave idle, and removes that test. */
void narrow_range(const struct invocation *call, struct item_range *range);
bool does_nothing(LLVMValueRef piece);

#endif
