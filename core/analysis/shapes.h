/* How each value differs between the lanes of a gang, and where the lanes part and rejoin.
 * A gang is one or more rows of lanes. The function must be reducible and in LCSSA form. */
#ifndef LOCKSTEP_SHAPES_H
#define LOCKSTEP_SHAPES_H

#include "analysis/cfg.h"
#include "analysis/effects.h"

/* Along a row. */
enum shape_kind {
    SHAPE_UNKNOWN,
    SHAPE_UNIFORM,
    SHAPE_LINEAR,
    /* Varying, but linear except near a wrap or a clamp: worth a test at run time. */
    SHAPE_MOSTLY_LINEAR,
    SHAPE_VARYING,
};

/* Metadata on an integer that mostly grows by one from lane to lane. */
#define MOSTLY_CONSECUTIVE "lockstep.mostly_consecutive"

/* A narrow linear value stays linear under this extension, in its active lanes. */
enum { EXACT_SIGNED = 1, EXACT_UNSIGNED = 2 };

struct shape {
    enum shape_kind kind;
    bool differs_by_row;
    unsigned char exact;
    int64_t stride;
};

static inline bool is_uniform(struct shape shape) {
    return shape.kind <= SHAPE_UNIFORM && !shape.differs_by_row;
}
/* Whether one scalar describes a row. */
static inline bool is_scalar_shape(struct shape shape) { return shape.kind <= SHAPE_LINEAR; }

/* An alloca, or a parameter that points to one. */
struct local {
    LLVMValueRef root;
    uint64_t bytes;
    bool is_per_lane, is_declared_uniform;
    /* If not 0, the lanes' copies are interleaved in pieces of this size, and a pointer into the
     * local has the value that it would have if there were one copy. */
    unsigned granule;

    /* The call that declares it __uniform or __varying. */
    LLVMValueRef annotation;
    /* The start of its life, if that is not the function's. */
    LLVMValueRef start;
    /* The instructions that use a pointer into it, other than to make another. */
    value_list uses;
    /* The pointers that may point into it. */
    value_list pointers;
    /* Some pointer into it is stored or passed on, or may point elsewhere. */
    bool escapes, is_mixed;
};

enum parameter_role {
    PARAMETER_VALUE,
    /* Pointers to locals of the caller. */
    PARAMETER_PER_LANE_LOCAL,
    PARAMETER_UNIFORM_LOCAL,
    PARAMETER_RUNNING_SUM,
};

struct parameter {
    struct shape shape;
    enum parameter_role role;
};

/* Which way out of a divergent branch leads here, while that branch is being followed. */
struct label {
    LLVMValueRef branch;
    void *way;
};

struct block_facts {
    /* Lanes may come here by different edges at once. */
    bool is_join;
    /* Only some of the parent's lanes may come here. */
    bool is_partial;
    bool branch_diverges;
    /* The branch that made it a join. */
    LLVMValueRef cause;
    /* The highest block whose lanes are this one's, whenever this one runs. For a header,
     * `lanes_on_entry` is the same for those that enter the loop. */
    const struct node *lanes, *lanes_on_entry;
    struct label label;
};

struct loop_facts {
    /* Lanes may leave in different iterations. */
    bool is_divergent;
    /* Lanes may come back by different edges at once. */
    bool has_divergent_latches;
    LLVMValueRef cause;
    /* That of its back edges. */
    struct label label;
};

/* How a function is run. */
struct gang_context {
    const struct parameter *parameters;
    /* In a foreach, a kernel or a lane function, each side effect happens once for each lane. */
    bool lanes_are_iterations;
    /* Some lanes may be off from the start. */
    bool is_masked;
    bool has_rows;
    /* Nothing varies but what the parameters make vary: this finds what depends on them. */
    bool traces_parameters;
    /* If not null, loads that give each lane its own value, whatever their address. */
    const struct map *loads_in_turn;
};

struct shapes {
    struct unit *unit;
    struct arena *arena;
    struct gang_context context;
    struct cfg *cfg;
    /* By a node's order, and by a loop's number. */
    struct block_facts *blocks;
    struct loop_facts *loops;
    ARRAY_OF(struct local *) locals;
    struct map facts_of_value, local_of_pointer;
};

struct shapes *analyse_shapes(struct unit *unit, struct arena *arena, LLVMValueRef function,
                              struct gang_context context);
struct shape shape_of(const struct shapes *shapes, LLVMValueRef value);
/* The operand or branch from which a value got its variation. Null where that began. */
LLVMValueRef cause_of(const struct shapes *shapes, LLVMValueRef value);
/* Null unless the pointer certainly points into one local. */
struct local *local_at(const struct shapes *shapes, LLVMValueRef pointer);
/* The uses of a pointer, found as for a local. */
struct local *follow_local(const struct shapes *shapes, LLVMValueRef root);
/* Whether the block has the lanes that the function started with. */
bool has_entry_lanes(const struct shapes *shapes, const struct node *node);
/* Whether a side effect happens once for each active lane, rather than once. */
bool acts_per_lane(const struct shapes *shapes, LLVMValueRef inst);
bool has_uniform_operands(const struct shapes *shapes, LLVMValueRef inst);

/* The call that stands for a foreach has its body as the callee. */
bool is_foreach_call(LLVMValueRef inst);

/* The parts of the analysis. */
struct shape transfer_shape(const struct shapes *shapes, LLVMValueRef inst);
struct shape join_shapes(struct shape a, struct shape b);
/* Marks what depends on a divergent branch, and adds the blocks whose phis may change. */
void spread_divergence(struct shapes *shapes, struct node *branch, node_list *changed);
void find_locals(struct shapes *shapes);
/* Returns whether some local that had one copy turns out to need one for each lane. */
bool find_per_lane_locals(struct shapes *shapes);
/* The first write that makes the local differ between lanes, or null. */
LLVMValueRef find_varying_write(const struct shapes *shapes, const struct local *local);

#endif
